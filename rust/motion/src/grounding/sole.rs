//! One foot: where the ground is under it, and holding it there.

use super::place::Place;
use super::{GroundSettings, GroundedLeg, Stand};
use crate::math::{eased, rotation_by, turn_between};
use crate::world::{Change, Tracked};
use crate::{Bones, Hit, Pose, World};
use glam::Vec3;

/// A foot plants below the first of these heights above the clip's ground, in L, and lifts above
/// the second.
const CONTACT: (f32, f32) = (0.035, 0.06);
/// Seconds ahead that a swinging foot looks, so that it has risen by the time it meets a stair.
const FORESIGHT: f32 = 0.1;
/// Heel and tip reach past ankle and toe by these shares of the distance between those.
const OVERHANG: (f32, f32) = (0.25, 0.35);
/// The fastest that a foot is brought down over an edge, in L/s, besides the body's own speed.
const FASTEST_DROP: f32 = 2.0;

/// What the body asks of its feet, in world space.
pub(super) struct Carriage {
    /// How far from the clip's place a swinging foot should be carried, in L.
    pub uphill: Vec3,
    /// How the pelvis was moved in the last frame.
    pub movement: Pose,
    /// Seconds since that frame.
    pub delta: f32,
}

/// The point of a planted foot that bears its weight.
#[derive(Clone, Copy, Debug)]
struct Lock {
    tracked: Tracked,
    on: Hit,
    /// Where that point is held, and which it is: 0 for the ankle, 1 for the toe.
    point: Vec3,
    pivot: usize,
}

/// All in world space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sole {
    lock: Option<Lock>,
    /// How far the foot is held from where the clip has it, across the ground.
    slip: Vec3,
    tilt: Vec3,
    /// The height of the ground that the foot goes by, along up.
    level: f32,
    /// The clip's ankle and toe, and the model's origin, in the last frame.
    last: Option<[Vec3; 3]>,
    /// The surface last seen beneath. Speeds are measured against it.
    beneath: Tracked,
    velocity: Vec3,
    body_velocity: Vec3,
    /// Where the ankle was put in the last frame.
    placed: Vec3,
    /// Where ankle and toe were put, if they were low enough to plant.
    low_at: Option<[Vec3; 2]>,
}

impl Sole {
    pub fn planted_on(&self) -> Option<Hit> {
        self.lock.map(|lock| lock.on)
    }

