//! Reads a character whose up is known, and takes its facing from the names of its bones.

use crate::rig::analyse::input::{Hints, SkinnedModel};
use crate::rig::analyse::measure::horizontal_direction;
use crate::rig::{BodyType, Bone, Rig, Skeleton};
use glam::{Mat3, Quat, Vec3};
use std::sync::Arc;

/// The direction to the right snaps to an axis of the model that is within this cosine of it.
const SNAP_COSINE: f32 = 0.95;

impl Rig {
    /// The likeliest reading of a model that its own clips are to move, or else a bare one.
    ///
    /// `axes` rotates the model's own axes, with +Y up, into the skeleton's space.
    pub fn standing(model: &SkinnedModel, axes: Quat, keeps_rest_pose: bool) -> Self {
        let model = SkinnedModel { likely_ups: vec![axes * Vec3::Y], ..model.clone() };
        let unread = Self::unread(model.bones.clone(), axes);
        // With no skin to tell by, it faces as its bones' names say, or else +Z as glTF has it.
        let forward = model.skin.vertices.is_empty().then(|| unread.facing * Vec3::NEG_Z);
        let hints = Hints { forward, follows_clips: true, keeps_rest_pose, ..Hints::default() };
        Self::readings(&model, &hints).map_or(unread, |mut readings| readings.remove(0).rig)
    }

    /// The same without looking for legs or a body, for overrides to supply.
    pub fn unread(bones: Vec<Bone>, axes: Quat) -> Self {
        let as_roots = || bones.iter().map(|bone| Bone { parent: None, ..bone.clone() }).collect();
        let skeleton = Skeleton::new(bones.clone()).or_else(|_| Skeleton::new(as_roots()));
        let skeleton = skeleton.expect("bones with no parents are all roots");
        let up = axes * Vec3::Y;
        let right = named_right(&skeleton, axes).unwrap_or(axes * Vec3::NEG_X);
        let facing = Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))).normalize();
        Self::bare(Arc::new(skeleton), facing)
    }

    /// Itself, if it stands on upright legs.
    pub fn if_upright(&self) -> Option<&Self> {
        (self.build == BodyType::Upright).then_some(self)
    }
}

/// The direction from the bones that are named for the left toward those for the right.
fn named_right(skeleton: &Skeleton, axes: Quat) -> Option<Vec3> {
    let across = middle_of_side(skeleton, 1.0) - middle_of_side(skeleton, -1.0);
    if !across.is_finite() {
        return None;
    }
    let right = horizontal_direction(across, axes * Vec3::Y)?;
    // Rest poses are a little lopsided, but models are built along an axis.
    let model_axes = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|axis| axes * axis);
    Some(model_axes.into_iter().find(|axis| axis.dot(right) > SNAP_COSINE).unwrap_or(right))
}

/// The mean of the topmost bones that are named for a side, or NaN if there are none. Hips and collar
/// bones stay put, however the rest pose holds the limbs.
fn middle_of_side(skeleton: &Skeleton, side: f32) -> Vec3 {
    let is_on_side = |bone: usize| skeleton.words(bone).side() == side;
    let is_top = |&bone: &usize| is_on_side(bone) && !skeleton.parent(bone).is_some_and(is_on_side);
    let tops = || (0..skeleton.len()).filter(is_top);
    tops().map(|bone| skeleton.at(bone)).sum::<Vec3>() / tops().count() as f32
}
