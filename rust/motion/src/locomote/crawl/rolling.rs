//! Rolls the ball over the surroundings, and rotates the creature to follow it.
//!
//! Each sub-step moves the creature's centre, seats the ball at the nearest place where it overlaps
//! no patch, and hangs the centre from it again. The centre only moves along rays that were found
//! clear, so it cannot tunnel. Positions are in world space, in metres.

use super::ball::{Ball, MIN_RADIUS};
use super::half_space::HalfSpace;
use super::limits::TerrainLimits;
use super::prober::Prober;
use super::probing::MAX_STEP_LENGTH;
use super::surroundings::MAX_PATCHES;
use super::{Crawler, Support};
use crate::base::math::{
    approach, decayed, floor, ramp, renormalize, rotation_by, scaled_axis_between, transport,
};
use crate::world::Tracking;
use crate::{Hit, World};
use arrayvec::ArrayVec;
use glam::Vec3;

struct Tuning {
    /// The length of the rays that search for ground, in ride heights.
    ground_search_length: f32,
    /// The tangent of the angle by which all but the first of them lean out.
    ground_search_spread: f32,
    /// The tangent of the angle by which they are twisted off the axes.
    ground_search_twist: f32,
    /// Ground that leans more than this cosine counts as leaning this much, for a placed creature.
    min_placement_cosine: f32,
    /// Bounds the work of one tick, and so the speed: 64 ride heights a tick.
    max_steps: f32,
    /// The nearest that the centre comes to any patch, in ride heights.
    min_clearance: f32,
    /// How far past its end a move must be clear, in ride heights.
    move_margin: f32,
    /// The most that the centre is drawn back to its place in the ball, as a fraction of a step.
    correction_per_step: f32,
    /// What is added to that, in ride heights a second.
    correction_speed: f32,
    /// How much the ball's radius grows back for each metre travelled, in metres.
    regrowth_rate: f32,
    /// The cosine at which a face counts as overhead.
    overhead_cosine: f32,
    /// The cosine at which it counts as straight overhead.
    ceiling_cosine: f32,
    /// The most times that the ball is seated in a step, when it touches an edge.
    edge_iterations: usize,
    /// A ball that moves less than this is seated, in skins squared.
    seated_distance_squared: f32,
    /// The creature's up lags the ball's normal by about this many ride heights, which smooths stairs.
    lag_distance: f32,
    /// The most that it rotates to follow, in radians for each ride height travelled.
    max_curvature: f32,
    /// With more lag than this many radians, the creature slows down and rights itself.
    comfortable_lag: f32,
    /// The cosine of the lag at which it stops, and waits for its body to rotate.
    stalling_lag_cosine: f32,
    /// The half-life of the lag after a landing, in seconds.
    landing_half_life: f32,
    /// The half-life of lag beyond the comfortable one, in seconds.
    righting_half_life: f32,
    /// The fastest that such lag is removed, in rad/s.
    max_righting_speed: f32,
}

const TUNING: Tuning = Tuning {
    ground_search_length: 2.0,
    ground_search_spread: 0.7,
    ground_search_twist: 0.1,
    min_placement_cosine: 0.5,
    max_steps: 256.0,
    min_clearance: 0.45,
    move_margin: 0.2,
    correction_per_step: 0.7,
    correction_speed: 6.0,
    regrowth_rate: 0.5,
    overhead_cosine: 0.25,
    ceiling_cosine: 0.95,
    edge_iterations: 3,
    seated_distance_squared: 0.01,
    lag_distance: 0.5,
    max_curvature: 1.1,
    comfortable_lag: 0.7,
    stalling_lag_cosine: 0.15,
    landing_half_life: 0.04,
    righting_half_life: 0.05,
    max_righting_speed: 4.0,
};

impl<T: Tracking> Crawler<T> {
    /// Stands on ground just beneath the root, or else starts to fall.
    pub(super) fn snap_to_ground(&mut self, prober: &mut Prober<impl World>) {
        let height = prober.settings.ride_height;
        let centre = self.centre(height);
        let up = self.pose.up();
        let Some(hit) = self.search_for_ground(centre, up, prober) else {
            self.let_go();
            return;
        };
        let cosine = up.dot(hit.normal).max(TUNING.min_placement_cosine);
        let gap = (centre - hit.point).dot(hit.normal) / cosine;
        let centre = centre + up * (height - gap).clamp(-height, height);
        self.place(centre, self.pose.rotation, height);
        self.attach(centre, hit.normal, prober);
        self.carrier = T::new(hit.surface, prober.world);
    }

