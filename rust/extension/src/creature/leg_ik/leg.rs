//! A leg that is bound to its bones and to what it follows.

use super::description::{describe, facing_its_toes};
use super::settings::LegSettings;
use crate::bridge::node_ref::{NodeRef, space_between};
use crate::bridge::report::BAD_TRANSFORM;
use crate::bridge::skeleton::model_of;
use crate::creature::foot_link::{FootLink, LegBones};
use crate::creature::state::Shared;
use crate::creature::step_target_ray::StepTargetRay;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::base::scaled::{Space, invert};
use skitter_motion::pose::Fade;
use skitter_motion::rig::{LimbId, Rig};
use skitter_motion::solve::leg::{ChainError, LegLimits, LegSolver};

/// A leg whose bones and target have been found.
// What a frame reads comes first, to share cache lines.
#[repr(C)]
pub(super) struct BoundLeg {
    /// The index of its foot, if that belongs to the creature that the solver follows.
    pub foot_index: Option<u8>,
    /// Whether it reached its target, at full weight, in the last frame.
    pub reached: bool,
    pub influence: f32,
    /// Its weight, on its way to `influence`.
    pub fade: Fade,
    pub knee_target: Option<Box<NodeRef>>,
    pub solver: LegSolver,
    pub target: NodeRef,
    /// Present if the target is a `StepTargetRay`.
    pub link: Option<Shared<FootLink>>,
    /// Which leg it is in the skeleton's rig.
    id: Option<LimbId>,
}

/// The `StepTargetRay` that a leg follows, if it follows one.
pub(super) fn ray_of(modifier: &Node, settings: &LegSettings) -> Option<Gd<StepTargetRay>> {
    NodeRef::find(modifier, &settings.target).node()?.clone().try_cast().ok()
}

impl BoundLeg {
    /// `rig` has the carriers of this leg's loose bones.
    pub fn new(
        modifier: &Node,
        skeleton: &Gd<Skeleton3D>,
        rig: &Rig,
        index: usize,
        settings: &LegSettings,
        softness: f32,
    ) -> Result<Self, String> {
        let knee_target = if settings.knee_target.is_empty() {
            None
        } else {
            Some(find_node(modifier, index, "knee_target", &settings.knee_target)?)
        };
        let mut leg = describe(skeleton, index, settings)?.leg;
        let id = rig.leg_at(leg.root_bone);
        let ray = ray_of(modifier, settings);
        let controller = ray.as_ref().and_then(|ray| ray.get_parent_node_3d());
        let skeleton_node = skeleton.clone().upcast();
        let creature = controller.clone().unwrap_or_else(|| model_of(skeleton));
        let mut space = space_between(&skeleton_node, &creature).unwrap_or_default();
        if let Some(upright) = &leg.upright {
            invert(&space).ok_or(BAD_TRANSFORM)?;
            if controller.is_none() {
                space = facing_its_toes(upright, space);
            }
        } else if let Some(node) = knee_target.as_ref().and_then(NodeRef::node)
            && let Some(knee) = space_between(node, &skeleton_node)
        {
            // A straight leg is measured as bending toward where its knee target is now.
            let direction = Vec3::from(knee.translation) - rig.skeleton.at(leg.root_bone);
            if direction.is_finite() {
                leg.knee = Some(direction);
            }
        }
        let limits = LegLimits { bends: settings.limits, max_swing: settings.max_swing, softness };
        let solver = LegSolver::new(&rig.skeleton, &leg, &limits, &Space::new(space))
            .map_err(|error| explain(error, index, settings.upright))?;
        Ok(Self {
            foot_index: None,
            reached: false,
            influence: settings.influence,
            fade: Fade::default(),
            knee_target: knee_target.filter(|_| !settings.upright).map(Box::new),
            solver,
            target: find_node(modifier, index, "target", &settings.target)?,
            link: ray.map(|ray| ray.bind().link.clone()),
            id,
        })
    }

    /// The leg as a gait needs to know it.
    pub fn bones(&self, skeleton: &Gd<Skeleton3D>, rig: &Rig) -> LegBones {
        LegBones {
            skeleton: skeleton.instance_id(),
            leg: self.id,
            reach: self.solver.reach(&rig.skeleton),
            mount: self.solver.mount,
            has_sole: self.solver.has_sole(),
            upright: self.solver.upright().cloned().map(Box::new),
        }
    }
}

/// The node that a leg's `field` leads to, or what is wrong with that.
fn find_node(
    modifier: &Node,
    index: usize,
    field: &str,
    path: &NodePath,
) -> Result<NodeRef, String> {
    let found = NodeRef::find(modifier, path);
    match found.node() {
        Some(_) => Ok(found),
        None if path.is_empty() => Err(format!(
            "`legs/{index}/{field}` is empty. Point it at a StepTargetRay or any Node3D."
        )),
        None => Err(format!(
            "`legs/{index}/{field}` is \"{path}\", where there is no Node3D. Point it at one, or remove the leg."
        )),
    }
}

fn explain(error: ChainError, leg: usize, is_upright: bool) -> String {
    let fix = match error {
        ChainError::NoSegmentForSole => {
            return format!(
                "leg {leg} has only two segments, so none is left for `flat_foot`. Turn that off, or choose a lower tip bone."
            );
        }
        _ if is_upright => "Choose other root, tip and foot bones.",
        ChainError::BadScale(_) => "Fix that bone's rest pose.",
        _ => "Choose other root and tip bones, or set `tip_offset`.",
    };
    format!("leg {leg} cannot be solved: {error}. {fix}")
}
