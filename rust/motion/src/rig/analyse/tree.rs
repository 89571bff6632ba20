//! A model's skeleton, with the skin that each bone moves. Every step of the analysis queries this.

use super::error::{AnalysisError, MAX_BONES};
use super::input::SkinnedModel;
use super::measure::{Ramp, extent, max_or_zero, mean, min_by_cost, subsample};
use super::surface::{Face, Surface};
use crate::rig::{Bone, Skeleton};
use glam::Vec3;

/// A bone is far from its skin at this many times the radius of that.
const STRAY_DISTANCE: f32 = 3.0;
/// Metres. A point that is farther out than this is corrupt.
const MAX_DISTANCE: f32 = 1e9;
/// A model counts as skinned if this many bones have skin. A prop or two on a bare skeleton says
/// nothing about which bones are in use.
const MIN_SKINNED_BONES: usize = 4;
/// The far end of a bone's skin begins at this fraction of the distance to its farthest point.
const SKIN_END_FRACTION: f32 = 0.96;
/// Of a mesh with more triangles, only this many are measured.
const MAX_FACES: usize = 30_000;
/// Of a bone with more vertices, only about this many are kept.
const MAX_POINTS_PER_BONE: usize = 2000;
/// A piece of skin holds less and less as its flatness rises through this.
const SHEET: Ramp = Ramp { from: 0.7, to: 1.0 };
/// Words in the names of bones that only control others.
const CONTROL_NAMES: &[&str] = &["pole", "target", "ctrl", "control", "mch", "org", "ik"];

/// A checked model. It dereferences to its [`Skeleton`].
pub(super) struct BoneTree<'a> {
    pub model: &'a SkinnedModel,
    pub skeleton: Skeleton,
    /// For each bone, the vertices that it moves. All are empty unless it `has_skin`.
    pub skin: Vec<Vec<Vec3>>,
    /// The same for triangles. One that joins bones is shared among them.
    pub faces: Vec<Vec<Face>>,
    /// The sum of each bone's faces.
    pub surfaces: Vec<Surface>,
    /// Of the whole skin.
    pub area: f32,
    pub has_skin: bool,
    /// The diagonal of the model's bounding box.
    pub size: f32,
    is_used: Vec<bool>,
    skin_ends: Vec<Vec3>,
}

impl std::ops::Deref for BoneTree<'_> {
    type Target = Skeleton;

    fn deref(&self) -> &Skeleton {
        &self.skeleton
    }
}

