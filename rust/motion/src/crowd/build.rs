//! What all the creatures of a swarm have in common.

use super::posed_bones::PosedBones;
use crate::creature::Build;
use crate::locomote::crawl::CrawlSettings;
use crate::solve::leg::{LegTables, MountedLeg};
use glam::Vec3;

/// How far a crawler probes, in corner radii.
const RAY_RANGE: f32 = 1.8;

/// The box that stands for a creature's body in queries, in the body's space.
#[derive(Clone, Copy, Debug)]
pub(super) struct BodyBox {
    pub centre: Vec3,
    pub half_size: Vec3,
}

/// A [`Build`] at size 1, in its own space, with what a swarm needs to draw and query it.
#[derive(Clone, Debug)]
pub struct SwarmBuild {
    pub(super) creature: Build,
    /// The legs that are solved as they are drawn.
    pub(super) tables: LegTables,
    /// The bones that are posed in each tick.
    pub(super) posed: PosedBones,
    /// For each of the tables' legs, the posed bone that carries it. Empty unless the spine bends.
    pub(super) leg_mounts: Vec<Option<usize>>,
    /// For each of the tables' legs, the foot of the rig that it follows.
    pub(super) leg_feet: Vec<usize>,
    /// Whether any leg needs the normal of its ground.
    pub(super) has_soles: bool,
    pub(super) body_box: BodyBox,
    /// How far from the crawler's centre most rays end, in metres.
    pub(super) ray_range: f32,
}

impl SwarmBuild {
    /// `legs` are the legs to draw from tables, each with the index of the rig's foot that it
    /// follows. Those with no such foot are left out. `posed` has the bones of a body that bends
    /// and of upright legs. `body` is two opposite corners of a box around the body.
    pub fn new(
        mut creature: Build,
        legs: Vec<(usize, MountedLeg)>,
        posed: PosedBones,
        body: [Vec3; 2],
    ) -> Self {
        if let Some(posture) = &mut creature.gait.posture {
            posture.moves_root = false;
        }
        let (leg_feet, legs): (Vec<_>, Vec<_>) =
            legs.into_iter().filter(|(foot, _)| *foot < creature.rig.leg_count()).unzip();

        let mut leg_mounts = Vec::new();
        if let Some(params) = &creature.body_params
            && creature.body().is_some_and(|body| body.has_spine())
        {
            let mount_of = |&foot: &usize| {
                let mount = params.mounts.get(foot).copied().flatten()?;
                posed.bones.iter().position(|&bone| bone == mount)
            };
            leg_mounts = leg_feet.iter().map(mount_of).collect();
        }

        let [corner, opposite] = body;
        Self {
            ray_range: creature.radius().max(RAY_RANGE * creature.crawl.corner_radius),
            body_box: BodyBox {
                centre: corner.midpoint(opposite),
                half_size: 0.5 * (opposite - corner).abs(),
            },
            tables: LegTables::new(&legs),
            has_soles: legs.iter().any(|leg| leg.sole.is_some()),
            leg_mounts,
            leg_feet,
            posed,
            creature,
        }
    }

    /// The mean reach of the legs: L.
    pub fn leg_length(&self) -> f32 {
        self.creature.rig.leg_length()
    }

    /// How a creature of size 1 crawls.
    pub fn crawl_settings(&self) -> &CrawlSettings {
        &self.creature.crawl
    }

    /// The layers that its body or its feet meet.
    pub fn collision_mask(&self) -> u32 {
        self.creature.crawl.collision_mask | self.creature.mask()
    }

    /// How many texels [`Swarm::draw`](super::Swarm::draw) writes for each creature.
    pub fn texel_count(&self) -> usize {
        1 + 2 * (self.tables.segment_count() + self.posed_bone_count())
    }

    #[inline]
    pub(super) fn leg_count(&self) -> usize {
        self.creature.rig.leg_count()
    }

    #[inline]
    pub(super) fn posed_bone_count(&self) -> usize {
        self.posed.bones.len()
    }

    /// How many quads of vectors each creature publishes: the legs' targets, then any normals.
    pub(super) fn quad_count(&self) -> usize {
        let target_quads = self.leg_feet.len().div_ceil(4).max(1);
        if self.has_soles { 2 * target_quads } else { target_quads }
    }
}
