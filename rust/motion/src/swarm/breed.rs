//! What all the creatures of a swarm have in common.

use crate::crawl::CrawlSettings;
use crate::gait::{GaitSettings, WalkerRig};
use crate::ik::{LegTables, MountedLeg};
use glam::Vec3;

/// One build of creature at size 1, in its own space.
#[derive(Clone, Debug)]
pub struct Breed {
    pub(super) rig: WalkerRig,
    pub(super) gait: GaitSettings,
    pub(super) crawl: CrawlSettings,
    pub(super) tables: LegTables,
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
        mut gait: GaitSettings,
        crawl: CrawlSettings,
        legs: Vec<(usize, MountedLeg)>,
        body: [Vec3; 2],
    ) -> Self {
        if let Some(posture) = &mut gait.posture {
            posture.moves_root = false;
        }
        let (feet, legs): (Vec<_>, Vec<_>) =
            legs.into_iter().filter(|(foot, _)| *foot < rig.leg_count()).unzip();
        Self {
            range: rig.radius().max(1.8 * crawl.corner_radius),
            body: (body[0].midpoint(body[1]), 0.5 * (body[1] - body[0]).abs()),
            tables: LegTables::new(&legs),
            has_soles: legs.iter().any(|leg| leg.sole.is_some()),
            feet,
            rig,
            gait,
            crawl,
        }
    }

    /// The mean reach of the legs: L.
    pub fn leg_length(&self) -> f32 {
        self.rig.leg_length()
    }

    /// The layers that its body or its feet meet.
    pub fn collision_mask(&self) -> u32 {
        self.crawl.collision_mask | self.rig.search_mask()
    }

    /// How many texels [`Swarm::draw`](super::Swarm::draw) writes for each creature.
    pub fn texel_count(&self) -> usize {
        1 + 2 * self.tables.segment_count()
    }

    /// How many fours of vectors each creature publishes: the legs' targets, then any normals.
    pub(super) fn quad_count(&self) -> usize {
        self.feet.len().div_ceil(4).max(1) << usize::from(self.has_soles)
    }
}
