//! Nodes that move a creature.

mod crawler;
mod wander;

pub use crawler::SurfaceCrawler3D;
pub(crate) use crawler::{FASTEST, bounded};
pub use wander::{CrawlerWander, Mode as WanderMode};
