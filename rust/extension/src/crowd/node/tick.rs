//! A physics tick, and a drawn frame.

use super::{CrawlerSwarm3D, near};
use crate::bridge::convert::{Placement, ToGlam};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::number;
use crate::bridge::physics::gravity_at;
use crate::bridge::ticking::{Emission, is_on_main_thread, is_physics_threaded};
use crate::creature::WanderMode;
use crate::crowd::{pools, view::View};
use glam::{Vec3, Vec4};
use godot::classes::node::InternalMode;
use godot::classes::viewport::Scaling3DMode;
use godot::classes::{Engine, Viewport};
use godot::prelude::*;
use skitter_motion::crawl::Steering;
use skitter_motion::crowd::{MAX_TARGETS, News};
use skitter_motion::swarm::{Detail, Swarm, SwarmSettings, Workers};
use std::sync::Arc;

/// What a picture depends on, besides the creatures.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Drawn {
    fraction: f32,
    detail: Option<Detail>,
    shadows: bool,
    /// The camera's planes, if regions are culled.
    view: Option<[Vec4; 6]>,
}

impl CrawlerSwarm3D {
    pub(super) fn tick(&mut self, delta: f32) {
        let _timer = Stage::Swarm.time();
        if !is_on_main_thread(&mut self.reporter) {
            return;
        }
        let delta = self.reporter.number("delta", delta, 0.0..=10.0, 0.0);
        let Some(leg_length) = self.populated().map(|swarm| swarm.breed().leg_length()) else {
            return;
        };
        // Less than this would overflow the speeds that are worked out from it.
        if delta < 1e-7 {
            return;
        }
        let (settings, workers) = (self.settings(leg_length), self.workers());
        let mut node = self.base().clone();
        let map = (!self.targets.is_empty())
            .then(|| self.found_map.get(&node, &self.surface_map, &mut self.reporter))
            .flatten();
        if let Some((swarm, _)) = &mut self.herd {
            for (mover, body) in swarm.movers.iter_mut().zip(&self.moving) {
                let is_there = body.is_instance_valid()
                    && body.is_inside_tree()
                    && body.get_collision_layer() != 0;
                mover.place(
                    is_there
                        .then(|| Placement::of(body.get_global_transform()))
                        .flatten()
                        .map(|it| it.pose),
                );
            }
            swarm.hunt(&self.targets, map.as_ref().map(|(map, frame)| (map, *frame)), delta);
            swarm.advance(&settings, delta, &workers);
            announce(swarm, &mut node);
        }
        self.queries = 0;
        let engine = Engine::singleton();
        self.ticked_in = engine.is_in_physics_frame().then(|| engine.get_physics_frames());
        self.drawn = None;
    }

    pub(super) fn draw(&mut self) {
        let _timer = Stage::Swarm.time();
        if !is_on_main_thread(&mut self.reporter) {
            return;
        }
        if !self.base().is_visible_in_tree() || self.populated().is_none() {
            return;
        }
        let engine = Engine::singleton();
        let is_between = self.interpolate && self.ticked_in == Some(engine.get_physics_frames());
        let fraction =
            if is_between { engine.get_physics_interpolation_fraction() as f32 } else { 1.0 };
        let drawn =
            Drawn { fraction, detail: self.detail(), shadows: self.cast_shadow, view: self.view() };
        if self.drawn.replace(drawn) == Some(drawn) {
            return;
        }
        let (workers, viewport) = (self.workers(), self.base().get_viewport());
        let Some((swarm, look)) = &mut self.herd else { return };
        let counts =
            swarm.sort_in_view(drawn.detail, drawn.view.as_ref().map_or(&[], |planes| planes));
        let is_temporal = |it: Gd<Viewport>| {
            it.is_using_taa()
                || matches!(
                    it.get_scaling_3d_mode(),
                    Scaling3DMode::FSR2 | Scaling3DMode::METALFX_TEMPORAL
                )
        };
        let extras = (drawn.shadows, viewport.is_some_and(is_temporal));
        let mut new_nodes = Vec::new();
        for (level, (slot, count)) in self.views.iter_mut().zip(counts).enumerate() {
            slot.take_if(|view| !view.node.is_instance_valid());
            if slot.is_none() && count > 0 {
                let view = slot.insert(View::new(look, level > 0, swarm.breed().texel_count()));
                new_nodes.push(view.node.clone());
            }
            if let Some(view) = slot {
                view.draw(swarm, count, fraction, extras, &workers);
            }
        }
        for node in new_nodes.into_iter().filter(Gd::is_instance_valid) {
            self.base_mut().add_child_ex(&node).internal(InternalMode::BACK).done();
        }
    }

