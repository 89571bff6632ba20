//! The steps with which a person who has been knocked off balance tries to stay up.
//!
//! The hips go on at the speed of the blow, and the trunk leans ever farther. Each foot lands less far
//! ahead than the last, so that the last step leaves the body to topple over it.

use super::pinned_feet::PinnedLimb;
use super::root::move_body;
use crate::base::math::{approach, lerp, rotation_by, smoothstep};
use crate::rig::Articulation;
use crate::{Pose, Transform};
use glam::{Quat, Vec3};
use std::f32::consts::PI;

/// Lengths are in L, times in √(L/g) and speeds in √(g·L).
struct Tuning {
    /// A slower body has no direction of its own, and stumbles forward.
    min_speed: f32,
    /// A faster one is swept off its feet.
    max_speed: f32,
    /// A body that is off balance goes at least this fast.
    toppling_speed: f32,
    /// A body that is faster than this takes three steps, and not two.
    three_step_speed: f32,
    /// A push is sideways if the cosine between it and the line of the hips is over this.
    sideways_cosine: f32,
    /// The longest that a step takes.
    step_time: f32,
    /// The farthest that the hips go in one step.
    step_length: f32,
    /// The first step is a reflex, and takes this fraction of the time of the others.
    first_step_fraction: f32,
    /// How far ahead of the hips the first foot lands, as a fraction of what they cover in a step.
    first_lead: f32,
    /// The same for the last foot.
    last_lead: f32,
    /// How far in front of the other leg a foot passes, in a stumble to the side.
    crossing_gap: f32,
    /// How high a foot is lifted.
    lift: f32,
    /// How far the hips sink.
    sink: f32,
    /// Radians that the body leans by the last step, when it goes forward.
    forward_lean: f32,
    /// The same when it goes backward.
    backward_lean: f32,
    /// A foothold may be this much higher or lower than the last.
    max_step_height: f32,
    /// A wall this near to the hips ends the stumble.
    wall_distance: f32,
    /// The half-life in which the hips follow the height of the ground.
    height_half_life: f32,
    /// It is on its feet if the cosine between its spine and up is over this.
    upright_cosine: f32,
}

const TUNING: Tuning = Tuning {
    min_speed: 0.12,
    max_speed: 1.5,
    toppling_speed: 0.4,
    three_step_speed: 0.55,
    sideways_cosine: 0.7,
    step_time: 1.0,
    step_length: 0.7,
    first_step_fraction: 0.75,
    first_lead: 0.45,
    last_lead: 0.0,
    crossing_gap: 0.3,
    lift: 0.16,
    sink: 0.14,
    forward_lean: 0.6,
    backward_lean: 0.3,
    max_step_height: 0.45,
    wall_distance: 0.55,
    height_half_life: 0.25,
    upright_cosine: 0.7,
};

#[derive(Clone, Copy, Debug)]
struct Foot {
    /// Its leg's index among the chains.
    chain: usize,
    /// Where its ankle stands, or last stood.
    place: Vec3,
    /// From the middle of the hips to its own hip, along the ground.
    hip_offset: Vec3,
    /// Of the ankle over the ground.
    ankle_height: f32,
}

/// One stumble. It is in the space of the pose in which it began, and times are in √(L/g).
#[derive(Clone, Debug)]
pub(super) struct Stumble {
    /// In the order in which they step.
    feet: [Foot; 2],
    /// Where the ankle that is in the air will land.
    landing: Vec3,
    /// The middle of the hips as it began.
    start: Vec3,
    /// Along the ground.
    velocity: Vec3,
    up: Vec3,
    /// The rotation that the body ends with.
    lean: Vec3,
    /// What is added to the footholds of the second foot, to keep it clear of the first.
    crossing: Vec3,
    step_time: f32,
    step_count: usize,
    /// The number of steps that it has finished.
    steps_taken: usize,
    time: f32,
    /// The height of the ground as it began.
    start_ground: f32,
    /// How far the hips have risen with the ground since.
    climb: f32,
}