    /// Probes for ground straight down, and then all round beneath.
    fn search_for_ground(
        &mut self,
        centre: Vec3,
        up: Vec3,
        prober: &mut Prober<impl World>,
    ) -> Option<Hit> {
        let length = TUNING.ground_search_length * prober.settings.ride_height;
        let twist = TUNING.ground_search_twist;
        let (x, y) = up.any_orthonormal_pair();
        let sides = [Vec3::ZERO, x + twist * y, y - twist * x, -x - twist * y, twist * x - y];
        sides.into_iter().find_map(|side| {
            let direction = (TUNING.ground_search_spread * side - up).normalize();
            self.surroundings.probe(centre, centre + direction * length, centre, prober)
        })
    }

    /// Starts rolling, with a full-sized ball if there is headroom, and otherwise the smallest.
    pub(super) fn attach(&mut self, centre: Vec3, normal: Vec3, prober: &mut Prober<impl World>) {
        let height = prober.settings.ride_height;
        let full_radius = prober.settings.corner_radius;
        let mut ball = Ball::new(centre, normal, height);
        let top = centre + normal * (2.0 * full_radius - height);
        let ceiling = self.surroundings.probe(centre, top, centre, prober);
        if ceiling.is_none() {
            ball.radius = ball.radius.max(full_radius);
            ball.centre = centre + normal * (ball.radius - height);
        }
        self.support = Support::Attached(ball);
    }

    /// Covers `travel`, given in the creature's axes, in a tick in which it turns by `yaw` radians.
    /// Returns false if the ground is lost.
    pub(super) fn roll(
        &mut self,
        ball: &mut Ball,
        travel: Vec3,
        yaw: f32,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) -> bool {
        let height = prober.settings.ride_height;
        let limits = TerrainLimits::new(ball.centre, prober);
        if let Some(limits) = &limits
            && let Some(up) = limits.fixed_up
        {
            return self.walk_upright(ball, self.pose.rotation * travel, limits, up, delta, prober);
        }
        let distance = travel.length().min(TUNING.max_steps * MAX_STEP_LENGTH * height);
        // This rounds up.
        let step_count = (-floor(-distance / (MAX_STEP_LENGTH * height))).max(1.0);
        let heading = travel.normalize_or_zero();
        let step_length = distance / step_count;
        let step_time = delta / step_count;
        let mut centre = self.centre(height);
        let mut covered = 0.0;
        for _ in 0..step_count as u32 {
            let up = self.pose.up();
            let ahead = transport(self.pose.rotation * heading, up, ball.normal);
            let lag_cosine = up.dot(ball.normal);
            let pace = ramp(TUNING.stalling_lag_cosine, TUNING.comfortable_lag.cos(), lag_cosine);
            let step = ahead * (step_length * pace);
            let Some(moved) =
                self.roll_step(ball, centre, step, step_time, limits.as_ref(), prober)
            else {
                self.place(centre, self.pose.rotation, height);
                return false;
            };
            let progress = moved.distance(centre).min(step_length);
            // Waiting for the body to rotate does not count as being blocked.
            covered += progress + step_length * (1.0 - pace);
            centre = moved;
            self.align_with_ball(ball, progress / height + yaw.abs() / step_count, step_time);
        }
        self.blocked = covered < 0.5 * distance && distance > prober.skin;
        self.place(centre, self.pose.rotation, height);
        true
    }

