//! From a definition to JSON.

use super::VERSION;
use crate::definition::{Definition, Fact, Kind, Task};
use crate::value::Value;

/// The columns within which a list or an object stays on one line.
const WIDTH: usize = 100;

/// Written text, or brackets around pieces that each have a prefix, which is a key or nothing.
enum Piece {
    Text(String),
    Group([char; 2], Vec<(String, Piece)>),
}

pub(super) fn definition(definition: &Definition) -> String {
    let Definition { note, schema, facts, root, tasks } = definition;
    let mut entries = Vec::from_iter((!schema.is_empty()).then(|| ("$schema", text(schema))));
    entries.push(("version", scalar(&VERSION.into())));
    entries.extend((!note.is_empty()).then(|| ("note", text(note))));
    entries.push(("facts", object(facts.iter().map(|it| (it.name.as_str(), fact(it))))));
    entries.push(("root", task(root, true)));
    if !tasks.is_empty() {
        entries.push(("tasks", object(tasks.iter().map(|it| (it.name.as_str(), task(it, false))))));
    }
    object(entries).lay_out(0, 0) + "\n"
}

fn fact(fact: &Fact) -> Piece {
    match fact.choices.as_slice() {
        [] => scalar(&fact.initial),
        choices => list(choices.iter().map(|choice| text(choice))),
    }
}

fn task(written: &Task, shows_name: bool) -> Piece {
    if let Some(name) = written.bare_reference() {
        return text(name);
    }
    let rules = written.rules().map(|(key, rules)| match rules {
        [] => None,
        [rule] => Some((key, text(rule))),
        rules => Some((key, list(rules.iter().map(|rule| text(rule))))),
    });
    let [conditions, executing_conditions, effects @ ..] = rules;
    let mut entries = vec![
        (shows_name && !written.name.is_empty()).then(|| ("name", text(&written.name))),
        (!written.note.is_empty()).then(|| ("note", text(&written.note))),
        (written.weight != 1.0).then(|| ("weight", scalar(&written.weight.into()))),
        conditions,
        executing_conditions,
    ];
    let key = written.kind.key();
    match &written.kind {
        Kind::Action(name, arguments) => entries.extend([
            (!name.is_empty()).then(|| (key, text(name))),
            (!arguments.is_empty()).then(|| ("args", list(arguments.iter().map(scalar)))),
        ]),
        Kind::Select(subtasks) | Kind::Sequence(subtasks) | Kind::Random(subtasks) => {
            entries.push(Some((key, list(subtasks.iter().map(|it| task(it, true))))));
        }
        Kind::Slot(name) | Kind::Reference(name) => entries.push(Some((key, text(name)))),
        Kind::Pause => entries.push(Some((key, scalar(&true.into())))),
    }
    object(entries.into_iter().chain(effects).flatten())
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn text(text: &str) -> Piece {
    Piece::Text(quoted(text))
}

fn scalar(value: &Value) -> Piece {
    match value {
        Value::Name(name) => text(name),
        Value::Float(number) => Piece::Text(serde_json::Value::from(*number).to_string()),
        value => Piece::Text(value.to_string()),
    }
}

fn list(items: impl Iterator<Item = Piece>) -> Piece {
    Piece::Group(['[', ']'], items.map(|item| (String::new(), item)).collect())
}

fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Piece)>) -> Piece {
    let entries = entries.into_iter().map(|(key, piece)| (quoted(key) + ": ", piece));
    Piece::Group(['{', '}'], entries.collect())
}

impl Piece {
    /// `used` is the width of what stands before it on its line, after the indent.
    fn lay_out(&self, indent: usize, used: usize) -> String {
        let ([open, close], pieces) = match self {
            Self::Text(text) => return text.clone(),
            Self::Group(brackets, pieces) => (brackets, pieces),
        };
        let parts = pieces.iter().map(|(key, it)| key.clone() + &it.lay_out(indent + 2, key.len()));
        let parts: Vec<_> = parts.collect();
        let gap = if *open == '{' && !parts.is_empty() { " " } else { "" };
        let line = format!("{open}{gap}{}{gap}{close}", parts.join(", "));
        if indent > 0 && indent + used + line.len() < WIDTH && !line.contains('\n') {
            return line;
        }
        let margin = " ".repeat(indent);
        format!("{open}\n{margin}  {}\n{margin}{close}", parts.join(&format!(",\n{margin}  ")))
    }
}
