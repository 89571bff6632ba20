//! The planner: domains as resources, and the agents that run them.

mod actions;
mod agent;
mod brain;
mod collections;
mod domain;
mod editor;
mod edits;
mod files;
mod program;
mod remote;
mod roster;
mod service;
mod task;
mod translate;
