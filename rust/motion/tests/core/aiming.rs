//! Aiming, looking, reaching and grounding, on a skeleton with random bone rolls.

use crate::figure::{Figure, bone};
use crate::seeded;
use crate::shapes::{Shape, Shapes};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::rig::{LookJoint, LookRig};
use skitter_motion::solve::LimbGoal;
use skitter_motion::solve::aim::{Look, LookSettings};
use skitter_motion::solve::leg::{LegChain, LegGoal, LegRest};

fn point(size: f32) -> impl Strategy<Value = Vec3> {
    [-size..size, -size..size, -size..size].prop_map(Vec3::from)
}

fn target(yaw: f32, pitch: f32, distance: f32) -> Vec3 {
    let turn = Quat::from_rotation_y(yaw.to_radians()) * Quat::from_rotation_x(pitch.to_radians());
    Vec3::Y * 1.4 + turn * Vec3::Z * distance
}

fn degrees(from: Vec3, to: Vec3) -> f32 {
    from.cross(to).length().atan2(from.dot(to)).to_degrees()
}

fn neck_and_head(figure: &Figure) -> LookRig {
    let neck = LookJoint { bone: bone("Neck"), fraction: 0.4 };
    let head = LookJoint { bone: bone("Head"), fraction: 0.0 };
    figure.rig.look(vec![neck, head], None)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_muzzle_hits_and_the_hand_grips_however_the_rifle_is_mounted(
        seed in 0..99u32, askew in point(0.3), yaw in -60.0..60f32, pitch in -45.0..45f32, distance in 2.0..100f32,
    ) {
        let (mut figure, target) = (Figure::new(seed), target(yaw, pitch, distance));
        figure.muzzle.rotation *= Quat::from_scaled_axis(askew);
        figure.aim(target);
        let (muzzle, grip) = (figure.at("RightHand") * figure.muzzle, figure.at("RightHand") * figure.grip);
        prop_assert!(degrees(muzzle.rotation * Vec3::NEG_Z, target - muzzle.position) < 0.1);
        prop_assert!(figure.at("LeftHand").position.distance(grip.position) < 0.001);
        prop_assert!(figure.at("LeftHand").rotation.angle_between(grip.rotation) < 1f32.to_radians());
    }

    #[test]
    fn no_jump_of_the_target_snaps_the_head_or_the_hand(seed in 0..99u32, targets in prop::collection::vec(point(3.0), 4)) {
        let mut figure = Figure::new(seed);
        let locals = |figure: &Figure| {
            [("Neck", "Head"), ("RightShoulder", "RightArm"), ("LeftArm", "LeftForeArm"), ("Spine", "Chest")]
                .map(|(parent, child)| figure.at(parent).rotation.conjugate() * figure.at(child).rotation)
        };
        figure.aim(targets[0]);
        for frame in 0..80 {
            let before = locals(&figure);
            figure.rest();
            figure.aim(targets[frame / 20]);
            for (before, now) in before.into_iter().zip(locals(&figure)) {
                prop_assert!(before.angle_between(now) < 12f32.to_radians());
            }
        }
    }

    #[test]
    fn a_look_finds_the_forward_axis_and_hits(seed in 0..99u32, yaw in -80.0..80f32, pitch in -55.0..55f32) {
        let (mut figure, target) = (Figure::new(seed), target(yaw, pitch, 5.0));
        let face = figure.at("Head").rotation.conjugate() * Vec3::Z;
        let rig = neck_and_head(&figure);
        Look::default().solve(&rig, None, Some(target), &LookSettings::default(), 0.016, &mut figure.pose);
        let head = figure.at("Head");
        prop_assert!(degrees(head.rotation * face, target - head.position) < 0.05);
    }

    #[test]
    fn a_limb_is_reached_exactly_when_it_says_so(seed in 0..99u32, offset in point(0.6)) {
        let mut figure = Figure::new(seed);
        let limb = figure.rig.limb(["LeftArm", "LeftForeArm", "LeftHand"].map(bone));
        let target = figure.at("LeftArm").position + offset;
        let is_reached = limb.reach(&LimbGoal::new(target), &mut figure.pose).unwrap();
        let miss = figure.at("LeftHand").position.distance(target);
        let agrees = if is_reached { miss < 0.0006 } else { miss > 0.0005 };
        prop_assert!(agrees);
    }

    #[test]
    fn soles_lie_on_any_gentle_slope(seed in 0..99u32, tilt in point(0.37)) {
        let slope = Quat::from_scaled_axis(tilt.with_y(0.0));
        let mut world = Shapes::default().with(Shape::Box(Vec3::splat(5.0)), slope * Vec3::NEG_Y * 5.0, slope);
        let mut figure = Figure::new(seed);
        let up = figure.at("LeftFoot").rotation.conjugate() * Vec3::Y;
        figure.ground(&mut world);
        prop_assert!(degrees(figure.at("LeftFoot").rotation * up, slope * Vec3::Y) < 0.1);
        for (name, height) in [("LeftFoot", 0.1), ("RightFoot", 0.1), ("LeftToe", 0.02)] {
            prop_assert!((world.distance(figure.at(name).position) - height).abs() < 0.002);
        }
    }

    #[test]
    fn a_sole_stays_flat_until_the_leg_runs_out_and_then_tips(target in point(1.2)) {
        let bones = [Affine3A::IDENTITY, Affine3A::from_translation(Vec3::new(0.0, -0.5, 0.1))];
        let chain = LegChain::new(&LegRest::new(&bones, Vec3::new(0.0, -0.5, -0.1))).unwrap();
        let (ankle, reach) = (Vec3::new(0.0, 0.1, -0.15), chain.reach().1);
        let (solution, tipping) = chain.solve_for_sole(&LegGoal::new(target), ankle);
        if (0.3..reach + 0.17).contains(&target.length()) {
            prop_assert!((solution.tip - tipping * ankle).distance(target) < 0.001);
        }
        if (target + ankle).length() < 0.95 * reach {
            prop_assert_eq!(tipping, Quat::IDENTITY);
        }
    }
}

#[test]
fn a_look_takes_a_negative_or_nan_delta_for_zero() {
    let head_after = |delta: f32| {
        let mut figure = Figure::new(0);
        let rig = neck_and_head(&figure);
        let settings = LookSettings::default();
        let mut look = Look::default();
        look.solve(&rig, None, Some(target(30.0, 0.0, 5.0)), &settings, 0.016, &mut figure.pose);
        figure.rest();
        look.solve(&rig, None, Some(target(-30.0, 0.0, 5.0)), &settings, delta, &mut figure.pose);
        figure.at("Head").rotation
    };
    assert_eq!(head_after(-0.016), head_after(0.0));
    assert_eq!(head_after(f32::NAN), head_after(0.0));
}
