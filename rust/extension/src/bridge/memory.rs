//! A small cache, for what is slow to make and the same for every instance of a model.

use parking_lot::Mutex;
use std::sync::Arc;

/// The capacity of one that has a value or two for each kind of model.
pub const MODEL_CAPACITY: usize = 48;

pub struct Memory<Key, Value> {
    /// The most recently used is first.
    entries: Mutex<Vec<(Key, Arc<Value>)>>,
    /// The most values that it keeps.
    capacity: usize,
}

impl<Key: PartialEq, Value> Memory<Key, Value> {
    pub const fn new(capacity: usize) -> Self {
        Self { entries: Mutex::new(Vec::new()), capacity }
    }

    /// It is not locked while `make` runs.
    pub fn get_or_make(&self, key: Key, make: impl FnOnce(&Key) -> Value) -> Arc<Value> {
        let mut entries = self.entries.lock();
        if let Some(index) = entries.iter().position(|(known, _)| *known == key) {
            entries[..=index].rotate_right(1);
            return entries[0].1.clone();
        }
        drop(entries);
        let value = Arc::new(make(&key));
        let mut entries = self.entries.lock();
        entries.truncate(self.capacity - 1);
        entries.insert(0, (key, value.clone()));
        value
    }

    /// Forgets them all, and frees their memory.
    pub fn clear(&self) {
        *self.entries.lock() = Vec::new();
    }
}
