//! Follows a character through a jump or a fall, for one that has no clips for that.
//!
//! It gathers, pushes off, tucks its legs at the top, reaches for the ground and absorbs the landing.
//! All is read from how the model moves. Lengths are in L, and speeds in L/s, upward.

use crate::base::math::{eased, lerp, smoothstep};
use crate::pose::Decay;
use std::f32::consts::E;

struct Tuning {
    /// A body that is off the floor and rises faster than this has jumped.
    jump_speed: f32,
    /// Seconds for which it must have done so. A body that steps up a stair does it for one tick.
    min_rise_time: f32,
    /// One that has dropped less than this since it left the floor is going down a stair.
    stair_drop: f32,
    /// It is in the air after this many seconds, whatever it does.
    max_stair_time: f32,
    /// A body whose vertical speed has not changed by this much for `steady_time` is not in free
    /// fall. It flies, swims or climbs.
    steady_range: f32,
    steady_time: f32,
    /// Faster than this, it falls even at a steady speed.
    falling_speed: f32,

    /// Of the spring that takes the legs into the pose for the air, in rad/s.
    air_frequency: f32,
    /// Of the one that takes them out again.
    landing_frequency: f32,
    /// Of the one that tucks them.
    tuck_frequency: f32,
    /// The half-life of the change from rising to reaching, in seconds.
    descent_half_life: f32,
    /// The legs are tucked once this fraction of the take-off's speed is left.
    tuck_speed: f32,
    /// They have reached down again at this fraction of it, falling.
    reach_speed: f32,
    /// A fall from an edge counts as a take-off at this speed.
    min_launch_speed: f32,
    /// A take-off at this speed tucks the legs fully.
    full_launch_speed: f32,

    /// Of the spring that the hips sink on, in rad/s where L is a metre. It gives the 10 to 13 cm by
    /// which captured people sink after a standing jump.
    dip_frequency: f32,
    /// The deepest landing.
    max_dip: f32,
    /// The deepest for a body that runs on at `running_speed`.
    max_running_dip: f32,
    running_speed: f32,
    /// The half-life with which the speed of a fall is forgotten, in seconds.
    impact_half_life: f32,
    /// How far the hips sink before a jump. Captured people sink 14 to 18 cm.
    gather_depth: f32,
    /// Of the spring that they do so on, and that they rise on in the air, in rad/s.
    gather_frequency: f32,
    /// With no warning of a jump, the hips lag by this fraction of its speed, as the legs push.
    push_lag: f32,
}

const TUNING: Tuning = Tuning {
    jump_speed: 1.2,
    min_rise_time: 0.03,
    stair_drop: 0.5,
    max_stair_time: 0.3,
    steady_range: 0.4,
    steady_time: 0.3,
    falling_speed: 4.0,

    air_frequency: 20.0,
    landing_frequency: 34.0,
    tuck_frequency: 22.0,
    descent_half_life: 0.03,
    tuck_speed: 0.6,
    reach_speed: 0.65,
    min_launch_speed: 1.5,
    full_launch_speed: 4.5,

    dip_frequency: 7.2,
    max_dip: 0.36,
    max_running_dip: 0.2,
    running_speed: 4.0,
    impact_half_life: 0.15,
    gather_depth: 0.19,
    gather_frequency: 20.0,
    push_lag: 1.0,
};

/// A spring whose value and velocity are both under this is at rest.
const REST_EPSILON: f32 = 1e-3;

/// How the body moves in one frame.
pub(super) struct JumpInput {
    /// Whether the game has it off the floor.
    pub is_off_floor: bool,
    pub vertical_speed: f32,
    pub horizontal_speed: f32,
    /// In metres.
    pub leg_length: f32,
    pub delta: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Jump {
    /// Whether it is in the air for longer than a stair takes.
    pub is_airborne: bool,
    /// Seconds since it left the floor.
    time_off: f32,
    /// Seconds for which it has been rising off the floor.
    rise_time: f32,
    /// How far it has risen since it left.
    height: f32,
    /// The vertical speed that it has kept near to, and the seconds until that counts as steady.
    steady_speed: f32,
    steady_time_left: f32,
    /// The fastest that it has risen in this jump.
    launch_speed: f32,
    /// The fastest that it has lately fallen.
    impact_speed: f32,
    /// Seconds for which it goes on gathering.
    gather_time_left: f32,
    /// Whether the hips have sunk for a landing, and not for a take-off.
    is_absorbing: bool,
    air: Decay<f32>,
    tuck: Decay<f32>,
    dip: Decay<f32>,
    /// 0 as it rises, and 1 once it reaches for the ground.
    descent: f32,
}

impl Jump {
    /// How far the legs have the pose for the air, from 0 to 1.
    pub fn air_weight(&self) -> f32 {
        self.air.value.clamp(0.0, 1.0)
    }

    /// How far they are drawn up in that pose, from 0 to 1.
    pub fn tuck(&self) -> f32 {
        self.tuck.value
    }

    /// 0 as it rises, and 1 once it reaches for the ground.
    pub fn descent(&self) -> f32 {
        self.descent
    }

    /// How far the hips have sunk.
    pub fn dip(&self) -> f32 {
        self.dip.value.max(0.0)
    }

