//! Records a walk as a looping clip.
//!
//! The creature walks on a level floor that is not in the scene, and is posed in every tick. The
//! clip is the stretch of that recording whose end best matches its start.

use super::corrections::RiggedCreature;
use crate::bridge::bones;
use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::{children_of, parent_of};
use crate::bridge::shared_skeleton::SharedSkeleton;
use crate::bridge::turn::finish_run;
use crate::creature::{BodyAligner, SkitterBody, SpiderLegIK3D};
use glam::Vec3;
use godot::classes::animation::{LoopMode, TrackType};
use godot::classes::{Animation, Engine, ISkeletonModifier3D, Skeleton3D};
use godot::prelude::*;

struct Tuning {
    /// Seconds for the gait to settle.
    warm_up: f32,
    /// Seconds that are then recorded, and so the longest loop.
    recording_time: f32,
    /// A loop ends where no bone or foot is farther than this from where it began, in L.
    loop_tolerance: f32,
    /// The fewest ticks in a stretch that is tried as a loop.
    min_stretch: usize,
    /// The slowest walk, in L/s.
    min_speed: f32,
    /// The fastest walk, in L/s.
    max_speed: f32,
    /// The fewest keys in a second.
    min_rate: i32,
    /// The most keys in a second.
    max_rate: i32,
}

const TUNING: Tuning = Tuning {
    warm_up: 6.0,
    recording_time: 12.0,
    loop_tolerance: 5e-4,
    min_stretch: 6,
    min_speed: 0.05,
    max_speed: 20.0,
    min_rate: 10,
    max_rate: 120,
};

/// A bone that stays this near its rest pose, relatively, gets no track.
const REST_EPSILON: f32 = 1e-6;

const NOT_A_CREATURE: &str = "it is not in the tree, or lacks a LegGaitController child and a SpiderLegIK3D. Pass the root of a rigged creature.";

/// A bone's local pose in one tick.
#[derive(Clone, Copy)]
struct BoneKey {
    position: Vector3,
    rotation: Quaternion,
}

struct RecordedTick {
    bones: Vec<BoneKey>,
    /// The positions of the bones and the feet in the world, which a loop must match.
    points: Vec<Vec3>,
}

/// Records the creature at `root` walking straight ahead at `speed`, in m/s, or says why it cannot.
pub fn walk(root: &Gd<Node3D>, speed: f32) -> Result<Gd<Animation>, String> {
    let RiggedCreature { mut controller, solver, model, .. } =
        RiggedCreature::at(root).filter(|_| root.is_inside_tree()).ok_or(NOT_A_CREATURE)?;
    let mut skeleton = parent_of::<Skeleton3D>(&solver).ok_or(NOT_A_CREATURE)?;
    let leg_length = controller.bind_mut().get_leg_length();
    if leg_length <= 0.0 {
        return Err(
            "its legs cannot be measured. See the warnings on its LegGaitController.".into()
        );
    }
    if !(TUNING.min_speed..=TUNING.max_speed).contains(&(speed / leg_length)) {
        let least = TUNING.min_speed * leg_length;
        let most = TUNING.max_speed * leg_length;
        return Err(format!("the speed is {speed}. Pass {least} to {most} m/s."));
    }

    let physics_rate = Engine::singleton().get_physics_ticks_per_second();
    let rate = physics_rate.clamp(TUNING.min_rate, TUNING.max_rate) as f32;
    let live = controller.bind_mut().begin_rehearsal();
    // The first tick only puts the feet down.
    controller.bind_mut().rehearse(0.0, 0.0);
    let mut recording = Vec::new();
    for tick in 0..((TUNING.warm_up + TUNING.recording_time) * rate) as usize {
        controller.bind_mut().rehearse(1.0 / rate, speed);
        if tick as f32 >= TUNING.warm_up * rate {
            let mut recorded = record_pose(&mut skeleton);
            recorded.points.extend(controller.bind().foot_positions());
            recording.push(recorded);
        }
    }
    controller.bind_mut().end_rehearsal(live);
    let path =
        if model == skeleton.clone().upcast() { ".".into() } else { model.get_path_to(&skeleton) };
    let ticks = best_loop(&recording, TUNING.loop_tolerance * leg_length);
    Ok(build_clip(ticks, rate, &skeleton, &path))
}

