//! The steps that bring a standing body's feet back to the clip's stance, as it is turned or nudged.
//!
//! A clip that stands never lifts a foot, so without these a planted one would be dragged. Positions
//! are in world space.

use super::clip::{ANKLE, ClipFoot};
use crate::Transform;
use crate::base::math::{cos_cycles, rotation_by, smoothstep};
use glam::Vec3;

/// How far a planted foot may be from the clip's pose before it steps.
struct Tolerance {
    /// In L.
    distance: f32,
    /// In radians.
    twist: f32,
}

struct Tuning {
    /// The tolerance while the body moves.
    moving: Tolerance,
    /// The tolerance once it has stopped.
    at_rest: Tolerance,
    /// The shortest step in seconds, where L is a metre. It scales with the square root of L.
    min_duration: f32,
    /// The longest step, likewise.
    max_duration: f32,
    /// The most that the body turns during a step, unless that is at its shortest, in radians.
    max_body_turn: f32,
    /// The most that it travels during one, likewise, and that a foot lands ahead of it, in L.
    max_body_travel: f32,
    /// A foot lands ahead of the body by this fraction of the body's movement during the step.
    lead_fraction: f32,
    /// The most that it lands ahead of the body's turn, in radians.
    max_lead_angle: f32,
    /// How high a step lifts the foot, in L.
    height: f32,
    /// The step's progress at which the foot starts to travel. It is clear of the ground by then.
    travel_start: f32,
    /// The progress at which it has arrived.
    travel_end: f32,
}

const TUNING: Tuning = Tuning {
    moving: Tolerance { distance: 0.09, twist: 0.3 },
    at_rest: Tolerance { distance: 0.025, twist: 0.12 },
    min_duration: 0.13,
    max_duration: 0.32,
    max_body_turn: 0.4,
    max_body_travel: 0.2,
    lead_fraction: 0.6,
    max_lead_angle: 0.4,
    height: 0.07,
    travel_start: 0.1,
    travel_end: 0.9,
};

/// How badly a foot needs a step, if it is held `distance` L and `twist` radians from the clip's pose.
/// It steps above 1.
pub(super) fn step_urgency(distance: f32, twist: f32, is_at_rest: bool) -> f32 {
    let tolerance = if is_at_rest { TUNING.at_rest } else { TUNING.moving };
    (distance / tolerance.distance).max(twist.abs() / tolerance.twist)
}

/// A step that is being taken.
#[derive(Clone, Copy, Debug)]
pub(super) struct ShuffleStep {
    /// From 0 to 1.
    progress: f32,
    /// Where the ankle lifted.
    start: Vec3,
    /// The legs' heading at which the foot had no twist, as it lifted.
    pub start_heading: Vec3,
}

impl ShuffleStep {
    pub fn new(start: Vec3, start_heading: Vec3) -> Self {
        Self { progress: 0.0, start, start_heading }
    }

    /// Moves the step's start along with the surface beneath.
    pub fn move_with(&mut self, movement: &Transform) {
        self.start = movement.point(self.start);
        self.start_heading = movement.rotation * self.start_heading;
    }

    pub fn is_over(&self) -> bool {
        self.progress >= 1.0
    }

    /// How high the foot is now, in L.
    pub fn height(&self) -> f32 {
        // This is sin(π × progress).
        TUNING.height * cos_cycles(0.5 * self.progress - 0.25).max(0.0)
    }

    /// Advances by one frame. Returns the foot's horizontal offset and its twist from the
    /// clip's pose. `start_twist` is that of the pose that it left, and the rest is the body's movement.
    pub fn advance(
        &mut self,
        foot: &ClipFoot,
        start_twist: f32,
        velocity: Vec3,
        turn_rate: f32,
    ) -> (Vec3, f32) {
        let max_travel = TUNING.max_body_travel * foot.leg_length;
        let time_scale = foot.leg_length.sqrt();
        let duration = (TUNING.max_body_turn / turn_rate.abs())
            .min(max_travel / velocity.length())
            .clamp(TUNING.min_duration * time_scale, TUNING.max_duration * time_scale);
        self.progress = (self.progress + foot.delta / duration).min(1.0);

        let ankle = foot.points[ANKLE];
        let lead_angle = (TUNING.lead_fraction * turn_rate * duration)
            .clamp(-TUNING.max_lead_angle, TUNING.max_lead_angle);
        let lead_turn = Transform::about(foot.origin, rotation_by(foot.up * lead_angle));
        let lead_travel = velocity * (TUNING.lead_fraction * duration);
        let end = lead_turn.point(ankle) + lead_travel.clamp_length_max(max_travel);

        let travelled = smoothstep(TUNING.travel_start, TUNING.travel_end, self.progress);
        let offset = (self.start.lerp(end, travelled) - ankle).reject_from_normalized(foot.up);
        (offset, start_twist + (lead_angle - start_twist) * travelled)
    }
}
