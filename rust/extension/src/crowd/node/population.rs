//! Measures the creature, bakes the ground and scatters creatures, each when it is first needed.

use super::CrawlerSwarm3D;
use super::limits::{ID_MASK, MAX_COUNT, SCALES};
use crate::bridge::convert::{Placement, ToGlam};
use crate::bridge::number::number;
use crate::bridge::report::{self, flush};
use crate::crowd::areas::AreaTracker;
use crate::crowd::level::LevelTracker;
use crate::crowd::measure::measure_scene;
use crate::crowd::meshes::CreatureMeshes;
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::crowd::gravity::gravity_at;
use skitter_motion::crowd::{Scatter, Swarm};
use skitter_motion::world::baked::Ground;

/// Where creatures can start, in metres.
struct Tuning {
    /// From the origin. Beyond this a float cannot place a foot.
    max_distance: f32,
    /// The smallest half size of the spawning box.
    min_extent: f32,
    /// The largest half size of the spawning box.
    max_extent: f32,
    /// The half size that replaces one that is not finite.
    default_extent: f32,
}

const TUNING: Tuning =
    Tuning { max_distance: 1e6, min_extent: 1e-3, max_extent: 1e5, default_extent: 5.0 };

pub(super) const NO_ROOT: &str =
    "`collision_root` leads to no node. Point it at the one that holds the level.";
const NO_GROUND: &str = "there is no static collision under `collision_root` on the creature's \
    layers. Point it at the level.";
const NO_ROOM: &str = "there is no surface with room for a creature within `spawn_extents`. \
    Move this node, or enlarge the box.";

/// What is made from the `creature` scene.
pub(super) struct LoadedSwarm {
    pub swarm: Swarm,
    pub meshes: CreatureMeshes,
}

/// Where creatures are scattered, in the swarm's space.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SpawnRegion {
    /// Takes the cube from −1 to 1 to the spawning box.
    bounds: Affine3A,
    /// The point that surfaces must face, if any.
    viewpoint: Option<Vec3>,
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
                && placed.pose.position.length() <= TUNING.max_distance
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
        let mut ids = (self.next_id..).map(|id| id & ID_MASK);
        let id = ids.find(|&id| swarm.placement(id).is_none())?;
        self.next_id = id + 1;
        self.drawn = None;
        let is_added = swarm.add(id, root, size, [color.r, color.g, color.b, color.a], seed);
        is_added.then_some(id)
    }

    /// The source of random places and choices, which is seeded when it is first needed.
    fn scatter(&mut self) -> &mut Scatter {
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
        let Some(LoadedSwarm { swarm, .. }) = &mut self.loaded else { return };
        if let Some(level) = &mut self.level {
            level.apply_tree_changes(swarm);
            let lacks_spawning_ground = self.waiting > 0 && level.has_unbaked();
            if level.needs_bake() || lacks_spawning_ground {
                self.is_baked = false;
            }
        }
        if !self.is_baked {
            self.is_baked = true;
            self.bake();
        }
        if let Some(loaded) = &mut self.loaded
            && let Some(level) = &mut self.level
            && let Some(restored) = self.restored.take()
        {
            level.place_restored(&mut loaded.swarm, &restored);
        }
    }

    /// Bakes the level in world space, which becomes the swarm's space.
    fn bake(&mut self) {
        let root = self.node_at(&self.collision_root);
        let node = self.base().clone();
        let to_world = self.swarm_to_world();
        let Some(LoadedSwarm { swarm, .. }) = &mut self.loaded else { return };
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
            return;
        };
        let level =
            LevelTracker::bake(&node, root, self.see_moving_bodies, swarm, &mut self.reporter);
        self.level = Some(level);
        if swarm.ground().is_empty() {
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

    /// The centre and the half size of the spawning box, in the swarm's space.
    fn spawning_box(&mut self) -> Option<Placement> {
        let Some(node) = Placement::of(self.base().get_global_transform()) else {
            self.reporter.problem(report::BAD_TRANSFORM);
            return None;
        };
        let Tuning { min_extent, max_extent, default_extent, .. } = TUNING;
        let extents = self.spawn_extents.glam().to_array().map(|extent| {
            self.reporter.number("spawn_extents", extent, min_extent..=max_extent, default_extent)
        });
        let scaled = node.scale.abs() * Vec3::from(extents);
        Some(Placement {
            pose: self.swarm_to_world().inverse() * node.pose,
            scale: scaled.clamp(Vec3::splat(min_extent), Vec3::splat(max_extent)),
        })
    }

    /// Scatters the creatures that are counted but not yet placed, as far as there is room.
    fn scatter_waiting(&mut self) {
        let Some(spawning_box) = self.spawning_box() else { return };
        let smallest = number!(self.scale_min);
        let largest = number!(self.scale_max);
        self.update_areas();
        let usual_gravity = self.usual_gravity();
        let Some(swarm) = self.swarm() else { return };
        let centre = spawning_box.pose.position;
        let gravity = gravity_at(centre, &swarm.areas, usual_gravity);
        let up = (-gravity).normalize_or(spawning_box.pose.up());
        let viewpoint =
            Scatter::viewpoint(swarm.ground(), swarm.build(), centre, up, spawning_box.scale.y)
                .filter(|_| self.spawn_facing_only);
        self.scatter().face(viewpoint);
        let region = SpawnRegion { bounds: spawning_box.affine(), viewpoint };
        if self.region_without_room == Some(region) {
            return;
        }
        while self.waiting > 0 {
            let size = self.scatter().between(smallest, largest);
            let ramp_offset = self.scatter().between(0.0, 1.0);
            let Some(LoadedSwarm { swarm, .. }) = &self.loaded else { return };
            let Some(scatter) = &mut self.scatter else { return };
            // Having no ground at all has been reported already.
            if swarm.ground().is_empty() {
                return;
            }
            let root = scatter.place(swarm.ground(), swarm.build(), &region.bounds, size, gravity);
            let Some(root) = root else {
                self.region_without_room = Some(region);
                self.reporter.problem(NO_ROOM);
                return;
            };
            let ramp = self.color_ramp.as_mut().filter(|ramp| ramp.get_point_count() > 0);
            let color = ramp.map_or(Color::WHITE, |ramp| ramp.sample(ramp_offset));
            self.add(root, size, color);
            self.waiting -= 1;
        }
    }
}
