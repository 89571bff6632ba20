//! One frame of aiming: finds the tracked nodes and the walls, and poses the body.

use super::WeaponAim;
use super::weapon::{NO_MUZZLE, Weapon};
use crate::bridge::checks;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, Rays, collider};
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::skeleton::{bone_list, optional_bone};
use crate::bridge::ticking::{Emission, is_editor};
use crate::bridge::turn::Turn;
use crate::character::binding::skeleton_of;
use crate::character::node_tracker::{NodeTracker, drawn_transform};
use crate::character::order;
use crate::character::owner::character_of;
use glam::{Affine3A, Mat3A, Vec2, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::AimRig;
use skitter_motion::rig::analyse::AimBones;
use skitter_motion::solve::aim::{AimInput, AimSettings, Handling, TargetTracking};
use skitter_motion::{Hit, World};

/// Metres before a wall from which a muzzle that has passed it fires.
const WALL_MARGIN: f32 = 0.01;
/// A turn counts as needed until the target is back within this fraction of `turn_threshold`.
const TURN_HYSTERESIS: f32 = 0.8;
const MAX_SPINE_BONES: usize = 16;

/// Creatures and loose bodies are no walls, so that a weapon can fire at an enemy who has come close.
fn is_wall(hit: &Hit) -> bool {
    let Some(body) = collider(hit.surface) else { return true };
    let mut above = std::iter::successors(body.get_parent(), |node| node.get_parent());
    let is_creature = above.any(|it| it.is_class("SurfaceCrawler3D") || it.is_class("Skeleton3D"));
    !is_creature && (body.is_class("StaticBody3D") || !body.is_class("PhysicsBody3D"))
}

impl WeaponAim {
    pub(super) fn pose(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        let mut settings = self.settings();
        let modifier = self.base().clone();
        let Some(weapon) = self.weapon(turn)? else { return Ok(()) };
        settings.handling = self.handling(&weapon)?;
        settings.fade_time = settings.fade_time.max(weapon.min_fade_time);
        let bound = self.binding.bound()?;
        let rig = bound.part;
        // A broken path is reported, and then counts as empty.
        let mut locate = |tracker: &mut NodeTracker, property: &str, path: &NodePath| {
            let found = tracker.pose(&modifier, property, path, &bound, turn);
            if let Err(problem) = &found {
                self.reporter.problem(problem);
            }
            found.unwrap_or(None)
        };
        let aim_target = locate(&mut self.aim_target_tracker, "aim_target", &self.aim_target);
        let look_target = locate(&mut self.look_target_tracker, "look_target", &self.look_target);
        let aim_at = aim_target.filter(|_| self.aiming && weapon.is_in_use).map(|it| it.position);
        // A pistol at rest swings in one hand.
        let needs_both_hands = weapon.pistol < 0.5 || aim_at.is_some() || self.lowered;
        let input = AimInput {
            muzzle: weapon.muzzle,
            grip: weapon.grip.filter(|_| self.gripping && weapon.is_in_use && needs_both_hands),
            aim_at,
            look_at: look_target
                .or(aim_target)
                .filter(|_| self.looking)
                .map(|target| target.position),
        };
        let posed =
            bound.solve(turn, |pose| self.aim.solve(rig, &input, &settings, delta, pose))?;
        self.posed_muzzle = Some(posed);

        let is_two_handed = input.grip.is_some();
        turn.set_gripped_bone(self.carrier.filter(|_| is_two_handed).map(|bone| bone as usize));
        self.request_turn(input.aim_at.is_some());
        Ok(())
    }

    /// Starts a turn, and defers `turn_needed`, as the target passes `turn_threshold`.
    fn request_turn(&mut self, is_aiming: bool) {
        let wanted_turn = self.wants_turn;
        let threshold =
            number!(self.turn_threshold) * if wanted_turn { TURN_HYSTERESIS } else { 1.0 };
        let yaw = self.aim.target_yaw();
        self.wants_turn = is_aiming && yaw.abs() > threshold;
        if self.wants_turn && self.root_turner.target.get().is_none() {
            self.root_turner.target = NodeRef::find(&self.base(), &self.aim_target);
        }
        self.root_turner.aim(is_aiming.then_some(yaw), self.wants_turn);
        if self.wants_turn && !wanted_turn {
            Emission("turn_needed".into(), vec![yaw.to_variant()]).defer(&mut self.base().clone());
        }
    }

    /// Finds the node to turn again, and ticks only if there is work for that.
    pub(super) fn restart(&mut self) {
        let rays =
            if self.wall_mask == 0 { Rays::default() } else { Rays::new(&mut self.base_mut()) };
        let has_work = (rays.is_relayed() || !self.turn_node.is_empty()) && !is_editor();
        self.base_mut().set_physics_process_internal(has_work);
        self.rays = rays;
        self.root_turner.node = NodeRef::default();
    }

    /// Measures the body's turn, the weapon and the walls for this frame.
    fn handling(&mut self, weapon: &Weapon) -> Result<Handling, String> {
        let bound = self.binding.bound()?;
        let mut skeleton = bound.skeleton.clone();
        let to_world = drawn_transform(&mut skeleton);
        let body_turn =
            self.root_turner.measure(to_world.matrix3 * Mat3A::from_quat(bound.part.body));
        let cant = if self.level { Some(number!(self.cant)) } else { None };
        self.find_turn_node(&skeleton);
        Ok(Handling {
            tracking: TargetTracking { body_turn, is_instant: self.instant_tracking },
            raises: self.raise || weapon.is_seated,
            is_seated: weapon.is_seated,
            pistol: weapon.pistol,
            butt_drop: weapon.butt_drop,
            raises_if_needed: true,
            is_lowered: self.lowered && weapon.is_in_use,
            cant,
            length: weapon.fit.weapon_length,
            girth: weapon.fit.trunk_radius,
            wall: self.wall_ahead(&skeleton, &to_world).filter(|_| weapon.is_in_use),
        })
    }

    /// Looks `turn_node` up, if it is set and has not been found.
    fn find_turn_node(&mut self, skeleton: &Gd<Skeleton3D>) {
        if self.turn_node.is_empty() || self.root_turner.node.get().is_some() {
            return;
        }
        self.root_turner.node = NodeRef::find(&self.base(), &self.turn_node);
        if !self.root_turner.node.get().is_some_and(|node| node.is_ancestor_of(skeleton)) {
            self.root_turner.node = NodeRef::default();
            self.reporter.problem("`turn_node` is not a Node3D above the skeleton, so nothing is turned. Point it at the character's body, or clear it.");
        }
    }

    /// The start and the end of the ray for walls, in the skeleton's space, unless walls are ignored.
    fn wall_ray(&self) -> Option<(Vec3, Vec3)> {
        self.aim.wall_ray().filter(|_| self.wall_mask != 0 && !is_editor())
    }

    /// How far along that ray a wall is, in the skeleton's units.
    fn wall_ahead(&mut self, skeleton: &Gd<Skeleton3D>, to_world: &Affine3A) -> Option<f32> {
        self.wall = None;
        let (start, end) = self.wall_ray()?;
        if !self.rays.is_ready() && self.base().is_node_ready() {
            let probe = Probe::new(&mut self.base_mut(), character_of(skeleton).upcast());
            self.rays.set_probe(probe);
        }
        let [from, to] = [start, end].map(|point| to_world.transform_point3(point));
        self.wall =
            self.rays.begin_frame(from).cast_ray(from, to, self.wall_mask as u32).filter(is_wall);
        Some(start.distance(end) * self.wall?.point.distance(from) / to.distance(from))
    }

    /// Where the weapon enters a wall, if its global `muzzle` is beyond one.
    pub(super) fn wall_entry(&mut self, muzzle: Vec3, to_world: &Affine3A) -> Option<Vec3> {
        let (start, _) = self.wall_ray()?;
        let shoulder = to_world.transform_point3(start);
        let wall = match self.rays.direct() {
            Some(probe) => probe.cast_ray(shoulder, muzzle, self.wall_mask as u32).filter(is_wall),
            None => self.wall,
        }?;
        let depth = (wall.point - muzzle).dot(wall.normal);
        let clearance = (shoulder - wall.point).dot(wall.normal);
        let entry = shoulder.lerp(muzzle, clearance / (clearance + depth));
        (depth >= 0.0 && clearance > 0.0).then_some(entry + wall.normal * WALL_MARGIN)
    }

    pub(super) fn settings(&mut self) -> AimSettings {
        AimSettings {
            limit: Vec2::new(number!(self.max_yaw), number!(self.max_pitch)),
            max_speed: number!(self.max_speed),
            half_life: number!(self.half_life),
            spine_share: number!(self.spine_share),
            fade_time: number!(self.fade_time),
            recoil_distance: number!(self.recoil_distance),
            recoil_angle: number!(self.recoil_angle),
            recoil_half_life: number!(self.recoil_half_life),
            ..AimSettings::default()
        }
    }

    pub(super) fn find_rig(&self, skeleton: &Gd<Skeleton3D>) -> Result<AimRig, String> {
        let carrier = self.find_carrier(skeleton)?;
        let chosen = AimBones {
            weapon_hand: optional_bone(skeleton, "weapon_hand_bone", &self.weapon_hand_bone)?,
            off_hand: optional_bone(skeleton, "off_hand_bone", &self.off_hand_bone)?,
            head: optional_bone(skeleton, "head_bone", &self.head_bone)?,
            spine: bone_list(skeleton, "spine_bones", &self.spine_bones, MAX_SPINE_BONES)?,
        };
        let found = carrier.and_then(|carrier| rig_of(skeleton).aim(carrier as usize, &chosen));
        found.ok_or_else(|| NO_MUZZLE.into())
    }

    /// What is wrong with where it is in the scene.
    pub(super) fn placement_problems(&self) -> Vec<String> {
        let Some(skeleton) = skeleton_of(&self.base()) else { return Vec::new() };
        let carrier = self.find_carrier(&skeleton).unwrap_or(None);
        let scale = checks::uneven_scale(&self.base());
        let order = order::conflict_with_later(&self.base(), &skeleton, carrier.as_slice());
        scale.into_iter().chain(order).collect()
    }

    /// Has the rig found again in the next frame.
    pub(super) fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}
