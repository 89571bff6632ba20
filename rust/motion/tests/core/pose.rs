//! A pose against plain matrix products, on random skeletons.

use crate::seeded;
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::pose::{BoneChange, Mask};
use skitter_motion::rig::Skeleton;
use skitter_motion::{Bone, Pose, Transform};
use std::sync::Arc;

const BONE_COUNT: usize = 12;

fn vectors() -> impl Strategy<Value = Vec3> {
    [-1.0..1f32, -1.0..1f32, -1.0..1f32].prop_map(Vec3::from)
}

/// One bone is loose on the first, unless it is that one's child.
fn skeletons() -> impl Strategy<Value = Arc<Skeleton>> {
    let joints = prop::collection::vec((0..BONE_COUNT, vectors(), vectors()), BONE_COUNT);
    (joints, 2..BONE_COUNT).prop_map(|(joints, loose)| {
        let bones = joints.iter().enumerate().map(|(index, &(parent, position, axis))| {
            let rest = Transform { rotation: Quat::from_scaled_axis(axis), position };
            Bone::new("", (index > 0).then(|| parent % index), rest)
        });
        Arc::new(Skeleton::new(bones.collect()).unwrap().with_only(&[(loose, 1)]))
    })
}

/// A bone to rotate, and an axis times an angle.
fn rotations() -> impl Strategy<Value = Vec<(usize, Vec3)>> {
    prop::collection::vec((0..BONE_COUNT, vectors()), 1..10)
}

fn rotated(skeleton: &Arc<Skeleton>, rotations: &[(usize, Vec3)]) -> Pose {
    let mut pose = Pose::new(skeleton);
    for &(bone, axis) in rotations {
        pose.rotate(bone, Quat::from_scaled_axis(axis));
    }
    pose
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_bone_takes_along_what_it_carries(skeleton in skeletons(), rotations in rotations()) {
        let mut joints: Vec<Vec3> = (0..BONE_COUNT).map(|bone| skeleton.at(bone)).collect();
        for &(bone, axis) in &rotations {
            let pivot = joints[bone];
            for &below in skeleton.subtree(bone) {
                joints[below] = pivot + Quat::from_scaled_axis(axis) * (joints[below] - pivot);
            }
        }
        let pose = rotated(&skeleton, &rotations);
        for (bone, joint) in joints.iter().enumerate() {
            prop_assert!(pose.transform(bone).position.distance(*joint) < 1e-3);
        }
    }

    #[test]
    fn its_changes_give_an_engine_the_same_pose(skeleton in skeletons(), rotations in rotations()) {
        let in_parent =
            |bone| skeleton.affine(skeleton.parent(bone)).inverse() * skeleton.affine(Some(bone));
        let mut locals: Vec<Affine3A> = (0..BONE_COUNT).map(in_parent).collect();
        let pose = rotated(&skeleton, &rotations);
        pose.changes(|bone, change| {
            locals[bone] = match change {
                BoneChange::Whole(local) => local.affine(),
                BoneChange::Rotation(rotation) | BoneChange::RotationAndScale(rotation, _) => {
                    Affine3A::from_rotation_translation(rotation, locals[bone].translation.into())
                }
            };
        });
        for bone in 0..BONE_COUNT {
            if let Some(parent) = skeleton.parent(bone) {
                locals[bone] = locals[parent] * locals[bone];
            }
            prop_assert!(locals[bone].abs_diff_eq(pose.affine(bone), 1e-3));
        }
    }

    #[test]
    fn a_blend_moves_only_the_bones_in_its_mask(skeleton in skeletons(), rotations in rotations()) {
        let other = rotated(&skeleton, &rotations);
        let mut pose = Pose::new(&skeleton);
        pose.blend(&other, &Mask::new(&skeleton, |bone| bone % 2 == 0), 0.25);
        for bone in 0..BONE_COUNT {
            let rest = skeleton.local(bone).rotation;
            let weight = if bone % 2 == 0 { 0.25 } else { 0.0 };
            let wanted = rest.slerp(other.local(bone).rotation, weight);
            prop_assert!(pose.local(bone).rotation.dot(wanted).abs() > 0.99999);
        }
    }
}
