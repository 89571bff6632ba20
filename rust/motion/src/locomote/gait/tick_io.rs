//! What a gait is told in a tick, and what it reports.

use crate::locomote::crawl::{Crawler, Gather};
use crate::world::Tracking;
use crate::{Hit, Transform};
use glam::Vec3;

/// What the body is doing in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyInput {
    /// The creature's root, in world space.
    pub root: Transform,
    /// If the body is known to be airborne, the seconds until it lands, which may be infinite.
    pub time_to_land: Option<f32>,
    /// Skips the rays that only make a step look better, for a creature that is far away.
    pub coarse: bool,
    /// Present while it gathers itself for a jump.
    pub gather: Option<Gather>,
    /// The height of a roof that it has to duck under, in metres.
    pub headroom: Option<f32>,
    /// The velocity that an animal's crawler walks at once it has landed, in the creature's axes.
    pub walking_velocity: Option<Vec3>,
}

impl BodyInput {
    /// A body on the ground, in full detail.
    pub fn new(root: Transform) -> Self {
        Self {
            root,
            time_to_land: None,
            coarse: false,
            gather: None,
            headroom: None,
            walking_velocity: None,
        }
    }

    /// The body that a crawler carries, in full detail.
    #[inline]
    pub fn on(crawler: &Crawler<impl Tracking>) -> Self {
        Self {
            root: crawler.pose(),
            time_to_land: crawler.time_to_land(),
            coarse: false,
            gather: crawler.gathering(),
            headroom: crawler.headroom(),
            walking_velocity: crawler.animal_velocity(),
        }
    }
}

/// A foot left the ground or met it. For each leg, the two alternate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FootEvent {
    /// The leg's index in the rig.
    pub leg: usize,
    /// True for a landing.
    pub planted: bool,
    /// The foothold.
    pub at: Hit,
}
