//! The bones that every person has, whatever they are called.

use super::posing::point_bone;
use crate::Transform;
use crate::base::scaled::Space;
use crate::rig::analyse::AimBones;
use crate::rig::{Arm, GroundedLeg, Rig, Skeleton};
use glam::{Affine3A, Quat, Vec3};

struct Tuning {
    /// The model's origin is on the ground if it is at most this far under the ankles, in L.
    max_ankle_height: f32,
    /// Otherwise the ground is taken to be this far under them, in L, if no sole was found.
    usual_ankle_height: f32,
    /// How far the ball of a foot with no toe bone is ahead of its ankle, in L.
    usual_foot_length: f32,
}

const TUNING: Tuning =
    Tuning { max_ankle_height: 0.8, usual_ankle_height: 0.1, usual_foot_length: 0.15 };

/// The words for each finger. The thumb is first.
const FINGER_NAMES: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle"], &["ring"], &["pinky", "little"]];
const JOINTS_PER_FINGER: usize = 3;

/// Why a rig is no person's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotHumanoid {
    /// It does not stand on two legs that have knees and ankles.
    Legs,
    /// It has no two arms that end in hands.
    Arms,
}

#[derive(Clone, Debug)]
pub(super) struct HumanArm {
    pub collar: Option<usize>,
    /// Shoulder, elbow and wrist.
    pub joints: [usize; 3],
    /// In the order of `FINGER_NAMES`, each from its knuckle. Any may be empty.
    pub fingers: [Vec<usize>; 5],
}

#[derive(Clone, Debug)]
pub(super) struct HumanLeg {
    /// Hip, knee and ankle.
    pub joints: [usize; 3],
    pub toe: Option<usize>,
    /// The points of the sole under the ankle and under the ball, in the foot's own space.
    sole: [Vec3; 2],
}

/// A rig that has a trunk, two arms and two legs. Pairs have the left one first.
#[derive(Clone, Debug)]
pub struct Humanoid {
    /// In body space.
    pub rig: Rig,
    /// From the skeleton's space to body space.
    pub from_skeleton: Affine3A,
    /// The bone that the legs hang from.
    pub(super) pelvis: usize,
    /// From the bone that carries the whole body to the chest.
    pub(super) spine: Vec<usize>,
    /// From above the chest to the head. It may be empty.
    pub(super) neck: Vec<usize>,
    pub(super) arms: [HumanArm; 2],
    pub(super) legs: [HumanLeg; 2],
    /// Its bones with straight legs, and arms straight out with the palms down. Rest poses differ,
    /// so it is in this pose that two people are compared.
    pub(super) t_pose: Vec<Transform>,
}

impl Humanoid {
    /// `origin` is the model's, in the space of `rig`. A unit of that space is `scale` metres.
    pub fn new(rig: &Rig, origin: Vec3, scale: f32) -> Result<Self, NotHumanoid> {
        let ground = ground_under_hips(rig, origin).ok_or(NotHumanoid::Legs)?;
        let standing = Affine3A::from_rotation_translation(rig.facing, ground);
        let from_skeleton = Affine3A::from_scale(Vec3::splat(scale)) * standing.inverse();
        let rig = rig.transformed(&Space::new(from_skeleton));
        let skeleton = &rig.skeleton;

        let feet = rig.ground(&rig.ankles(Vec3::ZERO), Vec3::ZERO).ok_or(NotHumanoid::Legs)?;
        let mut legs: [GroundedLeg; 2] = feet.legs.try_into().map_err(|_| NotHumanoid::Legs)?;
        let side = |leg: &GroundedLeg| skeleton.at(leg.limb.joints[0]).x;
        legs.sort_by(|a, b| side(a).total_cmp(&side(b)));

        let hand = rig.hand(true).ok_or(NotHumanoid::Arms)?.0;
        let aim = rig.aim(hand, &AimBones::default()).ok_or(NotHumanoid::Arms)?;
        let mut arms = [aim.off_arm.ok_or(NotHumanoid::Arms)?, aim.weapon_arm];
        let side = |arm: &Arm| skeleton.at(arm.limb.joints[0]).x;
        arms.sort_by(|a, b| side(a).total_cmp(&side(b)));

        // A 3ds Max biped hangs its collar bones from its neck.
        let mut chest = aim.chest();
        if skeleton.words(chest).has("neck") {
            chest = skeleton.carrier(chest).unwrap_or(chest);
        }
        let root = skeleton.common_carrier(&[feet.pelvis, chest]).ok_or(NotHumanoid::Arms)?;
        let spine = skeleton.chain(root, chest).ok_or(NotHumanoid::Arms)?;
        let head = aim.head.and_then(|look| Some(look.joints.last()?.bone));
        let to_head = head.and_then(|head| skeleton.chain(chest, head)).unwrap_or_default();
        let mut person = Self {
            from_skeleton,
            pelvis: feet.pelvis,
            spine,
            neck: to_head.into_iter().skip(1).collect(),
            arms: arms.map(|arm| HumanArm::new(&arm, skeleton)),
            legs: legs.map(|leg| HumanLeg::new(&leg, skeleton)),
            t_pose: Vec::new(),
            rig,
        };
        person.t_pose = person.straightened();
        Ok(person)
    }

