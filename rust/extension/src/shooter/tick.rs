//! Moves and turns a shooter in each physics tick, and tells its parts about that in each frame.

use super::animator::Travel;
use super::stairs::Stairs;
use super::{Attention, SkitterShooter};
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::number::number;
use crate::bridge::report::{BAD_TRANSFORM, flush};
use crate::bridge::ticking::{Emission, is_on_main_thread};
use glam::{Quat, Vec3};
use godot::classes::{CharacterBody3D, PhysicsServer3D};
use godot::prelude::*;
use skitter_motion::base::math::approach;

/// Times are in seconds, and angles in radians.
struct Tuning {
    /// A jump is still made this long after the floor is lost.
    late_jump_time: f32,
    /// One that is asked for this long before landing is made on landing.
    early_jump_time: f32,
    /// Standing, it starts to turn once its focus is this far to one side.
    turn_threshold: f32,
    /// And it stops this near to facing it.
    facing_tolerance: f32,
    /// A turn gets up to speed in this time.
    turn_acceleration_time: f32,
    /// It slows to the rate that would cover the remaining angle in this time.
    turn_arrival_time: f32,
    /// A focus that is nearer than this over the ground gives no direction, in metres.
    min_focus_distance: f32,
    /// The slope is averaged over this distance, which hides single steps, in metres.
    slope_half_distance: f32,
    /// A move of over this many times its running speed is a teleport.
    teleport_speed: f32,
}

const TUNING: Tuning = Tuning {
    late_jump_time: 0.12,
    early_jump_time: 0.12,
    turn_threshold: 0.9,
    facing_tolerance: 0.05,
    turn_acceleration_time: 0.08,
    turn_arrival_time: 0.1,
    min_focus_distance: 0.3,
    slope_half_distance: 0.25,
    teleport_speed: 6.0,
};

/// What is remembered between ticks.
#[derive(Default)]
pub(super) struct Movement {
    stairs: Stairs,
    /// For how much longer a jump is wanted.
    jump_wish: f32,
    /// While it crouches for a jump.
    time_to_jump: Option<f32>,
    has_jumped: bool,
    /// Seconds since it was on the floor.
    air_time: f32,
    /// Metres of rise for each metre over the ground.
    slope: f32,
    /// To the left, in rad/s.
    turn_rate: f32,
    is_turning_on_spot: bool,
    is_crouched: bool,
    /// Whether it has moved itself since its travel was last measured.
    has_moved_itself: bool,
    last_position: Option<Vec3>,
    /// How it really moves over its floor, in world space.
    velocity: Vec3,
}

impl Movement {
    pub fn ask_for_jump(&mut self) {
        self.jump_wish = TUNING.early_jump_time;
    }

    /// Starts afresh, after a teleport.
    pub fn forget(&mut self) {
        *self = Self { is_crouched: self.is_crouched, ..Self::default() };
    }

    /// Whether a jump is begun in this tick. It may be only if the body `is_free` of any clip.
    fn begins_jump(&mut self, is_on_floor: bool, is_free: bool, delta: f32) -> bool {
        self.air_time = if is_on_floor { 0.0 } else { self.air_time + delta };
        self.has_jumped &= !is_on_floor || self.time_to_jump.is_some();
        let can_jump = is_free && !self.has_jumped && self.air_time <= TUNING.late_jump_time;
        let jumps = self.jump_wish > 0.0 && can_jump;
        self.jump_wish = if jumps { 0.0 } else { self.jump_wish - delta };
        self.has_jumped |= jumps;
        jumps
    }

    /// Whether the jump that has been begun leaves in this tick. At an edge it does not wait.
    fn takes_off(&mut self, is_on_floor: bool, delta: f32) -> bool {
        let Some(time) = self.time_to_jump.take() else { return false };
        self.time_to_jump = (time > 0.0 && is_on_floor).then_some(time - delta);
        self.time_to_jump.is_none()
    }

    /// The angle to turn by in this tick, with `yaw` yet to go.
    fn turn(&mut self, yaw: f32, max_rate: f32, delta: f32) -> f32 {
        let wanted_rate = (yaw / TUNING.turn_arrival_time.max(delta)).clamp(-max_rate, max_rate);
        let max_change = max_rate * delta / TUNING.turn_acceleration_time;
        self.turn_rate += (wanted_rate - self.turn_rate).clamp(-max_change, max_change);
        self.turn_rate = self.turn_rate.clamp(-max_rate, max_rate);
        self.turn_rate * delta
    }

