//! Fits one foot to the ground, and holds it there while it is planted. All is in world space.
//!
//! The result is the clip's foot plus a horizontal offset, a twist, a tilt and a height, so the clip's
//! own motion survives. A foot is planted while it is low and slow, which needs no contact curves. It is
//! then locked to its surface, and in the swing its offset and twist decay.

mod edges;
mod swing;

use super::clip::{ANKLE, CONTACT_HEIGHT, ClipFoot, FootPoints, TOE};
use super::probe::HitCache;
use super::shuffle::{ShuffleStep, step_urgency};
use super::stairs::Tread;
use super::stepping::{Clearance, OtherFoot, is_strained};
use super::target::FootTarget;
use crate::base::math::{eased, rotation_by, scaled_axis_between};
use crate::world::{Change, Contact, Tracked, Tracking};
use crate::{Hit, Transform, World};
use glam::{Quat, Vec3};

/// A foot is down while it is under both of these.
struct ContactLimits {
    /// Its height over the clip's ground, in L.
    height: f32,
    /// Its speed over the ground, as a fraction of the body's.
    slip: f32,
}

struct Tuning {
    /// The limits for a swinging foot to plant.
    plant: ContactLimits,
    /// The wider limits for a planted foot to stay so.
    stay: ContactLimits,
    /// Added to the body's speed for those, in L/s, so that a standing body's feet are slow.
    idle_speed: f32,
    /// How far out of reach a foot may be left, for each unit that it is off the ground.
    leeway_per_lift: f32,
    /// The most that a planted foot is twisted from the clip's pose, in radians.
    max_twist: f32,
}

const TUNING: Tuning = Tuning {
    plant: ContactLimits { height: CONTACT_HEIGHT, slip: 0.8 },
    stay: ContactLimits { height: 0.06, slip: 1.1 },
    idle_speed: 0.4,
    leeway_per_lift: 4.0,
    max_twist: 0.9,
};

/// What the body does in this frame, which is the same for all its feet.
pub(super) struct BodyInput {
    /// How far from the clip's place a swinging foot should be carried, in L.
    pub uphill_offset: Vec3,
    /// How the pelvis was moved from the clip's pose in the last frame.
    pub pelvis_movement: Transform,
    /// Over the ground, in m/s.
    pub velocity: Vec3,
    /// To the left, in rad/s.
    pub turn_rate: f32,
    /// The model's +Z, rotated as the legs are.
    pub heading: Vec3,
    /// The most that a foot may pull the pelvis down, in L.
    pub max_pull: f32,
    pub is_airborne: bool,
    /// Whether a stride is taking it up or down a slope or stairs.
    pub is_on_slope: bool,
    /// Whether steps may be added to the clip's, and its swings lifted and moved aside.
    pub cleans_steps: bool,
    /// Whether a planted foot stays so for as long as the clip has it low.
    pub holds_low_feet: bool,
}

/// How one foot moves in this frame, in m/s.
pub(super) struct FootSpeeds {
    /// Its velocity over the real ground. `None` in the first frame.
    pub velocity: Option<Vec3>,
    /// Its speed over the ground that the clip travels on, which tells whether it is planted.
    pub slip: f32,
    /// The body's speed over that ground.
    pub body: f32,
}

/// Holds the point of a planted foot that bears its weight.
#[derive(Clone, Copy, Debug)]
struct FootLock {
    /// The ground that it landed on. Its wanted place is where the point is held.
    contact: Contact<Tracked>,
    /// Which point that is: [`ANKLE`] or [`TOE`].
    pivot: usize,
    /// The legs' heading at which the foot has no twist.
    heading: Vec3,
}

