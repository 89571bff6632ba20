//! The solver's part in measuring a walker outside the tree.

use super::SpiderLegIK3D;
use super::leg::{Leg, Shape};
use super::upright::Upright;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::node_ref::space_between;
use crate::creature::survey::{Survey, SurveyedLeg, uniform_placement};
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use skitter_motion::ik::MountedLeg;

impl SpiderLegIK3D {
    /// Adds the legs that follow a foot of the surveyed creature.
    pub(in crate::creature) fn survey(&self, survey: &mut Survey) -> Result<(), String> {
        let Some(skeleton) = self.skeleton().filter(|_| self.base().is_active()) else {
            return Ok(());
        };
        let (space, id) =
            (uniform_placement(&skeleton.clone().upcast())?.affine(), skeleton.instance_id());
        for (index, (leg, settings)) in self.legs.iter().zip(&self.settings).enumerate() {
            let is_ray = self
                .base()
                .get_node_or_null(&settings.target)
                .is_some_and(|it| it.is_class("StepTargetRay"));
            let leg: &Leg = match leg {
                Err(problem) if is_ray => return Err(problem.clone()),
                Err(_) => continue,
                Ok(leg) => leg,
            };
            let Some(foot) = leg.foot.as_ref().and_then(|link| Some(link.lock().seat.as_ref()?.1))
            else {
                continue;
            };
            survey.loose.extend(leg.loose.iter().map(|loose| (id, loose.bone, loose.carrier)));
            let Shape::Sprawling(found) = &leg.shape else {
                survey.upright.push((foot, Upright::find(&skeleton, index, settings, space)?.rig));
                survey.posed_skeleton = Some(id);
                continue;
            };
            let parent = if found.parent < 0 {
                Affine3A::IDENTITY
            } else {
                skeleton.get_bone_global_rest(found.parent).glam()
            };
            if !Placement::of(parent.engine()).is_some_and(|placed| placed.keeps_shapes()) {
                return Err(format!(
                    "leg {index} hangs from a bone with an uneven or zero scale. Fix its rest pose."
                ));
            }
            let rests = found.bones.iter().map(|&bone| skeleton.get_bone_rest(bone).glam());
            let mut mounted = MountedLeg::new(found.chain.clone(), rests.collect(), space * parent);
            let knee = leg
                .knee_target
                .as_ref()
                .and_then(|node| space_between(node.node()?, &skeleton.clone().upcast()));
            let toward = |knee: Affine3A| {
                Vec3::from((parent.inverse() * knee).translation) - found.chain.hip()
            };
            mounted.goal.knee = knee.map(toward).filter(|knee| knee.is_finite()).or(found.knee);
            (mounted.goal.max_swing, mounted.goal.softness) = (settings.max_swing, self.soft);
            mounted.sole = found.sole.as_deref().cloned();
            survey.legs.push(SurveyedLeg {
                foot,
                leg: mounted,
                skeleton: id,
                bones: found.bones.to_vec(),
            });
        }
        Ok(())
    }
}
