//! How the trunk sits on its feet, over any ground.

use super::paw::{Paw, hip_for};
use super::rhythm::Rhythm;
use super::ride::{bob, levels};
use super::{Context, level};
use crate::base::math::{approach, lerp, ramp, rotation_by, smoothstep, wave};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::locomote::gait::foot::Support;
use crate::locomote::gait::{Foot, PostureSettings};
use crate::world::Tracking;
use crate::{Pose, World};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// How far a slope of 45° lowers them.
const SLOPE_CROUCH: f32 = 0.06;
/// A level biped looks at the ground this far ahead, and pitches by this share of the slope to there.
const OUTLOOK: (f32, f32) = (1.1, 0.6);
/// The most that a girdle sinks to keep a leading foot in reach.
const DEEPEST: f32 = 0.35;
/// The lowest that a hip comes over a planted toe.
const LOWEST: f32 = 0.62;
/// Times in which a girdle halves its gap to the ground's level and to its slope, and recovers.
const HALF_LIVES: (f32, f32, f32) = (0.2, 0.3, 0.35);
/// The share of the lean that would balance a turn, and a change of speed, that the body takes.
const LEANS: (f32, f32) = (0.75, 0.35);
/// The most of either, in radians, and the time in which they close half their gap.
const MOST_LEAN: f32 = 0.45;
const LEAN_HALF_LIFE: f32 = 0.3;
/// Radians that a biped leans forward by at a Froude number of 1: a person, and a level body.
const RUNNING_LEAN: (f32, f32) = (0.17, 0.05);
/// How far a walking biped sways over its stance foot, and how far a standing body shifts its weight.
const SWAY: f32 = 0.02;
const SHIFT: f32 = 0.007;
/// The share of the angle of its flight that a quadruped pitches by.
const LEAP_PITCH: f32 = 0.55;
/// The shortest step that tells of the slope.
const TELLING_STEP: f32 = 0.3;
/// How much a quadruped's nose comes up as it sets off, against a biped's lean.
const REARING: f32 = 0.4;
/// The pace, in √(g·h), beyond which a runner leans no more, and a full crouch's lean against a run's.
const STOOPS: (f32, f32) = (1.6, 3.0);
/// The share of its sway that a run does without.
const RUNNING_SWAY: f32 = 0.7;
/// The shares of a stance between which a foot goes from leading to trailing.
const TRAILING: (f32, f32) = (0.4, 0.7);
/// The share of a swing from which a girdle sinks for its landing.
const SINKING_FROM: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Girdle {
    /// The ground under it, and its rise for each metre along, in world space.
    ground: Vec3,
    slope: Vec3,
    /// Its height over its rest height, before it bounces, and how far it has sunk from there.
    level: f32,
    sunk: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Trunk {
    girdles: [Girdle; 2],
    /// The lean into acceleration, as a turn.
    lean: Vec3,
    /// The turn that the spine is bent into, in radians to the left.
    pub bend: f32,
    /// Radians that the ground rises by ahead of a level biped.
    pub outlook: f32,
    /// 0 on the ground, to 1 in the air.
    pub air: f32,
    /// Breaths taken, up to [`BREATHS`].
    pub breaths: f32,
}

/// Every slow rhythm of a standing body repeats after this many breaths.
pub(super) const BREATHS: f32 = 15.0;

impl Trunk {
    pub fn over(feet: &[Foot<impl Tracking>], context: &Context) -> Self {
        let mut trunk = Self::default();
        trunk.follow_ground(feet, true, context);
        trunk
    }

    pub fn carry(&mut self, movement: &Pose) {
        for girdle in &mut self.girdles {
            (girdle.ground, girdle.slope) =
                (movement.point(girdle.ground), movement.rotation * girdle.slope);
        }
    }

    pub fn grounds(&self) -> [(Vec3, Vec3); 2] {
        self.girdles.map(|girdle| (girdle.ground, girdle.slope))
    }

    /// The steepest slope under a girdle, as a rise for each metre.
    pub fn steepness(&self) -> f32 {
        self.girdles[0].slope.length().max(self.girdles[1].slope.length())
    }

    /// A biped with a level body has its chest and its hands far ahead of its feet.
    pub fn look_ahead(&mut self, context: &Context, world: &mut impl World) {
        let (rig, root) = (context.rig, context.root());
        if !rig.is_biped || rig.is_erect {
            return;
        }
        let ahead = rig.girdles[0] + Vec3::NEG_Z * (OUTLOOK.0 * rig.height);
        let looks = context.input.time_to_land.is_none() && !context.input.coarse;
        let (top, bottom) = (ahead + Vec3::Y * (0.3 * rig.height), ahead.with_y(-rig.height));
        let hit = looks
            .then(|| {
                world.cast_ray(root.point(top), root.point(bottom), context.legs.search_mask())
            })
            .flatten();
        let rise = hit.map_or(0.0, |hit| root.local_point(hit.point).y - context.legs.ground);
        self.outlook = lerp(
            self.outlook,
            (rise / (OUTLOOK.0 * rig.height)).atan(),
            approach(HALF_LIVES.0 * context.beat(), context.delta),
        );
    }

    /// Radians by which the ground under the shoulders falls away from that under the hips.
    pub fn crest(&self, context: &Context) -> f32 {
        (self.girdles[0].slope - self.girdles[1].slope).dot(context.root().rotation * Vec3::NEG_Z)
    }

    /// Radians that a quadruped's head is raised by, to look up the slope that it is on.
    pub fn climb(&self, context: &Context) -> f32 {
        0.5 * self.girdles[1].slope.dot(context.root().rotation * Vec3::NEG_Z)
    }

    /// The trunk's movement from rest, in the creature's space. `hips` are each leg's movement on it.
    pub fn settle(
        &mut self,
        feet: &[Foot<impl Tracking>],
        paws: &[Paw],
        hips: &[Pose],
        jolt: Pose,
        rhythm: &Rhythm,
        context: &Context,
    ) -> Pose {
        let (beat, delta) = (context.beat(), context.delta);
        let grounds = self.follow_ground(feet, false, context);
        let (levels, bob) =
            (levels(rhythm, context), bob(rhythm.clock, rhythm, context) * (1.0 - self.air));
        let levels = levels - SLOPE_CROUCH * self.steepness() * context.rig.height;
        self.lean_into_motion(context);
        let mut heights = grounds + bob;
        for (index, girdle) in self.girdles.iter_mut().enumerate() {
            girdle.level = lerp(girdle.level, levels[index], approach(HALF_LIVES.0 * beat, delta));
            girdle.sunk *= 1.0 - approach(HALF_LIVES.2 * beat, delta);
            heights[index] += girdle.level - girdle.sunk;
        }
        let body = self.pose(heights, rhythm, context) * jolt;
        let mut excess = Vec2::ZERO;
        for (index, leg) in context.rig.legs.iter().enumerate() {
            let own = &mut excess[leg.girdle()];
            *own = own.max(self.excess(
                &feet[index],
                &paws[index],
                index,
                &(body * hips[index]),
                rhythm,
                context,
            ));
        }
        // A foot that stands high, as on a stair, is not crushed for the sake of a lower one.
        let mut room = Vec2::INFINITY;
        for (index, leg) in context.rig.legs.iter().enumerate() {
            if feet[index].contact().is_some() {
                let (hip, toe) = ((body * hips[index]).point(leg.shape.hip), feet[index].position);
                let spare = hip.y - context.root().local_point(toe).y - LOWEST * leg.height;
                room[leg.girdle()] = room[leg.girdle()].min(spare);
            }
        }
        let lifted = (-room * approach(HALF_LIVES.0 * beat, delta)).max(Vec2::ZERO);
        let excess = excess.min(room.max(Vec2::ZERO)) - lifted * (1.0 - context.style.crouch);
        if excess == Vec2::ZERO {
            return body;
        }
        let excess = if context.rig.is_biped { Vec2::splat(excess.x) } else { excess };
        (self.girdles[0].sunk, self.girdles[1].sunk) =
            (self.girdles[0].sunk + excess.x, self.girdles[1].sunk + excess.y);
        self.pose(heights - excess, rhythm, context) * jolt
    }

    /// The height of the ground under each girdle, in the creature's space. It goes by the feet, so
    /// that a root which jumps up a stair does not jolt the body.
    fn follow_ground(
        &mut self,
        feet: &[Foot<impl Tracking>],
        is_first: bool,
        context: &Context,
    ) -> Vec2 {
        let (rig, root, up, beat) =
            (context.rig, context.root(), context.root().up(), context.beat());
        let share =
            |half_life: f32| if is_first { 1.0 } else { approach(half_life * beat, context.delta) };
        let mut heights = Vec2::ZERO;
        for (index, girdle) in
            self.girdles.iter_mut().enumerate().take(if rig.is_biped { 1 } else { 2 })
        {
            let under = root.point(rig.girdles[index].with_y(context.legs.ground));
            let (mut level, mut slope, mut counts) = (0.0, Vec3::ZERO, Vec2::ZERO);
            for (foot, leg) in feet.iter().zip(&rig.legs).filter(|(_, leg)| leg.girdle() == index) {
                let (toe, normal) = match &foot.support {
                    Support::Planted(contact) => (contact.point, contact.normal),
                    Support::Swinging(swing) => {
                        let span = swing.to.point - swing.from.point;
                        let run = span.reject_from_normalized(up);
                        if run.length() > TELLING_STEP * rig.height {
                            (slope, counts.y) = (
                                slope + run * (span.dot(up) / run.length_squared()),
                                counts.y + 1.0,
                            );
                        }
                        let travel = swing.travel(swing.progress);
                        (
                            swing.from.point + span * travel,
                            swing.from.normal.lerp(swing.to.normal, travel),
                        )
                    }
                    Support::Free { .. } => continue,
                };
                // A sole lies level on a stair, so the ground behind the toe is not on the stairs' slope.
                let back = root.rotation * Vec3::Z * (leg.shape.hip.z - leg.home.z);
                let point = toe + back.reject_from_normalized(normal.normalize_or(up));
                level += (point - under).dot(up) + girdle.slope.dot(under - point);
                counts.x += 1.0;
            }
            if counts.y > 0.0 {
                girdle.slope = girdle
                    .slope
                    .lerp((slope / counts.y).clamp_length_max(1.0), share(HALF_LIVES.1));
            }
            let carried = (girdle.ground - under).dot(up) + girdle.slope.dot(under - girdle.ground);
            heights[index] = if counts.x > 0.0 {
                lerp(carried, level / counts.x, share(HALF_LIVES.0))
            } else {
                // With no foot down it goes with the root.
                girdle.slope *= 1.0 - share(HALF_LIVES.1);
                let last = under - root.rotation * context.motion.velocity * context.delta;
                (girdle.ground - last).dot(up) * (1.0 - share(HALF_LIVES.1))
            }
            .clamp(-rig.height, rig.height);
            girdle.ground = under + up * heights[index];
        }
        if rig.is_biped { Vec2::splat(heights.x) } else { heights }
    }

    fn lean_into_motion(&mut self, context: &Context) {
        let (motion, is_airborne) = (&context.motion, context.input.time_to_land.is_some());
        let pull = level(motion.acceleration) * (context.posture.lean / context.gravity);
        // A biped leans into a change of speed. A quadruped's nose comes up as it sets off.
        let surge = LEANS.1 * if context.rig.is_biped { pull.z } else { -REARING * pull.z };
        let flight = LEAP_PITCH
            * motion
                .velocity
                .y
                .atan2(level(motion.velocity).length() + 2.0 * context.rig.height / context.beat());
        let goal = match (is_airborne, context.rig.is_biped) {
            (false, _) => Vec3::new(surge, 0.0, -LEANS.0 * pull.x),
            (true, true) => Vec3::ZERO,
            (true, false) => Vec3::X * (2.0 * flight),
        };
        let share = approach(LEAN_HALF_LIFE * context.beat(), context.delta);
        self.lean =
            self.lean.lerp(goal.clamp(Vec3::splat(-MOST_LEAN), Vec3::splat(MOST_LEAN)), share);
        self.air = lerp(self.air, f32::from(u8::from(is_airborne)), share);
        self.breaths =
            (self.breaths + context.delta / context.posture.breath_period.max(0.05)) % BREATHS;
    }

    /// How far a standing body has shifted its weight to the right, from −1 to 1.
    pub fn weight_shift(&self, rhythm: &Rhythm, context: &Context) -> f32 {
        let amount =
            (context.posture.breath_depth / PostureSettings::default().breath_depth).min(3.0);
        amount * (1.0 - rhythm.fullness) * wave(self.breaths / 3.0 - 0.25)
    }

    fn pose(&self, heights: Vec2, rhythm: &Rhythm, context: &Context) -> Pose {
        let (rig, settings) = (context.rig, context.posture);
        let breath = 0.5
            * settings.breath_depth
            * rig.height
            * (1.0 - rhythm.fullness)
            * (wave(self.breaths) - 1.0);
        let (pitch, sway) = if rig.is_biped {
            let running = if rig.is_erect { RUNNING_LEAN.0 } else { RUNNING_LEAN.1 };
            let stoop = running * rhythm.froude.sqrt().min(STOOPS.0) * rhythm.forward
                + context.style.crouch * STOOPS.1 * running;
            let sway = SWAY
                * context.style.weight
                * (1.0 - RUNNING_SWAY * rhythm.run)
                * smoothstep(0.0, 0.5, rhythm.fullness);
            (
                OUTLOOK.1 * self.outlook - stoop * settings.lean.abs().min(2.0),
                sway * rhythm.laterality(rig),
            )
        } else {
            (
                ((heights.y - heights.x) / rig.trunk_length())
                    .atan()
                    .clamp(-settings.max_tilt, settings.max_tilt),
                0.0,
            )
        };
        let shift = Vec3::new(
            (sway + SHIFT * self.weight_shift(rhythm, context)) * rig.height,
            heights.x + breath,
            0.0,
        );
        let middle = rig.girdles[0].midpoint(rig.girdles[1]);
        let pitched = Pose::about(rig.girdles[0], rotation_by(Vec3::X * pitch));
        // Pitching shortens the trunk's reach over the ground. Both ends give way.
        let shift = shift.with_z((middle - pitched.point(middle)).z);
        let surged = Pose::about(middle, rotation_by(Vec3::X * self.lean.x));
        let banked = Pose::about(Vec3::Y * heights.x, rotation_by(Vec3::Z * self.lean.z));
        banked * Pose { position: shift, ..Pose::IDENTITY } * pitched * surged
    }

    /// How far a girdle must come down for one foot: now if it is planted, and by its landing if not.
    fn excess(
        &self,
        foot: &Foot<impl Tracking>,
        paw: &Paw,
        index: usize,
        mount: &Pose,
        rhythm: &Rhythm,
        context: &Context,
    ) -> f32 {
        let (leg, root) = (&context.rig.legs[index], context.root());
        let (girdle, height) = (&self.girdles[leg.girdle()], context.rig.height);
        let over = |ankle: Vec3| {
            let span = hip_for(leg, mount, ankle) - ankle;
            span.y - leg.height_at(level(span).length_squared())
        };
        let (excess, deepest) = match &foot.support {
            Support::Planted(_) => {
                let ankle = root.local_point(paw.ankle(foot.position, leg));
                // A foot that is about to lift raises its heel, or goes early.
                let trailing = ramp(TRAILING.0, TRAILING.1, foot.phase / rhythm.duty)
                    * f32::from(u8::from(rhythm.is_moving));
                let heel_lift = leg.shape.ankle_at(rhythm.pitches(leg)[1])
                    - leg.shape.ankle_at(paw.roll().pitch);
                (over(ankle + heel_lift * trailing), DEEPEST * (1.0 - trailing))
            }
            Support::Swinging(swing) => {
                let left = paw.swing_left(swing.progress, rhythm);
                let travel = level(context.motion.velocity) * (left / rhythm.cadence);
                let bobs = [left, 0.0]
                    .map(|ahead| bob(rhythm.clock + ahead, rhythm, context)[leg.girdle()]);
                let rise = girdle.slope.dot(root.rotation * travel) + bobs[0] - bobs[1];
                let ankle =
                    root.local_point(swing.to.point) + leg.shape.ankle_at(rhythm.pitches(leg)[0]);
                let needed = (over(ankle - travel) + rise + girdle.sunk).min(DEEPEST * height);
                (needed * smoothstep(SINKING_FROM, 1.0, swing.progress) - girdle.sunk, DEEPEST)
            }
            Support::Free { .. } => return 0.0,
        };
        excess.min(deepest * height - girdle.sunk).max(0.0)
    }
}

impl Plausible for Trunk {
    fn is_plausible(&self) -> bool {
        let is_sound =
            |it: &Girdle| plausible!(it.ground, it.level, it.sunk) && it.slope.length() < 2.0;
        self.girdles.iter().all(is_sound)
            && self.lean.length() < 2.0
            && plausible!(
                Share(self.bend),
                Share(self.outlook),
                Share(self.air),
                Share(self.breaths)
            )
    }
}
