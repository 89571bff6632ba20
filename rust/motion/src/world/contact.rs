//! Where a foot bears on a surface, for gaits and for grounding alike.

use super::tracking::{Change, Tracking};
use crate::base::Transfer;
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::{Hit, World};
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Contact<T> {
    pub tracked: T,
    /// The point in the surface's own space. Working from this keeps rounding from piling up.
    pub local: Vec3,
    // The rest is in world space.
    pub point: Vec3,
    pub normal: Vec3,
    /// From the point to where the foot would have gone on level ground.
    pub to_wanted: Vec3,
    /// Whether it was chosen at rest, as the nearest to the foot's home that the ground allows.
    pub is_best: bool,
}

impl<T: Tracking> Contact<T> {
    /// A contact at a hit, for a foot that was aiming at `wanted`.
    pub fn new(hit: &Hit, wanted: Vec3, world: &mut impl World) -> Self {
        Self::on(T::new(hit.surface, world), hit.point, hit.normal, wanted)
    }

    /// The same on a surface that is tracked already.
    pub fn on(tracked: T, point: Vec3, normal: Vec3, wanted: Vec3) -> Self {
        Self {
            tracked,
            local: if T::MOVES { tracked.tracked().pose().local_point(point) } else { point },
            point,
            normal,
            to_wanted: wanted - point,
            is_best: false,
        }
    }

    /// Moves with the surface. Returns false in the tick in which the surface goes away.
    pub fn follow(&mut self, world: &mut impl World) -> bool {
        match self.tracked.update(world) {
            Change::Still => {}
            Change::Moved(movement) => {
                self.point = self.tracked.tracked().pose().point(self.local);
                self.normal = (movement.rotation * self.normal).normalize();
                self.to_wanted = movement.rotation * self.to_wanted;
            }
            Change::Gone => return false,
        }
        true
    }

    /// The same contact in another world, where it is on fixed ground.
    pub fn transferred<U: Tracking>(&self, by: &Transfer) -> Contact<U> {
        let moved = Contact::on(
            U::default(),
            by.point(self.point),
            by.direction(self.normal),
            by.point(self.wanted()),
        );
        Contact { is_best: self.is_best, ..moved }
    }

    /// Where the foot would have gone on level ground.
    pub fn wanted(&self) -> Vec3 {
        self.point + self.to_wanted
    }

    /// The contact as a ray would report it.
    pub fn hit(&self) -> Hit {
        Hit { point: self.point, normal: self.normal, surface: self.tracked.surface() }
    }
}

impl<T: Plausible> Plausible for Contact<T> {
    fn is_plausible(&self) -> bool {
        plausible!(self.tracked, self.local, self.point, Unit(self.normal), self.to_wanted)
    }
}
