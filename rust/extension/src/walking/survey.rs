//! Measures a walker's scene without putting it in the tree, where its scripts would run.

use super::LegGaitController;
use super::body_aligner::BodyAligner;
use super::leg_ik::SpiderLegIK3D;
use super::step_target_ray::StepTargetRay;
use crate::convert::{Placement, ToEngine, ToGlam};
use crate::node_ref::{children_of, descendants_of};
use glam::Affine3A;
use godot::prelude::*;
use skitter_motion::gait::{GaitSettings, WalkerRig};
use skitter_motion::ik::{MountedLeg, Sole};

/// A walker, in metres, in the axes of its scene's root.
pub struct Survey {
    pub rig: WalkerRig,
    pub gait: GaitSettings,
    pub legs: Vec<SurveyedLeg>,
}

pub struct SurveyedLeg {
    /// The index of the foot that it follows.
    pub foot: usize,
    pub leg: MountedLeg,
    pub skeleton: InstanceId,
    /// The bones that turn, hip first.
    pub bones: Vec<i32>,
    /// A bone outside the chain that the last one carries.
    pub foot_bone: Option<i32>,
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
    /// `root` is outside the tree and has no parent.
    pub fn of(root: &Gd<Node3D>) -> Result<Self, String> {
        let Some(mut controller) = descendants_of::<LegGaitController>(root).into_iter().next()
        else {
            return Err("it has no LegGaitController. Choose a scene that walks on its own.".into());
        };
        let frame = uniform_placement(&controller.clone().upcast())?;
        let mut rays = children_of::<StepTargetRay>(&controller);
        let mut legs = Vec::new();
        for solver in descendants_of::<SpiderLegIK3D>(root) {
            legs.extend(solver.bind().survey(&rays)?);
        }
        if legs.is_empty() {
            return Err(
                "no leg of a SpiderLegIK3D follows a StepTargetRay. Set their targets.".into()
            );
        }
        let mut layouts: Vec<_> =
            rays.iter_mut().map(|ray| ray.bind_mut().layout(frame.scale)).collect();
        for layout in &mut layouts {
            (layout.hip, layout.home) =
                (frame.pose.point(layout.hip), frame.pose.point(layout.home));
        }
        for SurveyedLeg { foot, leg, .. } in &legs {
            let (layout, scale) = (&mut layouts[*foot], leg.mount.x_axis.length());
            layout.hip = leg.mount.transform_point3(leg.chain.hip());
            let (nearest, farthest) = leg.sole.as_ref().map_or(leg.chain.reach(), Sole::reach);
            layout.min_reach = nearest * scale;
            layout.reach = farthest * (1.0 - leg.goal.softness) * scale;
        }
        let mut rig = WalkerRig::new(&layouts)
            .map_err(|error| format!("{error}. Check the StepTargetRays of its controller."))?;
        rig.set_patterns(&controller.bind().fitted_patterns(layouts.len())?);

        let mut gait = controller.bind_mut().settings();
        let aligner = descendants_of::<BodyAligner>(root).into_iter().find(|it| it.is_active());
        gait.posture = aligner.map(|mut aligner| aligner.bind_mut().link().lock().settings);
        if let Some(height) = gait.posture.as_mut().and_then(|posture| posture.height.as_mut()) {
            *height *= frame.scale.y;
        }
        Ok(Self { rig, gait, legs })
    }
}
