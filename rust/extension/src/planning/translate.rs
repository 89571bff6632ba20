//! Converts between the resources and the planner's own plain data.

use super::collections::FactTable;
use super::task::{HTNTask, TaskKind, TaskList};
use super::variants::{text_of, type_of, value_of, variant_of};
use godot::builtin::AnyArray;
use godot::prelude::*;
use skitter_htn::limits::{MAX_FACTS, MAX_LIST, MAX_NESTING, MAX_TASKS};
use skitter_htn::{Fact, Kind, Task, Value};

/// Names are strings in a resource, because the inspector edits those best.
fn stored_variant(value: &Value) -> Variant {
    if let Value::Name(name) = value { (&**name).to_variant() } else { variant_of(value) }
}

fn check_length(length: usize, max: usize, what: &str) -> Result<(), String> {
    if length > max {
        return Err(format!("{what} has more than {max} entries. Use fewer."));
    }
    Ok(())
}

/// The facts that a domain's `facts` property declares.
pub fn read_facts(table: &FactTable) -> Result<Vec<Fact>, String> {
    check_length(table.0.len(), MAX_FACTS, "`facts`")?;
    table.0.iter_shared().map(|(key, initial)| read_fact(&key, &initial)).collect()
}

fn read_fact(key: &Variant, initial: &Variant) -> Result<Fact, String> {
    let name = text_of(key).ok_or("a key of `facts` is not text. Make it the fact's name.")?;
    if let Some(value) = value_of(initial) {
        return Ok(Fact::new(&name, value));
    }
    read_choices(&name, initial).ok_or_else(|| {
        format!(
            "the fact `{name}` cannot start as this {}. Make it a bool, a number, text or a list of names.",
            type_of(initial)
        )
    })
}

/// The fact that holds one of a list of names, if `list` is such a list.
fn read_choices(name: &str, list: &Variant) -> Option<Fact> {
    let list = list.try_to_relaxed::<AnyArray>().ok()?;
    let mut choices = Vec::new();
    // One too many is enough for the compiler to refuse the list.
    for entry in list.iter_shared().take(MAX_LIST + 1) {
        choices.push(text_of(&entry)?.into());
    }
    Fact::one_of(name, choices)
}

/// The `facts` property that declares these.
pub fn write_facts(facts: &[Fact]) -> FactTable {
    let mut table = Dictionary::<GString, Variant>::new();
    for fact in facts {
        let choices: PackedStringArray = fact.choices.iter().map(|it| (&**it).into()).collect();
        let initial =
            if choices.is_empty() { stored_variant(&fact.initial) } else { choices.to_variant() };
        table.set(&GString::from(&fact.name), &initial);
    }
    table.into()
}

/// Reads tasks, and stops early if they form a cycle or there are too many.
#[derive(Default)]
pub struct TaskReader {
    /// The tasks that are being read, outermost first.
    ancestors: Vec<Gd<HTNTask>>,
    /// Every task that it has come to.
    pub visited: Vec<Gd<HTNTask>>,
}

impl TaskReader {
    /// Reads a list of tasks. `what` names its property in messages.
    pub fn list(&mut self, list: &TaskList, what: &str) -> Result<Vec<Task>, String> {
        let read = |(index, entry): (usize, Variant)| match entry.try_to() {
            Ok(task) => self.task(&task),
            Err(_) => Err(self.with_location(&format!(
                "entry {index} of `{what}` is empty. Put an HTNTask there, or remove it."
            ))),
        };
        list.0.iter_shared().enumerate().map(read).collect()
    }

