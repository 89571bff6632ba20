//! Keeps a crawler off what is too steep or on the wrong layer.
//!
//! Such a patch is a wall that steps slide along, and so is a ledge with no ground beyond it.
//! Everything is in world space, and slopes are measured against gravity.

use super::ball::Ball;
use super::patch::{Patch, PatchContact};
use super::prober::Prober;
use super::surroundings::Surroundings;
use crate::world::Tracking;
use crate::{SurfaceId, World};
use glam::Vec3;
use std::f32::consts::PI;

struct Tuning {
    /// A contact whose normal has a larger dot product with the ball's is the ground underfoot.
    underfoot_cosine: f32,
    /// A ledge counts when it is within this many skins of the ball.
    ledge_range: f32,
    /// How far beyond a ledge ground is looked for first, in ride heights.
    near_landing_distance: f32,
    /// How far beyond a ledge ground is looked for next, in ride heights.
    far_landing_distance: f32,
    /// The length of those rays, in ride heights. They start one ride height above the ledge.
    landing_ray_length: f32,
}

const TUNING: Tuning = Tuning {
    underfoot_cosine: 0.95,
    ledge_range: 4.0,
    near_landing_distance: 0.5,
    far_landing_distance: 1.5,
    landing_ray_length: 2.2,
};

/// Where a crawler may go during one tick.
pub(super) struct TerrainLimits {
    /// Against gravity, or zero where nothing is too steep.
    up: Vec3,
    /// The cosine of the steepest slope.
    min_slope_cosine: f32,
    /// The up to keep, if the creature stays upright.
    pub fixed_up: Option<Vec3>,
}

impl TerrainLimits {
    /// `None` for a crawler that may go anywhere.
    pub fn new(position: Vec3, prober: &mut Prober<impl World>) -> Option<Self> {
        let settings = prober.settings;
        let max_slope = settings.steepest_slope();
        let climbs_any_slope = max_slope >= PI - 1e-3;
        if climbs_any_slope && settings.climbs_all_layers() {
            return None;
        }
        let up = if climbs_any_slope {
            Vec3::ZERO
        } else {
            -prober.world.gravity(position).normalize_or_zero()
        };
        let min_slope_cosine = if up == Vec3::ZERO { -1.0 } else { max_slope.cos() - 1e-3 };
        let fixed_up = (settings.stays_upright && up != Vec3::ZERO).then_some(up);
        Some(Self { up, min_slope_cosine, fixed_up })
    }

    /// Whether ground with this normal, on this surface, may be walked on.
    pub fn allows(
        &self,
        normal: Vec3,
        surface: SurfaceId,
        prober: &mut Prober<impl World>,
    ) -> bool {
        self.allows_slope(normal) && prober.is_climbable(surface)
    }

    /// Whether ground with this normal is level enough.
    pub fn allows_slope(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.min_slope_cosine
    }

    /// Whether the patch is something to stop at and not to roll onto.
    pub fn is_obstacle(
        &self,
        patch: &Patch<impl Tracking>,
        contact: &PatchContact,
        ball: &Ball,
        prober: &mut Prober<impl World>,
    ) -> bool {
        let cosine = contact.normal.dot(ball.normal);
        if cosine > TUNING.underfoot_cosine {
            return false;
        }
        // A low edge, such as a stair's, counts as the gentlest face that it belongs to.
        let is_low = cosine * ball.radius > ball.radius - prober.settings.ride_height;
        let mut faces = patch.faces_at(contact.point, prober.skin);
        let is_gentle = self.allows_slope(contact.normal)
            || (is_low && faces.any(|face| self.allows_slope(face.normal)));
        !(is_gentle && prober.is_climbable(patch.tracked.surface()))
    }

    /// Slides a step along obstacles and along ledges that cannot be climbed down. It stops in a
    /// corner between two.
    pub fn constrain_step(
        &self,
        wanted: Vec3,
        ball: &Ball,
        surroundings: &Surroundings<impl Tracking>,
        prober: &mut Prober<impl World>,
    ) -> Vec3 {
        let mut step = wanted;
        let mut last_normal = Vec3::ZERO;
        for patch in &surroundings.patches {
            let contact = patch.contact(ball.centre + wanted, prober.skin);
            let away = if self.is_obstacle(patch, &contact, ball, prober) {
                (contact.distance < ball.radius).then_some(contact.normal)
            } else {
                self.away_from_ledge(patch, &contact, ball, prober)
            };
            let Some(away) = away else { continue };
            let Some(normal) = away.reject_from_normalized(ball.normal).try_normalize() else {
                continue;
            };
            if step.dot(normal) < 0.0 {
                step = step.reject_from_normalized(normal);
                if step.dot(last_normal) < -1e-3 * wanted.length() {
                    return Vec3::ZERO;
                }
                last_normal = normal;
            }
        }
        step
    }

    /// Catches what has no edge to stop at: ground that steepens or changes layer underfoot.
    /// `carrier` is the surface that the move starts on.
    pub fn forbids_move(
        &self,
        from: &Ball,
        to: &Ball,
        carrier: SurfaceId,
        surroundings: &Surroundings<impl Tracking>,
        prober: &mut Prober<impl World>,
    ) -> bool {
        let Some((ground, contact)) = surroundings.nearest(to.bottom(), prober.skin) else {
            return false;
        };
        // Rounding the edge of a stair tilts the ball steeply too, but toward a gentle face.
        let is_too_steep = !self.allows_slope(to.normal)
            && to.normal.dot(self.up) < from.normal.dot(self.up) - 1e-5
            && ground.faces_at(contact.point, prober.skin).all(|face| {
                !self.allows_slope(face.normal)
                    || face.normal.dot(to.normal) > TUNING.underfoot_cosine
            });
        is_too_steep
            || (!prober.is_climbable(ground.tracked.surface()) && prober.is_climbable(carrier))
    }

    /// The direction back from the rim of a face that is too steep, unless there is ground just
    /// beyond it.
    fn away_from_ledge(
        &self,
        patch: &Patch<impl Tracking>,
        contact: &PatchContact,
        ball: &Ball,
        prober: &mut Prober<impl World>,
    ) -> Option<Vec3> {
        if contact.distance > ball.radius + TUNING.ledge_range * prober.skin {
            return None;
        }
        let height = prober.settings.ride_height;
        let mut faces = patch.faces_at(contact.point, prober.skin);
        let steep_face = faces.find(|face| !self.allows_slope(face.normal))?;
        let outward = steep_face.normal.reject_from_normalized(self.up).try_normalize()?;
        for distance in [TUNING.near_landing_distance, TUNING.far_landing_distance] {
            let above = contact.point + (outward * distance + self.up) * height;
            let below = above - self.up * (TUNING.landing_ray_length * height);
            if let Some(landing) = prober.cast(above, below)
                && self.allows(landing.normal, landing.surface, prober)
            {
                return None;
            }
        }
        Some(-steep_face.normal)
    }
}
