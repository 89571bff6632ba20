//! A ragdoll's drawn frame: notes where the animation has each link, and shows the bodies.

use super::SkitterRagdoll;
use super::state::{RagdollRequest, RagdollState, is_severed};
use crate::bridge::number::number;
use crate::bridge::report::flush;
use crate::bridge::ticking::{Emission, is_editor, is_on_main_thread};
use crate::bridge::turn::Turn;
use crate::character::RigBinding;
use crate::whole_body::body_rig::WholeBodyRig;
use crate::whole_body::skeleton_space::SkeletonSpace;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::base::math::smoothstep;
use skitter_motion::pose::PooledPose;
use skitter_motion::rig::Articulation;
use skitter_motion::solve::whole::{self, GettingUp, Lying, MIN_STANDING_STRENGTH};

/// Seconds in which legs curl.
const CURL_TIME: f32 = 0.7;

impl SkitterRagdoll {
    /// All that an idle ragdoll does: follows how its skeleton moves as a whole.
    pub(super) fn watch_skeleton(&mut self) {
        if is_editor() || !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        if self.binding.is_stale() {
            self.binding =
                RigBinding::new(&self.base(), |it| WholeBodyRig::for_physics(it, &self.limits));
        }
        self.state.goals.clear();
        if let Err(problem) = self.note_skeleton() {
            self.reporter.problem(&problem);
            flush!(self);
        }
    }

    /// Measures how the skeleton moves, and returns where it is as of the last tick.
    fn note_skeleton(&mut self) -> Result<SkeletonSpace, String> {
        let tick = self.base().get_physics_process_delta_time() as f32;
        let bound = self.binding.bound()?;
        let space = SkeletonSpace::of(bound.skeleton)?;
        self.state.note_skeleton(bound.part, &space, tick);
        Ok(space)
    }

    /// One frame of a ragdoll that is about to fall, is limp or is recovering.
    pub(super) fn pose(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        self.refresh_binding()?;
        // `reparent` has the skeleton updated before it puts the node back where it was.
        let absence = self.state.limp.as_ref().and_then(|limp| limp.absence.as_ref());
        let may_be_reparenting = absence.is_some_and(|absence| absence.stays_limp);
        if !may_be_reparenting && !self.state.follow_root(0.0) {
            self.stop();
        }
        let strength = number!(self.strength);
        let max_curl = number!(self.curl);
        let space = self.note_skeleton()?;
        let mut node = self.base().clone();
        let tick = node.get_physics_process_delta_time() as f32;
        let is_down = self.is_wholly_limp() && strength < MIN_STANDING_STRENGTH;
        let bound = self.binding.bound()?;
        let body_rig = bound.part;
        let body = &body_rig.body;
        let state = &mut self.state;

        // Note what the animation asks for.
        let has_fallen = state.limp.is_some() || !state.restored.is_empty();
        let curls = body.is_sprawling && is_down && has_fallen;
        state.curled = if curls { (state.curled + delta / CURL_TIME).min(max_curl) } else { 0.0 };
        let recovery_time = bound.solve(turn, |pose| {
            // The muscles pull the legs in, and the pose shows only as much of that as they manage.
            let mut curled = (state.curled > 0.0).then(|| PooledPose::copy_of(pose));
            if let Some(curled) = curled.as_deref_mut() {
                whole::curl(body, state.curled, curled);
            }
            let goal = curled.as_deref().unwrap_or(pose);
            state.note_goals(body_rig, &space, tick, goal);
            let recovery = state.recovery.as_ref()?;
            let suitable_time =
                || whole::rising_time(body, space.scale, recovery.getting_up.is_some(), goal);
            Some(recovery.time.unwrap_or_else(suitable_time))
        })?;

        // Find where the limp links are, and how much they count.
        if state.limp.is_some() {
            state.read_bodies(body, &SkeletonSpace::drawn(bound.skeleton)?);
        } else if !state.restored.is_empty() {
            let restored = state.restored_links(body_rig);
            state.fallen = restored.map(|bone| Some(space.skeleton_pose(bone?.pose))).collect();
            state.weight = 1.0;
        } else if let Some(time) = recovery_time {
            state.weight = if time > 0.0 { (state.weight - delta / time).max(0.0) } else { 0.0 };
            if state.weight == 0.0 {
                state.recovery = None;
                Emission("recovered".into(), Vec::new()).defer(&mut node);
            }
        }
        if state.weight > 0.0 && state.fallen.len() == body.links.len() && !state.is_respawning() {
            bound.solve(turn, |pose| state.blend_into(body, strength, pose))?;
        }

        // Start the bodies if that has been asked for, or if a link has been severed or healed.
        let have_links_changed = bound.solve(turn, |pose| {
            let severed = body.bones().map(|bone| is_severed(pose, bone));
            state.limp.as_ref().is_some_and(|limp| !severed.eq(limp.severed.iter().copied()))
        })?;
        let should_start = match state.request {
            Some(RagdollRequest::Fall) => true,
            Some(RagdollRequest::Rise(_)) => false,
            None => have_links_changed,
        };
        if should_start {
            state.request = None;
            let pose = bound.solve(turn, |pose| pose.detached())?;
            self.start_simulation(&space, pose)?;
        }
        Ok(())
    }

