//! The ball that rolls over the ground, in world space. The creature's centre hangs inside it.

use super::half_space::{HalfSpace, nearest_behind};
use super::patch::{Patch, PatchContact, SAME_FACE_COSINE};
use super::surroundings::{GENTLE_COSINE, MAX_PATCHES};
use crate::base::math::floor;
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::{Hit, Transform};
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

/// The smallest that a ball shrinks to, in ride heights.
pub(super) const MIN_RADIUS: f32 = 1.25;
/// Seconds between checks that the ground is still there, when nothing else calls for one.
pub(super) const IDLE_PROBE_INTERVAL: f32 = 0.1;
/// A time since the last probe that makes the next one due at any interval, in seconds.
const NEVER_PROBED: f32 = 1e9;

struct Tuning {
    /// The cosine beyond which a wall counts as the ball's ground, or as lying ahead of it.
    facing_cosine: f32,
    /// Half the width of a body, in ride heights.
    half_width: f32,
    /// The sine of the steepest angle at which a wall is passed along and not climbed.
    glancing_sine: f32,
    /// The steps of bisection that find the largest radius that fits.
    radius_bisections: usize,
    /// The number of scan directions, after which they repeat.
    scan_period: u16,
    /// The step of the R2 low-discrepancy sequence, which spreads the scan directions.
    scan_step: Vec2,
    /// The sine of the steepest scan direction, up or down.
    max_scan_sine: f32,
    /// The forward component of a scan direction, before the sideways one is taken from it. Being
    /// over 1, it keeps every direction a little ahead.
    scan_forward: f32,
}

const TUNING: Tuning = Tuning {
    facing_cosine: 0.3,
    half_width: 0.6,
    glancing_sine: 0.1,
    radius_bisections: 6,
    scan_period: 1024,
    scan_step: Vec2::new(0.754_877_7, 0.569_840_3),
    max_scan_sine: 0.95,
    scan_forward: 1.05,
};

/// The state of a crawler that is on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ball {
    pub centre: Vec3,
    /// In metres.
    pub radius: f32,
    /// Unit vector from the creature's centre to the ball's.
    pub normal: Vec3,
    /// The direction last probed ahead, or zero before the first probe.
    pub probed_direction: Vec3,
    /// Whether that probe hit nothing.
    pub is_clear_ahead: bool,
    /// In metres.
    pub distance_since_probe: f32,
    /// In seconds.
    pub time_since_probe: f32,
    /// Counts the rays that scan around, each of which takes a new direction.
    pub scan_count: u16,
    /// Set by a landing, until the creature stands upright.
    pub is_righting: bool,
}

impl Ball {
    /// The smallest ball for a creature whose centre is `height` above ground with this normal.
    pub fn new(creature_centre: Vec3, normal: Vec3, height: f32) -> Self {
        let radius = MIN_RADIUS * height;
        Self {
            centre: creature_centre + normal * (radius - height),
            radius,
            normal,
            probed_direction: Vec3::ZERO,
            is_clear_ahead: true,
            distance_since_probe: 0.0,
            time_since_probe: NEVER_PROBED,
            scan_count: 0,
            is_righting: true,
        }
    }

    /// Moves it rigidly.
    pub fn shift(&mut self, movement: Transform) {
        self.centre = movement.point(self.centre);
        self.normal = (movement.rotation * self.normal).normalize();
        self.probed_direction = (movement.rotation * self.probed_direction).normalize_or_zero();
    }

    /// The point of the ball that is under the creature.
    #[inline]
    pub fn bottom(&self) -> Vec3 {
        self.centre - self.normal * self.radius
    }

    /// The nearest centre to the creature's that is clear of the walls, whose normals point into
    /// them. The ball shrinks as far as it must to fit. If it still does not, it ignores all but
    /// the ground and what lies ahead, and then all but the ground.
    pub fn fit_among(
        &mut self,
        walls: &mut ArrayVec<HalfSpace, MAX_PATCHES>,
        creature_centre: Vec3,
        min_radius: f32,
        skin: f32,
    ) -> Option<Vec3> {
        let fit = |walls: &[HalfSpace], radius: f32| {
            let centre = nearest_behind(walls, creature_centre, radius, skin)?;
            (centre.distance_squared(creature_centre) < radius * radius).then_some(centre)
        };
        if let Some(centre) = fit(walls, self.radius) {
            return Some(centre);
        }

        let mut too_large = self.radius;
        self.radius = min_radius;
        if fit(walls, min_radius).is_some() {
            for _ in 0..TUNING.radius_bisections {
                let middle = 0.5 * (self.radius + too_large);
                if fit(walls, middle).is_some() {
                    self.radius = middle;
                } else {
                    too_large = middle;
                }
            }
            return fit(walls, self.radius);
        }

        let is_ground = |wall: &HalfSpace| wall.normal.dot(self.normal) < -TUNING.facing_cosine;
        let is_ahead =
            |wall: &HalfSpace| wall.normal.dot(self.probed_direction) > TUNING.facing_cosine;
        walls.retain(|wall| is_ground(wall) || is_ahead(wall));
        if let Some(centre) = fit(walls, min_radius) {
            return Some(centre);
        }
        walls.retain(|wall| is_ground(wall));
        fit(walls, min_radius)
    }

    /// Whether a patch is a door jamb or a side wall that the creature's body will clear, and not
    /// ground to climb. `height` is the ride height.
    pub fn passes_beside<T>(&self, patch: &Patch<T>, contact: &PatchContact, height: f32) -> bool {
        let side = self.normal.cross(self.probed_direction);
        let side_distance = contact.normal.dot(side).abs() * contact.distance;
        let is_edge =
            || patch.planes.iter().all(|plane| plane.normal.dot(contact.normal) < SAME_FACE_COSINE);
        contact.normal.dot(self.normal).abs() < TUNING.facing_cosine
            && side_distance > TUNING.half_width * height
            && (contact.normal.dot(self.probed_direction) > -TUNING.glancing_sine || is_edge())
    }

    /// Whether a hit is on gentle ground that lies below the ball or rises without a step.
    pub fn rolls_onto(&self, hit: &Hit, skin: f32) -> bool {
        let offset = self.centre - hit.point;
        hit.normal.dot(self.normal) > GENTLE_COSINE
            && offset.dot(self.normal).max(offset.dot(hit.normal)) > self.radius - skin
    }

    /// The next of an even spread of directions over the half of the ball that faces `ahead`.
    pub fn next_scan_direction(&mut self, ahead: Vec3) -> Vec3 {
        self.scan_count = (self.scan_count + 1) % TUNING.scan_period;
        let sample = TUNING.scan_step * f32::from(self.scan_count);
        let vertical = sample.x - floor(sample.x);
        let side = (sample.y - floor(sample.y)) * 2.0 - 1.0;
        // Most go low, where ground is met first.
        let sine = 2.0 * TUNING.max_scan_sine * vertical * vertical.sqrt() - TUNING.max_scan_sine;
        let level = ahead * (TUNING.scan_forward - side * side) + self.normal.cross(ahead) * side;
        level.normalize() * (1.0 - sine * sine).sqrt() + self.normal * sine
    }
}

impl Plausible for Ball {
    fn is_plausible(&self) -> bool {
        self.radius > 0.0
            && self.normal.is_normalized()
            && plausible!(self.centre, self.radius, self.distance_since_probe)
            && plausible!(Unit(self.probed_direction))
            && self.distance_since_probe >= 0.0
            && self.time_since_probe >= 0.0
    }
}
