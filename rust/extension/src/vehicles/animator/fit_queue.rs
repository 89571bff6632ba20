//! Spreads the fitting of many new tracks over a few frames. No vehicle's motion depends on it.

use godot::classes::Engine;
use godot::obj::Singleton;
use std::cell::Cell;

struct Tuning {
    /// The tracks that are fitted in a frame, at first.
    per_frame: u32,
    /// That is doubled for those that have waited this many frames, so that an army does not wait long.
    doubling_frames: u64,
}

const TUNING: Tuning = Tuning { per_frame: 4, doubling_frames: 8 };

/// The tracks that have been fitted in one frame.
#[derive(Clone, Copy)]
struct FrameCount {
    frame: u64,
    count: u32,
}

thread_local! {
    static FITTED: Cell<FrameCount> = const { Cell::new(FrameCount { frame: 0, count: 0 }) };
}

/// Whether a track may be fitted now. `waiting_since` keeps the frame in which it first asked.
pub(super) fn take_turn(waiting_since: &mut Option<u64>) -> bool {
    let frame = Engine::singleton().get_process_frames();
    let last = FITTED.get();
    let count = if last.frame == frame { last.count } else { 0 };
    let doublings = (frame - *waiting_since.get_or_insert(frame)) / TUNING.doubling_frames;
    let has_turn = count < TUNING.per_frame << doublings.min(16);
    FITTED.set(FrameCount { frame, count: count + u32::from(has_turn) });
    has_turn
}
