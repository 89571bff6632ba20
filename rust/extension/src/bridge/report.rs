//! Tells the user about bad input: once, with the node, the cause and the fix.

use godot::prelude::*;
use std::ops::RangeInclusive;

/// What to say about a transform that cannot be used.
pub const BAD_TRANSFORM: &str = "its global transform has a scale of zero or is not finite. \
    Give it and its ancestors finite transforms with a scale above zero.";

/// Collects one node's problems. Each is logged the first time only.
#[derive(Default)]
pub struct Reporter {
    /// What has been reported.
    reported_topics: Vec<String>,
    /// The messages that have yet to be logged.
    pending: Vec<String>,
}

impl Reporter {
    /// Notes a problem: a sentence on the cause that starts in lower case, and one on the fix.
    #[cold]
    pub fn problem(&mut self, message: &str) {
        self.problem_with(message, || message.to_owned());
    }

    /// For messages that quote a value, which would otherwise be new every time.
    #[cold]
    pub fn problem_with(&mut self, topic: &str, message: impl FnOnce() -> String) {
        if !self.reported_topics.iter().any(|reported| reported == topic) {
            self.reported_topics.push(topic.to_owned());
            self.pending.push(message());
        }
    }

    /// The value to use for a property. The property itself keeps what the user gave it.
    #[inline]
    pub fn number(
        &mut self,
        name: &str,
        value: f32,
        range: RangeInclusive<f32>,
        fallback: f32,
    ) -> f32 {
        if range.contains(&value) { value } else { self.out_of_range(name, value, range, fallback) }
    }

    #[cold]
    fn out_of_range(
        &mut self,
        name: &str,
        value: f32,
        range: RangeInclusive<f32>,
        fallback: f32,
    ) -> f32 {
        let (low, high) = range.into_inner();
        let used = if value.is_finite() { value.clamp(low, high) } else { fallback };
        self.problem_with(name, || {
            format!("`{name}` is {value}, so {used} is used. Set it between {low} and {high}.")
        });
        used
    }

    /// Whether a method's arguments can be used.
    pub fn finite(&mut self, method: &str, is_finite: bool) -> bool {
        if !is_finite {
            self.problem(&format!(
                "`{method}` was given NaN or infinity, and did nothing. Pass finite values."
            ));
        }
        is_finite
    }

    /// Drops what is new. In the editor, the scene dock shows what is wrong with a set-up.
    pub fn discard(&mut self) {
        self.pending.clear();
    }

    /// Whether there is anything to log.
    #[inline]
    pub fn has_news(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Logs what is new.
    #[inline]
    pub fn flush(&mut self, node: impl FnOnce() -> Gd<Node>) {
        if !self.pending.is_empty() {
            let node = node();
            for message in self.pending.drain(..) {
                log(&node, &message);
            }
        }
    }
}

/// Logs a problem every time, for calls whose failure is an event in itself.
pub fn log(node: &Gd<Node>, message: &str) {
    let name = if node.is_inside_tree() {
        node.get_path().to_string()
    } else {
        node.get_name().to_string()
    };
    log_named(&node.get_class().to_string(), &name, message);
}

/// The same for a node or a resource.
pub fn log_for(object: &Gd<Object>, message: &str) {
    match object.clone().try_cast::<Node>() {
        Ok(node) => log(&node, message),
        Err(_) => log_named(
            &object.get_class().to_string(),
            &object.get("resource_path").to_string(),
            message,
        ),
    }
}

/// Every message ends up here, on one line. `name` may be empty.
pub fn log_named(class: &str, name: &str, message: &str) {
    let name = if name.is_empty() { String::new() } else { format!(" \"{name}\"") };
    godot_error!("{}", format!("{class}{name}: {message}").replace('\n', "\\n"));
}

/// The same problems as sentences for the scene dock.
pub fn warnings(problems: impl IntoIterator<Item = String>) -> PackedStringArray {
    let sentence = |problem: String| {
        let mut letters = problem.chars();
        let capital = letters.next().into_iter().flat_map(char::to_uppercase);
        GString::from(&capital.chain(letters).collect::<String>())
    };
    problems.into_iter().map(sentence).collect()
}

/// Logs what is new in a node's `reporter` field.
macro_rules! flush {
    ($node:expr) => {{
        if $node.reporter.has_news() {
            let mut reporter = std::mem::take(&mut $node.reporter);
            reporter.flush(|| $node.base().clone().upcast());
            $node.reporter = reporter;
        }
    }};
}
pub(crate) use flush;
