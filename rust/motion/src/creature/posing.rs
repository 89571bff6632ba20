//! Turns a creature's frames into a pose of its skeleton: the trunk, then the body, then the legs.

use super::build::{Build, Mounting};
use super::frames::Frames;
use crate::Transform;
use crate::base::scaled::invert;
use crate::pose::Pose;
use crate::solve::body::BodyWeights;
use crate::solve::leg::LegSolver;
use glam::{Affine3A, Vec3};

/// How much of a creature to pose. An engine that lets other solvers in between asks for the parts
/// one by one, in this order.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// All of the build's own model.
    Whole,
    /// Tilts and lifts a bone that carries the rest, on top of whatever pose it has.
    Trunk {
        bone: usize,
        mounting: &'a Mounting,
    },
    /// The spine, the neck, the tail, the arms and the wings.
    Body {
        weights: BodyWeights,
        mounting: &'a Mounting,
    },
    Leg(LegRequest<'a>),
}

#[derive(Clone, Copy)]
pub struct LegRequest<'a> {
    /// The index of the foot that it follows.
    pub foot: usize,
    pub solver: &'a LegSolver,
    /// From world space to that of the skeleton, where that is drawn.
    pub into_skeleton: &'a Affine3A,
    /// A point for the knee to point toward, in the skeleton's space.
    pub knee: Option<Vec3>,
    pub weight: f32,
}

impl Frames {
    /// What [`Creature::pose`](super::Creature::pose) does. A swarm's members have no `Creature`
    /// round their frames, and call this.
    #[inline]
    pub(crate) fn pose(&self, build: &Build, alpha: f32, part: Part, pose: &mut Pose) -> bool {
        match part {
            Part::Whole => return self.pose_whole(build, alpha, pose),
            Part::Trunk { bone, mounting } => {
                move_trunk(bone, &self.posture(alpha), mounting, pose)
            }
            Part::Body { weights, mounting } => {
                self.pose_body(build, alpha, &weights, mounting, pose)
            }
            Part::Leg(request) => return self.pose_leg(alpha, &request, pose),
        }
        true
    }

    fn pose_whole(&self, build: &Build, alpha: f32, pose: &mut Pose) -> bool {
        let Some(model) = &build.model else { return false };
        let posture = Transform::IDENTITY.lerp(&self.posture(alpha), build.posture_influence());
        for &bone in &model.trunk {
            move_trunk(bone, &posture, &model.mounting, pose);
        }
        self.pose_body(build, alpha, &BodyWeights::FULL, &model.mounting, pose);
        let root = self.root(alpha);
        let into_world = Affine3A::from_rotation_translation(root.rotation, root.position);
        let into_skeleton =
            &(model.mounting.into_skeleton.affine * invert(&into_world).unwrap_or_default());
        let mut has_reached = true;
        for (foot, solver) in &model.legs {
            let request =
                LegRequest { foot: *foot, solver, into_skeleton, knee: None, weight: 1.0 };
            has_reached &= self.pose_leg(alpha, &request, pose);
        }
        has_reached
    }

    #[inline]
    fn pose_body(
        &self,
        build: &Build,
        alpha: f32,
        weights: &BodyWeights,
        mounting: &Mounting,
        pose: &mut Pose,
    ) {
        if let Some(body) = build.body().filter(|_| self.is_live) {
            let earlier = self.earlier(alpha).map(|(frame, back)| (&frame.body, back));
            body.blend_into(&self.current.body, earlier, weights, &mounting.into_skeleton, pose);
        }
    }

    #[inline]
    fn pose_leg(&self, alpha: f32, request: &LegRequest, pose: &mut Pose) -> bool {
        let Some(foot) = self.foot(request.foot, alpha) else { return false };
        let foot = foot.transformed(request.into_skeleton);
        let guide = self.guide(request.foot, alpha);
        request.solver.pose_guided(&foot, request.knee, guide.as_ref(), request.weight, pose)
    }
}

/// `posture` is in the creature's space. The mounting's lift is added to it.
#[inline]
fn move_trunk(bone: usize, posture: &Transform, mounting: &Mounting, pose: &mut Pose) {
    let in_creature = *posture * mounting.into_creature.transform(&pose.transform(bone));
    pose.blend_transform(bone, &mounting.into_skeleton.transform(&in_creature), 1.0);
}
