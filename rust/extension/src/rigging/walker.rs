//! Builds a crawler round a model.

use super::edit::Edit;
use super::specimen::Study;
use crate::convert::{ToEngine, ToGlam, invert};
use crate::crawling::SurfaceCrawler3D;
use crate::node_ref::descendants_of;
use crate::walking::{BodyAligner, LegGaitController, SpiderLegIK3D, StepTargetRay};
use glam::{Affine3A, Quat, Vec3};
use godot::prelude::*;
use skitter_motion::anatomy::FoundLeg;
use skitter_motion::gait::GaitSettings;

/// In L. Legs under a body lift less than sprawling ones, and have to take longer strides.
const UPRIGHT_STEP: (f32, f32) = (0.7, 0.12);

/// The edit that rigs `model`, and the crawler that it ends up in.
pub fn rig(model: &Gd<Node3D>) -> Result<(Edit, Gd<SurfaceCrawler3D>), String> {
    if !descendants_of::<SpiderLegIK3D>(model).is_empty() {
        return Err(
            "it has a SpiderLegIK3D already. Remove that and its creature's other nodes first."
                .into(),
        );
    }
    let study = Study::of(model)?;
    let (Study { anatomy, skeleton, placement, .. }, node) =
        (&study, model.clone().upcast::<Node>());
    let mut crawler = SurfaceCrawler3D::new_alloc();
    let name = if model.get_name().is_empty() { "Model".into() } else { model.get_name() };
    crawler.set_name(&format!("{name}Walker"));
    // It faces as the model did, and stands upright if it was only the model's insides that leaned.
    let facing = placement.pose.rotation * anatomy.stance.rotation;
    let up = if (facing * Vec3::Y).y > 0.999 { Vec3::Y } else { placement.pose.up() };
    let rotation = (Quat::from_rotation_arc((facing * Vec3::Y).normalize(), up.normalize())
        * facing)
        .normalize();
    crawler.set_transform(
        Affine3A::from_rotation_translation(rotation, placement.pose.position).engine(),
    );

    // On the usual wide curve, tall legs could not reach the ground in a corner.
    let height =
        anatomy.legs.iter().map(|leg| study.hip(leg).y).sum::<f32>() / anatomy.legs.len() as f32;
    if height > 0.5 * anatomy.leg_length {
        crawler.set("corner_radius", &(1.25 * height).to_variant());
    }

    let mut controller = LegGaitController::new_alloc().upcast::<Node>();
    controller.set_name("LegGaitController");
    // A leg swings like a pendulum, so longer ones take their time, but a stop must not drag on.
    let duration =
        (GaitSettings::default().step_duration * anatomy.leg_length.sqrt()).clamp(0.06, 0.33);
    controller.set("step_duration", &((duration * 100.0).round() / 100.0).to_variant());
    if anatomy.is_upright {
        controller.set("step_length", &UPRIGHT_STEP.0.to_variant());
        controller.set("step_height", &UPRIGHT_STEP.1.to_variant());
    }
    let mut solver = SpiderLegIK3D::new_alloc().upcast::<Node>();
    solver.set_name("SpiderLegIK3D");
    solver.set("leg_count", &(anatomy.legs.len() as i32).to_variant());
    let depth =
        std::iter::successors(Some(skeleton.clone().upcast::<Node>()), |node| node.get_parent());
    let to_crawler = "../".repeat(depth.take_while(|above| *above != node).count() + 2);
    for (index, leg) in anatomy.legs.iter().enumerate() {
        let ray = home_for(&leg_name(&anatomy.legs, index), leg.home);
        controller.add_child(&ray);
        let target = NodePath::from(&format!("{to_crawler}LegGaitController/{}", ray.get_name()));
        for (field, value) in study.leg_settings(leg, target) {
            solver.set(&format!("legs/{index}/{field}"), &value);
        }
    }

    let (mut edit, root) = (Edit::default(), crawler.clone().upcast::<Node>());
    let (bones, owner) =
        (skeleton.clone().upcast(), model.get_owner().unwrap_or_else(|| root.clone()));
    // It is built outside the tree, so that no node finds its creature half made.
    edit.place(&node, &root, -1, Some(&owner));
    edit.set(&node, "transform", study.model_transform().engine().to_variant());
    edit.place(&controller, &root, -1, Some(&owner));
    if let Some(body) = anatomy.body_bone {
        let mut aligner = BodyAligner::new_alloc().upcast::<Node>();
        aligner.set_name("BodyAligner");
        aligner.set("body_bone", &skeleton.get_bone_name(body as i32).to_variant());
        edit.place(&aligner, &bones, -1, Some(&owner));
    }
    edit.place(&solver, &bones, -1, Some(&owner));
    if let Some(parent) = model.get_parent() {
        edit.place(&root, &parent, model.get_index(), model.get_owner().as_ref());
    }
    edit.open(&bones, &owner);
    Ok((edit, crawler))
}

pub(super) fn home_for(name: &str, home: Vec3) -> Gd<Node> {
    let mut ray = StepTargetRay::new_alloc();
    ray.set_name(name);
    ray.set_position(home.engine());
    ray.upcast()
}

/// `FrontLeft`, or `Left3` where a side has more than three.
fn leg_name(legs: &[FoundLeg], index: usize) -> String {
    let is_right = legs[index].home.x > 0.0;
    let on_side =
        |legs: &[FoundLeg]| legs.iter().filter(|leg| (leg.home.x > 0.0) == is_right).count();
    let side = if is_right { "Right" } else { "Left" };
    match (on_side(&legs[..index]), on_side(legs)) {
        (_, 1) => side.into(),
        (row, 4..) => format!("{side}{}", row + 1),
        (0, _) => format!("Front{side}"),
        (1, 3) => format!("Middle{side}"),
        _ => format!("Back{side}"),
    }
}

impl Study {
    /// In the crawler's space.
    fn hip(&self, leg: &FoundLeg) -> Vec3 {
        let hip = self.skeleton.get_bone_global_rest(leg.root_bone as i32).origin.glam();
        self.anatomy.stance.local_point(self.from_skeleton.transform_point3(hip))
    }

    /// Where the model goes in its crawler.
    fn model_transform(&self) -> Affine3A {
        let stance = self.anatomy.stance;
        Affine3A::from_rotation_translation(stance.rotation, stance.position).inverse()
            * Affine3A::from_scale(self.placement.scale)
    }

    /// The values of a leg's properties in a `SpiderLegIK3D`.
    pub(super) fn leg_settings(
        &self,
        leg: &FoundLeg,
        target: NodePath,
    ) -> [(&'static str, Variant); 7] {
        let name = |bone: usize| self.skeleton.get_bone_name(bone as i32);
        let tip_bone =
            self.from_skeleton * self.skeleton.get_bone_global_rest(leg.tip_bone as i32).glam();
        let offset = leg.tip.zip(invert(&tip_bone)).map(|(tip, into)| into.transform_point3(tip));
        let knee = leg
            .knee
            .zip(invert(&self.from_skeleton))
            .map(|(knee, into)| into.transform_vector3(knee));
        [
            ("root_bone", name(leg.root_bone).to_variant()),
            ("tip_bone", name(leg.tip_bone).to_variant()),
            ("tip_offset", offset.unwrap_or_default().engine().to_variant()),
            ("foot_bone", leg.foot_bone.map(name).unwrap_or_default().to_variant()),
            ("flat_foot", leg.has_sole.to_variant()),
            ("knee_direction", knee.unwrap_or_default().normalize_or_zero().engine().to_variant()),
            ("target", target.to_variant()),
        ]
    }
}
