//! A domain that has been checked, in the form that is searched.

use crate::definition::{Definition, Fact, Kind, Task};
use crate::error::{Error, shortened, suggest};
use crate::limits::{MAX_DEPTH, MAX_FACTS, MAX_LIST, MAX_NESTING, MAX_TASKS, MAX_TEXT};
use crate::plan::Room;
use crate::rule::{Condition, Effect, is_word};
use crate::value::Value;
use std::collections::HashMap;

/// A fact of one domain, found once by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FactId(pub(crate) u16);

#[derive(Debug, Default)]
pub(crate) struct Facts {
    pub list: Vec<Fact>,
    places: HashMap<String, u16>,
}

impl Facts {
    pub fn find(&self, name: &str) -> Option<u16> {
        self.places.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|fact| fact.name.as_str())
    }

    fn add(&mut self, fact: &Fact) -> Result<(), Error> {
        let name = check_text(&fact.name)?;
        if !is_word(name) {
            return Err(Error::new(format!(
                "`{}` cannot name a fact. Use letters, digits and `_`, start with a letter, and avoid `and`, `or`, `not`, `true` and `false`.",
                shortened(name)
            )));
        }
        check_count(self.list.len() + 1, MAX_FACTS, "facts")?;
        check_count(fact.choices.len(), MAX_LIST, "choices")?;
        fact.choices.iter().try_for_each(|choice| check_text(choice).map(drop))?;
        fact.admit(fact.initial.clone())?;
        if self.places.insert(name.to_owned(), self.list.len() as u16).is_some() {
            return Err(Error::new(format!("there are two facts called `{name}`. Remove one.")));
        }
        self.list.push(fact.clone());
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Action,
    Select,
    Sequence,
    Random,
    Slot,
    Pause,
}

/// A task within a [`Domain`].
#[derive(Debug, Default)]
pub struct CompiledTask {
    pub(crate) role: Role,
    pub(crate) subtasks: Vec<u16>,
    /// Its preconditions, and from `first_executing` on, its executing conditions.
    pub(crate) conditions: Vec<Condition>,
    pub(crate) first_executing: usize,
    pub(crate) effects: Vec<Effect>,
    pub(crate) plan_effects: Vec<Effect>,
    pub(crate) permanent_effects: Vec<Effect>,
    pub(crate) weight: f64,
    /// The name of its action or its slot.
    pub(crate) target: String,
    arguments: Vec<Value>,
    name: String,
    index: usize,
}

impl CompiledTask {
    /// See [`Task::label`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the game is to do, if anything.
    pub fn action(&self) -> Option<&str> {
        (self.role == Role::Action && !self.target.is_empty()).then_some(&self.target)
    }

    /// The action's arguments.
    pub fn arguments(&self) -> &[Value] {
        &self.arguments
    }

    /// Its place in [`Domain::tasks`], for a game's own tables.
    pub fn index(&self) -> usize {
        self.index
    }

    pub(crate) fn is_guarded(&self) -> bool {
        self.first_executing < self.conditions.len()
    }
}

/// Immutable data that agents share through an `Arc`.
#[derive(Debug)]
pub struct Domain {
    pub(crate) facts: Facts,
    /// The root is first.
    pub(crate) tasks: Vec<CompiledTask>,
    /// What its largest plan takes.
    pub(crate) room: Room,
    /// Tells whether a saved plan was made for it.
    pub(crate) fingerprint: u32,
}

impl Domain {
    /// Checks and compiles a definition, or returns the first problem in it.
    pub fn new(definition: &Definition) -> Result<Self, Error> {
        let mut compiler = Compiler::default();
        for fact in &definition.facts {
            compiler.facts.add(fact).map_err(|error| error.under(&fact.name).under("facts"))?;
        }
        let tops = || std::iter::once(&definition.root).chain(&definition.tasks).enumerate();
        let locate = |index, task: &Task, error: Error| match index {
            0 => error.under("root"),
            _ => error.under(&task.name).under("tasks"),
        };
        for (index, task) in tops() {
            compiler.declare(task).map_err(|error| locate(index, task, error))?;
        }
        for (index, task) in tops() {
            compiler.fill(index, task, None, 1).map_err(|error| locate(index, task, error))?;
        }
        let Compiler { facts, tasks, .. } = compiler;
        Ok(Self {
            room: measure(&tasks, 0, 0, &mut vec![None; tasks.len()]),
            fingerprint: fingerprint(definition),
            facts,
            tasks,
        })
    }

    /// Finds a fact by name.
    pub fn fact(&self, name: &str) -> Result<FactId, Error> {
        self.facts.find(name).map(FactId).ok_or_else(|| {
            let fix = suggest(name, self.facts.names(), "Add it to the domain's `facts`.");
            Error::new(format!("there is no fact `{}`. {fix}", shortened(name)))
        })
    }

    /// Its facts, in the order written.
    pub fn facts(&self) -> impl Iterator<Item = (FactId, &Fact)> {
        (0..).map(FactId).zip(&self.facts.list)
    }

