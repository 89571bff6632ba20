//! A ragdoll's physics tick, and what it does as it leaves the world and comes back.

use super::SkitterRagdoll;
use super::level_query::{FloorHit, LevelQuery};
use super::rising::{FallenBody, StandingPlace};
use super::simulation::{CollisionLayers, LimpBone};
use super::state::{LimpState, NEAR_DISTANCE, RagdollRequest, RagdollState, Recovery, TreeAbsence};
use crate::bridge::report::flush;
use crate::bridge::ticking::{Emission, defer, is_on_main_thread};
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::Vec3;
use godot::classes::{Engine, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::math::facing;
use skitter_motion::rig::Articulation;
use skitter_motion::solve::whole::GettingUp;

/// How far under the body its ground is looked for, in leg lengths.
const GROUND_SEARCH_DEPTH: f32 = 500.0;
/// A body that has the strength to stand is on its feet within this many leg lengths of its pose.
const STANDING_DISTANCE: f32 = 0.4;

impl SkitterRagdoll {
    /// Drives the bodies, or starts a recovery that has been asked for.
    pub(super) fn tick(&mut self) {
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let delta = self.base().get_physics_process_delta_time() as f32;
        let outcome = self.refresh_binding();
        if let Err(problem) = &outcome {
            self.reporter.problem(problem);
        }
        // An inactive modifier shows nothing, so its bodies would lie there unseen.
        if outcome.is_err() || !self.base().is_active() || !self.state.follow_root(delta) {
            self.stop();
        } else if let Some(RagdollRequest::Rise(time)) = self.state.request {
            self.start_recovery(time);
        } else {
            self.drive(delta);
        }
        flush!(self);
    }

    /// The layers to use now. What is hidden still falls, but nothing can touch it.
    pub(super) fn layers(&self) -> CollisionLayers {
        let layer = if self.base().is_visible_in_tree() { self.collision_layer as u32 } else { 0 };
        CollisionLayers { layer, mask: self.collision_mask as u32 }
    }

    /// Makes a `change` that moves the root. That can run the game's scripts, which may call this node,
    /// and may even stop it.
    pub(super) fn move_root(&mut self, change: impl FnOnce(&mut LimpState)) {
        let Some(mut limp) = self.state.limp.take() else { return };
        let reentrant = self.base_mut();
        change(&mut limp);
        drop(reentrant);
        self.state.limp =
            Some(limp).filter(|_| self.limp_bones.is_some() || self.state.request.is_some());
    }

    /// Ends the simulation, and puts the root where the creature is to get up.
    fn start_recovery(&mut self, time: Option<f32>) {
        self.base_mut().set_physics_process_internal(false);
        self.hits.clear();
        self.move_root(|limp| limp.watch.undo_nudge());
        self.state.request = None;
        self.state.restored.clear();
        self.state.recovery = Some(Recovery { time, getting_up: None });
        self.state.protection = None;
        self.state.is_conscious = false;
        self.state.shove = Vec3::ZERO;
        let Some(mut limp) = self.state.limp.take() else { return };
        let Ok(bound) = self.binding.bound() else { return };
        let skeleton = bound.skeleton.clone();
        let root = limp.watch.root.clone();
        let bones = limp.simulation.limp_bones();
        let mut site = RecoverySite::default();
        if let Some(LimpBone { link: 0, motion: pelvis }) = bones.first() {
            let animated = self.state.goals.first().map(|goal| goal.pose.position);
            let mask = self.collision_mask as u32;
            site = limp.recovery_site(&skeleton, &bound.part.body, pelvis.pose, animated, mask);
        }
        let up = limp.simulation.up();
        let level = limp.level_query(&skeleton, self.collision_mask as u32);
        drop(limp);
        if let Some(place) = &site.place {
            // Moving the root can run the game's scripts, which may call this node or free the skeleton.
            let _reentrant = self.base_mut();
            place.put(root);
        }
        if !skeleton.is_instance_valid() || !skeleton.is_inside_tree() {
            return;
        }
        let Ok(space) = SkeletonSpace::of(&skeleton) else { return };
        let state = &mut self.state;
        state.goals.clear();
        for bone in bones {
            if let Some(fallen) = state.fallen.get_mut(bone.link) {
                *fallen = Some(space.skeleton_pose(bone.motion.pose));
            }
        }
        if let Some(recovery) = &mut state.recovery
            && time != Some(0.0)
            && let Some(floor) = site.floor
            && let Some(mut level) = level
            && let Ok(bound) = self.binding.bound()
        {
            let rotation = facing(Vec3::NEG_Z, up);
            let floor = space.skeleton_pose(Transform { rotation, position: floor.point });
            let cast = |from: Vec3, to: Vec3| level.cast_in(&space, from, to);
            recovery.getting_up =
                Some(GettingUp::begin(&bound.part.body, &state.fallen, floor, cast));
        }
    }

    /// Takes the bodies out of physics, as the node is disabled or leaves the tree.
    pub(super) fn leave_world(&mut self) {
        if let Some(limp) = &mut self.state.limp {
            limp.simulation.suspend();
        }
    }

    /// Notes when a limp creature has left, and whether its ground leaves with it.
    pub(super) fn leave_tree(&mut self) {
        self.leave_world();
        let Some(limp) = &mut self.state.limp else {
            // Nothing of a recovery is left to show when it comes back.
            self.state.weight = 0.0;
            return;
        };
        let frame = Engine::singleton().get_process_frames();
        limp.absence = Some(TreeAbsence { frame, stays_limp: false });
        if limp.watch.ground().is_some() && godot::sys::is_main_thread() {
            defer(&self.to_gd(), |mut this| {
                let mut this = this.bind_mut();
                if let Some(LimpState { watch, absence: Some(absence), .. }) = &mut this.state.limp
                {
                    absence.stays_limp |= watch.ground().is_some_and(|it| !it.is_inside_tree());
                }
            });
        }
    }

    /// Lets shots find it, and has a creature that is back by the next frame stay limp.
    pub(super) fn enter_tree(&mut self) {
        self.base_mut().add_to_group(super::HITTABLE_GROUP);
        if let Some(LimpState { absence: Some(absence), .. }) = &mut self.state.limp {
            absence.stays_limp |= Engine::singleton().get_process_frames() <= absence.frame + 1;
        }
    }

    /// Gives everything back to the animation at once.
    pub(super) fn stop(&mut self) {
        let mut node = self.base().clone();
        if self.state.recovery.is_some()
            || matches!(self.state.request, Some(RagdollRequest::Rise(_)))
        {
            Emission("recovered".into(), Vec::new()).defer(&mut node);
        }
        self.state = RagdollState::default();
        self.limp_bones = None;
        self.hits.clear();
        node.set_physics_process_internal(false);
    }
}

/// Where a creature gets up.
#[derive(Default)]
struct RecoverySite {
    /// The ground that it lies on. `None` if it is on its feet or in the air.
    floor: Option<FloorHit>,
    /// Where its root goes. `None` if that stays where it is.
    place: Option<StandingPlace>,
}

impl LimpState {
    /// A query that passes through the creature's own bodies.
    pub fn level_query(&self, node: &Node3D, mask: u32) -> Option<LevelQuery> {
        LevelQuery::new(node, mask, self.simulation.rids().iter().chain(&self.own_solids).copied())
    }

    /// What the body lies on or falls toward.
    pub fn ground_below(&self, skeleton: &Node3D, mask: u32) -> Option<Gd<Node3D>> {
        let centre = self.simulation.centre();
        let down = -self.simulation.up();
        let mut level = self.level_query(skeleton, mask)?;
        level.cast(centre, centre + down * GROUND_SEARCH_DEPTH * self.size)?.collider
    }

    /// Where a wholly limp creature gets up. `pelvis` is its first link's bone, and `animated` is where
    /// the animation has that, both in world space.
    fn recovery_site(
        &self,
        skeleton: &Gd<Skeleton3D>,
        body: &Articulation,
        pelvis: Transform,
        animated: Option<Vec3>,
        mask: u32,
    ) -> RecoverySite {
        let mut site = RecoverySite::default();
        let root = &self.watch.root;
        let Some(mut level) = self.level_query(skeleton, mask) else { return site };
        let Ok(space) = SkeletonSpace::of(skeleton) else { return site };
        let is_standing = self.down.is_none()
            && animated
                .is_some_and(|it| it.distance(pelvis.position) < STANDING_DISTANCE * self.size);
        if is_standing || !root.is_instance_valid() {
            return site;
        }
        let velocity = self.simulation.velocity();
        let fallen = FallenBody { root, body, space, pelvis, velocity, up: self.simulation.up() };
        site.floor = fallen.floor(&mut level);
        let centre = self.simulation.centre();
        let is_placed_by_game =
            self.placed_at.is_some_and(|it| it.distance(centre) < NEAR_DISTANCE * self.size);
        if !is_placed_by_game {
            site.place = fallen.find_place(site.floor.as_ref(), &mut level);
        }
        site
    }
}
