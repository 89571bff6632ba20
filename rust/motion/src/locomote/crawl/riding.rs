//! Moves a crawler along with what it stands on, and with whatever else moves its root.
//!
//! The surface that it stands on is its carrier. Other creatures that it touches are its peers.
//! Everything is in world space.

use super::ball::Ball;
use super::prober::{Prober, RELATIVE_EPSILON};
use super::{Crawler, Support};
use crate::base::math::{renormalize, rotation_by, scaled_axis_between};
use crate::world::{Change, Tracking, is_origin_shift};
use crate::{SurfaceId, Transform, World};
use glam::Vec3;

struct Tuning {
    /// A root that is moved by under a ride height and tilted within this cosine has been nudged.
    /// Any larger move is a teleport.
    nudge_cosine: f32,
    /// How near to another solid a carrier may take the creature's centre, in ride heights.
    scrape_margin: f32,
    /// How fast a standing crawler is shoved aside by its peers, in ride heights a second.
    shove_speed: f32,
    /// The fastest that it tips over among its peers, in rad/s.
    max_tipping_speed: f32,
}

const TUNING: Tuning =
    Tuning { nudge_cosine: 0.9, scrape_margin: 0.5, shove_speed: 2.0, max_tipping_speed: 6.0 };

impl<T: Tracking> Crawler<T> {
    /// Follows the carrier, and any outside move that has left the root at `placed`. Returns how
    /// far the carrier has moved the creature's centre.
    pub(super) fn ride(
        &mut self,
        placed: Transform,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) -> Vec3 {
        if !T::MOVES && placed == self.pose {
            return Vec3::ZERO;
        }
        let height = prober.settings.ride_height;
        let last_pose = self.pose;
        let start = self.centre(height);
        self.surroundings.follow(prober.world);
        if let Change::Moved(movement) = self.carrier.update(prober.world) {
            let carried = movement.point(start) - start;
            let root_offset = placed.position - last_pose.position;
            if is_origin_shift(carried, root_offset, self.velocity, delta) {
                self.shift(movement);
                return self.ride(placed, delta, prober);
            }
            if placed == last_pose && is_origin_shift(carried, carried, self.velocity, delta) {
                // The carrier has been teleported, and has not passed what lies between.
                self.shift(movement);
                return Vec3::ZERO;
            }
            if !self.try_scrape_off(carried, prober) {
                self.shift(movement);
            }
        }

        let carried = self.centre(height) - start;
        let epsilon = 1e-4 * height + RELATIVE_EPSILON * placed.position.abs().max_element();
        let is_placed_at = |pose: &Transform| {
            pose.position.distance_squared(placed.position) <= epsilon * epsilon
                && (pose.rotation.conjugate() * placed.rotation).xyz().length_squared() < 1e-10
        };
        if is_placed_at(&last_pose) || is_placed_at(&self.pose) {
            return carried;
        }
        let is_nudge = placed.position.distance(last_pose.position) < height
            && placed.up().dot(last_pose.up()) > TUNING.nudge_cosine;
        if !is_nudge {
            self.teleport(placed);
            return Vec3::ZERO;
        }
        // It is measured from the last pose, so that it adds to the carrier's movement.
        self.shift(placed.since(&last_pose));
        carried
    }

    /// Limits how far a creature among its peers has moved and tipped since the start of the tick.
    ///
    /// In a heap, each creature amplifies the motion of those below like a lever. So it moves no
    /// faster than they and it can walk, and slips on them otherwise.
    #[inline]
    pub(super) fn resist_peers(
        &mut self,
        last_centre: Vec3,
        last_up: Vec3,
        last_carrier: SurfaceId,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) {
        let height = prober.settings.ride_height;
        let nearby = self.surroundings.patches.iter().map(|patch| patch.tracked.surface());
        let surfaces = nearby.chain([last_carrier]);
        let speeds = surfaces.filter_map(|surface| prober.world.peer_speed(surface, height));
        let Some(peer_speed) = speeds.reduce(f32::max) else { return };

        let tipped = scaled_axis_between(last_up, self.pose.up());
        let allowed_tip = tipped.clamp_length_max(TUNING.max_tipping_speed * delta);
        let rotation = renormalize(rotation_by(allowed_tip - tipped) * self.pose.rotation);
        self.place(self.centre(height), rotation, height);

        let moved = self.centre(height) - last_centre;
        let own_speed = self.walking_speed(height).max(TUNING.shove_speed * height);
        let allowed_move = moved.clamp_length_max((peer_speed + own_speed) * delta);
        self.shift(Transform { position: allowed_move - moved, ..Transform::IDENTITY });
    }

    /// If being moved by `carried` would take the creature into another solid, this attaches it to
    /// that solid instead, and returns true.
    fn try_scrape_off(&mut self, carried: Vec3, prober: &mut Prober<impl World>) -> bool {
        let height = prober.settings.ride_height;
        let centre = self.centre(height);
        let carrier = self.carrier();
        let mut solid_along = |movement: Vec3| {
            let end =
                centre + movement + movement.try_normalize()? * (TUNING.scrape_margin * height);
            let hit = prober.cast(centre, end).filter(|hit| hit.surface != carrier)?;
            Some((hit, end))
        };
        // A lift that also moves sideways presses the creature's back on what it is not heading for.
        let up = self.pose.up();
        let rise = up * carried.dot(up).max(0.0);
        let Some((hit, end)) = solid_along(carried).or_else(|| solid_along(rise)) else {
            return false;
        };
        self.surroundings.patches.clear();
        self.surroundings.probe(centre, end, centre, prober);
        self.support = Support::Attached(Ball::new(centre, hit.normal, height));
        self.carrier = T::new(hit.surface, prober.world);
        true
    }
}
