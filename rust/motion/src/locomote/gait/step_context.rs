//! What one tick's steps have in common: where the body is, and the length and timing of a step.
//!
//! A step is as long as the settings ask, if every leg has the reach and the room for that. The timing
//! then follows from the speed, so that feet keep up with the body without sliding.

use super::layout::LegLayout;
use super::motion::Motion;
use super::pattern::PatternBlend;
use super::rig::WalkerRig;
use super::settings::{GaitSettings, Schedule};
use crate::Transform;
use crate::base::Axes;
use glam::Vec3;

/// The fewest ticks that a swing lasts.
pub(super) const MIN_SWING_TICKS: f32 = 1.5;

struct Tuning {
    /// Slower than this, in L/s, a creature stands.
    standing_speed: f32,
    /// When legs step in turn, the fraction of its turn for which each is in the air.
    swing_fraction: f32,
    /// With more turns in a cycle than this, swings are quickened in proportion.
    max_unhurried_turns: f32,
    /// The farthest from the hip that a step is planned to take a foot, in L.
    planned_reach: f32,
    /// The longest step, as a fraction of the gap between neighbouring homes.
    spacing_fraction: f32,
    /// A step may always be this long, however little reach and room there is, in L.
    guaranteed_step: f32,
    /// The square of the fraction of a full step that is taken at the lowest speed.
    slow_step_squared: f32,
    /// The shortest step, in L.
    min_step: f32,
    /// The most seconds of a stance that a landing is aimed ahead for.
    max_lead_stance: f32,
    /// The top speed of a standing creature's foot, in L/s.
    base_foot_speed: f32,
    /// What each L/s of the body's speed adds to that.
    foot_speed_gain: f32,
    /// The limit of that sum, in L/s. A foot goes faster only if it must to keep up.
    max_foot_speed: f32,
}

const TUNING: Tuning = Tuning {
    standing_speed: 0.03,
    swing_fraction: 0.88,
    max_unhurried_turns: 3.0,
    planned_reach: 0.94,
    spacing_fraction: 0.9,
    guaranteed_step: 0.2,
    slow_step_squared: 0.35,
    min_step: 0.01,
    max_lead_stance: 1.5,
    base_foot_speed: 5.0,
    foot_speed_gain: 4.0,
    max_foot_speed: 10.5,
};

/// What every foot goes by in one tick.
pub(super) struct StepContext<'a> {
    pub rig: &'a WalkerRig,
    pub settings: &'a GaitSettings,
    pub motion: Motion,
    /// The tick's length, in seconds.
    pub delta: f32,
    /// Whether to skip the rays that only make a step look better.
    pub coarse: bool,
    /// The body's movement on the root, in the creature's space.
    pub posture: Transform,
    /// The root with that applied, in world space. It places the hips.
    pub body: Axes,
    /// The root alone. It places the homes.
    pub root: Axes,
    /// The root's up, in world space.
    pub up: Vec3,
    /// Where rays start, in the creature's space.
    centre: Vec3,
    /// The pattern for this speed.
    pub pattern: PatternBlend<'a>,
    pub is_moving: bool,
    /// Whether any foothold is out of level with the root.
    pub is_rough: bool,
    /// How far the body travels over a planted foot, in metres.
    pub step_length: f32,
    /// Cycles a second.
    pub cadence: f32,
    /// Seconds for which a foot is in the air.
    pub swing_time: f32,
    /// Seconds from a landing until the foot should be at home.
    pub lead_time: f32,
    /// The fastest that a foot moves, in m/s.
    pub foot_speed: f32,
}

