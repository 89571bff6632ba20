//! Decides which feet lift in a tick.

use super::MAX_LEGS;
use super::foot::Foot;
use super::settings::Schedule;
use super::stride::Stride;
use crate::base::math::{floor, wrap_cycle};
use crate::base::plausible::{Plausible, Share};
use crate::world::Tracking;
use serde::{Deserialize, Serialize};

/// At a stop, a foot farther than this from home, in L, steps back to it.
const TIDY: f32 = 0.03;
/// Once at rest, a foot waits until it is this far from home, in L, so that a sway moves nothing.
const DISTURBED: f32 = 0.15;
/// The most that steps speed up to relieve a leg that is running out of reach.
const MOST_HURRY: f32 = 2.0;

/// A set of legs, a bit each.
pub(super) type Legs = u128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Scheduler {
    /// The share of the gait's cycle that has passed.
    pub clock: f32,
    /// Whether a first step has been taken since the creature last stood.
    under_way: bool,
    /// Whether it stands with every foot at home.
    pub at_rest: bool,
}

/// What the feet are to do in one tick.
pub(super) struct Orders {
    pub lift: Legs,
    /// How many times faster than usual swings run.
    pub hurry: f32,
}

impl Scheduler {
    pub fn decide(&mut self, feet: &mut [Foot<impl Tracking>], stride: &Stride) -> Orders {
        self.under_way &= stride.moving;
        self.at_rest &= !stride.moving;
        let orders = if stride.moving && stride.settings.schedule == Schedule::Pattern {
            self.keep_rhythm(feet, stride)
        } else {
            self.react(feet, stride)
        };
        self.under_way |= stride.moving && orders.lift != 0;
        self.at_rest |=
            !stride.moving && orders.lift == 0 && feet.iter().all(|foot| foot.swing().is_none());
        orders
    }

    /// Each foot has a phase of its own that only ever runs forward, a little faster or slower until
    /// it matches the pattern. So no change of pattern can skip a step or take one twice.
    fn keep_rhythm(&mut self, feet: &mut [Foot<impl Tracking>], stride: &Stride) -> Orders {
        let (rig, duty) = (stride.rig, stride.blend.duty());
        if !self.under_way {
            let first = farthest(feet, stride).map_or(0, |(leg, _)| leg);
            self.clock = stride.blend.phase(first);
            for &leg in &rig.ring {
                feet[leg].phase =
                    1.0 - (stride.blend.phase(leg) - self.clock + 1e-3).rem_euclid(1.0) + 1e-3;
            }
        }
        let hurry = hurry(feet, stride, |leg| (1.0 - feet[leg].phase) / stride.cadence);
        let advance = (stride.cadence * hurry * stride.delta).min(0.5);
        self.clock += advance;
        self.clock -= floor(self.clock);

        let mut planted = rig.ring.iter().filter(|&&leg| feet[leg].contact().is_some()).count();
        let mut swinging = feet.iter().any(|foot| foot.swing().is_some());
        let count = rig.ring.len();
        let support = if duty < 0.5 {
            0
        } else {
            ((count as f32 * duty) as usize).saturating_sub(1).max(2).min(count.saturating_sub(1))
        };
        let mut lift = 0;
        for &leg in &rig.ring {
            let foot = &mut feet[leg];
            let behind = wrap_cycle(self.clock - stride.blend.phase(leg) - foot.phase - advance);
            foot.phase =
                (foot.phase + advance * (1.0 + (4.0 * behind).clamp(-0.4, 0.4))).min(1.0 + advance);
            if foot.phase >= 1.0 && foot.contact().is_some() && (planted > support || !swinging) {
                lift |= 1 << leg;
                planted -= 1;
                swinging = true;
            }
        }
        Orders { lift, hurry }
    }

