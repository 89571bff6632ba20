use crate::creature::{Locomotion, legs};
use crate::seeded;
use crate::shapes::Shapes;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::locomote::crawl::Drive;
use skitter_motion::locomote::gait::{Footfall, Pattern, RigError, Schedule, WalkerRig};

const SCHEDULES: [Schedule; 3] = [Schedule::Pattern, Schedule::Diagonal, Schedule::FarthestFirst];

fn walker(count: usize, schedule: Schedule) -> Locomotion {
    let mut creature = Locomotion::new(Shapes::floor(), count);
    creature.build.gait.schedule = schedule;
    creature.tick();
    creature
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn planted_feet_stay_put_and_come_home(count in 2usize..=32, schedule in prop::sample::select(SCHEDULES.to_vec()), drives in prop::collection::vec((-2.0f32..2.0, -5.0f32..5.0, -1.0f32..1.0), 3)) {
        let mut creature = walker(count, schedule);
        let mut down: Vec<Option<Vec3>> = creature.feet().into_iter().map(Some).collect();
        for (x, z, turn_rate) in drives.into_iter().chain([(0.0, 0.0, 0.0); 3]) {
            creature.state.crawler.drive(Drive { velocity: Vec3::new(x, 0.0, z), turn_rate });
            creature.watch(1.0, |creature| {
                for (_, step) in creature.steps.drain(..) {
                    assert_eq!(down[step.leg].is_none(), step.planted, "lifts and landings alternate");
                    down[step.leg] = step.planted.then_some(step.at.point);
                }
                assert!(creature.feet().iter().zip(&down).all(|(foot, down)| down.is_none_or(|down| down == *foot) && foot.y > -1e-4));
            });
        }
        if schedule == Schedule::FarthestFirst {
            creature.run(0.1 * count as f32).steps.clear();
        }
        prop_assert!(creature.run(1.0).steps.is_empty());
        for (foot, leg) in creature.feet().iter().zip(&creature.legs) {
            prop_assert!(foot.distance(creature.pose().point(leg.home)) < 0.05, "{}", foot.distance(creature.pose().point(leg.home)));
        }
    }
}

#[test]
fn diagonal_partners_step_together_and_neighbours_never() {
    for speed in [0.3, 1.5, 3.0] {
        let mut creature = walker(4, Schedule::Diagonal);
        creature.forward(speed).watch(6.0, |creature| {
            let up = [0, 1, 2, 3].map(|leg| creature.is_swinging(leg));
            assert!(!((up[0] || up[3]) && (up[1] || up[2])), "{speed} L/s at {} s", creature.time);
        });
        assert!(
            creature.lifts(0).len() > 2
                && creature.lifts(0) == creature.lifts(3)
                && creature.lifts(1) == creature.lifts(2)
        );
    }
}

#[test]
fn one_foot_steps_at_a_time_the_farthest_first_and_overshoots() {
    let mut creature = walker(4, Schedule::FarthestFirst);
    creature.forward(1.0).run(1.0);
    for _ in 0..300 {
        let seen = creature.steps.len();
        let feet = creature.feet();
        creature.tick();
        assert!((0..4).filter(|&leg| creature.is_swinging(leg)).count() <= 1);
        let trailing = |leg: usize| feet[leg].z - creature.pose().point(creature.legs[leg].home).z;
        for (_, step) in &creature.steps[seen..] {
            assert!(if step.planted {
                trailing(step.leg) < -0.15
            } else {
                (0..4).all(|leg| trailing(leg) <= trailing(step.leg) + 1e-3)
            });
        }
    }
    assert!(creature.steps.len() > 30);
}

#[test]
fn steps_lead_the_body_and_quicken_with_speed() {
    let cadence = |drive: Drive| {
        let mut creature = walker(4, Schedule::Pattern);
        creature.state.crawler.drive(drive);
        let mut offsets = Vec::new();
        creature.run(2.0).steps.clear();
        creature.watch(6.0, |creature| {
            let offset = creature.pose().local_point(creature.feet()[0]) - creature.legs[0].home;
            offsets.extend((!creature.is_swinging(0)).then_some(offset));
        });
        let mean = offsets.iter().sum::<Vec3>() / offsets.len() as f32;
        assert!(mean.length() < 0.08, "over a stance the foot averages {mean} from home");
        creature.lifts(0).len()
    };
    let counts = [0.5, 1.5, 4.0]
        .map(|speed| cadence(Drive { velocity: Vec3::NEG_Z * speed, turn_rate: 0.0 }));
    assert!(counts[0] < counts[1] && counts[1] < counts[2], "{counts:?}");
    assert!(cadence(Drive { velocity: Vec3::ZERO, turn_rate: 2.0 }) > 5);
}

