//! What the stride does to the rest of the body: spine, head, arms and tail.
//!
//! Each movement is a wave on the stride's clock, scaled by how full the steps are. So it stays in time
//! with the feet through any change of gait. An amplitude is in radians, to either side of the middle.

use super::context::NaturalContext;
use super::rhythm::Rhythm;
use super::rig::{FORE, HIND, horizontal};
use super::trunk::NaturalTrunk;
use crate::base::math::{cos_cycles, lerp, ramp};
use crate::solve::body::{BodyTargets, WalkRun};
use glam::Vec3;

struct Tuning {
    /// How far the leaping spine of a small animal flexes.
    small_flexion: f32,
    /// The same for a large one.
    large_flexion: f32,
    /// The h up to which an animal is small, in metres.
    small_height: f32,
    /// The h from which it is large, in metres.
    large_height: f32,
    /// The fraction of a stride before the hind feet land at which the spine is most flexed.
    flexion_lead: f32,
    /// The spine's bend against that of its path.
    bend_scale: f32,
    /// Added to the pace for the path's bend, so that a turn on the spot has a finite one.
    bend_pace: f32,
    /// The length of a biped's spine for that, in h.
    biped_spine_length: f32,
    /// The most that the spine bends into a turn or over a crest.
    max_bend: f32,
    bend_half_life: f32,
    /// How far a person's pelvis yaws with the legs.
    erect_pelvis_yaw: WalkRun,
    /// How far an animal's does.
    level_pelvis_yaw: WalkRun,
    /// How far the pelvis drops on the side of the swinging leg.
    pelvis_roll: f32,
    /// The most that a style's weight scales that by.
    max_roll_scale: f32,
    /// The fraction of a stance at which it has dropped the most.
    roll_peak: f32,
    /// How far it rolls as a standing body shifts its weight.
    standing_roll: f32,
    /// How far a person's chest yaws against the pelvis.
    erect_chest_yaw: WalkRun,
    /// The fraction of the pelvis's roll that a person's chest rolls back by.
    erect_chest_roll: f32,
    /// The fraction of the pelvis's yaw that a level biped's chest yaws back by.
    biped_chest_yaw: f32,
    /// How far a quadruped's chest yaws with its forelegs, against its pelvis with the hind legs.
    quadruped_chest_yaw: f32,
    /// How far a chest lifts with a breath, for each unit of the posture's `breath_depth`.
    breath_pitch: f32,
    arm_swing: WalkRun,
    /// How far ahead of the feet's landings the arms reverse, in strides.
    arm_lead: WalkRun,
    /// The fraction of their swing that is left at a style's energy of 0.
    min_energy_arm_swing: f32,
    /// The slope ahead at which a level biped starts to draw its hands in, in radians.
    tuck_from: f32,
    /// The slope at which they are all the way in.
    tuck_by: f32,
    /// How far a neck nods in a walk.
    walking_nod: f32,
    /// The fraction of a stride by which that follows the hind legs.
    walking_nod_delay: f32,
    /// How far a neck nods in a leaping gait.
    leaping_nod: f32,
    /// The fraction of a stride by which that follows the hind legs.
    leaping_nod_delay: f32,
    /// How far the neck is lowered at full speed.
    exertion_nod: f32,
    /// How far it is lowered for each radian that the head looks up a slope.
    climbing_nod: f32,
    /// The fraction of the slope under the shoulders that the head looks up by.
    slope_gaze: f32,
    /// How far the head looks into a turn, against the spine's bend.
    turn_gaze: f32,
    /// How long before the body the head turns, in √(h/g).
    head_lead: f32,
    /// The most that it is ahead by for that.
    max_head_lead: f32,
    /// How far a tail whips up and down in a leaping gait.
    leaping_whip: f32,
    /// The fraction of a stride after the hind feet land at which it is highest.
    whip_delay: f32,
    /// The pace at which a body starts to exert itself.
    exertion_from: f32,
    /// The pace that counts as full speed.
    exertion_by: f32,
    /// How far a tail swings with the stride.
    stride_wag: f32,
    /// How far it swings at rest.
    idle_wag: f32,
    idle_wags_per_breath: f32,
}

