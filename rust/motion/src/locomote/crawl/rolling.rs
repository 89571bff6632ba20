//! Rolls the ball over the surroundings, and turns the creature to follow it.

use super::half_space::{Plane, nearest_behind};
use super::limits::Limits;
use super::patch::{Contact, Patch, SAME_FACE};
use super::senses::Senses;
use super::surroundings::{GENTLE, MAX_PATCHES};
use super::{Crawler, Footing};
use crate::base::math::{
    approach, decayed, floor, ramp, renormalize, rotation_by, transport, turn_between,
};
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::world::Tracking;
use crate::{Hit, Pose, World};
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

// Lengths here are in ride heights.
const LONGEST_STEP: f32 = 0.25;
/// Bounds the work of one tick, and so the speed: 64 ride heights a tick.
const MOST_STEPS: f32 = 256.0;
/// The farthest that a crawler goes unprobed, whatever its probe interval.
const LONGEST_COAST: f32 = 0.5;
/// How far it goes between probes on a single open plane.
const PLAIN_COAST: f32 = 0.22;
/// How far ahead of the ball gentle ground is looked at: past the next probe, by as much as the ball
/// touches a slope before its foot.
const SCOUTED: f32 = 0.5;
/// The nearest that the centre comes to anything known.
const TIGHTEST: f32 = 0.45;
/// Half the width of a body, and the sine of the steepest angle at which a wall is passed along.
const HALF_WIDTH: f32 = 0.6;
const GLANCING: f32 = 0.1;
const SMALLEST_RADIUS: f32 = 1.25;
/// The creature's up trails the ball's normal by about this distance, which irons out stairs.
const TURN_LAG: f32 = 0.5;
/// Radians per ride height travelled.
const SHARPEST_TURN: f32 = 1.1;
/// Trailing by more than this many radians, the creature slows down and rights itself.
const COMFORTABLE_LAG: f32 = 0.7;
/// Seconds between checks that the ground is still there, when nothing else calls for one.
pub(super) const QUIET_INTERVAL: f32 = 0.1;
/// The cosine beyond which a wall counts as facing the ball's ground, or its way.
const OPPOSED: f32 = 0.3;
/// The cosine of the lag behind the ball at which the creature waits for its body to turn.
const STALLING_LAG: f32 = 0.15;
/// The cosine of a change of course after which it feels ahead again.
const VEERED: f32 = 0.95;
/// The most that the centre is drawn back to its place: a share of a move, and ride heights a second.
const CORRECTION: (f32, f32) = (0.7, 6.0);
/// Ride heights kept from a solid: past a move, and ahead of the centre.
const MARGINS: (f32, f32) = (0.2, 0.3);
/// In radii of the ball.
const GLANCE_RANGE: f32 = 1.6;
/// For each ride height travelled: over calm ground, and elsewhere.
const GLANCES: (f32, f32) = (3.5, 32.0);
/// The cosines at which a face is overhead, and straight overhead.
const CEILING: (f32, f32) = (0.25, 0.95);
/// Half-lives of the body's lag, in seconds: after a landing, and otherwise. Then its top speed in rad/s.
const RIGHTING: (f32, f32, f32) = (0.04, 0.05, 4.0);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ball {
    pub centre: Vec3,
    pub radius: f32,
    /// Unit vector from the creature's centre to the ball's.
    pub normal: Vec3,
    /// The direction last felt ahead, and whether the way was open.
    felt: Vec3,
    open: bool,
    /// Metres and seconds since the last probe.
    pub coasted: f32,
    pub waited: f32,
    /// Counts the rays that look around, each of which takes a new direction.
    glances: u16,
    /// Set by a landing, until the creature stands upright.
    righting: bool,
}

impl Ball {
    pub fn new(creature: Vec3, normal: Vec3, height: f32) -> Self {
        let radius = SMALLEST_RADIUS * height;
        let centre = creature + normal * (radius - height);
        Self {
            centre,
            radius,
            normal,
            felt: Vec3::ZERO,
            open: true,
            coasted: 0.0,
            waited: 1e9,
            glances: 0,
            righting: true,
        }
    }

    pub fn shift(&mut self, movement: Pose) {
        self.centre = movement.point(self.centre);
        self.normal = (movement.rotation * self.normal).normalize();
        self.felt = (movement.rotation * self.felt).normalize_or_zero();
    }

