//! Works out a posture from a creature's own proportions, with no clips.
//!
//! The trunk goes down until its skin touches the ground, and each leg folds in the way that its joints
//! allow. All is in the creature's space, on level ground. Lengths in tuning are in h, and angles in
//! radians, with the nose up.

use super::resting::Movements;
use super::rig::{FORE, HIND, NaturalLeg, NaturalRig};
use crate::base::math::{cos_cycles, lerp, ramp, rotation_by, smoothstep};
use crate::solve::body::BodyTargets;
use crate::solve::leg::{FoldRequest, FootRoll, LegFlesh, LegGuide};
use crate::{Transform, World};
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::FRAC_PI_2;

struct Tuning {
    /// The lowest that a person's hips come, in their own height. A leg is folded for a hip this much over
    /// where that will lie.
    min_girdle_height: f32,
    /// The sine of the steepest pitch of a trunk that sits or kneels.
    max_pitch_sine: f32,
    /// How often the trunk is raised to bring its skin out of the ground.
    settling_steps: usize,
    /// How far four legs pitch as they rear.
    rearing_pitch: f32,
    /// How far the neck of four legs that sit is lowered.
    sitting_nod: f32,
    /// How far a tail is lifted as the hips go down.
    tail_lift: f32,
    /// How far their hips go down for it.
    rearing_drop: f32,
    /// Where a rearing forefoot is held, from its home on the trunk, in its leg's height.
    rearing_foot: Vec3,
    /// How far it paws the air from there.
    pawing: Vec3,
    /// Strokes of that in a second, at an h of 1 m.
    pawing_rate: f32,
    /// The pitch of such a foot.
    rearing_foot_pitch: f32,
    /// The most that the shoulders go down for a short neck to graze.
    max_grazing_drop: f32,
    /// The most that they go down without the hips.
    max_grazing_bow: f32,
    /// How far a grazing head moves as it crops, and how often in a second.
    cropping: f32,
    cropping_rate: f32,
    /// How far a sleeping head is turned aside.
    sleeping_turn: f32,
    /// How far a sleeping trunk rolls.
    sleeping_roll: f32,
    /// How far a foot lifts on its way to its place, against the length of that way.
    step_lift: f32,
    /// A foreleg has let go of its foot by this fraction of its way down.
    letting_go: f32,
    /// How a biped with a level body pitches to graze and to rear.
    level_grazing_pitch: f32,
    level_rearing_pitch: f32,
    /// How a bird that stands on end pitches to lie.
    perching_pitch: f32,
    /// How far any biped's hips go down to graze.
    level_grazing_drop: f32,
    erect_grazing_drop: f32,
    /// How far a person bends to reach the ground.
    erect_grazing_pitch: f32,
    /// How far behind the feet a person sits, and lies.
    sitting_back: f32,
    lying_back: f32,
    /// How far a person leans forward on the way down, and once seated.
    lowering_pitch: f32,
    sitting_pitch: f32,
    /// How far a person's arms go forward to sit, to reach the ground, and to stretch.
    sitting_reach: f32,
    grazing_reach: f32,
    stretching_reach: f32,
}

const TUNING: Tuning = Tuning {
    min_girdle_height: 0.14,
    max_pitch_sine: 0.68,
    settling_steps: 6,
    rearing_pitch: 0.9,
    sitting_nod: 0.45,
    tail_lift: 0.7,
    rearing_drop: 0.14,
    rearing_foot: Vec3::new(0.0, 0.42, 0.02),
    pawing: Vec3::new(0.0, 0.07, 0.12),
    pawing_rate: 1.4,
    rearing_foot_pitch: 1.3,
    max_grazing_drop: 0.55,
    max_grazing_bow: 0.36,
    cropping: 0.04,
    cropping_rate: 0.7,
    sleeping_turn: 0.8,
    sleeping_roll: 0.18,
    step_lift: 0.2,
    letting_go: 0.15,
    level_grazing_pitch: -0.45,
    level_rearing_pitch: 0.55,
    perching_pitch: -0.25,
    level_grazing_drop: 0.15,
    erect_grazing_drop: 0.48,
    erect_grazing_pitch: -0.85,
    sitting_back: 0.55,
    lying_back: 0.85,
    lowering_pitch: -0.7,
    sitting_pitch: -0.15,
    sitting_reach: 0.75,
    grazing_reach: 1.1,
    stretching_reach: 2.9,
};

