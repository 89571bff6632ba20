//! Mends what the rigger got wrong, keeping whatever else has been tuned since.

use super::analysis::{Mover, RigAnalysis};
use super::edit::Edit;
use super::options::Options;
use super::settings::Settings;
use super::walker::step_target_at;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::model::space_within;
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::creature::{
    CrawlerWander, LegGaitController, SkitterBody, SpiderLegIK3D, StepTargetRay,
};
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use skitter_motion::rig::Leg;

/// The nodes of a creature that walks.
pub struct RiggedCreature {
    pub root: Gd<Node3D>,
    pub controller: Gd<LegGaitController>,
    /// Its `SpiderLegIK3D`, or with no legs its `SkitterBody`.
    pub solver: Gd<Node>,
    /// The root's child that holds the skeleton.
    pub model: Gd<Node3D>,
}

impl RiggedCreature {
    /// `None` unless `root` has a controller and a solver under it.
    pub fn at(root: &Gd<Node3D>) -> Option<Self> {
        let controller = children_of(root).into_iter().next()?;
        let solver: Gd<Node> = match descendants_of::<SpiderLegIK3D>(root).into_iter().next() {
            Some(legs) => legs.upcast(),
            None => descendants_of::<SkitterBody>(root).into_iter().next()?.upcast(),
        };
        let model =
            children_of::<Node3D>(root).into_iter().find(|child| child.is_ancestor_of(&solver));
        // A model that is its own carrier has its skeleton right under the root.
        let model = model
            .filter(|model| !model.is_class("Skeleton3D") || root.is_class("SurfaceCrawler3D"))
            .unwrap_or_else(|| root.clone());
        Some(Self { root: root.clone(), controller, solver, model })
    }

    /// The number of legs that its solver lists.
    pub fn leg_count(&self) -> i32 {
        self.solver.get("leg_count").try_to().unwrap_or(0)
    }

    /// Whether the model can be rotated in its creature. Upright legs and a body are built on its facing.
    pub fn can_turn(&self) -> bool {
        self.model != self.root && !self.has_upright_legs() && self.leg_count() > 0
    }

    /// One of a leg's properties on the solver.
    pub fn leg_field(&self, leg: i32, field: &str) -> Variant {
        self.solver.get(&format!("legs/{leg}/{field}"))
    }

    /// The ray that a leg follows.
    pub fn home(&self, leg: i32) -> Option<Gd<StepTargetRay>> {
        let path = self.leg_field(leg, "target").try_to::<NodePath>().ok()?;
        self.solver.get_node_or_null(&path)?.try_cast().ok()
    }

    /// Rotates the model and its homes by `angle` radians inside the creature, so that another side of it leads.
    pub fn turn(&self, angle: f32) -> Edit {
        let mut edit = Edit::default();
        let rotation = Affine3A::from_rotation_y(angle);
        let rotated = rotation * self.model.get_transform().glam();
        edit.set(&self.model.clone().upcast(), "transform", rotated.engine().to_variant());
        for ray in children_of::<StepTargetRay>(&self.controller) {
            let position = rotation.transform_point3(ray.get_position().glam());
            edit.set(&ray.upcast(), "position", position.engine().to_variant());
        }
        edit
    }

    /// Whether it is a crawler with no `CrawlerWander` yet.
    pub fn could_wander(&self) -> bool {
        self.root.is_class("SurfaceCrawler3D")
            && children_of::<CrawlerWander>(&self.root).is_empty()
    }

    /// Gives it a `CrawlerWander`.
    pub fn add_wander(&self) -> Edit {
        let mut edit = Edit::default();
        let mut wander = CrawlerWander::new_alloc().upcast::<Node>();
        wander.set_name("CrawlerWander");
        edit.place(&wander, &self.root.clone().upcast(), -1, self.controller.get_owner().as_ref());
        edit
    }

