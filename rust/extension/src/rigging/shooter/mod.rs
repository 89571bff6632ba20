//! Builds a `SkitterShooter` round a humanoid, from its clips, any others and a gun.

mod library;
mod options;
mod sources;
mod tree;
mod writing;

pub use options::ShooterOptions;

use super::analysis::keep_character_rig;
use super::edit::Edit;
use super::walker::node;
use crate::bridge::convert::{Placement, ToEngine, ToGlam, invert};
use crate::bridge::model::{skin_of, space_within};
use crate::bridge::node_ref::{children_of, descendants_of, parent_of};
use crate::bridge::report::BAD_TRANSFORM;
use crate::bridge::rigs::record_for;
use crate::character::{FootGrounder, SkitterStride};
use crate::shooter::SkitterShooter;
use crate::shooter::animator::{GAIT, HELD_KEY, LIBRARY};
use crate::whole_body::{SkitterRagdoll, SkitterReaction};
use glam::{Affine3A, Vec3};
use godot::classes::animation::TrackType;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{
    AnimationLibrary, AnimationMixer, AnimationPlayer, AnimationTree, BoneAttachment3D,
    CapsuleShape3D, CollisionShape3D, MeshInstance3D, SkeletonModifier3D,
};
use godot::prelude::*;
use library::ShooterClips;
use skitter_motion::clip_set::{ClipSet, Looped, Stance};
use skitter_motion::weapon::is_prop;
use sources::{Person, Sources};
use writing::ClipWriter;

/// Lengths are fractions of the person's height.
struct Tuning {
    /// The radius of the capsule, as a fraction of the distance between the shoulder joints.
    radius_by_shoulders: f32,
    min_radius: f32,
    max_radius: f32,
    /// With no skin to tell by, the top of the head is this many times as high as its joint.
    height_by_head: f32,
    step_height: f32,
    jump_height: f32,
    /// The steepest slope that it walks on, in degrees.
    max_slope: f32,
    /// The model's origin is on the ground if it is this near.
    origin_tolerance: f32,
}

const TUNING: Tuning = Tuning {
    radius_by_shoulders: 0.75,
    min_radius: 0.15,
    max_radius: 0.25,
    height_by_head: 1.12,
    step_height: 0.2,
    jump_height: 0.4,
    max_slope: 46.0,
    origin_tolerance: 0.01,
};

/// Modifiers that would pose it twice.
const RIVALS: [&str; 4] = ["SkitterStride", "WeaponAim", "SpiderLegIK3D", "SkitterBody"];

/// A shooter, before it is applied.
pub struct RiggedShooter {
    pub edit: Edit,
    pub root: Gd<SkitterShooter>,
    /// The clips that were left out, and why.
    pub problem: Option<String>,
    set: ClipSet,
}

impl RiggedShooter {
    /// What `rig_shooter_with_report` returns.
    pub fn report(&self) -> VarDictionary {
        let name = |looped: &Looped| GString::from(&looped.clip.name);
        let gaits = |stance: &Stance| {
            let mut gaits = VarDictionary::new();
            for heading in &stance.headings {
                for gait in &heading.gaits {
                    gaits.set(&name(gait), (heading.direction * gait.speed).engine());
                }
            }
            gaits
        };
        let set = &self.set;
        let others: PackedStringArray =
            set.actions.iter().map(|it| GString::from(&it.clip.name)).collect();
        vdict! {
            "shooter" => &self.root,
            "problem" => self.problem.clone().unwrap_or_default(),
            "idle" => &name(&set.standing.idle),
            "crouch" => &name(&set.crouching.idle),
            "air" => &set.air.as_ref().map(name).unwrap_or_default(),
            "gaits" => &gaits(&set.standing),
            "crouch_gaits" => &gaits(&set.crouching),
            "others" => &others,
        }
    }
}

