//! Keeps creatures apart.
//!
//! Each remembers its few nearest neighbours, and yields to them in every tick. It looks for
//! new ones in a hashed grid several times a second. All read where the others were in the tick
//! before, so the order in which they move makes no difference.
//!
//! Searches are in world space, and their result is in the creature's own axes. The room of two
//! creatures is the distance that they keep: the swarm's spacing times their mean size.

use super::published::BodyPlacement;
use crate::base::lanes::{Vec3x4, set_bits};
use crate::base::math::{ramp, rarely};
use crate::base::plausible::Plausible;
use crate::base::prefetch::prefetch;
use crate::locomote::crawl::Drive;
use crate::locomote::steer::WanderSettings;
use glam::{IVec3, Mat4, Vec3, Vec4};
use std::ops::Range;

const MAX_NEIGHBOURS: usize = 8;
/// Added to a cell's coordinates, so that truncation rounds down within this many cells of the origin.
const CELL_OFFSET: f64 = 1e9;
/// X is not scrambled, so that cells which adjoin along it have consecutive hashes.
const HASH_FACTORS: IVec3 = IVec3::new(1, 0x2545_F491, 0x4F1B_BCDD);
/// The low bits of the scrambled coordinates, which are poorly mixed and are dropped.
const HASH_SHIFT: u32 = 8;

struct Tuning {
    /// The most seconds between a creature's searches. The grid is rebuilt twice as often.
    search_interval: f32,
    /// The most ticks between them.
    max_search_ticks: usize,
    /// How far a search goes, as a multiple of the room.
    search_range: f32,
    /// The most that one search looks at in a pair of cells, which bounds the cost of a heap.
    max_candidates: usize,
    /// Two creatures may be on opposite sides of a wall if the squared sine of half the angle
    /// between their ups is over this, which is 120°.
    opposed_sine_squared: f32,
    /// They are, if the other is also lower than this fraction of the room.
    opposed_height: f32,
    /// The radians between the directions in which creatures on the very same spot part.
    golden_angle: f32,
    /// The overlap, as a fraction of the room, at which a neighbour ahead blocks fully.
    blocking_overlap: f32,
    /// The cosine to the heading within which a neighbour counts as fully ahead.
    blocking_cosine: f32,
    /// A push up to this is ignored, so that a crowd comes to rest.
    min_push: f32,
    /// The push at which it steps aside fastest.
    full_push: f32,
    /// That speed, as a fraction of its walking speed.
    sidestep_speed: f32,
}

const TUNING: Tuning = Tuning {
    search_interval: 0.14,
    max_search_ticks: 64,
    search_range: 1.3,
    max_candidates: 96,
    opposed_sine_squared: 0.75,
    opposed_height: 0.1,
    golden_angle: 2.4,
    blocking_overlap: 0.25,
    blocking_cosine: 0.5,
    min_push: 0.1,
    full_push: 0.45,
    sidestep_speed: 0.7,
};

/// Indices into the swarm. After a removal one may refer to another creature, which does no harm.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Neighbours {
    pub indices: [u32; MAX_NEIGHBOURS],
    pub count: u32,
}

impl Plausible for Neighbours {
    fn is_plausible(&self) -> bool {
        self.count as usize <= MAX_NEIGHBOURS
    }
}

/// What a grid was last made from.
pub(super) struct GridInput {
    /// Each creature's position, with its size in W, which is NaN for the dead.
    pub places: Vec<Vec4>,
    pub cells_per_metre: f32,
}

/// The creatures, sorted by the hash of their cell. Cells that adjoin along X have the next hash.
#[derive(Debug, Default)]
pub(super) struct NeighbourGrid {
    /// Where each hash's creatures start.
    starts: Vec<u32>,
    /// Positions, with sizes in W.
    places: Vec<Vec4>,
    /// The index in the swarm of each of those.
    indices: Vec<u32>,
    /// Each creature's hash, in the swarm's order.
    hashes: Vec<u32>,
    /// The number of hashes, less one.
    mask: u32,
    cells_per_metre: f32,
}

