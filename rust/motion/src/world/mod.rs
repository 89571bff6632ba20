//! Geometry: how solvers see it, and its baked forms.

pub mod baked;
mod bounds;
mod contact;
pub(crate) mod geometry;
pub(crate) mod hit;
mod landmark;
pub mod nav;
pub(crate) mod stored;
mod tracking;
pub mod view;

pub use bounds::Bounds;
pub(crate) use contact::Contact;
pub use geometry::Plane;
pub use landmark::NamedBody;
pub use tracking::{Change, Tracked, Tracking};
pub(crate) use tracking::{Immobile, is_origin_shift};
