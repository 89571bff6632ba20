//! What a vehicle reports as it moves.

use crate::Hit;

/// Something that happened in a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VehicleEvent {
    /// It came down on the ground.
    Landed {
        /// Where, with the mean normal of all that it touches.
        on: Hit,
        /// Its speed into the ground, in m/s.
        speed: f32,
    },
    /// It ran into a wall.
    Collided {
        /// The point of the wall that it hit.
        with: Hit,
        /// Its speed into the wall, in m/s.
        speed: f32,
    },
}
