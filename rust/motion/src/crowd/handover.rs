//! Hands creatures to and from single walkers, and moves them all at once.

use super::Swarm;
use super::state::StateError;
use crate::Transform;
use crate::base::Transfer;
use crate::base::lanes::Vec3x4;
use crate::creature::Locomotion;
use crate::creature::condition::Proportions;
use crate::creature::snapshot::Snapshot;
use crate::locomote::gait::Foot;

impl Swarm {
    /// One creature as a single walker of its size would have saved it. `place` takes the swarm's
    /// space to the walker's.
    pub fn snapshot(&self, id: u32, place: Transform) -> Option<Snapshot> {
        let index = self.index(id)?;
        let member = &self.members[index];
        let by = Transfer {
            pose: place * member.ride_transform.unwrap_or_default(),
            scale: member.size,
        };
        let locomotion: Locomotion = member.locomotion.transferred(&by);
        let feet: Vec<Foot> =
            self.feet_of(index).iter().map(|foot| foot.transferred(&by)).collect();
        let mut snapshot = Snapshot::default();
        locomotion.save_walk(&feet, &mut snapshot);
        snapshot.root = locomotion.crawler.pose();
        snapshot.crawler = Some(locomotion.crawler);
        snapshot.wander = locomotion.wander;
        snapshot.condition.tint = Some(self.colours[index]);
        Some(snapshot)
    }

    /// Has a creature go on from what a single walker of its size has saved.
    pub fn adopt(
        &mut self,
        id: u32,
        snapshot: Snapshot,
        place: Transform,
    ) -> Result<(), StateError> {
        let index =
            self.index(id).filter(|_| self.fits(&snapshot)).ok_or(StateError::OtherBuild)?;
        let scale = self.members[index].size.recip();
        let into_swarm = place.inverse();
        let pose = Transform { position: into_swarm.position * scale, ..into_swarm };
        self.load(index, snapshot, &Transfer { pose, scale });
        Ok(())
    }

    /// Whether a snapshot is of a crawler with this build of legs.
    pub fn fits(&self, snapshot: &Snapshot) -> bool {
        let rig = &self.build.creature.rig;
        let legs = snapshot.foot_count();
        snapshot.crawler.is_some()
            && legs.is_some_and(|legs| legs == 0 || legs == rig.leg_count())
            && snapshot.condition.fits(rig)
    }

    pub(super) fn proportions(&self) -> Proportions {
        Proportions::of(&self.build.creature.rig)
    }

    /// Replaces a member's locomotion and feet. `by` takes the snapshot's space to the member's.
    pub(super) fn load(&mut self, index: usize, mut snapshot: Snapshot, by: &Transfer) {
        let legs = self.build.leg_count();
        let mut locomotion = Locomotion::new(snapshot.root);
        let mut feet = vec![Foot::UNPLACED; legs];
        locomotion.restore_walk(&mut feet, &mut snapshot);
        let member = &mut self.members[index];
        locomotion.crawler = snapshot.crawler.unwrap_or(locomotion.crawler);
        locomotion.wander = snapshot.wander.or(member.locomotion.wander.take());
        member.locomotion = locomotion.transferred(by);
        member.ride_transform = None;
        for (own, foot) in self.feet[index * legs..].iter_mut().zip(&feet) {
            *own = foot.transferred(by);
        }
        self.republish(index);
    }

    /// Has a creature drawn where it is now, as if it had been there in the last tick too.
    pub(super) fn republish(&mut self, index: usize) {
        let legs = self.build.leg_count();
        let feet = &self.feet[index * legs..][..legs];
        for published in [&mut self.previous, &mut self.current] {
            let quads = &mut published.foot_quads[index * self.build.quad_count()..];
            published.bodies[index] =
                self.members[index].publish(feet, &self.build, &[], quads, 0.0);
        }
        self.regions.invalidate();
    }

    /// Moves every creature by `movement`, in mid-step, as when its ground is given another origin.
    pub fn shift(&mut self, movement: Transform) {
        if movement == Transform::IDENTITY {
            return;
        }
        let legs = self.build.leg_count();
        for (index, member) in self.members.iter_mut().enumerate() {
            let combined = movement * member.ride_transform.take().unwrap_or_default();
            let pose = Transform { position: combined.position / member.size, ..combined };
            let by = Transfer { pose, scale: 1.0 };
            member.locomotion = member.locomotion.transferred(&by);
            member.pursuit.invalidate_sample();
            for foot in &mut self.feet[index * legs..][..legs] {
                *foot = foot.transferred(&by);
            }
        }
        let quad_count = self.build.quad_count();
        for published in [&mut self.previous, &mut self.current] {
            for body in &mut published.bodies {
                body.position = movement.point(body.position);
                body.rotation = (movement.rotation * body.rotation).normalize();
            }
            for (index, quad) in published.foot_quads.iter_mut().enumerate() {
                let is_normal = self.build.has_soles && index % quad_count >= quad_count / 2;
                *quad = if is_normal {
                    Vec3x4::from_fn(|lane| movement.rotation * quad.lane(lane))
                } else {
                    Vec3x4::from_fn(|lane| movement.point(quad.lane(lane)))
                };
            }
        }
        self.grid.invalidate();
        self.regions.invalidate();
    }
}
