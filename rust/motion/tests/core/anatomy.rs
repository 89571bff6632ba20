//! Finding legs on generated creatures.

use crate::bestiary::{Build, Ending, Generated, recipes};
use crate::figure::{Figure, bone};
use crate::seeded;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::rig::Bone;
use skitter_motion::rig::Rig;
use skitter_motion::rig::analyse::{AnalysisError, Hints, SkinnedModel};

/// The likeliest reading, if it has legs.
fn read(model: &SkinnedModel) -> Result<Rig, AnalysisError> {
    let rig = Rig::readings(model, &Hints::default())?.remove(0).rig;
    if rig.legs.is_empty() { Err(AnalysisError::NoLimbs) } else { Ok(rig) }
}

fn hips(rig: &Rig) -> Vec<usize> {
    let mut hips: Vec<_> = rig.legs.iter().map(|leg| leg.root_bone).collect();
    hips.sort();
    hips
}

fn bare(joints: impl IntoIterator<Item = (Option<usize>, Vec3)>) -> SkinnedModel {
    let bone = |(parent, position)| {
        Bone::new("", parent, Transform { rotation: Quat::IDENTITY, position })
    };
    SkinnedModel::new(joints.into_iter().map(bone).collect())
}

fn radial(legs: usize) -> SkinnedModel {
    let leg = |leg: usize| {
        let out = Quat::from_rotation_y(std::f32::consts::TAU * leg as f32 / legs as f32) * Vec3::X;
        [(0, 0.2, 0.5), (3 * leg + 1, 0.6, 0.8), (3 * leg + 2, 1.0, 0.0)]
            .map(|(parent, out_by, up_by)| (Some(parent), out * out_by + Vec3::Y * up_by))
    };
    bare([(None, Vec3::Y * 0.5)].into_iter().chain((0..legs).flat_map(leg)))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn legs_facing_tips_and_homes_are_found(recipe in recipes()) {
        let creature = Generated::new(&recipe);
        let rig = read(&creature.model)?;
        prop_assert_eq!(hips(&rig), creature.legs.iter().map(|leg| leg.0).collect::<Vec<_>>());
        let turned = |axis: Vec3| recipe.placement.transform_vector3(axis).normalize();
        // Legs that lie flat show no more than a plane, unless the model is level.
        if recipe.build != Build::Flat || turned(Vec3::Y).y > 0.99 {
            prop_assert!(rig.stance.up().dot(turned(Vec3::Y)) > 0.995);
        }
        prop_assert!((rig.stance.rotation * Vec3::NEG_Z).dot(turned(Vec3::Z)) > 0.99);
        prop_assert_eq!(rig.has_legs_under_body, recipe.build == Build::Beast);
        let at = |bone: usize| creature.model.bones[bone].rest.position;
        for leg in &rig.legs {
            let end = creature.legs.iter().find(|made| made.0 == leg.root_bone).unwrap().1;
            let miss = leg.tip.unwrap_or(at(leg.tip_bone)).distance(end) / rig.leg_length;
            let allowed = if recipe.ending == Ending::Toes { 0.12 } else { 0.025 };
            prop_assert!(miss < allowed);
            prop_assert_eq!(leg.foot_bone.is_some(), recipe.ending == Ending::FootUnderRoot);
            let home = leg.home - Vec3::Y * rig.lift;
            let span = rig.stance.point(home).distance(at(leg.root_bone));
            prop_assert!(leg.home.y == 0.0 && (0.3..0.95).contains(&(span / rig.leg_length)));
        }
    }

    #[test]
    fn misleading_names_change_no_leg(recipe in recipes()) {
        let mut creature = Generated::new(&recipe);
        creature.model.bones.iter_mut().for_each(|bone| bone.name = "antenna".into());
        prop_assert_eq!(read(&creature.model)?.legs.len(), creature.legs.len());
    }

    #[test]
    fn any_skeleton_gives_a_finite_answer_or_an_error(
        joints in prop::collection::vec((0..40usize, [-2..3, -2..3, -2..3]), 0..40),
    ) {
        let joints = joints.iter().enumerate().map(|(index, (parent, at))| {
            ((index > 0).then(|| (index - 1).min(*parent)), Vec3::from(at.map(|at| at as f32)))
        });
        if let Ok(rig) = read(&bare(joints)) {
            prop_assert!(rig.stance.is_finite() && rig.legs.iter().all(|leg| leg.home.is_finite()));
        }
    }
}

#[test]
fn legs_set_round_a_body_are_all_found_with_no_mesh() {
    for count in [3, 4, 5, 7, 12, 32] {
        assert_eq!(read(&radial(count)).map(|rig| rig.legs.len()), Ok(count));
    }
}

#[test]
fn a_leg_that_is_held_up_at_rest_is_still_a_leg() {
    let mut model = radial(6);
    let tip = &mut model.bones[6].rest.position;
    *tip = (*tip * 1.3).with_y(0.35);
    assert_eq!(read(&model).map(|rig| rig.legs.len()), Ok(6));
}

#[test]
fn a_biped_stands_on_its_legs_and_not_its_arms() {
    let rig = read(&SkinnedModel::new(Figure::new(0).bones)).unwrap();
    assert_eq!(hips(&rig), [bone("RightUpLeg"), bone("LeftUpLeg")]);
    assert!((rig.stance.rotation * Vec3::NEG_Z).z > 0.99 && rig.legs[0].has_sole, "{rig:?}");
}

#[test]
fn what_cannot_walk_is_refused_with_the_reason() {
    let snake = bare((0..20usize).map(|index| (index.checked_sub(1), Vec3::X * index as f32)));
    assert_eq!(read(&snake).err(), Some(AnalysisError::NoLimbs));
    assert_eq!(read(&radial(2)).err(), Some(AnalysisError::NoStance(2)));
    assert_eq!(read(&radial(110)).err(), Some(AnalysisError::TooManyLegs(110)));
    assert_eq!(read(&radial(700)).err(), Some(AnalysisError::TooLarge));
    assert_eq!(
        read(&bare([(Some(1), Vec3::X), (Some(0), Vec3::Y)])).err(),
        Some(AnalysisError::BadBone(0))
    );
    assert_eq!(read(&bare([(None, Vec3::NAN)])).err(), Some(AnalysisError::BadBone(0)));
}

#[test]
fn a_reared_head_that_looks_back_over_a_snake_is_turned_ahead() {
    let body = (0..20).map(|index| Vec3::Z * (0.1 * index as f32));
    let neck = (1..6).map(|index| Vec3::new(0.0, 0.12 * index as f32, 1.9));
    let head = [Vec3::new(0.0, 0.58, 1.8), Vec3::new(0.0, 0.56, 1.7)];
    let joints = body.chain(neck).chain(head).enumerate();
    let model = bare(joints.map(|(index, at)| (index.checked_sub(1), at)));
    let rig = Rig::readings(&model, &Hints::default()).unwrap().remove(0).rig;
    let gaze = rig.skeleton.at(26) - rig.skeleton.at(24);
    assert!(gaze.normalize().dot(rig.stance.rotation * Vec3::NEG_Z) > 0.9, "{gaze}");
    assert!(rig.skeleton.at(24).y > 0.5);
}
