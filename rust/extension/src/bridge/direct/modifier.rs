//! What a modifier must offer, for its skeleton to be drawn directly.

use crate::bridge::turn::Turn;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// A modifier that can run without the engine.
pub trait DirectModifier {
    /// Does what it would in the engine's turn. It is not called while its work needs the engine.
    fn run_directly(&mut self, turn: &Turn, delta: f32) -> Outcome;

    fn work(&self) -> Work;

    /// The memory that a run reads, as addresses and sizes.
    fn footprint(&self) -> Vec<(usize, usize)> {
        Vec::new()
    }
}

/// What a modifier has to do at present.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// It only shows what a gait has done, and so is left out while the pose is held.
    Gait,
    /// It must run in every frame, if only to find that it is idle.
    EveryFrame,
    /// It needs the skeleton.
    Engine,
}

/// What has come of a modifier's direct run.
pub enum Outcome {
    /// It has left the pose alone.
    Idle,
    /// It has posed bones, and must again in the next frame.
    Posed,
    /// It has posed bones, which may stay so for a while.
    Held(Hold),
}

/// Hands out holds, and ends them.
#[derive(Default)]
pub struct HoldSource(Arc<AtomicU32>);

impl HoldSource {
    pub fn hold(&self) -> Hold {
        Hold { count: self.0.clone(), count_at_start: self.0.load(Relaxed) }
    }

    /// Ends every hold that it has handed out.
    pub fn end(&self) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// Says whether a pose that has been drawn is still good enough.
pub struct Hold {
    count: Arc<AtomicU32>,
    count_at_start: u32,
}

impl Hold {
    #[inline]
    pub fn is_over(&self) -> bool {
        self.count.load(Relaxed) != self.count_at_start
    }
}
