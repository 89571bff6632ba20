//! A body's parts together: which bones they move, and the order in which they are posed.

use super::arms::Arm;
use super::bulk::{Bulk, hull_of};
use super::carriage::Carriage;
use super::error::{BodyError, MAX_BODY_BONES};
use super::frame::{BodyFrame, ExtraBone};
use super::limb_tip::LimbTip;
use super::long::LongSpine;
use super::neck::{Neck, NeckState};
use super::part::BodyPart;
use super::probe::BodyProbe;
use super::spine::{Hips, Spine};
use super::tail::{Tail, TailDrive, TailState};
use super::targets::BodyTargets;
use super::wings::{self, WingBone};
use crate::base::plausible::{Plausible, plausible};
use crate::base::scaled::{ScaledTransform, Space};
use crate::pose::{Mask, PooledPose, Pose};
use crate::rig::{BodyBones, BonePoint, Skeleton};
use crate::solve::leg::{LegFlesh, UprightLeg};
use crate::{Transform, World};
use glam::Vec3;
use std::sync::Arc;

/// The number of parts that a body poses, which are all but the legs.
const PART_COUNT: usize = 5;
/// A body with a tail is no person's if its belly is lower than this fraction of its height.
const MAX_PENGUIN_BELLY: f32 = 0.15;

