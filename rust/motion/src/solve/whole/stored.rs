//! The stored forms of staggers and limp bones. [`crate::base::stored`] has the rules.

use super::flinch::Stagger;
use super::muscles::Moving;
use crate::Transform;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The drift of a body that has been shoved off its balance.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredStagger {
    /// In world space, in m/s.
    velocity: Vec3,
    /// Seconds in which it slows by half.
    half_life: f32,
    /// The speed at which it ends, in m/s.
    slowest: f32,
}

impl From<Stagger> for StoredStagger {
    fn from(Stagger { velocity, half_life, slowest }: Stagger) -> Self {
        Self { velocity, half_life, slowest }
    }
}

impl From<StoredStagger> for Stagger {
    fn from(StoredStagger { velocity, half_life, slowest }: StoredStagger) -> Self {
        Self { velocity, half_life, slowest }
    }
}

/// A bone in motion, in world space.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredMoving {
    /// Where it is.
    pose: Transform,
    /// In m/s.
    velocity: Vec3,
    /// Its angular velocity, in rad/s.
    spin: Vec3,
}

impl From<Moving> for StoredMoving {
    fn from(Moving { pose, velocity, spin }: Moving) -> Self {
        Self { pose, velocity, spin }
    }
}

impl From<StoredMoving> for Moving {
    fn from(StoredMoving { pose, velocity, spin }: StoredMoving) -> Self {
        Self { pose, velocity, spin }
    }
}
