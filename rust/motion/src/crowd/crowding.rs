//! Keeps creatures apart.
//!
//! Each remembers its few nearest neighbours, and gives way to them in every tick. It looks for
//! new ones in a hashed grid several times a second. All read where the others were in the tick
//! before, so the order in which they move makes no difference.

use super::member::Figure;
use crate::Pose;
use crate::base::lanes::{Vec3x4, set_bits};
use crate::base::math::{ramp, rarely};
use crate::base::prefetch::prefetch;
use crate::locomote::crawl::Drive;
use crate::locomote::steer::WanderSettings;
use glam::{IVec3, Mat4, Vec3, Vec4};

const MOST_NEIGHBOURS: usize = 8;
/// The most seconds between a creature's searches. The grid is made again twice as often.
const SEARCH_INTERVAL: f32 = 0.14;
/// A search goes this many times as far as the room that creatures want.
const FORESIGHT: f32 = 1.3;
/// The most that one search looks at in a pair of cells, which bounds the cost of a heap.
const MOST_CANDIDATES: usize = 96;

/// Indices into the swarm. A removal may leave one naming a stranger, which does no harm.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Neighbours {
    indices: [u32; MOST_NEIGHBOURS],
    count: u32,
}

/// The creatures, sorted by the hash of their cell. Cells that adjoin along X have the next hash.
#[derive(Debug, Default)]
pub(super) struct Grid {
    /// Where each hash's creatures start.
    starts: Vec<u32>,
    /// Positions, with sizes in W, and indices into the swarm.
    places: Vec<Vec4>,
    indices: Vec<u32>,
    /// Each creature's hash, in the swarm's order.
    hashes: Vec<u32>,
    /// The number of hashes, less one.
    mask: u32,
    per_metre: f32,
}

impl Grid {
    /// Makes room, so that a tick need not.
    pub fn reserve(&mut self, count: usize) {
        self.starts.reserve((count.next_power_of_two() + 3).saturating_sub(self.starts.len()));
        self.places.reserve(count.saturating_sub(self.places.len()));
        self.indices.reserve(count.saturating_sub(self.indices.len()));
        self.hashes.reserve(count.saturating_sub(self.hashes.len()));
    }

    /// `spacing` is the distance that creatures of size 1 keep, and `tick` counts the ticks. Nobody
    /// gives way to one that `is_dead`.
    pub fn survey<'a>(
        &'a mut self,
        (figures, is_dead): (&'a [Figure], impl Fn(usize) -> bool),
        spacing: f32,
        tick: usize,
        delta: f32,
    ) -> Crowd<'a> {
        let interval: usize = 1 << ((SEARCH_INTERVAL / delta) as usize).clamp(1, 64).ilog2();
        let is_due = tick.is_multiple_of((interval / 2).max(1)) || self.starts.is_empty();
        if spacing > 0.0 && is_due && !figures.is_empty() {
            self.sort(figures, is_dead, spacing);
        }
        Crowd { grid: self, figures, spacing, tick, interval }
    }

    fn sort(&mut self, figures: &[Figure], is_dead: impl Fn(usize) -> bool, spacing: f32) {
        let largest = figures.iter().map(|figure| figure.size).fold(0.0, f32::max);
        self.per_metre = (2.0 * FORESIGHT * spacing * largest).recip();
        self.mask = figures.len().next_power_of_two() as u32 - 1;
        self.starts.clear();
        self.starts.resize(self.mask as usize + 4, 0);
        self.hashes.clear();
        for figure in figures {
            let hash = self.hash(self.cell_of(figure.position, 0.0));
            self.hashes.push(hash);
            self.starts[hash as usize] += 1;
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        self.places.resize(figures.len(), Vec4::ZERO);
        self.indices.resize(figures.len(), 0);
        for (index, (figure, &hash)) in figures.iter().zip(&self.hashes).enumerate() {
            self.starts[hash as usize] -= 1;
            let at = self.starts[hash as usize] as usize;
            (self.places[at], self.indices[at]) = (
                if is_dead(index) { Vec4::NAN } else { figure.position.extend(figure.size) },
                index as u32,
            );
        }
    }

    /// The large offset makes truncation round down, within that many cells of the origin.
    #[inline]
    fn cell_of(&self, point: Vec3, shift: f64) -> IVec3 {
        ((point * self.per_metre).as_dvec3() + (1e9 + shift)).as_ivec3()
    }

    #[inline]
    fn hash(&self, cell: IVec3) -> u32 {
        let [x, y, z] = cell.wrapping_mul(IVec3::new(1, 0x2545_F491, 0x4F1B_BCDD)).into();
        x.wrapping_add(y.wrapping_add(z) >> 8) as u32 & self.mask
    }
}

/// The swarm as it stood in the last tick.
pub(super) struct Crowd<'a> {
    grid: &'a Grid,
    figures: &'a [Figure],
    spacing: f32,
    tick: usize,
    /// Ticks between searches, a power of two.
    interval: usize,
}

/// What a creature's neighbours ask of it, in its own axes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Pressure {
    /// Away from them, by the share of their room that is lost.
    push: Vec3,
    /// From 0 with a clear way ahead, to 1 with none.
    blocked: f32,
    /// Positive to the left.
    swerve: f32,
}

/// Four places as positions and sizes.
#[inline]
fn in_lanes([a, b, c, d]: [Vec4; 4]) -> (Vec3x4, Vec4) {
    let lanes = Mat4::from_cols(a, b, c, d).transpose();
    (Vec3x4 { x: lanes.x_axis, y: lanes.y_axis, z: lanes.z_axis }, lanes.w_axis)
}

