//! Moves every creature on by one tick.
//!
//! A creature writes only its own state, and reads only the last tick of the others. So the split
//! between threads cannot change the result.

use super::Swarm;
use super::context::TickContext;
use super::crowding::{Neighbours, Pressure};
use super::gravity::GravityArea;
use super::member::Member;
use super::published::BodyPlacement;
use super::settings::SwarmSettings;
use crate::Transform;
use crate::base::lanes::Vec3x4;
use crate::base::prefetch::prefetch;
use crate::base::workers::{Divisible, Workers, tail};
use crate::locomote::gait::Foot;
use crate::world::{Bounds, Immobile};
use glam::Vec3;
use std::ops::Range;

/// How many creatures go through the stages of a tick together.
const GROUP_SIZE: usize = 8;

/// The run of creatures that one thread steps.
struct StepBatch<'a> {
    /// The first one's index in the swarm.
    first: usize,
    members: &'a mut [Member],
    neighbours: &'a mut [Neighbours],
    feet: &'a mut [Foot<Immobile>],
    bodies: &'a mut [BodyPlacement],
    foot_quads: &'a mut [Vec3x4],
    bone_movements: &'a mut [Transform],
}

impl Divisible for StepBatch<'_> {
    fn len(&self) -> usize {
        self.members.len()
    }

    fn split_off(&mut self, at: usize) -> Self {
        let count = self.len();
        Self {
            first: self.first + at,
            members: tail(&mut self.members, at, count),
            neighbours: tail(&mut self.neighbours, at, count),
            feet: tail(&mut self.feet, at, count),
            bodies: tail(&mut self.bodies, at, count),
            foot_quads: tail(&mut self.foot_quads, at, count),
            bone_movements: tail(&mut self.bone_movements, at, count),
        }
    }
}

impl StepBatch<'_> {
    /// One creature's tick is a long chain in which each result waits for the last. So a few
    /// creatures go through each stage together, and the processor overlaps them.
    ///
    /// Returns whether any has left the level.
    fn advance(mut self, tick: &TickContext) -> bool {
        let mut has_lost = false;
        for start in (0..self.len()).step_by(GROUP_SIZE) {
            let group = start..(start + GROUP_SIZE).min(self.len());
            let mut pressures = [Pressure::default(); GROUP_SIZE];
            for (index, pressure) in group.clone().zip(&mut pressures) {
                self.members[index].begin_tick(tick);
                has_lost |= self.members[index].is_lost();
                *pressure =
                    tick.separation.pressure(self.first + index, &mut self.neighbours[index]);
            }
            self.steer(group.clone(), &pressures, tick);
            self.crawl(group.clone(), tick);
            self.walk(group.clone(), tick);
            self.publish(group, tick);
        }
        has_lost
    }

    #[inline]
    fn steer(&mut self, group: Range<usize>, pressures: &[Pressure], tick: &TickContext) {
        for (member, pressure) in self.members[group].iter_mut().zip(pressures) {
            match member.death {
                None => member.steer(pressure, tick),
                Some(death) => member.advance_death(death, tick),
            }
        }
    }

    #[inline]
    fn crawl(&mut self, group: Range<usize>, tick: &TickContext) {
        let legs = tick.build.leg_count();
        for index in group {
            prefetch(&self.feet[index * legs..][..legs]);
            if let Some(neighbours) = self.neighbours.get(index + GROUP_SIZE) {
                tick.separation.prefetch(neighbours);
            }
            self.members[index].crawl(tick);
        }
    }

    #[inline]
    fn walk(&mut self, group: Range<usize>, tick: &TickContext) {
        let legs = tick.build.leg_count();
        let bones = tick.build.posed_bone_count();
        for index in group {
            if let Some(upcoming) = self.members.get(index + GROUP_SIZE) {
                prefetch(upcoming);
            }
            let member = &mut self.members[index];
            let movements = &mut self.bone_movements[index * bones..][..bones];
            let has_walked = member.death.is_none()
                && member.walk(&mut self.feet[index * legs..][..legs], movements, tick);
            if !has_walked {
                // It keeps its last pose.
                let previous = &tick.previous.bone_movements[(self.first + index) * bones..];
                movements.copy_from_slice(&previous[..bones]);
            }
        }
    }

    #[inline]
    fn publish(&mut self, group: Range<usize>, tick: &TickContext) {
        let legs = tick.build.leg_count();
        let quad_count = tick.build.quad_count();
        for index in group {
            let member = &self.members[index];
            let quads = &mut self.foot_quads[index * quad_count..];
            let previous_quads = &tick.previous.foot_quads[(self.first + index) * quad_count..];
            self.bodies[index] = if let Some(death) = member.death {
                let previous_body = &tick.previous.bodies[self.first + index];
                member.publish_dead(death, previous_body, previous_quads, quads, tick)
            } else {
                let feet = &self.feet[index * legs..][..legs];
                member.publish(feet, tick.build, previous_quads, quads, tick.delta)
            };
        }
    }
}

impl Swarm {
    /// Moves every creature on by `delta` seconds. The result is the same for any `workers`.
    pub fn advance(&mut self, settings: &SwarmSettings, delta: f32, workers: &Workers) {
        if delta <= 0.0 || !delta.is_finite() {
            return;
        }
        self.remove_lost();
        self.movers.refit();
        std::mem::swap(&mut self.previous, &mut self.current);
        self.ticks = self.ticks.wrapping_add(1);

        let level_bounds = self.level_bounds();
        let is_dead = |index: usize| self.has_dead_or_lost && self.members[index].death.is_some();
        let bodies = &self.previous.bodies;
        let separation = self.grid.update(bodies, is_dead, settings.spacing, self.ticks, delta);
        let tick = TickContext {
            build: &self.build,
            settings,
            ground: &self.ground,
            movers: &self.movers,
            targets: &self.targets,
            areas: &self.areas,
            views: &self.views,
            level_bounds,
            separation,
            previous: &self.previous,
            delta,
        };
        let all = StepBatch {
            first: 0,
            members: &mut self.members,
            neighbours: &mut self.neighbours,
            feet: &mut self.feet,
            bodies: &mut self.current.bodies,
            foot_quads: &mut self.current.foot_quads,
            bone_movements: &mut self.current.bone_movements,
        };
        self.has_dead_or_lost |=
            workers.map_reduce(all, |batch| batch.advance(&tick), |a, b| a || b);
        self.regions.invalidate();
        self.remove_expired();
    }

    /// The box round the ground, the fixtures and the gravity areas, or `None` with no level.
    fn level_bounds(&self) -> Option<Bounds> {
        let ground = self.ground.bounds().map(Bounds::from_corners);
        let solids = ground.into_iter().chain(self.movers.fixture_bounds());
        let areas = self.areas.iter().map(GravityArea::bounds);
        let bounds = solids.chain(areas).reduce(Bounds::merged);
        // Ground that is only endless planes has no box, and counts as lying at the origin.
        let origin = Bounds { low: Vec3::ZERO, high: Vec3::ZERO };
        bounds.or((!self.ground.is_empty()).then_some(origin))
    }
}
