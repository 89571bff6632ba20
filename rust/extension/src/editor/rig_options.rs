//! The controls under Rig Walker that overrule what it would find.

use super::controls::{label, option_button, row, style_button};
use crate::rigging::corrections::limbs_of;
use crate::rigging::options::{Carrier, Options};
use glam::Vec3;
use godot::classes::control::SizeFlags;
use godot::classes::{
    Control, FoldableContainer, MenuButton, OptionButton, SpinBox, VBoxContainer,
};
use godot::prelude::*;
use skitter_motion::rig::{BodyType, MAX_LEGS};

/// An item of the Forward menu.
struct ForwardChoice {
    text: &'static str,
    /// In the model's axes, or `None` to have it found.
    direction: Option<Vec3>,
}

const FORWARDS: [ForwardChoice; 7] = [
    ForwardChoice { text: "Find", direction: None },
    ForwardChoice { text: "+Z", direction: Some(Vec3::Z) },
    ForwardChoice { text: "-Z", direction: Some(Vec3::NEG_Z) },
    ForwardChoice { text: "+X", direction: Some(Vec3::X) },
    ForwardChoice { text: "-X", direction: Some(Vec3::NEG_X) },
    ForwardChoice { text: "+Y", direction: Some(Vec3::Y) },
    ForwardChoice { text: "-Y", direction: Some(Vec3::NEG_Y) },
];

/// The items of the Carrier menu, and the indices of those after the default.
const CARRIERS: [&str; 3] = ["A New Crawler", "A New Character Body", "Its Parent"];
const CARRIER_CHARACTER_BODY: i32 = 1;
const CARRIER_PARENT: i32 = 2;

/// The controls, which the panel owns.
#[derive(Clone)]
pub struct RigOptions {
    build: Gd<OptionButton>,
    legs: Gd<SpinBox>,
    forward: Gd<OptionButton>,
    limbs: Gd<MenuButton>,
    carrier: Gd<OptionButton>,
}

impl RigOptions {
    /// Adds the controls to `panel`.
    ///
    /// `list_limbs` is called as the menu of limbs opens, since studying the mesh takes a moment.
    pub fn add_to(panel: &mut Gd<Node>, list_limbs: &Callable) -> Self {
        let mut legs = SpinBox::new_alloc();
        legs.set_max(MAX_LEGS as f64);
        let mut limbs = MenuButton::new_alloc();
        style_button(&mut limbs, "Choose", "", "");
        limbs.set_flat(false);
        limbs.connect("about_to_popup", list_limbs);
        if let Some(mut popup) = limbs.get_popup() {
            popup.set_hide_on_checkable_item_selection(false);
            let toggle = popup.callable("toggle_item_checked");
            popup.connect("index_pressed", &toggle);
        }
        let build = option_button(["Find"].into_iter().chain(BodyType::ALL.map(BodyType::name)));
        let forward = option_button(FORWARDS.map(|choice| choice.text));
        let carrier = option_button(CARRIERS);

        let mut list = VBoxContainer::new_alloc();
        let mut add_row = |title: &str, tooltip: &str, mut control: Gd<Control>| {
            control.set_name(&title.replace(' ', ""));
            control.set_tooltip_text(tooltip);
            control.set_h_size_flags(SizeFlags::EXPAND_FILL);
            list.add_child(&row([label(title).upcast(), control]));
        };
        add_row("Body", "What kind of body it has.", build.clone().upcast());
        add_row("Legs", "The number of legs. At 0 it is found.", legs.clone().upcast());
        add_row(
            "Forward",
            "The way that the model faces, in its own axes.",
            forward.clone().upcast(),
        );
        add_row(
            "Leg Bones",
            "Tick the limbs that are legs. With none ticked, they are found.",
            limbs.clone().upcast(),
        );
        add_row("Carrier", "What moves the creature.", carrier.clone().upcast());

        let mut fold = FoldableContainer::new_alloc();
        fold.set_title("Rig Walker Options");
        fold.set_folded(true);
        fold.add_child(&list);
        panel.add_child(&fold);
        Self { build, legs, forward, limbs, carrier }
    }

    /// Fills the menu of limbs, unless that has been done.
    pub fn list_limbs(&self, model: &Gd<Node3D>) {
        if let Some(mut popup) = self.limbs.get_popup().filter(|popup| popup.get_item_count() == 0)
        {
            for name in &limbs_of(model) {
                popup.add_check_item(name);
            }
        }
    }

    /// The options as they are set, or what is wrong with them.
    pub fn read(&self, model: &Gd<Node3D>) -> Result<Options, String> {
        let carrier = match self.carrier.get_selected() {
            CARRIER_CHARACTER_BODY => Carrier::CharacterBody,
            CARRIER_PARENT => Carrier::Own(model.get_parent_node_3d().ok_or(
                "its parent is not a Node3D, so it cannot carry it. Choose another carrier.",
            )?),
            _ => Carrier::Crawler,
        };
        let legs = self.legs.get_value() as usize;
        let forward = FORWARDS.get(self.forward.get_selected() as usize);
        let build = usize::try_from(self.build.get_selected() - 1).ok();
        Ok(Options {
            withdrawn: Vec::new(),
            build: build.and_then(|index| BodyType::ALL.get(index)).copied(),
            parts: Vec::new(),
            legs: (legs > 0).then_some(legs),
            forward: forward.and_then(|choice| choice.direction),
            leg_bones: self.ticked_limbs(),
            carrier,
        })
    }

    fn ticked_limbs(&self) -> Vec<GString> {
        let Some(popup) = self.limbs.get_popup() else { return Vec::new() };
        let ticked = (0..popup.get_item_count()).filter(|&item| popup.is_item_checked(item));
        ticked.map(|item| popup.get_item_text(item)).collect()
    }
}
