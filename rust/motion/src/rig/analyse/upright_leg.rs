//! Splits a leg that stands under its body into shoulder blade, segments, foot and toe.
//!
//! Skeletons give a leg anything from two bones to a dozen, so the parts are found by their heights
//! and slopes. Lengths are fractions of the height of the hip, unless they say otherwise.

use super::branch::Branch;
use super::chain::LimbChain;
use super::clips;
use super::measure::{extent, max_or_zero, mean};
use super::tree::BoneTree;
use crate::Transform;
use crate::rig::UprightBones;
use glam::Vec3;

struct LegTuning {
    /// A bone that points this far sideways, as a sine, only leads out to the hip.
    lateral_sine: f32,
    /// So does one that is shorter than this.
    min_segment_length: f32,
    /// A second bone that starts as low as an ankle is a shin all the same if it is this long.
    min_shin_length: f32,
    /// A leg whose joints are all this near to its line does not show which way it bends.
    straight_tolerance: f32,
    /// The longest shoulder blade or half pelvis, as a fraction of the leg's length.
    max_girdle_length: f32,
    /// The least that the joint below such a bone bends, in radians.
    min_girdle_bend: f32,
    /// The least that the next joint bends the other way, in radians.
    min_counter_bend: f32,
}

const LEG: LegTuning = LegTuning {
    lateral_sine: 0.7,
    min_segment_length: 0.02,
    min_shin_length: 0.5,

    straight_tolerance: 0.035,
    max_girdle_length: 0.36,
    min_girdle_bend: 0.3,
    min_counter_bend: 0.15,
};

struct FootTuning {
    /// A joint that is lower than this is an ankle.
    ankle_height: f32,
    /// So is one that is lower than this, if the foot lies along the ground from it.
    max_ankle_height: f32,
    /// The sine of the steepest such foot.
    max_slope: f32,
    /// Skin this near to the lowest is the sole.
    sole_thickness: f32,
    /// The tangent of the most that a foot rolls onto its heel.
    heel_roll: f32,
    /// The tangent of the most that it rolls onto its toe.
    toe_roll: f32,
    /// The ball of the foot is lower than this.
    max_ball_height: f32,
    /// It is at least this far ahead of the ankle.
    min_ball_offset: f32,
    /// It is also ahead by at least this fraction of the ankle's height.
    min_ball_offset_of_ankle: f32,
}

const FOOT: FootTuning = FootTuning {
    ankle_height: 0.22,
    max_ankle_height: 0.36,
    max_slope: 0.8,
    sole_thickness: 0.035,
    heel_roll: 0.3,
    toe_roll: 1.7,
    max_ball_height: 0.1,
    min_ball_offset: 0.07,
    min_ball_offset_of_ankle: 0.6,
};

const GIRDLE_NAMES: &[&str] = &["scapula", "clavicle", "pelvis"];

/// The bones of a branch from its hip down, without any that lead sideways or have no length.
pub(super) fn from_hip<'a>(
    tree: &BoneTree,
    branch: &'a Branch,
    up: Vec3,
    side: Vec3,
) -> &'a [usize] {
    let path = &branch.path;
    let floor = branch.lowest(tree, up).position.dot(up);
    let heights = |from: usize| tree.origins(&path[from..]).map(|joint| joint.dot(up) - floor);
    let top = max_or_zero(heights(0));
    let could_be_hip = |&index: &usize| {
        let joints_over_ankle = heights(index).filter(|&height| height > FOOT.ankle_height * top);
        let bone_above = tree.at(path[index]) - tree.at(path[index - 1]);
        let is_lateral = bone_above.dot(side).abs() > LEG.lateral_sine * bone_above.length();
        let is_short = bone_above.length() < LEG.min_segment_length * top;
        let min_joints = if is_short { 1 } else { 2 };
        joints_over_ankle.count() >= min_joints && (is_lateral || is_short)
    };
    let hip = (1..path.len()).rfind(could_be_hip).unwrap_or(0);
    &path[hip..]
}

/// How far a branch stands out to the side, in heights of its hip: at its foot, and at its knee besides.
pub(super) fn splay(tree: &BoneTree, branch: &Branch, up: Vec3, side: Vec3) -> f32 {
    let path = from_hip(tree, branch, up, side);
    let hip = tree.at(path[0]);
    let last = path[path.len() - 1];
    let sole = branch.lowest(tree, up).position;
    let hip_height = (hip - sole).dot(up);
    if hip_height <= 0.0 {
        return f32::MAX;
    }
    let ends_low = (tree.at(last) - sole).dot(up) < FOOT.max_ankle_height * hip_height;
    let foot = if ends_low { tree.at(last) } else { tree.skin_end(last) };
    let off_line = |joint: Vec3| {
        let fraction = ((hip - joint).dot(up) / hip_height).clamp(0.0, 1.0);
        (joint - hip.lerp(foot, fraction)).dot(side).abs()
    };
    ((hip - foot).dot(side).abs() + max_or_zero(tree.origins(path).map(off_line))) / hip_height
}

