//! Reading a mesh back from the renderer is slow, so a model's instances share what is measured of it.

use super::meshes::MeshIdentity;
use crate::bridge::memory::Memory;
use glam::{Affine3A, Vec3};
use godot::obj::InstanceId;
use skitter_motion::tracks::{Deck, Mount, Wheel};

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

pub(super) static DECKS: Memory<DeckKey, Deck> = Memory::new(64);
pub(super) static WHEELS: Memory<WheelKey, Option<Wheel>> = Memory::new(512);

/// Frees the caches, before the library is unloaded.
pub fn shut_down() {
    DECKS.clear();
    WHEELS.clear();
}
