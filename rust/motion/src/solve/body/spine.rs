//! Shares a bend out between the pelvis and the chest.

use super::{Carriage, Hips};
use crate::Pose;
use crate::base::math::{arc, rotation_by};
use crate::pose::PoseBuffer;
use crate::rig::{BodyBones, Skeleton};
use glam::{Quat, Vec3};

/// A trunk within this cosine of upright, 45°, is a person's.
const ERECT: f32 = 0.7;
/// Hips that are nearer along the body than this share of their height belong to one girdle.
const ONE_GIRDLE: f32 = 0.25;

#[derive(Clone, Debug)]
pub(super) struct Spine {
    /// Each bone, with its place from 0 at the pelvis to 1 at the chest.
    bones: Vec<(usize, f32)>,
    /// The hind legs' hips and the forelegs', each with the bone that carries it.
    girdles: [Vec<(usize, Vec3)>; 2],
    pub is_erect: bool,
}

fn middle(points: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = points.len().max(1) as f32;
    points.sum::<Vec3>() / count
}

impl Spine {
    pub fn new(skeleton: &Skeleton, body: &BodyBones, hips: &Hips) -> Self {
        let along = hips.legs.iter().map(|leg| leg.1.z);
        let (front, rear) =
            along.fold((f32::MAX, f32::MIN), |(low, high), z| (low.min(z), high.max(z)));
        let near = ONE_GIRDLE * middle(hips.legs.iter().map(|leg| leg.1)).y.abs();
        let at = |end: f32| {
            hips.legs.iter().copied().filter(|leg| (leg.1.z - end).abs() <= near).collect()
        };
        let girdles: [Vec<_>; 2] =
            [at(rear), if rear - front > 2.0 * near { at(front) } else { Vec::new() }];

        let point_of = |girdle: &[(usize, Vec3)], otherwise: Option<&usize>| match girdle {
            [] => otherwise.map_or(Vec3::ZERO, |&bone| skeleton.at(bone)),
            _ => middle(girdle.iter().map(|leg| leg.1)),
        };
        let from = point_of(&girdles[0], body.spine.first());
        let line = point_of(&girdles[1], body.neck.first().or(body.spine.last())) - from;
        let carries = |girdle: usize, bone: usize| girdles[girdle].iter().any(|leg| leg.0 == bone);
        let place = |(index, &bone): (usize, &usize)| {
            let end = body.spine.get(index + 1).map_or(from + line, |&next| skeleton.at(next));
            let share = (skeleton.at(bone).midpoint(end) - from).dot(line)
                / line.length_squared().max(1e-12);
            let share = match () {
                () if index == 0 || carries(0, bone) => 0.0,
                () if index + 1 == body.spine.len() || carries(1, bone) => 1.0,
                () => share.clamp(0.0, 1.0),
            };
            (bone, share)
        };
        let is_erect = girdles[1].is_empty() && line.normalize_or_zero().y > ERECT;
        Self { bones: body.spine.iter().enumerate().map(place).collect(), girdles, is_erect }
    }

    pub fn bends(&self) -> bool {
        !self.bones.is_empty()
    }

    pub fn turns(&self, carriage: &Carriage) -> impl Iterator<Item = (usize, Quat)> {
        let (pelvis, chest) = (carriage.pelvis, carriage.chest);
        self.bones.iter().map(move |&(bone, share)| (bone, rotation_by(pelvis.lerp(chest, share))))
    }

    /// What takes the bent trunk back between its hips and its shoulders.
    pub fn correction(&self, buffer: &PoseBuffer) -> Pose {
        let [rest, now] = [false, true].map(|is_posed| {
            let place = |&(bone, hip): &(usize, Vec3)| {
                if is_posed { buffer.movement(bone).point(hip) } else { hip }
            };
            self.girdles.each_ref().map(|girdle| middle(girdle.iter().map(place)))
        });
        let rotation = if self.girdles[1].is_empty() {
            Quat::IDENTITY
        } else {
            arc(now[1] - now[0], rest[1] - rest[0])
        };
        Pose { rotation, position: rest[0] - rotation * now[0] }
    }
}
