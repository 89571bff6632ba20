//! Measures how a character's root turns, and turns it toward its aim.
//!
//! The aim is known in drawn frames, but a body must be moved in physics ticks. So a frame notes the
//! yaw that is needed, and the ticks use that up. Angles are in radians, positive to the left.
//!
//! A target under the node that turns would flee from the turn for ever. One that hangs from the
//! character keeps its place in the world instead. One that a camera or a script holds beside the
//! character cannot be faced, so nothing is turned.

use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::node_ref::NodeRef;
use glam::{Mat3A, Vec3};
use godot::prelude::*;

/// A turn ends this near the target, in radians.
const FACING_TOLERANCE: f32 = 0.02;
/// Seconds in which a turn gets up to speed.
const ACCELERATION_TIME: f32 = 0.15;
/// A turn slows to the rate that would cover the remaining angle in this many seconds.
const ARRIVAL_TIME: f32 = 0.12;

/// What turning remembers between frames and ticks.
#[derive(Default)]
pub(super) struct RootTurner {
    /// The character's forward in the last frame, in world space.
    forward: Option<Vec3>,
    /// The node to turn.
    pub node: NodeRef,
    /// What it turns toward.
    pub target: NodeRef,
    /// The local position that a target under the node had before the last step moved it.
    target_before_step: Option<Vector3>,
    /// How far it has yet to turn, while it is turning.
    remaining_yaw: Option<f32>,
    /// How fast it is turning, in rad/s.
    rate: f32,
    /// The character's up, in world space.
    up: Vec3,
}

/// One tick's turn.
pub(super) struct TurnStep {
    node: Gd<Node3D>,
    turned: Transform3D,
    /// A target that must not go along.
    target: Option<Gd<Node3D>>,
}

impl TurnStep {
    pub fn apply(mut self) {
        let place = self.target.as_ref().map(|target| target.get_global_position());
        self.node.set_global_transform(self.turned);
        let target = self.target.filter(|it| it.is_instance_valid() && it.is_inside_tree());
        if let Some((mut target, place)) = target.zip(place) {
            target.set_global_position(place);
        }
    }
}

/// Whether `target` moves when `node` does.
fn is_carried_by(target: &Gd<Node3D>, node: &Gd<Node3D>) -> bool {
    std::iter::successors(Some(target.clone()), |it| it.get_parent_node_3d()).any(|it| it == *node)
}

impl RootTurner {
    /// How far it has turned to the left since the last frame. `axes` take its own to the world's.
    pub fn measure(&mut self, axes: Mat3A) -> f32 {
        let forward = (axes * Vec3::NEG_Z).normalize_or_zero();
        self.up = (axes * Vec3::Y).normalize_or_zero();
        match self.forward.replace(forward) {
            Some(last) if last != forward => {
                last.cross(forward).dot(self.up).atan2(last.dot(forward))
            }
            _ => 0.0,
        }
    }

    /// `yaw` is the target's, if there is one. A turn starts once it `is_needed`, and ends facing it.
    pub fn aim(&mut self, yaw: Option<f32>, is_needed: bool) {
        let is_turning = self.remaining_yaw.is_some();
        self.remaining_yaw =
            yaw.filter(|yaw| is_needed || (is_turning && yaw.abs() > FACING_TOLERANCE));
    }

    /// Call in each physics tick. `modifier` is under the character's skeleton.
    pub fn tick(&mut self, max_rate: f32, modifier: &Gd<Node>, delta: f32) -> Option<TurnStep> {
        let remaining_yaw = self.remaining_yaw.unwrap_or(0.0);
        let wanted_rate = (remaining_yaw / ARRIVAL_TIME).clamp(-max_rate, max_rate);
        let max_change = max_rate * delta / ACCELERATION_TIME;
        self.rate += (wanted_rate - self.rate).clamp(-max_change, max_change);
        if let Some(remaining_yaw) = &mut self.remaining_yaw {
            *remaining_yaw -= self.rate * delta;
        }
        let node = self.node.get()?;
        if self.rate == 0.0 || self.up == Vec3::ZERO {
            return None;
        }
        let target = self.target.get().filter(|target| is_carried_by(target, node)).cloned();
        if let Some(target) = &target {
            let is_free = target.get_parent().is_some_and(|it| it.is_ancestor_of(modifier));
            let position = target.get_position();
            let was_put_back = self.target_before_step.replace(position) == Some(position);
            if !is_free || was_put_back {
                self.rate = 0.0;
                return None;
            }
        }
        let mut transform = node.get_global_transform().glam();
        transform.matrix3 = Mat3A::from_axis_angle(self.up, self.rate * delta) * transform.matrix3;
        Some(TurnStep { node: node.clone(), turned: transform.engine(), target })
    }
}
