//! Notices when a creature that no crawler moves is in the air.

use crate::creature::roles::ancestors;
use glam::Vec3;
use godot::classes::CharacterBody3D;
use godot::prelude::*;
use skitter_motion::creature::Build;
use skitter_motion::locomote::air::Flight;
use skitter_motion::{Transform, World};

/// Asks the creature's character body, if it has one, and otherwise looks for the ground.
#[derive(Default)]
pub(super) struct AirDetector {
    /// The nearest one above the controller. It may have been freed since it was found.
    body: Option<Gd<CharacterBody3D>>,
    /// Whether the controller's parent is a crawler, which is then moved from outside.
    is_replica: bool,
    /// Where the root was in the last tick.
    last_position: Option<Vec3>,
    is_airborne: bool,
}

impl AirDetector {
    /// Looks at what carries the controller.
    pub fn find_body(&mut self, controller: &Node) {
        self.is_replica = controller.get_parent().is_some_and(|it| it.is_class("SurfaceCrawler3D"));
        self.body = ancestors(controller).find_map(|node| node.try_cast().ok());
    }

    /// In seconds, or `None` on the ground. Call it once in each tick.
    pub fn time_to_land(
        &mut self,
        root: &Transform,
        build: &Build,
        delta: f32,
        world: &mut impl World,
    ) -> Option<f32> {
        let moved = root.position - self.last_position.unwrap_or(root.position);
        self.last_position = Some(root.position);
        let flight = Flight {
            root: Transform { position: root.point(Vec3::Y * build.rig.ground_level()), ..*root },
            velocity: if delta > 0.0 { moved / delta } else { Vec3::ZERO },
            length: build.rig.leg_length(),
            mask: build.mask(),
            was_airborne: self.is_airborne,
            climbs: self.is_replica,
        };
        let is_on_floor =
            self.body.as_ref().is_some_and(|body| body.is_instance_valid() && body.is_on_floor());
        let time = if is_on_floor { None } else { flight.time_to_land(world) };
        self.is_airborne = time.is_some();
        time
    }
}
