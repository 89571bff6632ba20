use crate::creature::{Locomotion, degrees_between};
use crate::seeded;
use crate::shapes::{Shape, Shapes};
use glam::{Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::locomote::crawl::Drive;

fn cliff() -> Shapes {
    Shapes::default().block(Vec3::new(-50.0, -100.0, -3.0), Vec3::new(50.0, 0.0, 50.0))
}

#[test]
fn any_speed_at_any_rate_neither_sinks_flips_nor_trails() {
    for (speed, hertz) in [0.5, 2.0, 6.0, 10.0]
        .into_iter()
        .flat_map(|speed| [30.0, 60.0, 144.0].map(|hertz| (speed, hertz)))
    {
        for (world, normal) in [(Shapes::floor().wall(-3.0, 90.0), Vec3::Z), (cliff(), Vec3::NEG_Z)]
        {
            let mut creature = Locomotion::new(world, 4);
            creature.hertz = hertz;
            creature.forward(speed).watch(12.0 / speed, |creature| {
                assert!(
                    (0.3..0.6).contains(&creature.world.distance(creature.centre())),
                    "{speed} L/s, {hertz} Hz"
                );
                for foot in creature.feet() {
                    assert!(
                        creature.world.distance(foot) > -0.05
                            && foot.distance(creature.centre()) < 1.4,
                        "{speed} L/s, {hertz} Hz: a foot at {foot}, the body at {}",
                        creature.centre()
                    );
                }
            });
            assert!(degrees_between(creature.pose().up(), normal) < 1.0);
            assert!(creature.pose().position.y.abs() > 6.0 && creature.events.is_empty());
        }
    }
}

#[test]
fn walls_and_acute_corners_do_not_stall_it() {
    for degrees in [70.0f32, 90.0, 110.0, 135.0, 160.0, 172.0] {
        let mut creature = Locomotion::new(Shapes::floor().wall(-14.0, degrees), 6);
        creature.forward(1.5).run(16.0);
        let normal = Quat::from_rotation_x(degrees.to_radians()) * Vec3::Y;
        assert!(
            degrees_between(creature.pose().up(), normal) < 5.0,
            "{degrees}°: {:?}",
            creature.pose()
        );
        assert!(creature.state.crawler.velocity().length() > 1.45);
    }
}

#[test]
fn stopped_on_an_edge_it_keeps_still() {
    let mut creature = Locomotion::new(cliff(), 4);
    creature.forward(0.5);
    while degrees_between(creature.pose().up(), Vec3::Y) < 35.0 {
        creature.tick();
    }
    creature.forward(0.0).run(1.5);
    let (pose, steps) = (creature.pose(), creature.steps.len());
    creature.run(10.0);
    assert!(creature.state.crawler.surface_normal().is_some() && creature.steps.len() == steps);
    assert!(
        degrees_between(creature.pose().up(), pose.up()) < 0.05
            && creature.pose().position.distance(pose.position) < 1e-3
    );
}

#[test]
fn it_rounds_corners_backwards_and_sideways() {
    for heading in [90.0f32, 180.0, 235.0] {
        for world in [cliff(), Shapes::floor().wall(-3.0, 90.0)] {
            let rotation = Quat::from_rotation_y(heading.to_radians());
            let mut creature =
                Locomotion::at(world, 8, Transform { rotation, position: Vec3::ZERO });
            creature.state.crawler.drive(Drive {
                velocity: rotation.conjugate() * Vec3::NEG_Z * 1.5,
                turn_rate: 0.0,
            });
            creature.run(5.0);
            let end = creature.pose().position;
            assert!(end.y.abs() > 3.0 && end.x.abs() < 0.1, "{heading}°: {end}");
        }
    }
}

#[test]
fn cracks_are_bridged_or_followed() {
    for width in [0.02, 0.3, 0.7, 1.2, 1.55, 1.62, 2.5] {
        let far_side =
            cliff().block(Vec3::new(-50.0, -100.0, -90.0), Vec3::new(50.0, 0.0, -3.0 - width));
        let mut creature = Locomotion::new(
            far_side.block(Vec3::new(-50.0, -5.0, -9.0), Vec3::new(50.0, -4.0, 0.0)),
            4,
        );
        creature.forward(1.5).run(14.0);
        assert!(
            creature.pose().position.z < -8.0 && creature.pose().up().y > 0.99,
            "{width} wide: {:?}",
            creature.pose()
        );
    }
}

#[test]
fn it_ducks_through_a_low_tunnel() {
    let mut creature = Locomotion::new(
        Shapes::floor().block(Vec3::new(-50.0, 1.05, -8.0), Vec3::new(50.0, 9.0, -3.0)),
        4,
    );
    creature.forward(1.5).run(8.0);
    assert!(
        creature.pose().position.z < -11.0 && creature.pose().position.y.abs() < 0.01,
        "{:?}",
        creature.pose()
    );
}

#[test]
fn it_gets_round_a_sheet_and_a_thin_pole() {
    let pole = Shapes::default().with(
        Shape::Box(Vec3::new(20.0, 0.04, 0.04)),
        Vec3::NEG_Y * 0.04,
        Quat::IDENTITY,
    );
    let bead = Shapes::default().with(Shape::Sphere(0.1), Vec3::NEG_Y * 0.1, Quat::IDENTITY);
    for world in [Shapes::default().with(Shape::Sheet(2.0), Vec3::ZERO, Quat::IDENTITY), pole, bead]
    {
        let (mut creature, mut lowest) = (Locomotion::new(world, 4), 1.0f32);
        creature.forward(1.0).watch(5.0, |creature| lowest = lowest.min(creature.pose().up().y));
        assert!(lowest < -0.95 && creature.events.is_empty(), "{lowest} {:?}", creature.events);
    }
}

#[test]
fn a_long_probe_interval_saves_rays_and_misses_no_edge() {
    let lap = |interval: f32, speed: f32| {
        let mut creature = Locomotion::new(
            Shapes::default().block(Vec3::new(-9.0, -0.1, -1.0), Vec3::new(9.0, 0.0, 0.5)),
            4,
        );
        creature.build.crawl.probe_interval = interval;
        let (mut last, mut turned) = (creature.pose(), 0.0);
        creature.forward(speed);
        for _ in 0..(600.0 / speed) as usize {
            creature.state.crawler.advance(
                last,
                &creature.build.crawl,
                1.0 / 60.0,
                &mut creature.world,
                |event| panic!("{event:?}"),
            );
            let turn = degrees_between(
                std::mem::replace(&mut last, creature.pose()).up(),
                creature.pose().up(),
            );
            assert!(
                turn < 5.0 * speed
                    && (0.3..0.45).contains(&creature.world.distance(creature.centre())),
                "{turn}°"
            );
            turned += turn;
        }
        assert!(turned > 500.0, "{turned}°");
        creature.world.rays
    };
    assert!(lap(10.0, 1.0) * 2 < lap(0.0, 1.0), "{} {}", lap(10.0, 1.0), lap(0.0, 1.0));
    lap(10.0, 8.0);
}

#[test]
fn the_path_does_not_depend_on_the_tick_rate() {
    let end = |hertz: f32| {
        let mut creature = Locomotion::new(Shapes::floor(), 4);
        creature.hertz = hertz;
        creature.state.crawler.drive(Drive { velocity: Vec3::NEG_Z * 2.0, turn_rate: 1.0 });
        creature.run(3.0).pose().position
    };
    assert!(end(30.0).distance(end(240.0)) < 0.005);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn it_never_tunnels_out_of_a_cluttered_room(
        clutter in prop::collection::vec((prop::array::uniform3(-3.0f32..3.0), prop::array::uniform3(0.02f32..0.9), prop::array::uniform3(-2.0f32..2.0)), 0..10),
        drives in prop::collection::vec((-12.0f32..12.0, -12.0f32..12.0, -3.0f32..3.0), 6),
        speedup in prop::sample::select(vec![0.2, 1.0, 10.0]),
    ) {
        let mut world = Shapes::room(6.0);
        for (at, half, turn) in clutter {
            let cluttered = world.clone().with(Shape::Box(half.into()), Vec3::from(at) + Vec3::Y * 3.0, Quat::from_scaled_axis(turn.into()));
            world = if cluttered.distance(Vec3::Y * 0.36) > 0.35 { cluttered } else { world };
        }
        let mut creature = Locomotion::new(world, 4);
        for (x, z, turn_rate) in drives {
            creature.state.crawler.drive(Drive { velocity: Vec3::new(x, 0.0, z) * speedup, turn_rate });
            creature.watch(0.5, |creature| assert!((creature.centre() - Vec3::Y * 3.0).abs().max_element() < 3.0));
        }
        prop_assert_eq!(creature.events, []);
    }
}

#[test]
fn a_press_never_pushes_it_through_the_floor() {
    let hanging = Transform {
        rotation: Quat::from_rotation_z(std::f32::consts::PI),
        position: Vec3::Y * 2.0,
    };
    for start in [hanging, Transform::IDENTITY] {
        for (speed, pace) in [(0.3, 0.0), (0.3, 0.1), (4.0, 0.5), (30.0, 0.0)] {
            let press = Shapes::floor().block(Vec3::new(-2.0, 2.0, -2.0), Vec3::new(2.0, 3.0, 2.0));
            let mut creature = Locomotion::at(press, 4, start);
            creature.forward(pace).run(0.2);
            for tick in 0..900 {
                let height = &mut creature.world.solid(1).pose.position.y;
                *height = (*height - speed / 60.0).max(0.5);
                creature.forward(if tick < 480 { pace } else { 1.5 }).advance();
                assert!(creature.centre().y > 0.0, "{speed} m/s, tick {tick}");
            }
            assert!(creature.pose().position.length() > 4.0, "it walks out: {:?}", creature.pose());
        }
    }
}
