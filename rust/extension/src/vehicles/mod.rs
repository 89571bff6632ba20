//! Tracked vehicles: the hull, its running gear and its turret.

mod animator;
mod inspector;
mod parts;
mod turret;
mod vehicle;

pub use animator::TrackAnimator3D;
pub use animator::meshes::{Corner, Reader, skeleton_of};
pub use parts::Joint;
pub use turret::TurretAim3D;
pub use vehicle::TrackedVehicle3D;

use crate::bridge::convert::Placement;

/// Metres from the world's origin. Past this a float cannot place a wheel, and physics gives up.
const FARTHEST: f32 = 1e7;
/// What to say about a transform that [`locate`] refuses.
const OUT_OF_RANGE: &str = "its global transform is not finite, is over 10,000 km from the origin, or has a scale outside 0.0001 to 10,000. Give it and its ancestors transforms within that.";

/// A node's global transform taken apart, if it is one that a vehicle can have.
fn locate(transform: godot::builtin::Transform3D) -> Option<Placement> {
    Placement::of(transform).filter(|Placement { pose, scale }| {
        let sizes = scale.abs();
        pose.position.length() < FARTHEST
            && sizes.min_element() > 9e-5
            && sizes.max_element() < 1.1e4
    })
}
