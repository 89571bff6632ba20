//! A creature's legs, and what follows from where they are. Creatures of one build can share a rig.

use super::pattern::{Pattern, Rhythm};
use super::{MAX_LEGS, MIN_LEGS};
use glam::Vec3;

/// Where to look for a foothold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Search {
    /// How far above the wanted spot, in L.
    pub above: f32,
    /// How far below it, in L.
    pub below: f32,
    /// The layers that can be stood on.
    pub mask: u32,
}

impl Default for Search {
    fn default() -> Self {
        Self { above: 0.5, below: 0.5, mask: u32::MAX }
    }
}

/// One leg, in the creature's own space, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LegLayout {
    /// The first joint, at rest.
    pub hip: Vec3,
    /// Where the foot stands at rest.
    pub home: Vec3,
    /// The farthest from the hip that the foot can be held exactly.
    pub reach: f32,
    /// The nearest.
    pub min_reach: f32,
    /// Where to look for footholds.
    pub search: Search,
    /// A leg that is switched off is held clear of the ground.
    pub enabled: bool,
    /// How much it is spared, from 0 to 1.
    #[doc(hidden)]
    pub lameness: f32,
    /// Whether it is switched off only for a moment, so that its neighbours stay as they are.
    #[doc(hidden)]
    pub is_borrowed: bool,
}

impl LegLayout {
    /// A working leg that can fold up completely.
    pub fn new(hip: Vec3, home: Vec3, reach: f32) -> Self {
        let search = Search::default();
        Self {
            hip,
            home,
            reach,
            min_reach: 0.0,
            search,
            enabled: true,
            lameness: 0.0,
            is_borrowed: false,
        }
    }

    /// The nearest to the hip that a foot is taken. Any nearer, and the leg would whip round.
    pub(super) fn tightest(&self) -> f32 {
        (1.15 * self.min_reach).max(0.22 * self.reach).min(0.5 * (self.min_reach + self.reach))
    }

    /// The nearest place to `point` where the foot can be held.
    pub(super) fn within_reach(&self, hip: Vec3, point: Vec3) -> Vec3 {
        let (offset, tightest) = (point - hip, self.tightest());
        let longest = (0.995 * self.reach).max(tightest);
        if (tightest * tightest..=longest * longest).contains(&offset.length_squared()) {
            return point;
        }
        hip + offset.normalize_or(Vec3::NEG_Y) * offset.length().clamp(tightest, longest)
    }
}

/// Why some legs cannot walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RigError {
    /// Too few legs or too many.
    #[error("there are {0} legs, and a gait needs {MIN_LEGS} to {MAX_LEGS}")]
    LegCount(usize),
    /// The leg with this index has no length, or a position that is not finite.
    #[error("leg {0} has no length, or a position that is not finite")]
    BadLeg(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    /// As given, but with the home moved to cover for a neighbour that is switched off.
    pub layout: LegLayout,
    /// The working legs before and after this one, going round the body.
    pub neighbours: [usize; 2],
    /// Legs of one group are never neighbours.
    pub group: usize,
    pub on_right: bool,
    /// Counts from the rear, among the `rows` working legs on this side.
    pub row: usize,
    pub rows: usize,
}

/// The legs and gaits of one build of creature.
#[derive(Clone, Debug, Default)]
pub struct WalkerRig {
    pub(super) legs: Vec<Leg>,
    /// The working legs, from the left rear forward and then back along the right.
    pub(super) ring: Vec<usize>,
    pub(super) groups: usize,
    pub(super) length: f32,
    /// The middle of the hips, which the body turns about.
    pub(super) pivot: Vec3,
    /// A point in the body that is well clear of the ground. Searches start here.
    pub(super) centre: Vec3,
    /// The mean height of the homes.
    pub(super) ground: f32,
    /// The least distance between neighbouring homes.
    pub(super) spacing: f32,
    pub(super) rhythms: Vec<Rhythm>,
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
    #[doc(hidden)]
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
        let is_sound =
            |leg: &LegLayout| (leg.hip + leg.home + leg.reach).is_finite() && leg.reach > 1e-6;
        if let Some(bad) = legs.iter().position(|leg| !is_sound(leg)) {
            return Err(RigError::BadLeg(bad));
        }
        let share = 1.0 / legs.len() as f32;
        self.length = legs.iter().map(|leg| leg.reach).sum::<f32>() * share;
        self.pivot = legs.iter().map(|leg| leg.hip).sum::<Vec3>() * share;
        self.ground = legs.iter().map(|leg| leg.home.y).sum::<f32>() * share;
        self.centre = self.pivot.with_y(self.pivot.y.max(self.ground + 0.36 * self.length));
        self.legs.clear();
        self.legs.extend(legs.iter().enumerate().map(|(index, &layout)| Leg {
            layout,
            neighbours: [index; 2],
            group: 0,
            on_right: layout.home.x > self.pivot.x + 1e-3 * self.length,
            row: 0,
            rows: 1,
        }));
        self.arrange();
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