    /// From a hip through the knee to the ankle, in metres. This is L.
    pub fn leg_length(&self) -> f32 {
        length_of(self.legs[0].joints, &self.rig.skeleton)
    }

    /// The height of the hip joints over straight legs, in metres.
    pub fn hip_height(&self) -> f32 {
        self.ankle_height() + self.leg_length()
    }

    /// The bone that carries the whole body.
    pub fn root(&self) -> usize {
        self.spine[0]
    }

    /// The head, or the chest of one who has none.
    pub fn head(&self) -> usize {
        self.neck.last().copied().unwrap_or(self.chest())
    }

    /// The distance between the shoulder joints, in metres.
    pub fn shoulder_width(&self) -> f32 {
        let [left, right] = self.arms.each_ref().map(|arm| self.rig.skeleton.at(arm.joints[0]));
        left.distance(right)
    }

    /// The chest, and all that it carries but the legs.
    pub fn upper_body(&self) -> Vec<usize> {
        let skeleton = &self.rig.skeleton;
        let is_above_legs = |&bone: &usize| !skeleton.carries(bone, self.pelvis);
        let mut bones = skeleton.subtree(self.chest()).to_vec();
        bones.retain(is_above_legs);
        bones.retain(|&bone| !self.legs.iter().any(|leg| skeleton.carries(leg.joints[0], bone)));
        bones
    }

    /// The two wrists' bones.
    pub fn hands(&self) -> [usize; 2] {
        self.arms.each_ref().map(|arm| arm.joints[2])
    }

    /// The joints of its limbs, and its head.
    pub(super) fn joints(&self) -> Vec<usize> {
        let legs = self.legs.iter().flat_map(|leg| leg.joints);
        let arms = self.arms.iter().flat_map(|arm| arm.joints);
        legs.chain(arms).chain([self.head()]).collect()
    }

    pub(super) fn chest(&self) -> usize {
        self.spine[self.spine.len() - 1]
    }

    pub(super) fn ankle_height(&self) -> f32 {
        self.rig.skeleton.at(self.legs[0].joints[2]).y
    }

    /// The point between the hip joints.
    pub(super) fn hips(&self, frame: &[Transform]) -> Vec3 {
        let [left, right] = self.legs.each_ref().map(|leg| frame[leg.joints[0]].position);
        left.midpoint(right)
    }

    /// How a bone has rotated from the T pose.
    pub(super) fn rotation_from_t_pose(&self, frame: &[Transform], bone: usize) -> Quat {
        frame[bone].rotation * self.t_pose[bone].rotation.conjugate()
    }

    /// The pose that it stands in with no clip.
    pub(super) fn rest_frame(&self) -> Vec<Transform> {
        self.rig.skeleton.bones().iter().map(|bone| bone.rest).collect()
    }

    fn straightened(&self) -> Vec<Transform> {
        let skeleton = &self.rig.skeleton;
        let mut frame = self.rest_frame();
        for leg in &self.legs {
            let [hip, knee, ankle] = leg.joints;
            point_bone(skeleton, &mut frame, hip, knee, Vec3::NEG_Y);
            point_bone(skeleton, &mut frame, knee, ankle, Vec3::NEG_Y);
            self.set_rotation(&mut frame, ankle, skeleton.rest(ankle).rotation);
        }
        for (arm, outward) in self.arms.iter().zip([Vec3::NEG_X, Vec3::X]) {
            let [shoulder, elbow, wrist] = arm.joints;
            point_bone(skeleton, &mut frame, shoulder, elbow, outward);
            point_bone(skeleton, &mut frame, elbow, wrist, outward);
            self.flatten_hand(&mut frame, arm, outward);
        }
        frame
    }

