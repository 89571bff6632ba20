//! What a model's own clips show: which bones move together, bear weight and bend, and which way it goes.

use super::tree::Tree;
use super::{extent, least, mean, median};
use crate::Pose;
use glam::Vec3;

/// A bone that strays this far in its parent's space, in sizes of the model, is not held by it.
const STRAYS: f32 = 0.01;
/// One that it strays this many times less from leads it, if that is within this many sizes.
const LEADS: (f32, f32) = (5.0, 0.3);
/// An end within this share of the hips' height of the lowest one is down.
const DOWN: f32 = 0.08;
/// A clip in which the feet go this far, in heights of the hips, is a gait.
const STEPS: f32 = 0.5;
/// A joint that is this far off its limb's line on average, in lengths of that, shows its bend.
const BENDS: f32 = 0.03;

type Frame = Vec<Pose>;

fn clips<'a>(tree: &'a Tree) -> impl Iterator<Item = &'a Vec<Frame>> + Clone {
    let is_whole = |frame: &Frame| frame.len() == tree.len() && frame.iter().all(Pose::is_finite);
    tree.specimen.clips.iter().filter(move |clip| clip.len() > 1 && clip.iter().all(is_whole))
}

/// Where a point of the rest pose is taken by a bone.
fn moved(tree: &Tree, frame: &Frame, (bone, point): (usize, Vec3)) -> Vec3 {
    frame[bone].point(tree.rest(bone).local_point(point))
}

/// The one of `others` that a bone goes along with, if it does not go with its parent.
pub(super) fn leader(
    tree: &Tree,
    bone: usize,
    others: impl Iterator<Item = usize>,
) -> Option<usize> {
    let frames: Vec<&Frame> = clips(tree).flatten().collect();
    let strays = |from: Option<usize>| {
        let held = |frame: &Frame| {
            from.map_or(tree.at(bone), |from| moved(tree, frame, (from, tree.at(bone))))
        };
        frames.iter().map(|frame| held(frame).distance(frame[bone].position)).sum::<f32>()
            / frames.len().max(1) as f32
    };
    let own = strays(tree.parent(bone));
    let near = others.filter(|&other| {
        own > STRAYS * tree.size && tree.at(other).distance(tree.at(bone)) < LEADS.1 * tree.size
    });
    least(near, |&other| strays(Some(other))).filter(|&other| LEADS.0 * strays(Some(other)) < own)
}

/// For each limb's end, given as a bone and a point: the share of a usual clip for which it is down.
pub(super) fn bearing(
    tree: &Tree,
    ends: &[(usize, Vec3)],
    up: Vec3,
    height: f32,
) -> Option<Vec<f32>> {
    clips(tree).next()?;
    let share = |clip: &Vec<Frame>, end: (usize, Vec3)| {
        let is_down = |frame: &&Frame| {
            let lowest = extent(ends.iter().map(|&end| moved(tree, frame, end)), up).0;
            moved(tree, frame, end).dot(up) < lowest + DOWN * height
        };
        clip.iter().filter(is_down).count() as f32 / clip.len() as f32
    };
    Some(ends.iter().map(|&end| median(clips(tree).map(|clip| share(clip, end)))).collect())
}

/// From −1 to 1: whether the gaits go along `axis`. A foot moves back under its hip while it is low,
/// and forward while it is high. `legs` are hips and ends.
pub(super) fn travel(tree: &Tree, legs: &[(usize, (usize, Vec3))], up: Vec3, axis: Vec3) -> f32 {
    let vote = |clip: &Vec<Frame>| {
        let (mut area, mut whole, mut is_gait) = (0.0, 0.0, true);
        for &(hip, end) in legs {
            let place = |frame: &Frame| {
                let foot = moved(tree, frame, end);
                Vec3::new((foot - frame[hip].position).dot(axis), foot.dot(up), 0.0)
            };
            let path: Vec<Vec3> = clip.iter().map(place).collect();
            let (middle, (rear, front)) =
                (mean(path.iter().copied()), extent(path.iter().copied(), Vec3::X));
            is_gait &= front - rear > STEPS * (tree.at(hip) - end.1).dot(up).abs();
            for (from, to) in path.iter().zip(path.iter().cycle().skip(1)) {
                let swept = (to.x - from.x) * (to.y.midpoint(from.y) - middle.y);
                (area, whole) = (area + swept, whole + swept.abs());
            }
        }
        (is_gait && whole > 0.0).then(|| area / whole)
    };
    let (sum, count) = clips(tree)
        .filter_map(vote)
        .fold((0.0, 0.0), |(sum, count), vote| (sum + vote, count + 1.0));
    sum / f32::max(count, 1.0)
}

/// The way that the middle of three joints stands off the line between the others, as at rest.
pub(super) fn bend(tree: &Tree, [top, middle, end]: [usize; 3]) -> Option<Vec3> {
    let offsets = clips(tree).flatten().map(|frame| {
        let (line, length) = (frame[end].position - frame[top].position).normalize_and_length();
        let offset = (frame[middle].position - frame[top].position).reject_from_normalized(line)
            / length.max(1e-9);
        tree.rest(top).rotation * (frame[top].rotation.conjugate() * offset)
    });
    Some(mean(offsets)).filter(|offset| offset.length() > BENDS).map(Vec3::normalize)
}
