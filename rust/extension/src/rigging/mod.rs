//! Sets a model up in one step, at run time or from the editor.

pub mod bake;
pub mod corrections;
mod edit;
pub mod humanoid;
pub mod options;
mod settings;
pub mod study;
pub mod vehicle;
pub mod walker;
pub mod whole_body;

pub use edit::Edit;

use crate::bridge::report;
use crate::character::SkitterStride;
use crate::creature::SurfaceCrawler3D;
use crate::vehicles::TrackedVehicle3D;
use crate::whole_body::SkitterFullBodyIK;
use godot::classes::Animation;
use godot::prelude::*;
use options::Given;

/// Turns a model into a walking creature, a character on clips or a tank, and bakes a walk.
///
/// The inspector's Rig Walker, Rig Character, Rig Whole Body, Rig Vehicle and Bake Walk buttons do the same, with undo.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct SkitterRigger;

#[godot_api]
impl SkitterRigger {
    /// Finds the legs and the body of [param model] and returns a crawler that contains it, ready to drive. If the model had a parent, the crawler takes its place there. The crawler's origin is on the ground, with -Z forward.
    ///
    /// It reads the rest pose, the skin and any clips, for up to 2,048 bones and 2 to 100 legs, or a snake. It then tries a few steps. If the skin drags, sinks or tears in every reading, it keeps the best and logs what is wrong. When it cannot tell at all, it logs why, changes nothing and returns [code]null[/code].
    ///
    /// [param options] may have [code]legs[/code], their number; [code]forward[/code], a [Vector3] in the model's axes; [code]leg_bones[/code], the name of a bone of each leg; and [code]carrier[/code]. That is [code]"crawler"[/code], [code]"character_body"[/code] for a [CharacterBody3D] with a fitted collider, or a [Node3D] of your own. With the last two there is no crawler to return, so use [method rig_walker_with_report].
    #[func]
    fn rig_walker(
        model: Option<Gd<Node3D>>,
        #[opt(default = Given::default())] options: Given,
    ) -> Option<Gd<SurfaceCrawler3D>> {
        let model = given(model, "rig_walker")?;
        let (root, study) =
            rig(&model, &options).inspect_err(|why| refuse(&model, "rig", why)).ok()?;
        if let Some(problem) = study.problem {
            report::log(&model.upcast(), &format!("SkitterRigger has rigged it, but {problem}"));
        }
        root.try_cast().ok()
    }

    /// Does what [method rig_walker] does, logs nothing, and returns what it found.
    ///
    /// [code]creature[/code] is the node that moves, or [code]null[/code] if nothing was changed. [code]problem[/code] says what is wrong, or is empty. With a creature there are also [code]build[/code], which is [code]"upright"[/code], [code]"sprawling"[/code] or [code]"long"[/code]; [code]size[/code], the height of the hips or else L, in metres; and the names of the bones in [code]legs[/code], [code]spine[/code], [code]neck[/code], [code]tail[/code], [code]hands[/code] and [code]wings[/code].
    #[func]
    fn rig_walker_with_report(
        model: Option<Gd<Node3D>>,
        #[opt(default = Given::default())] options: Given,
    ) -> VarDictionary {
        let outcome = model
            .ok_or_else(|| "it was given null. Pass a Node3D.".into())
            .and_then(|model| rig(&model, &options));
        let (root, study) = match outcome {
            Ok(rigged) => rigged,
            Err(problem) => return vdict! { "creature" => &Variant::nil(), "problem" => problem },
        };
        let (rig, body) = (&study.rig, &study.rig.body);
        let mut report = vdict! {
            "creature" => &root,
            "problem" => study.problem.clone().unwrap_or_default(),
            "build" => format!("{:?}", rig.build).to_lowercase(),
            "size" => rig.size(),
            "legs" => &study.names(rig.anatomy.legs.iter().map(|leg| leg.root_bone)),
        };
        for (part, bones) in [
            ("spine", &body.spine),
            ("neck", &body.neck),
            ("tail", &body.tail),
            ("hands", &body.hands),
            ("wings", &body.wings),
        ] {
            report.set(part, &study.names(bones.iter().copied()));
        }
        report
    }

    /// Gives [param model], a character with clips of its own, a [SkitterStride] and a [FootGrounder], and returns the first. The stride is given the model's [AnimationPlayer], or the [AnimationTree] in or beside it if that has one [AnimationNodeTimeScale]. On failure it logs why, changes nothing and returns [code]null[/code].
    #[func]
    fn rig_character(model: Option<Gd<Node3D>>) -> Option<Gd<SkitterStride>> {
        let model = given(model, "rig_character")?;
        apply(&model, humanoid::rig_character)?.try_cast().ok()
    }

