//! Finding legs on generated creatures.

use crate::bestiary::{Build, Creature, Ending, recipes};
use crate::figure::{Figure, bone};
use crate::seeded;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::Pose;
use skitter_motion::anatomy::{Anatomy, AnatomyError, Specimen};
use skitter_motion::body_plan::Bone;

fn hips(anatomy: &Anatomy) -> Vec<usize> {
    let mut hips: Vec<_> = anatomy.legs.iter().map(|leg| leg.root_bone).collect();
    hips.sort();
    hips
}

fn bare(joints: impl IntoIterator<Item = (Option<usize>, Vec3)>) -> Specimen {
    let bone = |(parent, position)| Bone {
        name: String::new(),
        parent,
        rest: Pose { rotation: Quat::IDENTITY, position },
    };
    Specimen::new(joints.into_iter().map(bone).collect())
}

fn radial(legs: usize) -> Specimen {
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
        let creature = Creature::new(&recipe);
        let anatomy = Anatomy::of(&creature.specimen)?;
        prop_assert_eq!(hips(&anatomy), creature.legs.iter().map(|leg| leg.0).collect::<Vec<_>>());
        let turned = |axis: Vec3| recipe.placement.transform_vector3(axis).normalize();
        // Legs that lie flat show no more than a plane, unless the model is level.
        if recipe.build != Build::Flat || turned(Vec3::Y).y > 0.99 {
            prop_assert!(anatomy.stance.up().dot(turned(Vec3::Y)) > 0.995);
        }
        prop_assert!((anatomy.stance.rotation * Vec3::NEG_Z).dot(turned(Vec3::Z)) > 0.99);
        prop_assert_eq!(anatomy.is_upright, recipe.build == Build::Beast);
        let at = |bone: usize| creature.specimen.bones[bone].rest.position;
        for leg in &anatomy.legs {
            let end = creature.legs.iter().find(|made| made.0 == leg.root_bone).unwrap().1;
            let miss = leg.tip.unwrap_or(at(leg.tip_bone)).distance(end) / anatomy.leg_length;
            let allowed = if recipe.ending == Ending::Toes { 0.12 } else { 0.025 };
            prop_assert!(miss < allowed);
            prop_assert_eq!(leg.foot_bone.is_some(), recipe.ending == Ending::FootUnderRoot);
            let span = anatomy.stance.point(leg.home).distance(at(leg.root_bone));
            prop_assert!(leg.home.y == 0.0 && (0.3..0.95).contains(&(span / anatomy.leg_length)));
        }
    }

    #[test]
    fn misleading_names_change_no_leg(recipe in recipes()) {
        let mut creature = Creature::new(&recipe);
        creature.specimen.bones.iter_mut().for_each(|bone| bone.name = "antenna".into());
        prop_assert_eq!(Anatomy::of(&creature.specimen)?.legs.len(), creature.legs.len());
    }

    #[test]
    fn any_skeleton_gives_a_finite_answer_or_an_error(
        joints in prop::collection::vec((0..40usize, [-2..3, -2..3, -2..3]), 0..40),
    ) {
        let joints = joints.iter().enumerate().map(|(index, (parent, at))| {
            ((index > 0).then(|| (index - 1).min(*parent)), Vec3::from(at.map(|at| at as f32)))
        });
        if let Ok(anatomy) = Anatomy::of(&bare(joints)) {
            prop_assert!(anatomy.stance.is_finite() && anatomy.legs.iter().all(|leg| leg.home.is_finite()));
        }
    }
}

#[test]
fn legs_set_round_a_body_are_all_found_with_no_mesh() {
    for count in [3, 4, 5, 7, 12, 32] {
        assert_eq!(Anatomy::of(&radial(count)).map(|anatomy| anatomy.legs.len()), Ok(count));
    }
}

#[test]
fn a_leg_that_is_held_up_at_rest_is_still_a_leg() {
    let mut specimen = radial(6);
    let tip = &mut specimen.bones[6].rest.position;
    *tip = (*tip * 1.3).with_y(0.35);
    assert_eq!(Anatomy::of(&specimen).map(|anatomy| anatomy.legs.len()), Ok(6));
}

#[test]
fn a_biped_stands_on_its_legs_and_not_its_arms() {
    let anatomy = Anatomy::of(&Specimen::new(Figure::new(0).skeleton.rest)).unwrap();
    assert_eq!(hips(&anatomy), [bone("RightUpLeg"), bone("LeftUpLeg")]);
    assert!(
        (anatomy.stance.rotation * Vec3::NEG_Z).z > 0.99 && anatomy.legs[0].has_sole,
        "{anatomy:?}"
    );
}

#[test]
fn what_cannot_walk_is_refused_with_the_reason() {
    let snake = bare((0..20usize).map(|index| (index.checked_sub(1), Vec3::X * index as f32)));
    assert_eq!(Anatomy::of(&snake), Err(AnatomyError::NoLimbs));
    assert_eq!(Anatomy::of(&radial(2)), Err(AnatomyError::NoStance(2)));
    assert_eq!(Anatomy::of(&radial(110)), Err(AnatomyError::TooManyLegs(110)));
    assert_eq!(Anatomy::of(&radial(700)), Err(AnatomyError::TooLarge));
    assert_eq!(
        Anatomy::of(&bare([(Some(1), Vec3::X), (Some(0), Vec3::Y)])),
        Err(AnatomyError::BadBone(0))
    );
    assert_eq!(Anatomy::of(&bare([(None, Vec3::NAN)])), Err(AnatomyError::BadBone(0)));
}
