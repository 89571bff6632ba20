//! What a clip does, judged from its hips, its head and its feet alone.

use super::humanoid::{HumanLeg, Humanoid};
use crate::Transform;
use crate::pose::Clip;
use glam::Vec3;

/// Lengths are in L.
struct Tuning {
    /// A clip loops if its joints end this near to where they began, about its hips.
    loop_gap: f32,
    /// The gap may be wider by this many frames' movement.
    loop_gap_frames: f32,
    /// The floor is the height that the lower foot is under for this fraction of the time.
    floor_fraction: f32,
    /// A sole is down while it is this near to its own lowest.
    contact_height: f32,
    /// A cartoon run barely touches the ground, so it is also down for its lowest this fraction of the time.
    min_contact_fraction: f32,
    /// In a walk, each foot is down for over this fraction of the time.
    min_walk_duty: f32,
    /// The two feet's lowest heights differ by at most this in a gait that is in place.
    max_limp: f32,
    /// Hips that end this far from where they began carry the clip's travel.
    min_drift: f32,
    /// In a gait, the hips keep this near to a steady path.
    max_surge: f32,
    /// Each foot of a gait goes at least this far to and fro.
    min_step: f32,
    /// The feet take turns if their movements correlate by less than this.
    max_foot_correlation: f32,
    /// The slowest gait, in L/s.
    min_speed: f32,
    /// A sole that is down agrees with the gait's velocity if it is within this fraction of it.
    speed_tolerance: f32,
    /// The fraction of those that must agree.
    min_agreement: f32,
    /// The feet of a clip that stands move less than this.
    max_shuffle: f32,
    /// The cosine of the most that an upright trunk leans.
    upright_cosine: f32,
    /// Hands are spread as in a T pose if they are farther apart than this fraction of their span.
    spread_hands: f32,
    /// One whose head is lower than this fraction of its height at rest is lying down.
    lying_height: f32,
}

const TUNING: Tuning = Tuning {
    loop_gap: 0.08,
    loop_gap_frames: 1.0,
    floor_fraction: 0.1,
    contact_height: 0.04,
    min_contact_fraction: 0.2,
    min_walk_duty: 0.5,
    max_limp: 0.08,
    min_drift: 0.3,
    max_surge: 0.2,
    min_step: 0.2,
    max_foot_correlation: 0.0,
    min_speed: 0.3,
    speed_tolerance: 0.6,
    min_agreement: 0.5,
    max_shuffle: 0.12,
    upright_cosine: 0.4,
    spread_hands: 0.8,
    lying_height: 0.5,
};

/// What a clip does. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipMotion {
    /// Whether it ends in the pose that it begins in.
    pub loops: bool,
    /// The velocity at which it walks or runs, whether it does so in place or not.
    pub gait: Option<Vec3>,
    /// Whether each foot is down for as long as in a walk.
    pub has_long_steps: bool,
    /// Whether both feet stay where they are.
    pub stands: bool,
    /// Whether the trunk is upright all through.
    pub is_upright: bool,
    /// Whether the arms are held out, as in a rest pose.
    pub has_spread_arms: bool,
    /// Whether it ends on the ground.
    pub ends_lying: bool,
    /// Whether the hips end somewhere else than they begin.
    pub drifts: bool,
    /// The height of what its feet stand on.
    pub floor: f32,
    /// The mean height of the hips over that, as a fraction of their height over straight legs.
    pub height: f32,
    /// The mean speed of the hands and the head about the hips, in L/s.
    pub activity: f32,
}

impl ClipMotion {
    /// `clip` must be usable with the person's skeleton, and in body space.
    pub fn of(clip: &Clip, person: &Humanoid) -> Self {
        let length = person.leg_length();
        let frames = &clip.frames;
        let last = &frames[frames.len() - 1];
        let lower_foot = |frame: &Vec<Transform>| {
            person.legs[0].clearance(frame).min(person.legs[1].clearance(frame))
        };
        let floor = quantile(frames.iter().map(lower_foot).collect(), TUNING.floor_fraction);
        let hip_height = mean(frames.iter().map(|frame| person.hips(frame).y)) - floor;
        let is_upright = |frame: &Vec<Transform>| {
            let trunk = frame[person.head()].position - person.hips(frame);
            trunk.normalize_or_zero().y > TUNING.upright_cosine
        };
        let stays = |bone: usize| {
            let moved = |frame: &Vec<Transform>| frame[bone].position - frames[0][bone].position;
            frames.iter().all(|frame| moved(frame).length() < TUNING.max_shuffle * length)
        };
        let span = |frame: &[Transform]| {
            frame[person.arms[0].joints[2]]
                .position
                .distance(frame[person.arms[1].joints[2]].position)
        };
        let [left_hand, right_hand] = person.hands();
        let upper = [left_hand, right_hand, person.head()];
        let fidgets = frames.windows(2).map(|pair| gap(person, &upper, &pair[0], &pair[1]));
        let standing_head = person.t_pose[person.head()].position.y;
        Self {
            loops: loops(clip, person),
            gait: gait_velocity(clip, person),
            has_long_steps: duty_factor(clip, person) > TUNING.min_walk_duty,
            stands: person.legs.iter().all(|leg| stays(leg.joints[2])),
            is_upright: frames.iter().all(is_upright),
            has_spread_arms: span(last) > TUNING.spread_hands * span(&person.t_pose),
            ends_lying: !is_upright(last)
                || last[person.head()].position.y < TUNING.lying_height * standing_head,
            drifts: drift(clip, person).length() > TUNING.min_drift * length,
            floor,
            height: hip_height / person.hip_height(),
            activity: fidgets.sum::<f32>() / (clip.duration * length),
        }
    }
}

