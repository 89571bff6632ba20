//! Installs the panel and the gizmos, and runs the previews of the creatures that are selected.

use super::gizmos::SkitterGizmos;
use super::map_panel::SkitterMapPanel;
use super::panel::SkitterPanel;
use crate::bridge::node_ref::{children_of, descendants_of, parent_of};
use crate::creature::{LegGaitController, SpiderLegIK3D};
use godot::classes::notify::Skeleton3DNotification;
use godot::classes::{
    EditorInspectorPlugin, EditorInterface, EditorPlugin, EditorProperty, IEditorInspectorPlugin,
    IEditorPlugin, Skeleton3D, SkeletonModifier3D,
};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct SkitterEditorPlugin {
    parts: Option<(Gd<SkitterInspector>, Gd<SkitterGizmos>)>,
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
        let (inspector, gizmos, edits) =
            (SkitterInspector::new_gd(), SkitterGizmos::create(), SkitterEditCounter::new_gd());
        self.base_mut().add_inspector_plugin(&inspector);
        self.base_mut().add_node_3d_gizmo_plugin(&gizmos);
        if let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() {
            history.connect("history_changed", &edits.callable("count"));
            history.connect("version_changed", &edits.callable("count"));
        }
        (self.parts, self.edits) = (Some((inspector, gizmos)), Some(edits));
    }

    fn exit_tree(&mut self) {
        if let Some((inspector, gizmos)) = self.parts.take() {
            self.base_mut().remove_inspector_plugin(&inspector);
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmos);
        }
        self.edits = None;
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
        if let Some((_, gizmos)) = &mut self.parts {
            SkitterGizmos::refresh(gizmos, &selected);
        }
        if self.edits.as_mut().is_some_and(|edits| std::mem::take(&mut edits.bind_mut().unseen) > 0)
        {
            editor.get_edited_scene_root().iter().for_each(refresh_warnings);
        }
    }

    /// Before a save. Bone attachments store where they were last drawn, so their skeletons are
    /// updated once more. The engine runs no modifiers while it saves.
    fn apply_changes(&mut self) {
        let scene = EditorInterface::singleton().get_edited_scene_root();
        for solver in scene.iter().flat_map(|scene| descendants_of::<SpiderLegIK3D>(scene)) {
            if let Some(mut skeleton) =
                parent_of::<Skeleton3D>(&solver).filter(|it| it.get_bone_count() > 0)
            {
                let unchanged = skeleton.get_bone_pose_position(0);
                skeleton.set_bone_pose_position(0, unchanged);
                skeleton.notify(Skeleton3DNotification::UPDATE_SKELETON);
            }
        }
    }
}

impl SkitterEditorPlugin {
    fn preview(&mut self, selected: &[Gd<Node3D>], delta: f32) {
        let mut controllers = Vec::new();
        for node in selected {
            let own = children_of::<LegGaitController>(node).into_iter().next();
            let found = own
                .or_else(|| LegGaitController::serving(node))
                .filter(|found| !controllers.contains(found));
            controllers.extend(found);
        }
        for mut dropped in std::mem::replace(&mut self.previewed, controllers) {
            if dropped.is_instance_valid() && !self.previewed.contains(&dropped) {
                dropped.bind_mut().end_preview();
            }
        }
        self.previewed.iter_mut().for_each(|controller| controller.bind_mut().preview(delta));
    }
}

fn refresh_warnings(scene: &Gd<Node>) {
    descendants_of::<SkeletonModifier3D>(scene)
        .iter_mut()
        .for_each(|modifier| modifier.update_configuration_warnings());
    for controller in descendants_of::<LegGaitController>(scene) {
        let creature =
            [controller.get_parent(), Some(controller.clone().upcast())].into_iter().flatten();
        creature
            .chain(controller.get_children().iter_shared())
            .for_each(|mut node| node.update_configuration_warnings());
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
            if let (Some(list @ ("legs" | "effectors")), Some(field)) = (parts.next(), parts.nth(1))
            {
                let class = if list == "legs" { "SpiderLegIK3D" } else { "SkitterFullBodyIK" };
                let field = field.replace(|letter: char| letter.is_ascii_digit(), "1");
                row.set_tooltip_text(&format!("property|{class}|{list}/0/{field}"));
            }
        }
    }
}
