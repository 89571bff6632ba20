//! Puts an [`Edit`] into the editor's undo history, as one step.

use crate::rigging::Edit;
use godot::classes::EditorInterface;
use godot::prelude::*;

#[derive(GodotClass)]
#[class(init, tool, internal)]
struct SkitterUndoStep {
    edit: Edit,
    /// What to select with the edit undone, and with it done.
    selections: [Option<Gd<Node>>; 2],
}

#[godot_api]
impl SkitterUndoStep {
    #[func]
    fn commit(name: GString, step: Gd<Self>) {
        let editor = EditorInterface::singleton();
        let (Some(mut history), Some(scene)) =
            (editor.get_editor_undo_redo(), editor.get_edited_scene_root())
        else {
            return;
        };
        history.create_action_ex(&name).custom_context(&scene).done();
        history.add_do_method(&step, "set_done", vslice![true]);
        history.add_undo_method(&step, "set_done", vslice![false]);
        history.commit_action();
    }

    #[func]
    fn set_done(&mut self, is_done: bool) {
        if is_done {
            self.edit.apply()
        } else {
            self.edit.revert()
        }
        if let Some(node) =
            self.selections[usize::from(is_done)].as_mut().filter(|node| node.is_instance_valid())
        {
            node.notify_property_list_changed();

            EditorInterface::singleton().call_deferred("edit_node", &[node.to_variant()]);
        }
    }
}

/// It waits for the end of the frame, since an edit may rebuild the inspector and free the caller.
pub fn commit(name: &str, edit: Edit, selections: [Gd<Node>; 2]) {
    let step = Gd::from_object(SkitterUndoStep { edit, selections: selections.map(Some) });
    step.callable("commit").call_deferred(vslice![name, step]);
}
