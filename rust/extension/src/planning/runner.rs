//! An agent's state, kept outside its node so that scripts can do anything while it ticks.
//!
//! The planner only hands out events. Each one that runs a script is taken with the lock held, and
//! carried out with it released, so that the script can call back into the agent or free it.

use super::actions::{self, Actions, RunningTask};
use super::domain::HTNDomain;
use super::edits::edit_count;
use super::program::{AgentSignal, Hook, Program};
use crate::bridge::report::Reporter;
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};
use skitter_htn::{Agent, Event, FactId, Outcome, Status};
use std::sync::Arc;

/// What to say about an agent with no domain.
pub const NO_DOMAIN: &str = "it has no `domain`, so it does nothing. Give it an HTNDomain.";

/// A domain that the game has put in a slot.
pub struct FilledSlot {
    pub name: StringName,
    pub domain: Gd<HTNDomain>,
    /// `None` while the domain cannot be used.
    program: Option<Arc<Program>>,
}

/// An agent's planner, and all that is needed to carry its plan out.
pub struct Runner {
    /// `None` once it has been freed.
    pub node: Option<Gd<Node>>,
    pub domain: Option<Gd<HTNDomain>>,
    pub slots: Vec<FilledSlot>,
    pub actions: Actions,
    pub reporter: Reporter,
    pub seed: i64,
    pub is_seeded: bool,
    /// Whether the roster ticks it.
    pub is_automatic: bool,
    pub is_in_tree: bool,
    /// Whether it is in the roster, which lags behind its leaving the tree.
    pub is_listed: bool,
    /// Whether it is in the tree and not paused.
    pub can_process: bool,
    /// The count of edits at which `program` and `slots` were last brought up to date.
    pub edits_seen: u64,
    /// These outlast a domain that is missing or faulty, so that the facts do.
    planner: Option<Agent>,
    program: Option<Arc<Program>>,
    /// Whether the domain has compiled.
    can_run: bool,
    running_task: Option<RunningTask>,
    /// Whether its events are being carried out, so that a call may be from one of its own scripts.
    is_dispatching: bool,
}

/// What is to be done once the lock is let go.
enum ScriptCall {
    StartTask(RunningTask),
    EndTask(Outcome),
    Signal { program: Arc<Program>, signal: AgentSignal, status: Option<i64> },
    Update,
}

impl Runner {
    fn new(node: Gd<Node>) -> Self {
        Self {
            node: Some(node),
            domain: None,
            slots: Vec::new(),
            actions: Actions::new("..".into()),
            reporter: Reporter::default(),
            seed: 0,
            is_seeded: false,
            is_automatic: true,
            is_in_tree: false,
            is_listed: false,
            can_process: false,
            edits_seen: 0,
            planner: None,
            program: None,
            can_run: false,
            running_task: None,
            is_dispatching: false,
        }
    }

    /// The planner, up to date with its domains. If there is none, that has been reported.
    pub fn planner(&mut self) -> Option<&mut Agent> {
        if self.edits_seen != edit_count() {
            self.refresh();
        }
        self.planner.as_mut().filter(|_| self.can_run)
    }

    /// The planner, the fact of this name and the program. If there is no such fact, that is reported.
    pub fn fact(&mut self, name: &StringName) -> Option<(&mut Agent, FactId, &Program)> {
        self.planner()?;
        let program = self.program.as_ref()?;
        let planner = self.planner.as_mut()?;
        let Some(fact) = program.facts.get(name) else {
            self.reporter.problem_with(&format!("no fact {name}"), || {
                let error = program.domain.fact(&name.to_string()).err();
                error.map(|error| error.to_string()).unwrap_or_default()
            });
            return None;
        };
        Some((planner, *fact, program))
    }

    /// Fills or empties a slot. On failure the problem is reported, and it returns `None`.
    pub fn set_slot(&mut self, name: StringName, domain: Option<Gd<HTNDomain>>) -> Option<()> {
        self.planner()?;
        let program = match &domain {
            Some(domain) => Some(self.compile_slot(&name, domain)?),
            None => None,
        };
        let index = self.slots.iter().position(|slot| slot.name == name);
        // The planner does not know of a slot whose domain cannot be used, so it has nothing to empty.
        let is_unmounted = index.is_some_and(|index| self.slots[index].program.is_none());
        if program.is_some() || !is_unmounted {
            self.mount(&name, program.as_ref())?;
        }
        match (index, domain) {
            // It keeps its place, since a slot must be filled before any that are within it.
            (Some(index), Some(domain)) => self.slots[index] = FilledSlot { name, domain, program },
            (None, Some(domain)) => self.slots.push(FilledSlot { name, domain, program }),
            (Some(index), None) => drop(self.slots.remove(index)),
            (None, None) => {}
        }
        Some(())
    }

