//! Hands creatures to and from single walkers, and to and from bytes.

use super::Swarm;
use crate::Pose;
use crate::base::Transfer;
use crate::base::envelope::{Envelope, FormatError};
use crate::base::plausible::Plausible;
use crate::creature::Creature;
use crate::creature::snapshot::Snapshot;
use crate::locomote::crawl::Drive;
use crate::locomote::gait::Foot;
use serde::{Deserialize, Serialize};

const FORMAT: Envelope = Envelope { magic: b"SKSW", version: 1, name: "the state of a swarm" };
const SIZES: std::ops::RangeInclusive<f32> = 1e-4..=1e4;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    #[error(transparent)]
    Unreadable(#[from] FormatError),
    #[error("the state is of a creature with no crawler or another number of legs")]
    OtherBuild,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    id: u32,
    size: f32,
    colour: [f32; 4],
    orders: Option<Drive>,
    /// At size 1.
    snapshot: Vec<u8>,
}

impl Swarm {
    /// One creature as a single walker of its size would have saved it.
    #[doc(hidden)]
    pub fn snapshot(&self, id: u32) -> Option<Snapshot> {
        let index = self.index(id)?;
        Some(self.snapshot_at(index, self.creatures[index].size))
    }

    fn snapshot_at(&self, index: usize, scale: f32) -> Snapshot {
        let (member, legs) = (&self.creatures[index], self.breed.build.rig.leg_count());
        let frame = member.frame.unwrap_or_default();
        let by = Transfer {
            pose: Pose { position: frame.position * (scale / member.size), ..frame },
            scale,
        };
        let creature: Creature = member.creature.transferred(&by);
        let feet: Vec<Foot> =
            self.feet[index * legs..][..legs].iter().map(|it| it.transferred(&by)).collect();
        let mut snapshot = Snapshot::default();
        creature.save_walk(&feet, &mut snapshot);
        snapshot.root = creature.crawler.pose();
        (snapshot.crawler, snapshot.wander) = (Some(creature.crawler), creature.wander);
        snapshot
    }

    /// Has a creature go on from what a single walker of its size has saved.
    #[doc(hidden)]
    pub fn adopt(&mut self, id: u32, snapshot: Snapshot) -> Result<(), StateError> {
        let index =
            self.index(id).filter(|_| self.fits(&snapshot)).ok_or(StateError::OtherBuild)?;
        self.load(index, snapshot, self.creatures[index].size.recip());
        Ok(())
    }

    #[doc(hidden)]
    pub fn fits(&self, snapshot: &Snapshot) -> bool {
        let legs = snapshot.walker.as_ref().map(|walker| walker.feet().len());
        snapshot.crawler.is_some()
            && legs.is_some_and(|legs| legs == 0 || legs == self.breed.build.rig.leg_count())
    }

    fn load(&mut self, index: usize, mut snapshot: Snapshot, scale: f32) {
        let (legs, quads) = (self.breed.build.rig.leg_count(), self.breed.quad_count());
        let (mut creature, mut feet) = (Creature::new(snapshot.root), vec![Foot::UNPLACED; legs]);
        creature.restore_walk(&mut feet, &mut snapshot);
        let (member, by) = (&mut self.creatures[index], Transfer { pose: Pose::IDENTITY, scale });
        creature.crawler = snapshot.crawler.unwrap_or(creature.crawler);
        creature.wander = snapshot.wander.or(member.creature.wander.take());
        (member.creature, member.frame) = (creature.transferred(&by), None);
        let own = &mut self.feet[index * legs..][..legs];
        own.iter_mut().zip(&feet).for_each(|(own, foot)| *own = foot.transferred(&by));
        for frame in [&mut self.before, &mut self.now] {
            frame.figures[index] =
                member.publish(own, &self.breed, &[], &mut frame.toes[index * quads..], 0.0);
        }
        self.regions.forget();
    }

    /// The state of all that are alive.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let alive = self.creatures.iter().enumerate().filter(|it| it.1.death.is_none());
        let saved = alive.map(|(index, member)| Saved {
            id: self.ids[index],
            size: member.size,
            colour: self.colours[index],
            orders: member.orders,
            snapshot: self.snapshot_at(index, 1.0).to_bytes(),
        });
        FORMAT.seal(&saved.collect::<Vec<_>>())
    }

    /// Replaces all creatures, or on failure none. There can be at most `most`.
    #[doc(hidden)]
    pub fn restore(&mut self, bytes: &[u8], most: usize) -> Result<(), StateError> {
        let saved = FORMAT.read(bytes, |saved: &Vec<Saved>| saved.len() <= most)?;
        let read = |it: &Saved| {
            let is_sound = SIZES.contains(&it.size)
                && it.id <= i32::MAX as u32
                && it.orders.is_plausible()
                && it.colour.iter().all(|it| it.is_finite());
            let snapshot = Snapshot::from_bytes(&it.snapshot).ok().filter(|_| is_sound);
            let snapshot = snapshot.ok_or(FormatError::Damaged)?;
            if self.fits(&snapshot) { Ok(snapshot) } else { Err(StateError::OtherBuild) }
        };
        let snapshots = saved.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        *self = Self {
            movers: std::mem::take(&mut self.movers),
            ..Self::new(self.breed.clone(), std::mem::take(&mut self.ground))
        };
        for (Saved { id, size, colour, orders, .. }, snapshot) in saved.into_iter().zip(snapshots) {
            if self.add(id, Pose::IDENTITY, size, colour, id.into()) {
                let index = self.len() - 1;
                self.creatures[index].orders = orders;
                self.load(index, snapshot, 1.0);
            }
        }
        Ok(())
    }
}
