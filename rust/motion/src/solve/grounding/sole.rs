//! One foot: where the ground is under it, and holding it there. Lengths are in L.

use super::clip::{ANKLE, ClipFoot, STEEPEST, TOE};
use super::footing::{Footing, ground_under, tip_of};
use super::place::Place;
use super::shuffle::{self, Shuffle};
use super::stairs::Tread;
use crate::base::math::{eased, rotation_by, turn_between};
use crate::world::{Change, Contact, Tracked, Tracking};
use crate::{Hit, Pose, World};
use glam::{Quat, Vec3};

/// A foot plants below the first of these heights above the clip's ground, and lifts above the second.
pub(super) const CONTACT: (f32, f32) = (0.035, 0.06);
/// It also plants below the first of these shares of the body's speed, and lifts above the second.
const SLOW: (f32, f32) = (0.8, 1.1);
/// Added to the body's speed for that, in L/s, so that a standing body's feet are slow.
const IDLE_SPEED: f32 = 0.4;
/// Seconds ahead that a swinging foot looks, so that it has risen by the time it meets a stair, and
/// the farthest.
const FORESIGHT: (f32, f32) = (0.1, 0.5);
/// The fastest that a foot is brought down over an edge, in L/s, besides the body's own speed.
const FASTEST_DROP: f32 = 2.0;
/// The least room across the ground that a step is left with, as a share of the reach, squared.
const SHORTEST_STEP: f32 = 0.06;
/// Seconds in which a swinging foot gives up half its offset, half of what is out of reach, and half
/// of the way to its tread.
const SWING_HALF_LIVES: (f32, f32, f32) = (0.06, 0.01, 0.015);
/// How far out of reach a foot may be left, for each unit that it is off the ground.
const LEEWAY: f32 = 4.0;
/// The most that a planted foot is twisted against the clip, in radians.
const MOST_TWIST: f32 = 0.9;
/// A planted foot looks at its ground again after this many seconds, or once it has moved this far.
const FRESH: (f32, f32) = (0.1, 0.02);

/// What the body asks of one foot, in world space.
pub(super) struct Carriage {
    /// How far from the clip's place a swinging foot should be carried, in L.
    pub uphill: Vec3,
    /// How the pelvis was moved in the last frame.
    pub movement: Pose,
    /// The body's velocity over the ground, and its turn to the left in rad/s.
    pub velocity: Vec3,
    pub spin: f32,
    /// The way that the legs are facing.
    pub heading: Vec3,
    /// The foot's velocity over the ground, once it is known.
    pub foot_velocity: Option<Vec3>,
    /// The speeds that tell whether it is planted: its own over the clip's ground, and the body's.
    pub slip: (f32, f32),
    /// The most that it may pull the pelvis down, in L.
    pub pull: f32,
    pub is_airborne: bool,
}

/// The point of a planted foot that bears its weight.
#[derive(Clone, Copy, Debug)]
struct Lock {
    /// The ground that it landed on. Its wanted place is where the point is held.
    contact: Contact<Tracked>,
    /// Which point that is.
    pivot: usize,
    /// The way that the legs would face, for the foot to have no twist.
    heading: Vec3,
}

/// All in world space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sole {
    lock: Option<Lock>,
    shuffle: Option<Shuffle>,
    /// Where this swing must end, on stairs.
    pub tread: Option<Tread>,
    /// How far the foot is held from where the clip has it: across the ground, and to the left in radians.
    pub offset: Vec3,
    twist: f32,
    tilt: Vec3,
    /// The height of the ground that the foot goes by, along up. `None` in the first frame.
    level: Option<f32>,
    /// The surface last seen beneath.
    pub beneath: Tracked,
    /// Where ankle and toe were put in the last frame, and whether that was low enough to plant.
    pub placed: [Vec3; 2],
    was_low: bool,
    /// What rays last found, where ankle and toe were then, and the seconds for which that holds.
    footing: (Footing, [Vec3; 2], f32),
}

