//! How a body joins its creature, and joins it again when its bones or properties change.

use super::{BodyLink, SkitterBody};
use crate::bridge::node_ref::space_between;
use crate::bridge::number::number;
use crate::bridge::shared_skeleton::{OverrideSlot, RigOverrider, SharedSkeleton, SkeletonWatch};
use crate::bridge::skeleton::stance_in;
use crate::bridge::ticking::is_editor;
use crate::creature::roles::{as_controller, serving_controller};
use crate::creature::state::SharedState;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::base::scaled::Space;
use skitter_motion::creature::{Mounting, hips_of};
use skitter_motion::locomote::gait::LegLayout;
use skitter_motion::rig::{Overrides, Skeleton};
use skitter_motion::solve::body::{BodyError, BodyRig};

#[godot_dyn]
impl RigOverrider for SkitterBody {
    fn publish_overrides(&mut self) {
        if !self.is_published
            && let Some(skeleton) = self.skeleton()
        {
            let id = self.base().instance_id();
            let overrides = self.find_overrides(&skeleton).unwrap_or_default();
            OverrideSlot::set(&mut self.overrides, id, &skeleton, overrides);
            self.is_published = true;
        }
    }
}

impl SkitterBody {
    /// Joins a creature, and returns its body or reports why there is none. Each of the creature's
    /// legs has its mount, if that is in this skeleton, and its layout.
    pub(in crate::creature) fn join(
        &mut self,
        state: &SharedState,
        mounting: Mounting,
        mounts: &[Option<usize>],
        layouts: &[LegLayout],
    ) -> Option<BodyRig> {
        self.link = None;
        self.cached_influence = self.base().get_influence();
        // These are read only to report values that are out of range.
        number!(self.tail_radius);
        number!(self.hip_radius);
        let skeleton = self.skeleton()?;
        self.publish_overrides();
        let watch = self.watch.insert(SkeletonWatch::new(skeleton.clone()));
        let rig = watch.shared.rig();
        let body = self.find_overrides(&skeleton).and_then(|_| {
            let hips = hips_of(&rig, mounts, layouts);
            let body = BodyRig::new(&rig.skeleton, &rig.body, &mounting.into_creature, &hips);
            body.map_err(|error| explain(error, &rig.skeleton))
        });
        match body {
            Ok(body) => {
                self.link = Some(BodyLink { state: state.clone(), rig, mounting });
                Some(body)
            }
            Err(problem) => {
                self.reporter.problem(&problem);
                None
            }
        }
    }

    /// What is wrong with its bones, unless it has joined a creature.
    pub(in crate::creature) fn problem(&self) -> Option<String> {
        if self.link.is_some() {
            return None;
        }
        let skeleton = self.skeleton()?;
        let overrides = match self.find_overrides(&skeleton) {
            Ok(overrides) => overrides,
            Err(problem) => return Some(problem),
        };
        let rig = SharedSkeleton::of(&skeleton).rig().overridden(&overrides);
        let hips = hips_of(&rig, &[], &[]);
        let error = BodyRig::new(&rig.skeleton, &rig.body, &Space::default(), &hips).err()?;
        Some(explain(error, &rig.skeleton))
    }

    /// Has the controller find this body again before its next tick.
    pub(super) fn mark_stale(&mut self) {
        self.is_published = false;
        let joined = self.link.take().map(|link| link.state);
        if let Some(state) = joined.or_else(|| self.controller_state()) {
            state.lock().is_stale = true;
        }
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }

    /// Call when the skeleton's bones or its rig have changed. If the number of bones is the same, the
    /// old body is used until the controller has made a new one, so that no frame is without it.
    pub(super) fn follow_rig(&mut self) {
        let Some(skeleton) = self.skeleton() else { return };
        let bone_count = skeleton.get_bone_count() as usize;
        let link = self.link.take().filter(|link| link.rig.skeleton.len() == bone_count);
        self.mark_stale();
        self.publish_overrides();
        self.watch = Some(SkeletonWatch::new(skeleton));
        self.link = link;
    }

    /// The creature of the controller that serves it.
    fn controller_state(&self) -> Option<SharedState> {
        let controller = serving_controller(&self.base()).and_then(as_controller)?;
        Some(controller.dyn_bind().shared_state())
    }

    fn find_overrides(&self, skeleton: &Gd<Skeleton3D>) -> Result<Overrides, String> {
        let controller = serving_controller(&self.base());
        let into_skeleton =
            controller.as_ref().and_then(|it| space_between(it, &skeleton.clone().upcast()));
        let unit = into_skeleton.map_or(1.0, |space| space.x_axis.length());
        let overrides = self.describe(skeleton, unit)?;
        let stance = controller.and_then(|controller| stance_in(skeleton, &controller));
        Ok(Overrides { stance, ..overrides })
    }
}

fn explain(error: BodyError, skeleton: &Skeleton) -> String {
    match error {
        BodyError::Broken(bone) => format!(
            "the bone \"{}\" does not hang from the one that is listed before it, or from any. List a neck or a tail from its base outward.",
            skeleton.name(bone)
        ),
        BodyError::NoArm(hand) => format!(
            "the hand \"{}\" has no forearm and upper arm above it. List the bone at the wrist.",
            skeleton.name(hand)
        ),
        _ => format!("{error}. Check the lists under Bones."),
    }
}
