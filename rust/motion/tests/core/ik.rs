//! Solutions are judged by composing the bones, never by what the solver says of them.

use crate::seeded;
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::solve::leg::{BendLimit, ChainError, LegChain, LegGoal, LegRest};
use std::f32::consts::{PI, TAU};

#[derive(Clone, Debug)]
struct Leg {
    bones: Vec<Affine3A>,
    tip: Vec3,
    limits: Vec<BendLimit>,
}

impl Leg {
    /// Bones through `joints`, with any orientation at all.
    fn through(joints: &[Vec3], roll: f32) -> Self {
        let pose = |index: usize| {
            let turn = Vec3::new(1.0, 2.0, -1.5) * roll * (index + 1) as f32;
            Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), joints[index])
        };
        let last = joints.len() - 2;
        let bones = (0..=last).map(|index| {
            if index == 0 { pose(0) } else { pose(index - 1).inverse() * pose(index) }
        });
        Self {
            bones: bones.collect(),
            tip: pose(last).inverse().transform_point3(joints[last + 1]),
            limits: Vec::new(),
        }
    }

    fn spider() -> Self {
        Self::through(
            &[
                Vec3::ZERO,
                Vec3::new(0.15, 0.02, 0.0),
                Vec3::new(0.45, 0.25, 0.0),
                Vec3::new(0.65, -0.3, 0.0),
            ],
            0.7,
        )
    }

    fn chain(&self) -> Result<LegChain, ChainError> {
        let mut rest = LegRest::new(&self.bones, self.tip);
        rest.limits = &self.limits;
        LegChain::new(&rest)
    }

    /// The joints and tip, and each bone's orientation.
    fn posed(&self, goal: &LegGoal) -> (Vec<Vec3>, Vec<Quat>) {
        let (mut pose, mut joints, mut turns) = (Affine3A::IDENTITY, Vec::new(), Vec::new());
        for (bone, &rotation) in
            self.bones.iter().zip(self.chain().unwrap().solve(goal).rotations())
        {
            let (scale, _, position) = bone.to_scale_rotation_translation();
            pose *= Affine3A::from_scale_rotation_translation(scale, rotation, position);
            joints.push(pose.translation.into());
            turns.push(pose.to_scale_rotation_translation().1.normalize());
        }
        joints.push(pose.transform_point3(self.tip));
        (joints, turns)
    }

    fn tip_for(&self, goal: &LegGoal) -> Vec3 {
        *self.posed(goal).0.last().unwrap()
    }
}

/// Arched, zig-zag and straight legs, some of them bent out of their plane.
fn any_leg() -> impl Strategy<Value = Leg> {
    let segment = (0.3f32..1.0, -1.2f32..0.5, -0.3f32..0.3);
    (
        prop::collection::vec(segment, 2..=6),
        0.0..TAU,
        prop::sample::select(vec![0.0, 1.0, 1.0]),
        prop::sample::select(vec![0.01, 1.0, 100.0]),
    )
        .prop_map(|(segments, roll, bent, size)| {
            let (mut joints, mut heading) = (vec![Vec3::new(0.2, 0.1, -0.3) * size], 0.9);
            for &(length, bend, lean) in &segments {
                heading += bend * bent * 3.0 / segments.len() as f32;
                let direction =
                    Vec3::new(f32::cos(heading), f32::sin(heading), lean * bent).normalize();
                joints.push(joints[joints.len() - 1] + direction * length * size);
            }
            Leg::through(&joints, roll)
        })
}

fn any_direction() -> impl Strategy<Value = Vec3> {
    (-1.0f32..1.0, 0.0..TAU)
        .prop_map(|(y, turn)| Quat::from_rotation_y(turn) * Vec3::new((1.0 - y * y).sqrt(), y, 0.0))
}

