//! What all our modifiers on one `Skeleton3D` have in common: its rig and its stack.

use super::node_ref::{children_of, listeners_of};
use super::rigs::rig_for;
use super::stack::Stack;
use super::ticking::is_editor;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::{Overrides, Rig};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

/// Frames between looks for changes that nobody tells of.
const AUDIT_INTERVAL: u8 = 32;
const BONE_SIGNALS: [&str; 2] = ["rest_updated", "bone_list_changed"];
pub const POSE_SIGNAL: &str = "pose_updated";

/// A modifier whose properties override its skeleton's rig.
pub trait RigOverrider {
    /// Calls [`OverrideSlot::set`], unless it has since its properties last changed.
    fn publish_overrides(&mut self);
}

/// Hears the skeleton's signals, which can fire in the middle of a modifier's own call. A closure
/// would do, but gdext warns about those whenever the editor closes.
#[derive(GodotClass)]
#[class(no_init, tool, internal)]
struct SkitterBoneListener {
    shared: Weak<SharedSkeleton>,
}

#[godot_api]
impl SkitterBoneListener {
    #[func]
    fn notice_bones(&self) {
        if let Some(shared) = self.shared.upgrade() {
            shared.forget_rig();
        }
    }

    #[func]
    fn notice_children(&self) {
        if let Some(shared) = self.shared.upgrade() {
            shared.layout.set(shared.layout.get().wrapping_add(1));
            shared.is_touched.set(true);
        }
    }

    #[func]
    fn notice_pose(&self) {
        if let Some(shared) = self.shared.upgrade() {
            shared.is_touched.set(true);
        }
    }
}

pub struct SharedSkeleton {
    /// Counts changes to the rig, and to the skeleton's children.
    changes: Cell<u32>,
    layout: Cell<u32>,
    /// What `layout` was when the stack last listed its members.
    listed: Cell<Option<u32>>,
    /// Whether its bones, its rig or its children have changed since [`Self::start_listening`].
    is_touched: Cell<bool>,
    is_listening: Cell<bool>,
    /// Whether it has been offered for direct skin.
    pub is_offered: Cell<bool>,
    pub stack: RefCell<Stack>,
    skeleton: Gd<Skeleton3D>,
    /// The rig, and the skeleton's version when that was made.
    rig: RefCell<Option<(Arc<Rig>, i64)>>,
    /// Whether any modifier has needed more of the rig than the overrides give.
    is_analysed: Cell<bool>,
    overrides: RefCell<Vec<(InstanceId, Overrides)>>,
    /// Its connections end when it is dropped.
    listener: Gd<SkitterBoneListener>,
}

impl SharedSkeleton {
    /// It lasts as long as anything holds it.
    pub fn of(skeleton: &Gd<Skeleton3D>) -> Rc<Self> {
        let known = listeners_of(skeleton, BONE_SIGNALS[0]).iter().find_map(|listener| {
            listener.object()?.try_cast::<SkitterBoneListener>().ok()?.bind().shared.upgrade()
        });
        known
            .unwrap_or_else(|| Rc::new_cyclic(|shared| Self::new(skeleton.clone(), shared.clone())))
    }

    fn new(mut skeleton: Gd<Skeleton3D>, shared: Weak<Self>) -> Self {
        let listener = Gd::from_object(SkitterBoneListener { shared });
        for signal in BONE_SIGNALS {
            skeleton.connect(signal, &listener.callable("notice_bones"));
        }
        skeleton.connect("child_order_changed", &listener.callable("notice_children"));
        Self {
            changes: Cell::new(0),
            layout: Cell::new(0),
            listed: Cell::new(None),
            is_touched: Cell::new(false),
            is_listening: Cell::new(false),
            is_offered: Cell::new(false),
            stack: RefCell::new(Stack::new(skeleton.clone())),
            skeleton,
            rig: RefCell::default(),
            is_analysed: Cell::new(false),
            overrides: RefCell::default(),
            listener,
        }
    }

    /// It may have been freed.
    pub fn skeleton(&self) -> &Gd<Skeleton3D> {
        &self.skeleton
    }

    /// Has [`Self::is_touched`] tell of whatever makes the engine update the skeleton: a write to a
    /// bone, a new skin, a modifier that is switched on or off, or entering the tree.
    pub fn start_listening(&self) {
        self.is_touched.set(false);
        if !self.is_listening.replace(true) {
            self.skeleton.clone().connect(POSE_SIGNAL, &self.listener.callable("notice_pose"));
        }
    }

    /// A playing clip would call the listener in every frame.
    pub fn stop_listening(&self) {
        if self.is_listening.replace(false) && self.skeleton.is_instance_valid() {
            self.skeleton.clone().disconnect(POSE_SIGNAL, &self.listener.callable("notice_pose"));
        }
    }

    #[inline]
    pub fn is_touched(&self) -> bool {
        self.is_touched.get()
    }

