//! Tells when a node's collision has changed. The engine has no signal for most such changes.

use crate::bridge::shapes::shapes_of;
use godot::classes::{CollisionObject3D, CsgShape3D, GridMap, Shape3D};
use godot::prelude::*;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A summary of a node's collision, which is cheap to compare.
#[derive(Clone, PartialEq)]
pub(super) struct CollisionFingerprint {
    /// Its collision layers, or 0 if it has no collision.
    pub layers: u32,
    /// A change within one of these is noticed through its `changed` signal.
    pub shapes: Vec<Gd<Shape3D>>,
    /// A hash of all else that matters: shape transforms, a CSG mesh or a grid map's cells.
    digest: u64,
}

impl CollisionFingerprint {
    /// Reads a body, an area, a CSG shape or a grid map.
    pub fn of(node: &Gd<Node3D>) -> Self {
        let mut hasher = DefaultHasher::new();
        let mut shapes = Vec::new();
        let layers = match_class! { node.clone(),
            body @ CollisionObject3D => {
                for owned in shapes_of(&body).into_iter().filter(|it| !it.is_disabled) {
                    owned.transform.to_cols_array().map(f32::to_bits).hash(&mut hasher);
                    shapes.push(owned.shape);
                }
                body.get_collision_layer()
            },
            csg @ CsgShape3D => {
                // Each rebuild makes a new mesh.
                csg.get_meshes().get(1).and_then(|mesh| mesh.object_id()).hash(&mut hasher);
                if csg.is_root_shape() && csg.is_using_collision() { csg.get_collision_layer() } else { 0 }
            },
            map @ GridMap => {
                map.get("data").hash_u32().hash(&mut hasher);
                map.get_mesh_library().map(|library| library.instance_id()).hash(&mut hasher);
                map.get_collision_layer()
            },
            _ => 0,
        };
        Self { layers, shapes, digest: hasher.finish() }
    }
}
