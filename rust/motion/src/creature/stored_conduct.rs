//! The stored form of a creature's posture and actions. [`crate::base::stored`] has the rules.

use super::conduct::{Action, ActionSettings, Conduct};
use crate::base::stored::{convert_bounded, convert_fields};
use crate::locomote::gait::natural::{Movements, Posture, Resting};
use crate::solve::body::BodyParts;
use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredConduct {
    posture: StoredPosture,
    movements: StoredMovements,
    is_posture_pending: bool,
    actions: ArrayVec<StoredAction, 3>,
}

#[derive(Serialize, Deserialize)]
enum StoredPosture {
    Stand,
    Sit,
    Lie,
    Sleep,
    Graze,
    Rear,
}

#[derive(Serialize, Deserialize)]
struct StoredMovements {
    hind: f32,
    fore: f32,
    sleep: f32,
    graze: f32,
    rear: f32,
}

/// Its clip goes by name.
#[derive(Serialize, Deserialize)]
struct StoredAction {
    name: String,
    /// A bit each for the spine, the neck, the tail, the arms, the wings and the legs, lowest first.
    parts: u8,
    fade_time: f32,
    holds: bool,
    time: f32,
    fade: f32,
    footing: f32,
    is_finished: bool,
    is_stopped: bool,
}

convert_fields!(Movements, StoredMovements: hind, fore, sleep, graze, rear);

impl From<Action> for StoredAction {
    fn from(live: Action) -> Self {
        let Action { name, clip: _, settings, time, fade, footing, is_finished, is_stopped } = live;
        let ActionSettings { parts: BodyParts(parts), fade_time, holds } = settings;
        Self { name, parts, fade_time, holds, time, fade, footing, is_finished, is_stopped }
    }
}

impl From<StoredAction> for Action {
    fn from(stored: StoredAction) -> Self {
        let StoredAction {
            name,
            parts,
            fade_time,
            holds,
            time,
            fade,
            footing,
            is_finished,
            is_stopped,
        } = stored;
        let settings = ActionSettings { parts: BodyParts(parts), fade_time, holds };
        Self { name, clip: None, settings, time, fade, footing, is_finished, is_stopped }
    }
}

impl From<Conduct> for StoredConduct {
    fn from(Conduct { resting, is_posture_pending, actions }: Conduct) -> Self {
        Self {
            posture: match resting.wanted {
                Posture::Stand => StoredPosture::Stand,
                Posture::Sit => StoredPosture::Sit,
                Posture::Lie => StoredPosture::Lie,
                Posture::Sleep => StoredPosture::Sleep,
                Posture::Graze => StoredPosture::Graze,
                Posture::Rear => StoredPosture::Rear,
            },
            movements: resting.movements.into(),
            is_posture_pending,
            actions: convert_bounded(actions),
        }
    }
}

impl From<StoredConduct> for Conduct {
    fn from(stored: StoredConduct) -> Self {
        let wanted = match stored.posture {
            StoredPosture::Stand => Posture::Stand,
            StoredPosture::Sit => Posture::Sit,
            StoredPosture::Lie => Posture::Lie,
            StoredPosture::Sleep => Posture::Sleep,
            StoredPosture::Graze => Posture::Graze,
            StoredPosture::Rear => Posture::Rear,
        };
        Self {
            resting: Resting { wanted, movements: stored.movements.into() },
            is_posture_pending: stored.is_posture_pending,
            actions: convert_bounded(stored.actions),
        }
    }
}
