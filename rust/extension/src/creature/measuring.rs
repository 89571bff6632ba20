//! The space in which a walker's scene is measured outside the tree, and a leg as it is found there.

use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use glam::Affine3A;
use godot::prelude::*;
use skitter_motion::rig::Rig;
use skitter_motion::solve::leg::LegSolver;
use std::ops::Range;
use std::sync::Arc;

/// The scales that a measured node may have.
const USABLE_SCALES: Range<f32> = 1e-6..1e6;

/// A leg that follows one of the creature's feet.
pub struct SceneLeg {
    /// The index of that foot.
    pub foot: usize,
    pub solver: LegSolver,
    pub skeleton: InstanceId,
    /// That skeleton's rig.
    pub rig: Arc<Rig>,
    /// From the skeleton's space to the creature's.
    pub placement: Affine3A,
}

/// From a node's space to the creature's: the axes of the scene's root, with its scale applied.
pub fn into_creature(node: &Gd<Node3D>) -> Affine3A {
    let Some(parent) = node.get_parent() else {
        return Affine3A::from_scale(node.get_scale().glam());
    };
    match parent.try_cast::<Node3D>() {
        Ok(parent) => into_creature(&parent) * node.get_transform().glam(),
        Err(_) => node.get_transform().glam(),
    }
}

/// The same as a pose and a scale. It fails unless that scale is uniform.
pub(super) fn uniform_placement(node: &Gd<Node3D>) -> Result<Placement, String> {
    Placement::of(into_creature(node).engine())
        .filter(|placement| placement.is_even() && USABLE_SCALES.contains(&placement.scale.y))
        .ok_or_else(|| {
            let name = node.get_name();
            format!("\"{name}\" has a mirrored, uneven or extreme scale. Give it a uniform one.")
        })
}
