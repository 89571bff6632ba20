//! What a clip's name says. Motion decides what a clip is, and names choose among clips that move alike.

use crate::rig::Words;

/// A clip with one of these is never played unasked, however much it looks like a gait or an idle.
const ACTIONS: &[&str] = &[
    "attack", "block", "carry", "cheer", "climb", "dance", "dancing", "dash", "death", "die",
    "dodge", "driving", "dying", "fire", "firing", "hit", "kick", "ladder", "land", "prone",
    "pull", "punch", "push", "reload", "reset", "roll", "shoot", "sit", "sitting", "slide", "swim",
    "throw", "toss", "turn",
];
/// These say what kind of gait or idle it is, or nothing at all.
const PLAIN: &[&str] = &[
    "a",
    "anim",
    "armature",
    "back",
    "character",
    "com",
    "crouch",
    "cycle",
    "forward",
    "fwd",
    "idle",
    "in",
    "jog",
    "jogging",
    "left",
    "loop",
    "mixamo",
    "neutral",
    "place",
    "right",
    "root",
    "run",
    "running",
    "sprint",
    "stand",
    "strafe",
    "strafing",
    "walk",
    "h",
];
/// These suit a person with a gun.
const ARMED: &[&str] = &["aim", "aiming", "combat", "gun", "pistol", "ranged", "rifle"];
const AIR: &[&str] = &["air", "fall", "jump"];
const LOOPING: &[&str] = &["loop", "idle"];

/// What each word adds to a clip's cost.
struct Tuning {
    /// One that is not known, such as "talking".
    unknown_word: f32,
    armed_word: f32,
    /// The word "idle".
    idle_word: f32,
}

const TUNING: Tuning = Tuning { unknown_word: 1.0, armed_word: -0.3, idle_word: -0.5 };

pub(super) struct ClipName(Words);

impl ClipName {
    pub fn new(name: &str) -> Self {
        Self(Words::of(name))
    }

    pub fn is_action(&self) -> bool {
        self.0.has_stem(ACTIONS)
    }

    pub fn is_airborne(&self) -> bool {
        self.0.has_stem(AIR)
    }

    pub fn says_loop(&self) -> bool {
        self.0.has_stem(LOOPING) || self.0.has_stem(&["fall"])
    }

    pub fn says_crouch(&self) -> bool {
        self.0.has_stem(&["crouch", "sneak"])
    }

    /// The lower this is, the better it suits a shooter who is doing nothing special.
    pub fn cost(&self) -> f32 {
        let is_known = |word: &str| {
            let word = Words::of(word);
            word.has_stem(PLAIN) || word.has_stem(ARMED)
        };
        let unknown = self.0.iter().filter(|word| !is_known(word)).count();
        let armed = self.0.iter().filter(|word| ARMED.contains(word)).count();
        let mut cost = TUNING.unknown_word * unknown as f32 + TUNING.armed_word * armed as f32;
        if self.0.has("idle") {
            cost += TUNING.idle_word;
        }
        cost
    }
}