const TUNING: Tuning = Tuning {
    small_flexion: 0.34,
    large_flexion: 0.2,
    small_height: 0.4,
    large_height: 1.2,
    flexion_lead: 0.04,
    bend_scale: 1.6,
    bend_pace: 0.7,
    biped_spine_length: 0.5,
    max_bend: 0.7,
    bend_half_life: 0.35,
    erect_pelvis_yaw: WalkRun { walk: 0.11, run: 0.1 },
    level_pelvis_yaw: WalkRun { walk: 0.06, run: 0.03 },
    pelvis_roll: 0.045,
    max_roll_scale: 2.0,
    roll_peak: 0.3,
    standing_roll: 0.03,
    erect_chest_yaw: WalkRun { walk: 0.08, run: 0.2 },
    erect_chest_roll: 0.3,
    biped_chest_yaw: 0.5,
    quadruped_chest_yaw: 0.6,
    breath_pitch: 2.5,
    arm_swing: WalkRun { walk: 0.33, run: 0.66 },
    arm_lead: WalkRun { walk: 0.0, run: 0.07 },
    min_energy_arm_swing: 0.3,
    tuck_from: 0.05,
    tuck_by: 0.6,
    walking_nod: 0.08,
    walking_nod_delay: 0.22,
    leaping_nod: 0.11,
    leaping_nod_delay: 0.6,
    exertion_nod: 0.2,
    climbing_nod: 1.2,
    slope_gaze: 0.5,
    turn_gaze: 1.2,
    head_lead: 0.3,
    max_head_lead: 0.25,
    leaping_whip: 0.22,
    whip_delay: 0.55,
    exertion_from: 0.3,
    exertion_by: 1.8,
    stride_wag: 0.1,
    idle_wag: 0.07,
    idle_wags_per_breath: 0.6,
};

/// The weights and phases that several of the movements share.
struct StrideWaves {
    /// From 0 when it stands or flies to 1 in full steps forward, and −1 backward.
    striding: f32,
    /// The same in a leaping gait, and 0 in any other.
    leaping: f32,
    /// The fraction of a stride since the first hind foot was due to land.
    since_hind_landing: f32,
    /// 1 as the right hind foot lands in full stride, and −1 as the left does. It is 0 in a leap.
    hind_step: f32,
    /// The same for the forefeet.
    fore_step: f32,
}

impl StrideWaves {
    fn new(rhythm: &Rhythm, air: f32, context: &NaturalContext) -> Self {
        let striding = rhythm.fullness * rhythm.forward * (1.0 - air) * (1.0 - context.mix.weight);
        let mut first_hind_landing = 0f32;
        for (leg, &landing) in context.rig.legs.iter().zip(&rhythm.landings) {
            if leg.girdle() == HIND {
                first_hind_landing = first_hind_landing.min(landing);
            }
        }
        let step = |girdle: usize| {
            rhythm.alternation(context.rig, girdle, 0.0) * striding * (1.0 - rhythm.leap)
        };
        Self {
            striding,
            leaping: rhythm.leap * striding,
            since_hind_landing: rhythm.clock - first_hind_landing,
            hind_step: step(HIND),
            fore_step: step(FORE),
        }
    }
}

