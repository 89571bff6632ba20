//! A domain, as a resource.

use super::collections::FactTable;
use super::edits::StaleFlag;
use super::files;
use super::program::Program;
use super::task::{HTNTask, TaskList};
use super::translate::{TaskReader, read_facts, write_facts, write_task, write_tasks};
use godot::classes::Resource;
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;
use skitter_htn::{Definition, Domain, json};
use std::sync::Arc;

/// A program, or the problem that prevents one.
pub type Compiled = Result<Arc<Program>, String>;

/// The facts that an [HTNAgent] knows, and the tasks that it plans with.
///
/// Edit it in the inspector, or write it as a [code].htn.json[/code] file, which loads and saves like any other resource. It holds no state, so any number of agents can share one.
///
/// Agents follow changes to it as they run. After changing an array or [member facts] in place, assign it again.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct HTNDomain {
    /// Each fact's name and the value that it starts with, which fixes its type: a bool, an int, a float or a name. A list of names makes a fact that holds only those, starting with the first.
    #[export]
    #[var(set)]
    facts: FactTable,
    /// Where planning starts.
    #[export]
    #[var(set)]
    root: Option<Gd<HTNTask>>,
    /// Named tasks, for a [constant HTNTask.KIND_REFERENCE] task to use.
    #[export]
    #[var(set)]
    tasks: TaskList,
    /// Free text for its readers.
    #[export(multiline)]
    #[var(set)]
    note: GString,

    /// The `$schema` of its JSON, to be written back.
    schema: String,
    cache: Mutex<Option<Compiled>>,
    stale: Arc<StaleFlag>,
    base: Base<Resource>,
}

#[godot_api]
impl HTNDomain {
    /// Returns the first thing that is wrong with the domain, with its place and a fix, or nothing if it can run.
    #[func]
    fn get_problem(&self) -> GString {
        self.stale.mark();
        self.compiled().err().map(|problem| (&problem).into()).unwrap_or_default()
    }

    /// Replaces the domain with the one in a JSON file of any name. If that has a problem, it is logged and nothing changes.
    #[func(gd_self)]
    fn load_json(this: Gd<Self>, path: GString) -> Error {
        match files::read(&path) {
            Ok(bytes) => Self::replace_from_json(this, &bytes, &path),
            Err(problem) => refuse(&path, &problem, Error::ERR_FILE_CANT_OPEN),
        }
    }

    /// Replaces the domain with the one in [param text]. If that has a problem, it is logged and nothing changes.
    #[func(gd_self)]
    fn parse_json(this: Gd<Self>, text: GString) -> Error {
        Self::replace_from_json(this, text.to_string().as_bytes(), &GString::new())
    }

    /// Writes the domain to a JSON file of any name.
    #[func]
    pub(super) fn save_json(&self, path: GString) -> Error {
        match self.json().and_then(|text| files::write(&path, &text)) {
            Ok(()) => Error::OK,
            Err(problem) => refuse(&path, &problem, Error::ERR_FILE_CANT_WRITE),
        }
    }

    /// Returns the domain as JSON. If it cannot be written so, the reason is logged and the text is empty.
    #[func]
    fn to_json(&self) -> GString {
        let text = self.json().inspect_err(|problem| log(&self.base().get_path(), problem));
        text.map(|text| (&text).into()).unwrap_or_default()
    }

    /// Sets [member facts].
    #[func]
    fn set_facts(&mut self, facts: FactTable) {
        self.facts = facts;
        self.changed();
    }

    /// Sets [member root].
    #[func]
    fn set_root(&mut self, root: Option<Gd<HTNTask>>) {
        self.root = root;
        self.changed();
    }

    /// Sets [member tasks].
    #[func]
    fn set_tasks(&mut self, tasks: TaskList) {
        self.tasks = tasks;
        self.changed();
    }

