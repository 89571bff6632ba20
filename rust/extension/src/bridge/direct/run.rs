//! A skeleton for as long as it is drawn directly.

use super::attachments::{self, Attachment};
use super::modifier::{DirectModifier, Hold, Outcome, Work};
use super::skin::{Bind, DirectSkin};
use crate::bridge::bones::{StillBones, matches_pose};
use crate::bridge::node_ref::{node_footprint, prefetch_node};
use crate::bridge::shared_skeleton::SharedSkeleton;
use crate::bridge::turn::Turn;
use godot::classes::skeleton_3d::ModifierCallbackModeProcess;
use godot::classes::{RenderingServer, Skeleton3D, SkeletonModifier3D, SkinReference};
use godot::prelude::*;
use skitter_motion::base::prefetch::{footprint_of, prefetch_bytes};
use skitter_motion::pose::PooledPose;
use std::rc::Rc;
use std::sync::{Arc, Weak};

/// The most seconds for which a pose is held. A gait that has been stopped ends no hold.
const MAX_HOLD_TIME: f32 = 0.25;
/// Frames between looks at what a skeleton's attachments are used for.
const AUDIT_INTERVAL: u32 = 64;

/// What all direct skeletons have in common.
pub(super) struct Shared {
    /// Made once, since making a name takes a global lock.
    skeleton_updated: StringName,
    modification_processed: StringName,
    /// Instances of one model use one copy of these, which stays in the cache.
    binds: Vec<Weak<Vec<Bind>>>,
    bones: Vec<Weak<StillBones>>,
}

impl Default for Shared {
    fn default() -> Self {
        Self {
            skeleton_updated: attachments::SIGNAL.into(),
            modification_processed: "modification_processed".into(),
            binds: Vec::new(),
            bones: Vec::new(),
        }
    }
}

/// One of `known` that equals `value`, or else a new one.
fn share<T: PartialEq>(known: &mut Vec<Weak<T>>, value: T) -> Arc<T> {
    known.retain(|it| it.strong_count() > 0);
    known.iter().filter_map(Weak::upgrade).find(|it| **it == value).unwrap_or_else(|| {
        let value = Arc::new(value);
        known.push(Arc::downgrade(&value));
        value
    })
}

/// What the engine reads of a modifier in [`Member::is_plain`]: its signals, and its influence.
fn modifier_footprint(modifier: &Gd<SkeletonModifier3D>) -> [(usize, usize); 2] {
    const OBJECT_BYTES: usize = 320;
    const OWN_BYTES: usize = 64;
    let (address, size) = node_footprint(modifier);
    [(address, OBJECT_BYTES), (address + size, OWN_BYTES)]
}

/// An active modifier.
pub(super) struct Member {
    node: DynGd<SkeletonModifier3D, dyn DirectModifier>,
    shows_gait: bool,
}

impl Member {
    /// `None` if it needs the engine.
    #[inline]
    fn run(&mut self, turn: &Turn, delta: f32) -> Option<Outcome> {
        let mut modifier = self.node.dyn_bind_mut();
        let can_run = self.shows_gait || modifier.work() != Work::Engine;
        can_run.then(|| modifier.run_directly(turn, delta))
    }

    /// Whether the engine has nothing to blend, and nobody to tell.
    #[inline]
    fn is_plain(&self, shared: &Shared) -> bool {
        self.node.get_influence() >= 1.0
            && !self.node.has_connections(&shared.modification_processed)
    }
}

pub(super) struct DirectRun {
    skeleton: Gd<Skeleton3D>,
    members: Vec<Member>,
    skins: Vec<DirectSkin>,
    attachments: Vec<Attachment>,
    /// Whether only the picture depends on those.
    is_unwatched: bool,
    /// Counts frames, from a number that differs between skeletons.
    frames: u32,
    /// The pose that the modifiers start from. `None` if that is the rest pose.
    bones: Option<Arc<StillBones>>,
    /// The memory that posing reads, as addresses and sizes. They are only hints, so they may dangle.
    footprint: Vec<(usize, usize)>,
    /// Present while the pose that was last drawn may stay.
    hold: Option<Hold>,
    /// Seconds for which it has stayed.
    held_time: f32,
}

