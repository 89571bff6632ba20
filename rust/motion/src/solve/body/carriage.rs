//! How a model's artist has it carry its body, at one moment.

use crate::pose::{PooledPose, Pose};
use glam::Quat;

/// A pose from the model's clips, which the body's own movements go on top of.
pub(crate) struct Carriage {
    /// In the creature's space. Only its rotations count.
    pub pose: PooledPose,
    /// How much of it is shown, from 0 to 1.
    pub weight: f32,
}

impl Carriage {
    /// A bone's rotation from rest in the creature's axes, as far as that is shown.
    #[inline]
    pub(super) fn turn_of(carriage: Option<&Self>, bone: usize) -> Quat {
        match carriage {
            Some(Self { pose, weight }) => {
                let turn = pose.movement(bone).rotation;
                if *weight < 1.0 { Quat::IDENTITY.lerp(turn, *weight) } else { turn }
            }
            None => Quat::IDENTITY,
        }
    }

    /// Takes these bones of `pose` toward it, each against its carrier, by a `fraction` of its weight.
    #[inline]
    pub(super) fn blend_into(
        &self,
        bones: impl Iterator<Item = usize>,
        fraction: f32,
        pose: &mut Pose,
    ) {
        let weight = self.weight * fraction;
        for bone in bones {
            let mut rotation = self.pose.local(bone).rotation;
            if weight < 1.0 {
                rotation = pose.local(bone).rotation.lerp(rotation, weight);
            }
            pose.set_local_rotation(bone, rotation);
        }
    }
}
