//! Finds the plane that a model is mirrored in.
//!
//! It needs no up and no names. Any two bones that are alike propose the plane between them, and the
//! plane that pairs the most bones wins. A bone with no match adds nothing, however far off it is, so
//! a lifted leg or a turned head does not pull the plane aside.

use super::measure::{Penalty, extent, mean, min_by_cost, similarity};
use super::tree::BoneTree;
use glam::Vec3;

/// Lengths are in model sizes.
struct Tuning {
    /// The most bones that are compared.
    max_bones: usize,
    /// The most planes that they propose.
    max_planes: usize,
    /// Two bones propose one if their areas and their lengths are within this ratio.
    min_similarity: f32,
    /// They must be this far apart.
    min_separation: f32,
    /// Planes whose normals are within this cosine, and that are within `min_separation`, are one.
    same_plane_cosine: f32,
    /// A bone whose image misses another by this much counts for half.
    tolerance: f32,
    /// What a bone that lies on the plane counts for. All of a flat model lies on a wrong one. A bone
    /// counts the same if its image is at another depth in the tree, as a foreleg's is on a hind leg.
    midline_weight: f32,
    /// Added for a plane that is vertical.
    vertical_bonus: f32,
    /// Added for one whose normal is the model's X or the skeleton's, as by glTF's convention.
    convention_bonus: f32,
    /// Added for one that separates the bones that are named for left and right.
    name_bonus: f32,
    /// Added by how far the mean of all vertices is from it. A face puts that on one plane of a round body.
    detail_bonus: Penalty,
    /// A bonus goes by a cosine to this power.
    bonus_exponent: i32,
    /// Models are built along an axis, so one within this cosine of the best plane is preferred.
    snap_cosine: f32,
    /// That axis must score this fraction of the best.
    snap_fraction: f32,
    /// A bone is on the plane within this distance.
    midline_distance: f32,
    /// So is one that is within this fraction of its own width, as the trunk of a lopsided pose is.
    midline_width: f32,
    /// The least fraction of a limb that is on its own side. Its first bone may start on the plane.
    min_own_side: f32,
    /// The most that is on the other, as a foot may be in mid-stride.
    max_other_side: f32,
}

const TUNING: Tuning = Tuning {
    max_bones: 128,
    max_planes: 48,
    min_similarity: 0.8,
    min_separation: 0.004,
    same_plane_cosine: 0.9995,
    tolerance: 0.02,
    midline_weight: 0.6,
    vertical_bonus: 0.04,
    convention_bonus: 0.02,
    name_bonus: 0.12,
    detail_bonus: Penalty { from: 0.01, to: 0.0, cost: 0.04 },
    bonus_exponent: 8,
    snap_cosine: 0.95,
    snap_fraction: 0.8,
    midline_distance: 0.004,
    midline_width: 0.2,
    min_own_side: 0.55,
    max_other_side: 0.15,
};

#[derive(Clone, Copy)]
pub(super) struct MirrorPlane {
    /// Its unit normal.
    pub side: Vec3,
    /// Its distance from the origin, along that.
    pub offset: f32,
}

/// What is compared of a bone.
#[derive(Clone, Copy)]
struct Landmark {
    origin: Vec3,
    centre: Vec3,
    area: f32,
    /// The number of bones above it.
    depth: usize,
    /// Its part in a mean over all bones. A face or a hand has many, and must not outvote the trunk.
    weight: f32,
}

impl MirrorPlane {
    pub fn find(tree: &BoneTree) -> Self {
        let landmarks = landmarks(tree);
        let up = tree.model.unit_ups()[0];
        let detail = mean(tree.all_points());
        let skeleton_x = tree.model.skeleton_axes * Vec3::X;
        let named = tree.named_right().unwrap_or_default();
        let score = |plane: &Self| {
            let agreement = |cosine: f32| cosine.powi(TUNING.bonus_exponent);
            plane.fit(&landmarks, tree.size).score
                + TUNING.vertical_bonus * agreement(1.0 - plane.side.dot(up).powi(2))
                + TUNING.convention_bonus
                    * agreement(plane.side.x).max(agreement(plane.side.dot(skeleton_x)))
                + TUNING.detail_bonus.at(plane.signed_distance(detail).abs() / tree.size)
                + TUNING.name_bonus * agreement(plane.side.dot(named))
        };
        let proposed = proposed_planes(&landmarks, tree.size);
        let best_of = |planes: &[Self]| min_by_cost(planes.iter().copied(), |plane| -score(plane));
        let centre = mean(landmarks.iter().map(|landmark| landmark.origin));
        let through = |side: Vec3, point: Vec3| Self { side, offset: side.dot(point) };
        let on_axes = Vec3::AXES.map(|axis| [through(axis, Vec3::ZERO), through(axis, centre)]);
        let fallback = through(Vec3::X, centre);
        let best = best_of(&[on_axes.as_flattened(), &proposed].concat()).unwrap_or(fallback);

        let near_axis =
            Vec3::AXES.into_iter().find(|it| it.dot(best.side).abs() > TUNING.snap_cosine);
        let Some(axis) = near_axis else { return best };
        let on_plane = centre - best.side * best.signed_distance(centre);
        let snapped = best_of(&[through(axis, Vec3::ZERO), through(axis, on_plane)]);
        snapped.filter(|plane| score(plane) > TUNING.snap_fraction * score(&best)).unwrap_or(best)
    }

