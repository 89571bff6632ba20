//! When an effector is in play: faded in or out, or going, holding and returning.

use crate::base::math::smoothstep;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Arrived,
    Returned,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// From 0 to 1, at an even pace. `None` until the first frame, which needs no fade.
    share: Option<f32>,
    /// Seconds to go, left to hold, and to return, and whether it has arrived.
    reach: Option<([f32; 3], bool)>,
}

impl Timing {
    /// One that starts from the clip.
    pub const OUT: Self = Self { share: Some(0.0), reach: None };

    /// Starts a reach from wherever it is.
    pub fn start(&mut self, times: [f32; 3]) {
        *self = Self { share: self.share.or(Some(0.0)), reach: Some((times, false)) };
    }

    pub fn cancel(&mut self) {
        self.reach = None;
    }

    /// Whether it is in a reach, or not yet faded out.
    pub fn is_busy(&self) -> bool {
        self.reach.is_some() || self.weight() > 0.0
    }

    pub fn weight(&self) -> f32 {
        smoothstep(0.0, 1.0, self.share.unwrap_or(0.0))
    }

    pub fn advance(&mut self, is_on: bool, fade_time: f32, delta: f32) -> Option<Cue> {
        let (is_on, time) = match &mut self.reach {
            None => (is_on, fade_time),
            Some(([go, ..], false)) => (true, *go),
            Some(([_, hold, back], true)) => {
                *hold -= delta;
                (*hold > 0.0, *back)
            }
        };
        let (goal, most) =
            (f32::from(u8::from(is_on)), if time > 0.0 { delta / time } else { 1.0 });
        let share = self.share.get_or_insert(goal);
        *share = if (goal - *share).abs() <= most {
            goal
        } else {
            *share + most.copysign(goal - *share)
        };
        let (_, has_arrived) = self.reach.as_mut().filter(|_| *share == goal)?;
        if is_on {
            return (!std::mem::replace(has_arrived, true)).then_some(Cue::Arrived);
        }
        self.reach = None;
        Some(Cue::Returned)
    }
}
