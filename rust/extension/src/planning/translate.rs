//! Between the resources and the planner's own plain data.

use super::collections::{FactTable, TaskList};
use super::task::{HTNTask, TaskKind};
use godot::builtin::AnyArray;
use godot::prelude::*;
use skitter_htn::limits::{MAX_FACTS, MAX_LIST, MAX_NESTING, MAX_TASKS};
use skitter_htn::{Fact, Kind, Task, Value};

pub fn text(variant: &Variant) -> Option<String> {
    matches!(variant.get_type(), VariantType::STRING | VariantType::STRING_NAME)
        .then(|| variant.stringify().to_string())
}

pub fn value(variant: &Variant) -> Option<Value> {
    match variant.get_type() {
        VariantType::BOOL => variant.try_to().ok().map(Value::Bool),
        VariantType::INT => variant.try_to().ok().map(Value::Int),
        VariantType::FLOAT => variant.try_to().ok().map(Value::Float),
        _ => text(variant).map(|name| name.as_str().into()),
    }
}

pub fn variant(value: &Value) -> Variant {
    match value {
        Value::Bool(value) => value.to_variant(),
        Value::Int(value) => value.to_variant(),
        Value::Float(value) => value.to_variant(),
        Value::Name(name) => StringName::from(&**name).to_variant(),
    }
}

/// A variant's type, as GDScript spells it.
pub fn type_of(variant: &Variant) -> GString {
    godot::global::type_string(variant.get_type().ord.into())
}

/// Names are strings in a resource, because the inspector edits those best.
fn stored(value: &Value) -> Variant {
    if let Value::Name(name) = value { (&**name).to_variant() } else { variant(value) }
}

fn check_length(length: usize, most: usize, what: &str) -> Result<(), String> {
    if length > most {
        return Err(format!("{what} has more than {most} entries. Use fewer."));
    }
    Ok(())
}

pub fn read_facts(table: &FactTable) -> Result<Vec<Fact>, String> {
    check_length(table.0.len(), MAX_FACTS, "`facts`")?;
    let read = |(key, initial): (Variant, Variant)| {
        let name = text(&key).ok_or("a key of `facts` is not text. Make it the fact's name.")?;
        let choices = || {
            let list = initial.try_to_relaxed::<AnyArray>().ok()?;
            let names = list.iter_shared().take(MAX_LIST + 1).map(|it| text(&it).map(Into::into));
            Fact::one_of(&name, names.collect::<Option<_>>()?)
        };
        value(&initial).map(|value| Fact::new(&name, value)).or_else(choices).ok_or_else(|| {
            format!(
                "the fact `{name}` cannot start as this {}. Make it a bool, a number, text or a list of names.",
                type_of(&initial)
            )
        })
    };
    table.0.iter_shared().map(read).collect()
}

pub fn write_facts(facts: &[Fact]) -> FactTable {
    let mut table = Dictionary::<GString, Variant>::new();
    for fact in facts {
        let choices: PackedStringArray = fact.choices.iter().map(|it| (&**it).into()).collect();
        let initial = if choices.is_empty() { stored(&fact.initial) } else { choices.to_variant() };
        table.set(&GString::from(&fact.name), &initial);
    }
    table.into()
}

/// Reads tasks, and stops early where they hold each other or multiply.
#[derive(Default)]
pub struct TaskReader {
    within: Vec<Gd<HTNTask>>,
    pub met: Vec<Gd<HTNTask>>,
}

impl TaskReader {
    pub fn list(&mut self, list: &TaskList, what: &str) -> Result<Vec<Task>, String> {
        let read = |(place, entry): (usize, Variant)| match entry.try_to() {
            Ok(task) => self.task(&task),
            Err(_) => Err(self.placed(&format!(
                "entry {place} of `{what}` is empty. Put an HTNTask there, or remove it."
            ))),
        };
        list.0.iter_shared().enumerate().map(read).collect()
    }

    pub fn task(&mut self, resource: &Gd<HTNTask>) -> Result<Task, String> {
        self.met.push(resource.clone());
        if self.within.contains(resource) {
            return Err(self.placed("a task is one of its own subtasks. Recurse with a Reference."));
        } else if self.within.len() == MAX_NESTING {
            return Err(format!(
                "tasks are nested more than {MAX_NESTING} deep. Move some to `tasks`, and refer to them by name."
            ));
        } else if self.met.len() > MAX_TASKS {
            return Err(format!("there are more than {MAX_TASKS} tasks. Use fewer."));
        }
        self.within.push(resource.clone());
        let task = self.read(&resource.bind());
        self.within.pop();
        task
    }

