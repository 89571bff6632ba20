//! One frame of aiming: finds the markers and the walls, and poses the body.

use super::WeaponAim;
use crate::bridge::checks;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, Rays};
use crate::bridge::skeleton::{bone_list, optional_bone};
use crate::bridge::ticking::{Emission, is_editor};
use crate::character::binding::{Binding, skeleton_of};
use crate::character::legs::character_of;
use crate::character::marker::{Marker, drawn};
use crate::character::posing::Posing;
use crate::character::{order, plan_of};
use glam::{Affine3A, Mat3A, Vec2};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::World;
use skitter_motion::aim::{AimInput, AimRig, AimSettings};
use skitter_motion::body_plan::AimBones;
use skitter_motion::solve::aim::{Handling, Tracking};

/// A trunk's radius, as a share of half its width.
const TRUNK_DEPTH: f32 = 0.9;
const MAX_SPINE: usize = 16;
const NO_MUZZLE: &str = "`muzzle` is not a node that a hand carries. Point it at a Node3D under a BoneAttachment3D on the hand that holds the weapon.";

impl WeaponAim {
    /// The bone that carries the weapon, while the other hand is on it too.
    pub fn gripped_bone(&self) -> Option<usize> {
        let grips = self.gripping && !self.foregrip.is_empty() && self.base().is_active();
        self.carrier.filter(|_| grips).map(|bone| bone as usize)
    }

    pub(super) fn pose(&mut self, delta: f32) -> Result<(), String> {
        let (mut settings, modifier) = (self.settings(), self.base().clone());
        let skeleton = self.binding.skeleton().ok_or(NO_MUZZLE)?;
        let muzzle = self
            .found_muzzle
            .pose(&modifier, "muzzle", &self.muzzle, skeleton)
            .inspect_err(|_| self.carrier = None)?
            .ok_or(NO_MUZZLE)?;
        // The weapon may have changed hands.
        if std::mem::replace(&mut self.carrier, self.found_muzzle.bone()) != self.carrier {
            self.binding = Binding::new(&modifier, |skeleton| self.find_rig(skeleton));
            self.sizes = None;
        }
        settings.handling = self.handling()?;
        let mut bound = self.binding.bound()?;
        let (skeleton, rig) = (&*bound.skeleton, bound.rig);
        let mut find = |marker: &mut Marker, property: &str, path: &NodePath| {
            marker
                .pose(&modifier, property, path, skeleton)
                .inspect_err(|problem| self.reporter.problem(problem))
                .ok()
                .flatten()
        };
        let target = find(&mut self.found_aim_target, "aim_target", &self.aim_target)
            .map(|target| target.position);
        let look_at = find(&mut self.found_look_target, "look_target", &self.look_target)
            .map(|target| target.position);
        let grip = find(&mut self.found_foregrip, "foregrip", &self.foregrip);
        if grip.is_some() && (rig.off_arm.is_none() || self.found_foregrip.bone() != self.carrier) {
            return Err("`foregrip` is not on the weapon, or there is no other hand. Put it beside the muzzle, and set `off_hand_bone`.".into());
        }
        let input = AimInput {
            muzzle,
            grip: grip.filter(|_| self.gripping),
            aim_at: target.filter(|_| self.aiming),
            look_at: look_at.or(target).filter(|_| self.looking),
        };
        self.posed_muzzle =
            Some(bound.run(|bones| self.aim.solve(rig, &input, &settings, delta, bones))?);

        // It must come well back inside before the signal is emitted again.
        let threshold = number!(self.turn_threshold);
        let yaw = self.aim.target_yaw();
        let wants_turn = input.aim_at.is_some()
            && yaw.abs() > threshold * if self.wants_turn { 0.8 } else { 1.0 };
        self.turning.aim(input.aim_at.map(|_| yaw), wants_turn);
        if !std::mem::replace(&mut self.wants_turn, wants_turn) && wants_turn {
            Emission("turn_needed".into(), vec![yaw.to_variant()]).defer(&mut modifier.clone());
        }
        Ok(())
    }

    /// Finds the node to turn again, and ticks only if there is work for that.
    pub(super) fn restart(&mut self) {
        let rays =
            if self.wall_mask == 0 { Rays::default() } else { Rays::new(&mut self.base_mut()) };
        let has_work = (rays.is_relayed() || !self.turn_node.is_empty()) && !is_editor();
        self.base_mut().set_physics_process_internal(has_work);
        (self.rays, self.turning.node) = (rays, NodeRef::default());
    }

