//! How far a girdle sinks to keep its feet in reach. Heights are in metres, in the creature's space.

use super::context::NaturalContext;
use super::rhythm::Rhythm;
use super::ride::Bob;
use super::rig::{height_within, horizontal};
use super::stepper::FootStepper;
use super::style_mix::StepPoint;
use super::trunk::NaturalTrunk;
use crate::Transform;
use crate::base::math::{lerp, ramp, smoothstep};
use crate::locomote::gait::Foot;
use crate::locomote::gait::foot::Support;
use crate::world::Tracking;
use glam::Vec3;

struct Tuning {
    /// The most that a girdle sinks to keep a leading foot in reach, in h.
    max_sink: f32,
    /// The most that it sinks for a trailing foot in a stride that is a clip's, in h.
    styled_trailing_sink: f32,
    /// The fraction of a swing from which a girdle sinks for its landing.
    sink_from: f32,
    /// The fraction of a stance at which a foot starts to count as trailing.
    trailing_from: f32,
    /// The fraction at which it wholly does.
    trailing_by: f32,
    /// The lowest that a stride takes it over its ground, in the same unit.
    min_carried_height: f32,
    /// The same for a leg that is folded at rest, whose hock is near the ground.
    min_folded_height: f32,
    /// How much lower a full crouch may take it.
    crouch_room: f32,
}

const TUNING: Tuning = Tuning {
    max_sink: 0.35,
    styled_trailing_sink: 0.08,
    sink_from: 0.25,
    trailing_from: 0.4,
    trailing_by: 0.7,
    min_carried_height: 0.75,
    min_folded_height: 0.82,
    crouch_room: 0.35,
};

impl NaturalTrunk {
    /// How much further a girdle must sink for one foot: now if it is planted, and by its landing if not.
    pub(super) fn sink_needed(
        &self,
        foot: &Foot<impl Tracking>,
        stepper: &FootStepper,
        index: usize,
        mount: &Transform,
        rhythm: &Rhythm,
        context: &NaturalContext,
    ) -> f32 {
        let leg = &context.rig.legs[index];
        let mix = context.mix;
        // A clip may use all of a leg's reach, and more.
        let reach = lerp(leg.reach, leg.shape.reach * mix.stretch(index), mix.weight);
        let root = context.root();
        let girdle = &self.girdles[leg.girdle()];
        let height = context.rig.height;
        // How much too high the hip is to reach an ankle.
        let excess_height = |ankle: Vec3| {
            let to_hip = leg.hip_for(mount, ankle) - ankle;
            to_hip.y - height_within(reach, horizontal(to_hip).length_squared())
        };
        let limited = |sink: f32, max_sink: f32| sink.min(max_sink * height - girdle.sink).max(0.0);
        match &foot.support {
            Support::Planted(_) => {
                // A trailing foot raises its heel or lifts early, and does not pull the girdle down.
                let trailing = if rhythm.is_moving {
                    ramp(TUNING.trailing_from, TUNING.trailing_by, foot.phase / rhythm.duty)
                } else {
                    0.0
                };
                let ankle = root.local_point(stepper.ankle(foot.position, leg));
                let heel_lift = leg.shape.ankle_at(rhythm.pitches(leg).lift_off)
                    - leg.shape.ankle_at(stepper.pitch);
                let needed = excess_height(ankle + heel_lift * trailing);
                limited(
                    needed,
                    lerp(TUNING.max_sink, TUNING.styled_trailing_sink * mix.weight, trailing),
                )
            }
            Support::Swinging(swing) => {
                let strides_left = stepper.strides_to_landing(swing.progress, rhythm);
                let travel = horizontal(context.motion.velocity) * (strides_left / rhythm.cadence);
                let bob = Bob::new(rhythm, context);
                let bob_then = bob.of_girdle(leg.girdle(), rhythm.clock + strides_left);
                let bob_now = bob.of_girdle(leg.girdle(), rhythm.clock);
                let rise = girdle.ground.slope.dot(root.rotation * travel) + bob_then - bob_now;
                let mut pitch = rhythm.pitches(leg).landing;
                if mix.weight > 0.0 {
                    let landing = StepPoint { is_swinging: false, fraction: 0.0 };
                    pitch = lerp(pitch, mix.foot_at(index, landing).w, mix.weight);
                }
                let ankle = root.local_point(swing.to.point) + leg.shape.ankle_at(pitch);
                let at_landing = (excess_height(ankle - travel) + rise + girdle.sink)
                    .min(TUNING.max_sink * height);
                let by_now = at_landing * smoothstep(TUNING.sink_from, 1.0, swing.progress);
                limited(by_now - girdle.sink, TUNING.max_sink)
            }
            Support::Free { .. } => 0.0,
        }
    }

    /// How much lower a leg's hip may go, from where `mount` has it. However the root is moved, a body
    /// does not collapse for its feet: they lift early instead. Only lower ground takes it farther down.
    pub(super) fn room_to_sink(
        &self,
        index: usize,
        foot: &Foot<impl Tracking>,
        mount: &Transform,
        context: &NaturalContext,
    ) -> f32 {
        let NaturalContext { rig, style, posture, walker, .. } = context;
        let leg = &rig.legs[index];
        let root = context.root();
        let hip = mount.point(leg.shape.hip);
        let ground =
            self.girdles[leg.girdle()].ground.height_above(root.point(hip.with_y(0.0)), root.up());
        let foothold =
            foot.destination().map_or(ground, |contact| root.local_point(contact.point).y);
        let asked_height =
            posture.height.map_or(1.0, |asked| asked / (walker.pivot.y - walker.ground).max(1e-6));
        let lowest = lerp(TUNING.min_carried_height, TUNING.min_folded_height, leg.rest_fold);
        let floor = lowest * asked_height.min(1.0) - TUNING.crouch_room * style.crouch;
        hip.y - ground.min(foothold) - floor * leg.height
    }
}