impl Sole {
    pub fn planted_on(&self) -> Option<Hit> {
        self.lock.map(|lock| lock.contact.hit())
    }

    pub fn is_shuffling(&self) -> bool {
        self.shuffle.is_some()
    }

    /// How badly a standing body needs this foot to step. It does from 1.
    pub fn need_to_step(&self, length: f32, is_at_rest: bool) -> f32 {
        let need = shuffle::need(self.offset.length() / length, self.twist, is_at_rest);
        if self.lock.is_some() { need } else { 0.0 }
    }

    pub fn start_step(&mut self) {
        self.shuffle = self.lock.take().map(|lock| Shuffle::new(self.placed[ANKLE], lock.heading));
    }

    pub fn fit(
        &mut self,
        mut foot: ClipFoot,
        carriage: &Carriage,
        world: &mut impl World,
    ) -> Place {
        let (clip, is_first) = (foot.ankle, self.level.is_none());
        self.ride(foot.up, world);
        let share = if is_first { 1.0 } else { eased(0.5 * foot.settings.half_life, foot.delta) };
        let mut is_down = self.is_down(&foot, carriage);
        self.lock.take_if(|_| !is_down);
        self.shuffle.take_if(|_| !is_down);
        if let Some(shuffle) = &mut self.shuffle {
            let twist = twist_of(shuffle.heading, &foot, carriage);
            (self.offset, self.twist) =
                shuffle.advance(&mut foot, twist, (carriage.velocity, carriage.spin));
            self.offset = self.offset.clamp_length_max(foot.settings.lock_distance * foot.length);
            is_down = self.shuffle.take_if(|shuffle| shuffle.is_over()).is_some();
            self.was_low = false;
        } else {
            self.steer(&foot, carriage);
        }

        let (footing, foreseen) = self.probe(&foot, is_down, carriage, world);
        let bearing = footing.bearing(foot.pivot);
        let slope = bearing.filter(|hit| foot.is_gentle(hit));
        self.tilt +=
            (slope.map_or(Vec3::ZERO, |hit| turn_between(foot.up, hit.normal)) - self.tilt) * share;
        let posed = foot.turned(self.turn(foot.up));
        self.hold(&foot, &posed);
        let fall = FASTEST_DROP * foot.length + carriage.velocity.length();
        self.follow_level(&foot, &posed, (&footing, foreseen), slope, (share, fall));
        self.plant(
            &foot,
            &posed,
            bearing,
            is_down && (foot.delta > 0.0 || is_first),
            carriage,
            world,
        );
        Place { clip, ..self.place(&foot, &posed, bearing.is_some(), carriage) }
    }

    fn turn(&self, up: Vec3) -> Quat {
        rotation_by(self.tilt) * rotation_by(up * self.twist)
    }

    /// Past the lock's distance the foot is dragged along, which is smoother than letting go.
    fn hold(&mut self, foot: &ClipFoot, posed: &[Vec3; 2]) {
        if let Some(lock) = &self.lock {
            self.offset = (lock.contact.wanted() - posed[lock.pivot])
                .reject_from_normalized(foot.up)
                .clamp_length_max(foot.settings.lock_distance * foot.length);
        }
    }

