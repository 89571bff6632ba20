//! Sorts creatures into a coarse grid, so that a query or a camera can pass over most of them.

use super::member::Figure;
use glam::{UVec3, Vec3};

/// About how many creatures a region has, where they are spread evenly over a floor.
const CROWD: usize = 48;
/// The most regions along an axis.
const WIDEST: u32 = 24;

#[derive(Debug, Default)]
pub(super) struct Regions {
    is_current: bool,
    /// For each region that has any: a box round their roots, the largest size, and where they end in `members`.
    filled: Vec<([Vec3; 2], f32, u32)>,
    members: Vec<u32>,
    homes: Vec<u32>,
    starts: Vec<u32>,
}

impl Regions {
    pub fn forget(&mut self) {
        self.is_current = false;
    }

    pub fn sort(&mut self, figures: &[Figure]) {
        if std::mem::replace(&mut self.is_current, true) {
            return;
        }
        let [low, high] = bounds_of(figures.iter());
        let across = ((figures.len() / CROWD).isqrt() as u32).clamp(1, WIDEST);
        let per_metre = across as f32 / (high - low).max_element().max(1e-6);
        let cell =
            |point: Vec3| ((point - low) * per_metre).as_uvec3().min(UVec3::splat(across - 1));
        let counts = cell(high) + 1;
        self.homes.clear();
        self.homes.extend(
            figures
                .iter()
                .map(|it| cell(it.position).dot(UVec3::new(1, counts.x, counts.x * counts.y))),
        );
        self.starts.clear();
        self.starts.resize(counts.element_product() as usize + 1, 0);
        self.homes.iter().for_each(|&home| self.starts[home as usize] += 1);
        (1..self.starts.len()).for_each(|region| self.starts[region] += self.starts[region - 1]);
        self.members.resize(figures.len(), 0);
        for (index, &home) in self.homes.iter().enumerate().rev() {
            self.starts[home as usize] -= 1;
            self.members[self.starts[home as usize] as usize] = index as u32;
        }
        self.filled.clear();
        for run in self.starts.windows(2).filter(|run| run[1] > run[0]) {
            let own = self.members[run[0] as usize..run[1] as usize]
                .iter()
                .map(|&it| &figures[it as usize]);
            self.filled.push((
                bounds_of(own.clone()),
                own.map(|it| it.size).fold(0.0, f32::max),
                run[1],
            ));
        }
    }

    /// The creatures of each region that is `wanted`, given its middle, half its size and its largest
    /// creature's. If they have moved since they were sorted, that is all `count` of them.
    pub fn select(
        &self,
        count: usize,
        mut wanted: impl FnMut(Vec3, Vec3, f32) -> bool,
    ) -> impl Iterator<Item = usize> {
        let mut start = 0;
        let runs = self.filled.iter().filter(|_| self.is_current).flat_map(
            move |&([low, high], size, end)| {
                let run = &self.members[std::mem::replace(&mut start, end) as usize..end as usize];
                if wanted(low.midpoint(high), 0.5 * (high - low), size) { run } else { &[] }
            },
        );
        runs.map(|&index| index as usize).chain(0..if self.is_current { 0 } else { count })
    }
}

fn bounds_of<'a>(figures: impl Iterator<Item = &'a Figure>) -> [Vec3; 2] {
    figures.fold([Vec3::MAX, Vec3::MIN], |[low, high], it| {
        [low.min(it.position), high.max(it.position)]
    })
}
