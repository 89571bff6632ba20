//! What happens when a hull hits a loose body.
//!
//! The collision is inelastic. Masses are in kg, and speeds are in m/s along the contact's normal.

/// The mass of a vehicle for each m³ of its bounding box, in kg.
pub const DENSITY: f32 = 900.0;
/// A body of under this fraction of the vehicle's mass is crushed if it cannot get out of the way.
const MAX_CRUSHED_FRACTION: f32 = 0.03;
/// The most speed that a pushed body loses to friction between ticks. Any more is an impact.
const MAX_FRICTION_LOSS: f32 = 0.4;

/// The result of hitting a loose body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CollisionResponse {
    /// The vehicle pushes the body along.
    Pushes {
        /// What the body gets, in N·s.
        impulse: f32,
        /// The speed that the vehicle loses.
        speed_loss: f32,
        /// The fraction of the vehicle's power that pushing takes.
        power_loss: f32,
    },
    /// The vehicle drives through the body.
    Crushes,
    /// The body stops the vehicle, as a wall does.
    Stops {
        /// What the body gets, in N·s.
        impulse: f32,
    },
}

/// Whether a body is light enough to be crushed.
pub fn crushes(vehicle_mass: f32, body_mass: f32) -> bool {
    body_mass < MAX_CRUSHED_FRACTION * vehicle_mass
}

/// Decides what a hit does. `is_jammed` says that the body has something solid behind it.
pub fn resolve_collision(
    vehicle_mass: f32,
    body_mass: f32,
    closing_speed: f32,
    is_jammed: bool,
) -> CollisionResponse {
    if is_jammed {
        return if crushes(vehicle_mass, body_mass) {
            CollisionResponse::Crushes
        } else {
            CollisionResponse::Stops { impulse: 0.0 }
        };
    }
    let impact_speed = (closing_speed - MAX_FRICTION_LOSS).max(0.0);
    let mass_fraction = body_mass / (vehicle_mass + body_mass);
    if body_mass < vehicle_mass {
        let speed_loss = impact_speed * mass_fraction;
        CollisionResponse::Pushes {
            impulse: body_mass * (closing_speed.max(0.0) - speed_loss),
            speed_loss,
            power_loss: body_mass / vehicle_mass,
        }
    } else {
        CollisionResponse::Stops { impulse: vehicle_mass * impact_speed * mass_fraction }
    }
}
