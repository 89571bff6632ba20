//! The sizes beyond which a file, a domain or a search is refused with an [`Error`](crate::Error).

/// Bytes in a JSON file or a snapshot.
pub const MAX_BYTES: usize = 1 << 20;
/// Facts in a domain.
pub const MAX_FACTS: usize = 1024;
/// Tasks written in a domain.
pub const MAX_TASKS: usize = 4096;
/// Tasks written inside one another.
pub const MAX_NESTING: usize = 32;
/// Entries in one list: subtasks, conditions, effects, arguments or a fact's choices.
pub const MAX_LIST: usize = 256;
/// Bytes in a name, a condition or an effect.
pub const MAX_TEXT: usize = 256;
/// Slots that one agent has filled at a time.
pub const MAX_SLOTS: usize = 64;
/// Tasks inside one another while planning, through references and slots.
pub const MAX_DEPTH: usize = 128;
/// Actions in a plan. Its choices, and its compound tasks with executing conditions, each have the
/// same limit.
pub const MAX_PLAN: usize = 256;
/// Tasks, conditions and effects that one search looks at.
pub const MAX_WORK: usize = 20_000;
