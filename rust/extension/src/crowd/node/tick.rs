//! A physics tick: reads the settings and the targets, advances the swarm, and emits its signals.

use super::CrawlerSwarm3D;
use super::limits::clamp_point;
use super::population::LoadedSwarm;
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::number;
use crate::bridge::physics::usual_gravity;
use crate::bridge::ticking::{Emission, UpdateMode, is_on_main_thread};
use crate::bridge::workers;
use crate::creature::WanderMode;
use crate::navigation::{MapUser, Needs};
use glam::Vec3;
use godot::classes::Engine;
use godot::prelude::*;
use skitter_motion::base::workers::Workers;
use skitter_motion::crowd::{MAX_TARGETS, Swarm, SwarmEvent, SwarmSettings};
use skitter_motion::locomote::steer::Steering;

/// m/s. A level that moves faster than this has been teleported, and is not interpolated.
const MAX_LEVEL_SPEED: f32 = 300.0;
/// Seconds. A shorter tick would overflow the speeds that are computed from it.
const MIN_DELTA: f32 = 1e-7;
/// Seconds. The most time that one tick simulates.
const MAX_DELTA: f32 = 10.0;

impl CrawlerSwarm3D {
    /// Moves the creatures on by `delta` seconds. `cause` says whether a script has asked for that.
    pub(super) fn tick(&mut self, delta: f32, cause: UpdateMode) {
        let _timer = Stage::Swarm.time();
        if !is_on_main_thread(&mut self.reporter) {
            return;
        }
        let delta = self.reporter.number("delta", delta, 0.0..=MAX_DELTA, 0.0);
        if cause == UpdateMode::Physics && self.is_starting() {
            return self.count_starting_tick();
        }
        let Some(leg_length) = self.populated().map(|swarm| swarm.build().leg_length()) else {
            return;
        };
        if delta < MIN_DELTA {
            return;
        }
        let mut settings = self.settings(leg_length);
        if cause == UpdateMode::Manual {
            settings.detail_error = 0.0;
        }
        let views = self.views(settings.detail_error > 0.0 || settings.detail_distance > 0.0);
        let workers = self.workers();
        self.update_areas();

        let to_world = self.swarm_to_world();
        let [_, last] = self.ticked_to_world;
        let is_teleported = last.position.distance(to_world.position) > MAX_LEVEL_SPEED * delta;
        self.ticked_to_world = [if is_teleported { to_world } else { last }, to_world];

        let mut node = self.base().clone();
        let needs = self.needs().filter(|_| !self.targets.is_empty());
        let guide = needs.and_then(|needs| {
            self.found_map.get(&node, &self.surface_map, &needs, delta, &mut self.reporter)
        });
        if let Some(LoadedSwarm { swarm, .. }) = &mut self.loaded {
            if let Some(level) = &mut self.level {
                level.update(swarm, &mut self.reporter);
            }
            let map = guide.as_ref().map(|guide| (&guide.map, to_world.inverse() * guide.frame));
            swarm.views = views;
            swarm.hunt(&self.targets, map, delta);
            swarm.advance(&settings, delta, &workers);
            defer_signals(swarm, &mut node);
        }
        self.query_count = 0;
        let engine = Engine::singleton();
        self.ticked_in = engine.is_in_physics_frame().then(|| engine.get_physics_frames());
        self.drawn = None;
    }

    /// The gravity outside all areas, in the swarm's space.
    pub(super) fn usual_gravity(&self) -> Vec3 {
        let world = if self.base().is_inside_tree() { self.base().get_world_3d() } else { None };
        let gravity = world
            .map(|world| usual_gravity(&world))
            .filter(|gravity| gravity.is_finite())
            .unwrap_or(SwarmSettings::new(0.0).gravity);
        self.swarm_to_world().rotation.conjugate() * gravity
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
        settings.gravity = self.usual_gravity();
        settings.detail_distance = number!(self.detail_distance);
        settings.detail_error = number!(self.detail_error);
        settings
    }

    /// Also refills `targets`.
    fn steering(&mut self) -> Steering {
        self.targets.clear();
        if self.mode == WanderMode::Roam {
            return Steering::Roam;
        }
        self.locate_targets();
        let Some(&first) = self.targets.first() else {
            self.reporter.problem("`target` does not lead to a Node3D at a finite position, so they roam. Set `target`, or set `mode` to Roam.");
            return Steering::Roam;
        };
        if self.mode == WanderMode::Seek {
            Steering::Seek(first, number!(self.seek_distance))
        } else {
            Steering::Flee(first, number!(self.flee_distance))
        }
    }

    /// Adds the position of each target that can be found to `targets`.
    fn locate_targets(&mut self) {
        if self.found_target.get().is_none() {
            self.found_target = NodeRef::find(&self.base(), &self.target);
        }
        let node = self.base().clone();
        let to_world = self.swarm_to_world();
        let position_of = |target: &NodeRef| {
            let position = target.get()?.get_global_position();
            position.is_finite().then(|| to_world.local_point(clamp_point(position)))
        };
        if self.more_targets.0.len() >= MAX_TARGETS {
            self.reporter.problem(&format!(
                "`more_targets` has over {}, and the rest are left out. Keep to that many.",
                MAX_TARGETS - 1
            ));
        }
        self.targets.extend(position_of(&self.found_target));
        for path in self.more_targets.entries().take(MAX_TARGETS - 1) {
            match path.and_then(|path| position_of(&NodeRef::find(&node, &path))) {
                Some(position) => self.targets.push(position),
                None => self.reporter.problem("one of `more_targets` does not lead to a Node3D at a finite position, so it is left out. Remove it."),
            }
        }
    }

    /// The threads that `thread_count` asks for.
    pub(super) fn workers(&mut self) -> Workers {
        let allowed = 0.0..=workers::MAX_THREADS as f32;
        let count = self.reporter.number("thread_count", self.thread_count as f32, allowed, 0.0);
        workers::for_thread_count(count as usize)
    }
}

#[godot_dyn]
impl MapUser for CrawlerSwarm3D {
    /// Those of its largest creature, counting the ones that have yet to be scattered.
    fn needs(&mut self) -> Option<Needs> {
        let largest_waiting = if self.waiting > 0 {
            Some(number!(self.scale_max).max(number!(self.scale_min)))
        } else {
            None
        };
        self.creature.as_ref()?;
        let swarm = self.measured()?;
        let largest = swarm.largest_size().into_iter().chain(largest_waiting).reduce(f32::max);
        Some(Needs::of(swarm.build().crawl_settings(), largest.unwrap_or(1.0)))
    }

    fn map(&self) -> Option<Gd<Node>> {
        self.node_at(&self.surface_map)
    }
}

/// If anything listens, has one signal emitted for each kind of event in the last tick.
fn defer_signals(swarm: &mut Swarm, node: &mut Node3D) {
    const SIGNALS: [&str; 3] = ["creatures_arrived", "creatures_landed", "creatures_fell"];
    if !SIGNALS.iter().any(|&signal| node.has_connections(signal)) {
        return;
    }
    let mut arrived = Vec::new();
    let mut landed = Vec::new();
    let mut fell = Vec::new();
    swarm.take_events(|event, id| match event {
        SwarmEvent::Arrived => arrived.push(id as i32),
        SwarmEvent::Landed => landed.push(id as i32),
        SwarmEvent::Fell => fell.push(id as i32),
    });
    for (signal, ids) in SIGNALS.into_iter().zip([arrived, landed, fell]) {
        if !ids.is_empty() {
            Emission(signal.into(), vec![PackedInt32Array::from(ids).to_variant()]).defer(node);
        }
    }
}
