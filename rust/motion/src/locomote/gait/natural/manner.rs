//! What makes one animal's gait its own: its seed, its clips, its idling, its jump and its ducking.

use super::context::NaturalContext;
use super::idle::Idling;
use super::leaping::Leaping;
use super::rhythm::Rhythm;
use super::style::Style;
use super::style_mix::StyleMix;
use crate::base::math::{lerp, smoothstep};
use crate::base::plausible::{Plausible, plausible};
use crate::base::random::Random;
use crate::rig::STYLE_GAITS;
use glam::Vec3;

/// Lengths are in h, and times in √(h/g).
struct Tuning {
    /// The most that one animal's stride differs from the usual, as a fraction of it.
    stride_spread: f32,
    /// The half-life with which a clip takes over the stride.
    clip_half_life: f32,
    /// A clip starts to count when this fraction of the speed is forward.
    forward_from: f32,
    /// It wholly does at this fraction.
    forward_by: f32,
    /// The half-life with which it ducks.
    duck_half_life: f32,
    /// The same for coming up again.
    rise_half_life: f32,
    /// The gap that it keeps under a roof.
    roof_gap: f32,
    /// How much lower a full crouch makes a level back.
    level_crouch_drop: f32,
    /// The same for a person's head, who stoops too.
    erect_crouch_drop: f32,
    /// The half-life with which it starts and stops idling.
    idle_half_life: f32,
    /// Its clock starts again after this many seconds, while a float still holds a tick.
    clock_period: f32,
}

const TUNING: Tuning = Tuning {
    stride_spread: 0.04,
    clip_half_life: 0.3,
    forward_from: 0.2,
    forward_by: 0.75,
    duck_half_life: 0.25,
    rise_half_life: 0.8,
    roof_gap: 0.05,
    level_crouch_drop: 0.3,
    erect_crouch_drop: 0.38,
    idle_half_life: 0.6,
    clock_period: 4096.0,
};

/// The steps that a place is rounded to for a seed, in metres.
const SEED_GRID: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Manner {
    /// Drawn from the place where it was put down.
    pub(super) seed: u32,
    /// Seconds since then.
    pub(super) clock: f32,
    /// How much of its idling shows, from 0 to 1.
    pub(super) idle_weight: f32,
    /// How much of the stride is each gait's of its style.
    pub(super) clip_weights: [f32; STYLE_GAITS],
    pub(super) leaping: Leaping,
    /// How far it has ducked, in metres.
    pub(super) duck: f32,
}

impl Manner {
    /// For an animal that is put down at `place`.
    pub(super) fn new(place: Vec3) -> Self {
        let cell = (place / SEED_GRID).round().as_ivec3().as_uvec3();
        let seed = cell.x.wrapping_mul(0x9E37_79B1)
            ^ cell.y.wrapping_mul(0x85EB_CA77)
            ^ cell.z.wrapping_mul(0xC2B2_AE3D);
        Self { seed, ..Self::default() }
    }

    /// The settings of the animal as it is now, which is crouched under a roof.
    #[inline]
    pub(super) fn own_style(&self, context: &NaturalContext) -> Style {
        let NaturalContext { rig, style, .. } = *context;
        if self.duck <= 0.0 {
            return *style;
        }
        // A level body lowers its head first.
        let crouch = if rig.is_erect {
            self.duck / (TUNING.erect_crouch_drop * rig.height)
        } else {
            (self.duck - (rig.bulk.top() - rig.bulk.high.y))
                / (TUNING.level_crouch_drop * rig.height)
        };
        Style { crouch: style.crouch.max(crouch.min(1.0)), ..*style }
    }

    /// Scales the length of its stride.
    #[inline]
    pub(super) fn stride_scale(&self, style: &Style) -> f32 {
        1.0 + TUNING.stride_spread * style.individuality * self.trait_of(style, 0)
    }

    /// Advances by one tick, once the rhythm has.
    #[inline]
    pub(super) fn advance(&mut self, rhythm: &Rhythm, context: &NaturalContext) {
        self.clock = (self.clock + context.delta) % TUNING.clock_period;
        let is_idle = rhythm.is_idle && !context.is_airborne() && context.input.gather.is_none();
        let idle_blend = context.blend(TUNING.idle_half_life);
        self.idle_weight = settled(lerp(self.idle_weight, f32::from(is_idle), idle_blend));

        let rig = context.rig;
        let gap = TUNING.roof_gap * rig.height;
        let duck =
            context.input.headroom.map_or(0.0, |room| (rig.bulk.top() + gap - room).max(0.0));
        let half_life =
            if duck > self.duck { TUNING.duck_half_life } else { TUNING.rise_half_life };
        self.duck = lerp(self.duck, duck, context.blend(half_life));
        if self.duck < 1e-4 * rig.height {
            self.duck = 0.0;
        }

        if let Some(style) = &rig.clip_style {
            let own = style.index_for(rhythm.kind, rhythm.speed_in_heights(context));
            let forward = smoothstep(TUNING.forward_from, TUNING.forward_by, rhythm.forward);
            let is_striding = !context.is_airborne();
            let weight =
                context.style.clip_style * rhythm.fullness * forward * f32::from(is_striding);
            let blend = context.blend(TUNING.clip_half_life);
            for (index, clip_weight) in self.clip_weights.iter_mut().enumerate() {
                let wanted = if own == Some(index) { weight } else { 0.0 };
                *clip_weight = lerp(*clip_weight, wanted, blend);
                if !(1e-3..=0.999).contains(&wanted) {
                    *clip_weight = settled(*clip_weight);
                }
            }
        }
    }

    #[inline]
    pub(super) fn mix<'a>(&self, rhythm: &Rhythm, context: &NaturalContext<'a>) -> StyleMix<'a> {
        let style = context.rig.clip_style.as_ref();
        StyleMix::new(style, self.clip_weights, rhythm.speed_in_heights(context))
    }

    /// What it does by itself at this moment.
    #[inline]
    pub(super) fn idling(&self, context: &NaturalContext) -> Idling {
        let weight = self.idle_weight * context.style.fidget;
        if weight <= 0.0 {
            return Idling::default();
        }
        let Idling { look, shift, flick } =
            Idling::at(self.clock, self.seed_for(context.style), context.rig.height);
        Idling { look: look * weight, shift: shift * weight, flick: flick * weight }
    }

    /// The height that its head keeps under, in metres.
    #[inline]
    pub(super) fn ceiling(&self, context: &NaturalContext) -> Option<f32> {
        (self.duck > 0.0).then(|| context.rig.bulk.top() - self.duck)
    }

    /// A number from −1 to 1 that stays the same for this animal. Each `index` gives another.
    #[inline]
    pub(super) fn trait_of(&self, style: &Style, index: u64) -> f32 {
        Random(self.seed_for(style) ^ index << 40).between(-1.0, 1.0)
    }

    #[inline]
    fn seed_for(&self, style: &Style) -> u64 {
        u64::from(if style.seed == 0 { self.seed } else { style.seed })
    }
}

/// A weight that is all but 0 or 1 is made exactly that.
#[inline]
fn settled(weight: f32) -> f32 {
    if !(1e-3..=0.999).contains(&weight) { weight.round() } else { weight }
}

impl Plausible for Manner {
    fn is_plausible(&self) -> bool {
        let is_weight = |weight: &f32| (0.0..=1.0).contains(weight);
        plausible!(self.leaping, self.duck)
            && (0.0..TUNING.clock_period).contains(&self.clock)
            && is_weight(&self.idle_weight)
            && self.clip_weights.iter().all(is_weight)
    }
}
