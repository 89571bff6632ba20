//! Tells a domain that it, or one of the tasks that it was compiled from, has been edited.

use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

static EDITS: AtomicU64 = AtomicU64::new(1);

/// Changes whenever any domain falls out of date, so that an agent's usual check is one load.
pub fn edits() -> u64 {
    EDITS.load(Ordering::Relaxed)
}

/// Whether one domain has been edited since it was compiled.
#[derive(Default)]
pub struct Stale(AtomicBool);

impl Stale {
    pub fn mark(&self) {
        self.0.store(true, Ordering::Relaxed);
        EDITS.fetch_add(1, Ordering::Relaxed);
    }

    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

/// The domains that have read a task since it was last edited.
#[derive(Default)]
pub struct Readers(Mutex<Vec<Weak<Stale>>>);

impl Readers {
    pub fn add(&self, domain: &Arc<Stale>) {
        let (mut readers, domain) = (self.0.lock(), Arc::downgrade(domain));
        readers.retain(|reader| reader.strong_count() > 0 && !reader.ptr_eq(&domain));
        readers.push(domain);
    }

    pub fn mark(&self) {
        self.0.lock().drain(..).filter_map(|reader| reader.upgrade()).for_each(|it| it.mark());
    }
}
