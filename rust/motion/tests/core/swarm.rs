//! Swarms, judged by what they hand to a renderer.

use crate::counting::allocations;
use crate::revival::revive_swarm;
use crate::swarm_kit::{
    Picture, breed, breed_with, gait, hills, joints, mounted, populate, rig, room,
};
use crate::{altered, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::workers::Workers;
use skitter_motion::creature::{Build, Locomotion};
use skitter_motion::crowd::{DrawBuffers, Swarm, SwarmSettings};
use skitter_motion::locomote::crawl::Drive;
use skitter_motion::locomote::gait::{BodyInput, Foot};
use skitter_motion::locomote::steer::Steering;
use skitter_motion::solve::leg::{BendLimit, LegChain, LegRest};
use skitter_motion::world::baked::GroundBuilder;
use skitter_motion::world::view::View;

const TICK: f32 = 1.0 / 60.0;

fn crowded() -> SwarmSettings {
    let mut settings = SwarmSettings::new(1.8);
    settings.spacing = 1.4;
    settings
}

fn run(swarm: &mut Swarm, settings: &SwarmSettings, seconds: f32) {
    for _ in 0..(seconds / TICK).round() as usize {
        swarm.advance(settings, TICK, &Workers::default());
    }
}

fn in_room(count: u32, half: f32, sizes: (f32, f32)) -> Swarm {
    let mut swarm = Swarm::new(breed(4), room(half).build());
    populate(&mut swarm, count, Vec3::splat(half + 0.01), sizes);
    swarm
}

/// The share of creatures that have another within `distance`.
fn crowding(swarm: &Swarm, distance: f32) -> f32 {
    let places: Vec<Vec3> = swarm.placements().map(|(root, _)| root.position).collect();
    let near = |at: &Vec3| places.iter().filter(|other| other.distance(*at) < distance).count();
    places.iter().filter(|at| near(at) > 1).count() as f32 / places.len() as f32
}

proptest! {
    #![proptest_config(seeded(24))]

    /// With any mount, hint and limits, a swarm's creature is drawn as a single walker is.
    #[test]
    fn a_creature_is_drawn_as_the_single_walker_solves_it(
        pairs in 2..5usize, size in prop::sample::select(vec![0.125f32, 1.0, 8.0]),
        turn in [-2f32..2.0, -2f32..2.0, -2f32..2.0], scale in prop::sample::select(vec![0.01, 1.0]),
        hinted: bool, limited: bool, swing_limited: bool, turn_rate in -0.5f32..0.5,
    ) {
        let mount = Affine3A::from_scale_rotation_translation(
            Vec3::splat(scale), Quat::from_scaled_axis(turn.into()), Vec3::Y * 0.4);
        let joints = joints(2 * pairs);
        let mut legs: Vec<_> = joints.iter().map(|leg| mounted(leg, mount)).collect();
        let into_parent = mount.inverse();
        legs[0].goal.knee = hinted.then(|| into_parent.transform_vector3(Vec3::new(0.0, 1.0, -0.5)));
        legs[1].goal.max_swing = if swing_limited { 0.2 } else { legs[1].goal.max_swing };
        let tips: Vec<_> = joints.iter().map(|leg| into_parent.transform_vector3(leg[3] - leg[2])).collect();
        if limited {
            let mut rest = LegRest::new(&legs[2].bones, tips[2]);
            rest.limits = &[BendLimit { min: 0.3, max: 0.5 }];
            legs[2].chain = LegChain::new(&rest).unwrap();
        }

        let (ground, rig) = (room(3.0).build(), rig(2 * pairs));
        let mut sized = GroundBuilder::default();
        for face in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let wall = skitter_motion::world::baked::Solid::Cuboid(Vec3::splat(6.2) - face.abs() * 6.1);
            let place = Affine3A::from_scale(Vec3::splat(size)) * Affine3A::from_translation(face * 3.05);
            sized.add(wall, place, 1).unwrap();
        }
        let start = Transform { position: Vec3::NEG_Y * 3.0, ..Transform::IDENTITY };
        let mut swarm = Swarm::new(breed_with(legs.clone()), sized.build());
        swarm.add(7, Transform { position: start.position * size, ..start }, size, [1.0; 4], 0);
        swarm.drive(7, Some(Drive { velocity: Vec3::NEG_Z * 1.5 * size, turn_rate }));
        let build = Build { gait: gait(), ..Build::new(rig) };
        let mut single: Locomotion = Locomotion::new(start);
        let mut feet = vec![Foot::UNPLACED; 2 * pairs];
        single.crawler.drive(Drive { velocity: Vec3::NEG_Z * 1.5, turn_rate });
        let mut picture = Picture::default();
        for _ in 0..200 {
            single.crawl(single.crawler.pose(), &build.crawl, TICK, &mut &ground, |_| {});
            let root = single.crawler.pose();
            single.walk(&mut feet, &build, &BodyInput::new(root), TICK, &mut &ground, |_| {}, &mut Default::default());
            run(&mut swarm, &crowded(), TICK);
            picture.take(&mut swarm, 1.0, &Workers::default());
            let body = root * single.posture(&build, 1.0);
            for (index, leg) in legs.iter().enumerate() {
                let mut goal = leg.goal;
                goal.target = into_parent.transform_point3(body.local_point(feet[index].position()));
                let mut bone = mount;
                for (segment, &rotation) in leg.chain.solve(&goal).rotations().iter().enumerate() {
                    bone *= Affine3A::from_rotation_translation(rotation, leg.bones[segment].translation.into());
                    // The segment's end, and a point beside it, which shows its roll.
                    for rest in [Vec3::ZERO, Vec3::splat(0.05)].map(|aside| joints[index][segment + 1] + aside) {
                        let own = into_parent.transform_vector3(rest - joints[index][segment]);
                        let drawn = picture.body(0).transform_point3(picture.posed(0, 3 * index + segment, rest));
                        let gap = body.point(bone.transform_point3(own)).distance(drawn / size);
                        prop_assert!(gap < 1e-3, "leg {index}, segment {segment} is {gap} off");
                    }
                }
            }
        }
        prop_assert!(single.crawler.pose().position.y > -2.5, "it climbed the wall");
    }
}

