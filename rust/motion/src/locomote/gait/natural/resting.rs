//! Postures, and the order in which a body gets into them and out again.
//!
//! A posture is a few movements that each go from 0 to 1: the hips go down, the shoulders go down, and so
//! on. Each waits for those that come before it, so any posture leads to any other.

use crate::base::math::smoothstep;
use crate::base::plausible::Plausible;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Posture {
    #[default]
    Stand,
    Sit,
    Lie,
    Sleep,
    Graze,
    Rear,
}

impl Posture {
    pub const ALL: [Self; 6] =
        [Self::Stand, Self::Sit, Self::Lie, Self::Sleep, Self::Graze, Self::Rear];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stand => "stand",
            Self::Sit => "sit",
            Self::Lie => "lie",
            Self::Sleep => "sleep",
            Self::Graze => "graze",
            Self::Rear => "rear",
        }
    }

    /// Its movements, once it has been reached.
    fn movements(self) -> Movements {
        Movements {
            hind: f32::from(matches!(self, Self::Sit | Self::Lie | Self::Sleep)),
            fore: f32::from(matches!(self, Self::Lie | Self::Sleep)),
            sleep: f32::from(self == Self::Sleep),
            graze: f32::from(self == Self::Graze),
            rear: f32::from(self == Self::Rear),
        }
    }
}

/// Times are in √(h/g), for hips that are a metre high.
struct Tuning {
    /// How long the hips or the shoulders take to go down.
    girdle_time: f32,
    sleep_time: f32,
    graze_time: f32,
    rear_time: f32,
    /// How much faster it gets up once it is being moved or driven.
    hurry: f32,
    /// A movement starts when the one before it has come this far.
    overlap: f32,
    /// It can walk off once its girdles are no lower than this.
    walking_limit: f32,
}

const TUNING: Tuning = Tuning {
    girdle_time: 4.0,
    sleep_time: 4.5,
    graze_time: 3.4,
    rear_time: 2.2,
    hurry: 2.5,
    overlap: 0.6,
    walking_limit: 0.25,
};

/// How far each movement has come, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Movements {
    /// The hips go down.
    pub hind: f32,
    /// The shoulders go down. A person lies back.
    pub fore: f32,
    /// The head is laid down.
    pub sleep: f32,
    /// The mouth goes to the ground.
    pub graze: f32,
    /// The forefeet leave the ground. A person stretches.
    pub rear: f32,
}

impl Movements {
    /// Each on a curve that starts and ends at rest.
    pub(super) fn eased(&self) -> Self {
        let ease = |value: f32| smoothstep(0.0, 1.0, value);
        Self {
            hind: ease(self.hind),
            fore: ease(self.fore),
            sleep: ease(self.sleep),
            graze: ease(self.graze),
            rear: ease(self.rear),
        }
    }

    /// That of the one which has come farthest.
    pub fn most(&self) -> f32 {
        self.hind.max(self.fore).max(self.sleep).max(self.graze).max(self.rear)
    }
}

/// What a posture waits for in one tick.
pub(crate) struct RestingCues {
    /// The tick's time, in √(h/g).
    pub delta: f32,
    /// Whether every foot is down at its home.
    pub is_standing: bool,
    /// Whether its root is on the move, or in the air.
    pub is_moving: bool,
    /// Whether it has been asked to move.
    pub is_driven: bool,
    /// Whether it goes down on its forelegs first, as a cow does.
    pub kneels: bool,
}

/// A creature's posture, and its way there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Resting {
    pub wanted: Posture,
    pub movements: Movements,
}

impl Resting {
    /// Whether it is all the way in the posture that is wanted.
    pub fn is_reached(&self) -> bool {
        self.movements == self.wanted.movements()
    }

    /// Whether its root has to stay where it is.
    pub fn holds_root(&self) -> bool {
        let Movements { hind, fore, rear, .. } = self.movements;
        self.wanted != Posture::Stand || hind.max(fore).max(rear) > TUNING.walking_limit
    }

    pub fn advance(&mut self, cues: &RestingCues) {
        let now = self.movements;
        if now.most() == 0.0 && !cues.is_standing {
            return;
        }
        if cues.is_moving {
            self.wanted = Posture::Stand;
        }
        let wanted = self.wanted.movements();
        let is_done = |value: f32| value > TUNING.overlap;
        let is_undone = |value: f32| value < 1.0 - TUNING.overlap;
        let can_lie = is_undone(now.graze) && now.rear == 0.0;
        let is_up = is_undone(now.hind) && is_undone(now.fore);
        let is_awake = is_undone(now.sleep);
        let kneels_first = cues.kneels && wanted.fore > 0.0;

        // A movement that may not start yet stays as it is. The shoulders always come up first.
        let goal = |value: f32, wanted: f32, may_start: bool, may_end: bool| {
            let may_move = if wanted > 0.0 { may_start } else { may_end };
            if may_move { wanted } else { value }
        };
        let hind_may_start = can_lie && (!kneels_first || is_done(now.fore) || now.hind > 0.0);
        let goals = Movements {
            hind: goal(now.hind, wanted.hind, hind_may_start, is_awake && is_undone(now.fore)),
            fore: goal(
                now.fore,
                wanted.fore,
                can_lie && (kneels_first || is_done(now.hind)),
                is_awake,
            ),
            sleep: goal(now.sleep, wanted.sleep, is_done(now.hind) && is_done(now.fore), true),
            graze: goal(now.graze, wanted.graze, is_up && now.rear == 0.0, true),
            rear: goal(
                now.rear,
                wanted.rear,
                now.hind + now.fore == 0.0 && is_undone(now.graze),
                true,
            ),
        };
        let hurries = cues.is_moving || cues.is_driven && self.wanted == Posture::Stand;
        let delta = cues.delta * if hurries { TUNING.hurry } else { 1.0 };
        let toward = |value: f32, goal: f32, time: f32| {
            let step = delta / time;
            if (goal - value).abs() <= step { goal } else { value + step.copysign(goal - value) }
        };
        self.movements = Movements {
            hind: toward(now.hind, goals.hind, TUNING.girdle_time),
            fore: toward(now.fore, goals.fore, TUNING.girdle_time),
            sleep: toward(now.sleep, goals.sleep, TUNING.sleep_time),
            graze: toward(now.graze, goals.graze, TUNING.graze_time),
            rear: toward(now.rear, goals.rear, TUNING.rear_time),
        };
    }
}

impl Plausible for Resting {
    fn is_plausible(&self) -> bool {
        let Movements { hind, fore, sleep, graze, rear } = self.movements;
        [hind, fore, sleep, graze, rear].iter().all(|value| (0.0..=1.0).contains(value))
    }
}
