//! Fits each link with a shape round its skin, and weighs it by that.

use crate::Pose;
use crate::base::math::facing;
use crate::rig::Articulation;
use crate::rig::articulation::{Role, Shape};
use glam::Vec3;
use std::f32::consts::{FRAC_PI_4, PI};

/// The share of a link's vertices that may stick out on each side, as ears and buckles do.
const OUTLIERS: f32 = 0.02;
/// The least and the usual radius of a link, in leg lengths. The second is for one with no skin.
const RADII: (f32, f32) = (0.025, 0.07);
/// The fewest vertices that tell of a shape.
const TELLING: usize = 4;

pub(super) fn fit(body: &mut Articulation, skin: &[(Vec3, usize)]) {
    let mut points = vec![Vec::new(); body.links.len()];
    for &(point, bone) in skin.iter().filter(|it| it.0.is_finite()) {
        body.owner(bone).into_iter().for_each(|link| points[link].push(point));
    }
    for (index, points) in points.iter().enumerate() {
        let (along, shape) = shape_of(body, index, points);
        let link = &mut body.links[index];
        let Vec3 { x, y, z } = shape.half;
        // Flesh is rounder than a box.
        let volume = if shape.is_box {
            8.0 * FRAC_PI_4 * x * y * z
        } else {
            2.0 * PI * x * x * (y - x / 3.0)
        };
        (link.along, link.shape, link.mass) = (along, shape, volume);
    }
    body.volume = body.links.iter().map(|link| link.mass).sum();
    let roots: Vec<Vec3> =
        body.chains.iter().map(|it| body.links[it.segments[0]].rest.position).collect();
    for link in &mut body.links {
        link.mass /= body.volume;
        if let Some(index) = link.chain {
            let chain = &mut body.chains[index];
            let (root, span) = (roots[index], (chain.tip - roots[index]).length().max(1e-9));
            chain.mass += link.mass;
            chain.distal_mass +=
                link.mass * (link.shape.frame.position.distance(root) / span).min(1.0);
        }
    }
}

/// The way that a link points, and its shape.
fn shape_of(body: &Articulation, index: usize, points: &[Vec3]) -> (Vec3, Shape) {
    let (link, stance) = (&body.links[index], body.stance.rotation);
    let start = if link.parent.is_some() { link.rest.position } else { body.pivot };
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    let is_segment = matches!(link.role, Role::Upper | Role::Hinge);
    let mut children = body.links[index + 1..link.end].iter().filter(|it| it.parent == Some(index));
    let onward = children.find(|it| is_segment || it.chain.is_none() && it.role != Role::Girdle);
    let tip = link.chain.filter(|_| is_segment).map(|chain| body.chains[chain].tip);
    let end = onward.map(|child| child.rest.position).or(tip);
    let along = [end.unwrap_or(middle) - start, middle - start]
        .into_iter()
        .find_map(Vec3::try_normalize)
        .unwrap_or(stance * Vec3::Y);
    let is_foot = link.role == Role::End && link.chain.is_some_and(|it| body.chains[it].is_leg);
    let is_box = link.role == Role::Trunk || is_foot;
    let rotation = if is_box { stance } else { facing(stance * Vec3::NEG_Z, along) };
    let frame = Pose { rotation, position: start };
    let bones = [start, end.unwrap_or(start)].map(|point| frame.local_point(point));
    let (mut low, mut high) = (bones[0].min(bones[1]), bones[0].max(bones[1]));
    if points.len() < TELLING {
        (low, high) = (low - RADII.1 * body.size, high + RADII.1 * body.size);
    } else {
        let local: Vec<Vec3> = points.iter().map(|&point| frame.local_point(point)).collect();
        for axis in 0..3 {
            let mut values: Vec<f32> = local.iter().map(|point| point[axis]).collect();
            values.sort_by(f32::total_cmp);
            let skipped = (OUTLIERS * values.len() as f32) as usize;
            let (least, most) = (values[skipped], values[values.len() - 1 - skipped]);
            // A coarse mesh may have only one ring of vertices on a segment.
            let spans = axis == 1 && !is_box && end.is_some();
            low[axis] = if spans { low[axis].min(least) } else { least };
            high[axis] = if spans { high[axis].max(most) } else { most };
        }
    }
    let mut half = (0.5 * (high - low)).max(Vec3::splat(RADII.0 * body.size));
    if !is_box {
        let radius = half.x.midpoint(half.z).midpoint(half.x.max(half.z));
        half = Vec3::new(radius, half.y.max(radius), radius);
    }
    let frame = Pose { rotation, position: frame.point(low.midpoint(high)) };
    (if link.along == Vec3::ZERO { along } else { link.along }, Shape { frame, half, is_box })
}
