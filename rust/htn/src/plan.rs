//! What is left of a plan.

use crate::domain::{CompiledTask, Role};
use crate::limits::{MAX_DEPTH, MAX_PLAN};
use crate::search::Goal;
use serde::{Deserialize, Serialize};

/// A task in the agent's own domain, which is mount 0, or in one of its slots.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Address {
    pub mount: u8,
    pub task: u16,
}

impl Address {
    pub const ROOT: Self = Self { mount: 0, task: 0 };
}

/// A compound task whose executing conditions cover the steps `first..end`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Guard {
    pub at: Address,
    pub first: u16,
    pub end: u16,
}

/// A compound task that a pause left open. A sequence goes on from subtask `next`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Open {
    pub at: Address,
    pub next: u16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The primitive tasks still to do. The first is the current one.
    pub steps: Vec<Address>,
    pub guards: Vec<Guard>,
    /// Innermost first.
    pub open: Vec<Open>,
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

    pub fn reserve(&mut self, room: Room) {
        fn reserve<T>(list: &mut Vec<T>, size: usize) {
            list.reserve_exact(size.saturating_sub(list.len()));
        }
        reserve(&mut self.steps, room.steps);
        reserve(&mut self.guards, room.guards);
        reserve(&mut self.open, room.open);
        reserve(&mut self.record, room.choices);
    }

    /// Copies all but the record, into the room that is reserved.
    pub fn take_tasks(&mut self, from: &Self) {
        self.steps.clone_from(&from.steps);
        self.guards.clone_from(&from.guards);
        self.open.clone_from(&from.open);
    }

    pub fn finish_step(&mut self) {
        self.steps.remove(0);
        self.guards.retain_mut(|guard| {
            (guard.first, guard.end) = (guard.first.saturating_sub(1), guard.end.saturating_sub(1));
            guard.end > 0
        });
    }

    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        let guards = self.guards.iter().map(|guard| guard.at);
        self.steps.iter().copied().chain(guards).chain(self.open.iter().map(|open| open.at))
    }
}

/// The most entries in each of a plan's lists. An agent reserves them, so as never to allocate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Room {
    steps: usize,
    guards: usize,
    open: usize,
    choices: usize,
}

impl Room {
    pub const MOST: Self =
        Self { steps: MAX_PLAN, guards: MAX_PLAN, open: MAX_DEPTH, choices: MAX_PLAN };

    /// What a task takes, given what its subtasks do.
    pub fn of(task: &CompiledTask, parts: impl Iterator<Item = Self>) -> Self {
        let join = |a: usize, b: usize| if task.role == Role::Sequence { a + b } else { a.max(b) };
        let within = parts.fold(Self::default(), |a, b| Self {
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
