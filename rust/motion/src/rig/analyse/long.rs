//! Finds the spine of a long body, which lies along its own track: a snake's or a centipede's.
//!
//! The skeleton's root may be anywhere along such a body, so a spine may run up the hierarchy and then
//! down it. Spines here are from the head to the tail.

use super::input::{BodyPart, Hints};
use super::measure::{extent, horizontal_direction, mean, median, min_by_cost};
use super::tree::BoneTree;
use crate::Transform;
use crate::base::math::facing;
use crate::rig::{BodyBones, BodyType, Rig, Skeleton};
use glam::{Quat, Vec3};
use std::sync::Arc;

/// Lengths are fractions of the spine's.
struct SnakeTuning {
    /// The fewest bones in the spine of one that has no skin to tell by.
    min_bare_bones: usize,
    /// The longest side branch of such a one.
    max_branch_length: f32,
    /// A front that is this far over the ground is reared, and is carried as it is.
    reared_height: f32,
    /// A span under that is part of the neck if it rises by more than this sine.
    steep_sine: f32,
    /// Degrees. A reared head that faces farther than this from the way that the body lies is turned.
    max_gaze_angle: f32,
    /// The weight of the vote for the half that is named as a head. That for facing +Z has 1.
    head_name_weight: f32,
    /// The weight of the vote for the half with more skin, on the logarithm of the ratio.
    skin_weight: f32,
    /// The radius that a snake with no skin is taken to have.
    bare_radius: f32,
    /// Its facing snaps to an axis of the model that is within this cosine of it.
    snap_cosine: f32,
}

const SNAKE: SnakeTuning = SnakeTuning {
    min_bare_bones: 8,
    max_branch_length: 0.1,
    reared_height: 0.07,
    steep_sine: 0.35,
    max_gaze_angle: 30.0,
    head_name_weight: 3.0,
    skin_weight: 2.0,
    bare_radius: 0.02,
    snap_cosine: 0.97,
};

struct CentipedeTuning {
    /// The fewest legs that it has.
    min_legs: usize,
    /// The fewest bones in its spine.
    min_bones: usize,
    /// The shortest spine, in leg lengths.
    min_length: f32,
    /// Past the last legs, the spine takes in bones that lie within this cosine of straight on.
    extension_cosine: f32,
}

const CENTIPEDE: CentipedeTuning =
    CentipedeTuning { min_legs: 10, min_bones: 4, min_length: 3.5, extension_cosine: 0.97 };

/// The fewest bones that can lie along a track.
const MIN_SPINE_BONES: usize = 3;

/// The rig of a long body with no legs, along this row of bones. Its stance is under its front.
pub(super) fn snake(
    tree: &BoneTree,
    mut spine: Vec<usize>,
    up: Vec3,
    hints: &Hints,
) -> Option<Rig> {
    let length = tree.length_of(&spine);
    if starts_at_tail(tree, &spine, hints) {
        spine.reverse();
    }
    // What lies beyond a head in the first third, such as a tongue, is carried by it.
    if let Some(head) = spine.iter().rposition(|&bone| tree.is_named(bone, &["head"]))
        && head < spine.len() / 3
    {
        spine.drain(..head);
    }
    spine.retain(|&bone| tree.is_used(bone));

    let radius = if tree.has_skin { 0.0 } else { SNAKE.bare_radius * length };
    let belly = |bone: usize| extent(tree.points(bone), up).low - radius;
    let height = |bone: usize| tree.centre(bone).dot(up);
    let lowest = spine.iter().map(|&bone| height(bone)).fold(f32::MAX, f32::min);
    let is_reared = |&&bone: &&usize| height(bone) - lowest > SNAKE.reared_height * length;
    let mut reared = spine.iter().take_while(is_reared).count();
    // The neck starts where the body leaves the ground. A steep span cannot be laid along a track.
    let is_steep = |span: &&[usize]| {
        (tree.at(span[0]) - tree.at(span[1])).normalize_or_zero().dot(up) > SNAKE.steep_sine
    };
    if reared > 0 {
        reared += spine[reared..].windows(2).take_while(is_steep).count();
    }
    let reared = reared.min(spine.len().checked_sub(MIN_SPINE_BONES)?);
    let twisted = facing_ahead(tree, &spine, reared, up).filter(|_| !hints.keeps_rest_pose);
    spine.drain(..reared);
    // Its joints will lie level, so the ground is as far under them as its belly usually is.
    let thickness = median(spine.iter().map(|&bone| tree.at(bone).dot(up) - belly(bone)));
    let head = tree.at(spine[0]);
    let floor = mean(tree.origins(&spine)).dot(up).min(head.dot(up)) - thickness;
    let forward = hints.forward.unwrap_or(head - mean(tree.origins(&spine)));
    let forward = horizontal_direction(forward, up).unwrap_or(up.any_orthonormal_vector());
    let is_near = |axis: &Vec3| axis.dot(forward).abs() > SNAKE.snap_cosine * forward.length();
    let axis = Vec3::AXES.into_iter().find(is_near);
    let rotation = facing(axis.map_or(forward, |axis| forward.project_onto(axis)), up);
    Some(Rig {
        stance: Transform { rotation, position: head + up * (floor - head.dot(up)) },
        build: BodyType::Long,
        body: BodyBones { spine, ..Default::default() },
        ..Rig::bare(Arc::new(twisted.unwrap_or_else(|| tree.skeleton.clone())), rotation)
    })
}

