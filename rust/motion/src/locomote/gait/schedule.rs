//! Decides which feet lift in a tick.
//!
//! Under a pattern, each foot has a phase of its own that only ever runs forward, a little faster or
//! slower until it matches the pattern. So no change of pattern can skip a step or take one twice.
//! Under the other schedules, and at a stop under any, feet lift when they are too far from home.
//! Either way, the whole gait speeds up when a planted foot is about to run out of reach.

use super::foot::Foot;
use super::settings::Schedule;
use super::step_context::StepContext;
use crate::base::math::{floor, wrap_cycle};
use crate::base::plausible::{Plausible, Share};
use crate::rig::MAX_LEGS;
use crate::world::Tracking;

struct Tuning {
    /// The change in a foot's rate, as a fraction, for each cycle that it is behind the pattern.
    catch_up_gain: f32,
    /// The largest such change.
    max_catch_up: f32,
    /// At a stop, a foot farther than this from home steps back to it, in L.
    stopping_distance: f32,
    /// Once at rest, a foot waits until it is this far from home, so that a sway moves nothing, in L.
    resting_distance: f32,
    /// The weight of a standing foot's height in its distance from home.
    height_weight: f32,
    /// How far from home the first foot lifts as the creature sets off, in step lengths.
    first_lift_distance: f32,
    /// How far from home a group lifts after that, in step lengths.
    group_lift_distance: f32,
    /// How far a foot that steps alone trails from its landing until it lifts, in step lengths.
    single_stance_length: f32,
    /// How far from home it lifts at least, in step lengths.
    min_single_lift_distance: f32,
    /// A leg that reaches this far is strained, in L.
    strain_reach: f32,
    /// So is one that trails its home by this fraction of the leg spacing or the step length.
    strain_trailing: f32,
    /// A foot that will be strained within this many ticks counts as a whole step from home.
    urgent_ticks: f32,
    /// The most times faster that steps run, to lift a leg before it is strained.
    max_speed_up: f32,
}

const TUNING: Tuning = Tuning {
    catch_up_gain: 4.0,
    max_catch_up: 0.4,
    stopping_distance: 0.03,
    resting_distance: 0.15,
    height_weight: 0.3,
    first_lift_distance: 0.05,
    group_lift_distance: 0.45,
    single_stance_length: 0.8,
    min_single_lift_distance: 0.1,
    strain_reach: 0.98,
    strain_trailing: 0.65,
    urgent_ticks: 2.0,
    max_speed_up: 2.0,
};

/// A set of legs, a bit each.
type LegSet = u128;

const _: () = assert!(MAX_LEGS <= LegSet::BITS as usize);

/// The timing of the steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Scheduler {
    /// The fraction of the gait's cycle that has passed.
    pub clock: f32,
    /// Whether a first step has been taken since the creature last stood.
    pub under_way: bool,
    /// Whether it stands with every foot at home.
    pub at_rest: bool,
}

/// What the feet are to do in one tick.
pub(super) struct ScheduledSteps {
    lifting: LegSet,
    /// How many times faster than usual swings run.
    pub speed_up: f32,
}

impl ScheduledSteps {
    /// Whether a leg is due to lift.
    #[inline]
    pub fn lifts(&self, leg: usize) -> bool {
        self.lifting & (1 << leg) != 0
    }
}

impl Scheduler {
    /// Moves the schedule on by a tick.
    pub fn advance(
        &mut self,
        feet: &mut [Foot<impl Tracking>],
        context: &StepContext,
    ) -> ScheduledSteps {
        if context.is_moving {
            self.at_rest = false;
        } else {
            self.under_way = false;
        }
        let steps = if context.is_moving && context.settings.schedule == Schedule::Pattern {
            self.lift_by_pattern(feet, context)
        } else {
            self.lift_by_distance(feet, context)
        };
        if context.is_moving {
            self.under_way |= steps.lifting != 0;
        } else {
            self.at_rest |= steps.lifting == 0 && feet.iter().all(|foot| foot.swing().is_none());
        }
        steps
    }

