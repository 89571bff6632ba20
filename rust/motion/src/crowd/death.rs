//! A creature that dies lets go, rolls over and curls its legs.

use super::Swarm;
use super::member::{Figure, Member, Tick};
use crate::Pose;
use crate::base::lanes::Vec3x4;
use crate::base::math::{approach, lerp, rotation_by, smoothstep};
use crate::locomote::crawl::Drive;
use glam::Vec3;
use std::f32::consts::{FRAC_PI_2, PI};

/// Seconds in which it rolls over, and in which its legs come half of the way in.
const TIMES: (f32, f32) = (0.45, 0.1);
/// The shares of its spread and of its drop that a curled leg keeps.
const CURLED: Vec3 = Vec3::new(0.22, 0.75, 0.22);
/// How fast it leaves its surface, in √(g·L).
const KICK: f32 = 0.5;
/// It can lie on ground whose normal has this cosine to the sky.
const LEVEL: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Death {
    age: f32,
    /// The seconds after which it is removed.
    lasts: f32,
}

impl Swarm {
    /// Has a creature die, and go after `seconds`. Queries miss it from now on. Returns whether it was alive.
    #[doc(hidden)]
    pub fn kill(&mut self, id: u32, seconds: f32) -> bool {
        let alive = self.creature_mut(id).filter(|creature| creature.death.is_none());
        let was_alive = alive
            .map(|creature| creature.death = Some(Death { age: 0.0, lasts: seconds }))
            .is_some();
        self.has_dead |= was_alive;
        was_alive
    }

    pub(super) fn bury(&mut self) {
        for index in (0..if std::mem::take(&mut self.has_dead) { self.len() } else { 0 }).rev() {
            match self.creatures[index].death {
                Some(death) if death.age >= death.lasts => _ = self.remove(self.ids[index]),
                death => self.has_dead |= death.is_some(),
            }
        }
    }
}

impl Member {
    /// Takes the place of steering.
    pub(super) fn lie(&mut self, death: Death, tick: &Tick) {
        let (gravity, up) = (tick.settings.gravity, self.root().up());
        let crawler = &mut self.creature.crawler;
        crawler.drive(Drive::default());
        if death.age == 0.0 || up.dot(-gravity.normalize_or(-up)) < LEVEL {
            crawler.jump(
                Vec3::Y * (KICK * (gravity.length() * tick.breed.leg_length() / self.size).sqrt()),
            );
        }
        self.death = Some(Death { age: death.age + tick.delta, ..death });
    }

    /// Takes the place of walking and publishing. `before` are its figure and toes in the last tick.
    pub(super) fn publish_dead(
        &self,
        death: Death,
        before: (&Figure, &[Vec3x4]),
        toes: &mut [Vec3x4],
        tick: &Tick,
    ) -> Figure {
        let (breed, share) = (tick.breed, smoothstep(0.0, TIMES.0, death.age));
        let (centre, half_size) = breed.body;
        let (roll, rests_at) =
            if breed.feet.is_empty() { (FRAC_PI_2, half_size.x) } else { (PI, half_size.y) };
        let rolled = Pose::about(centre, rotation_by(Vec3::Z * (roll * share)));
        let lowered = rolled.position + Vec3::Y * lerp(0.0, rests_at - centre.y, share * share);
        let body = self.root() * Pose { position: lowered * self.size, ..rolled };
        let last = Pose { rotation: before.0.rotation, position: before.0.position };
        let curling = approach(TIMES.1, tick.delta);
        for (quad, legs) in breed.feet.chunks(4).enumerate() {
            toes[quad] = Vec3x4::from_fn(|lane| {
                let leg = breed.build.rig.layout(legs[lane.min(legs.len() - 1)]);
                let curled = (leg.hip + (leg.home - leg.hip) * CURLED) * self.size;
                body.point(last.local_point(before.1[quad].lane(lane)).lerp(curled, curling))
            });
            if breed.has_soles {
                toes[breed.quad_count() / 2 + quad] = Vec3x4::splat(body.up());
            }
        }
        Figure { rotation: body.rotation, position: body.position, size: self.size }
    }
}
