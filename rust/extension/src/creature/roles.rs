//! How a node finds and calls another that it cannot import, because that one imports it.
//!
//! Finding a node by class name and casting it to a trait are slower than a typed cast. They are for
//! set-up and for calls from scripts, and not for the usual tick or frame.

use super::state::SharedState;
use glam::Vec3;
use godot::global::Error;
use godot::prelude::*;
use skitter_motion::creature::condition::Condition;

const CONTROLLER_CLASS: &str = "LegGaitController";

/// What the other nodes of a creature ask of its `LegGaitController`.
pub trait GaitController {
    /// The creature that it moves.
    fn shared_state(&self) -> SharedState;
    /// Has the creature's nodes found and measured again before the next tick.
    fn mark_stale(&mut self);
    /// Does that now, if they have changed.
    fn measure_legs(&mut self);
    /// Jolts the body by a change of `velocity`, at `offset` from its middle, both in world axes.
    fn push(&mut self, velocity: Vec3, offset: Vec3);
}

/// What a `CrawlerWander` asks of its `SurfaceCrawler3D`.
pub trait Steered {
    /// Drives it at no speed.
    fn stop(&mut self);
}

/// A node that offers `save_state` and `restore_state`. A snapshot needs all of the creature's
/// nodes, so `snapshot.rs` implements this for each.
pub trait SavesCreature: GodotClass {
    /// On failure, it logs why and returns no bytes.
    fn save_creature(this: Gd<Self>) -> PackedByteArray;
    /// On failure, it logs why and changes nothing.
    fn restore_creature(this: Gd<Self>, bytes: &PackedByteArray) -> Error;
}

/// A modifier that has a part in its creature's snapshot.
pub trait Saved {
    /// Writes its part.
    fn save(&mut self, condition: &mut Condition);
    /// Reads its part. The root is already where it was saved.
    fn restore(&mut self, condition: &Condition);
}

/// A modifier that shows the loss of legs.
pub trait Maimed {
    /// Each of `bones` is the first bone of a leg.
    fn set_removed_legs(&mut self, bones: &[GString]);
}

/// The parent of `node`, if that is a controller.
pub fn parent_controller(node: &Node) -> Option<Gd<Node>> {
    node.get_parent().filter(|parent| parent.is_class(CONTROLLER_CLASS))
}

/// The first controller among the children of `parent`.
pub fn child_controller(parent: &Node) -> Option<Gd<Node3D>> {
    let class = GString::from(CONTROLLER_CLASS);
    parent.get_children().iter_shared().find(|child| child.is_class(&class))?.try_cast().ok()
}

/// The controller of the creature that `node` is part of: the nearest that is an ancestor's child.
pub fn serving_controller(node: &Node) -> Option<Gd<Node3D>> {
    ancestors(node).find_map(|ancestor| child_controller(&ancestor))
}

/// Makes a controller that has been found by class name callable.
pub fn as_controller(node: Gd<Node3D>) -> Option<DynGd<Node3D, dyn GaitController>> {
    node.try_dynify().ok()
}

/// The node under which all physics bodies are the creature's own.
pub fn creature_root(controller: &Gd<Node3D>) -> Gd<Node> {
    controller.get_parent().unwrap_or_else(|| controller.clone().upcast())
}

/// The nodes above `node`, nearest first.
pub fn ancestors(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
}
