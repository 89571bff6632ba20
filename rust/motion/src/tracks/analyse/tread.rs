//! Finds a tread that has no bones for its links, and chooses how it is to run.
//!
//! Scrolling its texture is cheapest, so that is chosen wherever the UVs allow it. Any other tread
//! can be skinned to new bones along its outline, unless it is a solid block. Lines are (z, y) in the
//! vehicle's space.

use super::footprint::Footprint;
use super::model::{Facet, VehicleModel};
use crate::tracks::polyline::{nearest_on_loop, nearest_on_segment, push_point, resample};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

/// Points on the line that a loose tread is skinned to.
const LINKS: usize = 64;

struct Tuning {
    /// Two pieces are alike if they have as many facets, and their areas are within this fraction.
    area_tolerance: f32,
    /// The least height of a tread, in track lengths.
    min_height: f32,
    /// The height below which wheels are looked for if there is no tread, in track lengths.
    default_height: f32,
    /// Cleats and guide horns are within this fraction of the tread's height from its outline.
    max_cleat_distance: f32,
    /// The longest of those, in track lengths.
    max_cleat_length: f32,
    /// A tread is solid if its two sides each fill this fraction of its outline.
    solid_fraction: f32,
    /// The number of directions in which its convex hull is sampled.
    hull_directions: u16,
    /// The outline is on the top run where it heads forward by more than this cosine.
    top_run_cosine: f32,
    /// A facet is on the tread's inner or outer face if its normal is within this cosine of the
    /// outline's.
    face_cosine: f32,
    /// A facet's UV rate is even if it is within this fraction of the mean.
    uv_rate_tolerance: f32,
    /// The fraction of the faces' area whose rate must be even.
    min_even_fraction: f32,
    /// The least range of the UVs, in repeats. Less would be part of an atlas, which cannot scroll.
    min_uv_range: f32,
}

const TUNING: Tuning = Tuning {
    area_tolerance: 0.2,
    min_height: 0.05,
    default_height: 0.5,
    max_cleat_distance: 0.22,
    max_cleat_length: 0.1,
    solid_fraction: 0.65,
    hull_directions: 180,
    top_run_cosine: 0.7,
    face_cosine: 0.9,
    uv_rate_tolerance: 0.1,
    min_even_fraction: 0.9,
    min_uv_range: 0.99,
};

/// How a tread can be made to run.
#[derive(Clone, Debug, Default)]
pub enum TreadKind {
    /// None was found.
    #[default]
    Missing,
    /// It is a filled shape, or its links do not close.
    Rigid,
    /// Its links are these bones.
    Bones(Vec<usize>),
    /// Its texture can scroll.
    Scrolling {
        /// A surface that is the tread alone, with even UVs.
        surface: usize,
        /// The bones that its ground run is skinned to.
        bones: Vec<usize>,
    },
    /// It can run once it is cut out and skinned to new bones.
    Loose {
        /// The facets to cut out.
        facets: Vec<usize>,
        /// The (z, y) of each new bone, round the loop.
        line: Vec<Vec2>,
    },
}

impl TreadKind {
    /// Why it does not run, if it does not.
    pub(super) fn problem(&self) -> Option<&'static str> {
        match self {
            Self::Missing => Some("no tread could be told from the hull, so none runs"),
            Self::Rigid => {
                Some("its treads are solid, or do not close into a loop, so they do not run")
            }
            _ => None,
        }
    }
}

/// What copies of one link have in common.
struct PieceSignature {
    facet_count: usize,
    area: f32,
}

impl PieceSignature {
    fn of(model: &VehicleModel, piece: &[usize]) -> Self {
        Self { facet_count: piece.len(), area: model.area(piece) }
    }

    fn matches(&self, model: &VehicleModel, piece: &[usize]) -> bool {
        piece.len() == self.facet_count
            && (model.area(piece) - self.area).abs() <= TUNING.area_tolerance * self.area
    }
}

/// Returns the tread, and the height of its top. `pieces` are all that lie along this track, except
/// for wheels.
pub(super) fn find(
    model: &VehicleModel,
    footprint: &Footprint,
    pieces: &[Vec<usize>],
    bones: Vec<usize>,
) -> (TreadKind, f32) {
    // The band is what touches the ground: one piece, or links that are all alike.
    let on_ground = pieces.iter().filter(|it| model.bounds(it).low.y < footprint.contact_height);
    let signatures: Vec<_> = on_ground.map(|piece| PieceSignature::of(model, piece)).collect();
    let is_band = |piece: &[usize]| signatures.iter().any(|it| it.matches(model, piece));
    let band: Vec<usize> = pieces.iter().filter(|it| is_band(it)).flatten().copied().collect();
    let bounds = model.bounds(&band);
    let height = bounds.size().y;
    if band.is_empty() || height < TUNING.min_height * footprint.length {
        return (TreadKind::Missing, TUNING.default_height * footprint.length);
    }

    let line = outline(model, &band);
    let is_near_band = |corner: Vec3| {
        let (_, distance) = nearest_on_loop(&line, corner.zy());
        corner.y <= bounds.high.y + footprint.contact_height
            && distance < TUNING.max_cleat_distance * height
    };
    let is_cleat = |piece: &[usize]| {
        model.bounds(piece).size().z < TUNING.max_cleat_length * footprint.length
            && model.corners(piece).all(is_near_band)
    };
    let facets: Vec<usize> =
        pieces.iter().filter(|it| is_band(it) || is_cleat(it)).flatten().copied().collect();

    let surface = model.facets[facets[0]].surface;
    let is_whole_surface = facets.iter().all(|&it| model.facets[it].surface == surface)
        && model.facets.iter().filter(|it| it.surface == surface).count() == facets.len();
    let tread = if is_whole_surface && has_even_uvs(model, &facets, &line) {
        TreadKind::Scrolling { surface, bones }
    } else if is_solid(model, &band, &line) {
        TreadKind::Rigid
    } else {
        TreadKind::Loose { facets, line }
    };
    (tread, bounds.high.y)
}

