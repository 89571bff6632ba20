//! Finds and calls the scripts that carry tasks out.

use super::program::{AgentSignal, Hook, Program, TaskNames};
use super::variants::type_of;
use godot::prelude::*;
use skitter_htn::Status;
use std::sync::Arc;

/// The statuses, as scripts know them.
pub const RUNNING: i64 = 1;
pub const FAILURE: i64 = 2;
pub const SUCCESS: i64 = 3;
pub const STOPPED: i64 = 4;

/// A callable that stands in for one of the actor's methods.
struct Binding {
    action: StringName,
    hook: Hook,
    callable: Callable,
}

/// Where an agent's actions are.
pub struct Actions {
    pub actor: NodePath,
    bindings: Vec<Binding>,
}

impl Actions {
    /// Actions that are the methods of the node at `actor`.
    pub fn new(actor: NodePath) -> Self {
        Self { actor, bindings: Vec::new() }
    }

    /// Binds a callable, or with a null one unbinds it. Returns what was bound before, to be dropped
    /// once nothing is locked.
    pub fn bind(
        &mut self,
        action: &StringName,
        hook: Hook,
        callable: Callable,
    ) -> Option<Callable> {
        let index = self.find_binding(action, hook);
        let old = index.map(|index| self.bindings.swap_remove(index).callable);
        if !callable.is_null() {
            self.bindings.push(Binding { action: action.clone(), hook, callable });
        }
        old
    }

    /// The node that `actor` leads to from the agent.
    pub fn actor(&self, agent: &Gd<Node>) -> Option<Gd<Node>> {
        let is_reachable = agent.is_inside_tree() || !self.actor.is_absolute();
        if !is_reachable || self.actor.is_empty() {
            return None;
        }
        agent.get_node_or_null(&self.actor)
    }

    /// Looks up what to call for a task, as it starts.
    pub fn prepare(&self, agent: &Gd<Node>, program: Arc<Program>, task: usize) -> RunningTask {
        let mut targets = [const { CallTarget::Missing }; 3];
        if let Some(methods) = &program.tasks[task].methods {
            let actor = self.actor(agent);
            let action = &methods[Hook::Update as usize];
            for (hook, method) in Hook::ALL.into_iter().zip(methods) {
                if let Some(index) = self.find_binding(action, hook) {
                    let callable = self.bindings[index].callable.clone();
                    targets[hook as usize] = CallTarget::Callable(Box::new(callable));
                } else if let Some(actor) = &actor
                    && actor.has_method(method)
                {
                    targets[hook as usize] = CallTarget::Method(actor.clone());
                }
            }
        }
        RunningTask { program, task, targets }
    }

    fn find_binding(&self, action: &StringName, hook: Hook) -> Option<usize> {
        self.bindings.iter().position(|binding| binding.action == *action && binding.hook == hook)
    }
}

enum CallTarget {
    Missing,
    Method(Gd<Node>),
    Callable(Box<Callable>),
}

/// A task that has started. Its methods run scripts, so nothing may be locked or borrowed.
pub struct RunningTask {
    program: Arc<Program>,
    task: usize,
    /// What to call for each [`Hook`].
    targets: [CallTarget; 3],
}

impl RunningTask {
    /// Emits a signal with the task's name, and `status` if there is one.
    pub fn emit(&self, node: &mut Gd<Node>, signal: AgentSignal, status: Option<i64>) {
        let name = self.program.tasks[self.task].task.to_variant();
        match status {
            Some(status) => self.program.emit(node, signal, &[name, status.to_variant()]),
            None => self.program.emit(node, signal, &[name]),
        }
    }

    /// Calls the start or the stop hook, if there is one and its object still exists.
    pub fn call_hook(&mut self, hook: Hook) -> Result<(), String> {
        self.call(hook, None).map(drop)
    }

    /// Calls the action once, and returns its status or what is wrong with it.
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

    /// Calls a hook with any `delta` and then the task's arguments. `None` if there is nothing to
    /// call.
    fn call(&mut self, hook: Hook, delta: Option<f64>) -> Result<Option<Variant>, String> {
        let TaskNames { methods: Some(methods), arguments, .. } = &self.program.tasks[self.task]
        else {
            return Ok(None);
        };
        let method = &methods[hook as usize];
        let first = delta.map(|delta| delta.to_variant());
        let all = match (&first, arguments.as_slice()) {
            (None, arguments) => arguments,
            (Some(first), []) => std::slice::from_ref(first),
            (Some(first), rest) => &std::iter::once(first).chain(rest).cloned().collect::<Vec<_>>(),
        };
        let returned = match &mut self.targets[hook as usize] {
            CallTarget::Method(actor) if actor.is_instance_valid() => {
                actor.try_call(method, all).ok()
            }
            CallTarget::Callable(callable) if callable.is_valid() => try_call(callable, all),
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

/// Calls a callable. `None` if it does not take these arguments.
///
/// A callable that is called wrongly only returns null, and its count of parameters may rightly
/// differ from that of the arguments, with defaults or rest parameters. So when the counts differ, a
/// plain method is called through its object, which reports errors.
fn try_call(callable: &Callable, arguments: &[Variant]) -> Option<Variant> {
    let counts_match = callable.get_argument_count() == arguments.len();
    if !counts_match
        && !callable.is_custom()
        && let Some(method) = callable.method_name()
        && let Some(mut object) = callable.object()
    {
        return object.try_call(&method, arguments).ok();
    }
    let result = callable.call(arguments);
    (counts_match || !result.is_nil()).then_some(result)
}
