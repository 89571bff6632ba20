//! The stored form of a swarm. [`crate::base::stored`] has the rules.

use super::crowding::{GridInput, Neighbours};
use super::member::Death;
use super::published::BodyPlacement;
use super::scatter::{Scatter, Segment};
use super::snapshot::{MemberProperties, MemberSnapshot, SwarmExtras, SwarmSnapshot};
use super::targets::{FlowSample, Pursuit};
use crate::Transform;
use crate::base::random::Random;
use crate::base::stored::convert_list;
use crate::creature::stored::{StoredCreature, StoredProportions};
use crate::locomote::crawl::stored::StoredDrive;
use crate::locomote::gait::stored::StoredFoot;
use crate::world::nav::stored::{StoredFieldProgress, StoredFlow};
use crate::world::stored::{StoredImmobile, StoredNamedBody};
use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// Version 2 of the swarm's state.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredSwarm {
    /// What tells its creatures' build from others.
    proportions: StoredProportions,
    /// The number of ticks so far.
    ticks: u64,
    /// The size of the largest creature that it has had.
    largest_size: Option<f32>,
    /// Its creatures, in their order.
    members: Vec<StoredMember>,
    /// What the grid of neighbours was last made from.
    grid: Option<StoredGrid>,
    /// How far its flow field has come.
    field: StoredFieldProgress,
    /// What its node knows besides.
    extras: StoredSwarmExtras,
}

impl From<SwarmSnapshot> for StoredSwarm {
    fn from(live: SwarmSnapshot) -> Self {
        let SwarmSnapshot { proportions, ticks, largest_size, members, grid, field, extras } = live;
        Self {
            proportions: proportions.into(),
            ticks,
            largest_size,
            members: convert_list(members),
            grid: grid.map(Into::into),
            field: field.into(),
            extras: extras.into(),
        }
    }
}

impl From<StoredSwarm> for SwarmSnapshot {
    fn from(stored: StoredSwarm) -> Self {
        Self {
            proportions: stored.proportions.into(),
            ticks: stored.ticks,
            largest_size: stored.largest_size,
            members: convert_list(stored.members),
            grid: stored.grid.map(Into::into),
            field: stored.field.into(),
            extras: stored.extras.into(),
        }
    }
}

/// Version 1 of the swarm's state is a list of these.
#[derive(Deserialize)]
pub(super) struct StoredMemberV1 {
    /// What the game has set for it.
    pub properties: StoredMemberProperties,
    /// A whole creature snapshot at size 1, with its own version and checksum.
    pub snapshot: Vec<u8>,
}

/// One creature of a swarm.
#[derive(Serialize, Deserialize)]
struct StoredMember {
    /// What the game has set for it.
    properties: StoredMemberProperties,
    /// At size 1, in the member's own space.
    locomotion: StoredCreature,
    /// One for each leg, in the same space.
    feet: Vec<StoredFoot<StoredImmobile>>,
    /// What its rides have moved it by, in world space.
    ride_transform: Option<Transform>,
    /// The slot of the mover that it stands on.
    carrier_slot: Option<u16>,
    /// Seconds for which it has been falling beyond the level.
    time_beyond_level: f32,
    /// Present once it has been killed.
    death: Option<StoredDeath>,
    /// Its progress toward the swarm's targets.
    pursuit: StoredPursuit,
    /// The creatures that it keeps its distance from.
    neighbours: StoredNeighbours,
    /// Where its body was drawn.
    body: StoredBodyPlacement,
    /// The legs' targets and then, with soles, their normals, in fours, in world space.
    foot_quads: Vec<[Vec3; 4]>,
    /// The movement of each posed bone from rest, in the body's space.
    bone_movements: Vec<Transform>,
}

impl From<MemberSnapshot> for StoredMember {
    fn from(live: MemberSnapshot) -> Self {
        Self {
            properties: live.properties.into(),
            locomotion: live.locomotion.into(),
            feet: convert_list(live.feet),
            ride_transform: live.ride_transform,
            carrier_slot: live.carrier_slot,
            time_beyond_level: live.time_beyond_level,
            death: live.death.map(Into::into),
            pursuit: live.pursuit.into(),
            neighbours: live.neighbours.into(),
            body: live.body.into(),
            foot_quads: live.foot_quads,
            bone_movements: live.bone_movements,
        }
    }
}

impl From<StoredMember> for MemberSnapshot {
    fn from(stored: StoredMember) -> Self {
        Self {
            properties: stored.properties.into(),
            locomotion: stored.locomotion.into(),
            feet: convert_list(stored.feet),
            ride_transform: stored.ride_transform,
            carrier_slot: stored.carrier_slot,
            time_beyond_level: stored.time_beyond_level,
            death: stored.death.map(Into::into),
            pursuit: stored.pursuit.into(),
            neighbours: stored.neighbours.into(),
            body: stored.body.into(),
            foot_quads: stored.foot_quads,
            bone_movements: stored.bone_movements,
        }
    }
}

/// What the game has set for one creature.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredMemberProperties {
    /// The id that it was added with.
    id: u32,
    /// Its scale.
    size: f32,
    /// Red, green, blue and alpha.
    colour: [f32; 4],
    /// What a script has asked for, at size 1, instead of the swarm's steering.
    drive_override: Option<StoredDrive>,
}

impl From<MemberProperties> for StoredMemberProperties {
    fn from(MemberProperties { id, size, colour, drive_override }: MemberProperties) -> Self {
        Self { id, size, colour, drive_override: drive_override.map(Into::into) }
    }
}

impl From<StoredMemberProperties> for MemberProperties {
    fn from(
        StoredMemberProperties { id, size, colour, drive_override }: StoredMemberProperties,
    ) -> Self {
        Self { id, size, colour, drive_override: drive_override.map(Into::into) }
    }
}

