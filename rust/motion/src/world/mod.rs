//! Geometry: how solvers see it, and its baked forms.

pub mod baked;
mod contact;
pub(crate) mod geometry;
pub(crate) mod hit;
pub mod nav;
mod tracking;

pub(crate) use contact::Contact;
pub use geometry::Plane;
pub use tracking::{Change, Tracked, Tracking};
pub(crate) use tracking::{Immobile, is_origin_shift};
