//! Starts the node's bakes, and collects their results.

use super::SkitterSurfaceMap3D;
use crate::bridge::collision::{Collision, Mobility, shares_physics, solids_under};
use crate::bridge::convert::{ToGlam, affine_of};
use crate::bridge::number::number;
use crate::bridge::report::flush;
use crate::bridge::ticking::{Emission, is_editor, is_on_main_thread, on_next};
use crate::bridge::workers;
use crate::navigation::baked_map::BakedMap;
use crate::navigation::baking::{BackgroundBake, BakeOutcome, BakeRequest, DEFAULT_CELL};
use crate::navigation::data::SkitterSurfaceMapData;
use crate::navigation::needs::MapSize;
use godot::classes::Engine;

use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::world::Bounds;
use skitter_motion::world::nav::{BakeError, BakeProgress, Surfaces};
use std::sync::Arc;

impl SkitterSurfaceMap3D {
    /// Bakes what has `changed`, or for `None`, the whole level.
    pub(super) fn start_bake(&mut self, changed: Option<Bounds>, on_thread: bool) {
        let Some(request) = self.request_for_saved_map(changed) else {
            self.emit_bake_finished();
            return;
        };
        match changed {
            Some(region) => self.invalidate_variants(region),
            None => self.variants.clear(),
        }
        if on_thread {
            self.running_bake = Some(BackgroundBake::start(request));
            self.poll_in_next_frame();
        } else {
            self.finish_bake(request.run(&BakeProgress::default(), &workers::all()));
        }
    }

    /// `None`, with a message, if the node cannot bake now.
    fn request_for_saved_map(&mut self, changed: Option<Bounds>) -> Option<BakeRequest> {
        let Some(level) = self.base().get_parent() else {
            self.reporter.problem(
                "`bake` did nothing, as the node has no parent. Add it to the level first.",
            );
            return None;
        };
        if !is_on_main_thread(&mut self.reporter) {
            return None;
        }
        if let Some(changed) = changed
            && let Some(surfaces) = self.saved_surfaces()
        {
            let mask = surfaces.mask.unwrap_or_else(|| self.size_for_level(&level).mask);
            return self.region_request(surfaces, mask, changed);
        }
        let size = self.size_for_level(&level);
        self.whole_request(size)
    }

    /// Copies the level, for a bake of a new map.
    pub(super) fn whole_request(&mut self, size: MapSize) -> Option<BakeRequest> {
        let pose = self.map_pose("bake")?;
        let mut surfaces = Surfaces::new(size.radius, self.cell_for(size.radius));
        surfaces.mask = Some(size.mask);
        let request = self.request(pose, surfaces.into(), size.mask, Bounds::EVERYWHERE)?;
        let may_coarsen = self.agent_radius.given <= 0.0 && self.cell_size.given <= 0.0;
        Some(BakeRequest { may_coarsen, ..request })
    }

    /// Copies the level, for a bake of what has `changed` in `surfaces`.
    pub(super) fn region_request(
        &mut self,
        surfaces: Arc<Surfaces>,
        mask: u32,
        changed: Bounds,
    ) -> Option<BakeRequest> {
        let pose = self.map_pose("bake")?;
        self.request(pose, surfaces, mask, changed)
    }

    fn request(
        &mut self,
        pose: Transform,
        surfaces: Arc<Surfaces>,
        mask: u32,
        changed: Bounds,
    ) -> Option<BakeRequest> {
        let level = self.base().get_parent()?;
        let collision = copy_static_collision(level, &self.base(), mask);
        Some(BakeRequest {
            collision,
            to_map: affine_of(&pose.inverse()),
            surfaces,
            bounds: self.mapped_bounds(),
            changed,
            leaps: self.leaps(),
            costs: self.costs(),
            abilities: self.baked.as_ref().map_or_else(Vec::new, BakedMap::abilities),
            may_coarsen: false,
            existing_size: None,
        })
    }

    /// The `bounds` property if it has a volume, or else all of space.
    fn mapped_bounds(&self) -> Bounds {
        let start = self.bounds.position.glam();
        let end = self.bounds.end().glam();
        let size = end - start;
        if size.is_finite() && size.abs().min_element() > 0.0 {
            Bounds { low: start.min(end), high: start.max(end) }
        } else {
            Bounds::EVERYWHERE
        }
    }

    /// The side of a cell for a map of this radius, in metres.
    fn cell_for(&mut self, radius: f32) -> f32 {
        let given = number!(self.cell_size);
        if given <= 0.0 {
            return DEFAULT_CELL * radius;
        }
        let cell = Surfaces::new(radius, given).cell;
        if cell != given {
            self.reporter.problem_with("cell_size", || format!(
                "`cell_size` is {given} m, and with a radius of {radius} m it bakes with {cell} m instead. Give it from a quarter of the radius to all of it, or 0."
            ));
        }
        cell
    }

    /// This uses the tree's signal, which also comes in a pause and for a node outside the tree.
    fn poll_in_next_frame(&mut self) {
        let Some(mut tree) = Engine::singleton().get_main_loop() else { return };
        if self.is_poll_scheduled {
            return;
        }
        self.is_poll_scheduled = true;
        on_next(&mut tree, "process_frame", &self.to_gd(), |mut this| this.bind_mut().poll_bake());
    }

    fn poll_bake(&mut self) {
        self.is_poll_scheduled = false;
        if let Some(bake) = self.running_bake.take_if(BackgroundBake::is_done) {
            self.finish_bake(bake.finish());
            if let Some(changed) = self.changed.take() {
                self.start_bake(Some(changed), true);
            }
        } else if self.running_bake.is_some() {
            self.poll_in_next_frame();
        }
        flush!(self);
    }

    fn finish_bake(&mut self, outcome: BakeOutcome) {
        if let Some(left_out) = outcome.left_out {
            self.reporter.problem(&left_out.describe("`bounds`"));
        }
        match outcome.result {
            Ok(baked) => {
                if baked.surfaces.is_empty() {
                    self.reporter.problem("it found no surface with room for a creature. Check that its parent holds the level, and check `collision_mask`, `bounds` and `agent_radius`.");
                }
                self.data = Some(SkitterSurfaceMapData::holding(baked.surfaces.clone()));
                workers::drop_later(self.baked.replace(baked));
            }
            Err(BakeError::Cancelled) => {}
            Err(error) => self.reporter.problem(&format!(
                "nothing was baked, as {error}. Set `bounds`, or raise `agent_radius`."
            )),
        }
        self.emit_bake_finished();
    }

    pub(super) fn emit_bake_finished(&mut self) {
        let mut node = self.base().clone();
        if is_editor() {
            node.call_deferred("update_configuration_warnings", &[]);
        }
        Emission("bake_finished".into(), Vec::new()).defer(&mut node);
    }
}

/// The static solids under `level` that are in the same physics world as `map_node`.
fn copy_static_collision(level: Gd<Node>, map_node: &Gd<Node3D>, mask: u32) -> Collision {
    let mut collision = Collision::new(mask);
    for (node, mobility) in solids_under(level) {
        if mobility == Mobility::Static && shares_physics(&node, map_node) {
            collision.add(&node, 0);
        }
    }
    collision
}
