//! Which patches of a map can be reached from which, without a search.

use super::patches::Patches;

/// The island of a patch that has yet to be found.
const UNKNOWN: u32 = u32::MAX;

/// An island is a set of patches that are joined on foot. Leaps lead one way from island to island.
#[derive(Debug)]
pub(super) struct Islands {
    of_patch: Vec<u32>,
    count: usize,
    /// In the order of the islands that they leave.
    crossings: Vec<Crossing>,
}

#[derive(Clone, Copy, Debug)]
struct Crossing {
    from: u32,
    to: u32,
    /// Metres that a creature must be willing to fall.
    fall: f32,
}

/// The patches that can be reached from one.
pub(super) struct Reach<'a> {
    islands: &'a Islands,
    /// For each island.
    is_reached: Vec<bool>,
}

impl Reach<'_> {
    pub fn contains(&self, patch: u32) -> bool {
        self.is_reached[self.islands.of_patch[patch as usize] as usize]
    }
}

impl Islands {
    /// Finds them by flood fill.
    pub fn new(patches: &Patches) -> Self {
        let all = 0..patches.len() as u32;
        let mut of_patch = vec![UNKNOWN; patches.len()];
        let mut count = 0;
        let mut open = Vec::new();
        for first in all.clone() {
            if of_patch[first as usize] != UNKNOWN {
                continue;
            }
            of_patch[first as usize] = count;
            open.push(first);
            while let Some(patch) = open.pop() {
                for edge in patches.edges(patch) {
                    if !edge.is_leap() && of_patch[edge.to as usize] == UNKNOWN {
                        of_patch[edge.to as usize] = count;
                        open.push(edge.to);
                    }
                }
            }
            count += 1;
        }
        let mut crossings = Vec::new();
        for patch in all {
            let from = of_patch[patch as usize];
            for edge in patches.edges(patch).iter().filter(|edge| edge.is_leap()) {
                let to = of_patch[edge.to as usize];
                if to != from {
                    crossings.push(Crossing { from, to, fall: edge.fall });
                }
            }
        }
        crossings.sort_by_key(|crossing| crossing.from);
        Self { of_patch, count: count as usize, crossings }
    }

    /// Whether two patches are on one island.
    pub fn joins(&self, first: u32, second: u32) -> bool {
        self.of_patch[first as usize] == self.of_patch[second as usize]
    }

    /// For a creature that falls at most `max_drop` metres.
    pub fn reach_from(&self, start: u32, max_drop: f32) -> Reach<'_> {
        let mut is_reached = vec![false; self.count];
        let mut open = vec![self.of_patch[start as usize]];
        while let Some(island) = open.pop() {
            if !std::mem::replace(&mut is_reached[island as usize], true) {
                let later =
                    &self.crossings[self.crossings.partition_point(|it| it.from < island)..];
                let leaving = later.iter().take_while(|it| it.from == island);
                open.extend(leaving.filter(|it| it.fall <= max_drop).map(|it| it.to));
            }
        }
        Reach { islands: self, is_reached }
    }
}
