//! What goes wrong, in words for the domain's author.

/// The most characters of the author's text that a message quotes.
const MAX_QUOTED_CHARS: usize = 80;

/// A problem, with its place where it has one. It reads as the end of a sentence on the cause, and
/// one on the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", self.location())]
pub struct Error {
    message: String,
    pub(crate) line: Option<usize>,
    /// The names of the tasks that lead to the problem.
    pub(crate) trail: Vec<String>,
    /// The JSON keys and indices that lead to it, from which the line is found.
    pub(crate) pointer: Vec<String>,
}

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: None, trail: Vec::new(), pointer: Vec::new() }
    }

    /// The line of the JSON that it is on, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Puts a JSON key or index in front of its pointer. Callers add theirs as the error is returned.
    pub(crate) fn under(mut self, key: impl ToString) -> Self {
        self.pointer.insert(0, key.to_string());
        self
    }

    /// Puts a task's name in front of its trail.
    pub(crate) fn in_task(mut self, name: &str) -> Self {
        self.trail.insert(0, shortened(name));
        self
    }

    /// What comes before the message: its line and its tasks, if it has any.
    fn location(&self) -> String {
        let line = self.line.map(|line| format!("line {line}"));
        let trail = match self.trail.as_slice() {
            [] => None,
            [first, _, _, .., a, b, c] => Some(format!("in {first} > … > {a} > {b} > {c}")),
            trail => Some(format!("in {}", trail.join(" > "))),
        };
        let parts: Vec<_> = line.into_iter().chain(trail).collect();
        if parts.is_empty() { String::new() } else { parts.join(", ") + ": " }
    }
}

/// Text that is safe to quote, however long it was.
pub(crate) fn shortened(text: &str) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = letters.by_ref().take(MAX_QUOTED_CHARS).collect();
    if letters.next().is_some() { start + "…" } else { start }
}

/// A sentence that offers the nearest of `known`, or else `otherwise`.
pub(crate) fn suggest<'a>(
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    let word = shortened(word).to_lowercase();
    let distance = |name: &str| strsim::osa_distance(&word, &shortened(name).to_lowercase());
    let nearest = known.into_iter().map(|name| (distance(name), name)).min();
    // About one typing mistake is allowed in every four letters.
    let max_distance = (word.chars().count() + 2) / 4;
    match nearest.filter(|(distance, _)| *distance <= max_distance) {
        Some((_, name)) => format!("Did you mean `{name}`?"),
        None => otherwise.to_owned(),
    }
}