impl Stumble {
    /// `None` if the person cannot step. `cast` gives the first point of the level
    /// between two others.
    pub fn begin(
        body: &Articulation,
        pose: &Pose,
        velocity: Vec3,
        up: Vec3,
        cast: &mut impl FnMut(Vec3, Vec3) -> Option<Vec3>,
    ) -> Option<Self> {
        let pelvis = body.links[0].movement(pose);
        let axes = pelvis.rotation * body.stance.rotation;
        let start = pelvis.point(body.pivot);
        let forward = (axes * Vec3::NEG_Z).reject_from_normalized(up).try_normalize()?;
        let (direction, speed) = velocity.reject_from_normalized(up).normalize_and_length();
        let direction = if speed > TUNING.min_speed * body.size { direction } else { forward };
        let speed = speed.max(TUNING.toppling_speed * body.size);
        let can_step = velocity.length() < TUNING.max_speed * body.size
            && velocity.dot(up).abs() < speed
            && (axes * Vec3::Y).dot(up) > TUNING.upright_cosine;
        if !can_step {
            return None;
        }
        let standing_height = body.stance.local_point(body.pivot).y;
        let depth = standing_height + TUNING.max_step_height * body.size;
        let ground = cast(start, start - up * depth)?;

        let mut legs = body.legs().map(|(chain, _)| {
            let leg = PinnedLimb::read(body, chain, pose);
            let hip_offset = (leg.measured.root - start).reject_from_normalized(up);
            Foot { chain, place: leg.target, hip_offset, ankle_height: leg.ankle_height(body) }
        });
        let mut feet = [legs.next()?, legs.next()?];
        // The foot that trails goes first, but a push to the side is caught by the foot on that side.
        let delay = |foot: &Foot| (foot.place - start - 2.0 * foot.hip_offset).dot(direction);
        if delay(&feet[1]) < delay(&feet[0]) {
            feet.swap(0, 1);
        }

        let sideways = direction.cross(forward).length();
        let is_long =
            speed > TUNING.three_step_speed * body.size && sideways < TUNING.sideways_cosine;
        let forwardness = 0.5 + 0.5 * direction.dot(forward);
        let mut stumble = Self {
            feet,
            landing: feet[0].place,
            start,
            velocity: direction * speed,
            up,
            lean: up.cross(direction)
                * lerp(TUNING.backward_lean, TUNING.forward_lean, forwardness),
            crossing: forward * (TUNING.crossing_gap * body.size * sideways * sideways),
            step_time: TUNING.step_time.min(TUNING.step_length * body.size / speed),
            step_count: if is_long { 3 } else { 2 },
            steps_taken: 0,
            time: 0.0,
            start_ground: ground.dot(up),
            climb: 0.0,
        };
        stumble.landing = stumble.next_landing(body, cast)?;
        Some(stumble)
    }

    /// The time at which it has taken this many steps.
    fn time_after(&self, steps: usize) -> f32 {
        (steps as f32 - 1.0 + TUNING.first_step_fraction).max(0.0) * self.step_time
    }

    /// From 0 as it begins to 1 as the last foot lands.
    fn progress(&self) -> f32 {
        (self.time / self.time_after(self.step_count)).min(1.0)
    }

    /// Where the middle of the hips should be.
    pub fn hips(&self, body: &Articulation) -> Vec3 {
        let sunk = TUNING.sink * body.size * smoothstep(0.0, self.time_after(2), self.time);
        self.start + self.velocity * self.time + self.up * (self.climb - sunk)
    }

    /// Where the step that is due lands. `None` if there is a wall or a drop.
    fn next_landing(
        &self,
        body: &Articulation,
        cast: &mut impl FnMut(Vec3, Vec3) -> Option<Vec3>,
    ) -> Option<Vec3> {
        let turn = self.steps_taken % 2;
        let foot = &self.feet[turn];
        let lateness = self.steps_taken as f32 / (self.step_count - 1) as f32;
        let lead = lerp(TUNING.first_lead, TUNING.last_lead, lateness) * self.step_time;
        let travel = self.velocity * (self.time_after(self.steps_taken + 1) + lead);
        let over = self.start + travel + foot.hip_offset + self.crossing * turn as f32;
        let other = &self.feet[1 - turn];
        let ground = other.place.dot(self.up) - other.ankle_height;
        let level = over + self.up * (ground - over.dot(self.up));
        let step = self.up * (TUNING.max_step_height * body.size);
        Some(cast(level + step, level - step)? + self.up * foot.ankle_height)
    }

    /// Moves on by `delta`. Returns false once it is over.
    pub fn advance(
        &mut self,
        body: &Articulation,
        delta: f32,
        cast: &mut impl FnMut(Vec3, Vec3) -> Option<Vec3>,
    ) -> bool {
        self.time += delta;
        if self.time >= self.time_after(self.steps_taken + 1) {
            self.feet[self.steps_taken % 2].place = self.landing;
            self.steps_taken += 1;
            if self.steps_taken == self.step_count {
                return false;
            }
            let Some(landing) = self.next_landing(body, cast) else { return false };
            self.landing = landing;
        }
        let ground = self.landing.dot(self.up) - self.feet[self.steps_taken % 2].ankle_height;
        self.climb +=
            (ground - self.start_ground - self.climb) * approach(TUNING.height_half_life, delta);
        let hips = self.hips(body);
        let ahead = self.velocity.normalize_or_zero() * (TUNING.wall_distance * body.size);
        cast(hips, hips + ahead).is_none()
    }

    /// Poses the hips and the legs. `pose` must be the one in which it began.
    pub fn pose(&self, body: &Articulation, pose: &mut Pose) {
        let mut legs = self.feet.map(|foot| PinnedLimb::read(body, foot.chain, pose));
        let progress = self.progress();
        let mut movement =
            Transform::about(self.start, rotation_by(self.lean * (progress * progress.sqrt())));
        movement.position += self.hips(body) - self.start;
        move_body(body, &movement, pose);

        let from = self.time_after(self.steps_taken);
        let swing = (self.time - from) / (self.time_after(self.steps_taken + 1) - from);
        for (turn, (leg, foot)) in legs.iter_mut().zip(&self.feet).enumerate() {
            leg.target = foot.place;
            if turn == self.steps_taken % 2 {
                let lift = TUNING.lift * body.size * (PI * swing).sin();
                leg.target =
                    foot.place.lerp(self.landing, smoothstep(0.0, 1.0, swing)) + self.up * lift;
            }
            // A foot that is left behind comes up on its toes, and one in the air hangs from its shin.
            let tilt = Quat::IDENTITY.slerp(movement.rotation, 0.5);
            leg.rotation = leg.rotation.map(|rotation| tilt * rotation);
            leg.restore(body, pose);
        }
    }
}