    /// One swept sub-step. Returns the creature's new centre, or `None` if the ground is lost.
    fn roll_step(
        &mut self,
        ball: &mut Ball,
        centre: Vec3,
        step: Vec3,
        delta: f32,
        limits: Option<&TerrainLimits>,
        prober: &mut Prober<impl World>,
    ) -> Option<Vec3> {
        let height = prober.settings.ride_height;
        ball.time_since_probe += delta;
        let (mut step, length) = self.probe_step(ball, centre, step, limits.is_some(), prober);
        if let Some(limits) = limits {
            step = limits.constrain_step(step, ball, &self.surroundings, prober);
        }

        let before = *ball;
        let wanted = centre + step;
        ball.centre += step;
        self.fit_radius(ball, length, prober);
        let is_seated = self.seat_ball(ball, wanted, limits, prober)
            || self.regain_ground(ball, centre, wanted, limits, prober);
        if !is_seated {
            return None;
        }
        if let Some(limits) = limits
            && limits.forbids_move(&before, ball, self.carrier(), &self.surroundings, prober)
        {
            *ball = before;
            return Some(centre);
        }

        // Geometry that was found late pushes the centre away gradually.
        let error = ball.centre - ball.normal * (ball.radius - height) - wanted;
        let max_correction =
            TUNING.correction_per_step * length + TUNING.correction_speed * height * delta;
        let corrected = wanted + error.clamp_length_max(max_correction);
        let moved = self.sweep_centre(ball, centre, corrected, prober);
        self.choose_carrier(ball, prober.skin);
        Some(moved)
    }

    /// Tries harder to seat a ball that touches nothing, as the creature's centre goes from
    /// `centre` to `wanted`. Returns false if there is no ground to be found.
    fn regain_ground(
        &mut self,
        ball: &mut Ball,
        centre: Vec3,
        wanted: Vec3,
        limits: Option<&TerrainLimits>,
        prober: &mut Prober<impl World>,
    ) -> bool {
        // A wall that it was passing may be all that is left to hold on to.
        self.climbs = true;
        // A ball that has shrunk may reach the ground again at its full size.
        let full_radius = prober.settings.corner_radius;
        let had_shrunk = ball.radius < full_radius - prober.skin;
        ball.radius = ball.radius.max(full_radius);
        if had_shrunk && self.seat_ball(ball, wanted, limits, prober) {
            return true;
        }
        self.search_for_ground(centre, ball.normal, prober).is_some()
            && self.seat_ball(ball, wanted, limits, prober)
    }

    /// Where the creature's centre ends up, if it keeps clear of solids between `from` and `to`.
    #[inline]
    fn sweep_centre(
        &mut self,
        ball: &Ball,
        from: Vec3,
        mut to: Vec3,
        prober: &mut Prober<impl World>,
    ) -> Vec3 {
        let height = prober.settings.ride_height;
        let skin = prober.skin;
        if !self.surroundings.is_single_plane() {
            let clearance = TUNING.min_clearance * height;
            // It does not enter a place that is too tight, but may leave one that has closed on it.
            if let Some(clear) = self.surroundings.nearest_clear_point(to, clearance, skin) {
                to = clear;
            } else if self.surroundings.nearest_clear_point(from, clearance, skin).is_some() {
                to = from;
            }
        }
        // A move that strays from the ray that was cast ahead needs a ray of its own.
        let offset = to - from;
        let along_ray = ball.probed_direction * offset.dot(ball.probed_direction).max(0.0);
        if along_ray.distance_squared(offset) > skin * skin {
            let margin = offset.normalize_or_zero() * (TUNING.move_margin * height);
            if self.surroundings.probe(from, to + margin, ball.centre, prober).is_some() {
                return from;
            }
        }
        to
    }

    /// Shrinks the ball to duck under what is overhead, if it is clear ahead, and to pass between
    /// door jambs. It grows back afterwards. `travelled` is in metres.
    fn fit_radius(&self, ball: &mut Ball, travelled: f32, prober: &Prober<impl World>) {
        let height = prober.settings.ride_height;
        let skin = prober.skin;
        let regrown = ball.radius + TUNING.regrowth_rate * travelled;
        let mut radius = regrown.min(prober.settings.corner_radius);
        if self.surroundings.patches.len() > 1 {
            for patch in &self.surroundings.patches {
                let contact = patch.contact(ball.centre, skin);
                if !self.climbs && ball.passes_beside(patch, &contact, height) {
                    radius = radius.min(contact.distance - skin);
                }
                let overhead = -contact.normal.dot(ball.normal);
                if overhead > TUNING.overhead_cosine {
                    let headroom = contact.distance - ball.radius - skin;
                    let fitting = ball.radius + headroom / (1.0 + overhead);
                    let ducks =
                        (ball.is_clear_ahead && !self.climbs) || overhead > TUNING.ceiling_cosine;
                    let limit = if ducks { fitting } else { fitting.max(ball.radius) };
                    radius = radius.min(limit);
                }
            }
        }
        let radius = radius.max(MIN_RADIUS * height);
        ball.centre += ball.normal * (radius - ball.radius);
        ball.radius = radius;
    }

