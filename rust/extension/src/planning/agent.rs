//! The node that runs a domain.

use super::domain::HTNDomain;
use super::program::Hook;
use super::runner::{self, NO_DOMAIN, RunnerCell};
use super::variants::{type_of, variant_of};
use super::{actions, roster};
use crate::bridge::choice::chosen;
use crate::bridge::report;
use crate::bridge::ticking::UpdateMode;
use godot::classes::Script;
use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use skitter_htn::Explanation;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Sent when the editor's game view suspends the game and lets it go on. Scripts have no names
/// for them.
const SUSPENDED: i32 = 9003;
const UNSUSPENDED: i32 = 9004;

/// Plans with an [HTNDomain], and carries the plan out by calling a script's methods.
///
/// Tell it about the world with [method set_fact]. For an action [code]eat[/code] it calls [code]eat(delta)[/code] on [member actor] once in each tick, until that returns [constant SUCCESS] or [constant FAILURE]. If they exist, [code]_start_eat()[/code] is called first, and [code]_stop_eat()[/code] if the task is cut short. All three are also passed [member HTNTask.arguments].
///
/// Actions and signal handlers may set facts, call any method but [method advance], and free nodes with [method Node.queue_free].
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct HTNAgent {
    /// What it plans with. Changing it stops the plan; facts that both domains have keep their values.
    #[export]
    #[var(set)]
    domain: Option<Gd<HTNDomain>>,
    /// The node whose methods are the actions. It is looked up as each task starts.
    #[export]
    #[var(set)]
    actor: NodePath,
    /// When it ticks. See the [code]UPDATE_MODE_*[/code] constants.
    #[export]
    #[var(set)]
    update_mode: UpdateMode,
    /// The same seed makes the same random choices. At 0 it is taken from the node's path, so that copies differ.
    #[export]
    #[var(set)]
    seed: i64,

    runner: Arc<RunnerCell>,
    base: Base<Node>,
}

#[godot_api]
impl INode for HTNAgent {
    fn init(base: Base<Node>) -> Self {
        // The node may be made on one thread and used on another, as any node may.
        #[allow(clippy::arc_with_non_send_sync)]
        let runner = Arc::new(RunnerCell::new(base.to_init_gd()));
        let actor = runner.lock().actions.actor.clone();
        Self { domain: None, actor, update_mode: UpdateMode::Physics, seed: 0, runner, base }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        use NodeNotification as Note;
        let is_in_tree = match what {
            Note::ENTER_TREE => {
                roster::join(&self.runner);
                roster::attach(&self.base());
                true
            }
            Note::EXIT_TREE => false,
            Note::PAUSED | Note::UNPAUSED | Note::DISABLED | Note::ENABLED => {
                self.runner.lock().is_in_tree
            }
            Note::Unknown(SUSPENDED | UNSUSPENDED) => self.runner.lock().is_in_tree,
            _ => return,
        };
        let mut runner = self.runner.lock();
        runner.is_in_tree = is_in_tree;
        runner.can_process = is_in_tree && self.base().can_process();
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(match self.domain.as_ref().map(|domain| domain.bind().compiled()) {
            None => Some(NO_DOMAIN.to_owned()),
            Some(Err(problem)) => Some(format!("its domain cannot run: {problem}")),
            Some(Ok(program)) => self.missing_actions(&program.domain),
        })
    }
}

impl Drop for HTNAgent {
    fn drop(&mut self) {
        let mut runner = self.runner.lock();
        runner.node = None;
        runner.is_in_tree = false;
    }
}

#[godot_api]
impl HTNAgent {
    /// Returned by an action that wants another update.
    #[constant]
    const RUNNING: i64 = actions::RUNNING;
    /// Returned by an action that cannot be done, which fails the plan. [code]false[/code] means the same.
    #[constant]
    const FAILURE: i64 = actions::FAILURE;
    /// Returned by an action that is done, which applies its effects. [code]true[/code] means the same.
    #[constant]
    const SUCCESS: i64 = actions::SUCCESS;
    /// In signals only: the task or the plan was cut short.
    #[constant]
    const STOPPED: i64 = actions::STOPPED;
    /// It ticks at the start of each physics tick, before any [method Node._physics_process], unless it is paused.
    #[constant]
    const UPDATE_MODE_PHYSICS: i64 = UpdateMode::Physics as i64;
    /// It ticks only in [method advance].
    #[constant]
    const UPDATE_MODE_MANUAL: i64 = UpdateMode::Manual as i64;

