//! One convex piece of nearby geometry, learned from rays.
//!
//! A patch is the space behind a few planes that rays have hit, so it is never smaller than the
//! solid. Its nearest point is checked with one ray. If nothing is there, a second ray, from that
//! point to one known to be inside, finds the face that cuts it off. That is how edges are found.

use super::half_space::{Plane, nearest_behind};
use super::senses::Senses;
use crate::base::Transfer;
use crate::base::plausible::{Plausible, plausible};
use crate::world::{Change, Tracking};
use crate::{Hit, World};
use arrayvec::ArrayVec;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Normals with a dot product above this, about 1.5° apart, belong to one face.
pub(super) const SAME_FACE: f32 = 0.9997;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Patch<T> {
    pub tracked: T,
    pub planes: ArrayVec<Plane, 4>,
    /// A point just inside the solid, near the last confirmed contact.
    inside: Vec3,
}

/// A patch's nearest point to some other point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub point: Vec3,
    /// Unit vector out of the patch, toward the other point.
    pub normal: Vec3,
    /// Negative from inside the patch.
    pub distance: f32,
}

impl Contact {
    /// The tangent plane, with open space behind it.
    pub fn wall(&self) -> Plane {
        Plane { point: self.point, normal: -self.normal }
    }
}

impl<T: Tracking> Patch<T> {
    pub fn new(hit: &Hit, senses: &mut Senses<impl World>) -> Self {
        Self {
            tracked: T::new(hit.surface, senses.world),
            planes: [Plane { point: hit.point, normal: hit.normal }].into_iter().collect(),
            inside: hit.point - hit.normal * senses.skin,
        }
    }

    pub fn transferred<U: Tracking>(&self, by: &Transfer) -> Patch<U> {
        let planes = self
            .planes
            .iter()
            .map(|it| Plane { point: by.point(it.point), normal: by.direction(it.normal) });
        Patch { tracked: U::default(), planes: planes.collect(), inside: by.point(self.inside) }
    }

    /// Follows the surface, and says how it moved.
    pub fn follow(&mut self, world: &mut impl World) -> Change {
        let change = self.tracked.update(world);
        if let Change::Moved(movement) = &change {
            self.inside = movement.point(self.inside);
            for plane in &mut self.planes {
                *plane = Plane {
                    point: movement.point(plane.point),
                    normal: (movement.rotation * plane.normal).normalize(),
                };
            }
        }
        change
    }

    #[inline]
    pub fn contact(&self, from: Vec3, skin: f32) -> Contact {
        let face = self.outermost(from);
        let height = face.height(from);
        let on_face = from - face.normal * height;
        let is_cut_off = |plane: &Plane| plane.height(on_face) > 0.02 * skin;
        if self.planes.len() > 1 && height > 0.0 && self.planes.iter().any(is_cut_off) {
            let point = nearest_behind(&self.planes, from, 0.0, 0.02 * skin).unwrap_or(self.inside);
            let (normal, distance) = (from - point).normalize_and_length();
            if distance > skin {
                return Contact { point, normal, distance };
            }
        }
        Contact { point: on_face, normal: face.normal, distance: height }
    }

    /// Whether the hit says nothing that this patch does not.
    pub fn explains(&self, hit: &Hit, skin: f32) -> bool {
        self.outermost(hit.point).height(hit.point).abs() <= 2.0 * skin
            && self.planes.iter().any(|plane| plane.normal.dot(hit.normal) > SAME_FACE)
    }

    /// Checks the nearest point to `eye` against the world, and learns from what is there.
    /// Returns false if the solid can no longer be found.
    pub fn confirm(&mut self, eye: Vec3, senses: &mut Senses<impl World>) -> bool {
        let skin = senses.skin;
        for _ in 0..5 {
            if self.outermost(eye).height(eye) <= 0.0 {
                // Behind every known face, the eye is either in the solid or past an unknown one.
                match senses.cast(eye, self.inside) {
                    Some(hit) => self.learn(&hit, eye, senses),
                    None => return true,
                }
                continue;
            }
            let aim = nearest_behind(&self.planes, eye, skin, 0.02 * skin).unwrap_or(self.inside);
            if let Some(hit) = senses.cast(eye, aim) {
                if self.outermost(hit.point).height(hit.point) > 2.0 * skin {
                    *self = Self::new(&hit, senses);
                    continue;
                }
                self.learn(&hit, aim, senses);
                self.inside = aim;
                return true;
            }
            if let Some(hit) = senses.cast(aim, self.inside) {
                self.learn(&hit, aim, senses);
            } else if let Some(is_there) = self.confirm_sheet(aim, senses) {
                return is_there;
            }
        }
        true
    }

    /// A sheet with no thickness has no side to hit, so it is pierced instead, and its rim is found
    /// by halving. Says whether the sheet is at `aim`, or `None` after trimming it short of there.
    fn confirm_sheet(&mut self, aim: Vec3, senses: &mut Senses<impl World>) -> Option<bool> {
        let skin = senses.skin;
        let mut pierce = |point: Vec3, normal: Vec3| {
            senses.cast(point + normal * (4.0 * skin), point - normal * (4.0 * skin))
        };
        let Some(face) = self.planes.iter().find_map(|plane| pierce(self.inside, plane.normal))
        else {
            return Some(false);
        };
        self.add(
            Plane { point: face.point - face.normal * (3.0 * skin), normal: -face.normal },
            aim,
        );
        let outward = (aim - self.inside).reject_from_normalized(face.normal);
        let mut outside = self.inside + outward;
        if pierce(outside, face.normal).is_some() {
            self.inside = outside;
            return Some(true);
        }
        for _ in 0..4 {
            let middle = self.inside.midpoint(outside);
            *(if pierce(middle, face.normal).is_some() {
                &mut self.inside
            } else {
                &mut outside
            }) = middle;
        }
        self.add(Plane { point: self.inside, normal: outward.try_normalize()? }, aim);
        None
    }

    fn learn(&mut self, hit: &Hit, near: Vec3, senses: &mut Senses<impl World>) {
        if hit.surface != self.tracked.surface() {
            self.tracked = T::new(hit.surface, senses.world);
        }
        self.add(Plane { point: hit.point, normal: hit.normal }, near);
    }

    /// Makes room, if need be, by forgetting the plane that is farthest from `near`.
    fn add(&mut self, plane: Plane, near: Vec3) {
        self.planes.retain(|known| known.normal.dot(plane.normal) <= SAME_FACE);
        if self.planes.is_full() {
            let depth = |index: &usize| self.planes[*index].height(near);
            let farthest = (0..self.planes.len()).min_by(|a, b| depth(a).total_cmp(&depth(b)));
            self.planes.remove(farthest.unwrap_or(0));
        }
        self.planes.push(plane);
    }

    #[inline]
    fn outermost(&self, point: Vec3) -> &Plane {
        let higher = |best: &'_ Plane, plane: &'_ Plane| plane.height(point) > best.height(point);
        self.planes[1..]
            .iter()
            .fold(&self.planes[0], |best, plane| if higher(best, plane) { plane } else { best })
    }
}

impl<T: Plausible> Plausible for Patch<T> {
    fn is_plausible(&self) -> bool {
        !self.planes.is_empty() && plausible!(self.tracked, self.planes[..], self.inside)
    }
}
