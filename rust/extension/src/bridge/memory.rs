//! A small cache, for what is slow to make and the same for every instance of a model.

use parking_lot::Mutex;
use std::sync::Arc;

/// The most values that one keeps.
const CAPACITY: usize = 48;

/// The most recently used is first.
pub struct Memory<Key, Value>(Mutex<Vec<(Key, Arc<Value>)>>);

impl<Key: PartialEq, Value> Memory<Key, Value> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// It is not locked while `make` runs.
    pub fn get_or_make(&self, key: Key, make: impl FnOnce(&Key) -> Value) -> Arc<Value> {
        let mut entries = self.0.lock();
        if let Some(index) = entries.iter().position(|(known, _)| *known == key) {
            entries[..=index].rotate_right(1);
            return entries[0].1.clone();
        }
        drop(entries);
        let value = Arc::new(make(&key));
        let mut entries = self.0.lock();
        entries.truncate(CAPACITY - 1);
        entries.insert(0, (key, value.clone()));
        value
    }
}
