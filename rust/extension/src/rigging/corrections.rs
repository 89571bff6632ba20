//! Mends what the rigger got wrong, keeping whatever else has been tuned since.

use super::edit::Edit;
use super::specimen::{Study, space_within};
use super::walker::home_for;
use crate::convert::{ToEngine, ToGlam};
use crate::crawling::CrawlerWander;
use crate::node_ref::{children_of, descendants_of};
use crate::walking::{LegGaitController, SpiderLegIK3D, StepTargetRay};
use glam::Affine3A;
use godot::prelude::*;
use skitter_motion::anatomy::FoundLeg;

/// The nodes of a creature that walks.
pub struct Creature {
    pub root: Gd<Node3D>,
    pub controller: Gd<LegGaitController>,
    pub solver: Gd<SpiderLegIK3D>,
    /// The root's child that holds the skeleton.
    pub model: Gd<Node3D>,
}

impl Creature {
    pub fn at(root: &Gd<Node3D>) -> Option<Self> {
        let controller = children_of(root).into_iter().next()?;
        let solver = descendants_of::<SpiderLegIK3D>(root).into_iter().next()?;
        let model =
            children_of::<Node3D>(root).into_iter().find(|child| child.is_ancestor_of(&solver))?;
        Some(Self { root: root.clone(), controller, solver, model })
    }

    pub fn leg_count(&self) -> i32 {
        self.solver.get("leg_count").try_to().unwrap_or(0)
    }

    pub fn leg_field(&self, leg: i32, field: &str) -> Variant {
        self.solver.get(&format!("legs/{leg}/{field}"))
    }

    pub fn home(&self, leg: i32) -> Option<Gd<StepTargetRay>> {
        self.solver
            .get_node_or_null(&self.leg_field(leg, "target").try_to::<NodePath>().ok()?)?
            .try_cast()
            .ok()
    }

    /// Turns the model and its homes inside the creature, so that another side of it leads.
    pub fn turn(&self, angle: f32) -> Edit {
        let (mut edit, turn) = (Edit::default(), Affine3A::from_rotation_y(angle));
        let turned = turn * self.model.get_transform().glam();
        edit.set(&self.model.clone().upcast(), "transform", turned.engine().to_variant());
        for ray in children_of::<StepTargetRay>(&self.controller) {
            let position = turn.transform_point3(ray.get_position().glam());
            edit.set(&ray.upcast(), "position", position.engine().to_variant());
        }
        edit
    }

    pub fn could_wander(&self) -> bool {
        self.root.is_class("SurfaceCrawler3D")
            && children_of::<CrawlerWander>(&self.root).is_empty()
    }

    pub fn add_wander(&self) -> Edit {
        let (mut edit, mut wander) = (Edit::default(), CrawlerWander::new_alloc().upcast::<Node>());
        wander.set_name("CrawlerWander");
        edit.place(&wander, &self.root.clone().upcast(), -1, self.controller.get_owner().as_ref());
        edit
    }

    pub fn remove_leg(&self, leg: i32) -> Edit {
        let (mut edit, solver, count) =
            (Edit::default(), self.solver.clone().upcast(), self.leg_count());
        // Later legs move up. The last one's fields are set too, so that undoing restores them.
        for to in leg..count {
            for field in SpiderLegIK3D::leg_fields() {
                edit.set(
                    &solver,
                    &format!("legs/{to}/{field}"),
                    self.leg_field((to + 1).min(count - 1), &field),
                );
            }
        }
        edit.set(&solver, "leg_count", (count - 1).to_variant());
        self.home(leg).into_iter().for_each(|home| edit.remove(&home.upcast()));
        edit
    }

    /// The limbs that are not legs yet, each with the name of its first bone.
    pub fn spare_limbs(&self) -> Vec<(GString, FoundLeg)> {
        let Ok(Study { anatomy, skeleton, .. }) = Study::of(&self.model) else { return Vec::new() };
        let limbs = anatomy.legs.into_iter().chain(anatomy.other_limbs);
        let is_used = |name: &GString| {
            (0..self.leg_count()).any(|leg| self.leg_field(leg, "root_bone") == name.to_variant())
        };
        limbs
            .map(|limb| (skeleton.get_bone_name(limb.root_bone as i32), limb))
            .filter(|(name, _)| !is_used(name))
            .collect()
    }

    pub fn add_leg(&self, root_bone: &GString) -> Result<Edit, String> {
        let study = Study::of(&self.model)?;
        let limb = self.spare_limbs().into_iter().find(|(name, _)| name == root_bone);
        let (_, limb) = limb
            .ok_or_else(|| format!("no spare limb starts at \"{root_bone}\". Choose another."))?;
        let controller = self.controller.clone().upcast::<Node3D>();
        let in_root = study.placement.pose.point(study.anatomy.stance.point(limb.home));
        let home =
            space_within(&controller, &self.root).inverse().transform_point3(in_root.with_y(0.0));
        let mut name = root_bone.to_string().replace(|letter: char| !letter.is_alphanumeric(), "_");
        while controller.has_node(&name) {
            name.push('_');
        }
        let (mut edit, solver, leg) =
            (Edit::default(), self.solver.clone().upcast(), self.leg_count());
        edit.place(
            &home_for(&name, home),
            &controller.clone().upcast(),
            -1,
            controller.get_owner().as_ref(),
        );
        edit.set(&solver, "leg_count", (leg + 1).to_variant());
        let target = NodePath::from(&format!("{}/{name}", self.solver.get_path_to(&controller)));
        for (field, value) in study.leg_settings(&limb, target) {
            edit.set(&solver, &format!("legs/{leg}/{field}"), value);
        }
        Ok(edit)
    }
}
