//! A gun as it is seen from the side: which cells of a grid it fills, and how thick it is in each.
//!
//! The grid lies in the gun's own axes. Columns count toward −Z, which is forward, and rows toward +Y.

use glam::{IVec2, Quat, Vec2, Vec3};

/// Cells along the longer side. A rifle's trigger guard is then about six cells across.
const RESOLUTION: f32 = 160.0;
/// Empty cells round the gun, so that the outside is one region and distances can be read there.
const MARGIN: i32 = 12;
const NEIGHBOURS: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

/// How far a cell's solid reaches to each side, along X.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub left: f32,
    pub right: f32,
}

/// Filled cells that lie side by side in a row or a column. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Run {
    pub first: i32,
    pub last: i32,
}

impl Run {
    pub fn length(&self) -> f32 {
        (self.last - self.first + 1) as f32
    }

    pub fn middle(&self) -> f32 {
        (self.first + self.last) as f32 / 2.0
    }
}

/// The box round some cells. Both corners are included.
#[derive(Clone, Copy, Debug)]
pub(super) struct CellBox {
    pub low: IVec2,
    pub high: IVec2,
}

impl CellBox {
    pub fn size(&self) -> Vec2 {
        (self.high - self.low + 1).as_vec2()
    }

    pub fn centre(&self) -> Vec2 {
        (self.low + self.high).as_vec2() / 2.0
    }
}

#[derive(Clone, Debug)]
pub(super) struct Profile {
    /// The side of a cell, in the mesh's units.
    pub cell: f32,
    /// The filled cells.
    pub bounds: CellBox,
    /// How far forward and up the centre of the first cell is.
    origin: Vec2,
    size: IVec2,
    spans: Vec<Option<Span>>,
}

impl Profile {
    /// Draws `triangles`, which must be finite and have an area. `axes` take the gun's to the mesh's.
    pub fn new(triangles: &[[Vec3; 3]], axes: Quat) -> Self {
        let into_gun = glam::Mat3::from_quat(axes.conjugate());
        let side_on = |point: Vec3| {
            let point = into_gun * point;
            Vec3::new(-point.z, point.y, point.x)
        };
        let points = || triangles.iter().flatten().map(|&point| side_on(point).truncate());
        let low = points().fold(Vec2::INFINITY, Vec2::min);
        let high = points().fold(Vec2::NEG_INFINITY, Vec2::max);
        let cell = (high - low).max_element() / RESOLUTION;
        let filled = ((high - low) / cell).round().as_ivec2();
        let size = filled + 1 + 2 * MARGIN;
        let mut profile = Self {
            cell,
            bounds: CellBox { low: IVec2::splat(MARGIN), high: filled + MARGIN },
            origin: low - MARGIN as f32 * cell,
            size,
            spans: vec![None; size.element_product() as usize],
        };
        for triangle in triangles {
            let corners = triangle.map(side_on);
            let origin = profile.origin;
            profile.draw(corners.map(|it| ((it.truncate() - origin) / cell).extend(it.z)));
        }
        profile
    }

    /// Each corner is a column, a row and an X.
    fn draw(&mut self, [a, b, c]: [Vec3; 3]) {
        let edges = [[a, b], [b, c], [c, a]];
        // The edges keep what is thinner than a cell.
        for [from, to] in edges {
            self.draw_line(from, to);
        }
        let lowest = a.y.min(b.y).min(c.y).ceil() as i32;
        let highest = a.y.max(b.y).max(c.y).floor() as i32;
        for row in (lowest..=highest).map(|row| row as f32) {
            let crosses = |[from, to]: &&[Vec3; 2]| (from.y <= row) != (to.y <= row);
            let crossing =
                |&[from, to]: &[Vec3; 2]| from.lerp(to, (row - from.y) / (to.y - from.y));
            let mut crossings = edges.iter().filter(crosses).map(crossing);
            if let (Some(from), Some(to)) = (crossings.next(), crossings.next()) {
                self.draw_line(from, to);
            }
        }
    }

    fn draw_line(&mut self, from: Vec3, to: Vec3) {
        let steps = (to - from).truncate().abs().max_element().ceil().max(1.0);
        for step in 0..=steps as i32 {
            let point = from.lerp(to, step as f32 / steps);
            let Some(index) = self.index(point.truncate().round().as_ivec2()) else { continue };
            let span = self.spans[index].get_or_insert(Span { left: point.z, right: point.z });
            span.left = span.left.min(point.z);
            span.right = span.right.max(point.z);
        }
    }

    pub fn index(&self, cell: IVec2) -> Option<usize> {
        let is_inside = cell.min_element() >= 0 && cell.cmplt(self.size).all();
        is_inside.then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    /// Every cell, in the order of [`Self::index`].
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.element_product()).map(move |index| IVec2::new(index % size.x, index / size.x))
    }

    pub fn span(&self, cell: IVec2) -> Option<Span> {
        self.spans[self.index(cell)?]
    }

    pub fn is_filled(&self, cell: IVec2) -> bool {
        self.span(cell).is_some()
    }

    /// The point of the gun's space at a column and a row, midway through whatever is there.
    pub fn point(&self, at: Vec2) -> Vec3 {
        let span = self.span(at.round().as_ivec2());
        let side_on = self.origin + at * self.cell;
        Vec3::new(span.map_or(0.0, |span| span.left.midpoint(span.right)), side_on.y, -side_on.x)
    }

    /// The column and the row of a point of the gun's space.
    pub fn locate(&self, point: Vec3) -> Vec2 {
        (Vec2::new(-point.z, point.y) - self.origin) / self.cell
    }

    /// The nearest cell that the grid has.
    pub fn clamp(&self, at: Vec2) -> IVec2 {
        at.round().as_ivec2().clamp(IVec2::ZERO, self.size - 1)
    }

    /// From back to front.
    pub fn row(&self, row: i32) -> Vec<Run> {
        runs(self.size.x, |column| self.is_filled(IVec2::new(column, row)))
    }

    /// From bottom to top.
    pub fn column(&self, column: i32) -> Vec<Run> {
        runs(self.size.y, |row| self.is_filled(IVec2::new(column, row)))
    }

    /// The gaps that the gun surrounds, such as the one in a trigger guard.
    pub fn holes(&self) -> Vec<CellBox> {
        let mut is_seen: Vec<bool> = self.spans.iter().map(Option::is_some).collect();
        let mut regions = Vec::new();
        for (index, start) in self.cells().enumerate() {
            if std::mem::replace(&mut is_seen[index], true) {
                continue;
            }
            let mut region = CellBox { low: start, high: start };
            let mut pending = vec![start];
            while let Some(cell) = pending.pop() {
                region.low = region.low.min(cell);
                region.high = region.high.max(cell);
                for next in NEIGHBOURS.map(|step| cell + step) {
                    if self.index(next).is_some_and(|it| !std::mem::replace(&mut is_seen[it], true))
                    {
                        pending.push(next);
                    }
                }
            }
            regions.push(region);
        }
        // The first region is the outside.
        regions.split_off(1)
    }
}

fn runs(count: i32, is_filled: impl Fn(i32) -> bool) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for index in (0..count).filter(|&index| is_filled(index)) {
        match runs.last_mut() {
            Some(run) if run.last == index - 1 => run.last = index,
            _ => runs.push(Run { first: index, last: index }),
        }
    }
    runs
}
