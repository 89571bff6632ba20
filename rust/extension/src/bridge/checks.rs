//! Ways of being set up wrongly that several nodes share.

use crate::bridge::convert::Placement;
use crate::bridge::report::BAD_TRANSFORM;
use godot::classes::{CsgShape3D, GridMap, PhysicsBody3D};
use godot::prelude::*;

/// The problem with a node's global scale, if it is not the same positive number on all axes.
pub fn uneven_scale(node: &Node3D) -> Option<String> {
    if !node.is_inside_tree() {
        return None;
    }
    match Placement::of(node.get_global_transform()) {
        None => Some(BAD_TRANSFORM.into()),
        Some(placement) if placement.is_even() => None,
        Some(_) => Some("its global scale is mirrored or differs between axes, which shears the bones. Give it and its ancestors one positive scale.".into()),
    }
}

/// The problem with a mask that is empty, or that misses every solid of a scene which has some. Bodies
/// under `creature` do not count.
pub fn blind_mask(creature: &Gd<Node>, mask: u32) -> Option<String> {
    if mask == 0 {
        return Some("`collision_mask` is empty, so it can find no ground. Tick the layers that the level is on.".into());
    }
    let tree = creature.get_tree_or_null()?;
    let root = tree.get_edited_scene_root().or_else(|| tree.get_root().map(Gd::upcast))?;
    let mut pending = vec![root];
    let mut seen_layers = 0;
    while let Some(node) = pending.pop() {
        if node != *creature {
            seen_layers |= layers_of(&node);
            if seen_layers & mask != 0 {
                return None;
            }
            pending.extend(node.get_children().iter_shared());
        }
    }
    (seen_layers != 0).then(|| {
        format!("no solid in the scene is on a layer of `collision_mask`. Tick the level's layer, such as {}.", seen_layers.trailing_zeros() + 1)
    })
}

fn layers_of(node: &Gd<Node>) -> u32 {
    if let Ok(body) = node.clone().try_cast::<PhysicsBody3D>() {
        body.get_collision_layer()
    } else if let Ok(shape) = node.clone().try_cast::<CsgShape3D>() {
        if shape.is_using_collision() { shape.get_collision_layer() } else { 0 }
    } else {
        node.clone().try_cast::<GridMap>().map_or(0, |map| map.get_collision_layer())
    }
}
