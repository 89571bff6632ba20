//! Stands in for gdext's `godot-cell`, through `[patch]` in the workspace's manifest.
//!
//! With threads enabled, gdext guards each object with a cell that lets threads wait for each
//! other, at two system calls for every callback. This is its other cell, from an older release,
//! which keeps its counts under a mutex and so still rules out two borrows that clash.
//!
//! What is given up is the waiting. If two threads use one object at once and either changes it,
//! the second call panics, logs an error and does nothing. Godot forbids that for nodes in the
//! tree, but not for resources: do not edit a `GaitPattern`, an `HTNDomain` or an `HTNTask` on one
//! thread while another uses it. Fixes that gdext makes to its own cell do not reach this one.

pub use upstream::{panicking, panicking as blocking};
