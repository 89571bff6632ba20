//! From a definition to JSON.
//!
//! A domain's fingerprint is a checksum of this text, so a change to the layout drops saved plans.

use super::version::VERSION;
use crate::definition::{Definition, Fact, Kind, RuleList, Task};
use crate::value::Value;

/// The columns within which a list or an object stays on one line.
const WIDTH: usize = 100;

/// A JSON value that has yet to be laid out.
enum Piece {
    Text(String),
    /// A list or an object.
    Group {
        open: char,
        close: char,
        entries: Vec<Entry>,
    },
}

struct Entry {
    /// The quoted key and its colon, or nothing in a list.
    prefix: String,
    value: Piece,
}

/// The text of a whole file.
pub(crate) fn definition(definition: &Definition) -> String {
    let Definition { note, schema, facts, root, tasks } = definition;
    let mut entries = Vec::new();
    if !schema.is_empty() {
        entries.push(("$schema", text(schema)));
    }
    entries.push(("version", scalar(&VERSION.into())));
    if !note.is_empty() {
        entries.push(("note", text(note)));
    }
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
    let mut entries = Vec::new();
    if shows_name && !written.name.is_empty() {
        entries.push(("name", text(&written.name)));
    }
    if !written.note.is_empty() {
        entries.push(("note", text(&written.note)));
    }
    if written.weight != 1.0 {
        entries.push(("weight", scalar(&written.weight.into())));
    }
    entries.extend(written.condition_lists().into_iter().filter_map(rules));
    let key = written.kind.key();
    match &written.kind {
        Kind::Action(name, arguments) => {
            if !name.is_empty() {
                entries.push((key, text(name)));
            }
            if !arguments.is_empty() {
                entries.push(("args", list(arguments.iter().map(scalar))));
            }
        }
        Kind::Select(subtasks) | Kind::Sequence(subtasks) | Kind::Random(subtasks) => {
            entries.push((key, list(subtasks.iter().map(|subtask| task(subtask, true)))));
        }
        Kind::Slot(name) | Kind::Reference(name) => entries.push((key, text(name))),
        Kind::Pause => entries.push((key, scalar(&true.into()))),
    }
    entries.extend(written.effect_lists().into_iter().filter_map(rules));
    object(entries)
}

/// The key and the value for a list of rules, unless it is empty. A single rule needs no brackets.
fn rules(RuleList { key, texts }: RuleList) -> Option<(&'static str, Piece)> {
    match texts {
        [] => None,
        [rule] => Some((key, text(rule))),
        _ => Some((key, list(texts.iter().map(|rule| text(rule))))),
    }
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
    let entries = items.map(|value| Entry { prefix: String::new(), value });
    Piece::Group { open: '[', close: ']', entries: entries.collect() }
}

fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Piece)>) -> Piece {
    let entries =
        entries.into_iter().map(|(key, value)| Entry { prefix: quoted(key) + ": ", value });
    Piece::Group { open: '{', close: '}', entries: entries.collect() }
}

impl Piece {
    /// `used` is the width of what stands before it on its line, after the indent.
    fn lay_out(&self, indent: usize, used: usize) -> String {
        let (open, close, entries) = match self {
            Self::Text(text) => return text.clone(),
            Self::Group { open, close, entries } => (open, close, entries),
        };
        let mut parts = Vec::new();
        for Entry { prefix, value } in entries {
            parts.push(prefix.clone() + &value.lay_out(indent + 2, prefix.len()));
        }
        let gap = if *open == '{' && !parts.is_empty() { " " } else { "" };
        let line = format!("{open}{gap}{}{gap}{close}", parts.join(", "));
        if indent > 0 && indent + used + line.len() < WIDTH && !line.contains('\n') {
            return line;
        }
        let margin = " ".repeat(indent);
        format!("{open}\n{margin}  {}\n{margin}{close}", parts.join(&format!(",\n{margin}  ")))
    }
}
