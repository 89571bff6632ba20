//! Tells a gun from the spare magazines and cartridges that artists lay out beside it.

use super::axes::area_normal;
use glam::{IVec3, Vec3};

/// Cells along each side of the grid. Parts that are within about a cell of each other are joined.
const CELLS: i32 = 40;

/// Keeps the triangles of the connected whole that has the most surface. All must lie in the cube
/// from −0.5 to 0.5.
pub(super) fn keep_largest_whole(triangles: &mut Vec<[Vec3; 3]>) {
    let cell_of = |point: Vec3| {
        ((point + 0.5) * CELLS as f32).as_ivec3().clamp(IVec3::ZERO, IVec3::splat(CELLS - 1))
    };
    let index_of = |cell: IVec3| ((cell.z * CELLS + cell.y) * CELLS + cell.x) as usize;
    let mut is_unclaimed = vec![false; CELLS.pow(3) as usize];
    for &[a, b, c] in triangles.iter() {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let steps = (from.distance(to) * CELLS as f32).ceil().max(1.0);
            for step in 0..steps as i32 {
                is_unclaimed[index_of(cell_of(from.lerp(to, step as f32 / steps)))] = true;
            }
        }
    }

    let mut wholes = vec![0; is_unclaimed.len()];
    let mut areas: Vec<f32> = Vec::new();
    for triangle in triangles.iter() {
        let start = cell_of(triangle[0]);
        if is_unclaimed[index_of(start)] {
            let mut pending = vec![start];
            while let Some(cell) = pending.pop() {
                for next in block_round(cell) {
                    if std::mem::take(&mut is_unclaimed[index_of(next)]) {
                        wholes[index_of(next)] = areas.len();
                        pending.push(next);
                    }
                }
            }
            areas.push(0.0);
        }
        areas[wholes[index_of(start)]] += area_normal(triangle).length();
    }
    let largest = (0..areas.len()).max_by(|&a, &b| areas[a].total_cmp(&areas[b]));
    triangles.retain(|triangle| Some(wholes[index_of(cell_of(triangle[0]))]) == largest);
}

/// A cell and those of its 26 neighbours that are in the grid.
fn block_round(cell: IVec3) -> impl Iterator<Item = IVec3> {
    let block = (0..27).map(move |it| cell + IVec3::new(it % 3, it / 3 % 3, it / 9) - 1);
    block.filter(|cell| cell.min_element() >= 0 && cell.max_element() < CELLS)
}