/// A foot in a posture.
pub(crate) struct RestingFoot {
    /// Where the toe of the flat foot is.
    pub toe: Vec3,
    pub roll: FootRoll,
    pub guide: LegGuide,
    /// How far it has gone there from where the gait has it, from 0 to 1.
    pub weight: f32,
}

/// A creature on its way into a posture, or in it.
pub(crate) struct RestingPose<'a> {
    rig: &'a NaturalRig,
    /// Eased.
    movements: Movements,
    /// Seconds on the creature's own clock.
    time: f32,
    /// The trunk's movement from rest.
    pub trunk: Transform,
}

impl<'a> RestingPose<'a> {
    /// `grazing_gap` is how far its mouth is over the ground with the neck all the way down, in metres.
    pub fn new(rig: &'a NaturalRig, movements: &Movements, grazing_gap: f32, time: f32) -> Self {
        let mut pose = Self { rig, movements: movements.eased(), time, trunk: Transform::IDENTITY };
        pose.trunk =
            if rig.is_biped { pose.biped_trunk() } else { pose.quadruped_trunk(grazing_gap) };
        pose
    }

    /// The most that it can rear under any roof over its `root`, from 0 to 1.
    pub fn room_to_rear(
        rig: &NaturalRig,
        root: &Transform,
        mask: u32,
        world: &mut impl World,
    ) -> f32 {
        let top = rig.bulk.top();
        let reach =
            rig.bulk.nose.map_or(rig.trunk_length(), |nose| nose.distance(rig.girdles[HIND]));
        let rearing_top = top + reach * TUNING.rearing_pitch.sin();
        let chest = rig.girdles[FORE];
        let roof = world.cast_ray(root.point(chest), root.point(chest.with_y(rearing_top)), mask);
        roof.map_or(1.0, |roof| ramp(top, rearing_top, root.local_point(roof.point).y))
    }

    /// How much of the trunk's pose is the posture's, from 0 to 1.
    pub fn weight(&self) -> f32 {
        smoothstep(0.0, 0.5, self.movements.most())
    }

    /// Whether the trunk lies along its ground, from 0 to 1. A person who sits or squats stays upright.
    pub fn tilt(&self) -> f32 {
        if self.rig.bulk.is_person { self.movements.fore } else { 1.0 }
    }

    /// Adds what the neck and the arms do.
    pub fn add_targets(&self, targets: &mut BodyTargets) {
        let Movements { hind, fore, sleep, graze, rear } = self.movements;
        let awake = 1.0 - sleep.max(graze);
        targets.is_resting = true;
        targets.look *= awake;
        targets.wag *= 1.0 - sleep;
        // A tail is lifted back, or it would be caught under the rump.
        targets.whip +=
            TUNING.tail_lift * hind.max(rear) * (1.0 - 0.5 * fore) * f32::from(!self.rig.is_biped);
        targets.look.y += TUNING.sleeping_turn * sleep;
        if self.rig.bulk.is_person {
            targets.head_follow = fore.max(graze);
            targets.arm_reach += TUNING.sitting_reach * hind * (1.0 - fore)
                + TUNING.grazing_reach * graze
                + TUNING.stretching_reach * rear;
            targets.own_arms = targets.own_arms.max(self.movements.most());
        } else {
            // The neck does not lean back with a trunk that sits.
            targets.nod +=
                TUNING.sitting_nod * (hind - fore).max(0.0) * f32::from(!self.rig.is_biped);
            targets.graze = graze;
            targets.sleep = sleep;
            targets.head_follow = 0.5 * rear;
            targets.arm_reach += TUNING.sitting_reach * rear;
            targets.look.x +=
                TUNING.cropping * graze * cos_cycles(TUNING.cropping_rate * self.time);
        }
    }

