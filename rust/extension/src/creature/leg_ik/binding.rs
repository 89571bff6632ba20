//! Binds a solver's legs to their bones and targets, and tells the rig and the feet about them.

use super::SpiderLegIK3D;
use super::description::describe;
use super::leg::{BoundLeg, ray_of};
use super::settings::LegSettings;
use crate::bridge::convert::ToGlam;
use crate::bridge::number::number;
use crate::bridge::shared_skeleton::{OverrideSlot, RigOverrider, SkeletonWatch};
use crate::bridge::skeleton::stance_in;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::{Overrides, Rig};

/// Frames after which legs that could not be bound are tried again.
const RETRY_FRAMES: u32 = 30;

#[godot_dyn]
impl RigOverrider for SpiderLegIK3D {
    fn publish_overrides(&mut self) {
        if self.bound.is_none()
            && let Some(skeleton) = self.skeleton()
        {
            let id = self.base().instance_id();
            let overrides = self.find_overrides(&skeleton);
            OverrideSlot::set(&mut self.overrides, id, &skeleton, overrides);
        }
    }
}

impl SpiderLegIK3D {
    /// What its legs add to the skeleton's rig. The rig's legs are those that follow a gait, and those
    /// that have been removed from one.
    pub(super) fn find_overrides(&self, skeleton: &Gd<Skeleton3D>) -> Overrides {
        let mut all: Vec<&LegSettings> = self.settings.iter().collect();
        for removed in self.removed.iter().rev() {
            all.insert(removed.index.min(all.len()), &removed.settings);
        }
        let mut overrides = Overrides::default();
        for (index, settings) in all.into_iter().enumerate() {
            let Ok(description) = describe(skeleton, index, settings) else { continue };
            overrides.carriers.extend(description.carriers);
            let is_removed = self.removed.iter().any(|removed| removed.is_same_leg(settings));
            let controller =
                ray_of(&self.base(), settings).and_then(|ray| ray.get_parent_node_3d());
            if controller.is_some() || is_removed {
                overrides.legs.push(description.leg);
            }
            if overrides.stance.is_none()
                && let Some(controller) = controller
            {
                overrides.stance = stance_in(skeleton, &controller);
            }
        }
        overrides
    }

    /// Finds bones and targets if that has not been done, and tells each foot about its leg.
    pub(super) fn bind_legs(&mut self) {
        if self.bound.is_some() {
            return;
        }
        let Some(skeleton) = self.skeleton() else { return };
        self.publish_overrides();
        let watch = SkeletonWatch::new(skeleton.clone());
        let rig = watch.shared.rig();
        // This is read only to report a value that is out of range.
        number!(self.softness);
        self.legs = self.make_legs(&skeleton, &rig);
        let global = skeleton.is_inside_tree().then(|| skeleton.get_global_transform().glam());
        self.measured_scale = global.unwrap_or_default().x_axis.length_squared();
        for index in 0..self.legs.len() {
            self.update_influence(index);
        }
        let fades = std::mem::take(&mut self.fades);
        for (leg, fade) in self.legs.iter_mut().zip(fades) {
            if let Ok(leg) = leg {
                leg.fade = fade;
            }
        }
        for leg in self.legs.iter().flatten() {
            if let Some(link) = &leg.link {
                let mut link = link.lock();
                link.bones = Some(leg.bones(&skeleton, &rig));
                link.impairment.is_removed = false;
                link.mark_stale();
            }
        }
        self.has_rays = self.legs.iter().flatten().any(|leg| leg.link.is_some());
        self.retry_in = if self.legs.iter().any(Result::is_err) { RETRY_FRAMES } else { 0 };
        self.bound = Some((watch, rig));
    }

    /// The same, and it binds them again if the rig has changed since.
    pub(in crate::creature) fn bind_to_current_rig(&mut self) {
        if self.bound.as_ref().is_some_and(|(watch, _)| watch.has_change()) {
            self.unbind_legs();
        }
        self.bind_legs();
    }

    /// Drops the bound legs, but for their fades, and tells each foot that no leg follows it.
    pub(super) fn unbind_legs(&mut self) {
        self.bound = None;
        self.source = None;
        for leg in self.legs.drain(..) {
            self.fades.push(leg.as_ref().map(|leg| leg.fade).unwrap_or_default());
            if let Some(link) = leg.ok().and_then(|leg| leg.link) {
                let mut link = link.lock();
                // The gait goes on knowing the shape of a leg that has been removed.
                if !link.impairment.is_removed {
                    link.bones = None;
                }
                link.mark_stale();
            }
        }
    }

    /// For each of its settings, the leg or what is wrong with it.
    pub(super) fn make_legs(
        &self,
        skeleton: &Gd<Skeleton3D>,
        rig: &Rig,
    ) -> Vec<Result<BoundLeg, String>> {
        let softness = self.softness.usable();
        let make = |(index, leg)| BoundLeg::new(&self.base(), skeleton, rig, index, leg, softness);
        self.settings.iter().enumerate().map(make).collect()
    }

    /// Hands a bound leg its influence. That may be animated, so it does not bind the legs again.
    pub(super) fn update_influence(&mut self, index: usize) {
        let property = format!("legs/{index}/influence");
        let given = self.settings[index].influence;
        let influence = self.reporter.number(&property, given, 0.0..=1.0, 1.0);
        if let Some(Ok(leg)) = self.legs.get_mut(index) {
            leg.influence = influence;
        }
    }

    /// The bone that each leg hangs from, or -1 for a leg that hangs from none.
    pub(in crate::creature) fn hip_parents(&mut self) -> Vec<i32> {
        self.bind_legs();
        let mount = |leg: &BoundLeg| leg.solver.mount.map_or(-1, |bone| bone as i32);
        self.legs.iter().flatten().map(mount).collect()
    }
}