impl NeighbourGrid {
    /// Allocates for `count` creatures, so that a tick need not.
    pub fn reserve(&mut self, count: usize) {
        self.starts.reserve((count.next_power_of_two() + 3).saturating_sub(self.starts.len()));
        self.places.reserve(count.saturating_sub(self.places.len()));
        self.indices.reserve(count.saturating_sub(self.indices.len()));
        self.hashes.reserve(count.saturating_sub(self.hashes.len()));
    }

    /// Rebuilds the grid if that is due. `spacing` is the distance that creatures of size 1 keep,
    /// and `tick` counts the ticks. No search finds a creature that `is_dead`.
    pub fn update<'a>(
        &'a mut self,
        bodies: &'a [BodyPlacement],
        is_dead: impl Fn(usize) -> bool,
        spacing: f32,
        tick: usize,
        delta: f32,
    ) -> Separation<'a> {
        let max_ticks =
            ((TUNING.search_interval / delta) as usize).clamp(1, TUNING.max_search_ticks);
        let interval: usize = 1 << max_ticks.ilog2();
        let is_due = tick.is_multiple_of((interval / 2).max(1)) || self.starts.is_empty();
        if spacing > 0.0 && is_due && !bodies.is_empty() {
            let largest = bodies.iter().map(|body| body.size).fold(0.0, f32::max);
            self.cells_per_metre = (2.0 * TUNING.search_range * spacing * largest).recip();
            let place = |(index, body): (usize, &BodyPlacement)| {
                body.position.extend(if is_dead(index) { f32::NAN } else { body.size })
            };
            self.sort(bodies.iter().enumerate().map(place));
        }
        Separation { grid: self, bodies, spacing, tick, interval }
    }

    /// Has it rebuilt in the next tick.
    pub fn invalidate(&mut self) {
        self.starts.clear();
    }

    /// What to save, or `None` if the grid has yet to be built.
    pub fn input(&self) -> Option<GridInput> {
        let mut places = vec![Vec4::ZERO; self.places.len()];
        for (&place, &index) in self.places.iter().zip(&self.indices) {
            places[index as usize] = place;
        }
        (!self.starts.is_empty())
            .then_some(GridInput { places, cells_per_metre: self.cells_per_metre })
    }

    /// Rebuilds the grid as it was saved.
    pub fn restore(&mut self, input: &GridInput) {
        self.cells_per_metre = input.cells_per_metre;
        self.sort(input.places.iter().copied());
    }

    /// A counting sort by hash. Each place is a position with a size in W, which is NaN for the dead.
    fn sort(&mut self, places: impl ExactSizeIterator<Item = Vec4> + Clone) {
        self.mask = places.len().next_power_of_two() as u32 - 1;
        self.starts.clear();
        self.starts.resize(self.mask as usize + 4, 0);
        self.hashes.clear();
        for place in places.clone() {
            let hash = self.hash(self.cell_of(place.truncate(), 0.0));
            self.hashes.push(hash);
            self.starts[hash as usize] += 1;
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        self.places.resize(places.len(), Vec4::ZERO);
        self.indices.resize(places.len(), 0);
        for (index, (place, &hash)) in places.zip(&self.hashes).enumerate() {
            self.starts[hash as usize] -= 1;
            let at = self.starts[hash as usize] as usize;
            self.places[at] = place;
            self.indices[at] = index as u32;
        }
    }

    /// The cell of a point that is moved by `shift` cells along each axis.
    #[inline]
    fn cell_of(&self, point: Vec3, shift: f64) -> IVec3 {
        ((point * self.cells_per_metre).as_dvec3() + (CELL_OFFSET + shift)).as_ivec3()
    }

    #[inline]
    fn hash(&self, cell: IVec3) -> u32 {
        let [x, y, z] = cell.wrapping_mul(HASH_FACTORS).into();
        x.wrapping_add(y.wrapping_add(z) >> HASH_SHIFT) as u32 & self.mask
    }

    /// Where the creatures of a cell and of the next along X are. The second range is empty unless
    /// the next cell's hash wraps round to 0.
    #[inline]
    fn ranges_of_pair(&self, cell: IVec3) -> [Range<usize>; 2] {
        let hash = self.hash(cell) as usize;
        let start = |hash: usize| self.starts[hash] as usize;
        let wrapped_end = if hash == self.mask as usize { start(1) } else { 0 };
        [start(hash)..start(hash + 2), 0..wrapped_end]
    }
}

