//! Tells a domain that it, or one of the tasks that it was compiled from, has been edited.

use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

static EDIT_COUNT: AtomicU64 = AtomicU64::new(1);

/// Changes whenever any domain falls out of date, so that an agent's usual check is one load.
pub fn edit_count() -> u64 {
    EDIT_COUNT.load(Ordering::Relaxed)
}

/// Whether one domain has been edited since it was compiled.
#[derive(Default)]
pub struct StaleFlag(AtomicBool);

impl StaleFlag {
    /// Notes an edit.
    pub fn mark(&self) {
        self.0.store(true, Ordering::Relaxed);
        EDIT_COUNT.fetch_add(1, Ordering::Relaxed);
    }

    /// Clears the flag, and returns whether it was set.
    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

/// The domains that have read a task since it was last edited.
#[derive(Default)]
pub struct Dependents(Mutex<Vec<Weak<StaleFlag>>>);

impl Dependents {
    /// Notes that a domain has read the task.
    pub fn add(&self, domain: &Arc<StaleFlag>) {
        let mut dependents = self.0.lock();
        let domain = Arc::downgrade(domain);
        dependents.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&domain));
        dependents.push(domain);
    }

    /// Marks them all, and forgets them until they read the task again.
    pub fn mark_stale(&self) {
        let mut dependents = self.0.lock();
        for dependent in dependents.drain(..) {
            if let Some(flag) = dependent.upgrade() {
                flag.mark();
            }
        }
    }
}
