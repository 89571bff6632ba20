//! The hull's heave, pitch and roll on two rows of springs that push and never pull.
//!
//! Those three are a vector's x, y and z, in metres and radians in the hull's space. A spring's lever
//! says how far each of them lifts that spring. Forces are in multiples of the hull's weight, so the
//! mass is not needed: the springs are as stiff as it takes to carry the hull at mid-travel.

use crate::base::plausible::{Plausible, plausible};
use glam::Vec3;

pub(super) const SPRINGS_PER_TRACK: usize = 5;
pub(super) const SPRINGS: usize = 2 * SPRINGS_PER_TRACK;

struct Tuning {
    /// 1 is critical damping.
    damping_ratio: f32,
    /// The most that a damper pushes, in weights. More would throw the hull off every kerb.
    max_damping: f32,
    /// The fraction of its travel beyond which a spring stiffens.
    stiffening_start: f32,
    /// The stiffness that it then gains, as a multiple of its usual one.
    extra_stiffness: f32,
    /// The hull is at rest if its net force, in weights, plus its speed, in travels for each radian
    /// of its oscillation, is under this.
    rest_threshold: f32,
    /// The longest substep, in radians of the hull's oscillation.
    max_substep_phase: f32,
    /// The most substeps in a tick. Beyond that the springs run slow, which is better than unstable.
    max_substeps: f32,
    /// The most passes that push the springs back within their travel.
    bump_stop_iterations: usize,
}

const TUNING: Tuning = Tuning {
    damping_ratio: 0.6,
    max_damping: 2.5,
    stiffening_start: 0.5,
    extra_stiffness: 4.0,
    rest_threshold: 2e-4,
    max_substep_phase: 0.07,
    max_substeps: 256.0,
    bump_stop_iterations: 4,
};

/// Metres by which each spring is shorter than on level ground, or `None` with no ground near it.
pub(super) type Compressions = [Option<f32>; SPRINGS];

/// Where a hull's springs are.
pub(super) struct SpringLayout {
    /// The left track's come first, each side from the front.
    levers: [Vec3; SPRINGS],
    /// Inverse mass and inertias, chosen so that all three motions have one frequency.
    inverse_inertia: Vec3,
    /// Metres that a spring moves either way.
    travel: f32,
}

impl SpringLayout {
    pub fn new(gauge: f32, length: f32, travel: f32) -> Self {
        let levers: [Vec3; SPRINGS] = std::array::from_fn(|spring| {
            let along = (spring % SPRINGS_PER_TRACK) as f32 / (SPRINGS_PER_TRACK - 1) as f32;
            let side = if spring < SPRINGS_PER_TRACK { -0.5 } else { 0.5 };
            Vec3::new(1.0, (0.5 - along) * length, side * gauge)
        });
        let squares: Vec3 = levers.iter().map(|lever| lever * lever).sum();
        Self { levers, inverse_inertia: SPRINGS as f32 / squares, travel }
    }

    /// A spring's z in the hull's space.
    pub fn z(&self, spring: usize) -> f32 {
        -self.levers[spring].y
    }

    /// Whether a spring with this compression reaches the ground.
    pub fn touches(&self, compression: Option<f32>) -> bool {
        compression.is_some_and(|compression| compression > -self.travel)
    }