impl NaturalTrunk {
    /// Advances the spine's bend by one tick, and returns what the body is to do.
    pub fn body_targets(&mut self, rhythm: &Rhythm, context: &NaturalContext) -> BodyTargets {
        let NaturalContext { rig, style, .. } = context;
        self.bend_along_path(context);
        let waves = StrideWaves::new(rhythm, self.air, context);
        let standing = 1.0 - rhythm.fullness;
        let arm_wave = rhythm.alternation(rig, HIND, -TUNING.arm_lead.at(rhythm.run))
            * waves.striding
            * lerp(TUNING.min_energy_arm_swing, 1.0, style.energy);

        // A girdle yaws to put the landing leg's hip forward.
        let yaws = if rig.is_erect { TUNING.erect_pelvis_yaw } else { TUNING.level_pelvis_yaw };
        let yaw = yaws.at(rhythm.run);
        let roll = self.pelvis_roll(&waves, rhythm, context);
        let chest_twist = if rig.is_erect {
            let chest_yaw = -TUNING.erect_chest_yaw.at(rhythm.run) * arm_wave;
            Vec3::new(0.0, chest_yaw, -TUNING.erect_chest_roll * roll)
        } else if rig.is_biped {
            Vec3::Y * (-TUNING.biped_chest_yaw * yaw * waves.hind_step)
        } else {
            Vec3::Y * (TUNING.quadruped_chest_yaw * yaw * waves.fore_step)
        };
        let arch = self.half_arch(&waves, context);
        let pelvis_arch = if rig.is_biped { Vec3::ZERO } else { arch };
        let breath = TUNING.breath_pitch
            * context.posture.breath_depth
            * standing
            * cos_cycles(self.breaths);

        let exertion = ramp(TUNING.exertion_from, TUNING.exertion_by, rhythm.froude.sqrt())
            * rhythm.forward.max(0.0);
        let forward = context.root().rotation * Vec3::NEG_Z;
        let gaze_pitch = TUNING.slope_gaze * self.girdles[FORE].ground.slope.dot(forward);
        let nod = stride_nod(&waves, rhythm)
            + TUNING.exertion_nod * exertion * (1.0 - context.mix.weight)
            + TUNING.climbing_nod * gaze_pitch.max(0.0);
        let lead = (context.motion.spin.y * TUNING.head_lead * context.time_unit())
            .clamp(-TUNING.max_head_lead, TUNING.max_head_lead);
        let idle_wag =
            TUNING.idle_wag * standing * cos_cycles(self.breaths * TUNING.idle_wags_per_breath);
        BodyTargets {
            pelvis: pelvis_arch + Vec3::new(0.0, yaw * waves.hind_step, roll),
            chest: chest_twist - arch + Vec3::X * breath,
            gaze: Vec3::new(gaze_pitch, TUNING.turn_gaze * self.bend + lead, 0.0),
            look: Vec3::new(context.idling.look.y, context.idling.look.x, 0.0),
            whip: TUNING.leaping_whip
                * style.energy
                * waves.leaping
                * cos_cycles(waves.since_hind_landing - TUNING.whip_delay),
            styled: context.mix.weight,
            nod: if rig.is_erect { 0.0 } else { nod },
            arm_swing: TUNING.arm_swing.at(rhythm.run) * arm_wave,
            run: rhythm.run * rhythm.fullness,
            exertion,
            wag: style.energy * (TUNING.stride_wag * waves.hind_step + idle_wag)
                + context.idling.flick,
            air: self.air,
            tuck: ramp(TUNING.tuck_from, TUNING.tuck_by, self.slope_ahead),
            ..BodyTargets::default()
        }
    }

    /// A spine lies along the path, as far as it can.
    fn bend_along_path(&mut self, context: &NaturalContext) {
        let NaturalContext { rig, motion, .. } = context;
        let length =
            if rig.is_biped { TUNING.biped_spine_length * rig.height } else { rig.trunk_length() };
        let added_speed = TUNING.bend_pace * rig.height / context.time_unit();
        let path_bend =
            motion.spin.y * length / (horizontal(motion.velocity).length() + added_speed);
        let wanted = (TUNING.bend_scale * path_bend).clamp(-TUNING.max_bend, TUNING.max_bend);
        self.bend = lerp(self.bend, wanted, context.blend(TUNING.bend_half_life));
    }

    /// The pelvis's half of the spine's arch, as axis times angle. The chest has the opposite.
    fn half_arch(&self, waves: &StrideWaves, context: &NaturalContext) -> Vec3 {
        let size = ramp(TUNING.small_height, TUNING.large_height, context.rig.height);
        let flexion = lerp(TUNING.small_flexion, TUNING.large_flexion, size)
            * waves.leaping
            * cos_cycles(waves.since_hind_landing + TUNING.flexion_lead);
        // The angle by which the ground under the shoulders falls away from that under the hips.
        let crest = if context.rig.is_biped {
            0.0
        } else {
            let [hind, fore] = self.grounds();
            let forward = context.root().rotation * Vec3::NEG_Z;
            (hind.slope - fore.slope).dot(forward).clamp(-TUNING.max_bend, TUNING.max_bend)
        };
        Vec3::new(0.5 * (flexion + crest), -0.5 * self.bend, 0.0)
    }

    fn pelvis_roll(&self, waves: &StrideWaves, rhythm: &Rhythm, context: &NaturalContext) -> f32 {
        let stepping = TUNING.pelvis_roll
            * context.style.weight.min(TUNING.max_roll_scale)
            * rhythm.alternation(context.rig, HIND, TUNING.roll_peak * rhythm.duty)
            * waves.striding.abs();
        stepping * (1.0 - rhythm.leap) + TUNING.standing_roll * self.weight_shift(rhythm, context)
    }
}

/// A head drops as the forelegs take the weight: twice a stride in a walk, and once in a leap.
fn stride_nod(waves: &StrideWaves, rhythm: &Rhythm) -> f32 {
    let walking = TUNING.walking_nod
        * (1.0 - rhythm.run)
        * waves.striding.abs()
        * cos_cycles(2.0 * (rhythm.clock - TUNING.walking_nod_delay) - rhythm.duty);
    let leaping = TUNING.leaping_nod
        * waves.leaping
        * cos_cycles(waves.since_hind_landing - TUNING.leaping_nod_delay);
    walking + leaping
}
