//! A creature on a procedural gait, as the modifiers that act on its whole body see it.

use super::foot_link::{FootLink, Impairment};
use super::state::{CrawlerLink, Shared, SharedState};
use super::{LegGaitController, StepTargetRay, SurfaceCrawler3D};
use crate::bridge::node_ref::{children_of, parent_of};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::LimbId;

/// Keeps a crawler where it is, until this is dropped.
pub struct CrawlerHold {
    state: SharedState,
}

impl Drop for CrawlerHold {
    fn drop(&mut self) {
        self.state.lock().crawler_link.is_held = false;
    }
}

/// Reaches the legs and the crawler of a skeleton that walks. Keep it only for the length of a call.
pub struct WalkerHandle {
    controller: Gd<LegGaitController>,
    skeleton: InstanceId,
}

impl WalkerHandle {
    /// `None` unless a controller serves the skeleton, and a modifier of it follows a gait.
    pub fn of(skeleton: &Gd<Skeleton3D>) -> Option<Self> {
        let follows_gait =
            |child: Gd<Node>| child.is_class("SpiderLegIK3D") || child.is_class("SkitterBody");
        let controller = LegGaitController::serving(skeleton)?;
        let walks = skeleton.get_children().iter_shared().any(follows_gait);
        walks.then(|| Self { controller, skeleton: skeleton.instance_id() })
    }

    /// The node that moves.
    pub fn root(&self) -> Option<Gd<Node3D>> {
        self.controller.get_parent_node_3d()
    }

    pub(super) fn shared_state(&self) -> SharedState {
        // The first controller under a crawler takes that one's state as it measures.
        self.controller.clone().bind_mut().measure();
        self.controller.bind().state.clone()
    }

    /// Changes the impairment of one of the legs of its skeleton's rig.
    pub fn impair(&self, leg: LimbId, change: impl FnOnce(&mut Impairment)) {
        // Just after it has entered the tree, the legs have yet to find their feet.
        self.controller.clone().bind_mut().measure();
        let is_that_leg = |link: &Shared<FootLink>| {
            link.lock().bones.as_ref().is_some_and(|bones| bones.leg == Some(leg))
        };
        if let Some(link) = self.foot_links().into_iter().find(is_that_leg) {
            link.lock().impair(change);
        }
    }

    /// Undoes all lameness and severing.
    pub fn heal_legs(&self) {
        for link in self.foot_links() {
            link.lock().impair(|impairment| {
                impairment.lameness = 0.0;
                impairment.is_lost = false;
            });
        }
    }

    /// Stops its crawler from moving. `None` if no crawler carries it.
    pub fn hold(&self) -> Option<CrawlerHold> {
        let state = self.crawler()?.bind().state.clone();
        state.lock().crawler_link.is_held = true;
        Some(CrawlerHold { state })
    }

    /// Changes what its crawler is told. Returns false if no crawler carries it.
    pub fn tell_crawler(&self, change: impl FnOnce(&mut CrawlerLink)) -> bool {
        let Some(crawler) = self.crawler() else { return false };
        change(&mut crawler.bind().state.lock().crawler_link);
        true
    }

    fn crawler(&self) -> Option<Gd<SurfaceCrawler3D>> {
        parent_of(&self.controller)
    }

    /// Those of all the controller's feet, but for any that a leg of another skeleton follows.
    fn foot_links(&self) -> Vec<Shared<FootLink>> {
        let rays = children_of::<StepTargetRay>(&self.controller);
        let links = rays.iter().map(|ray| ray.bind().link.clone());
        let is_own = |link: &Shared<FootLink>| {
            link.lock().bones.as_ref().is_none_or(|bones| bones.skeleton == self.skeleton)
        };
        links.filter(is_own).collect()
    }
}