    pub fn foot(&self, index: usize) -> RestingFoot {
        let leg = &self.rig.legs[index];
        let Movements { hind, fore, rear, .. } = self.movements;
        let is_fore = leg.girdle() == FORE;
        if self.rig.bulk.is_person {
            // A person's feet stay where they are, and come up on their heels.
            let roll = FootRoll { pitch: -fore, ..FootRoll::default() };
            return RestingFoot { toe: leg.home, roll, guide: LegGuide::default(), weight: fore };
        }
        if is_fore && rear > 0.0 {
            return self.rearing_foot(leg);
        }
        let weight = if is_fore { fore } else { hind };
        let hip = self.trunk.point(leg.shape.hip);
        let folded = leg.shape.folded(&FoldRequest {
            hip_height: hip.y,
            lying_height: hip.y.min(self.lying_height(leg)),
            mount: self.trunk.rotation,
            is_fore,
            radius: self.rig.bulk.leg_radius,
            flesh: self.rig.bulk.legs.get(index).unwrap_or(&LegFlesh::default()),
            progress: weight,
        });
        // A knee that is on the ground stays there, so the foot is found from where the hip is now.
        let toe = (hip.with_y(0.0) + folded.toe).with_x(leg.home.x);
        let lift = TUNING.step_lift * toe.distance(leg.home) * 4.0 * weight * (1.0 - weight);
        let roll = FootRoll { pitch: folded.pitch, fold: 1.0, ..FootRoll::default() };
        let freedom = if is_fore { smoothstep(0.0, TUNING.letting_go, weight) } else { 0.0 };
        RestingFoot {
            toe: toe + Vec3::Y * lift,
            roll,
            guide: LegGuide { freedom, ..folded.guide },
            weight,
        }
    }

    /// About the height of a leg's hip when its trunk is on the ground.
    fn lying_height(&self, leg: &NaturalLeg) -> f32 {
        let lowest = self.rig.bulk.folded_heights[leg.girdle()];
        (leg.shape.hip.y - self.rig.belly_height()).max(lowest)
            + TUNING.min_girdle_height * leg.height
    }

    fn rearing_foot(&self, leg: &NaturalLeg) -> RestingFoot {
        let phase =
            TUNING.pawing_rate * self.time / self.rig.height.sqrt() + 0.5 * f32::from(leg.is_right);
        let pawing = TUNING.pawing * Vec3::new(0.0, cos_cycles(phase), cos_cycles(phase + 0.25));
        let rear = self.movements.rear;
        let held = leg.home + (TUNING.rearing_foot + pawing) * (leg.height * rear);
        RestingFoot {
            toe: self.trunk.point(held),
            roll: FootRoll {
                flat: self.trunk.rotation,
                pitch: TUNING.rearing_foot_pitch * rear,
                fold: rear,
            },
            guide: LegGuide::default(),
            weight: smoothstep(0.0, 0.1, rear),
        }
    }

    fn quadruped_trunk(&self, grazing_gap: f32) -> Transform {
        let rig = self.rig;
        let Movements { hind, fore, sleep, graze, rear } = self.movements;
        let rest = Vec2::new(rig.girdles[HIND].y, rig.girdles[FORE].y);
        let down = Vec2::new(hind, fore);
        // The end that stands keeps its place over its feet.
        let anchor = 0.5 + 0.5 * (hind - fore);
        let lowest = if down == Vec2::ZERO { rest } else { self.lowest_heights(anchor) };
        let mut heights = rest + (lowest - rest) * down;
        let drop = grazing_gap.clamp(0.0, TUNING.max_grazing_drop * rig.height);
        heights[FORE] -= graze * drop;
        heights[HIND] -= graze * (drop - TUNING.max_grazing_bow * rig.height).max(0.0);
        let lowered = self.trunk_at(heights, anchor);

        let hips = lowered.point(rig.girdles[HIND]);
        let rotation =
            rotation_by(Vec3::new(TUNING.rearing_pitch * rear, 0.0, TUNING.sleeping_roll * sleep));
        let mut trunk = Transform::about(hips, rotation) * lowered;
        trunk.position.y -= TUNING.rearing_drop * rig.height * rear;
        self.out_of_ground(trunk)
    }

