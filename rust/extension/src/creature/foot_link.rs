//! What joins one of a gait's feet to the leg that follows it.

use super::state::SharedState;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::locomote::gait::Foot;
use skitter_motion::rig::LimbId;
use skitter_motion::solve::leg::{LegReach, UprightLeg};

/// Belongs to a `StepTargetRay`. It is read only when the gait or the leg changes.
#[derive(Default)]
pub struct FootLink {
    /// Set by the leg solver.
    pub bones: Option<LegBones>,
    /// Set by the controller.
    pub slot: Option<FootSlot>,
    pub impairment: Impairment,
}

impl FootLink {
    /// Has the controller measure its legs again.
    pub fn mark_stale(&self) {
        if let Some(slot) = &self.slot {
            slot.state.lock().is_stale = true;
        }
    }

    /// Changes the impairment, and tells the controller if that made a difference.
    pub fn impair(&mut self, change: impl FnOnce(&mut Impairment)) {
        let before = self.impairment;
        change(&mut self.impairment);
        if self.impairment != before {
            self.mark_stale();
        }
    }

    /// The foot, while a gait moves it.
    pub fn foot(&self) -> Option<Foot> {
        let slot = self.slot.as_ref()?;
        let state = slot.state.lock();
        state.creature.feet.get(slot.index).copied().filter(|_| state.creature.frames.is_live)
    }
}

/// A creature, and one of its feet.
#[derive(Clone)]
pub struct FootSlot {
    pub state: SharedState,
    pub index: usize,
}

/// The leg that follows a foot.
#[derive(Clone)]
pub struct LegBones {
    pub skeleton: InstanceId,
    /// Which leg it is in that skeleton's rig.
    pub leg: Option<LimbId>,
    /// In the skeleton's space.
    pub reach: LegReach,
    /// The bone that it hangs from.
    pub mount: Option<usize>,
    pub has_sole: bool,
    /// Present for an upright leg, in the space of the ray's parent.
    pub upright: Option<Box<UprightLeg>>,
}

impl LegBones {
    /// `None` once the skeleton has been freed.
    pub fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        Gd::<Skeleton3D>::try_from_instance_id(self.skeleton).ok()
    }
}

/// What keeps a leg from walking normally.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Impairment {
    /// An effector has taken it.
    pub is_borrowed: bool,
    /// It has been severed.
    pub is_lost: bool,
    /// It has been taken off its solver.
    pub is_removed: bool,
    /// From 0 to 1.
    pub lameness: f32,
}
