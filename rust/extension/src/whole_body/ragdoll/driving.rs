//! One tick of a limp ragdoll: its muscles, the blows that it takes, and what it lies on.

use super::mount_body::MOUNT_LAYER;
use super::protection::{FallMotion, Protection};
use super::simulation::{CollisionLayers, LimpBone, MAX_KICK};
use super::state::{FrozenPose, LimpState, RagdollState};
use super::{PendingImpulse, SkitterRagdoll};
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::Articulation;
use skitter_motion::solve::whole::{MIN_STANDING_STRENGTH, blend_to_ragdoll};

/// The tension that holds legs curled.
const CURL_TENSION: f32 = 0.8;

impl SkitterRagdoll {
    pub(super) fn drive(&mut self, delta: f32) {
        let strength = self.strength.usable();
        let layers = self.layers();
        let is_down = self.is_wholly_limp() && strength < MIN_STANDING_STRENGTH;
        let Some(limp) = &mut self.state.limp else { return };
        let Some(skeleton) = self.binding.skeleton().cloned() else { return };
        let was_down = limp.down.is_some();
        limp.set_down(is_down, &skeleton);
        if let Some(down) = &limp.down {
            down.standing_colliders.clear_layers();
        }
        // The pose jumps as a rider leaves the saddle, and that is no motion of the limbs.
        self.state.lacks_limb_motion &= !limp.is_on_mount();
        let mask = if limp.is_on_mount() { layers.mask | MOUNT_LAYER } else { layers.mask };
        if limp.simulation.prepare_tick(delta, CollisionLayers { mask, ..layers }) {
            limp.simulation.read_gravity();
            let is_alive = self.state.is_conscious || strength > 0.0;
            self.advance_protection(is_down && is_alive && self.protects_itself, delta);
            self.state.pull_muscles(strength, delta);
            self.push_bodies(delta);
        }
        let Some(limp) = &mut self.state.limp else { return };
        let ground = limp.ground_below(&skeleton, layers.mask);
        limp.simulation.let_characters_through(ground.as_ref().map(Gd::instance_id));
        if let Some(ground) = ground {
            limp.watch.set_ground(ground);
        }
        if is_down && !was_down {
            self.move_root(|limp| limp.watch.nudge());
        }
    }

    /// Starts, runs or ends a person's fall reflex.
    fn advance_protection(&mut self, is_wanted: bool, delta: f32) {
        let state = &mut self.state;
        let (Some(limp), Ok(bound)) = (&mut state.limp, self.binding.bound()) else { return };
        let body = &bound.part.body;
        if !is_wanted || !body.is_erect {
            state.protection = None;
            return;
        }
        if state.protection.is_none() || state.shove != Vec3::ZERO {
            state.protection = limp.begin_protection(bound.skeleton, body, state.frozen.as_ref());
        }
        let Some(protection) = &mut state.protection else { return };
        let mask = self.collision_mask as u32;
        let Some(mut level) = limp.level_query(bound.skeleton, mask) else { return };
        let Some(pelvis) = limp.simulation.limp_bones().first().map(|bone| bone.motion) else {
            return;
        };
        let impulse: Vec3 = self.hits.iter().map(|hit| hit.impulse).sum();
        let kick = state.shove + impulse / limp.simulation.mass();
        let kick = kick.clamp(Vec3::splat(-MAX_KICK), Vec3::splat(MAX_KICK));
        let motion = FallMotion {
            pelvis,
            velocity: limp.simulation.velocity() + kick,
            kick,
            gravity: limp.simulation.gravity(),
            can_step: !limp.is_on_mount() && !limp.severed.contains(&true),
        };
        protection.advance(body, &motion, &mut level, delta);
    }

    /// Applies the blows and the shove that have waited for this tick, and tips a rider off.
    fn push_bodies(&mut self, delta: f32) {
        let Some(limp) = &mut self.state.limp else { return };
        for PendingImpulse { point, impulse } in self.hits.drain(..) {
            limp.simulation.hit(point, impulse);
        }
        let shove = std::mem::take(&mut self.state.shove);
        if shove != Vec3::ZERO {
            limp.simulation.push_upper_body(shove);
        }
        if let Some(down) = &mut limp.down {
            down.mount.take_if(|mount| !mount.advance(&mut limp.simulation, limp.size, delta));
        }
    }
}

impl RagdollState {
    /// Pulls the bodies toward the fall reflex while that lasts, and otherwise toward the animation.
    fn pull_muscles(&mut self, strength: f32, delta: f32) {
        let Some(LimpState { simulation, .. }) = &mut self.limp else { return };
        if let Some(protection) = &self.protection
            && let Some(reflex) = protection.reflex()
        {
            let support = if reflex.is_stepping() { 1.0 } else { 0.0 };
            simulation.drive(&protection.goals, reflex.tension(), support, delta);
            self.lacks_limb_motion = false;
            return;
        }
        let tension = strength * self.protection.as_ref().map_or(1.0, Protection::handover);
        simulation.drive(&self.goals, tension.max(CURL_TENSION * self.curled), strength, delta);
        if self.lacks_limb_motion
            && self.has_goal_motion
            && let Some(carrier) = &self.skeleton_motion
        {
            simulation.add_limb_motion(&self.goals, carrier);
            self.lacks_limb_motion = false;
        }
    }
}

impl LimpState {
    fn is_on_mount(&self) -> bool {
        self.down.as_ref().is_some_and(|down| down.mount.is_some())
    }

    /// Starts a fall from the pose that the bodies have now.
    fn begin_protection(
        &mut self,
        skeleton: &Skeleton3D,
        body: &Articulation,
        frozen: Option<&FrozenPose>,
    ) -> Option<Protection> {
        let space = SkeletonSpace::of(skeleton).ok()?;
        let mut pose = frozen?.pose.detached();
        let mut fallen = vec![None; body.links.len()];
        for LimpBone { link, motion } in self.simulation.limp_bones() {
            fallen[link] = Some(space.skeleton_pose(motion.pose));
        }
        blend_to_ragdoll(body, &fallen, 1.0, &mut pose);
        Some(Protection::new(pose, space))
    }
}