    /// Lifts the feet whose phase has come round, as long as enough stay down.
    fn lift_by_pattern(
        &mut self,
        feet: &mut [Foot<impl Tracking>],
        context: &StepContext,
    ) -> ScheduledSteps {
        if !self.under_way {
            self.start_pattern(feet, context);
        }
        let speed_up = speed_up(feet, context, |leg| (1.0 - feet[leg].phase) / context.cadence);
        let advance = (context.cadence * speed_up * context.delta).min(0.5);
        self.clock += advance;
        self.clock -= floor(self.clock);

        let ring = &context.rig.ring;
        let min_planted = min_planted(ring.len(), context.pattern.duty());
        let mut planted = ring.iter().filter(|&&leg| feet[leg].contact().is_some()).count();
        let mut is_any_swinging = feet.iter().any(|foot| foot.swing().is_some());
        let mut lifting = 0;
        for &leg in ring {
            let foot = &mut feet[leg];
            let behind = wrap_cycle(self.clock - context.pattern.phase(leg) - foot.phase - advance);
            let catch_up =
                (TUNING.catch_up_gain * behind).clamp(-TUNING.max_catch_up, TUNING.max_catch_up);
            foot.phase = (foot.phase + advance * (1.0 + catch_up)).min(1.0 + advance);
            let can_be_spared = planted > min_planted || !is_any_swinging;
            if foot.phase >= 1.0 && foot.contact().is_some() && can_be_spared {
                lifting |= 1 << leg;
                planted -= 1;
                is_any_swinging = true;
            }
        }
        ScheduledSteps { lifting, speed_up }
    }

    /// Sets the clock and the phases so that the foot that is farthest from home lifts now.
    fn start_pattern(&mut self, feet: &mut [Foot<impl Tracking>], context: &StepContext) {
        // Legs that lift with the first must not be rounded a whole cycle later.
        const EPSILON: f32 = 1e-3;
        let first = farthest_from_home(feet, context).map_or(0, |(leg, _)| leg);
        self.clock = context.pattern.phase(first);
        for &leg in &context.rig.ring {
            let until_lift = (context.pattern.phase(leg) - self.clock + EPSILON).rem_euclid(1.0);
            feet[leg].phase = 1.0 - until_lift + EPSILON;
        }
    }

    /// Once every foot is down, lifts the one that is farthest from home, alone or with its group.
    fn lift_by_distance(
        &mut self,
        feet: &[Foot<impl Tracking>],
        context: &StepContext,
    ) -> ScheduledSteps {
        let rig = context.rig;
        let mut steps = ScheduledSteps { lifting: 0, speed_up: 1.0 };
        if context.is_moving {
            let swings = rig.ring.iter().filter_map(|&leg| feet[leg].swing());
            let times_left = swings.map(|swing| (1.0 - swing.progress) * context.swing_time);
            let time_to_lift = times_left.fold(0.0, f32::max) + context.delta;
            steps.speed_up = speed_up(feet, context, |_| time_to_lift);
        }

        let is_swinging = |leg: usize| feet[leg].swing().is_some();
        if !rig.ring.iter().any(|&leg| is_swinging(leg))
            && let Some((leader, distance)) = farthest_from_home(feet, context)
            && distance > self.lift_distance(context)
        {
            self.at_rest = false;
            steps.lifting = 1 << leader;
            if context.settings.schedule != Schedule::FarthestFirst {
                steps.lifting |= lifting_with(leader, feet, context);
            }
        }
        steps
    }

    /// How far from home a foot has to be to start a step, in metres.
    fn lift_distance(&self, context: &StepContext) -> f32 {
        if !context.is_moving {
            let distance =
                if self.at_rest { TUNING.resting_distance } else { TUNING.stopping_distance };
            return distance * context.rig.length;
        }
        let step_lengths = if !self.under_way {
            // An early first step puts the groups half a cycle apart.
            TUNING.first_lift_distance
        } else if context.settings.schedule == Schedule::FarthestFirst {
            (TUNING.single_stance_length - context.settings.overshoot)
                .max(TUNING.min_single_lift_distance)
        } else {
            TUNING.group_lift_distance
        };
        step_lengths * context.step_length
    }
}

/// How many feet a pattern keeps down. One that has a flight phase needs none.
fn min_planted(leg_count: usize, duty: f32) -> usize {
    if duty < 0.5 {
        return 0;
    }
    let usually_planted = (leg_count as f32 * duty) as usize;
    usually_planted.saturating_sub(1).max(2).min(leg_count.saturating_sub(1))
}

