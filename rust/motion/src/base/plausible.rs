//! Tells state that a creature could have reached from numbers that would break its arithmetic.
//!
//! A checksum catches accidents. A snapshot from a network may have been made up.

use crate::Transform;
use glam::Vec3;

/// Fourth powers of this still fit a float. So far from the origin, a float's step is a metre.
const LARGEST: f32 = 1e7;
/// The limit for a [`Share`], which is far beyond any that a creature reaches.
const LARGEST_FRACTION: f32 = 1e3;

/// Whether a point is nearly too far out to be plausible. Whatever falls off a level stops there, so
/// that its state can still be saved.
pub(crate) fn is_past_the_edge(point: Vec3) -> bool {
    point.abs().max_element() > 0.5 * LARGEST
}

/// State that is checked when it is restored.
pub(crate) trait Plausible {
    fn is_plausible(&self) -> bool;
}

/// Whether all of the arguments are plausible.
macro_rules! plausible {
    ($($part:expr),+) => {
        $($crate::base::plausible::Plausible::is_plausible(&$part))&&+
    };
}
pub(crate) use plausible;

/// A direction, or zero for none.
pub(crate) struct Unit(pub Vec3);

/// A fraction, or a count of cycles that stays near one.
pub(crate) struct Share(pub f32);

impl Plausible for f32 {
    fn is_plausible(&self) -> bool {
        self.abs() <= LARGEST
    }
}

impl Plausible for Share {
    fn is_plausible(&self) -> bool {
        self.0.abs() <= LARGEST_FRACTION
    }
}

impl Plausible for Vec3 {
    fn is_plausible(&self) -> bool {
        plausible!(self.x, self.y, self.z)
    }
}

impl Plausible for Unit {
    fn is_plausible(&self) -> bool {
        self.0.is_normalized() || self.0 == Vec3::ZERO
    }
}

impl Plausible for glam::Quat {
    fn is_plausible(&self) -> bool {
        self.is_normalized()
    }
}

impl Plausible for Transform {
    fn is_plausible(&self) -> bool {
        self.rotation.is_normalized() && self.position.is_plausible()
    }
}

impl<T: Plausible> Plausible for Option<T> {
    fn is_plausible(&self) -> bool {
        self.as_ref().is_none_or(T::is_plausible)
    }
}

impl<T: Plausible> Plausible for [T] {
    fn is_plausible(&self) -> bool {
        self.iter().all(T::is_plausible)
    }
}
