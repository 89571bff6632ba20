//! How high each girdle rides on level ground, and where its feet stand for that.
//!
//! A walking girdle vaults over its stance leg. A running one bounces on it, and falls at g between.

use super::Context;
use super::rhythm::Rhythm;
use super::rig::Leg;
use crate::base::math::{floor, lerp, wave};
use crate::locomote::gait::PostureSettings;
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// How far a walking girdle rises and falls: a biped's, and a quadruped's.
const VAULT: (f32, f32) = (0.038, 0.024);
/// The least g·T² that a bounce is worked out for, so that short strides still spring: in a trot,
/// and in a gallop.
const LEAST_SPRING: (f32, f32) = (5.2, 3.2);
/// The share of its own bounce that a leaping girdle has. The rest is the whole body's.
const ROCKING: f32 = 0.6;
/// How far a full crouch lowers the hips, and a weight of 2.
const CROUCH: f32 = 0.3;
const SAG: f32 = 0.03;
/// How far a folded leg keeps to its home.
const KEPT_HOME: f32 = 0.75;
/// The most that a stance is moved off centre, as a share of half its length.
const MOST_SKEW: f32 = 0.6;
/// The track against that at rest: a biped's walk and run, and a quadruped's run.
const TRACKS: (f32, f32, f32) = (0.9, 0.7, 0.85);
/// The nearest that a foot comes to the midline, in widths of its sole.
const LEAST_TRACK: f32 = 0.55;
/// How much wider a foot stands in a step sideways, as a share of the stance.
const SIDESTEP: f32 = 0.25;
/// The most that one girdle rides over the other on level ground.
const MOST_UNEVEN: f32 = 0.05;

/// The height of a mass on one leg that bears it for `duty` of each stride, with a force that rises
/// and falls as a sine. It is in g·T², about its mean.
fn bounce(phase: f32, duty: f32) -> f32 {
    let phase = phase - floor(phase);
    let height = if phase < duty {
        0.5 * phase * (duty - phase) - duty / TAU * wave(0.5 * phase / duty - 0.25)
    } else {
        0.5 * (phase - duty) * (1.0 - phase)
    };
    height - (duty.powi(3) + (1.0 - duty).powi(3)) / 12.0 + (duty / PI).powi(2)
}

/// How far each girdle is over its mean height at this point of the stride, in metres.
pub(super) fn bob(clock: f32, rhythm: &Rhythm, context: &Context) -> Vec2 {
    let rig = context.rig;
    let (mut vault, mut spring, mut count) = (Vec2::ZERO, Vec2::ZERO, Vec2::ZERO);
    for (leg, landing) in rig.legs.iter().zip(&rhythm.landings) {
        let (own, phase) = (Vec2::AXES[leg.girdle()], clock - landing);
        count += own;
        if rhythm.run < 0.999 {
            vault += own * wave(2.0 * phase - rhythm.duty);
        }
        if rhythm.run > 0.001 {
            spring += own * bounce(phase, rhythm.duty);
        }
    }
    let [vault, spring] = [vault, spring].map(|sum| {
        if rig.is_biped { Vec2::splat(sum.x / count.x) } else { sum / count.max(Vec2::ONE) }
    });
    let rocking = lerp(1.0, ROCKING, rhythm.leap);
    let spring = Vec2::splat(spring.x.midpoint(spring.y)).lerp(spring, rocking);
    let least = lerp(LEAST_SPRING.0, LEAST_SPRING.1, rhythm.leap) * rig.height;
    let fall = (context.gravity / (rhythm.cadence * rhythm.cadence)).clamp(least, 1.5 * least);
    let height = 0.5
        * rig.height
        * if rig.is_biped { VAULT.0 } else { VAULT.1 }
        * lerp(0.5, 1.0, context.style.weight);
    let amount = context.posture.bob / PostureSettings::default().bob;
    (vault * height).lerp(spring * fall, rhythm.run) * (rhythm.fullness * amount.min(3.0))
}