    /// Emitted when it takes up a plan. See [method get_plan].
    #[signal]
    fn plan_started();
    /// Emitted when the part of the plan after a pause has been planned.
    #[signal]
    fn plan_resumed();
    /// Emitted once for each [signal plan_started]. [param status] is [constant SUCCESS], [constant FAILURE] if an action or a condition failed, or [constant STOPPED] if it was replaced or aborted.
    #[signal]
    fn plan_ended(status: i64);
    /// Emitted when it has no plan and can make none, and not again until it has had one.
    #[signal]
    fn planning_failed();
    /// Emitted before a primitive task's first update, after its start hook.
    #[signal]
    fn task_started(task: StringName);
    /// Emitted once for each [signal task_started]. [param status] is what the action returned, or [constant STOPPED] after its stop hook.
    #[signal]
    fn task_ended(task: StringName, status: i64);

    /// Ticks once: looks for a better plan if a fact has changed, and updates at most one action with [param delta] seconds.
    #[func(gd_self)]
    fn advance(this: Gd<Self>, delta: f64) {
        let cell = Self::cell(&this);
        if (0.0..f64::INFINITY).contains(&delta) {
            return runner::tick(cell.lock(), delta);
        }
        cell.with(|runner| runner.reporter.problem("`advance` was given a time that is negative or not finite, and did nothing. Pass 0 or more."));
    }

    /// Sets one of the domain's facts to a value of its type. If that changes it, the next tick looks for a better plan.
    #[func]
    fn set_fact(&self, fact: StringName, value: Variant) {
        self.runner.with(|runner| {
            let Some((planner, id, program)) = runner.fact(&fact) else { return };
            let problem = match program.value(&value).map(|value| planner.set_fact(id, value)) {
                Some(Ok(())) => return,
                Some(Err(error)) => error.to_string(),
                None => format!(
                    "`{fact}` cannot hold a {}. Give it a bool, a number or text.",
                    type_of(&value)
                ),
            };
            runner.reporter.problem_with(&format!("fact {fact}"), || problem);
        });
    }

    /// Returns a fact's value. A name is a [StringName].
    #[func]
    fn get_fact(&self, fact: StringName) -> Variant {
        self.runner.with(|runner| match runner.fact(&fact) {
            Some((planner, id, _)) => variant_of(planner.fact(id)),
            None => Variant::nil(),
        })
    }

    /// Returns the names of the primitive tasks that are still to do, from the current one up to any pause.
    #[func]
    fn get_plan(&self) -> PackedStringArray {
        self.runner.with(|runner| match runner.planner() {
            Some(planner) => planner.plan().map(|task| task.name().into()).collect(),
            None => PackedStringArray::new(),
        })
    }

    /// Returns the name of the task that has started and not ended, or nothing.
    #[func]
    fn get_task(&self) -> StringName {
        self.runner.with(|runner| match runner.planner().and_then(|planner| planner.task()) {
            Some((task, _)) => task.name().into(),
            None => StringName::default(),
        })
    }

    /// Returns the seconds that the current task has run, counting an update that is under way.
    #[func]
    fn get_task_time(&self) -> f64 {
        self.runner.with(|runner| runner.planner().map_or(0.0, |planner| planner.task_time()))
    }

    /// Stops the task and drops the plan, so that the next tick may take any branch. Freeing an agent calls no stop hook, so call this first if one must run.
    #[func(gd_self)]
    fn abort_plan(this: Gd<Self>) {
        Self::cell(&this).change(|runner| {
            if let Some(planner) = runner.planner() {
                planner.abort();
            }
        });
    }

    /// Carries out [param action] with [param update] instead of a method of [member actor], from when it next starts. That takes exactly the delta and the task's arguments. An empty [Callable] undoes this.
    #[func]
    fn bind_action(&self, action: StringName, update: Callable) {
        let _old = self.runner.lock().actions.bind(&action, Hook::Update, update);
    }

    /// Uses [param start] and [param stop] as the hooks of [param action], from when it next starts. They take exactly the task's arguments. An empty [Callable] leaves that hook to [member actor].
    #[func]
    fn bind_hooks(&self, action: StringName, start: Callable, stop: Callable) {
        let _old_start = self.runner.lock().actions.bind(&action, Hook::Start, start);
        let _old_stop = self.runner.lock().actions.bind(&action, Hook::Stop, stop);
    }

    /// Puts a domain in a slot, or empties it with [code]null[/code]. The agent's own domain must have all of its facts. A plan that still needs what was there is stopped. On failure nothing changes.
    #[func(gd_self)]
    fn set_slot(this: Gd<Self>, slot: StringName, domain: Option<Gd<HTNDomain>>) -> Error {
        let outcome = Self::cell(&this).change(|runner| runner.set_slot(slot, domain));
        outcome.map_or(Error::ERR_INVALID_PARAMETER, |()| Error::OK)
    }

