//! The baked ground against parry's own ray casts, and the scattering of creatures over it.

use crate::seeded;
use crate::swarm_kit::{breed, hills, populate, room};
use glam::{Affine3A, Quat, Vec3};
use parry3d::query::Ray;
use parry3d::shape::SharedShape;
use proptest::prelude::*;
use skitter_motion::crowd::{Scatter, Swarm};
use skitter_motion::world::baked::{GroundBuilder, GroundError, MAX_TRIANGLES, Solid};

fn vector(most: f32) -> impl Strategy<Value = Vec3> {
    [-most..most, -most..most, -most..most].prop_map(Vec3::from)
}

fn theirs(vector: Vec3) -> parry3d::math::Vector {
    vector.to_array().into()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_solid_is_met_where_parry_meets_it(
        kind in 0..5, turn in vector(3.0), place in vector(20.0), stretch in vector(0.6),
        mirror: bool, points in prop::collection::vec(vector(1.0), 8..20),
        rays in prop::collection::vec((vector(3.0), vector(1.0)), 40),
    ) {
        let (radius, length) = (0.6, 1.4);
        let hull: Vec<_> = points.iter().copied().map(theirs).collect();
        let (solid, shape) = match kind {
            0 => (Solid::Cuboid(Vec3::new(1.0, 2.0, 0.4)), SharedShape::cuboid(0.5, 1.0, 0.2)),
            1 => (Solid::Capsule { radius, length: 0.0 }, SharedShape::ball(radius)),
            2 => (Solid::Capsule { radius, length }, SharedShape::capsule_y(0.7, radius)),
            3 => (Solid::Cylinder { radius, length }, SharedShape::cylinder(0.7, radius)),
            _ => (Solid::Hull(&points), SharedShape::convex_hull(&hull).unwrap()),
        };
        let scale = (stretch + 1.0) * Vec3::new(if mirror { -1.0 } else { 1.0 }, 1.0, 1.0);
        let transform =
            Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(turn), place);
        let mut builder = GroundBuilder::default();
        builder.add(solid, transform, 1).unwrap();
        let ground = builder.build();
        for (from, to) in rays {
            let hit = ground.cast(transform.transform_point3(from), transform.transform_point3(to), 1);
            if shape.contains_local_point(theirs(from)) {
                prop_assert!(hit.is_none(), "a ray from inside passes");
                continue;
            }
            let wanted = shape.cast_local_ray(&Ray::new(theirs(from), theirs(to - from)), 1.0, true);
            let depth = |point: Vec3| shape.distance_to_local_point(theirs(point), true);
            match (hit, wanted) {
                (Some(hit), wanted) => {
                    let own = |point: Vec3| transform.inverse().transform_point3(point);
                    prop_assert!(depth(own(hit.point)) < 2e-3, "it is on the solid");
                    prop_assert!(depth(own(hit.point + hit.normal * 0.1)) > 0.05, "it faces out");
                    let gap = wanted.map(|share| from.lerp(to, share).distance(own(hit.point)));
                    prop_assert!(gap.is_none_or(|gap| gap < 0.02), "{gap:?} from parry's point");
                }
                (None, wanted) => prop_assert!(wanted.is_none(), "it is missed"),
            }
        }
    }

    #[test]
    fn any_numbers_are_baked_or_refused(numbers in prop::collection::vec(prop::num::f32::ANY, 24)) {
        let points: Vec<Vec3> = numbers.chunks(3).map(Vec3::from_slice).collect();
        let (radius, length) = (numbers[0], numbers[1]);
        let mut builder = GroundBuilder::default();
        for transform in [Affine3A::IDENTITY, Affine3A::from_cols_slice(&numbers)] {
            for solid in [
                Solid::Cuboid(points[0]),
                Solid::Capsule { radius, length },
                Solid::Cylinder { radius, length },
                Solid::Hull(&points),
                Solid::Hull(&[points[0]; 5]),
                Solid::Mesh { corners: &points, two_sided: true },
                Solid::Heights { heights: &numbers, width: 4 },
                Solid::Heights { heights: &numbers, width: 0 },
                Solid::HalfSpace { normal: points[0], distance: length },
            ] {
                let _ = builder.add(solid, transform, 1);
            }
        }
        let ground = builder.build();
        for to in points {
            let hit = ground.cast(Vec3::ONE, to, 1);
            prop_assert!(hit.is_none_or(|hit| (hit.point + hit.normal).is_finite()));
        }
    }
}

