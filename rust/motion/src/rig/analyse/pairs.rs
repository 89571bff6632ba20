//! Finds the plane that a standing model is mirrored in, and the limbs that are paired across it.

use super::tree::Tree;
use super::{extent, least, likeness, mean, thinned};
use glam::{Quat, Vec3};
use std::f32::consts::PI;

/// The joints that are compared, and the planes that are tried round the up.
const SAMPLES: usize = 120;
const PLANES: usize = 90;
/// Models are built along an axis, so one is believed until it is this much more lopsided.
const LOPSIDED: f32 = 0.12;
/// A joint within this share of the model's size of the plane is on it.
const ON_PLANE: f32 = 0.004;
/// A branch this long against a limb's longest is a limb of its own, and not a toe or a finger.
const FORK: f32 = 0.55;
/// The two of a pair are this alike in length, and start this near, in that length.
const TWINS: (f32, f32) = (0.75, 0.25);

/// A model's up, and its mirror plane.
#[derive(Clone, Copy)]
pub(super) struct Mirror {
    pub up: Vec3,
    pub side: Vec3,
    /// The plane's distance from the origin, along `side`.
    pub middle: f32,
}

/// A limb on one side, from the trunk to its tip.
#[derive(Clone)]
pub(super) struct Branch {
    pub path: Vec<usize>,
    pub length: f32,
}

impl Mirror {
    pub fn find(tree: &Tree, up: Vec3) -> Self {
        let all: Vec<Vec3> = tree.used().map(|bone| tree.at(bone)).collect();
        let (probes, centre) = (thinned(&all, SAMPLES), mean(all.iter().copied()));
        let through = |side: Vec3| {
            let (low, high) = extent(all.iter().copied(), side);
            // A model is built about its origin, or failing that about its middle.
            let planes =
                [0.0, centre.dot(side), low.midpoint(high)].map(|middle| Self { up, side, middle });
            least(planes.map(|plane| (plane.lopsidedness(&probes, &all), plane)), |it| it.0)
        };
        let flat = |axis: Vec3| axis.reject_from_normalized(up).try_normalize();
        let first = flat(Vec3::X).unwrap_or_else(|| up.any_orthonormal_vector());
        let axes: Vec<_> = [first, up.cross(first)].into_iter().filter_map(through).collect();
        let around = |from: Vec3, step: f32, steps: i32| {
            least(
                (-steps..=steps)
                    .filter_map(|at| through(Quat::from_axis_angle(up, step * at as f32) * from)),
                |it| it.0,
            )
        };
        let is_exact = axes[0].0 < 0.25 * LOPSIDED;
        let rough =
            if is_exact { None } else { around(first, PI / PLANES as f32, PLANES as i32 / 2) };
        let best = rough
            .and_then(|rough| around(rough.1.side, 0.1 * PI / PLANES as f32, 5))
            .unwrap_or(axes[0]);
        let is_believed =
            |axis: &(f32, Self)| axis.0 < (best.0 + LOPSIDED).min(3.0 * best.0 + 0.25 * LOPSIDED);
        axes.into_iter().find(is_believed).unwrap_or(best).1
    }

    /// 0 for a model that is mirrored in it exactly, and about 1 for one that is not at all.
    pub fn unevenness(&self, tree: &Tree) -> f32 {
        let all: Vec<Vec3> = tree.used().map(|bone| tree.at(bone)).collect();
        self.lopsidedness(&thinned(&all, SAMPLES), &all)
    }

    /// How far the probes' images miss, against how far they lie from the plane.
    fn lopsidedness(&self, probes: &[Vec3], among: &[Vec3]) -> f32 {
        let miss = |probe: &Vec3| {
            let image = self.image(*probe);
            among.iter().map(|point| point.distance_squared(image)).fold(f32::MAX, f32::min).sqrt()
        };
        let spread: f32 = probes.iter().map(|probe| self.aside(*probe).abs()).sum();
        if spread > 0.0 { probes.iter().map(miss).sum::<f32>() / spread } else { f32::MAX }
    }

    pub fn aside(&self, point: Vec3) -> f32 {
        point.dot(self.side) - self.middle
    }

    pub fn image(&self, point: Vec3) -> Vec3 {
        point - self.side * (2.0 * self.aside(point))
    }

    /// Whether a bone and all below it keep to one side.
    pub fn is_one_sided(&self, tree: &Tree, top: usize) -> bool {
        let (low, high) = extent(tree.used_below(top).map(|bone| tree.at(bone)), self.side);
        let (low, high) = (low - self.middle, high - self.middle);
        // A foot may cross the line a little, in a pose that is caught in mid-stride.
        let (near, far) = if high > -low { (low, high) } else { (-high, -low) };
        far > ON_PLANE * tree.size
            && near > -0.5 * far
            && tree
                .used_below(top)
                .filter(|&bone| self.aside(tree.at(bone)).abs() < 0.2 * far)
                .count()
                * 2
                < tree.used_below(top).count()
    }

    /// Every limb of two bones or more that has a twin, in twos.
    pub fn pairs(&self, tree: &Tree) -> Vec<[Branch; 2]> {
        let (mut open, mut branches): (Vec<_>, Vec<Branch>) = (tree.roots().collect(), Vec::new());
        while let Some(top) = open.pop() {
            let branch = self.is_one_sided(tree, top).then(|| Branch::from(tree, top));
            match branch.filter(|branch| !branch.forks(tree)) {
                Some(branch) => branches.extend(Some(branch).filter(|it| it.path.len() > 1)),
                None => open.extend(tree.live_children(top)),
            }
        }
        branches.sort_by_key(|branch| branch.path[0]);
        let mut pairs = Vec::new();
        while let Some(one) = branches.pop() {
            let miss = |other: &Branch, at: usize| {
                self.image(tree.at(other.path[at])).distance(tree.at(one.path[at]))
            };
            let side = |branch: &Branch| {
                self.aside(mean(branch.path.iter().map(|&bone| tree.at(bone)))) > 0.0
            };
            let twins = branches.iter().enumerate().filter(|(_, other)| {
                side(other) != side(&one)
                    && likeness(other.length, one.length) > TWINS.0
                    && miss(other, 0) < TWINS.1 * one.length
            });
            if let Some((index, _)) = least(twins, |(_, other)| miss(other, 0) + miss(other, 1)) {
                pairs.push([branches.remove(index), one]);
            }
        }
        pairs
    }
}

impl Branch {
    pub fn from(tree: &Tree, top: usize) -> Self {
        let path = tree.longest_path(top);
        let last = path[path.len() - 1];
        Self {
            length: tree.length_of(&path) + tree.end_of_flesh(last).distance(tree.at(last)),
            path,
        }
    }

    /// Whether it holds several limbs, which part before they have gone far.
    fn forks(&self, tree: &Tree) -> bool {
        self.path.iter().any(|&bone| {
            let others = tree.live_children(bone).filter(|child| !self.path.contains(child));
            others
                .map(|child| Self::from(tree, child))
                .any(|fork| fork.path.len() > 1 && fork.length > FORK * self.length)
        })
    }

    /// Its lowest point, and the bone that moves that.
    pub fn lowest(&self, tree: &Tree, up: Vec3) -> (usize, Vec3) {
        let points = tree
            .used_below(self.path[0])
            .flat_map(|bone| tree.points(bone).map(move |point| (bone, point)));
        least(points, |(_, point)| point.dot(up)).unwrap_or((self.path[0], tree.at(self.path[0])))
    }

    pub fn is_named(&self, tree: &Tree, stems: &[&str]) -> bool {
        self.path.iter().any(|&bone| tree.is_named(bone, stems))
    }
}
