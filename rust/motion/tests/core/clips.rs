//! Footfalls are learnt from any clip, and a cut between clips is smoothed.

use crate::figure::{Figure, bone};
use glam::{Quat, Vec3};
use skitter_motion::pose::{Inertia, Transition};
use skitter_motion::solve::grounding::Footfalls;
use skitter_motion::{Pose, Transform};
use std::f32::consts::PI;

/// The share of a stride for which a foot is down.
const DUTY: f32 = 0.6;

/// A clip of `strides` strides in a second, which travels at `velocity`. It starts at `start` strides.
fn learn(seed: u32, velocity: Vec3, strides: f32, start: f32) -> Footfalls {
    let rig = Figure::new(seed).rig;
    let ground = rig.ground(&rig.ankles(Vec3::ZERO), Vec3::ZERO).unwrap();
    Footfalls::learn(&ground, &Transform::IDENTITY, 1.0, |time| {
        let mut pose = Pose::new(&rig.skeleton);
        for (foot, lag) in [("RightFoot", 0.0), ("LeftFoot", 0.5)] {
            let phase = (start + time * strides + lag).fract();
            let swing = ((phase - DUTY) / (1.0 - DUTY)).max(0.0);
            let ahead = if phase < DUTY { 0.5 - phase / DUTY } else { swing - 0.5 };
            let lift = 0.1 * velocity.length().min(1.0) * (PI * swing).sin();
            pose.translate(bone(foot), velocity * (ahead * DUTY / strides) + Vec3::Y * lift);
        }
        pose
    })
}

#[test]
fn a_clips_velocity_and_stances_are_learnt_at_any_heading_and_start() {
    for seed in 0..24 {
        let strides = 1 + seed as usize % 3;
        let speed = (0.7 + 0.02 * seed as f32) * strides as f32;
        let velocity = Quat::from_rotation_y(seed as f32) * Vec3::Z * speed;
        let start = (seed as f32 * 0.37).fract();
        let clip = learn(seed, velocity, strides as f32, start);
        assert!(clip.velocity.distance(velocity) < 0.03 * speed, "{seed}: {}", clip.velocity);
        assert_eq!(clip.stride_count(), strides, "{seed}");
        for phase in -4..4 {
            let fraction = clip.fraction_at(f64::from(phase));
            let in_stride = (start + fraction * strides as f32).fract();
            assert!((in_stride - 0.5 * DUTY).abs() < 0.04, "{seed}: mid-stance is at {in_stride}");
            let between = f64::from(phase) + 0.3;
            let back = clip.phase_at(clip.fraction_at(between));
            assert!((back - between.rem_euclid(strides as f64)).abs() < 1e-3, "{seed}");
        }
    }
}

#[test]
fn a_clip_that_stands_does_not_travel() {
    let clip = learn(1, Vec3::ZERO, 1.0, 0.0);
    assert!(clip.stands && !clip.travels());
}

#[test]
fn a_cut_has_no_jump_and_ends_on_the_new_clip_at_any_frame_rate() {
    for (seed, rate) in (0..30).zip([30.0, 60.0, 144.0].into_iter().cycle()) {
        let axis = |turn: f32| Vec3::new(turn.sin(), turn.cos(), (1.7 * turn).sin()).normalize();
        let old = |time: f32| Quat::from_axis_angle(axis(seed as f32), 2.0 * time);
        let new = |time: f32| Quat::from_axis_angle(axis(seed as f32 + 2.0), 1.5 - time);
        let mut transition = Transition::default();
        let mut bone = Inertia::<Quat>::default();
        let mut last = old(0.0);
        let cut = rate as usize / 2;
        for frame in 0..3 * cut {
            let time = frame as f32 / rate;
            let clip = if frame < cut { old(time) } else { new(time) };
            transition.advance(frame == cut, 0.3, 1.0 / rate);
            let shown = bone.follow(clip, &transition).unwrap_or(clip);
            let speed = shown.angle_between(last) * rate;
            assert!(speed < 20.0, "{seed}: {speed} rad/s in frame {frame}");
            assert!(time < 1.0 || shown == clip, "{seed}: it has not arrived");
            last = shown;
        }
    }
}
