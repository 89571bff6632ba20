//! The limits on what a swarm accepts.

use crate::bridge::convert::ToGlam;
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::crowd::Swarm;
use std::ops::RangeInclusive;

/// The most creatures in one swarm.
pub(super) const MAX_COUNT: usize = 1 << 17;
/// The scales that a creature can have.
pub(super) const SCALES: RangeInclusive<f32> = 1e-3..=1e3;
/// Metres. Points that are given are brought within this of the origin, so that squares stay finite.
pub(super) const MAX_COORDINATE: f32 = 1e9;
/// Ids fit a script's 32-bit arrays, and wrap round after two thousand million.
pub(super) const ID_MASK: u32 = i32::MAX as u32;

/// The point, brought within [`MAX_COORDINATE`] on each axis.
pub(super) fn clamp_point(point: Vector3) -> Vec3 {
    point.glam().clamp(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE))
}

/// The first id from `first` on that no creature has.
pub(super) fn free_id(swarm: &Swarm, first: u32) -> u32 {
    let mut id = first & ID_MASK;
    while swarm.placement(id).is_some() {
        id = (id + 1) & ID_MASK;
    }
    id
}
