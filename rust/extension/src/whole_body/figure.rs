//! A skeleton as a jointed body, and where that is in the world.

use super::limits::Limits;
use crate::bridge::checks;
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::report;
use crate::character::{Found, Posing, character_of, drawn, plan_of, skeleton_of};
use crate::creature::Walker;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::body_plan::BodyPlan;
use skitter_motion::rig::Articulation;
use std::sync::Arc;

const UNREADABLE: &str = "it finds no body in this skeleton. It needs two or more legs that reach the ground at rest, or a snake's spine.";
/// In kg/m³: that of flesh, less what the shapes have over the skin. Then the least and the most that anything weighs, in kg.
const DENSITY: f32 = 700.0;
const MASSES: (f32, f32) = (1e-3, 1e6);

pub(super) struct Figure {
    pub body: Articulation,
    pub plan: Arc<BodyPlan>,
}

impl Figure {
    /// `extra` are more bones to be read.
    pub fn find(
        skeleton: &Gd<Skeleton3D>,
        (is_for_physics, limits): (bool, &Limits),
        extra: &[usize],
    ) -> Found<Self> {
        let plan = plan_of(skeleton);
        let mut body = plan.articulation(is_for_physics).ok_or(UNREADABLE)?.clone();
        limits.apply(skeleton, &mut body);
        let posing = Posing::new(
            plan.skeleton(),
            body.bones().chain([body.top]).chain(extra.iter().copied()),
        )?;
        Ok((Self { body, plan }, posing))
    }

    /// In kg. If none is `given`, it is that of its volume in flesh.
    pub fn mass(&self, given: f32, scale: f32) -> f32 {
        let mass = if given > 0.0 { given } else { DENSITY * self.body.volume * scale.powi(3) };
        mass.clamp(MASSES.0, MASSES.1)
    }
}

/// Why a skeleton cannot be used, if it cannot.
pub fn problem_with(skeleton: &Gd<Skeleton3D>) -> Option<String> {
    Figure::find(skeleton, (false, &Limits::default()), &[]).err()
}

/// What the scene dock says of any of these modifiers.
pub(super) fn problems(modifier: &Node3D) -> impl Iterator<Item = String> + use<> {
    let unreadable = skeleton_of(modifier).and_then(|skeleton| problem_with(&skeleton));
    unreadable.into_iter().chain(checks::uneven_scale(modifier))
}

/// A skeleton's place in the world.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub pose: Pose,
    /// Metres in one of its units.
    pub scale: f32,
}

impl Space {
    /// As of the last physics tick.
    pub fn of(skeleton: &Skeleton3D) -> Result<Self, String> {
        Self::at(skeleton.get_global_transform())
    }

    pub fn drawn(skeleton: &mut Skeleton3D) -> Result<Self, String> {
        Self::at(drawn(skeleton).engine())
    }

    fn at(transform: Transform3D) -> Result<Self, String> {
        let placed = Placement::of(transform).filter(|it| (1e-6..1e6).contains(&it.scale.y));
        let placed = placed.ok_or(report::BAD_TRANSFORM)?;
        Ok(Self { pose: placed.pose, scale: placed.scale.y })
    }

    pub fn outward(&self, local: Pose) -> Pose {
        self.pose * Pose { position: local.position * self.scale, ..local }
    }

    pub fn inward(&self, global: Pose) -> Pose {
        let local = self.pose.inverse() * global;
        Pose { position: local.position / self.scale, ..local }
    }

    pub fn point_inward(&self, point: Vec3) -> Vec3 {
        self.pose.local_point(point) / self.scale
    }
}

/// The node that is the whole creature, and is moved to move it.
pub(super) fn root_of(skeleton: &Gd<Skeleton3D>) -> Gd<Node3D> {
    let walking = Walker::of(skeleton).and_then(|walker| walker.root());
    walking.unwrap_or_else(|| character_of(skeleton).cast())
}
