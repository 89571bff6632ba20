//! One convex piece of nearby geometry, learned from rays, in world space.
//!
//! A patch is the space behind a few planes that rays have hit, so it is never smaller than the
//! solid. Its nearest point is checked with one ray. If nothing is there, a second ray, from that
//! point to one known to be inside, finds the face that cuts it off. That is how edges are found.

use super::half_space::{HalfSpace, SLACK, nearest_behind};
use super::prober::Prober;
use crate::base::Transfer;
use crate::base::plausible::{Plausible, plausible};
use crate::world::{Change, Tracking};
use crate::{Hit, World};
use arrayvec::ArrayVec;
use glam::Vec3;

/// Normals with a dot product above this, about 1.5° apart, belong to one face.
pub(super) const SAME_FACE_COSINE: f32 = 0.9997;
const MAX_PLANES: usize = 4;

struct Tuning {
    /// A hit within this many skins of a patch's surface is on that patch.
    surface_tolerance: f32,
    /// The most times that one confirmation corrects the patch and tries again.
    max_confirm_attempts: usize,
    /// How far to each side of a sheet the ray that pierces it reaches, in skins.
    pierce_distance: f32,
    /// The thickness that a sheet is given, in skins.
    sheet_thickness: f32,
    /// The steps of bisection that find a sheet's rim.
    rim_bisections: usize,
}

const TUNING: Tuning = Tuning {
    surface_tolerance: 2.0,
    max_confirm_attempts: 5,
    pierce_distance: 4.0,
    sheet_thickness: 3.0,
    rim_bisections: 4,
};

/// A convex volume that contains a piece of a solid.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Patch<T> {
    /// The surface that it is part of.
    pub tracked: T,
    /// Its faces. There is always at least one.
    pub planes: ArrayVec<HalfSpace, MAX_PLANES>,
    /// A point just inside the solid, near the last confirmed contact.
    pub inside: Vec3,
}

/// A patch's nearest point to some other point.
#[derive(Clone, Copy, Debug)]
pub(super) struct PatchContact {
    pub point: Vec3,
    /// Unit vector out of the patch, toward the other point.
    pub normal: Vec3,
    /// Negative from inside the patch.
    pub distance: f32,
}

impl PatchContact {
    /// The tangent plane, with open space behind it.
    pub fn wall(&self) -> HalfSpace {
        HalfSpace { point: self.point, normal: -self.normal }
    }
}

impl<T: Tracking> Patch<T> {
    /// Everything behind the face that a ray has hit.
    pub fn new(hit: &Hit, prober: &mut Prober<impl World>) -> Self {
        Self {
            tracked: T::new(hit.surface, prober.world),
            planes: [HalfSpace { point: hit.point, normal: hit.normal }].into_iter().collect(),
            inside: hit.point - hit.normal * prober.skin,
        }
    }

    /// The same patch in another space, tracking no surface.
    pub fn transferred<U: Tracking>(&self, by: &Transfer) -> Patch<U> {
        let transfer = |plane: &HalfSpace| HalfSpace {
            point: by.point(plane.point),
            normal: by.direction(plane.normal),
        };
        Patch {
            tracked: U::default(),
            planes: self.planes.iter().map(transfer).collect(),
            inside: by.point(self.inside),
        }
    }

    /// Follows the surface, and returns how it moved.
    pub fn follow(&mut self, world: &mut impl World) -> Change {
        let change = self.tracked.update(world);
        if let Change::Moved(movement) = &change {
            self.inside = movement.point(self.inside);
            for plane in &mut self.planes {
                plane.point = movement.point(plane.point);
                plane.normal = (movement.rotation * plane.normal).normalize();
            }
        }
        change
    }

    /// The nearest point to `from`, on a face, an edge or a corner.
    #[inline]
    pub fn contact(&self, from: Vec3, skin: f32) -> PatchContact {
        let face = self.outermost_plane(from);
        let height = face.height(from);
        let on_face = from - face.normal * height;
        let cuts_off = |plane: &HalfSpace| plane.height(on_face) > SLACK * skin;
        if self.planes.len() > 1 && height > 0.0 && self.planes.iter().any(cuts_off) {
            let point = nearest_behind(&self.planes, from, 0.0, skin).unwrap_or(self.inside);
            let (normal, distance) = (from - point).normalize_and_length();
            if distance > skin {
                return PatchContact { point, normal, distance };
            }
        }
        PatchContact { point: on_face, normal: face.normal, distance: height }
    }

    /// The faces that meet at a point on the patch's surface.
    #[inline]
    pub fn faces_at(&self, point: Vec3, skin: f32) -> impl Iterator<Item = &HalfSpace> {
        self.planes.iter().filter(move |plane| plane.height(point) > -skin)
    }

