//! What a creature needs of a map.

use godot::prelude::*;
use skitter_motion::locomote::crawl::CrawlSettings;
use skitter_motion::world::nav::Ability;

/// The least room that a crawler's body needs round it, in ride heights.
const CLEARANCE: f32 = 1.25;
/// A map serves creatures whose own radius is within this factor of its radius.
const RADIUS_TOLERANCE: f32 = 1.2;
/// Steps are rounded down to this many radii, so that creatures of about one size share their costs.
const STEP_QUANTUM: f32 = 0.1;
/// Paths cross what is up to this fraction of the tallest thing that a creature jumps.
const SURE_JUMP: f32 = 0.9;
/// Keeps rounding from putting a value that is exactly at a limit on the wrong side of it.
const EPSILON: f32 = 1e-3;

/// The size of map that a creature needs, and the limits on where it can walk.
#[derive(Clone, Copy, PartialEq)]
pub struct Needs {
    pub size: MapSize,
    /// Radians from level.
    max_slope: f32,
    /// In metres.
    max_step: f32,
    /// The tallest fence or ledge that it jumps by itself, in metres.
    max_jump: f32,
    /// The physics layers that it can walk on.
    climb_mask: u32,
}

/// The properties of a map that only another bake can change.
#[derive(Clone, Copy, PartialEq)]
pub struct MapSize {
    /// In metres.
    pub radius: f32,
    /// The physics layers that are mapped.
    pub mask: u32,
}

impl MapSize {
    /// For a level that has no creature yet.
    pub const DEFAULT: Self = Self { radius: 0.5, mask: 1 };
    /// The limits of a radius, in metres.
    pub const MIN_RADIUS: f32 = 1e-3;
    const MAX_RADIUS: f32 = 1e3;

    /// Whether a map of this size will do for a creature that needs `other`.
    pub fn serves(&self, other: &Self) -> bool {
        let ratio = self.radius / other.radius;
        self.mask == other.mask && (1.0 / RADIUS_TOLERANCE..=RADIUS_TOLERANCE).contains(&ratio)
    }
}

impl Needs {
    /// `scale` multiplies the lengths of `crawl`.
    pub fn of(crawl: &CrawlSettings, scale: f32) -> Self {
        let height = crawl.ride_height * scale;
        let radius = (CLEARANCE * height).clamp(MapSize::MIN_RADIUS, MapSize::MAX_RADIUS);
        let jumps = crawl.jumps_barriers && crawl.animal_shape().is_some();
        let climbs_all = crawl.collision_mask & !crawl.climb_mask == 0;
        Self {
            size: MapSize { radius, mask: crawl.collision_mask },
            max_slope: crawl.steepest_slope(),
            max_step: height,
            max_jump: if jumps { SURE_JUMP * crawl.effective_jump_height() * scale } else { 0.0 },
            climb_mask: if climbs_all { u32::MAX } else { crawl.climb_mask },
        }
    }

    /// `None` if it can go anywhere on a map of this radius.
    pub(super) fn ability(&self, radius: f32) -> Option<Ability> {
        if self.max_slope >= Ability::ANY.max_slope - EPSILON && self.climb_mask == u32::MAX {
            return None;
        }
        let in_radii =
            |height: f32| (height / radius / STEP_QUANTUM + EPSILON).floor() * STEP_QUANTUM;
        Some(Ability {
            max_slope: self.max_slope,
            max_step: in_radii(self.max_step),
            max_jump: in_radii(self.max_jump),
            climb_mask: self.climb_mask,
        })
    }
}

/// A node that can steer by a map.
pub trait MapUser {
    /// What it needs of a map, once that is known.
    fn needs(&mut self) -> Option<Needs>;
    /// The map that it is set to steer by.
    fn map(&self) -> Option<Gd<Node>>;
}