    /// Takes a leg out of the solver, and removes its ray.
    pub fn remove_leg(&self, leg: i32) -> Edit {
        let mut edit = Edit::default();
        let count = self.leg_count();
        // Later legs move up. The last one's fields are set too, so that undoing restores them.
        for to in leg..count {
            let from = (to + 1).min(count - 1);
            for field in SpiderLegIK3D::leg_fields() {
                edit.set(&self.solver, &format!("legs/{to}/{field}"), self.leg_field(from, &field));
            }
        }
        edit.set(&self.solver, "leg_count", (count - 1).to_variant());
        if let Some(home) = self.home(leg) {
            edit.remove(&home.upcast());
        }
        edit
    }

    fn has_upright_legs(&self) -> bool {
        self.leg_field(0, "upright").booleanize()
    }

    /// The first bone of each leg.
    fn leg_bones(&self) -> Vec<GString> {
        (0..self.leg_count()).map(|leg| self.leg_field(leg, "root_bone").stringify()).collect()
    }

    /// The first bone of each limb that is not a leg yet.
    pub fn spare_limbs(&self) -> Vec<GString> {
        let used = self.leg_bones();
        limbs_of(&self.model).into_iter().filter(|name| !used.contains(name)).collect()
    }

    /// Makes a leg, with a ray, of the limb that starts at `root_bone`.
    pub fn add_leg(&self, root_bone: &GString) -> Result<Edit, String> {
        let mut options = Options::default();
        if self.has_upright_legs() {
            options.leg_bones = [self.leg_bones(), vec![root_bone.clone()]].concat();
        }
        let analysis = RigAnalysis::of(&self.model, &options, Mover::Gait)?;
        let (mut settings, stance_home) = find_limb(&analysis, root_bone)?;
        let in_model = analysis.rig.stance.point(stance_home) / analysis.placement.scale;
        let in_root = space_within(&self.model, &self.root).transform_point3(in_model);
        let controller = self.controller.clone().upcast::<Node3D>();
        let into_controller = space_within(&controller, &self.root).inverse();
        let home = into_controller.transform_point3(in_root).with_y(0.0);
        let mut name = root_bone.to_string().replace(|letter: char| !letter.is_alphanumeric(), "_");
        while controller.has_node(&name) {
            name.push('_');
        }

        let mut edit = Edit::default();
        let leg = self.leg_count();
        let ray = step_target_at(&name, home);
        edit.place(&ray, &controller.clone().upcast(), -1, controller.get_owner().as_ref());
        edit.set(&self.solver, "leg_count", (leg + 1).to_variant());
        let target = NodePath::from(&format!("{}/{name}", self.solver.get_path_to(&controller)));
        settings.push(("target", target.to_variant()));
        for (field, value) in settings {
            edit.set(&self.solver, &format!("legs/{leg}/{field}"), value);
        }
        Ok(edit)
    }
}

/// The settings of the limb that starts at `root_bone`, and its foot's home in the space of the stance.
fn find_limb(analysis: &RigAnalysis, root_bone: &GString) -> Result<(Settings, Vec3), String> {
    let rig = &analysis.rig;
    let starts_there = |limb: &Leg| analysis.name(limb.root_bone) == *root_bone;
    if let Some(index) = rig.legs.iter().position(starts_there) {
        return Ok((analysis.leg_settings(index), rig.legs[index].home));
    }
    match rig.other_limbs.iter().find(|limb| starts_there(limb)) {
        Some(limb) => Ok((analysis.limb_settings(limb), limb.home)),
        None => Err(format!("no spare limb starts at \"{root_bone}\". Choose another.")),
    }
}

/// The first bone of each of a model's limbs, legs or not.
pub fn limbs_of(model: &Gd<Node3D>) -> Vec<GString> {
    let Ok(analysis) = RigAnalysis::of(model, &Options::default(), Mover::Gait) else {
        return Vec::new();
    };
    let rig = &analysis.rig;
    rig.legs.iter().chain(&rig.other_limbs).map(|limb| analysis.name(limb.root_bone)).collect()
}
