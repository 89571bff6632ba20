//! Brake steering: from the driver's levers to the speed of each track, and the path that gives.
//!
//! Speeds change linearly between instants that are solved for, so ticks only sample the motion,
//! and the path is the same at any tick rate. A side is a position across the hull, from −1 at the
//! left track to 1 at the right.

use crate::base::math::ramp;
use crate::base::plausible::{Plausible, Share, plausible};
use glam::DVec2;

/// The throttle at which turning in place has faded out.
const NEUTRAL_THROTTLE: f32 = 0.1;

/// One sample of a quadrature rule on 0..1.
struct QuadratureNode {
    position: f64,
    weight: f64,
}

/// Three-point Gauss–Legendre.
const QUADRATURE: [QuadratureNode; 3] = [
    QuadratureNode { position: 0.112_701_665_379_258_3, weight: 5.0 / 18.0 },
    QuadratureNode { position: 0.5, weight: 8.0 / 18.0 },
    QuadratureNode { position: 0.887_298_334_620_741_7, weight: 5.0 / 18.0 },
];
/// The most that the hull turns in one piece of the integral, in radians. The error is then 1e-10.
const MAX_PIECE_TURN: f64 = 0.2;
const MAX_PIECES: f64 = 4096.0;

/// Scales a speed in m/s into the range that is plausible for a fraction.
pub(super) const PLAUSIBLE_SPEED_SCALE: f32 = 0.1;

/// The driver's levers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// From −1, full reverse, to 1.
    pub throttle: f32,
    /// From 0 to 1, which holds the left track still.
    pub brake_left: f32,
    /// From 0 to 1, which holds the right track still.
    pub brake_right: f32,
}

/// How a vehicle answers its levers. Every number must be above zero, except the speeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriveSettings {
    /// Metres between the tracks' centre lines.
    pub track_gauge: f32,
    /// The top speed forward, in m/s.
    pub max_speed: f32,
    /// The top speed in reverse, in m/s.
    pub max_reverse_speed: f32,
    /// How fast it gains speed, in m/s².
    pub acceleration: f32,
    /// How fast it slows under a full brake, in m/s².
    pub braking: f32,
    /// How fast it slows with no brake, in m/s².
    pub coasting: f32,
    /// In rad/s. Both tracks slow down to keep within it, so the arc stays the same.
    pub max_turn_rate: f32,
    /// How fast the turn rate changes, in rad/s².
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

/// What a hill, or a body that is being pushed, takes from the engine.
#[derive(Clone, Copy)]
pub(super) struct EngineLoad {
    /// The fraction of the wanted speed that is left.
    pub power: f32,
    /// Added to any slowing down, in m/s².
    pub drag: f32,
}

/// A move in the hull's own plane, as seen from where it started.
#[derive(Clone, Copy, Default)]
pub(super) struct PlanarMotion {
    /// Metres forward and to the left.
    pub offset: DVec2,
    /// Radians to the left.
    pub turn: f64,
}

/// The speeds of the two tracks, as the speed at one side and the difference between them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Drivetrain {
    /// The levers in the last tick.
    pub controls: Controls,
    /// Whether they ran the tracks against each other.
    pub is_counter_rotating: bool,
    /// The side whose speed is controlled. The rest follows from it, so a held track stays held.
    pub anchor: f64,
    /// At the anchor, in m/s.
    pub speed: f64,
    /// The right track's speed less the left's, in m/s.
    pub spread: f64,
}

/// A speed that changes at a steady rate, until it reaches its goal or passes zero.
struct SpeedRamp {
    start: f64,
    end: f64,
    /// In m/s², with its sign.
    rate: f64,
    /// In seconds. It is infinite for a speed that is at its goal.
    duration: f64,
}

impl SpeedRamp {
    fn new(start: f64, goal: f64, acceleration: f64, deceleration: f64) -> Self {
        let end = if start * goal < 0.0 { 0.0 } else { goal };
        if end == start {
            return Self { start, end, rate: 0.0, duration: f64::INFINITY };
        }
        let rate = if end.abs() > start.abs() { acceleration } else { deceleration };
        Self { start, end, rate: rate.copysign(end - start), duration: (end - start).abs() / rate }
    }

    fn value_at(&self, time: f64) -> f64 {
        if time >= self.duration { self.end } else { self.start + self.rate * time }
    }
}

impl Drivetrain {
    /// The forward speed at a side, in m/s.
    pub fn speed_at(&self, side: f64) -> f64 {
        self.speed + self.spread * (side - self.anchor) / 2.0
    }

    /// The side that stands still, which is beyond the tracks in a wide turn.
    pub fn pivot_side(&self) -> Option<f64> {
        (self.spread != 0.0).then(|| self.anchor - 2.0 * self.speed / self.spread)
    }

    /// Slows the middle of the hull to `max_speed`, and keeps the turn rate.
    pub fn limit_speed(&mut self, max_speed: f64) {
        let middle = self.speed_at(0.0);
        self.speed += middle.clamp(-max_speed, max_speed) - middle;
    }