    /// The nearest place to `creature` that is clear of the walls, whose normals point into them.
    /// The ball shrinks as far as it must to fit. If it still does not, it keeps to the ground and
    /// to what lies ahead, which is the way out.
    fn squeeze_among(
        &mut self,
        walls: &mut ArrayVec<Plane, MAX_PATCHES>,
        creature: Vec3,
        smallest: f32,
        skin: f32,
    ) -> Option<Vec3> {
        let seat = |walls: &[Plane], radius: f32| {
            nearest_behind(walls, creature, radius, 0.02 * skin)
                .filter(|seat| seat.distance_squared(creature) < radius * radius)
        };
        if let Some(seat) = seat(walls, self.radius) {
            return Some(seat);
        }
        let mut too_wide = std::mem::replace(&mut self.radius, smallest);
        if seat(walls, smallest).is_some() {
            for _ in 0..6 {
                let middle = 0.5 * (self.radius + too_wide);
                *(if seat(walls, middle).is_some() { &mut self.radius } else { &mut too_wide }) =
                    middle;
            }
            return seat(walls, self.radius);
        }
        walls.retain(|wall| {
            wall.normal.dot(self.normal) < -OPPOSED || wall.normal.dot(self.felt) > OPPOSED
        });
        seat(walls, smallest).or_else(|| {
            walls.retain(|wall| wall.normal.dot(self.normal) < -OPPOSED);
            seat(walls, smallest)
        })
    }

    /// Whether a patch is a jamb or a side wall that the creature's body will clear, and not ground to climb.
    fn passes<T: Tracking>(&self, patch: &Patch<T>, contact: &Contact, height: f32) -> bool {
        let aside = contact.normal.dot(self.normal.cross(self.felt)).abs() * contact.distance;
        let is_edge =
            || patch.planes.iter().all(|plane| plane.normal.dot(contact.normal) < SAME_FACE);
        contact.normal.dot(self.normal).abs() < OPPOSED
            && aside > HALF_WIDTH * height
            && (contact.normal.dot(self.felt) > -GLANCING || is_edge())
    }

    /// Whether a hit is on gentle ground that lies below the ball or rises without a step.
    fn rolls_onto(&self, hit: &Hit, skin: f32) -> bool {
        let offset = self.centre - hit.point;
        hit.normal.dot(self.normal) > GENTLE
            && offset.dot(self.normal).max(offset.dot(hit.normal)) > self.radius - skin
    }

    /// The next of an even spread of directions over the half of the ball that faces `ahead`.
    fn glance(&mut self, ahead: Vec3) -> Vec3 {
        self.glances = (self.glances + 1) % 1024;
        let spread = Vec2::new(0.754_877_7, 0.569_840_3) * f32::from(self.glances);
        let (rise, side) = (spread.x - floor(spread.x), (spread.y - floor(spread.y)) * 2.0 - 1.0);
        // Most go low, where ground is met first.
        let rise = 1.9 * rise * rise.sqrt() - 0.95;
        let level = ahead * (1.05 - side * side) + self.normal.cross(ahead) * side;
        level.normalize() * (1.0 - rise * rise).sqrt() + self.normal * rise
    }
}

impl<T: Tracking> Crawler<T> {
    /// Stands on ground just beneath the root, or else starts to fall.
    pub(super) fn take_hold(&mut self, senses: &mut Senses<impl World>) {
        let height = senses.settings.ride_height;
        let (centre, up) = (self.centre(height), self.pose.up());
        let Some(hit) = self.grope(centre, up, senses) else {
            return self.let_go();
        };
        let gap = (centre - hit.point).dot(hit.normal) / up.dot(hit.normal).max(0.5);
        let centre = centre + up * (height - gap).clamp(-height, height);
        self.place(centre, self.pose.rotation, height);
        self.attach(centre, hit.normal, senses);
        self.carrier = T::new(hit.surface, senses.world);
    }

    /// Feels for ground straight down, and then all round beneath.
    fn grope(&mut self, centre: Vec3, up: Vec3, senses: &mut Senses<impl World>) -> Option<Hit> {
        let length = 2.0 * senses.settings.ride_height;
        let (x, y) = up.any_orthonormal_pair();
        let asides = [Vec3::ZERO, x + 0.1 * y, y - 0.1 * x, -x - 0.1 * y, 0.1 * x - y];
        asides.into_iter().find_map(|aside| {
            self.surroundings.feel(
                centre,
                centre + (0.7 * aside - up).normalize() * length,
                centre,
                senses,
            )
        })
    }