#[test]
fn any_number_of_threads_draws_the_same_bits() {
    let pictures = [1, 2, 5].map(|threads| {
        let (workers, mut swarm) = (Workers::new(threads), Swarm::new(breed(4), hills(24)));
        populate(&mut swarm, 500, Vec3::new(18.0, 3.0, 18.0), (0.6, 1.2));
        for tick in 0..90 {
            swarm.remove(3 * tick);
            swarm.advance(&crowded(), TICK, &workers);
        }
        Picture::default().take(&mut swarm, 0.3, &workers).clone()
    });
    assert!(pictures[0] == pictures[1] && pictures[0] == pictures[2]);
}

#[test]
fn ten_thousand_stay_in_a_closed_room_for_two_minutes() {
    let half = 15.0;
    let (mut swarm, workers) = (in_room(10_000, half, (0.2, 0.4)), Workers::new(2));
    let (mut settings, mut picture) = (crowded(), Picture::default());
    for second in 0..120 {
        // They roam, rush a corner, and flee from the middle. Some drop or leap all along.
        settings.steering = match second {
            50..80 => Steering::Seek(Vec3::splat(half), 0.5),
            80..100 => Steering::Flee(Vec3::ZERO, 100.0),
            _ => Steering::Roam,
        };
        for id in (second..10_000).step_by(200) {
            swarm.jump(id, Vec3::new(0.0, 8.0, -8.0) * (id % 3) as f32);
        }
        (0..60).for_each(|_| swarm.advance(&settings, TICK, &workers));
        picture.take(&mut swarm, 1.0, &workers);
        assert!(picture.texels.as_flattened().iter().all(|number| number.is_finite()));
        for index in 0..swarm.len() {
            let centre = picture.body(index).transform_point3(Vec3::Y * 0.42);
            assert!(
                centre.abs().cmplt(Vec3::splat(half)).all(),
                "at {second} s one is at {centre}"
            );
        }
    }
}

#[test]
fn a_tick_and_a_picture_allocate_nothing() {
    let (mut swarm, mut picture) = (in_room(60, 4.0, (0.5, 1.0)), Picture::default());
    picture.take(&mut swarm, 1.0, &Workers::default());
    let before = allocations();
    for tick in 0..200 {
        swarm.jump(tick, Vec3::Y);
        run(&mut swarm, &crowded(), TICK);
        picture.take(&mut swarm, 0.5, &Workers::default());
    }
    assert_eq!(allocations(), before);
}

#[test]
fn creatures_keep_apart_even_in_a_rush() {
    for steering in [Steering::Roam, Steering::Seek(Vec3::NEG_Y * 10.0, 0.0)] {
        let [without, with] = [0.0, 1.4].map(|spacing| {
            let (mut swarm, mut settings) = (in_room(300, 10.0, (0.8, 0.8)), crowded());
            (settings.steering, settings.spacing) = (steering, spacing);
            run(&mut swarm, &settings, 20.0);
            crowding(&swarm, 0.5 * 1.4 * 0.8)
        });
        assert!(without > 0.08 && with < 0.02, "{steering:?}: {with}, against {without}");
    }
}

#[test]
fn a_heap_on_one_spot_spreads_out() {
    let mut swarm = Swarm::new(breed(4), room(20.0).build());
    for id in 0..200 {
        swarm.add(
            id,
            Transform { position: Vec3::NEG_Y * 20.0, ..Transform::IDENTITY },
            1.0,
            [0.0; 4],
            id.into(),
        );
    }
    run(&mut swarm, &crowded(), 15.0);
    assert!(crowding(&swarm, 0.7) < 0.03, "{}", crowding(&swarm, 0.7));
}

