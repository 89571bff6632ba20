//! A task, as a resource.

use super::collections::Arguments;
use super::edits::Dependents;
use crate::bridge::choice::{choice, chosen};
use crate::bridge::list::List;
use godot::classes::{IResource, Resource};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

/// A list of tasks. Anything else becomes an empty entry, which the domain then reports.
pub type TaskList = List<Option<Gd<HTNTask>>>;

/// What a task does.
#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum TaskKind {
    #[default]
    Action,
    Select,
    Sequence,
    Random,
    Slot,
    Reference,
    Pause,
}
choice!(TaskKind);

/// One task of an [HTNDomain]: an action, or a way of combining other tasks.
///
/// Conditions and effects are text about the domain's facts, such as [code]ammo > 0 and not hurt[/code], [code]mood == 'calm'[/code] and [code]ammo -= 1[/code]. Properties that its [member kind] does not use are hidden and ignored.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct HTNTask {
    /// What plans, signals and references call it. If empty, its action, slot or kind names it.
    #[export]
    #[var(set)]
    pub(super) task_name: GString,
    /// What it does. See the [code]KIND_*[/code] constants.
    #[export]
    #[var(set)]
    pub(super) kind: TaskKind,
    /// The method of [member HTNAgent.actor] that carries it out, or a name given to [method HTNAgent.bind_action]. If empty, the task only has its effects.
    #[export]
    #[var(set)]
    pub(super) action: GString,
    /// Bools, numbers and text that the action and its hooks are called with.
    #[export]
    #[var(set)]
    pub(super) arguments: Arguments,
    /// The name that [method HTNAgent.set_slot] fills.
    #[export]
    #[var(set)]
    pub(super) slot: GString,
    /// The name of the domain's root, or of one of [member HTNDomain.tasks].
    #[export]
    #[var(set)]
    pub(super) referenced_task: GString,
    /// All must hold for it to be planned. An action's are checked again as it starts.
    #[export]
    #[var(set)]
    pub(super) conditions: PackedStringArray,
    /// All must hold for it to be planned, and before each update of it or of any action within it. Otherwise the plan fails.
    #[export]
    #[var(set)]
    pub(super) executing_conditions: PackedStringArray,
    /// Up to 256 tasks to choose among, or to do in order.
    #[export]
    #[var(set)]
    pub(super) subtasks: TaskList,

    /// Applied while planning, and to the agent's facts when the action succeeds.
    #[export_group(name = "Effects")]
    #[export]
    #[var(set)]
    pub(super) effects: PackedStringArray,
    /// Applied while planning only, for what the game itself is expected to change.
    #[export]
    #[var(set)]
    pub(super) plan_effects: PackedStringArray,
    /// Applied while planning, and to the agent's facts as soon as the plan is accepted.
    #[export]
    #[var(set)]
    pub(super) permanent_effects: PackedStringArray,

    /// Its share of the chance, as a subtask of a [constant KIND_RANDOM] task.
    #[export_group(name = "Details")]
    #[export(range = (0.01, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    pub(super) weight: f64,
    /// Free text for its readers.
    #[export(multiline)]
    #[var(set)]
    pub(super) note: GString,

    pub(super) dependents: Dependents,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for HTNTask {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let is_used = match property.property_name.to_string().as_str() {
            "action" | "arguments" | "effects" | "plan_effects" | "permanent_effects" => {
                self.kind == TaskKind::Action
            }
            "subtasks" => {
                matches!(self.kind, TaskKind::Select | TaskKind::Sequence | TaskKind::Random)
            }
            "slot" => self.kind == TaskKind::Slot,
            "referenced_task" => self.kind == TaskKind::Reference,
            _ => true,
        };
        if !is_used {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }
}

