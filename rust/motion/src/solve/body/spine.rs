//! Spreads a bend along the spine, from the pelvis's rotation to the chest's.
//!
//! Bending moves the hips. So the trunk is then moved back between them, and the gait can place it as
//! if it were rigid.

use super::carriage::Carriage;
use super::targets::BodyTargets;
use crate::Transform;
use crate::base::math::{arc, rotation_by};
use crate::pose::Pose;
use crate::rig::{BodyBones, Skeleton};
use glam::{Quat, Vec3};

/// A trunk within this cosine of upright, 45°, is a person's.
const ERECT_COSINE: f32 = 0.7;
/// Hips that are nearer along the body than this fraction of their height belong to one girdle.
const GIRDLE_LENGTH: f32 = 0.25;

/// Where a leg joins the body.
#[derive(Clone, Copy, Debug)]
pub struct Hip {
    /// The bone that carries the leg.
    pub mount: usize,
    /// Where the leg starts, at rest.
    pub position: Vec3,
}

/// What a body must know of the legs on it.
#[derive(Clone, Debug, Default)]
pub struct Hips {
    /// One for each leg that hangs from a bone.
    pub legs: Vec<Hip>,
    /// The first bone of each leg. The legs pose what those carry.
    pub tops: Vec<usize>,
    /// Whether the body lies along its own track.
    pub is_long: bool,
}

#[derive(Clone, Copy, Debug)]
struct SpineBone {
    bone: usize,
    /// From 0 at the pelvis to 1 at the chest.
    along: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Spine {
    /// Each comes after those that carry it.
    bones: Vec<SpineBone>,
    hind_hips: Vec<Hip>,
    /// Empty for a biped.
    fore_hips: Vec<Hip>,
    pub is_erect: bool,
}

/// The mean of a position for each hip, or zero if there are none.
fn mean_of(hips: &[Hip], position: impl Fn(&Hip) -> Vec3) -> Vec3 {
    hips.iter().map(position).sum::<Vec3>() / hips.len().max(1) as f32
}

fn rest_middle(hips: &[Hip]) -> Vec3 {
    mean_of(hips, |hip| hip.position)
}

fn posed_middle(hips: &[Hip], pose: &Pose) -> Vec3 {
    mean_of(hips, |hip| pose.movement(hip.mount).point(hip.position))
}

/// The hips at the rear end, and those at the front end unless that is the same girdle.
fn girdles(hips: &[Hip]) -> (Vec<Hip>, Vec<Hip>) {
    let front = hips.iter().map(|hip| hip.position.z).fold(f32::MAX, f32::min);
    let rear = hips.iter().map(|hip| hip.position.z).fold(f32::MIN, f32::max);
    let tolerance = GIRDLE_LENGTH * rest_middle(hips).y.abs();
    let hips_at = |z: f32| {
        hips.iter().copied().filter(|hip| (hip.position.z - z).abs() <= tolerance).collect()
    };
    let fore = if rear - front > 2.0 * tolerance { hips_at(front) } else { Vec::new() };
    (hips_at(rear), fore)
}

impl Spine {
    pub fn new(skeleton: &Skeleton, body: &BodyBones, hips: &Hips) -> Self {
        let (hind_hips, fore_hips) = girdles(&hips.legs);
        let end_at = |girdle: &[Hip], fallback_bone: Option<&usize>| match girdle {
            [] => fallback_bone.map_or(Vec3::ZERO, |&bone| skeleton.at(bone)),
            _ => rest_middle(girdle),
        };
        let pelvis = end_at(&hind_hips, body.spine.first());
        let to_chest = end_at(&fore_hips, body.neck.first().or(body.spine.last())) - pelvis;

        let mut bones = Vec::new();
        for (index, &bone) in body.spine.iter().enumerate() {
            let carries = |girdle: &[Hip]| girdle.iter().any(|hip| hip.mount == bone);
            let along = if index == 0 || carries(&hind_hips) {
                0.0
            } else if index + 1 == body.spine.len() || carries(&fore_hips) {
                1.0
            } else {
                let middle = skeleton.at(bone).midpoint(skeleton.at(body.spine[index + 1]));
                let fraction =
                    (middle - pelvis).dot(to_chest) / to_chest.length_squared().max(1e-12);
                fraction.clamp(0.0, 1.0)
            };
            bones.push(SpineBone { bone, along });
        }
        bones.sort_by_key(|spine_bone| skeleton.span(spine_bone.bone).start);
        let is_erect = fore_hips.is_empty() && to_chest.normalize_or_zero().y > ERECT_COSINE;
        Self { bones, hind_hips, fore_hips, is_erect }
    }

    pub fn bends(&self) -> bool {
        !self.bones.is_empty()
    }

    /// The bone that is nearest to halfway from the pelvis to the chest.
    pub fn middle_bone(&self) -> Option<usize> {
        let offset = |it: &&SpineBone| (it.along - 0.5).abs();
        self.bones.iter().min_by(|a, b| offset(a).total_cmp(&offset(b))).map(|it| it.bone)
    }

    /// Rotates the bones. Returns what takes the bent trunk back between its hips and its shoulders.
    pub fn bend(
        &self,
        targets: &BodyTargets,
        carriage: Option<&Carriage>,
        pose: &mut Pose,
    ) -> Transform {
        for &SpineBone { bone, along } in &self.bones {
            pose.set_rotation_from_rest(
                bone,
                rotation_by(targets.pelvis.lerp(targets.chest, along))
                    * Carriage::turn_of(carriage, bone),
            );
        }
        let rest_hind = rest_middle(&self.hind_hips);
        let posed_hind = posed_middle(&self.hind_hips, pose);
        let rotation = if self.fore_hips.is_empty() {
            Quat::IDENTITY
        } else {
            let posed_line = posed_middle(&self.fore_hips, pose) - posed_hind;
            arc(posed_line, rest_middle(&self.fore_hips) - rest_hind)
        };
        Transform { rotation, position: rest_hind - rotation * posed_hind }
    }
}
