//! Scrolls one surface's UVs, on a material of its own.

use super::setup::{MAX_LENGTH, MIN_LENGTH, ScrollAxis, TrackSetup, optional_length};
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::vehicles::meshes::MeshReader;
use crate::vehicles::parts::node_at;
use glam::{Vec2, Vec3};
use godot::classes::{BaseMaterial3D, Material, MeshInstance3D, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use skitter_motion::tracks::{RunningGear, uv_rate};

const NO_MATERIAL: &str = "the surface of `scroll_mesh` has no material that can scroll. Give it a StandardMaterial3D or a ShaderMaterial with a shader.";

/// Where the UV offset is written.
enum OffsetTarget {
    Standard(Gd<BaseMaterial3D>),
    Uniform(Gd<ShaderMaterial>, StringName, VariantType),
    InstanceUniform(StringName, VariantType),
}

/// A tread whose UVs scroll. Once it is claimed, dropping it gives the mesh its material back.
pub(super) struct UvScroll {
    instance: Gd<MeshInstance3D>,
    surface: i32,
    target: OffsetTarget,
    /// The UV offset that the material came with.
    start: Vec3,
    /// The change in that offset over one repeat of the texture.
    direction: Vec2,
    /// The length of tread in one repeat.
    length: f32,
    /// The height of the tread's underside.
    pub bottom: f32,
    /// The material in use.
    material: Gd<Material>,
    is_claimed: bool,
    /// The override that was there before it was claimed.
    original_override: Option<Gd<Material>>,
    /// Whether that is the whole instance's override, and not the surface's.
    overrides_instance: bool,
}

impl UvScroll {
    /// Finds the tread's material and measures its UVs, or says what is wrong.
    pub fn find(setup: &TrackSetup) -> Result<Self, String> {
        let instance: Gd<MeshInstance3D> = node_at(&setup.space, "scroll_mesh", setup.scroll_mesh)?;
        let surfaces = instance.get_mesh().map_or(0, |mesh| mesh.get_surface_count());
        if !(0..surfaces.into()).contains(&setup.scroll_surface) {
            return Err("`scroll_mesh` has no such surface as `scroll_surface`. Give it a mesh, and count its surfaces from 0.".into());
        }
        let surface = setup.scroll_surface as i32;
        let overrides_instance = instance.get_material_override().is_some();
        if overrides_instance && surfaces > 1 {
            return Err("`scroll_mesh` has a `material_override`, so all its surfaces would scroll. Use a surface material instead.".into());
        }
        let material = instance.get_active_material(surface).ok_or(NO_MATERIAL)?;
        let (target, start, uv_scale) = find_target(&material, &instance, setup.scroll_parameter)?;
        let reader = MeshReader::new(setup.space.clone());
        let triangles = reader.surface(&instance, surface).unwrap_or_default();
        let mut mapped = Vec::with_capacity(triangles.len());
        for corners in &triangles {
            mapped.push(corners.map(|corner| (corner.position, corner.uv)));
        }
        let rate = uv_rate(&mapped).map(|rate| rate * uv_scale).unwrap_or_default();
        let direction = match setup.scroll_axis {
            ScrollAxis::Auto if rate.x.abs() > rate.y.abs() => Vec2::X * rate.x.signum(),
            ScrollAxis::Auto if rate.y != 0.0 => Vec2::Y * rate.y.signum(),
            ScrollAxis::Auto => Vec2::ZERO,
            ScrollAxis::PlusU => Vec2::X * uv_scale.signum(),
            ScrollAxis::MinusU => Vec2::NEG_X * uv_scale.signum(),
            ScrollAxis::PlusV => Vec2::Y * uv_scale.signum(),
            ScrollAxis::MinusV => Vec2::NEG_Y * uv_scale.signum(),
        };
        let length = optional_length("scroll_length", setup.scroll_length)?
            .unwrap_or(1.0 / rate.dot(direction).abs());
        if direction == Vec2::ZERO
            || !direction.is_finite()
            || !(MIN_LENGTH..=MAX_LENGTH).contains(&length)
        {
            return Err("the UVs of `scroll_mesh` do not run along its underside. Set `scroll_axis` and `scroll_length`, or use Rig Vehicle, which runs a tread with any UVs.".into());
        }
        let heights = triangles.iter().flatten().map(|corner| corner.position.y);
        let bottom = heights.fold(f32::MAX, f32::min);
        Ok(Self {
            instance,
            surface,
            target,
            start,
            direction,
            length,
            bottom,
            material,
            is_claimed: false,
            original_override: None,
            overrides_instance,
        })
    }

    /// Other vehicles share the material, so this one gets a copy.
    pub fn claim(&mut self) {
        self.is_claimed = true;
        self.original_override = if self.overrides_instance {
            self.instance.get_material_override()
        } else {
            self.instance.get_surface_override_material(self.surface)
        };
        self.material = match &mut self.target {
            OffsetTarget::Standard(material) => {
                *material = material.duplicate_resource();
                material.clone().upcast()
            }
            OffsetTarget::Uniform(material, ..) => {
                *material = material.duplicate_resource();
                material.clone().upcast()
            }
            OffsetTarget::InstanceUniform(..) => return,
        };
        self.set_override(Some(self.material.clone()));
    }

    /// False once the game has given the tread another material.
    pub fn is_intact(&self) -> bool {
        self.instance.is_instance_valid()
            && self.surface < self.instance.get_surface_override_material_count()
            && self.instance.get_active_material(self.surface).as_ref() == Some(&self.material)
    }

    /// Writes the offset for the gear's travel, if it is claimed.
    pub fn show(&mut self, gear: &RunningGear) {
        if self.is_claimed {
            self.write(self.direction * gear.phase(self.length));
        }
    }

    fn write(&mut self, shift: Vec2) {
        let offset = self.start + shift.extend(0.0);
        let value = |kind: VariantType| match kind {
            VariantType::FLOAT => (offset.x + shift.y).to_variant(),
            VariantType::VECTOR2 => Vector2::new(offset.x, offset.y).to_variant(),
            _ => offset.engine().to_variant(),
        };
        match &mut self.target {
            OffsetTarget::Standard(material) => material.set_uv1_offset(offset.engine()),
            OffsetTarget::Uniform(material, name, kind) => {
                material.set_shader_parameter(&*name, &value(*kind))
            }
            OffsetTarget::InstanceUniform(name, kind) => {
                self.instance.set_instance_shader_parameter(&*name, &value(*kind))
            }
        }
    }

    fn set_override(&mut self, material: Option<Gd<Material>>) {
        if self.overrides_instance {
            self.instance.set_material_override(material.as_ref());
        } else {
            self.instance.set_surface_override_material(self.surface, material.as_ref());
        }
    }
}

impl Drop for UvScroll {
    fn drop(&mut self) {
        if self.is_claimed && self.is_intact() {
            let original = self.original_override.take();
            self.write(Vec2::ZERO);
            self.set_override(original);
        }
    }
}

/// Where to write, the offset that is there now, and how the material scales its UVs.
fn find_target(
    material: &Gd<Material>,
    instance: &Gd<MeshInstance3D>,
    name: &StringName,
) -> Result<(OffsetTarget, Vec3, Vec2), String> {
    if let Ok(standard) = material.clone().try_cast::<BaseMaterial3D>() {
        let start = standard.get_uv1_offset().glam();
        let scale = standard.get_uv1_scale().glam();
        return Ok((OffsetTarget::Standard(standard), start, scale.truncate()));
    }
    let material = material.clone().try_cast::<ShaderMaterial>().map_err(|_| NO_MATERIAL)?;
    let shader = material.get_shader().ok_or(NO_MATERIAL)?;
    let server = RenderingServer::singleton();
    let type_if_match = |uniform: VarDictionary| {
        let kind = VariantType::try_from_ord(uniform.get("type")?.try_to().ok()?)?;
        let is_usable =
            matches!(kind, VariantType::FLOAT | VariantType::VECTOR2 | VariantType::VECTOR3);
        (is_usable && uniform.get("name")?.to_string() == name.to_string()).then_some(kind)
    };
    let shared = shader
        .get_shader_uniform_list()
        .iter_shared()
        .find_map(|it| type_if_match(it.try_to().ok()?));
    let (target, value) = if let Some(kind) = shared {
        let mut value = material.get_shader_parameter(name);
        if value.is_nil() {
            value = server.shader_get_parameter_default(shader.get_rid(), name);
        }
        (OffsetTarget::Uniform(material, name.clone(), kind), value)
    } else {
        let own = server.instance_geometry_get_shader_parameter_list(instance.get_instance());
        let kind = own.iter_shared().find_map(type_if_match).ok_or(
            "the shader of `scroll_mesh` has no float, vec2 or vec3 uniform with the name in `scroll_parameter`. Add one to its UVs, and name it there.",
        )?;
        (
            OffsetTarget::InstanceUniform(name.clone(), kind),
            instance.get_instance_shader_parameter(name),
        )
    };
    Ok((target, offset_from(&value), Vec2::ONE))
}

/// The value of a `vec3`, `vec2` or `float` uniform, padded with zeros.
fn offset_from(value: &Variant) -> Vec3 {
    if let Ok(vector) = value.try_to::<Vector3>() {
        vector.glam()
    } else if let Ok(vector) = value.try_to::<Vector2>() {
        Vec3::new(vector.x, vector.y, 0.0)
    } else if let Ok(number) = value.try_to::<f32>() {
        Vec3::X * number
    } else {
        Vec3::ZERO
    }
}
