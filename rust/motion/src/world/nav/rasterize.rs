//! Finds one chunk's nodes.
//!
//! First each cell gets its distance to the nearest face, in a grid that has one more cell on each
//! side than the chunk. That is most of a bake, so it is done for four cells along X at once. A cell
//! within the radius of a face is blocked, and a free cell beside a blocked one may be a node.

use super::grid::{CHUNK_SIDE, pack_cell};
use super::surfaces::{Spot, Surfaces};
use crate::base::lanes::{Vec3x4, set_bits};
use crate::world::baked::{ConvexSolid, Face, GroundBuilder};
use crate::world::bounds::Bounds;
use glam::{IVec3, Vec3, Vec4};
use parry3d::query::PointQuery;

/// The cosines are between a face's normal and the direction from it to a cell.
struct Tuning {
    /// Cells. Of two faces that are equally near, this favours the one that is more squarely in view.
    tie_break: f32,
    /// Cells squared, by which a face's reach is extended against rounding.
    reach_margin: f32,
    /// The least cosine of a node on an open mesh, whose rim is not to be crossed.
    min_open_cosine: f32,
    /// The least cosine of a node on a solid or a two-sided sheet.
    min_closed_cosine: f32,
    /// Under this cosine, a node hangs out past a rim.
    rim_cosine: f32,
    /// Under this cosine, a node is nearest to an edge of its face.
    edge_cosine: f32,
    /// The least distance of a node from its face, in radii.
    min_distance: f32,
    /// The greatest distance of a node from its face, in radii.
    max_distance: f32,
}

const TUNING: Tuning = Tuning {
    tie_break: 2e-3,
    reach_margin: 0.1,
    min_open_cosine: 0.4,
    min_closed_cosine: -0.05,
    rim_cosine: 0.68,
    edge_cosine: 0.995,
    min_distance: 0.9,
    max_distance: 2.5,
};

/// Cells along each side of the distance grid.
const GRID_SIDE: usize = CHUNK_SIDE as usize + 2;
const GRID_ROWS: usize = GRID_SIDE * GRID_SIDE;
/// The groups of four cells in a row along X.
const QUADS_PER_ROW: usize = GRID_SIDE.div_ceil(4);

/// What all the chunks of one bake read.
pub(super) struct BakeInput<'a> {
    pub faces: &'a [Face],
    /// Tells which points are inside a solid.
    pub level: &'a GroundBuilder,
    /// Only surfaces within this are mapped.
    pub bounds: Bounds,
}

/// The nodes of a chunk, in the order of their cells. `near_faces` are indices into the input's faces.
pub(super) fn find_spots(
    surfaces: &Surfaces,
    input: &BakeInput,
    chunk: IVec3,
    near_faces: &[u32],
) -> Vec<Spot> {
    let origin = surfaces.centre_of(chunk * CHUNK_SIDE - 1);
    let radius_in_cells = surfaces.radius / surfaces.cell;
    let mut grid = DistanceGrid::new();
    for &index in near_faces {
        let corners = input.faces[index as usize].corners;
        let in_cells = corners.map(|corner| (corner - origin) / surfaces.cell);
        // The tie-break blocks cells from a little farther than the radius, and a node lies beyond those.
        grid.add_face(index, in_cells, radius_in_cells + 1.0 + TUNING.tie_break);
    }
    let blocked = grid.blocked_cells(radius_in_cells);

    let region = Bounds { low: origin, high: origin + GRID_SIDE as f32 * surfaces.cell };
    // Finding these takes a pass over the whole level, so it waits until they are needed.
    let mut solids: Option<Vec<ConvexSolid>> = None;
    let mut spots = Vec::new();
    for z in 0..CHUNK_SIDE {
        for y in 0..CHUNK_SIDE {
            let row = (z as usize + 1) * GRID_SIDE + y as usize + 1;
            for x in set_bits(free_beside_blocked(&blocked, row)) {
                let cell = IVec3::new(x as i32, y, z);
                let centre = surfaces.centre_of(chunk * CHUNK_SIDE + cell);
                let face = &input.faces[grid.nearest_face(row, x + 1) as usize];
                let Some(spot) = spot_on(face, cell, centre, surfaces.radius) else { continue };
                if !input.bounds.contains(spot.point) {
                    continue;
                }
                let solids = solids.get_or_insert_with(|| input.level.solids_in(region));
                let is_buried = solids.iter().any(|&solid| input.level.contains(solid, centre));
                if !is_buried {
                    spots.push(spot);
                }
            }
        }
    }
    spots
}

