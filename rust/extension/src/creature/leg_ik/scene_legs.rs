//! The solver's part in measuring a walker outside the tree.

use super::SpiderLegIK3D;
use super::leg::ray_of;
use crate::bridge::convert::{Placement, ToEngine};
use crate::creature::measuring::{SceneLeg, uniform_placement};
use godot::prelude::*;

impl SpiderLegIK3D {
    /// The legs that follow a foot of a creature. It fails if any of those is set up wrongly.
    pub(in crate::creature) fn scene_legs(&self) -> Result<Vec<SceneLeg>, String> {
        let Some((watch, rig)) = self.bound.as_ref().filter(|_| self.base().is_active()) else {
            return Ok(Vec::new());
        };
        let placement = uniform_placement(&watch.skeleton.clone().upcast())?.affine();
        let mut legs = Vec::new();
        for (index, (leg, settings)) in self.legs.iter().zip(&self.settings).enumerate() {
            let leg = match leg {
                Err(problem) if ray_of(&self.base(), settings).is_some() => {
                    return Err(problem.clone());
                }
                Err(_) => continue,
                Ok(leg) => leg,
            };
            let Some(slot) = leg.link.as_ref().and_then(|link| link.lock().slot.clone()) else {
                continue;
            };
            let mount = Placement::of(rig.skeleton.affine(leg.solver.mount).engine());
            if !mount.is_some_and(|mount| mount.keeps_shapes()) {
                return Err(format!(
                    "leg {index} hangs from a bone with an uneven or zero scale. Fix its rest pose."
                ));
            }
            legs.push(SceneLeg {
                foot: slot.index,
                solver: leg.solver.clone(),
                skeleton: watch.skeleton.instance_id(),
                rig: rig.clone(),
                placement,
            });
        }
        Ok(legs)
    }
}
