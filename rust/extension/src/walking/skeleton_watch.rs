//! Notices when a skeleton's bones change, so that what was measured from them is measured again.

use godot::classes::Skeleton3D;
use godot::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const SIGNALS: [&str; 2] = ["rest_updated", "bone_list_changed"];

pub struct SkeletonWatch {
    pub skeleton: Gd<Skeleton3D>,
    /// Renaming a bone changes the version and emits nothing.
    version: i64,
    /// The signals can fire in the middle of a modifier's own call, so they only set a flag.
    changed: Arc<AtomicBool>,
    listener: Callable,
}

impl SkeletonWatch {
    pub fn new(mut skeleton: Gd<Skeleton3D>) -> Self {
        let changed = Arc::new(AtomicBool::new(false));
        let flag = changed.clone();
        let listener = Callable::from_sync_fn("skitter_bones_changed", move |_| {
            flag.store(true, Ordering::Relaxed)
        });
        for signal in SIGNALS {
            skeleton.connect(signal, &listener);
        }
        Self { version: skeleton.get_version() as i64, skeleton, changed, listener }
    }

    /// Whether the bones have changed since this was last asked.
    #[inline]
    pub fn take_change(&mut self) -> bool {
        let version = self.skeleton.get_version() as i64;
        let renamed = std::mem::replace(&mut self.version, version) != version;
        (self.changed.load(Ordering::Relaxed) && self.changed.swap(false, Ordering::Relaxed))
            || renamed
    }
}

impl Drop for SkeletonWatch {
    fn drop(&mut self) {
        for signal in SIGNALS {
            if self.skeleton.is_instance_valid()
                && self.skeleton.is_connected(signal, &self.listener)
            {
                self.skeleton.disconnect(signal, &self.listener);
            }
        }
    }
}

/// Looks a bone up by the name in a property, or says what is wrong with that.
pub fn find_bone(skeleton: &Skeleton3D, property: &str, name: &GString) -> Result<i32, String> {
    match skeleton.find_bone(name) {
        -1 if name.is_empty() => Err(format!("`{property}` is empty. Choose a bone.")),
        -1 => Err(format!(
            "`{property}` is \"{name}\", which is not in the skeleton. Choose one of its bones."
        )),
        bone => Ok(bone),
    }
}

/// A bone and those above it, nearest first.
pub fn ancestry(skeleton: &Skeleton3D, bone: i32) -> impl Iterator<Item = i32> {
    std::iter::successors(Some(bone), |&bone| {
        Some(skeleton.get_bone_parent(bone)).filter(|&parent| parent >= 0)
    })
    .take(skeleton.get_bone_count() as usize)
}

/// What to say about a modifier that has no skeleton.
pub const NO_SKELETON: &str =
    "its parent is not a Skeleton3D. Make it a child of the skeleton that it should pose.";
