//! Finds the orientation in which a model stands on two long strips, with a gap between them.
//!
//! A hull is mostly flat plates, so its commonest normals are tried as axes, along with the model's
//! own. Each orientation is scored by how much its lowest parts look like a pair of tracks.

use super::bounds::{bounds_of, centre_of};
use super::model::Facet;
use crate::Transform;
use crate::world::Bounds;
use glam::{Mat3, Quat, Vec3, Vec3Swizzles};

/// Indices into anything that each track has one of.
pub(super) const LEFT: usize = 0;
pub(super) const RIGHT: usize = 1;

/// The number of slices along the model in which a track is looked for.
const BINS: usize = 48;

struct Tuning {
    /// The number of normals that are sampled, evenly by area.
    normal_samples: usize,
    /// How many of the commonest are tried as axes.
    max_axes: usize,
    /// Two directions are the same if their cosine is over this.
    parallel_cosine: f32,
    /// They are perpendicular if it is under this.
    perpendicular_cosine: f32,
    /// What is within this height of the bottom touches the ground, in diagonals of the model.
    contact_height: f32,
    /// What is within this height is low enough to be part of a track, in diagonals.
    track_height: f32,
    /// The fraction of the model's width, in the middle, that must be clear of the ground.
    min_gap: f32,
    /// The shortest track, as a fraction of the model's longest side.
    min_length: f32,
    /// The fraction of a track's length that its low parts must cover.
    min_coverage: f32,
    /// An orientation keeps the model's own up if the y of its up is over this.
    upright_cosine: f32,
    /// What the score of such an orientation is multiplied by.
    upright_bonus: f32,
}

const TUNING: Tuning = Tuning {
    normal_samples: 160,
    max_axes: 6,
    parallel_cosine: 0.9998,
    perpendicular_cosine: 0.02,
    contact_height: 0.006,
    track_height: 0.04,
    min_gap: 0.2,
    min_length: 0.25,
    min_coverage: 0.65,
    upright_cosine: 0.9,
    upright_bonus: 1.5,
};

/// Where the tracks touch the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    /// The distance between the tracks' centre lines.
    pub gauge: f32,
    /// The length of the shorter track on the ground.
    pub length: f32,
    /// The widths of the left track and the right.
    pub widths: [f32; 2],
    /// The height up to which something touches the ground.
    pub contact_height: f32,
}

/// One orientation in which the model could stand.
struct Candidate {
    score: f32,
    pose: Transform,
    footprint: Footprint,
}

/// A direction that facets face, or face away from.
struct NormalGroup {
    direction: Vec3,
    area: f32,
}

/// The vehicle's pose in the model, with +Y up and either end forward, and what it stands on.
pub(super) fn find(facets: &[Facet]) -> Option<(Transform, Footprint)> {
    let mut axes = main_normals(facets);
    axes.extend(Vec3::AXES);
    let candidates = orientations(&axes).into_iter().filter_map(|basis| evaluate(facets, basis));
    let best = candidates.max_by(|a, b| a.score.total_cmp(&b.score))?;
    Some((best.pose, best.footprint))
}

/// Whether two unit vectors are the same or opposite.
fn are_parallel(a: Vec3, b: Vec3) -> bool {
    a.dot(b).abs() > TUNING.parallel_cosine
}

/// The directions that the most area faces, whatever their sign.
fn main_normals(facets: &[Facet]) -> Vec<Vec3> {
    let group_of = |area_normal: Vec3| {
        let (direction, area) = area_normal.normalize_and_length();
        NormalGroup { direction, area }
    };
    let normals: Vec<NormalGroup> = facets.iter().map(|it| group_of(it.area_normal())).collect();
    let sample_area = normals.iter().map(|it| it.area).sum::<f32>() / TUNING.normal_samples as f32;
    let mut area_since_sample = 0.0;
    let mut groups: Vec<NormalGroup> = Vec::new();
    for &NormalGroup { direction, area } in &normals {
        area_since_sample += area;
        if area_since_sample > sample_area
            && !groups.iter().any(|group| are_parallel(group.direction, direction))
        {
            let parallel = normals.iter().filter(|it| are_parallel(it.direction, direction));
            let aligned =
                parallel.map(|it| it.direction * it.area.copysign(it.direction.dot(direction)));
            groups.push(group_of(aligned.sum()));
        }
        area_since_sample %= sample_area;
    }
    groups.sort_by(|a, b| b.area.total_cmp(&a.area));
    groups.iter().take(TUNING.max_axes).map(|group| group.direction).collect()
}