    /// Whether a hit lies on a face that this patch already has.
    pub fn explains(&self, hit: &Hit, skin: f32) -> bool {
        self.height(hit.point).abs() <= TUNING.surface_tolerance * skin
            && self.planes.iter().any(|plane| plane.normal.dot(hit.normal) > SAME_FACE_COSINE)
    }

    /// Checks the nearest point to `eye` against the world, and learns from what is there.
    /// Returns false if the solid can no longer be found.
    pub fn confirm(&mut self, eye: Vec3, prober: &mut Prober<impl World>) -> bool {
        let skin = prober.skin;
        for _ in 0..TUNING.max_confirm_attempts {
            if self.height(eye) <= 0.0 {
                // Behind every known face, the eye is either in the solid or past an unknown face.
                let Some(hit) = prober.cast(eye, self.inside) else { return true };
                self.learn(&hit, eye, prober);
                continue;
            }
            let target = nearest_behind(&self.planes, eye, skin, skin).unwrap_or(self.inside);
            if let Some(hit) = prober.cast(eye, target) {
                if self.height(hit.point) > TUNING.surface_tolerance * skin {
                    // Something else is in front of the patch, and replaces it.
                    *self = Self::new(&hit, prober);
                    continue;
                }
                self.learn(&hit, target, prober);
                self.inside = target;
                return true;
            }
            if let Some(hit) = prober.cast(target, self.inside) {
                self.learn(&hit, target, prober);
            } else if let Some(exists) = self.confirm_sheet(target, prober) {
                return exists;
            }
        }
        true
    }

    /// A sheet with no thickness has no side to hit, so it is pierced instead, and its rim is found
    /// by bisection. Returns `Some(true)` if the sheet reaches `target`, `Some(false)` if it is
    /// gone, and `None` after trimming it short of `target`.
    fn confirm_sheet(&mut self, target: Vec3, prober: &mut Prober<impl World>) -> Option<bool> {
        let reach = TUNING.pierce_distance * prober.skin;
        let thickness = TUNING.sheet_thickness * prober.skin;
        let mut pierce =
            |point: Vec3, normal: Vec3| prober.cast(point + normal * reach, point - normal * reach);
        let Some(face) = self.planes.iter().find_map(|plane| pierce(self.inside, plane.normal))
        else {
            return Some(false);
        };
        let back = HalfSpace { point: face.point - face.normal * thickness, normal: -face.normal };
        self.add_plane(back, target);

        let outward = (target - self.inside).reject_from_normalized(face.normal);
        let mut outside = self.inside + outward;
        if pierce(outside, face.normal).is_some() {
            self.inside = outside;
            return Some(true);
        }
        for _ in 0..TUNING.rim_bisections {
            let middle = self.inside.midpoint(outside);
            if pierce(middle, face.normal).is_some() {
                self.inside = middle;
            } else {
                outside = middle;
            }
        }
        self.add_plane(HalfSpace { point: self.inside, normal: outward.try_normalize()? }, target);
        None
    }

    /// Adds the face of a hit, and tracks its surface.
    fn learn(&mut self, hit: &Hit, near: Vec3, prober: &mut Prober<impl World>) {
        if hit.surface != self.tracked.surface() {
            self.tracked = T::new(hit.surface, prober.world);
        }
        self.add_plane(HalfSpace { point: hit.point, normal: hit.normal }, near);
    }

    /// Makes room, if need be, by forgetting the plane that is farthest from `near`.
    fn add_plane(&mut self, plane: HalfSpace, near: Vec3) {
        self.planes.retain(|known| known.normal.dot(plane.normal) <= SAME_FACE_COSINE);
        if self.planes.is_full() {
            let height = |index: &usize| self.planes[*index].height(near);
            let farthest = (0..self.planes.len()).min_by(|a, b| height(a).total_cmp(&height(b)));
            self.planes.remove(farthest.unwrap_or(0));
        }
        self.planes.push(plane);
    }

    /// How far a point is above the outermost plane. It is negative inside the patch.
    #[inline]
    fn height(&self, point: Vec3) -> f32 {
        self.outermost_plane(point).height(point)
    }

    /// The plane that a point is highest above.
    #[inline]
    fn outermost_plane(&self, point: Vec3) -> &HalfSpace {
        let mut outermost = &self.planes[0];
        for plane in &self.planes[1..] {
            if plane.height(point) > outermost.height(point) {
                outermost = plane;
            }
        }
        outermost
    }
}

impl<T: Plausible> Plausible for Patch<T> {
    fn is_plausible(&self) -> bool {
        !self.planes.is_empty() && plausible!(self.tracked, self.planes[..], self.inside)
    }
}
