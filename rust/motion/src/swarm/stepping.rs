//! Moves every creature on by one tick.

use super::creature::{Creature, Figure, Tick};
use super::workers::Job;
use super::{Swarm, SwarmSettings, Workers};
use crate::gait::Foot;
use crate::lanes::Vec3x4;
use crate::prefetch::prefetch;
use crate::world::Immobile;

/// A run of creatures, from the one at index `first`.
struct Batch<'a> {
    first: usize,
    creatures: &'a mut [Creature],
    feet: &'a mut [Foot<Immobile>],
    figures: &'a mut [Figure],
    toes: &'a mut [Vec3x4],
}

impl Job for Batch<'_> {
    fn len(&self) -> usize {
        self.creatures.len()
    }

    fn split_at(self, at: usize) -> (Self, Self) {
        let (legs, quads) = (self.feet.len() / self.len(), self.toes.len() / self.len());
        let (creatures, feet) =
            (self.creatures.split_at_mut(at), self.feet.split_at_mut(at * legs));
        let (figures, toes) = (self.figures.split_at_mut(at), self.toes.split_at_mut(at * quads));
        let first = self.first;
        (
            Self { first, creatures: creatures.0, feet: feet.0, figures: figures.0, toes: toes.0 },
            Self {
                first: first + at,
                creatures: creatures.1,
                feet: feet.1,
                figures: figures.1,
                toes: toes.1,
            },
        )
    }
}

impl Batch<'_> {
    fn advance(self, tick: &Tick) {
        let (legs, quads) = (tick.breed.rig.leg_count(), tick.breed.quad_count());
        for at in 0..self.creatures.len() {
            if let Some(next) = self.creatures.get(at + 1) {
                prefetch(next);
                prefetch(&self.feet[(at + 1) * legs..][..legs]);
            }
            let (creature, feet) = (&mut self.creatures[at], &mut self.feet[at * legs..][..legs]);
            creature.advance(self.first + at, feet, tick);
            let before = &tick.toes[(self.first + at) * quads..];
            self.figures[at] =
                creature.publish(feet, tick.breed, before, &mut self.toes[at * quads..]);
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
        let crowd = self.grid.survey(&self.before.figures, settings.spacing, self.ticks, delta);
        let tick = Tick {
            breed: &self.breed,
            settings,
            ground: &self.ground,
            crowd,
            toes: &self.before.toes,
            delta,
        };
        let all = Batch {
            first: 0,
            creatures: &mut self.creatures,
            feet: &mut self.feet,
            figures: &mut self.now.figures,
            toes: &mut self.now.toes,
        };
        workers.share(all, |batch| batch.advance(&tick), |(), ()| ());
    }
}