    /// The height at which each girdle that is on its way down has the skin on the ground.
    fn lowest_heights(&self, anchor: f32) -> Vec2 {
        let rig = self.rig;
        let rest = Vec2::new(rig.girdles[HIND].y, rig.girdles[FORE].y);
        let down = Vec2::new(self.movements.hind, self.movements.fore);
        // Each is found with the other where that is now, so neither jumps as the other starts.
        let lowest_of = |girdle: usize| {
            let floor = rig.bulk.folded_heights;
            let on_belly = (rest - rig.belly_height()).max(floor);
            let mut heights = rest + (on_belly - rest) * down;
            heights[girdle] =
                floor[girdle].max(heights[1 - girdle] - TUNING.max_pitch_sine * rig.trunk_length());
            for _ in 0..TUNING.settling_steps {
                heights[girdle] += self.depth_in_ground(&self.trunk_at(heights, anchor));
            }
            heights[girdle].min(lerp(rest[girdle], on_belly[girdle], down[1 - girdle]))
        };
        let lowest =
            |girdle: usize| if down[girdle] > 0.0 { lowest_of(girdle) } else { rest[girdle] };
        Vec2::new(lowest(HIND), lowest(FORE))
    }

    /// The trunk with its girdles at these heights. The point at the fraction `anchor` of the way from
    /// the hips to the shoulders stays over its place.
    fn trunk_at(&self, heights: Vec2, anchor: f32) -> Transform {
        let [hips, shoulders] = self.rig.girdles;
        let length = hips.distance(shoulders);
        let pitch_of = |rise: f32| (rise / length).clamp(-1.0, 1.0).asin();
        let pitch = pitch_of(heights[FORE] - heights[HIND]) - pitch_of(shoulders.y - hips.y);
        let mut trunk = Transform::about(hips, Quat::from_rotation_x(pitch));
        let anchor = hips.lerp(shoulders, anchor);
        trunk.position += Vec3::new(0.0, heights[HIND] - hips.y, anchor.z - trunk.point(anchor).z);
        trunk
    }

    fn biped_trunk(&self) -> Transform {
        let rig = self.rig;
        let Movements { hind, fore, graze, rear, .. } = self.movements;
        let hips = rig.girdles[HIND];
        let lowest = if rig.bulk.is_person {
            TUNING.min_girdle_height * hips.y
        } else {
            rig.bulk.folded_heights[HIND]
        };
        let mut drop = hind * (hips.y - lowest);
        let mut back = 0.0;
        let pitch = if rig.bulk.is_person {
            drop += TUNING.erect_grazing_drop * rig.height * graze;
            back = lerp(TUNING.sitting_back * hind * hind, TUNING.lying_back, fore)
                + 0.4 * TUNING.sitting_back * graze;
            let sitting =
                TUNING.sitting_pitch * hind + TUNING.lowering_pitch * 4.0 * hind * (1.0 - hind);
            lerp(sitting, FRAC_PI_2, fore) + TUNING.erect_grazing_pitch * graze
        } else {
            drop = drop.min(hind * rig.belly_height())
                + TUNING.level_grazing_drop * rig.height * graze;
            // A bird that stands on end has farther to lean, and is upright already.
            if rig.is_erect {
                TUNING.erect_grazing_pitch * graze + TUNING.perching_pitch * fore
                    - TUNING.perching_pitch * rear
            } else {
                TUNING.level_grazing_pitch * graze + TUNING.level_rearing_pitch * rear
            }
        };
        let mut trunk = Transform::about(hips, Quat::from_rotation_x(pitch));
        trunk.position += Vec3::new(0.0, -drop, back * rig.height);
        self.out_of_ground(trunk)
    }

    fn out_of_ground(&self, mut trunk: Transform) -> Transform {
        trunk.position.y += self.depth_in_ground(&trunk);
        trunk
    }

    /// How far the trunk's skin is under the ground, or under where it is at rest if that is lower.
    fn depth_in_ground(&self, trunk: &Transform) -> f32 {
        let floor = self.rig.bulk.low.y.min(0.0);
        self.rig.bulk.hull.iter().map(|&point| floor - trunk.point(point).y).fold(0.0, f32::max)
    }
}