/// Makes the nodes of a shooter, and the edit that puts them, `model` and `weapon` in place.
pub fn rig(
    model: &Gd<Node3D>,
    weapon: Option<&Gd<Node3D>>,
    options: &ShooterOptions,
) -> Result<RiggedShooter, String> {
    let placement = Placement::of(model.get_transform()).ok_or(BAD_TRANSFORM)?;
    let person = Person::of(model)?;
    let given_body = parent_of::<SkitterShooter>(model);
    check_nodes(model, &person, weapon, given_body.as_ref())?;
    let mixer_root = mixer_root_of(model, &person);
    let writer =
        ClipWriter { person: &person, skeleton_path: mixer_root.get_path_to(&person.skeleton) };
    let clips = ShooterClips::new(model, &writer, options)?;

    // From the model's own space to the body's.
    let skeleton_in_model = space_within(&person.skeleton.clone().upcast(), model);
    let into_body = person.body.from_skeleton * invert(&skeleton_in_model).ok_or(BAD_TRANSFORM)?;
    let is_new = given_body.is_none();
    let root = given_body.unwrap_or_else(|| new_body(model, &placement, &into_body));
    let body = root.clone().upcast::<Node>();
    let owner = model.get_owner().or(root.get_owner()).unwrap_or_else(|| body.clone());

    let mut edit = Edit::default();
    keep_character_rig(&person.skeleton, &mut edit);
    // It is built outside the tree if it can be, so that no node finds it half made.
    if is_new {
        edit.place(&model.clone().upcast(), &body, -1, Some(&owner));
    }
    edit.set(&model.clone().upcast(), "name", StringName::from(&name_in_body(model)).to_variant());
    if weapon.is_some() {
        hide_props(&person, &mut edit);
    }
    let height = height_of(&person);
    place_model(model, into_body, height, &mut edit);
    for mixer in descendants_of::<AnimationMixer>(model) {
        edit.set(&mixer.upcast(), "active", false.to_variant());
    }
    if children_of::<CollisionShape3D>(&body).is_empty() {
        edit.place(&capsule(&person, height), &body, -1, Some(&owner));
    }
    let tree = animation_tree(model, &mixer_root, &writer, &clips);
    edit.place(&tree, &body, -1, Some(&owner));
    if let Err(why) = add_modifiers(model, &person, weapon, &owner, &mut edit) {
        edit.discard(&[Some(model), weapon]);
        if is_new {
            body.free();
        }
        return Err(why);
    }
    // What the user has set on a body of their own is kept.
    let defaults = SkitterShooter::new_alloc();
    for (property, value) in body_settings(&person, &clips.set, height) {
        if body.get(property) == defaults.get(property) {
            edit.set(&body, property, value.to_variant());
        }
    }
    defaults.free();
    if let Some(parent) = model.get_parent().filter(|_| is_new) {
        edit.place(&body, &parent, model.get_index(), model.get_owner().as_ref());
    }
    edit.open(&person.skeleton.clone().upcast(), &owner);
    let problem = Some(clips.problems.join(" Also, ")).filter(|it| !it.is_empty());
    Ok(RiggedShooter { edit, root, problem, set: clips.set })
}

/// A library of these clips on the skeleton of `model`, and what was left out of it.
pub fn retarget(
    model: &Gd<Node3D>,
    clips: &Variant,
) -> Result<(Gd<AnimationLibrary>, Vec<String>), String> {
    let person = Person::of(model)?;
    let skeleton_path = mixer_root_of(model, &person).get_path_to(&person.skeleton);
    library::retargeted(&ClipWriter { person: &person, skeleton_path }, clips)
}

fn check_nodes(
    model: &Gd<Node3D>,
    person: &Person,
    weapon: Option<&Gd<Node3D>>,
    body: Option<&Gd<SkitterShooter>>,
) -> Result<(), String> {
    let modifiers = children_of::<SkeletonModifier3D>(&person.skeleton);
    if let Some(rival) = modifiers.iter().find(|it| RIVALS.iter().any(|&class| it.is_class(class)))
    {
        return Err(format!(
            "it has a {} already. Remove that, or start from a new instance of the model.",
            rival.get_class()
        ));
    }
    if body.is_some_and(|body| body.has_node("AnimationTree")) {
        return Err("the SkitterShooter above it has an AnimationTree already. Remove that, or move the model out.".into());
    }
    let holds_it = |weapon: &Gd<Node3D>| {
        *weapon == person.skeleton.clone().upcast() || weapon.is_ancestor_of(&person.skeleton)
    };
    if weapon.is_some_and(holds_it) {
        return Err("the weapon is the model, or has the model in it. Pass a gun, or null.".into());
    }
    let is_inside_file =
        |weapon: &Gd<Node3D>| model.is_ancestor_of(weapon) && crate::bridge::ticking::is_editor();
    if weapon.is_some_and(is_inside_file) {
        return Err(
            "the weapon is part of the model, so it cannot be moved. Give it a scene of its own."
                .into(),
        );
    }
    Ok(())
}

