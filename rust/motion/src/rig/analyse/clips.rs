//! What a model's own clips show: which bones move together, which limbs bear weight, which way a
//! joint bends, and which way the model travels.
//!
//! A rest pose can mislead about all of these, so clips count for more where there are any. Their
//! frames are in the same space as the rest pose.

use super::input::SampledClip;
use super::measure::{extent, mean, median, min_by_cost};
use super::tree::BoneTree;
use crate::Transform;
use crate::rig::BonePoint;
use crate::rig::names::Words;
use glam::Vec3;

struct Tuning {
    /// A bone that drifts this far in its parent's space, in model sizes, is not held by it.
    min_drift: f32,
    /// It follows another bone if it drifts this many times less from that.
    follow_ratio: f32,
    /// The farthest that the other bone may be, in model sizes.
    max_follow_distance: f32,
    /// A limb's end is on the ground within this height of the lowest one, in hip heights.
    contact_height: f32,
    /// A clip is a gait if every foot travels this far, in hip heights.
    min_stride: f32,
    /// A joint shows its bend if it is this far off its limb's line on average, in lengths of that.
    min_bend: f32,
}

const TUNING: Tuning = Tuning {
    min_drift: 0.01,
    follow_ratio: 5.0,
    max_follow_distance: 0.3,
    contact_height: 0.08,
    min_stride: 0.5,
    min_bend: 0.03,
};

const GAIT_NAMES: &[&str] = &["walk", "run", "running", "trot", "gallop", "jog", "sprint"];
const STANDING_NAMES: &[&str] = &["idle", "stand"];

/// A transform for every bone.
type ClipFrame = Vec<Transform>;

/// The two ends of a leg.
pub(super) struct LegEnds {
    pub hip: usize,
    pub foot: BonePoint,
}

/// The clips that have several frames, all of them complete and finite.
fn valid_clips<'a>(tree: &'a BoneTree) -> impl Iterator<Item = &'a SampledClip> {
    let is_valid =
        |frame: &ClipFrame| frame.len() == tree.len() && frame.iter().all(Transform::is_finite);
    let clips = tree.model.clips.iter();
    clips.filter(move |clip| clip.frames.len() > 1 && clip.frames.iter().all(is_valid))
}

fn all_frames<'a>(tree: &'a BoneTree) -> impl Iterator<Item = &'a ClipFrame> {
    valid_clips(tree).flat_map(|clip| &clip.frames)
}

fn clips_named<'a>(tree: &'a BoneTree, stems: &[&str]) -> impl Iterator<Item = &'a SampledClip> {
    valid_clips(tree).filter(|clip| Words::of(&clip.name).has_stem(stems))
}

pub(super) fn has_clip_named(tree: &BoneTree, stems: &[&str]) -> bool {
    clips_named(tree, stems).next().is_some()
}

/// A frame in which the model probably stands still.
pub(super) fn standing_frame<'a>(tree: &'a BoneTree) -> Option<&'a ClipFrame> {
    clips_named(tree, STANDING_NAMES).next()?.frames.first()
}

/// A frame in which it probably faces the way that it goes.
pub(super) fn moving_frame<'a>(tree: &'a BoneTree) -> Option<&'a ClipFrame> {
    clips_named(tree, GAIT_NAMES).next()?.frames.first()
}

/// Where a point of the rest pose is in a frame.
fn posed(tree: &BoneTree, frame: &ClipFrame, point: BonePoint) -> Vec3 {
    frame[point.bone].point(tree.rest(point.bone).local_point(point.position))
}

/// The one of `candidates` that a bone moves with, if it does not move with its parent.
pub(super) fn followed_bone(
    tree: &BoneTree,
    bone: usize,
    candidates: impl Iterator<Item = usize>,
) -> Option<usize> {
    let frames: Vec<&ClipFrame> = all_frames(tree).collect();
    let drift_from = |holder: Option<usize>| mean_drift(tree, &frames, bone, holder);
    let parent_drift = drift_from(tree.parent(bone));
    let leaves_parent = parent_drift > TUNING.min_drift * tree.size;
    if !leaves_parent {
        return None;
    }
    let max_distance = TUNING.max_follow_distance * tree.size;
    let near = candidates.filter(|&other| tree.at(other).distance(tree.at(bone)) < max_distance);
    let best = min_by_cost(near, |&other| drift_from(Some(other)))?;
    (TUNING.follow_ratio * drift_from(Some(best)) < parent_drift).then_some(best)
}

