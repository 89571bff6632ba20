//! Installs the panel and the gizmos, and runs the previews of the creatures that are selected.

use super::gizmos::SkitterGizmos;
use super::map_panel::SkitterMapPanel;
use super::panel::SkitterPanel;
use super::parts_view::SkitterPartsView;
use crate::bridge::node_ref::{children_of, descendants_of, parent_of};
use crate::creature::{LegGaitController, SpiderLegIK3D};
use godot::classes::editor_plugin::AfterGuiInput;
use godot::classes::notify::Skeleton3DNotification;
use godot::classes::{
    Camera3D, Control, EditorInspectorPlugin, EditorInterface, EditorPlugin, EditorProperty,
    IEditorInspectorPlugin, IEditorPlugin, InputEvent, InputEventMouseButton, Skeleton3D,
    SkeletonModifier3D,
};
use godot::global::MouseButton;
use godot::prelude::*;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct SkitterEditorPlugin {
    inspector: Option<Gd<SkitterInspector>>,
    gizmos: Option<Gd<SkitterGizmos>>,
    parts: Option<Gd<SkitterPartsView>>,
    previewed: Vec<Gd<LegGaitController>>,
    /// A warning may depend on any node, so all are looked at again after each edit.
    edits: Option<Gd<SkitterEditCounter>>,
    base: Base<EditorPlugin>,
}

#[derive(GodotClass)]
#[class(init, tool, internal)]
struct SkitterEditCounter {
    unseen: u32,
}

#[godot_api]
impl SkitterEditCounter {
    #[func]
    fn count(&mut self) {
        self.unseen += 1;
    }
}

#[godot_api]
impl IEditorPlugin for SkitterEditorPlugin {
    fn enter_tree(&mut self) {
        let inspector = SkitterInspector::new_gd();
        let gizmos = SkitterGizmos::create();
        let edits = SkitterEditCounter::new_gd();
        self.base_mut().add_inspector_plugin(&inspector);
        self.base_mut().add_node_3d_gizmo_plugin(&gizmos);
        if let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() {
            history.connect("history_changed", &edits.callable("count"));
            history.connect("version_changed", &edits.callable("count"));
        }
        let parts = SkitterPartsView::create();
        self.base_mut().add_child(&parts);
        self.base_mut().set_force_draw_over_forwarding_enabled();
        self.base_mut().set_input_event_forwarding_always_enabled();
        self.parts = Some(parts);
        self.inspector = Some(inspector);
        self.gizmos = Some(gizmos);
        self.edits = Some(edits);
    }

    fn exit_tree(&mut self) {
        if let Some(inspector) = self.inspector.take() {
            self.base_mut().remove_inspector_plugin(&inspector);
        }
        if let Some(gizmos) = self.gizmos.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmos);
        }
        if let Some(mut parts) = self.parts.take() {
            parts.queue_free();
        }
        self.edits = None;
    }

    fn forward_3d_force_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        if let Some((parts, mut overlay)) = self.parts.as_ref().zip(overlay) {
            parts.bind().draw(&mut overlay);
        }
    }

    fn forward_3d_gui_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Option<Gd<InputEvent>>,
    ) -> i32 {
        let click = event.and_then(|event| event.try_cast::<InputEventMouseButton>().ok());
        let click =
            click.filter(|it| it.is_pressed() && it.get_button_index() == MouseButton::LEFT);
        let mut parts = self.parts.clone();
        let _reentrant = self.base_mut();
        if let Some(((parts, camera), click)) = parts.as_mut().zip(camera).zip(click)
            && SkitterPartsView::click(parts, &camera, click.get_position())
        {
            return AfterGuiInput::STOP.ord();
        }
        AfterGuiInput::PASS.ord()
    }

    fn process(&mut self, delta: f64) {
        let editor = EditorInterface::singleton();
        let selection = editor
            .get_selection()
            .map(|selection| selection.get_selected_nodes())
            .unwrap_or_default();
        let selected: Vec<Gd<Node3D>> =
            selection.iter_shared().filter_map(|node| node.try_cast().ok()).collect();
        self.preview(&selected, delta as f32);
        if let Some(gizmos) = &mut self.gizmos {
            SkitterGizmos::refresh(gizmos, &selected);
        }
        if self.parts.as_mut().is_some_and(|parts| SkitterPartsView::follow(parts, &selected)) {
            self.base().update_overlays();
        }
        let Some(edits) = &mut self.edits else { return };
        let unseen = std::mem::take(&mut edits.bind_mut().unseen);
        if unseen > 0
            && let Some(scene) = editor.get_edited_scene_root()
        {
            refresh_warnings(&scene);
        }
    }

    /// Before a save. Bone attachments store where they were last drawn, so their skeletons are
    /// updated once more. The engine runs no modifiers while it saves.
    fn apply_changes(&mut self) {
        let Some(scene) = EditorInterface::singleton().get_edited_scene_root() else { return };
        for solver in descendants_of::<SpiderLegIK3D>(&scene) {
            if let Some(mut skeleton) = parent_of::<Skeleton3D>(&solver) {
                crate::bridge::bones::mark_changed(&mut skeleton);
                skeleton.notify(Skeleton3DNotification::UPDATE_SKELETON);
            }
        }
    }
}