    /// Notes a move of the body over its floor.
    fn note_move(&mut self, moved: Vec3, up: Vec3, is_on_floor: bool, delta: f32) {
        let level = moved.reject_from_normalized(up);
        let distance = level.length();
        self.velocity = level / delta;
        self.has_moved_itself = true;
        if is_on_floor && distance > f32::EPSILON {
            let weight = approach(TUNING.slope_half_distance, distance);
            self.slope += (moved.dot(up) / distance - self.slope) * weight;
        }
    }
}

impl SkitterShooter {
    /// The physics tick.
    pub(super) fn move_body(&mut self) {
        if std::mem::take(&mut self.waits_for_space) {
            return;
        }
        let mut body = self.base().clone();
        let delta = body.get_physics_process_delta_time() as f32;
        if is_on_main_thread(&mut self.reporter) && delta > 0.0 && body.is_inside_tree() {
            match Placement::of(body.get_global_transform()) {
                Some(placement) => self.step(&mut body, &placement, delta),
                None => self.reporter.problem(BAD_TRANSFORM),
            }
        }
        flush!(self);
    }

    fn step(&mut self, body: &mut Gd<CharacterBody3D>, placement: &Placement, delta: f32) {
        let is_down = self.parts().is_some_and(|parts| parts.is_down());
        if let Some(parts) = self.parts().filter(|parts| is_down && !parts.animator.has_legs()) {
            parts.animator.stop();
        }
        self.update_layers(body, is_down);
        if is_down || self.parts().is_some_and(|parts| parts.is_riding()) {
            self.movement.forget();
            // A mount's travel is not its own.
            self.movement.has_moved_itself = true;
            return body.set_velocity(Vector3::ZERO);
        }
        let clip_velocity = self.parts().and_then(|parts| parts.animator.clip_velocity(delta));
        let is_free = clip_velocity.is_none();
        self.change_stance(body, placement.scale.y);

        let up = body.get_up_direction().glam();
        let is_on_floor = body.is_on_floor();
        let velocity = body.get_velocity().glam();
        let velocity = if velocity.is_finite() { velocity } else { Vec3::ZERO };
        let wanted = self.wanted_velocity(up);
        let control = if is_on_floor { 1.0 } else { number!(self.air_control) };
        let max_change = number!(self.acceleration) * control * delta;
        let level = match clip_velocity {
            Some(velocity) => placement.pose.rotation * velocity * placement.scale.y,
            None => velocity.reject_from_normalized(up).move_towards(wanted, max_change),
        };

        // The game may have thrown it upward.
        let gravity = body.get_gravity().glam().dot(up);
        let mut rise = velocity.dot(up);
        if self.movement.begins_jump(is_on_floor, is_free, delta) {
            let delay = number!(self.jump_delay);
            self.movement.time_to_jump = Some(delay);
            if let Some(parts) = self.parts().filter(|_| delay > 0.0) {
                parts.gather(delay);
            }
        }
        if self.movement.takes_off(is_on_floor, delta) {
            rise = (2.0 * gravity.abs() * number!(self.jump_height)).sqrt() + 0.5 * gravity * delta;
        } else if !is_on_floor {
            rise += gravity * delta;
        }
        let is_walking = is_on_floor && rise <= 0.0;

        let yaw = if is_free { self.wanted_yaw(placement, wanted, up) } else { 0.0 };
        let turn = self.movement.turn(yaw, number!(self.turn_speed), delta);
        let step_height = number!(self.step_height);
        let mut stairs = std::mem::take(&mut self.movement.stairs);
        // Moving the body can run the game's scripts, which may call this node.
        let reentrant = self.base_mut();
        if turn != 0.0 {
            let rotation = (Quat::from_axis_angle(up, turn) * placement.pose.rotation).normalize();
            let turned =
                glam::Mat3A::from_quat(rotation) * glam::Mat3A::from_diagonal(placement.scale);
            let transform = glam::Affine3A { matrix3: turned, ..placement.affine() };
            body.set_global_transform(transform.engine());
        }
        body.set_velocity((level + up * rise).engine());
        let carried = if is_on_floor { body.get_platform_velocity().glam() } else { Vec3::ZERO };
        stairs.slide(body, step_height, is_walking);
        drop(reentrant);
        self.movement.stairs = stairs;
        let moved = body.get_global_position().glam() - placement.pose.position - carried * delta;
        self.movement.note_move(moved, up, is_walking && body.is_on_floor(), delta);
    }

