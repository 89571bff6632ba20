//! Saves a vehicle's state, and restores it.

use super::TrackedVehicle3D;
use super::hull::BodyHull;
use super::loose::LooseBody;
use crate::bridge::convert::ToEngine;
use crate::bridge::node_ref::{NodeRef, descendants_of};
use crate::bridge::physics::{collider, landmark_of, movement_of, surface_of};
use crate::bridge::report::flush;
use crate::vehicles::placement::OUT_OF_RANGE;
use crate::vehicles::turret::TurretAim3D;
use godot::prelude::*;
use skitter_motion::SurfaceId;
use skitter_motion::tracks::{TurretState, Vehicle, VehicleExtras};

const OUTSIDE_TREE: &str =
    "a state was saved or restored outside the scene tree. Add the node first.";

impl TrackedVehicle3D {
    /// The snapshot. If there can be none, that is logged and the bytes are empty.
    pub(super) fn save(&mut self) -> PackedByteArray {
        if !self.base().is_inside_tree() {
            self.reporter.problem(OUTSIDE_TREE);
            flush!(self);
            return PackedByteArray::new();
        }
        self.node_state = self.read_node();
        if self.node_state.is_none() {
            self.reporter.problem(OUT_OF_RANGE);
        }
        flush!(self);
        if self.node_state.is_none() {
            return PackedByteArray::new();
        }
        let path_of = |ground| match collider(ground) {
            Some(node) if node.is_inside_tree() => node.get_path().to_string(),
            _ => String::new(),
        };
        self.vehicle.to_bytes(self.extras(), path_of).into()
    }

    /// What a snapshot keeps besides the core's own state.
    fn extras(&self) -> VehicleExtras {
        let turrets = descendants_of::<TurretAim3D>(&self.base());
        let state = |turret: &Gd<TurretAim3D>| TurretState {
            name: self.base().get_path_to(turret).to_string(),
            ..turret.bind().state()
        };
        let crushed = self.hull.iter().flat_map(|hull| hull.loose.crushed_nodes());
        VehicleExtras {
            idle_ticks: self.idle_ticks,
            landmark: landmark_of(&self.base(), self.vehicle.ground(), self.last_ground),
            turrets: turrets.iter().map(state).collect(),
            crushed: crushed.map(|body| body.get_path().to_string()).collect(),
        }
    }

    fn restore_extras(&mut self, extras: &VehicleExtras) {
        let node = self.base().clone();
        self.idle_ticks = extras.idle_ticks;
        for state in &extras.turrets {
            if let Some(mut turret) = node.try_get_node_as::<TurretAim3D>(&state.name) {
                turret.bind_mut().restore(state);
            }
        }
        let crushed =
            extras.crushed.iter().filter_map(|path| LooseBody::of(node.try_get_node_as(path)?));
        let hull =
            self.hull.get_or_insert_with(|| BodyHull::new(node.instance_id(), node.get_rid()));
        hull.loose.set_crushed(node.get_rid(), crushed);
    }

    /// Takes on a snapshot, or says why not.
    pub(super) fn restore(&mut self, bytes: &[u8]) -> Result<(), String> {
        if !self.base().is_inside_tree() {
            return Err(OUTSIDE_TREE.into());
        }
        let node = self.base().clone();
        let find = |path: &str| {
            NodeRef::find(&node, &NodePath::from(path)).get().map_or(SurfaceId::FIXED, surface_of)
        };
        let (mut vehicle, mut extras) = Vehicle::from_bytes(bytes, find).map_err(|error| {
            format!("{error}, so nothing was restored. Pass what `save_state` returned, unchanged.")
        })?;
        let mut node_state = self.read_node().ok_or(OUT_OF_RANGE)?;
        if let Some(landmark) = extras.landmark.take() {
            if let Some(movement) = movement_of(&self.base(), &landmark) {
                vehicle.carry(movement * vehicle.pose());
                for turret in &mut extras.turrets {
                    turret.target_position = turret.target_position.map(|it| movement.point(it));
                }
            }
            self.last_ground = find(&landmark.name);
        }
        self.written_velocity = vehicle.velocity();
        self.vehicle = vehicle;
        self.restore_extras(&extras);
        self.write_node(&mut node_state);
        self.teleport_body();
        self.node_state = Some(node_state);
        let velocity = self.written_velocity.engine();
        let mut base = self.base_mut();
        base.set_velocity(velocity);
        base.reset_physics_interpolation();
        Ok(())
    }
}
