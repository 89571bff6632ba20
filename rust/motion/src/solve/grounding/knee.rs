//! Keeps a striding knee from snapping, and from bending the wrong way.
//!
//! Near full extension, a few centimetres at the ankle are tens of degrees at the knee. So a foot that
//! is off the ground is moved along its leg, as far as it takes for the knee to gather speed by degrees.

use crate::Pose;
use crate::base::math::rotation_by;
use crate::rig::Limb;
use glam::Vec3;

struct Tuning {
    /// The fastest that a knee gathers speed, in rad/s².
    max_acceleration: f32,
    /// The fastest that it turns, in rad/s.
    max_rate: f32,
    /// The most that it bends, in radians.
    max_bend: f32,
    /// How far a foot may be drawn up its leg, for each unit that it is off the ground.
    shortening_per_room: f32,
}

const TUNING: Tuning =
    Tuning { max_acceleration: 1400.0, max_rate: 32.0, max_bend: 2.8, shortening_per_room: 3.0 };

/// One leg in one frame, in world space and metres.
pub(super) struct KneeInput {
    pub hip: Vec3,
    pub ankle: Vec3,
    /// How far the foot is clear of the ground.
    pub room: f32,
    pub delta: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Knee {
    /// In radians, and 0 when straight. `None` in the first frame.
    bend: Option<f32>,
    /// In rad/s.
    rate: f32,
}

impl Knee {
    /// Returns where to put the ankle. `segments` are the lengths of the thigh and the shin.
    pub fn steady(&mut self, input: &KneeInput, segments: [f32; 2]) -> Vec3 {
        let [thigh, shin] = segments;
        let squares = thigh * thigh + shin * shin;
        let product = 2.0 * thigh * shin;
        let bend_at = |span: f32| ((span * span - squares) / product).clamp(-1.0, 1.0).acos();
        let span_at = |bend: f32| (squares + product * bend.cos()).max(0.0).sqrt();
        let leg = input.ankle - input.hip;
        let wanted_span = leg.length();
        let wanted = bend_at(wanted_span);
        if !(wanted.is_finite() && wanted_span > 0.0) {
            *self = Self::default();
            return input.ankle;
        }

        let last = self.bend.unwrap_or(wanted);
        let gain = TUNING.max_acceleration * input.delta;
        let most = last + (self.rate.max(0.0) + gain).min(TUNING.max_rate) * input.delta;
        let least = last + (self.rate.min(0.0) - gain).max(-TUNING.max_rate) * input.delta;
        let mut bend = wanted;
        let mut ankle = input.ankle;
        if wanted < least || wanted > most.min(TUNING.max_bend) {
            let span = span_at(wanted.max(least).min(most))
                .max(wanted_span - TUNING.shortening_per_room * input.room)
                .min(wanted_span + input.room)
                .max(span_at(TUNING.max_bend));
            bend = bend_at(span);
            ankle = input.hip + leg * (span / wanted_span);
        }
        if input.delta > 0.0 {
            self.rate = (bend - last) / input.delta;
        }
        self.bend = Some(bend);
        ankle
    }
}

/// Straightens a knee that a blend has bent the wrong way. IK would keep that bend, and deepen it.
pub(super) fn straighten_knee(leg: &Limb, pose: &mut Pose) {
    let [hip, knee, ankle] = leg.joints.map(|joint| pose.transform(joint));
    let thigh = knee.position - hip.position;
    let shin = ankle.position - knee.position;
    let hinge = (hip.rotation * leg.usual_bend).cross(thigh);
    let flexion = thigh.cross(shin).dot(hinge);
    // A knee that is folded right up can seem to be past the other end of its range.
    if flexion < 0.0 && thigh.dot(shin) > 0.0 {
        let angle = (flexion / hinge.length()).atan2(thigh.dot(shin));
        pose.rotate(leg.joints[1], rotation_by(hinge.normalize() * -angle));
    }
}