/// The index of the bone of a spine that is the fewest joints from this one.
pub(super) fn place_on(skeleton: &Skeleton, spine: &[usize], bone: usize) -> Option<usize> {
    let depth = |bone: usize| skeleton.ancestry(bone).count();
    let joints_to = |other: usize| {
        let fork = skeleton.common_carrier(&[bone, other]).map_or(0, depth);
        depth(bone) + depth(other) - 2 * fork
    };
    (0..spine.len()).min_by_key(|&place| joints_to(spine[place]))
}

/// The skeleton with a reared front twisted about the vertical, a little at each joint, so that the
/// head faces the way that the body lies. A coiled snake looks back over itself.
///
/// `row` is the whole spine, of which the first `reared` bones are off the ground.
fn facing_ahead(tree: &BoneTree, row: &[usize], reared: usize, up: Vec3) -> Option<Skeleton> {
    let top = min_by_cost(0..reared, |&joint| -tree.at(row[joint]).dot(up))?;
    let gaze = horizontal_direction(tree.skin_end(row[0]) - tree.at(row[top]), up)?;
    let ahead = horizontal_direction(tree.at(row[reared]) - tree.at(row[reared + 1]), up)?;
    let angle = gaze.cross(ahead).dot(up).atan2(gaze.dot(ahead));
    if angle.abs() < SNAKE.max_gaze_angle.to_radians() {
        return None;
    }
    let step = Quat::from_axis_angle(up, angle / (reared - top) as f32);
    let places: Vec<_> = (0..tree.len()).map(|bone| place_on(&tree.skeleton, row, bone)).collect();
    let mut bones = tree.skeleton.bones().to_vec();
    for joint in (top..reared).rev() {
        let pivot = bones[row[joint]].rest.position;
        for (bone, place) in bones.iter_mut().zip(&places) {
            if place.is_some_and(|place| place <= joint) {
                bone.rest.position = pivot + step * (bone.rest.position - pivot);
                bone.rest.rotation = (step * bone.rest.rotation).normalize();
            }
        }
    }
    let loose: Vec<_> = tree.skeleton.loose_bones().collect();
    Skeleton::new(bones).ok()?.with_carriers(&loose).ok()
}

/// The row of bones from one to the other.
fn row(tree: &BoneTree, from: usize, to: usize) -> Option<Vec<usize>> {
    let top = tree.common_carrier(&[from, to])?;
    let ascent = tree.ancestry(from).take_while(|&bone| bone != top);
    Some(ascent.chain(tree.chain(top, to)?).collect())
}

/// The longest row between two of these bones. In a tree, it starts at the farthest bone from any other.
pub(super) fn longest_row(tree: &BoneTree, ends: &[usize]) -> Option<Vec<usize>> {
    let longest_from = |from: usize| {
        let rows = ends.iter().filter_map(|&to| row(tree, from, to));
        // Bones with no skin may lie anywhere, as a root on the ground does.
        let skinned =
            rows.map(|row| row.into_iter().filter(|&it| tree.is_used(it)).collect::<Vec<_>>());
        min_by_cost(skinned, |row| -tree.length_of(row))
    };
    let end = *longest_from(*ends.first()?)?.last()?;
    longest_from(end)
}

