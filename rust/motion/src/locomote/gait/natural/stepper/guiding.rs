//! What a model's clips make of one leg: its shape, and the path of its foot through the air.

use super::FootStepper;
use super::leg_context::LegContext;
use crate::base::math::lerp;
use crate::locomote::gait::Foot;
use crate::locomote::gait::foot::Support;
use crate::locomote::gait::natural::rig::FORE;
use crate::locomote::gait::natural::style_mix::StepPoint;
use crate::locomote::gait::swing::{Swing, rise};
use crate::solve::leg::LegGuide;
use crate::world::Tracking;
use glam::Vec3;

struct Tuning {
    /// The least that a foot lifts in the middle of a swing, in its leg's height.
    min_lift: f32,
    /// The fraction of a clip's path that is kept where there is something near it.
    guarded_weight: f32,
    /// The fraction of a clip's lift that is left at a style's energy of 0.
    min_energy_lift: f32,
}

const TUNING: Tuning = Tuning { min_lift: 0.04, guarded_weight: 0.3, min_energy_lift: 0.4 };

impl FootStepper {
    /// How far its step has come. `None` for a foot with no ground.
    #[inline]
    pub(super) fn step_point(
        &self,
        foot: &Foot<impl Tracking>,
        tick: &LegContext,
    ) -> Option<StepPoint> {
        match &foot.support {
            Support::Planted(_) => Some(StepPoint {
                is_swinging: false,
                fraction: foot.phase / self.duty(tick.rhythm),
            }),
            Support::Swinging(swing) => {
                Some(StepPoint { is_swinging: true, fraction: swing.progress })
            }
            Support::Free { .. } => None,
        }
    }

    /// What the leg is to do besides standing on its foot.
    #[inline]
    pub fn guide(&self, foot: &Foot<impl Tracking>, tick: &LegContext) -> LegGuide {
        let LegContext { index, leg, context, .. } = *tick;
        let mix = context.mix;
        let is_braced = leg.girdle() == FORE && leg.shape.has_only_a_knee();
        let brace = if is_braced { 1.0 - self.fold } else { 0.0 };
        if mix.weight <= 0.0 {
            return LegGuide { brace, ..LegGuide::default() };
        }
        // A foot that has left the ground for a jump fades from the shape that it lifts with.
        let point =
            self.step_point(foot, tick).unwrap_or(StepPoint { is_swinging: true, fraction: 0.0 });
        LegGuide {
            freedom: 0.0,
            bends: mix.bends_at(index, point),
            weight: mix.weight,
            brace,
            foot_yaw: mix.weight * mix.mean(|share| share.styled.leg(index).yaw),
        }
    }

    /// Takes the `usual` place of a swinging foot's flat toe toward its clips' path. `curl` is how far
    /// the tip of the curled toe is from that.
    #[inline]
    pub(super) fn on_clip_path(
        &self,
        usual: Vec3,
        curl: Vec3,
        swing: &Swing<impl Tracking>,
        tick: &LegContext,
    ) -> Vec3 {
        let LegContext { index, leg, context, .. } = *tick;
        let mix = context.mix;
        if mix.weight <= 0.0 {
            return usual;
        }
        let root = context.root();
        let up = root.up();
        let progress = swing.progress;
        let path = mix.foot_at(index, StepPoint { is_swinging: true, fraction: progress });
        let step = swing.to.point - swing.from.point;
        let travel = swing.travel(progress);
        let on_line = swing.from.point + step * travel + swing.retarget_offset * (1.0 - travel);
        let energy = lerp(TUNING.min_energy_lift, 1.0, context.style.energy);
        let least = TUNING.min_lift * leg.height * rise(progress) + (-curl.dot(up)).max(0.0);
        let lift = (path.y * context.rig.height * energy).max(least);
        let aside = root.rotation * Vec3::X * (path.x * context.rig.height);
        let own = on_line + step * (path.z - travel) + aside + up * lift;
        usual.lerp(own, mix.weight * if swing.guarded { TUNING.guarded_weight } else { 1.0 })
    }
}