    /// The gravity at this node. The areas around it can only be asked for while physics is idle.
    pub(super) fn gravity(&self) -> Vec3 {
        let can_ask = Engine::singleton().is_in_physics_frame() || !is_physics_threaded();
        let position =
            Some(self.base().get_global_position()).filter(|it| it.is_finite() && can_ask);
        let found = position
            .zip(self.base().get_world_3d())
            .map(|(at, world)| gravity_at(near(at), &world));
        found.filter(|gravity| gravity.is_finite()).unwrap_or(SwarmSettings::new(0.0).gravity)
    }

    fn settings(&mut self, leg_length: f32) -> SwarmSettings {
        let speed = number!(self.speed);
        let mut settings = SwarmSettings::new(speed * leg_length);
        let wander = &mut settings.wander;
        wander.turn_rate = number!(self.turn_rate);
        wander.turn_interval = number!(self.turn_interval);
        wander.pause_chance = number!(self.pause_chance);
        settings.spacing = number!(self.separation) * leg_length;
        settings.steering = self.steering();
        (settings.gravity, settings.detail) = (self.gravity(), self.detail());
        settings
    }

    fn steering(&mut self) -> Steering {
        self.targets.clear();
        if self.mode == WanderMode::Roam {
            return Steering::Roam;
        }
        if self.found_target.get().is_none() {
            self.found_target = NodeRef::find(&self.base(), &self.target);
        }
        let node = self.base().clone();
        let place = |found: &NodeRef| {
            found.get().map(|it| it.get_global_position()).filter(|it| it.is_finite()).map(near)
        };
        self.targets.extend(place(&self.found_target));
        for path in self.more_targets.entries().take(MAX_TARGETS - 1) {
            let found = path.and_then(|path| place(&NodeRef::find(&node, &path)));
            if found.is_none() {
                self.reporter.problem("one of `more_targets` does not lead to a Node3D at a finite position, so it is left out. Remove it.");
            }
            self.targets.extend(found);
        }
        let Some(&at) = self.targets.first() else {
            self.reporter.problem("`target` does not lead to a Node3D at a finite position, so they roam. Set `target`, or set `mode` to Roam.");
            return Steering::Roam;
        };
        if self.mode == WanderMode::Seek {
            Steering::Seek(at, number!(self.seek_distance))
        } else {
            Steering::Flee(at, number!(self.flee_distance))
        }
    }

    fn view(&self) -> Option<[Vec4; 6]> {
        let camera = self.base().get_viewport().filter(|_| self.cull_regions)?.get_camera_3d()?;
        let planes = camera.get_frustum();
        Some(std::array::from_fn(|side| {
            planes.get(side).map_or(Vec4::NEG_W, |it| it.normal.glam().extend(-it.d))
        }))
    }

    /// With no camera, everything is in full detail.
    fn detail(&mut self) -> Option<Detail> {
        let distance = number!(self.detail_distance);
        let camera = self.base().get_viewport().filter(|_| distance > 0.0)?.get_camera_3d()?;
        Some(Detail { eye: camera.get_global_position().glam(), distance })
    }

    fn workers(&mut self) -> Arc<Workers> {
        let asked = self.thread_count as f32;
        let asked =
            self.reporter.number("thread_count", asked, 0.0..=pools::MOST_THREADS as f32, 0.0)
                as usize;
        if let Some((_, workers)) = self.workers.as_ref().filter(|(count, _)| *count == asked) {
            return workers.clone();
        }
        let workers = pools::shared(asked);
        self.workers = Some((asked, workers.clone()));
        workers
    }
}

/// Has one signal emitted for each kind of news that anything listens to.
fn announce(swarm: &mut Swarm, node: &mut Node3D) {
    const SIGNALS: [(News, &str); 3] = [
        (News::Arrived, "creatures_arrived"),
        (News::Landed, "creatures_landed"),
        (News::Fell, "creatures_fell"),
    ];
    let mut batches = SIGNALS.map(|_| Vec::new());
    if SIGNALS.iter().any(|signal| node.has_connections(signal.1)) {
        swarm.take_news(|news, id| {
            SIGNALS
                .iter()
                .zip(&mut batches)
                .filter(|it| it.0.0 == news)
                .for_each(|it| it.1.push(id as i32));
        });
    }
    for ((_, name), ids) in SIGNALS.into_iter().zip(batches).filter(|it| !it.1.is_empty()) {
        Emission(name.into(), vec![PackedInt32Array::from(ids).to_variant()]).defer(node);
    }
}
