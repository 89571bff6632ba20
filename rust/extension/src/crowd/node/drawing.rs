//! A drawn frame.

use super::CrawlerSwarm3D;
use super::population::LoadedSwarm;
use crate::bridge::cameras::views_of;
use crate::bridge::monitors::Stage;
use crate::bridge::number::number;
use crate::bridge::report::flush;
use crate::bridge::ticking::{is_editor, is_on_main_thread, on_next};
use crate::crowd::renderer::{DrawOptions, LodRenderer};
use godot::classes::node::InternalMode;
use godot::classes::viewport::Scaling3DMode;
use godot::classes::{Engine, RenderingServer, Viewport};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::world::view::View;

/// What a picture depends on, besides the creatures. While it stays the same, nothing is drawn again.
#[derive(PartialEq)]
pub(super) struct DrawInputs {
    /// How far the frame is through the last tick, from 0 to 1.
    fraction: f32,
    /// From the swarm's space to the world's.
    to_world: Transform,
    detail_distance: f32,
    culls_regions: bool,
    casts_shadows: bool,
    /// In the swarm's space. It is empty unless the picture depends on them.
    views: Vec<View>,
}

impl CrawlerSwarm3D {
    /// Sends the creatures to the renderer, unless the picture would be the same.
    pub(super) fn draw(&mut self) {
        let _timer = Stage::Swarm.time();
        if !is_on_main_thread(&mut self.reporter) {
            return;
        }
        if !self.base().is_visible_in_tree() || self.is_starting() || self.populated().is_none() {
            return;
        }
        self.watch_for_late_cut();
        let inputs = self.draw_inputs();
        if self.drawn.as_ref() == Some(&inputs) {
            return;
        }
        let workers = self.workers();
        let viewport = self.base().get_viewport();
        let Some(LoadedSwarm { swarm, meshes }) = &mut self.loaded else { return };
        let counts =
            swarm.sort_in_view(&inputs.views, inputs.detail_distance, inputs.culls_regions);
        let options = DrawOptions {
            fraction: inputs.fraction,
            to_world: inputs.to_world,
            casts_shadows: inputs.casts_shadows,
            has_motion_vectors: viewport.is_some_and(uses_motion_vectors),
        };
        self.drawn = Some(inputs);
        let mut new_nodes = Vec::new();
        for (lod, (slot, count)) in self.renderers.iter_mut().zip(counts).enumerate() {
            slot.take_if(|renderer| !renderer.node.is_instance_valid());
            if slot.is_none() && count > 0 {
                let renderer = LodRenderer::new(meshes, lod > 0, swarm.build().texel_count());
                new_nodes.push(renderer.node.clone());
                *slot = Some(renderer);
            }
            if let Some(renderer) = slot {
                renderer.draw(swarm, count, options, &workers);
            }
        }
        for node in new_nodes.into_iter().filter(Gd::is_instance_valid) {
            self.base_mut().add_child_ex(&node).internal(InternalMode::BACK).done();
        }
    }

    /// Has culled regions chosen again just before the frame is drawn, since a camera may move after this.
    fn watch_for_late_cut(&mut self) {
        if !self.cull_regions || std::mem::replace(&mut self.awaits_drawing, true) {
            return;
        }
        on_next(&mut RenderingServer::singleton(), "frame_pre_draw", &self.to_gd(), |mut this| {
            let mut this = this.bind_mut();
            let views = if this.base().is_inside_tree() { this.views(true) } else { Vec::new() };
            let is_cut = |drawn: &DrawInputs| {
                let mut pairs = views.iter().zip(&drawn.views);
                views.len() > drawn.views.len()
                    || pairs.any(|(now, before)| now.is_cut_from(before))
            };
            if this.drawn.as_ref().is_some_and(is_cut) {
                this.draw();
            }
            this.awaits_drawing = false;
        });
    }

    /// Keeps drawing while the game is paused. A game may load or shift its level then, when the
    /// engine gives the node no frames.
    pub(super) fn draw_while_paused(&mut self) {
        let Some(mut tree) = self.base().get_tree_or_null() else { return };
        if is_editor() || self.base().can_process() || self.awaits_frame {
            return;
        }
        self.awaits_frame = true;
        on_next(&mut tree, "process_frame", &self.to_gd(), |mut this| {
            this.bind_mut().on_paused_frame()
        });
    }

    fn on_paused_frame(&mut self) {
        self.awaits_frame = false;
        if !self.base().is_inside_tree() || self.base().can_process() {
            return;
        }
        // A swarm that has yet to run may be waiting behind a loading screen for its level.
        if self.level.is_some() || self.restored.is_some() {
            self.draw();
            flush!(self);
        }
        self.draw_while_paused();
    }

    fn draw_inputs(&mut self) -> DrawInputs {
        let engine = Engine::singleton();
        let is_between_ticks =
            self.interpolate && self.ticked_in == Some(engine.get_physics_frames());
        let fraction =
            if is_between_ticks { engine.get_physics_interpolation_fraction() as f32 } else { 1.0 };
        let [before, now] = self.ticked_to_world;
        let is_level_gliding = before != now
            && now == self.swarm_to_world()
            && self.base().is_physics_interpolated_and_enabled();
        let to_world =
            if is_level_gliding { before.lerp(&now, fraction) } else { self.swarm_to_world() };
        let detail_distance = number!(self.detail_distance);
        DrawInputs {
            fraction,
            to_world,
            detail_distance,
            culls_regions: self.cull_regions,
            casts_shadows: self.cast_shadow,
            views: self.views(detail_distance > 0.0 || self.cull_regions),
        }
    }

    /// Its world's cameras in the swarm's space, if they `are_needed`.
    pub(super) fn views(&self, are_needed: bool) -> Vec<View> {
        let mut views = if are_needed { views_of(&self.base()) } else { Vec::new() };
        for view in &mut views {
            *view = view.in_space(&self.swarm_to_world());
        }
        views
    }
}

fn uses_motion_vectors(viewport: Gd<Viewport>) -> bool {
    viewport.is_using_taa()
        || matches!(
            viewport.get_scaling_3d_mode(),
            Scaling3DMode::FSR2 | Scaling3DMode::METALFX_TEMPORAL
        )
}
