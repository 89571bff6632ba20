//! Decides when a rolling crawler casts rays, and where.
//!
//! Rays are most of a crawler's cost. So it probes in every step only among obstacles, and on one
//! open plane it trusts its patches for a short distance.

use super::Crawler;
use super::ball::{Ball, IDLE_PROBE_INTERVAL};
use super::patch::{Patch, SAME_FACE_COSINE};
use super::prober::Prober;
use crate::World;
use crate::base::math::floor;
use crate::world::Tracking;
use glam::Vec3;

/// The longest sub-step of a rolling crawler, in ride heights.
pub(super) const MAX_STEP_LENGTH: f32 = 0.25;

struct Tuning {
    /// The farthest that a crawler goes unprobed, whatever its probe interval, in ride heights.
    max_probe_spacing: f32,
    /// How far it goes between probes on a single open plane, in ride heights.
    plane_probe_spacing: f32,
    /// The cosine of a change of course after which it probes again.
    course_change_cosine: f32,
    /// Patches within this many radii of the ball are confirmed.
    confirm_range: f32,
    /// The length of the rays that look ahead and scan around, in radii of the ball.
    scan_range: f32,
    /// Scan rays for each ride height travelled over gentle ground.
    gentle_scan_rate: f32,
    /// Scan rays for each ride height travelled elsewhere.
    rough_scan_rate: f32,
    /// How far the centre stops short of a solid ahead, in ride heights.
    obstacle_margin: f32,
    /// How far ahead of the ball gentle ground is checked, in ride heights. That is past the next
    /// probe, by as much as the ball touches a slope before its foot.
    ground_lookahead: f32,
    /// The length of that ray, as a multiple of the distance to where the ground is expected.
    ground_ray_factor: f32,
}

const TUNING: Tuning = Tuning {
    max_probe_spacing: 0.5,
    plane_probe_spacing: 0.22,
    course_change_cosine: 0.95,
    confirm_range: 1.05,
    scan_range: 1.6,
    gentle_scan_rate: 3.5,
    rough_scan_rate: 32.0,
    obstacle_margin: 0.3,
    ground_lookahead: 0.5,
    ground_ray_factor: 1.2,
};

impl<T: Tracking> Crawler<T> {
    /// Updates the surroundings if a probe is due. Returns as much of `step` as is safe to take
    /// from `centre`, and its length. The ball's time since the last probe must be up to date.
    #[inline]
    pub(super) fn probe_step(
        &mut self,
        ball: &mut Ball,
        centre: Vec3,
        step: Vec3,
        has_limits: bool,
        prober: &mut Prober<impl World>,
    ) -> (Vec3, f32) {
        let height = prober.settings.ride_height;
        let interval = prober.settings.probe_interval;
        let (ahead, mut length) = step.normalize_and_length();
        let is_moving = length > 1e-3 * prober.skin;
        ball.distance_since_probe += length;

        let is_gentle = ball.is_clear_ahead && self.surroundings.is_gentle(ball.normal);
        let is_open_plane = is_gentle && self.surroundings.is_single_plane();
        let wants_probe = (is_moving && !is_open_plane)
            || ball.time_since_probe >= IDLE_PROBE_INTERVAL
            || ball.distance_since_probe > TUNING.plane_probe_spacing * height;
        let is_due = (wants_probe && ball.time_since_probe >= interval)
            || ball.distance_since_probe > TUNING.max_probe_spacing * height
            || (is_moving && ahead.dot(ball.probed_direction) < TUNING.course_change_cosine);

        if is_due {
            if is_moving {
                length = length.min(self.look_ahead(ball, centre, ahead, is_gentle, prober));
            }
            let checks_ground = is_moving && is_gentle && !has_limits;
            let is_flat = checks_ground && self.probe_ground_ahead(ball, ahead, prober);
            if !is_flat {
                let range = TUNING.confirm_range * ball.radius + ball.distance_since_probe;
                self.surroundings.forget_containing(centre, prober.skin);
                self.surroundings.confirm(ball.centre + ahead * length, range, prober);
            }
            // With a crease just ahead, the next probe is due at once.
            let probes_again = checks_ground && !is_flat && interval <= 0.0;
            ball.time_since_probe = if probes_again { IDLE_PROBE_INTERVAL } else { 0.0 };
            ball.distance_since_probe = 0.0;
        }
        let step = if is_moving { ahead * length } else { Vec3::ZERO };
        (step, length)
    }

    /// Probes straight ahead and scans around. Returns how far the centre can safely go.
    fn look_ahead(
        &mut self,
        ball: &mut Ball,
        centre: Vec3,
        ahead: Vec3,
        was_gentle: bool,
        prober: &mut Prober<impl World>,
    ) -> f32 {
        let height = prober.settings.ride_height;
        let range = TUNING.scan_range * prober.settings.corner_radius.max(ball.radius);
        let obstacle = self.surroundings.probe(centre, centre + ahead * range, ball.centre, prober);
        ball.probed_direction = ahead;
        ball.is_clear_ahead = obstacle.is_none();

        let is_gentle = was_gentle && self.surroundings.is_gentle(ball.normal);
        let scan_rate = if is_gentle { TUNING.gentle_scan_rate } else { TUNING.rough_scan_rate };
        // Only a state that a much larger creature saved can exceed this limit.
        let max_travelled = 2.0 * (TUNING.max_probe_spacing + MAX_STEP_LENGTH);
        let travelled = (ball.distance_since_probe / height).min(max_travelled);
        // This rounds up.
        let ray_count = -floor(-travelled * scan_rate) as u32;
        for _ in 0..ray_count {
            let ray = ball.next_scan_direction(ahead) * range;
            if let Some(hit) = prober.cast(ball.centre, ball.centre + ray)
                && !(is_gentle && ball.rolls_onto(&hit, prober.skin))
            {
                self.surroundings.remember(&hit, ball.centre, prober);
            }
        }

        let Some(obstacle) = obstacle else { return f32::INFINITY };
        (obstacle.point.distance(centre) - TUNING.obstacle_margin * height).max(0.0)
    }

    /// Probes gentle ground a little ahead. If that is the face underfoot, it replaces all other
    /// patches, and this returns true.
    fn probe_ground_ahead(
        &mut self,
        ball: &Ball,
        ahead: Vec3,
        prober: &mut Prober<impl World>,
    ) -> bool {
        let lookahead = TUNING.ground_lookahead * prober.settings.ride_height;
        let to_ground = ahead * lookahead - ball.normal * ball.radius;
        let end = ball.centre + to_ground * TUNING.ground_ray_factor;
        let Some(hit) = prober.cast(ball.centre, end) else { return false };
        let gap = (ball.centre - hit.point).dot(hit.normal) - ball.radius;
        let is_flat = hit.normal.dot(ball.normal) > SAME_FACE_COSINE
            && gap.abs() < prober.skin
            && hit.surface == self.carrier.surface()
            && self.surroundings.is_gentle(ball.normal);
        if is_flat {
            self.surroundings.patches.clear();
            self.surroundings.patches.push(Patch::new(&hit, prober));
        } else if gap > -prober.skin {
            // Ground that falls away is part of the patch underfoot, and confirming that finds it.
            self.surroundings.remember(&hit, ball.centre, prober);
        }
        is_flat
    }
}
