//! A character body's collision shapes, as the core's [`Hull`].

use super::loose::{Loose, MOST_BODIES};
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::physics::surface_of;
use glam::Vec3;
use godot::classes::{PhysicsServer3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D};
use godot::prelude::*;
use skitter_motion::tracks::{Hull, Obstruction};
use skitter_motion::{Hit, Pose, SurfaceId};

pub(super) struct BodyHull {
    body: Rid,
    parameters: Gd<PhysicsTestMotionParameters3D>,
    result: Gd<PhysicsTestMotionResult3D>,
    /// The body's origin in the core's space of the vehicle, and its scale.
    offset: Vec3,
    scale: Vec3,
    pub loose: Loose,
    /// What it pushes in this tick.
    pushed: Array<Rid>,
}

impl BodyHull {
    pub fn new(body: Rid) -> Self {
        let mut parameters = PhysicsTestMotionParameters3D::new_gd();
        // Or else a hull that turns into a wall would not be pushed clear.
        parameters.set_recovery_as_collision_enabled(true);
        let result = PhysicsTestMotionResult3D::new_gd();
        Self {
            body,
            parameters,
            result,
            offset: Vec3::ZERO,
            scale: Vec3::ONE,
            loose: Loose::default(),
            pushed: Array::new(),
        }
    }

    pub fn begin_tick(&mut self, offset: Vec3, scale: Vec3, margin: f32) -> &mut Self {
        self.parameters.set_margin(margin);
        if !self.pushed.is_empty() {
            self.pushed.clear();
            self.parameters.set_exclude_bodies(&self.pushed);
        }
        (self.offset, self.scale) = (offset, scale);
        self
    }
}

impl Hull for BodyHull {
    fn sweep(&mut self, from: Pose, motion: Vec3) -> Option<Obstruction> {
        loop {
            let met = self.test(from, motion)?;
            let passed = (self.pushed.len() < MOST_BODIES)
                .then(|| self.loose.meet(self.body, &met.hit, motion));
            let Some(body) = passed.flatten() else { return Some(met) };
            self.pushed.push(body);
            self.parameters.set_exclude_bodies(&self.pushed);
        }
    }
}

impl BodyHull {
    fn test(&mut self, from: Pose, motion: Vec3) -> Option<Obstruction> {
        let pose = Pose { position: from.point(self.offset), ..from };
        self.parameters.set_from(Placement { pose, scale: self.scale }.affine().engine());
        self.parameters.set_motion(motion.engine());
        let mut server = PhysicsServer3D::singleton();
        let result = &self.result;
        if !server.body_test_motion_ex(self.body, &self.parameters).result(result).done()
            || result.get_collision_count() == 0
        {
            return None;
        }
        let collider = result.get_collider().and_then(|object| object.try_cast().ok());
        let hit = Hit {
            point: result.get_collision_point().glam(),
            normal: result.get_collision_normal().glam().try_normalize()?,
            surface: collider.as_ref().map_or(SurfaceId::FIXED, surface_of),
        };
        let (travel, remainder) = (result.get_travel().glam(), result.get_remainder().glam());
        (travel + remainder + hit.point).is_finite().then(|| Obstruction {
            travel,
            remainder,
            depth: result.get_collision_depth(),
            hit,
        })
    }
}