    /// Starts rolling, with the largest ball that there is headroom for.
    pub(super) fn attach(&mut self, centre: Vec3, normal: Vec3, senses: &mut Senses<impl World>) {
        let (height, widest) = (senses.settings.ride_height, senses.settings.corner_radius);
        let mut ball = Ball::new(centre, normal, height);
        let roof = self.surroundings.feel(
            centre,
            centre + normal * (2.0 * widest - height),
            centre,
            senses,
        );
        if roof.is_none() {
            ball.radius = ball.radius.max(widest);
            ball.centre = centre + normal * (ball.radius - height);
        }
        self.footing = Footing::Attached(ball);
    }

    /// Covers `travel`, given in the creature's axes. Returns false if the ground is lost.
    pub(super) fn roll(
        &mut self,
        ball: &mut Ball,
        travel: Vec3,
        yaw: f32,
        delta: f32,
        senses: &mut Senses<impl World>,
    ) -> bool {
        let height = senses.settings.ride_height;
        let limits = Limits::new(ball.centre, senses);
        if let Some((limits, sky)) = limits.as_ref().and_then(|limits| Some((limits, limits.sky?)))
        {
            return self.tread(ball, self.pose.rotation * travel, (limits, sky), delta, senses);
        }
        let distance = travel.length().min(MOST_STEPS * LONGEST_STEP * height);
        let steps = (-floor(-distance / (LONGEST_STEP * height))).max(1.0);
        let (heading, length, delta) =
            (travel.normalize_or_zero(), distance / steps, delta / steps);
        let mut centre = self.centre(height);
        let mut covered = 0.0;
        for _ in 0..steps as u32 {
            let up = self.pose.up();
            let ahead = transport(self.pose.rotation * heading, up, ball.normal);
            let pace = ramp(STALLING_LAG, COMFORTABLE_LAG.cos(), up.dot(ball.normal));
            let Some(moved) =
                self.step(ball, centre, ahead * (length * pace), delta, limits.as_ref(), senses)
            else {
                self.place(centre, self.pose.rotation, height);
                return false;
            };
            let progress = moved.distance(centre).min(length);
            covered += progress + length * (1.0 - pace);
            centre = moved;
            self.turn_with(ball, progress / height + yaw.abs() / steps, delta);
        }
        self.blocked = covered < 0.5 * distance && distance > senses.skin;
        self.place(centre, self.pose.rotation, height);
        true
    }

    /// One swept sub-step. Returns the creature's new centre.
    fn step(
        &mut self,
        ball: &mut Ball,
        centre: Vec3,
        step: Vec3,
        delta: f32,
        limits: Option<&Limits>,
        senses: &mut Senses<impl World>,
    ) -> Option<Vec3> {
        let (height, skin) = (senses.settings.ride_height, senses.skin);
        let (ahead, mut length) = step.normalize_and_length();
        let moving = length > 1e-3 * skin;
        ball.waited += delta;
        ball.coasted += length;
        let is_gentle = ball.open && self.surroundings.is_gentle(ball.normal);
        let is_plain = is_gentle && self.surroundings.is_plain();
        let is_due = (moving && !is_plain)
            || ball.waited >= QUIET_INTERVAL
            || ball.coasted > PLAIN_COAST * height;
        let probing = (is_due && ball.waited >= senses.settings.probe_interval)
            || ball.coasted > LONGEST_COAST * height
            || (moving && ahead.dot(ball.felt) < VEERED);
        if probing {
            if moving {
                length = length.min(self.look_ahead(ball, centre, ahead, is_gentle, senses));
            }
            let scouts = moving && is_gentle && limits.is_none();
            let is_even = scouts && self.scout(ball, ahead, senses);
            if !is_even {
                self.surroundings.forget_engulfing(centre, senses);
                self.surroundings.confirm(
                    ball.centre + ahead * length,
                    1.05 * ball.radius + ball.coasted,
                    senses,
                );
            }
            // With a crease just ahead, the next probe is due at once.
            let is_wary = scouts && !is_even && senses.settings.probe_interval <= 0.0;
            (ball.waited, ball.coasted) = (if is_wary { QUIET_INTERVAL } else { 0.0 }, 0.0);
        }
        let mut step = if moving { ahead * length } else { Vec3::ZERO };
        if let Some(limits) = limits {
            step = limits.restrain(step, ball, &self.surroundings, senses);
        }

        let before = *ball;
        let wanted = centre + step;
        ball.centre += step;
        self.fit_radius(ball, length, senses);
        if !self.seat(ball, wanted, limits, senses) {
            // What it was passing may be all that is left to hold on to, and a ball that was drawn in
            // may be out of touch.
            self.climbs = true;
            let was_drawn_in = ball.radius < senses.settings.corner_radius - skin;
            ball.radius = ball.radius.max(senses.settings.corner_radius);
            if !(was_drawn_in && self.seat(ball, wanted, limits, senses)) {
                self.grope(centre, ball.normal, senses)?;
                self.seat(ball, wanted, limits, senses).then_some(())?;
            }
        }
        if limits.is_some_and(|limits| {
            limits.forbids_move(&before, ball, self.carrier.surface(), &self.surroundings, senses)
        }) {
            *ball = before;
            return Some(centre);
        }

        // Geometry that was noticed late is given way to gradually.
        let error = ball.centre - ball.normal * (ball.radius - height) - wanted;
        let correction =
            error.clamp_length_max(CORRECTION.0 * length + CORRECTION.1 * height * delta);
        let mut moved = wanted + correction;
        if !self.surroundings.is_plain() {
            let clear = |point: Vec3| self.surroundings.keep_clear(point, TIGHTEST * height, skin);
            // It does not enter a place that is too tight, but may leave one that has closed on it.
            moved = clear(moved)
                .unwrap_or_else(|| if clear(centre).is_some() { centre } else { moved });
        }
        let felt = ball.felt * (moved - centre).dot(ball.felt).max(0.0);
        if felt.distance_squared(moved - centre) > skin * skin {
            let margin = (moved - centre).normalize_or_zero() * (MARGINS.0 * height);
            if self.surroundings.feel(centre, moved + margin, ball.centre, senses).is_some() {
                moved = centre;
            }
        }
        self.choose_carrier(ball, senses);
        Some(moved)
    }

