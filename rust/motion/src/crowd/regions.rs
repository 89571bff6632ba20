//! Sorts creatures into a coarse grid, so that a query or a camera can skip most of them.
//!
//! It is a counting sort by position in world space, done at most once a tick and only on demand.

use super::published::BodyPlacement;
use crate::world::Bounds;
use glam::{UVec3, Vec3};
use std::ops::Range;

/// About how many creatures a region has, where they are spread evenly over a floor.
const CREATURES_PER_REGION: usize = 48;
/// The most regions along an axis.
const MAX_REGIONS_ACROSS: u32 = 24;

/// A cell of the grid that has creatures in it.
#[derive(Debug)]
pub(super) struct Region {
    /// The centre of the box round their positions.
    pub centre: Vec3,
    /// Half the size of that box.
    pub half_size: Vec3,
    /// The size of the largest of them.
    pub largest_size: f32,
    /// Where they are in [`Regions::sorted`].
    run: Range<usize>,
}

/// The grid, and the buffers that sorting reuses.
#[derive(Debug, Default)]
pub(super) struct Regions {
    /// Whether nothing has changed since the last sort.
    is_valid: bool,
    occupied: Vec<Region>,
    /// Indices into the swarm, sorted by cell.
    sorted: Vec<u32>,
    /// Each creature's cell, in the swarm's order.
    cells: Vec<u32>,
    /// Where each cell's creatures start in `sorted`.
    starts: Vec<u32>,
}

impl Regions {
    /// Call when creatures have moved, come or gone.
    pub fn invalidate(&mut self) {
        self.is_valid = false;
    }

    /// Does nothing if the last sort is still valid.
    pub fn sort(&mut self, bodies: &[BodyPlacement]) {
        if self.is_valid {
            return;
        }
        self.is_valid = true;
        let cell_count = self.assign_cells(bodies);
        self.sort_by_cell(cell_count);

        self.occupied.clear();
        for ends in self.starts.windows(2) {
            let run = ends[0] as usize..ends[1] as usize;
            if run.is_empty() {
                continue;
            }
            let inside = self.sorted[run.clone()].iter().map(|&index| &bodies[index as usize]);
            let bounds = bounds_of(inside.clone());
            self.occupied.push(Region {
                centre: bounds.low.midpoint(bounds.high),
                half_size: 0.5 * bounds.size(),
                largest_size: inside.map(|body| body.size).fold(0.0, f32::max),
                run,
            });
        }
    }

    /// Fills `cells`, and returns the number of cells in the grid.
    fn assign_cells(&mut self, bodies: &[BodyPlacement]) -> usize {
        let bounds = bounds_of(bodies.iter());
        let across =
            ((bodies.len() / CREATURES_PER_REGION).isqrt() as u32).clamp(1, MAX_REGIONS_ACROSS);
        let cells_per_metre = across as f32 / bounds.size().max_element().max(1e-6);
        let last_cell = UVec3::splat(across - 1);
        let cell_of =
            |point: Vec3| ((point - bounds.low) * cells_per_metre).as_uvec3().min(last_cell);
        let counts = cell_of(bounds.high) + 1;
        let strides = UVec3::new(1, counts.x, counts.x * counts.y);
        self.cells.clear();
        self.cells.extend(bodies.iter().map(|body| cell_of(body.position).dot(strides)));
        counts.element_product() as usize
    }

    /// Fills `sorted` and `starts`. Creatures in one cell keep their order.
    fn sort_by_cell(&mut self, cell_count: usize) {
        self.starts.clear();
        self.starts.resize(cell_count + 1, 0);
        for &cell in &self.cells {
            self.starts[cell as usize] += 1;
        }
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        // Each entry is now its cell's end. Filling the cell from the back makes it the start.
        self.sorted.resize(self.cells.len(), 0);
        for (index, &cell) in self.cells.iter().enumerate().rev() {
            let start = &mut self.starts[cell as usize];
            *start -= 1;
            self.sorted[*start as usize] = index as u32;
        }
    }

    /// The indices of the creatures in each region that `is_wanted`. Without a valid sort, that is
    /// all `count` of them.
    pub fn select(
        &self,
        count: usize,
        mut is_wanted: impl FnMut(&Region) -> bool,
    ) -> impl Iterator<Item = usize> {
        let regions: &[Region] = if self.is_valid { &self.occupied } else { &[] };
        let unsorted = if self.is_valid { 0..0 } else { 0..count };
        let wanted = regions.iter().filter(move |region| is_wanted(region));
        let indices = wanted.flat_map(|region| &self.sorted[region.run.clone()]);
        indices.map(|&index| index as usize).chain(unsorted)
    }
}

fn bounds_of<'a>(bodies: impl Iterator<Item = &'a BodyPlacement>) -> Bounds {
    let mut bounds = Bounds { low: Vec3::MAX, high: Vec3::MIN };
    for body in bodies {
        bounds.low = bounds.low.min(body.position);
        bounds.high = bounds.high.max(body.position);
    }
    bounds
}