    fn read(&mut self, from: &HTNTask) -> Result<Task, String> {
        let mut task = Task::new(match from.kind {
            TaskKind::Action => Kind::Action(from.action.to_string(), self.arguments(from)?),
            TaskKind::Select => Kind::Select(self.list(&from.subtasks, "subtasks")?),
            TaskKind::Sequence => Kind::Sequence(self.list(&from.subtasks, "subtasks")?),
            TaskKind::Random => Kind::Random(self.list(&from.subtasks, "subtasks")?),
            TaskKind::Slot => Kind::Slot(from.slot.to_string()),
            TaskKind::Reference => Kind::Reference(from.referenced_task.to_string()),
            TaskKind::Pause => Kind::Pause,
        });
        let rules = |rules: &PackedStringArray| {
            check_length(rules.len(), MAX_LIST, "a list of conditions or effects")
                .map(|()| rules.as_slice().iter().map(GString::to_string).collect())
                .map_err(|problem| self.placed(&problem))
        };
        (task.name, task.note) = (from.task_name.to_string(), from.note.to_string());
        task.weight = from.weight;
        task.conditions = rules(&from.conditions)?;
        task.executing_conditions = rules(&from.executing_conditions)?;
        if from.kind == TaskKind::Action {
            task.effects = rules(&from.effects)?;
            task.plan_effects = rules(&from.plan_effects)?;
            task.permanent_effects = rules(&from.permanent_effects)?;
        }
        Ok(task)
    }

    fn arguments(&self, from: &HTNTask) -> Result<Vec<Value>, String> {
        let read = |argument: Variant| {
            value(&argument).ok_or_else(|| {
                format!(
                    "an argument has the type {}. Use a bool, a number or text.",
                    type_of(&argument)
                )
            })
        };
        check_length(from.arguments.0.len(), MAX_LIST, "`arguments`")
            .and_then(|()| from.arguments.0.iter_shared().map(read).collect())
            .map_err(|problem| self.placed(&problem))
    }

    fn placed(&self, problem: &str) -> String {
        let trail: Vec<_> = self.within.iter().map(|it| it.bind().caption().to_string()).collect();
        if trail.is_empty() {
            problem.into()
        } else {
            format!("in {}: {problem}", trail.join(" > "))
        }
    }
}

pub fn write_tasks(tasks: &[Task]) -> TaskList {
    tasks.iter().map(|task| Some(write_task(task))).collect::<Array<_>>().into()
}

pub fn write_task(task: &Task) -> Gd<HTNTask> {
    let mut resource = HTNTask::new_gd();
    let mut to = resource.bind_mut();
    let rules = |rules: &[String]| rules.iter().map(GString::from).collect();
    (to.task_name, to.note, to.weight) = ((&task.name).into(), (&task.note).into(), task.weight);
    to.conditions = rules(&task.conditions);
    to.executing_conditions = rules(&task.executing_conditions);
    to.effects = rules(&task.effects);
    to.plan_effects = rules(&task.plan_effects);
    to.permanent_effects = rules(&task.permanent_effects);
    match &task.kind {
        Kind::Action(name, arguments) => {
            to.action = name.into();
            to.arguments = arguments.iter().map(stored).collect::<VarArray>().into();
        }
        Kind::Select(it) => (to.kind, to.subtasks) = (TaskKind::Select, write_tasks(it)),
        Kind::Sequence(it) => (to.kind, to.subtasks) = (TaskKind::Sequence, write_tasks(it)),
        Kind::Random(it) => (to.kind, to.subtasks) = (TaskKind::Random, write_tasks(it)),
        Kind::Slot(name) => (to.kind, to.slot) = (TaskKind::Slot, name.into()),
        Kind::Reference(name) => (to.kind, to.referenced_task) = (TaskKind::Reference, name.into()),
        Kind::Pause => to.kind = TaskKind::Pause,
    }
    let caption = to.caption();
    drop(to);
    resource.set_name(&caption);
    resource
}
