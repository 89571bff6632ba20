//! Reads a controller's `GaitPattern`s, and notices when they change.

use crate::bridge::list::List;
use crate::creature::gait_pattern::GaitPattern;
use crate::creature::state::Shared;
use godot::prelude::*;
use skitter_motion::locomote::gait::Pattern;

type PatternList = List<Option<Gd<GaitPattern>>>;

/// A resource as it was last read.
struct SeenPattern {
    id: InstanceId,
    /// Its count of changes.
    revision: Shared<u32>,
    /// What that count then stood at.
    seen_revision: u32,
}

impl SeenPattern {
    fn of(resource: Gd<GaitPattern>) -> Self {
        let revision = resource.bind().revision.clone();
        let seen_revision = *revision.lock();
        Self { id: resource.instance_id(), revision, seen_revision }
    }

    /// The resource's id, unless it has changed since.
    fn id_if_unchanged(&self) -> Option<InstanceId> {
        (*self.revision.lock() == self.seen_revision).then_some(self.id)
    }
}

/// Notices changes to the list of patterns, and to the resources in it.
#[derive(Default)]
pub(super) struct PatternWatch {
    /// One for each entry of the list. `None` until that has been read.
    seen: Option<Vec<Option<SeenPattern>>>,
}

impl PatternWatch {
    /// Whether there has been a change since this was last asked.
    pub fn take_change(&mut self, patterns: &PatternList) -> bool {
        if self.is_current(patterns) {
            return false;
        }
        let entries = patterns.entries().map(|entry| entry.flatten().map(SeenPattern::of));
        self.seen = Some(entries.collect());
        true
    }

    /// Whether the list was empty. Then only the list itself can change.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.seen.as_ref().is_some_and(Vec::is_empty)
    }

    fn is_current(&self, patterns: &PatternList) -> bool {
        let Some(seen) = &self.seen else { return false };
        seen.len() == patterns.0.len()
            && seen.iter().zip(patterns.entries()).all(|(seen, entry)| {
                let seen_id = seen.as_ref().and_then(SeenPattern::id_if_unchanged);
                entry.flatten().map(|resource| resource.instance_id()) == seen_id
            })
    }
}

/// The patterns as the core has them, and what is wrong with them for this many legs.
pub(super) fn read(list: &PatternList, leg_count: usize) -> (Vec<Pattern>, Vec<String>) {
    let mut patterns = Vec::new();
    let mut problems = Vec::new();
    for (index, entry) in list.entries().enumerate() {
        match entry {
            None => {
                problems.push(format!("pattern {index} is not a GaitPattern. Replace it with one."))
            }
            Some(None) => {}
            Some(Some(resource)) => {
                patterns.push(resource.bind().pattern());
                if let Some(problem) = resource.bind().problem(leg_count) {
                    problems.push(format!("pattern {index} {problem}"));
                }
            }
        }
    }
    (patterns, problems)
}
