use crate::creature::{Locomotion, degrees_between};
use crate::shapes::Shapes;
use glam::Vec3;
use skitter_motion::locomote::steer::{Steering, Wander, WanderSettings};

fn steer(
    creature: &mut Locomotion,
    seed: u64,
    steering: Steering,
    seconds: f32,
    mut check: impl FnMut(&Locomotion, f32),
) -> Vec3 {
    let mut wander = Wander::new(seed);
    creature.watch(seconds, |creature| {
        let drive =
            wander.steer(&creature.state.crawler, steering, &WanderSettings::new(1.5), 1.0 / 60.0);
        creature.state.crawler.drive(drive);
        check(creature, drive.turn_rate);
    });
    creature.pose().position
}

#[test]
fn a_seed_fixes_the_path_and_no_turn_is_made_in_a_corner() {
    let end = |seed: u64| {
        let (mut turns, mut corners) = (0, 0);
        let end = steer(
            &mut Locomotion::new(Shapes::room(6.0), 4),
            seed,
            Steering::Roam,
            40.0,
            |creature, turn_rate| {
                let in_corner = degrees_between(
                    creature.pose().up(),
                    creature.state.crawler.surface_normal().unwrap(),
                ) > 10.0;
                assert!(!in_corner || turn_rate == 0.0);
                (turns, corners) =
                    (turns + usize::from(turn_rate.abs() > 0.5), corners + usize::from(in_corner));
            },
        );
        assert!(turns > 100 && corners > 50);
        end
    };
    assert!(end(1) == end(1) && end(1).distance(end(2)) > 0.5);
}

#[test]
fn it_seeks_over_a_corner_and_flees() {
    for target in [Vec3::new(2.0, 0.0, 3.0), Vec3::new(1.0, 5.0, -4.0), Vec3::new(-1.0, 8.0, 2.0)] {
        let end = steer(
            &mut Locomotion::new(Shapes::room(8.0), 4),
            1,
            Steering::Seek(target, 0.5),
            40.0,
            |_, _| {},
        );
        assert!(end.distance(target) < 0.55, "{end} for {target}");
    }
    let threat = Vec3::NEG_Z;
    assert!(
        steer(
            &mut Locomotion::new(Shapes::floor(), 4),
            1,
            Steering::Flee(threat, 20.0),
            6.0,
            |_, _| {}
        )
        .distance(threat)
            > 7.0
    );
}

#[test]
fn it_turns_away_from_what_it_may_not_climb() {
    let mut creature = Locomotion::new(Shapes::room(4.0), 4);
    creature.build.crawl.max_slope = 0.7;
    let mut travelled = 0.0;
    steer(&mut creature, 3, Steering::Roam, 60.0, |creature, _| {
        travelled += creature.state.crawler.velocity().length() / 60.0
    });
    assert!(travelled > 35.0 && creature.pose().position.y.abs() < 0.01, "{travelled}");
}