    /// Called before the first random choice, by when the node has its path.
    pub fn ensure_seeded(&mut self) {
        if !self.is_seeded
            && let Some(planner) = &mut self.planner
            && let Some(node) = &self.node
        {
            planner.set_seed(if self.seed == 0 { seed_from_path(node) } else { self.seed as u64 });
            self.is_seeded = true;
        }
    }

    /// Takes up any changes to its domains.
    #[cold]
    fn refresh(&mut self) {
        self.edits_seen = edit_count();
        let compiled = match &self.domain {
            Some(domain) => domain
                .bind()
                .compiled()
                .map_err(|problem| format!("its domain cannot run: {problem}")),
            None => Err(NO_DOMAIN.to_owned()),
        };
        let program = compiled.inspect_err(|problem| self.reporter.problem(problem)).ok();
        let is_new = !is_same_program(&program, &self.program);
        match (&mut self.planner, &program) {
            (Some(planner), Some(program)) if is_new => planner.set_domain(program.domain.clone()),
            (Some(planner), None) => planner.abort(),
            (None, Some(program)) => self.planner = Some(Agent::new(program.domain.clone(), 0)),
            _ => {}
        }
        self.can_run = program.is_some();
        if self.can_run {
            self.program = program;
            self.refresh_slots(is_new);
        }
    }

    /// `are_empty` says that the planner has been given a new domain, which empties its slots.
    fn refresh_slots(&mut self, are_empty: bool) {
        let mut slots = std::mem::take(&mut self.slots);
        for slot in &mut slots {
            let old = slot.program.take().filter(|_| !are_empty);
            let program = self.compile_slot(&slot.name, &slot.domain);
            if is_same_program(&program, &old) {
                slot.program = old;
                continue;
            }
            if old.is_some() {
                self.mount(&slot.name, None);
            }
            if program.is_some() && self.mount(&slot.name, program.as_ref()).is_some() {
                slot.program = program;
            }
        }
        self.slots = slots;
    }

    fn compile_slot(&mut self, name: &StringName, domain: &Gd<HTNDomain>) -> Option<Arc<Program>> {
        let describe =
            |problem: &String| format!("the domain for slot `{name}` cannot run: {problem}");
        domain
            .bind()
            .compiled()
            .inspect_err(|problem| self.reporter.problem(&describe(problem)))
            .ok()
    }

    /// Fills or empties the planner's slot. On failure the problem is reported.
    fn mount(&mut self, name: &StringName, program: Option<&Arc<Program>>) -> Option<()> {
        let domain = program.map(|program| program.domain.clone());
        let outcome = self.planner.as_mut()?.set_slot(&name.to_string(), domain);
        outcome.inspect_err(|error| self.reporter.problem(&error.to_string())).ok()
    }

    /// Polls the planner until it has an event for scripts, or none.
    fn next_call(&mut self) -> Option<ScriptCall> {
        loop {
            let node = self.node.as_ref()?;
            let planner = self.planner.as_mut()?;
            let signal = |signal, status| {
                Some(ScriptCall::Signal { program: self.program.clone()?, signal, status })
            };
            return Some(match planner.poll()? {
                Event::Update => ScriptCall::Update,
                Event::TaskStarted => {
                    let (task, domain) = planner.task()?;
                    let slotted = self.slots.iter().flat_map(|slot| &slot.program);
                    let mut programs = self.program.iter().chain(slotted);
                    let program = programs.find(|it| Arc::ptr_eq(&it.domain, domain))?;
                    ScriptCall::StartTask(self.actions.prepare(node, program.clone(), task.index()))
                }
                Event::TaskEnded(outcome) => ScriptCall::EndTask(outcome),
                Event::PlanStarted => signal(AgentSignal::PlanStarted, None)?,
                Event::PlanResumed => signal(AgentSignal::PlanResumed, None)?,
                Event::PlanEnded(outcome) => {
                    signal(AgentSignal::PlanEnded, Some(status_code(outcome)))?
                }
                Event::PlanningFailed => signal(AgentSignal::PlanningFailed, None)?,
                Event::LimitReached(error) => {
                    // The task at which it gives up can differ from one search to the next.
                    self.reporter.problem_with("limit", || error.to_string());
                    continue;
                }
                _ => continue,
            });
        }
    }
}

fn seed_from_path(node: &Gd<Node>) -> u64 {
    let path = if node.is_inside_tree() { node.get_path() } else { NodePath::default() };
    GString::from(&path).hash_u32().into()
}