/// How far the hips go over the ground, from the first frame to the last.
pub(super) fn drift(clip: &Clip, person: &Humanoid) -> Vec3 {
    (person.hips(&clip.frames[clip.frames.len() - 1]) - person.hips(&clip.frames[0])).with_y(0.0)
}

/// The farthest that any of these bones is from one frame to another, about the hips.
pub(super) fn gap(person: &Humanoid, bones: &[usize], from: &[Transform], to: &[Transform]) -> f32 {
    let carried = (person.hips(to) - person.hips(from)).with_y(0.0);
    let moved = |&bone: &usize| (to[bone].position - from[bone].position - carried).length();
    bones.iter().map(moved).fold(0.0, f32::max)
}

fn loops(clip: &Clip, person: &Humanoid) -> bool {
    let joints = person.joints();
    let frames = &clip.frames;
    let last = frames.len() - 1;
    let first_step = gap(person, &joints, &frames[0], &frames[1]);
    let last_step = gap(person, &joints, &frames[last - 1], &frames[last]);
    let allowed =
        TUNING.loop_gap * person.leg_length() + TUNING.loop_gap_frames * first_step.max(last_step);
    gap(person, &joints, &frames[0], &frames[last]) < allowed
}

/// The mean fraction of the time for which a foot is down.
fn duty_factor(clip: &Clip, person: &Humanoid) -> f32 {
    let duty = |leg: &HumanLeg| {
        let heights: Vec<f32> = clip.frames.iter().map(|frame| leg.clearance(frame)).collect();
        let down = quantile(heights.clone(), 0.0) + TUNING.contact_height * person.leg_length();
        mean(heights.iter().map(|&height| f32::from(height < down)))
    };
    mean(person.legs.iter().map(duty))
}

/// The velocity of a clip whose feet take turns to carry it steadily one way.
fn gait_velocity(clip: &Clip, person: &Humanoid) -> Option<Vec3> {
    let length = person.leg_length();
    let drift = drift(clip, person);
    let intervals = (clip.frames.len() - 1) as f32;
    let carried = |index: usize| drift * (index as f32 / intervals);
    let start = person.hips(&clip.frames[0]);
    let surge = |(index, frame): (usize, &Vec<Transform>)| {
        (person.hips(frame) - start - carried(index)).with_y(0.0).length()
    };
    if clip.frames.iter().enumerate().map(surge).fold(0.0, f32::max) > TUNING.max_surge * length {
        return None;
    }

    let mut ground_velocities = Vec::new();
    let mut lowest = [0.0; 2];
    for (leg, lowest) in person.legs.iter().zip(&mut lowest) {
        let heights: Vec<f32> = clip.frames.iter().map(|frame| leg.clearance(frame)).collect();
        *lowest = quantile(heights.clone(), 0.0);
        let down = quantile(heights, TUNING.min_contact_fraction)
            .max(*lowest + TUNING.contact_height * length);
        for pair in clip.frames.windows(2) {
            for (from, to) in leg.sole(&pair[0]).into_iter().zip(leg.sole(&pair[1])) {
                if from.y.max(to.y) <= down {
                    let moved = (to - from).with_y(0.0) - carried(1);
                    ground_velocities.push(-moved * (intervals / clip.duration));
                }
            }
        }
    }
    let is_carried = drift.length() > TUNING.min_drift * length;
    let velocity =
        if is_carried { drift / clip.duration } else { agreed_velocity(&ground_velocities)? };

    let direction = velocity.try_normalize()?;
    let [left, right] = person.legs.each_ref().map(|leg| {
        let along = |(index, frame): (usize, &Vec<Transform>)| {
            (frame[leg.joints[2]].position - carried(index)).dot(direction)
        };
        let places: Vec<f32> = clip.frames.iter().enumerate().map(along).collect();
        let middle = mean(places.iter().copied());
        places.into_iter().map(|place| place - middle).collect::<Vec<_>>()
    });
    let steps = |places: &Vec<f32>| {
        quantile(places.clone(), 1.0) - quantile(places.clone(), 0.0) > TUNING.min_step * length
    };
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let correlation = dot(&left, &right) / (dot(&left, &left) * dot(&right, &right)).sqrt();
    let is_gait = velocity.length() > TUNING.min_speed * length
        && steps(&left)
        && steps(&right)
        && correlation < TUNING.max_foot_correlation
        && (is_carried || (lowest[0] - lowest[1]).abs() < TUNING.max_limp * length);
    is_gait.then_some(velocity)
}

/// Their median, if most are near to that.
fn agreed_velocity(velocities: &[Vec3]) -> Option<Vec3> {
    let median = |axis: usize| quantile(velocities.iter().map(|it| it[axis]).collect(), 0.5);
    let usual = Vec3::new(median(0), 0.0, median(2));
    let agrees = |it: &&Vec3| it.distance(usual) < TUNING.speed_tolerance * usual.length();
    let count = velocities.iter().filter(agrees).count() as f32;
    let is_most = count > TUNING.min_agreement * velocities.len() as f32;
    is_most.then_some(usual)
}

/// The value that this fraction of them lie below, or 0 if there are none.
fn quantile(mut values: Vec<f32>, fraction: f32) -> f32 {
    values.sort_by(f32::total_cmp);
    let index = (fraction * values.len().saturating_sub(1) as f32).round() as usize;
    values.get(index).copied().unwrap_or(0.0)
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1) as f32;
    values.sum::<f32>() / count
}
