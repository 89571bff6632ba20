//! Sets a model up in one step, at run time or from the editor.

pub mod analysis;
pub mod bake;
pub mod corrections;
mod edit;
pub mod humanoid;
mod loose_meshes;
pub mod options;
mod problems;
mod readings;
pub mod rereading;
mod settings;
pub mod shooter;
pub mod vehicle;
pub mod walker;
pub mod whole_body;

pub use edit::Edit;

use crate::bridge::report;
use crate::bridge::ticking::is_editor;
use crate::character::SkitterStride;
use crate::creature::SurfaceCrawler3D;
use crate::shooter::SkitterShooter;
use crate::vehicles::TrackedVehicle3D;
use crate::whole_body::SkitterFullBodyIK;
use analysis::RigAnalysis;
use godot::classes::{Animation, AnimationLibrary};
use godot::prelude::*;
use options::{Options, OptionsArgument};

const NULL_MODEL: &str = "it was given null. Pass a Node3D.";

/// Turns a model into a walking creature, a character on clips, a shooter or a tank, and bakes a walk.
///
/// The inspector's Rig Walker, Rig Character, Rig Shooter, Rig Whole Body, Rig Vehicle and Bake Walk buttons do the same, with undo.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct SkitterRigger;

#[godot_api]
impl SkitterRigger {
    /// Finds the legs and the body of [param model] and returns a crawler that contains it, ready to drive. If the model had a parent, the crawler takes its place there. The crawler's origin is on the ground, with -Z forward.
    ///
    /// It reads the skin, the skeleton and any clips, for up to 2,048 bones and 2 to 100 legs, or a snake, and keeps what it finds in a [SkitterRig]. A model whose rest pose does not stand is put in one that does. It then tries a few steps. If the skin drags, sinks or tears in every reading, or the reading is in doubt, it keeps the best and logs what is wrong. A swimmer or a flyer is put in the crawler, but is not animated. When it cannot tell at all, it logs why, changes nothing and returns [code]null[/code].
    ///
    /// Whatever [param options] state is obeyed, or refused with the reason. They may have [code]build[/code], as in [method rig_walker_with_report]; [code]parts[/code], a dictionary from bones' names to the words of [method SkitterRig.get_part]; [code]legs[/code], their number; [code]forward[/code], a [Vector3] in the model's axes; [code]leg_bones[/code], the name of a bone of each leg; and [code]carrier[/code]. That is [code]"crawler"[/code], [code]"character_body"[/code] for a [CharacterBody3D] with a fitted collider, or a [Node3D] of your own. With the last two there is no crawler to return, so use [method rig_walker_with_report].
    #[func]
    fn rig_walker(
        model: Option<Gd<Node3D>>,
        #[opt(default = OptionsArgument::default())] options: OptionsArgument,
    ) -> Option<Gd<SurfaceCrawler3D>> {
        let model = non_null(model, "rig_walker")?;
        let (root, analysis) = apply_walker(&model, &options)
            .inspect_err(|why| log_refusal(&model, "rig", why))
            .ok()?;
        if let Some(problem) = analysis.problem {
            report::log(&model.upcast(), &format!("SkitterRigger has rigged it, but {problem}"));
        }
        root.try_cast().ok()
    }

    /// Does what [method rig_walker] does, logs nothing, and returns what it found.
    ///
    /// [code]creature[/code] is the node that moves, or [code]null[/code] if nothing was changed. [code]problem[/code] says what is wrong, or is empty. With a creature there are also [code]build[/code], which is [code]"upright"[/code], [code]"sprawling"[/code], [code]"long"[/code], [code]"swimming"[/code] or [code]"flying"[/code]; [code]size[/code], the height of the hips or else L, in metres; and the names of the bones in [code]legs[/code], [code]spine[/code], [code]neck[/code], [code]tail[/code], [code]hands[/code], [code]wings[/code] and [code]fins[/code].
    #[func]
    fn rig_walker_with_report(
        model: Option<Gd<Node3D>>,
        #[opt(default = OptionsArgument::default())] options: OptionsArgument,
    ) -> VarDictionary {
        let outcome =
            model.ok_or_else(|| NULL_MODEL.into()).and_then(|model| apply_walker(&model, &options));
        match outcome {
            Ok((root, analysis)) => analysis.report(&root),
            Err(problem) => vdict! { "creature" => &Variant::nil(), "problem" => problem },
        }
    }

    /// Reads [param model] again with more [param options], and changes its nodes to match. It is a creature or a character that has been rigged, or the model or the skeleton in one.
    ///
    /// The options are those of [method rig_walker] but [code]carrier[/code], and are added to those in its [SkitterRig]. [code]null[/code] takes back an option, or in [code]parts[/code] what was said of a bone. Settings that do not come from the reading are kept. A ragdoll's bodies are fitted again when it next goes limp. It logs nothing, and returns what [method rig_walker_with_report] does. If the options cannot hold, or the creature is limp, it changes nothing.
    #[func]
    fn correct(
        model: Option<Gd<Node3D>>,
        #[opt(default = OptionsArgument::default())] options: OptionsArgument,
    ) -> VarDictionary {
        let reread = |model: Gd<Node3D>| rereading::reread(&model, &Options::parse(&options.0)?);
        match model.ok_or_else(|| NULL_MODEL.into()).and_then(reread) {
            Ok(rereading::Reread { mut edit, root, analysis }) => {
                edit.apply();
                analysis.report(&root)
            }
            Err(problem) => vdict! { "creature" => &Variant::nil(), "problem" => problem },
        }
    }

