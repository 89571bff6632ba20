//! Builds a creature round a model.

use super::edit::Edit;
use super::options::{Carrier, Options};
use super::settings::Settings;
use super::study::Study;
use crate::bridge::convert::{ToEngine, invert};
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::bridge::specimen::space_within;
use crate::creature::{
    BodyAligner, LegGaitController, SkitterBody, SpiderLegIK3D, StepTargetRay, SurfaceCrawler3D,
};
use glam::{Affine3A, Quat, Vec3};
use godot::classes::{CapsuleShape3D, CharacterBody3D, CollisionShape3D};
use godot::obj::NewAlloc;
use godot::prelude::*;
use skitter_motion::anatomy::FoundLeg;
use skitter_motion::rig::BodyType;
use std::f32::consts::FRAC_PI_2;

/// The least radius of a character body's capsule, in sizes of the rig, and the slope that it walks on.
const SLIMMEST: f32 = 0.2;
const WALKABLE: f32 = 50.0;

/// A model's rig, before it is applied.
pub struct Rigged {
    pub edit: Edit,
    /// The node that moves.
    pub root: Gd<Node3D>,
    pub study: Study,
}

pub(super) fn node<T: NewAlloc + Inherits<Node>>(settings: Settings) -> Gd<Node> {
    let mut node = T::new_alloc().upcast::<Node>();
    node.set_name(&T::class_id().to_string_name());
    settings.iter().for_each(|(property, value)| node.set(*property, value));
    node
}

pub fn rig(model: &Gd<Node3D>, options: &Options) -> Result<Rigged, String> {
    if !descendants_of::<SpiderLegIK3D>(model).is_empty()
        || !descendants_of::<SkitterBody>(model).is_empty()
    {
        return Err("it has a SpiderLegIK3D already, or a SkitterBody. Remove that and its creature's other nodes first.".into());
    }
    if let Carrier::Own(own) = &options.carrier
        && (model.is_ancestor_of(own) || !children_of::<LegGaitController>(own).is_empty())
    {
        return Err("the option `carrier` is inside the model, or has a LegGaitController already. Give it another node.".into());
    }
    let study = Study::of(model, options)?;
    let root = match &options.carrier {
        Carrier::Crawler => study.stand(node::<SurfaceCrawler3D>(study.crawler_settings()), model),
        Carrier::CharacterBody => study.stand(study.character_body(), model),
        Carrier::Own(own) => own.clone(),
    };
    let is_inside = root == *model || root.is_ancestor_of(model);
    let mut controller = node::<LegGaitController>(study.gait_settings()).cast::<Node3D>();
    controller.set("detect_air", &(!root.is_class("SurfaceCrawler3D")).to_variant());
    if is_inside {
        controller.set_transform(
            (space_within(model, &root) * invert(&study.model_to_stance()).unwrap_or_default())
                .engine(),
        );
    }
    let above = std::iter::successors(Some(study.skeleton.clone().upcast::<Node>()), |node| {
        node.get_parent()
    });
    let top = if is_inside { &root } else { model };
    let depth = above.take_while(|above| above.instance_id() != top.instance_id()).count()
        + usize::from(!is_inside);
    let solver = study.legs(&mut controller, &"../".repeat(depth + 1));

    let (mut edit, moved, carrier) =
        (Edit::default(), model.clone().upcast::<Node>(), root.clone().upcast::<Node>());
    let (bones, owner) = (
        study.skeleton.clone().upcast(),
        model.get_owner().or(root.get_owner()).unwrap_or_else(|| carrier.clone()),
    );
    // It is built outside the tree if it can be, so that no node finds its creature half made.
    if !is_inside {
        edit.place(&moved, &carrier, -1, Some(&owner));
        edit.set(&moved, "transform", study.model_to_stance().engine().to_variant());
    }
    edit.place(&controller.upcast(), &carrier, -1, Some(&owner));
    let modifiers = [
        study.aligner_settings().map(node::<BodyAligner>),
        study.body_settings().map(node::<SkitterBody>),
        solver,
    ];
    modifiers.iter().flatten().for_each(|modifier| edit.place(modifier, &bones, -1, Some(&owner)));
    if !matches!(options.carrier, Carrier::Own(_)) {
        match model.get_parent() {
            Some(parent) => {
                edit.place(&carrier, &parent, model.get_index(), model.get_owner().as_ref())
            }
            None => children_of::<CollisionShape3D>(&carrier)
                .iter_mut()
                .for_each(|shape| shape.set_owner(&carrier)),
        }
    }
    edit.open(&bones, &owner);
    Ok(Rigged { edit, root, study })
}

