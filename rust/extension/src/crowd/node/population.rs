//! Measures the creature, bakes the ground and adds creatures, each when it is first needed.

use super::CrawlerSwarm3D;
use super::limits::{MAX_COUNT, SCALES, free_id};
use crate::bridge::collision::{Collision, LeftOut};
use crate::bridge::convert::Placement;
use crate::bridge::report::flush;
use crate::crowd::areas::AreaTracker;
use crate::crowd::level::LevelTracker;
use crate::crowd::measure::measure_scene;
use crate::crowd::meshes::CreatureMeshes;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::crowd::{Scatter, Swarm};
use skitter_motion::world::baked::Ground;

/// Metres from the origin. Beyond this a float cannot place a foot.
const MAX_DISTANCE: f32 = 1e6;

pub(super) const NO_ROOT: &str =
    "`collision_root` leads to no node. Point it at the one that holds the level.";
const NO_GROUND: &str = "there is no static collision under `collision_root` on the creature's \
    layers. Point it at the level.";

/// What is made from the `creature` scene.
pub(super) struct LoadedSwarm {
    pub swarm: Swarm,
    pub meshes: CreatureMeshes,
}

impl CrawlerSwarm3D {
    /// The swarm as it is, without measuring, baking or scattering anything.
    pub(super) fn swarm(&self) -> Option<&Swarm> {
        self.loaded.as_ref().map(|loaded| &loaded.swarm)
    }

    fn swarm_mut(&mut self) -> Option<&mut Swarm> {
        self.loaded.as_mut().map(|loaded| &mut loaded.swarm)
    }

    /// The swarm, if the creature can be used. It may have no ground yet.
    pub(super) fn measured(&mut self) -> Option<&mut Swarm> {
        if !self.is_measured {
            self.is_measured = true;
            self.load_creature();
        }
        self.swarm_mut()
    }

    fn load_creature(&mut self) {
        let scene = self.creature.clone();
        let measured = {
            // Instantiating runs the constructors of the scene's scripts.
            let _reentrant = self.base_mut();
            measure_scene(scene)
        };
        match measured {
            Ok((build, meshes)) => {
                for problem in &meshes.problems {
                    self.reporter.problem(problem);
                }
                self.renderers = Default::default();
                let swarm = Swarm::new(build, Ground::default());
                self.loaded = Some(LoadedSwarm { swarm, meshes });
            }
            Err(problem) => self.reporter.problem(&problem),
        }
    }

    /// The swarm, on its ground and with all its creatures as far as that can be done now.
    pub(super) fn populated(&mut self) -> Option<&mut Swarm> {
        if self.measured().is_some() && self.base().is_inside_tree() {
            self.sync_level();
            if self.waiting > 0 {
                self.scatter_waiting();
            }
        }
        flush!(self);
        self.swarm_mut()
    }

    /// The node that `path` leads to. Outside the tree, an absolute path leads to none.
    pub(super) fn node_at(&self, path: &NodePath) -> Option<Gd<Node>> {
        let is_reachable = self.base().is_inside_tree() || !path.is_absolute();
        if is_reachable { self.base().get_node_or_null(path) } else { None }
    }

    /// Removes the last creatures, or has more scattered when they are next needed.
    pub(super) fn resize(&mut self, count: i64) {
        let Ok(count @ 0..=MAX_COUNT) = usize::try_from(count) else {
            self.reporter.problem_with("count", || {
                format!("it cannot hold {count} creatures, so `count` is unchanged. Give it 0 to {MAX_COUNT}.")
            });
            return;
        };
        if count < self.waiting {
            self.cancel_start();
        }
        self.waiting = count;
        if let Some(LoadedSwarm { swarm, .. }) = &mut self.loaded {
            while let Some(&[.., last]) = swarm.ids().get(count..) {
                swarm.remove(last);
            }
            self.waiting -= swarm.len();
        }
        self.drawn = None;
    }

    /// Adds a creature at a global transform and returns its id, or reports why not.
    pub(super) fn spawn_at(&mut self, transform: Transform3D, color: Color) -> Option<u32> {
        self.measured()?;
        if self.level.is_some() || self.restored.is_some() {
            self.sync_level();
        }
        let is_usable = |placed: &Placement| {
            SCALES.contains(&placed.scale.y)
                && placed.scale.x > 0.0
                && placed.pose.position.length() <= MAX_DISTANCE
                && [color.r, color.g, color.b, color.a].iter().all(|channel| channel.is_finite())
        };
        let Some(placed) = Placement::of(transform).filter(is_usable) else {
            self.reporter.problem("`spawn` was given a transform or a color that cannot be used, and did nothing. Pass finite ones, within 1,000 km of the origin, with a scale from 0.001 to 1000.");
            return None;
        };
        if self.get_count() as usize >= MAX_COUNT {
            self.reporter.problem(&format!(
                "`spawn` did nothing, as a swarm holds at most {MAX_COUNT} creatures. Remove some, or use a second swarm."
            ));
            return None;
        }
        self.add(self.swarm_to_world().inverse() * placed.pose, placed.scale.y, color)
    }

