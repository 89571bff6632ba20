//! Brake steering: from the driver's levers to the speed of each track, and the path that gives.
//!
//! Speeds change linearly between instants that are solved for, so ticks only sample the motion.

use crate::base::math::ramp;
use crate::base::plausible::{Plausible, Share, plausible};
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The throttle at which turning in place has faded out.
const NEUTRAL: f32 = 0.1;
/// Three-point Gauss–Legendre on 0..1: places and weights.
const QUADRATURE: [(f64, f64); 3] = [
    (0.112_701_665_379_258_3, 5.0 / 18.0),
    (0.5, 8.0 / 18.0),
    (0.887_298_334_620_741_7, 5.0 / 18.0),
];
/// Radians. Over a turn this small the quadrature is right to 1e-10.
const QUADRATURE_TURN: f64 = 0.2;

/// The driver's levers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// From −1, full reverse, to 1.
    pub throttle: f32,
    /// From 0 to 1, which holds the track still.
    pub brake_left: f32,
    /// Likewise.
    pub brake_right: f32,
}

/// How a vehicle answers its levers. Every number must be above zero, except the speeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriveSettings {
    /// Metres between the tracks' centre lines.
    pub track_gauge: f32,
    /// m/s.
    pub max_speed: f32,
    /// m/s.
    pub max_reverse_speed: f32,
    /// m/s².
    pub acceleration: f32,
    /// m/s², under a full brake.
    pub braking: f32,
    /// m/s², under none.
    pub coasting: f32,
    /// rad/s. Both tracks slow down to keep within it, so the arc stays the same.
    pub max_turn_rate: f32,
    /// rad/s².
    pub turn_acceleration: f32,
    /// Whether a brake with no throttle runs the tracks against each other.
    pub turn_in_place: bool,
}

impl Default for DriveSettings {
    fn default() -> Self {
        Self {
            track_gauge: 2.4,
            max_speed: 8.0,
            max_reverse_speed: 4.0,
            acceleration: 3.0,
            braking: 8.0,
            coasting: 2.5,
            max_turn_rate: 60_f32.to_radians(),
            turn_acceleration: 120_f32.to_radians(),
            turn_in_place: false,
        }
    }
}

/// What a hill takes from the engine.
#[derive(Clone, Copy)]
pub(super) struct Load {
    /// The share of the wanted speed that is left.
    pub power: f32,
    /// m/s², added to any slowing down.
    pub drag: f32,
}

/// A move in the hull's own plane, as seen from where it started.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    /// Metres forward and to the left.
    pub offset: DVec2,
    /// Radians to the left.
    pub turn: f64,
}

/// Sides run from −1, the left track, to 1, the right.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Drivetrain {
    /// As of the last tick, with whether they ran the tracks against each other.
    levers: (Controls, bool),
    /// The side whose speed is steered. The rest follows from it, so a held track stays held.
    anchor: f64,
    /// m/s, at the anchor.
    speed: f64,
    /// The right track's speed less the left's.
    spread: f64,
}

/// A value on its way to a goal at a steady rate, until it gets there or passes zero.
struct Leg {
    rate: f64,
    end: f64,
    time: f64,
}

impl Leg {
    fn new(value: f64, goal: f64, growing: f64, shrinking: f64) -> Self {
        let end = if value * goal < 0.0 { 0.0 } else { goal };
        if end == value {
            return Self { rate: 0.0, end, time: f64::INFINITY };
        }
        let rate = if end.abs() > value.abs() { growing } else { shrinking };
        Self { rate: rate.copysign(end - value), end, time: (end - value).abs() / rate }
    }

    fn after(&self, value: f64, time: f64) -> f64 {
        if time >= self.time { self.end } else { value + self.rate * time }
    }
}

impl Drivetrain {
    pub fn speed_at(&self, side: f64) -> f64 {
        self.speed + self.spread * (side - self.anchor) / 2.0
    }

    pub fn spread(&self) -> f64 {
        self.spread
    }

    /// The side that stands still, which is beyond the tracks in a wide turn.
    pub fn pivot_side(&self) -> Option<f64> {
        (self.spread != 0.0).then(|| self.anchor - 2.0 * self.speed / self.spread)
    }

    /// Holds the middle of the hull to `most` m/s.
    pub fn limit(&mut self, most: f64) {
        let middle = self.speed_at(0.0);
        self.speed += middle.clamp(-most, most) - middle;
    }

