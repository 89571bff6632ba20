//! Names the bodies that a swarm's state refers to, and finds them again.

use super::LevelTracker;
use super::anchor::movement;
use super::solid::{SolidRole, TrackedSolid};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::crowd::{Swarm, SwarmExtras};
use skitter_motion::world::NamedBody;

impl LevelTracker {
    /// Writes where the level is, and the paths and poses of its anchor and its moving bodies.
    pub fn save_bodies(&self, swarm: &Swarm, extras: &mut SwarmExtras) {
        let Ok(root) = Gd::<Node>::try_from_instance_id(self.root) else { return };
        let named = |solid: &TrackedSolid, pose: Transform| {
            solid.placement()?;
            Some(NamedBody { name: root.get_path_to(&solid.node).to_string(), pose })
        };
        extras.place = self.to_world;
        let anchor = self.anchor.as_ref().and_then(|anchor| self.solids.get(&anchor.id));
        extras.anchor = anchor.and_then(|solid| named(solid, solid.pose));
        for solid in self.moving.iter().filter_map(|id| self.solids.get(id)) {
            let SolidRole::Moving(slot) = solid.role else { continue };
            extras.movers.resize(extras.movers.len().max(slot + 1), None);
            extras.movers[slot] = swarm.movers.pose(slot).and_then(|pose| named(solid, pose));
        }
    }

    /// Puts creatures that have just been restored on this level, wherever that is now.
    pub fn place_restored(&mut self, swarm: &mut Swarm, extras: &SwarmExtras) {
        let Ok(swarm_node) = Gd::<Node3D>::try_from_instance_id(self.swarm_node) else { return };
        let Ok(root) = Gd::<Node>::try_from_instance_id(self.root) else { return };
        for id in self.order.clone() {
            self.sync_solid(id, &swarm_node, &mut swarm.movers);
        }
        self.finish_changes(swarm);

        let find =
            |body: &NamedBody| self.solids.get(&root.get_node_or_null(&body.name)?.instance_id());
        let anchor_movement = extras.anchor.as_ref().and_then(|saved| {
            let solid = find(saved).filter(|solid| solid.stands_still())?;
            Some(movement(saved.pose, solid.pose))
        });
        let shift = anchor_movement.unwrap_or_else(|| self.to_world.inverse() * extras.place);
        swarm.shift(shift);

        // The same bodies may be in other slots now.
        let slot_of = |saved: &Option<NamedBody>| match find(saved.as_ref()?)?.role {
            SolidRole::Moving(slot) => Some(slot),
            _ => None,
        };
        let new_slots: Vec<_> = extras.movers.iter().map(slot_of).collect();
        for (&slot, saved) in new_slots.iter().zip(&extras.movers) {
            if let Some(slot) = slot
                && let Some(saved) = saved
            {
                swarm.movers.place(slot, Some(shift * saved.pose));
            }
        }
        swarm.remount(|saved_slot| *new_slots.get(saved_slot)?);
    }
}
