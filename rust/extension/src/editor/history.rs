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
            // Selecting rebuilds the inspector, which would free the button that is being pressed.
            EditorInterface::singleton().call_deferred("edit_node", &[node.to_variant()]);
        }
    }
}

pub fn commit(name: &str, edit: Edit, selections: [Gd<Node>; 2]) {
    let editor = EditorInterface::singleton();
    let (Some(mut history), Some(scene)) =
        (editor.get_editor_undo_redo(), editor.get_edited_scene_root())
    else {
        return;
    };
    let step = Gd::from_object(SkitterUndoStep { edit, selections: selections.map(Some) });
    history.create_action_ex(name).custom_context(&scene).done();
    history.add_do_method(&step, "set_done", vslice![true]);
    history.add_undo_method(&step, "set_done", vslice![false]);
    history.commit_action();
}
