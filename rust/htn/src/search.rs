//! Decomposes tasks into a plan, depth first.
//!
//! Effects are applied to the agent's own facts and logged, so that a failed branch, and in the end
//! the whole search, is undone at the cost of what it changed.

use crate::domain::{CompiledTask, Role};
use crate::error::Error;
use crate::explain::{Reason, Trace};
use crate::library::Library;
use crate::limits::{MAX_DEPTH, MAX_LIST, MAX_PLAN, MAX_WORK};
use crate::plan::{Address, Guard, Open, Plan, Room};
use crate::random::Random;
use crate::rule::Links;
use crate::value::Value;
use std::cell::RefCell;

thread_local! {
    /// A search calls no other code, so all the agents on a thread can share one.
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch::new());
}

pub(crate) struct Scratch {
    /// What the last search found.
    pub plan: Plan,
    undo: Vec<(usize, Value)>,
}

impl Scratch {
    fn new() -> Self {
        let mut plan = Plan::default();
        plan.reserve(Room::MOST);
        Self { plan, undo: Vec::with_capacity(MAX_WORK) }
    }

    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        SCRATCH.with_borrow_mut(work)
    }
}

/// Which limit a search met, and in which task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Overrun {
    Depth(Address),
    Length(Address),
    Work(Address),
}

impl Overrun {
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

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    Done,
    Paused,
    Failed,
}