    /// Whether it jumps or falls, and does not fly.
    pub fn is_in_free_fall(&self) -> bool {
        self.is_airborne && self.steady_time_left > 0.0
    }

    /// Crouches until it leaves the ground, or for `time` seconds.
    pub fn gather(&mut self, time: f32) {
        self.gather_time_left = time;
    }

    pub fn update(&mut self, input: &JumpInput) {
        let was_falling = self.is_in_free_fall();
        let was_airborne = self.is_airborne;
        self.follow_body(input);
        if self.is_airborne && !was_airborne {
            self.take_off(input);
        } else if was_falling && !self.is_airborne {
            self.land(input);
        }
        let is_still = |spring: &Decay<f32>| {
            spring.value.abs() < REST_EPSILON && spring.velocity.abs() < REST_EPSILON
        };
        let is_busy = self.is_airborne || self.gather_time_left > 0.0;
        if !is_busy && is_still(&self.air) && is_still(&self.dip) {
            self.air = Decay::default();
            self.tuck = Decay::default();
            self.dip = Decay::default();
            return;
        }
        self.move_legs(input);
        self.move_hips(input);
    }

    fn follow_body(&mut self, input: &JumpInput) {
        let JumpInput { vertical_speed, delta, .. } = *input;
        if !input.is_off_floor {
            self.is_airborne = false;
            self.time_off = 0.0;
            self.rise_time = 0.0;
            self.height = 0.0;
            self.steady_speed = 0.0;
            self.steady_time_left = 0.0;
            return;
        }
        self.time_off += delta;
        self.height += vertical_speed * delta;
        self.rise_time =
            if vertical_speed > TUNING.jump_speed { self.rise_time + delta } else { 0.0 };
        self.is_airborne |= self.rise_time > TUNING.min_rise_time
            || self.height < -TUNING.stair_drop
            || self.time_off > TUNING.max_stair_time;

        self.steady_time_left -= delta;
        let has_changed = (vertical_speed - self.steady_speed).abs() > TUNING.steady_range;
        if has_changed || vertical_speed < -TUNING.falling_speed {
            self.steady_speed = vertical_speed;
            self.steady_time_left = TUNING.steady_time;
        }
        let remembered = self.impact_speed * (1.0 - eased(TUNING.impact_half_life, delta));
        self.impact_speed = remembered.max(-vertical_speed);
    }

    fn take_off(&mut self, input: &JumpInput) {
        self.launch_speed = input.vertical_speed.max(TUNING.min_launch_speed);
        self.impact_speed = (-input.vertical_speed).max(0.0);
        self.gather_time_left = 0.0;
        self.is_absorbing = false;
        let ungathered = (1.0 - self.dip() / TUNING.gather_depth).max(0.0);
        let push = input.vertical_speed.clamp(0.0, TUNING.full_launch_speed);
        self.dip.velocity += TUNING.push_lag * push * ungathered;
    }

    /// The hips go on at the speed of the fall, so they have no jolt, and the legs slow them.
    fn land(&mut self, input: &JumpInput) {
        let running = (input.horizontal_speed / TUNING.running_speed).min(1.0);
        let max_dip = lerp(TUNING.max_dip, TUNING.max_running_dip, running);
        // A critically damped spring goes out to its first speed over e times its frequency.
        self.dip.velocity = self.impact_speed.min(max_dip * E * dip_frequency(input));
        self.is_absorbing = true;
    }

    fn move_legs(&mut self, input: &JumpInput) {
        if !self.is_in_free_fall() {
            let frequency =
                if self.is_airborne { TUNING.air_frequency } else { TUNING.landing_frequency };
            self.air.advance(0.0, frequency, input.delta);
            self.tuck.advance(0.0, frequency, input.delta);
            return;
        }
        self.launch_speed = self.launch_speed.max(input.vertical_speed);
        let speed = input.vertical_speed / self.launch_speed;
        let reaching = smoothstep(0.0, -TUNING.reach_speed, speed);
        let effort = (self.launch_speed / TUNING.full_launch_speed).min(1.0);
        let tuck = smoothstep(1.0, TUNING.tuck_speed, speed) * (1.0 - reaching) * effort;
        self.air.advance(1.0, TUNING.air_frequency, input.delta);
        self.tuck.advance(tuck, TUNING.tuck_frequency, input.delta);
        let descent = smoothstep(TUNING.tuck_speed, -TUNING.reach_speed, speed);
        self.descent = lerp(self.descent, descent, eased(TUNING.descent_half_life, input.delta));
    }

    fn move_hips(&mut self, input: &JumpInput) {
        self.gather_time_left -= input.delta;
        if self.gather_time_left > 0.0 {
            self.dip.advance(TUNING.gather_depth, TUNING.gather_frequency, input.delta);
        } else if self.is_absorbing {
            self.dip.advance(0.0, dip_frequency(input), input.delta);
        } else {
            self.dip.advance(0.0, TUNING.gather_frequency, input.delta);
        }
    }
}

/// A larger body sinks for longer, as a longer pendulum swings.
fn dip_frequency(input: &JumpInput) -> f32 {
    TUNING.dip_frequency / input.leg_length.sqrt()
}