#[test]
fn each_preset_keeps_its_order() {
    let third = 1.0 / 3.0;
    // From the front left, against the rear left.
    let cases: [(Footfall, &[f32]); 8] = [
        (Footfall::Walk, &[0.25, 0.75, 0.0, 0.5]),
        (Footfall::Trot, &[0.5, 0.0, 0.0, 0.5]),
        (Footfall::Gallop, &[0.5, 0.62, 0.0, 0.12]),
        (Footfall::Tripod, &[0.0, 0.5, 0.5, 0.0, 0.0, 0.5]),
        (Footfall::Ripple, &[2.0 * third, 0.5 * third, third, 2.5 * third, 0.0, 0.5]),
        (Footfall::Wave, &[third, 2.5 * third, 0.5 * third, 2.0 * third, 0.0, 0.5]),
        (Footfall::Tetrapod, &[2.0 * third, third, third, 0.0, 0.0, 2.0 * third]),
        (Footfall::Phases(vec![0.1, 0.6, 0.0, 0.5]), &[0.1, 0.6, 0.0, 0.5]),
    ];
    for (footfall, phases) in cases {
        let mut creature = walker(phases.len(), Schedule::Pattern);
        creature.build.rig.set_patterns(&[Pattern::new(footfall.clone(), 1.0)]);
        creature.forward(0.8).run(8.0);
        let [.., start, end] = creature.lifts(phases.len() - 2)[..] else { panic!() };
        for (leg, phase) in phases.iter().enumerate() {
            let found = (creature.lifts(leg).last().unwrap() - start) / (end - start);
            assert!(
                ((found - phase + 0.5).rem_euclid(1.0) - 0.5).abs() < 0.06,
                "{footfall:?}, leg {leg}: {:?} against {start} and {end}",
                creature.lifts(leg)
            );
        }
    }
}

#[test]
fn blending_patterns_skips_and_doubles_no_step() {
    for (count, footfalls) in [
        (4, [Footfall::Walk, Footfall::Trot, Footfall::Gallop]),
        (6, [Footfall::Wave, Footfall::Ripple, Footfall::Tripod]),
    ] {
        let mut creature = walker(count, Schedule::Pattern);
        creature.build.rig.set_patterns(
            &footfalls
                .into_iter()
                .zip([0.6, 1.5, 3.0])
                .map(|(footfall, speed)| Pattern::new(footfall, speed))
                .collect::<Vec<_>>(),
        );
        creature.forward(0.5).run(2.0).steps.clear();
        creature.watch(16.0, |creature| {
            creature
                .forward(2.0 - 1.5 * ((creature.time - 2.0) * std::f32::consts::TAU / 16.0).cos());
        });
        for leg in 0..count {
            let gaps: Vec<f32> =
                creature.lifts(leg).windows(2).map(|pair| pair[1] - pair[0]).collect();
            assert!(
                gaps.windows(2).all(|pair| (0.6..1.65).contains(&(pair[1] / pair[0]))),
                "leg {leg}: {gaps:?}"
            );
            assert!(creature.lifts(leg).len().abs_diff(creature.lifts(0).len()) <= 1);
        }
    }
}

