//! An animal's jump: it gathers itself, pushes off, and flies.
//!
//! A jump to a point has been checked against the world, so it flies along its arc with its legs drawn
//! up, and passes closer over a fence than a crawler's ball could. Times in tuning are in √(h/g).

use super::momentum::Momentum;
use crate::Transform;
use crate::base::math::{lerp, ramp};
use crate::base::plausible::{Plausible, plausible};
use crate::locomote::crawl::arc::Arc;
use glam::Vec3;

struct Tuning {
    /// How long it gathers itself for a jump from a standstill.
    standing_gather: f32,
    /// The same at a run.
    running_gather: f32,
    /// The pace that counts as a run.
    running_pace: f32,
}

const TUNING: Tuning = Tuning { standing_gather: 1.35, running_gather: 0.55, running_pace: 0.9 };

/// No jump that is planned takes fewer seconds.
const MIN_FLIGHT_TIME: f32 = 1e-5;

/// Where a jump goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    /// This is added to its velocity, in its own axes.
    Push(Vec3),
    Along(Arc),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Leap {
    #[default]
    None,
    Gathering {
        aim: Aim,
        /// From 0 to 1, where it takes off.
        progress: f32,
        /// In seconds.
        duration: f32,
    },
    /// It follows an arc, whose duration counts down.
    Flying(Arc),
}

/// How far along an animal is in gathering itself for a jump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gather {
    /// From 0 to 1, where it takes off.
    pub progress: f32,
    /// The speed that it will rise with, in m/s.
    pub rising_speed: f32,
    /// Its speed along the ground by then.
    pub level_speed: f32,
}

impl Momentum {
    /// The seconds that it gathers itself for, at this speed.
    pub(super) fn gather_time(&self, speed: f32) -> f32 {
        let running = ramp(0.0, TUNING.running_pace, speed / self.speed_unit());
        lerp(TUNING.standing_gather, TUNING.running_gather, running) * self.time_unit()
            / self.agility
    }
}

impl Leap {
    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        if let Self::Gathering { aim: Aim::Along(arc), .. } = self {
            arc.target = movement.point(arc.target);
        }
    }
}

impl Plausible for Arc {
    fn is_plausible(&self) -> bool {
        plausible!(self.target, self.duration) && self.duration > 0.0
    }
}

impl Plausible for Leap {
    fn is_plausible(&self) -> bool {
        match *self {
            Self::None => true,
            Self::Gathering { aim, progress, duration } => {
                let is_aim_sound = match aim {
                    Aim::Push(push) => push.is_plausible(),
                    Aim::Along(arc) => arc.is_plausible() && arc.duration > MIN_FLIGHT_TIME,
                };
                is_aim_sound && (0.0..=1.0).contains(&progress) && (1e-9..1e7).contains(&duration)
            }
            Self::Flying(arc) => arc.is_plausible(),
        }
    }
}