    /// Feels along the way and glances around it. Returns how far the centre can safely go.
    fn look_ahead(
        &mut self,
        ball: &mut Ball,
        centre: Vec3,
        ahead: Vec3,
        is_gentle: bool,
        senses: &mut Senses<impl World>,
    ) -> f32 {
        let (height, widest) = (senses.settings.ride_height, senses.settings.corner_radius);
        let range = GLANCE_RANGE * widest.max(ball.radius);
        let obstacle = self.surroundings.feel(centre, centre + ahead * range, ball.centre, senses);
        (ball.felt, ball.open) = (ahead, obstacle.is_none());
        let is_calm = is_gentle && self.surroundings.is_gentle(ball.normal);
        let per_height = if is_calm { GLANCES.0 } else { GLANCES.1 };
        // It is only ever more in a state that a much larger creature saved.
        let coasted = (ball.coasted / height).min(2.0 * (LONGEST_COAST + LONGEST_STEP));
        for _ in 0..-floor(-coasted * per_height) as u32 {
            let glance = ball.glance(ahead) * range;
            let hit = senses.cast(ball.centre, ball.centre + glance);
            if let Some(hit) = hit.filter(|hit| !(is_calm && ball.rolls_onto(hit, senses.skin))) {
                self.surroundings.remember(&hit, ball.centre, senses);
            }
        }
        obstacle
            .map_or(f32::INFINITY, |hit| (hit.point.distance(centre) - MARGINS.1 * height).max(0.0))
    }

    /// Looks at gentle ground a little ahead. If that is the face underfoot, nothing else is worth
    /// remembering, and this returns true.
    fn scout(&mut self, ball: &Ball, ahead: Vec3, senses: &mut Senses<impl World>) -> bool {
        let aim = ahead * (SCOUTED * senses.settings.ride_height) - ball.normal * ball.radius;
        let Some(hit) = senses.cast(ball.centre, ball.centre + aim * 1.2) else { return false };
        let gap = (ball.centre - hit.point).dot(hit.normal) - ball.radius;
        let is_even = hit.normal.dot(ball.normal) > SAME_FACE
            && gap.abs() < senses.skin
            && hit.surface == self.carrier.surface()
            && self.surroundings.is_gentle(ball.normal);
        if is_even {
            self.surroundings.patches.clear();
            self.surroundings.patches.push(Patch::new(&hit, senses));
        } else if gap > -senses.skin {
            // What falls away is part of the patch underfoot, and is found by confirming that.
            self.surroundings.remember(&hit, ball.centre, senses);
        }
        is_even
    }