    /// All its tasks. The root is first.
    pub fn tasks(&self) -> &[CompiledTask] {
        &self.tasks
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = &str> {
        self.tasks.iter().filter(|task| task.role == Role::Slot).map(|task| task.target.as_str())
    }
}

#[derive(Default)]
struct Compiler<'a> {
    facts: Facts,
    tasks: Vec<CompiledTask>,
    named: HashMap<&'a str, u16>,
}

impl<'a> Compiler<'a> {
    fn reserve(&mut self) -> Result<u16, Error> {
        check_count(self.tasks.len() + 1, MAX_TASKS, "tasks")?;
        self.tasks.push(CompiledTask::default());
        Ok(self.tasks.len() as u16 - 1)
    }

    /// Gives the root or a named task its place, so that references can precede it.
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
        check_shape(task, parent, depth)?;
        let [ifs, whiles, effects, plan_effects, permanent_effects] = task.rules();
        let mut compiled = CompiledTask {
            name: check_text(task.label())?.to_owned(),
            conditions: self.rules(ifs, Condition::parse)?,
            effects: self.rules(effects, Effect::parse)?,
            plan_effects: self.rules(plan_effects, Effect::parse)?,
            permanent_effects: self.rules(permanent_effects, Effect::parse)?,
            weight: task.weight,
            ..CompiledTask::default()
        };
        compiled.first_executing = compiled.conditions.len();
        compiled.conditions.extend(self.rules(whiles, Condition::parse)?);
        self.body(&task.kind, &mut compiled, depth).map_err(|it| it.under(task.kind.key()))?;
        Ok(compiled)
    }

    fn body(&mut self, kind: &Kind, task: &mut CompiledTask, depth: usize) -> Result<(), Error> {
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
                for argument in arguments {
                    Fact::new("args", argument.clone()).admit(argument.clone())?;
                }
                (task.target, task.arguments) = (check_text(name)?.to_owned(), arguments.clone());
            }
            Kind::Select(subtasks) | Kind::Sequence(subtasks) | Kind::Random(subtasks) => {
                check_count(subtasks.len(), MAX_LIST, "subtasks")?;
                for (place, subtask) in subtasks.iter().enumerate() {
                    let index = self.subtask(subtask, task.role, depth + 1);
                    task.subtasks.push(index.map_err(|error| error.under(place))?);
                }
            }
            Kind::Reference(name) => task.subtasks.push(self.resolve(name)?),
            Kind::Slot(name) => task.target = check_text(name)?.to_owned(),
            Kind::Pause => {}
        }
        Ok(())
    }

    fn subtask(&mut self, task: &Task, parent: Role, depth: usize) -> Result<u16, Error> {
        if let Some(name) = task.bare_reference() {
            return self.resolve(name);
        }
        let index = self.reserve()?;
        self.fill(index.into(), task, Some(parent), depth).map(|()| index)
    }

    /// Blank entries are passed over, as the inspector makes one for each new row.
    fn rules<T>(
        &self,
        (key, texts): (&str, &[String]),
        parse: fn(&str, &Facts) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        check_count(texts.len(), MAX_LIST, "conditions or effects").map_err(|it| it.under(key))?;
        let texts = texts.iter().enumerate().filter(|(_, text)| !text.trim().is_empty());
        texts
            .map(|(place, text)| parse(text, &self.facts).map_err(|it| it.under(place).under(key)))
            .collect()
    }
}

fn check_shape(task: &Task, parent: Option<Role>, depth: usize) -> Result<(), Error> {
    let has_effects = task.rules()[2..].iter().any(|(_, effects)| !effects.is_empty());
    let mut conditions = task.conditions.iter().chain(&task.executing_conditions);
    let has_conditions = conditions.any(|text| !text.trim().is_empty());
    let problem = match &task.kind {
        _ if depth > MAX_NESTING => &format!(
            "tasks are nested more than {MAX_NESTING} deep. Move some to `tasks`, and refer to them by name."
        ),
        _ if !(1e-6..=1e6).contains(&task.weight) => {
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

fn check_count(count: usize, most: usize, what: &str) -> Result<(), Error> {
    if count > most {
        return Err(Error::new(format!("there are more than {most} {what}. Use fewer.")));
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

/// The most that a plan for one task can take. A task that is met within itself can take anything.
fn measure(tasks: &[CompiledTask], index: usize, depth: usize, known: &mut [Option<Room>]) -> Room {
    if let Some(room) = known[index].or((depth > MAX_DEPTH).then_some(Room::MOST)) {
        return room;
    }
    known[index] = Some(Room::MOST);
    let task = &tasks[index];
    let parts = task.subtasks.iter().map(|it| measure(tasks, (*it).into(), depth + 1, known));
    let room = Room::of(task, parts);
    known[index] = Some(room);
    room
}

/// The order of the facts does not count, since Godot sorts them when it saves a resource.
fn fingerprint(definition: &Definition) -> u32 {
    let mut sorted = definition.clone();
    sorted.schema.clear();
    sorted.facts.sort_by(|a, b| a.name.cmp(&b.name));
    crc32fast::hash(crate::json::write(&sorted).as_bytes())
}
