//! Surface maps: lengths against exact unfoldings, regions, and the stored form.

use crate::revival::revive_map;
use crate::{altered, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::base::workers::Workers;
use skitter_motion::world::Bounds;
use skitter_motion::world::baked::{GroundBuilder, Solid};
use skitter_motion::world::nav::{
    BakeProgress, CostVolume, Costs, Graph, IMPASSABLE, Leaps, Search, SurfaceMap, Surfaces,
};
use std::sync::Arc;

const RADIUS: f32 = 0.25;

/// Each box is its size and its place.
fn bake_into(surfaces: &mut Surfaces, boxes: &[(Vec3, Affine3A)], changed: Bounds) {
    let mut level = GroundBuilder::default();
    boxes.iter().for_each(|&(size, place)| level.add(Solid::Cuboid(size), place, 1).unwrap());
    surfaces
        .bake(&level, Bounds::EVERYWHERE, changed, &BakeProgress::default(), &Workers::default())
        .unwrap();
}

#[test]
fn a_floor_is_mapped_at_any_height() {
    let count = |top: f32| {
        let mut surfaces = Surfaces::new(0.375, 0.25);
        let slab = (Vec3::new(9.0, 1.0, 9.0), Affine3A::from_translation(Vec3::Y * (top - 0.5)));
        bake_into(&mut surfaces, &[slab], Bounds::EVERYWHERE);
        surfaces.samples(usize::MAX).filter(|(_, normal)| normal.y > 0.99).count()
    };
    for step in -20..20 {
        assert!(count(step as f32 * 2e-5) > 1000, "at step {step}");
    }
}

#[test]
fn a_change_outside_the_bounds_leaves_the_map_alone() {
    let (level, progress) = (crate::swarm_kit::room(3.0), BakeProgress::default());
    let bounds = Bounds::around(Vec3::ZERO, Vec3::splat(5.0));
    let mut surfaces = Surfaces::new(0.5, 0.5);
    surfaces.bake(&level, bounds, Bounds::EVERYWHERE, &progress, &Workers::default()).unwrap();
    let whole = surfaces.clone();
    let far = Bounds::around(Vec3::X * 100.0, Vec3::ONE);
    surfaces.bake(&level, bounds, far, &progress, &Workers::default()).unwrap();
    assert!(!whole.is_empty() && surfaces == whole);
}

fn bake(boxes: &[(Vec3, Affine3A)]) -> Surfaces {
    let mut surfaces = Surfaces::new(RADIUS, 0.75 * RADIUS);
    bake_into(&mut surfaces, boxes, Bounds::EVERYWHERE);
    surfaces
}

/// The shortest line over a box from `from`, on the last of `faces`, to `to` on the face `last`.
/// `fold` lays that face into the plane of the first, and `edges` have been crossed on the way.
fn unfold(
    half: Vec3,
    (from, to, last): (Vec3, Vec3, Vec3),
    faces: &[Vec3],
    fold: Affine3A,
    edges: &[[Vec3; 2]],
) -> f32 {
    let face = faces[faces.len() - 1];
    if face == last {
        let end = fold.transform_point3(to);
        let side = |point: Vec3| (end - from).cross(point - from).dot(faces[0]);
        return if edges.iter().all(|&[a, b]| side(a) * side(b) <= 0.0) {
            from.distance(end)
        } else {
            f32::INFINITY
        };
    }
    let onward = Vec3::AXES
        .into_iter()
        .flat_map(|it| [it, -it])
        .filter(|it| it.dot(face) == 0.0 && !faces.contains(it));
    let lengths = onward.map(|next| {
        let (middle, along) = ((face + next) * half, face.cross(next) * half);
        let edge = [middle - along, middle + along].map(|end| fold.transform_point3(end));
        let turn = Affine3A::from_rotation_translation(Quat::from_rotation_arc(next, face), middle)
            * Affine3A::from_translation(-middle);
        unfold(
            half,
            (from, to, last),
            &[faces, &[next]].concat(),
            fold * turn,
            &[edges, &[edge]].concat(),
        )
    });
    lengths.fold(f32::INFINITY, f32::min)
}

/// A face's normal, and a point on it in half sizes.
fn on_a_face() -> impl Strategy<Value = (Vec3, Vec3)> {
    (0..3usize, any::<bool>(), [-0.8..0.8f32, -0.8..0.8, -0.8..0.8]).prop_map(
        |(axis, is_low, at)| {
            let normal = Vec3::AXES[axis] * if is_low { -1.0 } else { 1.0 };
            (normal, Vec3::from(at) * (1.0 - normal.abs()) + normal)
        },
    )
}

fn within(low: f32, high: f32) -> impl Strategy<Value = Vec3> {
    [low..high, low..high, low..high].prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn paths_over_a_box_and_inside_one_are_within_5_percent_of_the_unfolding(
        half in within(1.5, 4.0), turn in within(-2.0, 2.0), is_room: bool,
        ends in prop::array::uniform8((on_a_face(), on_a_face())),
    ) {
        let place = Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), turn);
        let walls = Vec3::AXES.into_iter().flat_map(|it| [it, -it]).map(|out| {
            (2.0 * (half + 1.0) * (1.0 - out.abs()) + out.abs(), place * Affine3A::from_translation(out * (half + 0.5)))
        });
        let surfaces = bake(&if is_room { walls.collect() } else { vec![(2.0 * half, place)] });
        let graph = Graph::new(&surfaces, &Leaps::default(), &Workers::default());
        let map = SurfaceMap::new(graph.into(), &Costs::default());
        for ((first, from), (last, to)) in ends {
            let exact = unfold(half, (from * half, to * half, last), &[first], Affine3A::IDENTITY, &[]);
            let [from, to] = [from, to].map(|it| place.transform_point3(it * half));
            let path = Search::default().path(&map, from, Vec3::ZERO, to).unwrap();
            let line = path.polyline();
            let length: f32 = line.windows(2).map(|it| it[0].point.distance(it[1].point)).sum();
            prop_assert!(path.is_complete);
            prop_assert!((0.98 * exact..1.05 * exact + 1e-3).contains(&(length + 1e-4)), "{length} for {exact}");
            for pair in line.windows(2) {
                let middle = place.inverse().transform_point3(pair[0].point.midpoint(pair[1].point));
                let off = (middle.abs() - half).max_element().abs();
                prop_assert!(off < 0.4 * RADIUS, "{off} off the surface");
            }
        }
    }

    #[test]
    fn a_path_ends_at_a_closed_strip_whether_or_not_the_map_was_prepared(
        from in within(-4.0, 4.0), to in within(-4.0, 4.0),
    ) {
        let surfaces = bake(&[(Vec3::new(9.0, 1.0, 9.0), Affine3A::IDENTITY)]);
        let graph = Arc::new(Graph::new(&surfaces, &Leaps::default(), &Workers::default()));
        let bounds = Bounds::around(Vec3::ZERO, Vec3::new(0.5, 9.0, 9.0));
        let costs = Costs { volumes: vec![CostVolume { bounds, cost: IMPASSABLE }], ..Costs::default() };
        let on_top = |point: Vec3| point.with_x(point.x + 0.6f32.copysign(point.x)).clamp_length_max(4.4).with_y(0.5);
        let [from, to] = [from, to].map(|point| on_top(point.with_y(0.0)));
        let map = SurfaceMap::new(graph.clone(), &costs);
        let path = Search::default().path(&map, from, Vec3::Y, to).unwrap();
        let is_across = from.x * to.x < 0.0;
        prop_assert_eq!(path.is_complete, !is_across);
        let nearest = if is_across { to.with_x(0.5f32.copysign(from.x)) } else { to };
        prop_assert!(path.waypoints.last().unwrap().point.distance(nearest) < 2.0 * RADIUS);

        let prepared = SurfaceMap::new(graph, &costs);
        prepared.prepare(&Workers::default());
        let again = Search::default().path(&prepared, from, Vec3::Y, to).unwrap();
        prop_assert!(again.waypoints.iter().map(|it| it.point).eq(path.waypoints.iter().map(|it| it.point)));
    }

    #[test]
    fn a_region_that_is_baked_again_is_as_a_whole_bake(at in within(-3.0, 3.0), size in within(0.2, 2.0)) {
        let boxes = [(Vec3::new(9.0, 1.0, 9.0), Affine3A::IDENTITY), (size, Affine3A::from_translation(at))];
        let (mut surfaces, region) = (bake(&boxes[..1]), Bounds::around(at, 0.5 * size));
        bake_into(&mut surfaces, &boxes, region);
        prop_assert!(surfaces == bake(&boxes));
        bake_into(&mut surfaces, &boxes[..1], region);
        prop_assert!(surfaces == bake(&boxes[..1]));
    }

    #[test]
    fn altered_bytes_are_refused_or_give_a_map_that_can_be_searched(changes in prop::collection::vec(any::<(u16, u8)>(), 1..4)) {
        let surfaces = bake(&[(Vec3::splat(0.5), Affine3A::IDENTITY)]);
        revive_map(&altered(surfaces.to_bytes(), &changes));
        prop_assert!(Surfaces::from_bytes(&surfaces.to_bytes()) == Ok(surfaces));
    }
}