    /// Adds a creature with the next free id. `root` is in the swarm's space.
    fn add(&mut self, root: Transform, size: f32, color: Color) -> Option<u32> {
        let seed = self.scatter().seed();
        let swarm = &mut self.loaded.as_mut()?.swarm;
        let id = free_id(swarm, self.next_id);
        self.next_id = id + 1;
        self.drawn = None;
        let is_added = swarm.add(id, root, size, [color.r, color.g, color.b, color.a], seed);
        is_added.then_some(id)
    }

    /// The source of random places and choices, which is seeded when it is first needed.
    pub(super) fn scatter(&mut self) -> &mut Scatter {
        let scatter = self.scatter.take().unwrap_or_else(|| Scatter::new(self.effective_seed()));
        self.scatter.insert(scatter)
    }

    fn effective_seed(&self) -> u64 {
        if self.seed == 0 && self.base().is_inside_tree() {
            GString::from(&self.base().get_path()).hash_u32().into()
        } else {
            self.seed as u64
        }
    }

    /// From the swarm's own space to the world's.
    pub(super) fn swarm_to_world(&self) -> Transform {
        match &self.level {
            Some(level) if self.restored.is_none() => level.swarm_to_world(),
            _ => self.fallback_to_world,
        }
    }

    /// Applies the level's changes, bakes it if that is due, and puts restored creatures on it.
    pub(super) fn sync_level(&mut self) {
        if !self.base().is_inside_tree() {
            return;
        }
        self.finish_start();
        let Some(LoadedSwarm { swarm, .. }) = &mut self.loaded else { return };
        if let Some(level) = &mut self.level {
            level.apply_tree_changes(swarm);
            let lacks_spawning_ground = self.waiting > 0 && level.has_unbaked();
            if level.needs_bake() || lacks_spawning_ground {
                self.is_baked = false;
            }
        }
        if !self.is_baked
            && let Some(collision) = self.track_level()
        {
            let (ground, left_out) = collision.ground();
            self.set_ground(ground, left_out);
        }
        if let Some(loaded) = &mut self.loaded
            && let Some(level) = &mut self.level
            && let Some(restored) = self.restored.take()
        {
            level.place_restored(&mut loaded.swarm, &restored);
        }
    }

    /// Starts to follow the level, and returns its collision for a bake. That is in world space, which
    /// becomes the swarm's space.
    pub(super) fn track_level(&mut self) -> Option<Collision> {
        self.is_baked = true;
        let root = self.node_at(&self.collision_root);
        let node = self.base().clone();
        let to_world = self.swarm_to_world();
        let swarm = &mut self.loaded.as_mut()?.swarm;
        if self.restored.is_none() {
            swarm.shift(to_world);
            self.fallback_to_world = Transform::IDENTITY;
        }
        self.region_without_room = None;
        self.drawn = None;
        self.ticked_to_world = [Transform::IDENTITY; 2];
        self.level = None;
        let Some(root) = root else {
            swarm.set_ground(Ground::default());
            swarm.movers = Default::default();
            self.reporter.problem(NO_ROOT);
            return None;
        };
        let (level, collision) = LevelTracker::new(&node, root, self.see_moving_bodies, swarm);
        self.level = Some(level);
        Some(collision)
    }

    pub(super) fn set_ground(&mut self, ground: Ground, left_out: Option<LeftOut>) {
        if let Some(swarm) = self.swarm_mut() {
            swarm.set_ground(ground);
        }
        self.report_ground(left_out);
    }

    /// Says what is wrong with a ground that has just been baked.
    pub(super) fn report_ground(&mut self, left_out: Option<LeftOut>) {
        if let Some(left_out) = left_out {
            self.reporter.problem(&left_out.describe("`collision_root`"));
        }
        if self.swarm().is_some_and(|swarm| swarm.ground().is_empty()) {
            self.reporter.problem(NO_GROUND);
        }
    }

    /// Brings the swarm's copies of the gravity areas up to date.
    pub(super) fn update_areas(&mut self) {
        let node = self.base().clone();
        let from_world = self.swarm_to_world().inverse();
        if let Some(loaded) = &mut self.loaded {
            let areas = self.areas.get_or_insert_with(|| AreaTracker::new(node.get_tree()));
            areas.update(&node, from_world, &mut loaded.swarm.areas);
        }
    }
}