#[test]
fn no_ray_slips_through_the_seams_of_a_mesh() {
    let ground = hills(40);
    for step in 0..30_000 {
        let (x, z, along) = ((step % 37 - 18) as f32, (step % 31 - 15) as f32, step as f32 / 3e4);
        let seam = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X - Vec3::Z][step as usize % 4];
        let over = 2.0 * (Vec3::new(x, 0.0, z) + seam * along);
        let hit = ground.cast(over + Vec3::Y * 5.0, over - Vec3::Y * 5.0, 1).unwrap();
        let slant = Vec3::new(0.3, 1.0, along - 0.5);
        assert!(ground.cast(hit.point + slant, hit.point - slant, 1).is_some());
    }
}

#[test]
fn layers_sides_holes_and_endless_planes_count() {
    let corners =
        [Vec3::new(-1.0, 0.0, -1.0), Vec3::new(3.0, 0.0, -1.0), Vec3::new(-1.0, 0.0, 3.0)];
    let mut builder = GroundBuilder::default();
    let solids = [
        Solid::HalfSpace { normal: Vec3::Y, distance: 0.0 },
        Solid::Mesh { corners: &corners, two_sided: false },
        Solid::Mesh { corners: &corners, two_sided: true },
        Solid::Heights { heights: &[0.0, f32::NAN, 0.0, 0.0], width: 2 },
    ];
    for (index, solid) in solids.into_iter().enumerate() {
        builder.add(solid, Affine3A::from_translation(Vec3::Y * index as f32), 1 << index).unwrap();
    }
    let ground = builder.build();
    let height =
        |from: f32, mask| Some(ground.cast(Vec3::Y * from, Vec3::Y * -from, mask)?.point.y);
    assert_eq!(
        [1, 3, 15, 8].map(|mask| height(8.0, mask)),
        [Some(0.0), Some(1.0), Some(2.0), None]
    );
    assert_eq!([3, 15].map(|mask| height(-8.0, mask)), [None, Some(2.0)]);
}

#[test]
fn too_many_triangles_are_refused() {
    let corners = Vec3::AXES.repeat(MAX_TRIANGLES + 1);
    let solid = Solid::Mesh { corners: &corners, two_sided: false };
    let mut builder = GroundBuilder::default();
    assert_eq!(builder.add(solid, Affine3A::IDENTITY, 1), Err(GroundError::TooLarge));
    assert!(builder.build().is_empty());
}

#[test]
fn creatures_are_scattered_by_area_and_never_buried() {
    let mut room = room(10.0);
    let block = Affine3A::from_translation(Vec3::new(5.0, -10.0, 0.0));
    room.add(Solid::Cuboid(Vec3::new(10.5, 8.0, 21.0)), block, 1).unwrap();
    let mut swarm = Swarm::new(breed(4), room.build());
    populate(&mut swarm, 6000, Vec3::splat(10.01), (0.2, 0.2));
    let share = |test: fn(Vec3) -> bool| {
        swarm.placements().filter(|(root, _)| test(root.position)).count() as f32 / 6000.0
    };
    assert_eq!(share(|at| at.x > -0.24 && at.y < -6.01), 0.0, "inside the block");
    assert_eq!(share(|at| at.abs().max_element() > 10.001), 0.0, "outside the room");
    // Of 2,318 m² in all.
    assert!((share(|at| at.y > 9.999) - 400.0 / 2318.0).abs() < 0.02);
    assert!((share(|at| (at.y + 6.0).abs() < 1e-3) - 205.0 / 2318.0).abs() < 0.02);

    let in_the_air = Affine3A::IDENTITY;
    let place = Scatter::new(0).place(swarm.ground(), swarm.build(), &in_the_air, 1.0, Vec3::ZERO);
    assert_eq!(place, None);
}
