//! Chooses a creature's level of detail, by where it is from the camera.

use crate::bridge::convert::ToGlam;
use glam::{Vec3, Vec4};
use godot::classes::{Camera3D, Engine};
use godot::prelude::*;
use std::cell::RefCell;

/// A creature sleeps this many of its radii outside the view. So it wakes before it, or most of its
/// shadow, can be seen.
const SLEEP_MARGIN: f32 = 2.0;

/// How much work a creature's legs do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Full,
    /// Swings do not look out for obstacles, and the crawler probes less often.
    Coarse,
    /// The legs do nothing.
    Asleep,
}

/// A camera as it is in one physics frame.
struct CameraView {
    camera: InstanceId,
    frame: u64,
    position: Vec3,
    /// Outward normals, with the negated distance in W.
    frustum: Vec<Vec4>,
}

impl CameraView {
    fn of(camera: &Gd<Camera3D>, frame: u64) -> Self {
        let as_vector = |plane: Plane| plane.normal.glam().extend(-plane.d);
        Self {
            camera: camera.instance_id(),
            frame,
            position: camera.get_global_position().glam(),
            frustum: camera.get_frustum().iter_shared().map(as_vector).collect(),
        }
    }

    /// Whether `position` is more than `margin` beyond any plane of the frustum.
    fn excludes(&self, position: Vec3, margin: f32) -> bool {
        self.frustum.iter().any(|plane| plane.dot(position.extend(1.0)) > margin)
    }
}

thread_local! {
    /// Every creature in a tick asks about the same camera.
    static CACHED_VIEW: RefCell<Option<CameraView>> = const { RefCell::new(None) };
}

/// Coarse detail starts at `coarse_distance`, or never if that is 0. With no camera, detail is full.
pub(super) fn choose(
    node: &Node3D,
    position: Vec3,
    radius: f32,
    coarse_distance: f32,
    may_sleep: bool,
) -> Detail {
    if coarse_distance <= 0.0 && !may_sleep {
        return Detail::Full;
    }
    if may_sleep && !node.is_visible_in_tree() {
        return Detail::Asleep;
    }
    let Some(camera) = node.get_viewport().and_then(|viewport| viewport.get_camera_3d()) else {
        return Detail::Full;
    };
    let frame = Engine::singleton().get_physics_frames();
    CACHED_VIEW.with_borrow_mut(|cached| {
        let view = match cached {
            Some(view) if view.camera == camera.instance_id() && view.frame == frame => view,
            _ => cached.insert(CameraView::of(&camera, frame)),
        };
        if may_sleep && view.excludes(position, SLEEP_MARGIN * radius) {
            Detail::Asleep
        } else if coarse_distance > 0.0 && view.position.distance(position) > coarse_distance {
            Detail::Coarse
        } else {
            Detail::Full
        }
    })
}