    /// Holds a planted foot on its lock, and carries a swinging one uphill, within reach and to its tread.
    fn steer(&mut self, foot: &ClipFoot, carriage: &Carriage) {
        let (up, share) = (foot.up, eased(SWING_HALF_LIVES.0, foot.delta));
        if let Some(lock) = &mut self.lock {
            self.twist = twist_of(lock.heading, foot, carriage);
            if self.twist.abs() >= MOST_TWIST {
                lock.heading = rotation_by(up * self.twist) * carriage.heading;
            }
            return self.hold(foot, &foot.turned(self.turn(up)));
        }
        self.twist *= 1.0 - share;
        self.offset = self.offset.lerp(carriage.uphill * foot.length, share);
        if let Some(level) = self.level {
            // A step that the leg could not reach is shortened, which spares the pelvis a lurch.
            let ankle = foot.turned(self.turn(up))[ANKLE] + self.offset;
            let leg =
                ankle + up * (level - foot.origin.dot(up)) - carriage.movement.point(foot.hip);
            let (below, beside, squared) =
                (leg.dot(up), leg.reject_from_normalized(up), foot.reach.powi(2));
            let room = (squared - below * below).max(SHORTEST_STEP * squared).sqrt();
            self.offset -=
                (beside - beside.clamp_length_max(room)) * eased(SWING_HALF_LIVES.1, foot.delta);
        }
        if let Some(tread) = &mut self.tread {
            let gap = (tread.point - foot.middle() - self.offset).dot(tread.way);
            let least = tread.gap * (1.0 - eased(SWING_HALF_LIVES.2, foot.delta));
            tread.gap = if least.is_finite() { gap.max(least) } else { gap.max(0.0) };
            self.offset -= tread.way * (tread.gap - gap);
        }
    }

    /// Returns the ground under the foot, and that where a swinging one is heading.
    fn probe(
        &mut self,
        foot: &ClipFoot,
        is_down: bool,
        carriage: &Carriage,
        world: &mut impl World,
    ) -> (Footing, Option<Hit>) {
        let points = foot.turned(self.turn(foot.up)).map(|point| point + self.offset);
        let level = self.level.unwrap_or(f32::MIN);
        let (footing, at, time_left) = &mut self.footing;
        *time_left -= foot.delta;
        let moved = points[ANKLE].distance(at[ANKLE]).max(points[TOE].distance(at[TOE]));
        let is_fresh = self.lock.is_some() && *time_left > 0.0 && moved < FRESH.1 * foot.length;
        if is_fresh && foot.settings.may_skip_rays {
            return (*footing, None);
        }
        self.footing = (Footing::under(points, foot, level, world), points, FRESH.0);

        let ahead = carriage.foot_velocity.unwrap_or_default() * FORESIGHT.0;
        let farthest =
            self.tread.map_or(f32::MAX, |tread| tread.gap).min(FORESIGHT.1 * foot.length);
        let ahead = tip_of(points) + ahead.clamp_length_max(farthest);
        (self.footing.0, (!is_down).then(|| ground_under(ahead, foot, level, world)).flatten())
    }

    /// A `slope` is followed at once. Only edges are smoothed, by `share`, and no faster than `fall` in m/s.
    fn follow_level(
        &mut self,
        foot: &ClipFoot,
        posed: &[Vec3; 2],
        (footing, foreseen): (&Footing, Option<Hit>),
        slope: Option<Hit>,
        (share, fall): (f32, f32),
    ) {
        let (up, floor, points) =
            (foot.up, foot.origin.dot(foot.up), posed.map(|point| point + self.offset));
        let needed = |index: usize, hit: &Hit| foot.rise_over(index, points[index], hit);
        let rises = footing
            .0
            .iter()
            .enumerate()
            .filter_map(|(at, hit)| Some(needed(at % 2, hit.as_ref()?)));
        let rise = rises.reduce(f32::max);
        let coming = foreseen.map_or(f32::MIN, |hit| needed(TOE, &hit) - foot.lift);
        let goal = floor + rise.map_or(0.0, |rise| rise.max(coming));
        let moved = (points[ANKLE] - self.placed[ANKLE]).reject_from_normalized(up);
        let climbed =
            slope.map_or(0.0, |it| -moved.dot(it.normal) / it.normal.dot(up).max(STEEPEST));
        let last = self.level.map_or(goal, |level| level + climbed);
        let level = last + (goal - last) * share;
        self.level = Some(rise.map_or(level, |rise| {
            let highest = (goal + 2.0 * foot.lift).max(last - fall * foot.delta);
            level.min(highest).max(floor + rise - foot.lift)
        }));
    }

