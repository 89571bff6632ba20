//! A task in the form that is searched.

use crate::rule::{Condition, Effect};
use crate::value::Value;

/// How a task is planned. A reference is a sequence of one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Action,
    Select,
    Sequence,
    Random,
    Slot,
    Pause,
}

/// A task within a [`Domain`](crate::Domain).
#[derive(Debug, Default)]
pub struct CompiledTask {
    pub(crate) role: Role,
    /// Indices into its domain's tasks.
    pub(crate) subtasks: Vec<u16>,
    /// Its preconditions, and from `first_executing` on, its executing conditions.
    pub(crate) conditions: Vec<Condition>,
    pub(crate) first_executing: usize,
    pub(crate) effects: Vec<Effect>,
    pub(crate) plan_effects: Vec<Effect>,
    pub(crate) permanent_effects: Vec<Effect>,
    pub(crate) weight: f64,
    /// The name of its action or its slot.
    pub(crate) target: String,
    pub(crate) arguments: Vec<Value>,
    pub(crate) name: String,
    pub(crate) index: usize,
}

impl CompiledTask {
    /// See [`Task::label`](crate::Task::label).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the game is to do, if anything.
    pub fn action(&self) -> Option<&str> {
        (self.role == Role::Action && !self.target.is_empty()).then_some(&self.target)
    }

    /// The action's arguments.
    pub fn arguments(&self) -> &[Value] {
        &self.arguments
    }

    /// Its place in [`Domain::tasks`](crate::Domain::tasks), for a game's own tables.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Whether it has executing conditions.
    pub(crate) fn is_guarded(&self) -> bool {
        self.first_executing < self.conditions.len()
    }
}
