//! From JSON to a definition.

use super::tree::{Json, JsonNode};
use super::version::VERSION;
use crate::definition::{Definition, Fact, Kind, Task};
use crate::error::{Error, shortened, suggest};
use crate::limits::{MAX_FACTS, MAX_LIST, MAX_NESTING, MAX_TASKS};
use crate::value::Value;
use std::collections::HashSet;

const DOMAIN_KEYS: [&str; 6] = ["$schema", "version", "note", "facts", "root", "tasks"];
const KIND_KEYS: [&str; 7] = ["do", "select", "sequence", "random", "slot", "use", "pause"];
const OTHER_KEYS: [&str; 9] = [
    "name",
    "note",
    "args",
    "if",
    "while",
    "effects",
    "plan_effects",
    "permanent_effects",
    "weight",
];

/// Reads a domain from the file's top value.
pub(super) fn definition(node: &JsonNode) -> Result<Definition, Error> {
    let entries = node.object("a domain", MAX_LIST)?;
    // The version comes first, since a later format may have other keys.
    let version = node
        .get("version")
        .ok_or_else(|| node.error("there is no `version`. Add \"version\": 1."))?;
    let number = version.number("`version`")?;
    if number != VERSION as f64 {
        return Err(version.error(format!(
            "it has version {number}, and this release reads version {VERSION}. Update Skitter, or correct the number."
        )));
    }
    check_keys(entries, &DOMAIN_KEYS)?;
    let root = node.get("root").ok_or_else(|| node.error("there is no `root`. Add a task."))?;
    let mut definition = Definition {
        note: node.text_at("note")?,
        schema: node.text_at("$schema")?,
        ..Default::default()
    };
    for (name, value) in node.object_at("facts", MAX_FACTS)? {
        definition.facts.push(fact(name, value)?);
    }
    let mut count = 0;
    for (name, value) in node.object_at("tasks", MAX_TASKS)? {
        if let Some(own_name) = value.get("name") {
            return Err(own_name.error("a task in `tasks` is named by its key. Remove its `name`."));
        }
        definition.tasks.push(task(value, name, 1, &mut count)?);
    }
    definition.root = task(root, &root.text_at("name")?, 1, &mut count)?;
    Ok(definition)
}

fn fact(name: &str, node: &JsonNode) -> Result<Fact, Error> {
    let what = format!("the fact `{}`", shortened(name));
    let fact = match &node.json {
        Json::Scalar(value) => Some(Fact::new(name, value.clone())),
        Json::List(_) => {
            let choices = node.list(&what, |it| it.text("a choice").map(Into::into))?;
            Fact::one_of(name, choices)
        }
        _ => None,
    };
    fact.ok_or_else(|| node.wrong_type(&what, "true, false, a number, text or a list of names"))
}

/// Reads a task, which is an object or the name of another. `count` is the number read so far.
fn task(node: &JsonNode, name: &str, depth: usize, count: &mut usize) -> Result<Task, Error> {
    let mut task = Task { name: name.to_owned(), ..Task::default() };
    if let Json::Scalar(Value::Name(target)) = &node.json {
        task.kind = Kind::Reference(target.to_string());
    } else if let Err(error) = read_task_object(&mut task, node, depth, count) {
        return Err(if name.is_empty() { error } else { error.in_task(name) });
    }
    *count += 1;
    if *count > MAX_TASKS {
        return Err(node.error(format!("there are more than {MAX_TASKS} tasks. Use fewer.")));
    }
    Ok(task)
}

fn read_task_object(
    task: &mut Task,
    node: &JsonNode,
    depth: usize,
    count: &mut usize,
) -> Result<(), Error> {
    if depth > MAX_NESTING {
        return Err(node.error(format!(
            "tasks are nested more than {MAX_NESTING} deep. Move some to `tasks`, and refer to them by name."
        )));
    }
    let entries = node.object("a task", MAX_LIST)?;
    check_keys(entries, &[KIND_KEYS.as_slice(), &OTHER_KEYS].concat())?;
    let mut kinds = entries.iter().filter(|(key, _)| KIND_KEYS.contains(&key.as_str()));
    if let Some((key, value)) = kinds.next() {
        if let Some((other, value)) = kinds.next() {
            return Err(value.error(format!("a task has both `{key}` and `{other}`. Keep one.")));
        }
        task.kind = kind(key, value, depth, count)?;
    }
    for (key, value) in entries {
        let what = format!("`{key}`");
        let rules = || value.list(&what, |it| it.text(&what).map(str::to_owned));
        match (key.as_str(), &mut task.kind) {
            ("note", _) => task.note = value.text(&what)?.to_owned(),
            ("if", _) => task.conditions = rules()?,
            ("while", _) => task.executing_conditions = rules()?,
            ("effects", _) => task.effects = rules()?,
            ("plan_effects", _) => task.plan_effects = rules()?,
            ("permanent_effects", _) => task.permanent_effects = rules()?,
            ("weight", _) => task.weight = value.number(&what)?,
            ("args", Kind::Action(_, arguments)) => {
                *arguments = value.list(&what, |it| match &it.json {
                    Json::Scalar(value) => Ok(value.clone()),
                    _ => Err(it.wrong_type("an argument", "true, false, a number or text")),
                })?;
            }
            ("args", _) => {
                return Err(value.error("only a task with `do` has `args`. Remove them."));
            }
            _ => {}
        }
    }
    Ok(())
}

