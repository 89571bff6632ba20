//! Solids that move, such as doors, lifts and the player.

use crate::base::lanes::set_bits;
use crate::world::baked::Ground;
use crate::{Hit, Pose};
use glam::Vec3;

/// The most that one swarm sees.
pub const MAX_MOVERS: usize = 32;

#[derive(Clone, Debug)]
pub struct Mover {
    /// In its own space.
    ground: Ground,
    bounds: [Vec3; 2],
    /// `None` while it is out of the world.
    pose: Option<Pose>,
    /// How it has moved since the last tick.
    pub(super) movement: Option<Pose>,
}

impl Mover {
    pub fn new(ground: Ground) -> Self {
        Self { bounds: ground.bounds().unwrap_or_default(), ground, pose: None, movement: None }
    }

    /// Call once before each tick.
    pub fn place(&mut self, pose: Option<Pose>) {
        let before = std::mem::replace(&mut self.pose, pose);
        self.movement = pose
            .zip(before)
            .filter(|(now, before)| now != before)
            .map(|(now, before)| now.since(&before));
    }
}

/// A bit for each that is within `range` of a point.
#[inline]
pub(super) fn near(movers: &[Mover], point: Vec3, range: f32) -> u32 {
    let is_near = |mover: &Mover| {
        let local = mover.pose.map(|pose| pose.local_point(point));
        local.is_some_and(|it| {
            it.distance_squared(it.clamp(mover.bounds[0], mover.bounds[1])) < range * range
        })
    };
    movers
        .iter()
        .take(MAX_MOVERS)
        .enumerate()
        .map(|(index, mover)| u32::from(is_near(mover)) << index)
        .sum()
}

/// The first of `which` that a segment meets, and where.
pub(super) fn cast(
    movers: &[Mover],
    which: u32,
    from: Vec3,
    mut to: Vec3,
    mask: u32,
) -> Option<(usize, Hit)> {
    let mut found = None;
    for (index, mover) in set_bits(which).filter_map(|index| Some((index, movers.get(index)?))) {
        if let Some(pose) = mover.pose
            && let Some(hit) = mover.ground.cast(pose.local_point(from), pose.local_point(to), mask)
        {
            to = pose.point(hit.point);
            found = Some((index, Hit { point: to, normal: pose.rotation * hit.normal, ..hit }));
        }
    }
    found
}
