//! Why an agent does what it does. It is worked out when asked for, so ticks pay nothing for it.

use crate::agent::{Agent, Setback};
use crate::domain::{CompiledTask, Role};
use crate::library::Library;
use crate::rule::{Condition, Links};
use crate::search::{Scratch, Search};
use crate::value::Value;
use std::fmt;

/// What a search made of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The running plan goes through it.
    Running,
    /// The next tick's plan will go through it, if nothing changes.
    Chosen,
    /// It cannot be planned.
    Rejected,
    /// It can be planned, but a task that it is within cannot.
    Undone,
    /// There was no need to try it.
    Skipped,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Running => "running",
            Self::Chosen => "chosen",
            Self::Rejected => "rejected",
            Self::Undone => "undone",
            Self::Skipped => "skipped",
        })
    }
}

/// One task that a search came to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Branch {
    /// How many tasks it is within.
    pub depth: usize,
    /// The task's name.
    pub name: String,
    /// What became of it.
    pub verdict: Verdict,
    /// Why, or nothing if the verdict says it all.
    pub reason: String,
}

/// An agent's state of mind. It displays as a few lines of text.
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
        self.branches.iter().try_for_each(|Branch { depth, name, verdict, reason }| {
            let comma = if reason.is_empty() { "" } else { ", " };
            writeln!(out, "{}{name}: {verdict}{comma}{reason}", "  ".repeat(*depth))
        })
    }
}

/// Why a task could not be planned.
pub(crate) enum Reason<'a> {
    Condition(&'a Condition, Links<'a>),
    Within(&'a CompiledTask),
}

#[derive(Default)]
pub(crate) struct Trace(Vec<Branch>);

impl Trace {
    /// Returns the entry to pass to [`Self::leave`].
    pub fn enter(&mut self, task: &CompiledTask, depth: usize, is_running: bool) -> usize {
        let verdict = if is_running { Verdict::Running } else { Verdict::Chosen };
        let name = task.name().to_owned();
        self.0.push(Branch { depth: depth - 1, name, verdict, reason: String::new() });
        self.0.len() - 1
    }

    pub fn skip(&mut self, task: &CompiledTask, depth: usize, parent: Role) {
        // Skipping costs a search nothing, so its limit on work does not bound these.
        if self.0.len() < crate::limits::MAX_WORK {
            let entry = self.enter(task, depth, false);
            let reason = if parent == Role::Random { "was not drawn" } else { "ranks lower" };
            (self.0[entry].verdict, self.0[entry].reason) =
                (Verdict::Skipped, format!("it {reason}"));
        }
    }

    pub fn leave(
        &mut self,
        entry: usize,
        failure: Option<Reason>,
        library: &Library,
        facts: &[Value],
    ) {
        let Some(failure) = failure else { return };
        let (branch, within) = self.0[entry..].split_first_mut().expect("it was entered");
        for undone in within.iter_mut().filter(|it| it.verdict == Verdict::Chosen) {
            undone.verdict = Verdict::Undone;
        }
        let is_running = branch.verdict == Verdict::Running;
        let last = within.iter().rfind(|it| it.depth == branch.depth + 1);
        branch.reason = match (failure, last) {
            (Reason::Condition(condition, links), _) => {
                let values = condition.reads.iter().map(|fact| links.find(*fact));
                let values =
                    values.map(|it| format!("{} = {}", library.own.facts.list[it].name, facts[it]));
                let values = values.collect::<Vec<_>>().join(", ");
                let start = if is_running { "though a new start needs" } else { "it needs" };
                format!("{start} `{}` ({values})", condition.text)
            }
            _ if is_running => String::new(),
            (Reason::Within(task), None) => format!("slot `{}` is empty", task.target),
            (Reason::Within(task), Some(last)) => match task.role {
                Role::Sequence | Role::Slot => format!("`{}` cannot be planned", last.name),
                _ => "none of its subtasks can be planned".to_owned(),
            },
        };
        if !is_running {
            branch.verdict = Verdict::Rejected;
        }
    }
}

impl Agent {
    /// Searches as a tick would now, changing nothing, and says what became of each branch.
    pub fn explain(&self) -> Explanation {
        let (mut facts, mut random, mut trace) =
            (self.facts.clone(), self.random, Trace::default());
        let found = Scratch::with(|scratch| {
            let mut search = Search::new(&self.library, &mut facts, &mut random, scratch);
            search.trace = Some(&mut trace);
            search.run(self.plan.goal())
        });
        let mut plan: Vec<_> = self.plan().map(|task| task.name().to_owned()).collect();
        plan.extend((!self.plan.open.is_empty()).then(|| "…".to_owned()));
        let overrun = found.err().map(|overrun| overrun.error(&self.library).to_string());
        if overrun.is_some() {
            let unfinished = trace.0.iter_mut().filter(|it| it.verdict == Verdict::Chosen);
            unfinished.for_each(|branch| branch.verdict = Verdict::Undone);
        }
        Explanation {
            facts: self.library.own.facts.names().map(str::to_owned).zip(facts).collect(),
            plan,
            setback: overrun.or_else(|| self.setback.map(|setback| self.describe(setback))),
            branches: trace.0,
        }
    }

    fn describe(&self, setback: Setback) -> String {
        match setback {
            Setback::Action(at) => format!("`{}` failed", self.library.task(at).0.name()),
            Setback::Condition(at, place) => {
                let task = self.library.task(at).0;
                format!("`{}` needed `{}`", task.name(), task.conditions[place].text)
            }
            Setback::Resuming => "the part after a pause could not be planned".to_owned(),
        }
    }
}
