//! Turns a swarm's creature into a node, and back.

use super::CrawlerSwarm3D;
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::node_ref::children_of;
use crate::bridge::report::flush;
use crate::creature::{LegGaitController, SurfaceCrawler3D};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::snapshot::Snapshot;

/// No borrow is held while the new node's scripts run.
pub(super) fn promote(mut this: Gd<CrawlerSwarm3D>, id: i64) -> Option<Gd<Node3D>> {
    let (snapshot, size, scene) = {
        let mut swarm = this.bind_mut();
        let (snapshot, size) = swarm.with_creature("promote", id, |it, id| {
            it.snapshot(id).zip(it.placement(id).map(|it| it.1))
        })?;
        (snapshot, size, swarm.creature.clone()?)
    };
    let mut parent = this.get_parent()?;
    let mut node = match scene.instantiate()?.try_cast::<SurfaceCrawler3D>() {
        Ok(crawler) => crawler.upcast::<Node3D>(),
        Err(other) => {
            other.free();
            let mut swarm = this.bind_mut();
            swarm.reporter.problem("`promote` did nothing, as the root of `creature` is no SurfaceCrawler3D. Give it one.");
            flush!(swarm);
            return None;
        }
    };
    this.bind_mut().remove(id);
    let placed = Placement { pose: snapshot.root, scale: Vec3::splat(size * node.get_scale().y) }
        .affine()
        .engine();
    parent.add_child(&node);
    if node.is_instance_valid() && node.is_inside_tree() {
        node.set_global_transform(placed);
        node.call("restore_state", vslice![PackedByteArray::from(snapshot.to_bytes())]);
    }
    Some(node).filter(Gd::is_instance_valid)
}

impl CrawlerSwarm3D {
    pub(super) fn take_in(
        &mut self,
        node: Option<Gd<Node3D>>,
        color: Color,
    ) -> Result<u32, String> {
        const UNLIKE: &str = "the node is not a SurfaceCrawler3D in the tree with the legs of `creature`. Pass one that `promote` returned.";
        let mut node = node
            .filter(|it| it.is_class("SurfaceCrawler3D") && it.is_inside_tree())
            .ok_or(UNLIKE)?;
        let length = children_of::<LegGaitController>(&node)
            .first_mut()
            .ok_or(UNLIKE)?
            .bind_mut()
            .get_leg_length();
        let state: PackedByteArray = node.call("save_state", &[]).try_to().unwrap_or_default();
        let snapshot = Snapshot::from_bytes(state.as_slice()).map_err(|_| UNLIKE)?;
        let swarm = self.populated().filter(|swarm| swarm.fits(&snapshot)).ok_or(UNLIKE)?;
        let placed = Placement {
            pose: snapshot.root,
            scale: Vec3::splat(length / swarm.breed().leg_length()),
        };
        let id =
            self.spawn_at(placed.affine().engine(), color).ok_or("no creature could be added.")?;
        self.populated().map(|swarm| swarm.adopt(id, snapshot));
        node.hide();
        node.queue_free();
        Ok(id)
    }
}