    /// Takes the body off its layers while a clip has it on the ground, as its ragdoll does once it `is_down`.
    /// Only the physics server is told, so the game's own setting is never lost.
    fn update_layers(&mut self, body: &Gd<CharacterBody3D>, is_down: bool) {
        let is_lying = self.parts().is_some_and(|parts| parts.animator.is_lying());
        let was_lying = std::mem::replace(&mut self.is_off_layers, is_lying);
        if (is_lying || was_lying) && !is_down {
            let layers = if is_lying { 0 } else { body.get_collision_layer() };
            PhysicsServer3D::singleton().body_set_collision_layer(body.get_rid(), layers);
        }
    }

    /// Over the ground, in world space.
    fn wanted_velocity(&mut self, up: Vec3) -> Vec3 {
        let speed = if self.movement.is_crouched {
            number!(self.crouch_speed)
        } else if self.running {
            number!(self.run_speed)
        } else {
            number!(self.walk_speed)
        };
        let slowdown = 1.0 + number!(self.slope_slowdown) * self.movement.slope.abs().min(1.0);
        self.direction.reject_from_normalized(up).clamp_length_max(1.0) * (speed / slowdown)
    }

    /// How far to its left it should face. On the move that is its aim, or else its way. Standing, it
    /// turns only once its focus is well to one side.
    fn wanted_yaw(&mut self, placement: &Placement, velocity: Vec3, up: Vec3) -> f32 {
        let forward = placement.pose.rotation * Vec3::NEG_Z;
        let yaw_to = |to: Vec3| forward.cross(to).dot(up).atan2(forward.dot(to));
        let to_focus = (self.focus - placement.pose.position).reject_from_normalized(up);
        let has_focus = self.attention != Attention::Relaxed
            && to_focus.is_finite()
            && to_focus.length() > TUNING.min_focus_distance;
        let focus_yaw = if has_focus { yaw_to(to_focus.normalize_or_zero()) } else { 0.0 };
        let is_turning = &mut self.movement.is_turning_on_spot;
        let threshold = if *is_turning { TUNING.facing_tolerance } else { TUNING.turn_threshold };
        *is_turning = focus_yaw.abs() > threshold;
        if velocity == Vec3::ZERO {
            if *is_turning { focus_yaw } else { 0.0 }
        } else if self.attention == Attention::Aiming {
            focus_yaw
        } else {
            yaw_to(velocity)
        }
    }

    /// Crouches, or stands up if there is room. The body has this `scale`.
    fn change_stance(&mut self, body: &mut Gd<CharacterBody3D>, scale: f32) {
        let is_crouching = self.crouching;
        if is_crouching == self.movement.is_crouched {
            return;
        }
        let fraction = number!(self.crouch_height);
        if let Some(capsule) = self.parts().and_then(|parts| parts.capsule.as_mut()) {
            if !is_crouching && !Stairs::has_headroom(body, capsule.lowering(fraction) * scale) {
                return;
            }
            capsule.set_height(if is_crouching { fraction } else { 1.0 });
        }
        self.movement.is_crouched = is_crouching;
    }

    /// Called in each physics tick before it moves. If the game moves it instead, this sees how.
    pub(super) fn measure_travel(&mut self) {
        let body = self.base().clone();
        let delta = body.get_physics_process_delta_time() as f32;
        let position = body.get_global_position().glam();
        let last = self.movement.last_position.replace(position).unwrap_or(position);
        if std::mem::take(&mut self.movement.has_moved_itself) {
            return;
        }
        let moved = (position - last).reject_from_normalized(body.get_up_direction().glam());
        let is_travel = moved.length() < TUNING.teleport_speed * self.run_speed.usable() * delta;
        self.movement.velocity = if is_travel { moved / delta } else { Vec3::ZERO };
        self.movement.air_time = 0.0;
        if !body.is_physics_processing() && self.crouching != self.movement.is_crouched {
            self.change_stance(&mut body.clone(), 1.0);
        }
    }

    /// The drawn frame. It comes before the tree's, which is a child.
    pub(super) fn animate(&mut self) {
        let mut node = self.base().clone();
        let delta = node.get_process_delta_time() as f32;
        let Some(placement) = Placement::of(node.get_global_transform()) else { return };
        let velocity = placement.pose.rotation.conjugate() * self.movement.velocity;
        let travel = Travel {
            velocity: velocity / placement.scale.y,
            is_crouched: self.movement.is_crouched,
            air_time: self.movement.air_time,
        };
        let Self { attention, focus, .. } = *self;
        let Some(parts) = self.parts() else { return };
        let finished = parts.animator.update(&travel, delta);
        parts.attend(attention, focus, delta);
        if let Some(name) = finished {
            Emission("clip_finished".into(), vec![name.to_variant()]).defer(&mut node);
        }
    }
}
