//! Chooses the node that a saved state is measured against, and says how that has moved since.

use super::surfaces::collider;
use crate::bridge::convert::Placement;
use crate::bridge::node_ref::NodeRef;
use godot::prelude::*;
use skitter_motion::world::NamedBody;
use skitter_motion::{SurfaceId, Transform};

/// The node that `root` stands on. In the air it is the ground that it has left, unless that is a
/// body that moves about, and otherwise its parent.
pub fn landmark_of(root: &Node3D, ground: SurfaceId, last_ground: SurfaceId) -> Option<NamedBody> {
    let stays_put = |node: &Gd<Node3D>| {
        !node.is_class("PhysicsBody3D")
            || node.is_class("StaticBody3D") && !node.is_class("AnimatableBody3D")
    };
    let candidates =
        [collider(ground), collider(last_ground).filter(stays_put), root.get_parent_node_3d()];
    candidates.iter().flatten().find_map(landmark_at)
}

/// A node's path and pose. `None` if it is outside the tree, or has no usable transform.
pub fn landmark_at(node: &Gd<Node3D>) -> Option<NamedBody> {
    if !node.is_inside_tree() {
        return None;
    }
    let placed = Placement::of(node.get_global_transform())?;
    Some(NamedBody { name: node.get_path().to_string(), pose: placed.pose })
}

/// The node that a landmark names, if that is in the tree.
pub fn find_landmark(from: &Node, landmark: &NamedBody) -> Option<Gd<Node3D>> {
    NodeRef::find(from, &NodePath::from(&landmark.name)).get().cloned()
}

/// How a landmark has moved, in world space. `None` if it has not moved, or is no longer there.
pub fn movement_of(from: &Node, landmark: &NamedBody) -> Option<Transform> {
    let now = landmark_at(&find_landmark(from, landmark)?)?.pose;
    (now != landmark.pose).then(|| now.since(&landmark.pose))
}
