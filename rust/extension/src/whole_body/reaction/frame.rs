//! What a reaction does to the pose in a frame, to the root in a tick, and to a gait as wounds change.

use super::{PendingHit, SkitterReaction, severed};
use crate::bridge::convert::ToEngine;
use crate::bridge::node_ref::children_of;
use crate::bridge::number::number;
use crate::bridge::ticking::{Emission, on_next};
use crate::bridge::turn::Turn;
use crate::character::{BoundRig, FootGrounder, RigBinding};
use crate::creature::WalkerHandle;
use crate::whole_body::body_rig::{WholeBodyRig, root_of};
use crate::whole_body::limits::JointLimits;
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::Vec3;

use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::solve::whole::{Flinch, PinnedFeet, Stagger, Wounds};

/// The gravity that balance is judged by, in m/s².
const GRAVITY: f32 = 9.8;

impl SkitterReaction {
    /// Finds the body again if the skeleton has changed.
    pub(super) fn refresh_binding(&mut self) {
        if self.binding.is_stale() {
            self.binding = RigBinding::new(&self.base(), |it| {
                WholeBodyRig::for_posing(it, &JointLimits::default())
            });
            if let Ok(bound) = self.binding.bound() {
                self.flinch = Flinch::new(&bound.part.body);
                self.wounds = Wounds::new(&bound.part.body);
                _ = self.update_wounds();
            }
        }
    }

    /// Recomputes what the hurts and the cuts mean for each limb, and tells any gait.
    pub(super) fn update_wounds(&mut self) -> Result<(), String> {
        let bound = self.binding.bound()?;
        let WholeBodyRig { body, rig } = bound.part;
        let walker = WalkerHandle::of(bound.skeleton);
        let find = |name: &GString| usize::try_from(bound.skeleton.find_bone(name)).ok();
        let chain_of = |name: &GString| body.links[body.owner(find(name)?)?].chain;
        for cut in &mut self.cuts {
            cut.bone = find(&cut.name);
        }
        if let Some(walker) = &walker {
            walker.heal_legs();
        }
        for (index, leg) in body.legs() {
            let latest_hurt = self.hurts.iter().rfind(|hurt| chain_of(&hurt.bone) == Some(index));
            let lameness = latest_hurt.map_or(0.0, |hurt| hurt.amount);
            let foot = body.links[leg.end.unwrap_or(leg.segments[leg.segments.len() - 1])].bone;
            let mut cuts = self.cuts.iter().filter(|cut| cut.takes_off(foot, &rig.skeleton));
            let is_lost = cuts.clone().next().is_some();
            self.wounds.set(index, lameness, is_lost);
            // A leg that its solver has removed is no longer there to be found.
            if cuts.any(|cut| cut.is_removed_leg) {
                continue;
            }
            if let Some(walker) = &walker
                && let Some(id) = leg.leg
                && (lameness > 0.0 || is_lost)
            {
                walker.impair(id, |leg| {
                    leg.lameness = lameness;
                    leg.is_lost = is_lost;
                });
            }
        }
        self.pace = self.wounds.pace(body);
        if let Some(walker) = walker {
            walker.tell_crawler(|ride| ride.slowing = 1.0 - self.pace);
            self.impaired_skeleton = Some(bound.skeleton.instance_id());
        }
        Ok(())
    }

    /// Leaves a gait and its crawler as if nothing had happened.
    pub(super) fn release_walker(&mut self) {
        self.stagger = Stagger::default();
        self.pace = 1.0;
        let skeleton =
            self.impaired_skeleton.take().and_then(|id| Gd::try_from_instance_id(id).ok());
        if let Some(walker) = skeleton.as_ref().and_then(WalkerHandle::of) {
            walker.heal_legs();
            walker.tell_crawler(|ride| {
                ride.slowing = 0.0;
                ride.drift = Vec3::ZERO;
            });
        }
    }

