//! The controls under Rig Walker that overrule what it would find.

use super::controls::{dress, label, row};
use crate::rigging::corrections::limbs_of;
use crate::rigging::options::{Carrier, Options};
use glam::Vec3;
use godot::classes::control::SizeFlags;
use godot::classes::{
    Control, FoldableContainer, MenuButton, OptionButton, SpinBox, VBoxContainer,
};
use godot::prelude::*;
use skitter_motion::rig::MAX_LEGS;

const FORWARDS: [(&str, Option<Vec3>); 7] = [
    ("Find", None),
    ("+Z", Some(Vec3::Z)),
    ("-Z", Some(Vec3::NEG_Z)),
    ("+X", Some(Vec3::X)),
    ("-X", Some(Vec3::NEG_X)),
    ("+Y", Some(Vec3::Y)),
    ("-Y", Some(Vec3::NEG_Y)),
];
const CARRIERS: [&str; 3] = ["A New Crawler", "A New Character Body", "Its Parent"];

#[derive(Clone)]
pub struct RigOptions {
    legs: Gd<SpinBox>,
    forward: Gd<OptionButton>,
    limbs: Gd<MenuButton>,
    carrier: Gd<OptionButton>,
}

impl RigOptions {
    /// `list_limbs` is called as the menu of limbs opens, since studying the mesh takes a moment.
    pub fn add_to(panel: &mut Gd<Node>, list_limbs: &Callable) -> Self {
        let (mut legs, mut limbs) = (SpinBox::new_alloc(), MenuButton::new_alloc());
        legs.set_max(MAX_LEGS as f64);
        dress(&mut limbs, "Choose", "", "");
        limbs.set_flat(false);
        limbs.connect("about_to_popup", list_limbs);
        if let Some(mut popup) = limbs.get_popup() {
            popup.set_hide_on_checkable_item_selection(false);
            let toggle = popup.callable("toggle_item_checked");
            popup.connect("index_pressed", &toggle);
        }
        let choice = |items: &[&str]| {
            let mut button = OptionButton::new_alloc();
            items.iter().for_each(|item| button.add_item(*item));
            button.set_clip_text(true);
            button
        };
        let options = Self {
            legs,
            forward: choice(&FORWARDS.map(|it| it.0)),
            limbs,
            carrier: choice(&CARRIERS),
        };
        let rows: [(&str, &str, Gd<Control>); 4] = [
            ("Legs", "The number of legs. At 0 it is found.", options.legs.clone().upcast()),
            (
                "Forward",
                "The way that the model faces, in its own axes.",
                options.forward.clone().upcast(),
            ),
            (
                "Leg Bones",
                "Tick the limbs that are legs. With none ticked, they are found.",
                options.limbs.clone().upcast(),
            ),
            ("Carrier", "What moves the creature.", options.carrier.clone().upcast()),
        ];
        let (mut fold, mut list) = (FoldableContainer::new_alloc(), VBoxContainer::new_alloc());
        for (title, tip, mut control) in rows {
            control.set_name(&title.replace(' ', ""));
            control.set_tooltip_text(tip);
            control.set_h_size_flags(SizeFlags::EXPAND_FILL);
            list.add_child(&row([label(title).upcast(), control]));
        }
        fold.set_title("Rig Walker Options");
        fold.set_folded(true);
        fold.add_child(&list);
        panel.add_child(&fold);
        options
    }

    pub fn list_limbs(&self, model: &Gd<Node3D>) {
        if let Some(mut popup) = self.limbs.get_popup().filter(|popup| popup.get_item_count() == 0)
        {
            limbs_of(model).iter().for_each(|name| popup.add_check_item(name));
        }
    }

    pub fn read(&self, model: &Gd<Node3D>) -> Result<Options, String> {
        let ticked = self.limbs.get_popup().into_iter().flat_map(|popup| {
            let items = (0..popup.get_item_count()).filter(|&item| popup.is_item_checked(item));
            items.map(|item| popup.get_item_text(item)).collect::<Vec<_>>()
        });
        let carrier = match self.carrier.get_selected() {
            1 => Carrier::CharacterBody,
            2 => Carrier::Own(model.get_parent_node_3d().ok_or(
                "its parent is not a Node3D, so it cannot carry it. Choose another carrier.",
            )?),
            _ => Carrier::Crawler,
        };
        Ok(Options {
            legs: Some(self.legs.get_value() as usize).filter(|&legs| legs > 0),
            forward: FORWARDS.get(self.forward.get_selected() as usize).and_then(|it| it.1),
            leg_bones: ticked.collect(),
            carrier,
        })
    }
}
