//! A creature's legs, and what follows from where they are. Creatures of one build can share a rig.
//!
//! The working legs are put in a ring round the body. Neighbours, groups and rows all come from that,
//! so any number of legs in any order can walk, and the rest close up when one is switched off.

use super::layout::{LegLayout, WalkerLeg};
use super::pattern::{FittedPattern, Pattern};
use crate::base::prefetch::footprint_of;
use crate::rig::{MAX_LEGS, MIN_LEGS};
use glam::Vec3;

struct Tuning {
    /// The least height of the rig's centre over the homes, in L.
    min_centre_height: f32,
    /// A home within this distance of the midline counts as being on the left, in L.
    midline_tolerance: f32,
    /// The fraction of the distance to a switched-off neighbour's home that a home moves.
    cover_fraction: f32,
    /// How many times its real size the gap between a left and a right home counts as.
    opposite_side_spacing: f32,
}

const TUNING: Tuning = Tuning {
    min_centre_height: 0.36,
    midline_tolerance: 1e-3,
    cover_fraction: 0.2,
    opposite_side_spacing: 3.0,
};

/// Why some legs cannot walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RigError {
    /// Too few legs or too many.
    #[error("there are {0} legs, and a gait needs {MIN_LEGS} to {MAX_LEGS}")]
    LegCount(usize),
    /// The leg with this index has no length, or a position that is not finite.
    #[error("leg {0} has no length, or a position that is not finite")]
    BadLeg(usize),
}

/// The legs and gaits of one build of creature, in the creature's space, in metres.
#[derive(Clone, Debug, Default)]
pub struct WalkerRig {
    pub(super) legs: Vec<WalkerLeg>,
    /// The working legs, from the left rear forward and then back along the right.
    pub(super) ring: Vec<usize>,
    /// The number of groups that step in turn: 2, or 3 for an odd number of working legs.
    pub(super) group_count: usize,
    /// The mean reach of the legs: L.
    pub(super) length: f32,
    /// The middle of the hips, which the body rotates about.
    pub(super) pivot: Vec3,
    /// A point in the body that is well clear of the ground. Searches start here.
    pub(super) centre: Vec3,
    /// The mean height of the homes.
    pub(super) ground: f32,
    /// The least distance between neighbouring homes.
    pub(super) spacing: f32,
    /// The patterns in use, from the slowest to the fastest.
    pub(super) fitted_patterns: Vec<FittedPattern>,
    /// The patterns as they were set, to be fitted again when the legs change.
    patterns: Vec<Pattern>,
}

impl WalkerRig {
    /// A rig with gaits that suit the number of legs.
    pub fn new(legs: &[LegLayout]) -> Result<Self, RigError> {
        let mut rig = Self::default();
        rig.set_legs(legs)?;
        Ok(rig)
    }

    /// The rig of a body with no legs, whose size is `length` and whose middle is `centre`.
    pub fn legless(length: f32, centre: Vec3) -> Self {
        let mut rig = Self { length, pivot: centre, centre, ..Self::default() };
        rig.fit_patterns();
        rig
    }

    /// Replaces the legs, or changes nothing if they are refused. The same count allocates nothing.
    pub fn set_legs(&mut self, legs: &[LegLayout]) -> Result<(), RigError> {
        if !(MIN_LEGS..=MAX_LEGS).contains(&legs.len()) {
            return Err(RigError::LegCount(legs.len()));
        }
        let is_valid =
            |leg: &LegLayout| (leg.hip + leg.home + leg.reach).is_finite() && leg.reach > 1e-6;
        if let Some(bad) = legs.iter().position(|leg| !is_valid(leg)) {
            return Err(RigError::BadLeg(bad));
        }
        let weight = 1.0 / legs.len() as f32;
        self.length = legs.iter().map(|leg| leg.reach).sum::<f32>() * weight;
        self.pivot = legs.iter().map(|leg| leg.hip).sum::<Vec3>() * weight;
        self.ground = legs.iter().map(|leg| leg.home.y).sum::<f32>() * weight;
        let lowest_centre = self.ground + TUNING.min_centre_height * self.length;
        self.centre = self.pivot.with_y(self.pivot.y.max(lowest_centre));

        let midline = self.pivot.x + TUNING.midline_tolerance * self.length;
        self.legs.clear();
        self.legs.extend(legs.iter().enumerate().map(|(index, &layout)| WalkerLeg {
            layout,
            neighbours: [index; 2],
            group: 0,
            is_right: layout.home.x > midline,
            row: 0,
            row_count: 1,
        }));
        self.sort_ring();
        self.cover_for_disabled_legs();
        self.ring.retain(|&index| self.legs[index].layout.enabled);
        self.assign_places();
        self.spacing = self.least_spacing();
        self.fit_patterns();
        Ok(())
    }

    /// Sets the gaits to blend between by speed. With none, they are chosen by the number of legs.
    pub fn set_patterns(&mut self, patterns: &[Pattern]) {
        self.patterns.clear();
        self.patterns.extend_from_slice(patterns);
        self.fit_patterns();
    }

