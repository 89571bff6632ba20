//! What all the creatures of a swarm have in common.

use super::Parts;
use crate::creature::Build;
use crate::locomote::crawl::CrawlSettings;
use crate::locomote::gait::{GaitSettings, WalkerRig};
use crate::solve::leg::{LegTables, MountedLeg};
use glam::Vec3;

/// How far a crawler feels, in corner radii.
const RAY_RANGE: f32 = 1.8;

/// One build of creature at size 1, in its own space.
#[derive(Clone, Debug)]
pub struct Breed {
    pub(super) build: Build,
    pub(super) tables: LegTables,
    pub(super) parts: Parts,
    /// If the tables' legs stand on a spine that bends, the part that carries each.
    pub(super) mounts: Vec<Option<usize>>,
    /// For each of the tables' legs, the foot of the rig that it follows.
    pub(super) feet: Vec<usize>,
    /// Whether any leg needs the normal of its ground.
    pub(super) has_soles: bool,
    /// The centre and half the size of the box that stands for the body in queries.
    pub(super) body: (Vec3, Vec3),
    /// How far from the crawler's centre most rays end.
    pub(super) range: f32,
}

impl Breed {
    /// `legs` are the legs to draw, each with the index of the rig's foot that it follows. Those
    /// with no such foot are left out. `body` is two opposite corners of a box around the body.
    pub fn new(
        rig: WalkerRig,
        gait: GaitSettings,
        crawl: CrawlSettings,
        legs: Vec<(usize, MountedLeg)>,
        body: [Vec3; 2],
    ) -> Self {
        Self::whole(Build { crawl, gait, rig, physique: None }, legs, Parts::default(), body)
    }

    /// The same with a body that bends, or upright legs.
    #[doc(hidden)]
    pub fn whole(
        mut build: Build,
        legs: Vec<(usize, MountedLeg)>,
        parts: Parts,
        body: [Vec3; 2],
    ) -> Self {
        if let Some(posture) = &mut build.gait.posture {
            posture.moves_root = false;
        }
        let (feet, legs): (Vec<_>, Vec<_>) =
            legs.into_iter().filter(|(foot, _)| *foot < build.rig.leg_count()).unzip();
        let bends =
            build.physique.as_ref().filter(|_| build.body().is_some_and(|body| body.has_spine()));
        let mount = |mounts: &[Option<usize>], foot: usize| {
            parts.bones.iter().position(|&bone| mounts.get(foot) == Some(&Some(bone)))
        };
        Self {
            range: build.radius().max(RAY_RANGE * build.crawl.corner_radius),
            body: (body[0].midpoint(body[1]), 0.5 * (body[1] - body[0]).abs()),
            tables: LegTables::new(&legs),
            has_soles: legs.iter().any(|leg| leg.sole.is_some()),
            mounts: bends
                .iter()
                .flat_map(|it| feet.iter().map(|&foot| mount(&it.mounts, foot)))
                .collect(),
            feet,
            parts,
            build,
        }
    }

    /// The mean reach of the legs: L.
    pub fn leg_length(&self) -> f32 {
        self.build.rig.leg_length()
    }

    /// The layers that its body or its feet meet.
    pub fn collision_mask(&self) -> u32 {
        self.build.crawl.collision_mask | self.build.mask()
    }

    /// How many texels [`Swarm::draw`](super::Swarm::draw) writes for each creature.
    pub fn texel_count(&self) -> usize {
        1 + 2 * (self.tables.segment_count() + self.parts.bones.len())
    }

    /// How many fours of vectors each creature publishes: the legs' targets, then any normals.
    pub(super) fn quad_count(&self) -> usize {
        self.feet.len().div_ceil(4).max(1) << usize::from(self.has_soles)
    }
}
