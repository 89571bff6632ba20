//! Measures a controller's legs, from its rays and from the solvers that follow them.

use crate::bridge::checks;
use crate::bridge::convert::Placement;
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::bridge::shared_skeleton::RigOverrider;
use crate::creature::foot_link::LegBones;
use crate::creature::roles::{creature_root, serving_controller};
use crate::creature::{BodyAligner, SkitterBody, SpiderLegIK3D, StepTargetRay};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::locomote::gait::{LegLayout, RigError, WalkerRig};
use skitter_motion::rig::MAX_UPRIGHT_LEGS;
use skitter_motion::solve::leg::UprightLeg;

/// A controller's legs, in its axes but in metres. Each list has an entry for each ray.
pub(super) struct MeasuredLegs {
    pub rays: Vec<Gd<StepTargetRay>>,
    pub layouts: Vec<LegLayout>,
    /// `None` for a foot that no leg follows.
    bones: Vec<Option<LegBones>>,
}

impl MeasuredLegs {
    /// `scale` is the controller's global one. `lift` is how far the body is held over its rest pose,
    /// in metres.
    pub fn of(controller: &Gd<Node3D>, scale: Vec3, lift: f32) -> Self {
        bind_solvers(controller);
        let mut rays = children_of::<StepTargetRay>(controller);
        let bones: Vec<_> = rays.iter().map(|ray| ray.bind().link.lock().bones.clone()).collect();
        let mut layouts = Vec::with_capacity(rays.len());
        for (ray, bones) in rays.iter_mut().zip(&bones) {
            let mut layout = ray.bind_mut().layout(scale);
            if bones.is_some() {
                layout.hip.y += lift;
            }
            layouts.push(layout);
        }
        Self { rays, layouts, bones }
    }

    /// All of them as upright legs at this scale, or none if any is not one.
    pub fn upright(&self, scale: f32, lift: f32) -> Vec<UprightLeg> {
        let placed = |bones: &Option<LegBones>| {
            Some(bones.as_ref()?.upright.clone()?.placed(scale, Vec3::Y * lift))
        };
        self.bones.iter().map(placed).collect::<Option<_>>().unwrap_or_default()
    }

    /// The bone that each hangs from, if that is in `skeleton`.
    pub fn mounts(&self, skeleton: Option<InstanceId>) -> Vec<Option<usize>> {
        let mount = |bones: &Option<LegBones>| {
            bones.as_ref().filter(|bones| Some(bones.skeleton) == skeleton)?.mount
        };
        self.bones.iter().map(mount).collect()
    }

    /// Whether any of them has a sole.
    pub fn has_soles(&self) -> bool {
        self.bones.iter().flatten().any(|bones| bones.has_sole)
    }

    /// What is wrong with them or with the controller. `outcome` is what came of making a rig of them.
    pub fn problems(
        &self,
        controller: &Gd<Node3D>,
        outcome: Result<(), RigError>,
        is_natural: bool,
    ) -> Vec<String> {
        let mut problems = match outcome {
            Ok(()) => self.unreachable_homes(),
            Err(error) => vec![self.explain(error)],
        };
        if is_natural && outcome.is_ok() && !self.suit_natural_gait() {
            problems.push(format!("`schedule` is Natural, which needs 2 to {MAX_UPRIGHT_LEGS} legs that are all `upright` in a SpiderLegIK3D, so it keeps to patterns. Rig it with Rig Walker, or choose another schedule."));
        }
        problems.extend(checks::uneven_scale(controller));
        if controller.get_parent_node_3d().is_none() {
            problems.push("its parent is not a Node3D, so it has no creature to follow. Make it a child of the node that moves.".into());
        }
        problems
    }

    fn suit_natural_gait(&self) -> bool {
        let is_upright =
            |bones: &Option<LegBones>| bones.as_ref().is_some_and(|bones| bones.upright.is_some());
        self.bones.len() <= MAX_UPRIGHT_LEGS && self.bones.iter().all(is_upright)
    }

    /// A message for each home that is out of reach.
    fn unreachable_homes(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for (leg, ray) in self.layouts.iter().zip(&self.rays) {
            if !leg.reaches_home() {
                problems.push(format!(
                    "the home \"{}\" is out of its leg's reach. Move it nearer to the hip.",
                    ray.get_name()
                ));
            }
        }
        problems
    }

    fn explain(&self, error: RigError) -> String {
        match error {
            RigError::BadLeg(leg) => format!(
                "the leg of \"{}\" has no length or no finite position. Check its transform and the skeleton's scale.",
                self.rays[leg].get_name()
            ),
            _ => format!("{error}. Give it one StepTargetRay child for each leg."),
        }
    }
}

/// What is wrong with a creature's nodes, found without changing its walk.
pub(super) fn setup_problems(
    controller: &Gd<Node3D>,
    placement: &Placement,
    is_natural: bool,
) -> Vec<String> {
    let aligner = first_served::<BodyAligner>(controller);
    let lift = aligner.map_or(0.0, |mut aligner| aligner.bind_mut().checked_lift());
    let legs = MeasuredLegs::of(controller, placement.scale, lift * placement.scale.y);
    let is_long = |body: Gd<SkitterBody>| body.get("long_body").booleanize();
    let is_snake = legs.rays.is_empty() && first_served(controller).is_some_and(is_long);
    let outcome = if is_snake { Ok(()) } else { WalkerRig::new(&legs.layouts).map(drop) };
    legs.problems(controller, outcome, is_natural)
}

/// The first node of a class that `controller` serves.
pub(super) fn first_served<T: Inherits<Node>>(controller: &Gd<Node3D>) -> Option<Gd<T>> {
    let is_served =
        |node: &Gd<T>| serving_controller(node.upcast_ref()).as_ref() == Some(controller);
    descendants_of::<T>(&creature_root(controller)).into_iter().find(is_served)
}

/// Has each of the creature's solvers tell its feet about its legs.
fn bind_solvers(controller: &Gd<Node3D>) {
    let mut solvers = descendants_of::<SpiderLegIK3D>(&creature_root(controller));
    // All overrides come first, so that each skeleton's rig is made once.
    if let Some(mut body) = first_served::<SkitterBody>(controller) {
        body.bind_mut().publish_overrides();
    }
    for solver in &mut solvers {
        solver.bind_mut().publish_overrides();
    }
    for solver in &mut solvers {
        solver.bind_mut().bind_to_current_rig();
    }
}
