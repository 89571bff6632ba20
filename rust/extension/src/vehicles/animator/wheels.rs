//! Finds a track's wheels and measures them.

use super::setup::{MIN_LENGTH, NamedPart, TrackSetup, optional_length};
use crate::bridge::convert::ToGlam;
use crate::vehicles::measurements::{WHEELS, WheelKey};
use crate::vehicles::meshes::MeshReader;
use crate::vehicles::parts::{MovingParts, NodeOrBone};
use glam::{Affine3A, Vec3};
use skitter_motion::tracks::{MAX_WHEELS, Wheel};

/// The cosine of the widest angle between an axle and the track's X axis.
const MIN_AXLE_COSINE: f32 = 0.5;
/// Metres from the track's origin to a wheel's far rim.
const MAX_WHEEL_DISTANCE: f32 = 1e5;

/// Adds each usable wheel to `parts`, and what is wrong with the others to `problems`.
pub(super) fn find(
    setup: &TrackSetup,
    parts: &mut MovingParts,
    problems: &mut Vec<String>,
) -> Vec<Wheel> {
    let bones = setup.find_bones("wheel_bones", setup.wheel_bones).unwrap_or_else(|problem| {
        problems.push(problem);
        Vec::new()
    });
    let count = setup.wheel_nodes.0.len() + bones.len();
    if count > MAX_WHEELS {
        problems.push(format!(
            "it has over {MAX_WHEELS} wheels. List only one side's, and no more than that."
        ));
        return Vec::new();
    }
    let find_node = |(index, path): (usize, Option<_>)| {
        let property = format!("wheel_nodes[{index}]");
        let part = NodeOrBone::node(&setup.space, &property, &path.unwrap_or_default())?;
        Ok(NamedPart { part, name: format!("`{property}`") })
    };
    let nodes = setup.wheel_nodes.entries().enumerate().map(find_node);

    let mut reader = MeshReader::new(setup.space.clone());
    let mut wheels = Vec::new();
    // Each wheel's index in the user's lists, which also count those that cannot be used.
    let mut listed_as = Vec::new();
    let mut first_problem = None;
    for (index, found) in nodes.chain(bones.into_iter().map(Ok)).enumerate() {
        let wheel = found.and_then(|NamedPart { part, name }| {
            let rest = parts.add(part.clone(), &setup.space, &name)?;
            measure(setup, index, &mut reader, &part, &rest, &name)
        });
        match wheel {
            Ok(wheel) => {
                wheels.push(wheel);
                listed_as.push(index as i32);
            }
            // One mistake often spoils every wheel, and is worth one message.
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
        parts.truncate(wheels.len());
    }
    problems.extend(first_problem);
    let sprung = setup.suspension_wheels.as_slice();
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
    setup: &TrackSetup,
    index: usize,
    reader: &mut MeshReader,
    part: &NodeOrBone,
    rest: &Affine3A,
    name: &str,
) -> Result<Wheel, String> {
    if !setup.wheel_axle.is_finite() {
        return Err(
            "`wheel_axle` is not finite. Give it a direction, or zero to have it found.".into()
        );
    }
    let axle = rest.transform_vector3(setup.wheel_axle.glam()).try_normalize();
    let radius = optional_length("wheel_radii", setup.wheel_radii.get(index).unwrap_or_default())?;
    let key = WheelKey { meshes: reader.identities_of(part), rest: *rest, axle };
    let measured =
        *WHEELS.get_or_make(key, |_| Wheel::measure(&reader.triangles_of(part), rest, axle));
    let wheel = match (measured, radius) {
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
    if wheel.axle.x.abs() < MIN_AXLE_COSINE {
        return Err(format!(
            "the axle of {name} does not lie across the track. Turn this node so that its -Z is forward, or set `wheel_axle`."
        ));
    }
    if wheel.centre.length() + wheel.radius > MAX_WHEEL_DISTANCE || wheel.radius < MIN_LENGTH {
        return Err(format!(
            "{name} is too far off, too large or too small. Keep wheels within 100 km of this node, and over 0.01 mm."
        ));
    }
    Ok(wheel)
}