fn bends(joints: &[Vec3]) -> Vec<f32> {
    joints
        .windows(3)
        .map(|at| crate::creature::degrees_between(at[1] - at[0], at[2] - at[1]).to_radians())
        .collect()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_reachable_target_is_met(leg in any_leg(), direction in any_direction(), share in 0.0f32..1.0) {
        let chain = leg.chain().unwrap();
        let (nearest, farthest) = chain.reach();
        prop_assert!(farthest > 0.9999 * chain.length() && nearest < 0.56 * chain.length(), "reach {:?} of {}", chain.reach(), chain.length());
        let goal = LegGoal::new(chain.hip() + direction * (nearest + (farthest - nearest) * share));
        prop_assert!(leg.tip_for(&goal).distance(goal.target) < 1e-3 * chain.length());
        prop_assert!(chain.solve(&goal).reached);
    }

    #[test]
    fn reached_agrees_with_the_measured_error(leg in any_leg(), direction in any_direction(), distance in 0.0f32..1.5, softness in 0.0f32..0.2, swing in 0.0f32..4.0) {
        let chain = leg.chain().unwrap();
        let mut goal = LegGoal::new(chain.hip() + direction * distance * chain.length());
        (goal.softness, goal.max_swing) = (softness, swing);
        let error = leg.tip_for(&goal).distance(goal.target) / chain.length();
        prop_assert!(if chain.solve(&goal).reached { error < 1.02e-3 } else { error > 0.98e-3 }, "off by {error}");
    }

    #[test]
    fn limits_hold_and_a_miss_is_reported(wanted in prop::array::uniform2(0.0f32..1.0), turn in any_direction(), low in 0.0f32..0.8, range in 0.1f32..1.5, swing in 0.2f32..1.5) {
        let mut leg = Leg::spider();
        leg.limits = vec![BendLimit { min: low, max: low + range }; 2];
        let [first, second] = wanted.map(|share| low + range * share);
        let lengths = [leg.bones[1].translation.length(), leg.bones[2].translation.length(), leg.tip.length()];
        let posed: Vec3 = [0.0, first, first - second].iter().zip(lengths).map(|(heading, length)| Quat::from_rotation_z(*heading) * Vec3::X * length).sum();
        let mut goal = LegGoal::new(Quat::from_scaled_axis(turn * 0.6) * posed);
        goal.max_swing = swing;
        let (joints, _) = leg.posed(&goal);
        prop_assert!(bends(&joints).iter().all(|bend| (low - 1e-3..low + range + 1e-3).contains(bend)), "{:?}", bends(&joints));
        prop_assert!(joints[1].angle_between(Vec3::new(0.15, 0.02, 0.0)) < swing + 1e-3);
        prop_assert_eq!(leg.chain().unwrap().solve(&goal).reached, joints[3].distance(goal.target) <= 1e-3 * leg.chain().unwrap().length());
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_bone_flips_through_the_pole_or_full_reach(leg in any_leg(), across in any_direction(), hinted in any::<bool>()) {
        let chain = leg.chain().unwrap();
        let rest = (leg.bones.iter().fold(Affine3A::IDENTITY, |pose, bone| pose * *bone).transform_point3(leg.tip) - chain.hip()).normalize();
        let Some(pole) = across.reject_from(rest).try_normalize() else { return Ok(()) };
        let mut last: Option<Vec<Quat>> = None;
        for step in 0..=600 {
            let angle = (step as f32 / 300.0 - 1.0) * 0.7 * PI;
            let distance = chain.length() * (0.9 + 0.2 * (3.0 * angle).sin());
            let mut goal = LegGoal::new(chain.hip() + (rest * angle.cos() + pole * angle.sin()) * distance);
            (goal.knee, goal.softness) = (hinted.then_some(pole), 0.02);
            let turns = leg.posed(&goal).1;
            for (now, before) in turns.iter().zip(last.iter().flatten()) {
                prop_assert!(now.angle_between(*before) < 8f32.to_radians(), "{}° at step {step}", now.angle_between(*before).to_degrees());
            }
            last = Some(turns);
        }
    }
}

#[test]
fn the_rest_target_gives_the_rest_pose() {
    let rest = [
        Vec3::ZERO,
        Vec3::new(0.3, 0.25, 0.1),
        Vec3::new(0.6, 0.1, -0.05),
        Vec3::new(0.7, -0.4, 0.1),
    ];
    let (joints, _) = Leg::through(&rest, 2.0).posed(&LegGoal::new(rest[3]));
    assert!(joints.iter().zip(rest).all(|(joint, rest)| joint.distance(rest) < 1e-3), "{joints:?}");
}

#[test]
fn a_straight_leg_arches_up_or_toward_its_hint() {
    let leg = Leg::through(&[Vec3::ZERO, Vec3::X, Vec3::X * 2.0], 1.0);
    let mut goal = LegGoal::new(Vec3::X * 1.2);
    assert!(leg.posed(&goal).0[1].distance(Vec3::new(0.6, 0.8, 0.0)) < 1e-3);
    for hint in [Vec3::Z, Vec3::NEG_Y] {
        goal.knee = Some(hint);
        assert!(leg.posed(&goal).0[1].distance(Vec3::X * 0.6 + hint * 0.8) < 1e-3);
    }
}

#[test]
fn softness_slows_the_knee_near_full_reach() {
    let leg = Leg::through(&[Vec3::ZERO, Vec3::new(0.4, 0.3, 0.0), Vec3::X * 0.8], 0.0);
    let sharpest = |softness: f32| {
        let bend = |step: i32| {
            let mut goal = LegGoal::new(Vec3::X * (0.9 + step as f32 * 0.002));
            goal.softness = softness;
            bends(&leg.posed(&goal).0)[0]
        };
        (0..100).map(|step| bend(step) - bend(step + 1)).fold(0.0, f32::max)
    };
    assert!(sharpest(0.05) < 0.25 * sharpest(0.0));
}

#[test]
fn hopeless_targets_leave_a_finite_pose() {
    for target in [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY, Vec3::splat(1e30)] {
        let mut goal = LegGoal::new(target);
        goal.knee = Some(target);
        assert!(Leg::spider().posed(&goal).0.iter().all(|joint| joint.is_finite()), "{target}");
    }
}

#[test]
fn unusable_chains_are_refused() {
    let line = |joints: usize| {
        Leg::through(&(0..joints).map(|index| Vec3::X * index as f32).collect::<Vec<_>>(), 0.0)
    };
    assert_eq!(line(2).chain().unwrap_err(), ChainError::SegmentCount(1));
    assert_eq!(line(8).chain().unwrap_err(), ChainError::SegmentCount(7));
    assert_eq!(
        Leg::through(&[Vec3::ZERO, Vec3::X, Vec3::X], 0.0).chain().unwrap_err(),
        ChainError::EmptySegment(1)
    );
    for scale in [Vec3::ZERO, Vec3::new(1.0, 2.0, 1.0), Vec3::new(-1.0, 2.0, 1.0), Vec3::NAN] {
        let mut leg = line(3);
        leg.bones[1] *= Affine3A::from_scale(scale);
        assert_eq!(leg.chain().unwrap_err(), ChainError::BadScale(1));
    }
}
