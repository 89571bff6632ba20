//! What a track keeps between ticks and frames, to decide when it has work to do.

use godot::prelude::*;
use skitter_motion::SurfaceId;
use std::cell::Cell;

/// For how long a track has stood still.
#[derive(Default)]
pub(super) struct IdleState {
    /// Its global transform in the last tick.
    pub transform: Transform3D,
    pub ticks: u32,
    pub frames: u32,
}

/// Decides whether a track is posed in the physics tick or in the drawn frame.
///
/// A track that moves in ticks, and is not interpolated, is posed in the tick. The engine then hands
/// each wheel's transform to the renderer once, and not after both the hull's move and its own.
#[derive(Default)]
pub(super) struct PoseTiming {
    /// The track's global transform when it was last posed.
    pub transform: Transform3D,
    pub is_posed_in_tick: bool,
    /// If either count is over one, the frame does the posing.
    pub ticks_this_frame: u32,
    pub ticks_last_frame: u32,
}

/// Decides when the rig is found again.
#[derive(Default)]
pub(super) struct FitState {
    /// A hash of the settings that the rig was found with.
    pub settings_hash: u64,
    /// Frames since it was found.
    pub age: u32,
    /// The age at which to try again, if it had problems.
    pub retry_age: Option<u32>,
    /// The frame since which it has waited for its turn to be found.
    pub waiting_since: Option<u64>,
    /// Whether the rig has yet to be posed.
    pub needs_first_pose: bool,
    /// Set by the gizmo, while the node is selected in the editor.
    pub is_selected: Cell<bool>,
}

/// The body that a track stands on.
pub(super) struct GroundBody {
    pub surface: SurfaceId,
    pub node: Gd<Node3D>,
    /// Its global transform as it was last drawn.
    pub transform: Transform3D,
}
