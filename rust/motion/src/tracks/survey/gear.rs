//! Finds one side's wheels and tread.

use super::stance::Footprint;
use super::{Model, tread};
use crate::tracks::{MAX_WHEELS, RestLoop};
use glam::{Affine3A, IVec3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// How far from its track's centre line a part of the running gear reaches, in that track's widths.
const BAND: f32 = 1.3;
/// How far a wheel is from a circle at most, and its least radius in track lengths.
const ROUND: (f32, f32) = (0.13, 0.012);
/// The fewest links, and the longest in track lengths.
const LINKS: (usize, f32) = (8, 0.3);
/// Corners within this many track lengths of each other are one.
const WELD: f32 = 1e-4;

#[derive(Clone, Debug, Default)]
pub struct Side {
    /// The track's centre line.
    pub x: f32,
    /// Parts.
    pub wheels: Vec<usize>,
    /// The centre and the facets of each wheel that is no part of its own.
    pub merged_wheels: Vec<(Vec3, Vec<usize>)>,
    pub tread: Tread,
}

#[derive(Clone, Debug, Default)]
pub enum Tread {
    #[default]
    Missing,
    /// It is a filled shape, or its links do not close.
    Rigid,
    /// Its links are these bones.
    Bones(Vec<usize>),
    /// This surface is the tread alone, with even UVs. Its ground run is skinned to `bones`.
    Scrolling { surface: usize, bones: Vec<usize> },
    /// These facets can be run round this line of (z, y), once they are skinned to it.
    Loose { facets: Vec<usize>, line: Vec<Vec2> },
}

impl Side {
    pub(super) fn tread_doubt(&self) -> Option<&'static str> {
        match self.tread {
            Tread::Missing => Some("no tread could be told from the hull, so none runs"),
            Tread::Rigid => {
                Some("its treads are solid, or do not close into a loop, so they do not run")
            }
            _ => None,
        }
    }
}

/// `side` is 0 for the left.
pub(super) fn find(model: &Model, print: &Footprint, side: usize) -> Side {
    let (x, reach) =
        ((side as f32 - 0.5) * print.gauge, (BAND * print.widths[side]).min(0.45 * print.gauge));
    let is_beside = |facets: &[usize]| {
        !facets.is_empty() && model.corners(facets).all(|it| (it.x - x).abs() < reach)
    };
    let parts = (0..model.parts.len()).filter(|&part| is_beside(&model.owned[part]));
    let (mut wheels, others): (Vec<usize>, Vec<usize>) =
        parts.partition(|&part| circle(model, &model.owned[part], print).is_some());
    let is_small = |&part: &usize| {
        let [low, high] = model.bounds(&model.owned[part]);
        model.parts[part].is_bone && high.z - low.z < LINKS.1 * print.length
    };
    let bones: Vec<usize> = others.into_iter().filter(is_small).collect();
    let links = link_loop(model, &bones, print);
    let is_taken = |part: usize| wheels.contains(&part) || links.is_some() && bones.contains(&part);
    let mut pieces = pieces_of(model, print, |facet| !is_taken(model.facets[facet].part));
    pieces.retain(|piece| is_beside(piece));
    let mut merged_wheels = take_wheels(model, print, &mut pieces);
    let (tread, top) = match links {
        Some(links) => (Tread::Bones(bones), links.bounds()[1].y),
        None => tread::find(model, print, &pieces, bones),
    };
    // Spares and lamps are round too.
    wheels.retain(|&part| model.centroid(&model.owned[part]).y < top);
    merged_wheels.retain(|wheel| wheel.0.y < top);
    wheels.truncate(MAX_WHEELS);
    merged_wheels.truncate(MAX_WHEELS - wheels.len());
    Side { x, wheels, merged_wheels, tread }
}

/// The loop of these bones, if they make one that stands on the ground.
fn link_loop(model: &Model, bones: &[usize], print: &Footprint) -> Option<RestLoop> {
    let link = |&part: &usize| (model.centroid(&model.owned[part]), model.parts[part].rest);
    let links: Vec<(Vec3, Affine3A)> = bones.iter().map(link).collect();
    let is_down = bones.iter().any(|&part| model.bounds(&model.owned[part])[0].y < print.sole);
    RestLoop::fit(&links).filter(|_| is_down && links.len() >= LINKS.0)
}

/// The centre and the radius of facets that are round from the side.
fn circle(model: &Model, facets: &[usize], print: &Footprint) -> Option<(Vec3, f32)> {
    let [low, high] = model.bounds(facets);
    let (centre, half) = (low.midpoint(high), 0.5 * (high - low));
    let radius = model.corners(facets).map(|it| it.zy().distance(centre.zy())).fold(0.0, f32::max);
    (radius < (1.0 + ROUND.0) * half.y.min(half.z) && radius > ROUND.1 * print.length)
        .then_some((centre, radius))
}

/// Takes each round piece out of `pieces`, with the hubs and bolts that are within its rim.
fn take_wheels(
    model: &Model,
    print: &Footprint,
    pieces: &mut Vec<Vec<usize>>,
) -> Vec<(Vec3, Vec<usize>)> {
    let mut circles: Vec<(Vec3, f32)> =
        pieces.iter().filter_map(|piece| circle(model, piece, print)).collect();
    circles.sort_by(|a, b| b.1.total_cmp(&a.1));
    let wheels = circles.into_iter().map(|(centre, radius)| {
        let is_within = |piece: &mut Vec<usize>| {
            model.corners(piece).all(|it| it.zy().distance(centre.zy()) < 1.01 * radius)
        };
        (centre, pieces.extract_if(.., is_within).flatten().collect::<Vec<_>>())
    });
    wheels.filter(|wheel| !wheel.1.is_empty()).collect()
}

/// The facets that are `wanted`, in groups that hang together within one mesh's surface.
fn pieces_of(model: &Model, print: &Footprint, wanted: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let mut leaders: Vec<usize> = (0..model.facets.len()).collect();
    let leader = |leaders: &mut [usize], mut facet: usize| {
        while leaders[facet] != facet {
            leaders[facet] = leaders[leaders[facet]];
            facet = leaders[facet];
        }
        facet
    };
    let mut first_at = FxHashMap::<(usize, IVec3), usize>::default();
    for (index, facet) in model.facets.iter().enumerate().filter(|it| wanted(it.0)) {
        for corner in facet.corners {
            let other = *first_at
                .entry((facet.surface, (corner / (WELD * print.length)).round().as_ivec3()))
                .or_insert(index);
            let [own, other] = [index, other].map(|it| leader(&mut leaders, it));
            leaders[own] = other;
        }
    }
    let mut pieces = vec![Vec::new(); leaders.len()];
    (0..leaders.len())
        .filter(|&it| wanted(it))
        .for_each(|facet| pieces[leader(&mut leaders, facet)].push(facet));
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
