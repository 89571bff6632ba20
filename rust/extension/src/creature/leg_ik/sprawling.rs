//! A leg of any shape, whose bends at rest are opened and closed together.

use super::chain::Chain;
use super::settings::LegSettings;
use crate::bridge::bones::turn_bone;
use crate::bridge::convert::{ToGlam, invert};
use crate::bridge::skeleton::ancestry;
use crate::creature::cell::Limb;
use arrayvec::ArrayVec;
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::base::math::orientation_of;
use skitter_motion::ik::{ChainError, LegChain, LegGoal, LegRest, MAX_SEGMENTS, Sole};

pub(super) struct Sprawling {
    pub chain: LegChain,
    /// The bone that the leg hangs from, or −1.
    pub parent: i32,
    /// The bones that turn, hip first.
    pub bones: ArrayVec<i32, MAX_SEGMENTS>,
    /// Whether any of those is mirrored at rest. A clip may mirror it on other axes.
    is_mirrored: bool,
    /// `knee_direction`, in the parent bone's space.
    pub knee: Option<Vec3>,
    /// The end of the leg, in the last bone's space.
    pub tip: Vec3,
    pub sole: Option<Box<Sole>>,
}

impl Sprawling {
    /// `up` and `knee_target` are in the skeleton's space.
    pub fn find(
        skeleton: &Skeleton3D,
        leg: usize,
        settings: &LegSettings,
        up: Vec3,
        knee_target: Option<Vec3>,
    ) -> Result<Self, String> {
        let Chain { mut bones, foot } = Chain::find(skeleton, leg, settings)?;
        let (top, root, tip_bone) = (bones.len() - 1, bones[0], bones[bones.len() - 1]);
        if foot.is_some_and(|foot| ancestry(skeleton, tip_bone).any(|bone| bone == foot)) {
            return Err(format!(
                "`legs/{leg}/foot_bone` is one that the leg hangs from or is made of. Clear it, or choose a bone outside the chain."
            ));
        }
        let global_rest = |bone: i32| {
            if bone < 0 { Affine3A::IDENTITY } else { skeleton.get_bone_global_rest(bone).glam() }
        };
        let rest_in = |space: i32, bone: i32| {
            invert(&global_rest(space)).unwrap_or_default() * global_rest(bone)
        };
        let foot_rest = foot.map(|foot| rest_in(tip_bone, foot));
        let mut rests: Vec<Affine3A> =
            bones.iter().map(|&bone| skeleton.get_bone_rest(bone).glam()).collect();
        let tip = match (settings.tip_offset.glam(), foot_rest, rests.as_slice()) {
            (offset, ..) if offset != Vec3::ZERO => offset,
            (_, Some(foot), _)
                if foot.translation.length() > 0.01 * rests[top].translation.length() =>
            {
                foot.translation.into()
            }
            // Thigh and shin alone: the shin is taken to be as long, along the same axis of its own.
            (.., [_, shin]) => shin.translation.into(),
            _ => {
                bones.pop();
                rests.pop().unwrap_or_default().translation.into()
            }
        };

        let parent = skeleton.get_bone_parent(root);
        let into_parent = invert(&global_rest(parent)).unwrap_or_default();
        let direction =
            Some(settings.knee_direction.glam()).filter(|direction| *direction != Vec3::ZERO);
        let knee = direction.map(|direction| into_parent.transform_vector3(direction));
        let hip = Vec3::from(skeleton.get_bone_rest(root).glam().translation);
        let mut rest = LegRest::new(&rests, tip);
        rest.up = into_parent.transform_vector3(up);
        rest.knee_hint =
            knee_target.map(|point| into_parent.transform_point3(point) - hip).or(knee);
        rest.limits = &settings.limits;
        let explain = |error| {
            let fix = match error {
                ChainError::BadScale(_) => "Fix that bone's rest pose.",
                _ => "Choose other root and tip bones, or set `tip_offset`.",
            };
            format!("leg {leg} cannot be solved: {error}. {fix}")
        };
        let chain = LegChain::new(&rest).map_err(explain)?;
        let sole = match rests.split_last().filter(|_| settings.flat_foot) {
            Some((foot, upper @ [_, _, ..])) => {
                (rest.bones, rest.tip) = (upper, foot.translation.into());
                let at_rest = rests.iter().product::<Affine3A>();
                Some(Box::new(Sole {
                    upper: LegChain::new(&rest).map_err(explain)?,
                    ankle: -at_rest.transform_vector3(tip),
                    rotation: orientation_of(&at_rest.matrix3),
                    up: rest.up.normalize_or(Vec3::Y),
                }))
            }
            Some(_) => {
                return Err(format!(
                    "leg {leg} has only two segments, so none is left for `flat_foot`. Turn that off, or choose a lower tip bone."
                ));
            }
            None => None,
        };
        let is_mirrored = rests.iter().any(|rest| rest.matrix3.determinant() < 0.0);
        Ok(Self { chain, parent, bones: bones.into_iter().collect(), is_mirrored, knee, tip, sole })
    }

    /// The leg as a gait needs to know it. Beyond the reach given, softening makes it inexact.
    pub fn limb(&self, skeleton: &Gd<Skeleton3D>, softness: f32) -> Limb {
        let parent = if self.parent < 0 {
            Affine3A::IDENTITY
        } else {
            skeleton.get_bone_global_rest(self.parent).glam()
        };
        let scale = parent.matrix3.determinant().abs().cbrt();
        let (nearest, farthest) = self.sole.as_deref().map_or(self.chain.reach(), Sole::reach);
        let reach = (nearest * scale, farthest * (1.0 - softness) * scale);
        Limb {
            skeleton: skeleton.instance_id(),
            hip: parent.transform_point3(self.chain.hip()),
            reach,
            mount: usize::try_from(self.parent).ok(),
            has_sole: self.sole.is_some(),
            upright: None,
        }
    }

    /// Solves the leg and poses its bones. Returns whether it reached. A flat foot lies square to
    /// `normal`, which is in the same space as `goal`.
    #[inline]
    pub fn pose(
        &self,
        skeleton: &mut Skeleton3D,
        goal: &LegGoal,
        normal: Option<Vec3>,
        weight: f32,
    ) -> bool {
        for &bone in self.bones.iter().filter(|_| self.is_mirrored) {
            let scale = skeleton.get_bone_rest(bone).basis.get_scale();
            skeleton.set_bone_pose_scale(bone, scale);
        }
        let solution = match &self.sole {
            None => self.chain.solve(goal),
            Some(sole) => {
                let (solution, foot) = sole.solve(goal, normal);
                turn_bone(skeleton, self.bones[self.bones.len() - 1], foot, weight);
                solution
            }
        };
        for (&bone, rotation) in self.bones.iter().zip(solution.rotations()) {
            turn_bone(skeleton, bone, *rotation, weight);
        }
        solution.reached
    }

    /// The joints and the tip as they are now, in the skeleton's space.
    pub fn joints(&self, skeleton: &Skeleton3D) -> Vec<Vec3> {
        let pose = |bone: &i32| skeleton.get_bone_global_pose(*bone).glam();
        let tip = self.bones.last().map(|last| pose(last).transform_point3(self.tip));
        self.bones.iter().map(|bone| pose(bone).translation.into()).chain(tip).collect()
    }
}
