//! One character's facts and plan, and the order of things within a tick.

use crate::compiled_task::CompiledTask;
use crate::domain::Domain;
use crate::error::Error;
use crate::facts::FactId;
use crate::library::Library;
use crate::plan::{Goal, Plan, PlanCapacity, TaskAddress};
use crate::random::Random;
use crate::rule::{Effect, FactMap};
use crate::search::{LimitHit, Scratch, Search};
use crate::value::Value;
use std::sync::Arc;

/// What an action says after an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It wants another update.
    Running,
    /// It is done, and its effects are to be applied.
    Success,
    /// It cannot be done, and the plan is to be dropped.
    Failure,
}

/// How a task or a plan ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It ran to its end.
    Succeeded,
    /// A task's action reported failure. A plan also fails when a condition does.
    Failed,
    /// It was cut short. A task's action should now be told to stop.
    Stopped,
}

/// What [`Agent::poll`] returns. Every start is followed by exactly one end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// See [`Agent::plan`].
    PlanStarted,
    /// The part after a pause has been planned.
    PlanResumed,
    /// The plan that last started has ended.
    PlanEnded(Outcome),
    /// There is no plan and none can be made. It comes again only after a plan has been found.
    PlanningFailed,
    /// A search met one of the [`limits`](crate::limits). A running plan carries on.
    LimitReached(Error),
    /// See [`Agent::task`].
    TaskStarted,
    /// Run the action of [`Agent::task`] once, and [`Agent::report`] how it went.
    Update,
    /// The task that last started has ended.
    TaskEnded(Outcome),
}

/// What the next poll does.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Idle,
    Plan,
    Act,
    AwaitReport,
}

/// Why the last plan that failed did.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PlanFailure {
    Action(TaskAddress),
    /// A task, and the index of its condition that did not hold.
    Condition(TaskAddress, usize),
    Resuming,
}

/// Pairs each start event of a task or a plan with exactly one end event.
#[derive(Debug, Default)]
struct Lifecycle {
    /// Whether a start has been polled and has not ended.
    has_started: bool,
    /// An end that has yet to be polled.
    end: Option<Outcome>,
}

impl Lifecycle {
    /// Returns whether a start event is due.
    fn start(&mut self) -> bool {
        let is_new = !self.has_started;
        self.has_started = true;
        is_new
    }

    fn finish(&mut self, outcome: Outcome) {
        if self.has_started {
            self.has_started = false;
            self.end = Some(outcome);
        }
    }
}

/// Runs a [`Domain`]. Call [`Self::tick`], and then [`Self::poll`] until it returns `None`.
///
/// Any method may be called between two polls. Those that end a plan leave events to be polled.
#[derive(Debug)]
pub struct Agent {
    pub(crate) library: Library,
    pub(crate) facts: Vec<Value>,
    pub(crate) plan: Plan,
    pub(crate) random: Random,
    /// Whether a search could come out differently from the last.
    pub(crate) is_stale: bool,
    /// Seconds that the current task has run. `None` until it has passed its preconditions.
    pub(crate) task_time: Option<f64>,
    pub(crate) setback: Option<PlanFailure>,
    delta: f64,
    phase: Phase,
    /// Whether a lost plan has already been replaced in this tick.
    has_retried: bool,
    /// Whether [`Event::PlanningFailed`] has been sent since a plan was last found.
    is_stuck: bool,
    task_events: Lifecycle,
    plan_events: Lifecycle,
}

impl Agent {
    /// An agent with the domain's initial facts. The same seed makes the same random choices.
    pub fn new(domain: Arc<Domain>, seed: u64) -> Self {
        // The thread's scratch space is made now, and not in the first search.
        Scratch::with(|_| ());
        let mut plan = Plan::default();
        plan.reserve(domain.capacity);
        Self {
            facts: domain.facts.list.iter().map(|fact| fact.initial.clone()).collect(),
            library: Library::new(domain),
            plan,
            random: Random(seed),
            is_stale: true,
            task_time: None,
            setback: None,
            delta: 0.0,
            phase: Phase::Idle,
            has_retried: false,
            is_stuck: false,
            task_events: Lifecycle::default(),
            plan_events: Lifecycle::default(),
        }
    }

    /// The domain that it runs.
    pub fn domain(&self) -> &Arc<Domain> {
        &self.library.own
    }

    /// Stops the plan, empties the slots and changes domain. Facts keep their values where the new
    /// domain has one of the same name that can hold it.
    pub fn set_domain(&mut self, domain: Arc<Domain>) {
        self.abort();
        let facts = domain.facts.list.iter().map(|fact| {
            let old = self.library.own.facts.find(&fact.name);
            let kept = old.and_then(|old| fact.coerce(self.facts[usize::from(old)].clone()).ok());
            kept.unwrap_or_else(|| fact.initial.clone())
        });
        self.facts = facts.collect();
        self.plan.reserve(domain.capacity);
        self.library = Library::new(domain);
        self.setback = None;
    }

