//! A record of what a search made of each task, for explanations.

use crate::compiled_task::{CompiledTask, Role};
use crate::library::Library;
use crate::limits::MAX_WORK;
use crate::rule::{Condition, FactMap};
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

/// Why a task could not be planned.
pub(crate) enum Reason<'a> {
    /// One of its own conditions does not hold.
    Condition(&'a Condition, FactMap<'a>),
    /// Its subtasks cannot be planned, or its slot is empty.
    Within(&'a CompiledTask),
}

/// The tasks that a search has come to, each before those within it.
#[derive(Default)]
pub(crate) struct Trace {
    pub branches: Vec<Branch>,
}

impl Trace {
    /// Notes a task that is being planned. Returns the entry to pass to [`Self::leave`].
    pub fn enter(&mut self, task: &CompiledTask, depth: usize, is_running: bool) -> usize {
        let verdict = if is_running { Verdict::Running } else { Verdict::Chosen };
        let name = task.name().to_owned();
        self.branches.push(Branch { depth: depth - 1, name, verdict, reason: String::new() });
        self.branches.len() - 1
    }

    /// Notes a subtask that was not tried.
    pub fn skip(&mut self, task: &CompiledTask, depth: usize, parent: Role) {
        // Skipping costs a search nothing, so its limit on work does not bound these.
        if self.branches.len() < MAX_WORK {
            let entry = self.enter(task, depth, false);
            let reason = if parent == Role::Random { "was not drawn" } else { "ranks lower" };
            self.branches[entry].verdict = Verdict::Skipped;
            self.branches[entry].reason = format!("it {reason}");
        }
    }

    /// Notes how planning the task at `entry` ended.
    pub fn leave(
        &mut self,
        entry: usize,
        failure: Option<Reason>,
        library: &Library,
        facts: &[Value],
    ) {
        let Some(failure) = failure else { return };
        let (branch, within) = self.branches[entry..].split_first_mut().expect("it was entered");
        undo_chosen(within);
        let is_running = branch.verdict == Verdict::Running;
        let last = within.iter().rfind(|it| it.depth == branch.depth + 1);
        branch.reason = match (failure, last) {
            (Reason::Condition(condition, fact_map), _) => {
                let values = describe_reads(condition, fact_map, library, facts);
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

    /// Notes that the search has met a limit, so that nothing that it chose stands.
    pub fn abandon(&mut self) {
        undo_chosen(&mut self.branches);
    }
}

fn undo_chosen(branches: &mut [Branch]) {
    for branch in branches {
        if branch.verdict == Verdict::Chosen {
            branch.verdict = Verdict::Undone;
        }
    }
}

/// The name and the value of each fact that a condition reads.
fn describe_reads(
    condition: &Condition,
    fact_map: FactMap,
    library: &Library,
    facts: &[Value],
) -> String {
    let mut values = Vec::new();
    for &fact in &condition.reads {
        let index = fact_map.find(fact);
        values.push(format!("{} = {}", library.own.facts.list[index].name, facts[index]));
    }
    values.join(", ")
}
