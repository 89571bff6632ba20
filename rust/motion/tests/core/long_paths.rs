//! Paths through many rooms, which the patches of a map guide.

use glam::{Affine3A, Vec3};

use skitter_motion::base::workers::Workers;
use skitter_motion::crowd::Scatter;
use skitter_motion::world::Bounds;
use skitter_motion::world::baked::{GroundBuilder, Solid};
use skitter_motion::world::nav::{
    BakeProgress, CostVolume, Costs, FlowField, Graph, IMPASSABLE, Leaps, Path, Search, SlopeCosts,
    SurfaceMap, Surfaces,
};
use std::sync::Arc;

const ROOM: f32 = 8.0;
const HEIGHT: f32 = 3.5;
const WALL: f32 = 0.4;
const DOOR: f32 = 2.2;

/// A square of rooms under one roof, each with a pillar and a door to each neighbour.
fn rooms(across: usize, has_roof: bool) -> Arc<Graph> {
    let mut level = GroundBuilder::default();
    let mut add = |low: Vec3, size: Vec3| {
        level.add(Solid::Cuboid(size), Affine3A::from_translation(low + 0.5 * size), 1).unwrap();
    };
    let mut random = Scatter::new(1);
    let side = across as f32 * ROOM + WALL;
    add(Vec3::NEG_Y * WALL, Vec3::new(side, WALL, side));
    if has_roof {
        add(Vec3::Y * HEIGHT, Vec3::new(side, WALL, side));
    }
    for line in 0..=across {
        for room in 0..across {
            let start = room as f32 * ROOM;
            let at = line as f32 * ROOM;
            for is_mirrored in [false, true] {
                let door = start + random.between(1.0, ROOM - DOOR - 1.0);
                let lintel = if line == 0 || line == across { 0.0 } else { 2.4 };
                let after = door + DOOR;
                for [from, to, bottom] in
                    [[start, door, 0.0], [door, after, lintel], [after, start + ROOM, 0.0]]
                {
                    let turn =
                        |it: Vec3| if is_mirrored { Vec3::new(it.z, it.y, it.x) } else { it };
                    let size = Vec3::new(to - from, HEIGHT - bottom, WALL);
                    add(turn(Vec3::new(from, bottom, at)), turn(size));
                }
            }
            if line < across {
                add(Vec3::new(at + 3.6, 0.0, start + 3.6), Vec3::new(1.0, HEIGHT, 1.0));
            }
        }
    }
    let mut surfaces = Surfaces::new(0.5, 0.375);
    let workers = Workers::default();
    let all = Bounds::EVERYWHERE;
    surfaces.bake(&level, all, all, &BakeProgress::default(), &workers).unwrap();
    Graph::new(&surfaces, &Leaps::default(), &workers).into()
}

fn on_the_floor(across: usize, random: &mut Scatter) -> Vec3 {
    let mut corner = || random.between(0.0, across as f32).floor() * ROOM;
    let corner = Vec3::new(corner(), 0.0, corner());
    corner + Vec3::new(random.between(1.5, 7.0), 0.0, random.between(1.5, 2.5))
}

fn length(path: &Path) -> f32 {
    path.polyline().windows(2).map(|pair| pair[0].point.distance(pair[1].point)).sum()
}

fn points(path: &Path) -> Vec<Vec3> {
    path.waypoints.iter().map(|waypoint| waypoint.point).collect()
}

#[test]
fn long_paths_are_nearly_the_shortest_and_flood_no_rooms() {
    let across = 8;
    let map = Arc::new(SurfaceMap::new(rooms(across, false), &Costs::default()));
    let mut random = Scatter::new(2);
    let mut search = Search::default();
    let mut found = 0.0;
    let mut shortest = 0.0;
    for _ in 0..8 {
        let goal = on_the_floor(across, &mut random);
        let mut field = FlowField::default();
        field.advance(&map, [goal].into_iter(), usize::MAX);
        for _ in 0..25 {
            let start = on_the_floor(across, &mut random);
            let path = search.path(&map, start, Vec3::Y, goal).unwrap();
            let least = field.at(start, Vec3::Y).unwrap().cost;
            assert!(path.is_complete);
            assert!(length(&path) < 1.06 * least + 1.0, "{} for {least}", length(&path));
            found += length(&path);
            shortest += least;
        }
    }
    // The field's costs run along the grid, and a search of all nodes finds 0.94 of them.
    assert!(found < 0.97 * shortest, "{found} for {shortest}");
    // Straightening counts for 32 in each metre, and a search that floods the rooms for over 50 more.
    assert!((search.work() as f32) < 55.0 * shortest, "{} nodes", search.work());
}

#[test]
fn a_map_whose_costs_have_changed_is_as_one_that_was_made_with_them() {
    let across = 4;
    let graph = rooms(across, true);
    let mut random = Scatter::new(3);
    let mut costs = Costs::default();
    let mut changed = SurfaceMap::new(graph.clone(), &costs);
    let mut search = Search::default();
    let mut failures = 0;
    for round in 0..12 {
        let half_size = Vec3::new(random.between(0.5, 3.0), 9.0, random.between(3.0, 40.0));
        let bounds = Bounds::around(on_the_floor(across, &mut random), half_size);
        costs.volumes.push(CostVolume { bounds, cost: [IMPASSABLE, 5.0, 0.5][round % 3] });
        if round > 2 {
            costs.volumes.remove(0);
        }
        costs.max_drop = (round % 2) as f32 * HEIGHT;
        changed = changed.with_costs(&costs);
        let fresh = SurfaceMap::new(graph.clone(), &costs);
        for _ in 0..6 {
            let from = on_the_floor(across, &mut random).with_y(HEIGHT - 0.1);
            let to = on_the_floor(across, &mut random);
            let [ours, theirs] =
                [&changed, &fresh].map(|map| search.path(map, from, Vec3::ZERO, to).unwrap());
            assert_eq!(points(&ours), points(&theirs), "in round {round}");
            failures += usize::from(!ours.is_complete);
        }
    }
    assert!((1..60).contains(&failures), "{failures} paths were cut off");
}

#[test]
fn a_drop_is_taken_only_if_it_is_short_enough() {
    let map = SurfaceMap::new(rooms(3, true), &Costs::default());
    let from = Vec3::new(2.5, HEIGHT - 0.1, 2.5);
    for to in [Vec3::new(2.5, 0.0, 2.5), Vec3::new(18.0, 0.0, 18.0)] {
        let drops = |max_drop: f32| {
            let slopes = SlopeCosts { floor: 1.0, wall: IMPASSABLE, ceiling: 1.0 };
            let map = map.with_costs(&Costs { max_drop, slopes, ..Costs::default() });
            let path = Search::default().path(&map, from, Vec3::NEG_Y, to).unwrap();
            path.is_complete && path.waypoints.iter().any(|waypoint| waypoint.leap.is_some())
        };
        assert!(drops(HEIGHT) && !drops(1.0) && !drops(0.0));
    }
}
