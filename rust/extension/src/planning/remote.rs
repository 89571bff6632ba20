//! The game's half of the debugger. It does nothing until the editor asks.
//!
//! The editor sends `ask` with the chosen agent's id. The game sends `tell` with a [`DebugReport`].

use super::agent::HTNAgent;
use super::roster;
use godot::classes::EngineDebugger;
use godot::prelude::*;

/// The name of the debugger's capture, and the two messages in it.
pub const PREFIX: &str = "skitter_htn";
pub const ASK: &str = "skitter_htn:ask";
pub const TELL: &str = "skitter_htn:tell";
/// The most agents that are listed. A filter finds the others.
const MAX_LISTED: usize = 500;

/// The strings that describe one fact, and one branch, in a [`DebugReport`].
pub const CELLS_PER_FACT: usize = 2;
pub const CELLS_PER_BRANCH: usize = 4;

/// What the Planning tab shows.
#[derive(Clone, Default, PartialEq)]
pub struct DebugReport {
    /// The instance id of each agent that is listed.
    pub ids: PackedInt64Array,
    /// The node path of each.
    pub paths: PackedStringArray,
    /// The agent that the rest is about.
    pub chosen: i64,
    /// A line on its plan, and perhaps one on the last failure.
    pub summary: GString,
    /// The name and the value of each.
    pub facts: PackedStringArray,
    /// The depth, name, verdict and reason of each.
    pub branches: PackedStringArray,
}

impl DebugReport {
    /// Reads a `tell` message's data.
    pub fn decode(data: &VarArray) -> Option<Self> {
        Some(Self {
            ids: data.get(0)?.try_to().ok()?,
            paths: data.get(1)?.try_to().ok()?,
            chosen: data.get(2)?.try_to().ok()?,
            summary: data.get(3)?.try_to().ok()?,
            facts: data.get(4)?.try_to().ok()?,
            branches: data.get(5)?.try_to().ok()?,
        })
    }

    fn encode(&self) -> VarArray {
        varray![&self.ids, &self.paths, self.chosen, &self.summary, &self.facts, &self.branches]
    }

    fn describe(&mut self, agent: Gd<HTNAgent>) {
        self.chosen = agent.instance_id().to_i64();
        let explanation = match HTNAgent::explanation(&agent) {
            Ok(explanation) => explanation,
            Err(problem) => {
                self.summary = (&problem).into();
                return;
            }
        };
        let plan = explanation.plan.join(" > ");
        let plan = if plan.is_empty() { "none" } else { &plan };
        let setback = explanation.setback.map(|setback| format!("\nLast failure: {setback}"));
        self.summary = (&format!("Plan: {plan}{}", setback.unwrap_or_default())).into();
        for (name, value) in &explanation.facts {
            self.facts.push(name);
            self.facts.push(&value.to_string());
        }
        for branch in &explanation.branches {
            self.branches.push(&branch.depth.to_string());
            self.branches.push(&branch.name);
            self.branches.push(&branch.verdict.to_string());
            self.branches.push(&branch.reason);
        }
    }
}

/// Answers the editor, and returns whether the message was understood.
///
/// `data` is the chosen agent's id, and text that listed agents have in their paths.
pub fn answer(message: &GString, data: &VarArray) -> bool {
    if *message != "ask" {
        return false;
    }
    let Some(chosen) = data.get(0).and_then(|id| id.try_to::<i64>().ok()) else { return false };
    let Some(filter) = data.get(1).and_then(|text| text.try_to::<GString>().ok()) else {
        return false;
    };
    let agents = roster::nodes();
    let named = agents.iter().map(|agent| (agent, GString::from(&agent.get_path())));
    let matching = named.filter(|(_, path)| filter.is_empty() || path.containsn(&filter));
    let mut report = DebugReport::default();
    for (agent, path) in matching.take(MAX_LISTED) {
        report.ids.push(agent.instance_id().to_i64());
        report.paths.push(&path.trim_prefix("/root/"));
    }
    let find = |id: i64| agents.iter().find(|agent| agent.instance_id().to_i64() == id);
    if let Some(agent) = find(chosen).or_else(|| find(report.ids.get(0)?)) {
        report.describe(agent.clone().cast());
    }
    EngineDebugger::singleton().send_message(TELL, &report.encode());
    true
}