    /// Puts the ball at the nearest place to the creature's centre where it overlaps nothing.
    /// Returns false if nothing is near enough to hold it.
    fn seat_ball(
        &self,
        ball: &mut Ball,
        creature_centre: Vec3,
        limits: Option<&TerrainLimits>,
        prober: &mut Prober<impl World>,
    ) -> bool {
        let height = prober.settings.ride_height;
        let skin = prober.skin;
        // A single plane is the usual case, and needs no search.
        if let [ground] = self.surroundings.patches.as_slice()
            && let [plane] = ground.planes.as_slice()
            && limits.is_none()
        {
            let lift = ball.radius - plane.height(creature_centre);
            if (skin..ball.radius).contains(&lift) {
                ball.centre = creature_centre + plane.normal * lift;
                ball.normal = plane.normal;
                return true;
            }
        }

        // An edge is replaced by its tangent plane, which has to be recomputed as the ball moves.
        let has_edges = self.surroundings.patches.iter().any(|patch| patch.planes.len() > 1);
        let iterations = if has_edges { TUNING.edge_iterations } else { 1 };
        for _ in 0..iterations {
            let mut walls = ArrayVec::<HalfSpace, MAX_PATCHES>::new();
            for patch in &self.surroundings.patches {
                let contact = patch.contact(ball.centre, skin);
                if !self.climbs && ball.passes_beside(patch, &contact, height) {
                    continue;
                }
                if limits.is_some_and(|limits| limits.is_obstacle(patch, &contact, ball, prober)) {
                    continue;
                }
                walls.push(contact.wall());
            }
            let seat = ball.fit_among(&mut walls, creature_centre, MIN_RADIUS * height, skin);
            // A ball that fits nowhere stays where it is.
            let Some(seat) = seat else { return true };
            let (normal, lift) = (seat - creature_centre).normalize_and_length();
            if lift < skin {
                return false;
            }
            let is_seated =
                seat.distance_squared(ball.centre) < TUNING.seated_distance_squared * skin * skin;
            ball.centre = seat;
            ball.normal = normal;
            if is_seated {
                break;
            }
        }
        true
    }

    /// Rides the touching surface that is most squarely underneath.
    fn choose_carrier(&mut self, ball: &Ball, skin: f32) {
        let carrier = self.carrier();
        if self.surroundings.patches.iter().all(|patch| patch.tracked.surface() == carrier) {
            return;
        }
        if let Some((patch, _)) = self.surroundings.nearest(ball.bottom(), skin) {
            self.carrier = patch.tracked;
        }
    }

    /// Rotates the creature's up toward the ball's normal. It goes by `travelled`, in ride heights,
    /// and not by time, so a corner is the same curve at any speed and a creature that stops on it
    /// keeps still.
    fn align_with_ball(&mut self, ball: &mut Ball, travelled: f32, delta: f32) {
        let (axis, lag) = scaled_axis_between(self.pose.up(), ball.normal).normalize_and_length();
        ball.is_righting &= lag > 1e-3;
        if lag < 1e-5 {
            return;
        }
        let by_distance =
            (lag * decayed(travelled / TUNING.lag_distance)).min(TUNING.max_curvature * travelled);
        let by_time = if ball.is_righting {
            lag * approach(TUNING.landing_half_life, delta)
        } else {
            let excess = lag - TUNING.comfortable_lag;
            (excess * approach(TUNING.righting_half_life, delta))
                .min(TUNING.max_righting_speed * delta)
        };
        let rotation = rotation_by(axis * by_distance.max(by_time));
        self.pose.rotation = renormalize(rotation * self.pose.rotation);
    }
}