    fn handling(&mut self) -> Result<Handling, String> {
        let bound = self.binding.bound()?;
        let (mut skeleton, body) = (bound.skeleton.clone(), bound.rig.body);
        let placed = drawn(&mut skeleton);
        let mut handling = Handling {
            tracking: Tracking {
                body_turn: self.turning.measure(placed.matrix3 * Mat3A::from_quat(body)),
                is_instant: self.instant_tracking,
            },
            raises: self.raise,
            is_lowered: self.lowered,
            cant: self.level.then(|| number!(self.cant)),
            ..Handling::default()
        };
        if self.raise || self.lowered || self.level || self.wall_mask != 0 {
            (handling.length, handling.girth) = *self.sizes.get_or_insert_with(|| {
                let girth = plan_of(&skeleton).rig().map_or(0.0, |rig| rig.body.girth);
                (self.found_muzzle.extent_behind(), TRUNK_DEPTH * girth)
            });
        }
        if !self.turn_node.is_empty() && self.turning.node.get().is_none() {
            self.turning.node = NodeRef::find(&self.base(), &self.turn_node);
            if !self.turning.node.get().is_some_and(|node| node.is_ancestor_of(&skeleton)) {
                self.turning.node = NodeRef::default();
                self.reporter.problem("`turn_node` is not a Node3D above the skeleton, so nothing is turned. Point it at the character's body, or clear it.");
            }
        }
        handling.wall = self.wall_ahead(&skeleton, &placed);
        Ok(handling)
    }

    /// How far along the weapon's reach a wall is, in the skeleton's units.
    fn wall_ahead(&mut self, skeleton: &Gd<Skeleton3D>, placed: &Affine3A) -> Option<f32> {
        let (start, end) = self.aim.reach().filter(|_| self.wall_mask != 0 && !is_editor())?;
        if !self.rays.is_ready() && self.base().is_node_ready() {
            let probe = Probe::new(&mut self.base_mut(), character_of(skeleton));
            self.rays.set_probe(probe);
        }
        let [from, to] = [start, end].map(|point| placed.transform_point3(point));
        let hit = self.rays.begin_frame(from).cast_ray(from, to, self.wall_mask as u32)?;
        Some(start.distance(end) * hit.point.distance(from) / to.distance(from))
    }

    pub(super) fn settings(&mut self) -> AimSettings {
        let mut settings = AimSettings::default();
        settings.limit = Vec2::new(number!(self.max_yaw), number!(self.max_pitch));
        settings.max_speed = number!(self.max_speed);
        settings.half_life = number!(self.half_life);
        settings.spine_share = number!(self.spine_share);
        settings.fade_time = number!(self.fade_time);
        settings.recoil_distance = number!(self.recoil_distance);
        settings.recoil_angle = number!(self.recoil_angle);
        settings.recoil_half_life = number!(self.recoil_half_life);
        settings
    }

    pub(super) fn find_rig(&self, skeleton: &Gd<Skeleton3D>) -> Result<(AimRig, Posing), String> {
        let mut muzzle = Marker::default();
        muzzle.pose(&self.base(), "muzzle", &self.muzzle, skeleton)?;
        let mut chosen = AimBones::default();
        chosen.weapon_hand = optional_bone(skeleton, "weapon_hand_bone", &self.weapon_hand_bone)?;
        chosen.off_hand = optional_bone(skeleton, "off_hand_bone", &self.off_hand_bone)?;
        chosen.head = optional_bone(skeleton, "head_bone", &self.head_bone)?;
        chosen.spine = bone_list(skeleton, "spine_bones", &self.spine_bones, MAX_SPINE)?;
        let plan = plan_of(skeleton);
        let rig = muzzle
            .bone()
            .and_then(|carrier| plan.aim(carrier as usize, &chosen))
            .ok_or(NO_MUZZLE)?;
        Posing::new(plan.skeleton(), rig.bones()).map(|posing| (rig, posing))
    }

    /// What is wrong with where it is in the scene.
    pub(super) fn misplacements(&self) -> Vec<String> {
        let Some(skeleton) = skeleton_of(&self.base()) else { return Vec::new() };
        let mut muzzle = Marker::default();
        let carrier =
            muzzle.pose(&self.base(), "muzzle", &self.muzzle, &skeleton).ok().and(muzzle.bone());
        checks::uneven_scale(&self.base())
            .into_iter()
            .chain(order::undone_later(&self.base(), &skeleton, carrier.as_slice()))
            .collect()
    }

    pub(super) fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}
