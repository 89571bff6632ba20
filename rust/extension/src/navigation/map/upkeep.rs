//! Starts and ends bakes, and keeps the map in step with the node's settings.

use super::SkitterSurfaceMap3D;
use crate::bridge::collision::Collision;
use crate::bridge::convert::{ToGlam, affine_of};
use crate::bridge::number::number;
use crate::bridge::report::flush;
use crate::bridge::ticking::{Emission, is_editor, is_on_main_thread};
use crate::navigation::baking::{Baked, Job, Order, Outcome};
use crate::navigation::data::SkitterSurfaceMapData;
use glam::Vec3;
use godot::classes::ProjectSettings;
use godot::prelude::*;
use skitter_motion::world::nav::{
    BakeError, Costs, IMPASSABLE, Leaps, Progress, SurfaceMap, Surfaces,
};
use std::sync::Arc;

/// The usual cell, in radii.
const CELL: f32 = 0.75;
const EVERYWHERE: [Vec3; 2] = [Vec3::NEG_INFINITY, Vec3::INFINITY];

impl SkitterSurfaceMap3D {
    /// The map as the settings are now, if there is one.
    pub fn current(&mut self) -> Option<Arc<SurfaceMap>> {
        let surfaces = self.data.as_ref()?.bind().surfaces()?;
        let (leaps, slopes) = (self.leaps(), self.slopes());
        let known = self
            .baked
            .take()
            .filter(|it| Arc::ptr_eq(&it.surfaces, &surfaces) && it.leaps == leaps);
        let mut baked = known.unwrap_or_else(|| Baked::new(surfaces, leaps, self.costs()));
        let Costs { layers, volumes, .. } = &baked.costs;
        let is_same = baked.costs.slopes == slopes
            && layers.iter().copied().eq(self.layer_costs())
            && volumes.iter().eq(self.volumes.iter().map(|it| &it.1));
        if !is_same {
            baked.costs = self.costs();
            baked.map = Arc::new(SurfaceMap::new(baked.map.graph.clone(), &baked.costs));
        }
        flush!(self);
        Some(self.baked.insert(baked).map.clone())
    }

    fn leaps(&mut self) -> Leaps {
        let (drop, speed) = (number!(self.max_drop), number!(self.jump_speed));
        let usual = || {
            ProjectSettings::singleton()
                .get_setting("physics/3d/default_gravity")
                .try_to()
                .unwrap_or(0.0)
        };
        Leaps { drop, speed, gravity: if speed > 0.0 { usual() } else { 0.0 } }
    }

    fn slopes(&mut self) -> [f32; 3] {
        [number!(self.floor_cost), number!(self.wall_cost), number!(self.ceiling_cost)]
            .map(|it| it.min(IMPASSABLE))
    }

    fn layer_costs(&self) -> impl Iterator<Item = f32> {
        self.layer_costs.as_slice().iter().take(32).map(|&cost| if cost > 0.0 { cost } else { 1.0 })
    }

    fn costs(&mut self) -> Costs {
        if !self.layer_costs.as_slice().iter().all(|&cost| cost > 0.0) {
            self.reporter.problem(
                "`layer_costs` has one that is not above 0, which counts as 1. Set it to that.",
            );
        }
        let volumes = self.volumes.iter().map(|volume| volume.1).collect();
        Costs { slopes: self.slopes(), layers: self.layer_costs().collect(), volumes }
    }

    /// Bakes what has `changed`, or all of it.
    pub(super) fn start(&mut self, changed: Option<[Vec3; 2]>, on_thread: bool) {
        let frame = is_on_main_thread(&mut self.reporter).then(|| self.frame("bake")).flatten();
        let Some((frame, root)) = frame.zip(self.base().get_parent()) else { return };
        let old = self.data.as_ref().and_then(|data| data.bind().surfaces()).zip(changed);
        let (surfaces, changed) = old.unwrap_or_else(|| {
            let (radius, cell) = (number!(self.agent_radius), number!(self.cell_size));
            (
                Surfaces::new(radius, if cell > 0.0 { cell } else { CELL * radius }).into(),
                EVERYWHERE,
            )
        });
        let [low, high] = [self.bounds.position, self.bounds.end()].map(ToGlam::glam);
        let is_bounded = (high - low).is_finite() && (high - low).abs().min_element() > 0.0;
        let order = Order {
            collision: Collision::under(
                root,
                self.base().get_world_3d(),
                self.collision_mask as u32,
            )
            .0,
            into_map: affine_of(&frame.inverse()),
            surfaces,
            boxes: [if is_bounded { [low.min(high), low.max(high)] } else { EVERYWHERE }, changed],
            leaps: self.leaps(),
            costs: self.costs(),
        };
        if on_thread {
            self.job = Some(Job::start(order));
            self.base_mut().set_process_internal(true);
        } else {
            self.take(order.run(&Progress::default()));
        }
    }

    pub(super) fn look_in_on_job(&mut self) {
        if let Some(outcome) =
            self.job.take_if(|job| job.is_done()).and_then(|mut job| job.finish())
        {
            self.take(outcome);
            self.changed.take().into_iter().for_each(|changed| self.start(Some(changed), true));
        }
        let is_baking = self.is_baking();
        self.base_mut().set_process_internal(is_baking);
    }

    fn take(&mut self, (baked, left_out): Outcome) {
        left_out.iter().for_each(|it| self.reporter.problem(&it.describe("`bounds`")));
        match baked {
            Ok(baked) => {
                if baked.surfaces.is_empty() {
                    self.reporter.problem("it found no surface with room for a creature. Check that its parent holds the level, and check `collision_mask`, `bounds` and `agent_radius`.");
                }
                self.data = Some(SkitterSurfaceMapData::holding(baked.surfaces.clone()));
                self.baked = Some(baked);
            }
            Err(BakeError::Cancelled) => {}
            Err(error) => self.reporter.problem(&format!(
                "nothing was baked, as {error}. Set `bounds`, or raise `agent_radius`."
            )),
        }
        let mut node = self.base().clone();
        if is_editor() {
            node.call_deferred("update_configuration_warnings", &[]);
        }
        Emission("bake_finished".into(), Vec::new()).defer(&mut node);
    }
}
