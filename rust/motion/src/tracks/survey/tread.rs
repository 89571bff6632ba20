//! Finds a tread that has no bones for its links, and chooses how it is to run.

use super::gear::Tread;
use super::stance::Footprint;
use super::{Facet, Model};
use crate::tracks::rest_loop::evenly;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

/// Points on the line that a loose tread is skinned to.
const LINKS: usize = 64;
/// A tread is at least this tall, in track lengths.
const LEAST_HEIGHT: f32 = 0.05;
/// Cleats and horns are within this share of its height from its outline.
const THICKEST: f32 = 0.22;
/// A tread is solid if its two sides each fill this share of its outline.
const FILLED: f32 = 0.65;
/// UVs are even if their rate is within this share of the mean, over this share of the area.
const EVEN: (f32, f32) = (0.1, 0.9);

/// `pieces` are all that lie along this track, but for wheels. Also returns the height of its top.
pub(super) fn find(
    model: &Model,
    print: &Footprint,
    pieces: &[Vec<usize>],
    bones: Vec<usize>,
) -> (Tread, f32) {
    // It is what touches the ground: one band, or links that are all alike.
    let down: Vec<_> = pieces
        .iter()
        .filter(|it| model.bounds(it)[0].y < print.sole)
        .map(|it| (it.len(), model.area(it)))
        .collect();
    let is_alike = |piece: &&Vec<usize>| {
        down.iter().any(|&(count, area)| {
            piece.len() == count && (model.area(piece) - area).abs() <= 0.2 * area
        })
    };
    let main: Vec<usize> = pieces.iter().filter(is_alike).flatten().copied().collect();
    let [low, high] = model.bounds(&main);
    if main.is_empty() || high.y - low.y < LEAST_HEIGHT * print.length {
        return (Tread::Missing, 0.5 * print.length);
    }
    let line = outline(model, &main);
    let is_on_it = |piece: &&Vec<usize>| {
        let is_near = |it: Vec3| {
            it.y <= high.y + print.sole && nearest(&line, it.zy()).1 < THICKEST * (high.y - low.y)
        };
        let [from, to] = model.bounds(piece);
        is_alike(piece) || to.z - from.z < 0.1 * print.length && model.corners(piece).all(is_near)
    };
    let facets: Vec<usize> = pieces.iter().filter(is_on_it).flatten().copied().collect();
    let surface = model.facets[facets[0]].surface;
    let is_alone = facets.iter().all(|&it| model.facets[it].surface == surface)
        && model.facets.iter().filter(|it| it.surface == surface).count() == facets.len();
    let inside: f32 = (0..LINKS).map(|it| 0.5 * line[it].perp_dot(line[(it + 1) % LINKS])).sum();
    let sides: f32 = main.iter().map(|&it| model.facets[it].normal().x.abs()).sum();
    let tread = if is_alone && has_even_uvs(model, &facets, &line) {
        Tread::Scrolling { surface, bones }
    } else if sides > 2.0 * FILLED * inside {
        Tread::Rigid
    } else {
        Tread::Loose { facets, line }
    };
    (tread, high.y)
}

/// Even steps round the facets as seen from the side, anticlockwise. It sinks in where the top run sags.
fn outline(model: &Model, facets: &[usize]) -> Vec<Vec2> {
    let farthest = |step: u16| {
        let way = Vec2::from_angle(f32::from(step) * TAU / 180.0);
        model.corners(facets).map(|it| it.zy()).max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))
    };
    let mut taut: Vec<(Vec2, f32)> = Vec::new();
    for point in (0..180).chain([0]).filter_map(farthest) {
        taut.push((point, taut.last().map_or(0.0, |last| last.1 + last.0.distance(point))));
    }
    let line = evenly(&taut, LINKS);
    let sag = |point: &Vec2| {
        let edges = facets.iter().flat_map(|&it| {
            [0, 1, 2].map(|at| [at, (at + 1) % 3].map(|end| model.facets[it].corners[end].zy()))
        });
        edges.map(|edge| on_edge(edge, *point).1).fold(f32::MAX, f32::min)
    };
    let sags: Vec<f32> = line.iter().map(sag).collect();
    let lowered = |at: usize| {
        let is_on_top = (line[(at + 1) % LINKS] - line[at]).normalize_or_zero().x < -0.7;
        // A gap between two cleats is no sag.
        let sag = [LINKS - 1, 0, 1]
            .map(|on| sags[(at + on) % LINKS])
            .into_iter()
            .fold(f32::MAX, f32::min);
        line[at] - Vec2::Y * if is_on_top { sag } else { 0.0 }
    };
    (0..LINKS).map(lowered).collect()
}

/// The share of the way along an edge that is nearest to a point, and the distance from there.
fn on_edge([from, to]: [Vec2; 2], point: Vec2) -> (f32, f32) {
    let share =
        ((point - from).dot(to - from) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0);
    (share, from.lerp(to, share).distance(point))
}

/// The place on a closed line that is nearest to a point, counted in its points, and the distance from there.
pub fn nearest(line: &[Vec2], point: Vec2) -> (f32, f32) {
    let places = (0..line.len()).map(|at| {
        let (share, gap) = on_edge([line[at], line[(at + 1) % line.len()]], point);
        (at as f32 + share, gap)
    });
    places.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// Whether they grow at one rate all round, through at least a whole repeat. Less would be part of an atlas.
fn has_even_uvs(model: &Model, facets: &[usize], line: &[Vec2]) -> bool {
    let rate = |facet: &Facet| {
        let at = nearest(line, facet.centre().zy()).0 as usize % LINKS;
        let way = (line[(at + 1) % LINKS] - line[at]).normalize_or_zero();
        let ([a, b, c], [u, v, w], normal) = (facet.corners, facet.uvs, facet.normal());
        let way = Vec3::new(0.0, way.y, way.x);
        let slope = |edge: Vec3| normal.cross(edge).dot(way) / (2.0 * normal.length_squared());
        let is_face = normal.normalize_or_zero().cross(way).x.abs() > 0.9;
        is_face.then(|| ((v - u) * slope(a - c) + (w - u) * slope(b - a), facet.area()))
    };
    let rates: Vec<(Vec2, f32)> = facets.iter().filter_map(|&it| rate(&model.facets[it])).collect();
    let area: f32 = rates.iter().map(|it| it.1).sum();
    let mean = rates.iter().map(|it| it.0 * it.1).sum::<Vec2>() / area;
    let even: f32 =
        rates.iter().filter(|it| it.0.distance(mean) < EVEN.0 * mean.length()).map(|it| it.1).sum();
    let along =
        facets.iter().flat_map(|&it| model.facets[it].uvs).map(|uv| uv[mean.abs().max_position()]);
    even > EVEN.1 * area
        && along.clone().fold(f32::MIN, f32::max) - along.fold(f32::MAX, f32::min) > 0.99
}
