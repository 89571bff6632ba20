//! Turns a swarm's creature into a node, and back.

use super::CrawlerSwarm3D;
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::node_ref::children_of;
use crate::bridge::report::{self, flush};
use crate::creature::{LegGaitController, SurfaceCrawler3D};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::creature::snapshot::Snapshot;

const WRONG_NODE: &str = "the node is not a SurfaceCrawler3D in the tree with the legs of `creature`. Pass one that `promote` returned.";
/// A promoted node remembers its size in the swarm under this name.
const SIZE_META: &str = "_skitter_swarm_size";
/// A node whose legs are within this fraction of that size has kept it.
const SIZE_TOLERANCE: f32 = 0.01;

/// What is needed to turn one creature into a node.
struct Promotion {
    /// The creature's state, in world space.
    snapshot: Snapshot,
    /// Its scale.
    size: f32,
    scene: Gd<PackedScene>,
}

/// Replaces a creature with a node. No borrow is held while the new node's scripts run.
pub(super) fn promote(mut this: Gd<CrawlerSwarm3D>, id: i64) -> Option<Gd<Node3D>> {
    let Promotion { snapshot, size, scene } = this.bind_mut().prepare_promotion(id)?;
    let mut parent = this.get_parent()?;
    let mut node = match scene.instantiate()?.try_cast::<SurfaceCrawler3D>() {
        Ok(crawler) => crawler.upcast::<Node3D>(),
        Err(other) => {
            other.free();
            report::log(
                &this.upcast(),
                "`promote` did nothing, as the root of `creature` is no SurfaceCrawler3D. Give it one.",
            );
            return None;
        }
    };
    this.bind_mut().remove(id);
    let scale = Vec3::splat(size * node.get_scale().y);
    let placed = Placement { pose: snapshot.root, scale }.affine().engine();
    let local = match parent.clone().try_cast::<Node3D>() {
        Ok(parent) if parent.is_inside_tree() => {
            parent.get_global_transform().affine_inverse() * placed
        }
        _ => placed,
    };
    node.set_transform(local);
    node.set_meta(SIZE_META, &size.to_variant());
    let state = PackedByteArray::from(snapshot.to_readable_bytes().unwrap_or_default());
    if parent.is_node_ready() {
        parent.add_child(&node);
        if node.is_instance_valid() && node.is_inside_tree() {
            node.set_global_transform(placed);
            node.call("restore_state", vslice![state]);
        }
    } else {
        // A parent takes no children while it readies those that it has.
        parent.call_deferred("add_child", vslice![node]);
        node.call_deferred("restore_state", vslice![state]);
    }
    Some(node).filter(Gd::is_instance_valid)
}

impl CrawlerSwarm3D {
    /// `None` if the creature is not alive, or cannot be promoted now.
    fn prepare_promotion(&mut self, id: i64) -> Option<Promotion> {
        let is_alive = self.with_creature("promote", id, |swarm, id| {
            swarm.placement(id).map(|_| swarm.is_alive(id))
        })?;
        if !self.base().is_inside_tree() {
            self.reporter
                .problem("`promote` was called outside the scene tree. Add the node first.");
            flush!(self);
            return None;
        }
        let swarm = self.swarm().filter(|_| is_alive)?;
        let (_, size) = swarm.placement(id as u32)?;
        let snapshot = swarm.snapshot(id as u32, self.swarm_to_world())?;
        Some(Promotion { snapshot, size, scene: self.creature.clone()? })
    }

    /// Replaces a node with a creature, and returns its id or why that cannot be done.
    pub(super) fn absorb_node(
        &mut self,
        node: Option<Gd<Node3D>>,
        color: Color,
    ) -> Result<u32, String> {
        let mut node = node
            .filter(|node| node.is_class("SurfaceCrawler3D") && node.is_inside_tree())
            .ok_or(WRONG_NODE)?;
        if node.is_queued_for_deletion() {
            return Err(
                "the node has been demoted or freed already. Check `is_queued_for_deletion`."
                    .into(),
            );
        }
        let leg_length = children_of::<LegGaitController>(&node)
            .first_mut()
            .ok_or(WRONG_NODE)?
            .bind_mut()
            .get_leg_length();
        let state: PackedByteArray = node.call("save_state", &[]).try_to().unwrap_or_default();
        let snapshot = Snapshot::from_bytes(state.as_slice()).map_err(|_| WRONG_NODE)?;
        if snapshot.condition.fall.is_some() || !snapshot.condition.injuries.is_unhurt() {
            return Err("the node is limp or wounded, which a swarm's creatures cannot be. Keep it as a node, or free it.".into());
        }
        let swarm = self.populated().filter(|swarm| swarm.fits(&snapshot)).ok_or(WRONG_NODE)?;
        let size = size_in_swarm(&node, leg_length / swarm.build().leg_length());
        let placed = Placement { pose: snapshot.root, scale: Vec3::splat(size) };
        let tint = snapshot.condition.tint.filter(|_| color == Color::WHITE);
        let color = tint.map_or(color, |[r, g, b, a]| Color { r, g, b, a });
        let id =
            self.spawn_at(placed.affine().engine(), color).ok_or("no creature could be added.")?;
        let to_world = self.swarm_to_world();
        if let Some(swarm) = self.populated() {
            swarm.adopt(id, snapshot, to_world).map_err(|_| WRONG_NODE)?;
        }
        node.hide();
        node.queue_free();
        Ok(id)
    }
}

/// The size that a node was promoted with if it still has about that, and otherwise `measured`.
fn size_in_swarm(node: &Gd<Node3D>, measured: f32) -> f32 {
    if node.has_meta(SIZE_META)
        && let Ok(remembered) = node.get_meta(SIZE_META).try_to::<f32>()
        && (remembered / measured - 1.0).abs() < SIZE_TOLERANCE
    {
        return remembered;
    }
    measured
}
