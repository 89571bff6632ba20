//! Keeps a crawler off what is too steep or on the wrong layer.

use super::half_space::Plane;
use super::patch::{Contact, Patch};
use super::rolling::Ball;
use super::senses::Senses;
use super::surroundings::Surroundings;
use crate::world::Tracking;
use crate::{SurfaceId, World};
use glam::Vec3;
use std::f32::consts::PI;

/// A contact whose normal has a larger dot product with the ball's is the ground being stood on.
const UNDERFOOT: f32 = 0.95;

/// The steepest ground that a creature which stays upright can stand on, in radians.
const STEEPEST_UPRIGHT: f32 = 1.3;

pub(super) struct Limits {
    /// Against gravity, or zero where there is none and so nothing is steep.
    up: Vec3,
    /// The cosine of the steepest slope.
    least_rise: f32,
    /// The up to keep, if it stays upright.
    pub sky: Option<Vec3>,
}

impl Limits {
    /// `None` for a crawler that may go anywhere.
    pub fn new(at: Vec3, senses: &mut Senses<impl World>) -> Option<Self> {
        let settings = senses.settings;
        let max_slope = if settings.stays_upright {
            settings.max_slope.min(STEEPEST_UPRIGHT)
        } else {
            settings.max_slope
        };
        let any_slope = max_slope >= PI - 1e-3;
        if any_slope && settings.collision_mask & !settings.climb_mask == 0 {
            return None;
        }
        let up = if any_slope { Vec3::ZERO } else { -senses.world.gravity(at).normalize_or_zero() };
        let least_rise = if up == Vec3::ZERO { -1.0 } else { max_slope.cos() - 1e-3 };
        let sky = Some(up).filter(|&up| settings.stays_upright && up != Vec3::ZERO);
        Some(Self { up, least_rise, sky })
    }

    pub fn allows(
        &self,
        normal: Vec3,
        surface: SurfaceId,
        senses: &mut Senses<impl World>,
    ) -> bool {
        self.allows_slope(normal) && climbable(surface, senses)
    }

    /// Whether the patch is something to stop at and not to roll onto.
    pub fn is_obstacle(
        &self,
        patch: &Patch<impl Tracking>,
        contact: &Contact,
        ball: &Ball,
        senses: &mut Senses<impl World>,
    ) -> bool {
        let rise = contact.normal.dot(ball.normal);
        if rise > UNDERFOOT {
            return false;
        }
        // A low edge, such as a stair's, counts as the gentlest face that it belongs to.
        let is_low = rise * ball.radius > ball.radius - senses.settings.ride_height;
        let mut faces =
            patch.planes.iter().filter(|plane| plane.height(contact.point) > -senses.skin);
        let gentle = self.allows_slope(contact.normal)
            || (is_low && faces.any(|face| self.allows_slope(face.normal)));
        !(gentle && climbable(patch.tracked.surface(), senses))
    }

    /// Turns a step aside from obstacles and from ledges that cannot be climbed down.
    pub fn restrain(
        &self,
        wanted: Vec3,
        ball: &Ball,
        surroundings: &Surroundings<impl Tracking>,
        senses: &mut Senses<impl World>,
    ) -> Vec3 {
        let mut step = wanted;
        let mut slid_along = Vec3::ZERO;
        for patch in &surroundings.patches {
            let contact = patch.contact(ball.centre + wanted, senses.skin);
            let away = if self.is_obstacle(patch, &contact, ball, senses) {
                (contact.distance < ball.radius).then_some(contact.normal)
            } else {
                self.ledge(patch, &contact, ball, senses)
            };
            let Some(away) =
                away.and_then(|away| away.reject_from_normalized(ball.normal).try_normalize())
            else {
                continue;
            };
            if step.dot(away) < 0.0 {
                step = step.reject_from_normalized(away);
                if step.dot(slid_along) < -1e-3 * wanted.length() {
                    return Vec3::ZERO;
                }
                slid_along = away;
            }
        }
        step
    }

    /// Catches what has no edge to stop at: ground that steepens or changes layer underfoot.
    pub fn forbids_move(
        &self,
        from: &Ball,
        to: &Ball,
        left: SurfaceId,
        surroundings: &Surroundings<impl Tracking>,
        senses: &mut Senses<impl World>,
    ) -> bool {
        let Some((ground, contact)) =
            surroundings.nearest(to.centre - to.normal * to.radius, senses.skin)
        else {
            return false;
        };
        let mut faces =
            ground.planes.iter().filter(|plane| plane.height(contact.point) > -senses.skin);
        let too_steep = !self.allows_slope(to.normal)
            && to.normal.dot(self.up) < from.normal.dot(self.up) - 1e-5
            && faces.all(|face| {
                !self.allows_slope(face.normal) || face.normal.dot(to.normal) > UNDERFOOT
            });
        too_steep || (!climbable(ground.tracked.surface(), senses) && climbable(left, senses))
    }

    /// The way back from the rim of a forbidden face, unless there is ground just beyond it.
    fn ledge(
        &self,
        patch: &Patch<impl Tracking>,
        contact: &Contact,
        ball: &Ball,
        senses: &mut Senses<impl World>,
    ) -> Option<Vec3> {
        if contact.distance > ball.radius + 4.0 * senses.skin {
            return None;
        }
        let height = senses.settings.ride_height;
        let at_rim = |plane: &&Plane| plane.height(contact.point) > -senses.skin;
        let face =
            patch.planes.iter().filter(at_rim).find(|plane| !self.allows_slope(plane.normal))?;
        let outward = face.normal.reject_from_normalized(self.up).try_normalize()?;
        let has_landing = [0.5, 1.5].into_iter().any(|beyond| {
            let over = contact.point + (outward * beyond + self.up) * height;
            let landing = senses.cast(over, over - self.up * (2.2 * height));
            landing.is_some_and(|hit| self.allows(hit.normal, hit.surface, senses))
        });
        (!has_landing).then_some(-face.normal)
    }

    pub fn allows_slope(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_rise
    }
}

pub(super) fn climbable(surface: SurfaceId, senses: &mut Senses<impl World>) -> bool {
    let settings = senses.settings;
    settings.collision_mask & !settings.climb_mask == 0
        || senses.world.surface_layers(surface) & settings.climb_mask != 0
}
