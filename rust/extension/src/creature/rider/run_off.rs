//! Carries a person on who has got off a moving mount, until that speed has been run off.
//!
//! A walker's crawler does that itself. Anyone else is moved from here, by as much as the game's own
//! script has fallen short in the tick. So it works whether that script keeps a velocity or sets one.

use super::seating::MountLink;
use crate::bridge::convert::{ToEngine, ToGlam};
use glam::Vec3;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;

struct Tuning {
    /// How hard a runner brakes, in m/s².
    braking: f32,
    /// How far the ground may rise or fall in one tick, in the height of the person's hips.
    max_step: f32,
    /// How far from a wall a person with no collider stops, likewise.
    wall_gap: f32,
    /// A person who has gone this much farther than expected in a tick has been teleported, likewise.
    teleport_distance: f32,
}

const TUNING: Tuning =
    Tuning { braking: 6.0, max_step: 0.5, wall_gap: 0.4, teleport_distance: 1.0 };

/// All is in world space.
pub(super) struct RunOff {
    person: Gd<Node3D>,
    /// Where the person was after the last tick, in its parent's space, which may be a ship's.
    position: Vec3,
    direction: Vec3,
    /// In m/s.
    speed: f32,
    /// In m/s².
    braking: f32,
    /// From the person's origin to the ground under the feet.
    to_feet: Vec3,
    /// The height of the hips, in metres.
    height: f32,
}

/// A person as the feet touch the ground.
pub(super) struct Footing {
    pub feet: Vec3,
    /// The height of the hips, in metres.
    pub height: f32,
}

impl RunOff {
    /// `max_time` is in seconds. It is for a model whose legs nothing would move.
    pub fn begin(
        person: Gd<Node3D>,
        footing: &Footing,
        velocity: Vec3,
        max_time: f32,
    ) -> Option<Self> {
        let (direction, speed) = velocity.normalize_and_length();
        if let Ok(mut body) = person.clone().try_cast::<RigidBody3D>() {
            body.set_linear_velocity(velocity.engine());
            return None;
        }
        speed.is_normal().then(|| Self {
            position: person.get_position().glam(),
            to_feet: footing.feet - person.get_global_position().glam(),
            person,
            direction,
            speed,
            braking: TUNING.braking.max(speed / max_time),
            height: footing.height,
        })
    }

    /// One tick, after the game's scripts. Returns false once it is over. The mount casts its rays.
    pub fn advance(&mut self, link: Option<&MountLink>, delta: f32) -> bool {
        if !self.person.is_instance_valid() || !self.person.is_inside_tree() {
            return false;
        }
        self.speed -= self.braking * delta;
        let parent = self.person.get_parent_node_3d().map(|it| it.get_global_transform().glam());
        let moved = self.person.get_position().glam() - self.position;
        let moved = parent.unwrap_or_default().transform_vector3(moved);
        if self.speed <= 0.0
            || moved.length() > self.speed * delta + TUNING.teleport_distance * self.height
        {
            return false;
        }
        let shortfall = self.direction * (self.speed * delta - moved.dot(self.direction)).max(0.0);
        let goes_on = match self.person.clone().try_cast::<CharacterBody3D>() {
            Ok(body) => self.move_body(body, shortfall),
            Err(_) => link.is_some_and(|link| self.move_model(link, shortfall)),
        };
        if goes_on && self.person.is_instance_valid() {
            self.position = self.person.get_position().glam();
        }
        goes_on
    }

    /// Returns false if a wall has stopped it.
    fn move_body(&self, mut body: Gd<CharacterBody3D>, step: Vec3) -> bool {
        let velocity = body.get_velocity().glam();
        let lacking = (self.speed - velocity.dot(self.direction)).max(0.0);
        body.set_velocity((velocity + self.direction * lacking).engine());
        let Some(collision) = body.move_and_collide(step.engine()) else { return true };
        let normal = collision.get_normal().glam();
        body.move_and_collide(
            collision.get_remainder().glam().reject_from_normalized(normal).engine(),
        );
        normal.dot(body.get_up_direction().glam()) > body.get_floor_max_angle().cos()
    }

    /// Returns false at a wall or a drop.
    fn move_model(&mut self, link: &MountLink, step: Vec3) -> bool {
        let mut controller = link.controller.clone();
        let mut cast = |from: Vec3, to: Vec3| controller.bind_mut().cast(from, to);
        let feet = self.person.get_global_position().glam() + self.to_feet;
        let rise = self.person.get_global_basis().col_b().glam().normalize_or(Vec3::Y)
            * (TUNING.max_step * self.height);
        let ahead = step + self.direction * (TUNING.wall_gap * self.height);
        if cast(feet + rise, feet + rise + ahead).is_some() {
            return false;
        }
        let Some(ground) = cast(feet + step + rise, feet + step - rise) else { return false };
        self.person.global_translate((ground.point - feet).engine());
        true
    }
}
