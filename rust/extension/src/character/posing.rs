//! Runs a solver on a skeleton's present pose. Each bone is read once and written once, since the
//! engine works a skeleton out anew after each write.

use crate::bridge::bones::{place_bone, turn_bone};
use crate::bridge::convert::{ToGlam, pose_of};
use arrayvec::ArrayVec;
use glam::Quat;
use godot::classes::Skeleton3D;
use skitter_motion::pose::{MAX_SELECTED, PoseBuffer, Selection};
use skitter_motion::rig::Skeleton;

pub const BAD_BONE: &str = "one of its bones has no length, a scale of zero or a pose that is not finite. Check the clip and the modifiers before it.";
/// Two rotations whose dot product is within this of 1 are the same, to a float's precision.
const SAME: f32 = 1e-6;

pub struct Posing {
    selection: Selection,
    /// Whether local rotations follow from global ones. Under an uneven or mirrored scale they must be read.
    is_plain: bool,
}

impl Posing {
    pub fn new(
        skeleton: &Skeleton,
        bones: impl IntoIterator<Item = usize>,
    ) -> Result<Self, String> {
        let selection = Selection::new(skeleton, bones)
            .ok_or_else(|| format!("it would move over {MAX_SELECTED} bones. Give it fewer."))?;
        Ok(Self { selection, is_plain: false })
    }

    pub fn prefetch(&self) {
        self.selection.prefetch();
    }

    #[inline]
    pub fn read<T>(
        &self,
        skeleton: &Skeleton3D,
        study: impl FnOnce(&mut PoseBuffer) -> T,
    ) -> Result<T, String> {
        let buffer = &mut PoseBuffer::new(&self.selection);
        fill(buffer, skeleton)?;
        Ok(study(buffer))
    }

    /// In an `audit`, it checks whether the shortcut to local rotations holds.
    #[inline]
    pub fn run<T>(
        &mut self,
        skeleton: &mut Skeleton3D,
        is_audit: bool,
        solve: impl FnOnce(&mut PoseBuffer) -> T,
    ) -> Result<T, String> {
        let buffer = &mut PoseBuffer::new(&self.selection);
        fill(buffer, skeleton)?;
        let result = solve(buffer);
        if !buffer.is_finite() {
            return Err(BAD_BONE.into());
        }
        if is_audit {
            let agrees = |bone: usize| {
                skeleton
                    .get_bone_pose_rotation(bone as i32)
                    .glam()
                    .dot(buffer.local_rotation(bone))
                    .abs()
                    > 1.0 - SAME
            };
            self.is_plain = self.selection.bones().all(agrees);
        }
        let mut placed: ArrayVec<(i32, Quat, glam::Vec3), MAX_SELECTED> = ArrayVec::new();
        for change in buffer.changes() {
            let bone = change.bone as i32;
            let local = if self.is_plain {
                buffer.local_rotation(bone as usize)
            } else {
                skeleton.get_bone_pose_rotation(bone).glam()
            };
            match change.position {
                None => turn_bone(skeleton, bone, (change.rotation * local).normalize(), 1.0),
                Some(position) => placed.push((bone, change.rotation * local, position)),
            }
        }
        // These go where they do whatever their parents have done, so those must be done.
        for (bone, rotation, position) in placed {
            let parent = skeleton.get_bone_parent(bone);
            place_bone(skeleton, (bone, parent), rotation, position, 1.0);
        }
        Ok(result)
    }
}

#[inline]
fn fill(buffer: &mut PoseBuffer, skeleton: &Skeleton3D) -> Result<(), &'static str> {
    buffer.read(|bone| pose_of(skeleton.get_bone_global_pose(bone as i32).glam())).ok_or(BAD_BONE)
}
