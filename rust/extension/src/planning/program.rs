//! A compiled domain, with its names and arguments ready in the engine's types.

use super::translate::{value, variant};
use godot::prelude::*;
use skitter_htn::{CompiledTask, Definition, Domain, FactId, Value};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    Update,
    Start,
    Stop,
}

#[derive(Clone, Copy)]
pub enum AgentSignal {
    PlanStarted,
    PlanResumed,
    PlanEnded,
    PlanningFailed,
    TaskStarted,
    TaskEnded,
}

const SIGNALS: [&str; 6] =
    ["plan_started", "plan_resumed", "plan_ended", "planning_failed", "task_started", "task_ended"];

pub struct Names {
    pub task: StringName,
    /// The actor's method for each [`Hook`], if the task has an action.
    pub methods: Option<[StringName; 3]>,
    pub arguments: Vec<Variant>,
}

pub struct Program {
    pub definition: Definition,
    pub domain: Arc<Domain>,
    pub facts: HashMap<StringName, FactId>,
    /// The facts' choices, so that setting one converts and allocates nothing.
    choices: HashMap<StringName, Value>,
    /// By [`CompiledTask::index`].
    pub tasks: Vec<Names>,
    /// Making a `StringName` is slow, and one in a static would outlive the engine.
    signals: [StringName; 6],
}

impl Program {
    pub fn new(definition: Definition, domain: Domain) -> Self {
        let names = |task: &CompiledTask| Names {
            task: task.name().into(),
            methods: task.action().map(|action| {
                ["", "_start_", "_stop_"].map(|prefix| (&format!("{prefix}{action}")).into())
            }),
            arguments: task.arguments().iter().map(variant).collect(),
        };
        let choices = domain.facts().flat_map(|(_, fact)| &fact.choices);
        Self {
            choices: choices.map(|it| ((&**it).into(), Value::Name(it.clone()))).collect(),
            definition,
            facts: domain.facts().map(|(id, fact)| ((&fact.name).into(), id)).collect(),
            tasks: domain.tasks().iter().map(names).collect(),
            domain: Arc::new(domain),
            signals: SIGNALS.map(StringName::from),
        }
    }

    pub fn value(&self, variant: &Variant) -> Option<Value> {
        let choice = match variant.get_type() {
            VariantType::STRING_NAME => self.choices.get(&variant.to::<StringName>()),
            _ => None,
        };
        choice.cloned().or_else(|| value(variant))
    }

    pub fn emit(&self, node: &mut Gd<Node>, signal: AgentSignal, arguments: &[Variant]) {
        if node.is_instance_valid() {
            node.emit_signal(&self.signals[signal as usize], arguments);
        }
    }
}