    /// Starts its random choices afresh.
    pub fn set_seed(&mut self, seed: u64) {
        self.random = Random(seed);
    }

    /// A fact's live value. The id must be from [`Self::domain`].
    pub fn fact(&self, fact: FactId) -> &Value {
        &self.facts[usize::from(fact.0)]
    }

    /// Sets a fact. If that changes it, the next tick looks for a better plan. The id must be from
    /// [`Self::domain`].
    pub fn set_fact(&mut self, fact: FactId, value: impl Into<Value>) -> Result<(), Error> {
        let index = usize::from(fact.0);
        let value = self.library.own.facts.list[index].coerce(value.into())?;
        self.is_stale |= self.facts[index] != value;
        self.facts[index] = value;
        Ok(())
    }

    /// Puts a domain in a slot, or empties it. The domain's facts must all be the agent's as well.
    /// A plan that still needs what was there is stopped.
    pub fn set_slot(&mut self, slot: &str, domain: Option<Arc<Domain>>) -> Result<(), Error> {
        self.library.check_slot(slot)?;
        let held = self.library.mounts().find(|(_, mount)| mount.slot == slot);
        if held.map(|(_, mount)| Arc::as_ptr(&mount.domain)) == domain.as_ref().map(Arc::as_ptr) {
            return Ok(());
        }
        let mount = match domain {
            Some(domain) => Some(self.library.fill(slot, domain)?),
            None => self.library.empty(slot),
        };
        if self.plan.addresses().any(|at| Some(at.mount) == mount) {
            self.abort();
        }
        self.plan.reserve(PlanCapacity::MAX);
        self.is_stale = true;
        self.setback = None;
        Ok(())
    }

    /// The primitive tasks that are still to do, from the current one to any pause.
    pub fn plan(&self) -> impl Iterator<Item = &CompiledTask> {
        self.plan.steps.iter().map(|at| self.library.task(*at)).map(|(task, _)| task)
    }

    /// The task that has started and not ended, and the domain that it is from.
    pub fn task(&self) -> Option<(&CompiledTask, &Arc<Domain>)> {
        let at = *self.plan.steps.first().filter(|_| self.task_time.is_some())?;
        let (task, _) = self.library.task(at);
        let (domain, _) = self.library.domain(at.mount)?;
        Some((task, domain))
    }

    /// The seconds that the current task has run, counting an update that is under way.
    pub fn task_time(&self) -> f64 {
        self.task_time.unwrap_or_default()
    }

    /// Stops the task and drops the plan, and ends any tick. The next may take any branch.
    pub fn abort(&mut self) {
        self.end_plan(Outcome::Stopped);
        self.phase = Phase::Idle;
    }

    /// Begins a tick of `delta` seconds, in which at most one action is updated.
    pub fn tick(&mut self, delta: f64) {
        self.delta = if delta.is_finite() { delta.max(0.0) } else { 0.0 };
        self.phase = Phase::Plan;
        self.has_retried = false;
    }

    /// The next thing that happens, or `None` when there is no more until the next tick.
    pub fn poll(&mut self) -> Option<Event> {
        loop {
            if let Some(outcome) = self.task_events.end.take() {
                return Some(Event::TaskEnded(outcome));
            } else if let Some(outcome) = self.plan_events.end.take() {
                return Some(Event::PlanEnded(outcome));
            }
            let phase = self.phase;
            self.phase = Phase::Idle;
            let event = match phase {
                Phase::Idle | Phase::AwaitReport => return None,
                Phase::Plan => self.replan(),
                Phase::Act => self.act(),
            };
            if event.is_some() {
                return event;
            }
        }
    }

    /// Answers [`Event::Update`]. It is ignored if the task has been stopped since.
    pub fn report(&mut self, status: Status) {
        if self.phase != Phase::AwaitReport {
            return;
        }
        self.phase = Phase::Idle;
        let at = self.plan.steps[0];
        match status {
            Status::Running => {}
            Status::Success => {
                let (task, fact_map) = self.library.task(at);
                self.is_stale |= apply(&task.effects, &mut self.facts, fact_map);
                self.task_events.finish(Outcome::Succeeded);
                self.task_time = None;
                self.plan.finish_step();
                if self.plan.is_empty() {
                    self.end_plan(Outcome::Succeeded);
                }
            }
            Status::Failure => {
                self.task_events.finish(Outcome::Failed);
                self.fail(PlanFailure::Action(at));
            }
        }
    }