    /// Changes whenever the skeleton's children do.
    #[inline]
    pub fn layout(&self) -> u32 {
        self.layout.get()
    }

    /// Has the stack list its members, if they have changed.
    pub fn list_members(&self) {
        if self.listed.replace(Some(self.layout())) != Some(self.layout()) {
            self.stack.borrow_mut().list_members(&self.skeleton);
        }
    }

    /// The skeleton's one rig. For a walker that nothing has asked more of, it is only the overrides.
    pub fn rig(&self) -> Arc<Rig> {
        let version = self.skeleton.get_version() as i64;
        if let Some((rig, _)) =
            self.rig.borrow().as_ref().filter(|(_, made_at)| *made_at == version)
        {
            return rig.clone();
        }
        let rig = rig_for(&self.skeleton, self.merged_overrides(), self.is_analysed.get());
        self.rig.replace(Some((rig.clone(), version)));
        rig
    }

    /// Has its modifiers take their rig again.
    pub fn forget_rig(&self) {
        self.rig.take();
        self.is_touched.set(true);
        self.changes.set(self.changes.get().wrapping_add(1));
    }

    /// Those that name bones which have gone since are left out, until their modifier publishes again.
    fn merged_overrides(&self) -> Overrides {
        let count = self.skeleton.get_bone_count() as usize;
        let mut all = Overrides::default();
        for (_, own) in self.overrides.borrow().iter().filter(|(_, own)| own.fits(count)) {
            all.add(own);
        }
        all
    }
}

/// The skeleton's one rig, with all that the analyser finds. No overrider may be bound meanwhile.
pub fn rig_of(skeleton: &Gd<Skeleton3D>) -> Arc<Rig> {
    let shared = SharedSkeleton::of(skeleton);
    for child in children_of::<Node>(skeleton) {
        if let Ok(mut overrider) = child.try_dynify::<dyn RigOverrider>() {
            overrider.dyn_bind_mut().publish_overrides();
        }
    }
    if !shared.is_analysed.replace(true) {
        shared.forget_rig();
    }
    shared.rig()
}

/// One modifier's overrides of its skeleton's rig. They are withdrawn when this is dropped.
pub struct OverrideSlot {
    shared: Rc<SharedSkeleton>,
    modifier: InstanceId,
}

impl OverrideSlot {
    /// Fills `slot`, if it is empty or is another skeleton's, and sets its overrides.
    pub fn set(
        slot: &mut Option<Self>,
        modifier: InstanceId,
        skeleton: &Gd<Skeleton3D>,
        new: Overrides,
    ) {
        slot.take_if(|slot| slot.shared.skeleton.instance_id_unchecked() != skeleton.instance_id());
        let Self { shared, .. } =
            slot.get_or_insert_with(|| Self { shared: SharedSkeleton::of(skeleton), modifier });
        let mut all = shared.overrides.borrow_mut();
        match all.iter_mut().find(|(owner, _)| *owner == modifier) {
            Some((_, old)) if *old == new => return,
            Some((_, old)) => *old = new,
            None => all.push((modifier, new)),
        }
        shared.forget_rig();
    }
}

impl Drop for OverrideSlot {
    fn drop(&mut self) {
        self.shared.overrides.borrow_mut().retain(|(owner, _)| *owner != self.modifier);
        self.shared.forget_rig();
    }
}

/// Tells one modifier when its skeleton's bones or rig have changed.
pub struct SkeletonWatch {
    pub skeleton: Gd<Skeleton3D>,
    pub shared: Rc<SharedSkeleton>,
    /// Renaming a bone changes the version and emits nothing.
    version: i64,
    /// Counts the times that it has been asked.
    asked: u8,
    seen_changes: u32,
}

impl SkeletonWatch {
    pub fn new(skeleton: Gd<Skeleton3D>) -> Self {
        let shared = SharedSkeleton::of(&skeleton);
        let version = skeleton.get_version() as i64;
        Self { seen_changes: shared.changes.get(), version, asked: 0, skeleton, shared }
    }

    /// Whether [`Self::take_change`] would tell of a change to the rig.
    pub fn has_change(&self) -> bool {
        self.seen_changes != self.shared.changes.get()
    }

    /// Whether there has been a change since this was last asked. A new name breaks nothing that
    /// works, so unless it `is_waiting` for a bone, that is looked for only now and then.
    #[inline]
    pub fn take_change(&mut self, is_waiting: bool) -> bool {
        let mut has_changed = self.seen_changes != self.shared.changes.get();
        self.seen_changes = self.shared.changes.get();
        if is_waiting || self.is_audit() || is_editor() {
            let version = self.skeleton.get_version() as i64;
            has_changed |= self.version != version;
            self.version = version;
        }
        self.asked = self.asked.wrapping_add(1);
        has_changed
    }

    /// Whether this is one of the frames in which to look for changes that nobody tells of.
    #[inline]
    pub fn is_audit(&self) -> bool {
        self.asked % AUDIT_INTERVAL == 1
    }
}
