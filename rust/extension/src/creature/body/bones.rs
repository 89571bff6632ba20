//! Turns a body's properties into what overrides its skeleton's rig.

use super::SkitterBody;
use crate::bridge::bones::rest_bones;
use crate::bridge::convert::ToGlam;
use crate::bridge::rig_resource::StandingPose;
use crate::bridge::skeleton::{bone_list, find_bone};
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::{BodyBones, Overrides, Skeleton};
use skitter_motion::solve::body::MAX_BODY_BONES;

/// The most that the lengths of `chin_offset` and `tail_offset` may add up to, in a bone's units.
const MAX_OFFSET: f32 = 1e6;

impl SkitterBody {
    /// Reads the properties under Bones. `unit` is the length of one of the creature's units in the
    /// skeleton's.
    pub(super) fn describe(&self, skeleton: &Skeleton3D, unit: f32) -> Result<Overrides, String> {
        let list = |property: &str, names: &PackedStringArray| {
            bone_list(skeleton, property, names, MAX_BODY_BONES)
        };
        let loose = list("loose_bones", &self.loose_bones)?;
        if self.loose_carriers.len() != loose.len() {
            return Err(
                "`loose_carriers` does not match `loose_bones`. List one carrier for each.".into(),
            );
        }
        let offsets = self.chin_offset.length() + self.tail_offset.length();
        if !(0.0..MAX_OFFSET).contains(&offsets) {
            return Err(
                "`chin_offset` or `tail_offset` is not finite, or is huge. Put them on the skin."
                    .into(),
            );
        }
        let mut carriers = Vec::new();
        for (bone, carrier) in loose.into_iter().zip(self.loose_carriers.as_slice()) {
            carriers.push((bone, find_bone(skeleton, "loose_carriers", carrier)? as usize));
        }
        let neck = list("neck_bones", &self.neck_bones)?;
        let tail = list("tail_bones", &self.tail_bones)?;
        let bones = BodyBones {
            spine: list("spine_bones", &self.spine_bones)?,
            hands: list("hand_bones", &self.hand_bones)?,
            wings: list("wing_bones", &self.wing_bones)?,
            chin: chain_end(skeleton, &neck, self.chin_offset),
            tail_end: chain_end(skeleton, &tail, self.tail_offset),
            tail_radius: self.tail_radius.usable() * unit,
            girth: self.hip_radius.usable() * unit,
            neck,
            tail,
        };
        check_carriers(skeleton, &carriers)?;
        Ok(Overrides {
            body: Some(bones),
            is_long: self.long_body,
            carriers,
            ..Overrides::default()
        })
    }
}

/// The point at `offset` in a chain's last bone, at rest in the skeleton's space.
fn chain_end(skeleton: &Skeleton3D, chain: &[usize], offset: Vector3) -> Vec3 {
    let Some(&last) = chain.last() else { return Vec3::ZERO };
    StandingPose::of(skeleton).bone(last).transform_point3(offset.glam())
}

/// Fails if the loose bones, each with its carrier, would make a loop.
fn check_carriers(skeleton: &Skeleton3D, carriers: &[(usize, usize)]) -> Result<(), String> {
    if carriers.is_empty() {
        return Ok(());
    }
    let rest = Skeleton::new(rest_bones(skeleton, &Affine3A::IDENTITY));
    let Err(bone) = rest.and_then(|rest| rest.with_carriers(carriers)) else { return Ok(()) };
    let name = skeleton.get_bone_name(bone as i32);
    Err(format!(
        "the bone \"{name}\" would carry itself. Have it carried by a bone that is not below it."
    ))
}
