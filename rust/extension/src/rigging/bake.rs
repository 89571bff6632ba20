//! Records a walk as a looping clip.

use super::corrections::Creature;
use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::{children_of, parent_of};
use crate::creature::{BodyAligner, SkitterBody, SpiderLegIK3D};
use glam::Vec3;
use godot::classes::animation::{LoopMode, TrackType};
use godot::classes::{Animation, Engine, ISkeletonModifier3D, Skeleton3D};
use godot::prelude::*;

/// Seconds for the gait to settle, and then the longest loop.
const WARM_UP: f32 = 6.0;
const LONGEST_LOOP: f32 = 12.0;
/// A loop ends where no bone or foot is farther than this from where it began, in L.
const SEAM: f32 = 5e-4;
/// In L/s.
const SPEEDS: std::ops::RangeInclusive<f32> = 0.05..=20.0;

/// One tick: each bone's local pose, and the places in the world that a loop must match.
struct Frame {
    poses: Vec<(Vector3, Quaternion)>,
    points: Vec<Vec3>,
}

pub fn walk(root: &Gd<Node3D>, speed: f32) -> Result<Gd<Animation>, String> {
    let creature = Creature::at(root).filter(|_| root.is_inside_tree());
    let found =
        creature.and_then(|creature| Some((parent_of::<Skeleton3D>(&creature.solver)?, creature)));
    let (mut skeleton, Creature { mut controller, model, .. }) = found.ok_or(
        "it is not in the tree, or lacks a LegGaitController child and a SpiderLegIK3D. Pass the root of a rigged creature.",
    )?;
    let length = controller.bind_mut().get_leg_length();
    if length <= 0.0 {
        return Err(
            "its legs cannot be measured. See the warnings on its LegGaitController.".into()
        );
    } else if !SPEEDS.contains(&(speed / length)) {
        let (least, most) = (SPEEDS.start() * length, SPEEDS.end() * length);
        return Err(format!("the speed is {speed}. Pass {least} to {most} m/s."));
    }

    let rate = Engine::singleton().get_physics_ticks_per_second().clamp(10, 120) as f32;
    let live = controller.bind_mut().begin_rehearsal();
    // The first tick only puts the feet down.
    controller.bind_mut().rehearse(0.0, 0.0);
    let mut frames: Vec<Frame> = Vec::new();
    for tick in 0..((WARM_UP + LONGEST_LOOP) * rate) as usize {
        controller.bind_mut().rehearse(1.0 / rate, speed);
        if tick as f32 >= WARM_UP * rate {
            let mut frame = pose(&mut skeleton);
            frame.points.extend(controller.bind().foot_positions());
            frames.push(frame);
        }
    }
    controller.bind_mut().end_rehearsal(live);
    let path =
        if model == skeleton.clone().upcast() { ".".into() } else { model.get_path_to(&skeleton) };
    Ok(clip(best_loop(&frames, SEAM * length), rate, &skeleton, &path))
}

/// Runs the walking modifiers on the rest pose, and puts the bones back as they were.
fn pose(skeleton: &mut Gd<Skeleton3D>) -> Frame {
    let bones = 0..skeleton.get_bone_count();
    let parts = |skeleton: &Skeleton3D, bone: i32| {
        (skeleton.get_bone_pose_position(bone), skeleton.get_bone_pose_rotation(bone))
    };
    let before: Vec<_> = bones
        .clone()
        .map(|bone| (parts(skeleton, bone), skeleton.get_bone_pose_scale(bone)))
        .collect();
    skeleton.reset_bone_poses();
    for mut aligner in
        children_of::<BodyAligner>(skeleton).into_iter().filter(|aligner| aligner.is_active())
    {
        aligner.bind_mut().process_modification_with_delta(0.0);
    }
    for mut body in children_of::<SkitterBody>(skeleton).into_iter().filter(|body| body.is_active())
    {
        body.bind_mut().process_modification_with_delta(0.0);
    }
    for mut solver in
        children_of::<SpiderLegIK3D>(skeleton).into_iter().filter(|solver| solver.is_active())
    {
        solver.bind_mut().process_modification_with_delta(0.0);
    }
    let frame = Frame {
        poses: bones.clone().map(|bone| parts(skeleton, bone)).collect(),
        points: bones
            .clone()
            .map(|bone| skeleton.to_global(skeleton.get_bone_global_pose(bone).origin).glam())
            .collect(),
    };
    for (bone, ((position, rotation), scale)) in bones.zip(before) {
        skeleton.set_bone_pose_position(bone, position);
        skeleton.set_bone_pose_rotation(bone, rotation);
        skeleton.set_bone_pose_scale(bone, scale);
    }
    frame
}

/// The shortest stretch that ends within `seam` of how it begins, or else comes nearest to that.
/// Steps start on ticks, and a stride seldom lasts a whole number of those, so it may take several.
fn best_loop(frames: &[Frame], seam: f32) -> &[Frame] {
    let gap = |a: &Frame, b: &Frame| {
        a.points.iter().zip(&b.points).map(|(a, b)| a.distance(*b)).fold(seam, f32::max)
    };
    // Two frames in a row, so that speeds match too.
    let miss = |ticks: &[Frame]| {
        gap(&ticks[0], &ticks[ticks.len() - 2]).max(gap(&ticks[1], &ticks[ticks.len() - 1]))
    };
    let stretches = (6..frames.len()).flat_map(|length| frames.windows(length));
    let best = stretches.map(|ticks| (miss(ticks), ticks)).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(frames, |(_, ticks)| &ticks[..ticks.len() - 1])
}

/// `frames` includes the one after the loop's last, which stands for its first again.
fn clip(frames: &[Frame], rate: f32, skeleton: &Gd<Skeleton3D>, path: &NodePath) -> Gd<Animation> {
    let (mut clip, keys) = (Animation::new_gd(), &frames[..frames.len() - 1]);
    clip.set_length(keys.len() as f32 / rate);
    clip.set_step(1.0 / rate);
    clip.set_loop_mode(LoopMode::LINEAR);
    let scale = skeleton.get_motion_scale();
    for bone in 0..skeleton.get_bone_count() {
        let rest = skeleton.get_bone_rest(bone).glam();
        let (_, rotation, position) = rest.to_scale_rotation_translation();
        let poses = || keys.iter().map(|frame| frame.poses[bone as usize]).enumerate();
        let moves =
            poses().any(|(_, pose)| !pose.0.glam().abs_diff_eq(position, 1e-6 * position.length()));
        let turns = poses().any(|(_, pose)| !pose.1.glam().abs_diff_eq(rotation, 1e-6));
        for (kind, is_needed) in [(TrackType::POSITION_3D, moves), (TrackType::ROTATION_3D, turns)]
        {
            if !is_needed {
                continue;
            }
            let track = clip.add_track(kind);
            clip.track_set_path(track, &format!("{path}:{}", skeleton.get_bone_name(bone)));
            for (tick, (position, rotation)) in poses() {
                let value = if kind == TrackType::POSITION_3D {
                    (position / scale).to_variant()
                } else {
                    rotation.normalized().to_variant()
                };
                clip.track_insert_key(track, f64::from(tick as f32 / rate), &value);
            }
        }
    }
    clip
}
