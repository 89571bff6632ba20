//! Thousands of creatures in one node.
//!
//! The core's `Swarm` simulates them. This folder measures the creature's scene for it, keeps its
//! copy of the level up to date, and hands its poses to the renderer.

mod areas;
mod fingerprint;
mod level;
mod measure;
mod meshes;
mod node;
mod renderer;
