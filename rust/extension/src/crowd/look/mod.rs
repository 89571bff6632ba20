//! A creature's meshes and materials, remade so that a MultiMesh can skin them.

mod binds;
mod geometry;
pub(super) mod shader;
mod standard;

use crate::bridge::node_ref::descendants_of;
use crate::creature::Survey;
use binds::Binder;
use geometry::Geometry;
use glam::Vec3;
use godot::classes::{
    ArrayMesh, BaseMaterial3D, ImageTexture, Material, MeshInstance3D, Shader, ShaderMaterial,
    StandardMaterial3D,
};
use godot::prelude::*;
use skitter_motion::Pose;

/// The most passes of one material that are drawn.
const MOST_PASSES: usize = 8;
/// The most that the far mesh strays from the near one, in L.
const FAR_ERROR: f32 = 0.03;

pub(super) struct Look {
    /// One surface for each material. The materials have no texture of poses yet.
    surfaces: Vec<(Geometry, Gd<ShaderMaterial>)>,
    leg_length: f32,
    /// The lowest and highest corners of all that is not on a leg.
    pub body: [Vec3; 2],
    /// The render layers of the creature's meshes.
    pub layers: u32,
    /// For the body and then each leg segment, the way from its vertices to its rest place.
    pub to_rest: Vec<Pose>,
    /// What cannot be drawn as it is on the creature.
    pub problems: Vec<String>,
}

impl Look {
    /// `posed` are the bones of the parts that follow the legs' segments.
    pub fn of(root: &Gd<Node3D>, survey: &Survey, posed: &[usize]) -> Result<Self, String> {
        let mut groups: Vec<(Geometry, Option<Gd<Material>>)> = Vec::new();
        let mut layers = 0;
        let mut instances = descendants_of::<MeshInstance3D>(root);
        instances.retain(is_shown);
        let binder = Binder::new(&instances, survey, posed);
        for instance in instances {
            let Some(mesh) = instance.get_mesh() else { continue };
            layers |= instance.get_layer_mask();
            for surface in 0..mesh.get_surface_count() {
                let material = instance.get_active_material(surface);
                let group =
                    groups.iter().position(|group| group.1 == material).unwrap_or_else(|| {
                        groups.push((Geometry::default(), material));
                        groups.len() - 1
                    });
                groups[group].0.append(&instance, &mesh, surface, &binder);
            }
        }
        groups.retain(|(geometry, _)| !geometry.is_empty());
        if groups.is_empty() {
            return Err("it has no visible mesh of triangles. Give it a MeshInstance3D.".into());
        }
        let on_body = || {
            groups.iter().flat_map(|(geometry, _)| geometry.body_points(binder.body_parts.clone()))
        };
        let around_hips = [Vec3::new(-0.5, 0.5, -0.5), Vec3::new(0.5, 1.5, 0.5)];
        let body = on_body().reduce(Vec3::min).zip(on_body().reduce(Vec3::max));
        let body =
            body.map_or(around_hips.map(|it| it * survey.build.rig.ride_height()), Into::into);

        let mut tailor = Tailor::default();
        let surfaces = groups.into_iter().map(|(geometry, it)| (geometry, tailor.material(it)));
        let (surfaces, leg_length) = (surfaces.collect(), survey.build.rig.leg_length());
        Ok(Self {
            surfaces,
            leg_length,
            body,
            layers,
            to_rest: binder.to_rest,
            problems: tailor.problems,
        })
    }

    /// A mesh whose materials read `poses`, which has `stride` texels for each instance.
    pub fn mesh(&self, far: bool, poses: &Gd<ImageTexture>, stride: usize) -> Gd<ArrayMesh> {
        let mut mesh = ArrayMesh::new_gd();
        for (index, (geometry, material)) in self.surfaces.iter().enumerate() {
            geometry.add_to(&mut mesh, far.then_some(FAR_ERROR * self.leg_length));
            mesh.surface_set_material(index as i32, &bound(material, poses, stride));
        }
        mesh
    }
}