    /// Ducks under what is overhead while the way is open, draws in past jambs, and grows back afterwards.
    fn fit_radius(&self, ball: &mut Ball, travelled: f32, senses: &Senses<impl World>) {
        let smallest = SMALLEST_RADIUS * senses.settings.ride_height;
        let mut radius = (ball.radius + 0.5 * travelled).min(senses.settings.corner_radius);
        if self.surroundings.patches.len() > 1 {
            for patch in &self.surroundings.patches {
                let contact = patch.contact(ball.centre, senses.skin);
                if !self.climbs && ball.passes(patch, &contact, senses.settings.ride_height) {
                    radius = radius.min(contact.distance - senses.skin);
                }
                let overhead = -contact.normal.dot(ball.normal);
                if overhead > CEILING.0 {
                    let fits = ball.radius
                        + (contact.distance - ball.radius - senses.skin) / (1.0 + overhead);
                    radius = radius.min(if ball.open && !self.climbs || overhead > CEILING.1 {
                        fits
                    } else {
                        fits.max(ball.radius)
                    });
                }
            }
        }
        let radius = radius.max(smallest);
        ball.centre += ball.normal * (radius - ball.radius);
        ball.radius = radius;
    }

    /// Puts the ball at the nearest place to `creature` where it overlaps nothing.
    /// Returns false if nothing is near enough to hold it.
    fn seat(
        &self,
        ball: &mut Ball,
        creature: Vec3,
        limits: Option<&Limits>,
        senses: &mut Senses<impl World>,
    ) -> bool {
        let (skin, smallest) = (senses.skin, SMALLEST_RADIUS * senses.settings.ride_height);
        if let [ground] = self.surroundings.patches.as_slice()
            && let [plane] = ground.planes.as_slice()
            && limits.is_none()
            && (skin..ball.radius).contains(&(ball.radius - plane.height(creature)))
        {
            ball.centre = creature + plane.normal * (ball.radius - plane.height(creature));
            ball.normal = plane.normal;
            return true;
        }
        let curved = self.surroundings.patches.iter().any(|patch| patch.planes.len() > 1);
        // An edge is replaced by its tangent plane, which has to be found again as the ball moves.
        for _ in 0..if curved { 3 } else { 1 } {
            let mut walls = ArrayVec::<Plane, MAX_PATCHES>::new();
            for patch in &self.surroundings.patches {
                let contact = patch.contact(ball.centre, skin);
                if (self.climbs || !ball.passes(patch, &contact, senses.settings.ride_height))
                    && !limits
                        .is_some_and(|limits| limits.is_obstacle(patch, &contact, ball, senses))
                {
                    walls.push(contact.wall());
                }
            }
            let seat = ball.squeeze_among(&mut walls, creature, smallest, skin);
            let Some(seat) = seat else { return true };
            let (normal, length) = (seat - creature).normalize_and_length();
            if length < skin {
                return false;
            }
            let is_settled = seat.distance_squared(ball.centre) < 0.01 * skin * skin;
            (ball.centre, ball.normal) = (seat, normal);
            if is_settled {
                break;
            }
        }
        true
    }

    /// Rides the touching surface that is most squarely underneath.
    fn choose_carrier(&mut self, ball: &Ball, senses: &Senses<impl World>) {
        if self
            .surroundings
            .patches
            .iter()
            .all(|patch| patch.tracked.surface() == self.carrier.surface())
        {
            return;
        }
        let underfoot = ball.centre - ball.normal * ball.radius;
        if let Some((patch, _)) = self.surroundings.nearest(underfoot, senses.skin) {
            self.carrier = patch.tracked;
        }
    }

    /// Turns up toward the ball's normal. It goes by `travelled`, in ride heights, and not by time,
    /// so a corner is the same curve at any speed and a creature that stops on it keeps still.
    fn turn_with(&mut self, ball: &mut Ball, travelled: f32, delta: f32) {
        let (axis, lag) = turn_between(self.pose.up(), ball.normal).normalize_and_length();
        ball.righting &= lag > 1e-3;
        if lag < 1e-5 {
            return;
        }
        let followed = (lag * decayed(travelled / TURN_LAG)).min(SHARPEST_TURN * travelled);
        let righted = if ball.righting {
            lag * approach(RIGHTING.0, delta)
        } else {
            ((lag - COMFORTABLE_LAG) * approach(RIGHTING.1, delta)).min(RIGHTING.2 * delta)
        };
        self.pose.rotation =
            renormalize(rotation_by(axis * followed.max(righted)) * self.pose.rotation);
    }
}

impl Plausible for Ball {
    fn is_plausible(&self) -> bool {
        self.radius > 0.0
            && self.normal.is_normalized()
            && plausible!(self.centre, self.radius, self.coasted, Unit(self.felt))
            && self.coasted >= 0.0
            && self.waited >= 0.0
    }
}
