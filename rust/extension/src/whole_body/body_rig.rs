//! A skeleton as a body of jointed links, which every whole-body modifier works on.

use super::limits::JointLimits;
use crate::bridge::checks;
use crate::bridge::shared_skeleton::rig_of;
use crate::character::{character_of, skeleton_of};
use crate::creature::WalkerHandle;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::{Articulation, Rig};
use skitter_motion::solve::whole::estimated_mass;
use std::sync::Arc;

const NO_BODY: &str = "it finds no body in this skeleton. It needs two or more legs, or a snake's, a swimmer's or a flyer's spine.";
/// The least that a body or a severed part weighs, in kg.
pub(super) const MIN_MASS: f32 = 1e-3;
/// The most that a body weighs, in kg.
const MAX_MASS: f32 = 1e6;

/// One modifier's view of a skeleton.
pub(super) struct WholeBodyRig {
    /// The links, with that modifier's joint limits.
    pub body: Articulation,
    /// The rig that they come from, which all of the skeleton's modifiers share.
    pub rig: Arc<Rig>,
}

impl WholeBodyRig {
    /// With the fine links, for reaching and flinching.
    pub fn for_posing(skeleton: &Gd<Skeleton3D>, limits: &JointLimits) -> Result<Self, String> {
        Self::find(skeleton, false, limits)
    }

    /// With the fewer and larger links of a ragdoll.
    pub fn for_physics(skeleton: &Gd<Skeleton3D>, limits: &JointLimits) -> Result<Self, String> {
        Self::find(skeleton, true, limits)
    }

    fn find(
        skeleton: &Gd<Skeleton3D>,
        is_for_physics: bool,
        limits: &JointLimits,
    ) -> Result<Self, String> {
        let rig = rig_of(skeleton);
        let mut body = rig.links(is_for_physics).ok_or(NO_BODY)?.clone();
        limits.apply(skeleton, &mut body);
        Ok(Self { body, rig })
    }

    /// In kg. If `given` is 0, it is estimated from the skin, with `scale` metres to a unit.
    pub fn mass(&self, given: f32, scale: f32) -> f32 {
        let mass = if given > 0.0 { given } else { estimated_mass(&self.body, scale) };
        mass.clamp(MIN_MASS, MAX_MASS)
    }
}

/// Why a skeleton cannot be used, if it cannot.
pub fn problem_with(skeleton: &Gd<Skeleton3D>) -> Option<String> {
    WholeBodyRig::for_posing(skeleton, &JointLimits::default()).err()
}

/// What the scene dock says of any of these modifiers.
pub(super) fn configuration_problems(modifier: &Node3D) -> impl Iterator<Item = String> + use<> {
    let unreadable = skeleton_of(modifier).and_then(|skeleton| problem_with(&skeleton));
    unreadable.into_iter().chain(checks::uneven_scale(modifier))
}

/// The node that is the whole creature, and is moved to move it.
pub(super) fn root_of(skeleton: &Gd<Skeleton3D>) -> Gd<Node3D> {
    let walking = WalkerHandle::of(skeleton).and_then(|walker| walker.root());
    walking.unwrap_or_else(|| character_of(skeleton))
}