    /// The number of legs, working or not.
    pub fn leg_count(&self) -> usize {
        self.legs.len()
    }

    /// The mean reach of the legs: L.
    pub fn leg_length(&self) -> f32 {
        self.length
    }

    /// A ride height that suits a crawler with these legs.
    pub fn ride_height(&self) -> f32 {
        self.centre.y - self.ground
    }

    /// The address and the size in bytes of its legs, to be prefetched.
    pub fn footprint(&self) -> (usize, usize) {
        footprint_of(self.legs.as_slice())
    }

    /// The mean height of the homes.
    pub fn ground_level(&self) -> f32 {
        self.ground
    }

    /// The radius about the root that holds the whole creature.
    pub fn radius(&self) -> f32 {
        self.legs.iter().map(|leg| leg.layout.hip.length() + leg.layout.reach).fold(0.0, f32::max)
    }

    /// The layers that any foot can stand on.
    pub(crate) fn search_mask(&self) -> u32 {
        self.legs.iter().fold(0, |mask, leg| mask | leg.layout.search.mask)
    }

    /// A point in the body that is well clear of the ground.
    pub(crate) fn middle(&self) -> Vec3 {
        self.centre
    }

    /// One leg, with its home moved if it covers for a neighbour.
    #[inline]
    pub(crate) fn layout(&self, leg: usize) -> &LegLayout {
        &self.legs[leg].layout
    }

    /// Where one foot stands at rest.
    pub(crate) fn home(&self, leg: usize) -> Vec3 {
        self.legs[leg].layout.home
    }

    /// Fills the ring with all the legs, working or not.
    fn sort_ring(&mut self) {
        let along_ring =
            |leg: &WalkerLeg| if leg.is_right { leg.layout.home.z } else { -leg.layout.home.z };
        self.ring.clear();
        self.ring.extend(0..self.legs.len());
        self.ring.sort_unstable_by(|&a, &b| {
            let first = &self.legs[a];
            let second = &self.legs[b];
            let by_side = first.is_right.cmp(&second.is_right);
            let by_place = along_ring(first).total_cmp(&along_ring(second));
            by_side.then(by_place).then(a.cmp(&b))
        });
    }

    /// Moves homes toward those of neighbours that are switched off, and no farther from their hips.
    fn cover_for_disabled_legs(&mut self) {
        for (place, &index) in self.ring.iter().enumerate() {
            let vacant = self.legs[index].layout;
            if vacant.enabled || vacant.is_borrowed {
                continue;
            }
            for neighbour in ring_neighbours(&self.ring, place) {
                let leg = &mut self.legs[neighbour].layout;
                if leg.enabled {
                    let span = leg.home.distance(leg.hip);
                    let moved = leg.home.lerp(vacant.home, TUNING.cover_fraction);
                    leg.home = leg.hip + (moved - leg.hip).clamp_length_max(span);
                }
            }
        }
    }

    /// Gives each leg in the ring its neighbours, group and row.
    fn assign_places(&mut self) {
        let count = self.ring.len();
        let left_count = self.ring.iter().filter(|&&index| !self.legs[index].is_right).count();
        // Two groups cannot alternate round an odd ring, so its last leg is a third.
        let is_odd = count % 2 == 1;
        self.group_count = if is_odd { 3 } else { 2 };
        for (place, &index) in self.ring.iter().enumerate() {
            let leg = &mut self.legs[index];
            leg.neighbours = ring_neighbours(&self.ring, place);
            leg.group = if is_odd && place == count - 1 { 2 } else { place % 2 };
            if leg.is_right {
                leg.row = count - 1 - place;
                leg.row_count = count - left_count;
            } else {
                leg.row = place;
                leg.row_count = left_count;
            }
        }
    }

    /// The least distance between neighbouring homes. Infinite for two legs or fewer.
    fn least_spacing(&self) -> f32 {
        let mut spacing = f32::INFINITY;
        if self.ring.len() <= 2 {
            return spacing;
        }
        for &index in &self.ring {
            let leg = &self.legs[index];
            let [_previous, next] = leg.neighbours;
            let next = &self.legs[next];
            // Left and right feet pass each other, however narrow the stance.
            let scale =
                if leg.is_right == next.is_right { 1.0 } else { TUNING.opposite_side_spacing };
            spacing = spacing.min(scale * leg.layout.home.distance(next.layout.home));
        }
        spacing
    }

    fn fit_patterns(&mut self) {
        let defaults = Pattern::defaults_for(self.ring.len());
        let patterns = if self.patterns.is_empty() { &defaults[..] } else { &self.patterns };
        let fit = |pattern| FittedPattern::new(pattern, &self.legs, &self.ring, self.group_count);
        self.fitted_patterns.clear();
        self.fitted_patterns.extend(patterns.iter().map(fit));
        self.fitted_patterns.sort_unstable_by(|a, b| a.speed.total_cmp(&b.speed));
    }
}

/// The legs before and after the one at `place` in the ring.
fn ring_neighbours(ring: &[usize], place: usize) -> [usize; 2] {
    [ring[(place + ring.len() - 1) % ring.len()], ring[(place + 1) % ring.len()]]
}
