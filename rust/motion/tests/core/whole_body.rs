//! Reaching, flinching and muscles, on a humanoid with random bone rolls.

use crate::counting::allocations;
use crate::figure::{Figure, bone};
use crate::seeded;
use glam::Vec3;
use proptest::prelude::*;
use skitter_motion::Pose;
use skitter_motion::rig::Articulation;
use skitter_motion::solve::whole::{
    self, Effector, Flinch, Footing, Moving, Muscles, Part, Sway, Wounds,
};

const FEET: [&str; 2] = ["LeftFoot", "RightFoot"];
const DELTA: f32 = 1.0 / 60.0;

fn within(size: f32) -> impl Strategy<Value = Vec3> {
    [-size..size, -size..size, -size..size].prop_map(Vec3::from)
}

fn standing(seed: u32) -> (Figure, Articulation) {
    let figure = Figure::new(seed);
    let body = figure.plan.articulation(false).unwrap().clone();
    (figure, body)
}

fn hand_to(position: Vec3) -> [Effector; 1] {
    let target = Pose { position, ..Pose::IDENTITY };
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
        .map(|it| it.movement(&figure.skeleton).point(it.shape.frame.position) * it.mass);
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
        let last = &mut Sway::new(&body);
        whole::reach(&body, &hand_to(at + Vec3::Y), (last, DELTA), &mut figure.skeleton);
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
        whole::reach(&body, &hand_to(target), (&mut Sway::new(&body), DELTA), &mut figure.skeleton);
        prop_assert!(figure.at("RightHand").position.distance(target) < 1e-3);
    }

    #[test]
    fn any_blow_is_over_in_two_seconds_and_allocates_nothing(at in within(2.0), kick in within(50.0)) {
        let (mut figure, body) = standing(3);
        let (mut flinch, mut wounds, mut last) = (Flinch::new(&body), Wounds::new(&body), Sway::new(&body));
        wounds.set(0, 0.5, false);
        let before = allocations();
        flinch.hit(&body, (at + Vec3::Y, kick), 1.1, |_| true, &figure.skeleton);
        for _ in 0..30 {
            figure.rest();
            whole::reach(&body, &hand_to(at), (&mut last, DELTA), &mut figure.skeleton);
            let mut footing = Footing::read(&body, |_| true, &figure.skeleton);
            wounds.advance(&body, &footing, &Pose::IDENTITY, 4.0 * DELTA);
            wounds.pose(&body, &footing, &mut figure.skeleton);
            flinch.advance(&body, 1.1, 4.0 * DELTA);
            flinch.pose(&body, &mut footing, &mut figure.skeleton);
            footing.restore(&body, &mut figure.skeleton);
            prop_assert!(figure.skeleton.poses.iter().all(Pose::is_finite));
        }
        prop_assert_eq!(allocations(), before);
        prop_assert!(!flinch.is_moving());
    }

    #[test]
    fn muscles_alone_add_no_momentum(places in [within(1.0), within(1.0), within(1.0)], goal in within(1.0)) {
        let at = |position: Vec3| Moving { pose: Pose { position, ..Pose::IDENTITY }, ..Moving::default() };
        let mut parts =
            places.map(|place| Part { now: at(place), goal: at(place * goal), mass: 2.0, inertia: 0.1, is_limp: true });
        Muscles { tension: 1.0, strength: 0.0, size: 1.0, gravity: Vec3::NEG_Y }.pull(&mut parts, DELTA);
        let turning = |Part { now, .. }: &Part| now.pose.position.cross(now.velocity) * 2.0 + now.spin * 0.1;
        prop_assert!(parts.iter().map(|part| part.now.velocity).sum::<Vec3>().length() < 1e-3);
        prop_assert!(parts.iter().map(turning).sum::<Vec3>().length() < 1e-2);
    }
}
