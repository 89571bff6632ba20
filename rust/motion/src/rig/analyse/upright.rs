//! Cuts a leg that stands under its body into shoulder blade, segments, foot and toe.
//!
//! Shares are of the height of its hip, unless they say otherwise.

use super::pairs::Branch;
use super::tree::Tree;
use super::{clips, extent, mean};
use crate::Pose;
use crate::rig::{MAX_SEGMENTS, UprightBones};
use glam::Vec3;

/// A segment that points this far sideways, as a sine, only leads out to the hip.
const LATERAL: f32 = 0.7;
/// An ankle is this low. So is a joint under the second, if the foot lies along the ground from it.
const ANKLE: (f32, f32) = (0.22, 0.36);
/// The sine of the steepest such foot.
const LYING: f32 = 0.8;
/// Radians that the first two joints zigzag by, where the first bone is a blade or a pelvis, and the
/// most of the leg's length that such a bone has.
const ZIGZAG: (f32, f32, f32) = (0.3, 0.15, 0.36);
/// Skin this near the lowest is the sole.
const SOLE: f32 = 0.035;
/// The tangents of the most that a foot rolls onto its heel, and onto its toe.
const ROLLS: (f32, f32) = (0.3, 1.7);
/// A toe bone is lower than the first of these, and farther ahead of the ankle than the second.
const BALL: (f32, f32) = (0.1, 0.07);
/// The cosine of the most that an upright leg leans, and how far a joint may stand out sideways.
const PLUMB: (f32, f32) = (0.88, 0.17);

/// A leg whose joints are all this near its line does not show which way it bends.
const STRAIGHT: f32 = 0.035;

/// Where the leg proper starts on a branch: after any bones that lead sideways, or nowhere.
pub(super) fn hip_index(tree: &Tree, branch: &Branch, up: Vec3, side: Vec3) -> usize {
    let (path, floor) = (&branch.path, branch.lowest(tree, up).1.dot(up));
    let height = |at: usize| tree.at(path[at]).dot(up) - floor;
    let top = (0..path.len()).map(height).fold(0.0, f32::max);
    let leads_out = |&at: &usize| {
        let span = tree.at(path[at]) - tree.at(path[at - 1]);
        let remains = (at..path.len()).filter(|&at| height(at) > ANKLE.0 * top).count();
        remains >= 2
            && (span.dot(side).abs() > LATERAL * span.length() || span.length() < 0.02 * top)
    };
    (1..path.len()).rfind(leads_out).unwrap_or(0)
}

/// Whether a branch stands under its hip, and bends forward and back, not out to the side.
pub(super) fn is_plumb(tree: &Tree, branch: &Branch, up: Vec3, side: Vec3) -> bool {
    let path = &branch.path[hip_index(tree, branch, up, side)..];
    let (hip, end) = (tree.at(path[0]), tree.at(path[path.len() - 1]));
    let sole = branch.lowest(tree, up).1;
    let drop = (hip - sole).dot(up);
    let foot = if (end - sole).dot(up) < ANKLE.1 * drop {
        end
    } else {
        tree.end_of_flesh(path[path.len() - 1])
    };
    let stands_out = |&bone: &usize| {
        let share = ((hip - tree.at(bone)).dot(up) / drop).clamp(0.0, 1.0);
        (tree.at(bone) - hip.lerp(foot, share)).dot(side).abs() > PLUMB.1 * drop
    };
    let lean = (hip - foot).reject_from_normalized(up);
    // A leg may be caught in mid-stride, so a lean forward or back counts for less.
    let lean = lean.project_onto_normalized(side).lerp(lean, 0.6);
    drop > PLUMB.0 * (lean + up * drop).length() && !path.iter().any(stands_out)
}

/// `frame` has +Y up and −Z forward. `None` if the branch has fewer than two segments.
pub(super) fn cut(
    tree: &Tree,
    branch: &Branch,
    frame: &Pose,
    is_foreleg: bool,
) -> Option<UprightBones> {
    let (up, side) = (frame.up(), frame.rotation * Vec3::X);
    let floor = branch.lowest(tree, up).1.dot(up);
    let mut path = &branch.path[hip_index(tree, branch, up, side)..];
    let mut blade = None;
    if starts_on_trunk(
        tree,
        &path[..ankle_index(tree, path, up, floor).map_or(path.len(), |at| at + 1)],
        frame,
        is_foreleg,
    ) {
        (blade, path) = (is_foreleg.then_some(path[0]), &path[1..]);
    }
    let ankle = ankle_index(tree, path, up, floor);
    let segments = &path[..ankle.unwrap_or(path.len())];
    if !(2..=MAX_SEGMENTS).contains(&segments.len()) {
        return None;
    }
    let (height, foot) = (tree.at(path[0]).dot(up) - floor, ankle.map(|at| path[at]));
    let (sole, sole_width) = sole(tree, segments[segments.len() - 1], foot, frame, height);
    let toe = ankle.and_then(|at| {
        path.get(at + 1).copied().filter(|&toe| is_toe(tree, path[at], toe, frame, floor, height))
    });
    // A beast's elbows point back and its knees forward, unless its clips say otherwise.
    let end = foot.map_or(sole[0].midpoint(sole[1]), |foot| tree.at(foot));
    let off_line = |&bone: &usize| {
        (tree.at(bone) - tree.at(path[0]))
            .reject_from(end - tree.at(path[0]))
            .reject_from(side)
            .length()
    };
    let is_straight = segments.iter().all(|bone| off_line(bone) < STRAIGHT * height);
    let shown =
        || foot.and_then(|foot| clips::bend(tree, [segments[0], tree.joint_above(foot)?, foot]));
    let knee = is_straight.then(|| {
        shown().unwrap_or(frame.rotation * if is_foreleg { Vec3::Z } else { Vec3::NEG_Z })
    });
    Some(UprightBones { blade, segments: segments.to_vec(), foot, toe, sole, sole_width, knee })
}

