//! Reading guns that are made of boxes, and holding them with a figure that has no fingers.

use crate::figure::Figure;
use crate::seeded;
use glam::{Affine3A, EulerRot, Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::weapon::{Bearer, Changeover, Grasp, Gun};

/// The triangles of a box whose top leans forward by `lean` radians.
fn block(size: [f32; 3], centre: [f32; 3], lean: f32) -> Vec<[Vec3; 3]> {
    let place = Affine3A::from_scale_rotation_translation(
        Vec3::from(size) / 2.0,
        Quat::from_rotation_x(-lean),
        centre.into(),
    );
    let mut triangles = Vec::new();
    for axis in 0..3 {
        let [normal, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
        for face in [normal, -normal] {
            triangles.push([face - u - v, face + u - v, face + u + v]);
            triangles.push([face - u - v, face + u + v, face - u + v]);
        }
    }
    triangles.iter().map(|it| it.map(|corner| place.transform_point3(corner))).collect()
}

/// In metres, with its handle at the origin. It fires along −Z from `barrel` ahead of that.
fn gun(barrel: f32, rake: f32, is_long: bool) -> Vec<[Vec3; 3]> {
    let mut triangles = block([0.03, 0.04, barrel + 0.03], [0.0, 0.06, 0.015 - barrel / 2.0], 0.0);
    triangles.extend(block([0.03, 0.11, 0.045], [0.0; 3], rake));
    triangles.extend(block([0.01, 0.005, 0.06], [0.0, 0.01, -0.05], 0.0));
    triangles.extend(block([0.01, 0.035, 0.005], [0.0, 0.025, -0.078], 0.0));
    if is_long {
        triangles.extend(block([0.025, 0.15, 0.06], [0.0, -0.025, -0.14], -0.2));
        triangles.extend(block([0.035, 0.04, 0.22], [0.0, 0.06, 0.13], 0.0));
        triangles.extend(block([0.04, 0.12, 0.05], [0.0, 0.02, 0.24], 0.0));
    }
    triangles
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_gun_is_read_in_any_space(
        angles in [-3.2f32..3.2, -3.2f32..3.2, -3.2f32..3.2],
        exponent in -3f32..3.0,
        length in 0f32..1.0,
        rake in 0.1f32..0.45,
        is_long: bool,
        has_spare: bool,
    ) {
        let barrel = if is_long { 0.4 + 0.35 * length } else { 0.15 + 0.08 * length };
        let rotation = Quat::from_euler(EulerRot::XYZ, angles[0], angles[1], angles[2]);
        let unit = 10f32.powf(exponent);
        let space = Affine3A::from_scale(Vec3::splat(unit))
            * Affine3A::from_rotation_translation(rotation, angles.into());
        let mut parts = gun(barrel, rake, is_long);
        if has_spare {
            parts.extend(block([0.02, 0.05, 0.03], [0.1, -0.2, -0.3], 0.5));
        }
        let triangles: Vec<_> =
            parts.iter().map(|it| it.map(|corner| space.transform_point3(corner))).collect();
        let read = Gun::read(&triangles, None).unwrap();
        let in_metres = |point: Vec3| space.inverse().transform_point3(point);
        let points = read.points;
        prop_assert!(points.muzzle.rotation.angle_between(rotation) < 0.03);
        let muzzle = Vec3::new(0.0, 0.06, -barrel);
        prop_assert!(in_metres(points.muzzle.position).distance(muzzle) < 0.01);
        prop_assert!(in_metres(points.grip.position).length() < 0.025);
        let ahead = -in_metres(points.foregrip.unwrap().position).z;
        let wanted = if is_long { 0.2..barrel } else { -0.02..0.02 };
        prop_assert!(wanted.contains(&ahead));
        prop_assert!((read.metres_per_unit * unit).ln().abs() < 0.2);
    }

    #[test]
    fn any_triangles_give_a_finite_hold_or_no_gun(
        corners in prop::collection::vec(prop::array::uniform9(prop_oneof![
            9 => -1f32..1.0, 9 => Just(0.0), 1 => prop::num::f32::ANY
        ]), 0..5),
    ) {
        let triangles: Vec<_> =
            corners.iter().map(|it| [0, 3, 6].map(|at| Vec3::from_slice(&it[at..]))).collect();
        if let Some(gun) = Gun::read(&triangles, None) {
            let bearer = Bearer::new(&Figure::new(1).rig, &[], false).unwrap();
            let grasp = Grasp::new(&bearer, Some(&gun), &gun.points, gun.metres_per_unit);
            prop_assert!(grasp.in_hand.is_finite() && grasp.hold.muzzle.is_finite());
        }
    }

    #[test]
    fn a_gun_changes_places_only_with_the_hand_at_its_holster(
        wishes in prop::collection::vec((prop::option::of(0..2usize), 1..70usize), 1..8),
    ) {
        let mut figure = Figure::new(3);
        let bearer = Bearer::new(&figure.rig, &[], false).unwrap();
        let at_holster = [gun(0.6, 0.3, true), gun(0.18, 0.3, false)].map(|triangles| {
            let gun = Gun::read(&triangles, None).unwrap();
            let grasp = Grasp::new(&bearer, Some(&gun), &gun.points, bearer.size());
            let (bone, place) = bearer.holster(&figure.rig, &grasp, false);
            figure.rig.skeleton.rest(bone) * place * grasp.in_hand.inverse()
        });
        let mut changeover = Changeover::default();
        for (wanted, frames) in wishes {
            for _ in 0..frames {
                let before = changeover.in_hand();
                changeover.advance(wanted, 0.5, 1.0 / 60.0);
                figure.rest();
                let visited = changeover.visited().map(|it| at_holster[it]);
                changeover.pose(&bearer, visited, &mut figure.pose);
                if let Some(moved) = before.xor(changeover.in_hand()) {
                    let hand = figure.pose.transform(bearer.hand_bone());
                    prop_assert!(hand.position.distance(at_holster[moved].position) < 1e-3);
                } else {
                    prop_assert_eq!(before, changeover.in_hand());
                }
            }
        }
    }
}
