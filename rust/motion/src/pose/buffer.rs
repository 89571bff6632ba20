//! Bones as they were found, and how each has been moved since.
//!
//! Moves are kept in the buffer's one space, and not in each bone's own. So no solver needs to know
//! which way a bone's axes point, or whether it is scaled or mirrored.

use super::{MAX_SELECTED, Selection};
use crate::Bones;
use crate::Pose;
use crate::base::math::renormalize;
use crate::rig::Skeleton;
use arrayvec::ArrayVec;
use glam::{Quat, Vec3, Vec3A};

/// A bone as it was found, in a clip or at rest.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    rotation: Quat,
    position: Vec3A,
    /// Its parent's orientation.
    frame: Quat,
}

impl Start {
    /// The rest pose of a selection, to be loaded any number of times.
    pub fn at_rest(skeleton: &Skeleton, selection: &Selection) -> Vec<Self> {
        let start = |bone: usize| Self {
            rotation: skeleton.rest(bone).rotation,
            position: skeleton.at(bone).into(),
            frame: skeleton.parent(bone).map_or(Quat::IDENTITY, |it| skeleton.rest(it).rotation),
        };
        selection.bones().map(start).collect()
    }
}

#[derive(Clone, Copy)]
struct Slot {
    start: Start,
    /// Its turn since the start, and where it is now.
    turn: Quat,
    position: Vec3A,
    /// Whether it has been turned against its carrier, and whether it has been moved against it.
    is_turned: bool,
    is_placed: bool,
}

/// What is to be written to one bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoneChange {
    pub bone: u32,
    /// Times the bone's local rotation at the start, this is its new local rotation. For a bone
    /// with a `position`, that product is still in the buffer's space and not yet in its parent's.
    pub rotation: Quat,
    /// In the buffer's space, for a bone that does not go where its parent takes it.
    pub position: Option<Vec3>,
}

impl BoneChange {
    /// Part of the way to `other`, which must be for the same bone.
    #[inline]
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        let position = self.position.zip(other.position).map(|(from, to)| from.lerp(to, share));
        Self { bone: self.bone, rotation: self.rotation.lerp(other.rotation, share), position }
    }
}

/// The pose of a selection of bones. It lives on the stack, for one solve.
pub struct PoseBuffer<'a> {
    selection: &'a Selection,
    slots: ArrayVec<Slot, MAX_SELECTED>,
}

impl<'a> PoseBuffer<'a> {
    /// Call [`Self::load`] or [`Self::read`] next.
    #[inline]
    pub fn new(selection: &'a Selection) -> Self {
        Self { selection, slots: ArrayVec::new() }
    }

    #[inline]
    pub fn load(&mut self, starts: &[Start]) {
        self.slots.clear();
        starts.iter().for_each(|&start| self.push(start));
    }

    /// Asks for each selected bone once, and for the parents of the topmost. `None` if any is.
    #[inline]
    pub fn read(&mut self, mut pose_of: impl FnMut(usize) -> Option<Pose>) -> Option<()> {
        self.slots.clear();
        for entry in &self.selection.entries {
            let Pose { rotation, position } = pose_of(entry.bone as usize)?;
            let frame = match entry.parent.map(|parent| parent as usize) {
                None => Quat::IDENTITY,
                Some(parent) => match self.selection.slot(parent).and_then(|it| self.slots.get(it))
                {
                    Some(known) => known.start.rotation,
                    None => pose_of(parent)?.rotation,
                },
            };
            self.push(Start { rotation, position: position.into(), frame });
        }
        Some(())
    }

    #[inline]
    fn push(&mut self, start: Start) {
        let (turn, position) = (Quat::IDENTITY, start.position);
        self.slots.push(Slot { start, turn, position, is_turned: false, is_placed: false });
    }

    /// Gives a bone a turn from the start, whatever its carrier's is, and puts it where that takes
    /// it. Those below stay as they are, so bones must be set from the top down.
    #[inline]
    pub fn set(&mut self, bone: usize, turn: Quat) {
        let Some(slot) = self.selection.slot(bone) else { return };
        self.follow(slot);
        (self.slots[slot].turn, self.slots[slot].is_turned) = (turn, true);
    }

    /// Has a bone written even if it has not been turned.
    #[inline]
    pub fn keep(&mut self, bone: usize) {
        self.selection.slot(bone).into_iter().for_each(|slot| self.slots[slot].is_turned = true);
    }