/// How far a bone is from where it would be if it were fixed to `holder`, or with `None`, at rest.
fn mean_drift(tree: &BoneTree, frames: &[&ClipFrame], bone: usize, holder: Option<usize>) -> f32 {
    let position = tree.at(bone);
    let drift = |frame: &ClipFrame| {
        let held = match holder {
            Some(holder) => posed(tree, frame, BonePoint { bone: holder, position }),
            None => position,
        };
        held.distance(frame[bone].position)
    };
    frames.iter().map(|frame| drift(frame)).sum::<f32>() / frames.len().max(1) as f32
}

/// For each limb's end, the fraction of the median gait for which it is as low as the lowest of
/// `supports`. `None` if no clip is named as a gait.
pub(super) fn contact_fractions(
    tree: &BoneTree,
    ends: &[BonePoint],
    supports: &[BonePoint],
    up: Vec3,
    hip_height: f32,
) -> Option<Vec<f32>> {
    let gaits: Vec<&[ClipFrame]> =
        clips_named(tree, GAIT_NAMES).map(|clip| &clip.frames[..]).collect();
    gaits.first()?;
    let is_down = |frame: &ClipFrame, end: BonePoint| {
        let lowest = extent(supports.iter().map(|&end| posed(tree, frame, end)), up).low;
        posed(tree, frame, end).dot(up) < lowest + TUNING.contact_height * hip_height
    };
    let fraction = |clip: &[ClipFrame], end: BonePoint| {
        clip.iter().filter(|frame| is_down(frame, end)).count() as f32 / clip.len() as f32
    };
    let median_fraction = |&end: &BonePoint| median(gaits.iter().map(|clip| fraction(clip, end)));
    Some(ends.iter().map(median_fraction).collect())
}

/// From −1 to 1: whether the gaits among the clips travel against `axis` or along it.
pub(super) fn travel_along(tree: &BoneTree, legs: &[LegEnds], up: Vec3, axis: Vec3) -> f32 {
    let mut sum = 0.0;
    let mut count = 0;
    for vote in valid_clips(tree).filter_map(|clip| clip_travel(tree, &clip.frames, legs, up, axis))
    {
        sum += vote;
        count += 1;
    }
    sum / count.max(1) as f32
}

/// The same for one clip, or `None` if it is not a gait.
///
/// A foot moves back under its hip while it is low, and forward while it is high. So the sign of the
/// area that its path encloses, as seen from the side, gives the direction.
fn clip_travel(
    tree: &BoneTree,
    clip: &[ClipFrame],
    legs: &[LegEnds],
    up: Vec3,
    axis: Vec3,
) -> Option<f32> {
    let mut signed_area = 0.0;
    let mut total_area = 0.0;
    for leg in legs {
        let side_view = |frame: &ClipFrame| {
            let foot = posed(tree, frame, leg.foot);
            Vec3::new((foot - frame[leg.hip].position).dot(axis), foot.dot(up), 0.0)
        };
        let path: Vec<Vec3> = clip.iter().map(side_view).collect();
        let hip_height = (tree.at(leg.hip) - leg.foot.position).dot(up).abs();
        let stride = extent(path.iter().copied(), Vec3::X).length();
        let takes_steps = stride > TUNING.min_stride * hip_height;
        if !takes_steps {
            return None;
        }
        let middle = mean(path.iter().copied());
        for (from, to) in path.iter().zip(path.iter().cycle().skip(1)) {
            let area = (to.x - from.x) * (to.y.midpoint(from.y) - middle.y);
            signed_area += area;
            total_area += area.abs();
        }
    }
    (total_area > 0.0).then(|| signed_area / total_area)
}

/// The direction in which a knee stands off the line from hip to ankle, with the thigh as it is at
/// rest. `None` if the clips hardly bend it.
pub(super) fn bend_direction(
    tree: &BoneTree,
    hip: usize,
    knee: usize,
    ankle: usize,
) -> Option<Vec3> {
    let offset_in = |frame: &ClipFrame| {
        let (line, length) = (frame[ankle].position - frame[hip].position).normalize_and_length();
        let thigh = frame[knee].position - frame[hip].position;
        let offset = thigh.reject_from_normalized(line) / length.max(1e-9);
        tree.rest(hip).rotation * (frame[hip].rotation.conjugate() * offset)
    };
    let offset = mean(all_frames(tree).map(offset_in));
    (offset.length() > TUNING.min_bend).then(|| offset.normalize())
}
