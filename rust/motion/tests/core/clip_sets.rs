//! Retargeting and sorting, between people of random builds, bone axes and rest poses.

use glam::{Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::clip_set::{Candidate, ClipSet, Humanoid, Retargeter, Stated};
use skitter_motion::pose::Clip;
use skitter_motion::{Bone, Rig, SkinnedModel, Transform};

#[derive(Clone, Copy, Debug)]
struct Build {
    /// In metres.
    thigh: f32,
    shin: f32,
    /// How far the arms hang below a T pose, in radians.
    droop: f32,
    /// Seeds the bones' axes.
    roll: f32,
    /// Units of the skeleton in a metre.
    units: f32,
}

fn builds() -> impl Strategy<Value = Build> {
    let units = prop_oneof![Just(1.0), Just(100.0)];
    (0.3..0.5f32, 0.3..0.5f32, 0.0..1.0f32, 0.0..100.0f32, units)
        .prop_map(|(thigh, shin, droop, roll, units)| Build { thigh, shin, droop, roll, units })
}

/// It faces +Z.
fn person(build: Build) -> Humanoid {
    const ANKLE_HEIGHT: f32 = 0.08;
    let mut bones: Vec<Bone> = Vec::new();
    let mut add = |name: String, parent: Option<usize>, position: Vec3| {
        let seed = build.roll + bones.len() as f32;
        let rotation =
            Quat::from_scaled_axis(Vec3::new(seed.sin(), seed.cos(), (1.7 * seed).sin()));
        bones.push(Bone::new(
            name,
            parent,
            Transform { rotation, position: position * build.units },
        ));
        Some(bones.len() - 1)
    };
    let hip_height = ANKLE_HEIGHT + build.shin + build.thigh;
    let above_hips = |height: f32| Vec3::Y * (hip_height + height);
    let hips = add("Hips".into(), None, above_hips(0.05));
    let spine = add("Spine".into(), hips, above_hips(0.2));
    let chest = add("Chest".into(), spine, above_hips(0.4));
    let neck = add("Neck".into(), chest, above_hips(0.58));
    add("Head".into(), neck, above_hips(0.68));
    for (side, x) in [("Left", 1.0), ("Right", -1.0)] {
        let shoulder = above_hips(0.52) + Vec3::X * 0.18 * x;
        let along = Vec3::new(x * build.droop.cos(), -build.droop.sin(), 0.0);
        let arm = add(format!("{side}Arm"), chest, shoulder);
        let forearm = add(format!("{side}ForeArm"), arm, shoulder + along * 0.28);
        add(format!("{side}Hand"), forearm, shoulder + along * 0.54);
        let at = |y: f32, z: f32| Vec3::new(0.1 * x, y, z);
        let thigh = add(format!("{side}UpLeg"), hips, at(hip_height, 0.0));
        let shin = add(format!("{side}Leg"), thigh, at(ANKLE_HEIGHT + build.shin, 0.02));
        let foot = add(format!("{side}Foot"), shin, at(ANKLE_HEIGHT, 0.0));
        add(format!("{side}Toe"), foot, at(0.02, 0.13));
    }
    let rig = Rig::standing(&SkinnedModel::new(bones), Quat::IDENTITY, true);
    Humanoid::new(&rig, Vec3::ZERO, build.units.recip()).expect("it is a humanoid")
}

fn joint(person: &Humanoid, frame: &[Transform], name: &str) -> Vec3 {
    let bones = person.rig.skeleton.bones();
    frame[bones.iter().position(|bone| bone.name == name).unwrap()].position
}

/// How far the lower of the left ankle and toe is over its height at rest.
fn clearance(person: &Humanoid, frame: &[Transform]) -> f32 {
    let rest: Vec<_> = person.rig.skeleton.bones().iter().map(|bone| bone.rest).collect();
    let rise = |name: &str| joint(person, frame, name).y - joint(person, &rest, name).y;
    rise("LeftFoot").min(rise("LeftToe"))
}

/// The idle, the walk and the run of the natural gait.
fn natural_clips(person: &Humanoid) -> Vec<Clip> {
    let set = ClipSet::new(&[], &Stated::default(), person);
    let gaits = set.standing.headings[0].gaits.iter();
    std::iter::once(&set.standing.idle).chain(gaits).map(|it| it.clip.clone()).collect()
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn a_retargeted_clip_keeps_lengths_directions_and_the_floor(from in builds(), to in builds()) {
        let source = person(from);
        let target = person(to);
        let skeleton = &target.rig.skeleton;
        for clip in natural_clips(&source) {
            let retargeted = Retargeter::new(&source, &target).clip(&clip);
            let scale = target.leg_length() / source.leg_length();
            for (theirs, own) in clip.frames.iter().zip(&retargeted.frames) {
                for bone in 1..skeleton.len() {
                    let parent = skeleton.parent(bone).unwrap();
                    let length = own[bone].position.distance(own[parent].position);
                    prop_assert!((length - skeleton.at(bone).distance(skeleton.at(parent))).abs() < 1e-3);
                }
                for [top, end] in [["LeftArm", "LeftForeArm"], ["RightForeArm", "RightHand"], ["Chest", "Neck"]] {
                    let wanted = joint(&source, theirs, end) - joint(&source, theirs, top);
                    let found = joint(&target, own, end) - joint(&target, own, top);
                    prop_assert!(wanted.angle_between(found) < 0.01, "{top}");
                }
                let wanted = scale * clearance(&source, theirs);
                let found = clearance(&target, own);
                prop_assert!((found - wanted).abs() < 0.015, "{}: {found} for {wanted}", clip.name);
            }
        }
    }

    #[test]
    fn clips_are_sorted_by_motion_whatever_their_order(from in builds(), to in builds(), first in 0..4usize) {
        let source = person(from);
        let target = person(to);
        let mut clips = natural_clips(&source);
        let mut backward = clips[1].clone();
        backward.frames.reverse();
        clips.push(backward);
        for (clip, name) in clips.iter_mut().zip(["p", "q", "r", "s"]) {
            clip.name = name.into();
        }
        clips.rotate_left(first);
        let retargeter = Retargeter::new(&source, &target);
        let candidate = |clip: &Clip| Candidate::new(retargeter.clip(clip), &target, false).unwrap();
        let candidates: Vec<_> = clips.iter().map(candidate).collect();
        let set = ClipSet::new(&candidates, &Stated::default(), &target);

        prop_assert_eq!(&set.standing.idle.clip.name, "p");
        let headings = &set.standing.headings;
        let names: Vec<Vec<&str>> =
            headings.iter().map(|it| it.gaits.iter().map(|gait| gait.clip.name.as_str()).collect()).collect();
        prop_assert_eq!(names, [vec!["q", "r"], vec!["s"]]);
        prop_assert!(headings[1].direction.z > 0.99);
        prop_assert!(set.loops().all(|it| it.clip.is_usable(target.rig.skeleton.len())));
    }
}
