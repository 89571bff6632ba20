//! Reads a rigged model again with what the user has said of it, and brings its nodes in line.
//!
//! Only the properties that come from the reading are set. All else that has been tuned is kept.

use super::analysis::{Mover, RigAnalysis, skeleton_to_rig};
use super::edit::Edit;
use super::options::{Carrier, Options};
use super::settings::Settings;
use super::walker::{WalkerNodes, node};
use crate::bridge::convert::{ToEngine, invert};
use crate::bridge::model::space_within;
use crate::bridge::node_ref::children_of;
use crate::bridge::rig_resource::saved_record;
use crate::bridge::skeleton::model_of;
use crate::character::FootGrounder;
use crate::creature::{LegGaitController, SpiderLegIK3D, StepTargetRay, SurfaceCrawler3D};
use crate::whole_body::{SIMULATOR_NAME, SkitterRagdoll};
use glam::Vec3;
use godot::classes::{Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;

/// The properties that depend on the build. They are set only when that changes.
const CRAWLER_PROPERTIES: &[&str] = &[
    "ride_height",
    "corner_radius",
    "acceleration_half_life",
    "max_slope",
    "stay_upright",
    "hops",
];
const GAIT_PROPERTIES: &[&str] =
    &["step_duration", "step_length", "step_height", "schedule", "fast_gait"];
const ALIGNER_PROPERTIES: &[&str] = &["body_bone", "max_tilt", "lift"];
/// A walker's modifiers, in their order.
const WALKING_MODIFIERS: [&str; 3] = ["BodyAligner", "SkitterBody", "SpiderLegIK3D"];

pub struct Reread {
    pub edit: Edit,
    /// The node that moves, or for a character its model.
    pub root: Gd<Node3D>,
    pub analysis: RigAnalysis,
}

/// `subject` is a creature, its model or its skeleton.
pub fn reread(subject: &Gd<Node3D>, options: &Options) -> Result<Reread, String> {
    let skeleton = skeleton_to_rig(subject)?;
    if children_of::<SkitterRagdoll>(&skeleton).iter().any(|ragdoll| ragdoll.bind().is_limp()) {
        return Err("it is limp. Correct it once it has recovered.".into());
    }
    if !matches!(options.carrier, Carrier::Crawler) {
        return Err(
            "the option `carrier` cannot be corrected. Rig the model afresh with it.".into()
        );
    }
    let mut edit = Edit::default();
    let (root, analysis) = match walker_root(&skeleton) {
        Some(root) => {
            let model = model_in_walker(&root, &skeleton);
            let analysis = RigAnalysis::of(&model, options, Mover::Gait)?;
            rewire_walker(&root, &model, &analysis, &mut edit);
            analysis.stand(&mut edit);
            (root, analysis)
        }
        None => {
            let model = model_of(&skeleton);
            let analysis = RigAnalysis::of(&model, options, Mover::Clips)?;
            let ankles = analysis.names(analysis.rig.ankles(analysis.rig.stance.position));
            for grounder in children_of::<FootGrounder>(&skeleton) {
                edit.set(&grounder.upcast(), "foot_bones", ankles.to_variant());
            }
            (model, analysis)
        }
    };
    // A ragdoll fits new bodies when it finds none.
    if let Some(bodies) = skeleton.get_node_or_null(SIMULATOR_NAME) {
        edit.remove(&bodies);
    }
    analysis.keep(&mut edit);
    Ok(Reread { edit, root, analysis })
}

/// The node that moves a skeleton that has been rigged to walk, to swim or to fly.
pub fn walker_root(skeleton: &Gd<Skeleton3D>) -> Option<Gd<Node3D>> {
    let has_gait = WALKING_MODIFIERS.iter().any(|class| modifier_of(skeleton, class).is_some());
    let is_legless = saved_record(skeleton).is_some_and(|record| !record.rig.build.walks());
    let mut above =
        std::iter::successors(skeleton.get_parent_node_3d(), |it| it.get_parent_node_3d());
    above.find(|node| {
        (has_gait && !children_of::<LegGaitController>(node).is_empty())
            || (is_legless
                && (node.is_class("SurfaceCrawler3D") || node.is_class("CharacterBody3D")))
    })
}

/// The direction that a rigged skeleton is taken to face, as the option `forward` would give it.
pub fn forward_in_model(skeleton: &Gd<Skeleton3D>) -> Option<Vec3> {
    let in_walker = walker_root(skeleton).map(|root| model_in_walker(&root, skeleton));
    let model = in_walker.unwrap_or_else(|| model_of(skeleton));
    let forward = saved_record(skeleton)?.rig.stance.rotation * Vec3::NEG_Z;
    space_within(&skeleton.clone().upcast(), &model).transform_vector3(forward).try_normalize()
}

/// The root's child that holds the skeleton. A model that is its own carrier is the root itself.
fn model_in_walker(root: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>) -> Gd<Node3D> {
    let holds_it = |child: &Gd<Node3D>| {
        child.is_ancestor_of(skeleton)
            || (child.instance_id() == skeleton.instance_id() && root.is_class("SurfaceCrawler3D"))
    };
    children_of::<Node3D>(root).into_iter().find(holds_it).unwrap_or(root.clone())
}

fn modifier_of(skeleton: &Gd<Skeleton3D>, class: &str) -> Option<Gd<Node>> {
    skeleton.get_children().iter_shared().find(|child| child.is_class(class))
}

fn rewire_walker(root: &Gd<Node3D>, model: &Gd<Node3D>, analysis: &RigAnalysis, edit: &mut Edit) {
    let skeleton = &analysis.skeleton;
    let old_build = saved_record(skeleton).map(|record| record.rig.build);
    let is_rebuilt = old_build != Some(analysis.rig.build);
    let old_controller = children_of::<LegGaitController>(root).into_iter().next();
    let old_controller = old_controller.map(Gd::upcast::<Node3D>);
    let owner = old_controller.as_ref().unwrap_or(model).get_owner();
    let controller_name = old_controller.as_ref().map(|controller| controller.get_name());
    let controller_path = format!(
        "../{}/{}",
        skeleton.get_path_to(root),
        controller_name.unwrap_or("LegGaitController".into())
    );
    let new = WalkerNodes::new(analysis, &controller_path);

    // A node that the rigger has made stays where it is, and the model is turned inside it.
    let moves_model =
        model != root && (root.is_class("SurfaceCrawler3D") || root.is_class("CharacterBody3D"));
    let mut controller_place = Transform3D::IDENTITY;
    if moves_model {
        let placed = analysis.model_to_stance().engine();
        edit.set(&model.clone().upcast(), "transform", placed.to_variant());
    } else {
        let stance_to_model = invert(&analysis.model_to_stance()).unwrap_or_default();
        controller_place = (space_within(model, root) * stance_to_model).engine();
    }
    if is_rebuilt && root.is_class("SurfaceCrawler3D") {
        let crawler = node::<SurfaceCrawler3D>(analysis.crawler_settings());
        copy_and_free(crawler, &root.clone().upcast(), CRAWLER_PROPERTIES.iter().copied(), edit);
    }

    let parent = root.clone().upcast::<Node>();
    match (old_controller, new.controller) {
        (Some(old), Some(new)) => {
            edit.set(&old.clone().upcast(), "transform", controller_place.to_variant());
            replace_rays(&old.clone().upcast(), &new, owner.as_ref(), edit);
            let properties = GAIT_PROPERTIES.iter().copied().filter(|_| is_rebuilt);
            copy_and_free(new.upcast(), &old.upcast(), properties, edit);
        }
        (None, Some(mut new)) => {
            new.set_transform(controller_place);
            edit.place(&new.upcast(), &parent, -1, owner.as_ref());
        }
        (Some(old), None) => edit.remove(&old.upcast()),
        (None, None) => {}
    }

    // A missing modifier goes after the one before it, or else ahead of all others.
    let first = children_of::<SkeletonModifier3D>(skeleton).first().map(|it| it.get_index());
    let mut index = first.unwrap_or(skeleton.get_child_count());
    let mut shift = 0;
    for (class, new) in WALKING_MODIFIERS.into_iter().zip(new.modifiers) {
        match (modifier_of(skeleton, class), new) {
            (Some(old), Some(new)) => {
                index = old.get_index() + shift + 1;
                let properties = properties_of(&new, &old, analysis);
                copy_and_free(new, &old, properties.iter().map(String::as_str), edit);
            }
            (None, Some(new)) => {
                edit.place(&new, &skeleton.clone().upcast(), index, owner.as_ref());
                index += 1;
                shift += 1;
            }
            (Some(old), None) => {
                index = old.get_index() + shift;
                edit.remove(&old);
                shift -= 1;
            }
            (None, None) => {}
        }
    }
}

/// The properties of a modifier that come from a reading, in the order in which to set them.
fn properties_of(new: &Gd<Node>, old: &Gd<Node>, analysis: &RigAnalysis) -> Vec<String> {
    let names = |settings: Settings| settings.iter().map(|(name, _)| (*name).into()).collect();
    if new.is_class("BodyAligner") {
        return ALIGNER_PROPERTIES.iter().map(|&name| name.into()).collect();
    } else if new.is_class("SkitterBody") {
        return analysis.body_settings().map(names).unwrap_or_default();
    }
    let count = |solver: &Gd<Node>| solver.get("leg_count").try_to::<i32>().unwrap_or(0);
    let fields_of = |leg: i32| {
        SpiderLegIK3D::leg_fields().into_iter().map(move |field| format!("legs/{leg}/{field}"))
    };
    // The legs that go are set too, before they do, so that undoing restores them.
    let dropped = (count(new)..count(old)).flat_map(fields_of);
    let kept = (0..count(new)).flat_map(fields_of);
    dropped.chain(["leg_count".into()]).chain(kept).collect()
}

/// Has an edit give `to` the values that `from` has. One that `from` lacks is set to what it is.
fn copy_and_free<'a>(
    from: Gd<Node>,
    to: &Gd<Node>,
    properties: impl Iterator<Item = &'a str>,
    edit: &mut Edit,
) {
    for property in properties {
        let value = from.get(property);
        edit.set(to, property, if value.is_nil() { to.get(property) } else { value });
    }
    from.free();
}

/// Moves the rays of a new controller to the old one. A ray that is there already keeps its settings.
fn replace_rays(old: &Gd<Node>, new: &Gd<Node3D>, owner: Option<&Gd<Node>>, edit: &mut Edit) {
    for ray in children_of::<StepTargetRay>(old) {
        if !new.has_node(&NodePath::from(&ray.get_name())) {
            edit.remove(&ray.upcast());
        }
    }
    for ray in children_of::<StepTargetRay>(new) {
        match old.try_get_node_as::<StepTargetRay>(&NodePath::from(&ray.get_name())) {
            Some(kept) => edit.set(&kept.upcast(), "position", ray.get_position().to_variant()),
            None => {
                new.clone().remove_child(&ray);
                edit.place(&ray.upcast(), old, -1, owner);
            }
        }
    }
}