    /// Gives [param model], a character with clips of its own, a [SkitterStride] and a [FootGrounder], and returns the first. The stride is given the model's [AnimationPlayer], or the [AnimationTree] in or beside it. On failure it logs why, changes nothing and returns [code]null[/code].
    #[func]
    fn rig_character(model: Option<Gd<Node3D>>) -> Option<Gd<SkitterStride>> {
        let model = non_null(model, "rig_character")?;
        apply_edit(&model, humanoid::rig_character)?.try_cast().ok()
    }

    /// Makes a [SkitterShooter] of [param model], a humanoid, with [param weapon] in its hands, and returns it. If the model's parent is a [SkitterShooter], that one is used. Otherwise a new one takes the model's place. [param weapon] may be [code]null[/code].
    ///
    /// The option [code]clips[/code] adds to the model's own clips. It takes what [method retarget_clips] does. Idles, walks, runs, strafes and crouches are told apart by their motion, looped in place and put in an [AnimationTree]. Those that are missing are made from the natural gait. To choose for yourself, give clips' names as [code]idle[/code], [code]crouch[/code], [code]air[/code] and the array [code]gaits[/code].
    ///
    /// It logs any clips that it leaves out. On failure it logs why, changes nothing and returns [code]null[/code].
    #[func]
    fn rig_shooter(
        model: Option<Gd<Node3D>>,
        weapon: Option<Gd<Node3D>>,
        #[opt(default = OptionsArgument::default())] options: OptionsArgument,
    ) -> Option<Gd<SkitterShooter>> {
        let model = non_null(model, "rig_shooter")?;
        let rigged = apply_shooter(&model, weapon.as_ref(), &options)
            .inspect_err(|why| log_refusal(&model, "rig", why))
            .ok()?;
        if let Some(problem) = &rigged.problem {
            report::log(&model.upcast(), &format!("SkitterRigger has rigged it, but {problem}"));
        }
        Some(rigged.root.clone())
    }

    /// Does what [method rig_shooter] does, logs nothing, and returns the [code]shooter[/code] or [code]null[/code], and a [code]problem[/code] that may be empty.
    ///
    /// With a shooter there are also the names of its [code]idle[/code], [code]crouch[/code] and [code]air[/code] clips; [code]gaits[/code] and [code]crouch_gaits[/code], which are dictionaries from clips' names to their velocities, with -Z forward; and the names of the [code]others[/code].
    #[func]
    fn rig_shooter_with_report(
        model: Option<Gd<Node3D>>,
        weapon: Option<Gd<Node3D>>,
        #[opt(default = OptionsArgument::default())] options: OptionsArgument,
    ) -> VarDictionary {
        let model = model.ok_or_else(|| NULL_MODEL.into());
        match model.and_then(|model| apply_shooter(&model, weapon.as_ref(), &options)) {
            Ok(rigged) => rigged.report(),
            Err(problem) => vdict! { "shooter" => &Variant::nil(), "problem" => problem },
        }
    }

    /// Returns a library of [param clips], made for the skeleton of [param model], a humanoid. Bones' names, axes, lengths and rest poses may all differ. The model is not changed, and the tracks' paths suit its own [AnimationPlayer] or a new one directly under it.
    ///
    /// [param clips] is the path of a file or a folder, a [PackedScene], a model, an [AnimationLibrary] or an [Animation]; or an array of those; or a dictionary of them by name. A clip called [code]mixamo_com[/code] is named for its file. A library or an animation has no skeleton, so it must be for this model's bones or for those of another model in [param clips]. It takes up to 512 clips of up to 120 s, and logs any that it leaves out. On failure it logs why and returns [code]null[/code].
    #[func]
    fn retarget_clips(model: Option<Gd<Node3D>>, clips: Variant) -> Option<Gd<AnimationLibrary>> {
        let model = non_null(model, "retarget_clips")?;
        let (library, problems) = shooter::retarget(&model, &clips)
            .inspect_err(|why| log_refusal(&model, "retarget clips to", why))
            .ok()?;
        if !problems.is_empty() {
            report::log(
                &model.upcast(),
                &format!(
                    "SkitterRigger has retargeted clips to it, but {}",
                    problems.join(" Also, ")
                ),
            );
        }
        Some(library)
    }

    /// Gives [param model], a character or a rigged creature in the tree, a [SkitterFullBodyIK], a [SkitterReaction] and a [SkitterRagdoll] with its bodies, and returns the first. They go after its other modifiers, and are named for their classes. On failure it logs why, changes nothing and returns [code]null[/code].
    #[func]
    fn rig_whole_body(model: Option<Gd<Node3D>>) -> Option<Gd<SkitterFullBodyIK>> {
        let model = non_null(model, "rig_whole_body")?;
        apply_edit(&model, whole_body::rig)?.try_cast().ok()
    }

