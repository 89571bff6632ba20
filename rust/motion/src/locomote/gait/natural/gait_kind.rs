//! The gaits by name: when each foot lands in them, and how long it stays down.

use crate::base::math::{lerp, ramp};

/// A natural gait, by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GaitKind {
    /// Every foot is planted at its home.
    Stand,
    /// The feet land one by one, and each girdle always has one down.
    #[default]
    Walk,
    /// A biped's feet alternate, with a flight between them.
    Run,
    /// Diagonal feet land together.
    Trot,
    /// Three beats: a hind foot, a diagonal pair, and the leading forefoot.
    Canter,
    /// Four beats: the hind feet, and then the forefeet.
    Gallop,
    /// The feet of one side land together.
    Pace,
    /// The feet of one girdle land together.
    Bound,
    /// All feet land together.
    Hop,
}

/// The fraction of a stride at which each foot of a quadruped lands.
#[derive(Clone, Copy)]
pub(super) struct Landings {
    pub left_hind: f32,
    pub right_hind: f32,
    pub left_fore: f32,
    pub right_fore: f32,
}

impl Landings {
    /// The same on the other lead.
    pub fn mirrored(self) -> Self {
        Self {
            left_hind: self.right_hind,
            right_hind: self.left_hind,
            left_fore: self.right_fore,
            right_fore: self.left_fore,
        }
    }
}

/// The duty factors that a gait allows at one speed.
#[derive(Clone, Copy)]
pub(super) struct DutyRange {
    /// What short legs may cut it down to.
    pub min: f32,
    pub usual: f32,
}

/// How a walk's duty factor falls with speed.
struct WalkingDuty {
    /// What short legs may cut it down to.
    min: f32,
    /// The usual one when it is barely moving.
    slow: f32,
    /// The usual one from `brisk_pace` up.
    brisk: f32,
    /// In √(g·h).
    brisk_pace: f32,
}

const WALKING_DUTY: WalkingDuty =
    WalkingDuty { min: 0.58, slow: 0.7, brisk: 0.585, brisk_pace: 0.6 };

/// How a faster gait's duty factor falls with speed: as a power of the Froude number.
struct DutyLaw {
    /// The duty factor at a Froude number of 1.
    scale: f32,
    /// The power by which it falls.
    exponent: f32,
    /// The least that it gets.
    min: f32,
    /// The most that it gets.
    max: f32,
}

const RUNNING_DUTY: DutyLaw = DutyLaw { scale: 0.37, exponent: 0.2, min: 0.24, max: 0.42 };
const TROTTING_DUTY: DutyLaw = DutyLaw { scale: 0.39, exponent: 0.2, min: 0.28, max: 0.45 };
const LEAPING_DUTY: DutyLaw = DutyLaw { scale: 0.38, exponent: 0.28, min: 0.19, max: 0.36 };

impl DutyLaw {
    /// The law is not followed below this Froude number.
    const MIN_FROUDE: f32 = 0.1;
    /// The fraction of the usual duty factor that short legs may cut it down to.
    const MIN_FRACTION: f32 = 0.85;

    fn at(&self, froude: f32) -> DutyRange {
        let unclamped = self.scale * froude.max(Self::MIN_FROUDE).powf(-self.exponent);
        let usual = unclamped.clamp(self.min, self.max);
        DutyRange { min: self.min.max(Self::MIN_FRACTION * usual), usual }
    }
}

impl GaitKind {
    /// When each foot lands, on the right lead. A dog's gallop is rotary, and a horse's is not.
    pub(super) fn landings(self, is_rotary: bool) -> Landings {
        let at = |left_hind, right_hind, left_fore, right_fore| Landings {
            left_hind,
            right_hind,
            left_fore,
            right_fore,
        };
        match self {
            Self::Stand | Self::Walk => at(0.0, 0.5, 0.22, 0.72),
            Self::Run | Self::Trot => at(0.0, 0.5, 0.49, 0.99),
            Self::Pace => at(0.0, 0.5, 0.02, 0.52),
            Self::Canter => at(0.0, 0.26, 0.28, 0.54),
            Self::Gallop if is_rotary => at(0.13, 0.0, 0.39, 0.53),
            Self::Gallop => at(0.0, 0.14, 0.37, 0.52),
            Self::Bound => at(0.0, 0.0, 0.46, 0.5),
            Self::Hop => at(0.0, 0.0, 0.0, 0.0),
        }
    }

    /// The fraction of a stride for which a foot is down, at this Froude number.
    pub(super) fn duty(self, froude: f32) -> DutyRange {
        match self {
            Self::Stand | Self::Walk => {
                let WalkingDuty { min, slow, brisk, brisk_pace } = WALKING_DUTY;
                DutyRange { min, usual: lerp(slow, brisk, ramp(0.0, brisk_pace, froude.sqrt())) }
            }
            Self::Run | Self::Hop => RUNNING_DUTY.at(froude),
            Self::Trot | Self::Pace => TROTTING_DUTY.at(froude),
            Self::Canter | Self::Gallop | Self::Bound => LEAPING_DUTY.at(froude),
        }
    }

    /// Whether each girdle leaps once a stride, and not twice.
    pub(super) fn leaps(self) -> bool {
        matches!(self, Self::Canter | Self::Gallop | Self::Bound)
    }
}