/// What one foot remembers between frames.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FootState {
    /// Set while it is planted.
    lock: Option<FootLock>,
    /// Set while it takes a step that is not in the clip.
    shuffle: Option<ShuffleStep>,
    /// Where this swing must end, on stairs.
    pub tread: Option<Tread>,
    /// How far it is held from where the clip has it, horizontally.
    pub offset: Vec3,
    /// How fast that offset changes as it swings.
    release_velocity: Vec3,
    /// Seconds since it lifted.
    swing_time: f32,
    /// Seconds for which it has waited in front of an edge, since it lifted.
    wait_time: f32,
    /// How far it is rotated to the left of the clip's pose, in radians.
    twist: f32,
    /// The rotation that lays the sole on its slope, as axis times angle.
    tilt: Vec3,
    /// The height of the ground that it follows. `None` in the first frame.
    ground_height: Option<f32>,
    /// The surface last seen beneath it.
    pub surface: Tracked,
    /// Where it was put in the last frame, before it was raised to `ground_height`.
    last_points: FootPoints,
    /// Where its ankle would have been then, with no twist or tilt.
    last_unrotated: Vec3,
    /// Whether it was low enough to plant then.
    was_low: bool,
    /// How fast it swings over the ground, in m/s.
    speed: f32,
    clearance: Clearance,
    cache: HitCache,
}

impl FootState {
    /// What it stands on, while it is planted.
    pub fn planted_on(&self) -> Option<Hit> {
        self.lock.map(|lock| lock.contact.hit())
    }

    pub fn is_planted(&self) -> bool {
        self.lock.is_some()
    }

    pub fn is_shuffling(&self) -> bool {
        self.shuffle.is_some()
    }

    /// The middle of the foot: on the tread that it swings toward, or else where it is.
    pub fn next_middle(&self) -> Vec3 {
        match self.tread {
            Some(tread) if !self.is_planted() => tread.point,
            _ => self.last_points[ANKLE].midpoint(self.last_points[TOE]),
        }
    }

    /// How badly a standing body needs this foot to step. It steps above 1.
    pub fn shuffle_urgency(&self, leg_length: f32, is_at_rest: bool) -> f32 {
        if !self.is_planted() {
            return 0.0;
        }
        step_urgency(self.offset.length() / leg_length, self.twist, is_at_rest)
    }

    /// Lifts a planted foot for a step back to the clip's stance.
    pub fn start_shuffle(&mut self) {
        let lock = self.lock.take();
        self.shuffle = lock.map(|lock| ShuffleStep::new(self.last_unrotated, lock.heading));
    }

