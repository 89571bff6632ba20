//! Nodes that move a creature.

mod crawler;
mod wander;

pub use crawler::SurfaceCrawler3D;
pub use wander::CrawlerWander;
