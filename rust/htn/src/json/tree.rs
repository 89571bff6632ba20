//! JSON with its keys in order and a line for each value, which `serde_json::Value` lacks.

use crate::error::Error;
use crate::limits::MAX_NESTING;
use crate::value::Value;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::cell::Cell;
use std::{fmt, io};

/// The first bytes of these characters in UTF-8.
const CURLY_QUOTE_LEAD: u8 = 0xE2;
const NO_BREAK_SPACE_LEAD: u8 = 0xC2;

pub(super) enum Json {
    Null,
    Scalar(Value),
    List(Vec<JsonNode>),
    Object(Vec<(String, JsonNode)>),
}

/// A JSON value and its line.
pub(super) struct JsonNode {
    /// Where it starts, from 1.
    pub line: usize,
    pub json: Json,
}

impl JsonNode {
    /// The value at a key of an object, or at an index of a list.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.json {
            Json::Object(entries) => {
                entries.iter().find(|(name, _)| name == key).map(|(_, node)| node)
            }
            Json::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// Follows keys and indices as far as they lead.
    pub fn line_of(&self, pointer: &[String]) -> usize {
        let Some((key, rest)) = pointer.split_first() else { return self.line };
        self.get(key).map_or(self.line, |node| node.line_of(rest))
    }
}

/// Parses a whole text, or says what is wrong with its syntax.
pub(super) fn parse(text: &str) -> Result<JsonNode, Error> {
    let line = Cell::new(1);
    let lines = LineCounter { rest: text.as_bytes(), line: &line, is_at_break: false };
    let mut reader = serde_json::Deserializer::from_reader(lines);
    let node = TreeBuilder { line: &line }.deserialize(&mut reader);
    node.and_then(|node| reader.end().map(|()| node)).map_err(|error| syntax_error(text, &error))
}

fn syntax_error(text: &str, error: &serde_json::Error) -> Error {
    let line = error.line().max(1);
    let column = error.column();
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    if text.trim().is_empty() {
        return Error::new("it is empty. Write an object with a `version` and a `root`.");
    }
    if cause.starts_with("recursion") {
        let problem = format!("it is nested too deeply. Keep tasks within {MAX_NESTING} levels.");
        return Error::new(problem).on_line(line);
    }
    let line_bytes = text.lines().nth(line - 1).map(str::as_bytes);
    let fix = match line_bytes.and_then(|bytes| bytes.get(column.checked_sub(1)?)).copied() {
        _ if error.is_eof() => "Close every bracket and quote.",
        _ if cause == "trailing comma" => "Remove the comma before the bracket.",
        Some(b'/' | b'#') => "JSON has no comments; use a `note`.",
        Some(b'\'' | CURLY_QUOTE_LEAD) => "Put keys and text in straight double quotes.",
        Some(b'`') => "Remove the Markdown fence around it.",
        Some(b'N' | b'I') => "Put text in quotes. A number cannot be NaN or Infinity.",
        Some(NO_BREAK_SPACE_LEAD) => "Look there for a no-break space, and use a plain one.",
        _ => "Check the commas, quotes and brackets there.",
    };
    Error::new(format!("this is not JSON ({cause}, at column {column}). {fix}")).on_line(line)
}

/// Hands the parser one byte at a time, and keeps the line of the last one.
struct LineCounter<'a> {
    rest: &'a [u8],
    line: &'a Cell<usize>,
    is_at_break: bool,
}

impl io::Read for LineCounter<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(out) = buffer.first_mut() else { return Ok(0) };
        let Some((&byte, rest)) = self.rest.split_first() else { return Ok(0) };
        if self.is_at_break {
            self.line.set(self.line.get() + 1);
        }
        *out = byte;
        self.rest = rest;
        self.is_at_break = byte == b'\n';
        Ok(1)
    }
}

/// Makes a node of each value, on the line that the parser has reached.
#[derive(Clone, Copy)]
struct TreeBuilder<'a> {
    line: &'a Cell<usize>,
}

impl TreeBuilder<'_> {
    fn scalar<E>(self, value: impl Into<Value>) -> Result<JsonNode, E> {
        Ok(JsonNode { line: self.line.get(), json: Json::Scalar(value.into()) })
    }
}

impl<'de> DeserializeSeed<'de> for TreeBuilder<'_> {
    type Value = JsonNode;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<JsonNode, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for TreeBuilder<'_> {
    type Value = JsonNode;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<JsonNode, E> {
        Ok(JsonNode { line: self.line.get(), json: Json::Null })
    }

    fn visit_bool<E>(self, value: bool) -> Result<JsonNode, E> {
        self.scalar(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<JsonNode, E> {
        self.scalar(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<JsonNode, E> {
        self.scalar(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<JsonNode, E> {
        self.scalar(value)
    }

    fn visit_str<E>(self, value: &str) -> Result<JsonNode, E> {
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<JsonNode, A::Error> {
        let line = self.line.get();
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        Ok(JsonNode { line, json: Json::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<JsonNode, A::Error> {
        let line = self.line.get();
        let mut entries = Vec::new();
        while let Some(key) = object.next_key()? {
            entries.push((key, object.next_value_seed(self)?));
        }
        Ok(JsonNode { line, json: Json::Object(entries) })
    }
}