fn is_same_program(a: &Option<Arc<Program>>, b: &Option<Arc<Program>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

fn status_code(outcome: Outcome) -> i64 {
    match outcome {
        Outcome::Succeeded => actions::SUCCESS,
        Outcome::Failed => actions::FAILURE,
        Outcome::Stopped => actions::STOPPED,
    }
}

/// Shared by a node and the roster. It is never locked while a script runs.
pub struct RunnerCell(Mutex<Runner>);

type Locked<'a> = MutexGuard<'a, Runner>;

impl RunnerCell {
    pub fn new(node: Gd<Node>) -> Self {
        Self(Mutex::new(Runner::new(node)))
    }

    /// Locks it, for work that reports no problem and ends no plan.
    pub fn lock(&self) -> Locked<'_> {
        self.0.lock()
    }

    /// Does `work`, and logs any new problem.
    pub fn with<T>(&self, work: impl FnOnce(&mut Runner) -> T) -> T {
        let mut runner = self.lock();
        let result = work(&mut runner);
        flush(runner);
        result
    }

    /// Does `work`, and then runs the hooks and signals of whatever that ended. From within an
    /// action or a handler, they run once that has returned.
    pub fn change<T>(&self, work: impl FnOnce(&mut Runner) -> T) -> T {
        let mut runner = self.lock();
        let result = work(&mut runner);
        dispatch(runner, 0.0);
        result
    }
}

/// Ticks the planner by `delta` seconds, and carries out what comes of that.
pub fn tick(mut runner: Locked, delta: f64) {
    if runner.is_dispatching {
        runner.reporter.problem("`advance` was called from one of its own actions or signals, and did nothing. Defer the call.");
    } else if let Some(planner) = runner.planner() {
        planner.tick(delta);
        runner.ensure_seeded();
    }
    dispatch(runner, delta);
}

/// Carries out the planner's events, unless a caller further up the stack is doing so.
fn dispatch(mut runner: Locked, delta: f64) {
    if runner.is_dispatching {
        return flush(runner);
    }
    runner.is_dispatching = true;
    let mut running_task = runner.running_task.take();
    while let Some((call, node)) = runner.next_call().zip(runner.node.clone()) {
        let is_update = matches!(call, ScriptCall::Update);
        let outcome =
            MutexGuard::unlocked(&mut runner, || run(call, &mut running_task, node, delta));
        let status = outcome.inspect_err(|problem| runner.reporter.problem(problem)).ok().flatten();
        if runner.node.is_none() {
            break;
        }
        // This also takes up any change that the script made to the domain.
        if let Some(planner) = runner.planner()
            && is_update
        {
            planner.report(status.unwrap_or(Status::Failure));
        }
    }
    runner.running_task = running_task;
    runner.is_dispatching = false;
    flush(runner);
}

/// Makes one call, with nothing locked. Returns what the action said, if it was updated.
fn run(
    call: ScriptCall,
    running_task: &mut Option<RunningTask>,
    mut node: Gd<Node>,
    delta: f64,
) -> Result<Option<Status>, String> {
    let mut outcome = Ok(());
    match call {
        ScriptCall::Update => {
            return running_task
                .as_mut()
                .map(|running_task| running_task.update(delta))
                .transpose();
        }
        ScriptCall::StartTask(started) => {
            let running_task = running_task.insert(started);
            outcome = running_task.call_hook(Hook::Start);
            running_task.emit(&mut node, AgentSignal::TaskStarted, None);
        }
        ScriptCall::EndTask(how) => {
            let Some(mut running_task) = running_task.take() else { return Ok(None) };
            if how == Outcome::Stopped {
                outcome = running_task.call_hook(Hook::Stop);
            }
            running_task.emit(&mut node, AgentSignal::TaskEnded, Some(status_code(how)));
        }
        ScriptCall::Signal { program, signal, status } => {
            program.emit(&mut node, signal, status.map(|status| status.to_variant()).as_slice());
        }
    }
    outcome.map(|()| None)
}

/// Logs any new problems. Logging can run a script's `Logger`, so the lock is let go for it.
fn flush(mut runner: Locked) {
    let Some(node) = runner.node.clone() else { return };
    let mutex = MutexGuard::mutex(&runner);
    let mut reporter = std::mem::take(&mut runner.reporter);
    let mut held = Some(runner);
    // The closure runs only if there is something to log.
    reporter.flush(|| {
        held = None;
        node
    });
    held.unwrap_or_else(|| mutex.lock()).reporter = reporter;
}
