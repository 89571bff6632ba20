//! JSON with its keys in order and a line for each value, which `serde_json::Value` lacks.

use crate::error::Error;
use crate::limits::MAX_NESTING;
use crate::value::Value;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::cell::Cell;
use std::{fmt, io};

pub(super) enum Json {
    Null,
    Scalar(Value),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

pub(super) struct Node {
    /// Where it starts, from 1.
    pub line: usize,
    pub json: Json,
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.json {
            Json::Object(entries) => entries.iter().find(|it| it.0 == key).map(|it| &it.1),
            Json::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// Follows keys and indices as far as they lead.
    pub fn line_of(&self, pointer: &[String]) -> usize {
        let within = pointer.split_first().and_then(|(key, rest)| Some((self.get(key)?, rest)));
        within.map_or(self.line, |(node, rest)| node.line_of(rest))
    }
}

pub(super) fn parse(text: &str) -> Result<Node, Error> {
    let line = Cell::new(1);
    let lines = Lines { rest: text.as_bytes(), line: &line, is_at_break: false };
    let mut reader = serde_json::Deserializer::from_reader(lines);
    let node = Builder(&line).deserialize(&mut reader);
    node.and_then(|node| reader.end().map(|()| node)).map_err(|error| syntax_error(text, &error))
}

fn syntax_error(text: &str, error: &serde_json::Error) -> Error {
    let (line, column) = (error.line().max(1), error.column());
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let found = text.lines().nth(line - 1).map(str::as_bytes);
    let fix = match found.and_then(|line| line.get(column.checked_sub(1)?)) {
        _ if text.trim().is_empty() => {
            return Error::new("it is empty. Write an object with a `version` and a `root`.");
        }
        _ if cause.starts_with("recursion") => {
            let problem =
                format!("it is nested too deeply. Keep tasks within {MAX_NESTING} levels.");
            return Error::new(problem).on_line(line);
        }
        _ if error.is_eof() => "Close every bracket and quote.",
        _ if cause == "trailing comma" => "Remove the comma before the bracket.",
        Some(b'/' | b'#') => "JSON has no comments; use a `note`.",
        Some(b'\'' | 0xE2) => "Put keys and text in straight double quotes.",
        Some(b'`') => "Remove the Markdown fence around it.",
        Some(b'N' | b'I') => "Put text in quotes. A number cannot be NaN or Infinity.",
        Some(0xC2) => "Look there for a no-break space, and use a plain one.",
        _ => "Check the commas, quotes and brackets there.",
    };
    Error::new(format!("this is not JSON ({cause}, at column {column}). {fix}")).on_line(line)
}

/// Hands the parser one byte at a time, and keeps the line of the last one.
struct Lines<'a> {
    rest: &'a [u8],
    line: &'a Cell<usize>,
    is_at_break: bool,
}

impl io::Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(out), Some((byte, rest))) = (buffer.first_mut(), self.rest.split_first()) else {
            return Ok(0);
        };
        self.line.set(self.line.get() + usize::from(self.is_at_break));
        (*out, self.rest, self.is_at_break) = (*byte, rest, *byte == b'\n');
        Ok(1)
    }
}

#[derive(Clone, Copy)]
struct Builder<'a>(&'a Cell<usize>);

impl Builder<'_> {
    fn scalar<E>(self, value: impl Into<Value>) -> Result<Node, E> {
        Ok(Node { line: self.0.get(), json: Json::Scalar(value.into()) })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Node, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Node;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node { line: self.0.get(), json: Json::Null })
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        self.scalar(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let (line, mut items) = (self.0.get(), Vec::new());
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Node { line, json: Json::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Node, A::Error> {
        let (line, mut entries) = (self.0.get(), Vec::new());
        while let Some(key) = object.next_key()? {
            entries.push((key, object.next_value_seed(self)?));
        }
        Ok(Node { line, json: Json::Object(entries) })
    }
}