#[godot_api]
impl HTNTask {
    /// A primitive task: it runs [member action], and may have effects.
    #[constant]
    const KIND_ACTION: i64 = TaskKind::Action as i64;
    /// Plans the first of [member subtasks] that can be planned. An earlier one interrupts a later one.
    #[constant]
    const KIND_SELECT: i64 = TaskKind::Select as i64;
    /// Plans all of [member subtasks] in order, or none.
    #[constant]
    const KIND_SEQUENCE: i64 = TaskKind::Sequence as i64;
    /// Plans one of [member subtasks], drawn by [member weight] from those that can be planned.
    #[constant]
    const KIND_RANDOM: i64 = TaskKind::Random as i64;
    /// Plans the domain that the agent has in [member slot]. It is rejected while that is empty.
    #[constant]
    const KIND_SLOT: i64 = TaskKind::Slot as i64;
    /// Plans [member referenced_task]. This is how tasks are reused, and how they recurse.
    #[constant]
    const KIND_REFERENCE: i64 = TaskKind::Reference as i64;
    /// In a sequence, leaves the rest to be planned once everything before it is done.
    #[constant]
    const KIND_PAUSE: i64 = TaskKind::Pause as i64;

    /// Sets [member task_name].
    #[func]
    fn set_task_name(&mut self, task_name: GString) {
        self.task_name = task_name;
        self.renamed();
    }

    /// Sets [member kind].
    #[func]
    fn set_kind(&mut self, kind: i64) {
        let Some(kind): Option<TaskKind> = chosen(&self.base(), "kind", kind) else { return };
        self.kind = kind;
        self.renamed();
        self.base_mut().notify_property_list_changed();
    }

    /// Sets [member action].
    #[func]
    fn set_action(&mut self, action: GString) {
        self.action = action;
        self.renamed();
    }

    /// Sets [member arguments].
    #[func]
    fn set_arguments(&mut self, arguments: Arguments) {
        self.arguments = arguments;
        self.changed();
    }

    /// Sets [member slot].
    #[func]
    fn set_slot(&mut self, slot: GString) {
        self.slot = slot;
        self.renamed();
    }

    /// Sets [member referenced_task].
    #[func]
    fn set_referenced_task(&mut self, referenced_task: GString) {
        self.referenced_task = referenced_task;
        self.renamed();
    }

    /// Sets [member conditions].
    #[func]
    fn set_conditions(&mut self, conditions: PackedStringArray) {
        self.conditions = conditions;
        self.changed();
    }

    /// Sets [member executing_conditions].
    #[func]
    fn set_executing_conditions(&mut self, executing_conditions: PackedStringArray) {
        self.executing_conditions = executing_conditions;
        self.changed();
    }

    /// Sets [member subtasks].
    #[func]
    fn set_subtasks(&mut self, subtasks: TaskList) {
        self.subtasks = subtasks;
        self.changed();
    }

    /// Sets [member effects].
    #[func]
    fn set_effects(&mut self, effects: PackedStringArray) {
        self.effects = effects;
        self.changed();
    }

    /// Sets [member plan_effects].
    #[func]
    fn set_plan_effects(&mut self, plan_effects: PackedStringArray) {
        self.plan_effects = plan_effects;
        self.changed();
    }

    /// Sets [member permanent_effects].
    #[func]
    fn set_permanent_effects(&mut self, permanent_effects: PackedStringArray) {
        self.permanent_effects = permanent_effects;
        self.changed();
    }

    /// Sets [member weight].
    #[func]
    fn set_weight(&mut self, weight: f64) {
        self.weight = weight;
        self.changed();
    }

    /// Sets [member note].
    #[func]
    fn set_note(&mut self, note: GString) {
        self.note = note;
        self.changed();
    }
}

impl HTNTask {
    /// What the inspector shows for it in a list of subtasks.
    pub(super) fn caption(&self) -> GString {
        match self.kind {
            _ if !self.task_name.is_empty() => self.task_name.clone(),
            TaskKind::Action => self.action.clone(),
            TaskKind::Slot => self.slot.clone(),
            TaskKind::Reference => self.referenced_task.clone(),
            kind => GString::from(&format!("{kind:?}")),
        }
    }

    fn renamed(&mut self) {
        let caption = self.caption();
        self.dependents.mark_stale();
        // This emits `changed`.
        self.base_mut().set_name(&caption);
    }

    fn changed(&mut self) {
        self.dependents.mark_stale();
        self.base_mut().emit_changed();
    }
}
