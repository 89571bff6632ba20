//! Tells what the game means when it moves the root of a limp creature.
//!
//! A root that walks on, falls or rides a lift means nothing. One that jumps has been put somewhere,
//! as in a respawn. One that jumps together with the ground is part of an origin shift.

use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use glam::{Vec3, Vec3Swizzles};
use godot::classes::CharacterBody3D;
use godot::prelude::*;
use skitter_motion::Transform;

struct Tuning {
    /// A root has jumped if it has moved more than this many times its recent step, plus the margin.
    jump_factor: f32,
    /// That margin, in leg lengths.
    jump_margin: f32,
    /// The fraction of a recent step that still counts after a tick.
    step_memory: f32,
    /// A jump is an origin shift if the ground's movement leaves less than this fraction unexplained.
    shift_tolerance: f32,
    /// How far the root is nudged aside, in leg lengths.
    nudge: f32,
    /// The least that it is nudged, in units of a float's precision at its position.
    min_nudge: f32,
    /// The root is at a position if it is within this fraction of the nudge from it.
    nudge_tolerance: f32,
}

const TUNING: Tuning = Tuning {
    jump_factor: 2.0,
    jump_margin: 0.25,
    step_memory: 0.9,
    shift_tolerance: 0.5,
    nudge: 5e-4,
    min_nudge: 8.0,
    nudge_tolerance: 0.25,
};

/// A jump of the root, in world space.
pub(super) enum RootMove {
    /// With the ground, by this movement.
    Shifted(Transform),
    /// Without the ground, by this movement.
    Placed(Transform),
}

/// How the root has been moved aside, in its parent's space.
#[derive(Clone, Copy)]
struct Nudge {
    /// Where it was before.
    origin: Vec3,
    /// How far it was moved along +X.
    distance: f32,
}

impl Nudge {
    fn destination(&self) -> Vec3 {
        self.origin + Vec3::X * self.distance
    }
}

/// What is under the creature.
struct WatchedGround {
    node: Gd<Node3D>,
    /// As it was last seen, in world space.
    pose: Transform,
}

impl WatchedGround {
    /// How it has moved since it was last seen.
    fn take_movement(&mut self) -> Option<Transform> {
        let before = self.pose;
        self.pose = global_pose(&self.node)?;
        Some(self.pose.since(&before))
    }
}

/// Follows the root of a limp creature, and the ground under it.
pub(super) struct RootWatch {
    pub root: Gd<Node3D>,
    /// The root as it was last seen, in world space.
    pose: Transform,
    /// How far it has lately moved in a tick, in metres.
    step: f32,
    nudge: Option<Nudge>,
    ground: Option<WatchedGround>,
    /// A leg's length, in metres.
    size: f32,
}

/// `None` if the node has gone, is outside the tree or has no usable transform.
fn global_pose(node: &Gd<Node3D>) -> Option<Transform> {
    if !node.is_instance_valid() || !node.is_inside_tree() {
        return None;
    }
    Some(Placement::of(node.get_global_transform())?.pose)
}

impl RootWatch {
    /// `step` is how far the root has moved in the last tick.
    pub fn new(root: Gd<Node3D>, size: f32, step: f32) -> Self {
        let pose = global_pose(&root).unwrap_or_default();
        Self { root, pose, step, nudge: None, ground: None, size }
    }

    /// The root as it was last seen, in world space.
    pub fn pose(&self) -> Transform {
        self.pose
    }

    /// What is under the creature, unless that has been freed.
    pub fn ground(&self) -> Option<&Gd<Node3D>> {
        self.ground.as_ref().map(|ground| &ground.node).filter(|node| node.is_instance_valid())
    }

    /// Watches `node` as the ground from now on.
    pub fn set_ground(&mut self, node: Gd<Node3D>) {
        if let Some(pose) = global_pose(&node) {
            self.ground = Some(WatchedGround { node, pose });
        }
    }

    /// Moves the root aside by a fraction of a millimetre. A game may respawn a creature on the very
    /// spot where it died, and setting a position that has not changed would leave no trace.
    pub fn nudge(&mut self) {
        if self.nudge.is_some() || !self.root.is_instance_valid() {
            return;
        }
        let origin = self.root.get_position().glam();
        let rounding = f32::EPSILON * origin.length().max(self.pose.position.length());
        let distance = (TUNING.nudge * self.size).max(TUNING.min_nudge * rounding);
        let nudge = Nudge { origin, distance };
        self.nudge = Some(nudge);
        self.root.set_position(nudge.destination().engine());
    }

    /// Takes the nudge back, unless the root has been moved since.
    pub fn undo_nudge(&mut self) {
        if let Some(nudge) = self.nudge.take()
            && self.root.is_instance_valid()
            && self.is_over(nudge.destination(), &nudge)
        {
            let height = self.root.get_position().y;
            self.root.set_position(nudge.origin.with_y(height).engine());
        }
    }

    /// Whether the root is at a position in its parent's space, at any height.
    fn is_over(&self, position: Vec3, nudge: &Nudge) -> bool {
        let distance = self.root.get_position().glam().xz().distance(position.xz());
        distance < TUNING.nudge_tolerance * nudge.distance
    }

    /// What has become of the root since this was last asked. `delta` is the length of a tick if one
    /// has passed, and otherwise 0.
    pub fn take_move(&mut self, delta: f32) -> Option<RootMove> {
        let before = self.pose;
        let now = global_pose(&self.root)?;
        self.pose = now;
        let ground_movement = self.ground.as_mut().and_then(WatchedGround::take_movement);
        if let Ok(body) = self.root.clone().try_cast::<CharacterBody3D>() {
            let velocity = body.get_velocity() + body.get_platform_velocity();
            self.step = self.step.max(velocity.glam().length() * delta);
        }
        let distance = now.position.distance(before.position);
        if distance <= TUNING.jump_factor * self.step + TUNING.jump_margin * self.size {
            self.step =
                distance.max(self.step * if delta > 0.0 { TUNING.step_memory } else { 1.0 });
            let is_put_back = self.nudge.is_some_and(|nudge| self.is_over(nudge.origin, &nudge));
            if !is_put_back {
                return None;
            }
            self.nudge = None;
            return Some(RootMove::Placed(Transform::IDENTITY));
        }
        if let Some(shift) = ground_movement
            && shift.point(before.position).distance(now.position)
                < TUNING.shift_tolerance * distance
        {
            return Some(RootMove::Shifted(shift));
        }
        Some(RootMove::Placed(now.since(&before)))
    }
}
