//! One foot: where the ground is under it, and holding it there.

use super::place::Place;
use super::{GroundSettings, Stand};
use crate::base::math::{eased, rotation_by, turn_between};
use crate::rig::GroundedLeg;
use crate::world::{Change, Contact, Tracked};
use crate::{Bones, Hit, Pose, World};
use glam::Vec3;

// Lengths are in L.
/// A foot plants below the first of these heights above the clip's ground, and lifts above the second.
const CONTACT: (f32, f32) = (0.035, 0.06);
/// It also plants below the first of these shares of the body's speed, and lifts above the second.
const SLOW: (f32, f32) = (0.8, 1.1);
/// Added to the body's speed for that, in L/s, so that a standing body's feet are slow.
const IDLE_SPEED: f32 = 0.4;
/// The toe takes the weight once the heel is this much farther off the ground.
const HEEL_OFF: f32 = 0.01;
/// Seconds ahead that a swinging foot looks, so that it has risen by the time it meets a stair, and
/// the farthest.
const FORESIGHT: (f32, f32) = (0.1, 0.5);
/// Heel and tip reach past ankle and toe by these shares of the distance between those.
const OVERHANG: (f32, f32) = (0.25, 0.35);
/// The fastest that a foot is brought down over an edge, in L/s, besides the body's own speed.
const FASTEST_DROP: f32 = 2.0;
/// A model that has moved this far in a frame has been teleported.
const TELEPORT: f32 = 3.0;
/// The most of its length that a leg spans, unless the clip has it straighter.
const STRETCH: f32 = 0.985;
/// The least room across the ground that a step is left with, as a share of the reach, squared.
const SHORTEST_STEP: f32 = 0.06;
/// Seconds in which a swinging foot gives up half its offset, and half of what is out of reach.
const SWING_HALF_LIVES: (f32, f32) = (0.06, 0.01);
/// How far out of reach a foot may be left, for each unit that it is off the ground.
const LEEWAY: f32 = 4.0;
/// The least cosine of a slope that a height is worked out on.
const STEEPEST: f32 = 0.1;

const ANKLE: usize = 0;
const TOE: usize = 1;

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
    /// The ground that it landed on. Its wanted place is where the point is held.
    contact: Contact<Tracked>,
    /// Which point that is.
    pivot: usize,
}

/// One foot as the clip has it in this frame, in world space.
struct ClipFoot<'a> {
    settings: &'a GroundSettings,
    delta: f32,
    /// The model's up and origin.
    up: Vec3,
    origin: Vec3,
    ankle: Pose,
    hip: Vec3,
    length: f32,
    /// Ankle and toe, and their heights in the rest pose.
    points: [Vec3; 2],
    heights: [f32; 2],
    /// How far the foot is off the clip's ground, and which point is lowest.
    lift: f32,
    pivot: usize,
}

/// What rays have found under heel, tip, ankle and toe, and where the foot is heading.
struct Footing {
    hits: [Option<Hit>; 4],
    foreseen: Option<Hit>,
    /// The one that it stands on.
    bearing: Option<Hit>,
}

impl<'a> ClipFoot<'a> {
    fn read(
        leg: &GroundedLeg,
        stand: &Stand,
        settings: &'a GroundSettings,
        delta: f32,
        bones: &impl Bones,
    ) -> Self {
        let (up, origin) = (stand.model.up(), stand.model.position);
        let in_world =
            |pose: Pose| stand.skeleton * Pose { position: pose.position * stand.scale, ..pose };
        let ankle = in_world(bones.pose(leg.limb.joints[2]));
        let (hip, length) = leg.limb.extent(bones);
        let (hip, length) = (stand.skeleton.point(hip * stand.scale), length * stand.scale);
        let (toe, toe_height) =
            leg.toe.map_or((ankle.position, leg.ankle_height), |(bone, height)| {
                (in_world(bones.pose(bone)).position, height)
            });
        let points = [ankle.position, toe];
        let heights = [leg.ankle_height, toe_height].map(|height| height * stand.scale);
        let lifts = [ANKLE, TOE].map(|index| (points[index] - origin).dot(up) - heights[index]);
        let lift = lifts[ANKLE].min(lifts[TOE]).max(0.0);
        let pivot = if lifts[ANKLE] > lifts[TOE] + HEEL_OFF * length { TOE } else { ANKLE };
        Self { settings, delta, up, origin, ankle, hip, length, points, heights, lift, pivot }
    }

    /// Ankle and toe, with the sole turned by `tilt`.
    fn tilted(&self, tilt: Vec3) -> [Vec3; 2] {
        let under = self.ankle.position - self.up * self.heights[ANKLE];
        self.points.map(|point| Pose::about(under, rotation_by(tilt)).point(point))
    }

