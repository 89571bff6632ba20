//! Notices when a creature that no crawler moves is in the air.

use glam::Vec3;
use godot::classes::CharacterBody3D;
use godot::prelude::*;
use skitter_motion::creature::Build;
use skitter_motion::locomote::air::Flight;
use skitter_motion::{Pose, World};

#[derive(Default)]
pub(super) struct Air {
    /// The nearest one above the controller. It outlives that one's stay in the tree.
    body: Option<Gd<CharacterBody3D>>,
    last: Option<Vec3>,
    is_airborne: bool,
}

impl Air {
    pub fn find_body(&mut self, controller: &Node) {
        let mut above = std::iter::successors(controller.get_parent(), |node| node.get_parent());
        self.body = above.find_map(|node| node.try_cast().ok());
    }

    pub fn time_to_land(
        &mut self,
        root: &Pose,
        build: &Build,
        delta: f32,
        world: &mut impl World,
    ) -> Option<f32> {
        let moved = root.position - self.last.replace(root.position).unwrap_or(root.position);
        let flight = Flight {
            root: Pose { position: root.point(Vec3::Y * build.rig.ground_level()), ..*root },
            velocity: if delta > 0.0 { moved / delta } else { Vec3::ZERO },
            length: build.rig.leg_length(),
            mask: build.mask(),
            was_airborne: self.is_airborne,
        };
        let is_on_floor =
            self.body.as_ref().is_some_and(|body| body.is_instance_valid() && body.is_on_floor());
        let time = if is_on_floor { None } else { flight.time_to_land(world) };
        self.is_airborne = time.is_some();
        time
    }
}