/// Whether the band's two sides fill its outline.
fn is_solid(model: &VehicleModel, band: &[usize], line: &[Vec2]) -> bool {
    let enclosed_area: f32 =
        (0..LINKS).map(|index| 0.5 * line[index].perp_dot(line[(index + 1) % LINKS])).sum();
    let side_area: f32 = band.iter().map(|&it| model.facets[it].area_normal().x.abs()).sum();
    side_area > 2.0 * TUNING.solid_fraction * enclosed_area
}

/// Evenly spaced points round the facets as seen from the side, anticlockwise. It is their convex
/// hull, lowered where the top run sags.
fn outline(model: &VehicleModel, facets: &[usize]) -> Vec<Vec2> {
    let mut hull = Vec::new();
    // The first direction comes again, to close the line.
    for step in (0..TUNING.hull_directions).chain([0]) {
        let direction = Vec2::from_angle(f32::from(step) * TAU / f32::from(TUNING.hull_directions));
        let corners = model.corners(facets).map(|it| it.zy());
        if let Some(farthest) = corners.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        {
            push_point(&mut hull, farthest);
        }
    }
    let line = resample(&hull, LINKS);
    let gaps: Vec<f32> =
        line.iter().map(|&point| distance_to_edges(model, facets, point)).collect();
    let lowered = |index: usize| {
        let is_on_top = direction_at(&line, index).x < -TUNING.top_run_cosine;
        // The least of three, since the gap between two cleats is not a sag.
        let sag = gaps[(index + LINKS - 1) % LINKS].min(gaps[index]).min(gaps[(index + 1) % LINKS]);
        line[index] - Vec2::Y * if is_on_top { sag } else { 0.0 }
    };
    (0..LINKS).map(lowered).collect()
}

/// The direction from one point of the outline to the next.
fn direction_at(line: &[Vec2], index: usize) -> Vec2 {
    (line[(index + 1) % LINKS] - line[index]).normalize_or_zero()
}

/// The distance from a point to the nearest edge of the facets, as seen from the side.
fn distance_to_edges(model: &VehicleModel, facets: &[usize], point: Vec2) -> f32 {
    let mut nearest = f32::MAX;
    for [from, to] in model.edges(facets) {
        let (_, distance) = nearest_on_segment(from.zy(), to.zy(), point);
        nearest = nearest.min(distance);
    }
    nearest
}

/// How fast the UVs grow along the tread on one facet.
struct UvRate {
    rate: Vec2,
    area: f32,
}

impl UvRate {
    /// `None` unless the facet is on the tread's inner or outer face.
    fn of(facet: &Facet, line: &[Vec2]) -> Option<Self> {
        let (index, _) = nearest_on_loop(line, facet.centre().zy());
        let direction = direction_at(line, index as usize % LINKS);
        let direction = Vec3::new(0.0, direction.y, direction.x);
        let normal = facet.area_normal();
        let is_face = normal.normalize_or_zero().cross(direction).x.abs() > TUNING.face_cosine;
        if !is_face {
            return None;
        }
        // How fast the barycentric weight of the corner opposite `edge` grows along the tread.
        let weight_rate =
            |edge: Vec3| normal.cross(edge).dot(direction) / (2.0 * normal.length_squared());
        let [a, b, c] = facet.corners;
        let [uv_a, uv_b, uv_c] = facet.uvs;
        let rate = (uv_b - uv_a) * weight_rate(a - c) + (uv_c - uv_a) * weight_rate(b - a);
        Some(Self { rate, area: facet.area() })
    }
}

/// Whether the UVs grow at one rate all round, through at least a whole repeat.
fn has_even_uvs(model: &VehicleModel, facets: &[usize], line: &[Vec2]) -> bool {
    let rates: Vec<UvRate> =
        facets.iter().filter_map(|&facet| UvRate::of(&model.facets[facet], line)).collect();
    let area: f32 = rates.iter().map(|it| it.area).sum();
    let mean = rates.iter().map(|it| it.rate * it.area).sum::<Vec2>() / area;
    let tolerance = TUNING.uv_rate_tolerance * mean.length();
    let even_area: f32 =
        rates.iter().filter(|it| it.rate.distance(mean) < tolerance).map(|it| it.area).sum();
    let axis = mean.abs().max_position();
    let coordinates = facets.iter().flat_map(|&facet| model.facets[facet].uvs).map(|uv| uv[axis]);
    let range = coordinates.clone().fold(f32::MIN, f32::max) - coordinates.fold(f32::MAX, f32::min);
    even_area > TUNING.min_even_fraction * area && range > TUNING.min_uv_range
}