/// The node that the paths of the model's own clips start from.
fn mixer_root_of(model: &Gd<Node3D>, person: &Person) -> Gd<Node> {
    let players = descendants_of::<AnimationPlayer>(model);
    let mut roots = players.iter().filter_map(|it| it.get_node_or_null(&it.get_root_node()));
    let own = model.clone().upcast::<Node>();
    let fits = |root: &Gd<Node>| own.is_ancestor_of(root) && root.is_ancestor_of(&person.skeleton);
    roots.find(fits).unwrap_or(own)
}

/// A body that stands where the model does.
fn new_body(model: &Gd<Node3D>, placement: &Placement, into_body: &Affine3A) -> Gd<SkitterShooter> {
    let mut body = SkitterShooter::new_alloc();
    body.set_name(&format!("{}Shooter", name_in_body(model)));
    let transform = placement.affine() * invert(into_body).unwrap_or_default();
    let rotation = Placement::of(transform.engine()).unwrap_or(Placement::IDENTITY).pose.rotation;
    body.set_transform(
        Affine3A::from_rotation_translation(rotation, placement.pose.position).engine(),
    );
    body
}

/// Puts the model's feet on the body's origin, facing −Z.
fn place_model(model: &Gd<Node3D>, mut into_body: Affine3A, height: f32, edit: &mut Edit) {
    // Grounding takes the model's origin for its floor, so what is in the model is moved instead.
    let lift = into_body.translation.y;
    if lift.abs() > TUNING.origin_tolerance * height && !model.is_class("Skeleton3D") {
        into_body.translation.y = 0.0;
        let lift = into_body.inverse().transform_vector3(Vec3::Y * lift);
        for child in children_of::<Node3D>(model) {
            let position = child.get_position().glam() + lift;
            edit.set(&child.upcast(), "position", position.engine().to_variant());
        }
    }
    edit.set(&model.clone().upcast(), "transform", into_body.engine().to_variant());
}

/// Hides what a skinned model holds in its hands already, such as a pack's swords and crossbows.
fn hide_props(person: &Person, edit: &mut Edit) {
    let skeleton = &person.skeleton;
    // A robot's hands are themselves meshes on attachments.
    if !children_of::<MeshInstance3D>(skeleton).iter().any(|mesh| mesh.get_skin().is_some()) {
        return;
    }
    let bones = &person.body.rig.skeleton;
    let is_held =
        |bone: usize| person.body.hands().into_iter().any(|hand| is_prop(bones, hand, bone));
    for mesh in children_of::<MeshInstance3D>(skeleton) {
        let points = skin_of(&mesh, skeleton).points(bones.len());
        if !points.is_empty() && points.iter().all(|point| is_held(point.bone)) {
            edit.set(&mesh.upcast(), "visible", false.to_variant());
        }
    }
    for attachment in children_of::<BoneAttachment3D>(skeleton) {
        let bone = usize::try_from(skeleton.find_bone(&attachment.get_bone_name()));
        let holds =
            |hand: usize| bone.is_ok_and(|bone| person.body.rig.skeleton.carries(hand, bone));
        if person.body.hands().into_iter().any(holds) {
            edit.set(&attachment.upcast(), "visible", false.to_variant());
        }
    }
}

/// In metres.
fn height_of(person: &Person) -> f32 {
    let body = &person.body;
    let record = record_for(&person.skeleton);
    let heights = record.skin.iter().map(|it| body.from_skeleton.transform_point3(it.position).y);
    let guessed = TUNING.height_by_head * body.rig.skeleton.at(body.head()).y;
    heights.reduce(f32::max).unwrap_or(guessed).max(body.hip_height())
}

fn capsule(person: &Person, height: f32) -> Gd<Node> {
    let radius = TUNING.radius_by_shoulders * person.body.shoulder_width();
    let mut shape = CapsuleShape3D::new_gd();
    shape.set_radius(radius.clamp(TUNING.min_radius * height, TUNING.max_radius * height));
    shape.set_height(height);
    let position = Vector3::UP * (height / 2.0);
    node::<CollisionShape3D>(vec![
        ("shape", shape.to_variant()),
        ("position", position.to_variant()),
    ])
}

