//! How long a stride is, and how much of it a foot is down for.
//!
//! Alexander's law gives the length from the Froude number. Legs that are too short for it first
//! shorten the stride, then the stance, and only then crouch.

use super::context::NaturalContext;
use super::gait_kind::GaitKind;
use crate::base::math::lerp;
use glam::Vec3;

struct Tuning {
    /// Alexander's law: the stride at a Froude number of 1, in h.
    law_scale: f32,
    /// The power of the Froude number by which it grows.
    law_exponent: f32,
    /// The stride of legs that are long enough, against that law.
    usual_stride: f32,
    /// What short legs cut it down to before they shorten the stance, against that law.
    short_stride: f32,
    /// The shortest stride of all, against that law. Legs that cross look better than legs that blur.
    min_stride: f32,
    /// A hop against a stride.
    hop_scale: f32,
    /// A stride backward or sideways against one forward.
    backward_scale: f32,
    /// On a slope, a stride is divided by 1 plus this times the square of the rise over the run.
    slope_shortening: f32,
    /// What a style's weight of 2 adds to the duty factor.
    weight_duty: f32,
    /// What a full crouch adds to the stance, as a fraction of it.
    crouch_stance: f32,
}

const TUNING: Tuning = Tuning {
    law_scale: 2.3,
    law_exponent: 0.3,
    usual_stride: 1.05,
    short_stride: 0.8,
    min_stride: 0.35,
    hop_scale: 0.7,
    backward_scale: 0.75,
    slope_shortening: 1.3,
    weight_duty: 0.05,
    crouch_stance: 0.3,
};

/// The movement that a stride must suit.
pub(super) struct StrideRequest {
    pub kind: GaitKind,
    pub froude: f32,
    /// The fraction of the speed that is forward, from −1 to 1.
    pub forward: f32,
    /// The direction of the steps in the creature's axes, or zero.
    pub direction: Vec3,
    /// The ground's rise over its run.
    pub steepness: f32,
}

pub(super) struct StridePlan {
    /// In metres.
    pub length: f32,
    pub duty: f32,
}

impl StrideRequest {
    #[inline]
    pub fn plan(&self, context: &NaturalContext) -> StridePlan {
        let NaturalContext { rig, style, .. } = context;
        let duties = self.kind.duty(self.froude);
        let usual_duty = (duties.usual + TUNING.weight_duty * (style.weight - 1.0)).max(duties.min);
        let gait_scale = if self.kind == GaitKind::Hop { TUNING.hop_scale } else { 1.0 };
        let scale = lerp(TUNING.backward_scale, 1.0, self.forward.max(0.0)) * gait_scale;
        let law_in_heights = TUNING.law_scale * self.froude.powf(TUNING.law_exponent);
        let by_law = law_in_heights * rig.height * style.stride * scale;

        // The limits ahead and to the side are the axes of an ellipse.
        let limit_along_steps = |limit: f32| {
            let crouch_scale = 1.0 + TUNING.crouch_stance * style.crouch;
            let ahead = limit * scale.max(TUNING.backward_scale) * crouch_scale;
            let sideways = rig.stance_limits.sideways;
            let inverse = Vec3::new(self.direction.x / sideways, 0.0, self.direction.z / ahead);
            inverse.length().max(ahead.recip()).recip()
        };
        let comfortable = limit_along_steps(rig.stance_limits.comfortable);
        let longest = limit_along_steps(rig.stance_limits.longest);

        let length = (comfortable / usual_duty)
            .clamp(TUNING.short_stride * by_law, TUNING.usual_stride * by_law);
        let duty = (comfortable / length.max(1e-9)).clamp(duties.min, usual_duty);
        let level_length = length.min(longest / duty).max(TUNING.min_stride * by_law);
        StridePlan { length: level_length / self.slope_divisor(), duty }
    }

    /// How many times shorter a stride is on this ground than on the level.
    #[inline]
    pub fn slope_divisor(&self) -> f32 {
        1.0 + TUNING.slope_shortening * self.steepness * self.steepness
    }
}

/// The Froude number at which a real animal takes strides of this length, in h.
pub(super) fn froude_for_stride(stride: f32) -> f32 {
    (stride / TUNING.law_scale).powf(TUNING.law_exponent.recip())
}
