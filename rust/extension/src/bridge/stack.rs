//! A skeleton's modifiers, and the pose that ours hand from one to the next.
//!
//! The engine recomputes global poses after each modifier that writes a bone. So in a run of our
//! modifiers only the last one writes. A run ends wherever something else may look at the bones: at a
//! foreign modifier, at a partial `influence`, which the engine blends, and at a listener to
//! `modification_processed`. Ending a run early is always right, and only slower.

use super::bones::EngineBones;
use super::node_ref::children_of;
use super::shown::ShownChanges;
use godot::classes::{Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use skitter_motion::pose::{PooledPose, Pose};
use skitter_motion::rig::Skeleton;
use std::sync::Arc;

/// Writes between looks for mirrored bones.
const AUDIT_INTERVAL: u8 = 32;

/// What one of our modifiers does, as far as the order of the stack depends on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    /// It holds a weapon on its target, whatever has been done to the body before.
    Aiming,
}

struct Member {
    node: Gd<SkeletonModifier3D>,
    /// `None` until it has run our code, so a script that replaces that counts as foreign.
    role: Option<Role>,
    /// Whether it used the pose when it last ran.
    is_busy: bool,
    /// Whether it is waiting for a later modifier that aims.
    is_postponed: bool,
    /// Whether it is a ragdoll's simulator, which only holds the bodies.
    is_body_holder: bool,
}

impl Member {
    #[inline]
    fn is_active(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_active()
    }

    #[inline]
    fn has_full_influence(&self) -> bool {
        self.node.get_influence() >= 1.0
    }
}

pub struct Stack {
    bones: Arc<EngineBones>,
    members: Vec<Member>,
    /// What has been solved and not yet written.
    pose: Option<PooledPose>,
    /// The member that has handed that on, and the one that is to take it.
    handed: Option<Handover>,
    /// The bone that carries a weapon which both hands hold, as the last modifier to aim has left it.
    pub gripped_bone: Option<usize>,
    /// What has been written in the last update.
    pub shown: ShownChanges,
    /// The member that has last started to run.
    running: usize,
    writes_scales: bool,
    writes: u8,
    /// Made once, since making a name takes a global lock.
    signal: StringName,
}

#[derive(Clone, Copy)]
struct Handover {
    from: usize,
    to: usize,
}

impl Stack {
    pub fn new(skeleton: Gd<Skeleton3D>) -> Self {
        Self {
            bones: EngineBones::new(skeleton),
            members: Vec::new(),
            pose: None,
            handed: None,
            gripped_bone: None,
            shown: ShownChanges::default(),
            running: 0,
            writes_scales: false,
            writes: 0,
            signal: "modification_processed".into(),
        }
    }

    /// Lists the modifiers again, after the skeleton's children have changed.
    pub fn list_members(&mut self, skeleton: &Skeleton3D) {
        let member = |node: Gd<SkeletonModifier3D>| Member {
            is_body_holder: node.is_class("PhysicalBoneSimulator3D") && !node.is_active(),
            node,
            role: None,
            is_busy: false,
            is_postponed: false,
        };
        self.members = children_of(skeleton).into_iter().map(member).collect();
        self.handed = None;
        self.running = usize::MAX;
    }

    /// Whether a modifier that is not ours may move the bones.
    #[inline]
    pub fn has_foreign_member(&self) -> bool {
        self.members.iter().any(|it| it.role.is_none() && !it.is_body_holder && it.is_active())
    }

    /// Notes that a modifier is one of ours, and returns its index.
    pub fn join(&mut self, modifier: InstanceId, role: Role) -> Option<usize> {
        let index =
            self.members.iter().position(|it| it.node.instance_id_unchecked() == modifier)?;
        self.members[index].role = Some(role);
        Some(index)
    }

