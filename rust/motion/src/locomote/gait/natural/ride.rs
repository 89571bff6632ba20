//! How high each girdle rides on level ground, and where its feet stand for that.
//!
//! A walking girdle vaults over its stance leg. A running one bounces on it, and falls at g between.
//! Results are in metres and in the creature's space. A `Vec2` of heights has one for each girdle.

use super::context::NaturalContext;
use super::rhythm::Rhythm;
use super::rig::{HIND, NaturalLeg};
use super::style_mix::StyleMix;
use crate::base::math::{cos_cycles, floor, lerp};
use crate::locomote::gait::PostureSettings;
use crate::solve::body::WalkRun;
use glam::{Vec2, Vec3, Vec4Swizzles};
use std::f32::consts::{PI, TAU};

struct Tuning {
    /// How far a walking biped rises and falls, in h.
    biped_vault: f32,
    /// The same for each girdle of a quadruped.
    quadruped_vault: f32,
    /// The fraction of that which is left at a style's weight of 0.
    weightless_vault: f32,
    /// The least g·T² that a trot's bounce is scaled by, so that short strides still spring, in h. T is
    /// the time of a stride.
    min_trot_spring: f32,
    /// The same for a leaping gait.
    min_leap_spring: f32,
    /// The greatest g·T², against the least.
    max_spring_ratio: f32,
    /// The fraction of a leaping girdle's bounce that is its own. The rest is the whole body's.
    leap_rocking: f32,
    /// The most that the posture's `bob` scales all this by.
    max_bob_scale: f32,
    /// How far a full crouch lowers the hips, in h.
    crouch_drop: f32,
    /// How far a style's weight of 2 does.
    weight_drop: f32,
    /// The most that one girdle rides over the other on level ground, in h.
    max_girdle_difference: f32,
    /// How far a fully folded leg keeps the middle of its stance at its home, from 0 to 1.
    folded_home_weight: f32,
    /// The most that a stance is moved off centre, as a fraction of half its length.
    max_stance_skew: f32,
    /// Scales a biped's track.
    biped_track: WalkRun,
    /// Scales a quadruped's track.
    quadruped_track: WalkRun,
    /// The nearest that a foot comes to the midline, in widths of its sole.
    min_track: f32,
    /// How much wider a foot stands in a step sideways, as a fraction of the stance.
    sidestep_width: f32,
}

const TUNING: Tuning = Tuning {
    biped_vault: 0.038,
    quadruped_vault: 0.024,
    weightless_vault: 0.5,
    min_trot_spring: 5.2,
    min_leap_spring: 3.2,
    max_spring_ratio: 1.5,
    leap_rocking: 0.6,
    max_bob_scale: 3.0,
    crouch_drop: 0.3,
    weight_drop: 0.03,
    max_girdle_difference: 0.05,
    folded_home_weight: 0.75,
    max_stance_skew: 0.6,
    biped_track: WalkRun { walk: 0.9, run: 0.7 },
    quadruped_track: WalkRun { walk: 1.0, run: 0.85 },
    min_track: 0.55,
    sidestep_width: 0.25,
};

/// The rise and fall of the girdles through a stride. It holds what is the same at every moment of that.
pub(super) struct Bob<'a> {
    legs: &'a [NaturalLeg],
    rhythm: &'a Rhythm,
    mix: &'a StyleMix<'a>,
    /// Metres, for a clip's wave of 1 h.
    clip_scale: f32,
    is_biped: bool,
    /// What turns a girdle's sum over its legs into their mean.
    per_leg: Vec2,
    /// Metres, for a vault of 1.
    vault_scale: f32,
    /// Metres, for a bounce of 1.
    spring_scale: f32,
    /// The fraction of a girdle's bounce that is its own.
    rocking: f32,
    /// The mean of [`bounce`] over a stride.
    mean_bounce: f32,
}

