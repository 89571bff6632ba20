//! A crawler's cache of the few patches around it, in world space.
//!
//! The patches predict the ground between probes, so most steps cast few rays or none.

use super::half_space::{HalfSpace, nearest_behind};
use super::patch::{Patch, PatchContact};
use super::prober::Prober;
use crate::world::{Change, Tracking};
use crate::{Hit, World};
use arrayvec::ArrayVec;
use glam::Vec3;

pub(super) const MAX_PATCHES: usize = 8;
/// Ground within this cosine, 25°, of the ground underfoot is no obstacle.
pub(super) const GENTLE_COSINE: f32 = 0.9;
/// A patch is forgotten at this many times the range in which patches are confirmed.
const FORGET_RANGE_FACTOR: f32 = 2.0;
/// Two patches are duplicates if their contacts are within this many skins.
const DUPLICATE_DISTANCE: f32 = 5.0;

/// The geometry that a crawler has found.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Surroundings<T> {
    pub patches: ArrayVec<Patch<T>, MAX_PATCHES>,
}

impl<T: Tracking> Surroundings<T> {
    /// Keeps every patch on its surface, and forgets those whose surface is gone.
    pub fn follow(&mut self, world: &mut impl World) {
        if T::MOVES {
            self.patches.retain(|patch| !matches!(patch.follow(world), Change::Gone));
        }
    }

    /// Forgets the patches that contain `centre`, so that the creature can walk out of a body that
    /// has moved over it.
    pub fn forget_containing(&mut self, centre: Vec3, skin: f32) {
        if self.patches.len() > 1 {
            self.patches.retain(|patch| patch.contact(centre, skin).distance > 0.0);
        }
    }

    /// Casts a ray, and [remembers](Self::remember) what it hits.
    pub fn probe(
        &mut self,
        from: Vec3,
        to: Vec3,
        eye: Vec3,
        prober: &mut Prober<impl World>,
    ) -> Option<Hit> {
        let hit = prober.cast(from, to)?;
        self.remember(&hit, eye, prober);
        Some(hit)
    }

    /// Makes a patch of a hit, unless a known one explains it. If the cache is full, the patch that
    /// is farthest from `eye` makes room.
    pub fn remember(&mut self, hit: &Hit, eye: Vec3, prober: &mut Prober<impl World>) {
        let skin = prober.skin;
        if self.patches.iter().any(|patch| patch.explains(hit, skin)) {
            return;
        }
        if self.patches.is_full() {
            let distances = self.contacts(eye, skin).map(|contact| contact.distance);
            let farthest = distances.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b));
            self.patches.remove(farthest.map_or(0, |(index, _)| index));
        }
        let mut patch = Patch::new(hit, prober);
        if patch.confirm(eye, prober) {
            self.patches.push(patch);
        }
    }

    /// Checks the patches within `range` of `eye`, and drops those that are gone, far away or
    /// duplicates. The others need no check, since a solid is never nearer than its patch.
    pub fn confirm(&mut self, eye: Vec3, range: f32, prober: &mut Prober<impl World>) {
        let skin = prober.skin;
        let forget_beyond = FORGET_RANGE_FACTOR * range.max(prober.settings.corner_radius);
        let duplicate_distance_squared = (DUPLICATE_DISTANCE * skin).powi(2);
        let mut confirmed = ArrayVec::<Vec3, MAX_PATCHES>::new();
        self.patches.retain(|patch| {
            let distance = patch.contact(eye, skin).distance;
            if distance > range {
                return distance < forget_beyond;
            }
            if !patch.confirm(eye, prober) {
                return false;
            }
            let point = patch.contact(eye, skin).point;
            let is_apart =
                |other: &Vec3| other.distance_squared(point) > duplicate_distance_squared;
            let is_new = confirmed.iter().all(is_apart);
            confirmed.push(point);
            is_new
        });
    }

    /// Whether all that is known is one plane.
    pub fn is_single_plane(&self) -> bool {
        matches!(self.patches.as_slice(), [only] if only.planes.len() == 1)
    }

    /// Whether all that is known is ground that faces nearly along `normal`.
    pub fn is_gentle(&self, normal: Vec3) -> bool {
        let mut planes = self.patches.iter().flat_map(|patch| &patch.planes);
        !self.patches.is_empty() && planes.all(|plane| plane.normal.dot(normal) > GENTLE_COSINE)
    }

    /// The nearest point to `point` that is `clearance` from every patch, if there is one close by.
    pub fn nearest_clear_point(&self, point: Vec3, clearance: f32, skin: f32) -> Option<Vec3> {
        let walls: ArrayVec<HalfSpace, MAX_PATCHES> =
            self.contacts(point, skin).map(|contact| contact.wall()).collect();
        nearest_behind(&walls, point, clearance, skin)
            .filter(|clear| clear.distance_squared(point) < clearance * clearance)
    }

    /// The nearest patch to `from`.
    pub fn nearest(&self, from: Vec3, skin: f32) -> Option<(&Patch<T>, PatchContact)> {
        let contacts = self.patches.iter().zip(self.contacts(from, skin));
        contacts.min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance))
    }

    fn contacts(&self, from: Vec3, skin: f32) -> impl Iterator<Item = PatchContact> {
        self.patches.iter().map(move |patch| patch.contact(from, skin))
    }
}