    /// Feet step when they are too far from home. A stop under any schedule ends this way.
    fn react(&mut self, feet: &[Foot<impl Tracking>], stride: &Stride) -> Orders {
        let rig = stride.rig;
        let singly = stride.settings.schedule == Schedule::FarthestFirst;
        let time_left = |leg: usize| {
            feet[leg].swing().map_or(0.0, |swing| (1.0 - swing.progress) * stride.swing_time)
        };
        let longest_left = rig.ring.iter().map(|&leg| time_left(leg)).fold(0.0, f32::max);
        let hurry =
            if stride.moving { hurry(feet, stride, |_| longest_left + stride.delta) } else { 1.0 };
        let threshold = match (stride.moving, self.under_way) {
            (true, true) if singly => (0.8 - stride.settings.overshoot).max(0.1) * stride.length,
            (true, true) => 0.45 * stride.length,
            // An early first step puts the groups half a cycle apart.
            (true, false) => 0.05 * stride.length,
            (false, _) => rig.length * if self.at_rest { DISTURBED } else { TIDY },
        };
        let is_airborne = |leg: usize| feet[leg].swing().is_some();
        let is_clear = |leg: usize| !rig.legs[leg].neighbours.into_iter().any(is_airborne);
        let mut lift = 0;
        if !rig.ring.iter().any(|&leg| is_airborne(leg))
            && let Some((leader, _)) =
                farthest(feet, stride).filter(|&(_, distance)| distance > threshold)
        {
            self.at_rest = false;
            lift = 1 << leader;
            for &leg in rig
                .ring
                .iter()
                .filter(|&&leg| !singly && rig.legs[leg].group == rig.legs[leader].group)
            {
                let wants = |distance: f32| stride.moving || distance > TIDY * rig.length;
                if is_clear(leg) && displacement(&feet[leg], leg, stride).is_some_and(wants) {
                    lift |= 1 << leg;
                }
            }
        }
        Orders { lift, hurry }
    }
}

/// How far a planted foot is from home, in metres. Lying ahead, it counts against that.
fn displacement(foot: &Foot<impl Tracking>, leg: usize, stride: &Stride) -> Option<f32> {
    let layout = &stride.rig.legs[leg].layout;
    let contact = foot.contact()?;
    let spot = if stride.moving || contact.is_best { contact.wanted() } else { contact.point };
    let offset = layout.home - stride.root.local_point(spot);
    if !stride.moving {
        return Some(offset.with_y(0.3 * offset.y).length());
    }
    let ahead = stride.motion.ground_velocity(layout.home - stride.rig.centre).normalize_or_zero();
    let trailing = offset.dot(ahead);
    let distance = if trailing > 0.0 {
        offset.with_y(0.0).length()
    } else {
        (offset.with_y(0.0) - ahead * trailing).length() + trailing
    };
    // A leg that is about to run out of reach is as far from home as it can afford.
    Some(if time_to_strain(foot, leg, stride) < 2.0 * stride.delta {
        distance.max(stride.length)
    } else {
        distance
    })
}

fn farthest(feet: &[Foot<impl Tracking>], stride: &Stride) -> Option<(usize, f32)> {
    let distances = stride
        .rig
        .ring
        .iter()
        .filter_map(|&leg| Some((leg, displacement(&feet[leg], leg, stride)?)));
    distances.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// How much faster time must run for each planted foot's `wait` to end before its reach does.
fn hurry(feet: &[Foot<impl Tracking>], stride: &Stride, wait: impl Fn(usize) -> f32) -> f32 {
    let planted = stride.rig.ring.iter().filter(|&&leg| feet[leg].contact().is_some());
    let urgency = planted.map(|&leg| wait(leg) / time_to_strain(&feet[leg], leg, stride).max(1e-4));
    urgency.fold(1.0, f32::max).min(MOST_HURRY)
}

/// Seconds until the hip, moving as it does, has left a planted foot out of reach, or in the way of
/// the next leg.
#[inline]
fn time_to_strain(foot: &Foot<impl Tracking>, leg: usize, stride: &Stride) -> f32 {
    let (layout, motion) = (&stride.rig.legs[leg].layout, &stride.motion);
    let velocity = motion.velocity + motion.spin.cross(layout.hip - stride.rig.centre);
    let offset = layout.hip - stride.body.local_point(foot.position);
    let (along, squared) = (offset.dot(velocity), velocity.length_squared().max(1e-12));
    let spare = ((0.98 * layout.reach).powi(2) - offset.length_squared()).max(0.0);
    let out_of_reach = (along * along + squared * spare).sqrt() - along;
    let trailing = (layout.home - layout.hip + offset).with_y(0.0).dot(velocity);
    let room = (0.65 * stride.rig.spacing).max(0.65 * stride.length);
    out_of_reach.min((room * squared.sqrt() - trailing).max(0.0)) / squared
}

const _: () = assert!(MAX_LEGS <= Legs::BITS as usize);

impl Plausible for Scheduler {
    fn is_plausible(&self) -> bool {
        Share(self.clock).is_plausible()
    }
}
