//! Finds a track's wheels and measures them.

use super::rig::{bones_named, length};
use super::{TrackAnimator3D, meshes};
use crate::bridge::convert::ToGlam;
use crate::vehicles::parts::{Joint, Parts};
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use skitter_motion::tracks::{MAX_WHEELS, Wheel};

/// Adds each usable wheel to `parts`, and what is wrong with the others to `problems`.
pub(super) fn find(
    track: &TrackAnimator3D,
    parts: &mut Parts,
    problems: &mut Vec<String>,
) -> Vec<Wheel> {
    let space = track.base().clone();
    let bones = bones_named(track, "wheel_bones", &track.wheel_bones);
    let bones = bones.map_err(|problem| problems.push(problem)).unwrap_or_default();
    let count = track.wheel_nodes.0.len() + bones.len();
    if count > MAX_WHEELS {
        problems.push(format!(
            "it has over {MAX_WHEELS} wheels. List only one side's, and no more than that."
        ));
        return Vec::new();
    }
    let nodes = track.wheel_nodes.entries().map(Option::unwrap_or_default).enumerate().map(
        |(index, path)| {
            let property = format!("wheel_nodes[{index}]");
            Ok((Joint::node(&space, &property, &path)?, format!("`{property}`")))
        },
    );
    let mut reader = meshes::Reader::new(space.clone());
    let (mut wheels, mut listed_as, mut first_problem) = (Vec::new(), Vec::new(), None);
    for (index, found) in nodes.chain(bones.into_iter().map(Ok)).enumerate() {
        let wheel = found.and_then(|(joint, name)| {
            let rest = parts.add(joint.clone(), &space, &name)?;
            measure(track, index, &reader.triangles_of(&joint), &rest, &name)
        });
        match wheel {
            Ok(wheel) => {
                wheels.push(wheel);
                listed_as.push(index as i32);
            }
            // One mistake often spoils every wheel, and is worth one message.
            Err(problem) => _ = first_problem.get_or_insert(problem),
        }
        parts.truncate(wheels.len());
    }
    problems.extend(first_problem);
    let sprung = track.suspension_wheels.as_slice();
    if count > 0 && sprung.iter().any(|index| !(0..count as i32).contains(index)) {
        problems.push(
            "`suspension_wheels` has a number that is no wheel's. Count the wheels from 0.".into(),
        );
    }
    for (wheel, index) in listed_as.iter().enumerate() {
        wheels[wheel].is_sprung = if sprung.is_empty() {
            wheels[wheel].is_lowest_of(&wheels)
        } else {
            sprung.contains(index)
        };
    }
    wheels
}

fn measure(
    track: &TrackAnimator3D,
    index: usize,
    triangles: &[[Vec3; 3]],
    rest: &Affine3A,
    name: &str,
) -> Result<Wheel, String> {
    if !track.wheel_axle.is_finite() {
        return Err(
            "`wheel_axle` is not finite. Give it a direction, or zero to have it found.".into()
        );
    }
    let axle = rest.transform_vector3(track.wheel_axle.glam()).try_normalize();
    let radius = length("wheel_radii", track.wheel_radii.get(index).unwrap_or_default())?;
    let wheel = match (Wheel::measure(triangles, rest, axle), radius) {
        (Some(wheel), _) => Wheel { radius: radius.unwrap_or(wheel.radius), ..wheel },
        (None, Some(radius)) => Wheel {
            centre: rest.translation.into(),
            axle: axle.unwrap_or(Vec3::X),
            radius,
            is_sprung: false,
        },
        (None, None) => {
            return Err(format!(
                "{name} has no mesh to measure. Give it one, or a radius in `wheel_radii`."
            ));
        }
    };
    if wheel.axle.x.abs() < 0.5 {
        return Err(format!(
            "the axle of {name} does not lie across the track. Turn this node so that its -Z is forward, or set `wheel_axle`."
        ));
    }
    if wheel.centre.length() + wheel.radius > 1e5 || wheel.radius < 1e-5 {
        return Err(format!(
            "{name} is too far off, too large or too small. Keep wheels within 100 km of this node, and over 0.01 mm."
        ));
    }
    Ok(wheel)
}