    pub fn fit(
        &mut self,
        leg: &GroundedLeg,
        stand: &Stand,
        settings: &GroundSettings,
        carriage: &Carriage,
        world: &mut impl World,
        bones: &impl Bones,
    ) -> Place {
        let (up, origin, delta) = (stand.model.up(), stand.model.position, carriage.delta);
        let in_world =
            |pose: Pose| stand.skeleton * Pose { position: pose.position * stand.scale, ..pose };
        let clip = in_world(bones.pose(leg.limb.joints[2]));
        let (hip, length) = leg.limb.extent(bones);
        let (hip, length) = (stand.skeleton.point(hip * stand.scale), length * stand.scale);
        let (toe, toe_height) =
            leg.toe.map_or((clip.position, leg.ankle_height), |(bone, height)| {
                (in_world(bones.pose(bone)).position, height)
            });
        let (points, heights) = (
            [clip.position, toe],
            [leg.ankle_height, toe_height].map(|height| height * stand.scale),
        );
        let lifts = [0, 1].map(|index| (points[index] - origin).dot(up) - heights[index]);
        let lift = lifts[0].min(lifts[1]).max(0.0);
        if self.last.is_some_and(|last| last[2].distance(origin) > 3.0 * length) {
            *self = Self::default();
        }
        self.ride(up, world);
        let is_first = self.last.is_none();
        let share = if is_first { 1.0 } else { eased(0.5 * settings.half_life, delta) };

        // The toe takes over as the heel comes up.
        let pivot = usize::from(lifts[0] > lifts[1] + 0.01 * length);
        let is_down =
            self.is_down([points[0], points[1], origin], pivot, lift / length, length, up, delta)
                && !stand.is_airborne;
        let tilted = |tilt: Vec3| {
            let under = clip.position - up * heights[0];
            points.map(|point| Pose::about(under, rotation_by(tilt)).point(point))
        };
        let mut posed = tilted(self.tilt);
        // Past the lock's distance the foot is dragged along, which is smoother than letting go.
        let slip_to = |lock: &Lock, posed: &[Vec3; 2]| {
            (lock.point - posed[lock.pivot])
                .reject_from_normalized(up)
                .clamp_length_max(settings.lock_distance * length)
        };
        self.lock.take_if(|_| !is_down);
        self.slip = self
            .lock
            .map_or(self.slip.lerp(carriage.uphill * length, eased(0.06, delta)), |lock| {
                slip_to(&lock, &posed)
            });

        let longest = (0.985 * length).max(hip.distance(clip.position));
        if self.lock.is_none() && !is_first {
            // A step that the leg could not reach is shortened, which spares the pelvis a lurch.
            let ankle = posed[0] + self.slip + up * (self.level - origin.dot(up));
            let offset = ankle - carriage.movement.point(hip);
            let (below, beside) = (offset.dot(up), offset.reject_from_normalized(up));
            let room = (longest * longest - below * below).max(0.06 * longest * longest).sqrt();
            let excess = beside - beside.clamp_length_max(room);
            self.slip -= excess * eased(0.01, delta);
        }

        let reach = up * (settings.step_height * length);
        let mut ground_under = |point: Vec3| {
            let base = point - up * (point - origin).dot(up);
            world.cast_ray(base + reach, base - reach, settings.mask)
        };
        let ahead = (self.velocity * FORESIGHT).clamp_length_max(0.5 * length);
        let span = posed[1] - posed[0];
        let (heel, tip) = (posed[0] - span * OVERHANG.0, posed[1] + span * OVERHANG.1);
        let hits = [heel, tip, posed[0], posed[1]].map(|point| ground_under(point + self.slip));
        let foreseen = (!is_down).then(|| ground_under(tip + ahead + self.slip)).flatten();
        let bearing = hits[2 + pivot].or(hits[pivot]).or(hits[1 - pivot]);
        let is_gentle = |hit: &Hit| hit.normal.dot(up) >= settings.max_slope.cos() - 1e-3;
        let slope =
            bearing.filter(is_gentle).map_or(Vec3::ZERO, |hit| turn_between(up, hit.normal));
        self.tilt += (slope - self.tilt) * share;
        posed = tilted(self.tilt);
        if let Some(lock) = &self.lock {
            self.slip = slip_to(lock, &posed);
        }

        // Each point keeps the height over the real ground that it has over the clip's.
        let needed = |index: usize, hit: &Hit| {
            let normal = if is_gentle(hit) { hit.normal } else { up };
            (heights[index] + lift - (posed[index] + self.slip - hit.point).dot(normal))
                / normal.dot(up).max(0.1)
        };
        let rise = (0..4)
            .filter_map(|index| Some(needed(index % 2, hits[index].as_ref()?)))
            .reduce(f32::max);
        let coming = foreseen.map_or(f32::MIN, |hit| needed(1, &hit) - lift);
        let floor = origin.dot(up);
        // A slope is followed at once. Only edges are smoothed.
        let moved =
            posed[0] + self.slip - std::mem::replace(&mut self.placed, posed[0] + self.slip);
        if let Some(hit) = bearing.filter(is_gentle).filter(|_| !is_first) {
            self.level -=
                moved.reject_from_normalized(up).dot(hit.normal) / hit.normal.dot(up).max(0.1);
        }
        let goal = floor + rise.map_or(0.0, |rise| rise.max(coming));
        let dropped = self.level - (FASTEST_DROP * length + self.body_velocity.length()) * delta;
        self.level += (goal - self.level) * share;
        if let Some(rise) = rise {
            self.level = self.level.min((goal + 2.0 * lift).max(dropped)).max(floor + rise - lift);
        }

        if let Some(on) = bearing {
            self.beneath = Tracked::new(on.surface, world);
            if is_down
                && (delta > 0.0 || is_first)
                && self.lock.is_none_or(|lock| lock.pivot != pivot)
            {
                // A foot that was low in the last frame has been on the ground since then.
                if let Some(was) = self.low_at.filter(|_| self.lock.is_none()) {
                    self.slip = (was[pivot] - posed[pivot]).reject_from_normalized(up);
                }
                self.lock = Some(Lock {
                    tracked: self.beneath,
                    on,
                    point: posed[pivot] + self.slip,
                    pivot,
                });
            }
        } else {
            self.lock = None;
        }
        self.low_at = (lift < CONTACT.0 * length).then(|| posed.map(|point| point + self.slip));
        let ankle = Pose {
            rotation: rotation_by(self.tilt) * clip.rotation,
            position: posed[0] + self.slip + up * (self.level - floor),
        };
        let leeway =
            if self.lock.is_some() { 0.0 } else { 4.0 * (lift - CONTACT.0 * length).max(0.0) };

        Place {
            clip,
            ankle,
            hip,
            reach: longest,
            rise: self.level - floor,
            has_ground: bearing.is_some(),
            leeway,
            length,
            pace: self.body_velocity / length,
            toe: (pivot == 1).then(|| ankle.position + posed[1] - posed[0]),
        }
    }

    /// Goes along with whatever it stands on or is above.
    fn ride(&mut self, up: Vec3, world: &mut impl World) {
        if let (Change::Moved(movement), Some(last)) = (self.beneath.update(world), &mut self.last)
        {
            self.level += (movement.point(last[0]) - last[0]).dot(up);
            *last = last.map(|point| movement.point(point));
            self.placed = movement.point(self.placed);
            self.low_at = self.low_at.map(|points| points.map(|point| movement.point(point)));
        }
        self.lock = self.lock.and_then(|mut lock| match lock.tracked.update(world) {
            Change::Still => Some(lock),
            Change::Moved(movement) => Some(Lock { point: movement.point(lock.point), ..lock }),
            Change::Gone => None,
        });
    }

    /// A foot is down while it is low and slow. One that swings low outruns the body.
    fn is_down(
        &mut self,
        now: [Vec3; 3],
        pivot: usize,
        lift: f32,
        length: f32,
        up: Vec3,
        delta: f32,
    ) -> bool {
        let is_locked = self.lock.is_some();
        let Some(last) = self.last.replace(now) else { return lift < CONTACT.0 };
        if delta <= 0.0 {
            return is_locked;
        }
        let velocity = |index: usize| (now[index] - last[index]).reject_from_normalized(up) / delta;
        (self.velocity, self.body_velocity) = (velocity(pivot), velocity(2));
        let (highest, fastest) = if is_locked { (CONTACT.1, 1.1) } else { (CONTACT.0, 0.8) };
        lift < highest
            && self.velocity.length() < fastest * (self.body_velocity.length() + 0.4 * length)
    }
}