impl<'a> BoneTree<'a> {
    /// Each bone is carried by its parent, until `loose::attach` has been run.
    pub fn new(model: &'a SkinnedModel) -> Result<Self, AnalysisError> {
        let count = model.bones.len();
        if count > MAX_BONES {
            return Err(AnalysisError::TooLarge);
        }
        let is_valid =
            |bone: &Bone| bone.rest.is_finite() && bone.rest.position.length() < MAX_DISTANCE;
        if let Some(bad) = model.bones.iter().position(|bone| !is_valid(bone)) {
            return Err(AnalysisError::BadBone(bad));
        }
        let skeleton = Skeleton::new(model.bones.clone()).map_err(AnalysisError::BadBone)?;

        let mut skin = vec![Vec::new(); count];
        for point in model.skin.points(count) {
            if point.position.length() < MAX_DISTANCE {
                skin[point.bone].push(point.position);
            }
        }
        for points in skin.iter_mut().filter(|points| points.len() > MAX_POINTS_PER_BONE) {
            *points = subsample(points, MAX_POINTS_PER_BONE);
        }
        let has_skin = skin.iter().filter(|points| !points.is_empty()).count() >= MIN_SKINNED_BONES;
        let is_used = if has_skin {
            skin.iter().map(|points| !points.is_empty()).collect()
        } else {
            skin.fill(Vec::new());
            (0..count).map(|bone| !skeleton.words(bone).has_stem(CONTROL_NAMES)).collect()
        };

        let faces = if has_skin { faces_of(model) } else { vec![Vec::new(); count] };
        let surfaces: Vec<Surface> = faces.iter().map(Surface::of).collect();
        let mut tree = Self {
            area: surfaces.iter().map(|surface| surface.area).sum(),
            skin_ends: (0..count).map(|bone| far_end(skeleton.at(bone), &skin[bone])).collect(),
            size: 0.0,
            model,
            skeleton,
            skin,
            faces,
            surfaces,
            has_skin,
            is_used,
        };
        let sides = Vec3::AXES.map(|axis| extent(tree.all_points(), axis).length().max(0.0));
        tree.size = Vec3::from(sides).length();
        Ok(tree)
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&bone| self.carrier(bone).is_none())
    }

    /// Whether a bone moves anything. With no skin, all do but those named as controls.
    pub fn is_used(&self, bone: usize) -> bool {
        self.is_used[bone]
    }

    /// All bones that are in use.
    pub fn used(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&bone| self.is_used(bone))
    }

    /// Those of a bone and all below it that are in use.
    pub fn used_below(&self, bone: usize) -> impl Iterator<Item = usize> + Clone {
        self.subtree(bone).iter().copied().filter(|&bone| self.is_used(bone))
    }

    /// Whether a bone is in use, or leads to one that is.
    pub fn is_live(&self, bone: usize) -> bool {
        self.used_below(bone).next().is_some()
    }

    pub fn live_children(&self, bone: usize) -> impl Iterator<Item = usize> + Clone {
        self.children(bone).iter().copied().filter(|&child| self.is_live(child))
    }

    /// Whether nothing below a bone is in use.
    pub fn is_leaf(&self, bone: usize) -> bool {
        self.live_children(bone).next().is_none()
    }

    /// A bone's skin, or if it has none, its origin.
    pub fn points(&self, bone: usize) -> impl Iterator<Item = Vec3> + Clone {
        let origin = self.skin[bone].is_empty().then(|| self.at(bone));
        self.skin[bone].iter().copied().chain(origin)
    }

    /// The same for the bones in use from here down.
    pub fn points_below(&self, bone: usize) -> impl Iterator<Item = Vec3> + Clone {
        self.used_below(bone).flat_map(|bone| self.points(bone))
    }

    /// The same for all bones in use.
    pub fn all_points(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.used().flat_map(|bone| self.points(bone))
    }

    /// The skin of these bones.
    pub fn skin_of(&self, bones: &[usize]) -> Vec<Vec3> {
        bones.iter().flat_map(|&bone| &self.skin[bone]).copied().collect()
    }

    /// The origins of these bones.
    pub fn origins(&self, bones: &[usize]) -> impl Iterator<Item = Vec3> + Clone {
        bones.iter().map(|&bone| self.at(bone))
    }

    /// Whether a word of a bone's name has one of these stems.
    pub fn is_named(&self, bone: usize, stems: &[&str]) -> bool {
        self.words(bone).has_stem(stems)
    }

    pub fn is_any_named(&self, bones: &[usize], stems: &[&str]) -> bool {
        bones.iter().any(|&bone| self.is_named(bone, stems))
    }

    /// From the bones that are named for the left toward those for the right, if there are both.
    pub fn named_right(&self) -> Option<Vec3> {
        let middle = |side: f32| {
            // Hips and collar bones stay put, however the pose holds the limbs.
            let is_on_side = |bone: usize| self.words(bone).side() == side;
            let is_top = |&bone: &usize| {
                self.is_live(bone) && is_on_side(bone) && !self.parent(bone).is_some_and(is_on_side)
            };
            let tops: Vec<usize> = (0..self.len()).filter(is_top).collect();
            (!tops.is_empty()).then(|| mean(self.origins(&tops)))
        };
        (middle(1.0)? - middle(-1.0)?).try_normalize()
    }

    /// The middle of a bone's skin, or if it has none, its origin.
    pub fn centre(&self, bone: usize) -> Vec3 {
        self.surfaces[bone].centre().unwrap_or_else(|| mean(self.points(bone)))
    }

    /// The same for the far end of its skin.
    pub fn skin_end(&self, bone: usize) -> Vec3 {
        self.skin_ends[bone]
    }

    /// The area of the skin on a bone and on all below it.
    pub fn area_below(&self, bone: usize) -> f32 {
        self.subtree(bone).iter().map(|&bone| self.surfaces[bone].area).sum()
    }

    /// The length of the line through these bones' origins.
    pub fn length_of(&self, path: &[usize]) -> f32 {
        path.windows(2).map(|pair| self.at(pair[0]).distance(self.at(pair[1]))).sum()
    }

    /// The same, continued to the end of the last bone's skin.
    pub fn length_to_skin_end(&self, path: &[usize]) -> f32 {
        let last = path[path.len() - 1];
        self.length_of(path) + self.skin_end(last).distance(self.at(last))
    }

    /// From `top` down its longest branch in use.
    pub fn longest_path(&self, top: usize) -> Vec<usize> {
        let leaves = self.used_below(top).filter(|&bone| self.is_leaf(bone));
        let paths = leaves.filter_map(|leaf| {
            let end = self.carrier(leaf).filter(|_| leaf != top && self.is_stray(leaf));
            self.chain(top, end.unwrap_or(leaf))
        });
        min_by_cost(paths, |path| -self.length_to_skin_end(path)).unwrap_or_else(|| vec![top])
    }

    /// Whether a loose bone lies far from its own skin, so that it is no joint of the limb.
    fn is_stray(&self, bone: usize) -> bool {
        if !self.is_loose(bone) {
            return false;
        }
        let middle = self.centre(bone);
        let radius = max_or_zero(self.points(bone).map(|point| point.distance(middle)));
        radius > 0.0 && self.at(bone).distance(middle) > STRAY_DISTANCE * radius
    }

    /// The centre of mass, with each bone's volume taken from its area. With no skin, it is the mean of
    /// the joints.
    pub fn centre_of_mass(&self) -> Vec3 {
        let mut moment = Vec3::ZERO;
        let mut mass = 0.0;
        for bone in self.used().filter(|_| self.area > 0.0) {
            let surface = &self.surfaces[bone];
            let volume =
                (surface.area / self.area).powf(1.5) * (1.0 - SHEET.at(surface.flatness()));
            moment += self.centre(bone) * volume;
            mass += volume;
        }
        if mass > 0.0 { moment / mass } else { mean(self.used().map(|bone| self.at(bone))) }
    }
}