/// The ankle as the foot lands and as it lifts, from a hip that slides: forward, and up. The toe is
/// taken to pass under the rest place of the hip at the middle of the stance.
fn stance_ends(leg: &Leg, rhythm: &Rhythm) -> [Vec2; 2] {
    let ([landing, leaving], half) =
        (rhythm.pitches(leg), 0.5 * rhythm.stance * 1f32.copysign(rhythm.forward));
    [(landing, half), (leaving, -half)].map(|(pitch, ahead)| {
        let offset = leg.shape.ankle_at(pitch) - leg.shape.slide(ahead);
        Vec2::new(ahead - offset.z, offset.y)
    })
}

/// Where the toe is in the middle of its stance. On the move, that is where both ends of the stance
/// leave the hip as high.
pub(super) fn stance_centre(leg: &Leg, rhythm: &Rhythm, context: &Context) -> Vec3 {
    let [front, rear] = stance_ends(leg, rhythm);
    let half = 0.5 * (front.x - rear.x);
    let skew = (rear.y - front.y) * leg.height_at(half * half) / (2.0 * half.abs()).max(1e-6);
    let ahead =
        -front.x.midpoint(rear.x) - skew.clamp(-MOST_SKEW * half.abs(), MOST_SKEW * half.abs());
    let narrowed = if context.rig.is_biped {
        lerp(TRACKS.0, TRACKS.1, rhythm.run)
    } else {
        lerp(1.0, TRACKS.2, rhythm.run)
    };
    let track =
        (leg.track.abs() * narrowed).max(LEAST_TRACK * leg.shape.sole_width).min(leg.home.x.abs());
    let share = rhythm.fullness * rhythm.forward.abs();
    // A folded leg need not balance its reach, and stays where it was modelled to bear the weight.
    let ahead = lerp(ahead, leg.shape.hip.z - leg.home.z, KEPT_HOME * leg.slack);
    let centre = leg
        .home
        .lerp(Vec3::new(track.copysign(leg.home.x), leg.home.y, leg.shape.hip.z - ahead), share);
    // Stepping sideways, the feet stand wider so that they do not meet.
    let sideways =
        context.motion.ground_velocity(leg.home - context.legs.centre).normalize_or_zero().x.abs();
    let wanted = SIDESTEP * rhythm.stance * sideways + LEAST_TRACK * leg.shape.sole_width;
    centre.with_x(if sideways > 0.0 {
        centre.x.abs().max(wanted.min(centre.x.abs() + SIDESTEP * rhythm.stance)).copysign(centre.x)
    } else {
        centre.x
    })
}

/// The highest that each girdle can ride, with every foot in reach all through its stance.
pub(super) fn levels(rhythm: &Rhythm, context: &Context) -> Vec2 {
    let (style, height) = (context.style, context.rig.height);
    let mut levels = Vec2::ZERO;
    for (leg, landing) in context.rig.legs.iter().zip(&rhythm.landings) {
        let centre = stance_centre(leg, rhythm, context);
        let (ahead, aside) = (
            leg.shape.hip.z - centre.z,
            centre.x + leg.shape.ankle.x - leg.shape.toe.x - leg.shape.hip.x,
        );
        let ([front, rear], flat) = (stance_ends(leg, rhythm), leg.shape.ankle_at(0.0));
        for (ankle, share) in [(front, 0.0), (Vec2::new(-flat.z, flat.y), 0.5), (rear, 1.0)] {
            let room =
                centre.y + ankle.y + leg.height_at((ankle.x + ahead).powi(2) + aside * aside)
                    - leg.shape.hip.y;
            let own = &mut levels[leg.girdle()];
            *own =
                own.min(room - bob(landing + share * rhythm.duty, rhythm, context)[leg.girdle()]);
        }
    }
    let asked = context
        .posture
        .height
        .map_or(0.0, |asked| asked - (context.legs.pivot.y - context.legs.ground));
    let lowered =
        height * (CROUCH * style.crouch + SAG * (style.weight - 1.0).max(0.0)) - asked.min(0.0);
    // Neither end is left far above the other.
    let levels = if context.rig.is_biped {
        Vec2::splat(levels.x)
    } else {
        levels.min(Vec2::splat(levels.min_element() + MOST_UNEVEN * height))
    };
    levels.min(0.5 * levels - lowered)
}
