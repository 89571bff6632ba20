//! A tick allocates nothing.

use crate::counting::allocations;
use crate::creature::Locomotion;
use crate::figure::{Figure, bone};
use crate::shapes::Shapes;
use glam::{Affine3A, Quat, Vec3};
use skitter_motion::solve::leg::{LegChain, LegGoal, LegRest};

#[test]
fn walking_climbing_jumping_and_solving_allocate_nothing() {
    let mut creature = Locomotion::new(Shapes::room(5.0), 8);
    let chain =
        LegChain::new(&LegRest::new(&[Affine3A::from_translation(Vec3::X); 4], Vec3::X)).unwrap();
    creature.forward(3.0).tick();
    creature.steps.reserve(10_000);
    creature.events.reserve(100);
    let before = allocations();
    for tick in 0..1000 {
        if tick % 300 == 299 {
            creature.state.crawler.jump(Vec3::Y * 4.0);
            creature.build.rig.set_legs(&creature.legs).unwrap();
        }
        creature.advance();
        std::hint::black_box(chain.solve(&LegGoal::new(creature.centre())));
    }
    assert_eq!(allocations(), before);
    assert!(creature.steps.len() > 100 && creature.events.len() == 6);
}

#[test]
fn aiming_striding_and_grounding_allocate_nothing() {
    let (mut figure, mut world) = (Figure::new(1), Shapes::floor());
    figure.warp_stride();
    let before = allocations();
    for frame in 0..200 {
        figure.rest();
        let swing = Quat::from_rotation_x(0.4 * (frame as f32 * 0.1).sin());
        figure.pose.rotate(bone("LeftUpLeg"), swing);
        figure.pose.rotate(bone("RightUpLeg"), swing.conjugate());
        figure.place.position.x += 0.02;
        figure.ground(&mut world);
        figure.aim(Vec3::new(frame as f32 * 0.1 - 10.0, 1.0, 5.0));
    }
    assert_eq!(allocations(), before);
}