    /// Reads a task and all its subtasks.
    pub fn task(&mut self, resource: &Gd<HTNTask>) -> Result<Task, String> {
        self.visited.push(resource.clone());
        if self.ancestors.contains(resource) {
            return Err(
                self.with_location("a task is one of its own subtasks. Recurse with a Reference.")
            );
        } else if self.ancestors.len() == MAX_NESTING {
            return Err(format!(
                "tasks are nested more than {MAX_NESTING} deep. Move some to `tasks`, and refer to them by name."
            ));
        } else if self.visited.len() > MAX_TASKS {
            return Err(format!("there are more than {MAX_TASKS} tasks. Use fewer."));
        }
        self.ancestors.push(resource.clone());
        let task = self.read(&resource.bind());
        self.ancestors.pop();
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
        task.name = from.task_name.to_string();
        task.note = from.note.to_string();
        task.weight = from.weight;
        task.conditions = self.rules(&from.conditions)?;
        task.executing_conditions = self.rules(&from.executing_conditions)?;
        if from.kind == TaskKind::Action {
            task.effects = self.rules(&from.effects)?;
            task.plan_effects = self.rules(&from.plan_effects)?;
            task.permanent_effects = self.rules(&from.permanent_effects)?;
        }
        Ok(task)
    }

    fn rules(&self, rules: &PackedStringArray) -> Result<Vec<String>, String> {
        check_length(rules.len(), MAX_LIST, "a list of conditions or effects")
            .map_err(|problem| self.with_location(&problem))?;
        Ok(rules.as_slice().iter().map(GString::to_string).collect())
    }

    fn arguments(&self, from: &HTNTask) -> Result<Vec<Value>, String> {
        let read = |argument: Variant| {
            value_of(&argument).ok_or_else(|| {
                format!(
                    "an argument has the type {}. Use a bool, a number or text.",
                    type_of(&argument)
                )
            })
        };
        check_length(from.arguments.0.len(), MAX_LIST, "`arguments`")
            .and_then(|()| from.arguments.0.iter_shared().map(read).collect())
            .map_err(|problem| self.with_location(&problem))
    }

    /// Starts a problem with the names of the tasks that lead to it.
    fn with_location(&self, problem: &str) -> String {
        let trail: Vec<_> =
            self.ancestors.iter().map(|it| it.bind().caption().to_string()).collect();
        if trail.is_empty() {
            problem.into()
        } else {
            format!("in {}: {problem}", trail.join(" > "))
        }
    }
}

/// A new resource for each task.
pub fn write_tasks(tasks: &[Task]) -> TaskList {
    tasks.iter().map(|task| Some(write_task(task))).collect::<Array<_>>().into()
}

/// A new resource for a task, with its subtasks.
pub fn write_task(task: &Task) -> Gd<HTNTask> {
    let mut resource = HTNTask::new_gd();
    let mut to = resource.bind_mut();
    let rules = |rules: &[String]| rules.iter().map(GString::from).collect();
    to.task_name = (&task.name).into();
    to.note = (&task.note).into();
    to.weight = task.weight;
    to.conditions = rules(&task.conditions);
    to.executing_conditions = rules(&task.executing_conditions);
    to.effects = rules(&task.effects);
    to.plan_effects = rules(&task.plan_effects);
    to.permanent_effects = rules(&task.permanent_effects);
    match &task.kind {
        Kind::Action(name, arguments) => {
            to.action = name.into();
            to.arguments = arguments.iter().map(stored_variant).collect::<VarArray>().into();
        }
        Kind::Select(subtasks) | Kind::Sequence(subtasks) | Kind::Random(subtasks) => {
            to.subtasks = write_tasks(subtasks);
        }
        Kind::Slot(name) => to.slot = name.into(),
        Kind::Reference(name) => to.referenced_task = name.into(),
        Kind::Pause => {}
    }
    to.kind = match task.kind {
        Kind::Action(..) => TaskKind::Action,
        Kind::Select(_) => TaskKind::Select,
        Kind::Sequence(_) => TaskKind::Sequence,
        Kind::Random(_) => TaskKind::Random,
        Kind::Slot(_) => TaskKind::Slot,
        Kind::Reference(_) => TaskKind::Reference,
        Kind::Pause => TaskKind::Pause,
    };
    let caption = to.caption();
    drop(to);
    resource.set_name(&caption);
    resource
}
