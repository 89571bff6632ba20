//! How much work a creature deserves, by where it is from the camera.

use crate::bridge::convert::ToGlam;
use glam::{Vec3, Vec4};
use godot::classes::Engine;
use godot::prelude::*;
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Full,
    Coarse,
    Asleep,
}

/// A camera as it is in one physics frame.
struct View {
    camera: InstanceId,
    frame: u64,
    position: Vec3,
    /// Outward normals, with the negated distance in W.
    frustum: Vec<Vec4>,
}

thread_local! {
    /// Every creature in a tick asks about the same camera.
    static LAST_VIEW: RefCell<Option<View>> = const { RefCell::new(None) };
}

/// `distance` is where coarse detail starts, or 0 for never. With no camera, everything is full.
pub(super) fn choose(
    node: &Node3D,
    position: Vec3,
    radius: f32,
    distance: f32,
    may_sleep: bool,
) -> Detail {
    if distance <= 0.0 && !may_sleep {
        return Detail::Full;
    }
    if may_sleep && !node.is_visible_in_tree() {
        return Detail::Asleep;
    }
    let Some(camera) = node.get_viewport().and_then(|viewport| viewport.get_camera_3d()) else {
        return Detail::Full;
    };
    let frame = Engine::singleton().get_physics_frames();
    LAST_VIEW.with_borrow_mut(|last| {
        last.take_if(|view| view.camera != camera.instance_id() || view.frame != frame);
        let view = last.get_or_insert_with(|| View {
            camera: camera.instance_id(),
            frame,
            position: camera.get_global_position().glam(),
            frustum: camera
                .get_frustum()
                .iter_shared()
                .map(|plane| plane.normal.glam().extend(-plane.d))
                .collect(),
        });
        // The margin wakes a creature before it, or most of its shadow, comes into view.
        if may_sleep
            && view.frustum.iter().any(|plane| plane.dot(position.extend(1.0)) > 2.0 * radius)
        {
            Detail::Asleep
        } else if distance > 0.0 && view.position.distance(position) > distance {
            Detail::Coarse
        } else {
            Detail::Full
        }
    })
}
