//! An effector's weight over time. It either fades in and out with a switch, or follows a timed reach
//! that goes to the target, holds and returns.

use crate::pose::Fade;

/// An event in a timed reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReachEvent {
    /// The weight has reached 1.
    Arrived,
    /// The weight is back at 0, and the reach is over.
    Returned,
}

/// Times are in seconds.
#[derive(Clone, Copy, Debug)]
struct TimedReach {
    go_time: f32,
    /// Counts down once it has arrived.
    hold_time_left: f32,
    return_time: f32,
    has_arrived: bool,
}

/// The weight of one effector. The default does not fade in its first frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct EffectorFade {
    fade: Fade,
    reach: Option<TimedReach>,
}

impl EffectorFade {
    /// One that starts faded out, so that it fades in from the clip.
    pub const OUT: Self = Self { fade: Fade::at(0.0), reach: None };

    /// Starts a timed reach from the current weight. The times are in seconds.
    pub fn start(&mut self, go_time: f32, hold_time: f32, return_time: f32) {
        // A fade that has not run yet would jump to its first goal.
        self.fade = Fade::at(self.fade.weight());
        self.reach = Some(TimedReach {
            go_time,
            hold_time_left: hold_time,
            return_time,
            has_arrived: false,
        });
    }

    /// Ends a timed reach with no event. The weight then follows the switch again.
    pub fn cancel(&mut self) {
        self.reach = None;
    }

    /// Whether it is in a timed reach, or has not yet faded out.
    pub fn is_busy(&self) -> bool {
        self.reach.is_some() || self.weight() > 0.0
    }

    /// From 0 to 1, eased at both ends.
    pub fn weight(&self) -> f32 {
        self.fade.eased()
    }

    /// Moves on by `delta` seconds. A timed reach overrides `is_on` and `fade_time`.
    pub fn advance(&mut self, is_on: bool, fade_time: f32, delta: f32) -> Option<ReachEvent> {
        let Some(reach) = &mut self.reach else {
            self.fade.switch(is_on, fade_time, delta);
            return None;
        };
        if !reach.has_arrived {
            let weight = self.fade.switch(true, reach.go_time, delta);
            reach.has_arrived = weight == 1.0;
            return reach.has_arrived.then_some(ReachEvent::Arrived);
        }
        reach.hold_time_left -= delta;
        let is_holding = reach.hold_time_left > 0.0;
        let weight = self.fade.switch(is_holding, reach.return_time, delta);
        if is_holding || weight > 0.0 {
            return None;
        }
        self.reach = None;
        Some(ReachEvent::Returned)
    }
}
