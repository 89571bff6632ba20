//! What is left of a plan.

use crate::compiled_task::{CompiledTask, Role};
use crate::limits::{MAX_DEPTH, MAX_PLAN};
use serde::{Deserialize, Serialize};

/// A task in the agent's own domain, which is mount 0, or in one of its slots.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TaskAddress {
    pub mount: u8,
    pub task: u16,
}

impl TaskAddress {
    pub const ROOT: Self = Self { mount: 0, task: 0 };
}

/// A compound task whose executing conditions cover the steps `first..end`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Guard {
    pub at: TaskAddress,
    pub first: u16,
    pub end: u16,
}

/// A compound task that a pause left open. A sequence goes on from subtask `next`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct OpenTask {
    pub at: TaskAddress,
    pub next: u16,
}

/// What a search is for.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    Any,
    /// A plan that outranks the one with this record.
    Outrank(&'a [u8]),
    /// The next part of a paused plan.
    Resume(&'a [OpenTask]),
}

/// The steps that an agent has left to do, and what is needed to check, resume and rank them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The primitive tasks still to do. The first is the current one.
    pub steps: Vec<TaskAddress>,
    pub guards: Vec<Guard>,
    /// Innermost first.
    pub open: Vec<OpenTask>,
    /// The subtask taken at each choice, up to the first pause. It is the plan's rank.
    pub record: Vec<u8>,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.open.is_empty()
    }

    /// What a search from the root must find, to replace this.
    pub fn goal(&self) -> Goal<'_> {
        if self.is_empty() { Goal::Any } else { Goal::Outrank(&self.record) }
    }

    pub fn clear(&mut self) {
        self.steps.clear();
        self.guards.clear();
        self.open.clear();
        self.record.clear();
    }

    /// Makes room for a plan of this size.
    pub fn reserve(&mut self, capacity: PlanCapacity) {
        fn reserve<T>(list: &mut Vec<T>, size: usize) {
            list.reserve_exact(size.saturating_sub(list.len()));
        }
        reserve(&mut self.steps, capacity.steps);
        reserve(&mut self.guards, capacity.guards);
        reserve(&mut self.open, capacity.open);
        reserve(&mut self.record, capacity.choices);
    }

    /// Copies all but the record, into the room that is reserved.
    pub fn copy_tasks_from(&mut self, from: &Self) {
        self.steps.clone_from(&from.steps);
        self.guards.clone_from(&from.guards);
        self.open.clone_from(&from.open);
    }

    /// Removes the current step, and the guards that end with it.
    pub fn finish_step(&mut self) {
        self.steps.remove(0);
        self.guards.retain_mut(|guard| {
            guard.first = guard.first.saturating_sub(1);
            guard.end = guard.end.saturating_sub(1);
            guard.end > 0
        });
    }

    /// Every task that it refers to.
    pub fn addresses(&self) -> impl Iterator<Item = TaskAddress> {
        let guards = self.guards.iter().map(|guard| guard.at);
        self.steps.iter().copied().chain(guards).chain(self.open.iter().map(|open| open.at))
    }
}

/// The most entries in each of a plan's lists. An agent reserves them, so as never to allocate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlanCapacity {
    steps: usize,
    guards: usize,
    open: usize,
    choices: usize,
}

impl PlanCapacity {
    pub const MAX: Self =
        Self { steps: MAX_PLAN, guards: MAX_PLAN, open: MAX_DEPTH, choices: MAX_PLAN };

    /// The capacity that a task needs, given those of its subtasks.
    pub fn of(task: &CompiledTask, subtasks: impl Iterator<Item = Self>) -> Self {
        let join = |a: usize, b: usize| if task.role == Role::Sequence { a + b } else { a.max(b) };
        let within = subtasks.fold(Self::default(), |a, b| Self {
            steps: join(a.steps, b.steps),
            guards: join(a.guards, b.guards),
            open: a.open.max(b.open),
            choices: join(a.choices, b.choices),
        });
        let one_more = |count: usize, is_more: bool| (count + usize::from(is_more)).min(MAX_PLAN);
        Self {
            steps: one_more(within.steps, task.role == Role::Action),
            guards: one_more(within.guards, task.role != Role::Action && task.is_guarded()),
            open: one_more(within.open, task.role == Role::Pause || within.open > 0),
            choices: one_more(within.choices, matches!(task.role, Role::Select | Role::Random)),
        }
    }
}