    /// Returns the domain in a slot, or [code]null[/code].
    #[func]
    fn get_slot(&self, slot: StringName) -> Option<Gd<HTNDomain>> {
        self.runner.lock().slots.iter().find(|it| it.name == slot).map(|it| it.domain.clone())
    }

    /// Returns its facts, its plan and what planning makes of each branch now, as the debugger's Planning tab shows them. It changes nothing.
    #[func(gd_self)]
    fn explain(this: Gd<Self>) -> GString {
        match Self::explanation(&this) {
            Ok(explanation) => GString::from(&explanation.to_string()),
            Err(problem) => GString::from(&problem),
        }
    }

    /// Returns its facts, its plan and the state of its random choices, for [method restore_state].
    #[func]
    fn save_state(&self) -> PackedByteArray {
        self.runner.with(|runner| {
            // The planner has to exist before it can be seeded.
            runner.planner();
            runner.ensure_seeded();
            runner.planner().map(|planner| planner.save().into()).unwrap_or_default()
        })
    }

    /// Stops the plan and takes on a saved state. The next tick starts the saved task again, with its hook and signals, at the time that it had reached. Fill any slots first.
    ///
    /// If the domain has changed since, the facts that still fit are restored and it plans afresh. On failure nothing changes.
    #[func(gd_self)]
    fn restore_state(this: Gd<Self>, state: PackedByteArray) -> Error {
        let outcome = Self::cell(&this).change(|runner| {
            let outcome = runner.planner()?.restore(state.as_slice());
            runner.is_seeded |= outcome.is_ok();
            outcome.inspect_err(|error| runner.reporter.problem(&error.to_string())).ok()
        });
        outcome.map_or(Error::ERR_INVALID_DATA, |()| Error::OK)
    }

    /// Sets [member domain]. A running task is stopped in the next tick.
    #[func]
    fn set_domain(&mut self, domain: Option<Gd<HTNDomain>>) {
        let mut runner = self.runner.lock();
        runner.domain = domain.clone();
        // The count of edits is never 0, so this forces a refresh.
        runner.edits_seen = 0;
        drop(runner);
        self.domain = domain;
        self.base_mut().update_configuration_warnings();
    }

    /// Sets [member actor].
    #[func]
    fn set_actor(&mut self, actor: NodePath) {
        self.runner.lock().actions.actor = actor.clone();
        self.actor = actor;
        self.base_mut().update_configuration_warnings();
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, update_mode: i64) {
        let Some(update_mode): Option<UpdateMode> =
            chosen(&self.base(), "update_mode", update_mode)
        else {
            return;
        };
        self.runner.lock().is_automatic = update_mode == UpdateMode::Physics;
        self.update_mode = update_mode;
    }

    /// Sets [member seed], and starts its random choices from the beginning.
    #[func]
    fn set_seed(&mut self, seed: i64) {
        let mut runner = self.runner.lock();
        self.seed = seed;
        runner.seed = seed;
        runner.is_seeded = false;
    }
}

impl HTNAgent {
    /// What planning makes of each branch now. With no domain that can run, the error says so.
    pub(super) fn explanation(this: &Gd<Self>) -> Result<Explanation, String> {
        let explanation = Self::cell(this).with(|runner| {
            runner.planner()?;
            runner.ensure_seeded();
            Some(runner.planner()?.explain())
        });
        let warnings = || this.bind().get_configuration_warnings();
        explanation.ok_or_else(|| warnings().get(0).unwrap_or_default().to_string())
    }

    /// The runner, for use while the node is not borrowed.
    fn cell(this: &Gd<Self>) -> Arc<RunnerCell> {
        this.bind().runner.clone()
    }

    /// A warning, if the actor lacks a method that the domain calls.
    fn missing_actions(&self, domain: &skitter_htn::Domain) -> Option<String> {
        let actor = self.runner.lock().actions.actor(&self.base());
        let Some(actor) = actor else {
            let problem =
                "`actor` does not lead to a node. Set it, or clear it to use `bind_action` alone.";
            return (!self.actor.is_empty()).then(|| problem.to_owned());
        };
        let mut scripts =
            std::iter::successors(actor.get_script(), |it: &Gd<Script>| it.get_base_script());
        // What a script binds is known only once it runs.
        if scripts.any(|script| script.get_source_code().contains("bind_action")) {
            return None;
        }
        let actions = domain.tasks().iter().filter_map(|task| task.action());
        let missing: BTreeSet<_> = actions.filter(|action| !actor.has_method(*action)).collect();
        (!missing.is_empty()).then(|| {
            let names = Vec::from_iter(missing).join("`, `");
            format!("its `actor` has no method for `{names}`. Add them, or call `bind_action`.")
        })
    }
}
