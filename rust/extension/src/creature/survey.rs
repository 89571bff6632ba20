//! Measures a walker's scene without putting it in the tree, where its scripts would run.

use super::{BodyAligner, LegGaitController, SkitterBody, SpiderLegIK3D};
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::node_ref::{children_of, descendants_of};
use glam::Affine3A;
use godot::prelude::*;
use skitter_motion::creature::Build;
use skitter_motion::ik::MountedLeg;
use skitter_motion::solve::leg::UprightRig;

/// A walker, in metres, in the axes of its scene's root.
pub struct Survey {
    pub build: Build,
    pub legs: Vec<SurveyedLeg>,
    /// Each with the index of the foot that it follows.
    pub upright: Vec<(usize, UprightRig)>,
    /// The skeleton of those, and of the body.
    pub posed_skeleton: Option<InstanceId>,
    /// Bones outside the legs' chains: the skeleton, the bone and its carrier.
    pub loose: Vec<(InstanceId, i32, i32)>,
}

pub struct SurveyedLeg {
    /// The index of the foot that it follows.
    pub foot: usize,
    pub leg: MountedLeg,
    pub skeleton: InstanceId,
    /// The bones that turn, hip first.
    pub bones: Vec<i32>,
}

/// From a node's space to the creature's: the axes of the scene's root, with its scale applied.
pub fn into_creature(node: &Gd<Node3D>) -> Affine3A {
    match node.get_parent().and_then(|parent| parent.try_cast::<Node3D>().ok()) {
        Some(parent) => into_creature(&parent) * node.get_transform().glam(),
        None if node.get_parent().is_some() => node.get_transform().glam(),
        None => Affine3A::from_scale(node.get_scale().glam()),
    }
}

/// The same taken apart, if it keeps shapes as they are.
pub(super) fn uniform_placement(node: &Gd<Node3D>) -> Result<Placement, String> {
    Placement::of(into_creature(node).engine())
        .filter(Placement::is_even)
        .filter(|placed| (1e-6..1e6).contains(&placed.scale.y))
        .ok_or_else(|| {
            let name = node.get_name();
            format!("\"{name}\" has a mirrored, uneven or extreme scale. Give it a uniform one.")
        })
}

impl Survey {
    /// `root` is outside the tree and has no parent. It is changed, and is only fit to be freed.
    pub fn of(root: &Gd<Node3D>) -> Result<Self, String> {
        let Some(mut controller) = descendants_of::<LegGaitController>(root).into_iter().next()
        else {
            return Err("it has no LegGaitController. Choose a scene that walks on its own.".into());
        };
        uniform_placement(&controller.clone().upcast())?;
        flatten(root, controller.clone().upcast());
        let build = controller.bind_mut().survey(root.get_scale().glam());
        let body = descendants_of::<SkitterBody>(root).into_iter().find(|body| body.is_active());
        body.as_ref().and_then(|body| body.bind().problem()).map_or(Ok(()), Err)?;
        let posed_skeleton = body.and_then(|body| body.get_parent()).map(|it| it.instance_id());
        let placeholder = || Build::new(Default::default());
        let mut survey = Self {
            build: placeholder(),
            legs: Vec::new(),
            upright: Vec::new(),
            posed_skeleton,
            loose: Vec::new(),
        };
        for solver in descendants_of::<SpiderLegIK3D>(root) {
            solver.bind().survey(&mut survey)?;
        }
        if survey.legs.is_empty()
            && survey.upright.is_empty()
            && !build.as_ref().is_ok_and(|it| it.rig.leg_count() == 0)
        {
            return Err(
                "no leg of a SpiderLegIK3D follows a StepTargetRay. Set their targets.".into()
            );
        }
        Ok(Self { build: build?, ..survey })
    }
}

/// Puts the controller at the root, with its rays where they were, and the model at its aligner's lift.
fn flatten(root: &Gd<Node3D>, mut controller: Gd<Node3D>) {
    let into_root = |node: &Gd<Node3D>| into_creature(root).inverse() * into_creature(node);
    let frame = into_root(&controller);
    for mut ray in children_of::<Node3D>(&controller) {
        let moved = frame * ray.get_transform().glam();
        ray.set_transform(moved.engine());
    }
    let local = controller.get_transform().glam() * frame.inverse();
    controller.set_transform(local.engine());
    for mut aligner in descendants_of::<BodyAligner>(root).into_iter().take(1) {
        let lift = if aligner.is_active() { aligner.bind_mut().checked_lift() } else { 0.0 };
        aligner.set("lift", &0.0.to_variant());
        for mut model in
            children_of::<Node3D>(root).into_iter().filter(|child| child.is_ancestor_of(&aligner))
        {
            let raised = model.get_position() + Vector3::UP * lift;
            model.set_position(raised);
        }
    }
}