    /// 1 for a model that is mirrored in it exactly, down to 0.
    pub fn symmetry(&self, tree: &BoneTree) -> f32 {
        self.fit(&landmarks(tree), tree.size).symmetry
    }

    fn fit(&self, landmarks: &[Landmark], size: f32) -> Fit {
        let mut fit = Fit { score: 0.0, symmetry: 0.0 };
        let tolerance_squared = (TUNING.tolerance * size).powi(2).max(f32::MIN_POSITIVE);
        for (index, landmark) in landmarks.iter().enumerate() {
            let origin = self.image(landmark.origin);
            let centre = self.image(landmark.centre);
            let mut best = Fit { score: 0.0, symmetry: 0.0 };
            for (other_index, other) in landmarks.iter().enumerate() {
                let miss =
                    origin.distance_squared(other.origin) + centre.distance_squared(other.centre);
                let closeness = 1.0 / (1.0 + 0.5 * miss / tolerance_squared);
                let is_twin = other_index != index && other.depth == landmark.depth;
                let weight = if is_twin { 1.0 } else { TUNING.midline_weight };
                if closeness > best.symmetry {
                    best = Fit { score: closeness * weight, symmetry: closeness };
                }
            }
            fit.score += best.score * landmark.weight;
            fit.symmetry += best.symmetry * landmark.weight;
        }
        fit
    }

    pub fn signed_distance(&self, point: Vec3) -> f32 {
        point.dot(self.side) - self.offset
    }

    pub fn image(&self, point: Vec3) -> Vec3 {
        point - self.side * (2.0 * self.signed_distance(point))
    }

    /// 1 or −1 for the side that a bone's skin is on, or 0 if that lies across the plane.
    pub fn side_of_bone(&self, tree: &BoneTree, bone: usize) -> f32 {
        let distance = self.signed_distance(tree.centre(bone));
        let width = extent(tree.points(bone), self.side).length();
        let least = (TUNING.midline_distance * tree.size).max(TUNING.midline_width * width);
        if distance.abs() > least { distance.signum() } else { 0.0 }
    }

    /// The same for a bone and all below it. `None` if they are on both sides, or are a part of the
    /// trunk with a limb on it.
    pub fn side_of(&self, tree: &BoneTree, top: usize) -> Option<f32> {
        let mut total = 0.0;
        let mut left = 0.0;
        let mut right = 0.0;
        for bone in tree.used_below(top) {
            let weight = if tree.area > 0.0 { tree.surfaces[bone].area } else { 1.0 };
            let side = self.side_of_bone(tree, bone);
            total += weight;
            left += weight * (-side).max(0.0);
            right += weight * side.max(0.0);
        }
        if left + right == 0.0 {
            return Some(0.0);
        }
        let is_one_sided = left.max(right) >= TUNING.min_own_side * total
            && left.min(right) <= TUNING.max_other_side * left.max(right);
        is_one_sided.then_some(1f32.copysign(right - left))
    }
}

/// Means over the bones, from 0 to 1.
struct Fit {
    /// In this, bones on the plane count for less than pairs do.
    score: f32,
    symmetry: f32,
}

/// Those of the largest bones in use, the largest first.
fn landmarks(tree: &BoneTree) -> Vec<Landmark> {
    let landmark = |bone: usize| Landmark {
        origin: tree.at(bone),
        centre: tree.centre(bone),
        area: tree.surfaces[bone].area,
        depth: tree.ancestry(bone).count(),
        weight: if tree.area > 0.0 { tree.surfaces[bone].area.sqrt() } else { 1.0 },
    };
    let mut landmarks: Vec<Landmark> = tree.used().map(landmark).collect();
    landmarks.sort_by(|a, b| b.area.total_cmp(&a.area));
    landmarks.truncate(TUNING.max_bones);
    let total: f32 = landmarks.iter().map(|landmark| landmark.weight).sum();
    for landmark in &mut landmarks {
        landmark.weight /= total;
    }
    landmarks
}

/// The planes between the origins of bones that are alike.
fn proposed_planes(landmarks: &[Landmark], size: f32) -> Vec<MirrorPlane> {
    let min_separation = TUNING.min_separation * size;
    let are_alike = |a: f32, b: f32| a == b || similarity(a, b) > TUNING.min_similarity;
    let length = |landmark: &Landmark| landmark.origin.distance(landmark.centre);
    let mut planes: Vec<MirrorPlane> = Vec::new();
    for (index, first) in landmarks.iter().enumerate() {
        for second in &landmarks[..index] {
            let (side, separation) = (first.origin - second.origin).normalize_and_length();
            if separation <= min_separation
                || !are_alike(first.area, second.area)
                || !are_alike(length(first), length(second))
            {
                continue;
            }
            let middle = first.origin.midpoint(second.origin);
            let is_same = |plane: &MirrorPlane| {
                plane.side.dot(side).abs() > TUNING.same_plane_cosine
                    && plane.signed_distance(middle).abs() < min_separation
            };
            if !planes.iter().any(is_same) {
                planes.push(MirrorPlane { side, offset: side.dot(middle) });
            }
            if planes.len() == TUNING.max_planes {
                return planes;
            }
        }
    }
    planes
}