impl<'a> Bob<'a> {
    pub fn new(rhythm: &'a Rhythm, context: &'a NaturalContext) -> Self {
        let rig = context.rig;
        let leg_counts: Vec2 = rig.legs.iter().map(|leg| Vec2::AXES[leg.girdle()]).sum();
        let bob_scale =
            (context.posture.bob / PostureSettings::default().bob).min(TUNING.max_bob_scale);
        let scale = rhythm.fullness * bob_scale * (1.0 - context.mix.weight);

        let full_vault = if rig.is_biped { TUNING.biped_vault } else { TUNING.quadruped_vault };
        let weight_scale = lerp(TUNING.weightless_vault, 1.0, context.style.weight);
        let vault = 0.5 * rig.height * full_vault * weight_scale;
        let min_spring =
            lerp(TUNING.min_trot_spring, TUNING.min_leap_spring, rhythm.leap) * rig.height;
        let spring = (context.gravity / (rhythm.cadence * rhythm.cadence))
            .clamp(min_spring, TUNING.max_spring_ratio * min_spring);

        let mean_of_parabolas = (rhythm.duty.powi(3) + (1.0 - rhythm.duty).powi(3)) / 12.0;
        let mean_of_sine = (rhythm.duty / PI).powi(2);
        Self {
            legs: &rig.legs,
            rhythm,
            mix: context.mix,
            clip_scale: rig.height * bob_scale * context.mix.weight,
            is_biped: rig.is_biped,
            per_leg: leg_counts.max(Vec2::ONE).recip(),
            vault_scale: if rhythm.run < 0.999 { scale * vault * (1.0 - rhythm.run) } else { 0.0 },
            spring_scale: if rhythm.run > 0.001 { scale * spring * rhythm.run } else { 0.0 },
            rocking: lerp(1.0, TUNING.leap_rocking, rhythm.leap),
            mean_bounce: mean_of_parabolas - mean_of_sine,
        }
    }

    /// How far each girdle is over its mean height when the stride's clock reads `clock`.
    pub fn at(&self, clock: f32) -> Vec2 {
        Vec2::new(self.of_girdle(0, clock), self.of_girdle(1, clock))
    }

    /// The same for one girdle.
    pub fn of_girdle(&self, girdle: usize, clock: f32) -> f32 {
        let girdle = if self.is_biped { HIND } else { girdle };
        let other_weight = if self.is_biped { 0.0 } else { 0.5 * (1.0 - self.rocking) };
        let duty = self.rhythm.duty;
        let mut height = 0.0;
        if self.clip_scale > 0.0 {
            height = self.mix.trunk_wave(clock)[girdle] * self.clip_scale;
        }
        for (leg, landing) in self.legs.iter().zip(&self.rhythm.landings) {
            let phase = clock - landing;
            let is_own = leg.girdle() == girdle;
            let per_leg = self.per_leg[leg.girdle()];
            if is_own && self.vault_scale != 0.0 {
                height += per_leg * self.vault_scale * cos_cycles(2.0 * phase - duty);
            }
            let spring = self.spring_scale * if is_own { 1.0 - other_weight } else { other_weight };
            if spring != 0.0 {
                height += per_leg * spring * (bounce(phase, duty) - self.mean_bounce);
            }
        }
        height
    }
}

/// The height of a mass on one leg that bears it for `duty` of each stride, with a force that rises
/// and falls as a sine. It is in g·T².
fn bounce(phase: f32, duty: f32) -> f32 {
    let phase = phase - floor(phase);
    if phase < duty {
        0.5 * phase * (duty - phase) - duty / TAU * cos_cycles(0.5 * phase / duty - 0.25)
    } else {
        0.5 * (phase - duty) * (1.0 - phase)
    }
}

/// Where an ankle is at one moment of its stance, if the toe passes under the hip's rest position in
/// the middle of it.
#[derive(Clone, Copy)]
struct StanceAnkle {
    /// How far it is ahead of the hip, which slides with the shoulder blade.
    ahead: f32,
    /// Its height over the toe, less how far the hip has slid up.
    height: f32,
}

/// The ankle as the foot lands, and as it lifts.
fn stance_ends(leg: &NaturalLeg, rhythm: &Rhythm) -> [StanceAnkle; 2] {
    let ankle = |pitch: f32, toe_ahead: f32| {
        let offset = leg.shape.ankle_at(pitch) - leg.shape.hip_slide(toe_ahead);
        StanceAnkle { ahead: toe_ahead - offset.z, height: offset.y }
    };
    let pitches = rhythm.pitches(leg);
    let half_stance = 0.5 * rhythm.stance_length * 1f32.copysign(rhythm.forward);
    [ankle(pitches.landing, half_stance), ankle(pitches.lift_off, -half_stance)]
}

/// How far ahead of the hip to centre a stance, so that both its ends leave the hip equally high.
fn balanced_stance_offset(leg: &NaturalLeg, [landing, lift_off]: [StanceAnkle; 2]) -> f32 {
    let half = (0.5 * (landing.ahead - lift_off.ahead)).abs();
    let skew =
        (lift_off.height - landing.height) * leg.height_at(half * half) / (2.0 * half).max(1e-6);
    let max_skew = TUNING.max_stance_skew * half;
    -landing.ahead.midpoint(lift_off.ahead) - skew.clamp(-max_skew, max_skew)
}

