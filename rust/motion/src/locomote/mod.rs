//! How a creature gets about: where it heads, how its root moves, and where its feet go.

pub mod air;
pub mod crawl;
pub mod gait;
pub mod route;
pub mod steer;
pub(crate) mod stored;
pub(crate) mod trail;