    /// Past the lock's distance the foot is dragged along, which is smoother than letting go.
    fn offset_to(&self, lock: &Lock, posed: &[Vec3; 2]) -> Vec3 {
        (lock.contact.wanted() - posed[lock.pivot])
            .reject_from_normalized(self.up)
            .clamp_length_max(self.settings.lock_distance * self.length)
    }

    fn reach(&self) -> f32 {
        (STRETCH * self.length).max(self.hip.distance(self.ankle.position))
    }

    fn is_gentle(&self, hit: &Hit) -> bool {
        hit.normal.dot(self.up) >= self.settings.max_slope.cos() - 1e-3
    }

    /// How far `point` must rise, to keep the height over `hit` that it has over the clip's ground.
    fn rise_over(&self, index: usize, point: Vec3, hit: &Hit) -> f32 {
        let normal = if self.is_gentle(hit) { hit.normal } else { self.up };
        (self.heights[index] + self.lift - (point - hit.point).dot(normal))
            / normal.dot(self.up).max(STEEPEST)
    }
}

/// All in world space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sole {
    lock: Option<Lock>,
    /// How far the foot is held from where the clip has it, across the ground.
    offset: Vec3,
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
        self.lock.map(|lock| lock.contact.hit())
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
        let foot = ClipFoot::read(leg, stand, settings, carriage.delta, bones);
        self.ride(foot.up, world);
        if self.last.is_some_and(|last| last[2].distance(foot.origin) > TELEPORT * foot.length) {
            *self = Self::default();
        }
        let is_first = self.last.is_none();
        let share = if is_first { 1.0 } else { eased(0.5 * settings.half_life, foot.delta) };
        let is_down = self.is_down(&foot) && !stand.is_airborne;
        self.lock.take_if(|_| !is_down);
        self.steer(&foot, carriage, is_first);

        let footing = self.probe(&foot, is_down, world);
        let slope = footing.bearing.filter(|hit| foot.is_gentle(hit));
        self.tilt +=
            (slope.map_or(Vec3::ZERO, |hit| turn_between(foot.up, hit.normal)) - self.tilt) * share;
        let posed = foot.tilted(self.tilt);
        if let Some(lock) = &self.lock {
            self.offset = foot.offset_to(lock, &posed);
        }
        self.follow_level(&foot, &posed, &footing, slope.filter(|_| !is_first), share);
        let may_plant = is_down && (foot.delta > 0.0 || is_first);
        self.plant(&foot, &posed, footing.bearing, may_plant, world);
        self.place(&foot, &posed, footing.bearing.is_some())
    }

    /// Holds a planted foot on its lock, and carries a swinging one uphill and within reach.
    fn steer(&mut self, foot: &ClipFoot, carriage: &Carriage, is_first: bool) {
        let (posed, up) = (foot.tilted(self.tilt), foot.up);
        if let Some(lock) = &self.lock {
            self.offset = foot.offset_to(lock, &posed);
            return;
        }
        self.offset =
            self.offset.lerp(carriage.uphill * foot.length, eased(SWING_HALF_LIVES.0, foot.delta));
        if !is_first {
            // A step that the leg could not reach is shortened, which spares the pelvis a lurch.
            let ankle = posed[ANKLE] + self.offset + up * (self.level - foot.origin.dot(up));
            let leg = ankle - carriage.movement.point(foot.hip);
            let (below, beside, squared) =
                (leg.dot(up), leg.reject_from_normalized(up), foot.reach().powi(2));
            let room = (squared - below * below).max(SHORTEST_STEP * squared).sqrt();
            self.offset -=
                (beside - beside.clamp_length_max(room)) * eased(SWING_HALF_LIVES.1, foot.delta);
        }
    }

    fn probe(&self, foot: &ClipFoot, is_down: bool, world: &mut impl World) -> Footing {
        let reach = foot.up * (foot.settings.step_height * foot.length);
        let mut ground_under = |point: Vec3| {
            let point = point + self.offset;
            let base = point - foot.up * (point - foot.origin).dot(foot.up);
            world.cast_ray(base + reach, base - reach, foot.settings.mask)
        };
        let [ankle, toe] = foot.tilted(self.tilt);
        let (heel, tip) = (ankle - (toe - ankle) * OVERHANG.0, toe + (toe - ankle) * OVERHANG.1);
        let hits = [heel, tip, ankle, toe].map(&mut ground_under);
        let ahead = (self.velocity * FORESIGHT.0).clamp_length_max(FORESIGHT.1 * foot.length);
        Footing {
            hits,
            foreseen: (!is_down).then(|| ground_under(tip + ahead)).flatten(),
            bearing: hits[2 + foot.pivot].or(hits[foot.pivot]).or(hits[1 - foot.pivot]),
        }
    }

    /// A `slope` is followed at once. Only edges are smoothed, by `share`.
    fn follow_level(
        &mut self,
        foot: &ClipFoot,
        posed: &[Vec3; 2],
        footing: &Footing,
        slope: Option<Hit>,
        share: f32,
    ) {
        let (up, floor, points) =
            (foot.up, foot.origin.dot(foot.up), posed.map(|point| point + self.offset));
        let needed = |index: usize, hit: &Hit| foot.rise_over(index, points[index], hit);
        let rises = footing
            .hits
            .iter()
            .enumerate()
            .filter_map(|(at, hit)| Some(needed(at % 2, hit.as_ref()?)));
        let rise = rises.reduce(f32::max);
        let coming = footing.foreseen.map_or(f32::MIN, |hit| needed(TOE, &hit) - foot.lift);
        let moved = points[ANKLE] - std::mem::replace(&mut self.placed, points[ANKLE]);
        if let Some(Hit { normal, .. }) = slope {
            self.level -=
                moved.reject_from_normalized(up).dot(normal) / normal.dot(up).max(STEEPEST);
        }
        let goal = floor + rise.map_or(0.0, |rise| rise.max(coming));
        let dropped =
            self.level - (FASTEST_DROP * foot.length + self.body_velocity.length()) * foot.delta;
        self.level += (goal - self.level) * share;
        if let Some(rise) = rise {
            self.level =
                self.level.min((goal + 2.0 * foot.lift).max(dropped)).max(floor + rise - foot.lift);
        }
    }

    fn plant(
        &mut self,
        foot: &ClipFoot,
        posed: &[Vec3; 2],
        bearing: Option<Hit>,
        may_plant: bool,
        world: &mut impl World,
    ) {
        let pivot = foot.pivot;
        if let Some(on) = bearing {
            self.beneath = Tracked::new(on.surface, world);
            if may_plant && self.lock.is_none_or(|lock| lock.pivot != pivot) {
                // A foot that was low in the last frame has been on the ground since then.
                if let Some(was) = self.low_at.filter(|_| self.lock.is_none()) {
                    self.offset = (was[pivot] - posed[pivot]).reject_from_normalized(foot.up);
                }
                let contact =
                    Contact::on(self.beneath, on.point, on.normal, posed[pivot] + self.offset);
                self.lock = Some(Lock { contact, pivot });
            }
        } else {
            self.lock = None;
        }
        self.low_at =
            (foot.lift < CONTACT.0 * foot.length).then(|| posed.map(|point| point + self.offset));
    }

    fn place(&self, foot: &ClipFoot, posed: &[Vec3; 2], has_ground: bool) -> Place {
        let rise = self.level - foot.origin.dot(foot.up);
        let position = posed[ANKLE] + self.offset + foot.up * rise;
        let off_ground = (foot.lift - CONTACT.0 * foot.length).max(0.0);
        Place {
            clip: foot.ankle,
            ankle: Pose { rotation: rotation_by(self.tilt) * foot.ankle.rotation, position },
            hip: foot.hip,
            reach: foot.reach(),
            rise,
            has_ground,
            leeway: if self.lock.is_some() { 0.0 } else { LEEWAY * off_ground },
            length: foot.length,
            pace: self.body_velocity / foot.length,
            toe: (foot.pivot == TOE).then(|| position + posed[TOE] - posed[ANKLE]),
        }
    }

    /// Goes along with whatever it stands on or is above.
    fn ride(&mut self, up: Vec3, world: &mut impl World) {
        if let (Change::Moved(movement), Some(last)) = (self.beneath.update(world), &mut self.last)
        {
            self.level += (movement.point(last[ANKLE]) - last[ANKLE]).dot(up);
            *last = last.map(|point| movement.point(point));
            self.placed = movement.point(self.placed);
            self.low_at = self.low_at.map(|points| points.map(|point| movement.point(point)));
        }
        self.lock.take_if(|lock| !lock.contact.follow(world));
    }

    /// A foot is down while it is low and slow. One that swings low outruns the body.
    fn is_down(&mut self, foot: &ClipFoot) -> bool {
        let (is_locked, lift) = (self.lock.is_some(), foot.lift / foot.length);
        let now = [foot.points[ANKLE], foot.points[TOE], foot.origin];
        let Some(last) = self.last.replace(now) else { return lift < CONTACT.0 };
        if foot.delta <= 0.0 {
            return is_locked;
        }
        let velocity =
            |index: usize| (now[index] - last[index]).reject_from_normalized(foot.up) / foot.delta;
        (self.velocity, self.body_velocity) = (velocity(foot.pivot), velocity(2));
        let (highest, fastest) = if is_locked { (CONTACT.1, SLOW.1) } else { (CONTACT.0, SLOW.0) };
        lift < highest
            && self.velocity.length()
                < fastest * (self.body_velocity.length() + IDLE_SPEED * foot.length)
    }
}
