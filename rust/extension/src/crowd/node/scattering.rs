//! Scatters the creatures that are counted and have yet to be placed.

use super::CrawlerSwarm3D;
use super::limits::free_id;
use crate::bridge::convert::{Placement, ToGlam};
use crate::bridge::number::number;
use crate::bridge::report;
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use skitter_motion::crowd::gravity::gravity_at;
use skitter_motion::crowd::{Scatter, Swarm};

/// Half sizes of the spawning box, in metres.
struct Tuning {
    min_extent: f32,
    max_extent: f32,
    /// The one that replaces one that is not finite.
    default_extent: f32,
}

const TUNING: Tuning = Tuning { min_extent: 1e-3, max_extent: 1e5, default_extent: 5.0 };

const NO_ROOM: &str = "there is no surface with room for a creature within `spawn_extents`. \
    Move this node, or enlarge the box.";

/// Where creatures are scattered, in the swarm's space.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SpawnRegion {
    /// Takes the cube from −1 to 1 to the spawning box.
    bounds: Affine3A,
    /// The point that surfaces must face, if any.
    viewpoint: Option<Vec3>,
}

/// All that scattering needs of the node, so that any thread can do it.
pub(super) struct ScatterPlan {
    count: usize,
    next_id: u32,
    /// In the swarm's space.
    spawning_box: Placement,
    gravity: Vec3,
    faces_viewpoint: bool,
    smallest: f32,
    largest: f32,
}

/// What has come of a plan.
#[derive(Default)]
pub(super) struct Scattered {
    creatures: Vec<NewCreature>,
    /// Present if there was no room for the rest.
    region_without_room: Option<SpawnRegion>,
}

struct NewCreature {
    id: u32,
    /// Where its colour is on the ramp, from 0 to 1.
    ramp_offset: f32,
}

impl ScatterPlan {
    /// Adds as many white creatures as there is room for. A region that is known to have none is not searched.
    pub fn run(
        &self,
        swarm: &mut Swarm,
        scatter: &mut Scatter,
        known_full: Option<SpawnRegion>,
    ) -> Scattered {
        let Placement { pose, scale } = self.spawning_box;
        let up = (-self.gravity).normalize_or(pose.up());
        let viewpoint =
            Scatter::viewpoint(swarm.ground(), swarm.build(), pose.position, up, scale.y)
                .filter(|_| self.faces_viewpoint);
        scatter.face(viewpoint);
        let region = SpawnRegion { bounds: self.spawning_box.affine(), viewpoint };
        let mut scattered = Scattered::default();
        // Having no ground at all has been reported already.
        if known_full == Some(region) || swarm.ground().is_empty() {
            return scattered;
        }
        let mut next_id = self.next_id;
        for _ in 0..self.count {
            let size = scatter.between(self.smallest, self.largest);
            let ramp_offset = scatter.between(0.0, 1.0);
            let root =
                scatter.place(swarm.ground(), swarm.build(), &region.bounds, size, self.gravity);
            let Some(root) = root else {
                scattered.region_without_room = Some(region);
                break;
            };
            let id = free_id(swarm, next_id);
            next_id = id + 1;
            swarm.add(id, root, size, [1.0; 4], scatter.seed());
            scattered.creatures.push(NewCreature { id, ramp_offset });
        }
        scattered
    }
}

impl CrawlerSwarm3D {
    /// Does it now, as far as there is room.
    pub(super) fn scatter_waiting(&mut self) {
        let Some(plan) = self.scatter_plan() else { return };
        self.scatter();
        let (Some(loaded), Some(scatter)) = (&mut self.loaded, &mut self.scatter) else { return };
        let scattered = plan.run(&mut loaded.swarm, scatter, self.region_without_room);
        self.take_scattered(scattered);
    }

    pub(super) fn scatter_plan(&mut self) -> Option<ScatterPlan> {
        let spawning_box = self.spawning_box()?;
        self.update_areas();
        let areas = &self.swarm()?.areas;
        Some(ScatterPlan {
            count: self.waiting,
            next_id: self.next_id,
            gravity: gravity_at(spawning_box.pose.position, areas, self.usual_gravity()),
            spawning_box,
            faces_viewpoint: self.spawn_facing_only,
            smallest: number!(self.scale_min),
            largest: number!(self.scale_max),
        })
    }

    /// Counts and colours the creatures that a plan has added.
    pub(super) fn take_scattered(&mut self, scattered: Scattered) {
        if scattered.region_without_room.is_some() {
            self.region_without_room = scattered.region_without_room;
            self.reporter.problem(NO_ROOM);
        }
        let Some(last) = scattered.creatures.last() else { return };
        self.next_id = last.id + 1;
        self.waiting -= scattered.creatures.len();
        self.drawn = None;
        let ramp = self.color_ramp.as_mut().filter(|ramp| ramp.get_point_count() > 0);
        let (Some(ramp), Some(loaded)) = (ramp, &mut self.loaded) else { return };
        for NewCreature { id, ramp_offset } in scattered.creatures {
            if let Some(colour) = loaded.swarm.colour_mut(id) {
                let sampled = ramp.sample(ramp_offset);
                *colour = [sampled.r, sampled.g, sampled.b, sampled.a];
            }
        }
    }

    /// The centre and the half size of the spawning box, in the swarm's space.
    fn spawning_box(&mut self) -> Option<Placement> {
        let Some(node) = Placement::of(self.base().get_global_transform()) else {
            self.reporter.problem(report::BAD_TRANSFORM);
            return None;
        };
        let Tuning { min_extent, max_extent, default_extent } = TUNING;
        let extents = self.spawn_extents.glam().to_array().map(|extent| {
            self.reporter.number("spawn_extents", extent, min_extent..=max_extent, default_extent)
        });
        let scaled = node.scale.abs() * Vec3::from(extents);
        Some(Placement {
            pose: self.swarm_to_world().inverse() * node.pose,
            scale: scaled.clamp(Vec3::splat(min_extent), Vec3::splat(max_extent)),
        })
    }
}