/// What a search is for.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    Any,
    /// A plan that outranks the one with this record.
    Outrank(&'a [u8]),
    /// The next part of a paused plan.
    Resume(&'a [Open]),
}

pub(crate) struct Search<'a> {
    library: &'a Library,
    facts: &'a mut [Value],
    random: &'a mut Random,
    scratch: &'a mut Scratch,
    /// The running plan's record, for as long as every choice has been the same as its.
    tie: Option<&'a [u8]>,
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
        Self { library, facts, random, scratch, tie: None, work: 0, trace: None }
    }

    /// Returns whether the scratch plan meets the goal. The facts are left as they were.
    pub fn run(mut self, goal: Goal<'a>) -> Result<bool, Overrun> {
        if let Goal::Outrank(record) = goal {
            self.tie = Some(record);
        }
        let flow = match goal {
            Goal::Resume(open) => self.resume(open),
            _ => self.visit(Address::ROOT, 1),
        };
        self.undo_to(0);
        let is_useful = matches!(goal, Goal::Resume(_)) || !self.scratch.plan.is_empty();
        Ok(flow? != Flow::Failed && self.tie.is_none() && is_useful)
    }

    fn resume(&mut self, open: &[Open]) -> Result<Flow, Overrun> {
        for Open { at, .. } in open {
            let (task, links) = self.library.task(*at);
            let guards = &task.conditions[task.first_executing..];
            if !guards.iter().all(|condition| condition.holds(self.facts, links)) {
                return Ok(Flow::Failed);
            }
        }
        let mut flow = Flow::Done;
        for (done, &Open { at, mut next }) in open.iter().enumerate() {
            let task = self.library.task(at).0;
            if flow == Flow::Done && task.role == Role::Sequence {
                (flow, next) = self.sequence(at, task, next, open.len() - done)?;
            }
            if flow == Flow::Failed {
                break;
            }
            self.close(at, task, 0, flow, next)?;
        }
        Ok(flow)
    }

    /// Plans one task. A failure leaves nothing behind.
    fn visit(&mut self, at: Address, depth: usize) -> Result<Flow, Overrun> {
        let (task, links) = self.library.task(at);
        if depth > MAX_DEPTH {
            return Err(Overrun::Depth(at));
        }
        self.spend(at, 1 + task.conditions.len())?;
        let tie = self.tie;
        let entry = self.trace.as_mut().map(|trace| trace.enter(task, depth, tie.is_some()));
        let (flow, reason) = match task.conditions.iter().find(|it| !it.holds(self.facts, links)) {
            Some(condition) => (Flow::Failed, Reason::Condition(condition, links)),
            None => {
                let Scratch { plan, undo } = &self.scratch;
                let marks = (undo.len(), plan.steps.len(), plan.guards.len(), plan.record.len());
                let flow = self.expand(at, task, links, depth)?;
                if flow == Flow::Failed {
                    self.undo_to(marks.0);
                    self.scratch.plan.steps.truncate(marks.1);
                    self.scratch.plan.guards.truncate(marks.2);
                    self.scratch.plan.record.truncate(marks.3);
                    self.tie = tie;
                }
                (flow, Reason::Within(task))
            }
        };
        if let (Some(trace), Some(entry)) = (&mut self.trace, entry) {
            trace.leave(entry, (flow == Flow::Failed).then_some(reason), self.library, self.facts);
        }
        Ok(flow)
    }

    fn expand(
        &mut self,
        at: Address,
        task: &'a CompiledTask,
        links: Links,
        depth: usize,
    ) -> Result<Flow, Overrun> {
        let first = self.scratch.plan.steps.len();
        let (flow, next) = match task.role {
            Role::Action => {
                let effects = [&task.permanent_effects, &task.plan_effects, &task.effects];
                self.spend(at, effects.iter().map(|list| list.len()).sum())?;
                for effect in effects.into_iter().flatten() {
                    self.scratch.undo.push(effect.apply(self.facts, links));
                }
                return push(&mut self.scratch.plan.steps, at, at).map(|()| Flow::Done);
            }
            // With nothing before it, there is nothing to wait for.
            Role::Pause => return Ok(if first == 0 { Flow::Done } else { Flow::Paused }),
            Role::Sequence => self.sequence(at, task, 0, depth)?,
            Role::Select => (self.select(at, task, depth)?, 0),
            Role::Random => (self.gamble(at, task, depth)?, 0),
            Role::Slot => match self.library.find_slot(&task.target) {
                Some(mount) => (self.visit(Address { mount, task: 0 }, depth + 1)?, 0),
                None => (Flow::Failed, 0),
            },
        };
        if flow != Flow::Failed {
            self.close(at, task, first, flow, next)?;
        }
        Ok(flow)
    }

    /// Notes what a compound task that began at step `first` means for the rest of the plan.
    fn close(
        &mut self,
        at: Address,
        task: &CompiledTask,
        first: usize,
        flow: Flow,
        next: u16,
    ) -> Result<(), Overrun> {
        let plan = &mut self.scratch.plan;
        let has_more = task.role == Role::Sequence && usize::from(next) < task.subtasks.len();
        // A task with nothing left to plan is kept only for its executing conditions, and only once,
        // so that a plan can recurse through a pause for ever.
        if flow == Flow::Paused && (has_more || (task.is_guarded() && !plan.open.is_empty())) {
            plan.open.retain(|open| has_more || open.at != at || open.next != next);
            plan.open.push(Open { at, next });
        }
        if task.is_guarded() && first < plan.steps.len() {
            let guard = Guard { at, first: first as u16, end: plan.steps.len() as u16 };
            push(&mut plan.guards, guard, at)?;
        }
        Ok(())
    }

    /// Also returns the subtask that it would go on with.
    fn sequence(
        &mut self,
        at: Address,
        task: &CompiledTask,
        from: u16,
        depth: usize,
    ) -> Result<(Flow, u16), Overrun> {
        for (next, subtask) in (1..).zip(&task.subtasks).skip(from.into()) {
            let flow = self.visit(Address { task: *subtask, ..at }, depth + 1)?;
            if flow != Flow::Done {
                return Ok((flow, next));
            }
        }
        Ok((Flow::Done, task.subtasks.len() as u16))
    }

    fn select(&mut self, at: Address, task: &CompiledTask, depth: usize) -> Result<Flow, Overrun> {
        let last = self.running_choice().unwrap_or(MAX_LIST).min(task.subtasks.len() - 1);
        let (mut flow, mut tried) = (Flow::Failed, 0);
        while flow == Flow::Failed && tried <= last {
            flow = self.choose(at, task, tried, depth)?;
            tried += 1;
        }
        self.trace_untried(at, task, depth, |choice| choice >= tried);
        Ok(flow)
    }

    fn gamble(&mut self, at: Address, task: &CompiledTask, depth: usize) -> Result<Flow, Overrun> {
        let count = task.subtasks.len();
        // The running pick outranks the others, or every changed fact would throw the dice again.
        if let Some(running) = self.running_choice().filter(|choice| *choice < count) {
            let flow = self.choose(at, task, running, depth)?;
            self.trace_untried(at, task, depth, |choice| choice != running);
            return Ok(flow);
        }
        let library = self.library;
        let weight = |it: usize| library.task(Address { task: task.subtasks[it], ..at }).0.weight;
        let (mut flow, mut is_tried) = (Flow::Failed, [false; MAX_LIST]);
        while flow == Flow::Failed {
            let left = || (0..count).filter(|choice| !is_tried[*choice]);
            let Some(last) = left().next_back() else { break };
            self.spend(at, count.div_ceil(16))?;
            let mut mark = self.random.share() * left().map(weight).sum::<f64>();
            let passes = |choice: &usize| {
                mark -= weight(*choice);
                mark < 0.0
            };
            let choice = left().find(passes).unwrap_or(last);
            is_tried[choice] = true;
            flow = self.choose(at, task, choice, depth)?;
        }
        self.trace_untried(at, task, depth, |choice| !is_tried[choice]);
        Ok(flow)
    }

    /// What the running plan chose here, if this search has matched it so far.
    fn running_choice(&self) -> Option<usize> {
        self.tie?.get(self.scratch.plan.record.len()).copied().map(usize::from)
    }

    fn choose(
        &mut self,
        at: Address,
        task: &CompiledTask,
        choice: usize,
        depth: usize,
    ) -> Result<Flow, Overrun> {
        let tie = self.tie;
        if self.running_choice().is_some_and(|running| choice < running) {
            self.tie = None;
        }
        push(&mut self.scratch.plan.record, choice as u8, at)?;
        let flow = self.visit(Address { task: task.subtasks[choice], ..at }, depth + 1)?;
        if flow == Flow::Failed {
            self.scratch.plan.record.pop();
            self.tie = tie;
        }
        Ok(flow)
    }

    fn trace_untried(
        &mut self,
        at: Address,
        task: &CompiledTask,
        depth: usize,
        is_untried: impl Fn(usize) -> bool,
    ) {
        let Some(trace) = &mut self.trace else { return };
        for (_, subtask) in task.subtasks.iter().enumerate().filter(|(it, _)| is_untried(*it)) {
            trace.skip(self.library.task(Address { task: *subtask, ..at }).0, depth + 1, task.role);
        }
    }

    fn spend(&mut self, at: Address, work: usize) -> Result<(), Overrun> {
        self.work += work;
        if self.work > MAX_WORK { Err(Overrun::Work(at)) } else { Ok(()) }
    }

    fn undo_to(&mut self, mark: usize) {
        for (place, value) in self.scratch.undo.drain(mark..).rev() {
            self.facts[place] = value;
        }
    }
}

fn push<T>(list: &mut Vec<T>, item: T, at: Address) -> Result<(), Overrun> {
    if list.len() == MAX_PLAN {
        return Err(Overrun::Length(at));
    }
    list.push(item);
    Ok(())
}
