//! Decomposes tasks into a plan, depth first.
//!
//! Effects are applied to the agent's own facts and logged, so that a failed branch, and in the end
//! the whole search, is undone at the cost of what it changed.
//!
//! A plan's record, the subtask that it took at each choice, is its rank. A search for a better plan
//! never tries a subtask after the running plan's until it has taken an earlier one somewhere.

use crate::compiled_task::{CompiledTask, Role};
use crate::error::Error;
use crate::library::Library;
use crate::limits::{MAX_DEPTH, MAX_LIST, MAX_PLAN, MAX_WORK};
use crate::plan::{Goal, Guard, OpenTask, Plan, PlanCapacity, TaskAddress};
use crate::random::Random;
use crate::rule::{FactMap, Overwritten};
use crate::trace::{Reason, Trace};
use crate::value::Value;
use std::cell::RefCell;

/// A draw at random counts as one step of work for each so many subtasks that it is among.
const SUBTASKS_PER_WORK: usize = 16;

thread_local! {
    /// A search calls no other code, so all the agents on a thread can share one.
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch::new());
}

/// The buffers of a search, which are large enough that it never allocates.
pub(crate) struct Scratch {
    /// What the last search found.
    pub plan: Plan,
    /// The index and the old value of each fact that an effect has written.
    undo: Vec<Overwritten>,
}

impl Scratch {
    fn new() -> Self {
        let mut plan = Plan::default();
        plan.reserve(PlanCapacity::MAX);
        Self { plan, undo: Vec::with_capacity(MAX_WORK) }
    }

    /// Does `work` with this thread's buffers.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        SCRATCH.with_borrow_mut(work)
    }
}

/// The lengths of the scratch lists before a task was planned, to go back to if it fails.
struct Checkpoint {
    undo: usize,
    steps: usize,
    guards: usize,
    record: usize,
}

/// Which limit a search met, and in which task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LimitHit {
    Depth(TaskAddress),
    Length(TaskAddress),
    Work(TaskAddress),
}

impl LimitHit {
    /// The message for it.
    pub fn error(self, library: &Library) -> Error {
        let (at, problem) = match self {
            Self::Depth(at) => (at, format!("went more than {MAX_DEPTH} tasks deep")),
            Self::Length(at) => (at, format!("came to more than {MAX_PLAN} actions or choices")),
            Self::Work(at) => (at, format!("took more than {MAX_WORK} steps")),
        };
        let name = library.get(at).map_or("", |(task, _)| task.name());
        Error::new(format!(
            "planning {problem} at `{name}`, and gave up. Give any recursion a condition that ends it, or split the plan with a pause."
        ))
    }
}

/// How planning a task ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PlanResult {
    Done,
    Paused,
    Failed,
}

/// One search. What it finds is left in the scratch plan.
pub(crate) struct Search<'a> {
    library: &'a Library,
    facts: &'a mut [Value],
    random: &'a mut Random,
    scratch: &'a mut Scratch,
    /// The running plan's record, for as long as every choice has been the same as its own.
    tied_record: Option<&'a [u8]>,
    /// The steps taken so far, against [`MAX_WORK`].
    work: usize,
    pub trace: Option<&'a mut Trace>,
}

impl<'a> Search<'a> {
    pub fn new(
        library: &'a Library,
        facts: &'a mut [Value],
        random: &'a mut Random,
        scratch: &'a mut Scratch,
    ) -> Self {
        scratch.plan.clear();
        Self { library, facts, random, scratch, tied_record: None, work: 0, trace: None }
    }

    /// Returns whether the scratch plan meets the goal. The facts are left as they were.
    pub fn run(mut self, goal: Goal<'a>) -> Result<bool, LimitHit> {
        if let Goal::Outrank(record) = goal {
            self.tied_record = Some(record);
        }
        let result = match goal {
            Goal::Resume(open) => self.resume(open),
            _ => self.visit(TaskAddress::ROOT, 1),
        };
        self.undo_to(0);
        let is_useful = matches!(goal, Goal::Resume(_)) || !self.scratch.plan.is_empty();
        Ok(result? != PlanResult::Failed && self.tied_record.is_none() && is_useful)
    }

    /// Plans on from a pause, through the tasks that it left open.
    fn resume(&mut self, open: &[OpenTask]) -> Result<PlanResult, LimitHit> {
        for OpenTask { at, .. } in open {
            let (task, fact_map) = self.library.task(*at);
            let guards = &task.conditions[task.first_executing..];
            if !guards.iter().all(|condition| condition.holds(self.facts, fact_map)) {
                return Ok(PlanResult::Failed);
            }
        }
        let mut result = PlanResult::Done;
        for (done, &OpenTask { at, mut next }) in open.iter().enumerate() {
            let (task, _) = self.library.task(at);
            if result == PlanResult::Done && task.role == Role::Sequence {
                let (new_result, new_next) = self.sequence(at, task, next, open.len() - done)?;
                result = new_result;
                next = new_next;
            }
            if result == PlanResult::Failed {
                break;
            }
            self.close(at, task, 0, result, next)?;
        }
        Ok(result)
    }

