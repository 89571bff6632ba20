//! The map of a level's surfaces, and what steers by one.

mod baked_map;
mod baking;
mod data;
mod map;
mod map_ref;
mod needs;
mod search;
mod variant;

pub use map_ref::{Guide, MapRef};
pub use needs::{MapUser, Needs};
pub use search::{may_plan, note_wait, with_search};