    /// Points a hand and its fingers `outward`, with the forefinger in front. The thumb goes along.
    fn flatten_hand(&self, frame: &mut [Transform], arm: &HumanArm, outward: Vec3) {
        let skeleton = &self.rig.skeleton;
        let wrist = arm.joints[2];
        let fingers = &arm.fingers[1..];
        let knuckles: Vec<usize> = fingers.iter().filter_map(|it| it.first().copied()).collect();
        if let [first, .., last] = knuckles[..] {
            point_bone(skeleton, frame, wrist, knuckles[1], outward);
            let across = (frame[first].position - frame[last].position).reject_from(outward);
            let angle = outward.dot(across.cross(Vec3::NEG_Z)).atan2(across.dot(Vec3::NEG_Z));
            let rolled = Quat::from_axis_angle(outward, angle) * frame[wrist].rotation;
            self.set_rotation(frame, wrist, rolled);
        }
        for joints in fingers.iter().flat_map(|finger| finger.windows(2)) {
            point_bone(skeleton, frame, joints[0], joints[1], outward);
        }
    }
}

impl HumanArm {
    fn new(arm: &Arm, skeleton: &Skeleton) -> Self {
        let hand = arm.limb.joints[2];
        let finger = |names: &[&str]| {
            let is_joint = |&bone: &usize| {
                let words = skeleton.words(bone);
                words.has_stem(names) && !words.has_stem(&["metacarpal", "palm", "meta"])
            };
            let joints = skeleton.subtree(hand).iter().copied().filter(is_joint);
            joints.take(JOINTS_PER_FINGER).collect()
        };
        Self { collar: arm.collar, joints: arm.limb.joints, fingers: FINGER_NAMES.map(finger) }
    }
}

impl HumanLeg {
    fn new(leg: &GroundedLeg, skeleton: &Skeleton) -> Self {
        let joints = leg.limb.joints;
        let foot = skeleton.rest(joints[2]);
        let toe = leg.toe.map(|toe| toe.bone);
        let usual_length = TUNING.usual_foot_length * length_of(joints, skeleton);
        let ball = toe.map_or(foot.position + Vec3::NEG_Z * usual_length, |toe| skeleton.at(toe));
        let sole = [foot.position, ball].map(|point| foot.local_point(point.with_y(0.0)));
        Self { joints, toe, sole }
    }

    /// The heel and the ball, in body space.
    pub fn sole(&self, frame: &[Transform]) -> [Vec3; 2] {
        self.sole.map(|point| frame[self.joints[2]].point(point))
    }

    /// The height of the lower of those.
    pub fn clearance(&self, frame: &[Transform]) -> f32 {
        let [heel, ball] = self.sole(frame);
        heel.y.min(ball.y)
    }
}

fn length_of(joints: [usize; 3], skeleton: &Skeleton) -> f32 {
    let [top, middle, end] = joints.map(|bone| skeleton.at(bone));
    top.distance(middle) + middle.distance(end)
}

/// The point of the ground under the hips at rest, in the space of `rig`.
fn ground_under_hips(rig: &Rig, origin: Vec3) -> Option<Vec3> {
    let up = rig.facing * Vec3::Y;
    let feet = rig.ground(&rig.ankles(origin), origin)?;
    let [left, right] = &feet.legs[..] else { return None };
    let hips = rig.skeleton.at(left.limb.joints[0]).midpoint(rig.skeleton.at(right.limb.joints[0]));
    let length = length_of(left.limb.joints, &rig.skeleton);
    let ankle = rig.skeleton.at(left.limb.joints[2]);
    let is_ground =
        |point: &Vec3| (0.0..TUNING.max_ankle_height * length).contains(&(ankle - *point).dot(up));
    let guessed = ankle - up * (TUNING.usual_ankle_height * length);
    let ground = [origin, rig.stance.position].into_iter().find(is_ground).unwrap_or(guessed);
    (length > 0.0).then(|| hips - up * (hips - ground).dot(up))
}
