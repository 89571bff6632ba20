//! A body's parts together: which bones they move, and the order in which they are posed.

use super::arms::Arm;
use super::error::{BodyError, MAX_BODY_BONES};
use super::long::LongSpine;
use super::neck::{Neck, NeckState};
use super::probe::BodyProbe;
use super::spine::{Hips, Spine};
use super::tail::{Tail, TailDrive, TailState};
use super::targets::BodyTargets;
use super::wings::{self, WingBone};
use crate::base::plausible::{Plausible, plausible};
use crate::base::scaled::{ScaledTransform, Space};
use crate::pose::{Mask, PooledPose, Pose};
use crate::rig::{BodyBones, Skeleton};
use crate::{Transform, World};
use glam::{Quat, Vec3};
use std::sync::Arc;

/// How much of each part's pose is the body's, from 0 to 1. A clip has the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyWeights {
    pub spine: f32,
    pub neck: f32,
    pub tail: f32,
    pub arms: f32,
    pub wings: f32,
}

impl BodyWeights {
    /// The body has all of every part.
    pub const FULL: Self = Self { spine: 1.0, neck: 1.0, tail: 1.0, arms: 1.0, wings: 1.0 };

    /// In the order of a body's masks.
    fn to_array(self) -> [f32; PART_COUNT] {
        [self.spine, self.neck, self.tail, self.arms, self.wings]
    }
}

const PART_COUNT: usize = 5;

/// A body as one tick has left it.
#[derive(Clone, Debug, Default)]
pub struct BodyFrame {
    /// The bone that carries the rest, in the creature's space.
    root: Transform,
    /// The local rotation of each bone in the body's masks. It is empty before the first tick.
    rotations: Vec<Quat>,
}

impl BodyFrame {
    /// Makes it pose nothing until the next tick.
    pub fn clear(&mut self) {
        self.rotations.clear();
    }

    /// Becomes a copy of `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.root = other.root;
        self.rotations.clone_from(&other.rotations);
    }
}

/// A body, ready to pose.
#[derive(Clone, Debug)]
pub struct BodyRig {
    skeleton: Arc<Skeleton>,
    /// From the skeleton's space to the creature's.
    into_creature: ScaledTransform,
    /// The bone that carries the rest.
    root: usize,
    /// The other bones of the spine, and those of the neck, the tail, the arms and the wings. Bones
    /// between the parts are in them too, so that a clip does not move those.
    masks: [Mask; PART_COUNT],
    /// For each bone, whether its position is set too: a loose bone, and those that carry one. A clip
    /// that moved such a carrier would otherwise take the loose bone's leg away from its foot.
    is_placed: Vec<bool>,
    spine: Spine,
    /// Present if the body lies along its own track.
    pub long: Option<LongSpine>,
    neck: Option<Neck>,
    tail: Option<Tail>,
    arms: Vec<Arm>,
    wings: Vec<WingBone>,
}

impl BodyRig {
    /// `into_creature` takes the space of the skeleton and of `bones` to the one that `hips` are in.
    pub fn new(
        own_skeleton: &Arc<Skeleton>,
        bones: &BodyBones,
        into_creature: &Space,
        hips: &Hips,
    ) -> Result<Self, BodyError> {
        let skeleton = &own_skeleton.transformed(into_creature);
        let bones = &bones.transformed(into_creature);
        let arms = bones.hands.iter().map(|&hand| Arm::new(skeleton, hand, bones));
        let arms = arms.collect::<Result<Vec<_>, _>>()?;
        let wings: Vec<_> =
            bones.wings.iter().flat_map(|&wing| wings::fold(skeleton, wing)).collect();

        let mut listed: Vec<usize> = [&bones.spine[..], &bones.neck, &bones.tail].concat();
        listed.extend(arms.iter().flat_map(Arm::bones));
        listed.extend(wings.iter().map(|wing| wing.bone));
        if listed.is_empty() {
            return Err(BodyError::Empty);
        }
        // A part that rotates against its carrier needs that to be posed too.
        let off_spine = listed.iter().filter(|bone| !bones.spine.contains(bone));
        let carriers: Vec<_> = off_spine.filter_map(|&bone| skeleton.carrier(bone)).collect();
        listed.extend(carriers);
        listed.extend(hips.legs.iter().map(|hip| hip.mount));
        let root = skeleton.common_carrier(&listed).ok_or(BodyError::NoRoot)?;
        let is_moved = moved_bones(skeleton, root, &listed, hips)?;

        let arm_tops: Vec<usize> = arms.iter().filter_map(|arm| arm.bones().next()).collect();
        let part_tops = [&[root][..], &bones.neck, &bones.tail, &arm_tops, &bones.wings];
        // A bone belongs to the last part that carries it.
        let part_of = |bone: usize| {
            part_tops.iter().rposition(|tops| tops.iter().any(|&top| skeleton.carries(top, bone)))
        };
        let mask_of = |part: usize| {
            let is_in_part = |bone| is_moved[bone] && bone != root && part_of(bone) == Some(part);
            Mask::new(skeleton, is_in_part)
        };
        let holds_loose_bone = |bone: usize| {
            skeleton.loose().iter().any(|&loose| is_moved[loose] && skeleton.carries(bone, loose))
        };
        let long = if hips.is_long { Some(LongSpine::new(skeleton, bones)?) } else { None };
        Ok(Self {
            skeleton: own_skeleton.clone(),
            into_creature: ScaledTransform::from_affine(&into_creature.affine)
                .unwrap_or(ScaledTransform::IDENTITY),
            root,
            masks: std::array::from_fn(mask_of),
            is_placed: (0..skeleton.len()).map(holds_loose_bone).collect(),
            spine: Spine::new(skeleton, bones, hips),
            long,
            neck: Neck::new(skeleton, bones)?,
            tail: Tail::new(skeleton, bones)?,
            arms,
            wings,
        })
    }

