//! All of a swarm that changes as it runs, gathered so that it can be checked, saved and restored.

use super::crowding::{GridInput, Neighbours};
use super::member::Death;
use super::published::BodyPlacement;
use super::scatter::Scatter;
use super::targets::Pursuit;
use crate::Transform;
use crate::base::plausible::{Plausible, plausible};
use crate::creature::Locomotion;
use crate::creature::condition::Proportions;
use crate::locomote::crawl::Drive;
use crate::locomote::gait::Foot;
use crate::world::nav::FieldProgress;
use crate::world::{Immobile, NamedBody};
use glam::Vec3;

/// The sizes that a restored creature may have.
pub(super) const VALID_SIZES: std::ops::RangeInclusive<f32> = 1e-4..=1e4;

/// What a swarm's node knows besides its creatures.
#[derive(Clone, Debug, Default)]
pub struct SwarmExtras {
    /// The id of the next creature to be added.
    pub next_id: u32,
    /// Creatures that are counted and have yet to find a place.
    pub waiting: u32,
    /// What finds those places.
    pub scatter: Option<Scatter>,
    /// From the swarm's space to the world's.
    pub place: Transform,
    /// The body that the swarm's space moves with.
    pub anchor: Option<NamedBody>,
    /// The mover in each slot.
    pub movers: Vec<Option<NamedBody>>,
}

/// A whole swarm.
pub(super) struct SwarmSnapshot {
    pub proportions: Proportions,
    pub ticks: u64,
    pub largest_size: Option<f32>,
    pub members: Vec<MemberSnapshot>,
    pub grid: Option<GridInput>,
    pub field: FieldProgress,
    pub extras: SwarmExtras,
}

impl SwarmSnapshot {
    /// Whether it is plausible, and has at most `max_creatures`, counting those that wait.
    pub fn is_valid(&self, max_creatures: usize) -> bool {
        let SwarmExtras { scatter, place, anchor, movers, waiting, .. } = &self.extras;
        self.members.len().saturating_add(*waiting as usize) <= max_creatures
            && self.grid.as_ref().is_none_or(|grid| grid.places.len() <= max_creatures)
            && plausible!(self.members[..], *scatter, *place, *anchor, movers[..])
    }
}

/// One creature, gathered from the swarm's lists.
pub(super) struct MemberSnapshot {
    pub properties: MemberProperties,
    /// This and the feet are at size 1, in the member's own space.
    pub locomotion: Locomotion<Immobile>,
    pub feet: Vec<Foot<Immobile>>,
    pub ride_transform: Option<Transform>,
    pub carrier_slot: Option<u16>,
    pub time_beyond_level: f32,
    pub death: Option<Death>,
    pub pursuit: Pursuit,
    pub neighbours: Neighbours,
    /// This and the rest are what it last published, which the next tick builds on.
    pub body: BodyPlacement,
    pub foot_quads: Vec<[Vec3; 4]>,
    pub bone_movements: Vec<Transform>,
}

/// What the game has set for one creature.
pub(super) struct MemberProperties {
    pub id: u32,
    pub size: f32,
    pub colour: [f32; 4],
    pub drive_override: Option<Drive>,
}

impl Plausible for MemberProperties {
    fn is_plausible(&self) -> bool {
        VALID_SIZES.contains(&self.size)
            && self.id <= i32::MAX as u32
            && self.drive_override.is_plausible()
            && self.colour.iter().all(|channel| channel.is_finite())
    }
}

impl Plausible for MemberSnapshot {
    fn is_plausible(&self) -> bool {
        plausible!(self.properties, self.locomotion, self.feet[..], self.ride_transform)
            && plausible!(self.time_beyond_level, self.death, self.pursuit, self.neighbours)
            && plausible!(self.body.rotation, self.body.position)
            && plausible!(self.foot_quads.as_flattened()[..], self.bone_movements[..])
            && self.body.size == self.properties.size
    }
}