/// Whether a skeleton with no skin is little more than this row.
pub(super) fn is_bare_snake(tree: &BoneTree, spine: &[usize]) -> bool {
    let children = spine.iter().flat_map(|&bone| tree.live_children(bone));
    let mut branches = children.filter(|child| !spine.contains(child));
    let max_length = SNAKE.max_branch_length * tree.length_of(spine);
    spine.len() >= SNAKE.min_bare_bones
        && branches.all(|top| tree.length_of(&tree.longest_path(top)) <= max_length)
}

/// Without a hint, the head is at the end that is named for it, has more skin, and points to +Z.
fn starts_at_tail(tree: &BoneTree, spine: &[usize], hints: &Hints) -> bool {
    let toward_start = (tree.at(spine[0]) - tree.at(spine[spine.len() - 1])).normalize_or_zero();
    if let Some(forward) = hints.forward {
        return forward.dot(toward_start) < 0.0;
    }
    let place_of = |part| place_on(&tree.skeleton, spine, hints.bone_of(part)?);
    if let Some(head) = place_of(BodyPart::Head) {
        return 2 * head >= spine.len();
    }
    if let Some(tail) = place_of(BodyPart::Tail) {
        return 2 * tail < spine.len();
    }
    let first_half = &spine[..spine.len() / 2];
    let second_half = &spine[spine.len() - spine.len() / 2..];
    let head_name = |half: &[usize]| -> f32 {
        if tree.is_any_named(half, &["head", "jaw", "neck"]) { 1.0 } else { 0.0 }
    };
    let spine_bone_of = |bone: usize| tree.ancestry(bone).find(|above| spine.contains(above));
    let vertex_count = |half: &[usize]| {
        let is_on_half = |&bone: &usize| spine_bone_of(bone).is_some_and(|it| half.contains(&it));
        tree.used().filter(is_on_half).map(|bone| tree.skin[bone].len() as f32).sum::<f32>()
    };
    let skin_ratio = (vertex_count(first_half) + 1.0) / (vertex_count(second_half) + 1.0);
    let vote = SNAKE.head_name_weight * (head_name(first_half) - head_name(second_half))
        + SNAKE.skin_weight * skin_ratio.ln()
        + toward_start.z;
    vote < 0.0
}

/// The spine, if many legs stand along a row of bones. `hips` are the first bones of the legs. `is_long` is
/// what the user has said, if anything.
pub(super) fn centipede_spine(
    tree: &BoneTree,
    hips: &[usize],
    leg_length: f32,
    forward: Vec3,
    is_long: Option<bool>,
) -> Option<Vec<usize>> {
    let carries_several_legs =
        |&bone: &usize| hips.iter().filter(|&&hip| tree.carries(bone, hip)).count() > 1;
    let mounts: Vec<usize> =
        hips.iter().filter_map(|&hip| tree.ancestry(hip).find(carries_several_legs)).collect();
    let farthest_mount = |direction: Vec3| {
        min_by_cost(mounts.iter().copied(), |&bone| -tree.at(bone).dot(direction))
    };
    let mut spine = row(tree, farthest_mount(forward)?, farthest_mount(-forward)?)?;
    spine.retain(|&bone| tree.is_used(bone) || mounts.contains(&bone));
    // The tail and then the head go on from the last legs.
    for direction in [-forward, forward] {
        while let Some(next) = next_spine_bone(tree, &spine, hips, direction) {
            spine.push(next);
        }
        spine.reverse();
    }
    let is_centipede = hips.len() >= CENTIPEDE.min_legs
        && spine.len() >= CENTIPEDE.min_bones
        && tree.length_of(&spine) > CENTIPEDE.min_length * leg_length;
    (is_long.unwrap_or(is_centipede) && spine.len() >= MIN_SPINE_BONES).then_some(spine)
}

/// A neighbour of the spine's last bone that continues it in this direction, and is on no leg.
fn next_spine_bone(
    tree: &BoneTree,
    spine: &[usize],
    hips: &[usize],
    direction: Vec3,
) -> Option<usize> {
    let last = *spine.last()?;
    let mut neighbours = tree.children(last).iter().copied().chain(tree.carrier(last));
    neighbours.find(|&bone| {
        let cosine = (tree.at(bone) - tree.at(last)).normalize_or_zero().dot(direction);
        cosine > CENTIPEDE.extension_cosine
            && tree.is_used(bone)
            && !spine.contains(&bone)
            && hips.iter().all(|&hip| !tree.carries(hip, bone))
    })
}
