//! One modifier's turn in its skeleton's update, in which it works on the stack's pose.

use super::bones::StillBones;
use super::node_ref::parent_of;
use super::shared_skeleton::SharedSkeleton;
use super::stack::Role;
use godot::classes::{Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use skitter_motion::pose::{PooledPose, Pose};
use skitter_motion::rig::Skeleton;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub const BAD_BONE: &str = "one of its bones has no length, a scale of zero or a pose that is not finite. Check the clip and the modifiers before it.";

/// A modifier whose work aiming would undo. If one that aims comes later, it runs after that.
pub trait AfterAiming {
    fn run(&mut self, turn: &Turn, delta: f32);
}

/// A modifier's place in its skeleton's stack.
#[derive(Default)]
pub struct StackSeat(Option<Place>);

#[derive(Clone)]
struct Place {
    shared: Rc<SharedSkeleton>,
    index: usize,
    /// The layout of the skeleton's children for which `index` holds.
    layout: u32,
}

impl Place {
    #[inline]
    fn is_current(&self) -> bool {
        self.layout == self.shared.layout()
    }

    #[cold]
    fn find(modifier: &SkeletonModifier3D, id: InstanceId, role: Role) -> Option<Self> {
        let shared = SharedSkeleton::of(&parent_of::<Skeleton3D>(modifier)?);
        shared.list_members();
        let index = shared.stack.borrow_mut().join(id, role)?;
        Some(Self { layout: shared.layout(), shared, index })
    }
}

impl StackSeat {
    /// Each of our modifiers calls this first in each update. `None` if it has no skeleton.
    #[inline]
    pub fn begin(&mut self, modifier: &Gd<SkeletonModifier3D>, role: Role) -> Option<Turn> {
        let is_rearranged = !self.0.as_ref().is_some_and(Place::is_current);
        if is_rearranged {
            self.0 = Place::find(modifier, modifier.instance_id(), role);
        }
        let place = self.0.clone()?;
        place.shared.stack.borrow_mut().begin(place.index);
        Some(Turn { place, is_rearranged, direct: None })
    }
}

/// Starts a modifier's turn, from its `seat` field. It ends with the scope that holds it.
macro_rules! begin_turn {
    ($modifier:expr) => {
        begin_turn!($modifier, $crate::bridge::stack::Role::Ordinary)
    };
    ($modifier:expr, $role:expr) => {{
        let mut seat = std::mem::take(&mut $modifier.seat);
        let turn = seat.begin(&$modifier.base(), $role);
        $modifier.seat = seat;
        turn
    }};
}
pub(crate) use begin_turn;

/// When it is dropped, the pose is handed on or written.
pub struct Turn {
    place: Place,
    /// Whether the skeleton's children have changed since this modifier's last turn.
    pub is_rearranged: bool,
    /// Present if the skeleton is drawn directly. All of its modifiers then share one turn.
    direct: Option<DirectTurn>,
}

/// A pose that is never written to the skeleton.
struct DirectTurn {
    /// What it starts from, unless that is the rest pose.
    bones: Option<Arc<StillBones>>,
    pose: RefCell<Option<PooledPose>>,
    /// Whether a modifier has asked for the pose of another rig than an earlier one did.
    has_lost_pose: Cell<bool>,
    is_unwatched: bool,
}

impl DirectTurn {
    #[inline]
    fn with_pose<T>(&self, skeleton: &Arc<Skeleton>, job: impl FnOnce(&mut Pose) -> T) -> T {
        let mut pose = self.pose.borrow_mut();
        if pose.take_if(|pose| !Arc::ptr_eq(pose.skeleton(), skeleton)).is_some() {
            self.has_lost_pose.set(true);
        }
        job(pose.get_or_insert_with(|| match &self.bones {
            Some(bones) if bones.fits(skeleton) => bones.pose(skeleton),
            _ => PooledPose::new(skeleton),
        }))
    }
}

impl Turn {
    /// A turn outside the engine's update. `is_unwatched` says that only the picture depends on it.
    #[inline]
    pub fn direct(
        shared: &Rc<SharedSkeleton>,
        bones: Option<Arc<StillBones>>,
        is_unwatched: bool,
    ) -> Self {
        let place = Place { shared: shared.clone(), index: 0, layout: shared.layout() };
        let direct =
            DirectTurn { bones, pose: None.into(), has_lost_pose: false.into(), is_unwatched };
        Self { place, is_rearranged: false, direct: Some(direct) }
    }

    #[inline]
    pub fn shared(&self) -> &Rc<SharedSkeleton> {
        &self.place.shared
    }

    #[inline]
    pub fn is_unwatched(&self) -> bool {
        self.direct.as_ref().is_some_and(|direct| direct.is_unwatched)
    }

    /// The result of a direct turn, if any modifier has used the pose.
    #[inline]
    pub fn take_pose(&self) -> Option<PooledPose> {
        self.direct.as_ref()?.pose.take()
    }

    /// Whether that result lacks the work of some modifier.
    #[inline]
    pub fn has_lost_pose(&self) -> bool {
        self.direct.as_ref().is_some_and(|direct| direct.has_lost_pose.get())
    }

    /// Runs a job on the pose. It must call nothing that can run a script.
    #[inline]
    pub fn with_pose<T>(&self, skeleton: &Arc<Skeleton>, job: impl FnOnce(&mut Pose) -> T) -> T {
        if let Some(direct) = &self.direct {
            return direct.with_pose(skeleton, job);
        }
        let index = self.place.is_current().then_some(self.place.index);
        job(self.place.shared.stack.borrow_mut().pose(index, skeleton))
    }

    /// The same, but it fails if a bone that the job needs cannot be used.
    #[inline]
    pub fn solve<T>(
        &self,
        skeleton: &Arc<Skeleton>,
        job: impl FnOnce(&mut Pose) -> T,
    ) -> Result<T, String> {
        self.with_pose(skeleton, |pose| {
            pose.take_fault();
            let result = job(pose);
            if pose.take_fault() { Err(BAD_BONE.into()) } else { Ok(result) }
        })
    }

    /// Leaves word with the pose of the bone that carries a weapon which both hands hold.
    pub fn set_gripped_bone(&self, bone: Option<usize>) {
        self.place.shared.stack.borrow_mut().gripped_bone = bone;
    }

    pub fn take_gripped_bone(&self) -> Option<usize> {
        self.place.shared.stack.borrow_mut().gripped_bone.take()
    }

    /// For an [`AfterAiming`] modifier. Returns whether it is to wait for a later turn.
    #[inline]
    pub fn postpone(&self) -> bool {
        self.place.shared.stack.borrow_mut().postpone(self.place.index)
    }

    /// For a modifier that has just aimed: runs those that have been waiting for it.
    #[inline]
    pub fn run_postponed(&self, delta: f32) {
        while self.place.is_current() {
            let waiting = self.place.shared.stack.borrow_mut().take_postponed(self.place.index);
            let Some(waiting) = waiting else { return };
            if let Ok(mut waiting) = waiting.upcast::<Node>().try_dynify::<dyn AfterAiming>() {
                waiting.dyn_bind_mut().run(self, delta);
            }
        }
    }
}

impl Drop for Turn {
    #[inline]
    fn drop(&mut self) {
        if self.direct.is_some() {
            return;
        }
        let mut stack = self.place.shared.stack.borrow_mut();
        if self.place.is_current() { stack.end(self.place.index) } else { stack.write() }
    }
}

/// Writes what has been handed on, for a caller that has run only some of a skeleton's modifiers.
pub fn finish_run(skeleton: &Gd<Skeleton3D>) {
    SharedSkeleton::of(skeleton).stack.borrow_mut().write();
}
