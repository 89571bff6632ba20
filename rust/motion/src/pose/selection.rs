//! The bones that one solver reads or moves.

use crate::rig::Skeleton;

/// The most bones in one selection.
pub const MAX_SELECTED: usize = 255;
const UNSELECTED: u8 = u8::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub bone: u32,
    /// The bone that the engine moves it with.
    pub parent: Option<u32>,
    /// The slot of the nearest selected bone that carries it.
    pub above: Option<u8>,
    /// The slot after the last one that it carries.
    pub end: u8,
    pub is_loose: bool,
}

/// Each has a slot, in depth-first order, so that a bone and those below it are one run of slots.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub(super) entries: Vec<Entry>,
    /// Each bone's slot.
    slots: Vec<u8>,
}

impl Selection {
    /// These bones, and the loose ones that they carry. `None` if that is over [`MAX_SELECTED`].
    pub fn new(skeleton: &Skeleton, bones: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mut is_wanted = vec![false; skeleton.len()];
        bones.into_iter().for_each(|bone| is_wanted[bone] = true);
        let mut selection = Self { entries: Vec::new(), slots: vec![UNSELECTED; skeleton.len()] };
        for &bone in skeleton.order() {
            let is_loose = skeleton.is_loose(bone);
            if !is_wanted[bone] && !is_loose {
                continue;
            }
            let above = skeleton.ancestry(bone).skip(1).find_map(|above| selection.slot(above));
            if !is_wanted[bone] && above.is_none() {
                continue;
            }
            let slot = u8::try_from(selection.entries.len()).ok().filter(|&it| it != UNSELECTED)?;
            selection.slots[bone] = slot;
            selection.entries.push(Entry {
                bone: bone as u32,
                parent: skeleton.parent(bone).map(|parent| parent as u32),
                above: above.map(|slot| slot as u8),
                end: slot + 1,
                is_loose,
            });
            let mut next = above;
            while let Some(carrier) = next.map(|slot| &mut selection.entries[slot]) {
                (carrier.end, next) = (slot + 1, carrier.above.map(usize::from));
            }
        }
        Some(selection)
    }

    #[inline]
    pub fn slot(&self, bone: usize) -> Option<usize> {
        self.slots.get(bone).filter(|&&slot| slot != UNSELECTED).map(|&slot| slot.into())
    }

    /// The bone in each slot.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.entries.iter().map(|entry| entry.bone as usize)
    }

    /// Starts loading it into the cache.
    #[inline]
    pub fn prefetch(&self) {
        crate::base::prefetch::prefetch(self.entries.as_slice());
        crate::base::prefetch::prefetch(self.slots.as_slice());
    }
}
