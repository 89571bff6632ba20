//! A compiled domain, with its names and arguments ready in the engine's types.

use super::variants::{value_of, variant_of};
use godot::prelude::*;
use skitter_htn::{CompiledTask, Definition, Domain, FactId, Value};
use std::collections::HashMap;
use std::sync::Arc;

/// One of the calls that an action is made of. As a number, it indexes [`TaskNames::methods`].
#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    Update,
    Start,
    Stop,
}

impl Hook {
    /// In the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Update, Self::Start, Self::Stop];

    /// The actor's method for this hook of an action.
    fn method_name(self, action: &str) -> StringName {
        let prefix = match self {
            Self::Update => "",
            Self::Start => "_start_",
            Self::Stop => "_stop_",
        };
        (&format!("{prefix}{action}")).into()
    }
}

/// A signal of an `HTNAgent`. As a number, it indexes [`SIGNALS`].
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

/// One task's names and arguments, in the engine's types.
pub struct TaskNames {
    pub task: StringName,
    /// The actor's method for each [`Hook`], if the task has an action.
    pub methods: Option<[StringName; 3]>,
    pub arguments: Vec<Variant>,
}

/// A compiled domain. It never changes, so agents share it.
pub struct Program {
    pub definition: Definition,
    pub domain: Arc<Domain>,
    pub facts: HashMap<StringName, FactId>,
    /// The facts' choices, so that setting one converts and allocates nothing.
    choices: HashMap<StringName, Value>,
    /// By [`CompiledTask::index`].
    pub tasks: Vec<TaskNames>,
    /// Making a `StringName` is slow, and one in a static would outlive the engine.
    signals: [StringName; 6],
}

impl Program {
    /// `domain` must have been compiled from `definition`.
    pub fn new(definition: Definition, domain: Domain) -> Self {
        let names = |task: &CompiledTask| TaskNames {
            task: task.name().into(),
            methods: task.action().map(|action| Hook::ALL.map(|hook| hook.method_name(action))),
            arguments: task.arguments().iter().map(variant_of).collect(),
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

    /// A variant as a fact's value, if it is a bool, a number or text.
    pub fn value(&self, variant: &Variant) -> Option<Value> {
        let choice = match variant.get_type() {
            VariantType::STRING_NAME => self.choices.get(&variant.to::<StringName>()),
            _ => None,
        };
        choice.cloned().or_else(|| value_of(variant))
    }

    /// Emits a signal of `node`, unless that has been freed.
    pub fn emit(&self, node: &mut Gd<Node>, signal: AgentSignal, arguments: &[Variant]) {
        if node.is_instance_valid() {
            node.emit_signal(&self.signals[signal as usize], arguments);
        }
    }
}