    /// Returns the move, and how much speed the anchor gained.
    pub fn advance(
        &mut self,
        controls: Controls,
        settings: &DriveSettings,
        load: Load,
        delta: f64,
    ) -> (Move, f64) {
        let (left, right) = goals(controls, settings, load.power);
        if (controls, left * right < 0.0) != self.levers {
            self.take(controls, left * right < 0.0);
        }
        let goal = (left * (1.0 - self.anchor) + right * (1.0 + self.anchor)) / 2.0;
        let gauge = f64::from(settings.track_gauge);
        let turning = f64::from(settings.turn_acceleration) * gauge;
        let (mut moved, mut left_over, start) = (Move::default(), delta, self.speed);
        while left_over > 0.0 {
            let is_opposed = f64::from(controls.throttle) * self.speed < 0.0;
            let against = if is_opposed { controls.throttle.abs() } else { 0.0 };
            let brake = controls.brake_left.max(controls.brake_right).max(against);
            let slowing = f64::from(
                settings.coasting
                    + (settings.braking - settings.coasting).max(0.0) * brake
                    + load.drag,
            );
            let spread = Leg::new(self.spread, right - left, turning, turning.max(slowing));
            // Or else pulling one brake would speed the other track up.
            let is_tightening = spread.end.abs() > self.spread.abs();
            let slowing = if is_tightening { slowing.max(turning) } else { slowing };
            let speed = Leg::new(self.speed, goal, settings.acceleration.into(), slowing);
            let time = left_over.min(speed.time).min(spread.time);
            self.roll(&mut moved, speed.rate, spread.rate, gauge, time);
            (self.speed, self.spread) =
                (speed.after(self.speed, time), spread.after(self.spread, time));
            left_over -= time;
        }
        let to_anchor = DVec2::Y * (-self.anchor * gauge / 2.0);
        moved.offset += to_anchor - DVec2::from_angle(moved.turn).rotate(to_anchor);
        (moved, self.speed - start)
    }

    fn take(&mut self, controls: Controls, is_opposed: bool) {
        let anchor = if is_opposed {
            0.0
        } else if controls.brake_left != controls.brake_right {
            f64::from(controls.brake_right - controls.brake_left).signum()
        } else {
            self.pivot_side().map_or(0.0, |side| side.clamp(-1.0, 1.0))
        };
        (self.speed, self.anchor) = (self.speed_at(anchor), anchor);
        self.levers = (controls, is_opposed);
    }

    /// Adds the anchor's path over `time`, a piece of a clothoid.
    fn roll(&self, moved: &mut Move, speed_rate: f64, spread_rate: f64, gauge: f64, time: f64) {
        let heading = |at: f64| moved.turn + (self.spread + spread_rate * at / 2.0) * at / gauge;
        let most_turn = (self.spread.abs() + spread_rate.abs() * time) * time / gauge;
        let pieces = (most_turn / QUADRATURE_TURN).ceil().clamp(1.0, 4096.0);
        let mut offset = DVec2::ZERO;
        for piece in 0..pieces as u32 {
            for (place, weight) in QUADRATURE {
                let at = (f64::from(piece) + place) * time / pieces;
                offset += DVec2::from_angle(heading(at)) * (self.speed + speed_rate * at) * weight;
            }
        }
        *moved = Move { offset: moved.offset + offset * time / pieces, turn: heading(time) };
    }
}

/// The speeds that the left and the right track settle at.
pub(super) fn goals(controls: Controls, settings: &DriveSettings, power: f32) -> (f64, f64) {
    let Controls { throttle, brake_left, brake_right } = controls;
    let top = if throttle < 0.0 { settings.max_reverse_speed } else { settings.max_speed };
    let most_spread = settings.max_turn_rate * settings.track_gauge;
    let mut speed = throttle * top * power;
    let spread = (speed * (brake_left - brake_right)).abs();
    if spread > most_spread {
        speed *= most_spread / spread;
    }
    let neutral = if settings.turn_in_place { ramp(NEUTRAL, 0.0, throttle.abs()) } else { 0.0 };
    let spin = neutral * (brake_left - brake_right) * (most_spread / 2.0).min(settings.max_speed);
    ((speed * (1.0 - brake_left) - spin).into(), (speed * (1.0 - brake_right) + spin).into())
}

impl Plausible for Drivetrain {
    fn is_plausible(&self) -> bool {
        self.anchor.abs() <= 1.0
            && plausible!(Share(0.1 * self.speed as f32), Share(0.1 * self.spread as f32))
    }
}
