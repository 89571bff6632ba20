//! A swarm's state as bytes, for saved games and rollback.

use super::Swarm;
use super::crowding::Neighbours;
use super::member::Member;
use super::published::BodyPlacement;
use super::snapshot::{MemberProperties, MemberSnapshot, SwarmExtras, SwarmSnapshot, VALID_SIZES};
use super::stored::{StoredMemberV1, StoredSwarm};
use super::targets::Pursuit;
use crate::Transform;
use crate::base::Transfer;
use crate::base::envelope::{Envelope, FormatError};
use crate::base::lanes::Vec3x4;
use crate::base::plausible::Plausible;
use crate::creature::snapshot::Snapshot;
use crate::locomote::crawl::Drive;
use crate::locomote::gait::Foot;
use glam::Vec3;

const FORMAT: Envelope = Envelope { magic: b"SKSW", version: 2, name: "the state of a swarm" };

/// Why a saved state cannot be restored.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    /// The bytes are not a valid state.
    #[error(transparent)]
    Unreadable(#[from] FormatError),
    /// The state does not fit this swarm's build.
    #[error("the state is of a creature with no crawler or with other legs")]
    OtherBuild,
}

impl Swarm {
    /// Saves the swarm. A creature whose state is out of the plausible range is stored at rest.
    pub fn to_bytes(&self, extras: SwarmExtras) -> Vec<u8> {
        let saved = |index: usize| {
            let member = self.save_member(index);
            if member.is_plausible() { Some(member) } else { self.save_at_rest(index) }
        };
        let snapshot = SwarmSnapshot {
            proportions: self.proportions(),
            ticks: self.ticks as u64,
            largest_size: self.largest_size,
            members: (0..self.len()).filter_map(saved).collect(),
            grid: self.grid.input(),
            field: self.targets.field.progress(),
            extras,
        };
        FORMAT.seal(&StoredSwarm::from(snapshot))
    }

    fn save_member(&self, index: usize) -> MemberSnapshot {
        let member = &self.members[index];
        let quad_count = self.build.quad_count();
        let bones = self.build.posed_bone_count();
        let foot_quads = self.current.foot_quads[index * quad_count..][..quad_count].iter();
        MemberSnapshot {
            properties: MemberProperties {
                id: self.ids[index],
                size: member.size,
                colour: self.colours[index],
                drive_override: member.drive_override.filter(Drive::is_plausible),
            },
            locomotion: member.locomotion.clone(),
            feet: self.feet_of(index).to_vec(),
            ride_transform: member.ride_transform,
            carrier_slot: member.carrier_slot,
            time_beyond_level: member.time_beyond_level,
            death: member.death,
            pursuit: member.pursuit,
            neighbours: self.neighbours[index],
            body: self.current.bodies[index],
            foot_quads: foot_quads
                .map(|quad| std::array::from_fn(|lane| quad.lane(lane)))
                .collect(),
            bone_movements: self.current.bone_movements[index * bones..][..bones].to_vec(),
        }
    }

    /// A new creature in this one's place, or `None` if it is dead or that place is out of range.
    fn save_at_rest(&self, index: usize) -> Option<MemberSnapshot> {
        let member = self.members.get(index).filter(|member| member.death.is_none())?;
        let root = member.root();
        let size = member.size;
        let mut fresh =
            Member::new(Transform { position: Vec3::ZERO, ..root }, size, self.ids[index].into());
        fresh.ride_transform = Some(Transform { position: root.position, ..Transform::IDENTITY });
        let saved = MemberSnapshot {
            properties: self.save_member(index).properties,
            locomotion: fresh.locomotion,
            feet: vec![Foot::UNPLACED; self.build.leg_count()],
            ride_transform: fresh.ride_transform,
            carrier_slot: None,
            time_beyond_level: 0.0,
            death: None,
            pursuit: Pursuit::default(),
            neighbours: Neighbours::default(),
            body: BodyPlacement::new(root, size),
            foot_quads: Vec::new(),
            bone_movements: Vec::new(),
        };
        saved.is_plausible().then_some(saved)
    }

