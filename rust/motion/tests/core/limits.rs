use crate::creature::Locomotion;
use crate::shapes::{Shape, Shapes};
use glam::{Quat, Vec3};
use skitter_motion::Transform;

fn limited(world: Shapes, degrees: f32, heading: f32) -> Locomotion {
    let mut creature = Locomotion::at(
        world,
        4,
        Transform { rotation: Quat::from_rotation_y(heading), position: Vec3::ZERO },
    );
    creature.build.crawl.max_slope = degrees.to_radians();
    creature.build.crawl.climb_mask = 1;
    creature.forward(1.5).run(8.0);
    assert_eq!(creature.events, []);
    creature
}

#[test]
fn it_climbs_a_gentle_slope_and_slides_along_a_steep_one() {
    assert!(limited(Shapes::floor().wall(-3.0, 40.0), 45.0, 0.0).pose().position.y > 5.0);
    for steep in [50.0, 90.0, 120.0] {
        let end = limited(Shapes::floor().wall(-3.0, steep), 45.0, 0.5).pose();
        assert!(
            end.position.y.abs() < 0.01 && end.up().y > 0.999 && end.position.x < -5.0,
            "{steep}°: {end:?}"
        );
    }
}

#[test]
fn it_stops_at_a_ledge_but_takes_stairs() {
    let top = Shapes::default().block(Vec3::new(-50.0, -9.0, -3.0), Vec3::new(50.0, 0.0, 3.0));
    let end = limited(top.clone(), 45.0, 0.3).pose();
    assert!(end.position.y.abs() < 0.02 && end.up().y > 0.95 && end.position.x < -2.5, "{end:?}");
    for rise in [0.2, -0.2] {
        let stair = |world: Shapes, step: i32| {
            let near = -2.5 - 0.5 * step as f32;
            world.block(
                Vec3::new(-9.0, -9.0, if step == 5 { -50.0 } else { near - 0.5 }),
                Vec3::new(9.0, rise * step as f32, near),
            )
        };
        let end = limited((1..=5).fold(top.clone(), stair), 45.0, 0.0).pose();
        assert!((end.position.y - 5.0 * rise).abs() < 0.01 && end.position.z < -9.0, "{end:?}");
    }
}

#[test]
fn it_stops_where_a_curve_gets_too_steep() {
    let end = limited(
        Shapes::default().with(Shape::Sphere(4.0), Vec3::NEG_Y * 4.0, Quat::IDENTITY),
        45.0,
        0.0,
    )
    .pose();
    assert!((0.68..0.85).contains(&end.up().y), "{end:?}");
}

#[test]
fn walls_can_be_allowed_without_ceilings() {
    let end = limited(Shapes::room(6.0), 100.0, 0.0).pose();
    assert!(end.up().z > 0.99 && end.position.y > 5.0, "{end:?}");
}

#[test]
fn it_keeps_off_layers_that_it_may_not_climb() {
    let near_half = Shapes::default().block(Vec3::new(-9.0, -1.0, -3.0), Vec3::new(9.0, 0.0, 3.0));
    for mut world in [
        Shapes::floor().wall(-3.0, 90.0),
        near_half.block(Vec3::new(-9.0, -1.0, -50.0), Vec3::new(9.0, 0.0, -3.0)),
    ] {
        world.solid(1).layers = 2;
        let end = limited(world, 180.0, 0.0).pose();
        assert!(end.position.y.abs() < 0.01 && (-3.1..-2.0).contains(&end.position.z), "{end:?}");
    }
}

#[test]
fn it_slides_down_a_wall_that_it_may_not_hold() {
    let mut creature = Locomotion::new(Shapes::floor().wall(-3.0, 90.0), 4);
    creature.build.crawl.max_slope = 1.0;
    creature.run(0.1).state.crawler.jump(Vec3::new(0.0, 6.0, -9.0));
    let end = creature.run(3.0).pose();
    assert!(
        end.position.y.abs() < 0.02 && end.up().y > 0.99 && creature.events.len() == 2,
        "{end:?}"
    );
}
