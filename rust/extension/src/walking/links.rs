//! What a creature's nodes tell each other in every frame.
//!
//! These are plain Rust handles, because borrowing another node costs system calls.

use glam::{Affine3A, Vec3};
use godot::classes::{Engine, Node, Skeleton3D};
use godot::prelude::*;
use skitter_motion::gait::PostureSettings;
use skitter_motion::{Hit, Pose};
use std::sync::Arc;

pub type Shared<T> = Arc<parking_lot::Mutex<T>>;

/// A value in the last two physics ticks.
#[derive(Clone, Copy)]
pub struct Published<T> {
    pub previous: T,
    pub current: T,
    /// The physics frame of `current`, if it is to be interpolated.
    pub frame: Option<u64>,
}

impl<T: Copy> Published<T> {
    pub fn update(slot: &mut Option<Self>, current: T, frame: Option<u64>) {
        let previous = match slot {
            // Advanced twice in one tick, it still comes from where the tick before left it.
            Some(last) if last.frame == frame => last.previous,
            Some(last) => last.current,
            None => current,
        };
        *slot = Some(Self { previous, current, frame });
    }

    /// How far from `previous` to `current` the frame being drawn is.
    pub fn fraction(&self, moment: Option<Moment>) -> f32 {
        moment
            .filter(|moment| Some(moment.frame) == self.frame)
            .map_or(1.0, |moment| moment.fraction)
    }
}

/// A drawn frame's place between two physics ticks.
#[derive(Clone, Copy)]
pub struct Moment {
    frame: u64,
    fraction: f32,
}

impl Moment {
    /// `None` unless `node` is being drawn with physics interpolation.
    pub fn of(node: &Node) -> Option<Self> {
        let engine = node.is_physics_interpolated_and_enabled().then(Engine::singleton)?;
        let fraction = engine.get_physics_interpolation_fraction() as f32;
        (!engine.is_in_physics_frame())
            .then(|| Self { frame: engine.get_physics_frames(), fraction })
    }
}

/// The bones that follow a foot, in their skeleton's space.
#[derive(Clone, PartialEq)]
pub struct Limb {
    pub skeleton: InstanceId,
    pub hip: Vec3,
    pub reach: (f32, f32),
}

impl Limb {
    pub fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        Gd::<Skeleton3D>::try_from_instance_id(self.skeleton)
            .ok()
            .filter(|skeleton| skeleton.is_inside_tree())
    }
}

/// Belongs to a `StepTargetRay`, and joins the gait to the leg that follows it.
#[derive(Default)]
pub struct FootLink {
    /// Asks the controller to measure its legs again.
    pub changed: bool,
    pub limb: Option<Limb>,
    /// In world space, while a controller moves the foot.
    pub position: Option<Published<Vec3>>,
    /// The ground's normal in the last two ticks, for a leg with a flat foot.
    pub normals: Option<[Vec3; 2]>,
    pub foothold: Option<Hit>,
    pub planted: bool,
    /// Nobody can see the creature, so the leg need not be solved.
    pub asleep: bool,
}

impl FootLink {
    pub fn clear(&mut self, asleep: bool) {
        (self.position, self.foothold, self.planted, self.asleep) = (None, None, false, asleep);
    }
}

/// Belongs to a `BodyAligner`, and joins it to the gait.
#[derive(Default)]
pub struct BodyLink {
    pub settings: PostureSettings,
    /// The skeleton's space to the creature's, and back.
    pub spaces: (Affine3A, Affine3A),
    /// The body's movement, in the creature's space.
    pub posture: Option<Published<Pose>>,
}

/// Belongs to a `SurfaceCrawler3D`, and joins it to the gait.
#[derive(Default)]
pub struct CrawlerLink {
    pub time_to_land: Option<f32>,
    /// Asks the controller to put the feet at their homes.
    pub teleported: bool,
    /// The ride height that suits the legs, and L, in metres.
    pub size: Option<(f32, f32)>,
    /// The creature is far away or unseen.
    pub coarse: bool,
}