    /// Advances by one frame, and returns where the foot should go.
    pub fn update(
        &mut self,
        mut foot: ClipFoot,
        body: &BodyInput,
        speeds: &FootSpeeds,
        other: Option<&OtherFoot>,
        world: &mut impl World,
    ) -> FootTarget {
        let clip_ankle = foot.ankle;
        let is_first = self.ground_height.is_none();
        self.move_with_surface(foot.up, world);

        let mut is_down = !body.is_airborne && self.is_down(&foot, body, speeds);
        let is_low = foot.lift < CONTACT_HEIGHT * foot.leg_length;
        if !is_down {
            self.lock = None;
            if let Some(shuffle) = self.shuffle.take() {
                self.clearance.start_from(shuffle.height() * foot.leg_length);
            }
        }
        if self.is_planted() {
            self.release_velocity = Vec3::ZERO;
            self.swing_time = 0.0;
            self.wait_time = 0.0;
            self.hold_twist(&foot, body);
            self.hold_position(&foot, &foot.rotated_points(self.rotation(foot.up)));
            let twist = self.twist / TUNING.max_twist;
            if body.cleans_steps && is_strained(&foot, self.offset, twist, other) {
                self.start_shuffle();
            }
        }
        if self.is_shuffling() {
            self.advance_shuffle(&foot, body);
            is_down = !self.is_shuffling();
        } else if !self.is_planted() {
            self.swing(&foot, body);
        }
        if let Some(other) = other.filter(|_| !is_down) {
            self.offset += other.avoid(&foot, self.offset);
        }
        self.clear_ground(&mut foot, body.cleans_steps && !is_down);

        let ground = self.probe(&foot, is_down, body, speeds, world);
        let blend = if is_first { 1.0 } else { eased(0.5 * foot.settings.half_life, foot.delta) };
        let tilt = ground.slope.map_or(Vec3::ZERO, |hit| scaled_axis_between(foot.up, hit.normal));
        self.tilt += (tilt - self.tilt) * blend;
        // The new tilt has moved the locked point.
        let rotated = foot.rotated_points(self.rotation(foot.up));
        self.hold_position(&foot, &rotated);

        let points = rotated.map(|point| point + self.offset);
        let moved = points[ANKLE] - self.last_points[ANKLE];
        let speed = body.velocity.length();
        let heights = ground.follow_height(self.ground_height, &foot, points, moved, blend, speed);
        self.ground_height = Some(if body.cleans_steps && !is_first {
            self.meet_edge(&foot, &heights, &rotated, is_down)
        } else {
            heights.smoothed.max(heights.touching)
        });

        if let Some(support) = &ground.support {
            if support.surface != self.surface.surface() {
                self.surface = Tracked::new(support.surface, world);
            }
            if is_down && (foot.delta > 0.0 || is_first) {
                self.plant(&foot, &rotated, support, body);
            }
        } else {
            self.lock = None;
        }
        self.last_points = rotated.map(|point| point + self.offset);
        self.last_unrotated = foot.points[ANKLE] + self.offset;
        let gap = self.ground_height.unwrap_or(f32::MAX) - heights.touching;
        let is_touching = body.cleans_steps && gap < CONTACT_HEIGHT * foot.leg_length;
        self.was_low = is_low && !self.is_shuffling() || is_touching;
        let mut target = self.target(&foot, clip_ankle, &rotated, ground.support.is_some(), body);
        target.slack = (gap - self.clearance.height()).clamp(0.0, foot.leg_length);
        target
    }

    /// The foot's rotation from the clip's pose.
    fn rotation(&self, up: Vec3) -> Quat {
        rotation_by(self.tilt) * rotation_by(up * self.twist)
    }

    /// Goes along with whatever the foot stands on or is above.
    fn move_with_surface(&mut self, up: Vec3, world: &mut impl World) {
        match self.surface.update(world) {
            Change::Still => {}
            Change::Gone => self.cache.invalidate(),
            Change::Moved(movement) => {
                self.cache.invalidate();
                if let Some(height) = &mut self.ground_height {
                    let ankle = self.last_points[ANKLE];
                    *height += (movement.point(ankle) - ankle).dot(up);
                }
                self.last_points = self.last_points.map(|point| movement.point(point));
                self.last_unrotated = movement.point(self.last_unrotated);
                if let Some(lock) = &mut self.lock {
                    lock.heading = movement.rotation * lock.heading;
                }
                if let Some(shuffle) = &mut self.shuffle {
                    shuffle.move_with(&movement);
                }
                if let Some(tread) = &mut self.tread {
                    tread.point = movement.point(tread.point);
                }
            }
        }
        if let Some(lock) = &mut self.lock {
            let still_holds = lock.contact.follow(world);
            if !still_holds {
                self.lock = None;
            }
        }
    }

    /// A foot is down while it is low and slow. One that swings low outruns the body.
    fn is_down(&self, foot: &ClipFoot, body: &BodyInput, speeds: &FootSpeeds) -> bool {
        let was_down = self.is_planted() || self.is_shuffling();
        let limits = if was_down { TUNING.stay } else { TUNING.plant };
        let is_low = foot.lift < limits.height * foot.leg_length;
        if speeds.velocity.is_none() || was_down && body.holds_low_feet {
            return is_low;
        }
        if foot.delta <= 0.0 {
            return was_down;
        }
        is_low && speeds.slip < limits.slip * (speeds.body + TUNING.idle_speed * foot.leg_length)
    }

