//! Ticks every agent in the tree from one callback.
//!
//! A notification to each node would cost more than its planning does, and would hold a borrow on
//! the node while its actions run.

use super::brain::{self, BrainCell};
use crate::bridge::monitors::Stage;
use godot::prelude::*;
use skitter_motion::prefetch::prefetch;
use std::cell::RefCell;
use std::sync::{Arc, Weak};

thread_local! {
    /// Nodes enter the tree on the main thread. Those that have left are weeded out by [`weed`].
    static ROSTER: RefCell<Vec<Weak<BrainCell>>> = const { RefCell::new(Vec::new()) };
}

pub fn join(cell: &Arc<BrainCell>) {
    if !std::mem::replace(&mut cell.lock().is_listed, true) {
        ROSTER.with_borrow_mut(|roster| roster.push(Arc::downgrade(cell)));
    }
}

/// Agents that join during a tick wait for the next.
pub fn tick(delta: f64) {
    let _timer = Stage::Planning.time();
    let at = |place: usize| ROSTER.with_borrow(|roster| roster.get(place)?.upgrade());
    let (mut next, mut has_gaps) = (at(0), false);
    for place in 0..ROSTER.with_borrow(Vec::len) {
        let cell = std::mem::replace(&mut next, at(place + 1));
        next.as_deref().inspect(|next| prefetch(*next));
        match cell.as_ref().map(|cell| cell.lock()).filter(|brain| brain.is_in_tree) {
            Some(brain) if brain.is_automatic && brain.can_process => brain::tick(brain, delta),
            Some(_) => {}
            None => has_gaps = true,
        }
    }
    if has_gaps {
        weed();
    }
}

/// The agents that are in the tree, in the order in which they entered it.
pub fn nodes() -> Vec<Gd<Node>> {
    ROSTER.with_borrow(|roster| {
        let node = |cell: Arc<BrainCell>| {
            let brain = cell.lock();
            brain.node.clone().filter(|_| brain.is_in_tree)
        };
        roster.iter().filter_map(Weak::upgrade).filter_map(node).collect()
    })
}

pub fn weed() {
    let stays = |cell: Arc<BrainCell>| {
        let mut brain = cell.lock();
        brain.is_listed = brain.is_in_tree;
        brain.is_listed
    };
    ROSTER.with_borrow_mut(|roster| roster.retain(|cell| cell.upgrade().is_some_and(stays)));
}
