//! Takes the travel out of a clip, since it is the character's body that moves.

use super::humanoid::Humanoid;
use super::measure::{drift, gap};
use crate::Transform;
use crate::pose::Clip;
use glam::{Quat, Vec3};

/// Gaps between frames are fractions of the movement in the clip's first frame.
struct Tuning {
    /// That movement is at least this in a clip whose end is looked at, in L.
    min_movement: f32,
    /// A loop lacks its last frame if the gap between its ends is within these.
    min_gap: f32,
    max_gap: f32,
    /// A last frame that moves less than this only repeats the one before.
    max_repeat: f32,
}

const TUNING: Tuning = Tuning { min_movement: 0.02, min_gap: 0.5, max_gap: 1.6, max_repeat: 0.1 };

/// Gives a loop its last frame, which is its first again, if it ends one short of that.
///
/// Many are exported so. The FBX importer also drops the last key of some of Mixamo's and holds the
/// one before, which would make a run stumble once in each cycle.
pub(super) fn mend_end(clip: &mut Clip, person: &Humanoid) {
    let joints = person.joints();
    let [first, second, .., before_last, last] = &clip.frames[..] else { return };
    let movement = gap(person, &joints, first, second);
    let is_short =
        (TUNING.min_gap..TUNING.max_gap).contains(&(gap(person, &joints, last, first) / movement));
    // It must be on its way to the first frame, and not past it.
    let is_closing = gap(person, &joints, last, second) > gap(person, &joints, last, first);
    if movement < TUNING.min_movement * person.leg_length() || !is_short || !is_closing {
        return;
    }
    let interval = clip.duration / (clip.frames.len() - 1) as f32;
    if gap(person, &joints, before_last, last) < TUNING.max_repeat * movement {
        clip.frames.pop();
    }
    let count = clip.frames.len() as f32;
    let mut end = clip.frames[0].clone();
    person.shift(&mut end, drift(clip, person) * (count / (count - 1.0)));
    clip.frames.push(end);
    clip.duration = interval * count;
}

/// The clip in place over the origin, on a floor that was at this height, and ending as it begins.
pub(super) fn looped(clip: &Clip, person: &Humanoid, floor: f32) -> Clip {
    let mut clip = clip.clone();
    close_gap(&mut clip, person);
    let hips = clip.frames.iter().map(|frame| person.hips(frame));
    let middle = hips.sum::<Vec3>() / clip.frames.len() as f32;
    for frame in &mut clip.frames {
        person.shift(frame, -middle.with_y(floor));
        person.rest_other_bones(frame);
    }
    clip
}

/// Closes the gap between a clip's ends, which includes its travel, a little in each frame. Each bone's
/// is closed against its carrier, so that none changes its length.
fn close_gap(clip: &mut Clip, person: &Humanoid) {
    let skeleton = &person.rig.skeleton;
    let carrier = |frame: &[Transform], bone: usize| {
        let carrier = skeleton.carrier(bone).filter(|_| bone != person.root());
        carrier.map_or(Transform::IDENTITY, |carrier| frame[carrier])
    };
    let local = |frame: &[Transform], bone: usize| carrier(frame, bone).inverse() * frame[bone];
    let original = clip.frames.clone();
    let intervals = original.len() - 1;
    for &bone in skeleton.subtree(person.root()) {
        let first = local(&original[0], bone);
        let last = local(&original[intervals], bone);
        let rotation_gap = first.rotation * last.rotation.conjugate();
        for (index, frame) in clip.frames.iter_mut().enumerate() {
            let fraction = index as f32 / intervals as f32;
            let mut closed = local(&original[index], bone);
            closed.rotation = Quat::IDENTITY.slerp(rotation_gap, fraction) * closed.rotation;
            closed.position += (first.position - last.position) * fraction;
            frame[bone] = carrier(frame, bone) * closed;
            frame[bone].rotation = frame[bone].rotation.normalize();
        }
    }
}

/// The clip with its hips kept over where they begin, and how far they had gone in each frame.
pub(super) fn in_place(clip: &Clip, person: &Humanoid) -> (Clip, Vec<Vec3>) {
    let mut clip = clip.clone();
    let start = person.hips(&clip.frames[0]);
    let mut path = Vec::new();
    for frame in &mut clip.frames {
        let gone = (person.hips(frame) - start).with_y(0.0);
        person.shift(frame, -gone);
        person.rest_other_bones(frame);
        path.push(gone);
    }
    (clip, path)
}