    /// Finds the tracks, wheels, turret and gun of [param model], and returns a vehicle that contains it, ready to drive. If the model had a parent, the vehicle takes its place there. The model keeps its size, and is turned to face -Z, gun first.
    ///
    /// Wheels that are merged into the hull are cut out of a copy of its mesh, and so is a tread that has neither link bones nor even UVs. It logs once what it could not find. If the model does not stand on two tracks, or has over a million triangles, it logs why, changes nothing and returns [code]null[/code].
    #[func]
    fn rig_vehicle(model: Option<Gd<Node3D>>) -> Option<Gd<TrackedVehicle3D>> {
        let model = non_null(model, "rig_vehicle")?;
        let mut rigged =
            vehicle::rig(&model).inspect_err(|why| log_refusal(&model, "rig", why)).ok()?;
        rigged.edit.apply();
        if let Some(problem) = rigged.problem {
            report::log(&model.upcast(), &format!("SkitterRigger has rigged it, but {problem}"));
        }
        rigged.root.try_cast().ok()
    }

    /// Does what [method rig_vehicle] does, logs nothing, and returns the [code]vehicle[/code] or [code]null[/code], and a [code]problem[/code] that may be empty. With a vehicle there are also [code]wheels[/code], their number, and [code]tread[/code], which is [code]"bones"[/code], [code]"scroll"[/code], [code]"skinned"[/code] or [code]"none"[/code].
    #[func]
    fn rig_vehicle_with_report(model: Option<Gd<Node3D>>) -> VarDictionary {
        let outcome = model.ok_or_else(|| NULL_MODEL.into()).and_then(|model| vehicle::rig(&model));
        match outcome {
            Ok(vehicle::Rigged { mut edit, root, problem, tread, wheels }) => {
                edit.apply();
                vdict! {
                    "vehicle" => &root,
                    "problem" => problem.unwrap_or_default(),
                    "tread" => tread,
                    "wheels" => wheels as i64,
                }
            }
            Err(problem) => vdict! { "vehicle" => &Variant::nil(), "problem" => problem },
        }
    }

    /// Records [param creature] walking straight ahead on level ground at [param speed], in m/s, as a looping clip that plays on the spot without Skitter.
    ///
    /// [param creature] is the parent of a [LegGaitController], and must be in the tree. Track paths start at its child that holds the skeleton, where an imported model's [AnimationPlayer] expects them. On failure it logs why and returns [code]null[/code].
    #[func]
    fn bake_walk(creature: Option<Gd<Node3D>>, speed: f32) -> Option<Gd<Animation>> {
        let creature = non_null(creature, "bake_walk")?;
        bake::walk(&creature, speed).inspect_err(|why| log_refusal(&creature, "bake", why)).ok()
    }
}

/// Rigs a walker, and returns the node that moves and what was found.
fn apply_walker(
    model: &Gd<Node3D>,
    options: &OptionsArgument,
) -> Result<(Gd<Node3D>, RigAnalysis), String> {
    let walker::RiggedWalker { mut edit, root, analysis } =
        walker::rig(model, &Options::parse(&options.0)?)?;
    edit.apply();
    Ok((root, analysis))
}

fn apply_shooter(
    model: &Gd<Node3D>,
    weapon: Option<&Gd<Node3D>>,
    options: &OptionsArgument,
) -> Result<shooter::RiggedShooter, String> {
    let mut rigged = shooter::rig(model, weapon, &shooter::ShooterOptions::parse(&options.0)?)?;
    rigged.edit.apply();
    Ok(rigged)
}

/// Applies the edit that `make` builds for `model` and its owner, and returns the node that comes with it.
fn apply_edit(
    model: &Gd<Node3D>,
    make: impl FnOnce(&Gd<Node3D>, &Gd<Node>) -> Result<(Edit, Gd<Node>), String>,
) -> Option<Gd<Node>> {
    let owner = model.get_owner().unwrap_or_else(|| model.clone().upcast());
    let (mut edit, node) =
        make(model, &owner).inspect_err(|why| log_refusal(model, "rig", why)).ok()?;
    edit.apply();
    if !is_editor() && !owner.get_scene_file_path().is_empty() && !is_current_scene(&owner) {
        edit.keep_in_duplicates();
    }
    Some(node)
}

fn is_current_scene(node: &Gd<Node>) -> bool {
    node.get_tree_or_null().and_then(|tree| tree.get_current_scene()).as_ref() == Some(node)
}

/// Passes an argument on, and logs it if it is null.
fn non_null(node: Option<Gd<Node3D>>, method: &str) -> Option<Gd<Node3D>> {
    if node.is_none() {
        report::log_named(
            "SkitterRigger",
            "",
            &format!("`{method}` was given null. Pass a Node3D."),
        );
    }
    node
}

fn log_refusal(node: &Gd<Node3D>, verb: &str, why: &str) {
    report::log(&node.clone().upcast(), &format!("SkitterRigger cannot {verb} it: {why}"));
}