/// A body, ready to pose.
#[derive(Clone, Debug)]
pub struct BodyRig {
    pub(super) skeleton: Arc<Skeleton>,
    /// From the skeleton's space to the creature's.
    pub(super) space: Space,
    /// The same.
    into_creature: ScaledTransform,
    /// The bone that carries the rest.
    pub(super) root: usize,
    /// The bone that a rider would sit on.
    pub(super) saddle_bone: usize,
    /// For each bone, the part that it is on, if the root carries it.
    pub(super) parts: Vec<Option<BodyPart>>,
    /// For each bone, whether the body poses it by itself.
    pub(super) is_own: Vec<bool>,
    /// The other bones of the spine, and those of the neck, the tail, the arms and the wings. Bones
    /// between the parts are in them too, so that a clip does not move those.
    pub(super) masks: [Mask; PART_COUNT],
    /// For each bone, whether its position is set too: a loose bone, and those that carry one. A clip
    /// that moved such a carrier would otherwise take the loose bone's leg away from its foot.
    pub(super) is_placed: Vec<bool>,
    spine: Spine,
    /// Present if the body lies along its own track.
    pub long: Option<LongSpine>,
    pub(super) neck: Option<Neck>,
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
        let part_with_legs = |bone: usize| {
            let is_on_leg = hips.tops.iter().any(|&top| skeleton.carries(top, bone));
            if is_on_leg { Some(BodyPart::Legs) } else { part_of(bone).map(|it| BodyPart::ALL[it]) }
        };
        let spine = Spine::new(skeleton, bones, hips);
        let long = if hips.is_long { Some(LongSpine::new(skeleton, bones)?) } else { None };
        Ok(Self {
            skeleton: own_skeleton.clone(),
            into_creature: ScaledTransform::from_affine(&into_creature.affine)
                .unwrap_or(ScaledTransform::IDENTITY),
            space: *into_creature,
            root,
            saddle_bone: spine.middle_bone().unwrap_or(root),
            parts: (0..skeleton.len()).map(part_with_legs).collect(),
            masks: std::array::from_fn(mask_of),
            is_placed: (0..skeleton.len()).map(holds_loose_bone).collect(),
            is_own: is_moved,
            spine,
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

    /// The room that it takes up. `skin` is in the skeleton's space. With none, its joints stand for that.
    pub(crate) fn bulk(&self, skin: &[BonePoint]) -> Bulk {
        let joints = self.bones().map(|bone| BonePoint { bone, position: self.skeleton.at(bone) });
        let points: Vec<BonePoint> = if skin.is_empty() { joints.collect() } else { skin.to_vec() };
        let mut points = self.placed_skin(&points);
        points.extend(self.neck.as_ref().map(Neck::chin));
        let mut bulk = Bulk::new(&points, &self.parts);
        let skeleton = &self.skeleton.transformed(&self.space);
        if let Some(neck) = &self.neck {
            let on_head = points.iter().filter(|it| skeleton.carries(neck.head_bone(), it.bone));
            bulk.head = hull_of(&on_head.map(|point| point.position).collect::<Vec<_>>());
        }
        let is_wing = |bone: usize| self.parts[bone] == Some(BodyPart::Wings);
        let wings = self.wings.iter().filter(|wing| !is_wing(wing.carrier)).map(|wing| wing.bone);
        let tops = self.arms.iter().map(|arm| arm.upper_arm).chain(wings);
        bulk.limb_tips = tops.filter_map(|top| LimbTip::new(skeleton, top, &points)).collect();
        let is_penguin = self.tail.is_some() && bulk.low.y < MAX_PENGUIN_BELLY * bulk.top();
        bulk.is_person =
            self.is_erect() && !self.arms.is_empty() && self.wings.is_empty() && !is_penguin;
        bulk
    }

    /// The outline of a leg's skin. `skin` is in the skeleton's space.
    pub(crate) fn flesh_of(&self, leg: &UprightLeg, skin: &[BonePoint]) -> LegFlesh {
        LegFlesh::new(leg, &self.skeleton, &self.placed_skin(skin))
    }

    /// Points of the skeleton's space in the creature's.
    fn placed_skin(&self, skin: &[BonePoint]) -> Vec<BonePoint> {
        let placed =
            |point: &BonePoint| BonePoint { position: self.space.point(point.position), ..*point };
        skin.iter().map(placed).collect()
    }

    /// A point of the skeleton's space in the creature's.
    pub(crate) fn place_of(&self, point: Vec3) -> Vec3 {
        self.space.point(point)
    }

    /// How far its mouth is over level ground with the neck all the way down, in metres.
    pub(crate) fn grazing_gap(&self) -> f32 {
        self.neck.as_ref().map_or(0.0, Neck::grazing_gap)
    }

    /// Takes the whole body `weight` of the way to a `movement` from rest.
    pub(crate) fn blend_movement(&self, movement: &Transform, weight: f32, pose: &mut Pose) {
        pose.blend_transform(self.root, &(*movement * pose.rest(self.root)), weight);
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
    pub(crate) fn bend(&self, targets: &BodyTargets, carriage: Option<&Carriage>, pose: &mut Pose) {
        if let Some(carriage) = carriage {
            pose.set_rotation_from_rest(self.root, Carriage::turn_of(Some(carriage), self.root));
            let trunk = &self.masks[..BodyPart::Arms as usize];
            carriage.blend_into(trunk.iter().flat_map(Mask::bones).copied(), 1.0, pose);
        }
        let correction = self.spine.bend(targets, carriage, pose);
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
        carriage: Option<&Carriage>,
        drive: &TailDrive,
        probe: &mut BodyProbe<impl World>,
        pose: &mut Pose,
    ) {
        if let Some(neck) = &self.neck {
            neck.pose(targets, carriage, pose);
        }
        if let Some(tail) = &self.tail {
            tail.pose(&mut state.tail, targets, carriage, drive, probe, pose);
        }
        for arm in &self.arms {
            arm.pose(targets, self.spine.is_erect, pose);
        }
        for &WingBone { bone, folded, carrier } in &self.wings {
            pose.set_rotation_from_rest(bone, pose.movement(carrier).rotation * folded);
        }
        if let Some(carriage) = carriage {
            let [.., arms, wings] = &self.masks;
            carriage.blend_into(wings.bones().iter().copied(), 1.0, pose);
            carriage.blend_into(arms.bones().iter().copied(), 1.0 - targets.own_arms, pose);
            for arm in &self.arms {
                arm.swing_on(
                    targets,
                    carriage.weight * (1.0 - targets.own_arms),
                    self.spine.is_erect,
                    pose,
                );
            }
        }
    }

    /// Keeps the head out of the ground and under any roof, once nothing else will move it.
    pub(crate) fn keep_head_clear(
        &self,
        state: &mut BodyState,
        targets: &BodyTargets,
        bulk: Option<&Bulk>,
        probe: &mut BodyProbe<impl World>,
        pose: &mut Pose,
    ) {
        let Some(neck) = &self.neck else { return };
        if let Some((ceiling, crown)) = targets.ceiling.zip(bulk.and_then(|bulk| bulk.crown)) {
            neck.duck(ceiling, crown, pose);
        }
        neck.keep_off_ground(&mut state.neck, targets, probe, pose);
        if let Some(bulk) = bulk.filter(|_| targets.is_resting) {
            neck.rest_on(&targets.ground, &bulk.head, pose);
        }
    }

    /// Has `frame` show those of a carriage's `bones` that the body does not pose by itself.
    pub(crate) fn add_extras(&self, carriage: &Carriage, bones: &[usize], frame: &mut BodyFrame) {
        for &bone in bones.iter().filter(|&&bone| !self.is_own[bone] && self.parts[bone].is_some())
        {
            let rotation = carriage.pose.local(bone).rotation;
            frame.extras.push(ExtraBone { bone, rotation, weight: carriage.weight });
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
