//! Chooses which heading's clips to play. The stride is warped for what is left.

use glam::Vec3;

/// Costs are in radians of heading.
struct Tuning {
    /// What a speed costs that is e times a heading's fastest, or as much below its slowest.
    speed_cost: f32,
    /// What it costs to play the forward gaits backward.
    reversal_cost: f32,
    /// How much better another heading must be to take over.
    switch_margin: f32,
}

const TUNING: Tuning = Tuning { speed_cost: 1.0, reversal_cost: 0.6, switch_margin: 0.2 };

/// What choosing among headings needs to know of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeadingRange {
    /// A unit vector in body space.
    pub direction: Vec3,
    /// The speeds of its slowest and its fastest gait, in m/s.
    pub min_speed: f32,
    pub max_speed: f32,
}

impl HeadingRange {
    /// The index of the one that best suits a velocity in body space, which must not be zero.
    /// `present` is kept until another is clearly better.
    pub fn best(ranges: &[Self], velocity: Vec3, present: Option<usize>) -> Option<usize> {
        let cost = |index: usize| {
            let margin = if present == Some(index) { TUNING.switch_margin } else { 0.0 };
            ranges[index].cost(velocity) - margin
        };
        (0..ranges.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
    }

    /// How far its clips would have to be warped, in radians.
    fn cost(&self, velocity: Vec3) -> f32 {
        let mut angle = self.direction.angle_between(velocity);
        if self.direction == Vec3::NEG_Z {
            angle = angle.min(Vec3::Z.angle_between(velocity) + TUNING.reversal_cost);
        }
        let speed = velocity.length();
        let mismatch = (speed / self.max_speed).max(self.min_speed / speed).max(1.0);
        angle + TUNING.speed_cost * mismatch.ln()
    }
}
