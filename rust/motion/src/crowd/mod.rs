//! Thousands of creatures of one build.
//!
//! Each runs the same wanderer, crawler and gait as a single walker. Their state lies in flat
//! arrays, which worker threads step and draw in pieces.
//!
//! Outside [`SwarmExtras`], world space here is the space in which the swarm's ground
//! was baked.

mod bounds;
mod build;
mod context;
mod crowding;
mod death;
mod drawing;
pub mod gravity;
mod handover;
mod member;
mod movers;
mod posed_bones;
mod published;
mod queries;
mod regions;
mod scaled_world;
mod scatter;
mod settings;
mod snapshot;
mod state;
mod steering;
mod stepping;
mod stored;
mod targets;

pub use build::SwarmBuild;
pub use drawing::DrawBuffers;
pub use member::SwarmEvent;
pub use movers::{MAX_MOVERS, Movers};
pub use posed_bones::PosedBones;
pub use queries::CreatureHit;
pub use scatter::Scatter;
pub use settings::SwarmSettings;
pub use snapshot::SwarmExtras;
pub use state::StateError;
pub use targets::MAX_TARGETS;

use crate::Transform;
use crate::base::lanes::Vec3x4;
use crate::locomote::crawl::Drive;
use crate::locomote::gait::Foot;
use crate::world::Immobile;
use crate::world::baked::{Ground, Nearby};
use crate::world::nav::SurfaceMap;
use crate::world::view::View;
use crowding::{NeighbourGrid, Neighbours};
use glam::Vec3;
use gravity::GravityArea;
use member::Member;
use published::Published;
use regions::Regions;
use std::collections::HashMap;
use std::sync::Arc;
use targets::Targets;

/// The creatures. Each keeps the id that it was added with.
#[derive(Debug)]
pub struct Swarm {
    build: SwarmBuild,
    ground: Ground,
    /// Place them before each tick.
    pub movers: Movers,
    /// In the order of their priority, highest first.
    pub areas: Vec<GravityArea>,
    /// The cameras that see it. With none, every creature has full detail.
    pub views: Vec<View>,
    targets: Targets,
    regions: Regions,
    /// Whether any creature is dead, or has left the level.
    has_dead_or_lost: bool,
    // From here to `current` the lists are parallel, with a fixed number of entries per creature.
    ids: Vec<u32>,
    members: Vec<Member>,
    neighbours: Vec<Neighbours>,
    feet: Vec<Foot<Immobile>>,
    colours: Vec<[f32; 4]>,
    /// The results of the tick before the last.
    previous: Published,
    /// The results of the last tick.
    current: Published,
    /// Indices, with the `near_count` near ones first and the `far_count` far ones last.
    draw_order: Vec<u32>,
    near_count: usize,
    far_count: usize,
    index_by_id: HashMap<u32, u32>,
    grid: NeighbourGrid,
    ticks: usize,
    largest_size: Option<f32>,
}

impl Swarm {
    /// A swarm with no creatures yet.
    pub fn new(build: SwarmBuild, ground: Ground) -> Self {
        Self {
            build,
            ground,
            movers: Movers::default(),
            areas: Vec::new(),
            views: Vec::new(),
            targets: Targets::default(),
            regions: Regions::default(),
            has_dead_or_lost: false,
            ids: Vec::new(),
            members: Vec::new(),
            neighbours: Vec::new(),
            feet: Vec::new(),
            colours: Vec::new(),
            previous: Published::default(),
            current: Published::default(),
            draw_order: Vec::new(),
            near_count: 0,
            far_count: 0,
            index_by_id: HashMap::new(),
            grid: NeighbourGrid::default(),
            ticks: 0,
            largest_size: None,
        }
    }

    /// What the creatures are.
    pub fn build(&self) -> &SwarmBuild {
        &self.build
    }

    /// What they walk on.
    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// Replaces the ground. Creatures that are left with none fall.
    pub fn set_ground(&mut self, ground: Ground) {
        self.ground = ground;
        for member in &mut self.members {
            member.nearby = Nearby::default();
        }
    }

    /// Takes the solids of these owners out of the ground.
    pub fn erase_ground(&mut self, is_gone: impl Fn(u32) -> bool) {
        self.ground.erase(is_gone);
    }

    /// The size of the largest creature that it has had.
    pub fn largest_size(&self) -> Option<f32> {
        self.largest_size
    }

    /// The number of ticks so far.
    pub fn ticks(&self) -> usize {
        self.ticks
    }

    /// The number of creatures.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Every creature's id, in an order that only a removal changes.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Every creature's root and size, in the same order.
    pub fn placements(&self) -> impl ExactSizeIterator<Item = (Transform, f32)> {
        self.members.iter().map(|member| (member.root(), member.size))
    }

    /// One creature's root and size.
    pub fn placement(&self, id: u32) -> Option<(Transform, f32)> {
        let member = &self.members[self.index(id)?];
        Some((member.root(), member.size))
    }

