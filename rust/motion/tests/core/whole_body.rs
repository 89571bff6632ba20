//! Reaching and flinching on a humanoid with random bone rolls, and a ragdoll's muscles and guard.

use crate::counting::allocations;
use crate::figure::{Figure, bone};
use crate::seeded;
use glam::Vec3;
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::rig::Articulation;
use skitter_motion::solve::whole::{
    self, BlowUpGuard, Effector, Flinch, Moving, Muscles, PinnedFeet, RagdollBody, TrunkHistory,
    Wounds,
};

const FEET: [&str; 2] = ["LeftFoot", "RightFoot"];
const DELTA: f32 = 1.0 / 60.0;

fn within(size: f32) -> impl Strategy<Value = Vec3> {
    [-size..size, -size..size, -size..size].prop_map(Vec3::from)
}

fn standing(seed: u32) -> (Figure, Articulation) {
    let figure = Figure::new(seed);
    let body = figure.rig.links(false).unwrap().clone();
    (figure, body)
}

fn hand_to(position: Vec3) -> [Effector; 1] {
    let target = Transform { position, ..Transform::IDENTITY };
    [Effector {
        bone: bone("RightHand"),
        target,
        position_weight: 1.0,
        rotation_weight: 0.0,
        pull: 1.0,
    }]
}

fn centre_of_mass(figure: &Figure, body: &Articulation) -> Vec3 {
    let moments = body
        .links
        .iter()
        .map(|it| it.movement(&figure.pose).point(it.shape.frame.position) * it.mass);
    moments.sum()
}

fn bend(figure: &Figure, joints: [&str; 3]) -> f32 {
    let [a, b, c] = joints.map(|name| figure.at(name).position);
    (b - a).angle_between(c - b)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_target_leaves_it_on_its_feet_and_within_its_limits(seed in 0..99u32, at in within(2.5)) {
        let (mut figure, body) = standing(seed);
        let (feet, centre) = (FEET.map(|foot| figure.at(foot)), centre_of_mass(&figure, &body));
        let last = &mut TrunkHistory::new(&body);
        whole::reach(&body, &hand_to(at + Vec3::Y), last, DELTA, &mut figure.pose);
        for (name, before) in FEET.into_iter().zip(feet) {
            prop_assert!(figure.at(name).position.distance(before.position) < 1e-3);
            prop_assert!(figure.at(name).rotation.dot(before.rotation).abs() > 0.9999);
        }
        prop_assert!((centre_of_mass(&figure, &body) - centre).with_y(0.0).length() < 0.09);
        prop_assert!(bend(&figure, ["RightArm", "RightForeArm", "RightHand"]) < 2.61);
        prop_assert!(bend(&figure, ["LeftUpLeg", "LeftLeg", "LeftFoot"]) < 2.61);
    }

    #[test]
    fn what_is_in_front_is_reached(seed in 0..99u32, at in within(1.0)) {
        let (mut figure, body) = standing(seed);
        let target = Vec3::new(-0.2, 0.95, 0.45) + at * Vec3::new(0.3, 0.6, 0.12);
        whole::reach(&body, &hand_to(target), &mut TrunkHistory::new(&body), DELTA, &mut figure.pose);
        prop_assert!(figure.at("RightHand").position.distance(target) < 1e-3);
    }

    #[test]
    fn any_blow_is_over_in_two_seconds_and_allocates_nothing(at in within(2.0), kick in within(50.0)) {
        let (mut figure, body) = standing(3);
        let (mut flinch, mut wounds, mut last) = (Flinch::new(&body), Wounds::new(&body), TrunkHistory::new(&body));
        wounds.set(0, 0.5, false);
        let before = allocations();
        flinch.hit(&body, at + Vec3::Y, kick, 1.1, |_| true, &figure.pose);
        for _ in 0..30 {
            figure.rest();
            whole::reach(&body, &hand_to(at), &mut last, DELTA, &mut figure.pose);
            let mut pinned_feet = PinnedFeet::read(&body, |_| true, &figure.pose);
            wounds.advance(&body, &pinned_feet, &Transform::IDENTITY, 4.0 * DELTA);
            wounds.pose(&body, &pinned_feet, |_| false, &mut figure.pose);
            flinch.advance(&body, 1.1, 4.0 * DELTA);
            flinch.pose(&body, &mut pinned_feet, &mut figure.pose);
            pinned_feet.restore(&body, &mut figure.pose);
            prop_assert!(!figure.pose.take_fault());
        }
        prop_assert_eq!(allocations(), before);
        prop_assert!(!flinch.is_moving());
    }

    #[test]
    fn muscles_alone_add_no_momentum(places in [within(1.0), within(1.0), within(1.0)], goal in within(1.0)) {
        let at = |position: Vec3| Moving { pose: Transform { position, ..Transform::IDENTITY }, ..Moving::default() };
        let mut parts =
            places.map(|place| RagdollBody { now: at(place), goal: at(place * goal), mass: 2.0, inertia: 0.1, is_limp: true });
        Muscles { tension: 1.0, strength: 0.0, size: 1.0, gravity: Vec3::NEG_Y }.pull(&mut parts, DELTA);
        let turning = |RagdollBody { now, .. }: &RagdollBody| now.pose.position.cross(now.velocity) * 2.0 + now.spin * 0.1;
        prop_assert!(parts.iter().map(|part| part.now.velocity).sum::<Vec3>().length() < 1e-3);
        prop_assert!(parts.iter().map(turning).sum::<Vec3>().length() < 1e-2);
    }
}