/// Finds each creature's [`Pressure`] during one tick, from where the swarm stood in the last.
pub(super) struct Separation<'a> {
    grid: &'a NeighbourGrid,
    bodies: &'a [BodyPlacement],
    spacing: f32,
    tick: usize,
    /// Ticks between searches, a power of two.
    interval: usize,
}

/// What a creature's neighbours ask of it, in its own axes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Pressure {
    /// Away from them, by the fraction of their room that is lost.
    push: Vec3,
    /// From 0 when it is clear ahead, to 1 when it must stop.
    blocked: f32,
    /// How hard to turn, positive to the left.
    swerve: f32,
}

/// Four places as positions and sizes.
#[inline]
fn in_lanes([a, b, c, d]: [Vec4; 4]) -> (Vec3x4, Vec4) {
    let lanes = Mat4::from_cols(a, b, c, d).transpose();
    (Vec3x4 { x: lanes.x_axis, y: lanes.y_axis, z: lanes.z_axis }, lanes.w_axis)
}

impl Separation<'_> {
    /// Starts loading these neighbours into the cache.
    #[inline]
    pub fn prefetch(&self, neighbours: &Neighbours) {
        for &other in neighbours.indices.iter().take(neighbours.count as usize) {
            if let Some(body) = self.bodies.get(other as usize) {
                prefetch(body);
            }
        }
    }

    /// The pressure on the creature at `index`. When its search is due, this renews `neighbours`.
    #[inline]
    pub fn pressure(&self, index: usize, neighbours: &mut Neighbours) -> Pressure {
        let mut pressure = Pressure::default();
        if self.spacing <= 0.0 {
            return pressure;
        }
        if index.wrapping_add(self.tick) & (self.interval - 1) == 0 {
            self.search(index, neighbours);
        }
        let own = &self.bodies[index];
        let (quads, _) = neighbours.indices.as_chunks::<4>();
        for quad in quads.iter().take(neighbours.count.div_ceil(4) as usize) {
            let others = quad.map(|other| self.bodies.get(other as usize).unwrap_or(own));
            let (places, sizes) = in_lanes(others.map(|other| other.position.extend(other.size)));
            let offset = places - Vec3x4::splat(own.position);
            let room = (sizes + own.size) * (0.5 * self.spacing);
            let near_lanes = offset.dot(offset).cmplt(room * room).bitmask();
            // Unused lanes hold the creature itself.
            let used_lanes = (0..4).map(|lane| u32::from(!std::ptr::eq(others[lane], own)) << lane);
            for lane in set_bits(near_lanes & used_lanes.sum::<u32>()) {
                pressure.add(index, own, others[lane & 3], room.as_ref()[lane & 3]);
            }
        }
        pressure
    }

    /// A cell is twice as wide as a search reaches, so eight cells hold all that it can find.
    fn search(&self, index: usize, neighbours: &mut Neighbours) {
        let corner = self.grid.cell_of(self.bodies[index].position, -0.5);
        let mut distances = [0.0; MAX_NEIGHBOURS];
        *neighbours = Neighbours { indices: [index as u32; MAX_NEIGHBOURS], count: 0 };
        for step in [IVec3::ZERO, IVec3::Y, IVec3::Z, IVec3::Y + IVec3::Z] {
            for range in self.grid.ranges_of_pair(corner.wrapping_add(step)) {
                self.search_range(index, range, neighbours, &mut distances);
            }
        }
    }

    /// Offers `neighbours` those in a range of the grid that are within reach, four at a time.
    #[inline]
    fn search_range(
        &self,
        index: usize,
        range: Range<usize>,
        neighbours: &mut Neighbours,
        distances: &mut [f32; MAX_NEIGHBOURS],
    ) {
        let own = &self.bodies[index];
        let end = range.end.min(range.start + TUNING.max_candidates);
        for first in (range.start..end).step_by(4) {
            let quad = [0, 1, 2, 3].map(|lane| self.grid.places[(first + lane).min(end - 1)]);
            let (places, sizes) = in_lanes(quad);
            let offset = places - Vec3x4::splat(own.position);
            let reach = (sizes + own.size) * (TUNING.search_range * 0.5 * self.spacing);
            let fractions_squared = offset.dot(offset) / (reach * reach);
            let used_lanes = (1 << (end - first).min(4)) - 1;
            for lane in set_bits(fractions_squared.cmplt(Vec4::ONE).bitmask() & used_lanes) {
                let other = self.grid.indices[first + lane];
                if other as usize != index && !neighbours.indices.contains(&other) {
                    neighbours.offer(other, fractions_squared.as_ref()[lane & 3], distances);
                }
            }
        }
    }
}

