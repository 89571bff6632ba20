//! Why an agent does what it does. It is computed when asked for, so ticks pay nothing for it.

use crate::agent::{Agent, PlanFailure};
use crate::search::{Scratch, Search};
use crate::trace::{Branch, Trace};
use crate::value::Value;
use std::fmt;

/// An agent's facts, its plan and the reasons for it. It displays as a few lines of text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The live facts.
    pub facts: Vec<(String, Value)>,
    /// The tasks that are still to do, and `…` if there is more after a pause.
    pub plan: Vec<String>,
    /// Why the last plan that failed did, or which limit the search meets.
    pub setback: Option<String>,
    /// A search from the root with the live facts, each task before those within it.
    pub branches: Vec<Branch>,
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let facts: Vec<_> =
            self.facts.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        for (title, list) in [("Facts", &facts), ("Plan", &self.plan)] {
            let line = if list.is_empty() { "none".to_owned() } else { list.join(", ") };
            writeln!(out, "{title}: {line}")?;
        }
        if let Some(setback) = &self.setback {
            writeln!(out, "Last failure: {setback}")?;
        }
        for Branch { depth, name, verdict, reason } in &self.branches {
            let comma = if reason.is_empty() { "" } else { ", " };
            writeln!(out, "{}{name}: {verdict}{comma}{reason}", "  ".repeat(*depth))?;
        }
        Ok(())
    }
}

impl Agent {
    /// Searches as a tick would now, changing nothing, and says what became of each branch.
    pub fn explain(&self) -> Explanation {
        let mut facts = self.facts.clone();
        let mut random = self.random;
        let mut trace = Trace::default();
        let found = Scratch::with(|scratch| {
            let mut search = Search::new(&self.library, &mut facts, &mut random, scratch);
            search.trace = Some(&mut trace);
            search.run(self.plan.goal())
        });
        let mut plan: Vec<_> = self.plan().map(|task| task.name().to_owned()).collect();
        if !self.plan.open.is_empty() {
            plan.push("…".to_owned());
        }
        let limit_hit = found.err().map(|limit_hit| limit_hit.error(&self.library).to_string());
        if limit_hit.is_some() {
            trace.abandon();
        }
        Explanation {
            facts: self.library.own.facts.names().map(str::to_owned).zip(facts).collect(),
            plan,
            setback: limit_hit.or_else(|| self.setback.map(|setback| self.describe(setback))),
            branches: trace.branches,
        }
    }

    fn describe(&self, setback: PlanFailure) -> String {
        match setback {
            PlanFailure::Action(at) => {
                let (task, _) = self.library.task(at);
                format!("`{}` failed", task.name())
            }
            PlanFailure::Condition(at, index) => {
                let (task, _) = self.library.task(at);
                format!("`{}` needed `{}`", task.name(), task.conditions[index].text)
            }
            PlanFailure::Resuming => "the part after a pause could not be planned".to_owned(),
        }
    }
}
