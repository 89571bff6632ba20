use crate::creature::{Locomotion, degrees_between};
use crate::seeded;
use crate::shapes::Shapes;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::locomote::crawl::CrawlEvent;

#[test]
fn a_jump_is_a_parabola_with_tucked_legs() {
    let mut creature = Locomotion::new(Shapes::floor(), 6);
    creature.run(0.2).state.crawler.jump(Vec3::Y * 7.0);
    let apex = creature.run(7.0 / 9.8).pose();
    assert!((apex.position.y - 2.5).abs() < 0.01, "{apex:?}");
    assert!(creature.feet().iter().all(|foot| apex.local_point(*foot).y > 0.15));
    creature.run(2.0);
    let [CrawlEvent::Left, CrawlEvent::Landed { on, speed }] = creature.events[..] else {
        panic!("{:?}", creature.events)
    };
    assert!(on.normal == Vec3::Y && (speed - 7.0).abs() < 0.3);
    assert!(
        (0..6).all(|leg| !creature.is_swinging(leg)) && creature.pose().position.length() < 0.01
    );
}

#[test]
fn dropped_from_the_ceiling_it_lands_on_its_feet() {
    let ceiling = Transform {
        rotation: Quat::from_rotation_z(std::f32::consts::PI),
        position: Vec3::Y * 5.0,
    };
    let mut creature = Locomotion::at(Shapes::room(5.0), 4, ceiling);
    creature.run(0.2).state.crawler.jump(Vec3::ZERO);
    while creature.events.len() < 2 && creature.time < 3.0 {
        creature.tick();
    }
    assert!(
        creature.centre().y < 0.4 && degrees_between(creature.pose().up(), Vec3::Y) < 20.0,
        "{:?}",
        creature.pose()
    );
}

#[test]
fn it_falls_when_its_ground_goes() {
    let mut creature = Locomotion::at(
        Shapes::floor().block(Vec3::new(-2.0, 2.0, -2.0), Vec3::new(2.0, 3.0, 2.0)),
        4,
        Transform { position: Vec3::Y * 3.0, ..Transform::IDENTITY },
    );
    creature.run(0.5).world.solids[1] = None;
    creature.run(2.0);
    assert!(
        matches!(creature.events[..], [CrawlEvent::Left, CrawlEvent::Landed { .. }])
            && creature.pose().position.length() < 0.01
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn it_lands_on_what_it_meets_at_any_speed(x in -1.0f32..1.0, y in 0.1f32..1.0, z in -1.0f32..1.0, exponent in 0.5f32..4.0) {
        let mut creature = Locomotion::new(Shapes::room(8.0), 4);
        creature.run(0.1).state.crawler.jump(Vec3::new(x, y, z) * 10f32.powf(exponent));
        creature.run(3.5);
        prop_assert!((creature.centre() - Vec3::Y * 4.0).abs().max_element() < 4.0);
        prop_assert!(matches!(creature.events[..], [CrawlEvent::Left, CrawlEvent::Landed { .. }]), "{:?}", creature.events);
        prop_assert!(creature.world.distance(creature.centre()) < 0.6);
    }
}