/// The planted legs of `leader`'s group that step with it. At a stop, those at home stay down.
fn lifting_with(leader: usize, feet: &[Foot<impl Tracking>], context: &StepContext) -> LegSet {
    let rig = context.rig;
    let mut lifting = 0;
    for &leg in &rig.ring {
        if rig.legs[leg].group == rig.legs[leader].group
            && let Some(distance) = distance_from_home(&feet[leg], leg, context)
            && (context.is_moving || distance > TUNING.stopping_distance * rig.length)
        {
            lifting |= 1 << leg;
        }
    }
    lifting
}

/// How far a planted foot is from home, in metres. On the move, lying ahead of it counts as negative.
fn distance_from_home(
    foot: &Foot<impl Tracking>,
    leg: usize,
    context: &StepContext,
) -> Option<f32> {
    let home = context.layout(leg).home;
    let contact = foot.contact()?;
    let point = if context.is_moving || contact.is_best { contact.wanted() } else { contact.point };
    let to_home = home - context.root.local_point(point);
    if !context.is_moving {
        return Some(to_home.with_y(TUNING.height_weight * to_home.y).length());
    }
    let direction = context.motion.ground_velocity(home - context.rig.centre).normalize_or_zero();
    let trailing = to_home.dot(direction);
    let distance = if trailing > 0.0 {
        to_home.with_y(0.0).length()
    } else {
        (to_home.with_y(0.0) - direction * trailing).length() + trailing
    };
    let is_urgent = time_to_strain(foot, leg, context) < TUNING.urgent_ticks * context.delta;
    Some(if is_urgent { distance.max(context.step_length) } else { distance })
}

/// The planted leg that is farthest from home, and its distance.
fn farthest_from_home(feet: &[Foot<impl Tracking>], context: &StepContext) -> Option<(usize, f32)> {
    let with_distance = |&leg: &usize| Some((leg, distance_from_home(&feet[leg], leg, context)?));
    context.rig.ring.iter().filter_map(with_distance).max_by(|(_, a), (_, b)| a.total_cmp(b))
}

/// How many times faster steps must run for each planted foot to lift before it is strained.
/// `time_to_lift` gives the seconds that a leg would otherwise wait.
fn speed_up(
    feet: &[Foot<impl Tracking>],
    context: &StepContext,
    time_to_lift: impl Fn(usize) -> f32,
) -> f32 {
    let mut speed_up = 1.0f32;
    for &leg in &context.rig.ring {
        if feet[leg].contact().is_some() {
            let time_left = time_to_strain(&feet[leg], leg, context).max(1e-4);
            speed_up = speed_up.max(time_to_lift(leg) / time_left);
        }
    }
    speed_up.min(TUNING.max_speed_up)
}

/// Seconds until the hip, moving as it does, has left a planted foot out of reach, or in the way of
/// the next leg.
#[inline]
fn time_to_strain(foot: &Foot<impl Tracking>, leg: usize, context: &StepContext) -> f32 {
    let layout = context.layout(leg);
    let motion = &context.motion;
    let velocity = motion.velocity + motion.spin.cross(layout.hip - context.rig.centre);
    let speed_squared = velocity.length_squared().max(1e-12);
    let to_hip = layout.hip - context.body.local_point(foot.position);

    // Both times are scaled by the square of the speed, to save a division.
    let along = to_hip.dot(velocity);
    let spare = ((TUNING.strain_reach * layout.reach).powi(2) - to_hip.length_squared()).max(0.0);
    let until_out_of_reach = (along * along + speed_squared * spare).sqrt() - along;

    let trailing = (layout.home - layout.hip + to_hip).with_y(0.0).dot(velocity);
    let room = TUNING.strain_trailing * context.rig.spacing.max(context.step_length);
    let until_in_the_way = (room * speed_squared.sqrt() - trailing).max(0.0);
    until_out_of_reach.min(until_in_the_way) / speed_squared
}

impl Plausible for Scheduler {
    fn is_plausible(&self) -> bool {
        Share(self.clock).is_plausible()
    }
}
