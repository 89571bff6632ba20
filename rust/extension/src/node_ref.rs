//! Finds and holds on to other nodes, which may be freed at any time.

use crate::convert::{ToGlam, invert};
use crate::prefetch::prefetch_bytes;
use glam::Affine3A;
use godot::obj::Inherits;
use godot::prelude::*;

/// Remembers what a `NodePath` leads to, and looks again when that has left the tree.
#[derive(Default)]
pub struct NodeRef(Option<Gd<Node3D>>);

impl NodeRef {
    /// The remembered node, if it is still there.
    #[inline]
    pub fn get(&self) -> Option<&Gd<Node3D>> {
        self.0.as_ref().filter(|node| node.is_instance_valid() && node.is_inside_tree())
    }

    /// Looks the path up afresh.
    pub fn find(from: &Node, path: &NodePath) -> Self {
        let is_reachable = !path.is_empty() && (from.is_inside_tree() || !path.is_absolute());
        Self(is_reachable.then(|| from.get_node_or_null(path)?.try_cast().ok()).flatten())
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

/// The transform from `node`'s space to that of `other`, which is a child of one of its ancestors.
/// Built from local transforms, it comes out the same to the bit wherever the two are.
pub fn space_between(node: &Gd<Node3D>, other: &Gd<Node3D>) -> Option<Affine3A> {
    let shared = other.get_parent_node_3d();
    let mut into_shared = Affine3A::IDENTITY;
    for step in std::iter::successors(Some(node.clone()), |step| step.get_parent_node_3d()) {
        into_shared = step.get_transform().glam() * into_shared;
        if step.get_parent_node_3d() == shared {
            return Some(invert(&other.get_transform().glam())? * into_shared);
        }
    }
    Some(invert(&other.get_global_transform().glam())? * node.get_global_transform().glam())
}

/// The parent, if it is of one class.
pub fn parent_of<T: Inherits<Node>>(node: &Node) -> Option<Gd<T>> {
    node.get_parent()?.try_cast().ok()
}

/// Starts loading the engine's side of a node into the cache. It may have been freed.
#[inline]
pub fn prefetch_node(node: &Gd<Node3D>) {
    /// About the size of a `Node3D`.
    const BYTES: usize = 1088;
    prefetch_bytes(node.obj_sys().cast_const().cast(), BYTES);
}
