//! Builds a creature round a model.

use super::analysis::{Mover, RigAnalysis};
use super::edit::Edit;
use super::loose_meshes;
use super::options::{Carrier, Options};
use super::settings::Settings;
use crate::bridge::convert::{ToEngine, invert};
use crate::bridge::model::space_within;
use crate::bridge::node_ref::{children_of, descendants_of};
use crate::creature::{
    BodyAligner, LegGaitController, SkitterBody, SpiderLegIK3D, StepTargetRay, SurfaceCrawler3D,
};
use glam::{Affine3A, Quat, Vec3};
use godot::classes::{CapsuleShape3D, CharacterBody3D, CollisionShape3D};
use godot::obj::NewAlloc;
use godot::prelude::*;
use skitter_motion::rig::Leg;
use std::f32::consts::FRAC_PI_2;

/// Lengths are in sizes of the rig.
struct Tuning {
    /// The least radius of a character body's capsule, where there is the height for it.
    min_radius: f32,
    /// The least radius for a body of any height.
    flat_radius: f32,
    /// The largest radius.
    max_radius: f32,
    /// How far a character body snaps down to the floor.
    floor_snap_length: f32,
    /// The steepest slope that it walks on, in degrees.
    max_slope: f32,
    /// A rig stands upright in its parent if the cosine of its tilt is above this.
    upright_cosine: f32,
}

const TUNING: Tuning = Tuning {
    min_radius: 0.2,
    flat_radius: 1e-3,
    max_radius: 0.5,
    floor_snap_length: 0.2,
    max_slope: 50.0,
    upright_cosine: 0.999,
};

/// A model's rig, before it is applied.
pub struct RiggedWalker {
    pub edit: Edit,
    /// The node that moves.
    pub root: Gd<Node3D>,
    pub analysis: RigAnalysis,
}

/// The new nodes that make a rig walk. A swimmer or a flyer has none.
#[derive(Default)]
pub(super) struct WalkerNodes {
    /// With a ray for each leg.
    pub controller: Option<Gd<Node3D>>,
    /// The aligner, the body and the legs' solver, where each is needed.
    pub modifiers: [Option<Gd<Node>>; 3],
}

impl WalkerNodes {
    /// `controller_path` will lead from a modifier to the controller.
    pub fn new(analysis: &RigAnalysis, controller_path: &str) -> Self {
        if !analysis.rig.build.walks() {
            return Self::default();
        }
        let mut controller = node::<LegGaitController>(analysis.gait_settings()).cast::<Node3D>();
        let modifiers = [
            analysis.aligner_settings().map(node::<BodyAligner>),
            analysis.body_settings().map(node::<SkitterBody>),
            add_legs(&mut controller, controller_path, analysis),
        ];
        Self { controller: Some(controller), modifiers }
    }
}

/// A new node with these settings, named for its class.
pub(super) fn node<T: NewAlloc + Inherits<Node>>(settings: Settings) -> Gd<Node> {
    let mut node = T::new_alloc().upcast::<Node>();
    node.set_name(&T::class_id().to_string_name());
    for (property, value) in &settings {
        node.set(*property, value);
    }
    node
}

/// Makes the nodes of a walker, and the edit that puts them and `model` in place.
pub fn rig(model: &Gd<Node3D>, options: &Options) -> Result<RiggedWalker, String> {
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
    let analysis = RigAnalysis::of(model, options, Mover::Gait)?;
    let root = match &options.carrier {
        Carrier::Crawler => {
            let crawler = node::<SurfaceCrawler3D>(analysis.crawler_settings());
            place_root(crawler, model, &analysis)
        }
        Carrier::CharacterBody => place_root(character_body(&analysis), model, &analysis),
        Carrier::Own(own) => own.clone(),
    };
    let is_in_root = root == *model || root.is_ancestor_of(model);
    let skeleton = analysis.skeleton.clone().upcast::<Node>();
    let skeleton_depth =
        if is_in_root { depth_below(&skeleton, &root) } else { depth_below(&skeleton, model) + 1 };
    let controller_path = format!("{}LegGaitController", "../".repeat(skeleton_depth + 1));
    let WalkerNodes { controller, modifiers } = WalkerNodes::new(&analysis, &controller_path);

    let mut edit = Edit::default();
    analysis.stand(&mut edit);
    analysis.keep(&mut edit);
    let carrier = root.clone().upcast::<Node>();
    let owner = model.get_owner().or(root.get_owner()).unwrap_or_else(|| carrier.clone());
    // It is built outside the tree if it can be, so that no node finds its creature half made.
    if !is_in_root {
        let model = model.clone().upcast::<Node>();
        edit.place(&model, &carrier, -1, Some(&owner));
        edit.set(&model, "transform", analysis.model_to_stance().engine().to_variant());
    }
    if let Some(mut controller) = controller {
        if is_in_root {
            // The model stays where it is, so the controller goes to its stance.
            let stance_to_model = invert(&analysis.model_to_stance()).unwrap_or_default();
            controller.set_transform((space_within(model, &root) * stance_to_model).engine());
        }
        edit.place(&controller.upcast(), &carrier, -1, Some(&owner));
    }
    for modifier in modifiers.iter().flatten() {
        edit.place(modifier, &skeleton, -1, Some(&owner));
    }
    loose_meshes::attach(model, &analysis, &owner, &mut edit);
    if !matches!(options.carrier, Carrier::Own(_)) {
        if let Some(parent) = model.get_parent() {
            edit.place(&carrier, &parent, model.get_index(), model.get_owner().as_ref());
        } else {
            for mut shape in children_of::<CollisionShape3D>(&carrier) {
                shape.set_owner(&carrier);
            }
        }
    }
    edit.open(&skeleton, &owner);
    Ok(RiggedWalker { edit, root, analysis })
}

