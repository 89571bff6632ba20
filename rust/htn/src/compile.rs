//! Checks a definition, and turns its tree of tasks into a flat list.
//!
//! The root and the named tasks are given their indices first, so that a reference can come before
//! its target and tasks can recurse.

use crate::compiled_task::{CompiledTask, Role};
use crate::definition::{Definition, Fact, Kind, RuleList, Task};
use crate::error::{Error, shortened, suggest};
use crate::facts::Facts;
use crate::limits::{MAX_FACTS, MAX_LIST, MAX_NESTING, MAX_TASKS, MAX_TEXT};
use crate::rule::{Condition, Effect, is_word};
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// The weights that a task may have.
const WEIGHTS: RangeInclusive<f64> = 1e-6..=1e6;

/// Returns the facts and the tasks, of which the root is first, or else the first problem.
pub(crate) fn compile(definition: &Definition) -> Result<(Facts, Vec<CompiledTask>), Error> {
    let mut compiler = Compiler::default();
    for fact in &definition.facts {
        compiler.add_fact(fact).map_err(|error| error.under(&fact.name).under("facts"))?;
    }
    let top_level = || std::iter::once(&definition.root).chain(&definition.tasks).enumerate();
    let locate = |index, task: &Task, error: Error| match index {
        0 => error.under("root"),
        _ => error.under(&task.name).under("tasks"),
    };
    for (index, task) in top_level() {
        compiler.declare(task).map_err(|error| locate(index, task, error))?;
    }
    for (index, task) in top_level() {
        compiler.fill(index, task, None, 1).map_err(|error| locate(index, task, error))?;
    }
    Ok((compiler.facts, compiler.tasks))
}

#[derive(Default)]
struct Compiler<'a> {
    facts: Facts,
    tasks: Vec<CompiledTask>,
    /// The index of the root and of each named task.
    named: HashMap<&'a str, u16>,
}

impl<'a> Compiler<'a> {
    fn add_fact(&mut self, fact: &Fact) -> Result<(), Error> {
        let name = check_text(&fact.name)?;
        if !is_word(name) {
            return Err(Error::new(format!(
                "`{}` cannot name a fact. Use letters, digits and `_`, start with a letter, and avoid `and`, `or`, `not`, `true` and `false`.",
                shortened(name)
            )));
        }
        check_count(self.facts.list.len() + 1, MAX_FACTS, "facts")?;
        check_count(fact.choices.len(), MAX_LIST, "choices")?;
        for choice in &fact.choices {
            check_text(choice)?;
        }
        fact.coerce(fact.initial.clone())?;
        if self.facts.find(name).is_some() {
            return Err(Error::new(format!("there are two facts called `{name}`. Remove one.")));
        }
        self.facts.push(fact.clone());
        Ok(())
    }

    /// Adds a blank task, and returns its index.
    fn reserve(&mut self) -> Result<u16, Error> {
        check_count(self.tasks.len() + 1, MAX_TASKS, "tasks")?;
        self.tasks.push(CompiledTask::default());
        Ok(self.tasks.len() as u16 - 1)
    }

    /// Gives the root or a named task its index, so that references can precede it.
    fn declare(&mut self, task: &'a Task) -> Result<(), Error> {
        let index = self.reserve()?;
        match task.name.as_str() {
            "" if index == 0 => Ok(()),
            "" => Err(Error::new(format!("entry {} of `tasks` has no name. Name it.", index - 1))),
            name if self.named.insert(name, index).is_some() => Err(Error::new(format!(
                "`{}` names two of `root` and `tasks`. Rename one.",
                shortened(name)
            ))),
            _ => Ok(()),
        }
    }

    fn resolve(&self, name: &str) -> Result<u16, Error> {
        self.named.get(name).copied().ok_or_else(|| {
            let fix = suggest(name, self.named.keys().copied(), "Add it to `tasks`.");
            Error::new(format!("there is no task `{}`. {fix}", shortened(name)))
        })
    }

    /// Compiles a task into the index that was reserved for it.
    fn fill(
        &mut self,
        index: usize,
        task: &Task,
        parent: Option<Role>,
        depth: usize,
    ) -> Result<(), Error> {
        let compiled = self.compile(task, parent, depth).map_err(|it| it.in_task(task.label()))?;
        self.tasks[index] = CompiledTask { index, ..compiled };
        Ok(())
    }

    fn compile(
        &mut self,
        task: &Task,
        parent: Option<Role>,
        depth: usize,
    ) -> Result<CompiledTask, Error> {
        check_structure(task, parent, depth)?;
        let [conditions, executing_conditions] = task.condition_lists();
        let [effects, plan_effects, permanent_effects] = task.effect_lists();
        let mut compiled = CompiledTask {
            name: check_text(task.label())?.to_owned(),
            conditions: self.parse_rules(conditions, Condition::parse)?,
            effects: self.parse_rules(effects, Effect::parse)?,
            plan_effects: self.parse_rules(plan_effects, Effect::parse)?,
            permanent_effects: self.parse_rules(permanent_effects, Effect::parse)?,
            weight: task.weight,
            ..CompiledTask::default()
        };
        compiled.first_executing = compiled.conditions.len();
        compiled.conditions.extend(self.parse_rules(executing_conditions, Condition::parse)?);
        self.compile_kind(&task.kind, &mut compiled, depth)
            .map_err(|it| it.under(task.kind.key()))?;
        Ok(compiled)
    }

