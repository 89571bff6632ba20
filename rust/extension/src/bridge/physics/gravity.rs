//! Gravity at a point, for a node that is not a physics body and so is not told.

use crate::bridge::convert::{ToEngine, ToGlam};
use glam::Vec3;
use godot::classes::area_3d::SpaceOverride;
use godot::classes::physics_server_3d::AreaParameter;
use godot::classes::{Area3D, PhysicsPointQueryParameters3D, PhysicsServer3D, World3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::crowd::gravity::{Override, Pull, combine};

/// Combines the areas around `point` by the same rules as the engine does for bodies.
pub fn gravity_at(point: Vec3, world: &Gd<World3D>) -> Vec3 {
    let areas = areas_around(point, world);
    let pull = |area| Some((pull_of(area, Transform::IDENTITY).at(point), override_of(area)?));
    combine(areas.iter().filter_map(pull), usual_gravity(world))
}

/// How an area's gravity combines with others. `None` if it leaves gravity as it is.
pub fn override_of(area: &Gd<Area3D>) -> Option<Override> {
    match area.get_gravity_space_override_mode() {
        SpaceOverride::COMBINE => Some(Override { replaces: false, is_final: false }),
        SpaceOverride::COMBINE_REPLACE => Some(Override { replaces: false, is_final: true }),
        SpaceOverride::REPLACE => Some(Override { replaces: true, is_final: true }),
        SpaceOverride::REPLACE_COMBINE => Some(Override { replaces: true, is_final: false }),
        _ => None,
    }
}

/// The gravity outside all areas.
pub fn usual_gravity(world: &Gd<World3D>) -> Vec3 {
    let parameter = |which| PhysicsServer3D::singleton().area_get_param(world.get_space(), which);
    let direction =
        parameter(AreaParameter::GRAVITY_VECTOR).try_to::<Vector3>().unwrap_or_default();
    direction.glam() * parameter(AreaParameter::GRAVITY).try_to::<f32>().unwrap_or_default()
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

/// An area's gravity. `space` takes the world to the space that the pull is wanted in.
pub fn pull_of(area: &Gd<Area3D>, space: Transform) -> Pull {
    let strength = area.get_gravity();
    if !area.is_gravity_a_point() {
        return Pull::Uniform(space.rotation * area.get_gravity_direction().glam() * strength);
    }
    let centre = area.get_global_transform() * area.get_gravity_point_center();
    let unit_distance = area.get_gravity_point_unit_distance();
    Pull::Toward { centre: space.point(centre.glam()), strength, unit_distance }
}