    /// Plans one task. A failure leaves nothing behind.
    fn visit(&mut self, at: TaskAddress, depth: usize) -> Result<PlanResult, LimitHit> {
        let (task, fact_map) = self.library.task(at);
        if depth > MAX_DEPTH {
            return Err(LimitHit::Depth(at));
        }
        self.spend(at, 1 + task.conditions.len())?;
        let tied_record = self.tied_record;
        let entry =
            self.trace.as_mut().map(|trace| trace.enter(task, depth, tied_record.is_some()));
        let (result, reason) =
            match task.conditions.iter().find(|it| !it.holds(self.facts, fact_map)) {
                Some(condition) => (PlanResult::Failed, Reason::Condition(condition, fact_map)),
                None => {
                    let checkpoint = self.checkpoint();
                    let result = self.expand(at, task, fact_map, depth)?;
                    if result == PlanResult::Failed {
                        self.roll_back(&checkpoint);
                        self.tied_record = tied_record;
                    }
                    (result, Reason::Within(task))
                }
            };
        if let (Some(trace), Some(entry)) = (&mut self.trace, entry) {
            trace.leave(
                entry,
                (result == PlanResult::Failed).then_some(reason),
                self.library,
                self.facts,
            );
        }
        Ok(result)
    }

    /// Plans a task whose conditions hold.
    fn expand(
        &mut self,
        at: TaskAddress,
        task: &'a CompiledTask,
        fact_map: FactMap,
        depth: usize,
    ) -> Result<PlanResult, LimitHit> {
        let first = self.scratch.plan.steps.len();
        let (result, next) = match task.role {
            Role::Action => {
                let effects = [&task.permanent_effects, &task.plan_effects, &task.effects];
                self.spend(at, effects.iter().map(|list| list.len()).sum())?;
                for effect in effects.into_iter().flatten() {
                    self.scratch.undo.push(effect.apply(self.facts, fact_map));
                }
                push(&mut self.scratch.plan.steps, at, at)?;
                return Ok(PlanResult::Done);
            }
            // With nothing before it, there is nothing to wait for.
            Role::Pause => {
                return Ok(if first == 0 { PlanResult::Done } else { PlanResult::Paused });
            }
            Role::Sequence => self.sequence(at, task, 0, depth)?,
            Role::Select => (self.select(at, task, depth)?, 0),
            Role::Random => (self.choose_at_random(at, task, depth)?, 0),
            Role::Slot => match self.library.find_slot(&task.target) {
                Some(mount) => (self.visit(TaskAddress { mount, task: 0 }, depth + 1)?, 0),
                None => (PlanResult::Failed, 0),
            },
        };
        if result != PlanResult::Failed {
            self.close(at, task, first, result, next)?;
        }
        Ok(result)
    }

    /// Notes what a compound task that began at step `first` means for the rest of the plan.
    fn close(
        &mut self,
        at: TaskAddress,
        task: &CompiledTask,
        first: usize,
        result: PlanResult,
        next: u16,
    ) -> Result<(), LimitHit> {
        let plan = &mut self.scratch.plan;
        let has_more = task.role == Role::Sequence && usize::from(next) < task.subtasks.len();
        // A task with nothing left to plan is kept only for its executing conditions, and only once,
        // so that a plan can recurse through a pause for ever.
        if result == PlanResult::Paused
            && (has_more || (task.is_guarded() && !plan.open.is_empty()))
        {
            plan.open.retain(|open| has_more || open.at != at || open.next != next);
            plan.open.push(OpenTask { at, next });
        }
        if task.is_guarded() && first < plan.steps.len() {
            let guard = Guard { at, first: first as u16, end: plan.steps.len() as u16 };
            push(&mut plan.guards, guard, at)?;
        }
        Ok(())
    }

    /// Plans the subtasks in order, starting at `from`. Also returns the subtask that it would go
    /// on with.
    fn sequence(
        &mut self,
        at: TaskAddress,
        task: &CompiledTask,
        from: u16,
        depth: usize,
    ) -> Result<(PlanResult, u16), LimitHit> {
        for (next, subtask) in (1..).zip(&task.subtasks).skip(from.into()) {
            let result = self.visit(TaskAddress { task: *subtask, ..at }, depth + 1)?;
            if result != PlanResult::Done {
                return Ok((result, next));
            }
        }
        Ok((PlanResult::Done, task.subtasks.len() as u16))
    }