/// The number of steps from `node` up to `top`, which is it or an ancestor.
fn depth_below(node: &Gd<Node>, top: &Gd<Node3D>) -> usize {
    let lineage = std::iter::successors(Some(node.clone()), |node| node.get_parent());
    lineage.take_while(|node| node.instance_id() != top.instance_id()).count()
}

/// Names a new root, and puts it where the model is. It faces as the rig does. Its up is the
/// parent's if the rig stands upright there, and otherwise that of the model's node.
fn place_root(root: Gd<Node>, model: &Gd<Node3D>, analysis: &RigAnalysis) -> Gd<Node3D> {
    let mut root = root.cast::<Node3D>();
    let name = if model.get_name().is_empty() { "Model".into() } else { model.get_name() };
    root.set_name(&format!("{name}Walker"));
    let pose = analysis.placement.pose;
    let facing = pose.rotation * analysis.rig.stance.rotation;
    let rig_up = facing * Vec3::Y;
    let up = if rig_up.y > TUNING.upright_cosine { Vec3::Y } else { pose.up() };
    let levelling = Quat::from_rotation_arc(rig_up.normalize(), up.normalize());
    let rotation = (levelling * facing).normalize();
    root.set_transform(Affine3A::from_rotation_translation(rotation, pose.position).engine());
    root
}

/// A body with a capsule that stands on the ground. A level trunk has another along it, which is
/// high enough to clear slopes.
fn character_body(analysis: &RigAnalysis) -> Gd<Node> {
    let mut body = CharacterBody3D::new_alloc();
    let size = analysis.rig.size();
    let lift = if analysis.is_upright() { 0.0 } else { analysis.rig.lift };
    let [low, high] = analysis.trunk_bounds.map(|corner| corner + Vec3::Y * lift);
    let half_width = high.x.max(-low.x).clamp(TUNING.min_radius * size, TUNING.max_radius * size);
    let radius = half_width.min(0.5 * high.y).max(TUNING.flat_radius * size);
    let is_trunk_level = high.z - low.z > high.y - low.y && analysis.is_upright();

    let top = if is_trunk_level { high.y.min(size + radius) } else { high.y };
    let height = top.max(2.0 * radius);
    let standing = Affine3A::from_rotation_translation(Quat::IDENTITY, Vec3::Y * (0.5 * height));
    body.add_child(&capsule("CollisionShape3D", radius, height, standing));
    if is_trunk_level {
        let front = low.z.max(-size);
        let rear = high.z.min(size);
        let centre = Vec3::new(0.0, size, front.midpoint(rear));
        let lying = Affine3A::from_rotation_translation(Quat::from_rotation_x(FRAC_PI_2), centre);
        body.add_child(&capsule("TrunkShape3D", radius, rear - front, lying));
    }
    body.set_floor_max_angle(TUNING.max_slope.to_radians());
    body.set_floor_snap_length(TUNING.floor_snap_length * size);
    body.upcast()
}

fn capsule(name: &str, radius: f32, length: f32, transform: Affine3A) -> Gd<CollisionShape3D> {
    let mut shape = CapsuleShape3D::new_gd();
    shape.set_radius(radius);
    shape.set_height(length.max(2.0 * radius));
    let mut collision = CollisionShape3D::new_alloc();
    collision.set_name(name);
    collision.set_shape(&shape);
    collision.set_transform(transform.engine());
    collision
}

/// Gives the controller a ray for each leg, and returns their solver, if there are any legs.
fn add_legs(
    controller: &mut Gd<Node3D>,
    controller_path: &str,
    analysis: &RigAnalysis,
) -> Option<Gd<Node>> {
    let legs = &analysis.rig.legs;
    if legs.is_empty() {
        return None;
    }
    let mut solver = node::<SpiderLegIK3D>(vec![("leg_count", (legs.len() as i32).to_variant())]);
    for (index, leg) in legs.iter().enumerate() {
        let ray = step_target_at(&leg_name(legs, index), leg.home);
        controller.add_child(&ray);
        let target = NodePath::from(&format!("{controller_path}/{}", ray.get_name()));
        let mut settings = analysis.leg_settings(index);
        settings.push(("target", target.to_variant()));
        for (field, value) in settings {
            solver.set(&format!("legs/{index}/{field}"), &value);
        }
    }
    Some(solver)
}

/// A new `StepTargetRay` at a foot's home.
pub(super) fn step_target_at(name: &str, home: Vec3) -> Gd<Node> {
    let mut ray = StepTargetRay::new_alloc();
    ray.set_name(name);
    ray.set_position(home.engine());
    ray.upcast()
}

/// `FrontLeft`, or `Left3` where a side has more than three.
fn leg_name(legs: &[Leg], index: usize) -> String {
    let is_right = legs[index].home.x > 0.0;
    let on_side = |legs: &[Leg]| legs.iter().filter(|leg| (leg.home.x > 0.0) == is_right).count();
    let side = if is_right { "Right" } else { "Left" };
    let row = on_side(&legs[..index]);
    let row_count = on_side(legs);
    match (row, row_count) {
        (_, 1) => side.into(),
        (_, 4..) => format!("{side}{}", row + 1),
        (0, _) => format!("Front{side}"),
        (1, 3) => format!("Middle{side}"),
        _ => format!("Back{side}"),
    }
}