impl Study {
    /// Puts a new root where the model is. It faces as the model does, and stands upright if it is
    /// only the model's insides that lean.
    fn stand(&self, root: Gd<Node>, model: &Gd<Node3D>) -> Gd<Node3D> {
        let (mut root, pose) = (root.cast::<Node3D>(), self.placement.pose);
        let name = if model.get_name().is_empty() { "Model".into() } else { model.get_name() };
        root.set_name(&format!("{name}Walker"));
        let facing = pose.rotation * self.rig.stance.rotation;
        let up = if (facing * Vec3::Y).y > 0.999 { Vec3::Y } else { pose.up() };
        let rotation = (Quat::from_rotation_arc((facing * Vec3::Y).normalize(), up.normalize())
            * facing)
            .normalize();
        root.set_transform(Affine3A::from_rotation_translation(rotation, pose.position).engine());
        root
    }

    /// A capsule that stands on the ground, and for a level trunk another along that, clear of slopes.
    fn character_body(&self) -> Gd<Node> {
        let (mut body, size) = (CharacterBody3D::new_alloc(), self.rig.size());
        let lift = if self.rig.build == BodyType::Upright { 0.0 } else { self.rig.lift() };
        let [low, high] = self.trunk.map(|corner| corner + Vec3::Y * lift);
        let radius = high
            .x
            .max(-low.x)
            .clamp(SLIMMEST * size, 0.5 * size)
            .min(0.5 * high.y)
            .max(1e-3 * size);
        let mut add = |name: &str, length: f32, rotation: Quat, centre: Vec3| {
            let (mut shape, mut collision) =
                (CapsuleShape3D::new_gd(), CollisionShape3D::new_alloc());
            shape.set_radius(radius);
            shape.set_height(length.max(2.0 * radius));
            collision.set_name(name);
            collision.set_shape(&shape);
            collision.set_transform(Affine3A::from_rotation_translation(rotation, centre).engine());
            body.add_child(&collision);
        };
        let is_level = high.z - low.z > high.y - low.y && self.rig.build == BodyType::Upright;
        let top = if is_level { high.y.min(size + radius) } else { high.y }.max(2.0 * radius);
        add("CollisionShape3D", top, Quat::IDENTITY, Vec3::Y * (0.5 * top));
        if is_level {
            let (front, rear) = (low.z.max(-size), high.z.min(size));
            add(
                "TrunkShape3D",
                rear - front,
                Quat::from_rotation_x(FRAC_PI_2),
                Vec3::new(0.0, size, front.midpoint(rear)),
            );
        }
        body.set_floor_max_angle(WALKABLE.to_radians());
        body.set_floor_snap_length(SLIMMEST * size);
        body.upcast()
    }

    /// Gives the controller a ray for each leg, and returns their solver, whose way to the root is `to_root`.
    fn legs(&self, controller: &mut Gd<Node3D>, to_root: &str) -> Option<Gd<Node>> {
        let legs = &self.rig.anatomy.legs;
        let mut solver = (!legs.is_empty()).then(|| {
            node::<SpiderLegIK3D>(vec![("leg_count", (legs.len() as i32).to_variant())])
        })?;
        for index in 0..legs.len() {
            let ray = home_for(&leg_name(legs, index), self.rig.home(index));
            controller.add_child(&ray);
            let target = NodePath::from(&format!("{to_root}LegGaitController/{}", ray.get_name()));
            for (field, value) in
                self.leg_settings(index).into_iter().chain([("target", target.to_variant())])
            {
                solver.set(&format!("legs/{index}/{field}"), &value);
            }
        }
        Some(solver)
    }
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