    fn plant(
        &mut self,
        foot: &ClipFoot,
        posed: &[Vec3; 2],
        bearing: Option<Hit>,
        may_plant: bool,
        carriage: &Carriage,
        world: &mut impl World,
    ) {
        let pivot = foot.pivot;
        if let Some(on) = bearing {
            if on.surface != self.beneath.surface() {
                self.beneath = Tracked::new(on.surface, world);
            }
            if may_plant && self.lock.is_none_or(|lock| lock.pivot != pivot) {
                // A foot that was low in the last frame has been on the ground since then.
                if self.was_low && self.lock.is_none() {
                    self.offset =
                        (self.placed[pivot] - posed[pivot]).reject_from_normalized(foot.up);
                }
                let contact =
                    Contact::on(self.beneath, on.point, on.normal, posed[pivot] + self.offset);
                let heading = rotation_by(foot.up * self.twist) * carriage.heading;
                self.lock = Some(Lock { contact, pivot, heading });
            }
        } else {
            self.lock = None;
        }
        self.placed = posed.map(|point| point + self.offset);
        self.was_low = foot.lift < CONTACT.0 * foot.length && self.shuffle.is_none();
    }

    fn place(
        &self,
        foot: &ClipFoot,
        posed: &[Vec3; 2],
        has_ground: bool,
        carriage: &Carriage,
    ) -> Place {
        let rise = self.level.map_or(0.0, |level| level - foot.origin.dot(foot.up));
        let position = posed[ANKLE] + self.offset + foot.up * rise;
        let off_ground = (foot.lift - CONTACT.0 * foot.length).max(0.0);
        Place {
            clip: foot.ankle,
            ankle: Pose { rotation: self.turn(foot.up) * foot.ankle.rotation, position },
            hip: foot.hip,
            reach: foot.reach,
            rise,
            has_ground,
            leeway: if self.lock.is_some() { 0.0 } else { LEEWAY * off_ground },
            length: foot.length,
            pull: carriage.pull * foot.length,
            pace: carriage.velocity / foot.length,
            toe: (foot.pivot == TOE).then(|| position + posed[TOE] - posed[ANKLE]),
        }
    }

    /// Goes along with whatever it stands on or is above.
    fn ride(&mut self, up: Vec3, world: &mut impl World) {
        match self.beneath.update(world) {
            Change::Still => {}
            Change::Gone => self.footing.2 = 0.0,
            Change::Moved(movement) => {
                let rise = (movement.point(self.placed[ANKLE]) - self.placed[ANKLE]).dot(up);
                self.level.iter_mut().for_each(|level| *level += rise);
                (self.placed, self.footing.2) = (self.placed.map(|it| movement.point(it)), 0.0);
                self.lock.iter_mut().for_each(|it| it.heading = movement.rotation * it.heading);
                self.shuffle.iter_mut().for_each(|shuffle| shuffle.carry(&movement));
                self.tread.iter_mut().for_each(|tread| tread.point = movement.point(tread.point));
            }
        }
        self.lock.take_if(|lock| !lock.contact.follow(world));
    }

    /// A foot is down while it is low and slow. One that swings low outruns the body.
    fn is_down(&self, foot: &ClipFoot, carriage: &Carriage) -> bool {
        let is_held = self.lock.is_some() || self.shuffle.is_some();
        let (highest, fastest) = if is_held { (CONTACT.1, SLOW.1) } else { (CONTACT.0, SLOW.0) };
        let is_slow = carriage.slip.0 < fastest * (carriage.slip.1 + IDLE_SPEED * foot.length);
        match carriage.foot_velocity {
            _ if carriage.is_airborne => false,
            Some(_) if foot.delta <= 0.0 => is_held,
            velocity => foot.lift < highest * foot.length && (is_slow || velocity.is_none()),
        }
    }
}

/// How far to the left of the legs' heading this one is, as far as a foot twists.
fn twist_of(heading: Vec3, foot: &ClipFoot, carriage: &Carriage) -> f32 {
    let most = if foot.settings.lock_distance > 0.0 { MOST_TWIST } else { 0.0 };
    turn_between(carriage.heading, heading.normalize()).dot(foot.up).clamp(-most, most)
}
