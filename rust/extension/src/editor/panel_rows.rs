//! Lays out the inspector's panel. Each control calls a method of the panel by name.

use super::controls::{button, icon_only, label, option_button, row, style_button};
use super::rig_options::RigOptions;
use crate::bridge::rig_resource::{SkitterRig, saved_record};
use crate::rigging::corrections::RiggedCreature;
use godot::classes::Skeleton3D;
use godot::classes::control::SizeFlags;
use godot::classes::file_dialog::FileMode;
use godot::classes::object::ConnectFlags;
use godot::classes::text_server::{AutowrapMode, OverrunBehavior};
use godot::classes::{CheckButton, Control, EditorFileDialog, MenuButton, SpinBox};
use godot::prelude::*;
use skitter_motion::rig::BodyType;
use std::f32::consts::FRAC_PI_2;

/// The step and the largest value of the baked walk's speed, in m/s.
const BAKE_SPEED_STEP: f64 = 0.001;
const MAX_BAKE_SPEED: f64 = 1e4;

/// A button that fills a row.
pub struct ActionButton {
    text: &'static str,
    icon: &'static str,
    tooltip: &'static str,
    /// The method of the panel that it calls.
    method: &'static str,
}

impl ActionButton {
    pub fn add_to(&self, panel: &mut Gd<Node>) {
        let action = panel.callable(self.method);
        panel.add_child(&button(self.text, self.icon, self.tooltip, &action));
    }
}

const RIG_WALKER: ActionButton = ActionButton {
    text: "Rig Walker",
    icon: "SurfaceCrawler3D",
    tooltip: "Finds the legs and the body, and makes a creature that walks, runs or slithers.",
    method: "rig_walker",
};
const RIG_CHARACTER: ActionButton = ActionButton {
    text: "Rig Character",
    icon: "SkitterStride",
    tooltip: "Fits the model's own clips to any speed, heading and ground.",
    method: "rig_character",
};
pub const RIG_SHOOTER: ActionButton = ActionButton {
    text: "Rig Shooter",
    icon: "SkitterShooter",
    tooltip: "Makes a humanoid into a body that walks, aims and fires, with the gun and the clips below.",
    method: "rig_shooter",
};
const ADD_WEAPON_AIM: ActionButton = ActionButton {
    text: "Add Weapon Aim",
    icon: "WeaponAim",
    tooltip: "Adds a WeaponAim, a target, and markers for a weapon in the right hand.",
    method: "add_weapon_aim",
};
const ADD_FOOT_GROUNDING: ActionButton = ActionButton {
    text: "Add Foot Grounding",
    icon: "FootGrounder",
    tooltip: "Adds a FootGrounder, which fits the clips' feet to the ground.",
    method: "add_foot_grounding",
};
pub const RIG_WHOLE_BODY: ActionButton = ActionButton {
    text: "Rig Whole Body",
    icon: "SkitterFullBodyIK",
    tooltip: "Adds full-body IK, reactions to blows and wounds, and a ragdoll.",
    method: "rig_whole_body",
};
const RIG_VEHICLE: ActionButton = ActionButton {
    text: "Rig Vehicle",
    icon: "TrackedVehicle3D",
    tooltip: "Finds a tank's tracks, wheels, turret and gun, and makes it drive.",
    method: "rig_vehicle",
};
const ADD_WANDER: ActionButton = ActionButton {
    text: "Add Wander",
    icon: "CrawlerWander",
    tooltip: "Makes it roam by itself when the game runs. Leave it out to call `drive` from a script.",
    method: "add_wander",
};

/// Adds the buttons for a model with a skeleton, and returns the options of Rig Walker.
pub fn add_skeleton_rows(panel: &mut Gd<Node>) -> RigOptions {
    RIG_WALKER.add_to(panel);
    let list_limbs = panel.callable("list_limbs");
    let options = RigOptions::add_to(panel, &list_limbs);
    for button in [RIG_CHARACTER, ADD_WEAPON_AIM, ADD_FOOT_GROUNDING, RIG_WHOLE_BODY] {
        button.add_to(panel);
    }
    options
}

/// Adds the controls that correct a skeleton's rig as a whole, under whatever is wrong with that.
pub fn add_rig_rows(panel: &mut Gd<Node>, skeleton: &Gd<Skeleton3D>) {
    let record = saved_record(skeleton);
    let problem = match SkitterRig::on(skeleton) {
        Some(rig) if record.is_some() => rig.bind().problem.to_string(),
        Some(_) => "the model has changed since it was rigged. Press Read Again.".into(),
        None => String::new(),
    };
    if !problem.is_empty() {
        let mut note = label(&format!("Check this rig: {problem}"));
        note.set_name("Problem");
        note.set_autowrap_mode(AutowrapMode::WORD_SMART);
        note.set_text_overrun_behavior(OverrunBehavior::NO_TRIMMING);
        panel.add_child(&note);
    }
    let tooltip = "Reads the model again, with all that you have said of it.";
    let read_again = button("Read Again", "Reload", tooltip, &panel.callable("read_again"));
    let Some(record) = record else { return panel.add_child(&read_again) };

    let mut build = option_button(BodyType::ALL.map(BodyType::name));
    build.set_name("Build");
    build.set_tooltip_text(
        "What kind of body it has. Click its bones in the viewport to say what they are.",
    );
    build.set_h_size_flags(SizeFlags::EXPAND_FILL);
    build.select(BodyType::ALL.iter().position(|&it| it == record.rig.build).unwrap_or(0) as i32);
    build.connect_flags("item_selected", &panel.callable("set_build"), ConnectFlags::DEFERRED);
    let tooltip = "Turn Around: takes its other end for its front.";
    let turn = button("Turn Around", "MirrorX", tooltip, &panel.callable("turn_around"));
    panel.add_child(&row([build.upcast(), icon_only(turn), read_again.upcast()]));
}

