//! Saves a vehicle's state, and restores it.

use super::TrackedVehicle3D;
use crate::bridge::convert::ToEngine;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::physics::{collider, surface_of};
use crate::bridge::report::flush;
use crate::vehicles::OUT_OF_RANGE;
use godot::prelude::*;
use skitter_motion::SurfaceId;
use skitter_motion::tracks::Vehicle;

const OUTSIDE: &str = "a state was saved or restored outside the scene tree. Add the node first.";

impl TrackedVehicle3D {
    pub(super) fn save(&mut self) -> PackedByteArray {
        let seen = if self.base().is_inside_tree() {
            self.look().ok_or(OUT_OF_RANGE)
        } else {
            Err(OUTSIDE)
        };
        self.seen = seen.inspect_err(|why| self.reporter.problem(why)).ok();
        flush!(self);
        let name = |ground| {
            collider(ground).filter(|it| it.is_inside_tree()).map(|it| it.get_path().to_string())
        };
        self.seen
            .as_ref()
            .map(|_| self.vehicle.to_bytes(|it| name(it).unwrap_or_default()).into())
            .unwrap_or_default()
    }

    pub(super) fn restore(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.base().is_inside_tree().then_some(()).ok_or(OUTSIDE)?;
        let find = |path: &str| {
            NodeRef::find(&self.base(), &NodePath::from(path))
                .get()
                .map_or(SurfaceId::FIXED, surface_of)
        };
        let vehicle = Vehicle::from_bytes(bytes, find).map_err(|error| {
            format!("{error}, so nothing was restored. Pass what `save_state` returned, unchanged.")
        })?;
        let mut seen = self.look().ok_or(OUT_OF_RANGE)?;
        (self.velocity_set, self.vehicle, self.idle) = (vehicle.velocity(), vehicle, 0);
        self.show(&mut seen);
        self.seen = Some(seen);
        let (velocity, mut base) = (self.velocity_set.engine(), self.base_mut());
        base.set_velocity(velocity);
        base.reset_physics_interpolation();
        Ok(())
    }
}
