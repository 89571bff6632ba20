//! The hull's heave, pitch and roll on two rows of springs that push and never pull.
//!
//! Each of those three is a vector's x, y and z. A spring's lever says how far each lifts it.

use crate::base::plausible::{Plausible, plausible};
use glam::Vec3;
use serde::{Deserialize, Serialize};

pub(super) const SPRINGS_PER_TRACK: usize = 5;
pub(super) const SPRINGS: usize = 2 * SPRINGS_PER_TRACK;
const DAMPING_RATIO: f32 = 0.6;
/// The most that a damper pushes, in weights. More would throw the hull off every kerb.
const HARDEST_DAMPING: f32 = 2.5;
/// Net forces, in weights, and speeds, in travels per second, under which the hull is at rest.
const STILL: f32 = 2e-4;

/// How far each spring is pushed in from its length on level ground, if there is ground near.
pub(super) type Squeezes = [Option<f32>; SPRINGS];

pub(super) struct Layout {
    /// The left track's first, from the front.
    levers: [Vec3; SPRINGS],
    /// Inverse mass and inertias, chosen so that all three motions swing at one pace.
    mobility: Vec3,
    /// Metres that a spring gives either way.
    travel: f32,
}

impl Layout {
    pub fn new(gauge: f32, length: f32, travel: f32) -> Self {
        let levers: [Vec3; SPRINGS] = std::array::from_fn(|spring| {
            let along = (spring % SPRINGS_PER_TRACK) as f32 / (SPRINGS_PER_TRACK - 1) as f32;
            let side = if spring < SPRINGS_PER_TRACK { -0.5 } else { 0.5 };
            Vec3::new(1.0, (0.5 - along) * length, side * gauge)
        });
        let squares: Vec3 = levers.iter().map(|lever| lever * lever).sum();
        Self { levers, mobility: SPRINGS as f32 / squares, travel }
    }

    pub fn z(&self, spring: usize) -> f32 {
        -self.levers[spring].y
    }

    pub fn touches(&self, squeeze: Option<f32>) -> bool {
        squeeze.is_some_and(|squeeze| squeeze > -self.travel)
    }

    /// The motion that a push at `lever` gives, when it lifts that place by one.
    fn response(&self, lever: Vec3) -> Vec3 {
        let motion = lever * self.mobility;
        motion / motion.dot(lever)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Suspension {
    pub velocity: Vec3,
    /// As the last tick left them.
    squeezes: Squeezes,
}

impl Suspension {
    /// Returns how far the hull moves. `ground_speed` bounds how fast the ground can have risen.
    pub fn swing(
        &mut self,
        layout: &Layout,
        squeezes: &Squeezes,
        gravity: f32,
        ground_speed: f32,
        delta: f32,
    ) -> Vec3 {
        let rises: [f32; SPRINGS] = std::array::from_fn(|spring| {
            let change =
                squeezes[spring].zip(self.squeezes[spring]).map_or(0.0, |(new, old)| new - old);
            (change / delta).clamp(-ground_speed, ground_speed)
        });
        let pace = (gravity / layout.travel).sqrt().max(1e-3);
        let steps = (pace * delta / 0.07).ceil().min(256.0);
        // Past that many steps it runs slow, which is better than unstable.
        let step = (delta / steps).min(0.07 / pace);
        let mut moved = Vec3::ZERO;
        for steps_left in (1..=steps as u32).rev() {
            let mut force = Vec3::NEG_X;
            for ((squeeze, lever), rise) in squeezes.iter().zip(layout.levers).zip(rises) {
                let Some(squeeze) = squeeze else { continue };
                let share =
                    (squeeze - rise * step * steps_left as f32 - lever.dot(moved)) / layout.travel;
                if share > -1.0 {
                    let closing = (rise - lever.dot(self.velocity)) / layout.travel;
                    let damping = (2.0 * DAMPING_RATIO * closing / pace).min(HARDEST_DAMPING);
                    let stiffening = 4.0 * (share - 0.5).clamp(0.0, 0.5);
                    force += lever
                        * ((1.0 + share.min(1.0) + stiffening + damping).max(0.0) / SPRINGS as f32);
                }
            }
            let (force, corner) = (force * layout.mobility, layout.levers[0].abs());
            if (force.abs() + self.velocity.abs() / layout.travel / pace).dot(corner) < STILL {
                self.velocity = Vec3::ZERO;
                continue;
            }
            self.velocity += force * (gravity * step);
            moved += self.velocity * step;
        }
        moved
    }

    /// Adds to `moved` whatever keeps every spring within its travel, and ends the tick.
    pub fn bottom_out(&mut self, layout: &Layout, squeezes: &Squeezes, mut moved: Vec3) -> Vec3 {
        for _ in 0..4 {
            // All stops push as one, so that a level landing stays level.
            let (mut total, mut squares) = (Vec3::ZERO, 0.0);
            for (squeeze, lever) in squeezes.iter().zip(layout.levers) {
                let excess =
                    squeeze.map_or(0.0, |it| (it - lever.dot(moved) - layout.travel).max(0.0));
                total += lever * excess;
                squares += excess * excess;
            }
            if total.x < 1e-4 * layout.travel {
                break;
            }
            let lever = total / total.x;
            moved += layout.response(lever) * (squares / total.x);
            self.prop(layout, lever, 0.0);
        }
        self.squeezes = std::array::from_fn(|spring| {
            Some(squeezes[spring]? - layout.levers[spring].dot(moved))
        });
        moved
    }

    /// Pushes at `lever` until that place rises at `speed` or more.
    pub fn prop(&mut self, layout: &Layout, lever: Vec3, speed: f32) {
        self.velocity += layout.response(lever) * (speed - lever.dot(self.velocity)).max(0.0);
    }
}

impl Plausible for Suspension {
    fn is_plausible(&self) -> bool {
        plausible!(self.velocity, self.squeezes[..])
    }
}