    /// The motion that a push at `lever` gives, when it lifts that point by one.
    fn response(&self, lever: Vec3) -> Vec3 {
        let motion = lever * self.inverse_inertia;
        motion / motion.dot(lever)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Suspension {
    /// The rates of heave, pitch and roll.
    pub velocity: Vec3,
    /// As the last tick left them.
    pub compressions: Compressions,
}

impl Suspension {
    /// Runs the springs for `delta` seconds, and returns how far the hull moves.
    /// `ground_speed` bounds how fast the ground can have risen.
    pub fn integrate(
        &mut self,
        layout: &SpringLayout,
        compressions: &Compressions,
        gravity: f32,
        ground_speed: f32,
        delta: f32,
    ) -> Vec3 {
        let rise_speeds: [f32; SPRINGS] = std::array::from_fn(|spring| {
            let change = match (compressions[spring], self.compressions[spring]) {
                (Some(new), Some(old)) => new - old,
                _ => 0.0,
            };
            (change / delta).clamp(-ground_speed, ground_speed)
        });
        // In rad/s.
        let frequency = (gravity / layout.travel).sqrt().max(1e-3);
        let steps = (frequency * delta / TUNING.max_substep_phase).ceil().min(TUNING.max_substeps);
        let step = (delta / steps).min(TUNING.max_substep_phase / frequency);
        let corner_lever = layout.levers[0].abs();
        let mut moved = Vec3::ZERO;
        for steps_left in (1..=steps as u32).rev() {
            // The hull's own weight.
            let mut force = Vec3::NEG_X;
            for (spring, &lever) in layout.levers.iter().enumerate() {
                let Some(at_end) = compressions[spring] else { continue };
                // The ground rises steadily through the tick, to where it was measured.
                let rise_speed = rise_speeds[spring];
                let compression = at_end - rise_speed * step * steps_left as f32 - lever.dot(moved);
                let fraction = compression / layout.travel;
                if fraction > -1.0 {
                    let rate = (rise_speed - lever.dot(self.velocity)) / layout.travel;
                    force += lever * spring_force(fraction, rate, frequency);
                }
            }
            let acceleration = force * layout.inverse_inertia;
            let activity = acceleration.abs() + self.velocity.abs() / layout.travel / frequency;
            if activity.dot(corner_lever) < TUNING.rest_threshold {
                self.velocity = Vec3::ZERO;
                continue;
            }
            self.velocity += acceleration * (gravity * step);
            moved += self.velocity * step;
        }
        moved
    }

    /// Adds to `moved` whatever keeps every spring within its travel, and ends the tick.
    pub fn apply_bump_stops(
        &mut self,
        layout: &SpringLayout,
        compressions: &Compressions,
        mut moved: Vec3,
    ) -> Vec3 {
        for _ in 0..TUNING.bump_stop_iterations {
            // All stops push as one, so that a level landing stays level.
            let mut weighted_levers = Vec3::ZERO;
            let mut squared_excess = 0.0;
            for (compression, lever) in compressions.iter().zip(layout.levers) {
                let excess =
                    compression.map_or(0.0, |it| (it - lever.dot(moved) - layout.travel).max(0.0));
                weighted_levers += lever * excess;
                squared_excess += excess * excess;
            }
            // Every lever's x is 1.
            let total_excess = weighted_levers.x;
            if total_excess < 1e-4 * layout.travel {
                break;
            }
            let lever = weighted_levers / total_excess;
            moved += layout.response(lever) * (squared_excess / total_excess);
            self.push_up(layout, lever, 0.0);
        }
        self.compressions = std::array::from_fn(|spring| {
            Some(compressions[spring]? - layout.levers[spring].dot(moved))
        });
        moved
    }

    /// Pushes at `lever` until that point rises at `speed` or more.
    pub fn push_up(&mut self, layout: &SpringLayout, lever: Vec3, speed: f32) {
        self.velocity += layout.response(lever) * (speed - lever.dot(self.velocity)).max(0.0);
    }
}

/// The push of one spring that is compressed by `fraction` of its travel, at `rate` travels a second.
#[inline]
fn spring_force(fraction: f32, rate: f32, frequency: f32) -> f32 {
    let damping = (2.0 * TUNING.damping_ratio * rate / frequency).min(TUNING.max_damping);
    let beyond = (fraction - TUNING.stiffening_start).clamp(0.0, 1.0 - TUNING.stiffening_start);
    let stiffening = TUNING.extra_stiffness * beyond;
    (1.0 + fraction.min(1.0) + stiffening + damping).max(0.0) / SPRINGS as f32
}

impl Plausible for Suspension {
    fn is_plausible(&self) -> bool {
        plausible!(self.velocity, self.compressions[..])
    }
}
