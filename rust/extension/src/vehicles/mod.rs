//! Tracked vehicles: the hull, its running gear and its turret.

mod animator;
mod inspector;
mod measurements;
mod meshes;
mod parts;
mod placement;
mod turret;
mod vehicle;

pub use animator::TrackAnimator3D;
pub use measurements::shut_down;
pub use meshes::{MeshReader, MeshVertex, skeleton_of};
pub use parts::NodeOrBone;
pub use turret::TurretAim3D;
pub use vehicle::TrackedVehicle3D;
