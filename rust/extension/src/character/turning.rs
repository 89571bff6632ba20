//! Measures how a character's root turns, and turns it toward its aim.

use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::node_ref::NodeRef;
use glam::{Mat3A, Vec3};
use godot::prelude::*;

/// A turn ends this near the target, in radians.
const FACING: f32 = 0.02;
/// Seconds in which a turn gets up to speed, and in which it would close what is left.
const EASING: (f32, f32) = (0.15, 0.12);

#[derive(Default)]
pub(super) struct Turning {
    /// The character's forward in the last frame, in world space.
    forward: Option<Vec3>,
    pub node: NodeRef,
    /// How far to the left it has yet to turn, in radians, and how fast it is turning.
    left: Option<f32>,
    rate: f32,
    /// The character's up, in world space.
    up: Vec3,
}

impl Turning {
    /// How far it has turned to the left since the last frame. `axes` take its own to the world's.
    pub fn measure(&mut self, axes: Mat3A) -> f32 {
        let forward = (axes * Vec3::NEG_Z).normalize_or_zero();
        self.up = (axes * Vec3::Y).normalize_or_zero();
        let last = self.forward.replace(forward).filter(|last| *last != forward);
        last.map_or(0.0, |last| last.cross(forward).dot(self.up).atan2(last.dot(forward)))
    }

    /// `yaw` is the target's, if there is one. A turn starts once it `is_needed`, and ends facing it.
    pub fn aim(&mut self, yaw: Option<f32>, is_needed: bool) {
        self.left = yaw.filter(|yaw| is_needed || (self.left.is_some() && yaw.abs() > FACING));
    }

    /// Call in each physics tick. Returns the node and its new global transform, if it is turning.
    pub fn tick(&mut self, speed: f32, delta: f32) -> Option<(Gd<Node3D>, Transform3D)> {
        let left = self.left.unwrap_or(0.0);
        let (wanted, most) = ((left / EASING.1).clamp(-speed, speed), speed * delta / EASING.0);
        self.rate += (wanted - self.rate).clamp(-most, most);
        self.left.iter_mut().for_each(|left| *left -= self.rate * delta);
        let node = self.node.get().filter(|_| self.rate != 0.0 && self.up != Vec3::ZERO)?;
        let mut placed = node.get_global_transform().glam();
        placed.matrix3 = Mat3A::from_axis_angle(self.up, self.rate * delta) * placed.matrix3;
        Some((node.clone(), placed.engine()))
    }
}
