//! Keeps creatures apart.
//!
//! Each remembers its few nearest neighbours, and gives way to them in every tick. It looks for
//! new ones in a hashed grid several times a second. All read where the others were in the tick
//! before, so the order in which they move makes no difference.

use super::creature::Figure;
use crate::crawl::{Drive, WanderSettings};
use crate::math::ramp;
use arrayvec::ArrayVec;
use glam::{IVec3, Vec3, Vec3A};

const MOST_NEIGHBOURS: usize = 6;
/// Seconds between a creature's searches.
const SEARCH_INTERVAL: f32 = 0.13;
/// A search goes this many times as far as the room that creatures want.
const FORESIGHT: f32 = 1.3;
/// The most that one search looks at in a cell, which bounds the cost of a heap.
const MOST_CANDIDATES: usize = 48;
const END: u32 = u32::MAX;

/// Indices into the swarm. A removal may leave one naming a stranger, which does no harm.
pub(super) type Neighbours = ArrayVec<u32, MOST_NEIGHBOURS>;

/// A chain of creatures for each hash of a cell.
#[derive(Debug, Default)]
pub(super) struct Grid {
    firsts: Vec<u32>,
    /// Each creature's position and size, and the next in its chain.
    links: Vec<(Vec3, f32, u32)>,
    cell_size: f32,
}

impl Grid {
    pub fn resize(&mut self, count: usize) {
        self.firsts.resize((2 * count).next_power_of_two().max(2), END);
        self.links.resize(count, Default::default());
    }

    /// `spacing` is the distance that creatures of size 1 keep, and `tick` counts the ticks.
    pub fn survey<'a>(
        &'a mut self,
        figures: &'a [Figure],
        spacing: f32,
        tick: usize,
        delta: f32,
    ) -> Crowd<'a> {
        if spacing > 0.0 {
            let largest = figures.iter().map(|figure| figure.size).fold(0.0, f32::max);
            self.cell_size = 2.0 * FORESIGHT * spacing * largest;
            self.firsts.fill(END);
            for (index, figure) in figures.iter().enumerate() {
                let slot = self.slot(self.cell_of(figure.position));
                let next = std::mem::replace(&mut self.firsts[slot], index as u32);
                self.links[index] = (figure.position, figure.size, next);
            }
        }
        let interval = ((SEARCH_INTERVAL / delta) as usize).clamp(1, 64).next_power_of_two();
        Crowd { grid: self, figures, spacing, tick, interval }
    }

    /// The offset makes truncation round down, within a million cells of the origin.
    #[inline]
    fn cell_of(&self, point: Vec3) -> IVec3 {
        (point.as_dvec3() / f64::from(self.cell_size) + 1e6).as_ivec3()
    }

    #[inline]
    fn slot(&self, cell: IVec3) -> usize {
        let hash = cell.wrapping_mul(IVec3::new(1, 0x2545_F491, 0x4F1B_BCDD));
        hash.x.wrapping_add(hash.y >> 8).wrapping_add(hash.z >> 8) as usize
            & (self.firsts.len() - 1)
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
pub(super) struct Pressure {
    /// Away from them, by the share of their room that is lost.
    push: Vec3,
    /// From 0 with a clear way ahead, to 1 with none.
    blocked: f32,
    /// Positive to the left.
    swerve: f32,
}

impl Crowd<'_> {
    #[inline]
    pub fn pressure(&self, index: usize, neighbours: &mut Neighbours) -> Option<Pressure> {
        if self.spacing <= 0.0 {
            return None;
        }
        if index.wrapping_add(self.tick) & (self.interval - 1) == 0 {
            self.search(index, neighbours);
        }
        let own = &self.figures[index];
        let mut pressure = None;
        for &other_index in neighbours.iter().filter(|&&other| other as usize != index) {
            let Some(other) = self.figures.get(other_index as usize) else { continue };
            let room = 0.5 * self.spacing * (own.size + other.size);
            let offset = Vec3A::from(other.position - own.position);
            let squared = offset.length_squared();
            if squared >= room * room {
                continue;
            }
            // One on the far side of a thin wall is not in the way.
            let between = own.rotation.conjugate() * other.rotation;
            let offset = own.rotation.conjugate() * offset;
            if between.x * between.x + between.z * between.z > 0.75 && offset.y < 0.1 * room {
                continue;
            }
            let toward = Vec3::from(offset).with_y(0.0).try_normalize().unwrap_or_else(|| {
                let (sine, cosine) = (index as f32 * 2.4).sin_cos();
                Vec3::new(sine, 0.0, cosine)
            });
            let overlap = 1.0 - squared.sqrt() / room;
            let ahead = ramp(0.0, 0.25, overlap) * ramp(0.0, 0.7, -toward.z);
            let sum =
                pressure.get_or_insert(Pressure { push: Vec3::ZERO, blocked: 0.0, swerve: 0.0 });
            sum.push -= toward * overlap;
            sum.blocked = sum.blocked.max(ahead);
            sum.swerve += ahead.copysign(toward.x);
        }
        pressure
    }

    /// A cell is twice as wide as a search reaches, so eight cells hold all that it can find.
    fn search(&self, index: usize, neighbours: &mut Neighbours) {
        let (grid, own) = (self.grid, &self.figures[index]);
        let reach = FORESIGHT * 0.5 * self.spacing;
        let corner = grid.cell_of(own.position - 0.5 * grid.cell_size);
        let mut distances = ArrayVec::<f32, MOST_NEIGHBOURS>::new();
        neighbours.clear();
        for cell in 0..8 {
            let cell = corner.wrapping_add(IVec3::new(cell & 1, cell >> 1 & 1, cell >> 2));
            let mut next = grid.firsts[grid.slot(cell)];
            for _ in 0..MOST_CANDIDATES {
                let Some(&(position, size, after)) = grid.links.get(next as usize) else { break };
                let other = std::mem::replace(&mut next, after);
                let squared = position.distance_squared(own.position);
                if squared >= (reach * (own.size + size)).powi(2)
                    || other as usize == index
                    || neighbours.contains(&other)
                {
                    continue;
                }
                if !neighbours.is_full() {
                    neighbours.push(other);
                    distances.push(squared);
                } else if let Some(farthest) = (0..MOST_NEIGHBOURS)
                    .max_by(|&a, &b| distances[a].total_cmp(&distances[b]))
                    .filter(|&farthest| distances[farthest] > squared)
                {
                    (neighbours[farthest], distances[farthest]) = (other, squared);
                }
            }
        }
    }
}

impl Pressure {
    /// Slows behind those ahead, turns past them, and steps aside from the rest. Slowing is what
    /// keeps a crowd that seeks one point from crushing its middle.
    pub fn deflect(&self, drive: Drive, settings: &WanderSettings, is_cornering: bool) -> Drive {
        // A slight touch is put up with, so that a crowd comes to rest.
        let (away, strength) = self.push.normalize_and_length();
        let aside = away * (ramp(0.1, 0.45, strength) * 0.7 * settings.speed);
        let velocity = drive.velocity * (1.0 - self.blocked) + aside;
        let is_turning = drive.velocity != Vec3::ZERO && !is_cornering;
        let swerve =
            if is_turning { self.swerve.clamp(-1.0, 1.0) * settings.turn_rate } else { 0.0 };
        Drive {
            velocity: velocity.clamp_length_max(settings.speed),
            turn_rate: (drive.turn_rate + swerve).max(-settings.turn_rate).min(settings.turn_rate),
        }
    }
}
