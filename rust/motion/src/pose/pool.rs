//! Poses that are needed only for a moment. All creatures on a thread use the same few, which are
//! therefore in the cache.

use super::skeleton_pose::Pose;
use crate::rig::Skeleton;
use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

thread_local! {
    #[allow(clippy::vec_box)]
    static SPARE: RefCell<Vec<Box<Pose>>> = const { RefCell::new(Vec::new()) };
}

/// A pose that goes back to its thread's pool when it is dropped.
pub struct PooledPose(Option<Box<Pose>>);

impl PooledPose {
    /// A skeleton at rest. It allocates only if the pool has no pose that is as large.
    #[inline]
    pub fn new(skeleton: &Arc<Skeleton>) -> Self {
        let mut pose =
            SPARE.with_borrow_mut(Vec::pop).unwrap_or_else(|| Box::new(Pose::new(skeleton)));
        pose.reset_for(skeleton);
        Self(Some(pose))
    }

    /// A copy of every bone of another pose, which no longer depends on that one's source.
    pub fn copy_of(other: &Pose) -> Self {
        let mut copy = Self::new(other.skeleton());
        copy.copy_bones(other);
        copy
    }
}

impl Drop for PooledPose {
    #[inline]
    fn drop(&mut self) {
        let Some(mut pose) = self.0.take() else { return };
        pose.forget_source();
        // A thread that is ending has no pool any more.
        _ = SPARE.try_with(|spare| spare.borrow_mut().push(pose));
    }
}

impl Deref for PooledPose {
    type Target = Pose;

    #[inline]
    fn deref(&self) -> &Pose {
        self.0.as_ref().expect("it is taken only as it is dropped")
    }
}

impl DerefMut for PooledPose {
    #[inline]
    fn deref_mut(&mut self) -> &mut Pose {
        self.0.as_mut().expect("it is taken only as it is dropped")
    }
}
