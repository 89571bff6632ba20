//! The buttons at the top of the inspector: set-up for a model, and what was found for a creature.

use super::controls::label;
use super::correcting::{self, stands_for};
use super::history;
use super::panel_rows::{
    RIG_SHOOTER, RIG_WHOLE_BODY, add_creature_rows, add_rig_rows, add_skeleton_rows,
    add_vehicle_row,
};
use super::rig_options::RigOptions;
use super::shooter_options::ShooterControls;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::report;
use crate::bridge::rig_resource::SkitterRig;
use crate::bridge::skeleton::main_skeleton;
use crate::creature::{SkitterBody, SpiderLegIK3D};
use crate::rigging::corrections::RiggedCreature;
use crate::rigging::options::Options;
use crate::rigging::rereading::{forward_in_model, walker_root};
use crate::rigging::{Edit, bake, humanoid, shooter, vehicle, walker, whole_body};
use godot::classes::text_server::{AutowrapMode, OverrunBehavior};
use godot::classes::{
    EditorInterface, Label, MenuButton, MeshInstance3D, ResourceSaver, SpinBox, VBoxContainer,
};
use godot::global::Error;
use godot::prelude::*;
use skitter_motion::rig::BodyType;

const MODEL_CHANGED: &str = "the model has changed. Select it again.";

#[derive(GodotClass)]
#[class(init, tool, internal, base = VBoxContainer)]
pub struct SkitterPanel {
    subject: Option<Gd<Node3D>>,
    options: Option<RigOptions>,
    shooter_controls: Option<ShooterControls>,
    base: Base<VBoxContainer>,
}

#[godot_api]
impl SkitterPanel {
    #[func]
    fn rig_walker(&mut self) {
        let Some(options) = self.options.clone() else { return };
        self.edit_scene("Rig Walker", |model, scene| {
            can_be_wrapped(model, scene, "a crawler")?;
            let rigged = walker::rig(model, &options.read(model)?)?;
            if let Some(problem) = &rigged.analysis.problem {
                report::log(
                    &model.clone().upcast(),
                    &format!("Rig Walker has rigged it, but {problem}"),
                );
            }
            Ok((rigged.edit, rigged.root.upcast()))
        });
    }

    #[func]
    fn rig_vehicle(&mut self) {
        self.edit_scene("Rig Vehicle", |model, scene| {
            can_be_wrapped(model, scene, "a vehicle")?;
            let rigged = vehicle::rig(model)?;
            if let Some(problem) = &rigged.problem {
                report::log(
                    &model.clone().upcast(),
                    &format!("Rig Vehicle has rigged it, but {problem}"),
                );
            }
            Ok((rigged.edit, rigged.root.upcast()))
        });
    }

    #[func]
    fn list_limbs(&self) {
        let subject = self.subject.as_ref().filter(|subject| subject.is_instance_valid());
        if let Some(options) = &self.options
            && let Some(model) = subject
        {
            options.list_limbs(model);
        }
    }

    #[func]
    fn rig_character(&mut self) {
        self.edit_scene("Rig Character", humanoid::rig_character);
    }

    #[func]
    fn choose_clips(&mut self, files: PackedStringArray) {
        if let Some(controls) = &mut self.shooter_controls {
            controls.choose_clips(files);
        }
    }

    #[func]
    fn rig_shooter(&mut self) {
        let Some(controls) = self.shooter_controls.clone() else { return };
        self.edit_scene("Rig Shooter", |model, scene| {
            can_be_wrapped(model, scene, "a body")?;
            let weapon = controls.new_weapon()?;
            let rigged = shooter::rig(model, weapon.as_ref(), &controls.options());
            let rigged = rigged.inspect_err(|_| weapon.into_iter().for_each(Gd::free))?;
            if let Some(problem) = &rigged.problem {
                report::log(
                    &model.clone().upcast(),
                    &format!("Rig Shooter has rigged it, but {problem}"),
                );
            }
            Ok((rigged.edit, rigged.root.upcast()))
        });
    }

    #[func]
    fn rig_whole_body(&mut self) {
        let root = self.creature().map(|creature| creature.root);
        self.edit_scene("Rig Whole Body", |model, scene| {
            whole_body::rig(root.as_ref().unwrap_or(model), scene)
        });
    }

    #[func]
    fn add_weapon_aim(&mut self) {
        self.edit_scene("Add Weapon Aim", |model, scene| {
            humanoid::add_weapon_aim(&main_skeleton(model).ok_or(MODEL_CHANGED)?, scene)
        });
    }

