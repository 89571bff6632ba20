//! A leg that is bound to its bones and to what it follows.

use super::bones::LegBones;
use super::settings::LegSettings;
use crate::convert::{ToGlam, invert};
use crate::node_ref::NodeRef;
use crate::skeleton::model_of;
use crate::walking::links::{FootLink, Moment, Shared};
use crate::walking::step_target_ray::StepTargetRay;
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::ik::LegGoal;

pub(super) struct Leg {
    pub bones: LegBones,
    target: NodeRef,
    /// Present if the target is a `StepTargetRay`.
    pub foot: Option<Shared<FootLink>>,
    knee_target: Option<NodeRef>,
    max_swing: f32,
    pub reached: bool,
}

/// Why a leg was not posed.
pub(super) enum Skipped {
    Asleep,
    /// A node that it follows is gone.
    Lost,
    NotFinite,
}

impl Leg {
    pub fn bind(
        modifier: &Node,
        skeleton: &Gd<Skeleton3D>,
        index: usize,
        settings: &LegSettings,
    ) -> Result<Self, String> {
        let find = |field: &str, path: &NodePath| {
            let found = NodeRef::find(modifier, path);
            match found.get() {
                Some(_) => Ok(found),
                None if path.is_empty() => Err(format!(
                    "`legs/{index}/{field}` is empty. Point it at a StepTargetRay or any Node3D."
                )),
                None => Err(format!(
                    "`legs/{index}/{field}` is \"{path}\", where there is no Node3D. Point it at one, or remove the leg."
                )),
            }
        };
        let target = find("target", &settings.target);
        let knee_target = (!settings.knee_target.is_empty())
            .then(|| find("knee_target", &settings.knee_target))
            .transpose()?;
        let ray = target
            .as_ref()
            .ok()
            .and_then(|target| target.get()?.clone().try_cast::<StepTargetRay>().ok());

        let creature = ray
            .as_ref()
            .and_then(|ray| ray.get_parent_node_3d())
            .unwrap_or_else(|| model_of(skeleton));
        let into_skeleton = invert(&skeleton.get_global_transform().glam()).unwrap_or_default();
        let up =
            into_skeleton.transform_vector3(creature.get_global_transform().glam().y_axis.into());
        let knee = knee_target
            .as_ref()
            .and_then(NodeRef::get)
            .map(|node| into_skeleton.transform_point3(node.get_global_position().glam()));
        Ok(Self {
            bones: LegBones::find(skeleton, index, settings, up, knee)?,
            target: target?,
            foot: ray.map(|ray| ray.bind().link.clone()),
            knee_target,
            max_swing: settings.max_swing,
            reached: false,
        })
    }

    /// Where the tip should be in the frame being drawn, in world space.
    #[inline]
    pub fn target(&self, moment: Option<Moment>) -> Result<Vec3, Skipped> {
        if let Some(foot) = &self.foot {
            let foot = foot.lock();
            if let Some(position) = &foot.position {
                return Ok(position.current
                    + (position.previous - position.current) * (1.0 - position.fraction(moment)));
            } else if foot.asleep {
                return Err(Skipped::Asleep);
            }
        }
        drawn_position(&self.target, moment)
    }

    /// `into_parent` takes world space to that of the bone which the leg hangs from.
    #[inline]
    pub fn reach(
        &mut self,
        target: Vec3,
        into_parent: &Affine3A,
        softness: f32,
        moment: Option<Moment>,
        skeleton: &mut Skeleton3D,
    ) -> Result<(), Skipped> {
        let mut goal = LegGoal::new(into_parent.transform_point3(target));
        if !goal.target.is_finite() {
            return Err(Skipped::NotFinite);
        }
        goal.knee = match &self.knee_target {
            Some(node) => Some(
                into_parent.transform_point3(drawn_position(node, moment)?)
                    - self.bones.chain.hip(),
            ),
            None => self.bones.knee,
        };
        (goal.softness, goal.max_swing) = (softness, self.max_swing);
        let normal = self.bones.sole.as_ref().and(self.foot.as_ref()).and_then(|foot| {
            let foot = foot.lock();
            let [previous, current] = foot.normals?;
            Some(
                into_parent
                    .transform_vector3(previous.lerp(current, foot.position?.fraction(moment))),
            )
        });
        self.reached = self.bones.pose(skeleton, &goal, normal);
        Ok(())
    }
}

#[inline]
fn drawn_position(node: &NodeRef, moment: Option<Moment>) -> Result<Vec3, Skipped> {
    let node = node.get().ok_or(Skipped::Lost)?;
    Ok(if moment.is_some() {
        node.clone().get_global_transform_interpolated().origin
    } else {
        node.get_global_position()
    }
    .glam())
}