#[test]
fn feet_neither_cross_nor_share_a_spot() {
    for (count, drive) in [6, 8, 16].into_iter().flat_map(|count| {
        [(0.0, -2.0, 0.0), (2.0, 0.0, 0.0), (0.0, -1.0, 0.8)].map(|drive| (count, drive))
    }) {
        let mut creature = walker(count, Schedule::Pattern);
        creature
            .state
            .crawler
            .drive(Drive { velocity: Vec3::new(drive.0, 0.0, drive.1), turn_rate: drive.2 });
        creature.watch(4.0, |creature| {
            let feet: Vec<Vec3> =
                creature.feet().iter().map(|foot| creature.pose().local_point(*foot)).collect();
            for leg in (0..count - 2)
                .filter(|&leg| !creature.is_swinging(leg) && !creature.is_swinging(leg + 2))
            {
                let (front, rear) = (feet[leg], feet[leg + 2]);
                assert!(
                    front.z < rear.z && front.distance(rear) > 0.06,
                    "{count} legs, {drive:?}: {front} {rear}"
                );
            }
        });
    }
}

#[test]
fn swings_clear_a_kerb_between_footholds() {
    for offset in 0..12 {
        let z = -2.0 - 0.1 * offset as f32;
        let mut creature = Locomotion::new(
            Shapes::floor().block(Vec3::new(-9.0, 0.0, z - 0.06), Vec3::new(9.0, 0.3, z)),
            4,
        );
        let mut last = creature.forward(1.0).run(0.5).feet();
        creature.watch(5.0, |creature| {
            for (from, to) in
                std::mem::replace(&mut last, creature.feet()).into_iter().zip(creature.feet())
            {
                assert!(
                    (0..=8)
                        .all(|step| creature.world.distance(from.lerp(to, step as f32 / 8.0))
                            > -0.01),
                    "{from} to {to}"
                );
            }
        });
        assert!(creature.pose().position.z < -4.5);
    }
}

#[test]
fn the_other_legs_take_over_from_one_that_is_off() {
    for (count, schedule) in
        [4, 6, 8].into_iter().flat_map(|count| SCHEDULES.map(|schedule| (count, schedule)))
    {
        let mut creature = walker(count, schedule);
        creature.forward(0.8).run(1.0).legs[1].enabled = false;
        creature.build.rig.set_legs(&creature.legs).unwrap();
        creature.run(1.5).steps.clear();
        creature.watch(4.0, |creature| {
            assert!(
                creature.feet()[1].y > 0.1
                    && (0..count).filter(|&leg| !creature.is_swinging(leg)).count() >= 2
            );
        });
        assert!((0..count).all(|leg| creature.lifts(leg).is_empty() == (leg == 1)));
        creature.legs[1].enabled = true;
        creature.build.rig.set_legs(&creature.legs).unwrap();
        assert!(creature.run(3.0).lifts(1).len() > 1);
    }
}

#[test]
fn a_platform_carries_it_without_a_step() {
    let mut creature = walker(6, Schedule::Pattern);
    let start = creature.run(0.5).feet();
    let rest = creature.world.solid(0).pose;
    for tick in 1..600 {
        let time = tick as f32 / 60.0;
        let movement = Transform {
            rotation: Quat::from_scaled_axis(Vec3::new(0.05, 0.7, 0.0) * time),
            position: Vec3::new(2.0 * time, time.sin(), 0.0),
        };
        creature.world.solid(0).pose = movement * rest;
        creature.tick();
        assert!(
            creature
                .feet()
                .iter()
                .zip(&start)
                .all(|(foot, start)| foot.distance(movement.point(*start)) < 1e-3)
        );
        assert!(creature.pose().position.distance(movement.position) < 1e-3);
    }
    assert_eq!(creature.steps, []);
}

#[test]
fn a_teleport_takes_the_feet_along_in_silence() {
    let mut creature = walker(4, Schedule::Pattern);
    creature.state.crawler.teleport(Transform { position: Vec3::X * 30.0, ..Transform::IDENTITY });
    creature.run(1.0);
    assert!(
        creature.steps.is_empty()
            && creature.feet()[0].distance(creature.legs[0].home + Vec3::X * 30.0) < 1e-3
    );
}

#[test]
fn leg_counts_out_of_range_are_refused() {
    assert_eq!(WalkerRig::new(&legs(4)[..1]).unwrap_err(), RigError::LegCount(1));
    assert_eq!(WalkerRig::new(&legs(101)).unwrap_err(), RigError::LegCount(101));
    let mut broken = legs(4);
    broken[2].home.x = f32::NAN;
    assert_eq!(WalkerRig::new(&broken).unwrap_err(), RigError::BadLeg(2));
}
