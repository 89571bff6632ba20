//! The room that an animal takes up, and what it can do.

/// An animal's body, as its crawler knows it. Lengths are in metres from its root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyShape {
    /// h.
    pub hip_height: f32,
    pub half_width: f32,
    /// How far ahead its nose is.
    pub front: f32,
    /// How far behind its rump is. The tail keeps clear by itself.
    pub rear: f32,
    /// How far ahead its foremost toe stands.
    pub fore_feet: f32,
    /// How far behind its hindmost heel stands.
    pub hind_feet: f32,
    /// How far to the side its feet stand.
    pub half_track: f32,
    /// The top of its head, or of its back.
    pub height: f32,
    /// The lowest roof that it can duck under.
    pub ducked_height: f32,
    pub is_biped: bool,
}

/// How high an animal on four legs jumps, in h.
const QUADRUPED_JUMP_HEIGHT: f32 = 1.0;
/// The same on two legs.
const BIPED_JUMP_HEIGHT: f32 = 0.7;

/// The ride height that suits an animal, in h. It is also the tallest step that it takes.
pub const ANIMAL_RIDE_HEIGHT: f32 = 0.6;

impl BodyShape {
    /// The tallest thing that an animal of this shape jumps over, in metres.
    pub fn usual_jump_height(&self) -> f32 {
        self.hip_height * if self.is_biped { BIPED_JUMP_HEIGHT } else { QUADRUPED_JUMP_HEIGHT }
    }

    /// From its nose to its rump.
    pub(super) fn length(&self) -> f32 {
        self.front + self.rear
    }
}
