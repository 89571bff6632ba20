//! Estimates the velocity of a clip from its feet as it plays, where it could not be learnt beforehand.
//!
//! A foot on the ground moves backward as fast as the clip travels. Everything is in the model's axes.

use super::clip::{CONTACT_HEIGHT, ClipFootMotion};
use crate::base::math::{eased, smoothstep};
use glam::Vec3;

/// A clip that is slower than this is standing, in L/s.
const STANDING_CLIP_SPEED: f32 = 0.1;

struct Tuning {
    /// Seconds of contact that the velocity is averaged over.
    averaging_time: f32,
    /// The half-life of the recent velocity, and the averaging time as a clip changes, in seconds.
    recent_time: f32,
    /// The average starts to be forgotten once the recent velocity differs from it by this fraction.
    change_start: f32,
    /// It is forgotten entirely at this fraction.
    change_end: f32,
}

const TUNING: Tuning =
    Tuning { averaging_time: 0.7, recent_time: 0.04, change_start: 0.4, change_end: 0.7 };

/// What is known so far of the clip that is playing.
#[derive(Clone, Debug, Default)]
pub(super) struct ClipGait {
    /// How fast the clip travels, in m/s.
    velocity: Vec3,
    /// The same over a much shorter time, which shows when the clip has changed.
    recent_velocity: Vec3,
    /// The seconds of contact that `velocity` is the average of.
    observed_time: f32,
}

impl ClipGait {
    /// Observes one frame, and returns how fast the clip travels, in m/s.
    pub fn update(&mut self, motions: &[ClipFootMotion], leg_length: f32, delta: f32) -> Vec3 {
        let (sum, weight) = self.weighted_velocity_sum(motions, leg_length);
        if weight > 0.0 && delta > 0.0 {
            self.add_sample(sum / weight, delta * weight.min(1.0), leg_length);
        }
        self.velocity
    }

    /// The weighted sum of the clip's velocity as each foot on the ground shows it, and the sum of the
    /// weights. The lower a foot is, the more it counts.
    fn weighted_velocity_sum(&self, motions: &[ClipFootMotion], leg_length: f32) -> (Vec3, f32) {
        let contact_height = CONTACT_HEIGHT * leg_length;
        let shown_by = |motion: &ClipFootMotion| {
            let is_low = motion.start_lift.max(motion.end_lift) < contact_height;
            if is_low { Some(-motion.velocity?) } else { None }
        };
        let agrees = |velocity: Vec3| velocity.dot(self.velocity) >= 0.0;
        let does_any_agree = motions.iter().filter_map(shown_by).any(agrees);

        let mut sum = Vec3::ZERO;
        let mut total_weight = 0.0;
        for motion in motions {
            let Some(velocity) = shown_by(motion) else { continue };
            // Of two low feet, one that skims forward is swinging.
            if does_any_agree && !agrees(velocity) {
                continue;
            }
            let weight = (1.0 - motion.end_lift / contact_height).powi(2);
            sum += velocity * weight;
            total_weight += weight;
        }
        (sum, total_weight)
    }

    /// Adds a velocity that was seen for `time` seconds to the averages.
    fn add_sample(&mut self, sample: Vec3, time: f32, leg_length: f32) {
        self.recent_velocity = self.recent_velocity.lerp(sample, eased(TUNING.recent_time, time));
        let speed = self.recent_velocity.length().max(self.velocity.length());
        let difference = self.recent_velocity.distance(self.velocity)
            / speed.max(STANDING_CLIP_SPEED * leg_length);
        let change = smoothstep(TUNING.change_start, TUNING.change_end, difference);
        // All samples of a new clip count alike, until there are enough to start forgetting.
        self.observed_time =
            (self.observed_time * (1.0 - change) + time).min(TUNING.averaging_time);
        let window = self.observed_time.max(time).max(change * TUNING.recent_time);
        self.velocity = self.velocity.lerp(sample, time / window);
    }
}
