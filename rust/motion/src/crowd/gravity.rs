//! Areas with a gravity of their own, copied so that any thread can ask them.

use super::bounds::transformed_bounds;
use crate::Transform;
use crate::world::Bounds;
use crate::world::baked::GroundBuilder;
use glam::Vec3;

/// In m/s². The pull toward a point has no bound near that point.
const MAX_GRAVITY: f32 = 1e4;

/// The gravity of one area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pull {
    /// The same everywhere, in m/s².
    Uniform(Vec3),
    /// Toward a point.
    Toward {
        /// The point.
        centre: Vec3,
        /// In m/s², at `unit_distance` from the centre, or everywhere if that is 0.
        strength: f32,
        /// In metres. The pull falls off with the square of the distance.
        unit_distance: f32,
    },
}

impl Pull {
    /// The acceleration at a point, in m/s².
    pub fn at(&self, point: Vec3) -> Vec3 {
        match *self {
            Self::Uniform(gravity) => gravity,
            Self::Toward { centre, strength, unit_distance } => {
                let (direction, distance) = (centre - point).normalize_and_length();
                let falls_off = unit_distance > 0.0 && distance > 0.0;
                let falloff = if falls_off { (unit_distance / distance).powi(2) } else { 1.0 };
                direction * strength * falloff
            }
        }
    }
}

/// How an area's pull is combined with those of others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Override {
    /// Whether it takes the place of the areas before it.
    pub replaces: bool,
    /// Whether the areas after it and the world's own gravity are left out.
    pub is_final: bool,
}

/// Combines the areas' accelerations, highest priority first, with the world's own gravity.
pub fn combine(pulls: impl Iterator<Item = (Vec3, Override)>, world_gravity: Vec3) -> Vec3 {
    let mut total = Vec3::ZERO;
    for (pull, mode) in pulls {
        total = if mode.replaces { pull } else { total + pull };
        if mode.is_final {
            return total;
        }
    }
    total + world_gravity
}

/// A volume with a gravity of its own.
#[derive(Debug)]
pub struct GravityArea {
    /// Its convex solids, in its own space.
    volume: GroundBuilder,
    /// The box round them.
    local_bounds: Bounds,
    /// From its own space to the world's.
    pub pose: Transform,
    /// Its gravity, in world space.
    pub pull: Pull,
    /// How that combines with the gravity of other areas.
    pub mode: Override,
}

impl GravityArea {
    /// `volume` holds convex solids, in the area's own space.
    pub fn new(volume: GroundBuilder, pose: Transform, pull: Pull, mode: Override) -> Self {
        let local_bounds = Bounds::from_corners(volume.bounds().unwrap_or_default());
        Self { volume, local_bounds, pose, pull, mode }
    }

    /// The box round it, in world space.
    pub(super) fn bounds(&self) -> Bounds {
        transformed_bounds(self.local_bounds, self.pose)
    }
}

/// The gravity at a point, in m/s². `areas` are in the order of their priority.
#[inline]
pub fn gravity_at(point: Vec3, areas: &[GravityArea], world_gravity: Vec3) -> Vec3 {
    if areas.is_empty() {
        return world_gravity;
    }
    let enclosing = areas.iter().filter(|area| area.volume.encloses(area.pose.local_point(point)));
    let gravity = combine(enclosing.map(|area| (area.pull.at(point), area.mode)), world_gravity);
    if gravity.length().is_finite() { gravity.clamp_length_max(MAX_GRAVITY) } else { world_gravity }
}
