//! Finds the weapon to aim: one that a holder has, or one that is fixed to a hand.

use super::{WeaponAim, WeaponFit};
use crate::bridge::node_ref::children_of;
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::turn::Turn;
use crate::character::binding::{RigBinding, skeleton_of};
use crate::character::node_tracker::NodeTracker;
use crate::character::weapon_holder::SkitterWeaponHolder;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::Transform;

/// A trunk's radius, as a fraction of half its width.
const TRUNK_RADIUS: f32 = 0.9;
pub(super) const NO_MUZZLE: &str = "`muzzle` is not a node that a hand carries. Point it at a Node3D under a BoneAttachment3D on the hand that holds the weapon, or clear it and add a SkitterWeaponHolder.";

/// A weapon as the clip has left it, in the skeleton's space.
pub(super) struct Weapon {
    pub muzzle: Transform,
    /// Where the off hand's bone belongs.
    pub grip: Option<Transform>,
    pub fit: WeaponFit,
    /// 1 for a pistol, and 0 for a long gun.
    pub pistol: f32,
    /// How far its butt is under its barrel.
    pub butt_drop: f32,
    /// Whether a holder has seated it, so that no clip was made for it.
    pub is_seated: bool,
    /// False while it is put away, or there is none.
    pub is_in_use: bool,
    /// Aiming fades in no fewer seconds than these, so as not to add to the speed of a reach.
    pub min_fade_time: f32,
}

impl WeaponAim {
    pub(super) fn find_holder(&self) -> Option<Gd<SkitterWeaponHolder>> {
        let skeleton = skeleton_of(&self.base()).filter(|_| self.muzzle.is_empty())?;
        children_of(&skeleton).into_iter().next()
    }

    pub(super) fn holder(&self) -> Option<Gd<SkitterWeaponHolder>> {
        self.holder.as_ref().filter(|it| it.is_instance_valid() && it.is_inside_tree()).cloned()
    }

    /// The bone that carries the weapon, if one does.
    pub(super) fn find_carrier(&self, skeleton: &Gd<Skeleton3D>) -> Result<Option<i32>, String> {
        match self.find_holder() {
            Some(holder) => {
                let hand = rig_of(skeleton).hand(!holder.bind().is_left_handed());
                Ok(hand.map(|(bone, _)| bone as i32))
            }
            None => NodeTracker::carrier_of(&self.base(), "muzzle", &self.muzzle, skeleton),
        }
    }

    /// `None` if the holder can hold nothing, which that reports.
    pub(super) fn weapon(&mut self, turn: &Turn) -> Result<Option<Weapon>, String> {
        let Some(mut holder) = self.holder() else { return self.fixed_weapon(turn).map(Some) };
        let Some(held) = holder.bind_mut().held_weapon() else { return Ok(None) };
        self.set_carrier(Some(held.hand as i32));
        let fit = WeaponFit { weapon_length: held.hold.length, ..self.weapon_fit()? };
        let muzzle =
            self.binding.bound()?.solve(turn, |pose| pose.transform(held.hand))? * held.hold.muzzle;
        Ok(Some(Weapon {
            muzzle,
            grip: held.hold.off_hand.filter(|_| held.is_in_front).map(|hand| muzzle * hand),
            fit,
            pistol: held.hold.pistol,
            butt_drop: held.hold.butt_drop,
            is_seated: true,
            is_in_use: held.is_in_use,
            min_fade_time: held.reach_time,
        }))
    }

    fn fixed_weapon(&mut self, turn: &Turn) -> Result<Weapon, String> {
        let modifier = self.base().clone();
        let skeleton = self.binding.skeleton().ok_or(NO_MUZZLE)?;
        self.muzzle_tracker.follow(&modifier, &self.muzzle, skeleton);
        self.set_carrier(self.muzzle_tracker.bone());
        let bound = self.binding.bound()?;
        let muzzle = self.muzzle_tracker.pose(&modifier, "muzzle", &self.muzzle, &bound, turn)?;
        let muzzle = muzzle.ok_or(NO_MUZZLE)?;
        // A broken path is reported, and then counts as empty.
        let grip = self.foregrip_tracker.pose(&modifier, "foregrip", &self.foregrip, &bound, turn);
        let grip = grip.inspect_err(|problem| self.reporter.problem(problem)).unwrap_or(None);
        let is_on_weapon = self.foregrip_tracker.bone() == self.carrier;
        if grip.is_some() && (bound.part.off_arm.is_none() || !is_on_weapon) {
            return Err("`foregrip` is not on the weapon, or there is no other hand. Put it beside the muzzle, and set `off_hand_bone`.".into());
        }
        let fit = self.weapon_fit()?;
        Ok(Weapon {
            muzzle,
            grip,
            fit,
            pistol: 0.0,
            butt_drop: 0.0,
            is_seated: false,
            is_in_use: true,
            min_fade_time: 0.0,
        })
    }

    /// Finds the rig again if the weapon has changed hands.
    fn set_carrier(&mut self, carrier: Option<i32>) {
        if self.carrier != carrier {
            self.carrier = carrier;
            self.binding = RigBinding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            self.fit = None;
        }
    }

    fn weapon_fit(&mut self) -> Result<WeaponFit, String> {
        let rig = self.binding.bound()?.rig;
        Ok(*self.fit.get_or_insert_with(|| WeaponFit {
            weapon_length: self.muzzle_tracker.extent_behind(),
            trunk_radius: TRUNK_RADIUS * rig.if_upright().map_or(0.0, |rig| rig.body.girth),
        }))
    }
}
