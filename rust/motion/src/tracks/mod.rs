//! Brake steering, running treads and turrets.

mod ballistics;
mod belt;
mod drive;
mod gear;
mod odometer;
mod profile;
mod rest_loop;
mod route;
#[doc(hidden)]
pub mod survey;
mod suspension;
mod tread;
mod turret;
mod vehicle;
#[doc(hidden)]
pub mod weight;
mod wheel;

#[doc(hidden)]
pub use ballistics::Shell;
pub use belt::Belt;
pub use drive::{Controls, DriveSettings};
pub use gear::{Frame, GearSettings, RunningGear};
#[doc(hidden)]
pub use rest_loop::RestLoop;
pub use tread::{Seat, seat_links, uv_rate};
pub use turret::{Mount, Turret, TurretSettings};
pub use vehicle::{Hull, Obstruction, Vehicle, VehicleEvent, VehicleSettings};
pub use wheel::Wheel;

/// The most wheels on one side of a vehicle.
pub const MAX_WHEELS: usize = 32;
