//! Tracked vehicles: brake steering, running treads and turrets.
//!
//! - [`Vehicle`] moves a hull over the ground.
//! - [`RunningGear`] animates one side's wheels and tread, from nothing but that side's poses.
//! - [`Turret`] aims a gun.
//! - [`analyse`] finds all of those parts in a model.

pub mod analyse;
mod ballistics;
mod belt;
mod choice;
mod deck;
mod drive;
mod gear;
mod mount;
mod odometer;
mod polyline;
mod profile;
mod rest_loop;
mod road_wheels;
mod route;
mod scanner;
mod suspension;
mod tread;
mod turret;
mod vehicle;
pub mod weight;
mod wheel;

pub use ballistics::Shell;
pub use belt::Belt;
pub use deck::Deck;
pub use drive::{Controls, DriveSettings};
pub use gear::{GearFrame, GearSettings, RunningGear};
pub use mount::Mount;
pub use rest_loop::RestLoop;
pub use tread::{LinkSeat, seat_links, uv_rate};
pub use turret::{Turret, TurretSettings};
pub use vehicle::{
    Hull, Obstruction, TurretState, Vehicle, VehicleEvent, VehicleExtras, VehicleSettings,
};
pub use wheel::{MAX_WHEELS, Wheel};