#[test]
fn they_seek_and_flee() {
    let target = Vec3::new(2.0, -8.0, 1.0);
    let [sought, fled] =
        [Steering::Seek(target, 1.0), Steering::Flee(target, 30.0)].map(|steering| {
            let (mut swarm, mut settings) = (in_room(40, 8.0, (0.5, 1.0)), crowded());
            settings.steering = steering;
            run(&mut swarm, &settings, 25.0);
            swarm.placements().filter(|(root, _)| root.position.distance(target) < 6.0).count()
        });
    assert!(sought >= 30 && fled == 0, "{sought} came, and {fled} stayed");
}

#[test]
fn a_removal_leaves_the_others_as_they_were() {
    let [all, fewer] = [false, true].map(|removes| {
        let mut swarm = in_room(20, 6.0, (0.5, 1.0));
        for tick in 0..60 {
            assert!(!removes || swarm.remove(2 * tick) == (tick < 10));
            run(&mut swarm, &SwarmSettings::new(1.5), TICK);
        }
        let picture = Picture::default().take(&mut swarm, 0.5, &Workers::default()).clone();
        let drawn = |id: u32| {
            let index = swarm.ids().iter().position(|&other| other == id).unwrap();
            (swarm.placement(id), picture.texels.chunks(25).nth(index).unwrap().to_vec())
        };
        (1..20).step_by(2).map(drawn).collect::<Vec<_>>()
    });
    assert_eq!(all, fewer);
}

#[test]
fn near_and_far_are_drawn_once_each_inside_their_boxes() {
    let mut swarm = in_room(100, 6.0, (0.5, 1.0));
    let view = View {
        eye: Vec3::X * 6.0,
        forward: Vec3::NEG_X,
        planes: [glam::Vec4::NEG_W; 6],
        pixel: 1e-3,
        is_orthogonal: false,
    };
    let counts = swarm.sort_in_view(&[view], 8.0, false);
    let mut seen = Vec::new();
    for far in [false, true] {
        let count = counts[usize::from(far)];
        let (transforms, texels) = (vec![[[0.0; 4]; 3]; count], vec![[0.0; 4]; 25 * count]);
        let mut picture = Picture { transforms, texels };
        let canvas =
            DrawBuffers { transforms: &mut picture.transforms, texels: &mut picture.texels };
        let [low, high] = swarm.draw(far, 1.0, canvas, &Workers::default()).unwrap();
        for index in 0..count {
            let body = picture.body(index);
            assert_eq!(view.eye.distance(body.translation.into()) > 8.0, far);
            let toe = body.transform_point3(picture.posed(index, 2, joints(4)[0][3]));
            assert_eq!(toe.clamp(low, high), toe);
            seen.push(picture.texels[25 * index][0] as u32);
        }
    }
    seen.sort_unstable();
    assert!(seen.into_iter().eq(0..100));
}

#[test]
fn rays_and_spheres_find_bodies() {
    let mut swarm = Swarm::new(breed(4), room(10.0).build());
    for (id, x, size) in [(1, 0.0, 1.0), (2, 3.0, 2.0), (3, 12.0, 1.0)] {
        swarm.add(
            id,
            Transform { position: Vec3::X * x, ..Transform::IDENTITY },
            size,
            [0.0; 4],
            0,
        );
    }
    let along = |from: f32, height: f32, margin| {
        swarm.cast_ray(Vec3::new(from, height, 0.0), Vec3::new(20.0, height, 0.0), margin)
    };
    let hit = along(-5.0, 0.5, 0.0).unwrap();
    assert!(hit.id == 1 && hit.normal == Vec3::NEG_X && (hit.point.x + 0.2).abs() < 1e-5);
    assert_eq!(along(-5.0, 0.7, 0.0).map(|hit| hit.id), Some(2), "over the small one");
    assert_eq!(along(-5.0, 0.7, 0.15).map(|hit| hit.id), Some(1), "with a margin");
    assert_eq!(along(5.0, 0.5, 0.0), None, "behind a wall");
    let within = |radius| swarm.within(Vec3::new(1.2, 0.6, 0.0), radius).collect::<Vec<_>>();
    assert_eq!([0.99, 1.01, 1.41].map(within), [vec![], vec![1], vec![1, 2]]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn altered_bytes_are_refused_or_walk_on(changes in prop::collection::vec((0..40u16, any::<u8>()), 1..4)) {
        let mut swarm = in_room(2, 3.0, (0.5, 1.0));
        run(&mut swarm, &crowded(), 0.2);
        let bytes = altered(swarm.to_bytes(Default::default()), &changes);
        revive_swarm(&mut swarm, &bytes);
    }
}
