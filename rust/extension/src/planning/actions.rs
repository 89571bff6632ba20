//! Finds and calls the scripts that carry tasks out.

use super::program::{AgentSignal, Hook, Names, Program};
use super::translate::type_of;
use godot::prelude::*;
use skitter_htn::Status;
use std::sync::Arc;

pub const RUNNING: i64 = 1;
pub const FAILURE: i64 = 2;
pub const SUCCESS: i64 = 3;
pub const STOPPED: i64 = 4;

/// Where an agent's actions are.
#[derive(Default)]
pub struct Actions {
    pub actor: NodePath,
    /// Callables that stand in for the actor's methods, by the action's name.
    bound: Vec<(StringName, Hook, Callable)>,
}

impl Actions {
    /// Returns what was bound before, to be dropped once nothing is locked.
    pub fn bind(&mut self, action: &StringName, hook: Hook, to: Callable) -> Option<Callable> {
        let old = self.bound.iter().position(|it| it.0 == *action && it.1 == hook);
        let old = old.map(|place| self.bound.swap_remove(place).2);
        self.bound.extend((!to.is_null()).then(|| (action.clone(), hook, to)));
        old
    }

    pub fn actor(&self, agent: &Gd<Node>) -> Option<Gd<Node>> {
        let is_reachable = agent.is_inside_tree() || !self.actor.is_absolute();
        (is_reachable && !self.actor.is_empty()).then(|| agent.get_node_or_null(&self.actor))?
    }

    /// Makes ready the calls for a task, as it starts.
    pub fn prepare(&self, agent: &Gd<Node>, program: Arc<Program>, task: usize) -> Job {
        let mut targets = [const { Target::Missing }; 3];
        if let Some(methods) = &program.tasks[task].methods {
            let actor = self.actor(agent);
            for (hook, method) in [Hook::Update, Hook::Start, Hook::Stop].into_iter().zip(methods) {
                let bound = self.bound.iter().find(|it| it.0 == methods[0] && it.1 == hook);
                targets[hook as usize] = match (bound, &actor) {
                    (Some(bound), _) => Target::Callable(bound.2.clone().into()),
                    (_, Some(actor)) if actor.has_method(method) => Target::Method(actor.clone()),
                    _ => Target::Missing,
                };
            }
        }
        Job { program, task, targets }
    }
}

enum Target {
    Missing,
    Method(Gd<Node>),
    Callable(Box<Callable>),
}

/// A task that has started. Its methods run scripts, so nothing may be locked or borrowed.
pub struct Job {
    program: Arc<Program>,
    task: usize,
    targets: [Target; 3],
}

impl Job {
    /// Emits a signal with the task's name, and `status` if there is one.
    pub fn emit(&self, node: &mut Gd<Node>, signal: AgentSignal, status: Option<i64>) {
        let arguments =
            [self.program.tasks[self.task].task.to_variant(), status.unwrap_or(0).to_variant()];
        self.program.emit(node, signal, &arguments[..1 + usize::from(status.is_some())]);
    }

    /// Calls the start or the stop hook, if there is one and its object still exists.
    pub fn hook(&mut self, hook: Hook) -> Result<(), String> {
        self.call(hook, None).map(drop)
    }

    pub fn update(&mut self, delta: f64) -> Result<Status, String> {
        let returned = self.call(Hook::Update, Some(delta))?;
        let action = || self.program.domain.tasks()[self.task].action().unwrap_or_default();
        let returned = returned.ok_or_else(|| {
            format!(
                "there is nothing to call for the action `{0}`, so it fails. Give the `actor` a method `{0}`, or call `bind_action`.",
                action()
            )
        })?;
        let found = match returned.get_type() {
            VariantType::BOOL if returned.booleanize() => return Ok(Status::Success),
            VariantType::BOOL => return Ok(Status::Failure),
            VariantType::INT => match returned.try_to() {
                Ok(RUNNING) => return Ok(Status::Running),
                Ok(FAILURE) => return Ok(Status::Failure),
                Ok(SUCCESS) => return Ok(Status::Success),
                _ => "an int that is not a status".to_owned(),
            },
            VariantType::NIL => "nothing".to_owned(),
            VariantType::OBJECT => "an object, as one that uses `await` does".to_owned(),
            _ => format!("a {}", type_of(&returned)),
        };
        Err(format!(
            "the action `{}` returned {found}, so it fails. Return HTNAgent.RUNNING, SUCCESS or FAILURE, or a bool.",
            action()
        ))
    }

    /// `None` if there is nothing to call.
    fn call(&mut self, hook: Hook, delta: Option<f64>) -> Result<Option<Variant>, String> {
        let Names { methods: Some(methods), arguments, .. } = &self.program.tasks[self.task] else {
            return Ok(None);
        };
        let (method, first) = (&methods[hook as usize], delta.map(|delta| delta.to_variant()));
        let all = match (&first, arguments.as_slice()) {
            (None, arguments) => arguments,
            (Some(first), []) => std::slice::from_ref(first),
            (Some(first), rest) => &std::iter::once(first).chain(rest).cloned().collect::<Vec<_>>(),
        };
        let returned = match &mut self.targets[hook as usize] {
            Target::Method(actor) if actor.is_instance_valid() => actor.try_call(method, all).ok(),
            // A callable that is called wrongly only returns null. Its count of parameters may differ
            // rightly, with defaults or rest parameters.
            Target::Callable(callable) if callable.is_valid() => {
                let count = callable.get_argument_count();
                let method =
                    callable.method_name().filter(|_| count != all.len() && !callable.is_custom());
                match callable.object().zip(method) {
                    Some((mut object, method)) => object.try_call(&method, all).ok(),
                    None => Some(callable.call(all))
                        .filter(|result| !result.is_nil() || count == all.len()),
                }
            }
            _ => return Ok(None),
        };
        returned.map(Some).ok_or_else(|| {
            let types = arguments.iter().map(|argument| type_of(argument).to_string());
            let types: Vec<_> =
                delta.map(|_| "delta".to_owned()).into_iter().chain(types).collect();
            format!("`{method}` cannot be called. Give it the parameters ({}).", types.join(", "))
        })
    }
}