    /// Adds a creature, unless `id` is taken, `root` is not finite, or `size` is not positive.
    /// Its choices follow from `seed`. `colour` is only passed on to [`draw`](Self::draw).
    pub fn add(
        &mut self,
        id: u32,
        root: Transform,
        size: f32,
        colour: [f32; 4],
        seed: u64,
    ) -> bool {
        let mut member = Member::new(root, size, seed);
        if !(size > 0.0 && member.root().is_finite()) || self.index_by_id.contains_key(&id) {
            return false;
        }
        // This would otherwise fall to the first tick, for all of a new swarm at once.
        member.cover_ground(&self.ground, &self.build);
        let index = self.len();
        let quad_count = self.build.quad_count();
        self.feet.resize((index + 1) * self.build.leg_count(), Foot::UNPLACED);
        for published in [&mut self.previous, &mut self.current] {
            published.foot_quads.resize((index + 1) * quad_count, Vec3x4::default());
            published
                .bone_movements
                .resize((index + 1) * self.build.posed_bone_count(), Transform::IDENTITY);
            let quads = &mut published.foot_quads[index * quad_count..];
            published.bodies.push(member.publish(&[], &self.build, &[], quads, 0.0));
        }
        self.largest_size = Some(self.largest_size.unwrap_or(0.0).max(size));
        self.members.push(member);
        self.neighbours.push(Neighbours::default());
        self.colours.push(colour);
        self.ids.push(id);
        self.index_by_id.insert(id, index as u32);
        self.draw_order.push(index as u32);
        self.grid.reserve(index + 1);
        self.regions.invalidate();
        true
    }

    /// Removes a creature, if there is one with this id. The last one takes its place in the order.
    pub fn remove(&mut self, id: u32) -> bool {
        let Some(index) = self.index_by_id.remove(&id).map(|index| index as usize) else {
            return false;
        };
        self.ids.swap_remove(index);
        self.members.swap_remove(index);
        self.neighbours.swap_remove(index);
        self.colours.swap_remove(index);
        swap_remove_run(&mut self.feet, index, self.build.leg_count());
        for published in [&mut self.previous, &mut self.current] {
            published.bodies.swap_remove(index);
            swap_remove_run(&mut published.bone_movements, index, self.build.posed_bone_count());
            swap_remove_run(&mut published.foot_quads, index, self.build.quad_count());
        }
        if let Some(&moved) = self.ids.get(index) {
            self.index_by_id.insert(moved, index as u32);
        }
        self.draw_order.pop();
        self.regions.invalidate();
        // A swarm that has shrunk a lot frees its largest lists, and keeps room to grow again.
        if self.len() < self.members.capacity() / 4 {
            self.members.shrink_to(2 * self.len());
            self.feet.shrink_to(2 * self.feet.len());
        }
        true
    }

    /// A creature's colour.
    pub fn colour_mut(&mut self, id: u32) -> Option<&mut [f32; 4]> {
        self.index(id).map(|index| &mut self.colours[index])
    }

    /// Takes a creature out of the swarm's steering and drives it, or with `None` hands it back.
    /// Returns whether there is one with this id.
    pub fn drive(&mut self, id: u32, drive: Option<Drive>) -> bool {
        let Some(member) = self.member_mut(id) else { return false };
        member.drive_override =
            drive.map(|drive| Drive { velocity: drive.velocity / member.size, ..drive });
        true
    }

    /// Has a creature leave its surface, adding `velocity`, in its own axes. Zero lets go.
    /// Returns whether there is one with this id.
    pub fn jump(&mut self, id: u32, velocity: Vec3) -> bool {
        let Some(member) = self.member_mut(id) else { return false };
        member.locomotion.crawler.jump(velocity / member.size);
        true
    }

    /// Sets the points to seek or flee, and works on the flow field that leads to them. Call it
    /// before a tick of `delta` seconds. `map` comes with its place in the world.
    pub fn hunt(
        &mut self,
        targets: &[Vec3],
        map: Option<(&Arc<SurfaceMap>, Transform)>,
        delta: f32,
    ) {
        self.targets.update(targets, map, delta);
    }

    /// Reports each event of the last tick with its creature's id, once.
    pub fn take_events(&mut self, mut report: impl FnMut(SwarmEvent, u32)) {
        for (member, &id) in self.members.iter_mut().zip(&self.ids) {
            if member.events == 0 {
                continue;
            }
            for event in [SwarmEvent::Arrived, SwarmEvent::Landed, SwarmEvent::Fell] {
                if member.events & event as u8 != 0 {
                    report(event, id);
                }
            }
            member.events = 0;
        }
    }

    /// Makes queries quick, until the creatures next change.
    pub fn index_regions(&mut self) {
        self.regions.sort(&self.current.bodies);
    }

    fn index(&self, id: u32) -> Option<usize> {
        self.index_by_id.get(&id).map(|&index| index as usize)
    }

    fn feet_of(&self, index: usize) -> &[Foot<Immobile>] {
        let legs = self.build.leg_count();
        &self.feet[index * legs..][..legs]
    }

    fn member_mut(&mut self, id: u32) -> Option<&mut Member> {
        self.index(id).map(|index| &mut self.members[index])
    }
}

/// As `swap_remove`, in a list with `length` entries for each creature.
fn swap_remove_run<T: Copy>(list: &mut Vec<T>, index: usize, length: usize) {
    let last = list.len() - length;
    list.copy_within(last.., index * length);
    list.truncate(last);
}
