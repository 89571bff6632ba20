//! Ticks every agent in the tree from one callback.
//!
//! A notification to each node would cost more than its planning does, and would hold a borrow on
//! the node while its actions run.

use super::runner::{self, RunnerCell};
use crate::bridge::monitors::Stage;
use godot::classes::Engine;
use godot::prelude::*;
use skitter_motion::base::prefetch::prefetch;
use std::cell::RefCell;
use std::sync::{Arc, Weak};

/// The singleton whose `tick` method calls [`tick`].
const SERVICE: &str = "SkitterPlanning";

thread_local! {
    /// Nodes enter the tree on the main thread. Those that have left are removed by [`prune`].
    static ROSTER: RefCell<Vec<Weak<RunnerCell>>> = const { RefCell::new(Vec::new()) };
}

/// Lists an agent that has entered the tree, unless it still is listed.
pub fn join(cell: &Arc<RunnerCell>) {
    let was_listed = std::mem::replace(&mut cell.lock().is_listed, true);
    if !was_listed {
        ROSTER.with_borrow_mut(|roster| roster.push(Arc::downgrade(cell)));
    }
}

/// Makes sure that the tree that an agent has entered ticks the roster.
pub fn attach(agent: &Node) {
    let engine = Engine::singleton();
    let Some(service) = engine.get_singleton(SERVICE) else { return };
    let mut tree = agent.get_tree();
    let tick = service.callable("tick");
    if !engine.is_editor_hint() && !tree.is_connected("physics_frame", &tick) {
        let tick = tick.bind(vslice![tree.get_root()]);
        tree.connect("physics_frame", &tick);
    }
}

/// Ticks the agents. Those that join during a tick wait for the next.
pub fn tick(delta: f64) {
    let _timer = Stage::Planning.time();
    let cell_at = |index: usize| ROSTER.with_borrow(|roster| roster.get(index)?.upgrade());
    let mut next = cell_at(0);
    let mut has_gaps = false;
    for index in 0..ROSTER.with_borrow(Vec::len) {
        let cell = next;
        next = cell_at(index + 1);
        if let Some(next) = next.as_deref() {
            prefetch(next);
        }
        match cell.as_ref().map(|cell| cell.lock()).filter(|runner| runner.is_in_tree) {
            Some(runner) if runner.is_automatic && runner.can_process => {
                runner::tick(runner, delta)
            }
            Some(_) => {}
            None => has_gaps = true,
        }
    }
    if has_gaps {
        prune();
    }
}

/// The agents that are in the tree, in the order in which they entered it.
pub fn nodes() -> Vec<Gd<Node>> {
    ROSTER.with_borrow(|roster| {
        let node = |cell: Arc<RunnerCell>| {
            let runner = cell.lock();
            runner.node.clone().filter(|_| runner.is_in_tree)
        };
        roster.iter().filter_map(Weak::upgrade).filter_map(node).collect()
    })
}

/// Removes the agents that have been freed or have left the tree.
pub fn prune() {
    let stays = |cell: Arc<RunnerCell>| {
        let mut runner = cell.lock();
        runner.is_listed = runner.is_in_tree;
        runner.is_listed
    };
    ROSTER.with_borrow_mut(|roster| roster.retain(|cell| cell.upgrade().is_some_and(stays)));
}
