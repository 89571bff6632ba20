//! Chooses the clips that a style is learnt from, by their names.

use crate::rig::Words;

/// The words that name each kind of clip. A kind that comes earlier is the slower.
const KINDS: [&[&str]; 5] = [
    &["idle", "stand"],
    &["walk"],
    &["trot", "jog", "jogging"],
    &["run", "running"],
    &["gallop", "canter", "sprint"],
];
/// A clip with one of these is no steady gait straight ahead.
const OTHER_WORDS: &[&str] = &[
    "reset", "back", "strafe", "reverse", "left", "right", "l", "r", "turn", "start", "stop", "to",
    "crouch", "jump", "attack", "shoot", "aim", "hit", "react", "death", "die", "fly", "flying",
    "swim", "sit", "sitting", "lie", "sleep", "eat", "eating", "up", "down", "roll", "dance",
    "pose",
];
/// A model with no more clips than this may have a gait in one whose name says nothing.
const MAX_UNNAMED: usize = 3;

/// What a clip's name says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Named {
    Idle,
    Walk,
    /// Any faster gait.
    Fast,
    Unknown,
}

impl Named {
    pub fn of(name: &str) -> Self {
        match kind_of(name) {
            Some(0) => Self::Idle,
            Some(1) => Self::Walk,
            Some(_) => Self::Fast,
            None => Self::Unknown,
        }
    }
}

/// Importers put the name of an armature or of a library before a clip's own.
fn own_words(name: &str) -> Words {
    Words::of(name.rsplit(['|', '/']).find(|part| !part.contains("Layer")).unwrap_or(name))
}

fn kind_of(name: &str) -> Option<usize> {
    let words = own_words(name);
    KINDS.iter().rposition(|stems| words.has_stem(stems))
}

/// The indices of the names that are worth sampling: the plainest of each kind.
pub fn style_clips(names: &[String]) -> Vec<usize> {
    let plain = (0..names.len()).filter(|&it| !own_words(&names[it]).has_stem(OTHER_WORDS));
    let plainest = |kind: usize| {
        let of_kind = plain.clone().filter(|&it| kind_of(&names[it]) == Some(kind));
        of_kind.min_by_key(|&it| names[it].len())
    };
    let mut chosen: Vec<usize> = (0..KINDS.len()).filter_map(plainest).collect();
    if plain.clone().count() <= MAX_UNNAMED {
        chosen.extend(plain.clone().filter(|&it| kind_of(&names[it]).is_none()));
    }
    chosen
}