    #[func]
    fn add_foot_grounding(&mut self) {
        self.edit_scene("Add Foot Grounding", |model, scene| {
            humanoid::add_foot_grounding(&main_skeleton(model).ok_or(MODEL_CHANGED)?, scene)
        });
    }

    #[func]
    fn read_again(&mut self) {
        self.correct("Read Again", &Options::default());
    }

    #[func]
    fn set_build(&mut self, index: i32) {
        let build = BodyType::ALL.get(index as usize).copied();
        self.correct("Set Build", &Options { build, ..Options::default() });
    }

    #[func]
    fn turn_around(&mut self) {
        let skeleton =
            self.subject.as_ref().filter(|it| it.is_instance_valid()).and_then(main_skeleton);
        let forward = skeleton.as_ref().and_then(forward_in_model).map(|forward| -forward);
        self.correct("Turn Around", &Options { forward, ..Options::default() });
    }

    #[func]
    fn turn(&mut self, angle: f32) {
        self.edit_creature("Turn Model", |creature| Ok(creature.turn(angle)));
    }

    #[func]
    fn add_wander(&mut self) {
        self.edit_creature("Add Wander", |creature| Ok(creature.add_wander()));
    }

    #[func]
    fn remove_leg(&mut self, leg: i32) {
        self.edit_creature("Remove Leg", |creature| Ok(creature.remove_leg(leg)));
    }

    /// Studying the mesh takes a moment, so it waits until the menu opens.
    #[func]
    fn list_spare_limbs(&self, menu: Gd<MenuButton>) {
        let Some(mut popup) = menu.get_popup() else { return };
        let Some(creature) = self.creature() else { return };
        popup.clear();
        for name in &creature.spare_limbs() {
            popup.add_item(name);
        }
        if popup.get_item_count() == 0 {
            popup.add_item("No other limbs");
            popup.set_item_disabled(0, true);
        }
    }

    #[func]
    fn add_leg(&mut self, item: i32, menu: Gd<MenuButton>) {
        let bone = menu.get_popup().map(|popup| popup.get_item_text(item)).unwrap_or_default();
        self.edit_creature("Add Leg", |creature| creature.add_leg(&bone));
    }

    #[func]
    fn walk_on_spot(&self, is_on: bool) {
        if let Some(mut creature) = self.creature() {
            creature.controller.bind_mut().set_walks_on_spot(is_on);
        }
    }

    #[func]
    fn bake(&mut self, path: GString, speed: Gd<SpinBox>) {
        let saved = self.save_baked_walk(&path, speed.get_value() as f32);
        self.show_message(saved.map_err(|why| format!("Bake Walk changed nothing: {why}")));
    }
}

impl SkitterPanel {
    /// The panel for a node, if there is anything to offer.
    pub fn for_node(node: Gd<Node3D>) -> Option<Gd<Self>> {
        // A shooter has been rigged, and its model has the corrections.
        if node.is_class("SkitterShooter") {
            return None;
        }
        let creature = RiggedCreature::at(&node);
        let has_bones = creature.is_none() && is_skinned_model(&node);
        // Any imported model may be a tank.
        let skeleton = main_skeleton(&node).filter(|skeleton| stands_for(&node, skeleton));
        let rigged = skeleton.filter(|it| creature.is_some() || SkitterRig::on(it).is_some());
        let is_carried = rigged.as_ref().is_some_and(|it| walker_root(it).is_some());
        if creature.is_none() && !has_bones && rigged.is_none() && !is_rigid_model(&node) {
            return None;
        }
        let mut panel = Gd::from_init_fn(|base| Self {
            subject: Some(node),
            options: None,
            shooter_controls: None,
            base,
        });
        panel.set_name("SkitterPanel");
        let mut container = panel.clone().upcast::<Node>();
        if let Some(skeleton) = &rigged {
            add_rig_rows(&mut container, skeleton);
        }
        if let Some(creature) = creature {
            add_creature_rows(&mut container, creature);
        } else if is_carried {
            RIG_WHOLE_BODY.add_to(&mut container);
        } else {
            if has_bones {
                let options = add_skeleton_rows(&mut container);
                panel.bind_mut().options = Some(options);
                RIG_SHOOTER.add_to(&mut container);
                let controls = ShooterControls::add_to(&mut container);
                panel.bind_mut().shooter_controls = Some(controls);
            }
            add_vehicle_row(&mut container);
        }
        let mut message = label("");
        message.set_name("Message");
        message.set_autowrap_mode(AutowrapMode::WORD_SMART);
        message.set_text_overrun_behavior(OverrunBehavior::NO_TRIMMING);
        message.hide();
        panel.add_child(&message);
        Some(panel)
    }

