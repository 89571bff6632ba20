//! Brake steering, running treads and turrets.

mod belt;
mod drive;
mod gear;
mod odometer;
mod profile;
mod route;
mod suspension;
mod tread;
mod turret;
mod vehicle;
mod wheel;

pub use belt::Belt;
pub use drive::{Controls, DriveSettings};
pub use gear::{Frame, GearSettings, RunningGear};
pub use tread::{Seat, seat_links, uv_rate};
pub use turret::{Mount, Turret, TurretSettings};
pub use vehicle::{Hull, Obstruction, Vehicle, VehicleEvent, VehicleSettings};
pub use wheel::Wheel;

/// The most wheels on one side of a vehicle.
pub const MAX_WHEELS: usize = 32;
