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
}
