//! Keeps a ragdoll's bodies out of the engine's work while it is not limp.
//!
//! They are on no layer then, but the engine would still tell physics of each as its creature moves,
//! and their simulator would copy every bone whenever a clip sets one.

use super::bodies::simulator_of;
use crate::bridge::node_ref::{children_of, listeners_of};
use crate::bridge::shared_skeleton::POSE_SIGNAL;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicalBone3D, PhysicalBoneSimulator3D, PhysicsServer3D, Skeleton3D};
use godot::prelude::*;

#[derive(Default)]
pub(super) struct IdleBodies {
    simulator: Option<Gd<PhysicalBoneSimulator3D>>,
    /// Whether physics has been left without news of the bodies.
    are_parked: bool,
    /// The simulator's connection to its skeleton, while that is cut.
    listener: Option<Callable>,
}

impl IdleBodies {
    /// Call in each frame. `is_rearranged` says that the skeleton's children have changed.
    #[inline]
    pub fn update(&mut self, skeleton: &Skeleton3D, is_rearranged: bool, is_idle: bool) {
        if is_rearranged {
            self.set_parked(false);
            // Visible collision shapes follow the same news.
            let shows_shapes = skeleton.get_tree().is_debugging_collisions_hint();
            self.simulator = simulator_of(skeleton).filter(|_| !shows_shapes);
        }
        // A game may switch the simulator on, to use the bodies for itself.
        let is_unused =
            |it: &Gd<PhysicalBoneSimulator3D>| it.is_instance_valid() && !it.is_active();
        self.set_parked(is_idle && self.simulator.as_ref().is_some_and(is_unused));
    }

    pub fn set_parked(&mut self, are_parked: bool) {
        if std::mem::replace(&mut self.are_parked, are_parked) == are_parked {
            return;
        }
        let Some(simulator) = self.simulator.as_ref().filter(|it| it.is_instance_valid()) else {
            return;
        };
        let cut_listener = self.listener.take();
        if let Some(mut skeleton) = simulator.get_skeleton() {
            let is_own = |it: &Callable| it.object_id() == Some(simulator.instance_id());
            let connected = listeners_of(&skeleton, POSE_SIGNAL).into_iter().find(is_own);
            if are_parked && let Some(listener) = connected.clone() {
                skeleton.disconnect(POSE_SIGNAL, &listener);
                self.listener = Some(listener);
            } else if connected.is_none()
                && let Some(listener) = cut_listener
            {
                skeleton.connect(POSE_SIGNAL, &listener);
                listener.call(&[]);
            }
        }
        for mut body in children_of::<PhysicalBone3D>(simulator) {
            body.set_notify_transform(!are_parked);
            if !are_parked && body.is_inside_tree() {
                let transform = body.get_global_transform().to_variant();
                let mut server = PhysicsServer3D::singleton();
                server.body_set_state(body.get_rid(), BodyState::TRANSFORM, &transform);
            }
        }
    }
}
