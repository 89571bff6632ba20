//! Fits each link with a shape round its skin, and takes its mass from that shape's volume.
//!
//! The trunk and the feet are boxes in the stance's axes, so that they can lie flat. Every other link
//! is a capsule along its bone.

use crate::Transform;
use crate::base::math::facing;
use crate::rig::articulation::{Link, Role, Shape};
use crate::rig::{Articulation, BonePoint};
use glam::Vec3;
use std::f32::consts::{FRAC_PI_4, PI};

struct Tuning {
    /// The fraction of a link's vertices that may stick out on each side, as ears and buckles do.
    outlier_fraction: f32,
    /// The least radius of a link, in leg lengths.
    min_radius: f32,
    /// The radius of a link with no skin, in leg lengths.
    bare_radius: f32,
    /// A link with fewer vertices counts as having no skin.
    min_vertices: usize,
    /// The fraction of a box that a body fills, since that is rounder.
    box_fill: f32,
}

const TUNING: Tuning = Tuning {
    outlier_fraction: 0.02,
    min_radius: 0.025,
    bare_radius: 0.07,
    min_vertices: 4,
    box_fill: FRAC_PI_4,
};

/// Sets the shapes and the masses, and the direction of each link that has none yet.
pub(super) fn fit(body: &mut Articulation, skin: &[BonePoint]) {
    let mut vertices = vec![Vec::new(); body.links.len()];
    for &BonePoint { bone, position: point } in skin {
        if point.is_finite()
            && let Some(link) = body.owner(bone)
        {
            vertices[link].push(point);
        }
    }
    for (index, vertices) in vertices.iter().enumerate() {
        let axis = LinkAxis::new(body, index, vertices);
        let shape = fit_shape(body, &body.links[index], &axis, vertices);
        let link = &mut body.links[index];
        link.shape = shape;
        if link.along == Vec3::ZERO {
            link.along = axis.direction;
        }
    }
    distribute_mass(body);
}

fn distribute_mass(body: &mut Articulation) {
    body.volume = body.links.iter().map(|link| volume(&link.shape)).sum();
    for link in &mut body.links {
        link.mass = volume(&link.shape) / body.volume;
    }
    for link in &body.links {
        let Some(chain) = link.chain else { continue };
        let chain = &mut body.chains[chain];
        let root = body.links[chain.segments[0]].rest.position;
        let span = (chain.tip - root).length().max(1e-9);
        let fraction_to_tip = (link.shape.frame.position.distance(root) / span).min(1.0);
        chain.mass += link.mass;
        chain.distal_mass += link.mass * fraction_to_tip;
    }
}

fn volume(shape: &Shape) -> f32 {
    let half = shape.half;
    if shape.is_box {
        8.0 * TUNING.box_fill * half.x * half.y * half.z
    } else {
        let radius = half.x;
        2.0 * PI * radius * radius * (half.y - radius / 3.0)
    }
}

/// The line that a link lies along.
struct LinkAxis {
    start: Vec3,
    /// The next joint or the limb's tip, if there is one.
    end: Option<Vec3>,
    /// Toward that, or else toward the middle of its skin.
    direction: Vec3,
}

impl LinkAxis {
    fn new(body: &Articulation, index: usize, vertices: &[Vec3]) -> Self {
        let link = &body.links[index];
        let start = if link.parent.is_some() { link.rest.position } else { body.pivot };
        let end = link_end(body, index);
        // This is NaN if there are no vertices, and then gives no direction.
        let middle = vertices.iter().sum::<Vec3>() / vertices.len() as f32;
        let direction = end
            .and_then(|end| (end - start).try_normalize())
            .or_else(|| (middle - start).try_normalize())
            .unwrap_or(body.stance.rotation * Vec3::Y);
        Self { start, end, direction }
    }
}

fn link_end(body: &Articulation, index: usize) -> Option<Vec3> {
    let link = &body.links[index];
    let below = &body.links[index + 1..link.end];
    let mut children = below.iter().filter(|child| child.parent == Some(index));
    if matches!(link.role, Role::Upper | Role::Hinge) {
        let tip = link.chain.map(|chain| body.chains[chain].tip);
        children.next().map(|child| child.rest.position).or(tip)
    } else {
        // The trunk goes on to the next link of its own row, and not into a limb.
        let next = children.find(|child| child.chain.is_none() && child.role != Role::Girdle)?;
        Some(next.rest.position)
    }
}

fn fit_shape(body: &Articulation, link: &Link, axis: &LinkAxis, vertices: &[Vec3]) -> Shape {
    let is_on_leg = link.chain.is_some_and(|chain| body.chains[chain].is_leg);
    let is_box = link.role == Role::Trunk || (link.role == Role::End && is_on_leg);
    let stance = body.stance.rotation;
    let rotation = if is_box { stance } else { facing(stance * Vec3::NEG_Z, axis.direction) };
    let frame = Transform { rotation, position: axis.start };

    let start = frame.local_point(axis.start);
    let end = frame.local_point(axis.end.unwrap_or(axis.start));
    let bone_low = start.min(end);
    let bone_high = start.max(end);
    let (low, high) = if vertices.len() < TUNING.min_vertices {
        let radius = TUNING.bare_radius * body.size;
        (bone_low - radius, bone_high + radius)
    } else {
        let (mut low, mut high) = bounds_without_outliers(&frame, vertices);
        // A coarse mesh may have only one ring of vertices on a segment.
        if !is_box && axis.end.is_some() {
            low.y = bone_low.y.min(low.y);
            high.y = bone_high.y.max(high.y);
        }
        (low, high)
    };

    let mut half = (0.5 * (high - low)).max(Vec3::splat(TUNING.min_radius * body.size));
    if !is_box {
        let radius = half.x.midpoint(half.z).midpoint(half.x.max(half.z));
        half = Vec3::new(radius, half.y.max(radius), radius);
    }
    Shape { frame: Transform { rotation, position: frame.point(low.midpoint(high)) }, half, is_box }
}

/// The lowest and the highest corner of a box round nearly all the vertices, in the space of `frame`.
fn bounds_without_outliers(frame: &Transform, vertices: &[Vec3]) -> (Vec3, Vec3) {
    let local: Vec<Vec3> = vertices.iter().map(|&point| frame.local_point(point)).collect();
    let skipped = (TUNING.outlier_fraction * local.len() as f32) as usize;
    let mut low = Vec3::ZERO;
    let mut high = Vec3::ZERO;
    for axis in 0..3 {
        let mut values: Vec<f32> = local.iter().map(|point| point[axis]).collect();
        values.sort_by(f32::total_cmp);
        low[axis] = values[skipped];
        high[axis] = values[values.len() - 1 - skipped];
    }
    (low, high)
}
