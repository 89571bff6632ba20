//! Falling, and landing on whatever is in the way.

use super::limits::Limits;
use super::senses::Senses;
use super::{CrawlEvent, Crawler, Footing};
use crate::base::math::{approach, rotation_by, turn_between};
use crate::world::Tracking;
use crate::{Hit, World};
use glam::Vec3;

/// How many seconds ahead a falling creature looks for something to turn its feet to.
const FORESIGHT: f32 = 0.35;
/// Ground at least this level, as a cosine, stops a fall even if it may not be climbed.
const LEVEL: f32 = 0.7;

impl<T: Tracking> Crawler<T> {
    pub(super) fn fly(
        &mut self,
        delta: f32,
        senses: &mut Senses<impl World>,
    ) -> Option<CrawlEvent> {
        let (height, skin) = (senses.settings.ride_height, senses.skin);
        let mut centre = self.centre(height);
        let gravity = senses.world.gravity(centre) * senses.settings.gravity_scale;
        let sky = -gravity.normalize_or_zero();
        let limits = Limits::new(centre, senses);
        let mut travel = (self.velocity + gravity * (0.5 * delta)) * delta;
        self.velocity += gravity * delta;
        self.blocked = false;
        self.turn_for_landing(centre, gravity, delta, senses);

        // A patch is never nearer than it seems, so the gap to the nearest is always safe to cross.
        for _ in 0..16 {
            let (ahead, length) = travel.normalize_and_length();
            let in_the_way = self.surroundings.feel(
                centre,
                centre + travel + ahead * (2.0 * height),
                centre,
                senses,
            );
            self.surroundings.confirm(centre, 1.5 * height, senses);
            let mut free = in_the_way
                .map_or(length, |hit| length.min(hit.point.distance(centre) - 0.5 * height));
            for index in 0..self.surroundings.patches.len() {
                let patch = &self.surroundings.patches[index];
                let (contact, tracked) = (patch.contact(centre, skin), patch.tracked);
                let closing = -ahead.dot(contact.normal);
                if closing < 0.02 && contact.distance > 0.7 * height {
                    continue;
                }
                if contact.distance > height + skin {
                    free = free.min((contact.distance - height) / closing);
                    continue;
                }
                let speed = (-self.velocity.dot(contact.normal)).max(0.0);
                let holds =
                    |limits: &Limits| limits.allows(contact.normal, tracked.surface(), senses);
                if limits.as_ref().is_none_or(holds) || contact.normal.dot(sky) > LEVEL {
                    self.place(centre, self.pose.rotation, height);
                    self.attach(centre, contact.normal, senses);
                    self.carrier = tracked;
                    self.velocity = Vec3::ZERO;
                    let on = Hit {
                        point: contact.point,
                        normal: contact.normal,
                        surface: tracked.surface(),
                    };
                    return Some(CrawlEvent::Landed { on, speed });
                }
                if closing >= 0.02 {
                    self.velocity += contact.normal * speed;
                    travel = travel.reject_from_normalized(contact.normal);
                    free = 0.0;
                }
            }
            let advance = ahead * free.max(0.0);
            centre += advance;
            travel -= advance;
            if free >= length {
                break;
            }
        }
        self.place(centre, self.pose.rotation, height);
        None
    }

    /// Turns the feet toward where the arc ends, or else toward gravity.
    fn turn_for_landing(
        &mut self,
        centre: Vec3,
        gravity: Vec3,
        delta: f32,
        senses: &mut Senses<impl World>,
    ) {
        let height = senses.settings.ride_height;
        let up = self.pose.up();
        let arc = (self.velocity + gravity * (0.5 * FORESIGHT)) * FORESIGHT;
        let ground = self.surroundings.feel(
            centre,
            centre + arc + arc.normalize_or_zero() * height,
            centre,
            senses,
        );
        // Skimming past a surface, the ray ahead would never meet it.
        self.surroundings.feel(centre, centre - up * (1.5 * height), centre, senses);
        let landing = ground.map(|hit| {
            let gap = ((centre - hit.point).dot(hit.normal) - height).max(0.0);
            let (speed, pull) = (-self.velocity.dot(hit.normal), -gravity.dot(hit.normal));
            let arrival = (speed * speed + 2.0 * pull * gap).max(0.0).sqrt();
            (hit.normal, (2.0 * gap / (speed + arrival).max(1e-6)).min(FORESIGHT))
        });
        let (goal, time_left) = landing.unwrap_or(((-gravity).normalize_or(up), f32::INFINITY));
        let goal = if senses.settings.stays_upright { (-gravity).normalize_or(goal) } else { goal };
        let half_life = (0.25 * time_left).clamp(0.04, 0.25);
        let turn =
            (turn_between(up, goal) * approach(half_life, delta)).clamp_length_max(12.0 * delta);
        self.pose.rotation = (rotation_by(turn) * self.pose.rotation).normalize();
        self.footing = Footing::Airborne { time_left };
    }
}
