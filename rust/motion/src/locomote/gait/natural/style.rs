//! The settings that give a creature its character.

/// What gives a creature its character. At 1, a factor is as in a usual animal of its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// A heavy body keeps its feet down longer, sways and sinks into each step.
    pub weight: f32,
    /// A lively one lifts its feet, and swings its arms and its tail.
    pub energy: f32,
    /// How far the hips are lowered, from 0 to 1.
    pub crouch: f32,
    /// Scales the length of a stride.
    pub stride: f32,
    /// How far a sprawling or a long body snakes from side to side.
    pub sway: f32,
    /// Radians that the tail hangs by at rest.
    pub tail_droop: f32,
    /// What it does above a walk.
    pub fast_gait: FastGait,
    /// How much of what was learnt from its clips is shown, from 0 to 1.
    pub clip_style: f32,
    /// Scales what it does by itself as it stands.
    pub fidget: f32,
    /// Scales how far its stride differs from that of others of its kind.
    pub individuality: f32,
    /// What those two are drawn from. With 0, that is the place where it was put down.
    pub seed: u32,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            weight: 1.0,
            energy: 1.0,
            crouch: 0.0,
            stride: 1.0,
            sway: 0.0,
            tail_droop: 0.0,
            fast_gait: FastGait::default(),
            clip_style: 1.0,
            fidget: 1.0,
            individuality: 1.0,
            seed: 0,
        }
    }
}

/// What a creature does above a walk. A biped runs, unless it is told to bound or to hop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FastGait {
    /// It trots, then canters, then gallops.
    #[default]
    Gallop,
    /// It trots at any speed.
    Trot,
    /// It paces at any speed.
    Pace,
    /// It bounds straight ahead, and trots in other directions. A biped hops.
    Bound,
    /// It hops on all its feet at once.
    Hop,
    /// It bounds even at a walking pace, as a rabbit or a frog does. A biped hops.
    Leap,
}
