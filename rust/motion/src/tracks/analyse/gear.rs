//! Finds one side's wheels and tread, in the vehicle's space.
//!
//! Parts that are round from the side are wheels, and small bones that lie in a loop are links. What
//! is left is split into connected pieces, to find wheels and a tread that are merged into a mesh.

use super::bounds::centre_of;
use super::footprint::Footprint;
use super::model::VehicleModel;
use super::tread::{self, TreadKind};
use crate::tracks::rest_loop::RestLoop;
use crate::tracks::wheel::MAX_WHEELS;
use glam::{Affine3A, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

struct Tuning {
    /// How far from its track's centre line the running gear reaches, in that track's widths.
    reach: f32,
    /// The most that it reaches, in gauges.
    max_reach: f32,
    /// The fraction by which a wheel may stick out of the circle that fits within its box.
    roundness_tolerance: f32,
    /// The least radius of a wheel, in track lengths.
    min_wheel_radius: f32,
    /// A piece that is within this many radii of a wheel's centre belongs to that wheel.
    wheel_reach: f32,
    /// The fewest bones that make a tread.
    min_links: usize,
    /// The longest link, in track lengths.
    max_link_length: f32,
    /// Corners within this many track lengths of each other are one.
    weld_distance: f32,
}

const TUNING: Tuning = Tuning {
    reach: 1.3,
    max_reach: 0.45,
    roundness_tolerance: 0.13,
    min_wheel_radius: 0.012,
    wheel_reach: 1.01,
    min_links: 8,
    max_link_length: 0.3,
    weld_distance: 1e-4,
};

/// The running gear that was found on one side.
#[derive(Clone, Debug, Default)]
pub struct TrackSide {
    /// The track's centre line.
    pub x: f32,
    /// The parts that are wheels.
    pub wheels: Vec<usize>,
    /// The centre and the facets of each wheel that is not a part of its own.
    pub merged_wheels: Vec<(Vec3, Vec<usize>)>,
    /// How its tread can be made to run.
    pub tread: TreadKind,
}

/// The outline of something that is round from the side.
struct WheelOutline {
    centre: Vec3,
    radius: f32,
}

/// `side` is 0 for the left and 1 for the right.
pub(super) fn find(model: &VehicleModel, footprint: &Footprint, side: usize) -> TrackSide {
    let x = (side as f32 - 0.5) * footprint.gauge;
    let reach = (TUNING.reach * footprint.widths[side]).min(TUNING.max_reach * footprint.gauge);
    let is_on_side = |facets: &[usize]| {
        !facets.is_empty() && model.corners(facets).all(|it| (it.x - x).abs() < reach)
    };

    let mut wheels = Vec::new();
    let mut bones = Vec::new();
    for part in (0..model.parts.len()).filter(|&part| is_on_side(model.facets_of(part))) {
        let facets = model.facets_of(part);
        if wheel_outline(model, facets, footprint).is_some() {
            wheels.push(part);
        } else if model.parts[part].is_bone
            && model.bounds(facets).size().z < TUNING.max_link_length * footprint.length
        {
            bones.push(part);
        }
    }
    let links = link_loop(model, &bones, footprint);

    let is_taken =
        |part: usize| wheels.contains(&part) || (links.is_some() && bones.contains(&part));
    let remaining: Vec<usize> =
        (0..model.facets.len()).filter(|&facet| !is_taken(model.facets[facet].part)).collect();
    let mut pieces = connected_pieces(model, &remaining, TUNING.weld_distance * footprint.length);
    pieces.retain(|piece| is_on_side(piece));
    let mut merged_wheels = take_wheels(model, footprint, &mut pieces);
    let (tread, top) = match links {
        Some(links) => {
            let [_, high] = links.bounds();
            (TreadKind::Bones(bones), high.y)
        }
        None => tread::find(model, footprint, &pieces, bones),
    };

    // Spare wheels and lamps are round too, but they are above the tread.
    wheels.retain(|&part| model.centroid(model.facets_of(part)).y < top);
    merged_wheels.retain(|(centre, _)| centre.y < top);
    wheels.truncate(MAX_WHEELS);
    merged_wheels.truncate(MAX_WHEELS - wheels.len());
    TrackSide { x, wheels, merged_wheels, tread }
}

/// The loop of these bones, if they make one that stands on the ground.
fn link_loop(model: &VehicleModel, bones: &[usize], footprint: &Footprint) -> Option<RestLoop> {
    let touches_ground =
        |&part: &usize| model.bounds(model.facets_of(part)).low.y < footprint.contact_height;
    if bones.len() < TUNING.min_links || !bones.iter().any(touches_ground) {
        return None;
    }
    let link = |&part: &usize| (model.centroid(model.facets_of(part)), model.parts[part].rest);
    let links: Vec<(Vec3, Affine3A)> = bones.iter().map(link).collect();
    RestLoop::fit(&links)
}

/// `None` unless the facets are round from the side, and large enough to be a wheel.
fn wheel_outline(
    model: &VehicleModel,
    facets: &[usize],
    footprint: &Footprint,
) -> Option<WheelOutline> {
    let bounds = model.bounds(facets);
    let centre = centre_of(bounds);
    let half_size = 0.5 * bounds.size();
    let radius = model.corners(facets).map(|it| it.zy().distance(centre.zy())).fold(0.0, f32::max);
    let is_round = radius < (1.0 + TUNING.roundness_tolerance) * half_size.y.min(half_size.z);
    let is_large = radius > TUNING.min_wheel_radius * footprint.length;
    (is_round && is_large).then_some(WheelOutline { centre, radius })
}

/// Takes each round piece out of `pieces`, with the hubs and bolts that are within its rim.
/// Returns the centre and the facets of each wheel, largest first.
fn take_wheels(
    model: &VehicleModel,
    footprint: &Footprint,
    pieces: &mut Vec<Vec<usize>>,
) -> Vec<(Vec3, Vec<usize>)> {
    let mut outlines: Vec<WheelOutline> =
        pieces.iter().filter_map(|piece| wheel_outline(model, piece, footprint)).collect();
    outlines.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    let mut wheels = Vec::new();
    for WheelOutline { centre, radius } in outlines {
        let is_within =
            |corner: Vec3| corner.zy().distance(centre.zy()) < TUNING.wheel_reach * radius;
        let taken = pieces.extract_if(.., |piece| model.corners(piece).all(is_within));
        let facets: Vec<usize> = taken.flatten().collect();
        // A hub has already gone with its wheel.
        if !facets.is_empty() {
            wheels.push((centre, facets));
        }
    }
    wheels
}

/// Groups the facets that are joined by their corners within one mesh's surface, by union–find.
fn connected_pieces(model: &VehicleModel, facets: &[usize], weld_distance: f32) -> Vec<Vec<usize>> {
    let mut parents: Vec<usize> = (0..model.facets.len()).collect();
    // The first facet of each surface that has a corner in each cell of a grid.
    let mut first_facets = FxHashMap::<(usize, IVec3), usize>::default();
    for &index in facets {
        let facet = &model.facets[index];
        for corner in facet.corners {
            let cell = (corner / weld_distance).round().as_ivec3();
            let neighbour = *first_facets.entry((facet.surface, cell)).or_insert(index);
            let own_root = find_root(&mut parents, index);
            parents[own_root] = find_root(&mut parents, neighbour);
        }
    }
    let mut pieces = vec![Vec::new(); parents.len()];
    for &facet in facets {
        pieces[find_root(&mut parents, facet)].push(facet);
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The facet that stands for this one's group. The path to it is halved on the way.
fn find_root(parents: &mut [usize], mut facet: usize) -> usize {
    while parents[facet] != facet {
        parents[facet] = parents[parents[facet]];
        facet = parents[facet];
    }
    facet
}
