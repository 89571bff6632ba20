//! The few patches around a crawler.

use super::half_space::{Plane, nearest_behind};
use super::patch::{Contact, Patch};
use super::senses::Senses;
use crate::world::{Change, Tracking};
use crate::{Hit, World};
use arrayvec::ArrayVec;
use glam::Vec3;
use serde::{Deserialize, Serialize};

pub(super) const MAX_PATCHES: usize = 8;
/// Ground within this cosine, 25°, of the ground underfoot is no obstacle.
pub(super) const GENTLE: f32 = 0.9;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

    /// A body that has moved over the creature and crushed it is passed through until it is left.
    pub fn forget_engulfing(&mut self, centre: Vec3, senses: &Senses<impl World>) {
        if self.patches.len() > 1 {
            self.patches.retain(|patch| patch.contact(centre, senses.skin).distance > 0.0);
        }
    }

    /// Casts a ray and remembers what it hits. `eye` decides what to forget when memory is full.
    pub fn feel(
        &mut self,
        from: Vec3,
        to: Vec3,
        eye: Vec3,
        senses: &mut Senses<impl World>,
    ) -> Option<Hit> {
        let hit = senses.cast(from, to)?;
        self.remember(&hit, eye, senses);
        Some(hit)
    }

    /// Takes note of a hit, unless it is no news.
    pub fn remember(&mut self, hit: &Hit, eye: Vec3, senses: &mut Senses<impl World>) {
        let skin = senses.skin;
        if !self.patches.iter().any(|patch| patch.explains(hit, skin)) {
            if self.patches.is_full() {
                let distances =
                    self.contacts(eye, skin).map(|contact| contact.distance).enumerate();
                let farthest =
                    distances.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
                self.patches.remove(farthest);
            }
            let mut patch = Patch::new(hit, senses);
            if patch.confirm(eye, senses) {
                self.patches.push(patch);
            }
        }
    }

    /// Checks the patches within `range` of `eye`. The others cannot be nearer than they seem.
    pub fn confirm(&mut self, eye: Vec3, range: f32, senses: &mut Senses<impl World>) {
        let skin = senses.skin;
        let forget_beyond = 2.0 * range.max(senses.settings.corner_radius);
        let mut touched = ArrayVec::<Vec3, MAX_PATCHES>::new();
        self.patches.retain(|patch| {
            let distance = patch.contact(eye, skin).distance;
            if distance > range {
                return distance < forget_beyond;
            }
            if !patch.confirm(eye, senses) {
                return false;
            }
            let point = patch.contact(eye, skin).point;
            let is_new =
                touched.iter().all(|other| other.distance_squared(point) > (5.0 * skin).powi(2));
            touched.push(point);
            is_new
        });
    }

    /// Whether all that is known is one plane.
    pub fn is_plain(&self) -> bool {
        matches!(self.patches.as_slice(), [only] if only.planes.len() == 1)
    }

    /// Whether all that is known is ground that faces nearly along `normal`.
    pub fn is_gentle(&self, normal: Vec3) -> bool {
        let mut planes = self.patches.iter().flat_map(|patch| &patch.planes);
        !self.patches.is_empty() && planes.all(|plane| plane.normal.dot(normal) > GENTLE)
    }

    pub fn contacts(&self, from: Vec3, skin: f32) -> impl Iterator<Item = Contact> {
        self.patches.iter().map(move |patch| patch.contact(from, skin))
    }

    /// The nearest point to `point` that is `clearance` from every patch, if there is one close by.
    pub fn keep_clear(&self, point: Vec3, clearance: f32, skin: f32) -> Option<Vec3> {
        let walls: ArrayVec<Plane, MAX_PATCHES> =
            self.contacts(point, skin).map(|contact| contact.wall()).collect();
        nearest_behind(&walls, point, clearance, 0.02 * skin)
            .filter(|clear| clear.distance_squared(point) < clearance * clearance)
    }

    /// The nearest patch to `from`.
    pub fn nearest(&self, from: Vec3, skin: f32) -> Option<(&Patch<T>, Contact)> {
        self.patches
            .iter()
            .zip(self.contacts(from, skin))
            .min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
    }
}