    /// Looks for a plan, or for a better one, if anything has changed.
    fn replan(&mut self) -> Option<Event> {
        self.phase = Phase::Act;
        if !self.is_stale {
            return None;
        }
        self.is_stale = false;
        let random_before = self.random;
        match self.search(false) {
            Ok(true) => {
                self.is_stuck = false;
                None
            }
            Ok(false) if self.plan.is_empty() => {
                // If it drew at random, another draw may do better.
                self.is_stale = self.random != random_before;
                let was_stuck = self.is_stuck;
                self.is_stuck = true;
                (!was_stuck).then_some(Event::PlanningFailed)
            }
            Ok(false) => None,
            Err(limit_hit) => Some(Event::LimitReached(limit_hit.error(&self.library))),
        }
    }

    /// Takes the plan one event further: its start, the start of a task, or an update.
    fn act(&mut self) -> Option<Event> {
        if self.plan.is_empty() {
            return None;
        }
        self.phase = Phase::Act;
        if self.plan_events.start() {
            return Some(Event::PlanStarted);
        }
        let Some(&at) = self.plan.steps.first() else { return self.resume() };
        if let Some(setback) = self.broken_condition(at) {
            self.fail(setback);
            self.retry();
            return None;
        }
        let time = self.task_time.get_or_insert(0.0);
        if self.task_events.start() {
            return Some(Event::TaskStarted);
        }
        *time = (*time + self.delta).min(f64::MAX);
        self.phase = Phase::AwaitReport;
        let (task, _) = self.library.task(at);
        if task.action().is_none() {
            self.report(Status::Success);
            return None;
        }
        Some(Event::Update)
    }

    /// Plans the part after a pause.
    fn resume(&mut self) -> Option<Event> {
        let found = self.search(true);
        match found {
            Ok(true) if !self.plan.is_empty() => return Some(Event::PlanResumed),
            Ok(true) => self.end_plan(Outcome::Succeeded),
            _ => self.fail(PlanFailure::Resuming),
        }
        self.retry();
        found.err().map(|limit_hit| Event::LimitReached(limit_hit.error(&self.library)))
    }

    /// Plans again in this tick, once, so that a lost plan does not cost a tick of standing still.
    fn retry(&mut self) {
        self.phase = if self.has_retried { Phase::Idle } else { Phase::Plan };
        self.has_retried = true;
    }

    /// Searches from the root or from a pause. Returns whether it found a plan, which it then adopts.
    fn search(&mut self, is_resuming: bool) -> Result<bool, LimitHit> {
        Scratch::with(|scratch| {
            let goal = if is_resuming { Goal::Resume(&self.plan.open) } else { self.plan.goal() };
            if !Search::new(&self.library, &mut self.facts, &mut self.random, scratch).run(goal)? {
                return Ok(false);
            }
            if !is_resuming {
                self.end_plan(Outcome::Stopped);
                self.is_stale = false;
                self.plan.record.clone_from(&scratch.plan.record);
            }
            self.plan.copy_tasks_from(&scratch.plan);
            for at in &self.plan.steps {
                let (task, fact_map) = self.library.task(*at);
                self.is_stale |= apply(&task.permanent_effects, &mut self.facts, fact_map);
            }
            Ok(true)
        })
    }

    /// The first condition that does not hold, of the current step or of a task that it is within.
    fn broken_condition(&self, step: TaskAddress) -> Option<PlanFailure> {
        let check = |at: TaskAddress, is_starting: bool| {
            let (task, fact_map) = self.library.task(at);
            let first = if is_starting { 0 } else { task.first_executing };
            (first..task.conditions.len())
                .find(|index| !task.conditions[*index].holds(&self.facts, fact_map))
                .map(|index| PlanFailure::Condition(at, index))
        };
        let mut guards = self.plan.guards.iter().filter(|guard| guard.first == 0);
        check(step, self.task_time.is_none()).or_else(|| guards.find_map(|it| check(it.at, false)))
    }

    fn fail(&mut self, setback: PlanFailure) {
        self.setback = Some(setback);
        self.end_plan(Outcome::Failed);
    }

    fn end_plan(&mut self, outcome: Outcome) {
        self.task_events.finish(Outcome::Stopped);
        self.plan_events.finish(outcome);
        self.plan.clear();
        self.task_time = None;
        self.is_stale = true;
    }
}

/// Applies effects, and returns whether any fact changed.
fn apply(effects: &[Effect], facts: &mut [Value], fact_map: FactMap) -> bool {
    let mut has_changed = false;
    for effect in effects {
        let old = effect.apply(facts, fact_map);
        has_changed = has_changed || facts[old.index] != old.value;
    }
    has_changed
}
