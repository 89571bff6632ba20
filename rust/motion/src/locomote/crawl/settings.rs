//! How a crawler moves, and what it is asked to do.

use super::animal::BodyShape;
use crate::base::plausible::{Plausible, plausible};
use glam::Vec3;
use std::f32::consts::PI;

/// The least probe interval of a creature that is far away or unseen, in seconds.
pub const COARSE_PROBE_INTERVAL: f32 = 0.2;

/// The corner radius of new settings, in ride heights.
const DEFAULT_CORNER_RADIUS: f32 = 2.2;
/// The steepest ground that a creature which stays upright can stand on, in radians.
const MAX_UPRIGHT_SLOPE: f32 = 1.3;

/// How a crawler moves. All values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrawlSettings {
    /// From the ground to the creature's centre, in metres. Must be positive.
    pub ride_height: f32,
    /// The radius of the curve that inner corners are taken on, in metres.
    pub corner_radius: f32,
    /// Seconds in which the velocity closes half the gap to the one asked for.
    pub acceleration_half_life: f32,
    /// The steepest ground, in radians from level. π allows ceilings.
    pub max_slope: f32,
    /// The layers that are solid.
    pub collision_mask: u32,
    /// The layers that may be walked on. Other solids are obstacles.
    pub climb_mask: u32,
    /// Multiplies the world's gravity.
    pub gravity_scale: f32,
    /// Seconds between probes. A crawler also probes every half ride height that it travels.
    pub probe_interval: f32,
    /// Whether its up stays against gravity on a slope.
    pub stays_upright: bool,
    /// The fraction of the requested speed that its legs can reach.
    pub pace: f32,
    /// The velocity that it has been shoved to, in world space.
    pub drift: Vec3,
    /// The animal that it carries. If it stays upright too, it has that one's weight and bulk.
    pub shape: Option<BodyShape>,
    /// Multiplies how hard an animal can speed up, brake, turn and push off. Must be positive.
    pub agility: f32,
    /// The tallest thing that it can jump over, in metres. With `None`, that follows from its size.
    pub jump_height: Option<f32>,
    /// Whether an animal jumps fences, ledges and gaps by itself.
    pub jumps_barriers: bool,
    /// Whether a crawler that carries no animal crosses level ground in hops.
    pub hops: bool,
    /// Whether it is in a posture or holds an action, so that it does not follow its drive.
    pub is_resting: bool,
    /// How far one that stays upright tilts with its ground after all, from 0 to 1. A clip needs that
    /// where nothing else fits it to the ground.
    pub ground_tilt: f32,
}

impl CrawlSettings {
    /// Settings that go anywhere, for a creature of this size.
    pub fn new(ride_height: f32) -> Self {
        Self {
            ride_height,
            corner_radius: DEFAULT_CORNER_RADIUS * ride_height,
            acceleration_half_life: 0.08,
            max_slope: PI,
            collision_mask: u32::MAX,
            climb_mask: u32::MAX,
            gravity_scale: 1.0,
            probe_interval: 0.0,
            stays_upright: false,
            pace: 1.0,
            drift: Vec3::ZERO,
            shape: None,
            agility: 1.0,
            jump_height: None,
            jumps_barriers: false,
            hops: false,
            is_resting: false,
            ground_tilt: 0.0,
        }
    }

    /// The steepest ground that it walks on, in radians.
    pub fn steepest_slope(&self) -> f32 {
        if self.stays_upright { self.max_slope.min(MAX_UPRIGHT_SLOPE) } else { self.max_slope }
    }

    /// Whether every solid layer may be walked on.
    #[inline]
    pub(super) fn climbs_all_layers(&self) -> bool {
        self.collision_mask & !self.climb_mask == 0
    }
}

/// What a crawler is asked to do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drive {
    /// In the creature's own axes, in m/s. Y is ignored.
    pub velocity: Vec3,
    /// About the creature's own +Y, in rad/s.
    pub turn_rate: f32,
}

impl Plausible for Drive {
    fn is_plausible(&self) -> bool {
        plausible!(self.velocity, self.turn_rate)
    }
}