/// The timer of a creature that has been killed.
#[derive(Serialize, Deserialize)]
struct StoredDeath {
    /// Seconds since it was killed.
    age: f32,
    /// The age at which it is removed.
    duration: f32,
}

impl From<Death> for StoredDeath {
    fn from(Death { age, duration }: Death) -> Self {
        Self { age, duration }
    }
}

impl From<StoredDeath> for Death {
    fn from(StoredDeath { age, duration }: StoredDeath) -> Self {
        Self { age, duration }
    }
}

/// One creature's progress toward the swarm's targets.
#[derive(Serialize, Deserialize)]
struct StoredPursuit {
    /// The flow, and the normal of the surface that it runs along, in world space.
    sample: Option<(StoredFlow, Vec3)>,
    /// Seconds until it samples the field again.
    time_to_resample: f32,
    /// Whether it is at its target.
    has_arrived: bool,
}

impl From<Pursuit> for StoredPursuit {
    fn from(Pursuit { sample, time_to_resample, has_arrived }: Pursuit) -> Self {
        let sample = sample.map(|FlowSample { flow, normal }| (flow.into(), normal));
        Self { sample, time_to_resample, has_arrived }
    }
}

impl From<StoredPursuit> for Pursuit {
    fn from(StoredPursuit { sample, time_to_resample, has_arrived }: StoredPursuit) -> Self {
        let sample = sample.map(|(flow, normal)| FlowSample { flow: flow.into(), normal });
        Self { sample, time_to_resample, has_arrived }
    }
}

/// The creatures near one.
#[derive(Serialize, Deserialize)]
struct StoredNeighbours {
    /// Indices into the swarm.
    indices: [u32; 8],
    /// How many of those are in use.
    count: u32,
}

impl From<Neighbours> for StoredNeighbours {
    fn from(Neighbours { indices, count }: Neighbours) -> Self {
        Self { indices, count }
    }
}

impl From<StoredNeighbours> for Neighbours {
    fn from(StoredNeighbours { indices, count }: StoredNeighbours) -> Self {
        Self { indices, count }
    }
}

/// Where a creature's body is drawn: its root, with the posture applied.
#[derive(Serialize, Deserialize)]
struct StoredBodyPlacement {
    /// In world space.
    rotation: Quat,
    /// In world space.
    position: Vec3,
    /// Its scale.
    size: f32,
}

impl From<BodyPlacement> for StoredBodyPlacement {
    fn from(BodyPlacement { rotation, position, size }: BodyPlacement) -> Self {
        Self { rotation, position, size }
    }
}

impl From<StoredBodyPlacement> for BodyPlacement {
    fn from(StoredBodyPlacement { rotation, position, size }: StoredBodyPlacement) -> Self {
        Self { rotation, position, size }
    }
}

/// What the grid of neighbours was last made from.
#[derive(Serialize, Deserialize)]
struct StoredGrid {
    /// Each creature's position, with its size in W, which is NaN for the dead.
    places: Vec<Vec4>,
    /// The number of cells in a metre.
    cells_per_metre: f32,
}

impl From<GridInput> for StoredGrid {
    fn from(GridInput { places, cells_per_metre }: GridInput) -> Self {
        Self { places, cells_per_metre }
    }
}

impl From<StoredGrid> for GridInput {
    fn from(StoredGrid { places, cells_per_metre }: StoredGrid) -> Self {
        Self { places, cells_per_metre }
    }
}

/// What a swarm's node knows besides its creatures.
#[derive(Serialize, Deserialize)]
struct StoredSwarmExtras {
    /// The id of the next creature to be added.
    next_id: u32,
    /// How many creatures have yet to find a place.
    waiting: u32,
    /// What finds those places.
    scatter: Option<StoredScatter>,
    /// From the swarm's space to the world's.
    place: Transform,
    /// The body that the swarm's space moves with.
    anchor: Option<StoredNamedBody>,
    /// The mover in each slot.
    movers: Vec<Option<StoredNamedBody>>,
}

impl From<SwarmExtras> for StoredSwarmExtras {
    fn from(SwarmExtras { next_id, waiting, scatter, place, anchor, movers }: SwarmExtras) -> Self {
        Self {
            next_id,
            waiting,
            scatter: scatter.map(Into::into),
            place,
            anchor: anchor.map(Into::into),
            movers: movers.into_iter().map(|mover| mover.map(Into::into)).collect(),
        }
    }
}

impl From<StoredSwarmExtras> for SwarmExtras {
    fn from(stored: StoredSwarmExtras) -> Self {
        Self {
            next_id: stored.next_id,
            waiting: stored.waiting,
            scatter: stored.scatter.map(Into::into),
            place: stored.place,
            anchor: stored.anchor.map(Into::into),
            movers: stored.movers.into_iter().map(|mover| mover.map(Into::into)).collect(),
        }
    }
}

/// How far the search for places has come.
#[derive(Serialize, Deserialize)]
struct StoredScatter {
    /// The state of its SplitMix64 generator.
    random: u64,
    /// The ends of what is left of the line that it follows, in world space.
    line: Option<(Vec3, Vec3)>,
}

// The viewpoint is not stored, because the swarm's node finds it from the level.
impl From<Scatter> for StoredScatter {
    fn from(Scatter { random: Random(random), line, viewpoint: _ }: Scatter) -> Self {
        Self { random, line: line.map(|Segment { from, to }| (from, to)) }
    }
}

impl From<StoredScatter> for Scatter {
    fn from(StoredScatter { random, line }: StoredScatter) -> Self {
        let line = line.map(|(from, to)| Segment { from, to });
        Self { random: Random(random), line, viewpoint: None }
    }
}