impl Crowd<'_> {
    #[inline]
    pub fn prefetch(&self, neighbours: &Neighbours) {
        let known = neighbours.indices.iter().take(neighbours.count as usize);
        known.filter_map(|&other| self.figures.get(other as usize)).for_each(prefetch);
    }

    #[inline]
    pub fn pressure(&self, index: usize, neighbours: &mut Neighbours) -> Pressure {
        let mut pressure = Pressure::default();
        if self.spacing <= 0.0 {
            return pressure;
        }
        if index.wrapping_add(self.tick) & (self.interval - 1) == 0 {
            self.search(index, neighbours);
        }
        let own = &self.figures[index];
        let fours = neighbours.indices.as_chunks::<4>().0.iter();
        for four in fours.take(neighbours.count.div_ceil(4) as usize) {
            let others = four.map(|other| self.figures.get(other as usize).unwrap_or(own));
            let (places, sizes) = in_lanes(others.map(|other| other.position.extend(other.size)));
            let offset = places - Vec3x4::splat(own.position);
            let room = (sizes + own.size) * (0.5 * self.spacing);
            let near = offset.dot(offset).cmplt(room * room).bitmask();
            let strangers = (0..4).map(|lane| u32::from(!std::ptr::eq(others[lane], own)) << lane);
            for lane in set_bits(near & strangers.sum::<u32>()) {
                pressure.add(index, own, others[lane & 3], room.as_ref()[lane & 3]);
            }
        }
        pressure
    }

    /// A cell is twice as wide as a search reaches, so eight cells hold all that it can find.
    fn search(&self, index: usize, neighbours: &mut Neighbours) {
        let (grid, own) = (self.grid, &self.figures[index]);
        let corner = grid.cell_of(own.position, -0.5);
        let mut distances = [0.0; MOST_NEIGHBOURS];
        *neighbours = Neighbours { indices: [index as u32; MOST_NEIGHBOURS], count: 0 };
        let pairs =
            [IVec3::ZERO, IVec3::Y, IVec3::Z, IVec3::Y + IVec3::Z].into_iter().flat_map(|step| {
                let hash = grid.hash(corner.wrapping_add(step)) as usize;
                let start = |hash: usize| grid.starts[hash] as usize;
                let wrapped = if hash == grid.mask as usize { start(1) } else { 0 };
                [start(hash)..start(hash + 2), 0..wrapped]
            });
        for range in pairs {
            let end = range.end.min(range.start + MOST_CANDIDATES);
            for first in (range.start..end).step_by(4) {
                let four = [0, 1, 2, 3].map(|lane| grid.places[(first + lane).min(end - 1)]);
                let (places, sizes) = in_lanes(four);
                let offset = places - Vec3x4::splat(own.position);
                let reach = (sizes + own.size) * (FORESIGHT * 0.5 * self.spacing);
                let shares = offset.dot(offset) / (reach * reach);
                let lanes = (1 << (end - first).min(4)) - 1;
                for lane in set_bits(shares.cmplt(Vec4::ONE).bitmask() & lanes) {
                    let (other, share) = (grid.indices[first + lane], shares.as_ref()[lane & 3]);
                    if other as usize != index && !neighbours.indices.contains(&other) {
                        neighbours.offer(other, share, &mut distances);
                    }
                }
            }
        }
    }
}

impl Neighbours {
    /// Keeps `other` if it is among the nearest.
    fn offer(&mut self, other: u32, distance: f32, distances: &mut [f32; MOST_NEIGHBOURS]) {
        let mut slot = self.count as usize;
        if slot < MOST_NEIGHBOURS {
            self.count += 1;
        } else {
            slot =
                (1..slot).fold(0, |far, at| if distances[at] > distances[far] { at } else { far });
            if distances[slot] <= distance {
                return;
            }
        }
        (self.indices[slot], distances[slot]) = (other, distance);
    }
}

impl Pressure {
    #[inline]
    fn add(&mut self, index: usize, own: &Figure, other: &Figure, room: f32) {
        let offset =
            Pose { rotation: own.rotation, position: own.position }.local_point(other.position);
        // One on the far side of a thin wall is not in the way.
        let between = own.rotation.conjugate() * other.rotation;
        if between.x * between.x + between.z * between.z > 0.75 && offset.y < 0.1 * room {
            return;
        }
        let toward = offset.with_y(0.0).try_normalize().unwrap_or_else(|| {
            let (sine, cosine) = rarely(|| (index as f32 * 2.4).sin_cos());
            Vec3::new(sine, 0.0, cosine)
        });
        let overlap = 1.0 - offset.length() / room;
        let ahead = ramp(0.0, 0.25, overlap) * ramp(0.0, 0.5, -toward.z);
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
        // A slight touch is put up with, so that a crowd comes to rest.
        let (away, strength) = self.push.normalize_and_length();
        let aside = away * (ramp(0.1, 0.45, strength) * 0.7 * settings.speed);
        let velocity = drive.velocity * (1.0 - self.blocked) + aside;
        let is_turning = drive.velocity != Vec3::ZERO && !is_cornering();
        let swerve =
            if is_turning { self.swerve.clamp(-1.0, 1.0) * settings.turn_rate } else { 0.0 };
        Drive {
            velocity: velocity.clamp_length_max(settings.speed),
            turn_rate: (drive.turn_rate + swerve).max(-settings.turn_rate).min(settings.turn_rate),
        }
    }
}
