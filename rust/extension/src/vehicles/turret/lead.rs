//! Leads a moving target, and allows for a shell's drop.
//!
//! The target can be any node, so its velocity is measured from its global position in each tick.

use crate::bridge::convert::ToGlam;
use glam::Vec3;
use godot::classes::ProjectSettings;
use godot::prelude::*;
use skitter_motion::base::math::approach;
use skitter_motion::tracks::Shell;

/// Seconds. The measured velocity is smoothed, since the target may not move in every tick.
const VELOCITY_HALF_LIFE: f32 = 0.05;

/// What is known of a target's motion, in global space.
#[derive(Default)]
pub(super) struct TargetLead {
    pub last_position: Option<Vec3>,
    pub velocity: Vec3,
    /// The project's default gravity, once it has been read.
    gravity: Option<Vec3>,
}

impl TargetLead {
    /// The global point to aim the gun at. If the target is out of range, the error is the point
    /// that throws the shell farthest toward it.
    pub fn aim_point(
        &mut self,
        muzzle: Vec3,
        target: Vec3,
        shell_speed: f32,
        gravity_scale: f32,
        delta: f32,
    ) -> Result<Vec3, Vec3> {
        if shell_speed <= 0.0 {
            self.last_position = None;
            return Ok(target);
        }
        if delta > 0.0 {
            let measured = self.last_position.map(|last| (target - last) / delta);
            self.last_position = Some(target);
            self.velocity = match measured {
                Some(measured) if measured.length() < shell_speed => {
                    self.velocity.lerp(measured, approach(VELOCITY_HALF_LIFE, delta))
                }
                // The target is new, or it seems faster than the shell and so has been teleported.
                _ => Vec3::ZERO,
            };
        }
        let gravity = *self.gravity.get_or_insert_with(default_gravity);
        let shell = Shell { speed: shell_speed, gravity: gravity * gravity_scale };
        shell.aim(muzzle, target, self.velocity)
    }
}

fn default_gravity() -> Vec3 {
    let setting =
        |name: &str| ProjectSettings::singleton().get_setting(&format!("physics/3d/{name}"));
    let direction: Vector3 = setting("default_gravity_vector").try_to().unwrap_or_default();
    let strength: f32 = setting("default_gravity").try_to().unwrap_or(0.0);
    direction.glam() * strength
}