    /// The bones that it moves.
    pub fn bones(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.root).chain(self.masks.iter().flat_map(Mask::bones).copied())
    }

    /// The skeleton at rest, in the creature's space, for a tick to work on.
    pub(crate) fn rest_pose(&self) -> PooledPose {
        let mut pose = PooledPose::new(&self.skeleton);
        pose.set_space(&self.into_creature);
        pose
    }

    /// Keeps what a tick has made of the rest pose.
    pub(crate) fn record(&self, pose: &Pose, frame: &mut BodyFrame) {
        frame.root = pose.transform(self.root);
        frame.rotations.clear();
        for mask in &self.masks {
            frame.rotations.extend(mask.bones().iter().map(|&bone| pose.local(bone).rotation));
        }
    }

    /// Blends a frame into a pose in the skeleton's space. With an `earlier` frame and a weight, it
    /// is first taken that far back toward that one.
    #[inline]
    pub(crate) fn blend_into(
        &self,
        frame: &BodyFrame,
        earlier: Option<(&BodyFrame, f32)>,
        weights: &BodyWeights,
        into_skeleton: &Space,
        pose: &mut Pose,
    ) {
        let count: usize = self.masks.iter().map(|mask| mask.bones().len()).sum();
        if frame.rotations.len() != count || count == 0 && frame.root == Transform::IDENTITY {
            return;
        }
        let earlier = earlier.filter(|(earlier, _)| earlier.rotations.len() == count);
        if weights.spine > 0.0 {
            let root =
                earlier.map_or(frame.root, |(earlier, back)| frame.root.lerp(&earlier.root, back));
            pose.blend_transform(self.root, &into_skeleton.transform(&root), weights.spine);
        }
        let mut first = 0;
        for (mask, weight) in self.masks.iter().zip(weights.to_array()) {
            for (index, &bone) in (first..).zip(mask.bones()).filter(|_| weight > 0.0) {
                let mut rotation = frame.rotations[index];
                if let Some((earlier, back)) = earlier {
                    rotation = rotation.lerp(earlier.rotations[index], back);
                }
                if self.is_placed[bone] {
                    let local = ScaledTransform { rotation, ..self.skeleton.local(bone) };
                    pose.blend_local(bone, local, weight);
                } else {
                    pose.blend_local_rotation(bone, rotation, weight);
                }
            }
            first += mask.bones().len();
        }
    }

    /// Moves the whole body.
    #[inline]
    pub(crate) fn move_by(&self, movement: &Transform, pose: &mut Pose) {
        pose.move_bone(self.root, movement);
    }

    /// Whether it has a spine to bend, which moves the legs against each other.
    pub fn has_spine(&self) -> bool {
        self.spine.bends()
    }

    /// Whether the trunk stands on end, as a person's does.
    pub(crate) fn is_erect(&self) -> bool {
        self.spine.is_erect
    }

    /// Bends the spine. The hind hips stay put, and so does the line from them to the shoulders.
    pub(crate) fn bend(&self, targets: &BodyTargets, pose: &mut Pose) {
        let correction = self.spine.bend(targets, pose);
        self.move_by(&correction, pose);
    }

    /// Lays a long body along its track. `track` gives the next point and the up there, a distance
    /// behind the last one that it gave.
    pub(crate) fn lay_along(&self, track: impl FnMut(f32) -> (Vec3, Vec3), pose: &mut Pose) {
        if let Some(spine) = &self.long {
            let correction = spine.lay_along(track, pose);
            self.move_by(&correction, pose);
        }
    }

    /// Poses what hangs from the trunk, which must be in its final place.
    pub(crate) fn pose_appendages(
        &self,
        state: &mut BodyState,
        targets: &BodyTargets,
        drive: &TailDrive,
        probe: &mut BodyProbe<impl World>,
        pose: &mut Pose,
    ) {
        if let Some(neck) = &self.neck {
            neck.pose(&mut state.neck, targets, probe, pose);
        }
        if let Some(tail) = &self.tail {
            tail.pose(&mut state.tail, targets, drive, probe, pose);
        }
        for arm in &self.arms {
            arm.pose(targets, self.spine.is_erect, pose);
        }
        for &WingBone { bone, folded, carrier } in &self.wings {
            pose.set_rotation_from_rest(bone, pose.movement(carrier).rotation * folded);
        }
    }
}

/// Whether the body moves each bone: those from `root` down to the `listed` ones, and the loose bones
/// that it carries and no leg does.
fn moved_bones(
    skeleton: &Skeleton,
    root: usize,
    listed: &[usize],
    hips: &Hips,
) -> Result<Vec<bool>, BodyError> {
    let mut is_moved = vec![false; skeleton.len()];
    for &end in listed {
        for bone in skeleton.chain(root, end).unwrap_or_default() {
            is_moved[bone] = true;
        }
    }
    for &bone in skeleton.loose() {
        let is_on_leg = hips.tops.iter().any(|&top| skeleton.carries(top, bone));
        is_moved[bone] |= skeleton.carries(root, bone) && !is_on_leg;
    }
    let count = is_moved.iter().filter(|&&is_moved| is_moved).count();
    if count > MAX_BODY_BONES { Err(BodyError::TooLarge) } else { Ok(is_moved) }
}

/// What a body remembers between ticks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BodyState {
    pub(super) neck: NeckState,
    pub(super) tail: TailState,
}

impl BodyState {
    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        self.tail.carry(movement);
    }
}

impl Plausible for BodyState {
    fn is_plausible(&self) -> bool {
        plausible!(self.neck, self.tail)
    }
}