    /// Advances a shuffle, and ends it once the foot has landed.
    fn advance_shuffle(&mut self, foot: &ClipFoot, body: &BodyInput) {
        let Some(shuffle) = &mut self.shuffle else { return };
        let start_twist = twist_of(shuffle.start_heading, foot, body);
        let (offset, twist) = shuffle.advance(foot, start_twist, body.velocity, body.turn_rate);
        self.offset = offset.clamp_length_max(foot.max_offset());
        self.twist = twist;
        if shuffle.is_over() {
            self.shuffle = None;
        }
    }

    /// Keeps a planted foot from turning with the body. At the limit of its twist it is dragged round.
    fn hold_twist(&mut self, foot: &ClipFoot, body: &BodyInput) {
        let Some(lock) = &mut self.lock else { return };
        self.twist = twist_of(lock.heading, foot, body);
        if self.twist.abs() >= TUNING.max_twist {
            lock.heading = rotation_by(foot.up * self.twist) * body.heading;
        }
    }

    /// Keeps a planted foot on its lock. Past the lock's distance it is dragged along, which is
    /// smoother than letting go. `rotated` is the clip's foot with the twist and the tilt.
    fn hold_position(&mut self, foot: &ClipFoot, rotated: &FootPoints) {
        let Some(lock) = &self.lock else { return };
        let to_lock = lock.contact.wanted() - rotated[lock.pivot];
        self.offset = to_lock.reject_from_normalized(foot.up).clamp_length_max(foot.max_offset());
    }

    /// Locks the point that bears the foot's weight to `support`, unless it is locked already.
    fn plant(&mut self, foot: &ClipFoot, rotated: &FootPoints, support: &Hit, body: &BodyInput) {
        let pivot = foot.pivot;
        if self.lock.is_some_and(|lock| lock.pivot == pivot) {
            return;
        }
        // A foot that was low in the last frame has been on the ground since then.
        if self.was_low && !self.is_planted() {
            self.offset =
                (self.last_points[pivot] - rotated[pivot]).reject_from_normalized(foot.up);
        }
        let position = rotated[pivot] + self.offset;
        let contact = Contact::on(self.surface, support.point, support.normal, position);
        let heading = rotation_by(foot.up * self.twist) * body.heading;
        self.lock = Some(FootLock { contact, pivot, heading });
    }

    /// The clip's foot with this frame's offset, rotation and height.
    fn target(
        &self,
        foot: &ClipFoot,
        clip_ankle: Transform,
        rotated: &FootPoints,
        has_ground: bool,
        body: &BodyInput,
    ) -> FootTarget {
        let rise = self.ground_height.map_or(0.0, |height| height - foot.floor_height());
        let position = rotated[ANKLE] + self.offset + foot.up * rise;
        let off_ground = (foot.lift - CONTACT_HEIGHT * foot.leg_length).max(0.0);
        FootTarget {
            clip_ankle,
            ankle: Transform { rotation: self.rotation(foot.up) * foot.ankle.rotation, position },
            toe: position + rotated[TOE] - rotated[ANKLE],
            is_on_toe: foot.pivot == TOE,
            hip: foot.hip,
            reach: foot.reach,
            leg_length: foot.leg_length,
            rise,
            has_ground,
            slack: 0.0,
            leeway: if self.is_planted() { 0.0 } else { TUNING.leeway_per_lift * off_ground },
            max_pull: body.max_pull * foot.leg_length,
            pace: body.velocity / foot.leg_length,
        }
    }
}

/// The angle from the legs' heading to `heading`, to the left, within the limit of a foot's twist.
fn twist_of(heading: Vec3, foot: &ClipFoot, body: &BodyInput) -> f32 {
    let limit = if foot.settings.lock_distance > 0.0 { TUNING.max_twist } else { 0.0 };
    scaled_axis_between(body.heading, heading.normalize()).dot(foot.up).clamp(-limit, limit)
}