    /// Puts a bone at a position that its carrier would not take it to.
    #[inline]
    pub fn place(&mut self, bone: usize, turn: Quat, position: Vec3) {
        let Some(slot) = self.selection.slot(bone).map(|slot| &mut self.slots[slot]) else {
            return;
        };
        (slot.turn, slot.position, slot.is_placed) = (turn, position.into(), true);
    }

    /// Notes where something else has put a bone, which is then not written.
    #[inline]
    pub fn assume(&mut self, bone: usize, pose: Pose) {
        let Some(slot) = self.selection.slot(bone).map(|slot| &mut self.slots[slot]) else {
            return;
        };
        (slot.turn, slot.position) =
            (pose.rotation * slot.start.rotation.conjugate(), pose.position.into());
    }

    /// Has the bones below `bone` go where their carriers take them. Those that were set keep their turns.
    #[inline]
    pub fn settle_below(&mut self, bone: usize) {
        let Some(top) = self.selection.slot(bone) else { return };
        (top + 1..self.selection.entries[top].end.into()).for_each(|slot| self.follow(slot));
    }

    #[inline]
    fn follow(&mut self, slot: usize) {
        let Some(above) = self.selection.entries[slot].above else { return };
        let Slot { turn, position, start, .. } = self.slots[usize::from(above)];
        let slot = &mut self.slots[slot];
        slot.position = position + turn * (slot.start.position - start.position);
        if !slot.is_turned {
            slot.turn = turn;
        }
    }

    /// Moves every bone alike.
    #[inline]
    pub fn move_all(&mut self, by: &Pose) {
        for slot in &mut self.slots {
            slot.turn = by.rotation * slot.turn;
            slot.position = by.rotation * slot.position + Vec3A::from(by.position);
        }
    }

    /// The rotation that a bone started with against its parent, if neither is scaled unevenly.
    #[inline]
    pub fn local_rotation(&self, bone: usize) -> Quat {
        self.selection.slot(bone).map_or(Quat::IDENTITY, |slot| {
            let Start { rotation, frame, .. } = self.slots[slot].start;
            frame.conjugate() * rotation
        })
    }

    /// What takes a bone's skin from where it started to where it is.
    #[inline]
    pub fn movement(&self, bone: usize) -> Pose {
        self.selection.slot(bone).map_or(Pose::IDENTITY, |slot| {
            let Slot { turn, position, start, .. } = self.slots[slot];
            Pose { rotation: turn, position: (position - turn * start.position).into() }
        })
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        let sum = |sum: Vec3A, slot: &Slot| sum + slot.position + slot.turn.w;
        self.slots.iter().fold(Vec3A::ZERO, sum).is_finite()
    }

    /// The bones that have to be written, parents first.
    #[inline]
    pub fn changes(&self) -> impl Iterator<Item = BoneChange> {
        self.selection.entries.iter().zip(&self.slots).filter_map(|(entry, slot)| {
            let (bone, frame) = (entry.bone, slot.start.frame);
            if slot.is_placed || entry.is_loose {
                return Some(BoneChange {
                    bone,
                    rotation: slot.turn * frame,
                    position: Some(slot.position.into()),
                });
            }
            slot.is_turned.then(|| {
                let above =
                    entry.above.map_or(Quat::IDENTITY, |it| self.slots[usize::from(it)].turn);
                let rotation = renormalize((above * frame).conjugate() * (slot.turn * frame));
                BoneChange { bone, rotation, position: None }
            })
        })
    }
}

impl Bones for PoseBuffer<'_> {
    #[inline]
    fn pose(&self, bone: usize) -> Pose {
        self.selection.slot(bone).map_or(Pose::IDENTITY, |slot| {
            let Slot { turn, position, start, .. } = &self.slots[slot];
            Pose { rotation: *turn * start.rotation, position: (*position).into() }
        })
    }

    #[inline]
    fn turn(&mut self, bone: usize, by: Quat) {
        let Some(top) = self.selection.slot(bone).filter(|_| by.is_finite()) else { return };
        let pivot = self.slots[top].position;
        self.slots[top].is_turned = true;
        for slot in &mut self.slots[top..self.selection.entries[top].end.into()] {
            slot.turn = by * slot.turn;
            slot.position = pivot + by * (slot.position - pivot);
        }
    }

    fn shift(&mut self, bone: usize, by: Vec3) {
        let Some(top) = self.selection.slot(bone) else { return };
        self.slots[top].is_placed = true;
        for slot in &mut self.slots[top..self.selection.entries[top].end.into()] {
            slot.position += Vec3A::from(by);
        }
    }
}
