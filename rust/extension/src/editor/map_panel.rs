//! The Bake button of a surface map.

use super::controls::button;
use super::history;
use crate::rigging::Edit;
use godot::classes::{IVBoxContainer, ProgressBar, VBoxContainer};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(init, tool, internal, base = VBoxContainer)]
pub struct SkitterMapPanel {
    map: Option<Gd<Node3D>>,
    bar: Option<Gd<ProgressBar>>,
    /// Its data before the bake that is running.
    before: Option<Variant>,
    base: Base<VBoxContainer>,
}

#[godot_api]
impl IVBoxContainer for SkitterMapPanel {
    fn process(&mut self, _delta: f64) {
        let Some((map, bar)) =
            self.map.as_mut().filter(|it| it.is_instance_valid()).zip(self.bar.as_mut())
        else {
            return;
        };
        let is_baking = map.call("is_baking", &[]).booleanize();
        bar.set_visible(is_baking);
        bar.set_as_ratio(map.call("get_bake_progress", &[]).try_to().unwrap_or(0.0));
        if let Some(before) =
            self.before.take_if(|_| !is_baking).filter(|before| *before != map.get("data"))
        {
            let (mut edit, node) = (Edit::default(), map.clone().upcast::<Node>());
            edit.set(&node, "data", map.get("data"));
            map.set("data", &before);
            history::commit("Bake Surface Map", edit, [node.clone(), node]);
        }
    }
}

#[godot_api]
impl SkitterMapPanel {
    #[func]
    fn bake(&mut self) {
        if let Some(map) = self.map.as_mut().filter(|it| it.is_instance_valid()) {
            self.before = Some(map.get("data"));
            map.call("bake", vslice![true]);
        }
    }
}

impl SkitterMapPanel {
    pub fn for_map(map: Gd<Node3D>) -> Gd<Self> {
        let bar = ProgressBar::new_alloc();
        let mut panel = Gd::from_init_fn(|base| Self {
            map: Some(map),
            bar: Some(bar.clone()),
            before: None,
            base,
        });
        panel.set_name("SkitterPanel");
        let action = panel.callable("bake");
        panel.add_child(&button(
            "Bake",
            "Bake",
            "Maps the static collision under this node's parent.",
            &action,
        ));
        panel.add_child(&bar);
        panel
    }
}