    /// The address and the size of its legs, to be loaded into the cache.
    #[doc(hidden)]
    pub fn footprint(&self) -> (usize, usize) {
        (self.legs.as_ptr().addr(), size_of_val(self.legs.as_slice()))
    }

    /// The mean height of the homes.
    #[doc(hidden)]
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

    pub(crate) fn layout(&self, leg: usize) -> &LegLayout {
        &self.legs[leg].layout
    }

    pub(crate) fn home(&self, leg: usize) -> Vec3 {
        self.legs[leg].layout.home
    }

    /// Works out the ring, and with it neighbours, groups and rows.
    fn arrange(&mut self) {
        let Self { legs, ring, .. } = self;
        ring.clear();
        ring.extend(0..legs.len());
        ring.sort_unstable_by(|&a, &b| {
            let place =
                |leg: &Leg| if leg.on_right { leg.layout.home.z } else { -leg.layout.home.z };
            let (first, second) = (&legs[a], &legs[b]);
            first
                .on_right
                .cmp(&second.on_right)
                .then(place(first).total_cmp(&place(second)))
                .then(a.cmp(&b))
        });
        let around = |ring: &[usize], at: usize| {
            [ring[(at + ring.len() - 1) % ring.len()], ring[(at + 1) % ring.len()]]
        };
        for at in 0..ring.len() {
            let LegLayout { enabled, home: vacant, is_borrowed, .. } = legs[ring[at]].layout;
            for neighbour in around(ring, at) {
                let leg = &mut legs[neighbour].layout;
                if !enabled && !is_borrowed && leg.enabled {
                    let span = leg.home.distance(leg.hip);
                    leg.home =
                        leg.hip + (leg.home.lerp(vacant, 0.2) - leg.hip).clamp_length_max(span);
                }
            }
        }
        ring.retain(|&index| legs[index].layout.enabled);

        let count = ring.len();
        let on_left = ring.iter().filter(|&&index| !legs[index].on_right).count();
        self.groups = if count % 2 == 1 { 3 } else { 2 };
        self.spacing = f32::INFINITY;
        for (at, &index) in ring.iter().enumerate() {
            let neighbours = around(ring, at);
            if count > 2 {
                // Left and right feet pass each other, however narrow the stance.
                let (leg, next) = (&legs[index], &legs[neighbours[1]]);
                let clearance = if leg.on_right == next.on_right { 1.0 } else { 3.0 };
                self.spacing =
                    self.spacing.min(clearance * leg.layout.home.distance(next.layout.home));
            }
            let leg = &mut legs[index];
            leg.neighbours = neighbours;
            leg.group = if count % 2 == 1 && at == count - 1 { 2 } else { at % 2 };
            (leg.row, leg.rows) =
                if leg.on_right { (count - 1 - at, count - on_left) } else { (at, on_left) };
        }
    }

    fn fit_patterns(&mut self) {
        let mut rhythms = std::mem::take(&mut self.rhythms);
        rhythms.clear();
        let usual = Pattern::usual_for(self.ring.len());
        let patterns = if self.patterns.is_empty() { &usual[..] } else { &self.patterns };
        rhythms.extend(patterns.iter().map(|pattern| Rhythm::new(pattern, self)));
        rhythms.sort_unstable_by(|a, b| a.speed.total_cmp(&b.speed));
        self.rhythms = rhythms;
    }
}
