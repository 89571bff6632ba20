//! Thousands of creatures in one node.

mod collision;
mod look;
mod node;
mod species;
mod view;
