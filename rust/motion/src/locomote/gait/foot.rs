//! The state of one foot: planted, swinging, or with nothing to stand on.
//!
//! A foothold is kept in its surface's own space, so a planted foot never slides and goes along with
//! a platform. `stepping` takes a foot from one state to the next.

use super::layout::LegLayout;
use super::swing::Swing;
use crate::base::Transfer;
use crate::base::plausible::{Plausible, Share, plausible};
use crate::world::{Contact, Tracked, Tracking};
use crate::{Hit, SurfaceId, Transform, World};
use glam::Vec3;

/// How far a foot that is not planted keeps off a surface, in L.
pub(super) const SURFACE_GAP: f32 = 0.025;

/// The tuning of [`Foot::check_ground`].
struct GroundCheck {
    /// How far under a planted foot its ground is looked for, in L.
    depth: f32,
    /// Ground that is this near to the foot has not moved, in L.
    tolerance: f32,
    /// The least cosine between a foot's ground and what replaces it, and between its ground and up.
    min_cosine: f32,
}

const GROUND_CHECK: GroundCheck = GroundCheck { depth: 0.05, tolerance: 0.002, min_cosine: 0.7 };

/// What a foot is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Support<T> {
    /// It stands on a foothold.
    Planted(Contact<T>),
    /// It is between two footholds.
    Swinging(Swing<T>),
    /// It has no foothold, and hangs from the body.
    Free {
        /// The foot's place in the creature's space.
        held: Vec3,
        /// Seconds until the next search.
        wait: f32,
    },
}

/// One foot of a creature. `T` is how it follows the surface that it stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Foot<T = Tracked> {
    /// In world space.
    pub(super) position: Vec3,
    pub(super) support: Support<T>,
    /// The fraction of the gait's cycle since this foot lifted.
    pub(super) phase: f32,
}

impl Foot {
    /// Calls `visit` with each surface that the foot refers to.
    pub(crate) fn visit_surfaces(&mut self, visit: &mut impl FnMut(&mut SurfaceId)) {
        match &mut self.support {
            Support::Planted(contact) => visit(&mut contact.tracked.surface),
            Support::Swinging(swing) => {
                visit(&mut swing.from.tracked.surface);
                visit(&mut swing.to.tracked.surface);
            }
            Support::Free { .. } => {}
        }
    }
}

impl<T: Tracking> Foot<T> {
    /// A foot that has yet to be placed.
    pub const UNPLACED: Self = Self {
        position: Vec3::ZERO,
        support: Support::Free { held: Vec3::ZERO, wait: 0.0 },
        phase: 0.0,
    };

    /// Where the foot is, in world space.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// What it stands on, while it is planted.
    pub fn planted_on(&self) -> Option<Hit> {
        self.contact().map(Contact::hit)
    }

    /// What it stands on or is heading for.
    pub fn foothold(&self) -> Option<Hit> {
        self.destination().map(Contact::hit)
    }

    /// The normal of the ground under it. In a swing, that blends from one foothold's to the next's.
    pub fn normal(&self) -> Option<Vec3> {
        match &self.support {
            Support::Planted(contact) => Some(contact.normal),
            Support::Swinging(swing) => {
                swing.from.normal.lerp(swing.to.normal, swing.progress).try_normalize()
            }
            Support::Free { .. } => None,
        }
    }

    /// The same foot in another world.
    pub(crate) fn transferred<U: Tracking>(&self, by: &Transfer) -> Foot<U> {
        let support = match self.support {
            Support::Planted(contact) => Support::Planted(contact.transferred(by)),
            Support::Swinging(swing) => Support::Swinging(swing.transferred(by)),
            Support::Free { held, wait } => Support::Free { held: held * by.scale, wait },
        };
        Foot { position: by.point(self.position), support, phase: self.phase }
    }

    /// Its contact, while it is planted.
    pub(super) fn contact(&self) -> Option<&Contact<T>> {
        if let Support::Planted(contact) = &self.support { Some(contact) } else { None }
    }

    /// Its swing, while it is between two footholds.
    pub(super) fn swing(&self) -> Option<&Swing<T>> {
        if let Support::Swinging(swing) = &self.support { Some(swing) } else { None }
    }

    /// The contact that it stands on or is heading for.
    pub(super) fn destination(&self) -> Option<&Contact<T>> {
        self.contact().or(self.swing().map(|swing| &swing.to))
    }

    /// Puts the foot down on `contact`.
    pub(super) fn plant(&mut self, contact: Contact<T>) {
        self.position = contact.point;
        self.support = Support::Planted(contact);
    }

    /// Moves with the ground. Returns false if what it stands on or is heading for is gone.
    ///
    /// `carrier_movement` is that of the surface that the creature as a whole rides.
    pub(super) fn follow_ground(
        &mut self,
        carrier_movement: Option<&Transform>,
        world: &mut impl World,
    ) -> bool {
        if let Some(movement) = carrier_movement {
            self.position = movement.point(self.position);
        }
        match &mut self.support {
            Support::Planted(contact) => {
                let exists = contact.follow(world);
                self.position = contact.point;
                exists
            }
            Support::Swinging(swing) => {
                swing.from.follow(world);
                swing.to.follow(world)
            }
            Support::Free { .. } => true,
        }
    }

    /// Gives up its foothold, and stays where it is relative to `root`.
    pub(super) fn release(&mut self, root: &Transform, leg_length: f32) {
        // It comes a little off the surface, so that rays from the foot start in the open.
        self.position += match self.contact() {
            Some(contact) => contact.normal * (SURFACE_GAP * leg_length),
            None => Vec3::ZERO,
        };
        self.support = Support::Free { held: root.local_point(self.position), wait: 0.0 };
    }

    /// Puts a planted foot back on ground that has risen over it or sunk a little, as terrain does
    /// when its detail changes. Returns false if there is no ground there any more.
    ///
    /// `centre` is a point in the body that is in the open, in world space.
    pub(super) fn check_ground(
        &mut self,
        centre: Vec3,
        up: Vec3,
        layout: &LegLayout,
        world: &mut impl World,
    ) -> bool {
        let Support::Planted(contact) = &mut self.support else { return true };
        let point = contact.point;
        let mask = layout.search.mask;
        let depth = contact.normal * (GROUND_CHECK.depth * layout.reach);
        let above = point + contact.normal * (layout.search.above * layout.reach);
        let below = point - depth;
        if let Some(hit) = world.cast_ray(above, below, mask)
            && hit.normal.dot(contact.normal) > GROUND_CHECK.min_cosine
            && contact.normal.dot(up) > GROUND_CHECK.min_cosine
            && hit.point.distance(point) > GROUND_CHECK.tolerance * layout.reach
            // A roof that the body is under too has not buried the foot.
            && world.cast_ray(centre, hit.point + depth, mask).is_none()
        {
            let moved = Contact::new(&hit, contact.wanted(), world);
            *contact = Contact { is_best: contact.is_best, ..moved };
            self.position = hit.point;
            return true;
        }
        // In a crease the first ray may start inside the other side, so one from the body follows.
        world.cast_ray(point + depth, below, mask).is_some()
            || world.cast_ray(centre, below, mask).is_some()
    }
}

impl<T: Plausible> Plausible for Foot<T> {
    fn is_plausible(&self) -> bool {
        plausible!(self.position, Share(self.phase))
            && match &self.support {
                Support::Planted(contact) => contact.is_plausible(),
                Support::Swinging(swing) => swing.is_plausible(),
                Support::Free { held, wait } => plausible!(*held, *wait),
            }
    }
}
