//! Reading a mesh back from the renderer is slow, so a model's instances share what is measured of it.

use super::meshes::MeshIdentity;
use glam::{Affine3A, Vec3};
use godot::obj::InstanceId;
use parking_lot::Mutex;
use skitter_motion::tracks::{Deck, Mount, Wheel};
use std::collections::VecDeque;

/// The results of the latest measurements, newest first.
pub(super) struct Cache<Key, Value> {
    entries: Mutex<VecDeque<(Key, Value)>>,
    capacity: usize,
}

impl<Key: PartialEq, Value: Clone> Cache<Key, Value> {
    const fn new(capacity: usize) -> Self {
        Self { entries: Mutex::new(VecDeque::new()), capacity }
    }

    pub fn get_or_measure(&self, key: Key, measure: impl FnOnce() -> Value) -> Value {
        if let Some((_, known)) = self.entries.lock().iter().find(|(known, _)| *known == key) {
            return known.clone();
        }
        let value = measure();
        let mut entries = self.entries.lock();
        entries.truncate(self.capacity - 1);
        entries.push_front((key, value.clone()));
        value
    }

    /// Forgets them, and frees their memory.
    pub fn clear(&self) {
        *self.entries.lock() = VecDeque::new();
    }
}

#[derive(PartialEq)]
pub(super) struct DeckKey {
    pub meshes: Vec<InstanceId>,
    pub mount: Mount,
}

#[derive(PartialEq)]
pub(super) struct WheelKey {
    pub meshes: Vec<MeshIdentity>,
    pub rest: Affine3A,
    pub axle: Option<Vec3>,
}

pub(super) static DECKS: Cache<DeckKey, Deck> = Cache::new(64);
pub(super) static WHEELS: Cache<WheelKey, Option<Wheel>> = Cache::new(512);

/// Frees the caches, before the library is unloaded.
pub fn shut_down() {
    DECKS.clear();
    WHEELS.clear();
}
