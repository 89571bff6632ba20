//! Reads a controller's `GaitPattern`s, and notices when they change.

use crate::bridge::list::List;
use crate::creature::cell::Shared;
use crate::creature::gait_pattern::GaitPattern;
use godot::prelude::*;
use skitter_motion::gait::Pattern;

pub(super) type Patterns = List<Option<Gd<GaitPattern>>>;

/// A resource, its count of changes, and what the count stood at.
type Slot = Option<(InstanceId, Shared<u32>, u32)>;

/// The list as it was last read.
#[derive(Default)]
pub(super) struct Seen(Option<Vec<Slot>>);

impl Seen {
    /// Whether the list has changed since this was last asked.
    pub fn take_change(&mut self, patterns: &Patterns) -> bool {
        let is_current = self.0.as_ref().is_some_and(|seen| {
            seen.len() == patterns.0.len()
                && seen.iter().zip(patterns.entries()).all(|(seen, pattern)| {
                    let unchanged = seen.as_ref().filter(|seen| *seen.1.lock() == seen.2);
                    pattern.flatten().map(|pattern| pattern.instance_id())
                        == unchanged.map(|seen| seen.0)
                })
        });
        if !is_current {
            let see = |resource: Gd<GaitPattern>| {
                let counter = resource.bind().revision.clone();
                let revision = *counter.lock();
                (resource.instance_id(), counter, revision)
            };
            self.0 = Some(patterns.entries().map(|slot| slot.flatten().map(see)).collect());
        }
        !is_current
    }

    /// Whether there were none. Then only the list itself can change.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_some_and(Vec::is_empty)
    }
}

/// The gaits, and what is wrong with them for this many legs.
pub(super) fn fitted(patterns: &Patterns, legs: usize) -> (Vec<Pattern>, Vec<String>) {
    let (mut fitted, mut problems) = (Vec::new(), Vec::new());
    for (index, slot) in patterns.entries().enumerate() {
        match slot {
            None => {
                problems.push(format!("pattern {index} is not a GaitPattern. Replace it with one."))
            }
            Some(None) => {}
            Some(Some(resource)) => {
                fitted.push(resource.bind().pattern());
                problems.extend(
                    resource
                        .bind()
                        .problem(legs)
                        .map(|problem| format!("pattern {index} {problem}")),
                );
            }
        }
    }
    (fitted, problems)
}
