//! Measures the ground's gradient along a body's path, with a ray behind the hips and one ahead.
//!
//! Two heights are used instead of a normal, so that stairs count as the ramp that they make.

use super::clip::ClipFoot;
use super::input::GroundSettings;
use super::probe::ground_under;
use crate::World;
use crate::base::math::eased;
use glam::Vec3;

struct Tuning {
    /// How far behind the hips the first ray is, in L.
    behind: f32,
    /// How far ahead of them the second is, in L.
    ahead: f32,
    /// How far up and down the rays go, as a multiple of a foot's range.
    range_scale: f32,
    /// A body that is slower than this has no path to measure along, in L/s.
    min_speed: f32,
    /// Ground with a gradient of up to this is level.
    level_gradient: f32,
    /// The steepest gradient that is reported.
    max_gradient: f32,
    /// The half-life of the gradient's smoothing, in seconds.
    half_life: f32,
    /// Seconds between measurements of ground that was level.
    level_interval: f32,
}

const TUNING: Tuning = Tuning {
    behind: 0.4,
    ahead: 0.7,
    range_scale: 1.5,
    min_speed: 0.1,
    level_gradient: 1e-3,
    max_gradient: 0.8,
    half_life: 0.1,
    level_interval: 0.1,
};

/// A gradient is a horizontal vector in world space. It points uphill along the body's path, and its
/// length is the rise over the run. It shrinks to zero as the body slows from 1 L/s to a stop.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GroundGradient {
    pub smoothed: Vec3,
    measured: Vec3,
    /// Seconds until level ground is measured again.
    time_left: f32,
}

impl GroundGradient {
    /// Follows the gradient at `hips`, for a body that moves at `pace`, in L/s. `foot` may be any foot.
    pub fn update(&mut self, hips: Vec3, pace: Vec3, foot: &ClipFoot, world: &mut impl World) {
        self.time_left -= foot.delta;
        if self.time_left <= 0.0 || self.measured != Vec3::ZERO || !foot.settings.may_skip_rays {
            let gradient = measure(hips, pace, foot, world);
            let is_sloped = gradient.length() > TUNING.level_gradient;
            self.measured = if is_sloped { gradient } else { Vec3::ZERO };
            self.time_left = TUNING.level_interval;
        }
        self.smoothed += (self.measured - self.smoothed) * eased(TUNING.half_life, foot.delta);
    }
}

fn measure(hips: Vec3, pace: Vec3, foot: &ClipFoot, world: &mut impl World) -> Vec3 {
    if pace.length() < TUNING.min_speed {
        return Vec3::ZERO;
    }
    let direction = pace.normalize();
    let step_height = TUNING.range_scale * foot.settings.step_height;
    let settings = GroundSettings { step_height, ..*foot.settings };
    let foot = foot.with_settings(&settings);
    let mut height_at = |distance: f32| {
        let point = hips + direction * (distance * foot.leg_length);
        let hit = ground_under(point, &foot, f32::MIN, world)?;
        Some(hit.point.dot(foot.up))
    };
    let behind = height_at(-TUNING.behind);
    let ahead = height_at(TUNING.ahead);
    let run = (TUNING.ahead + TUNING.behind) * foot.leg_length;
    let slope = behind.zip(ahead).map_or(0.0, |(behind, ahead)| (ahead - behind) / run);
    direction * (slope.clamp(-TUNING.max_gradient, TUNING.max_gradient) * pace.length().min(1.0))
}
