//! The stored forms of surfaces and contacts. [`crate::base::stored`] has the rules.

use super::contact::Contact;
use super::hit::SurfaceId;
use super::landmark::NamedBody;
use super::tracking::{Immobile, Tracked};
use crate::Transform;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A surface that may move.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTracked {
    /// Which surface it is.
    surface: SurfaceId,
    /// Its pose as last seen, in world space.
    pose: Transform,
}

impl From<Tracked> for StoredTracked {
    fn from(Tracked { surface, pose }: Tracked) -> Self {
        Self { surface, pose }
    }
}

impl From<StoredTracked> for Tracked {
    fn from(StoredTracked { surface, pose }: StoredTracked) -> Self {
        Self { surface, pose }
    }
}

/// The id of a surface that never moves.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredImmobile(u32);

impl From<Immobile> for StoredImmobile {
    fn from(Immobile(id): Immobile) -> Self {
        Self(id)
    }
}

impl From<StoredImmobile> for Immobile {
    fn from(StoredImmobile(id): StoredImmobile) -> Self {
        Self(id)
    }
}

/// A foothold. `S` is [`StoredTracked`] or [`StoredImmobile`].
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredContact<S> {
    /// The surface that it is on.
    tracked: S,
    /// The point in the surface's own space.
    local: Vec3,
    /// The point in world space.
    point: Vec3,
    /// The surface's normal there, in world space.
    normal: Vec3,
    /// From the point to where the foot would have gone on level ground.
    to_wanted: Vec3,
    /// Whether it is the nearest to the foot's home that the ground allows.
    is_best: bool,
}

impl<T, S: From<T>> From<Contact<T>> for StoredContact<S> {
    fn from(Contact { tracked, local, point, normal, to_wanted, is_best }: Contact<T>) -> Self {
        Self { tracked: tracked.into(), local, point, normal, to_wanted, is_best }
    }
}

impl<S, T: From<S>> From<StoredContact<S>> for Contact<T> {
    fn from(stored: StoredContact<S>) -> Self {
        let StoredContact { tracked, local, point, normal, to_wanted, is_best } = stored;
        Self { tracked: tracked.into(), local, point, normal, to_wanted, is_best }
    }
}

/// A body that can be found again in another run.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredNamedBody {
    /// A name that lasts from run to run.
    name: String,
    /// The pose that it had.
    pose: Transform,
}

impl From<NamedBody> for StoredNamedBody {
    fn from(NamedBody { name, pose }: NamedBody) -> Self {
        Self { name, pose }
    }
}

impl From<StoredNamedBody> for NamedBody {
    fn from(StoredNamedBody { name, pose }: StoredNamedBody) -> Self {
        Self { name, pose }
    }
}
