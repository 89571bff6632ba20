//! The version of the JSON format.

/// The format that is written, and the latest that is read.
pub(super) const VERSION: i64 = 1;
