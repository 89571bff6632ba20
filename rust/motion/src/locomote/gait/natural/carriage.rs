//! What the stride does to the rest of the body: spine, head, arms and tail.

use super::rhythm::Rhythm;
use super::trunk::Trunk;
use super::{Context, level};
use crate::base::math::{approach, lerp, ramp, wave};
use crate::solve::body::Carriage;
use glam::Vec3;

// Angles are in radians, either way from the middle. Pairs are for a walk and for a run.
/// How far a leaping spine flexes: at hips 0.4 m high, and at 1.2 m.
const FLEXION: (f32, f32) = (0.34, 0.2);
/// The share of a stride before the hind feet land at which it is most flexed.
const GATHERED: f32 = 0.04;
/// The most that it bends into a turn or over a crest, and the time in which it closes half the gap.
const MOST_BEND: f32 = 0.7;
const BEND_HALF_LIFE: f32 = 0.35;
/// How far a pelvis turns with its legs: a person's, and an animal's.
const PELVIS_YAWS: [(f32, f32); 2] = [(0.11, 0.1), (0.06, 0.03)];
/// How far it drops on the side of the swinging leg, and as a standing body shifts its weight.
const PELVIS_ROLL: (f32, f32) = (0.045, 0.03);
/// How far a person's chest turns against the pelvis.
const CHEST_YAW: (f32, f32) = (0.08, 0.2);
const ARM_SWING: (f32, f32) = (0.33, 0.66);
/// How far ahead of the feet's landings the arms turn round, in strides.
const ARM_LEAD: (f32, f32) = (0.0, 0.07);
/// How far a neck nods in a walk and in a gallop, and how far it stretches out at speed.
const NODS: (f32, f32) = (0.045, 0.11);
const STRETCH: f32 = 0.2;
/// How far it is lowered for each radian that the head looks up a slope.
const TOIL: f32 = 1.2;
/// The head leads a turn by this share of the spine's bend.
const LEAD: f32 = 1.2;
/// How far a tail swings with the stride, and by itself at rest.
const WAGS: (f32, f32) = (0.1, 0.07);
/// How far a chest lifts with a breath, for each unit of the breath's depth.
const BREATH: f32 = 2.5;
/// The spine's bend against that of its path, and the pace that it takes a turn on the spot for.
const BENDING: (f32, f32) = (1.6, 0.7);
/// The hip heights of the most supple back and of the stiffest, in metres.
const FLEXING_SIZES: (f32, f32) = (0.4, 1.2);
/// The share of a stance at which the pelvis has dropped the most.
const ROLL_PEAK: f32 = 0.3;
/// How much arms swing with no energy.
const LIMP_ARMS: f32 = 0.3;
/// The shares of the pelvis's turn that a person's chest rolls back by, and that a quadruped's yaws by.
const CHEST_SHARES: (f32, f32) = (0.3, 0.6);
/// The paces, in √(g·h), between which a body goes from easy to flat out.
const EXERTING: (f32, f32) = (0.3, 1.8);
/// The shares of a stride by which a nod follows the hind legs: in a walk, and in a leap.
const NOD_PHASES: (f32, f32) = (0.22, 0.6);
/// Wags for each breath.
const IDLE_WAGS: f32 = 0.6;
/// The slopes ahead, in radians, between which a level biped draws its hands in.
const TUCKING: (f32, f32) = (0.05, 0.6);

impl Trunk {
    pub fn carriage(&mut self, rhythm: &Rhythm, context: &Context) -> Carriage {
        let (rig, motion, beat, energy) =
            (context.rig, &context.motion, context.beat(), context.style.energy);
        // A spine lies along the path, as far as it can.
        let length = if rig.is_biped { 0.5 * rig.height } else { rig.trunk_length() };
        let bend = motion.spin.y * length
            / (level(motion.velocity).length() + BENDING.1 * rig.height / beat);
        self.bend = lerp(
            self.bend,
            (BENDING.0 * bend).clamp(-MOST_BEND, MOST_BEND),
            approach(BEND_HALF_LIFE * beat, context.delta),
        );

        let by_gait = |(walk, run): (f32, f32)| lerp(walk, run, rhythm.run);
        let (striding, calm) =
            (rhythm.fullness * rhythm.forward * (1.0 - self.air), 1.0 - rhythm.fullness);
        let hind = rig.legs.iter().zip(&rhythm.landings).filter(|(leg, _)| leg.girdle() == 0);
        let since_hind = rhythm.clock - hind.map(|(_, landing)| *landing).fold(0.0, f32::min);
        let leaping = rhythm.leap * striding;
        let flexion =
            lerp(FLEXION.0, FLEXION.1, ramp(FLEXING_SIZES.0, FLEXING_SIZES.1, rig.height))
                * leaping
                * wave(since_hind + GATHERED);
        let crest =
            if rig.is_biped { 0.0 } else { self.crest(context).clamp(-MOST_BEND, MOST_BEND) };
        let arch = Vec3::new(0.5 * (flexion + crest), -0.5 * self.bend, 0.0);

        // A girdle turns to put the landing leg's hip forward.
        let steps = [0, 1]
            .map(|girdle| rhythm.opposition(rig, girdle, 0.0) * striding * (1.0 - rhythm.leap));
        let yaw = by_gait(PELVIS_YAWS[usize::from(!rig.is_erect)]);
        let roll = PELVIS_ROLL.0
            * context.style.weight.min(2.0)
            * rhythm.opposition(rig, 0, ROLL_PEAK * rhythm.duty)
            * striding.abs();
        let roll = roll * (1.0 - rhythm.leap) + PELVIS_ROLL.1 * self.weight_shift(rhythm, context);
        let arms =
            rhythm.opposition(rig, 0, -by_gait(ARM_LEAD)) * striding * lerp(LIMP_ARMS, 1.0, energy);
        let chest = match (rig.is_erect, rig.is_biped) {
            (true, _) => Vec3::new(0.0, -by_gait(CHEST_YAW) * arms, -CHEST_SHARES.0 * roll),
            (false, true) => Vec3::Y * (-0.5 * yaw * steps[0]),
            (false, false) => Vec3::Y * (CHEST_SHARES.1 * yaw * steps[1]),
        };
        let breath = BREATH * context.posture.breath_depth * calm * wave(self.breaths);
        let exertion = ramp(EXERTING.0, EXERTING.1, rhythm.froude.sqrt()) * rhythm.forward.max(0.0);
        // A head drops as the forelegs take the weight.
        let walking = NODS.0
            * (1.0 - rhythm.run)
            * striding.abs()
            * wave(2.0 * (rhythm.clock - NOD_PHASES.0) - rhythm.duty);
        let nod = walking
            + NODS.1 * leaping * wave(since_hind - NOD_PHASES.1)
            + STRETCH * exertion
            + TOIL * self.climb(context).max(0.0);
        Carriage {
            pelvis: if rig.is_biped { Vec3::ZERO } else { arch }
                + Vec3::new(0.0, yaw * steps[0], roll),
            chest: chest - arch + Vec3::X * breath,
            gaze: Vec3::new(self.climb(context), LEAD * self.bend, 0.0),
            nod: if rig.is_erect { 0.0 } else { nod },
            arm_swing: by_gait(ARM_SWING) * arms,
            run: rhythm.run * rhythm.fullness,
            exertion,
            wag: energy * (WAGS.0 * steps[0] + WAGS.1 * calm * wave(self.breaths * IDLE_WAGS)),
            air: self.air,
            tuck: ramp(TUCKING.0, TUCKING.1, self.outlook),
        }
    }
}