/// A bit for each of the chunk's own cells in a row of the grid that is free, but beside a blocked one.
fn free_beside_blocked(blocked: &[u32; GRID_ROWS], row: usize) -> u32 {
    let along_x = blocked[row] << 1 | blocked[row] >> 1;
    let along_y = blocked[row - 1] | blocked[row + 1];
    let along_z = blocked[row - GRID_SIDE] | blocked[row + GRID_SIDE];
    let in_grid = (along_x | along_y | along_z) & !blocked[row];
    (in_grid >> 1) & ((1 << CHUNK_SIDE) - 1)
}

/// The node that a cell of a chunk has on its nearest face, if it is in front of that and near enough.
fn spot_on(face: &Face, cell: IVec3, centre: Vec3, radius: f32) -> Option<Spot> {
    let [a, b, c] = face.corners.map(|corner| corner - centre);
    let triangle = parry3d::shape::Triangle::new(
        a.to_array().into(),
        b.to_array().into(),
        c.to_array().into(),
    );
    let to_face = Vec3::from(triangle.project_local_point([0.0; 3].into(), true).point.to_array());
    let (direction, distance) = (-to_face).normalize_and_length();
    let cosine = direction.dot((b - a).cross(c - a).try_normalize()?);
    let min_cosine = if face.is_closed { TUNING.min_closed_cosine } else { TUNING.min_open_cosine };
    let is_near = (TUNING.min_distance * radius..TUNING.max_distance * radius).contains(&distance);
    (is_near && cosine > min_cosine).then(|| Spot {
        cell: pack_cell(cell),
        point: centre + to_face,
        layers: face.layers,
        is_rim: cosine < TUNING.rim_cosine,
        is_edge: cosine < TUNING.edge_cosine,
    })
}

/// For each cell, its nearest face. Lengths are in cells, from the centre of the first. Each entry
/// holds four cells along X.
struct DistanceGrid {
    squared_distances: Vec<Vec4>,
    nearest_faces: Vec<[u32; 4]>,
}

impl DistanceGrid {
    fn new() -> Self {
        let count = GRID_ROWS * QUADS_PER_ROW;
        Self { squared_distances: vec![Vec4::INFINITY; count], nearest_faces: vec![[0; 4]; count] }
    }

    fn nearest_face(&self, row: usize, x: usize) -> u32 {
        self.nearest_faces[row * QUADS_PER_ROW + x / 4][x % 4]
    }

    /// For each row, a bit for each cell that is within `radius` of a face.
    fn blocked_cells(&self, radius: f32) -> [u32; GRID_ROWS] {
        let limit = Vec4::splat(radius * radius);
        let mut blocked = [0; GRID_ROWS];
        for (bits, row) in blocked.iter_mut().zip(self.squared_distances.chunks(QUADS_PER_ROW)) {
            for (quad, distances) in row.iter().enumerate() {
                *bits |= distances.cmplt(limit).bitmask() << (4 * quad);
            }
        }
        blocked
    }

