//! What is saved with a vehicle besides its motion.

use crate::base::plausible::Plausible;
use crate::world::NamedBody;
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

/// What a vehicle's node knows besides its motion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VehicleExtras {
    /// Ticks for which it has not moved, which decide when it next scans the ground.
    pub idle_ticks: u32,
    /// The aim of each of its turrets.
    pub turrets: Vec<TurretState>,
    /// Lasting names for the bodies that it is driving through.
    pub crushed: Vec<String>,
    /// What its place is measured against, in world space.
    pub landmark: Option<NamedBody>,
}

/// The aim of one turret.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TurretState {
    /// Which of the vehicle's turrets this is.
    pub name: String,
    /// The traverse and the elevation, in radians. `None` is at rest.
    pub angles: Option<Vec2>,
    /// Whether it points at its target.
    pub is_on_target: bool,
    /// Where its target was last seen, in world space.
    pub target_position: Option<Vec3>,
    /// How fast its target went, in world space.
    pub target_velocity: Vec3,
}

impl Plausible for VehicleExtras {
    fn is_plausible(&self) -> bool {
        self.landmark.is_plausible() && self.turrets.is_plausible()
    }
}

impl Plausible for TurretState {
    fn is_plausible(&self) -> bool {
        self.angles.is_none_or(|angles| angles.length() < TAU)
            && self.target_position.is_none_or(Vec3::is_finite)
            && self.target_velocity.is_finite()
    }
}