impl DirectRun {
    /// The skeleton's active modifiers, unless any of them needs the engine.
    pub fn modifiers_of(skeleton: &Skeleton3D, shared: &Shared) -> Option<Vec<Member>> {
        let mut members = Vec::new();
        for child in skeleton.get_children_ex().include_internal(true).done().iter_shared() {
            if child.is_class("PhysicalBone3D") {
                return None;
            }
            let Ok(modifier) = child.try_cast::<SkeletonModifier3D>() else { continue };
            // Every skeleton has a hidden simulator, for physical bones that are its own children.
            let is_empty_simulator = modifier.get_class() == "PhysicalBoneSimulator3D"
                && modifier.get_child_count() == 0;
            if !modifier.is_active() || is_empty_simulator {
                continue;
            }
            // A script may replace the modifier's code.
            if modifier.get_script().is_some() {
                return None;
            }
            let node = modifier.try_dynify::<dyn DirectModifier>().ok()?;
            let work = node.dyn_bind().work();
            if work == Work::Engine {
                return None;
            }
            members.push(Member { node, shows_gait: work == Work::Gait });
        }
        let are_plain = members.iter().all(|member| member.is_plain(shared));
        (are_plain && !members.is_empty()).then_some(members)
    }

    /// Stops the skeleton's own frame, unless its picture could differ.
    pub fn start(
        owner: &SharedSkeleton,
        members: Vec<Member>,
        mut attachments: Vec<Attachment>,
        skins: &[Gd<SkinReference>],
        shared: &mut Shared,
    ) -> Option<Self> {
        let mut skeleton = owner.skeleton().clone();
        if skins.is_empty() {
            return None;
        }
        let rig = owner.rig();
        let mut bones = None;
        if !matches_pose(&skeleton, &PooledPose::new(&rig.skeleton)) {
            let still = share(&mut shared.bones, StillBones::of(&skeleton));
            if !matches_pose(&skeleton, &still.pose(&rig.skeleton)) {
                return None;
            }
            bones = Some(still);
        }
        let direct_skin =
            |skin| DirectSkin::new(skin, &skeleton, |it| share(&mut shared.binds, it));
        let skins: Vec<_> = skins.iter().map(direct_skin).collect::<Option<_>>()?;
        let mut footprint = vec![footprint_of(members.as_slice()), footprint_of(skins.as_slice())];
        for Member { node, .. } in &members {
            footprint.extend(modifier_footprint(node));
            footprint.extend(node.dyn_bind().footprint());
        }
        skeleton.set_process_internal(false);
        for attachment in &mut attachments {
            attachment.unbind(&mut skeleton);
        }
        let is_unwatched = attachments.iter().all(|attachment| attachment.is_scenery(&skeleton));
        let frames = skeleton.instance_id().to_i64() as u32;
        Some(Self {
            skeleton,
            members,
            skins,
            attachments,
            is_unwatched,
            frames,
            bones,
            footprint,
            hold: None,
            held_time: 0.0,
        })
    }

