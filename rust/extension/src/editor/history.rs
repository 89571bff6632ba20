//! Puts an [`Edit`] into the editor's undo history, as one step.

use crate::rigging::Edit;
use godot::classes::EditorInterface;
use godot::prelude::*;

#[derive(GodotClass)]
#[class(init, tool, internal)]
struct SkitterUndoStep {
    edit: Edit,
    /// What to select with the edit undone.
    selection_before: Option<Gd<Node>>,
    /// What to select with the edit done.
    selection_after: Option<Gd<Node>>,
}

#[godot_api]
impl SkitterUndoStep {
    #[func]
    fn commit(name: GString, step: Gd<Self>) {
        let editor = EditorInterface::singleton();
        let Some(mut history) = editor.get_editor_undo_redo() else { return };
        let Some(scene) = editor.get_edited_scene_root() else { return };
        history.create_action_ex(&name).custom_context(&scene).done();
        history.add_do_method(&step, "set_done", vslice![true]);
        history.add_undo_method(&step, "set_done", vslice![false]);
        history.commit_action();
    }

    #[func]
    fn set_done(&mut self, is_done: bool) {
        let selection = if is_done {
            self.edit.apply();
            &mut self.selection_after
        } else {
            self.edit.revert();
            &mut self.selection_before
        };
        if let Some(node) = selection
            && node.is_instance_valid()
        {
            node.notify_property_list_changed();
            EditorInterface::singleton().call_deferred("edit_node", &[node.to_variant()]);
        }
    }
}

/// Applies an edit as an action called `name`, with what to select when it is undone and done.
///
/// It waits for the end of the frame, since an edit may rebuild the inspector and free the caller.
pub fn commit(name: &str, edit: Edit, selection_before: Gd<Node>, selection_after: Gd<Node>) {
    let step = Gd::from_object(SkitterUndoStep {
        edit,
        selection_before: Some(selection_before),
        selection_after: Some(selection_after),
    });
    step.callable("commit").call_deferred(vslice![name, step]);
}
