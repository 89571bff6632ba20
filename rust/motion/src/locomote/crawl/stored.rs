//! The stored form of a crawler. [`crate::base::stored`] has the rules.
//!
//! `S` is the stored form of `T`, the type by which the crawler follows a surface.

use super::ball::Ball;
use super::half_space::HalfSpace;
use super::patch::Patch;
use super::settings::Drive;
use super::surroundings::Surroundings;
use super::{Crawler, Support};
use crate::Transform;
use crate::base::stored::convert_bounded;
use arrayvec::ArrayVec;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// One creature's place in the world.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCrawler<S> {
    /// The creature's root, in world space.
    pose: Transform,
    /// Whether it is on the ground or in the air.
    support: StoredSupport,
    /// What it has been asked to do.
    wanted_drive: StoredDrive,
    /// What it does, which follows that smoothly.
    drive: StoredDrive,
    /// In world space, with the carrier's motion included.
    velocity: Vec3,
    /// The velocity to add on leaving at the next tick, in the creature's axes.
    jump_velocity: Option<Vec3>,
    /// The surface that it rides.
    carrier: S,
    /// The geometry that it has found around it.
    patches: ArrayVec<StoredPatch<S>, 8>,
    /// Whether something stopped it in the last tick.
    blocked: bool,
}

impl<T, S: From<T>> From<Crawler<T>> for StoredCrawler<S> {
    fn from(live: Crawler<T>) -> Self {
        let Crawler {
            pose,
            support,
            wanted_drive,
            drive,
            velocity,
            jump_velocity,
            carrier,
            surroundings: Surroundings { patches },
            blocked,
            // These are set for each tick.
            climbs: _,
            follows_path: _,
            // These are stored after all that version 2 had.
            hop_wait: _,
            animal: _,
        } = live;
        Self {
            pose,
            support: support.into(),
            wanted_drive: wanted_drive.into(),
            drive: drive.into(),
            velocity,
            jump_velocity,
            carrier: carrier.into(),
            patches: convert_bounded(patches),
            blocked,
        }
    }
}

impl<S, T: From<S>> From<StoredCrawler<S>> for Crawler<T> {
    fn from(stored: StoredCrawler<S>) -> Self {
        Self {
            pose: stored.pose,
            support: stored.support.into(),
            wanted_drive: stored.wanted_drive.into(),
            drive: stored.drive.into(),
            velocity: stored.velocity,
            jump_velocity: stored.jump_velocity,
            carrier: stored.carrier.into(),
            surroundings: Surroundings { patches: convert_bounded(stored.patches) },
            blocked: stored.blocked,
            climbs: false,
            follows_path: false,
            hop_wait: 0.0,
            animal: None,
        }
    }
}

/// A velocity and a turn rate.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredDrive {
    /// In the creature's own axes, in m/s.
    velocity: Vec3,
    /// About the creature's own +Y, in rad/s.
    turn_rate: f32,
}

impl From<Drive> for StoredDrive {
    fn from(Drive { velocity, turn_rate }: Drive) -> Self {
        Self { velocity, turn_rate }
    }
}

impl From<StoredDrive> for Drive {
    fn from(StoredDrive { velocity, turn_rate }: StoredDrive) -> Self {
        Self { velocity, turn_rate }
    }
}

/// Whether a crawler is on the ground or in the air.
#[derive(Serialize, Deserialize)]
enum StoredSupport {
    /// It has only just been placed.
    Unplaced,
    /// It is on the ground.
    Attached(StoredBall),
    /// It is in the air.
    Airborne {
        /// Seconds until it expects to land.
        time_left: f32,
    },
}

impl From<Support> for StoredSupport {
    fn from(live: Support) -> Self {
        match live {
            Support::Unplaced => Self::Unplaced,
            Support::Attached(ball) => Self::Attached(ball.into()),
            Support::Airborne { time_left } => Self::Airborne { time_left },
        }
    }
}

impl From<StoredSupport> for Support {
    fn from(stored: StoredSupport) -> Self {
        match stored {
            StoredSupport::Unplaced => Self::Unplaced,
            StoredSupport::Attached(ball) => Self::Attached(ball.into()),
            StoredSupport::Airborne { time_left } => Self::Airborne { time_left },
        }
    }
}

/// The ball that rolls over the ground.
#[derive(Serialize, Deserialize)]
struct StoredBall {
    /// In world space.
    centre: Vec3,
    /// In metres.
    radius: f32,
    /// The direction from the creature's centre to the ball's.
    normal: Vec3,
    /// The direction last probed ahead.
    probed_direction: Vec3,
    /// Whether that probe hit nothing.
    is_clear_ahead: bool,
    /// Metres since the last probe.
    distance_since_probe: f32,
    /// Seconds since the last probe.
    time_since_probe: f32,
    /// How many rays have scanned around.
    scan_count: u16,
    /// Whether it has landed and has yet to stand upright.
    is_righting: bool,
}

impl From<Ball> for StoredBall {
    fn from(live: Ball) -> Self {
        let Ball {
            centre,
            radius,
            normal,
            probed_direction,
            is_clear_ahead,
            distance_since_probe,
            time_since_probe,
            scan_count,
            is_righting,
        } = live;
        Self {
            centre,
            radius,
            normal,
            probed_direction,
            is_clear_ahead,
            distance_since_probe,
            time_since_probe,
            scan_count,
            is_righting,
        }
    }
}

impl From<StoredBall> for Ball {
    fn from(stored: StoredBall) -> Self {
        Self {
            centre: stored.centre,
            radius: stored.radius,
            normal: stored.normal,
            probed_direction: stored.probed_direction,
            is_clear_ahead: stored.is_clear_ahead,
            distance_since_probe: stored.distance_since_probe,
            time_since_probe: stored.time_since_probe,
            scan_count: stored.scan_count,
            is_righting: stored.is_righting,
        }
    }
}

/// A piece of solid geometry, in world space.
#[derive(Serialize, Deserialize)]
struct StoredPatch<S> {
    /// The surface that it is part of.
    tracked: S,
    /// The planes that bound it.
    planes: ArrayVec<StoredHalfSpace, 4>,
    /// A point just inside it, near the last confirmed contact.
    inside: Vec3,
}

impl<T, S: From<T>> From<Patch<T>> for StoredPatch<S> {
    fn from(Patch { tracked, planes, inside }: Patch<T>) -> Self {
        Self { tracked: tracked.into(), planes: convert_bounded(planes), inside }
    }
}

impl<S, T: From<S>> From<StoredPatch<S>> for Patch<T> {
    fn from(StoredPatch { tracked, planes, inside }: StoredPatch<S>) -> Self {
        Self { tracked: tracked.into(), planes: convert_bounded(planes), inside }
    }
}

/// One face of a patch.
#[derive(Serialize, Deserialize)]
struct StoredHalfSpace {
    /// A point on it.
    point: Vec3,
    /// The direction out of the solid.
    normal: Vec3,
}

impl From<HalfSpace> for StoredHalfSpace {
    fn from(HalfSpace { point, normal }: HalfSpace) -> Self {
        Self { point, normal }
    }
}

impl From<StoredHalfSpace> for HalfSpace {
    fn from(StoredHalfSpace { point, normal }: StoredHalfSpace) -> Self {
        Self { point, normal }
    }
}
