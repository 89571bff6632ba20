//! The global transforms that a vehicle can have.

use crate::bridge::convert::Placement;
use godot::builtin::Transform3D;

/// Metres from the world's origin. Past this a float cannot place a wheel, and physics gives up.
const MAX_DISTANCE: f32 = 1e7;
/// The limits on each axis's scale. They are a little wider than those in [`OUT_OF_RANGE`], to
/// allow for rounding.
const MIN_SCALE: f32 = 9e-5;
const MAX_SCALE: f32 = 1.1e4;

/// What to say about a transform that [`checked_placement`] refuses.
pub(super) const OUT_OF_RANGE: &str = "its global transform is not finite, is over 10,000 km from the origin, or has a scale outside 0.0001 to 10,000. Give it and its ancestors transforms within that.";

/// Splits a global transform into a pose and a scale, if it is one that a vehicle can have.
pub(super) fn checked_placement(transform: Transform3D) -> Option<Placement> {
    let placement = Placement::of(transform)?;
    let scale = placement.scale.abs();
    let is_in_range = placement.pose.position.length() < MAX_DISTANCE
        && scale.min_element() > MIN_SCALE
        && scale.max_element() < MAX_SCALE;
    is_in_range.then_some(placement)
}