impl SkitterEditorPlugin {
    /// Steps the previews of the selected creatures, and ends those of any that no longer are.
    fn preview(&mut self, selected: &[Gd<Node3D>], delta: f32) {
        let mut controllers = Vec::new();
        for node in selected {
            let own = children_of::<LegGaitController>(node).into_iter().next();
            if let Some(controller) = own.or_else(|| LegGaitController::serving(node))
                && !controllers.contains(&controller)
            {
                controllers.push(controller);
            }
        }
        let previous = std::mem::replace(&mut self.previewed, controllers);
        for mut dropped in previous {
            if dropped.is_instance_valid() && !self.previewed.contains(&dropped) {
                dropped.bind_mut().end_preview();
            }
        }
        for controller in &mut self.previewed {
            controller.bind_mut().preview(delta);
        }
    }
}

fn refresh_warnings(scene: &Gd<Node>) {
    for mut modifier in descendants_of::<SkeletonModifier3D>(scene) {
        modifier.update_configuration_warnings();
    }
    for mut controller in descendants_of::<LegGaitController>(scene) {
        if let Some(mut creature) = controller.get_parent() {
            creature.update_configuration_warnings();
        }
        controller.update_configuration_warnings();
        for mut child in controller.get_children().iter_shared() {
            child.update_configuration_warnings();
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorInspectorPlugin)]
struct SkitterInspector {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for SkitterInspector {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| object.is_class("Node3D"))
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        let Some(node) = object.and_then(|object| object.try_cast::<Node3D>().ok()) else { return };
        if node.is_class("SkitterSurfaceMap3D") {
            self.base_mut().add_custom_control(&SkitterMapPanel::for_map(node));
        } else if node.is_class("SpiderLegIK3D") || node.is_class("SkitterFullBodyIK") {
            self.base_mut().call_deferred("share_leg_help", &[]);
        } else if let Some(panel) = SkitterPanel::for_node(node) {
            self.base_mut().add_custom_control(&panel);
        }
    }
}

#[godot_api]
impl SkitterInspector {
    /// Help is looked up by a property's exact name, and only the first leg's or effector's has any.
    #[func]
    fn share_leg_help() {
        let Some(inspector) = EditorInterface::singleton().get_inspector() else { return };
        for mut row in descendants_of::<EditorProperty>(&inspector) {
            let property = row.get_edited_property().to_string();
            let mut parts = property.splitn(3, '/');
            let (Some(list), Some(_index), Some(field)) =
                (parts.next(), parts.next(), parts.next())
            else {
                continue;
            };
            let class = match list {
                "legs" => "SpiderLegIK3D",
                "effectors" => "SkitterFullBodyIK",
                _ => continue,
            };
            let field = field.replace(|letter: char| letter.is_ascii_digit(), "1");
            row.set_tooltip_text(&format!("property|{class}|{list}/0/{field}"));
        }
    }
}
