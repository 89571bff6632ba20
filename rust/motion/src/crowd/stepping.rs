//! Moves every creature on by one tick.

use super::crowding::{Neighbours, Pressure};
use super::member::{Figure, Member, Tick};
use super::workers::{Job, tail};
use super::{Swarm, SwarmSettings, Workers};
use crate::Pose;
use crate::base::lanes::Vec3x4;
use crate::base::prefetch::prefetch;
use crate::locomote::gait::Foot;
use crate::world::Immobile;

/// How many creatures go through the stages of a tick together.
const GROUP: usize = 8;
/// A creature has left the level when it is this many leg lengths under all of that.
const ABYSS: f32 = 5.0;

/// A run of creatures, from the one at index `first`.
struct Batch<'a> {
    first: usize,
    creatures: &'a mut [Member],
    neighbours: &'a mut [Neighbours],
    feet: &'a mut [Foot<Immobile>],
    figures: &'a mut [Figure],
    toes: &'a mut [Vec3x4],
    parts: &'a mut [Pose],
}

impl Job for Batch<'_> {
    fn len(&self) -> usize {
        self.creatures.len()
    }

    fn split_off(&mut self, at: usize) -> Self {
        let (count, first) = (self.len(), self.first + at);
        Self {
            first,
            creatures: tail(&mut self.creatures, at, count),
            neighbours: tail(&mut self.neighbours, at, count),
            feet: tail(&mut self.feet, at, count),
            figures: tail(&mut self.figures, at, count),
            toes: tail(&mut self.toes, at, count),
            parts: tail(&mut self.parts, at, count),
        }
    }
}

impl Batch<'_> {
    /// One creature's tick is a long chain in which each result waits for the last. So a few
    /// creatures go through each stage together, and the processor overlaps them.
    fn advance(self, tick: &Tick) {
        let (legs, quads) = (tick.breed.build.rig.leg_count(), tick.breed.quad_count());
        let parts = tick.breed.parts.bones.len();
        for start in (0..self.creatures.len()).step_by(GROUP) {
            let group = start..(start + GROUP).min(self.creatures.len());
            let mut pressures = [Pressure::default(); GROUP];
            for (at, pressure) in group.clone().zip(&mut pressures) {
                self.creatures[at].look_around(tick);
                *pressure = tick.crowd.pressure(self.first + at, &mut self.neighbours[at]);
            }
            for (at, pressure) in group.clone().zip(&pressures) {
                self.creatures[at].steer(pressure, tick);
            }
            for at in group.clone() {
                prefetch(&self.feet[at * legs..][..legs]);
                if let Some(neighbours) = self.neighbours.get(at + GROUP) {
                    tick.crowd.prefetch(neighbours);
                }
                self.creatures[at].crawl(tick);
            }
            for at in group.clone() {
                self.creatures.get(at + GROUP).into_iter().for_each(prefetch);
                let (feet, parts) =
                    (&mut self.feet[at * legs..][..legs], &mut self.parts[at * parts..][..parts]);
                if self.creatures[at].death.is_none() {
                    self.creatures[at].walk(feet, parts, tick);
                } else {
                    parts.copy_from_slice(
                        &tick.parts[(self.first + at) * parts.len()..][..parts.len()],
                    );
                }
            }
            for at in group {
                let (feet, toes) = (&self.feet[at * legs..][..legs], &mut self.toes[at * quads..]);
                let before = &tick.toes[(self.first + at) * quads..];
                let creature = &self.creatures[at];
                self.figures[at] = match creature.death {
                    None => creature.publish(feet, tick.breed, before, toes, tick.delta),
                    Some(death) => creature.publish_dead(
                        death,
                        (&tick.figures[self.first + at], before),
                        toes,
                        tick,
                    ),
                };
            }
        }
    }
}

impl Swarm {
    /// Moves every creature on by `delta` seconds. The result is the same for any `workers`.
    pub fn advance(&mut self, settings: &SwarmSettings, delta: f32, workers: &Workers) {
        if delta <= 0.0 || !delta.is_finite() {
            return;
        }
        std::mem::swap(&mut self.before, &mut self.now);
        self.ticks = self.ticks.wrapping_add(1);
        let is_dead = |index: usize| self.has_dead && self.creatures[index].death.is_some();
        let crowd =
            self.grid.survey((&self.before.figures, is_dead), settings.spacing, self.ticks, delta);
        let abyss = self.ground.bounds().map_or(f32::INFINITY, |[low, high]| {
            let (gravity, margin) = (settings.gravity, ABYSS * self.breed.leg_length());
            (low * gravity).max(high * gravity).element_sum() + margin * gravity.length()
        });
        let tick = Tick {
            breed: &self.breed,
            settings,
            ground: &self.ground,
            movers: &self.movers,
            hunt: &self.hunt,
            abyss,
            crowd,
            figures: &self.before.figures,
            parts: &self.before.parts,
            toes: &self.before.toes,
            delta,
        };
        let all = Batch {
            first: 0,
            creatures: &mut self.creatures,
            neighbours: &mut self.neighbours,
            feet: &mut self.feet,
            figures: &mut self.now.figures,
            toes: &mut self.now.toes,
            parts: &mut self.now.parts,
        };
        workers.share(all, |batch| batch.advance(&tick), |(), ()| ());
        self.regions.forget();
        self.bury();
    }
}