/// Runs the walking modifiers on the rest pose, and puts the bones back as they were.
fn record_pose(skeleton: &mut Gd<Skeleton3D>) -> RecordedTick {
    let before = bones::read_all(skeleton);
    skeleton.reset_bone_poses();
    for mut aligner in children_of::<BodyAligner>(skeleton) {
        if aligner.is_active() {
            aligner.bind_mut().process_modification_with_delta(0.0);
        }
    }
    for mut body in children_of::<SkitterBody>(skeleton) {
        if body.is_active() {
            body.bind_mut().process_modification_with_delta(0.0);
        }
    }
    for mut solver in children_of::<SpiderLegIK3D>(skeleton) {
        if solver.is_active() {
            solver.bind_mut().process_modification_with_delta(0.0);
        }
    }
    finish_run(skeleton);
    let rig = SharedSkeleton::of(skeleton).rig();
    let pose = bones::present_pose(skeleton, &rig.skeleton);
    let into_world = skeleton.get_global_transform().glam();
    let point = |bone: usize| into_world.transform_point3(pose.transform(bone).position);
    let locals = bones::read_all(skeleton);
    let keys =
        locals.iter().map(|bone| BoneKey { position: bone.position, rotation: bone.rotation });
    let recorded = RecordedTick {
        bones: keys.collect(),
        points: (0..rig.skeleton.len()).map(point).collect(),
    };
    bones::write_all(skeleton, &before);
    recorded
}

/// The shortest stretch that ends within `tolerance` of how it begins, or else comes nearest to that.
/// Steps start on ticks, and a stride seldom lasts a whole number of those, so it may take several.
fn best_loop(recording: &[RecordedTick], tolerance: f32) -> &[RecordedTick] {
    // All distances within the tolerance count the same, so that the first such stretch wins.
    let distance = |a: &RecordedTick, b: &RecordedTick| {
        a.points.iter().zip(&b.points).map(|(a, b)| a.distance(*b)).fold(tolerance, f32::max)
    };
    // Two ticks in a row are compared, so that speeds match too.
    let mismatch = |ticks: &[RecordedTick]| {
        let last = ticks.len() - 1;
        distance(&ticks[0], &ticks[last - 1]).max(distance(&ticks[1], &ticks[last]))
    };
    let lengths = TUNING.min_stretch..recording.len();
    let stretches = lengths.flat_map(|length| recording.windows(length));
    let scored = stretches.map(|ticks| (mismatch(ticks), ticks));
    let best = scored.min_by(|(a, _), (b, _)| a.total_cmp(b));
    best.map_or(recording, |(_, ticks)| &ticks[..ticks.len() - 1])
}

/// `ticks` includes the one after the loop's last, which stands for its first again.
fn build_clip(
    ticks: &[RecordedTick],
    rate: f32,
    skeleton: &Gd<Skeleton3D>,
    path: &NodePath,
) -> Gd<Animation> {
    let ticks = &ticks[..ticks.len() - 1];
    let mut clip = Animation::new_gd();
    clip.set_length(ticks.len() as f32 / rate);
    clip.set_step(1.0 / rate);
    clip.set_loop_mode(LoopMode::LINEAR);
    let motion_scale = skeleton.get_motion_scale();
    for bone in 0..skeleton.get_bone_count() {
        let rest = skeleton.get_bone_rest(bone).glam();
        let (_, rest_rotation, rest_position) = rest.to_scale_rotation_translation();
        let keys = || ticks.iter().map(|tick| tick.bones[bone as usize]);
        let track_path = format!("{path}:{}", skeleton.get_bone_name(bone));
        let position_epsilon = REST_EPSILON * rest_position.length();
        if keys().any(|key| !key.position.glam().abs_diff_eq(rest_position, position_epsilon)) {
            let values = keys().map(|key| (key.position / motion_scale).to_variant());
            add_track(&mut clip, TrackType::POSITION_3D, &track_path, rate, values);
        }
        if keys().any(|key| !key.rotation.glam().abs_diff_eq(rest_rotation, REST_EPSILON)) {
            let values = keys().map(|key| key.rotation.normalized().to_variant());
            add_track(&mut clip, TrackType::ROTATION_3D, &track_path, rate, values);
        }
    }
    clip
}

/// Adds a track with `rate` keys in a second.
fn add_track(
    clip: &mut Gd<Animation>,
    kind: TrackType,
    path: &str,
    rate: f32,
    values: impl Iterator<Item = Variant>,
) {
    let track = clip.add_track(kind);
    clip.track_set_path(track, path);
    for (tick, value) in values.enumerate() {
        clip.track_insert_key(track, f64::from(tick as f32 / rate), &value);
    }
}
