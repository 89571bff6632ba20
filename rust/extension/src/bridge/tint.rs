//! Multiplies the albedo of a creature's meshes, as a swarm does for its members.

use super::node_ref::descendants_of;
use super::shader_code::{bodies, ensure_function, flattened, header_end, insert_all};
use godot::classes::{
    BaseMaterial3D, Material, MeshInstance3D, Shader, ShaderMaterial, StandardMaterial3D,
};
use godot::prelude::*;

const UNIFORM: &str = "skitter_tint";
/// A shader keeps its tinted copy under this name, so that the copy is compiled once.
const TINTED_META: &str = "_skitter_tinted";

/// A material slot of a mesh, and what was in it before.
struct ReplacedMaterial {
    mesh: Gd<MeshInstance3D>,
    /// `None` for the override of the whole mesh.
    surface: Option<i32>,
    original: Option<Gd<Material>>,
    /// The renderer complains if a mesh that is being freed holds the last reference to this.
    _tinted: Gd<Material>,
}

/// A creature's tint, with the materials that it has replaced.
#[derive(Default)]
pub struct Tint {
    color: Option<Color>,
    replaced: Vec<ReplacedMaterial>,
}

impl Tint {
    /// `None` if the meshes have their own materials.
    pub fn color(&self) -> Option<Color> {
        self.color
    }

    /// Tints all meshes under `root`, or with `None` gives them their own materials back.
    pub fn set(&mut self, root: &Node, color: Option<Color>) {
        let color = color.filter(|&color| color != Color::WHITE);
        if self.color == color {
            return;
        }
        self.color = color;
        for ReplacedMaterial { mesh, surface, original, _tinted } in self.replaced.drain(..) {
            if mesh.is_instance_valid() {
                set_material(mesh, surface, original);
            }
        }
        let Some(color) = color else { return };
        for mesh in descendants_of::<MeshInstance3D>(root) {
            if let Some(whole) = mesh.get_material_override() {
                let material = tinted(&whole, color);
                self.replace(mesh, None, Some(whole), material);
                continue;
            }
            for surface in 0..mesh.get_surface_override_material_count() {
                let original = mesh.get_surface_override_material(surface);
                let shown = mesh.get_active_material(surface);
                let shown = shown.unwrap_or_else(|| StandardMaterial3D::new_gd().upcast());
                self.replace(mesh.clone(), Some(surface), original, tinted(&shown, color));
            }
        }
    }

    fn replace(
        &mut self,
        mesh: Gd<MeshInstance3D>,
        surface: Option<i32>,
        original: Option<Gd<Material>>,
        tinted: Gd<Material>,
    ) {
        set_material(mesh.clone(), surface, Some(tinted.clone()));
        self.replaced.push(ReplacedMaterial { mesh, surface, original, _tinted: tinted });
    }
}

/// Sets the override of one surface, or with `None` that of the whole mesh.
fn set_material(
    mut mesh: Gd<MeshInstance3D>,
    surface: Option<i32>,
    material: Option<Gd<Material>>,
) {
    match surface {
        None => mesh.set_material_override(material.as_ref()),
        Some(surface) if surface < mesh.get_surface_override_material_count() => {
            mesh.set_surface_override_material(surface, material.as_ref());
        }
        Some(_) => {}
    }
}

/// A copy of `material` whose albedo is multiplied by `color`.
fn tinted(material: &Gd<Material>, color: Color) -> Gd<Material> {
    let copy = material.duplicate_resource();
    let color = color.with_alpha(1.0);
    if let Ok(mut standard) = copy.clone().try_cast::<BaseMaterial3D>() {
        let albedo = standard.get_albedo().srgb_to_linear() * color.srgb_to_linear();
        standard.set_albedo(albedo.linear_to_srgb());
    } else if let Ok(mut custom) = copy.clone().try_cast::<ShaderMaterial>()
        && let Some(shader) = custom.get_shader().and_then(tinted_shader)
    {
        custom.set_shader(&shader);
        custom.set_shader_parameter(UNIFORM, &color.to_variant());
    }
    copy
}

/// A copy of a spatial shader that multiplies its albedo by [`UNIFORM`].
fn tinted_shader(mut shader: Gd<Shader>) -> Option<Gd<Shader>> {
    if shader.has_meta(TINTED_META) {
        return shader.get_meta(TINTED_META).try_to().ok();
    }
    let mut code = flattened(&shader);
    let header = header_end(&code)?;
    ensure_function(&mut code, "fragment");
    let declaration = format!("\nuniform vec3 {UNIFORM} : source_color = vec3(1.0);\n");
    let statement = format!("\tALBEDO *= {UNIFORM};\n");
    let ends = bodies(&code, "fragment").into_iter().map(|body| (body.end, statement.as_str()));
    insert_all(&mut code, ends.chain([(header, declaration.as_str())]).collect());
    let mut copy = Shader::new_gd();
    copy.set_code(&code);
    shader.set_meta(TINTED_META, &copy.to_variant());
    Some(copy)
}
