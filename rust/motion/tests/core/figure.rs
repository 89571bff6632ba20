//! A humanoid that faces +Z, with a rifle in its right hand and random bone rolls.

use crate::shapes::Shapes;
use glam::{Quat, Vec3};
use skitter_motion::rig::analyse::{AimBones, SkinnedModel};
use skitter_motion::rig::{AimRig, Bone, GroundRig, Rig, StrideRig};
use skitter_motion::solve::aim::{Aim, AimInput, AimSettings};
use skitter_motion::solve::grounding::{
    CharacterPlacement, GroundInput, GroundSettings, Grounder, Stride, StrideSettings, StrideWarp,
};
use skitter_motion::{Pose, Transform};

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

pub struct Figure {
    pub bones: Vec<Bone>,
    pub pose: Pose,
    pub rig: Rig,
    /// In the right hand's space.
    pub muzzle: Transform,
    pub grip: Transform,
    aim: (AimRig, Aim),
    feet: (GroundRig, Grounder),
    stride: Option<(StrideRig, Stride)>,
    /// Where it stands.
    pub place: Transform,
}

impl Figure {
    pub fn new(seed: u32) -> Self {
        let rest = JOINTS.iter().enumerate().map(|(index, (name, parent, position))| {
            let roll = (seed as usize * 21 + index) as f32;
            let rotation =
                Quat::from_scaled_axis(Vec3::new(roll.sin(), roll.cos(), (roll * 1.7).sin()) * 2.0);
            let rest = Transform { rotation, position: Vec3::from(*position) };
            Bone::new(*name, (index > 0).then(|| bone(parent)), rest)
        });
        let rest: Vec<Bone> = rest.collect();
        let rig =
            Rig::standing(&SkinnedModel::new(rest.clone()), Quat::IDENTITY, false).with_links(&[]);
        let into_hand = Transform::IDENTITY.since(&rig.skeleton.rest(bone("RightHand")));
        let muzzle = Transform {
            rotation: Quat::from_rotation_y(std::f32::consts::PI),
            position: Vec3::new(-0.12, 1.42, 0.8),
        };
        Self {
            muzzle: into_hand * muzzle,
            grip: into_hand * rig.skeleton.rest(bone("LeftHand")),
            aim: (rig.aim(bone("RightHand"), &AimBones::default()).unwrap(), Aim::default()),
            feet: (rig.ground(&rig.ankles(Vec3::ZERO), Vec3::ZERO).unwrap(), Grounder::default()),
            stride: None,
            place: Transform::IDENTITY,
            bones: rest,
            pose: Pose::new(&rig.skeleton),
            rig,
        }
    }

    /// As a clip does at the start of every frame.
    pub fn rest(&mut self) {
        self.pose.reset();
    }

    pub fn warp_stride(&mut self) {
        self.stride = Some((self.rig.stride(&self.feet.0), Stride::default()));
    }

    pub fn at(&self, name: &str) -> Transform {
        self.pose.transform(bone(name))
    }

    pub fn aim(&mut self, target: Vec3) {
        let (hand, (rig, aim)) = (self.at("RightHand"), &mut self.aim);
        let input = AimInput {
            muzzle: hand * self.muzzle,
            grip: Some(hand * self.grip),
            aim_at: Some(target),
            look_at: Some(target),
        };
        aim.solve(rig, &input, &AimSettings::default(), DELTA, &mut self.pose);
    }

    pub fn ground(&mut self, world: &mut Shapes) {
        let placement = CharacterPlacement {
            skeleton: self.place,
            scale: 1.0,
            model: self.place,
            is_airborne: false,
        };
        let (rig, grounder) = &mut self.feet;
        let settings = &StrideSettings::default();
        let stride = self.stride.as_mut().map(|(rig, stride)| StrideWarp { stride, rig, settings });
        let input = GroundInput { placement: &placement, stride };
        grounder.solve(rig, input, &GroundSettings::default(), DELTA, world, &mut self.pose);
    }
}
