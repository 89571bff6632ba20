//! Sums up the clips that pose a character's legs in one frame.
//!
//! Clips that are kept in step share one cadence, and their strides then blend as their poses do.
//! Vectors are in the model's axes, and lengths in the skeleton's units.

use super::footfalls::Footfalls;
use glam::Vec3;

/// How a clip is being played.
#[derive(Clone, Copy, Debug)]
pub struct ClipUse {
    /// Its share of the legs' pose.
    pub weight: f32,
    /// The clip's seconds in one of the game's, at the game's own rate. It is negative backward.
    pub speed: f32,
    pub loops: bool,
    /// Whether the stride may set its rate, if it loops and travels.
    pub may_retime: bool,
}

impl ClipUse {
    /// Whether the stride sets the rate of a clip that is played like this.
    pub fn is_retimed(&self, clip: &Footfalls) -> bool {
        self.loops && self.may_retime && clip.travels()
    }
}

/// The clips that are playing, at the game's own rate.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClipBlend {
    /// The weighted sum of the retimed clips' strides.
    stride: Vec3,
    /// That of their speeds.
    speed_sum: f32,
    /// That of their strides' lengths.
    length_sum: f32,
    /// That of the velocities of clips that travel at a rate of their own.
    free_velocity: Vec3,
    /// The weight of the clips that stand or travel.
    gait_weight: f32,
    /// That of the clips whose feet have not been learnt.
    unknown_weight: f32,
    /// The weighted sum of how far the gaits keep their feet above the floor.
    pub(super) hover: f32,
    /// Whether the clips play at a rate that is not known.
    is_speed_unknown: bool,
}

impl ClipBlend {
    /// Adds a clip whose feet have been learnt.
    pub fn add(&mut self, clip: &Footfalls, usage: &ClipUse) {
        let velocity = clip.velocity * usage.speed;
        if usage.is_retimed(clip) && usage.speed != 0.0 {
            let period = clip.duration / (clip.stride_count() as f32 * usage.speed.abs());
            self.stride += velocity * (period * usage.weight);
            self.speed_sum += velocity.length() * usage.weight;
            self.length_sum += velocity.length() * period * usage.weight;
        } else {
            self.free_velocity += velocity * usage.weight;
        }
        if clip.travels() || clip.stands && usage.loops {
            self.gait_weight += usage.weight;
            self.hover += clip.hover * usage.weight;
        }
    }

    /// Adds one that can only be watched as it plays.
    pub fn add_unknown(&mut self, weight: f32) {
        self.unknown_weight += weight;
    }

    /// Says that the clips' speeds are not those that they were added with.
    pub fn forget_speed(&mut self) {
        self.is_speed_unknown = true;
    }

    /// Strides a second. It is the one at which a blend is as fast as the blend of its clips' speeds.
    pub fn cadence(&self) -> f32 {
        if self.length_sum > 0.0 { self.speed_sum / self.length_sum } else { 0.0 }
    }

    /// Whether most of the clips have been learnt.
    pub(super) fn is_known(&self) -> bool {
        self.unknown_weight < 0.5
    }

    /// How fast the blend travels, if most of it is known.
    pub(super) fn velocity(&self) -> Option<Vec3> {
        (self.is_known() && !self.is_speed_unknown)
            .then(|| self.stride * self.cadence() + self.free_velocity)
    }

    /// Whether most of that velocity follows the stride's rate.
    pub(super) fn follows_rate(&self) -> bool {
        self.velocity().is_some() && self.speed_sum > self.free_velocity.length()
    }

    /// How far the legs simply stand or travel, from 0 to 1. The rest is an action of the game's own.
    pub(super) fn gait_weight(&self) -> f32 {
        self.gait_weight.min(1.0)
    }
}
