//! The solver's part in measuring a walker outside the tree.

use super::bones::LegBones;
use super::{SOFTNESS, SpiderLegIK3D};
use crate::convert::{Placement, ToEngine, ToGlam};
use crate::walking::step_target_ray::StepTargetRay;
use crate::walking::survey::{SurveyedLeg, into_creature, uniform_placement};
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use skitter_motion::ik::MountedLeg;

impl SpiderLegIK3D {
    /// The legs that follow one of `rays`.
    pub(in crate::walking) fn survey(
        &self,
        rays: &[Gd<StepTargetRay>],
    ) -> Result<Vec<SurveyedLeg>, String> {
        let Some(skeleton) = self.skeleton().filter(|_| self.base().is_active()) else {
            return Ok(Vec::new());
        };
        let space = uniform_placement(&skeleton.clone().upcast())?.affine();
        let into_skeleton = space.inverse();
        let find = |path: &NodePath| {
            let is_relative = !path.is_empty() && !path.is_absolute();
            is_relative.then(|| self.base().try_get_node_as::<Node3D>(path)).flatten()
        };
        let softness = if self.softness.is_finite() { self.softness } else { SOFTNESS };
        let mut legs = Vec::new();
        for (index, settings) in self.settings.iter().enumerate() {
            let target = find(&settings.target).map(|target| target.instance_id());
            let Some(foot) = rays.iter().position(|ray| Some(ray.instance_id()) == target) else {
                continue;
            };
            let knee_target = find(&settings.knee_target)
                .map(|node| Vec3::from((into_skeleton * into_creature(&node)).translation))
                .filter(|point| point.is_finite());
            let up = into_skeleton.transform_vector3(Vec3::Y);
            let found = LegBones::find(&skeleton, index, settings, up, knee_target)?;
            let parent = match found.parent {
                ..0 => Affine3A::IDENTITY,
                parent => skeleton.get_bone_global_rest(parent).glam(),
            };

            if !Placement::of(parent.engine()).is_some_and(|placed| placed.is_even()) {
                return Err(format!(
                    "leg {index} hangs from a bone with a mirrored, uneven or zero scale. Fix its rest pose."
                ));
            }
            let rests = found.bones.iter().map(|&bone| skeleton.get_bone_rest(bone).glam());
            let mut leg = MountedLeg::new(found.chain, rests.collect(), space * parent);
            let toward = |point: Vec3| parent.inverse().transform_point3(point) - leg.chain.hip();
            leg.goal.knee = knee_target.map(toward).or(found.knee);
            leg.goal.max_swing = settings.max_swing;
            leg.goal.softness = softness.clamp(0.0, 0.5);
            leg.sole = found.sole.map(|sole| *sole);
            legs.push(SurveyedLeg {
                foot,
                leg,
                skeleton: skeleton.instance_id(),
                bones: found.bones.to_vec(),
                foot_bone: found.foot.map(|foot| foot.0),
            });
        }
        Ok(legs)
    }
}