    /// Records a face in the cells within `reach` of it that have no nearer one.
    fn add_face(&mut self, index: u32, corners: [Vec3; 3], reach: f32) {
        let Some(triangle) = WideTriangle::new(corners) else { return };
        let affected = Bounds::of_triangle(corners).grown(reach);
        let low = affected.low.ceil().as_ivec3().max(IVec3::ZERO);
        let high = affected.high.floor().as_ivec3().min(IVec3::splat(GRID_SIDE as i32 - 1));
        let farthest = Vec4::splat(reach * reach + TUNING.reach_margin);
        // Half-open ranges make faster loops than inclusive ones.
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                for quad in (low.x >> 2)..(high.x >> 2) + 1 {
                    let x = Vec4::new(0.0, 1.0, 2.0, 3.0) + (4 * quad) as f32;
                    let points = Vec3x4 { x, y: Vec4::splat(y as f32), z: Vec4::splat(z as f32) };
                    let slot =
                        (z as usize * GRID_SIDE + y as usize) * QUADS_PER_ROW + quad as usize;
                    let known = self.squared_distances[slot];
                    let Some(new) = triangle.squared_distances(points, known.min(farthest)) else {
                        continue;
                    };
                    self.squared_distances[slot] = known.min(new);
                    for lane in set_bits(new.cmplt(known).bitmask()) {
                        // Masking the lane saves a bounds check.
                        self.nearest_faces[slot][lane & 3] = index;
                    }
                }
            }
        }
    }
}

/// The same triangle in all four lanes.
struct WideTriangle {
    normal: Vec3x4,
    edges: [WideEdge; 3],
}

struct WideEdge {
    start: Vec3x4,
    span: Vec3x4,
    inverse_length_squared: Vec4,
    /// The unit vector in the triangle's plane that points from the edge into it.
    inward: Vec3x4,
}

impl WideTriangle {
    /// `None` if it has no area.
    #[inline]
    fn new([a, b, c]: [Vec3; 3]) -> Option<Self> {
        let normal = (b - a).cross(c - a).try_normalize()?;
        let edge = |start: Vec3, end: Vec3| {
            let span = end - start;
            WideEdge {
                start: Vec3x4::splat(start),
                span: Vec3x4::splat(span),
                inverse_length_squared: Vec4::splat(span.length_squared().recip()),
                inward: Vec3x4::splat(normal.cross(span).normalize_or_zero()),
            }
        };
        Some(Self { normal: Vec3x4::splat(normal), edges: [edge(a, b), edge(b, c), edge(c, a)] })
    }

    /// The squared distances of four points, less the tie-break. Those that are not under `limit`
    /// may be underestimated. `None` if the plane alone shows that none is under it.
    #[inline(always)]
    fn squared_distances(&self, points: Vec3x4, limit: Vec4) -> Option<Vec4> {
        let height = (points - self.edges[0].start).dot(self.normal);
        let to_plane = height * height;
        let tie_break = TUNING.tie_break * height;
        if !(to_plane - tie_break).cmplt(limit).any() {
            return None;
        }
        // This is zero over the triangle, and negative outside any edge.
        let mut inset = Vec4::ZERO;
        for edge in &self.edges {
            inset = inset.min((points - edge.start).dot(edge.inward));
        }
        let is_outside = inset.cmplt(Vec4::ZERO);
        // A point is no nearer than it is to the line of any edge. Over the triangle, this is exact.
        let lower_bound = to_plane + inset * inset - tie_break;
        if !(lower_bound.cmplt(limit) & is_outside).any() {
            return Some(lower_bound);
        }
        let mut to_edges = Vec4::INFINITY;
        for edge in &self.edges {
            to_edges = to_edges.min(edge.squared_distances(points));
        }
        Some(Vec4::select(is_outside, to_edges, to_plane) - tie_break)
    }
}

impl WideEdge {
    #[inline(always)]
    fn squared_distances(&self, points: Vec3x4) -> Vec4 {
        let offset = points - self.start;
        let fraction = offset.dot(self.span) * self.inverse_length_squared;
        let gap = offset - self.span * fraction.max(Vec4::ZERO).min(Vec4::ONE);
        gap.dot(gap)
    }
}
