//! The one creature that a crawler, a gait and their modifiers all work on.
//!
//! Nodes share it through a plain lock. None may hold that while it calls anything that can run a
//! script: setting a transform, adding a node or logging.

use super::shown::Shown;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::creature::{Build, Creature};
use skitter_motion::gait::{Foot, PostureSettings, WalkerRig};
use skitter_motion::solve::leg::UprightLeg;
use std::sync::Arc;

pub type Shared<T> = Arc<parking_lot::Mutex<T>>;
pub type Cell = Shared<State>;

/// What the modifiers read comes first, to share cache lines.
#[repr(C)]
pub struct State {
    pub shown: Shown,
    /// Changes whenever the feet are given to other rays.
    pub generation: u32,
    /// Asks the controller to find and measure its nodes again.
    pub is_stale: bool,
    /// Whether the aligner and the body have run since the last tick, and so are active.
    pub has_run: [bool; 2],
    /// The aligner's. `height` is still in the creature's own units here.
    pub posture: PostureSettings,
    pub ride: Ride,
    pub creature: Creature,
    pub feet: Vec<Foot>,
    pub build: Build,
}

/// What a crawler and the gaits under it tell each other.
#[derive(Clone, Copy, Default)]
pub struct Ride {
    pub time_to_land: Option<f32>,
    /// Asks the controller to put the feet at their homes.
    pub teleported: bool,
    /// The ride height that suits the legs, and L, in metres.
    pub size: Option<(f32, f32)>,
    /// The creature is far away or unseen.
    pub coarse: bool,
    /// The share of its speed that wounds cost it, and the velocity that it has been shoved to.
    pub slowing: f32,
    pub drift: Vec3,
    /// A ragdoll has fallen, so the root stays where it is.
    pub is_held: bool,
}

impl Default for State {
    fn default() -> Self {
        Self {
            shown: Shown::default(),
            generation: 0,
            is_stale: true,
            has_run: [false; 2],
            posture: PostureSettings::default(),
            ride: Ride::default(),
            creature: Creature::new(Pose::IDENTITY),
            feet: Vec::new(),
            build: Build::new(WalkerRig::default()),
        }
    }
}

impl State {
    /// Leaves the legs and the body with nothing to follow, and has the next tick start afresh.
    pub fn stand_down(&mut self, is_asleep: bool) {
        self.creature.reset();
        self.shown.withdraw(is_asleep);
    }
}

/// The bones that follow a foot, in their skeleton's space.
#[derive(Clone)]
pub struct Limb {
    pub skeleton: InstanceId,
    pub hip: Vec3,
    pub reach: (f32, f32),
    /// The bone that it hangs from.
    pub mount: Option<usize>,
    pub has_sole: bool,
    /// Present for an upright leg, in the space of the ray's parent.
    pub upright: Option<Box<UprightLeg>>,
}

impl Limb {
    pub fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        Gd::<Skeleton3D>::try_from_instance_id(self.skeleton).ok()
    }
}

/// Belongs to a `StepTargetRay`, and joins the gait to the leg that follows it. It is read only
/// when either of those changes.
#[derive(Default)]
pub struct FootLink {
    pub limb: Option<Limb>,
    /// The creature, and which of its feet this is.
    pub seat: Option<(Cell, usize)>,
    pub impairment: Impairment,
}

/// What keeps a leg from walking as it would.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Impairment {
    /// An effector has taken it.
    pub is_borrowed: bool,
    pub is_lost: bool,
    /// From 0 to 1.
    pub lameness: f32,
}

impl FootLink {
    /// Has the controller measure its legs again.
    pub fn touch(&self) {
        self.seat.iter().for_each(|(cell, _)| cell.lock().is_stale = true);
    }

    /// The foot, while a gait moves it.
    pub fn foot(&self) -> Option<Foot> {
        let (cell, index) = self.seat.as_ref()?;
        let state = cell.lock();
        state.feet.get(*index).copied().filter(|_| state.shown.is_live)
    }
}