/// Adds the Rig Vehicle button.
pub fn add_vehicle_row(panel: &mut Gd<Node>) {
    RIG_VEHICLE.add_to(panel);
}

/// Shows what was found for a creature, with the controls that correct, preview and bake it.
pub fn add_creature_rows(panel: &mut Gd<Node>, mut creature: RiggedCreature) {
    let legs = creature.leg_count();
    let length = creature.controller.bind_mut().get_leg_length();
    let mut heading = label(&format!("{legs} legs of {length:.2} m"));
    heading.set_name("Found");
    let mut turn_left = turn_button(panel, "Turn Left", "RotateLeft", FRAC_PI_2);
    let mut turn_right = turn_button(panel, "Turn Right", "RotateRight", -FRAC_PI_2);
    turn_left.set_visible(creature.can_turn());
    turn_right.set_visible(creature.can_turn());
    panel.add_child(&row([heading.upcast(), turn_left, turn_right]));

    for leg in 0..legs {
        add_leg_row(panel, &creature, leg);
    }
    if creature.could_wander() {
        ADD_WANDER.add_to(panel);
    }
    RIG_WHOLE_BODY.add_to(panel);
    let spare_limbs = spare_limb_menu(panel);
    let preview = preview_toggle(panel, &creature);
    panel.add_child(&row([spare_limbs.upcast(), preview.upcast()]));
    add_bake_row(panel, length);
}

fn turn_button(panel: &Gd<Node>, text: &str, icon: &str, angle: f32) -> Gd<Control> {
    let tooltip =
        format!("{text}: turns the model inside the creature, until it faces along the arrow.");
    let action = panel.callable("turn").bind(vslice![angle]);
    icon_only(button(text, icon, &tooltip, &action))
}

fn add_leg_row(panel: &mut Gd<Node>, creature: &RiggedCreature, leg: i32) {
    let name = match creature.home(leg) {
        Some(home) => home.get_name().to_string(),
        None => format!("Leg {leg}"),
    };
    let root = creature.leg_field(leg, "root_bone");
    let tip = creature.leg_field(leg, "tip_bone");
    let action = panel.callable("remove_leg").bind(vslice![leg]);
    let remove = button(&format!("Remove Leg {leg}"), "Remove", "This is not a leg.", &action);
    let description = label(&format!("{name}: {root} to {tip}"));
    panel.add_child(&row([description.upcast(), icon_only(remove)]));
}

fn spare_limb_menu(panel: &Gd<Node>) -> Gd<MenuButton> {
    let mut menu = MenuButton::new_alloc();
    style_button(&mut menu, "Add Leg", "Add", "Makes a leg of a limb that was passed over.");
    menu.set_flat(false);
    let list = panel.callable("list_spare_limbs").bind(vslice![menu]);
    menu.connect("about_to_popup", &list);
    if let Some(mut popup) = menu.get_popup() {
        let add_leg = panel.callable("add_leg").bind(vslice![menu]);
        popup.connect_flags("index_pressed", &add_leg, ConnectFlags::DEFERRED);
    }
    menu
}

fn preview_toggle(panel: &Gd<Node>, creature: &RiggedCreature) -> Gd<CheckButton> {
    let mut toggle = CheckButton::new_alloc();
    let tooltip = "A preview, which is never saved. Dragging the creature makes it step too.";
    style_button(&mut toggle, "Walk on the Spot", "", tooltip);
    toggle.set_pressed(creature.controller.bind().walks_on_spot());
    toggle.connect("toggled", &panel.callable("walk_on_spot"));
    toggle
}

/// The speed starts at one leg length a second.
fn add_bake_row(panel: &mut Gd<Node>, leg_length: f32) {
    let mut speed = SpinBox::new_alloc();
    speed.set_name("Speed");
    speed.set_step(BAKE_SPEED_STEP);
    speed.set_max(MAX_BAKE_SPEED);
    speed.set_value(f64::from(leg_length));
    speed.set_suffix("m/s");
    speed.set_tooltip_text("The speed of the baked walk.");
    speed.set_h_size_flags(SizeFlags::EXPAND_FILL);

    let mut dialog = EditorFileDialog::new_alloc();
    dialog.set_name("BakeDialog");
    dialog.set_file_mode(FileMode::SAVE_FILE);
    dialog.add_filter("*.res, *.tres");
    dialog.set_current_file("walk.res");
    let save = panel.callable("bake").bind(vslice![speed]);
    dialog.connect_flags("file_selected", &save, ConnectFlags::DEFERRED);

    let tooltip = "Saves the walk as a looping Animation that plays without Skitter.";
    let bake = button("Bake Walk", "Bake", tooltip, &dialog.callable("popup_file_dialog"));
    panel.add_child(&row([bake.upcast(), speed.upcast()]));
    panel.add_child(&dialog);
}
