//! Finds the skins that each skeleton moves.
//!
//! A skeleton does not list them, and its meshes may be anywhere in the tree. So the whole tree is
//! walked, a slice in each frame, and only while some skeleton is waiting for the result.

use godot::classes::{MeshInstance3D, SkinReference};
use godot::prelude::*;
use std::collections::HashMap;

struct Tuning {
    /// The nodes that are visited in a frame, for each skeleton that is waiting.
    nodes_per_skeleton: usize,
    /// The most in a frame.
    max_nodes: usize,
}

const TUNING: Tuning = Tuning { nodes_per_skeleton: 128, max_nodes: 1024 };

/// The skins of each skeleton.
type Skins = HashMap<InstanceId, Vec<Gd<SkinReference>>>;

/// Stands for the first walk that starts after it was taken.
#[derive(Clone, Copy)]
pub(super) struct Ticket(u64);

#[derive(Default)]
pub(super) struct Census {
    /// The numbers of walks that have been started and finished.
    started: u64,
    finished: u64,
    /// The nodes that the present walk has yet to visit.
    open: Vec<InstanceId>,
    found: Skins,
    /// The result of the last walk that was finished.
    ready: Skins,
}

impl Census {
    pub fn ticket(&self) -> Ticket {
        Ticket(self.started + 1)
    }

    /// `None` until the ticket's walk has been finished.
    pub fn skins_of(&self, skeleton: InstanceId, ticket: Ticket) -> Option<&[Gd<SkinReference>]> {
        let skins = self.ready.get(&skeleton).map_or(&[][..], Vec::as_slice);
        (self.finished >= ticket.0).then_some(skins)
    }

    /// Walks on, for this many skeletons. `node` is any that is in the tree.
    pub fn advance(&mut self, node: &Node, waiting: usize) {
        if waiting == 0 {
            self.open.clear();
            self.found.clear();
            self.ready.clear();
            return;
        }
        if self.open.is_empty() {
            self.started += 1;
            self.open.extend(node.get_tree().get_root().map(|root| root.instance_id()));
        }
        for _ in 0..(waiting * TUNING.nodes_per_skeleton).min(TUNING.max_nodes) {
            let Some(id) = self.open.pop() else { break };
            if let Ok(node) = Gd::try_from_instance_id(id) {
                self.visit(node);
            }
        }
        if self.open.is_empty() {
            self.finished = self.started;
            self.ready = std::mem::take(&mut self.found);
        }
    }

    fn visit(&mut self, node: Gd<Node>) {
        let children = node.get_children_ex().include_internal(true).done();
        self.open.extend(children.iter_shared().map(|child| child.instance_id()));
        if let Ok(mesh) = node.try_cast::<MeshInstance3D>()
            && let Some(skin) = mesh.get_skin_reference()
            && mesh.is_inside_tree()
            && let Some(skeleton) = mesh.get_node_or_null(&mesh.get_skeleton_path())
        {
            let skins = self.found.entry(skeleton.instance_id()).or_default();
            if !skins.contains(&skin) {
                skins.push(skin);
            }
        }
    }
}