fn kind(key: &str, value: &JsonNode, depth: usize, count: &mut usize) -> Result<Kind, Error> {
    let what = format!("`{key}`");
    let mut subtasks = || value.list(&what, |it| task(it, &it.text_at("name")?, depth + 1, count));
    Ok(match key {
        "do" => Kind::Action(value.text(&what)?.to_owned(), Vec::new()),
        "select" => Kind::Select(subtasks()?),
        "sequence" => Kind::Sequence(subtasks()?),
        "random" => Kind::Random(subtasks()?),
        "slot" => Kind::Slot(value.text(&what)?.to_owned()),
        "use" => Kind::Reference(value.text(&what)?.to_owned()),
        _ if matches!(value.json, Json::Scalar(Value::Bool(true))) => Kind::Pause,
        _ => return Err(value.wrong_type(&what, "true")),
    })
}

fn check_keys(entries: &[(String, JsonNode)], known: &[&str]) -> Result<(), Error> {
    let Some((key, value)) = entries.iter().find(|(key, _)| !known.contains(&key.as_str())) else {
        return Ok(());
    };
    let fix = suggest(key, known.iter().copied(), &format!("Use one of: {}.", known.join(", ")));
    Err(value.error(format!("there is no key `{}`. {fix}", shortened(key))))
}

impl JsonNode {
    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).on_line(self.line)
    }

    fn wrong_type(&self, what: &str, wanted: &str) -> Error {
        let found = match &self.json {
            Json::Null => "null".to_owned(),
            Json::Scalar(Value::Name(text)) => format!("the text \"{}\"", shortened(text)),
            Json::Scalar(value) => value.to_string(),
            Json::List(items) if items.is_empty() => "an empty list".to_owned(),
            Json::List(_) => "a list".to_owned(),
            Json::Object(_) => "an object".to_owned(),
        };
        self.error(format!("{what} is {found}. Make it {wanted}."))
    }

    fn text(&self, what: &str) -> Result<&str, Error> {
        match &self.json {
            Json::Scalar(Value::Name(text)) => Ok(text),
            _ => Err(self.wrong_type(what, "text in double quotes")),
        }
    }

    /// Empty if there is no such key.
    fn text_at(&self, key: &str) -> Result<String, Error> {
        self.get(key).map_or(Ok(""), |it| it.text(&format!("`{key}`"))).map(str::to_owned)
    }

    fn number(&self, what: &str) -> Result<f64, Error> {
        let number = if let Json::Scalar(value) = &self.json { value.number() } else { None };
        number.ok_or_else(|| self.wrong_type(what, "a number"))
    }

    /// Anything but a list counts as a list of one.
    fn list<T>(
        &self,
        what: &str,
        item: impl FnMut(&Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        match &self.json {
            Json::List(items) if items.len() > MAX_LIST => Err(self.too_long(what, MAX_LIST)),
            Json::List(items) => items.iter().map(item).collect(),
            _ => std::iter::once(self).map(item).collect(),
        }
    }

    fn object(&self, what: &str, max: usize) -> Result<&[(String, Self)], Error> {
        let Json::Object(entries) = &self.json else {
            return Err(self.wrong_type(what, "an object in braces"));
        };
        if entries.len() > max {
            return Err(self.too_long(what, max));
        }
        let mut seen = HashSet::new();
        match entries.iter().find(|(key, _)| !seen.insert(key)) {
            Some((key, value)) => Err(value
                .error(format!("{what} has `{}` twice. Remove or rename one.", shortened(key)))),
            None => Ok(entries),
        }
    }

    /// The entries of the object at a key. There are none if there is no such key.
    fn object_at(&self, key: &str, max: usize) -> Result<&[(String, Self)], Error> {
        match self.get(key) {
            Some(node) => node.object(&format!("`{key}`"), max),
            None => Ok(&[]),
        }
    }

    fn too_long(&self, what: &str, max: usize) -> Error {
        self.error(format!("{what} has more than {max} entries. Use fewer."))
    }
}
