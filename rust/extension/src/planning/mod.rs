//! The planner: domains as resources, and the agents that run them.

mod actions;
mod agent;
mod collections;
mod domain;
mod editor;
mod edits;
mod files;
mod program;
mod remote;
mod resource_format;
mod roster;
mod runner;
mod service;
mod task;
mod translate;
mod variants;
