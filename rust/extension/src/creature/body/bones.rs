//! Finds the bones that a body's settings name.

use super::SkitterBody;
use crate::bridge::bones::rest_skeleton;
use crate::bridge::convert::ToGlam;
use crate::bridge::skeleton::{bone_list, find_bone};
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::pose::MAX_SELECTED;
use skitter_motion::rig::{BodyBones, Skeleton};
use skitter_motion::solve::body::BodyError;

/// In the units of a bone.
const LONGEST_OFFSET: f32 = 1e6;

impl SkitterBody {
    /// `space` takes the skeleton's to the creature's, whose scale is `scale`.
    pub(super) fn find_bones(
        &self,
        skeleton: &Skeleton3D,
        space: &Affine3A,
        scale: f32,
    ) -> Result<(Skeleton, BodyBones), String> {
        let list = |property: &str, names: &PackedStringArray| {
            bone_list(skeleton, property, names, MAX_SELECTED)
        };
        let loose = list("loose_bones", &self.loose_bones)?;
        if self.loose_carriers.len() != loose.len() {
            return Err(
                "`loose_carriers` does not match `loose_bones`. List one carrier for each.".into(),
            );
        } else if !(0.0..LONGEST_OFFSET)
            .contains(&(self.chin_offset.length() + self.tail_offset.length()))
        {
            return Err(
                "`chin_offset` or `tail_offset` is not finite, or is huge. Put them on the skin."
                    .into(),
            );
        }
        let carried = |(bone, name): (usize, &GString)| {
            Ok((bone, find_bone(skeleton, "loose_carriers", name)? as usize))
        };
        let loose: Vec<_> = loose
            .into_iter()
            .zip(self.loose_carriers.as_slice())
            .map(carried)
            .collect::<Result<_, String>>()?;
        let (neck, tail) =
            (list("neck_bones", &self.neck_bones)?, list("tail_bones", &self.tail_bones)?);
        let end = |chain: &[usize], offset: Vector3| {
            let last = chain
                .last()
                .map(|&bone| *space * skeleton.get_bone_global_rest(bone as i32).glam());
            last.map_or(Vec3::ZERO, |last| last.transform_point3(offset.glam()))
        };
        let bones = BodyBones {
            spine: list("spine_bones", &self.spine_bones)?,
            hands: list("hand_bones", &self.hand_bones)?,
            wings: list("wing_bones", &self.wing_bones)?,
            chin: end(&neck, self.chin_offset),
            tail_end: end(&tail, self.tail_offset),
            tail_radius: self.tail_radius.usable() * scale,
            girth: self.hip_radius.usable() * scale,
            neck,
            tail,
        };
        Ok((rest_skeleton(skeleton, space, &loose)?, bones))
    }
}

pub(super) fn explain(error: BodyError, skeleton: &Skeleton) -> String {
    match error {
        BodyError::Broken(bone) => format!(
            "the bone \"{}\" does not hang from the one that is listed before it, or from any. List a neck or a tail from its base outward.",
            skeleton.name(bone)
        ),
        BodyError::NoArm(hand) => format!(
            "the hand \"{}\" has no forearm and upper arm above it. List the bone at the wrist.",
            skeleton.name(hand)
        ),
        _ => format!("{error}. Check the lists under Bones."),
    }
}