    /// Takes the first subtask that can be planned, up to the running plan's choice.
    fn select(
        &mut self,
        at: TaskAddress,
        task: &CompiledTask,
        depth: usize,
    ) -> Result<PlanResult, LimitHit> {
        let last = self.running_choice().unwrap_or(MAX_LIST).min(task.subtasks.len() - 1);
        let mut result = PlanResult::Failed;
        let mut tried = 0;
        while result == PlanResult::Failed && tried <= last {
            result = self.choose(at, task, tried, depth)?;
            tried += 1;
        }
        self.trace_untried(at, task, depth, |choice| choice >= tried);
        Ok(result)
    }

    /// Draws subtasks by weight until one can be planned.
    fn choose_at_random(
        &mut self,
        at: TaskAddress,
        task: &CompiledTask,
        depth: usize,
    ) -> Result<PlanResult, LimitHit> {
        let count = task.subtasks.len();
        // The running pick outranks the others, or every changed fact would cause a new draw.
        if let Some(running) = self.running_choice().filter(|choice| *choice < count) {
            let result = self.choose(at, task, running, depth)?;
            self.trace_untried(at, task, depth, |choice| choice != running);
            return Ok(result);
        }
        let library = self.library;
        let weight = |choice: usize| {
            let (subtask, _) = library.task(TaskAddress { task: task.subtasks[choice], ..at });
            subtask.weight
        };
        let mut result = PlanResult::Failed;
        let mut is_tried = [false; MAX_LIST];
        while result == PlanResult::Failed {
            let untried = || (0..count).filter(|choice| !is_tried[*choice]);
            // The last one is taken if rounding leaves some weight over.
            let Some(mut choice) = untried().next_back() else { break };
            self.spend(at, count.div_ceil(SUBTASKS_PER_WORK))?;
            let mut remaining = self.random.next_fraction() * untried().map(weight).sum::<f64>();
            for candidate in untried() {
                remaining -= weight(candidate);
                if remaining < 0.0 {
                    choice = candidate;
                    break;
                }
            }
            is_tried[choice] = true;
            result = self.choose(at, task, choice, depth)?;
        }
        self.trace_untried(at, task, depth, |choice| !is_tried[choice]);
        Ok(result)
    }

    /// What the running plan chose here, if this search has matched it so far.
    fn running_choice(&self) -> Option<usize> {
        self.tied_record?.get(self.scratch.plan.record.len()).copied().map(usize::from)
    }

    /// Records a choice, and plans that subtask.
    fn choose(
        &mut self,
        at: TaskAddress,
        task: &CompiledTask,
        choice: usize,
        depth: usize,
    ) -> Result<PlanResult, LimitHit> {
        let tied_record = self.tied_record;
        if self.running_choice().is_some_and(|running| choice < running) {
            self.tied_record = None;
        }
        push(&mut self.scratch.plan.record, choice as u8, at)?;
        let result = self.visit(TaskAddress { task: task.subtasks[choice], ..at }, depth + 1)?;
        if result == PlanResult::Failed {
            self.scratch.plan.record.pop();
            self.tied_record = tied_record;
        }
        Ok(result)
    }

    fn trace_untried(
        &mut self,
        at: TaskAddress,
        task: &CompiledTask,
        depth: usize,
        is_untried: impl Fn(usize) -> bool,
    ) {
        let Some(trace) = &mut self.trace else { return };
        for (choice, &subtask) in task.subtasks.iter().enumerate() {
            if is_untried(choice) {
                let (skipped, _) = self.library.task(TaskAddress { task: subtask, ..at });
                trace.skip(skipped, depth + 1, task.role);
            }
        }
    }

    fn spend(&mut self, at: TaskAddress, work: usize) -> Result<(), LimitHit> {
        self.work += work;
        if self.work > MAX_WORK { Err(LimitHit::Work(at)) } else { Ok(()) }
    }

    fn checkpoint(&self) -> Checkpoint {
        let Scratch { plan, undo } = &self.scratch;
        Checkpoint {
            undo: undo.len(),
            steps: plan.steps.len(),
            guards: plan.guards.len(),
            record: plan.record.len(),
        }
    }

    fn roll_back(&mut self, checkpoint: &Checkpoint) {
        self.undo_to(checkpoint.undo);
        self.scratch.plan.steps.truncate(checkpoint.steps);
        self.scratch.plan.guards.truncate(checkpoint.guards);
        self.scratch.plan.record.truncate(checkpoint.record);
    }

    /// Takes back all effects but the first `count`.
    fn undo_to(&mut self, count: usize) {
        for Overwritten { index, value } in self.scratch.undo.drain(count..).rev() {
            self.facts[index] = value;
        }
    }
}

/// Adds to one of a plan's lists, unless that is full. `at` is the task to blame.
fn push<T>(list: &mut Vec<T>, item: T, at: TaskAddress) -> Result<(), LimitHit> {
    if list.len() == MAX_PLAN {
        return Err(LimitHit::Length(at));
    }
    list.push(item);
    Ok(())
}
