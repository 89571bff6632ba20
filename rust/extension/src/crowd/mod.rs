//! Thousands of creatures in one node.

mod look;
mod node;
pub mod pools;
mod species;
mod view;
