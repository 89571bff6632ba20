//! An agent's state, kept outside its node so that scripts can do anything while it ticks.

use super::actions::{self, Actions, Job};
use super::domain::HTNDomain;
use super::edits::edits;
use super::program::{AgentSignal, Hook, Program};
use crate::bridge::report::Reporter;
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};
use skitter_htn::{Agent, Event, FactId, Outcome, Status};
use std::sync::Arc;

pub const NO_DOMAIN: &str = "it has no `domain`, so it does nothing. Give it an HTNDomain.";

pub struct Slot {
    pub name: StringName,
    pub domain: Gd<HTNDomain>,
    /// `None` while the domain cannot be used.
    program: Option<Arc<Program>>,
}

pub struct Brain {
    /// `None` once it has been freed.
    pub node: Option<Gd<Node>>,
    pub domain: Option<Gd<HTNDomain>>,
    pub slots: Vec<Slot>,
    pub actions: Actions,
    pub reporter: Reporter,
    pub seed: i64,
    pub is_seeded: bool,
    pub is_automatic: bool,
    /// In the tree, in the roster, and not paused.
    pub is_in_tree: bool,
    pub is_listed: bool,
    pub can_process: bool,
    /// The count of edits at which `program` and `slots` were last brought up to date.
    pub edits: u64,
    /// These outlast a domain that is missing or faulty, so that the facts do.
    core: Option<Agent>,
    program: Option<Arc<Program>>,
    can_run: bool,
    job: Option<Job>,
    is_dispatching: bool,
}

/// What is to be done once the lock is let go.
enum Step {
    Start(Job),
    End(Outcome),
    Signal(Arc<Program>, AgentSignal, Option<i64>),
    Update,
}

impl Brain {
    pub fn new(node: Gd<Node>) -> Self {
        let mut actions = Actions::default();
        actions.actor = "..".into();
        Self {
            node: Some(node),
            domain: None,
            slots: Vec::new(),
            actions,
            reporter: Reporter::default(),
            seed: 0,
            is_seeded: false,
            is_automatic: true,
            is_in_tree: false,
            is_listed: false,
            can_process: false,
            edits: 0,
            core: None,
            program: None,
            can_run: false,
            job: None,
            is_dispatching: false,
        }
    }

    /// The planner, up to date with its domains. If there is none, that has been reported.
    pub fn core(&mut self) -> Option<&mut Agent> {
        if self.edits != edits() {
            self.refresh();
        }
        self.core.as_mut().filter(|_| self.can_run)
    }

    pub fn fact(&mut self, name: &StringName) -> Option<(&mut Agent, FactId, &Program)> {
        self.core()?;
        let (program, core) = (self.program.as_ref()?, self.core.as_mut()?);
        let Some(fact) = program.facts.get(name) else {
            self.reporter.problem_with(&format!("no fact {name}"), || {
                let error = program.domain.fact(&name.to_string()).err();
                error.map(|error| error.to_string()).unwrap_or_default()
            });
            return None;
        };
        Some((core, *fact, program))
    }

    pub fn set_slot(&mut self, name: StringName, domain: Option<Gd<HTNDomain>>) -> Option<()> {
        self.core()?;
        let program = domain.as_ref().map(|domain| self.compile_slot(&name, domain).ok_or(()));
        let program = program.transpose().ok()?;
        let place = self.slots.iter().position(|slot| slot.name == name);
        if program.is_some() || place.is_none_or(|place| self.slots[place].program.is_some()) {
            self.mount(&name, program.as_ref())?;
        }
        // In the same place, since a slot must be filled before any that are within it.
        let end = self.slots.len();
        let replaced = place.map_or(end..end, |place| place..place + 1);
        self.slots.splice(replaced, domain.map(|domain| Slot { name, domain, program }));
        Some(())
    }

    /// Called before the first random choice, by when the node has its path.
    pub fn ensure_seeded(&mut self) {
        if let (false, Some(core), Some(node)) = (self.is_seeded, &mut self.core, &self.node) {
            let path = || if node.is_inside_tree() { node.get_path() } else { NodePath::default() };
            let from_path = || GString::from(&path()).hash_u32().into();
            core.set_seed(if self.seed == 0 { from_path() } else { self.seed as u64 });
            self.is_seeded = true;
        }
    }

    #[cold]
    fn refresh(&mut self) {
        self.edits = edits();
        let compiled = self.domain.as_ref().ok_or(NO_DOMAIN.to_owned()).and_then(|domain| {
            domain.bind().compiled().map_err(|problem| format!("its domain cannot run: {problem}"))
        });
        let program = compiled.inspect_err(|problem| self.reporter.problem(problem)).ok();
        let is_new = !is_same(&program, &self.program);
        match (&mut self.core, &program) {
            (Some(core), Some(program)) if is_new => core.set_domain(program.domain.clone()),
            (Some(core), None) => core.abort(),
            (None, Some(program)) => self.core = Some(Agent::new(program.domain.clone(), 0)),
            _ => {}
        }
        self.can_run = program.is_some();
        if self.can_run {
            self.program = program;
            self.refresh_slots(is_new);
        }
    }

    fn refresh_slots(&mut self, are_empty: bool) {
        let mut slots = std::mem::take(&mut self.slots);
        for slot in &mut slots {
            let old = slot.program.take().filter(|_| !are_empty);
            let program = self.compile_slot(&slot.name, &slot.domain);
            if is_same(&program, &old) {
                slot.program = old;
                continue;
            }
            if old.is_some() {
                self.mount(&slot.name, None);
            }
            slot.program = program.filter(|it| self.mount(&slot.name, Some(it)).is_some());
        }
        self.slots = slots;
    }

