//! What a reaction does to the pose in a frame, to the root in a tick, and to a gait as wounds change.

use super::{SkitterReaction, severed};
use crate::bridge::convert::ToEngine;
use crate::bridge::node_ref::children_of;
use crate::bridge::number::number;
use crate::bridge::ticking::Emission;
use crate::character::{Binding, FootGrounder, WeaponAim};
use crate::creature::Walker;
use crate::whole_body::figure::{Figure, Space, root_of};
use crate::whole_body::limits::Limits;
use glam::Vec3;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::solve::whole::{Flinch, Footing, Stagger, Wounds};

/// The gravity that balance is judged by, in m/s².
const GRAVITY: f32 = 9.8;

impl SkitterReaction {
    /// Finds the body again if the skeleton has changed.
    pub(super) fn refresh(&mut self) {
        if self.binding.is_stale() {
            self.binding =
                Binding::new(&self.base(), |it| Figure::find(it, (false, &Limits::default()), &[]));
            if let Some((_, Figure { body, .. })) = self.binding.rig() {
                (self.flinch, self.wounds) = (Flinch::new(body), Wounds::new(body));
                _ = self.assess();
            }
        }
    }

    /// Has it shown from the next frame on, after any aiming.
    pub(super) fn wake(&mut self) {
        self.is_busy = true;
        let (Some(mut skeleton), node) = (self.binding.skeleton().cloned(), self.base().clone())
        else {
            return;
        };
        if let Some(aim) = children_of::<WeaponAim>(&skeleton)
            .last()
            .filter(|aim| aim.get_index() > node.get_index())
        {
            skeleton.call_deferred("move_child", vslice![node, aim.get_index()]);
        }
    }

    /// Works out what the hurts and the cuts mean for each limb, and tells any gait.
    pub(super) fn assess(&mut self) -> Result<(), String> {
        let bound = self.binding.bound()?;
        let (Figure { body, plan }, walker) = (bound.rig, Walker::of(bound.skeleton));
        let find = |name: &GString| usize::try_from(bound.skeleton.find_bone(name)).ok();
        self.cuts.iter_mut().for_each(|cut| cut.bone = find(&cut.name));
        for (index, leg) in body.legs() {
            let is_own = |bone: usize| {
                body.owner(bone).is_some_and(|link| body.links[link].chain == Some(index))
            };
            let hurt = self
                .hurts
                .iter()
                .rfind(|hurt| find(&hurt.0).is_some_and(is_own))
                .map_or(0.0, |hurt| hurt.1);
            let last = body.links[leg.end.unwrap_or(leg.segments[leg.segments.len() - 1])].bone;
            let is_lost = self
                .cuts
                .iter()
                .filter_map(|cut| cut.bone)
                .any(|top| plan.skeleton().carries(top, last));
            self.wounds.set(index, hurt, is_lost);
            let hip = body.links[leg.segments[0]].rest.position;
            walker
                .iter()
                .for_each(|it| it.impair(hip, |leg| (leg.lameness, leg.is_lost) = (hurt, is_lost)));
        }
        walker.map(|it| it.tell_crawler(|ride| ride.slowing = 1.0 - self.wounds.pace(body)));
        Ok(())
    }

    /// Leaves a gait and its crawler as if nothing had happened.
    pub(super) fn let_walker_go(&mut self) {
        self.stagger = Stagger::default();
        let Some((skeleton, Figure { body, .. })) = self.binding.rig() else { return };
        let Some(walker) = Walker::of(skeleton) else { return };
        for hip in body.legs().map(|(_, leg)| body.links[leg.segments[0]].rest.position) {
            walker.impair(hip, |leg| (leg.lameness, leg.is_lost) = (0.0, false));
        }
        walker.tell_crawler(|ride| (ride.slowing, ride.drift) = (0.0, Vec3::ZERO));
    }

