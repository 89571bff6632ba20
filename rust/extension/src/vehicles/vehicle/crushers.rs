//! Doors and lifts that come down on a hull. They pass through it, since it has nowhere to go but
//! through the floor.

use crate::bridge::convert::ToGlam;
use glam::Vec3;
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;
use skitter_motion::tracks::Obstruction;

/// Metres. A hull that is put lower than it meant to go by more than this has been pushed.
pub(super) const MIN_PUSH: f32 = 0.002;
/// Metres. A hull's own rocking never takes it this far into a ceiling.
const DEEP_PUSH: f32 = 0.1;

/// Decides whether a body that presses a hull down is a low ceiling or is moving.
#[derive(Default)]
pub(super) struct Crushers {
    /// The bodies that the hull ignores until they are clear of it.
    pub passing: Vec<Rid>,
    /// What last pushed it down.
    last_pusher: Option<Pusher>,
}

#[derive(Clone, Copy)]
struct Pusher {
    body: Rid,
    /// Its global position when it pushed.
    position: Vec3,
}

/// What to do about a body that pushes the hull down.
pub(super) enum CrusherVerdict {
    /// It has not moved, so it blocks the hull.
    Solid,
    /// It may be a low ceiling or a door. The next tick will tell.
    Undecided,
    /// The hull ignores it from now on.
    Passing,
}

/// How much lower than it meant to go by `motion` a hull with this `up` has been put, in metres.
pub(super) fn downward_push(obstruction: &Obstruction, motion: Vec3, up: Vec3) -> f32 {
    motion.dot(up).min(0.0) - obstruction.travel.dot(up)
}

impl Crushers {
    /// Judges a body that pushes the hull down by `push` metres.
    pub fn judge(&mut self, body: Rid, push: f32) -> CrusherVerdict {
        let state = PhysicsServer3D::singleton().body_get_state(body, BodyState::TRANSFORM);
        let position = state.try_to::<Transform3D>().unwrap_or_default().origin.glam();
        let earlier = self.last_pusher.filter(|pusher| pusher.body == body);
        self.last_pusher = Some(Pusher { body, position });
        let has_moved = earlier.is_some_and(|earlier| earlier.position != position);
        if has_moved || push > DEEP_PUSH {
            self.passing.push(body);
            self.last_pusher = None;
            CrusherVerdict::Passing
        } else if earlier.is_some() {
            CrusherVerdict::Solid
        } else {
            CrusherVerdict::Undecided
        }
    }
}
