use crate::creature::{Locomotion, degrees_between};
use crate::shapes::{Shape, Shapes};
use glam::{Quat, Vec3};
use skitter_motion::Transform;
use skitter_motion::locomote::gait::BodyInput;

fn body(creature: &Locomotion) -> Transform {
    creature.posture()
}

fn height(creature: &Locomotion) -> f32 {
    body(creature).point(Vec3::Y * 0.36).y - 0.36
}

/// Steps the gait alone, under a root that the test moves.
fn observe(creature: &mut Locomotion, root: Transform) {
    creature.walk(&BodyInput::new(root));
}

#[test]
fn the_body_lies_parallel_to_the_feet_in_any_orientation() {
    for stage in [Quat::IDENTITY, Quat::from_rotation_x(1.57), Quat::from_rotation_z(3.0)] {
        let slope = stage * Quat::from_scaled_axis(Vec3::new(0.25, 0.0, -0.15));
        let mut creature = Locomotion::new(
            Shapes::default().with(Shape::Box(Vec3::splat(5.0)), slope * Vec3::NEG_Y * 5.0, slope),
            6,
        );
        creature.build.gait.posture.as_mut().unwrap().height = Some(0.45);
        let root = Transform { rotation: stage, position: stage * Vec3::Y * 0.05 };
        (0..120).for_each(|_| observe(&mut creature, root));
        let body = root * body(&creature);
        assert!(degrees_between(body.up(), slope * Vec3::Y) < 1.0);
        assert!((creature.world.distance(body.point(Vec3::Y * 0.36)) - 0.45).abs() < 0.03);
    }
}

#[test]
fn a_root_that_only_moves_forward_climbs_by_its_feet() {
    let cliff = Shapes::default().block(Vec3::new(-9.0, -50.0, -3.0), Vec3::new(9.0, 0.0, 9.0));
    for (count, speed) in [(4, 0.5), (4, 1.5), (6, 1.5), (8, 3.0)] {
        for (world, normal) in
            [(Shapes::floor().wall(-3.0, 90.0), Vec3::Z), (cliff.clone(), Vec3::NEG_Z)]
        {
            let (mut creature, mut root) = (Locomotion::new(world, count), Transform::IDENTITY);
            creature.build.gait.posture.as_mut().unwrap().moves_root = true;
            for _ in 0..(9.0 / speed * 60.0) as usize {
                observe(
                    &mut creature,
                    Transform { position: root.point(Vec3::NEG_Z * speed / 60.0), ..root },
                );
                root = creature.state.root();
                assert!(
                    creature.world.distance(root.point(Vec3::Y * 0.36)) > 0.1,
                    "{count} legs at {speed} L/s: {root:?}"
                );
            }
            assert!(
                degrees_between(root.up(), normal) < 3.0 && root.position.y.abs() > 3.0,
                "{count} legs at {speed} L/s: {root:?}"
            );
            assert!(creature.world.distance(root.position).abs() < 0.03);
        }
    }
}

#[test]
fn the_body_leans_bobs_and_breathes() {
    let range = |creature: &mut Locomotion, seconds: f32| {
        let (mut low, mut high) = (f32::MAX, f32::MIN);
        creature.watch(seconds, |creature| {
            (low, high) = (low.min(height(creature)), high.max(height(creature)))
        });
        high - low
    };
    let mut creature = Locomotion::new(Shapes::floor(), 4);
    assert!((0.009..0.014).contains(&range(creature.run(2.0), 3.0)));
    assert!(body(creature.forward(2.0).run(0.15)).up().z < -0.04, "it leans into the start");
    assert!(range(creature.run(2.0), 1.0) > 0.008);
    assert!(body(creature.forward(0.0).run(0.15)).up().z > 0.04, "and back from the stop");
}

#[test]
fn a_push_springs_back_the_same_at_any_rate() {
    let jolt = |hertz: f32| {
        let mut creature = Locomotion::new(Shapes::floor(), 4);
        creature.hertz = hertz;
        creature.run(1.0);
        creature.state.push(&creature.build, Vec3::X * 2.0, Vec3::ZERO);
        let moved = body(creature.run(0.1)).point(Vec3::Y * 0.36).x;
        assert!(body(creature.run(1.5)).position.x.abs() < 1e-3 && creature.steps.is_empty());
        moved
    };
    assert!(jolt(30.0) > 0.04 && (jolt(30.0) - jolt(240.0)).abs() < 1e-4);
}
