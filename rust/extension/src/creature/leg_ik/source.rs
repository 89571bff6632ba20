//! The creature that a solver takes its feet from.

use super::leg::BoundLeg;
use crate::creature::state::{CreatureState, SharedState};
use glam::Affine3A;
use skitter_motion::base::prefetch::{footprint_of, prefetch_bytes};
use std::sync::Arc;

/// A skeleton that is this many leg lengths from where the last tick had it has been put there since,
/// as by an origin shift. Its feet then go along.
const SHIFT_DISTANCE: f32 = 3.0;
/// How many of the first bytes of the shared state a frame reads.
const PREFETCHED_BYTES: usize = 192;

/// The creature of the first leg that follows a foot. Usually all of the legs follow its feet.
pub(super) struct FootSource {
    pub state: SharedState,
    /// The creature's generation when the feet were found.
    generation: u32,
    /// Whether it has a foot for every leg.
    pub has_all_feet: bool,
    /// The skeleton as it was last drawn, in the space of the creature's root.
    pub last_placement: Option<Affine3A>,
}

impl FootSource {
    /// Finds it, and tells each leg which of its feet to follow.
    pub fn find(legs: &mut [Result<BoundLeg, String>]) -> Option<Self> {
        let slot_of = |leg: &BoundLeg| leg.link.as_ref()?.lock().slot.clone();
        let state = legs.iter().flatten().find_map(slot_of)?.state;
        for leg in legs.iter_mut().flatten() {
            let slot = slot_of(leg).filter(|slot| Arc::ptr_eq(&slot.state, &state));
            leg.foot_index = slot.and_then(|slot| slot.index.try_into().ok());
        }
        let generation = state.lock().generation;
        let has_all_feet = legs.iter().flatten().all(|leg| leg.foot_index.is_some());
        Some(Self { state, generation, has_all_feet, last_placement: None })
    }

    /// False once the creature's feet have been given to other rays.
    #[inline]
    pub fn is_current(&self) -> bool {
        self.state.lock().generation == self.generation
    }

    /// What a frame reads, as addresses and sizes.
    pub fn footprint(&self) -> [(usize, usize); 2] {
        let feet = footprint_of(self.state.lock().creature.frames.current.feet.as_slice());
        [(Arc::as_ptr(&self.state).addr(), PREFETCHED_BYTES), feet]
    }

    /// Starts loading what a frame reads into the cache.
    #[inline]
    pub fn prefetch(&self) {
        prefetch_bytes(Arc::as_ptr(&self.state).cast(), PREFETCHED_BYTES);
    }
}

/// The skeleton's transform in the world that the creature's feet are in. That is where it is
/// `drawn`, unless it has been shifted since the last tick, or the gait is behind the root.
#[inline]
pub(super) fn unshifted_transform(
    drawn: Affine3A,
    state: &CreatureState,
    alpha: f32,
    last_placement: &mut Option<Affine3A>,
) -> Affine3A {
    let root = state.creature.root(alpha);
    let root = Affine3A::from_rotation_translation(root.rotation, root.position);
    if let Some(placement) = *last_placement {
        let expected = root * placement;
        let distance = expected.translation.distance(drawn.translation);
        let is_shifted = distance > SHIFT_DISTANCE * state.creature.build.rig.leg_length();
        if is_shifted || state.creature.locomotion.is_behind() {
            return expected;
        }
    }
    if state.creature.locomotion.is_behind() {
        return drawn;
    }
    let into_root_axes = Affine3A { matrix3: root.matrix3.transpose(), ..Affine3A::IDENTITY };
    let from_root = Affine3A { translation: drawn.translation - root.translation, ..drawn };
    *last_placement = Some(into_root_axes * from_root);
    drawn
}
