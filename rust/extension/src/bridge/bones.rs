//! Reads a `Skeleton3D` for the core, and writes the core's changes back.

use super::convert::{ToEngine, ToGlam, invert, pose_of};
use glam::{Affine3A, Quat, Vec3};
use godot::classes::Skeleton3D;
use skitter_motion::Pose;
use skitter_motion::base::math::orientation_of;
use skitter_motion::pose::BoneChange;
use skitter_motion::rig::{Bone, Skeleton};

/// Every bone at rest, taken into another space.
pub fn rest_bones(skeleton: &Skeleton3D, space: &Affine3A) -> Vec<Bone> {
    let bone = |index: i32| {
        let rest = *space * skeleton.get_bone_global_rest(index).glam();
        Bone {
            name: skeleton.get_bone_name(index).to_string(),
            parent: usize::try_from(skeleton.get_bone_parent(index)).ok(),
            rest: pose_of(rest)
                .unwrap_or(Pose { position: rest.translation.into(), ..Pose::IDENTITY }),
        }
    };
    (0..skeleton.get_bone_count()).map(bone).collect()
}

/// The same as a skeleton, with each of the `loose` bones given its carrier.
pub fn rest_skeleton(
    skeleton: &Skeleton3D,
    space: &Affine3A,
    loose: &[(usize, usize)],
) -> Result<Skeleton, String> {
    let circle = |bone: usize| {
        let name = skeleton.get_bone_name(bone as i32);
        format!(
            "the bone \"{name}\" would carry itself. Have it carried by a bone that is not below it."
        )
    };
    Skeleton::new(rest_bones(skeleton, space))
        .and_then(|it| it.with_carriers(loose))
        .map_err(circle)
}

/// A bone that a solver poses from its rest, whatever a clip has done to it.
#[derive(Clone, Copy)]
pub struct RestingBone {
    pub rotation: Quat,
    /// Present if it is mirrored. A clip may mirror it on other axes, which then need other turns.
    mirrored_scale: Option<Vec3>,
    parent: i32,
}

impl RestingBone {
    pub fn of(skeleton: &Skeleton3D, bone: usize) -> Self {
        let axes = skeleton.get_bone_rest(bone as i32).glam().matrix3;
        let scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        Self {
            rotation: orientation_of(&axes),
            mirrored_scale: (axes.determinant() < 0.0).then_some(-scale),
            parent: skeleton.get_bone_parent(bone as i32),
        }
    }

    /// Poses the bone, `weight` of the way from where it is. `space` takes the change to the skeleton's.
    #[inline]
    pub fn write(
        &self,
        skeleton: &mut Skeleton3D,
        change: &BoneChange,
        space: &Space,
        weight: f32,
    ) {
        if let Some(scale) = self.mirrored_scale {
            skeleton.set_bone_pose_scale(change.bone as i32, scale.engine());
        }
        // A root's own rotation is against the skeleton, and not against the change's space.
        let rest = if self.parent < 0 {
            space.rotation.conjugate() * self.rotation
        } else {
            self.rotation
        };
        let (bone, rotation) = (change.bone as i32, change.rotation * rest);
        match change.position {
            None if self.parent < 0 => turn_bone(skeleton, bone, space.rotation * rotation, weight),
            None => turn_bone(skeleton, bone, rotation, weight),
            Some(position) => place_bone(
                skeleton,
                (bone, self.parent),
                space.rotation * rotation,
                space.affine.transform_point3(position),
                weight,
            ),
        }
    }
}

/// A transform with an even scale, and its rotation.
#[derive(Clone, Copy, Default)]
pub struct Space {
    pub affine: Affine3A,
    pub rotation: Quat,
}

impl Space {
    pub fn new(affine: Affine3A) -> Self {
        Self { affine, rotation: orientation_of(&affine.matrix3) }
    }
}

/// Takes a bone's local rotation `weight` of the way to `rotation`.
#[inline]
pub fn turn_bone(skeleton: &mut Skeleton3D, bone: i32, rotation: Quat, weight: f32) {
    let rotation = if weight < 1.0 {
        skeleton.get_bone_pose_rotation(bone).glam().slerp(rotation.normalize(), weight)
    } else {
        rotation
    };
    skeleton.set_bone_pose_rotation(bone, rotation.engine());
}

/// The same for a place in the skeleton's space. The bone's `parent` must be posed already.
pub fn place_bone(
    skeleton: &mut Skeleton3D,
    (bone, parent): (i32, i32),
    rotation: Quat,
    position: Vec3,
    weight: f32,
) {
    let frame =
        if parent < 0 { Affine3A::IDENTITY } else { skeleton.get_bone_global_pose(parent).glam() };
    let Some(into_parent) = invert(&frame) else { return };
    let mut position = into_parent.transform_point3(position);
    if weight < 1.0 {
        position = skeleton.get_bone_pose_position(bone).glam().lerp(position, weight);
    }
    skeleton.set_bone_pose_position(bone, position.engine());
    turn_bone(
        skeleton,
        bone,
        (orientation_of(&frame.matrix3).conjugate() * rotation).normalize(),
        weight,
    );
}

/// A weight that moves to a new value over a time.
#[derive(Clone, Copy, Default)]
pub struct Fade(Option<f32>);

impl Fade {
    /// The weight to use after `delta` seconds. It takes `time` to go all the way, and starts at its goal.
    #[inline]
    pub fn toward(&mut self, goal: f32, time: f32, delta: f32) -> f32 {
        let now = self.0.get_or_insert(goal);
        if *now != goal {
            let most = if time > 0.0 && !super::ticking::is_editor() {
                (delta / time).max(0.0)
            } else {
                1.0
            };
            *now =
                if (goal - *now).abs() <= most { goal } else { *now + most.copysign(goal - *now) };
        }
        *now
    }
}