impl<'a> StepContext<'a> {
    #[inline]
    pub fn new(
        rig: &'a WalkerRig,
        settings: &'a GaitSettings,
        motion: Motion,
        posture: Transform,
        delta: f32,
        coarse: bool,
    ) -> Self {
        let (speed, reachable_step) = speed_and_reachable_step(rig, &motion);
        let relative_speed = speed / rig.length;
        let is_moving = relative_speed > TUNING.standing_speed;
        let pattern = PatternBlend::at(&rig.fitted_patterns, relative_speed);

        // In one cycle each group has a turn to step, or each leg does.
        let steps_singly = settings.schedule == Schedule::FarthestFirst;
        let turns = if steps_singly { rig.ring.len().max(2) } else { rig.group_count } as f32;
        let duty = match settings.schedule {
            Schedule::Pattern => pattern.duty(),
            _ => 1.0 - TUNING.swing_fraction / turns,
        };

        let room = reachable_step
            .min(TUNING.spacing_fraction * rig.spacing)
            .max(TUNING.guaranteed_step * rig.length);
        let full_step = (settings.step_length * rig.length).min(room);
        // A slow creature takes shorter steps as well as fewer.
        let step_fraction = (TUNING.slow_step_squared + relative_speed).sqrt().min(1.0);
        let step_length = (full_step * step_fraction).max(TUNING.min_step * rig.length);

        let stance_time = step_length / speed.max(TUNING.standing_speed * rig.length);
        let cadence = duty / stance_time;
        let max_swing_time = settings.step_duration * (TUNING.max_unhurried_turns / turns).min(1.0);
        let swing_time = ((1.0 - duty) / cadence).min(max_swing_time).max(MIN_SWING_TICKS * delta);
        let lead_fraction = if steps_singly { settings.overshoot } else { 0.5 };
        let lead_time =
            if is_moving { lead_fraction * stance_time.min(TUNING.max_lead_stance) } else { 0.0 };

        // A swing peaks at about twice its mean speed. A walk has time to spare, and does not flick.
        let peak_speed = 2.0 * speed / (1.0 - duty);
        let allowed_speed = (TUNING.base_foot_speed + TUNING.foot_speed_gain * relative_speed)
            .min(TUNING.max_foot_speed);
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
            pattern,
            is_moving,
            is_rough: false,
            step_length,
            cadence,
            swing_time,
            lead_time,
            foot_speed: peak_speed.max(allowed_speed * rig.length),
        }
    }

    /// The context for putting feet straight at their homes, in which no time passes.
    #[inline]
    pub fn for_placing(rig: &'a WalkerRig, settings: &'a GaitSettings, motion: Motion) -> Self {
        Self::new(rig, settings, motion, Transform::IDENTITY, 0.0, false)
    }

    /// Has the legs stand on a segment of a long body instead: `pose` takes their rest positions to
    /// the world, and `centre` is a rest position within that segment.
    pub fn set_segment(&mut self, pose: Transform, centre: Vec3) {
        self.motion.pose = pose;
        self.centre = centre;
        self.up = pose.up();
        self.root = Axes::of(&pose);
        self.body = self.root;
    }

    /// The root's pose in `seconds`.
    pub fn root_in(&self, seconds: f32) -> Transform {
        if self.is_moving { self.motion.predict(self.centre, seconds) } else { self.motion.pose }
    }

    #[inline]
    pub fn layout(&self, leg: usize) -> &'a LegLayout {
        self.rig.layout(leg)
    }

    /// Where a hip is, in world space.
    #[inline]
    pub fn hip(&self, leg: usize) -> Vec3 {
        self.body.point(self.layout(leg).hip)
    }

    /// Where rays start, in world space.
    pub fn centre(&self) -> Vec3 {
        self.root.point(self.centre)
    }
}

/// The speed of the fastest home in m/s, and the longest step that every leg can reach, in metres.
fn speed_and_reachable_step(rig: &WalkerRig, motion: &Motion) -> (f32, f32) {
    let mut max_speed_squared = 0.0f32;
    // Seconds in which a foot that starts at home runs out of reach, forward or backward.
    let mut least_time = f32::INFINITY;
    for &leg in &rig.ring {
        let layout = rig.layout(leg);
        let velocity = motion.ground_velocity(layout.home - rig.centre);
        let speed_squared = velocity.length_squared();
        if speed_squared > 1e-12 {
            let offset = layout.home - layout.hip;
            let along = offset.dot(velocity).abs();
            let reach = TUNING.planned_reach * layout.reach;
            let spare = (reach.powi(2) - offset.length_squared()).max(0.0);
            let time = ((along * along + speed_squared * spare).sqrt() - along) / speed_squared;
            least_time = least_time.min(time);
            max_speed_squared = max_speed_squared.max(speed_squared);
        }
    }
    let speed = max_speed_squared.sqrt();
    let reachable_step = if speed > 0.0 { 2.0 * least_time * speed } else { f32::INFINITY };
    (speed, reachable_step)
}