    /// Gives [param model], a character or a rigged creature in the tree, a [SkitterFullBodyIK], a [SkitterReaction] and a [SkitterRagdoll] with its bodies, and returns the first. They go after its other modifiers, and are named for their classes. On failure it logs why, changes nothing and returns [code]null[/code].
    #[func]
    fn rig_whole_body(model: Option<Gd<Node3D>>) -> Option<Gd<SkitterFullBodyIK>> {
        let model = given(model, "rig_whole_body")?;
        apply(&model, whole_body::rig)?.try_cast().ok()
    }

    /// Finds the tracks, wheels, turret and gun of [param model], and returns a vehicle that contains it, ready to drive. If the model had a parent, the vehicle takes its place there. The model keeps its size, and is turned to face -Z, gun first.
    ///
    /// Wheels that are merged into the hull are cut out of a copy of its mesh, and so is a tread that has neither link bones nor even UVs. It logs once what it could not find. If the model does not stand on two tracks, or has over a million triangles, it logs why, changes nothing and returns [code]null[/code].
    #[func]
    fn rig_vehicle(model: Option<Gd<Node3D>>) -> Option<Gd<TrackedVehicle3D>> {
        let model = given(model, "rig_vehicle")?;
        let mut rigged = vehicle::rig(&model).inspect_err(|why| refuse(&model, "rig", why)).ok()?;
        rigged.edit.apply();
        if let Some(problem) = rigged.problem {
            report::log(&model.upcast(), &format!("SkitterRigger has rigged it, but {problem}"));
        }
        rigged.root.try_cast().ok()
    }

    /// Does what [method rig_vehicle] does, logs nothing, and returns the [code]vehicle[/code] or [code]null[/code], and a [code]problem[/code] that may be empty. With a vehicle there are also [code]wheels[/code], their number, and [code]tread[/code], which is [code]"bones"[/code], [code]"scroll"[/code], [code]"skinned"[/code] or [code]"none"[/code].
    #[func]
    fn rig_vehicle_with_report(model: Option<Gd<Node3D>>) -> VarDictionary {
        match model
            .ok_or_else(|| "it was given null. Pass a Node3D.".into())
            .and_then(|model| vehicle::rig(&model))
        {
            Ok(vehicle::Rigged { mut edit, root, problem, tread, wheels }) => {
                edit.apply();
                vdict! { "vehicle" => &root, "problem" => problem.unwrap_or_default(), "tread" => tread, "wheels" => wheels as i64 }
            }
            Err(problem) => vdict! { "vehicle" => &Variant::nil(), "problem" => problem },
        }
    }

    /// Records [param creature] walking straight ahead on level ground at [param speed], in m/s, as a looping clip that plays on the spot without Skitter.
    ///
    /// [param creature] is the parent of a [LegGaitController], and must be in the tree. Track paths start at its child that holds the skeleton, where an imported model's [AnimationPlayer] expects them. On failure it logs why and returns [code]null[/code].
    #[func]
    fn bake_walk(creature: Option<Gd<Node3D>>, speed: f32) -> Option<Gd<Animation>> {
        let creature = given(creature, "bake_walk")?;
        bake::walk(&creature, speed).inspect_err(|why| refuse(&creature, "bake", why)).ok()
    }
}

fn rig(model: &Gd<Node3D>, options: &Given) -> Result<(Gd<Node3D>, study::Study), String> {
    let walker::Rigged { mut edit, root, study } =
        walker::rig(model, &options::Options::parse(&options.0)?)?;
    edit.apply();
    Ok((root, study))
}

/// Makes an edit to `model`, and returns the node that it names.
fn apply(
    model: &Gd<Node3D>,
    make: impl FnOnce(&Gd<Node3D>, &Gd<Node>) -> Result<(Edit, Gd<Node>), String>,
) -> Option<Gd<Node>> {
    let owner = model.get_owner().unwrap_or_else(|| model.clone().upcast());
    let (mut edit, node) = make(model, &owner).inspect_err(|why| refuse(model, "rig", why)).ok()?;
    edit.apply();
    Some(node)
}

fn given(node: Option<Gd<Node3D>>, method: &str) -> Option<Gd<Node3D>> {
    if node.is_none() {
        report::log_named(
            "SkitterRigger",
            "",
            &format!("`{method}` was given null. Pass a Node3D."),
        );
    }
    node
}

fn refuse(node: &Gd<Node3D>, verb: &str, why: &str) {
    report::log(&node.clone().upcast(), &format!("SkitterRigger cannot {verb} it: {why}"));
}
