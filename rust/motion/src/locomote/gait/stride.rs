//! What one tick's steps have in common: the body's place, and the length and pace of a step.

use super::motion::Motion;
use super::pattern::Blend;
use super::rig::WalkerRig;
use super::settings::{GaitSettings, Schedule};
use crate::Pose;
use crate::base::Axes;
use glam::Vec3;

/// Slower than this, in L/s, a creature stands.
const STANDING: f32 = 0.03;
/// When legs step by turns, the share of its turn that each is in the air.
const IN_THE_AIR: f32 = 0.88;
/// A step is at most this share of the gap between homes, but may always be this long, in L.
const CROWDED_STEP: (f32, f32) = (0.9, 0.2);
/// The square of the share of a full step that is taken at a crawl, and the shortest step in L.
const SLOW_STEP: (f32, f32) = (0.35, 0.01);
/// The most seconds of a stance that a landing is aimed ahead for.
const LONGEST_LEAD: f32 = 1.5;
/// The fastest that a foot moves, in L/s: at a crawl, for each L/s of the body's, and at most.
const FOOT_SPEED: (f32, f32, f32) = (5.0, 4.0, 10.5);
/// The share of its reach that a leg is planned to use.
const PLANNED_REACH: f32 = 0.94;

pub(super) struct Stride<'a> {
    pub rig: &'a WalkerRig,
    pub settings: &'a GaitSettings,
    pub motion: Motion,
    pub delta: f32,
    /// Whether to skip the rays that only make a step look better.
    pub coarse: bool,
    /// The body's movement on the root, in the creature's space.
    pub posture: Pose,
    /// The root with that applied, in world space. It places the hips.
    pub body: Axes,
    /// The root alone.
    pub root: Axes,
    pub up: Vec3,
    /// Where rays start, in the creature's space.
    centre: Vec3,
    pub blend: Blend<'a>,
    pub moving: bool,
    /// Whether any foothold is out of level with the root.
    pub is_rough: bool,
    /// How far the body travels over a planted foot, in metres.
    pub length: f32,
    /// Cycles a second.
    pub cadence: f32,
    pub swing_time: f32,
    /// Seconds from a landing until the foot should be at home.
    pub lead_time: f32,
    /// The fastest that a foot moves, in m/s.
    pub foot_speed: f32,
}

impl<'a> Stride<'a> {
    #[inline]
    pub fn new(
        rig: &'a WalkerRig,
        settings: &'a GaitSettings,
        motion: Motion,
        posture: Pose,
        delta: f32,
        coarse: bool,
    ) -> Self {
        let (speed, room) = speed_and_room(rig, &motion);
        let pace = speed / rig.length;
        let blend = Blend::at(&rig.rhythms, pace);
        let turns = match settings.schedule {
            Schedule::FarthestFirst => rig.ring.len().max(2),
            _ => rig.groups,
        } as f32;
        let duty = match settings.schedule {
            Schedule::Pattern => blend.duty(),
            _ => 1.0 - IN_THE_AIR / turns,
        };
        let longest = (settings.step_length * rig.length)
            .min(room.min(CROWDED_STEP.0 * rig.spacing).max(CROWDED_STEP.1 * rig.length));
        // A slow creature takes shorter steps as well as fewer.
        let length = (longest * (SLOW_STEP.0 + pace).sqrt().min(1.0)).max(SLOW_STEP.1 * rig.length);
        let stance_time = length / speed.max(STANDING * rig.length);
        let cadence = duty / stance_time;
        let slowest = settings.step_duration * (3.0 / turns).min(1.0);
        let lead =
            if settings.schedule == Schedule::FarthestFirst { settings.overshoot } else { 0.5 };
        let moving = pace > STANDING;
        Self {
            rig,
            settings,
            motion,
            delta,
            coarse,
            posture,
            body: Axes::of(&(motion.pose * posture)),
            root: Axes::of(&motion.pose),
            up: motion.pose.up(),
            centre: rig.centre,
            blend,
            moving,
            is_rough: false,
            length,
            cadence,
            swing_time: ((1.0 - duty) / cadence).min(slowest).max(1.5 * delta),
            lead_time: if moving { lead * stance_time.min(LONGEST_LEAD) } else { 0.0 },
            // A swing peaks at about twice its mean speed. A walk has time to spare, and does not flick.
            foot_speed: (2.0 * speed / (1.0 - duty))
                .max((FOOT_SPEED.0 + FOOT_SPEED.1 * pace).min(FOOT_SPEED.2) * rig.length),
        }
    }

    /// Has the legs stand on a segment of a long body instead: `pose` takes their rest places to
    /// the world, and `centre` is a rest place within that segment.
    pub fn seat(&mut self, pose: Pose, centre: Vec3) {
        (self.motion.pose, self.centre, self.up) = (pose, centre, pose.up());
        self.root = Axes::of(&pose);
        self.body = self.root;
    }

    /// The root's pose in `seconds`.
    pub fn root_in(&self, seconds: f32) -> Pose {
        if self.moving { self.motion.predict(self.centre, seconds) } else { self.motion.pose }
    }

    #[inline]
    pub fn hip(&self, leg: usize) -> Vec3 {
        self.body.point(self.rig.legs[leg].layout.hip)
    }

    /// Where rays start.
    pub fn centre(&self) -> Vec3 {
        self.root.point(self.centre)
    }
}

/// The speed of the fastest home, and the longest step that every leg has the reach for.
fn speed_and_room(rig: &WalkerRig, motion: &Motion) -> (f32, f32) {
    let (mut fastest, mut shortest_time) = (0.0f32, f32::INFINITY);
    for &index in &rig.ring {
        let leg = &rig.legs[index].layout;
        let velocity = motion.ground_velocity(leg.home - rig.centre);
        let squared = velocity.length_squared();
        if squared > 1e-12 {
            let offset = leg.home - leg.hip;
            let along = offset.dot(velocity).abs();
            let spare = ((PLANNED_REACH * leg.reach).powi(2) - offset.length_squared()).max(0.0);
            shortest_time =
                shortest_time.min(((along * along + squared * spare).sqrt() - along) / squared);
            fastest = fastest.max(squared);
        }
    }
    let speed = fastest.sqrt();
    (speed, if speed > 0.0 { 2.0 * shortest_time * speed } else { f32::INFINITY })
}