    /// Replaces all creatures, or on failure none. A state with more than `max_creatures` fails.
    /// They are restored in the space that the extras describe, and ride the slots that those list.
    pub fn restore(
        &mut self,
        bytes: &[u8],
        max_creatures: usize,
    ) -> Result<SwarmExtras, StateError> {
        let (version, content) = FORMAT.open(bytes)?;
        if version == 1 {
            return self.restore_version_1(content, max_creatures);
        }
        let stored: StoredSwarm =
            postcard::from_bytes(content).map_err(|_| FormatError::Damaged)?;
        let saved = SwarmSnapshot::from(stored);
        if !saved.is_valid(max_creatures) {
            return Err(FormatError::Damaged.into());
        }
        let rig = &self.build.creature.rig;
        if !saved.proportions.fit(rig)
            || saved.members.iter().any(|member| member.feet.len() != rig.leg_count())
        {
            return Err(StateError::OtherBuild);
        }
        self.clear();
        for member in saved.members {
            self.restore_member(member);
        }
        self.ticks = saved.ticks as usize;
        self.largest_size = saved.largest_size.filter(|size| VALID_SIZES.contains(size));
        if let Some(input) = saved.grid {
            self.grid.restore(&input);
        }
        self.targets.field.resume(saved.field);
        Ok(saved.extras)
    }

    fn restore_member(&mut self, saved: MemberSnapshot) {
        let Some(index) = self.add_with_properties(&saved.properties) else { return };
        let member = &mut self.members[index];
        member.locomotion = saved.locomotion;
        member.ride_transform = saved.ride_transform;
        member.carrier_slot = saved.carrier_slot;
        member.time_beyond_level = saved.time_beyond_level;
        member.death = saved.death;
        member.pursuit = saved.pursuit;
        self.has_dead_or_lost |= saved.death.is_some() || member.is_lost();
        self.neighbours[index] = saved.neighbours;
        self.feet[index * saved.feet.len()..].copy_from_slice(&saved.feet);
        let quad_count = self.build.quad_count();
        let bones = self.build.posed_bone_count();
        if saved.foot_quads.len() != quad_count || saved.bone_movements.len() != bones {
            return self.republish(index);
        }
        for published in [&mut self.previous, &mut self.current] {
            published.bodies[index] = saved.body;
            published.bone_movements[index * bones..].copy_from_slice(&saved.bone_movements);
            for (quad, lanes) in
                published.foot_quads[index * quad_count..].iter_mut().zip(&saved.foot_quads)
            {
                *quad = Vec3x4::from_fn(|lane| lanes[lane]);
            }
        }
    }

    fn restore_version_1(
        &mut self,
        content: &[u8],
        max_creatures: usize,
    ) -> Result<SwarmExtras, StateError> {
        let stored: Vec<StoredMemberV1> =
            postcard::from_bytes(content).map_err(|_| FormatError::Damaged)?;
        if stored.len() > max_creatures {
            return Err(FormatError::Damaged.into());
        }
        // Version 1 may hold creatures that have fallen out of range. Only those cannot be read.
        let read = |member: &StoredMemberV1| Snapshot::from_bytes(&member.snapshot).ok();
        let snapshots: Vec<_> = stored.iter().map(read).collect();
        let all_properties: Vec<MemberProperties> =
            stored.into_iter().map(|member| member.properties.into()).collect();
        if !all_properties.is_plausible() {
            return Err(FormatError::Damaged.into());
        }
        if !snapshots.iter().flatten().all(|snapshot| self.fits(snapshot)) {
            return Err(StateError::OtherBuild);
        }
        self.clear();
        for (properties, snapshot) in all_properties.iter().zip(snapshots) {
            if let Some(snapshot) = snapshot
                && let Some(index) = self.add_with_properties(properties)
            {
                self.load(index, snapshot, &Transfer { pose: Transform::IDENTITY, scale: 1.0 });
            }
        }
        let next_id = all_properties.iter().map(|properties| properties.id + 1).max().unwrap_or(0);
        Ok(SwarmExtras { next_id, ..SwarmExtras::default() })
    }

    /// Adds a creature at the origin. Returns its index, unless its id is taken.
    fn add_with_properties(&mut self, properties: &MemberProperties) -> Option<usize> {
        let index = self.len();
        let MemberProperties { id, size, colour, drive_override } = *properties;
        if !self.add(id, Transform::IDENTITY, size, colour, id.into()) {
            return None;
        }
        self.members[index].drive_override = drive_override;
        Some(index)
    }

    /// Removes all creatures, and keeps the level and the targets.
    fn clear(&mut self) {
        let ground = std::mem::take(&mut self.ground);
        let old = std::mem::replace(self, Self::new(self.build.clone(), ground));
        self.movers = old.movers;
        self.areas = old.areas;
        self.targets = old.targets;
    }

    /// Has each creature that rides the mover in one slot ride that in another, or none.
    pub fn remount(&mut self, new_slot: impl Fn(usize) -> Option<usize>) {
        for member in &mut self.members {
            member.carrier_slot =
                member.carrier_slot.and_then(|slot| Some(new_slot(slot.into())? as u16));
        }
    }
}
