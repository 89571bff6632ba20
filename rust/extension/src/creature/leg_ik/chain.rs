//! The bones that a leg's settings name.

use super::settings::LegSettings;
use crate::bridge::convert::{ToEngine, ToGlam, invert};
use crate::bridge::skeleton::{ancestry, bone_list, find_bone, optional_bone};
use glam::Affine3A;
use godot::classes::Skeleton3D;

const MOST_LOOSE: usize = 32;

pub(super) struct Chain {
    /// From the root bone to the tip bone.
    pub bones: Vec<i32>,
    pub foot: Option<i32>,
}

impl Chain {
    pub fn find(skeleton: &Skeleton3D, leg: usize, settings: &LegSettings) -> Result<Self, String> {
        let property = |field: &str| format!("legs/{leg}/{field}");
        let root = find_bone(skeleton, &property("root_bone"), &settings.root_bone)?;
        let tip = find_bone(skeleton, &property("tip_bone"), &settings.tip_bone)?;
        let foot = optional_bone(skeleton, &property("foot_bone"), &settings.foot_bone)?
            .map(|foot| foot as i32);
        let mut bones: Vec<i32> = ancestry(skeleton, tip).collect();
        let Some(top) = bones.iter().position(|&bone| bone == root) else {
            let (tip, root) = (&settings.tip_bone, &settings.root_bone);
            return Err(format!(
                "leg {leg}'s tip bone \"{tip}\" is not below its root bone \"{root}\". Choose two bones of one chain."
            ));
        };
        bones.truncate(top + 1);
        bones.reverse();
        let angles = settings
            .limits
            .iter()
            .flat_map(|limit| [limit.min, limit.max])
            .chain([settings.max_swing]);
        if !(settings.tip_offset.is_finite()
            && settings.knee_direction.is_finite()
            && angles.sum::<f32>().is_finite())
        {
            return Err(format!(
                "leg {leg} has NaN or infinity in its tip offset, knee direction or limits. Give them finite values."
            ));
        }
        Ok(Self { bones, foot })
    }
}

/// A bone outside the chain, and its rest pose in the space of the one that carries it.
pub(super) struct Loose {
    pub bone: i32,
    pub carrier: i32,
    rest: Affine3A,
}

impl Loose {
    /// The leg's loose bones, and its `foot` if that is to be carried by the last of `bones`.
    pub fn find(
        skeleton: &Skeleton3D,
        leg: usize,
        settings: &LegSettings,
        bones: &[i32],
        foot: Option<i32>,
    ) -> Result<Box<[Self]>, String> {
        let property = format!("legs/{leg}/loose_bones");
        let (last, rest) =
            (bones[bones.len() - 1], |bone: i32| skeleton.get_bone_global_rest(bone).glam());
        let carried = |bone: i32, carrier: i32| Self {
            bone,
            carrier,
            rest: invert(&rest(carrier)).unwrap_or_default() * rest(bone),
        };
        let listed = bone_list(skeleton, &property, &settings.loose_bones, MOST_LOOSE)?.into_iter().map(|bone| {
            let gap = |other: &i32| rest(*other).translation.distance(rest(bone as i32).translation);
            let nearest = bones.iter().rev().copied().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(last);
            if bones.iter().any(|&own| ancestry(skeleton, own).any(|above| above == bone as i32)) {
                return Err(format!("`{property}` has a bone that the leg hangs from or is made of. List only bones outside the chain."));
            }
            Ok(carried(bone as i32, nearest))
        });
        let foot = foot.filter(|&foot| ancestry(skeleton, foot).all(|bone| bone != last));
        foot.map(|foot| Ok(carried(foot, last))).into_iter().chain(listed).collect()
    }

    /// Takes it `weight` of the way to where its carrier holds it.
    pub fn carry(&self, skeleton: &mut Skeleton3D, weight: f32) {
        let pose = skeleton.get_bone_global_pose(self.carrier).glam() * self.rest;
        let clip = (weight < 1.0).then(|| skeleton.get_bone_global_pose(self.bone));
        if invert(&pose).is_some() {
            let clip = clip.filter(|clip| invert(&clip.glam()).is_some());
            skeleton.set_bone_global_pose(
                self.bone,
                clip.map_or(pose, |clip| blend(clip.glam(), pose, weight)).engine(),
            );
        }
    }
}

fn blend(from: Affine3A, to: Affine3A, share: f32) -> Affine3A {
    let [from, to] = [from, to].map(|it| it.to_scale_rotation_translation());
    Affine3A::from_scale_rotation_translation(
        to.0,
        from.1.normalize().slerp(to.1.normalize(), share),
        from.2.lerp(to.2, share),
    )
}