    pub(super) fn pose(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        self.refresh_binding();
        let settle_time = number!(self.settle_time);
        let bound = self.binding.bound()?;
        let WholeBodyRig { body, rig } = bound.part;
        let space = SkeletonSpace::drawn(bound.skeleton)?;
        let is_flinching = self.flinch.is_moving() || !self.hits.is_empty();
        let gripped_bone = turn.take_gripped_bone().filter(|_| is_flinching);
        let is_attached = |link: usize| {
            let bone = body.links[link].bone;
            !self.cuts.iter().any(|cut| cut.takes_off(bone, &rig.skeleton))
        };
        bound.solve(turn, |pose| {
            for PendingHit { point, kick } in self.hits.drain(..) {
                let point = space.skeleton_point(point);
                let kick = space.pose.rotation.conjugate() * kick / space.scale;
                self.flinch.hit(body, point, kick, settle_time, is_attached, pose);
            }
            let mut pinned_feet = PinnedFeet::read(body, |leg| !self.wounds.is_lost(leg), pose);
            if let Some(bone) = gripped_bone {
                pinned_feet.pin_other_hand(body, bone, pose);
            }
            if self.wounds.affects_pose() {
                let into_world =
                    Transform { position: space.pose.position / space.scale, ..space.pose };
                self.wounds.advance(body, &pinned_feet, &into_world, delta);
                self.wounds.pose(body, &pinned_feet, is_attached, pose);
            }
            if self.flinch.is_moving() {
                self.flinch.advance(body, settle_time, delta);
                self.flinch.pose(body, &mut pinned_feet, pose);
            }
            pinned_feet.restore(body, pose);
            severed::hide(&self.cuts, pose);
        })?;
        if self.cuts.iter().any(|cut| cut.is_waiting_to_drop) {
            self.drop_parts_after_update();
        }
        self.is_busy =
            self.flinch.is_moving() || self.wounds.affects_pose() || !self.cuts.is_empty();
        Ok(())
    }

    /// Has the parts dropped after all modifiers, so that they start from where a ragdoll has them.
    fn drop_parts_after_update(&self) {
        if let Some(mut skeleton) = self.binding.skeleton().cloned() {
            on_next(&mut skeleton, "skeleton_updated", &self.to_gd(), |mut this| {
                this.bind_mut().drop_parts()
            });
        }
    }

    /// Makes a body for each part that is waiting to drop, and defers its signal.
    fn drop_parts(&mut self) {
        let given = self.mass.usable();
        let mut node = self.base().clone();
        let Ok(BoundRig { skeleton, part: body_rig, .. }) = self.binding.bound() else { return };
        let Ok(space) = SkeletonSpace::drawn(skeleton) else { return };
        let mass = body_rig.mass(given, space.scale);
        for cut in &mut self.cuts {
            if !cut.is_waiting_to_drop {
                continue;
            }
            cut.is_waiting_to_drop = false;
            if let Some(top) = cut.bone
                && let Some(part) = severed::drop_part(skeleton, body_rig, top, &space, mass)
            {
                Emission("part_dropped".into(), vslice![cut.name, part].to_vec()).defer(&mut node);
            }
        }
    }

    /// Starts a stagger if a change of velocity, in world space, is enough for one.
    pub(super) fn shove(&mut self, kick: Vec3, space: &SkeletonSpace) {
        let Ok(BoundRig { part: WholeBodyRig { body, .. }, .. }) = self.binding.bound() else {
            return;
        };
        let along = kick.reject_from_normalized(space.pose.rotation * body.stance.up());
        if self.stagger.shove(along, body.size * space.scale, GRAVITY) {
            let mut node = self.base().clone();
            let velocity = self.stagger.velocity.engine();
            Emission("staggered".into(), vec![velocity.to_variant()]).defer(&mut node);
            node.set_physics_process_internal(true);
        }
    }

    /// How fast the stagger moves the root, in world space.
    fn root_velocity(&self) -> Vec3 {
        if self.moves_root { self.stagger.velocity } else { Vec3::ZERO }
    }

    /// Has a crawler move with the stagger. Returns false if none carries the creature.
    pub(super) fn stagger_crawler(&self) -> bool {
        let walker = self.binding.skeleton().and_then(WalkerHandle::of);
        walker.is_some_and(|it| it.tell_crawler(|ride| ride.drift = self.root_velocity()))
    }

    /// One tick of a stagger.
    pub(super) fn tick_stagger(&mut self) {
        let delta = self.base().get_physics_process_delta_time() as f32;
        self.refresh_binding();
        self.stagger.advance(delta);
        let velocity = self.root_velocity();
        let is_staggering = self.stagger.velocity != Vec3::ZERO;
        self.base_mut().set_physics_process_internal(is_staggering);
        let Some(skeleton) = self.binding.skeleton().cloned() else { return };
        let can_step = WalkerHandle::of(&skeleton).is_some()
            || !children_of::<FootGrounder>(&skeleton).is_empty();
        if self.stagger_crawler() || !can_step || velocity == Vec3::ZERO {
            return;
        }
        let step = (velocity * delta).engine();
        // Moving the root can run the game's scripts, which may call this node.
        let _reentrant = self.base_mut();
        match root_of(&skeleton).try_cast::<CharacterBody3D>() {
            Ok(mut body) => _ = body.move_and_collide(step),
            // Physics has moved it already, if it was hit.
            Err(root) if root.clone().try_cast::<RigidBody3D>().is_ok() => {}
            Err(mut root) => root.global_translate(step),
        }
    }
}
