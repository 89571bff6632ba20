//! The planner's part of the editor: a tab in the debugger, and warnings that keep up with edits.

mod tab;

use super::edits::edit_count;
use super::remote::{ASK, DebugReport, PREFIX, TELL};
use super::roster;
use godot::classes::{EditorDebuggerPlugin, EditorPlugin, IEditorDebuggerPlugin, IEditorPlugin};
use godot::prelude::*;
use std::collections::HashMap;
use tab::SkitterPlanningTab;

/// Seconds between looks at the domains and at the running game.
const POLL_INTERVAL: f64 = 0.1;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
pub struct HTNEditorPlugin {
    debugger: Option<Gd<HTNDebuggerPlugin>>,
    edits_seen: u64,
    waited: f64,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for HTNEditorPlugin {
    fn enter_tree(&mut self) {
        let debugger = self.debugger.insert(HTNDebuggerPlugin::new_gd()).clone();
        self.base_mut().add_debugger_plugin(&debugger);
    }

    fn exit_tree(&mut self) {
        if let Some(debugger) = self.debugger.take() {
            self.base_mut().remove_debugger_plugin(&debugger);
        }
    }

    fn process(&mut self, delta: f64) {
        self.waited += delta;
        if self.waited < POLL_INTERVAL {
            return;
        }
        self.waited = 0.0;
        roster::prune();
        let edits = edit_count();
        if edits != self.edits_seen {
            self.edits_seen = edits;
            for mut agent in roster::nodes() {
                agent.update_configuration_warnings();
            }
        }
        if let Some(debugger) = &mut self.debugger {
            debugger.bind_mut().ask();
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorDebuggerPlugin)]
pub struct HTNDebuggerPlugin {
    /// By session. The session owns its tab.
    tabs: HashMap<i32, Gd<SkitterPlanningTab>>,
    base: Base<EditorDebuggerPlugin>,
}

#[godot_api]
impl IEditorDebuggerPlugin for HTNDebuggerPlugin {
    fn setup_session(&mut self, id: i32) {
        let session = self.base_mut().get_session(id);
        if let Some(mut session) = session {
            let tab = SkitterPlanningTab::create();
            session.add_session_tab(&tab);
            self.tabs.insert(id, tab);
        }
    }

    fn has_capture(&self, prefix: GString) -> bool {
        prefix == PREFIX
    }

    fn capture(&mut self, message: GString, data: VarArray, id: i32) -> bool {
        let tab = self.tabs.get_mut(&id).filter(|tab| tab.is_instance_valid());
        if let (Some(tab), Some(report)) = (tab, DebugReport::decode(&data)) {
            tab.bind_mut().show_report(report);
        }
        message == TELL
    }
}

impl HTNDebuggerPlugin {
    /// Sends each running game the question that its tab has, if any.
    fn ask(&mut self) {
        self.tabs.retain(|_, tab| tab.is_instance_valid());
        for (id, mut tab) in self.tabs.clone() {
            let session = self.base_mut().get_session(id).filter(|session| session.is_active());
            if let (Some(question), Some(mut session)) =
                (tab.bind_mut().question(session.is_some()), session)
            {
                session.send_message_ex(ASK).data(&question).done();
            }
        }
    }
}
