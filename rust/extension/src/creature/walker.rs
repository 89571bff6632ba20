//! A creature on a procedural gait, as the modifiers that act on its whole body see it.

use super::cell::{Impairment, Ride};
use super::{LegGaitController, StepTargetRay, SurfaceCrawler3D};
use crate::bridge::node_ref::{children_of, parent_of};
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;

/// Only to be kept for the length of a call.
pub struct Walker {
    controller: Gd<LegGaitController>,
    skeleton: InstanceId,
}

impl Walker {
    pub fn of(skeleton: &Gd<Skeleton3D>) -> Option<Self> {
        let is_driver =
            |child: Gd<Node>| child.is_class("SpiderLegIK3D") || child.is_class("SkitterBody");
        let controller = LegGaitController::serving(skeleton)?;
        let walks = skeleton.get_children().iter_shared().any(is_driver);
        walks.then(|| Self { controller, skeleton: skeleton.instance_id() })
    }

    /// The node that moves.
    pub fn root(&self) -> Option<Gd<Node3D>> {
        self.controller.get_parent_node_3d()
    }

    /// Changes the leg whose hip is nearest to a point in the skeleton's space.
    pub fn impair(&self, hip: Vec3, change: impl FnOnce(&mut Impairment)) {
        let rays = children_of::<StepTargetRay>(&self.controller);
        let links = rays.iter().map(|ray| ray.bind().link.clone());
        let legs = links.filter_map(|link| {
            let own = link.lock().limb.clone().filter(|limb| limb.skeleton == self.skeleton)?;
            Some((own.hip.distance(hip), link))
        });
        if let Some((_, link)) = legs.min_by(|a, b| a.0.total_cmp(&b.0)) {
            let mut link = link.lock();
            let before = link.impairment;
            change(&mut link.impairment);
            if link.impairment != before {
                link.touch();
            }
        }
    }

    /// Returns false if no crawler carries it.
    pub fn tell_crawler(&self, change: impl FnOnce(&mut Ride)) -> bool {
        let crawler = parent_of::<SurfaceCrawler3D>(&self.controller);
        crawler.map(|crawler| change(&mut crawler.bind().cell.lock().ride)).is_some()
    }
}