impl Neighbours {
    /// Keeps `other` if it is among the nearest. `distances` are those of the ones kept so far.
    fn offer(&mut self, other: u32, distance: f32, distances: &mut [f32; MAX_NEIGHBOURS]) {
        let mut slot = self.count as usize;
        if slot < MAX_NEIGHBOURS {
            self.count += 1;
        } else {
            // The farthest makes room.
            slot = 0;
            for candidate in 1..MAX_NEIGHBOURS {
                if distances[candidate] > distances[slot] {
                    slot = candidate;
                }
            }
            if distances[slot] <= distance {
                return;
            }
        }
        self.indices[slot] = other;
        distances[slot] = distance;
    }
}

impl Pressure {
    /// Adds what one neighbour asks of the creature at `index`. `room` is in metres.
    #[inline]
    fn add(&mut self, index: usize, own: &BodyPlacement, other: &BodyPlacement, room: f32) {
        let offset = own.transform().local_point(other.position);
        // One on the far side of a thin wall is not in the way.
        let relative = own.rotation.conjugate() * other.rotation;
        let is_opposed =
            relative.x * relative.x + relative.z * relative.z > TUNING.opposed_sine_squared;
        if is_opposed && offset.y < TUNING.opposed_height * room {
            return;
        }
        let toward = offset.with_y(0.0).try_normalize().unwrap_or_else(|| {
            let (sine, cosine) = rarely(|| (index as f32 * TUNING.golden_angle).sin_cos());
            Vec3::new(sine, 0.0, cosine)
        });
        let overlap = 1.0 - offset.length() / room;
        let ahead = ramp(0.0, TUNING.blocking_overlap, overlap)
            * ramp(0.0, TUNING.blocking_cosine, -toward.z);
        self.push -= toward * overlap;
        self.blocked = self.blocked.max(ahead);
        self.swerve += ahead.copysign(toward.x);
    }

    /// Slows behind those ahead, turns past them, and steps aside from the rest. Slowing is what
    /// keeps a crowd that seeks one point from crushing its middle.
    #[inline]
    pub fn deflect(
        &self,
        drive: Drive,
        settings: &WanderSettings,
        is_cornering: impl Fn() -> bool,
    ) -> Drive {
        if *self == Self::default() {
            return drive;
        }
        let (away, strength) = self.push.normalize_and_length();
        let urgency = ramp(TUNING.min_push, TUNING.full_push, strength);
        let sidestep = away * (urgency * TUNING.sidestep_speed * settings.speed);
        let velocity = drive.velocity * (1.0 - self.blocked) + sidestep;
        let may_swerve = drive.velocity != Vec3::ZERO && !is_cornering();
        let swerve =
            if may_swerve { self.swerve.clamp(-1.0, 1.0) * settings.turn_rate } else { 0.0 };
        Drive {
            velocity: velocity.clamp_length_max(settings.speed),
            turn_rate: (drive.turn_rate + swerve).max(-settings.turn_rate).min(settings.turn_rate),
        }
    }
}