/// Two limp parts of 3 kg and 1 kg, whose centre of mass moves at (3, -1, 0) m/s.
fn tumbling_parts() -> [RagdollBody; 2] {
    let part = |position: Vec3, velocity: Vec3, mass: f32| {
        let pose = Transform { position, ..Transform::IDENTITY };
        let now = Moving { pose, velocity, spin: Vec3::Z };
        RagdollBody { now, mass, is_limp: true, ..RagdollBody::default() }
    };
    [part(Vec3::Y, Vec3::X * 4.0, 3.0), part(Vec3::X, Vec3::NEG_Y * 4.0, 1.0)]
}

/// The same after a step in which the first has gained `gain` m/s.
fn after_step(gain: f32) -> [RagdollBody; 2] {
    let mut parts = tumbling_parts();
    parts[0].now.velocity.x += gain;
    for part in &mut parts {
        part.now.pose.position += part.now.velocity * DELTA;
    }
    parts
}

#[test]
fn a_blown_up_step_is_undone_and_keeps_the_momentum_from_before() {
    let before = tumbling_parts();
    let mut guard = BlowUpGuard::default();
    guard.remember(&before);
    let mut parts = after_step(3000.0);
    assert!(guard.undo_if_blown_up(&mut parts, 1.0));
    let velocity = Vec3::new(3.0, -1.0, 0.0);
    for (part, before) in parts.iter().zip(&before) {
        assert_eq!(part.now, Moving { pose: before.now.pose, velocity, spin: Vec3::ZERO });
    }
}

#[test]
fn an_ordinary_step_and_a_fast_animated_part_are_left_alone() {
    let mut guard = BlowUpGuard::default();
    guard.remember(&tumbling_parts());
    let mut animated = after_step(3000.0);
    animated[0].is_limp = false;
    for stepped in [after_step(50.0), animated] {
        let mut parts = stepped;
        assert!(!guard.undo_if_blown_up(&mut parts, 1.0));
        assert_eq!(parts.map(|part| part.now), stepped.map(|part| part.now));
    }
}

#[test]
fn the_guard_is_stricter_in_slow_motion_and_allows_for_a_blow_for_one_step() {
    let mut guard = BlowUpGuard::default();
    guard.remember(&tumbling_parts());
    assert!(guard.undo_if_blown_up(&mut after_step(50.0), 0.5));
    assert!(!guard.undo_if_blown_up(&mut after_step(10.0), 0.01));

    guard.expect_blow();
    assert!(!guard.undo_if_blown_up(&mut after_step(150.0), 1.0));
    assert!(guard.undo_if_blown_up(&mut after_step(3000.0), 1.0));

    guard.remember(&tumbling_parts());
    assert!(guard.undo_if_blown_up(&mut after_step(150.0), 1.0));
}