/// Each distinct basis that has one of `axes` up or down, and another along the hull or across it.
fn orientations(axes: &[Vec3]) -> Vec<Mat3> {
    let mut bases: Vec<Mat3> = Vec::new();
    for up in axes.iter().flat_map(|&axis| [axis, -axis]) {
        for level in axes.iter().filter(|axis| axis.dot(up).abs() < TUNING.perpendicular_cosine) {
            let perpendicular = level.cross(up).normalize();
            for across in [perpendicular, perpendicular.cross(up)] {
                let is_known = bases.iter().any(|basis| {
                    basis.y_axis.dot(up) > TUNING.parallel_cosine
                        && are_parallel(basis.x_axis, across)
                });
                if !is_known {
                    bases.push(Mat3::from_cols(across, up, across.cross(up)));
                }
            }
        }
    }
    bases
}

/// The low parts of one half of the model.
#[derive(Clone, Copy)]
struct TrackStrip {
    /// The box round what touches the ground.
    contact: Bounds,
    /// Whether each slice along the model has anything low enough to be a track.
    is_covered: [bool; BINS],
}

/// How well the model stands in this basis, and on what. `None` if that is not on two tracks.
fn evaluate(facets: &[Facet], basis: Mat3) -> Option<Candidate> {
    let triangles = facets.iter().map(|facet| facet.corners.map(|it| basis.transpose() * it));
    let bounds = bounds_of(triangles.clone().flatten());
    let low = bounds.low;
    let size = bounds.size();
    let middle_x = low.x.midpoint(bounds.high.x);
    let contact_y = low.y + TUNING.contact_height * size.length();
    let track_y = low.y + TUNING.track_height * size.length();
    let side_of = |part: Bounds| if part.low.x > middle_x { RIGHT } else { LEFT };
    let bin = |z: f32| (((z - low.z) / size.z * BINS as f32) as usize).min(BINS - 1);
    let bins_of = |part: Bounds| bin(part.low.z)..=bin(part.high.z);

    let mut strips = [TrackStrip { contact: Bounds::EMPTY, is_covered: [false; BINS] }; 2];
    for corners in triangles.filter(|corners| corners.iter().any(|it| it.y < track_y)) {
        let low_part = bounds_of(corners.into_iter().filter(|it| it.y < track_y));
        strips[side_of(low_part)].is_covered[bins_of(low_part)].fill(true);
        let contact = bounds_of(corners.into_iter().filter(|it| it.y < contact_y));
        if contact.low.x <= contact.high.x {
            // The x of its inner edge, mirrored if it is on the left.
            let inner_x = contact.low.x.max(middle_x - contact.high.x + middle_x);
            let is_clear_of_middle = inner_x > middle_x + 0.5 * TUNING.min_gap * size.x;
            if !is_clear_of_middle {
                return None;
            }
            let strip = &mut strips[side_of(contact)];
            strip.contact = strip.contact.merged(contact);
        }
    }

    let [left, right] = strips.map(|strip| strip.contact);
    let length = left.size().z.min(right.size().z);
    let is_long_enough = length > TUNING.min_length * size.max_element();
    if !is_long_enough {
        return None;
    }
    let coverage_of = |strip: &TrackStrip| {
        let bins = &strip.is_covered[bins_of(strip.contact)];
        bins.iter().filter(|&&is_covered| is_covered).count() as f32 / bins.len() as f32
    };
    let coverage = coverage_of(&strips[LEFT]).min(coverage_of(&strips[RIGHT]));
    if coverage <= TUNING.min_coverage {
        return None;
    }

    let gauge = centre_of(right).x - centre_of(left).x;
    let centre = centre_of(left).midpoint(centre_of(right));
    let symmetry = 1.0 - 2.0 * (centre.x - middle_x).abs() / size.x;
    let bonus = if basis.y_axis.y > TUNING.upright_cosine { TUNING.upright_bonus } else { 1.0 };
    Some(Candidate {
        score: coverage * symmetry * (gauge / size.x) * (length / size.xz().max_element()) * bonus,
        pose: Transform {
            rotation: Quat::from_mat3(&basis).normalize(),
            position: basis * centre.with_y(low.y),
        },
        footprint: Footprint {
            gauge,
            length,
            widths: [left.size().x, right.size().x],
            contact_height: contact_y - low.y,
        },
    })
}