/// Where the toe is in the middle of its stance. At a standstill, that is its home.
pub(super) fn stance_centre(index: usize, rhythm: &Rhythm, context: &NaturalContext) -> Vec3 {
    let NaturalContext { rig, mix, .. } = context;
    let leg = &rig.legs[index];
    let usual = centre_between(stance_ends(leg, rhythm), leg, rhythm, context);
    if mix.weight <= 0.0 {
        return usual;
    }
    let offset: Vec2 = mix.mean(|share| share.styled.stance_centre(index));
    usual.lerp(leg.home + Vec3::new(offset.x, 0.0, offset.y) * rig.height, mix.weight)
}

/// The same, given the `ends` of its stance.
fn centre_between(
    ends: [StanceAnkle; 2],
    leg: &NaturalLeg,
    rhythm: &Rhythm,
    context: &NaturalContext,
) -> Vec3 {
    // A folded leg need not balance its reach, and stays where it was modelled to bear the weight.
    let home_ahead = leg.shape.hip.z - leg.home.z;
    let home_weight = TUNING.folded_home_weight * leg.rest_fold;
    let ahead = lerp(balanced_stance_offset(leg, ends), home_ahead, home_weight);

    let track_scale =
        if context.rig.is_biped { TUNING.biped_track } else { TUNING.quadruped_track };
    let min_track = TUNING.min_track * leg.shape.sole_width;
    let track = (leg.track.abs() * track_scale.at(rhythm.run)).max(min_track).min(leg.home.x.abs());
    let striding = Vec3::new(track.copysign(leg.home.x), leg.home.y, leg.shape.hip.z - ahead);
    let mut centre = leg.home.lerp(striding, rhythm.fullness * rhythm.forward.abs());

    // Stepping sideways, the feet stand wider so that they do not meet.
    let sideways = context.home_velocity(leg).normalize_or_zero().x.abs();
    if sideways > 0.0 {
        let max_widening = TUNING.sidestep_width * rhythm.stance_length;
        let wanted = (max_widening * sideways + min_track).min(centre.x.abs() + max_widening);
        centre.x = centre.x.abs().max(wanted).copysign(centre.x);
    }
    centre
}

/// How high each girdle rides against its rest height, before it bobs. That is as its clips have it, or
/// else low enough to keep every foot in reach all through its stance.
pub(super) fn ride_heights(rhythm: &Rhythm, context: &NaturalContext) -> Vec2 {
    let NaturalContext { rig, style, walker, .. } = context;
    let bob = Bob::new(rhythm, context);
    let mut heights = Vec2::ZERO;
    for (leg, landing_time) in rig.legs.iter().zip(&rhythm.landings) {
        let shape = &leg.shape;
        let girdle = leg.girdle();
        let ends = stance_ends(leg, rhythm);
        let centre = centre_between(ends, leg, rhythm, context);
        let ahead = shape.hip.z - centre.z;
        let aside = centre.x + shape.ankle.x - shape.toe.x - shape.hip.x;
        let [landing, lift_off] = ends;
        let flat = shape.ankle_at(0.0);
        let middle = StanceAnkle { ahead: -flat.z, height: flat.y };
        for (ankle, stance_fraction) in [(landing, 0.0), (middle, 0.5), (lift_off, 1.0)] {
            let over_ankle = leg.height_at((ankle.ahead + ahead).powi(2) + aside * aside);
            let highest = centre.y + ankle.height + over_ankle - shape.hip.y;
            let rise = bob.of_girdle(girdle, landing_time + stance_fraction * rhythm.duty);
            heights[girdle] = heights[girdle].min(highest - rise);
        }
    }
    let heights = if rig.is_biped {
        Vec2::splat(heights[HIND])
    } else {
        heights.min(Vec2::splat(heights.min_element() + TUNING.max_girdle_difference * rig.height))
    };
    // Above its own speed a clip's stride grows, so its hips may have to be lower than it has them.
    let clip_heights: Vec2 = context.mix.mean(|share| {
        let own = share.styled.mean_trunk.xy() * rig.height;
        let is_faster = share.styled.speed_ratio > 1.0;
        let far = if is_faster { own.min(heights) } else { own * share.amplitude };
        far.lerp(own, share.styled.closeness())
    });
    let heights = heights.lerp(clip_heights, context.mix.weight);

    let rest_height = walker.pivot.y - walker.ground;
    let asked_rise = context.posture.height.map_or(0.0, |asked| asked - rest_height);
    let style_drop =
        TUNING.crouch_drop * style.crouch + TUNING.weight_drop * (style.weight - 1.0).max(0.0);
    let drop = rig.height * style_drop - asked_rise.min(0.0);
    // A body that is lowered on purpose has reach to spare, so it takes only half of the stride's drop.
    if drop > 0.0 { heights.min(0.5 * heights - drop) } else { heights }
}