    /// Call as a member starts to run.
    #[inline]
    pub fn begin(&mut self, index: usize) {
        if index <= std::mem::replace(&mut self.running, index) {
            self.shown.clear();
        }
        // A pose from an earlier update was never taken, so a script has replaced that member's code.
        if let Some(stale) = self.handed.take_if(|handed| handed.from >= index) {
            self.members[stale.to].role = None;
            self.pose = None;
        }
        self.members[index].is_busy = false;
        self.members[index].is_postponed = false;
    }

    /// The pose as the modifiers before have left it.
    #[inline]
    pub fn pose(&mut self, index: Option<usize>, skeleton: &Arc<Skeleton>) -> &mut Pose {
        if self.pose.as_ref().is_some_and(|pose| !Arc::ptr_eq(pose.skeleton(), skeleton)) {
            self.flush();
        }
        if let Some(member) = index.and_then(|index| self.members.get_mut(index)) {
            member.is_busy = true;
        }
        self.pose.get_or_insert_with(|| self.bones.pose(skeleton))
    }

    /// Call as a member has finished. Hands the pose on, or writes it.
    #[inline]
    pub fn end(&mut self, index: usize) {
        let handed = self.handed.take();
        if self.pose.is_none() {
            return;
        }
        let was_checked = handed.is_some_and(|handed| index <= handed.to);
        match self.next_taker(index, was_checked) {
            Some(to) => self.handed = Some(Handover { from: index, to }),
            None => self.flush(),
        }
    }

    /// The member that will carry on with the pose, if nothing can look at the bones before it does.
    /// `was_checked` says that the member at `index` is known to have full influence.
    #[inline]
    fn next_taker(&self, index: usize, was_checked: bool) -> Option<usize> {
        let will_take =
            |member: &Member| member.role.is_some() && member.is_busy && !member.is_postponed;
        let last = self.members.iter().rposition(will_take).filter(|&last| last > index)?;
        let own = &self.members[index];
        if own.node.has_connections(&self.signal) || !(was_checked || own.has_full_influence()) {
            return None;
        }
        for (next, member) in self.members.iter().enumerate().take(last + 1).skip(index + 1) {
            if !member.is_active() {
                continue;
            } else if member.role.is_none() || !member.has_full_influence() {
                return None;
            }
            return Some(next);
        }
        None
    }

    /// Writes whatever has been solved, for a caller that may go on to set the engine's bones itself.
    pub fn write(&mut self) {
        self.shown.is_incomplete = true;
        self.flush();
    }

    #[inline]
    fn flush(&mut self) {
        self.handed = None;
        let Some(pose) = self.pose.take() else { return };
        if self.writes.is_multiple_of(AUDIT_INTERVAL) {
            self.writes_scales |= self.bones.has_hidden_mirror(&pose);
        }
        self.writes = self.writes.wrapping_add(1);
        let writer = self.members.get(self.running).map(|it| it.node.instance_id_unchecked());
        self.shown.note(&pose, writer);
        self.bones.write(&pose, self.writes_scales);
    }

    /// Has a member wait for a later one that aims, if there is one. Returns whether it is to wait.
    pub fn postpone(&mut self, index: usize) -> bool {
        let waits = self.is_aimed_after(index) && self.members[index].has_full_influence();
        self.members[index].is_postponed = waits;
        waits
    }

    /// The first member that has been waiting for the one at `index`, which has just aimed.
    #[inline]
    pub fn take_postponed(&mut self, index: usize) -> Option<Gd<SkeletonModifier3D>> {
        let waiting = self.members.get(..index)?.iter().position(|member| member.is_postponed)?;
        if self.is_aimed_after(index) {
            return None;
        }
        self.members[waiting].is_postponed = false;
        Some(self.members[waiting].node.clone()).filter(Gd::is_instance_valid)
    }

    #[inline]
    fn is_aimed_after(&self, index: usize) -> bool {
        let aims = |member: &Member| {
            member.role == Some(Role::Aiming) && member.is_active() && member.has_full_influence()
        };
        self.members[index + 1..].iter().any(aims)
    }
}
