//! Reads Godot's log. A panic or a script error leaves the exit code at 0, so the log is the verdict.
//!
//! `tests/run.gd` prints `@begin NAME` and `@end` around each test, and within them `@fail WHY`,
//! `@skip WHY` and `@expect TEXT`, which excuses exactly one message. After
//! `@provoked`, a test judges our own messages itself. The log ends with `@done`.

/// The result of one test. It has passed if it has no failures.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub name: String,
    pub failures: Vec<String>,
    pub skipped: Option<String>,
}

/// Jolt says this when a busy machine starves its worker threads. It waits, and loses nothing.
const STARVED_WORKERS: &str = "Jolt Physics job system exceeded the maximum number of jobs";
/// OpenGL warns of this on a virtual display, whatever mode is asked for.
const NO_VSYNC: &str = "Could not set V-Sync mode";

/// How much of the end of the log is shown when Godot does not finish.
const QUOTED_LINES: usize = 25;

fn is_complaint(line: &str) -> bool {
    !line.contains(STARVED_WORKERS)
        && !line.contains(NO_VSYNC)
        && ["ERROR:", "WARNING:", "leaked", "Leaked", "panicked"]
            .iter()
            .any(|word| line.contains(word))
}

/// Whether the log has no error, warning, leak or panic.
pub fn is_clean(log: &str) -> bool {
    !log.lines().any(is_complaint)
}

/// One outcome for each test, and one more if anything went wrong outside them.
pub fn outcomes(log: &str, exit_code: Option<i32>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let mut outside = Outcome { name: "start-up and exit".into(), ..Outcome::default() };
    let mut running: Option<Outcome> = None;
    let mut expected: Vec<&str> = Vec::new();
    let mut is_done = false;
    let mut is_provoked = false;
    let mut lines = log.lines().peekable();
    while let Some(line) = lines.next() {
        let current = running.as_mut().unwrap_or(&mut outside);
        match line.split_once(' ').unwrap_or((line, "")) {
            ("@begin", name) => running = Some(Outcome { name: name.into(), ..Outcome::default() }),
            ("@fail", why) => current.failures.push(why.into()),
            ("@skip", why) => current.skipped = Some(why.into()),
            ("@expect", text) => expected.push(text),
            ("@provoked", _) => is_provoked = true,
            ("@done", _) => is_done = true,
            ("@end", _) => {
                is_provoked = false;
                current
                    .failures
                    .extend(expected.drain(..).map(|text| format!("never logged: {text}")));
                outcomes.extend(running.take());
            }
            _ if is_complaint(line) => match expected.iter().position(|text| line.contains(text)) {
                Some(index) => drop(expected.remove(index)),
                None => {
                    let place = lines
                        .next_if(|next| next.trim_start().starts_with("at:"))
                        .unwrap_or_default();
                    if !(is_provoked && place.contains("skitter::bridge::report::")) {
                        current.failures.push(format!("unexpected {line} {}", place.trim()));
                    }
                }
            },
            _ => {}
        }
    }
    if !is_done || exit_code != Some(0) {
        let lines: Vec<_> = log.lines().collect();
        let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
        let current = running.as_mut().unwrap_or(&mut outside);
        current
            .failures
            .push(format!("Godot did not finish (exit code {exit_code:?}):\n{}", last.join("\n")));
    }
    outcomes.extend(running);
    if !outside.failures.is_empty() {
        outcomes.push(outside);
    }
    outcomes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provoked_test_excuses_our_messages_and_no_panic() {
        let ours = "ERROR: bad\n   at: skitter::bridge::report::log (report.rs:1)\n";
        let panic = "ERROR: [panic]\n   at: godot_core::private (private.rs:1)\n";
        let log = format!("@begin a\n@provoked\n{ours}{panic}@end\n@begin b\n{ours}@end\n@done\n");
        assert_eq!(failures(&log), [1, 1]);
    }

    fn failures(log: &str) -> Vec<usize> {
        outcomes(log, Some(0)).iter().map(|outcome| outcome.failures.len()).collect()
    }

    #[test]
    fn a_message_is_excused_once_and_only_in_its_own_test() {
        assert_eq!(failures("@begin a\n@expect bone\nERROR: no bone\n@end\n@done"), [0]);
        assert_eq!(
            failures("@begin a\n@expect bone\nERROR: no bone\nERROR: no bone\n@end\n@done"),
            [1]
        );
        assert_eq!(
            failures("@begin a\n@expect bone\n@end\n@begin b\nWARNING: no bone\n@end\n@done"),
            [1, 1]
        );
    }

    #[test]
    fn leaks_and_crashes_fail() {
        assert_eq!(
            failures("@begin a\n@end\n@done\nWARNING: ObjectDB instances leaked at exit"),
            [0, 1]
        );
        assert_eq!(failures("@begin a\n"), [1]);
        assert_eq!(outcomes("@begin a\n@end\n@done", None).len(), 2);
    }
}