    fn correct(&mut self, name: &str, options: &Options) {
        let subject = self.subject.clone().filter(|subject| subject.is_instance_valid());
        if let Some(Err(why)) = subject.map(|it| correcting::commit(&it, name, options)) {
            self.show_message(Err(format!("{name} changed nothing: {why}")));
        }
    }

    /// Returns what to tell the user.
    fn save_baked_walk(&self, path: &GString, speed: f32) -> Result<String, String> {
        let creature = self.creature().ok_or(MODEL_CHANGED)?;
        let mut clip = bake::walk(&creature.root, speed)?;
        clip.take_over_path(path);
        match ResourceSaver::singleton().save_ex(&clip).path(path).done() {
            Error::OK => Ok(format!("Saved {:.2} s to {path}.", clip.get_length())),
            _ => Err(format!("\"{path}\" cannot be written. Choose another file.")),
        }
    }

    fn creature(&self) -> Option<RiggedCreature> {
        RiggedCreature::at(self.subject.as_ref().filter(|subject| subject.is_instance_valid())?)
    }

    /// Commits an edit to the creature, if that belongs to the scene that is open.
    fn edit_creature(
        &mut self,
        name: &str,
        make: impl FnOnce(RiggedCreature) -> Result<Edit, String>,
    ) {
        self.edit_scene(name, |root, scene| {
            let creature = RiggedCreature::at(root).ok_or(MODEL_CHANGED)?;
            if creature.controller.get_owner().as_ref() != Some(scene) {
                return Err(
                    "its legs belong to another scene. Open that one to change them.".into()
                );
            }
            Ok((make(creature)?, root.clone().upcast()))
        });
    }

    /// Commits an edit as an action called `name`, or shows why there is none.
    ///
    /// `make` is given the subject and the scene's root. It returns an edit and what to select.
    fn edit_scene(
        &mut self,
        name: &str,
        make: impl FnOnce(&Gd<Node3D>, &Gd<Node>) -> Result<(Edit, Gd<Node>), String>,
    ) {
        let subject = self.subject.clone().filter(|subject| subject.is_instance_valid());
        let Some(subject) = subject else { return };
        let Some(scene) = EditorInterface::singleton().get_edited_scene_root() else { return };
        match make(&subject, &scene) {
            Ok((edit, selected)) => {
                history::commit(name, edit, subject.upcast(), selected);
            }
            Err(why) => self.show_message(Err(format!("{name} changed nothing: {why}"))),
        }
    }

    fn show_message(&mut self, outcome: Result<String, String>) {
        let Some(mut message) = self.base().try_get_node_as::<Label>("Message") else { return };
        let colour = message
            .get_theme_color_ex(if outcome.is_ok() { "success_color" } else { "warning_color" })
            .theme_type("Editor")
            .done();
        message.add_theme_color_override("font_color", colour);
        message.set_text(&outcome.unwrap_or_else(|why| why));
        message.show();
    }
}

/// Whether a node is a model with a skeleton, which has not been rigged as a creature.
fn is_skinned_model(node: &Gd<Node3D>) -> bool {
    let Some(skeleton) = main_skeleton(node) else { return false };
    // A level with one character in it is not a model.
    let owner = skeleton.get_owner();
    let has_own_skeleton = owner == node.get_owner() || owner == Some(node.clone().upcast());
    (is_scene_instance(node) || has_own_skeleton || node.is_class("Skeleton3D"))
        && descendants_of::<SpiderLegIK3D>(node).is_empty()
        && descendants_of::<SkitterBody>(node).is_empty()
}

/// Whether a node is an imported model with meshes and no skeleton.
fn is_rigid_model(node: &Gd<Node3D>) -> bool {
    node.get_class() == "Node3D"
        && is_scene_instance(node)
        && !descendants_of::<MeshInstance3D>(node).is_empty()
        && main_skeleton(node).is_none()
}

fn is_scene_instance(node: &Gd<Node3D>) -> bool {
    !node.get_scene_file_path().is_empty() && node.get_owner().is_some()
}

/// Whether `what` can go above a model in the scene that is being edited.
fn can_be_wrapped(model: &Gd<Node3D>, scene: &Gd<Node>, what: &str) -> Result<(), String> {
    if model.clone().upcast::<Node>() == *scene {
        Err(format!(
            "it is the scene's root, and {what} must go above it. Drag the model into another 3D scene, and rig it there."
        ))
    } else if model.get_owner().as_ref() != Some(scene) {
        Err("it is part of an instanced scene, so it cannot be moved. Select that scene's root."
            .into())
    } else {
        Ok(())
    }
}
