//! One leg of a walker: where it is, how far it reaches, and its place among the others.

use glam::Vec3;

/// The farthest from the hip that a foot is held, in L.
pub(super) const MAX_EXTENSION: f32 = 0.995;
/// The nearest to the hip that a foot is taken, in L.
const MIN_EXTENSION: f32 = 0.22;
/// The same as a multiple of the leg's `min_reach`.
const MIN_REACH_MARGIN: f32 = 1.15;

/// Where to look for a foothold.
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// The farthest that a home may be from its hip, in L.
const MAX_HOME_REACH: f32 = 1.05;

/// One leg, in the creature's own space, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LegLayout {
    /// The first joint, at rest.
    pub hip: Vec3,
    /// Where the foot stands at rest.
    pub home: Vec3,
    /// The farthest from the hip that the foot can be held exactly.
    pub reach: f32,
    /// The nearest to the hip that it can be.
    pub min_reach: f32,
    /// Where to look for footholds.
    pub search: Search,
    /// A leg that is switched off is held clear of the ground.
    pub enabled: bool,
    /// How much it limps, from 0 to 1.
    pub lameness: f32,
    /// Whether it is switched off only for a moment, so that its neighbours stay as they are.
    pub is_borrowed: bool,
}

impl LegLayout {
    /// A working leg that can fold up completely.
    pub fn new(hip: Vec3, home: Vec3, reach: f32) -> Self {
        Self {
            hip,
            home,
            reach,
            min_reach: 0.0,
            search: Search::default(),
            enabled: true,
            lameness: 0.0,
            is_borrowed: false,
        }
    }

    /// Whether the foot can stand at its home, or so nearly that the body can make up the rest.
    pub fn reaches_home(&self) -> bool {
        self.home.distance(self.hip) <= MAX_HOME_REACH * self.reach
    }

    /// The nearest to the hip that a foot is taken, in metres. Any nearer, and the leg would whip round.
    pub(super) fn min_span(&self) -> f32 {
        let middle_of_range = 0.5 * (self.min_reach + self.reach);
        (MIN_REACH_MARGIN * self.min_reach).max(MIN_EXTENSION * self.reach).min(middle_of_range)
    }

    /// The nearest place to `point` where the foot can be held.
    pub(super) fn within_reach(&self, hip: Vec3, point: Vec3) -> Vec3 {
        let offset = point - hip;
        let min_span = self.min_span();
        let max_span = (MAX_EXTENSION * self.reach).max(min_span);
        if (min_span * min_span..=max_span * max_span).contains(&offset.length_squared()) {
            return point;
        }
        hip + offset.normalize_or(Vec3::NEG_Y) * offset.length().clamp(min_span, max_span)
    }
}

/// A leg, and its place among the others.
#[derive(Clone, Copy, Debug)]
pub(super) struct WalkerLeg {
    /// As given, but with the home moved to cover for a neighbour that is switched off.
    pub layout: LegLayout,
    /// The working legs before and after this one, going round the body.
    pub neighbours: [usize; 2],
    /// Legs of one group are never neighbours, so they can step together.
    pub group: usize,
    pub is_right: bool,
    /// Its index among the working legs on its side, from the rear.
    pub row: usize,
    /// The number of those legs.
    pub row_count: usize,
}