    /// Sets [member note].
    #[func]
    fn set_note(&mut self, note: GString) {
        self.note = note;
        self.changed();
    }
}

impl HTNDomain {
    /// Compiles the domain if it has been edited. It returns the same program for as long as the
    /// domain means the same.
    pub(super) fn compiled(&self) -> Compiled {
        let mut cache = self.cache.lock();
        let is_stale = self.stale.take();
        let compiled = match cache.take() {
            Some(compiled) if !is_stale => compiled,
            old => self.compile(old.and_then(Result::ok)),
        };
        cache.insert(compiled).clone()
    }

    /// Replaces all of its properties, with no signal.
    pub(super) fn define(&mut self, definition: &Definition) {
        self.facts = write_facts(&definition.facts);
        self.root = Some(write_task(&definition.root));
        self.tasks = write_tasks(&definition.tasks);
        self.note = (&definition.note).into();
        self.schema.clone_from(&definition.schema);
        self.stale.mark();
    }

    /// Every task in it, up to any that cannot be read.
    pub(super) fn task_resources(&self) -> Vec<Gd<HTNTask>> {
        let mut reader = TaskReader::default();
        self.read(&mut reader).ok();
        reader.visited
    }

    // Agents on several threads may share a program, which none of them changes.
    #[allow(clippy::arc_with_non_send_sync)]
    fn compile(&self, old: Option<Arc<Program>>) -> Compiled {
        let mut reader = TaskReader::default();
        let definition = self.read(&mut reader);
        for task in &reader.visited {
            task.bind().dependents.add(&self.stale);
        }
        if let Some(old) = old.filter(|old| definition.as_ref() == Ok(&old.definition)) {
            return Ok(old);
        }
        let problem = match definition.as_ref().map(Domain::new) {
            Ok(Ok(domain)) => return Ok(Arc::new(Program::new(definition?, domain))),
            Ok(Err(error)) => error.to_string(),
            Err(problem) => problem.clone(),
        };
        let path = self.base().get_path();
        let problem = files::problem_in(&path, definition.ok().as_ref()).unwrap_or(problem);
        Err(if path.is_empty() { problem } else { format!("{path}: {problem}") })
    }

    fn read(&self, reader: &mut TaskReader) -> Result<Definition, String> {
        let root = self.root.as_ref().ok_or("it has no `root`. Give it an HTNTask.")?;
        let mut definition = Definition::default();
        definition.note = self.note.to_string();
        definition.schema.clone_from(&self.schema);
        definition.facts = read_facts(&self.facts)?;
        definition.root = reader.task(root)?;
        definition.tasks = reader.list(&self.tasks, "tasks")?;
        Ok(definition)
    }

    /// The domain as JSON. Unfinished work is written too, but nothing that could not be read back.
    fn json(&self) -> Result<String, String> {
        let definition = self.read(&mut TaskReader::default())?;
        let text = json::write(&definition);
        match json::read(text.as_bytes()) {
            Ok(_) => Ok(text),
            Err(error) => Err(Domain::new(&definition).err().unwrap_or(error).to_string()),
        }
    }

    fn replace_from_json(mut this: Gd<Self>, bytes: &[u8], path: &GString) -> Error {
        match json::compile(bytes).and_then(|_| json::read(bytes)) {
            Ok(definition) => {
                this.bind_mut().define(&definition);
                this.emit_changed();
                Error::OK
            }
            Err(error) => refuse(path, &error.to_string(), Error::ERR_PARSE_ERROR),
        }
    }

    fn changed(&mut self) {
        self.stale.mark();
        self.base_mut().emit_changed();
    }
}

fn log(path: &GString, problem: &str) {
    crate::bridge::report::log_named("HTNDomain", &path.to_string(), problem);
}

/// Logs a problem with the domain at `path`, and returns `code`.
pub(super) fn refuse(path: &GString, problem: &str, code: Error) -> Error {
    log(path, problem);
    code
}