    fn compile_slot(&mut self, name: &StringName, domain: &Gd<HTNDomain>) -> Option<Arc<Program>> {
        let say = |problem: &String| format!("the domain for slot `{name}` cannot run: {problem}");
        domain.bind().compiled().inspect_err(|problem| self.reporter.problem(&say(problem))).ok()
    }

    fn mount(&mut self, name: &StringName, program: Option<&Arc<Program>>) -> Option<()> {
        let domain = program.map(|program| program.domain.clone());
        let outcome = self.core.as_mut()?.set_slot(&name.to_string(), domain);
        outcome.inspect_err(|error| self.reporter.problem(&error.to_string())).ok()
    }

    fn next_step(&mut self) -> Option<Step> {
        loop {
            let (node, core) = (self.node.as_ref()?, self.core.as_mut()?);
            let signal = |signal, status| Some(Step::Signal(self.program.clone()?, signal, status));
            return Some(match core.poll()? {
                Event::Update => Step::Update,
                Event::TaskStarted => {
                    let (task, domain) = core.task()?;
                    let slotted = self.slots.iter().flat_map(|slot| &slot.program);
                    let mut programs = self.program.iter().chain(slotted);
                    let program = programs.find(|it| Arc::ptr_eq(&it.domain, domain))?;
                    Step::Start(self.actions.prepare(node, program.clone(), task.index()))
                }
                Event::TaskEnded(outcome) => Step::End(outcome),
                Event::PlanStarted => signal(AgentSignal::PlanStarted, None)?,
                Event::PlanResumed => signal(AgentSignal::PlanResumed, None)?,
                Event::PlanEnded(outcome) => signal(AgentSignal::PlanEnded, Some(status(outcome)))?,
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

fn is_same(a: &Option<Arc<Program>>, b: &Option<Arc<Program>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

fn status(outcome: Outcome) -> i64 {
    match outcome {
        Outcome::Succeeded => actions::SUCCESS,
        Outcome::Failed => actions::FAILURE,
        Outcome::Stopped => actions::STOPPED,
    }
}

/// Shared by a node and the roster. It is never locked while a script runs.
pub struct BrainCell(Mutex<Brain>);

type Locked<'a> = MutexGuard<'a, Brain>;

impl BrainCell {
    pub fn new(node: Gd<Node>) -> Self {
        Self(Mutex::new(Brain::new(node)))
    }

    pub fn lock(&self) -> Locked<'_> {
        self.0.lock()
    }

    /// Does `work`, and logs any new problem.
    pub fn with<T>(&self, work: impl FnOnce(&mut Brain) -> T) -> T {
        let mut brain = self.lock();
        let result = work(&mut brain);
        flush(brain);
        result
    }

    /// Does `work`, and then runs the hooks and signals of whatever that ended. From within an
    /// action or a handler, they run once that has returned.
    pub fn change<T>(&self, work: impl FnOnce(&mut Brain) -> T) -> T {
        let mut brain = self.lock();
        let result = work(&mut brain);
        dispatch(brain, 0.0);
        result
    }
}

pub fn tick(mut brain: Locked, delta: f64) {
    if brain.is_dispatching {
        brain.reporter.problem("`advance` was called from one of its own actions or signals, and did nothing. Defer the call.");
    } else if let Some(core) = brain.core() {
        core.tick(delta);
        brain.ensure_seeded();
    }
    dispatch(brain, delta);
}

fn dispatch(mut brain: Locked, delta: f64) {
    if std::mem::replace(&mut brain.is_dispatching, true) {
        return flush(brain);
    }
    let mut job = brain.job.take();
    while let Some((step, node)) = brain.next_step().zip(brain.node.clone()) {
        let is_update = matches!(step, Step::Update);
        let outcome = MutexGuard::unlocked(&mut brain, || run(step, &mut job, node, delta));
        let status = outcome.inspect_err(|problem| brain.reporter.problem(problem)).ok().flatten();
        if brain.node.is_none() {
            break;
        }
        // This also takes up any change that the script made to the domain.
        if let Some(core) = brain.core().filter(|_| is_update) {
            core.report(status.unwrap_or(Status::Failure));
        }
    }
    (brain.job, brain.is_dispatching) = (job, false);
    flush(brain);
}

/// Returns what the action said, if it was updated.
fn run(
    step: Step,
    job: &mut Option<Job>,
    mut node: Gd<Node>,
    delta: f64,
) -> Result<Option<Status>, String> {
    let mut outcome = Ok(());
    match step {
        Step::Update => return job.as_mut().map(|job| job.update(delta)).transpose(),
        Step::Start(started) => {
            let job = job.insert(started);
            outcome = job.hook(Hook::Start);
            job.emit(&mut node, AgentSignal::TaskStarted, None);
        }
        Step::End(how) => {
            let Some(mut job) = job.take() else { return Ok(None) };
            if how == Outcome::Stopped {
                outcome = job.hook(Hook::Stop);
            }
            job.emit(&mut node, AgentSignal::TaskEnded, Some(status(how)));
        }
        Step::Signal(program, signal, status) => {
            program.emit(&mut node, signal, status.map(|status| status.to_variant()).as_slice());
        }
    }
    outcome.map(|()| None)
}

/// Logging can run a script's `Logger`, so the lock is let go for it.
fn flush(mut brain: Locked) {
    let Some(node) = brain.node.clone() else { return };
    let (mutex, mut reporter) = (MutexGuard::mutex(&brain), std::mem::take(&mut brain.reporter));
    let mut held = Some(brain);
    reporter.flush(|| {
        held = None;
        node
    });
    held.unwrap_or_else(|| mutex.lock()).reporter = reporter;
}
