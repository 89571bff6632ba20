//! A domain that has been checked, in the form that is searched.

use crate::compile::compile;
use crate::compiled_task::{CompiledTask, Role};
use crate::definition::{Definition, Fact};
use crate::error::{Error, shortened, suggest};
use crate::facts::{FactId, Facts};
use crate::limits::MAX_DEPTH;
use crate::plan::PlanCapacity;

/// Immutable data that agents share through an `Arc`.
#[derive(Debug)]
pub struct Domain {
    pub(crate) facts: Facts,
    /// The root is first.
    pub(crate) tasks: Vec<CompiledTask>,
    /// The size of its largest plan.
    pub(crate) capacity: PlanCapacity,
    /// Tells whether a saved plan was made for it.
    pub(crate) fingerprint: u32,
}

impl Domain {
    /// Checks and compiles a definition, or returns the first problem in it.
    pub fn new(definition: &Definition) -> Result<Self, Error> {
        let (facts, tasks) = compile(definition)?;
        Ok(Self {
            capacity: measure(&tasks, 0, 0, &mut vec![None; tasks.len()]),
            fingerprint: fingerprint(definition),
            facts,
            tasks,
        })
    }

    /// Finds a fact by name.
    pub fn fact(&self, name: &str) -> Result<FactId, Error> {
        self.facts.find(name).map(FactId).ok_or_else(|| {
            let fix = suggest(name, self.facts.names(), "Add it to the domain's `facts`.");
            Error::new(format!("there is no fact `{}`. {fix}", shortened(name)))
        })
    }

    /// Its facts, in the order written.
    pub fn facts(&self) -> impl Iterator<Item = (FactId, &Fact)> {
        (0..).map(FactId).zip(&self.facts.list)
    }

    /// All its tasks. The root is first.
    pub fn tasks(&self) -> &[CompiledTask] {
        &self.tasks
    }

    /// The name of each slot that its tasks have.
    pub(crate) fn slots(&self) -> impl Iterator<Item = &str> {
        self.tasks.iter().filter(|task| task.role == Role::Slot).map(|task| task.target.as_str())
    }
}

/// The size of the largest plan for one task. `known` caches the results. A task that recurses can
/// fill a plan, so each counts as the maximum while it is being measured.
fn measure(
    tasks: &[CompiledTask],
    index: usize,
    depth: usize,
    known: &mut [Option<PlanCapacity>],
) -> PlanCapacity {
    if let Some(capacity) = known[index] {
        return capacity;
    }
    if depth > MAX_DEPTH {
        return PlanCapacity::MAX;
    }
    known[index] = Some(PlanCapacity::MAX);
    let task = &tasks[index];
    let parts = task.subtasks.iter().map(|it| measure(tasks, (*it).into(), depth + 1, known));
    let capacity = PlanCapacity::of(task, parts);
    known[index] = Some(capacity);
    capacity
}

/// A checksum of a definition. The order of the facts does not count, since Godot sorts them when
/// it saves a resource.
fn fingerprint(definition: &Definition) -> u32 {
    let mut sorted = definition.clone();
    sorted.schema.clear();
    sorted.facts.sort_by(|a, b| a.name.cmp(&b.name));
    crc32fast::hash(crate::json::write::definition(&sorted).as_bytes())
}
