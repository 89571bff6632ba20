//! Finds and holds on to other nodes, which may be freed at any time.

use crate::bridge::convert::{ToGlam, invert};
use glam::Affine3A;
use godot::obj::Inherits;
use godot::prelude::*;
use skitter_motion::base::prefetch::prefetch_bytes;

/// About the size of a `Node3D`.
const NODE_BYTES: usize = 1088;

/// Remembers what a `NodePath` leads to. Look it up again when that has left the tree.
#[derive(Default)]
pub struct NodeRef(Option<Gd<Node3D>>);

impl From<Gd<Node3D>> for NodeRef {
    fn from(node: Gd<Node3D>) -> Self {
        Self(Some(node))
    }
}

impl NodeRef {
    /// The remembered node, if it is still there.
    #[inline]
    pub fn get(&self) -> Option<&Gd<Node3D>> {
        self.0.as_ref().filter(|node| node.is_instance_valid() && node.is_inside_tree())
    }

    /// The same, even outside the tree.
    pub fn node(&self) -> Option<&Gd<Node3D>> {
        self.0.as_ref().filter(|node| node.is_instance_valid())
    }

    /// Looks the path up afresh.
    pub fn find(from: &Node, path: &NodePath) -> Self {
        let is_reachable = !path.is_empty() && (from.is_inside_tree() || !path.is_absolute());
        if !is_reachable {
            return Self(None);
        }
        Self(from.get_node_or_null(path).and_then(|node| node.try_cast().ok()))
    }
}

/// The children of one class, in order.
pub fn children_of<T: Inherits<Node>>(parent: &Node) -> Vec<Gd<T>> {
    parent.get_children().iter_shared().filter_map(|child| child.try_cast().ok()).collect()
}

/// The descendants of one class, parents first.
pub fn descendants_of<T: Inherits<Node>>(root: &Node) -> Vec<Gd<T>> {
    let found = root.find_children_ex("*").type_(&T::class_id().to_gstring()).owned(false).done();
    found.iter_shared().filter_map(|node| node.try_cast().ok()).collect()
}

/// The transform from `node`'s space to that of `other`. Built from local transforms, it comes out
/// the same to the bit wherever the two are, and outside the tree too.
pub fn space_between(node: &Gd<Node3D>, other: &Gd<Node3D>) -> Option<Affine3A> {
    let above = |node: &Gd<Node3D>| {
        node.get_parent().filter(|_| !node.is_set_as_top_level())?.try_cast::<Node3D>().ok()
    };
    let lineage = |start: &Gd<Node3D>| -> Vec<_> {
        std::iter::successors(Some(start.clone()), above).collect()
    };
    let ours = lineage(node);
    let theirs = lineage(other);
    let to_common_ancestor = |line: &[Gd<Node3D>], others: &[Gd<Node3D>]| {
        let own = line.iter().take_while(|step| !others.contains(step));
        own.fold(Affine3A::IDENTITY, |space, step| step.get_transform().glam() * space)
    };
    Some(invert(&to_common_ancestor(&theirs, &ours))? * to_common_ancestor(&ours, &theirs))
}

/// A node's global transform. Outside the tree, it is what that would be at the tree's root.
pub fn world_transform(node: &Gd<Node3D>) -> Transform3D {
    if node.is_inside_tree() {
        return node.get_global_transform();
    }
    let parent = parent_of::<Node3D>(node).filter(|_| !node.is_set_as_top_level());
    parent.map_or(Transform3D::IDENTITY, |parent| world_transform(&parent)) * node.get_transform()
}

/// What is connected to one of an object's signals.
pub fn listeners_of(object: &Object, signal: &str) -> Vec<Callable> {
    let connections = object.get_signal_connection_list(signal);
    connections.iter_shared().filter_map(|it| it.get("callable")?.try_to().ok()).collect()
}

/// The parent, if it is of one class.
pub fn parent_of<T: Inherits<Node>>(node: &Node) -> Option<Gd<T>> {
    node.get_parent()?.try_cast().ok()
}

/// The engine's side of a node, as an address and a size.
#[inline]
pub fn node_footprint<T: Inherits<Node3D>>(node: &Gd<T>) -> (usize, usize) {
    (node.obj_sys().addr(), NODE_BYTES)
}

/// Our side of a node, with what gdext keeps beside it.
#[inline]
pub fn instance_footprint<T>(instance: &T) -> (usize, usize) {
    const HEADER_BYTES: usize = 64;
    (std::ptr::from_ref(instance).addr() - HEADER_BYTES, size_of::<T>() + 2 * HEADER_BYTES)
}

/// The addresses of the first few nodes under `root`, for [`prefetch_transform`].
pub fn descendant_addresses(root: &Node) -> Vec<usize> {
    const MAX_COUNT: usize = 24;
    let descendants = descendants_of::<Node3D>(root);
    descendants.iter().take(MAX_COUNT).map(|node| node.obj_sys().addr()).collect()
}

/// Starts loading what the engine reads of a node to mark its transform as changed. In Godot 4.6 that
/// is its last bytes, and its pointer to the tree.
#[inline]
pub fn prefetch_transform(node: usize) {
    const TAIL_BYTES: usize = 72;
    const TREE_OFFSET: usize = 440;
    prefetch_bytes(std::ptr::without_provenance(node + NODE_BYTES - TAIL_BYTES), TAIL_BYTES);
    prefetch_bytes(std::ptr::without_provenance(node + TREE_OFFSET), 1);
}

/// Starts loading the engine's side of a node into the cache. The node may have been freed.
#[inline]
pub fn prefetch_node<T: Inherits<Node3D>>(node: &Gd<T>) {
    let (address, size) = node_footprint(node);
    prefetch_bytes(std::ptr::without_provenance(address), size);
}
