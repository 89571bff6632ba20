//! Measures a walker's scene for a swarm, without putting it in the tree, where its scripts would run.

use super::measuring::{SceneLeg, into_creature, uniform_placement};
use super::{BodyAligner, LegGaitController, SkitterBody, SpiderLegIK3D};
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::node_ref::{children_of, descendants_of, parent_of};
use crate::bridge::shared_skeleton::SharedSkeleton;
use glam::Affine3A;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::creature::{Build, Mounting, PosedModel};
use skitter_motion::rig::Rig;
use skitter_motion::solve::leg::MountedLeg;

/// A walker's scene, in metres, in the axes of its root.
pub struct MeasuredWalker {
    /// Its model has the body and the upright legs, which are posed in each tick.
    pub build: Build,
    /// The skeleton that this model was made from.
    pub posed_skeleton: Option<InstanceId>,
    /// The other legs, which are looked up in tables.
    pub legs: Vec<TabledLeg>,
    pub loose: Vec<LooseBone>,
}

/// A leg whose pose a swarm looks up in a table.
pub struct TabledLeg {
    /// The index of the foot that it follows.
    pub foot: usize,
    pub leg: MountedLeg,
    pub skeleton: InstanceId,
    /// The bones that rotate, hip first.
    pub bones: Vec<usize>,
}

/// A bone outside a leg's chain, which moves with its `carrier`.
pub struct LooseBone {
    pub skeleton: InstanceId,
    pub bone: usize,
    pub carrier: usize,
}

impl MeasuredWalker {
    /// `root` is outside the tree and has no parent. It is changed, and is only fit to be freed.
    pub fn of(root: &Gd<Node3D>) -> Result<Self, String> {
        let Some(mut controller) = descendants_of::<LegGaitController>(root).into_iter().next()
        else {
            return Err("it has no LegGaitController. Choose a scene that walks on its own.".into());
        };
        uniform_placement(&controller.clone().upcast())?;
        move_controller_to_root(root, controller.clone().upcast());
        bake_lift(root);

        // A problem with the body or a leg is more specific than the controller's, so it comes first.
        let build = controller.bind_mut().measure_outside_tree(root.get_scale().glam());
        let body = descendants_of::<SkitterBody>(root).into_iter().find(|body| body.is_active());
        if let Some(problem) = body.as_ref().and_then(|body| body.bind().problem()) {
            return Err(problem);
        }
        let mut legs = Vec::new();
        for solver in descendants_of::<SpiderLegIK3D>(root) {
            legs.extend(solver.bind().scene_legs()?);
        }
        let is_legless = build.as_ref().is_ok_and(|build| build.rig.leg_count() == 0);
        if legs.is_empty() && !is_legless {
            return Err(
                "no leg of a SpiderLegIK3D follows a StepTargetRay. Set their targets.".into()
            );
        }

        let mut walker =
            Self { build: build?, posed_skeleton: None, legs: Vec::new(), loose: Vec::new() };
        if walker.build.body().is_some()
            && let Some(skeleton) = body.and_then(|body| parent_of::<Skeleton3D>(&body))
        {
            let placement = uniform_placement(&skeleton.clone().upcast())?.affine();
            let rig = SharedSkeleton::of(&skeleton).rig();
            walker.set_posed_skeleton(skeleton.instance_id(), &rig, &placement);
        }
        for leg in legs {
            walker.add_leg(leg);
        }
        Ok(walker)
    }

    /// Chooses the skeleton that is posed in each tick.
    fn set_posed_skeleton(&mut self, id: InstanceId, rig: &Rig, placement: &Affine3A) {
        let skeleton = rig.skeleton.clone();
        let trunk = (0..skeleton.len()).filter(|&bone| skeleton.carrier(bone).is_none()).collect();
        let mounting = Mounting::new(placement, 0.0);
        self.build.model =
            Some(Box::new(PosedModel { skeleton, mounting, trunk, legs: Vec::new() }));
        self.posed_skeleton = Some(id);
    }

    /// Makes a table of the leg if it can, or else adds it to the posed model.
    fn add_leg(&mut self, leg: SceneLeg) {
        let SceneLeg { foot, solver, skeleton, rig, placement } = leg;
        for &bone in solver.loose_bones() {
            if let Some(carrier) = rig.skeleton.carrier(bone) {
                self.loose.push(LooseBone { skeleton, bone, carrier });
            }
        }
        if let Some(leg) = MountedLeg::of(&solver, &rig.skeleton, &placement) {
            self.legs.push(TabledLeg { foot, leg, skeleton, bones: solver.bones() });
            return;
        }
        if self.posed_skeleton.is_none() {
            self.set_posed_skeleton(skeleton, &rig, &placement);
        }
        if self.posed_skeleton == Some(skeleton)
            && let Some(model) = &mut self.build.model
        {
            model.legs.push((foot, solver));
        }
    }
}

/// Gives the controller the root's space, and leaves its rays where they were.
fn move_controller_to_root(root: &Gd<Node3D>, mut controller: Gd<Node3D>) {
    let into_root = into_creature(root).inverse() * into_creature(&controller);
    for mut ray in children_of::<Node3D>(&controller) {
        let moved = into_root * ray.get_transform().glam();
        ray.set_transform(moved.engine());
    }
    let local = controller.get_transform().glam() * into_root.inverse();
    controller.set_transform(local.engine());
}

/// Raises the model by its aligner's `lift`, and sets that to zero.
fn bake_lift(root: &Gd<Node3D>) {
    let Some(mut aligner) = descendants_of::<BodyAligner>(root).into_iter().next() else { return };
    let lift = if aligner.is_active() { aligner.bind_mut().checked_lift() } else { 0.0 };
    aligner.set("lift", &0.0.to_variant());
    for mut child in children_of::<Node3D>(root) {
        if child.is_ancestor_of(&aligner) {
            let raised = child.get_position() + Vector3::UP * lift;
            child.set_position(raised);
        }
    }
}