fn is_shown(instance: &Gd<MeshInstance3D>) -> bool {
    let line = std::iter::successors(Some(instance.clone().upcast::<Node>()), |it| it.get_parent());
    line.filter_map(|node| node.try_cast::<Node3D>().ok()).all(|node| node.is_visible())
}

fn bound(
    material: &Gd<ShaderMaterial>,
    poses: &Gd<ImageTexture>,
    stride: usize,
) -> Gd<ShaderMaterial> {
    let mut copy = material.duplicate_resource();
    copy.set_shader_parameter(shader::POSES, &poses.to_variant());
    copy.set_shader_parameter(shader::STRIDE, &(stride as i32).to_variant());
    if let Some(next) = material.get_next_pass().and_then(|next| next.try_cast().ok()) {
        copy.set_next_pass(&bound(&next, poses, stride));
    }
    copy
}

/// Makes skinning copies of materials. Those with the same code share a shader.
#[derive(Default)]
struct Tailor {
    shaders: Vec<(String, Gd<Shader>)>,
    problems: Vec<String>,
}

impl Tailor {
    fn material(&mut self, material: Option<Gd<Material>>) -> Gd<ShaderMaterial> {
        let passes = std::iter::successors(material, |pass| pass.get_next_pass()).take(MOST_PASSES);
        let copies: Vec<_> = passes.filter_map(|pass| self.pass(&pass)).collect();
        let chained = copies.into_iter().rev().reduce(|next, mut pass| {
            pass.set_next_pass(&next);
            pass
        });
        chained.unwrap_or_else(|| {
            let mut plain = ShaderMaterial::new_gd();
            self.dress_as(&mut plain, &StandardMaterial3D::new_gd().upcast());
            plain
        })
    }

    fn pass(&mut self, pass: &Gd<Material>) -> Option<Gd<ShaderMaterial>> {
        let name = [pass.get_name(), pass.get_path(), pass.get_class()];
        let name = name.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        let mut copy = ShaderMaterial::new_gd();
        copy.set_render_priority(pass.get_render_priority());
        if let Ok(standard) = pass.clone().try_cast::<BaseMaterial3D>() {
            if let Some(lacking) = standard::untranslated(&standard) {
                self.problems.push(format!("the creature's material \"{name}\" is drawn without its `{lacking}`. Convert it to a ShaderMaterial in the inspector to keep that."));
            }
            self.dress_as(&mut copy, &standard);
            return Some(copy);
        }
        let custom = pass.clone().try_cast::<ShaderMaterial>().ok()?;
        let source = custom.get_shader()?;
        match shader::with_skinning(&shader::flattened(&source)) {
            Ok(code) => copy.set_shader(&self.shader(code)),
            Err(problem) => {
                self.problems
                    .push(format!("the creature's material \"{name}\" is left out: {problem}"));
                return None;
            }
        }
        for uniform in source.get_shader_uniform_list().iter_shared() {
            let name = uniform.try_to::<VarDictionary>().ok().and_then(|it| it.get("name"));
            let name = StringName::from(&name.unwrap_or_default().stringify());
            let default = source.get_default_texture_parameter(&name).to_variant();
            let value = Some(custom.get_shader_parameter(&name)).filter(|value| !value.is_nil());
            copy.set_shader_parameter(&name, &value.unwrap_or(default));
        }
        Some(copy)
    }

    fn dress_as(&mut self, copy: &mut Gd<ShaderMaterial>, material: &Gd<BaseMaterial3D>) {
        let code = shader::with_skinning(&standard::code(material)).unwrap_or_default();
        copy.set_shader(&self.shader(code));
        standard::copy_parameters(material, copy);
    }

    fn shader(&mut self, code: String) -> Gd<Shader> {
        if let Some((_, known)) = self.shaders.iter().find(|(known, _)| *known == code) {
            return known.clone();
        }
        let mut shader = Shader::new_gd();
        shader.set_code(&code);
        self.shaders.push((code, shader.clone()));
        shader
    }
}
