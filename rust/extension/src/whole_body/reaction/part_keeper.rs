//! Looks after a severed part once it has dropped.

use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::parent_of;
use crate::whole_body::remains::{Remains, WalkThrough};
use godot::classes::notify::NodeNotification;
use godot::classes::{INode, RigidBody3D};
use godot::prelude::*;

/// Seconds. Godot Physics divides by the length of a tick, so a body is held still in one this short.
const MIN_TICK: f64 = 1e-6;

/// The motion of a body that is held still, to be given back to it.
struct HeldVelocity {
    linear: Vector3,
    angular: Vector3,
}

/// A hidden child of the part's body, which lets characters walk through that, and sees it through
/// a hit-stop.
#[derive(GodotClass)]
#[class(init, internal, base = Node)]
pub(super) struct SkitterPartKeeper {
    /// The part's reach from its origin, in metres.
    pub radius: f32,
    walk_through: WalkThrough,
    held: Option<HeldVelocity>,
    base: Base<Node>,
}

#[godot_api]
impl INode for SkitterPartKeeper {
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::ENTER_TREE {
            self.base_mut().set_physics_process_internal(true);
        } else if what == NodeNotification::INTERNAL_PHYSICS_PROCESS
            && godot::sys::is_main_thread()
            && let Some(body) = parent_of::<RigidBody3D>(&self.base())
        {
            self.hold_while_time_stops(body.clone());
            let rid = body.get_rid();
            let centre = body.get_global_position().glam();
            let remains =
                Remains { node: &body.upcast(), centre, radius: self.radius, ground: None };
            self.walk_through.update(&[rid], &remains);
        }
    }
}

impl SkitterPartKeeper {
    /// Freezes the body during a hit-stop, and lets it move on afterwards.
    fn hold_while_time_stops(&mut self, mut body: Gd<RigidBody3D>) {
        if self.base().get_physics_process_delta_time() < MIN_TICK {
            if !body.is_freeze_enabled() {
                self.held = Some(HeldVelocity {
                    linear: body.get_linear_velocity(),
                    angular: body.get_angular_velocity(),
                });
                body.set_freeze_enabled(true);
            }
        } else if let Some(held) = self.held.take() {
            body.set_freeze_enabled(false);
            body.set_linear_velocity(held.linear);
            body.set_angular_velocity(held.angular);
        }
    }
}