/// A leg of one bone that stands on its tip.
pub(super) fn strut(chain: &LimbChain) -> UprightBones {
    UprightBones {
        blade: None,
        segments: chain.bones.clone(),
        foot: chain.foot_bone,
        toe: None,
        sole: [chain.tip; 2],
        sole_width: 0.0,
        knee: None,
    }
}

/// `stance` has +Y up and −Z forward. `None` if the leg does not hang down from its hip.
pub(super) fn split(
    tree: &BoneTree,
    branch: &Branch,
    twin: Option<&Branch>,
    stance: &Transform,
    is_foreleg: bool,
) -> Option<UprightBones> {
    let splitter_of = |branch: &Branch| {
        let floor = branch.lowest(tree, stance.up()).position.dot(stance.up());
        LegSplitter { tree, stance, floor, is_foreleg }
    };
    let splitter = splitter_of(branch);
    let path = from_hip(tree, branch, stance.up(), splitter.side());
    // A pose may hide a girdle's zigzag in one leg of a pair.
    let shows_in_twin = twin.is_some_and(|twin| {
        let other = from_hip(tree, twin, stance.up(), splitter.side());
        let has_same_top = twin.path.len() - other.len() == branch.path.len() - path.len();
        has_same_top && path.len() > 2 && splitter_of(twin).starts_with_girdle(other)
    });
    splitter.split(path, shows_in_twin || splitter.starts_with_girdle(path))
}

struct LegSplitter<'a> {
    tree: &'a BoneTree<'a>,
    stance: &'a Transform,
    /// The level of the leg's lowest point, along the stance's up.
    floor: f32,
    is_foreleg: bool,
}

struct SoleOutline {
    back: Vec3,
    front: Vec3,
    width: f32,
}

