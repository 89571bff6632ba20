//! Finds the side on which a model stands on two long strips, with a gap between them.

use super::{Facet, bounds_of};
use crate::Pose;
use glam::{Mat3, Quat, Vec3, Vec3Swizzles};

/// Facets whose normals are tried as axes, and how many of those are kept.
const AXES: (usize, usize) = (160, 6);
/// The cosine between normals that agree, and between those that are square.
const ALIGNED: (f32, f32) = (0.9998, 0.02);
/// In the model's diagonals: what touches the ground, and what is low enough to be part of a track.
const DEPTHS: (f32, f32) = (0.006, 0.04);
/// The share of its width in the middle that must be clear of the ground.
const GAP: f32 = 0.2;
/// A track is at least this share of the longest side, and its low parts cover this share of it.
const TRACK: (f32, f32) = (0.25, 0.65);
const BINS: usize = 48;
/// What a reading gains if it leaves +Y up.
const UPRIGHT: f32 = 1.5;

/// Where the tracks touch the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub gauge: f32,
    pub length: f32,
    /// Of the left track and the right.
    pub widths: [f32; 2],
    /// The height up to which something touches the ground.
    pub sole: f32,
}

/// Its pose has +Y up and either end forward.
pub(super) fn find(facets: &[Facet]) -> Option<(Pose, Footprint)> {
    let axes = [main_normals(facets), Vec3::AXES.to_vec()].concat();
    let ups = axes.iter().flat_map(|&axis| [axis, -axis]);
    let frames = ups.flat_map(|up| {
        let level = axes.iter().filter(move |it| it.dot(up).abs() < ALIGNED.1);
        level
            .map(move |it| it.cross(up).normalize())
            .flat_map(move |it| [it, it.cross(up)])
            .map(move |across| Mat3::from_cols(across, up, across.cross(up)))
    });
    let mut tried: Vec<Mat3> = Vec::new();
    for frame in frames {
        if !tried.iter().any(|it| {
            it.y_axis.dot(frame.y_axis) > ALIGNED.0 && it.x_axis.dot(frame.x_axis).abs() > ALIGNED.0
        }) {
            tried.push(frame);
        }
    }
    let readings = tried.into_iter().filter_map(|frame| read(facets, frame));
    readings.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| (it.1, it.2))
}

/// The directions, either way, that the most area faces.
fn main_normals(facets: &[Facet]) -> Vec<Vec3> {
    let normals: Vec<(Vec3, f32)> =
        facets.iter().map(|it| it.normal().normalize_and_length()).collect();
    let (step, mut passed) = (normals.iter().map(|it| it.1).sum::<f32>() / AXES.0 as f32, 0.0);
    let mut found: Vec<(Vec3, f32)> = Vec::new();
    for &(way, area) in &normals {
        passed += area;
        if passed > step && !found.iter().any(|it| it.0.dot(way).abs() > ALIGNED.0) {
            let alike = normals.iter().filter(|it| it.0.dot(way).abs() > ALIGNED.0);
            found.push(
                alike
                    .map(|it| it.0 * it.1.copysign(it.0.dot(way)))
                    .sum::<Vec3>()
                    .normalize_and_length(),
            );
        }
        passed %= step;
    }
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.into_iter().take(AXES.1).map(|it| it.0).collect()
}

/// How well it stands with these axes, and on what.
fn read(facets: &[Facet], axes: Mat3) -> Option<(f32, Pose, Footprint)> {
    let turned = facets.iter().map(|facet| facet.corners.map(|it| axes.transpose() * it));
    let [low, high] = bounds_of(turned.clone().flatten());
    let (size, middle) = (high - low, low.x.midpoint(high.x));
    let [sole, ankle] = [DEPTHS.0, DEPTHS.1].map(|depth| low.y + depth * size.length());
    let (mut strips, mut covered) = ([[Vec3::MAX, Vec3::MIN]; 2], [[false; BINS]; 2]);
    let bin = |z: f32| (((z - low.z) / size.z * BINS as f32) as usize).min(BINS - 1);
    for corners in turned.filter(|corners| corners.iter().any(|it| it.y < ankle)) {
        let [from, to] = bounds_of(corners.into_iter().filter(|it| it.y < ankle));
        covered[usize::from(from.x > middle)][bin(from.z)..=bin(to.z)].fill(true);
        let [from, to] = bounds_of(corners.into_iter().filter(|it| it.y < sole));
        if from.x <= to.x {
            (from.x.max(middle - to.x + middle) > middle + 0.5 * GAP * size.x).then_some(())?;
            let strip = &mut strips[usize::from(from.x > middle)];
            *strip = [strip[0].min(from), strip[1].max(to)];
        }
    }
    let [left, right] = strips.map(|[from, to]| (from.midpoint(to), to - from));
    let (length, gauge, centre) =
        (left.1.z.min(right.1.z), right.0.x - left.0.x, left.0.midpoint(right.0));
    (length > TRACK.0 * size.max_element()).then_some(())?;
    let cover = [0, 1].map(|side| {
        let own = &covered[side][bin(strips[side][0].z)..=bin(strips[side][1].z)];
        own.iter().filter(|&&it| it).count() as f32 / own.len() as f32
    });
    let cover = Some(cover[0].min(cover[1])).filter(|&cover| cover > TRACK.1)?;
    let symmetry = 1.0 - 2.0 * (centre.x - middle).abs() / size.x;
    let score = cover
        * symmetry
        * (gauge / size.x)
        * (length / size.xz().max_element())
        * if axes.y_axis.y > 0.9 { UPRIGHT } else { 1.0 };
    let pose = Pose {
        rotation: Quat::from_mat3(&axes).normalize(),
        position: axes * centre.with_y(low.y),
    };
    Some((
        score,
        pose,
        Footprint { gauge, length, widths: [left.1.x, right.1.x], sole: sole - low.y },
    ))
}