    /// Finds the body again if it may have changed. A limp one must come out the same.
    pub(super) fn refresh_binding(&mut self) -> Result<(), String> {
        if self.binding.is_stale() || self.state.request == Some(RagdollRequest::Fall) {
            self.binding =
                RigBinding::new(&self.base(), |it| WholeBodyRig::for_physics(it, &self.limits));
            let is_same = |bones: &[usize]| {
                let body_rig = self.binding.bound().ok().map(|bound| bound.part);
                body_rig.is_some_and(|body_rig| body_rig.body.bones().eq(bones.iter().copied()))
            };
            if self.state.limp.as_ref().is_some_and(|limp| !is_same(&limp.bones)) {
                return Err("its skeleton was changed while it was limp, so it has stopped. Call `go_limp` again.".into());
            }
        }
        if self.state.limp.as_ref().is_some_and(|limp| !limp.simulation.is_intact()) {
            return Err("one of its bodies was removed while it was limp, so it has stopped. Call `recover` first.".into());
        }
        Ok(())
    }
}

impl RagdollState {
    /// Takes the limp links' poses from their bodies. `drawn` is the skeleton as it is drawn.
    fn read_bodies(&mut self, body: &Articulation, drawn: &SkeletonSpace) {
        let Some(limp) = &self.limp else { return };
        for (link, pose) in limp.simulation.drawn_bones() {
            self.fallen[link] = Some(drawn.skeleton_pose(pose));
        }
        self.is_face_up = self.fallen[0].is_some_and(|pelvis| {
            let from_rest = pelvis.rotation * body.links[0].rest.rotation.conjugate();
            Lying::of(body, drawn.pose.rotation * from_rest, limp.simulation.up()).is_face_up
        });
    }

    /// Whether the game has moved the root and asked for an instant recovery. The corpse must not be
    /// shown while that waits for the next tick.
    fn is_respawning(&self) -> bool {
        self.request == Some(RagdollRequest::Rise(Some(0.0)))
            && self.limp.as_ref().is_some_and(|limp| limp.placed_at.is_some())
    }

    /// Blends the fallen links into the pose, by their weight.
    fn blend_into(&mut self, body: &Articulation, strength: f32, pose: &mut Pose) {
        let getting_up = self.recovery.as_mut().and_then(|recovery| recovery.getting_up.as_mut());
        let progress = 1.0 - self.weight;
        let fallen_weight = match getting_up {
            Some(_) => GettingUp::fallen_weight(body, progress),
            None => smoothstep(0.0, 1.0, self.weight),
        };
        let frozen_weight = fallen_weight * (1.0 - strength);
        if let Some(frozen) = &self.frozen
            && frozen_weight > 0.0
            && frozen.pose.skeleton().len() == pose.skeleton().len()
        {
            pose.blend(&frozen.pose, &frozen.mask, frozen_weight);
        }
        match getting_up {
            Some(getting_up) => getting_up.pose(body, &self.fallen, progress, pose),
            None => whole::blend_to_ragdoll(body, &self.fallen, fallen_weight, pose),
        }
    }
}