    pub(super) fn pose(&mut self, delta: f32) -> Result<(), String> {
        self.refresh();
        let (settle_time, mut node) = (number!(self.settle_time), self.base().clone());
        let mut bound = self.binding.bound()?;
        let (figure, space) = (bound.rig, Space::drawn(bound.skeleton)?);
        let (body, cuts, hits) = (&figure.body, &self.cuts, &mut self.hits);
        let (flinch, wounds) = (&mut self.flinch, &mut self.wounds);
        let mut aims = (0..bound.skeleton.get_child_count()).filter_map(|child| {
            bound.skeleton.get_child(child)?.try_cast::<WeaponAim>().ok()?.bind().gripped_bone()
        });
        let gripped = aims.next_back().filter(|_| flinch.is_moving() || !hits.is_empty());
        bound.run(|bones| {
            let carries = |top: usize, link: usize| {
                figure.plan.skeleton().carries(top, body.links[link].bone)
            };
            let has = |link: usize| {
                !cuts.iter().any(|cut| cut.bone.is_some_and(|top| carries(top, link)))
            };
            for (point, kick) in hits.drain(..) {
                let kick = space.pose.rotation.conjugate() * kick / space.scale;
                flinch.hit(body, (space.point_inward(point), kick), settle_time, has, bones);
            }
            let mut footing = Footing::read(body, |leg| !wounds.is_lost(leg), bones);
            gripped.into_iter().for_each(|bone| footing.share_grip(body, bone, bones));
            if wounds.shows() {
                let into_world = Pose { position: space.pose.position / space.scale, ..space.pose };
                wounds.advance(body, &footing, &into_world, delta);
                wounds.pose(body, &footing, bones);
            }
            if flinch.is_moving() {
                flinch.advance(body, settle_time, delta);
                flinch.pose(body, &mut footing, bones);
            }
            footing.restore(body, bones);
        })?;
        let mass = figure.mass(self.mass.usable(), space.scale);
        for cut in &mut self.cuts {
            let Some(top) = cut.bone else { continue };
            if std::mem::take(&mut cut.is_to_drop)
                && let Some(part) = severed::drop(bound.skeleton, figure, top, (&space, mass))
            {
                Emission("part_dropped".into(), vslice![cut.name, part].to_vec()).defer(&mut node);
            }
            severed::hide(bound.skeleton, figure, top);
        }
        self.is_busy = self.flinch.is_moving() || self.wounds.shows() || !self.cuts.is_empty();
        Ok(())
    }

    /// Starts a stagger if a change of velocity, in world space, is enough for one.
    pub(super) fn shove(&mut self, kick: Vec3, space: &Space) {
        let Some((_, Figure { body, .. })) = self.binding.rig() else { return };
        let along = kick.reject_from_normalized(space.pose.rotation * body.stance.up());
        if self.stagger.shove(along, body.size * space.scale, GRAVITY) {
            let (mut node, velocity) = (self.base().clone(), self.stagger.velocity.engine());
            Emission("staggered".into(), vec![velocity.to_variant()]).defer(&mut node);
            node.set_physics_process_internal(true);
        }
    }

    /// One tick of a stagger.
    pub(super) fn drift(&mut self) {
        let delta = self.base().get_physics_process_delta_time() as f32;
        let before = self.stagger.velocity;
        self.stagger.advance(delta);
        let velocity = if self.moves_root { self.stagger.velocity } else { Vec3::ZERO };
        let is_staggering = self.stagger.velocity != Vec3::ZERO;
        self.base_mut().set_physics_process_internal(is_staggering);
        let Some(skeleton) = self.binding.skeleton().cloned().filter(|_| before != Vec3::ZERO)
        else {
            return;
        };
        let walker = Walker::of(&skeleton);
        let can_step = walker.is_some() || !children_of::<FootGrounder>(&skeleton).is_empty();
        if walker.is_some_and(|it| it.tell_crawler(|ride| ride.drift = velocity))
            || !can_step
            || velocity == Vec3::ZERO
        {
            return;
        }
        let (step, _reentrant) = ((velocity * delta).engine(), self.base_mut());
        match root_of(&skeleton).try_cast::<CharacterBody3D>() {
            Ok(mut body) => _ = body.move_and_collide(step),
            // Physics has moved it already, if it was hit.
            Err(root) if root.clone().try_cast::<RigidBody3D>().is_ok() => {}
            Err(mut root) => root.global_translate(step),
        }
    }
}
