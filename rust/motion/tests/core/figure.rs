//! A humanoid that faces +Z, with a rifle in its right hand and random bone rolls.

use crate::shapes::Shapes;
use glam::{Quat, Vec3};
use skitter_motion::aim::{Aim, AimInput, AimRig, AimSettings};
use skitter_motion::body_plan::{AimBones, BodyPlan, Bone};
use skitter_motion::grounding::{GroundRig, GroundSettings, Grounder, Stand};
use skitter_motion::rig::StrideRig;
use skitter_motion::solve::grounding::{Stride, StrideSettings};
use skitter_motion::{Bones, Pose};

const DELTA: f32 = 1.0 / 60.0;
const JOINTS: [(&str, &str, [f32; 3]); 21] = [
    ("Hips", "", [0.0, 0.95, 0.0]),
    ("Spine", "Hips", [0.0, 1.1, 0.0]),
    ("Chest", "Spine", [0.0, 1.3, 0.0]),
    ("Neck", "Chest", [0.0, 1.5, 0.0]),
    ("Head", "Neck", [0.0, 1.6, 0.0]),
    ("RightShoulder", "Chest", [-0.05, 1.45, 0.0]),
    ("RightArm", "RightShoulder", [-0.18, 1.45, -0.08]),
    ("RightForeArm", "RightArm", [-0.3, 1.22, 0.0]),
    ("RightHand", "RightForeArm", [-0.14, 1.35, 0.2]),
    ("LeftShoulder", "Chest", [0.05, 1.45, 0.0]),
    ("LeftArm", "LeftShoulder", [0.15, 1.45, 0.1]),
    ("LeftForeArm", "LeftArm", [0.12, 1.25, 0.3]),
    ("LeftHand", "LeftForeArm", [-0.08, 1.35, 0.45]),
    ("RightUpLeg", "Hips", [-0.1, 0.9, 0.0]),
    ("RightLeg", "RightUpLeg", [-0.1, 0.5, 0.1]),
    ("RightFoot", "RightLeg", [-0.1, 0.1, 0.0]),
    ("RightToe", "RightFoot", [-0.1, 0.02, 0.14]),
    ("LeftUpLeg", "Hips", [0.1, 0.9, 0.0]),
    ("LeftLeg", "LeftUpLeg", [0.1, 0.5, 0.1]),
    ("LeftFoot", "LeftLeg", [0.1, 0.1, 0.0]),
    ("LeftToe", "LeftFoot", [0.1, 0.02, 0.14]),
];

pub fn bone(name: &str) -> usize {
    JOINTS.iter().position(|joint| joint.0 == name).unwrap()
}

pub struct Skeleton {
    pub rest: Vec<Bone>,
    pub poses: Vec<Pose>,
}

impl Skeleton {
    fn carry(&mut self, top: usize, movement: Pose) {
        for bone in 0..self.poses.len() {
            let mut above = std::iter::successors(Some(bone), |&bone| self.rest[bone].parent);
            if above.any(|above| above == top) {
                self.poses[bone] = movement * self.poses[bone];
            }
        }
    }
}

impl Bones for Skeleton {
    fn pose(&self, bone: usize) -> Pose {
        self.poses[bone]
    }

    fn turn(&mut self, bone: usize, by: Quat) {
        let pivot = self.poses[bone].position;
        self.carry(bone, Pose { rotation: by, position: pivot - by * pivot });
    }

    fn shift(&mut self, bone: usize, by: Vec3) {
        self.carry(bone, Pose { rotation: Quat::IDENTITY, position: by });
    }
}

pub struct Figure {
    pub skeleton: Skeleton,
    pub plan: BodyPlan,
    /// In the right hand's space.
    pub muzzle: Pose,
    pub grip: Pose,
    aim: (AimRig, Aim),
    feet: (GroundRig, Grounder),
    stride: Option<(StrideRig, Stride)>,
    /// Where it stands.
    pub place: Pose,
}

impl Figure {
    pub fn new(seed: u32) -> Self {
        let rest = JOINTS.iter().enumerate().map(|(index, (name, parent, position))| {
            let roll = (seed as usize * 21 + index) as f32;
            let rotation =
                Quat::from_scaled_axis(Vec3::new(roll.sin(), roll.cos(), (roll * 1.7).sin()) * 2.0);
            let rest = Pose { rotation, position: Vec3::from(*position) };
            Bone { name: name.to_string(), parent: (index > 0).then(|| bone(parent)), rest }
        });
        let rest: Vec<Bone> = rest.collect();
        let (plan, poses) =
            (BodyPlan::new(rest.clone(), Quat::IDENTITY), rest.iter().map(|bone| bone.rest));
        let skeleton = Skeleton { poses: poses.collect(), rest };
        let into_hand = Pose::IDENTITY.since(&skeleton.poses[bone("RightHand")]);
        let muzzle = Pose {
            rotation: Quat::from_rotation_y(std::f32::consts::PI),
            position: Vec3::new(-0.12, 1.42, 0.8),
        };
        Self {
            muzzle: into_hand * muzzle,
            grip: into_hand * skeleton.poses[bone("LeftHand")],
            aim: (plan.aim(bone("RightHand"), &AimBones::default()).unwrap(), Aim::default()),
            feet: (plan.ground(&plan.ankles(Vec3::ZERO), Vec3::ZERO).unwrap(), Grounder::default()),
            stride: None,
            place: Pose::IDENTITY,
            skeleton,
            plan,
        }
    }

    /// As a clip does at the start of every frame.
    pub fn rest(&mut self) {
        let Skeleton { rest, poses } = &mut self.skeleton;
        poses.iter_mut().zip(rest).for_each(|(pose, bone)| *pose = bone.rest);
    }

    pub fn warp_stride(&mut self) {
        self.stride = Some((self.plan.stride(&self.feet.0), Stride::default()));
    }

    pub fn at(&self, name: &str) -> Pose {
        self.skeleton.poses[bone(name)]
    }

    pub fn aim(&mut self, target: Vec3) {
        let (hand, (rig, aim)) = (self.at("RightHand"), &mut self.aim);
        let input = AimInput {
            muzzle: hand * self.muzzle,
            grip: Some(hand * self.grip),
            aim_at: Some(target),
            look_at: Some(target),
        };
        aim.solve(rig, &input, &AimSettings::default(), DELTA, &mut self.skeleton);
    }

    pub fn ground(&mut self, world: &mut Shapes) {
        let stand =
            Stand { skeleton: self.place, scale: 1.0, model: self.place, is_airborne: false };
        let (rig, grounder) = &mut self.feet;
        let (settings, warping) = (GroundSettings::default(), StrideSettings::default());
        let stride = self.stride.as_mut().map(|(rig, stride)| (stride, &*rig, &warping));
        grounder.solve_with(stride, rig, (&stand, &settings), DELTA, world, &mut self.skeleton);
    }
}