fn ankle_index(tree: &Tree, path: &[usize], up: Vec3, floor: f32) -> Option<usize> {
    let top = tree.at(path[0]).dot(up) - floor;
    (2..path.len()).find(|&at| {
        let (bone, height) = (path[at], tree.at(path[at]).dot(up) - floor);
        let end = path.get(at + 1).map_or_else(|| tree.end_of_flesh(bone), |&next| tree.at(next));
        let lies = (tree.at(bone) - end).normalize_or_zero().dot(up) < LYING;
        let has_heel = extent(tree.points(bone), up).0 - floor < SOLE * top && at + 1 < path.len();
        tree.is_loose(bone)
            || height < ANKLE.0 * top
            || (height < ANKLE.1 * top && (lies || has_heel))
    })
}

/// Whether the first bone is a shoulder blade or half a pelvis. Either leans against the next.
fn starts_on_trunk(tree: &Tree, joints: &[usize], frame: &Pose, is_foreleg: bool) -> bool {
    let span =
        |at: usize| frame.rotation.conjugate() * (tree.at(joints[at + 1]) - tree.at(joints[at]));
    if joints.len() < 4 || span(0).length() > ZIGZAG.2 * tree.length_of(joints) {
        return false;
    }
    // Positive where the joint points forward, as a knee does.
    let bend = |at: usize| {
        (span(at).z.atan2(-span(at).y) - span(at - 1).z.atan2(-span(at - 1).y))
            * if is_foreleg { 1.0 } else { -1.0 }
    };
    tree.is_named(joints[0], &["scapula", "clavicle", "pelvis"])
        || (bend(1) > ZIGZAG.0 && bend(2) < -ZIGZAG.1)
}

/// The back and the front of the sole, and its width. A foot that rolls about those ends keeps all
/// its skin above the ground, so a round boot has a longer sole than it stands on.
fn sole(
    tree: &Tree,
    shin: usize,
    foot: Option<usize>,
    frame: &Pose,
    height: f32,
) -> ([Vec3; 2], f32) {
    let points: Vec<Vec3> =
        tree.points_below(foot.unwrap_or(shin)).map(|point| frame.local_point(point)).collect();
    let lowest = extent(points.iter().copied(), Vec3::Y).0;
    let touching = || {
        points.iter().copied().filter(|point| !tree.has_skin || point.y < lowest + SOLE * height)
    };
    let [(left, right), (mut front, mut back)] =
        [Vec3::X, Vec3::Z].map(|axis| extent(touching(), axis));
    for point in points.iter().filter(|_| tree.has_skin && foot.is_some()) {
        front = front.min(point.z + (point.y - lowest) / ROLLS.1);
        back = back.max(point.z - (point.y - lowest) / ROLLS.0);
    }
    // With no skin, the ground is the model's own.
    let level = if tree.has_skin || lowest > ANKLE.0 * height { lowest } else { lowest.min(0.0) };
    let middle = mean(touching()).x.midpoint(left.midpoint(right));
    ([back, front].map(|z| frame.point(Vec3::new(middle, level, z))), right - left)
}

/// Whether the front of a long foot bends at this bone, and at no other.
fn is_toe(tree: &Tree, foot: usize, toe: usize, frame: &Pose, floor: f32, height: f32) -> bool {
    let forward = frame.rotation * Vec3::NEG_Z;
    let (ankle, ball) = (tree.at(foot), tree.at(toe));
    let others = tree.used_below(foot).filter(|&bone| !tree.carries(toe, bone));
    // The skin that sinks deepest as the foot rolls about the ball.
    let sinking = forward * ROLLS.1 - frame.up();
    let depth =
        extent(others.flat_map(|bone| tree.points(bone)).map(|point| point - ball), sinking).1
            / sinking.length();
    ball.dot(frame.up()) - floor < BALL.0 * height
        && (ball - ankle).dot(forward)
            > (BALL.1 * height).max(0.6 * (ankle.dot(frame.up()) - floor))
        && depth < ball.dot(frame.up()) - floor + 0.5 * SOLE * height
}
