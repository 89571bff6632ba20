//! Copies a creature's materials into ones that skin and tint each instance.

use super::{shader, standard};
use crate::bridge::shader_code;
use godot::classes::{
    BaseMaterial3D, ImageTexture, Material, Shader, ShaderMaterial, StandardMaterial3D,
};
use godot::prelude::*;

/// The most passes of one material that are drawn.
const MAX_PASSES: usize = 8;

/// A copy of a converted material whose passes read `poses`, with `stride` texels for each instance.
pub(super) fn with_poses(
    material: &Gd<ShaderMaterial>,
    poses: &Gd<ImageTexture>,
    stride: usize,
) -> Gd<ShaderMaterial> {
    let mut copy = material.duplicate_resource();
    copy.set_shader_parameter(shader::POSES, &poses.to_variant());
    copy.set_shader_parameter(shader::STRIDE, &(stride as i32).to_variant());
    if let Some(next) = material.get_next_pass().and_then(|next| next.try_cast().ok()) {
        copy.set_next_pass(&with_poses(&next, poses, stride));
    }
    copy
}

struct CachedShader {
    code: String,
    shader: Gd<Shader>,
}

/// Makes skinning copies of materials. Those with the same code share a shader.
#[derive(Default)]
pub(super) struct MaterialConverter {
    shaders: Vec<CachedShader>,
    /// What could not be carried over.
    pub problems: Vec<String>,
}

impl MaterialConverter {
    /// Converts every pass that it can. With none, the result looks like the default material.
    pub fn convert(&mut self, material: Option<Gd<Material>>) -> Gd<ShaderMaterial> {
        let passes = std::iter::successors(material, |pass| pass.get_next_pass()).take(MAX_PASSES);
        let mut copies: Vec<_> = passes.filter_map(|pass| self.convert_pass(&pass)).collect();
        let Some(mut first) = copies.pop() else {
            let mut plain = ShaderMaterial::new_gd();
            self.copy_standard(&StandardMaterial3D::new_gd().upcast(), &mut plain);
            return plain;
        };
        while let Some(mut earlier) = copies.pop() {
            earlier.set_next_pass(&first);
            first = earlier;
        }
        first
    }

    fn convert_pass(&mut self, pass: &Gd<Material>) -> Option<Gd<ShaderMaterial>> {
        let names = [pass.get_name(), pass.get_path(), pass.get_class()];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        let mut copy = ShaderMaterial::new_gd();
        copy.set_render_priority(pass.get_render_priority());
        if let Ok(standard) = pass.clone().try_cast::<BaseMaterial3D>() {
            if let Some(lacking) = standard::untranslated(&standard) {
                self.problems.push(format!("the creature's material \"{name}\" is drawn without its `{lacking}`. Convert it to a ShaderMaterial in the inspector to keep that."));
            }
            self.copy_standard(&standard, &mut copy);
            return Some(copy);
        }
        let custom = pass.clone().try_cast::<ShaderMaterial>().ok()?;
        let source = custom.get_shader()?;
        match shader::with_skinning(&shader_code::flattened(&source)) {
            Ok(code) => copy.set_shader(&self.shader_for(code)),
            Err(problem) => {
                self.problems
                    .push(format!("the creature's material \"{name}\" is left out: {problem}"));
                return None;
            }
        }
        copy_uniforms(source, &custom, &mut copy);
        Some(copy)
    }

    fn copy_standard(&mut self, from: &Gd<BaseMaterial3D>, to: &mut Gd<ShaderMaterial>) {
        let code = shader::with_skinning(&standard::code(from)).unwrap_or_default();
        to.set_shader(&self.shader_for(code));
        standard::copy_parameters(from, to);
    }

    fn shader_for(&mut self, code: String) -> Gd<Shader> {
        if let Some(cached) = self.shaders.iter().find(|cached| cached.code == code) {
            return cached.shader.clone();
        }
        let mut shader = Shader::new_gd();
        shader.set_code(&code);
        self.shaders.push(CachedShader { code, shader: shader.clone() });
        shader
    }
}

/// Copies the value of each of `shader`'s uniforms, or its default texture if `from` has no value.
fn copy_uniforms(shader: Gd<Shader>, from: &Gd<ShaderMaterial>, to: &mut Gd<ShaderMaterial>) {
    for uniform in shader.get_shader_uniform_list().iter_shared() {
        let name = uniform.try_to::<VarDictionary>().ok().and_then(|uniform| uniform.get("name"));
        let name = StringName::from(&name.unwrap_or_default().stringify());
        let default = shader.get_default_texture_parameter(&name).to_variant();
        let value = from.get_shader_parameter(&name);
        to.set_shader_parameter(&name, if value.is_nil() { &default } else { &value });
    }
}
