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
    data_before_bake: Option<Variant>,
    base: Base<VBoxContainer>,
}

#[godot_api]
impl IVBoxContainer for SkitterMapPanel {
    fn process(&mut self, _delta: f64) {
        let Some(map) = self.map.as_mut().filter(|map| map.is_instance_valid()) else { return };
        let Some(bar) = &mut self.bar else { return };
        let is_baking = map.call("is_baking", &[]).booleanize();
        bar.set_visible(is_baking);
        bar.set_as_ratio(map.call("get_bake_progress", &[]).try_to().unwrap_or(0.0));
        if !is_baking
            && let Some(before) = self.data_before_bake.take()
            && before != map.get("data")
        {
            // The map has stored its new data. That is taken back and done again as an undoable edit.
            let node = map.clone().upcast::<Node>();
            let mut edit = Edit::default();
            edit.set(&node, "data", map.get("data"));
            map.set("data", &before);
            history::commit("Bake Surface Map", edit, node.clone(), node);
        }
    }
}

#[godot_api]
impl SkitterMapPanel {
    #[func]
    fn bake(&mut self) {
        if let Some(map) = self.map.as_mut().filter(|it| it.is_instance_valid()) {
            self.data_before_bake = Some(map.get("data"));
            map.call("bake", vslice![true]);
        }
    }
}

impl SkitterMapPanel {
    /// The panel for a `SkitterSurfaceMap3D`.
    pub fn for_map(map: Gd<Node3D>) -> Gd<Self> {
        let bar = ProgressBar::new_alloc();
        let mut panel = Gd::from_init_fn(|base| Self {
            map: Some(map),
            bar: Some(bar.clone()),
            data_before_bake: None,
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
