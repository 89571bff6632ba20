//! Mends what the rigger got wrong, keeping whatever else has been tuned since.

use super::edit::Edit;
use super::options::Options;
use super::study::Study;
use super::walker::home_for;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::bridge::specimen::space_within;
use crate::creature::CrawlerWander;
use crate::creature::{LegGaitController, SkitterBody, SpiderLegIK3D, StepTargetRay};
use glam::Affine3A;
use godot::prelude::*;

/// The nodes of a creature that walks.
pub struct Creature {
    pub root: Gd<Node3D>,
    pub controller: Gd<LegGaitController>,
    /// Its `SpiderLegIK3D`, or with no legs its `SkitterBody`.
    pub solver: Gd<Node>,
    /// The root's child that holds the skeleton.
    pub model: Gd<Node3D>,
}

impl Creature {
    pub fn at(root: &Gd<Node3D>) -> Option<Self> {
        let controller = children_of(root).into_iter().next()?;
        let solver =
            descendants_of::<SpiderLegIK3D>(root).into_iter().next().map(Gd::upcast::<Node>);
        let solver = solver
            .or_else(|| descendants_of::<SkitterBody>(root).into_iter().next().map(Gd::upcast))?;
        let model =
            children_of::<Node3D>(root).into_iter().find(|child| child.is_ancestor_of(&solver));
        // A model that is its own carrier has its skeleton right under the root.
        let model = model
            .filter(|model| !model.is_class("Skeleton3D") || root.is_class("SurfaceCrawler3D"))
            .unwrap_or_else(|| root.clone());
        Some(Self { root: root.clone(), controller, solver, model })
    }

    pub fn leg_count(&self) -> i32 {
        self.solver.get("leg_count").try_to().unwrap_or(0)
    }

    /// Whether the model can be turned in its creature. Upright legs and a body are built on its facing.
    pub fn can_turn(&self) -> bool {
        self.model != self.root
            && !self.leg_field(0, "upright").booleanize()
            && self.leg_count() > 0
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
        let (mut edit, solver, count) = (Edit::default(), self.solver.clone(), self.leg_count());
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

    fn leg_bones(&self) -> Vec<GString> {
        (0..self.leg_count()).map(|leg| self.leg_field(leg, "root_bone").stringify()).collect()
    }

    /// The first bone of each limb that is not a leg yet.
    pub fn spare_limbs(&self) -> Vec<GString> {
        let used = self.leg_bones();
        limbs_of(&self.model).into_iter().filter(|name| !used.contains(name)).collect()
    }

    pub fn add_leg(&self, root_bone: &GString) -> Result<Edit, String> {
        let mut options = Options::default();
        if self.leg_field(0, "upright").booleanize() {
            options.leg_bones = [self.leg_bones(), vec![root_bone.clone()]].concat();
        }
        let study = Study::of(&self.model, &options)?;
        let (anatomy, is_it) = (&study.rig.anatomy, |bone: usize| study.name(bone) == *root_bone);
        let (settings, home) = match anatomy.legs.iter().position(|leg| is_it(leg.root_bone)) {
            Some(leg) => (study.leg_settings(leg), study.rig.stance.point(study.rig.home(leg))),
            None => {
                let limb = anatomy.other_limbs.iter().find(|limb| is_it(limb.root_bone));
                let limb = limb.ok_or_else(|| {
                    format!("no spare limb starts at \"{root_bone}\". Choose another.")
                })?;
                (study.limb_settings(limb), anatomy.stance.point(limb.home))
            }
        };
        let controller = self.controller.clone().upcast::<Node3D>();
        let in_root =
            space_within(&self.model, &self.root).transform_point3(home / study.placement.scale);
        let home =
            space_within(&controller, &self.root).inverse().transform_point3(in_root).with_y(0.0);
        let mut name = root_bone.to_string().replace(|letter: char| !letter.is_alphanumeric(), "_");
        while controller.has_node(&name) {
            name.push('_');
        }
        let (mut edit, solver, leg) = (Edit::default(), self.solver.clone(), self.leg_count());
        edit.place(
            &home_for(&name, home),
            &controller.clone().upcast(),
            -1,
            controller.get_owner().as_ref(),
        );
        edit.set(&solver, "leg_count", (leg + 1).to_variant());
        let target = NodePath::from(&format!("{}/{name}", self.solver.get_path_to(&controller)));
        for (field, value) in settings.into_iter().chain([("target", target.to_variant())]) {
            edit.set(&solver, &format!("legs/{leg}/{field}"), value);
        }
        Ok(edit)
    }
}

/// The first bone of each of a model's limbs, legs or not.
pub fn limbs_of(model: &Gd<Node3D>) -> Vec<GString> {
    let Ok(study) = Study::of(model, &Options::default()) else { return Vec::new() };
    let anatomy = &study.rig.anatomy;
    anatomy.legs.iter().chain(&anatomy.other_limbs).map(|limb| study.name(limb.root_bone)).collect()
}
