//! Gravity at a point, for a node that is not a physics body and so is not told.

use crate::bridge::convert::{ToEngine, ToGlam};
use glam::Vec3;
use godot::classes::area_3d::SpaceOverride;
use godot::classes::physics_server_3d::AreaParameter;
use godot::classes::{Area3D, PhysicsPointQueryParameters3D, PhysicsServer3D, World3D};
use godot::prelude::*;

/// Combines the areas around `point` by the same rules as the engine does for bodies.
pub fn gravity_at(point: Vec3, world: &Gd<World3D>) -> Vec3 {
    let mut total = Vec3::ZERO;
    for area in areas_around(point, world) {
        let (replaces, is_final) = match area.get_gravity_space_override_mode() {
            SpaceOverride::COMBINE => (false, false),
            SpaceOverride::COMBINE_REPLACE => (false, true),
            SpaceOverride::REPLACE => (true, true),
            SpaceOverride::REPLACE_COMBINE => (true, false),
            _ => continue,
        };
        total = pull_of(&area, point) + if replaces { Vec3::ZERO } else { total };
        if is_final {
            return total;
        }
    }
    let parameter = |which| PhysicsServer3D::singleton().area_get_param(world.get_space(), which);
    let direction =
        parameter(AreaParameter::GRAVITY_VECTOR).try_to::<Vector3>().unwrap_or_default();
    total + direction.glam() * parameter(AreaParameter::GRAVITY).try_to::<f32>().unwrap_or_default()
}

/// Highest priority first.
fn areas_around(point: Vec3, world: &Gd<World3D>) -> Vec<Gd<Area3D>> {
    let Some(mut space) = world.get_direct_space_state() else { return Vec::new() };
    let mut query = PhysicsPointQueryParameters3D::new_gd();
    query.set_position(point.engine());
    query.set_collide_with_areas(true);
    query.set_collide_with_bodies(false);
    let hits = space.intersect_point(&query);
    let mut areas: Vec<Gd<Area3D>> =
        hits.iter_shared().filter_map(|hit| hit.get("collider")?.try_to().ok()).collect();
    areas.sort_by_key(|area| (-area.get_priority(), area.instance_id()));
    // An area is listed once for each of its shapes.
    areas.dedup();
    areas
}

fn pull_of(area: &Gd<Area3D>, point: Vec3) -> Vec3 {
    if !area.is_gravity_a_point() {
        return area.get_gravity_direction().glam() * area.get_gravity();
    }
    let centre =
        area.get_global_transform().glam().transform_point3(area.get_gravity_point_center().glam());
    let (direction, distance) = (centre - point).normalize_and_length();
    let unit = area.get_gravity_point_unit_distance();
    let falloff = if unit > 0.0 && distance > 0.0 { (unit / distance).powi(2) } else { 1.0 };
    direction * (area.get_gravity() * falloff)
}
