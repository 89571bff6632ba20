//! Records the natural gait as clips, for a person who lacks an idle, a walk or a run.

use super::humanoid::Humanoid;
use crate::pose::Clip;
use crate::world::Plane;
use crate::{Creature, Drive, Part, Transform};
use glam::Vec3;

struct Tuning {
    /// Ticks and frames a second.
    rate: f32,
    /// Seconds for the gait to settle.
    warm_up: f32,
    /// Seconds that are then recorded. They hold two cycles of the slowest walk.
    recording_time: f32,
}

const TUNING: Tuning = Tuning { rate: 60.0, warm_up: 5.0, recording_time: 4.0 };

/// One cycle at `speed` m/s, in place, or at 0 a few seconds of standing. `None` if it cannot walk.
pub(super) fn record(person: &Humanoid, name: &str, speed: f32) -> Option<Clip> {
    let rig = &person.rig;
    let mut creature = Creature::new(rig, Transform::IDENTITY).ok()?;
    let mut pose = creature.rest_pose()?;
    creature.drive(Drive { velocity: Vec3::NEG_Z * speed, turn_rate: 0.0 });
    let mut frames = Vec::new();
    for tick in 0..((TUNING.warm_up + TUNING.recording_time) * TUNING.rate) as usize {
        creature.tick(1.0 / TUNING.rate, &mut Plane(Transform::IDENTITY), |_step| {});
        if tick as f32 >= TUNING.warm_up * TUNING.rate {
            pose.reset();
            creature.pose(1.0, Part::Whole, &mut pose);
            frames.push((0..rig.skeleton.len()).map(|bone| pose.transform(bone)).collect());
        }
    }
    if speed > 0.0 {
        frames = one_cycle(&frames, person)?.to_vec();
    }
    let clip =
        Clip { name: name.into(), duration: (frames.len() - 1) as f32 / TUNING.rate, frames };
    clip.is_usable(rig.skeleton.len()).then_some(clip)
}

/// From one frame in which the left foot passes the right to the next.
fn one_cycle<'a>(frames: &'a [Vec<Transform>], person: &Humanoid) -> Option<&'a [Vec<Transform>]> {
    let [left, right] = person.legs.each_ref().map(|leg| leg.joints[2]);
    let is_left_ahead =
        |index: usize| frames[index][left].position.z < frames[index][right].position.z;
    let mut passes = (1..frames.len()).filter(|&it| is_left_ahead(it) && !is_left_ahead(it - 1));
    Some(&frames[passes.next()?..=passes.next()?])
}
