//! Scrolls one surface's UVs, on a material of its own.

use super::meshes::Reader;
use super::rig::length;
use super::{ScrollAxis, TrackAnimator3D};
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::vehicles::parts::node_at;
use glam::{Vec2, Vec3};
use godot::classes::{BaseMaterial3D, Material, MeshInstance3D, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use skitter_motion::tracks::{RunningGear, uv_rate};

/// Where the offset is written.
enum Outlet {
    Standard(Gd<BaseMaterial3D>),
    Uniform(Gd<ShaderMaterial>, StringName, VariantType),
    InstanceUniform(StringName, VariantType),
}

pub(super) struct Scroll {
    instance: Gd<MeshInstance3D>,
    surface: i32,
    outlet: Outlet,
    /// The offset as it was made, and its change over one repeat.
    start: Vec3,
    direction: Vec2,
    length: f32,
    /// The height of the tread's underside.
    pub bottom: f32,
    /// The material in use, and once it is claimed, the override that was there before.
    material: Gd<Material>,
    replaced: Option<Option<Gd<Material>>>,
    /// Whether that is the whole instance's override, and not the surface's.
    is_whole: bool,
}

impl Scroll {
    pub fn find(track: &TrackAnimator3D) -> Result<Self, String> {
        let space = track.base().clone();
        let instance: Gd<MeshInstance3D> = node_at(&space, "scroll_mesh", &track.scroll_mesh)?;
        let surfaces = instance.get_mesh().map_or(0, |mesh| mesh.get_surface_count());
        if !(0..surfaces.into()).contains(&track.scroll_surface) {
            return Err("`scroll_mesh` has no such surface as `scroll_surface`. Give it a mesh, and count its surfaces from 0.".into());
        }
        let (surface, is_whole) =
            (track.scroll_surface as i32, instance.get_material_override().is_some());
        if is_whole && surfaces > 1 {
            return Err("`scroll_mesh` has a `material_override`, so all its surfaces would scroll. Use a surface material instead.".into());
        }
        let material = instance.get_active_material(surface).ok_or(NO_MATERIAL)?;
        let (outlet, start, uv_scale) = outlet_of(&material, &instance, &track.scroll_parameter)?;
        let triangles = Reader::new(space).surface(&instance, surface).unwrap_or_default();
        let mapped: Vec<_> = triangles.iter().map(|it| it.map(|it| (it.position, it.uv))).collect();
        let rate = uv_rate(&mapped).map(|rate| rate * uv_scale).unwrap_or_default();
        let direction = match track.scroll_axis {
            ScrollAxis::Auto if rate.x.abs() > rate.y.abs() => Vec2::X * rate.x.signum(),
            ScrollAxis::Auto if rate.y != 0.0 => Vec2::Y * rate.y.signum(),
            ScrollAxis::Auto => Vec2::ZERO,
            ScrollAxis::PlusU => Vec2::X * uv_scale.signum(),
            ScrollAxis::MinusU => Vec2::NEG_X * uv_scale.signum(),
            ScrollAxis::PlusV => Vec2::Y * uv_scale.signum(),
            ScrollAxis::MinusV => Vec2::NEG_Y * uv_scale.signum(),
        };
        let length = length("scroll_length", track.scroll_length)?
            .unwrap_or(1.0 / rate.dot(direction).abs());
        if direction == Vec2::ZERO || !direction.is_finite() || !(1e-5..=1e4).contains(&length) {
            return Err("the UVs of `scroll_mesh` do not run along its underside. Set `scroll_axis` and `scroll_length`, or use Rig Vehicle, which runs a tread with any UVs.".into());
        }
        let bottom = mapped.as_flattened().iter().map(|it| it.0.y).fold(f32::MAX, f32::min);
        Ok(Self {
            instance,
            surface,
            outlet,
            start,
            direction,
            length,
            bottom,
            material,
            replaced: None,
            is_whole,
        })
    }

    /// Other vehicles share the material, so this one gets a copy.
    pub fn claim(&mut self) {
        self.replaced = Some(if self.is_whole {
            self.instance.get_material_override()
        } else {
            self.instance.get_surface_override_material(self.surface)
        });
        self.material = match &mut self.outlet {
            Outlet::Standard(material) => {
                *material = material.duplicate_resource();
                material.clone().upcast()
            }
            Outlet::Uniform(material, ..) => {
                *material = material.duplicate_resource();
                material.clone().upcast()
            }
            Outlet::InstanceUniform(..) => return,
        };
        self.install(Some(self.material.clone()));
    }

    /// False once the game has given the tread another material.
    pub fn is_intact(&self) -> bool {
        self.instance.is_instance_valid()
            && self.surface < self.instance.get_surface_override_material_count()
            && self.instance.get_active_material(self.surface).as_ref() == Some(&self.material)
    }

    pub fn show(&mut self, gear: &RunningGear) {
        if self.replaced.is_some() {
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
        match &mut self.outlet {
            Outlet::Standard(material) => material.set_uv1_offset(offset.engine()),
            Outlet::Uniform(material, name, kind) => {
                material.set_shader_parameter(&*name, &value(*kind))
            }
            Outlet::InstanceUniform(name, kind) => {
                self.instance.set_instance_shader_parameter(&*name, &value(*kind))
            }
        }
    }

    fn install(&mut self, material: Option<Gd<Material>>) {
        if self.is_whole {
            self.instance.set_material_override(material.as_ref());
        } else {
            self.instance.set_surface_override_material(self.surface, material.as_ref());
        }
    }
}

impl Drop for Scroll {
    fn drop(&mut self) {
        if let Some(replaced) = self.replaced.take().filter(|_| self.is_intact()) {
            self.write(Vec2::ZERO);
            self.install(replaced);
        }
    }
}

const NO_MATERIAL: &str = "the surface of `scroll_mesh` has no material that can scroll. Give it a StandardMaterial3D or a ShaderMaterial with a shader.";

/// Where to write, the offset that is there now, and how the material scales its UVs.
fn outlet_of(
    material: &Gd<Material>,
    instance: &Gd<MeshInstance3D>,
    name: &StringName,
) -> Result<(Outlet, Vec3, Vec2), String> {
    if let Ok(standard) = material.clone().try_cast::<BaseMaterial3D>() {
        let (start, scale) = (standard.get_uv1_offset().glam(), standard.get_uv1_scale().glam());
        return Ok((Outlet::Standard(standard), start, scale.truncate()));
    }
    let material = material.clone().try_cast::<ShaderMaterial>().map_err(|_| NO_MATERIAL)?;
    let shader = material.get_shader().ok_or(NO_MATERIAL)?;
    let server = RenderingServer::singleton();
    let kind_in = |uniform: VarDictionary| {
        let kind = VariantType::try_from_ord(uniform.get("type")?.try_to().ok()?)?;
        let is_usable =
            matches!(kind, VariantType::FLOAT | VariantType::VECTOR2 | VariantType::VECTOR3);
        (is_usable && uniform.get("name")?.to_string() == name.to_string()).then_some(kind)
    };
    let shared =
        shader.get_shader_uniform_list().iter_shared().find_map(|it| kind_in(it.try_to().ok()?));
    let (outlet, value) = if let Some(kind) = shared {
        let value = Some(material.get_shader_parameter(name)).filter(|value| !value.is_nil());
        let value =
            value.unwrap_or_else(|| server.shader_get_parameter_default(shader.get_rid(), name));
        (Outlet::Uniform(material, name.clone(), kind), value)
    } else {
        let own = server.instance_geometry_get_shader_parameter_list(instance.get_instance());
        let kind = own.iter_shared().find_map(kind_in).ok_or(
            "the shader of `scroll_mesh` has no float, vec2 or vec3 uniform with the name in `scroll_parameter`. Add one to its UVs, and name it there.",
        )?;
        (Outlet::InstanceUniform(name.clone(), kind), instance.get_instance_shader_parameter(name))
    };
    let start = value.try_to::<Vector3>().map(ToGlam::glam);
    let start = start.or_else(|_| value.try_to::<Vector2>().map(|it| Vec3::new(it.x, it.y, 0.0)));
    let start = start.or_else(|_| value.try_to::<f32>().map(|it| Vec3::X * it));
    Ok((outlet, start.unwrap_or_default(), Vec2::ONE))
}
