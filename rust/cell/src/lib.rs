//! Stands in for gdext's `godot-cell`, through `[patch]` in the workspace's manifest.
//!
//! With threads enabled, gdext guards each node with a cell that lets threads wait for each other,
//! at two system calls for every callback. Its other cell is as safe across threads, and reports an
//! error where that one would wait. Godot already forbids two threads to use one node at once.

pub use upstream::panicking;
pub use upstream::panicking as blocking;
