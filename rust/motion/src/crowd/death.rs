//! A creature that dies lets go, rolls over and curls its legs.
//!
//! Its crawler goes on falling and landing as usual. The roll and the curl only change what is
//! published.

use super::Swarm;
use super::context::TickContext;
use super::member::{Death, Member};
use super::published::BodyPlacement;
use crate::Transform;
use crate::base::lanes::Vec3x4;
use crate::base::math::{approach, lerp, rotation_by, smoothstep};
use crate::locomote::crawl::Drive;
use glam::Vec3;
use std::f32::consts::{FRAC_PI_2, PI};

struct Tuning {
    /// Seconds in which it rolls over.
    roll_time: f32,
    /// Seconds in which its legs come half of the way in.
    curl_half_life: f32,
    /// The fraction of its offset from the hip that a curled foot keeps, along each axis.
    curled_scale: Vec3,
    /// How fast it leaves its surface, in √(g·L).
    kick_speed: f32,
    /// The cosine of the steepest slope that it can lie on.
    level_cosine: f32,
}

const TUNING: Tuning = Tuning {
    roll_time: 0.45,
    curl_half_life: 0.1,
    curled_scale: Vec3::new(0.22, 0.75, 0.22),
    kick_speed: 0.5,
    level_cosine: 0.6,
};

impl Swarm {
    /// Whether there is a creature with this id that has not been killed.
    pub fn is_alive(&self, id: u32) -> bool {
        self.index(id).is_some_and(|index| self.members[index].death.is_none())
    }

    /// Kills a creature, which is removed after `seconds`. Queries miss it from now on. Returns
    /// whether it was alive.
    pub fn kill(&mut self, id: u32, seconds: f32) -> bool {
        let Some(member) = self.member_mut(id).filter(|member| member.death.is_none()) else {
            return false;
        };
        member.death = Some(Death { age: 0.0, duration: seconds });
        self.has_dead_or_lost = true;
        true
    }

    /// Removes the creatures that have fallen out of the level.
    pub(super) fn remove_lost(&mut self) {
        if !self.has_dead_or_lost {
            return;
        }
        for index in (0..self.len()).rev() {
            if self.members[index].is_lost() {
                self.remove(self.ids[index]);
            }
        }
    }

    /// Removes the dead whose time is up.
    pub(super) fn remove_expired(&mut self) {
        if !self.has_dead_or_lost {
            return;
        }
        self.has_dead_or_lost = false;
        for index in (0..self.len()).rev() {
            let member = &self.members[index];
            if member.death.is_some_and(|death| death.age >= death.duration) {
                self.remove(self.ids[index]);
            } else if member.death.is_some() || member.is_lost() {
                self.has_dead_or_lost = true;
            }
        }
    }
}

impl Member {
    /// Replaces [`steer`](Self::steer). It kicks off as it dies, and from any slope too steep to lie on.
    pub(super) fn advance_death(&mut self, death: Death, tick: &TickContext) {
        let root = self.root();
        let gravity = tick.gravity_at(root.position);
        let up = root.up();
        let crawler = &mut self.locomotion.crawler;
        crawler.drive(Drive::default());
        if death.age == 0.0 || up.dot(-gravity.normalize_or(-up)) < TUNING.level_cosine {
            let speed_unit = (gravity.length() * tick.build.leg_length() / self.size).sqrt();
            crawler.jump(Vec3::Y * (TUNING.kick_speed * speed_unit));
        }
        self.death = Some(Death { age: death.age + tick.delta, ..death });
    }

    /// Replaces [`publish`](Self::publish). Its legs curl on from where they were in the last tick.
    pub(super) fn publish_dead(
        &self,
        death: Death,
        previous_body: &BodyPlacement,
        previous_quads: &[Vec3x4],
        quads: &mut [Vec3x4],
        tick: &TickContext,
    ) -> BodyPlacement {
        let build = tick.build;
        let body_box = build.body_box;
        // It ends on its back, or on its side if it has no legs to curl.
        let lies_on_side = build.leg_feet.is_empty();
        let final_roll = if lies_on_side { FRAC_PI_2 } else { PI };
        let final_height = if lies_on_side { body_box.half_size.x } else { body_box.half_size.y };
        let progress = smoothstep(0.0, TUNING.roll_time, death.age);
        let roll = rotation_by(Vec3::Z * (final_roll * progress));
        let rolled = Transform::about(body_box.centre, roll);
        let rise = lerp(0.0, final_height - body_box.centre.y, progress * progress);
        let position = (rolled.position + Vec3::Y * rise) * self.size;
        let body = self.root() * Transform { position, ..rolled };

        let previous_body = previous_body.transform();
        let blend = approach(TUNING.curl_half_life, tick.delta);
        for (quad, legs) in build.leg_feet.chunks(4).enumerate() {
            quads[quad] = Vec3x4::from_fn(|lane| {
                let leg = build.creature.rig.layout(legs[lane.min(legs.len() - 1)]);
                let curled = (leg.hip + (leg.home - leg.hip) * TUNING.curled_scale) * self.size;
                let previous = previous_body.local_point(previous_quads[quad].lane(lane));
                body.point(previous.lerp(curled, blend))
            });
            if build.has_soles {
                quads[build.quad_count() / 2 + quad] = Vec3x4::splat(body.up());
            }
        }
        BodyPlacement::new(body, self.size)
    }
}