impl LegSplitter<'_> {
    fn side(&self) -> Vec3 {
        self.stance.rotation * Vec3::X
    }

    /// The height of a bone's origin over the floor.
    fn height(&self, bone: usize) -> f32 {
        self.tree.at(bone).dot(self.stance.up()) - self.floor
    }

    fn split(&self, mut path: &[usize], has_girdle: bool) -> Option<UprightBones> {
        let mut blade = None;
        if has_girdle {
            blade = self.is_foreleg.then_some(path[0]);
            path = &path[1..];
        }
        let (segments, foot_bones) = path.split_at(self.ankle_index(path).unwrap_or(path.len()));
        let hip_height = self.height(segments[0]);
        if hip_height <= 0.0 {
            return None;
        }
        let foot = foot_bones.first().copied();
        let toe = match *foot_bones {
            [foot, toe, ..] if self.is_toe(foot, toe, hip_height) => Some(toe),
            _ => None,
        };
        let sole = self.sole(segments[segments.len() - 1], foot, hip_height);
        let end = foot.map_or(sole.back.midpoint(sole.front), |foot| self.tree.at(foot));
        let is_straight = self.is_straight(segments, end, hip_height);
        Some(UprightBones {
            blade,
            segments: segments.to_vec(),
            foot,
            toe,
            sole: [sole.back, sole.front],
            sole_width: sole.width,
            knee: is_straight.then(|| self.knee_direction(segments[0], foot)),
        })
    }

    /// Which bone of the path is the foot, if any is.
    fn ankle_index(&self, path: &[usize]) -> Option<usize> {
        let tree = self.tree;
        let up = self.stance.up();
        let hip_height = self.height(path[0]);
        // A leg has two segments if it can, and otherwise one.
        let is_strut = path.len() > 1 && self.height(path[1]) < FOOT.ankle_height * hip_height;
        let is_crouched =
            path.len() > 2 && tree.length_of(&path[1..3]) > LEG.min_shin_length * hip_height;
        let first = if is_strut && !is_crouched || path.len() == 2 && tree.is_loose(path[1]) {
            1
        } else {
            2
        };
        (first..path.len()).find(|&index| {
            let bone = path[index];
            let next = path.get(index + 1);
            let end = next.map_or_else(|| tree.skin_end(bone), |&next| tree.at(next));
            let lies_flat = (tree.at(bone) - end).normalize_or_zero().dot(up) < FOOT.max_slope;
            let skin_height = extent(tree.points(bone), up).low - self.floor;
            let has_heel = next.is_some() && skin_height < FOOT.sole_thickness * hip_height;
            tree.is_loose(bone)
                || self.height(bone) < FOOT.ankle_height * hip_height
                || (self.height(bone) < FOOT.max_ankle_height * hip_height
                    && (lies_flat || has_heel))
        })
    }

    /// Whether the first bone is a shoulder blade or half a pelvis. Either is short, and makes a
    /// zigzag with the next two.
    fn starts_with_girdle(&self, path: &[usize]) -> bool {
        let tree = self.tree;
        let joints = self.ankle_index(path).map_or(path, |ankle| &path[..=ankle]);
        let segment = |index: usize| {
            self.stance.rotation.conjugate() * (tree.at(joints[index + 1]) - tree.at(joints[index]))
        };
        if joints.len() < 4 || segment(0).length() > LEG.max_girdle_length * tree.length_of(joints)
        {
            return false;
        }
        let pitch = |index: usize| segment(index).z.atan2(-segment(index).y);
        // Positive where a foreleg's joint points forward, or a hind leg's points back.
        let sign = if self.is_foreleg { 1.0 } else { -1.0 };
        let bend = |index: usize| (pitch(index) - pitch(index - 1)) * sign;
        tree.is_named(joints[0], GIRDLE_NAMES)
            || (bend(1) > LEG.min_girdle_bend && bend(2) < -LEG.min_counter_bend)
    }

    /// A foot that rolls about the ends of its sole keeps all its skin above the ground, so a round
    /// boot has a longer sole than it stands on.
    fn sole(&self, shin: usize, foot: Option<usize>, hip_height: f32) -> SoleOutline {
        let tree = self.tree;
        let points = tree.points_below(foot.unwrap_or(shin));
        let points: Vec<Vec3> = points.map(|point| self.stance.local_point(point)).collect();
        let lowest = extent(points.iter().copied(), Vec3::Y).low;
        let is_on_sole =
            |point: &Vec3| !tree.has_skin || point.y < lowest + FOOT.sole_thickness * hip_height;
        let touching = || points.iter().copied().filter(is_on_sole);
        let across = extent(touching(), Vec3::X);
        let along = extent(touching(), Vec3::Z);
        let mut front = along.low;
        let mut back = along.high;
        if tree.has_skin && foot.is_some() {
            for point in &points {
                front = front.min(point.z + (point.y - lowest) / FOOT.toe_roll);
                back = back.max(point.z - (point.y - lowest) / FOOT.heel_roll);
            }
        }
        // With no skin, a leg that ends near the stance's ground stands on that.
        let keeps_own_level = tree.has_skin || lowest > FOOT.ankle_height * hip_height;
        let level = if keeps_own_level { lowest } else { lowest.min(0.0) };
        let middle = mean(touching()).x.midpoint(across.middle());
        SoleOutline {
            back: self.stance.point(Vec3::new(middle, level, back)),
            front: self.stance.point(Vec3::new(middle, level, front)),
            width: across.length(),
        }
    }

    /// Whether the front of a long foot bends at `toe`, and at no other bone.
    fn is_toe(&self, foot: usize, toe: usize, hip_height: f32) -> bool {
        let tree = self.tree;
        let forward = self.stance.rotation * Vec3::NEG_Z;
        let ball = tree.at(toe);
        let min_offset = (FOOT.min_ball_offset * hip_height)
            .max(FOOT.min_ball_offset_of_ankle * self.height(foot));
        // How far under the ball the rest of the foot's skin sinks, as the foot rolls about that.
        let other_bones = tree.used_below(foot).filter(|&bone| !tree.carries(toe, bone));
        let offsets = other_bones.flat_map(|bone| tree.points(bone)).map(|point| point - ball);
        let rolled_down = forward * FOOT.toe_roll - self.stance.up();
        let depth = extent(offsets, rolled_down).high / rolled_down.length();
        self.height(toe) < FOOT.max_ball_height * hip_height
            && (ball - tree.at(foot)).dot(forward) > min_offset
            && depth < self.height(toe) + 0.5 * FOOT.sole_thickness * hip_height
    }

    /// Whether the joints lie on the line from the hip to `end`, as seen from the side.
    fn is_straight(&self, segments: &[usize], end: Vec3, hip_height: f32) -> bool {
        let hip = self.tree.at(segments[0]);
        self.tree.origins(segments).all(|joint| {
            let off_line = (joint - hip).reject_from(end - hip).reject_from(self.side());
            off_line.length() < LEG.straight_tolerance * hip_height
        })
    }

    /// An animal's elbows point back and its knees forward, unless its clips say otherwise.
    fn knee_direction(&self, hip: usize, foot: Option<usize>) -> Vec3 {
        let tree = self.tree;
        let in_clips =
            foot.and_then(|foot| clips::bend_direction(tree, hip, tree.joint_above(foot)?, foot));
        let usual = if self.is_foreleg { Vec3::Z } else { Vec3::NEG_Z };
        in_clips.unwrap_or(self.stance.rotation * usual)
    }
}