fn body_settings(person: &Person, set: &ClipSet, height: f32) -> Vec<(&'static str, f32)> {
    let step_height = TUNING.step_height * height;
    let settings = [
        ("walk_speed", set.walk_speed()),
        ("run_speed", set.run_speed(&person.body)),
        ("crouch_speed", set.crouch_speed()),
        ("jump_height", Some(TUNING.jump_height * height)),
        ("step_height", Some(step_height)),
        ("floor_snap_length", Some(step_height)),
        ("floor_max_angle", Some(TUNING.max_slope.to_radians())),
        ("crouch_height", Some(set.crouched_fraction(&person.body, height))),
    ];
    settings.into_iter().filter_map(|(property, value)| Some((property, value?))).collect()
}

fn animation_tree(
    model: &Gd<Node3D>,
    mixer_root: &Gd<Node>,
    writer: &ClipWriter,
    clips: &ShooterClips,
) -> Gd<Node> {
    let upper_body = writer.person.body.upper_body();
    let upper_body: Vec<_> = upper_body.into_iter().map(|bone| writer.track_path(bone)).collect();
    let mut nodes = tree::build(&clips.set, &upper_body);
    nodes.set_meta(HELD_KEY, &clips.held.to_variant());
    let mut tree = AnimationTree::new_alloc();
    tree.set_name("AnimationTree");
    let within = model.get_path_to(mixer_root);
    let within = if within == ".".into() { String::new() } else { format!("/{within}") };
    tree.set_root_node(&format!("../{}{within}", name_in_body(model)));
    tree.add_animation_library(LIBRARY, &clips.library);
    tree.set_tree_root(&nodes);
    // A Transition plays nothing until it is asked to, and in the editor the body never asks.
    let first = nodes.get_node(GAIT).map(|gait| gait.get_input_name(0)).unwrap_or_default();
    tree.set(&format!("parameters/{GAIT}/transition_request"), &first.to_variant());
    // A deterministic tree would put a node at the origin whenever the clip that moves it is not playing.
    tree.set_deterministic(!moves_nodes(model));
    tree.upcast()
}

/// The name that the model has under the body. One that the engine has made up would change.
fn name_in_body(model: &Gd<Node3D>) -> String {
    let name = model.get_name().to_string();
    if name.is_empty() || name.starts_with('@') { "Model".into() } else { name }
}

/// Whether any of the model's own clips moves a node, and not only bones.
fn moves_nodes(model: &Node) -> bool {
    const KINDS: [TrackType; 4] =
        [TrackType::POSITION_3D, TrackType::ROTATION_3D, TrackType::SCALE_3D, TrackType::VALUE];
    Sources::own_clips(model).iter().any(|clip| {
        let clip = &clip.animation;
        (0..clip.get_track_count()).any(|track| {
            let kind = clip.track_get_type(track);
            let is_node = clip.track_get_path(track).get_subname_count() == 0;
            KINDS.contains(&kind) && (is_node || kind == TrackType::VALUE)
        })
    })
}

/// The stride and the grounder go ahead of any modifiers that the skeleton has, and the rest after.
fn add_modifiers(
    model: &Gd<Node3D>,
    person: &Person,
    weapon: Option<&Gd<Node3D>>,
    owner: &Gd<Node>,
    edit: &mut Edit,
) -> Result<(), String> {
    let skeleton = person.skeleton.clone().upcast::<Node>();
    let to_model = person.skeleton.get_path_to(model);
    let to_tree = NodePath::from(&format!("../{to_model}/../AnimationTree"));
    let stride = node::<SkitterStride>(vec![("animation", to_tree.to_variant())]);
    let grounder = children_of::<FootGrounder>(&skeleton).into_iter().next();
    let first = children_of::<SkeletonModifier3D>(&skeleton).into_iter().next();
    let index = grounder.as_ref().map(|it| it.get_index()).or(first.map(|it| it.get_index()));
    edit.place(&stride, &skeleton, index.unwrap_or(-1), Some(owner));
    if grounder.is_none() {
        let index = index.map_or(-1, |index| index + 1);
        edit.place(&node::<FootGrounder>(Vec::new()), &skeleton, index, Some(owner));
    }
    let armament = super::humanoid::arm(&person.skeleton, weapon, Some(owner), edit)?;
    // The body puts the target in the world in each frame.
    let mut target = armament.target;
    target.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    if children_of::<SkitterReaction>(&skeleton).is_empty() {
        edit.place(&node::<SkitterReaction>(Vec::new()), &skeleton, -1, Some(owner));
    }
    if children_of::<SkitterRagdoll>(&skeleton).is_empty() {
        edit.place(&node::<SkitterRagdoll>(Vec::new()), &skeleton, -1, Some(owner));
    }
    Ok(())
}