    fn compile_kind(
        &mut self,
        kind: &Kind,
        task: &mut CompiledTask,
        depth: usize,
    ) -> Result<(), Error> {
        task.role = match kind {
            Kind::Action(..) => Role::Action,
            Kind::Select(_) => Role::Select,
            Kind::Sequence(_) | Kind::Reference(_) => Role::Sequence,
            Kind::Random(_) => Role::Random,
            Kind::Slot(_) => Role::Slot,
            Kind::Pause => Role::Pause,
        };
        match kind {
            Kind::Action(name, arguments) => {
                check_count(arguments.len(), MAX_LIST, "arguments")?;
                // An argument has the same limits as a fact's value.
                for argument in arguments {
                    Fact::new("args", argument.clone()).coerce(argument.clone())?;
                }
                task.target = check_text(name)?.to_owned();
                task.arguments = arguments.clone();
            }
            Kind::Select(subtasks) | Kind::Sequence(subtasks) | Kind::Random(subtasks) => {
                check_count(subtasks.len(), MAX_LIST, "subtasks")?;
                for (index_in_list, subtask) in subtasks.iter().enumerate() {
                    let index = self.compile_subtask(subtask, task.role, depth + 1);
                    task.subtasks.push(index.map_err(|error| error.under(index_in_list))?);
                }
            }
            Kind::Reference(name) => task.subtasks.push(self.resolve(name)?),
            Kind::Slot(name) => task.target = check_text(name)?.to_owned(),
            Kind::Pause => {}
        }
        Ok(())
    }

    /// Returns the subtask's index.
    fn compile_subtask(&mut self, task: &Task, parent: Role, depth: usize) -> Result<u16, Error> {
        if let Some(name) = task.bare_reference() {
            return self.resolve(name);
        }
        let index = self.reserve()?;
        self.fill(index.into(), task, Some(parent), depth).map(|()| index)
    }

    /// Blank entries are passed over, as the inspector makes one for each new row.
    fn parse_rules<T>(
        &self,
        RuleList { key, texts }: RuleList,
        parse: fn(&str, &Facts) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        check_count(texts.len(), MAX_LIST, "conditions or effects").map_err(|it| it.under(key))?;
        let mut rules = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            if !text.trim().is_empty() {
                rules
                    .push(parse(text, &self.facts).map_err(|error| error.under(index).under(key))?);
            }
        }
        Ok(rules)
    }
}

fn check_structure(task: &Task, parent: Option<Role>, depth: usize) -> Result<(), Error> {
    let has_effects = task.effect_lists().iter().any(|list| !list.texts.is_empty());
    let mut conditions = task.conditions.iter().chain(&task.executing_conditions);
    let has_conditions = conditions.any(|text| !text.trim().is_empty());
    let problem = match &task.kind {
        _ if depth > MAX_NESTING => &format!(
            "tasks are nested more than {MAX_NESTING} deep. Move some to `tasks`, and refer to them by name."
        ),
        _ if !WEIGHTS.contains(&task.weight) => {
            "its `weight` is out of range. Set it between 0.000001 and 1000000."
        }
        Kind::Action(name, _) if name.is_empty() && !has_effects && !has_conditions => {
            "it does nothing. Give it an action, conditions, effects or subtasks."
        }
        Kind::Action(..) => return Ok(()),
        _ if has_effects => "only an action can have effects. Move them to one of its subtasks.",
        Kind::Select(subtasks) | Kind::Sequence(subtasks) | Kind::Random(subtasks)
            if subtasks.is_empty() =>
        {
            "it has no subtasks. Add one."
        }
        Kind::Slot(name) if name.is_empty() => "its slot has no name. Give it one.",
        Kind::Pause if parent != Some(Role::Sequence) => {
            "a pause works only directly within a sequence. Move it into one."
        }
        _ => return Ok(()),
    };
    Err(Error::new(problem))
}

fn check_count(count: usize, max: usize, what: &str) -> Result<(), Error> {
    if count > max {
        return Err(Error::new(format!("there are more than {max} {what}. Use fewer.")));
    }
    Ok(())
}

fn check_text(text: &str) -> Result<&str, Error> {
    let problem = if text.len() > MAX_TEXT {
        &format!("has more than {MAX_TEXT} bytes. Shorten it.")
    } else if text.contains(char::is_control) {
        "has a line break or another control character. Remove it."
    } else {
        return Ok(text);
    };
    Err(Error::new(format!("`{}` {problem}", shortened(text))))
}