    /// Starts the skeleton's own frame again. With a `delta`, the engine draws this frame too.
    pub fn hand_back(&mut self, delta: Option<f32>) {
        for mut attachment in self.attachments.drain(..) {
            attachment.bind();
        }
        let skeleton = &mut self.skeleton;
        let is_stopped = skeleton.is_instance_valid()
            && skeleton.get_modifier_callback_mode_process() == ModifierCallbackModeProcess::IDLE
            && !skeleton.is_processing_internal();
        if !is_stopped {
            return;
        }
        skeleton.set_process_internal(true);
        if let Some(delta) = delta
            && skeleton.is_inside_tree()
            && skeleton.can_process()
        {
            skeleton.advance(delta.into());
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch_node(&self.skeleton);
        if self.hold.as_ref().is_none_or(Hold::is_over) {
            for &(address, size) in &self.footprint {
                prefetch_bytes(std::ptr::without_provenance(address), size);
            }
        }
    }

    /// Draws a frame of `delta` seconds. Returns false if the engine must.
    #[inline]
    pub fn draw(&mut self, owner: &Rc<SharedSkeleton>, delta: f32, shared: &Shared) -> bool {
        let skeleton = &self.skeleton;
        if owner.is_touched()
            || !skeleton.is_instance_valid()
            || !skeleton.is_inside_tree()
            || skeleton.has_connections(&shared.skeleton_updated)
        {
            return false;
        }
        if !skeleton.can_process() {
            // A paused picture is looked at for long, so its pose is not left out of date.
            return self.hold.is_none() || self.pose_afresh(owner, shared);
        }
        self.frames = self.frames.wrapping_add(1);
        if !self.attachments.is_empty() && self.frames.is_multiple_of(AUDIT_INTERVAL) {
            if !self.attachments.iter().all(Attachment::is_unchanged) {
                return false;
            }
            self.is_unwatched = self.attachments.iter().all(|it| it.is_scenery(skeleton));
        }
        self.held_time += delta;
        let is_held = self.held_time < MAX_HOLD_TIME
            && self.hold.as_ref().is_some_and(|hold| !hold.is_over());
        if is_held { self.run_while_held(owner, delta) } else { self.pose(owner, delta, shared) }
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        self.hold.is_some()
    }

    /// Poses it again after the pass, if its pose is held. The next pass sees to anything that is amiss.
    pub fn refresh(&mut self, owner: &Rc<SharedSkeleton>, shared: &Shared) {
        let can_pose = self.is_held()
            && !owner.is_touched()
            && self.skeleton.is_instance_valid()
            && self.skeleton.is_inside_tree();
        if can_pose && self.pose_afresh(owner, shared) {
            for attachment in &self.attachments {
                attachment.show_now();
            }
        }
    }

    /// Poses it with no time passing, and has the next frame pose it too.
    fn pose_afresh(&mut self, owner: &Rc<SharedSkeleton>, shared: &Shared) -> bool {
        let is_posed = self.pose(owner, 0.0, shared);
        self.hold = None;
        is_posed
    }

    /// Runs the modifiers that do not follow the gait, which must stay idle.
    fn run_while_held(&mut self, owner: &Rc<SharedSkeleton>, delta: f32) -> bool {
        let mut others = self.members.iter_mut().filter(|member| !member.shows_gait);
        others.all(|member| {
            let turn = Turn::direct(owner, None, self.is_unwatched);
            member.node.is_instance_valid()
                && matches!(member.run(&turn, delta), Some(Outcome::Idle))
        })
    }

    #[inline]
    fn pose(&mut self, owner: &Rc<SharedSkeleton>, delta: f32, shared: &Shared) -> bool {
        if self.skeleton.get_modifier_callback_mode_process() != ModifierCallbackModeProcess::IDLE {
            return false;
        }
        let turn = Turn::direct(owner, self.bones.clone(), self.is_unwatched);
        self.hold = None;
        let gait_delta = std::mem::take(&mut self.held_time);
        let mut can_hold = true;
        for member in &mut self.members {
            if !member.node.is_instance_valid() || !member.is_plain(shared) {
                return false;
            }
            let delta = if member.shows_gait { gait_delta } else { delta };
            match member.run(&turn, delta) {
                Some(Outcome::Idle) => {}
                Some(Outcome::Posed) => can_hold = false,
                Some(Outcome::Held(hold)) => self.hold = Some(hold),
                None => return false,
            }
        }
        if !can_hold {
            self.hold = None;
        }
        let pose = turn.take_pose();
        if owner.is_touched() || turn.has_lost_pose() {
            return false;
        }
        // The engine, too, leaves the skin as it is if no bone has been set.
        if let Some(pose) = pose.filter(|pose| pose.has_changes()) {
            let mut stack = owner.stack.borrow_mut();
            stack.shown.clear();
            stack.shown.note(&pose, None);
            drop(stack);
            let mut renderer = RenderingServer::singleton();
            for skin in &self.skins {
                skin.write(&pose, &mut renderer);
            }
            for attachment in &mut self.attachments {
                attachment.follow(&pose);
            }
        }
        true
    }
}
