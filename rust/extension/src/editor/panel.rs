//! The buttons at the top of the inspector: set-up for a model, and what was found for a creature.

use super::controls::{button, dress, icon_only, label, row};
use super::history;
use super::rig_options::RigOptions;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::report;
use crate::creature::{SkitterBody, SpiderLegIK3D};
use crate::rigging::corrections::Creature;
use crate::rigging::{Edit, bake, humanoid, vehicle, walker, whole_body};
use godot::classes::control::SizeFlags;
use godot::classes::file_dialog::FileMode;
use godot::classes::object::ConnectFlags;
use godot::classes::text_server::{AutowrapMode, OverrunBehavior};
use godot::classes::{
    CheckButton, EditorFileDialog, EditorInterface, Label, MenuButton, MeshInstance3D,
    ResourceSaver, Skeleton3D, SpinBox, VBoxContainer,
};
use godot::global::Error;
use godot::prelude::*;
use std::f32::consts::FRAC_PI_2;

#[derive(GodotClass)]
#[class(init, tool, internal, base = VBoxContainer)]
pub struct SkitterPanel {
    subject: Option<Gd<Node3D>>,
    options: Option<RigOptions>,
    base: Base<VBoxContainer>,
}

#[godot_api]
impl SkitterPanel {
    #[func]
    fn rig_walker(&mut self) {
        let Some(options) = self.options.clone() else { return };
        self.act("Rig Walker", |model, scene| {
            can_be_wrapped(model, scene, "a crawler")?;
            let rigged = walker::rig(model, &options.read(model)?)?;
            if let Some(problem) = &rigged.study.problem {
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
        self.act("Rig Vehicle", |model, scene| {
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
        self.options.iter().zip(subject).for_each(|(options, model)| options.list_limbs(model));
    }

    #[func]
    fn rig_character(&mut self) {
        self.act("Rig Character", humanoid::rig_character);
    }

    #[func]
    fn rig_whole_body(&mut self) {
        let root = self.creature().map(|creature| creature.root);
        self.act("Rig Whole Body", |model, scene| {
            whole_body::rig(root.as_ref().unwrap_or(model), scene)
        });
    }

    #[func]
    fn add_weapon_aim(&mut self) {
        self.act("Add Weapon Aim", |model, scene| {
            humanoid::add_weapon_aim(&skeleton_in(model).ok_or(GONE)?, scene)
        });
    }

    #[func]
    fn add_foot_grounding(&mut self) {
        self.act("Add Foot Grounding", |model, scene| {
            humanoid::add_foot_grounding(&skeleton_in(model).ok_or(GONE)?, scene)
        });
    }

    #[func]
    fn turn(&mut self, angle: f32) {
        self.correct("Turn Model", |creature| Ok(creature.turn(angle)));
    }

    #[func]
    fn add_wander(&mut self) {
        self.correct("Add Wander", |creature| Ok(creature.add_wander()));
    }

    #[func]
    fn remove_leg(&mut self, leg: i32) {
        self.correct("Remove Leg", |creature| Ok(creature.remove_leg(leg)));
    }

    /// Studying the mesh takes a moment, so it waits until the menu opens.
    #[func]
    fn list_spare_limbs(&self, menu: Gd<MenuButton>) {
        let (Some(mut popup), Some(creature)) = (menu.get_popup(), self.creature()) else { return };
        popup.clear();
        creature.spare_limbs().iter().for_each(|name| popup.add_item(name));
        if popup.get_item_count() == 0 {
            popup.add_item("No other limbs");
            popup.set_item_disabled(0, true);
        }
    }

    #[func]
    fn add_leg(&mut self, item: i32, menu: Gd<MenuButton>) {
        let bone = menu.get_popup().map(|popup| popup.get_item_text(item)).unwrap_or_default();
        self.correct("Add Leg", |creature| creature.add_leg(&bone));
    }

    #[func]
    fn walk_on_spot(&self, is_on: bool) {
        self.creature()
            .into_iter()
            .for_each(|mut creature| creature.controller.bind_mut().set_walks_on_spot(is_on));
    }

    #[func]
    fn bake(&mut self, path: GString, speed: Gd<SpinBox>) {
        let baked = self
            .creature()
            .ok_or_else(|| GONE.into())
            .and_then(|creature| bake::walk(&creature.root, speed.get_value() as f32));
        let saved = baked.and_then(|mut clip| {
            clip.take_over_path(&path);
            match ResourceSaver::singleton().save_ex(&clip).path(&path).done() {
                Error::OK => Ok(format!("Saved {:.2} s to {path}.", clip.get_length())),
                _ => Err(format!("\"{path}\" cannot be written. Choose another file.")),
            }
        });
        self.say(saved.map_err(|why| format!("Bake Walk changed nothing: {why}")));
    }
}

const WHOLE_BODY: (&str, &str, &str) = (
    "Rig Whole Body",
    "SkitterFullBodyIK",
    "Adds full-body IK, reactions to blows and wounds, and a ragdoll.",
);
const GONE: &str = "the model has changed. Select it again.";

impl SkitterPanel {
    /// The panel for a node, if there is anything to offer.
    pub fn for_node(node: Gd<Node3D>) -> Option<Gd<Self>> {
        let creature = Creature::at(&node);
        let is_model = || {
            let skeletons = descendants_of::<Skeleton3D>(&node).len()
                + usize::from(node.is_class("Skeleton3D"));
            let is_instance = !node.get_scene_file_path().is_empty() && node.get_owner().is_some();
            // A level with one character in it is not a model.
            let is_own = skeleton_in(&node).is_some_and(|skeleton| {
                skeleton.get_owner() == node.get_owner()
                    || skeleton.get_owner() == Some(node.clone().upcast())
            });
            skeletons > 0
                && (is_instance || is_own || node.is_class("Skeleton3D"))
                && descendants_of::<SpiderLegIK3D>(&node).is_empty()
                && descendants_of::<SkitterBody>(&node).is_empty()
        };
        let has_bones = creature.is_none() && is_model();
        // Any imported model may be a tank.
        let is_prop = || {
            node.get_class() == "Node3D"
                && node.get_owner().is_some()
                && !node.get_scene_file_path().is_empty()
                && !descendants_of::<MeshInstance3D>(&node).is_empty()
                && skeleton_in(&node).is_none()
        };
        if creature.is_none() && !has_bones && !is_prop() {
            return None;
        }
        let mut panel = Gd::from_init_fn(|base| Self { subject: Some(node), options: None, base });
        panel.set_name("SkitterPanel");
        match creature {
            Some(creature) => Self::show_creature(&mut panel, creature),
            None => {
                has_bones.then(|| Self::show_model(&mut panel));
                let (tip, action) = (
                    "Finds a tank's tracks, wheels, turret and gun, and makes it drive.",
                    panel.callable("rig_vehicle"),
                );
                panel.add_child(&button("Rig Vehicle", "TrackedVehicle3D", tip, &action));
            }
        }
        let mut message = label("");
        message.set_name("Message");
        message.set_autowrap_mode(AutowrapMode::WORD_SMART);
        message.set_text_overrun_behavior(OverrunBehavior::NO_TRIMMING);
        message.hide();
        panel.add_child(&message);
        Some(panel)
    }

    fn show_model(panel: &mut Gd<Self>) {
        let actions = [
            (
                "Rig Walker",
                "SurfaceCrawler3D",
                "Finds the legs and the body, and makes a creature that walks, runs or slithers.",
            ),
            (
                "Rig Character",
                "SkitterStride",
                "Fits the model's own clips to any speed, heading and ground.",
            ),
            (
                "Add Weapon Aim",
                "WeaponAim",
                "Adds a WeaponAim, a target, and markers for a weapon in the right hand.",
            ),
            (
                "Add Foot Grounding",
                "FootGrounder",
                "Adds a FootGrounder, which fits the clips' feet to the ground.",
            ),
            WHOLE_BODY,
        ];
        for (text, icon, tip) in actions {
            let action = panel.callable(&text.to_lowercase().replace(' ', "_"));
            panel.add_child(&button(text, icon, tip, &action));
            if panel.bind().options.is_none() {
                let options =
                    RigOptions::add_to(&mut panel.clone().upcast(), &panel.callable("list_limbs"));
                panel.bind_mut().options = Some(options);
            }
        }
    }

    fn show_creature(panel: &mut Gd<Self>, mut creature: Creature) {
        let (legs, length) =
            (creature.leg_count(), creature.controller.bind_mut().get_leg_length());
        let mut heading = label(&format!("{legs} legs of {length:.2} m"));
        heading.set_name("Found");
        let turns = [
            ("Turn Left", "RotateLeft", FRAC_PI_2),
            ("Turn Right", "RotateRight", -FRAC_PI_2),
        ]
        .map(|(text, icon, angle)| {
            let tip = format!(
                "{text}: turns the model inside the creature, until it faces along the arrow."
            );
            let mut turn =
                icon_only(button(text, icon, &tip, &panel.callable("turn").bind(vslice![angle])));
            turn.set_visible(creature.can_turn());
            turn
        });
        panel.add_child(&row([heading.upcast()].into_iter().chain(turns)));
        for leg in 0..legs {
            let name = creature
                .home(leg)
                .map_or_else(|| format!("Leg {leg}"), |home| home.get_name().to_string());
            let [root, tip] = ["root_bone", "tip_bone"].map(|field| creature.leg_field(leg, field));
            let remove = button(
                &format!("Remove Leg {leg}"),
                "Remove",
                "This is not a leg.",
                &panel.callable("remove_leg").bind(vslice![leg]),
            );
            panel.add_child(&row([
                label(&format!("{name}: {root} to {tip}")).upcast(),
                icon_only(remove),
            ]));
        }

        if creature.could_wander() {
            let tip = "Makes it roam by itself when the game runs. Leave it out to call `drive` from a script.";
            let action = panel.callable("add_wander");
            panel.add_child(&button("Add Wander", "CrawlerWander", tip, &action));
        }
        let (text, icon, tip) = WHOLE_BODY;
        let action = panel.callable("rig_whole_body");
        panel.add_child(&button(text, icon, tip, &action));
        let mut add = MenuButton::new_alloc();
        dress(&mut add, "Add Leg", "Add", "Makes a leg of a limb that was passed over.");
        add.set_flat(false);
        let list = panel.callable("list_spare_limbs").bind(vslice![add]);
        add.connect("about_to_popup", &list);
        if let Some(mut popup) = add.get_popup() {
            popup.connect_flags(
                "index_pressed",
                &panel.callable("add_leg").bind(vslice![add]),
                ConnectFlags::DEFERRED,
            );
        }
        let mut preview = CheckButton::new_alloc();
        dress(
            &mut preview,
            "Walk on the Spot",
            "",
            "A preview, which is never saved. Dragging the creature makes it step too.",
        );
        preview.set_pressed(creature.controller.bind().walks_on_spot());
        preview.connect("toggled", &panel.callable("walk_on_spot"));
        panel.add_child(&row([add.upcast(), preview.upcast()]));

        let mut speed = SpinBox::new_alloc();
        speed.set_name("Speed");
        speed.set_step(0.001);
        speed.set_max(1e4);
        speed.set_value(f64::from(length));
        speed.set_suffix("m/s");
        speed.set_tooltip_text("The speed of the baked walk.");
        speed.set_h_size_flags(SizeFlags::EXPAND_FILL);
        let mut dialog = EditorFileDialog::new_alloc();
        dialog.set_name("BakeDialog");
        dialog.set_file_mode(FileMode::SAVE_FILE);
        dialog.add_filter("*.res, *.tres");
        dialog.set_current_file("walk.res");
        dialog.connect_flags(
            "file_selected",
            &panel.callable("bake").bind(vslice![speed]),
            ConnectFlags::DEFERRED,
        );
        let bake = button(
            "Bake Walk",
            "Bake",
            "Saves the walk as a looping Animation that plays without Skitter.",
            &dialog.callable("popup_file_dialog"),
        );
        panel.add_child(&row([bake.upcast(), speed.upcast()]));
        panel.add_child(&dialog);
    }

    fn creature(&self) -> Option<Creature> {
        Creature::at(self.subject.as_ref().filter(|subject| subject.is_instance_valid())?)
    }

    fn correct(&mut self, name: &str, make: impl FnOnce(Creature) -> Result<Edit, String>) {
        self.act(name, |root, scene| {
            let creature = Creature::at(root).ok_or(GONE)?;
            if creature.controller.get_owner().as_ref() != Some(scene) {
                return Err(
                    "its legs belong to another scene. Open that one to change them.".into()
                );
            }
            Ok((make(creature)?, root.clone().upcast()))
        });
    }

    /// `make` is given the subject and the scene's root. It returns an edit and what to select.
    fn act(
        &mut self,
        name: &str,
        make: impl FnOnce(&Gd<Node3D>, &Gd<Node>) -> Result<(Edit, Gd<Node>), String>,
    ) {
        let subject = self.subject.clone().filter(|subject| subject.is_instance_valid());
        let Some((subject, scene)) =
            subject.zip(EditorInterface::singleton().get_edited_scene_root())
        else {
            return;
        };
        match make(&subject, &scene) {
            Ok((edit, selected)) => {
                history::commit(name, edit, [subject.upcast(), selected]);
            }
            Err(why) => self.say(Err(format!("{name} changed nothing: {why}"))),
        }
    }

    fn say(&mut self, outcome: Result<String, String>) {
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

fn skeleton_in(model: &Gd<Node3D>) -> Option<Gd<Skeleton3D>> {
    let skeletons =
        descendants_of::<Skeleton3D>(model).into_iter().chain(model.clone().try_cast().ok());
    skeletons.max_by_key(|skeleton| skeleton.get_bone_count())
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