/// For each bone, its part of each triangle that it owns a corner of.
fn faces_of(model: &SkinnedModel) -> Vec<Vec<Face>> {
    let mut faces: Vec<Vec<Face>> = vec![Vec::new(); model.bones.len()];
    let step = model.skin.triangles.len().div_ceil(MAX_FACES).max(1);
    for corners in model.skin.faces(model.bones.len()).step_by(step) {
        let [a, b, c] = corners.map(|corner| corner.position);
        let (normal, double_area) = (b - a).cross(c - a).normalize_and_length();
        if !double_area.is_normal() || a.length().max(b.length()).max(c.length()) >= MAX_DISTANCE {
            continue;
        }
        let middle = (a + b + c) / 3.0;
        let area = step as f32 * double_area / 2.0;
        if corners.iter().all(|corner| corner.owner() == corners[0].owner()) {
            faces[corners[0].owner()].push(Face { centre: middle, normal, area });
            continue;
        }
        for corner in corners {
            let centre = middle.midpoint(corner.position);
            faces[corner.owner()].push(Face { centre, normal, area: area / 3.0 });
        }
    }
    faces
}

/// The middle of those points that are farthest from `origin`, or with no points, that itself.
fn far_end(origin: Vec3, points: &[Vec3]) -> Vec3 {
    let offsets = points.iter().map(|point| *point - origin);
    let Some(direction) = mean(offsets.clone()).try_normalize() else { return origin };
    let end_start = SKIN_END_FRACTION * extent(offsets.clone(), direction).high;
    origin + mean(offsets.filter(|offset| direction.dot(*offset) >= end_start))
}