    /// Drives for `delta` seconds. Returns the hull's motion, and how much speed the anchor gained.
    pub fn advance(
        &mut self,
        controls: Controls,
        settings: &DriveSettings,
        load: EngineLoad,
        delta: f64,
    ) -> (PlanarMotion, f64) {
        let (left, right) = goal_speeds(controls, settings, load.power);
        let is_counter_rotating = left * right < 0.0;
        if controls != self.controls || is_counter_rotating != self.is_counter_rotating {
            self.set_controls(controls, is_counter_rotating);
        }
        let goal = (left * (1.0 - self.anchor) + right * (1.0 + self.anchor)) / 2.0;
        let gauge = f64::from(settings.track_gauge);
        let spread_rate = f64::from(settings.turn_acceleration) * gauge;
        let start_speed = self.speed;
        let mut motion = PlanarMotion::default();
        let mut time_left = delta;
        while time_left > 0.0 {
            let mut deceleration = self.deceleration(controls, settings, load);
            let spread = SpeedRamp::new(
                self.spread,
                right - left,
                spread_rate,
                spread_rate.max(deceleration),
            );
            // The anchor must slow as fast as the turn tightens, or the other track would speed up.
            if spread.end.abs() > self.spread.abs() {
                deceleration = deceleration.max(spread_rate);
            }
            let speed =
                SpeedRamp::new(self.speed, goal, settings.acceleration.into(), deceleration);
            let time = time_left.min(speed.duration).min(spread.duration);
            motion.add_clothoid(&speed, &spread, gauge, time);
            self.speed = speed.value_at(time);
            self.spread = spread.value_at(time);
            time_left -= time;
        }
        // That was the anchor's path. This makes it the path of the hull's middle.
        let to_anchor = DVec2::Y * (-self.anchor * gauge / 2.0);
        motion.offset += to_anchor - DVec2::from_angle(motion.turn).rotate(to_anchor);
        (motion, self.speed - start_speed)
    }

    /// In m/s². A throttle that opposes the motion acts as a brake.
    fn deceleration(&self, controls: Controls, settings: &DriveSettings, load: EngineLoad) -> f64 {
        let is_opposed = f64::from(controls.throttle) * self.speed < 0.0;
        let throttle_brake = if is_opposed { controls.throttle.abs() } else { 0.0 };
        let brake = controls.brake_left.max(controls.brake_right).max(throttle_brake);
        let braking = (settings.braking - settings.coasting).max(0.0) * brake;
        f64::from(settings.coasting + braking + load.drag)
    }

    /// Takes new levers, and moves the anchor to the side that they slow most.
    fn set_controls(&mut self, controls: Controls, is_counter_rotating: bool) {
        let anchor = if is_counter_rotating {
            0.0
        } else if controls.brake_left != controls.brake_right {
            f64::from(controls.brake_right - controls.brake_left).signum()
        } else {
            self.pivot_side().map_or(0.0, |side| side.clamp(-1.0, 1.0))
        };
        self.speed = self.speed_at(anchor);
        self.anchor = anchor;
        self.controls = controls;
        self.is_counter_rotating = is_counter_rotating;
    }
}

impl PlanarMotion {
    /// Adds `time` seconds in which both the speed and the turn rate change steadily.
    fn add_clothoid(&mut self, speed: &SpeedRamp, spread: &SpeedRamp, gauge: f64, time: f64) {
        let start_turn = self.turn;
        let heading = |at: f64| start_turn + (spread.start + spread.rate * at / 2.0) * at / gauge;
        let max_turn = (spread.start.abs() + spread.rate.abs() * time) * time / gauge;
        let pieces = (max_turn / MAX_PIECE_TURN).ceil().clamp(1.0, MAX_PIECES);
        let mut sum = DVec2::ZERO;
        for piece in 0..pieces as u32 {
            for QuadratureNode { position, weight } in QUADRATURE {
                let at = (f64::from(piece) + position) * time / pieces;
                sum += DVec2::from_angle(heading(at)) * (speed.start + speed.rate * at) * weight;
            }
        }
        self.offset += sum * time / pieces;
        self.turn = heading(time);
    }
}

/// The speeds that the left and the right track settle at, with the fraction `power` of the engine.
pub(super) fn goal_speeds(controls: Controls, settings: &DriveSettings, power: f32) -> (f64, f64) {
    let Controls { throttle, brake_left, brake_right } = controls;
    let top_speed = if throttle < 0.0 { settings.max_reverse_speed } else { settings.max_speed };
    let max_spread = settings.max_turn_rate * settings.track_gauge;
    let mut speed = throttle * top_speed * power;
    let spread = (speed * (brake_left - brake_right)).abs();
    if spread > max_spread {
        speed *= max_spread / spread;
    }
    let in_place_weight =
        if settings.turn_in_place { ramp(NEUTRAL_THROTTLE, 0.0, throttle.abs()) } else { 0.0 };
    let in_place_speed =
        in_place_weight * (brake_left - brake_right) * (max_spread / 2.0).min(settings.max_speed);
    let left = speed * (1.0 - brake_left) - in_place_speed;
    let right = speed * (1.0 - brake_right) + in_place_speed;
    (left.into(), right.into())
}

impl Plausible for Drivetrain {
    fn is_plausible(&self) -> bool {
        let speed = PLAUSIBLE_SPEED_SCALE * self.speed as f32;
        let spread = PLAUSIBLE_SPEED_SCALE * self.spread as f32;
        self.anchor.abs() <= 1.0 && plausible!(Share(speed), Share(spread))
    }
}
