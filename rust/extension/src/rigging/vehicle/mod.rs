//! Builds a tracked vehicle round a model.
//!
//! The model's triangles are scanned, the core analyses them for tracks, wheels and a turret, and the
//! nodes for those are recorded in an [`Edit`], which the caller applies.

mod builder;
mod cutting;
mod remeshing;
mod scan;
mod sizing;

use super::edit::Edit;
use super::walker::node;
use crate::bridge::convert::{Placement, ToGlam, affine_of};
use crate::bridge::node_ref::parent_of;
use crate::bridge::report::BAD_TRANSFORM;
use crate::vehicles::TrackedVehicle3D;
use builder::build;
use glam::Affine3A;
use godot::prelude::*;
use scan::ModelScan;
use skitter_motion::tracks::analyse::{TreadKind, VehicleAnalysis};

/// The lengths of track that can be rigged, in metres.
const TRACK_LENGTHS: std::ops::RangeInclusive<f32> = 0.02..=500.0;
const NO_TRACKS: &str = "it does not stand on two tracks: two long strips, with a gap between them, that are lower than all else. Remove any ground or stand from the model, or set the nodes up by hand.";

/// A vehicle that is ready to be put in the scene.
pub struct Rigged {
    /// Puts the vehicle in the place of the model, and the model in the vehicle.
    pub edit: Edit,
    /// The new `TrackedVehicle3D`.
    pub root: Gd<Node3D>,
    /// What was not found, with the fix.
    pub problem: Option<String>,
    /// How its left tread runs.
    pub tread: &'static str,
    /// The number of wheels that turn.
    pub wheels: usize,
}

/// Makes a vehicle for `model`, or says why it cannot.
pub fn rig(model: &Gd<Node3D>) -> Result<Rigged, String> {
    if model.is_class("TrackedVehicle3D") || parent_of::<TrackedVehicle3D>(model).is_some() {
        return Err("it is in a TrackedVehicle3D already. Take it out of that first.".into());
    }
    Placement::of(model.get_transform()).ok_or(BAD_TRANSFORM)?;
    let axes = Affine3A { translation: Default::default(), ..model.get_transform().glam() };
    let mut scan = ModelScan::of(model, axes)?;
    let analysis = VehicleAnalysis::of(&mut scan.facets, &mut scan.parts).ok_or(NO_TRACKS)?;
    if !TRACK_LENGTHS.contains(&analysis.track_length) {
        return Err(format!(
            "its tracks are {} m long. Scale it so that they are from 0.02 to 500 m.",
            analysis.track_length
        ));
    }
    let into_vehicle = affine_of(&analysis.vehicle_pose.inverse()) * axes;
    let mut root = node::<TrackedVehicle3D>(sizing::vehicle_settings(&analysis)).cast::<Node3D>();
    if model.get_name().is_empty() {
        model.clone().set_name("Model");
    }
    root.set_name(&format!("{}Vehicle", model.get_name()));
    root.set_position(model.get_position());
    let root_node = root.clone().upcast::<Node>();
    let mut edit = build(model, &scan, &analysis, into_vehicle, &root_node);
    if let Some(parent) = model.get_parent() {
        edit.place(&root_node, &parent, model.get_index(), model.get_owner().as_ref());
    }

    let problem = (!analysis.problems.is_empty()).then(|| {
        format!(
            "{}. Separate those parts in a modelling tool, or set them up by hand.",
            analysis.problems.join("; ")
        )
    });
    let tread = match analysis.sides[0].tread {
        TreadKind::Missing | TreadKind::Rigid => "none",
        TreadKind::Bones(_) => "bones",
        TreadKind::Scrolling { .. } => "scroll",
        TreadKind::Loose { .. } => "skinned",
    };
    let wheels = analysis.sides.iter().map(sizing::wheel_count).sum();
    Ok(Rigged { edit, root, problem, tread, wheels })
}
