//! Leads a moving target, and allows for a shell's drop.

use super::TurretAim3D;
use crate::bridge::convert::ToGlam;
use glam::Vec3;
use godot::classes::ProjectSettings;
use godot::prelude::*;
use skitter_motion::base::math::approach;
use skitter_motion::tracks::Shell;

/// Seconds in which the target's measured velocity is half followed, since it may not move in every tick.
const SMOOTHING: f32 = 0.05;

#[derive(Default)]
pub(super) struct Lead {
    last: Option<Vec3>,
    velocity: Vec3,
    gravity: Option<Vec3>,
}

impl TurretAim3D {
    /// The global point to lay the gun on, as an error if the target is out of range. The pair is the
    /// shell's speed and its share of gravity.
    pub(super) fn point_for(
        &mut self,
        muzzle: Vec3,
        target: Vec3,
        (speed, scale): (f32, f32),
        delta: f32,
    ) -> Result<Vec3, Vec3> {
        if speed <= 0.0 {
            self.lead.last = None;
            return Ok(target);
        }
        let lead = &mut self.lead;
        if delta > 0.0 {
            // Nothing outruns a shell, unless it has been put somewhere else.
            let seen = lead
                .last
                .replace(target)
                .map(|last| (target - last) / delta)
                .filter(|it| it.length() < speed);
            lead.velocity = seen
                .map_or(Vec3::ZERO, |seen| lead.velocity.lerp(seen, approach(SMOOTHING, delta)));
        }
        let gravity = *lead.gravity.get_or_insert_with(|| {
            let setting = |name: &str| {
                ProjectSettings::singleton().get_setting(&format!("physics/3d/{name}"))
            };
            setting("default_gravity_vector").try_to::<Vector3>().unwrap_or_default().glam()
                * setting("default_gravity").try_to().unwrap_or(0.0f32)
        });
        Shell { speed, gravity: gravity * scale }.aim(muzzle, target, lead.velocity)
    }
}
