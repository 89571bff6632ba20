//! A hierarchical task network planner with no engine attached.
//!
//! A [`Definition`] is what people write, in code or as [JSON](json). It compiles to a [`Domain`],
//! which never changes and which any number of [`Agent`]s share. An agent holds facts and a plan.
//! It calls nothing: its owner pulls [`Event`]s from it, and so may change it between any two.
//!
//! `examples/eat.rs` is a whole program.

#![warn(missing_docs)]

mod agent;
mod compile;
mod compiled_task;
mod definition;
mod domain;
mod error;
mod explain;
mod facts;
pub mod json;
mod library;
pub mod limits;
mod plan;
mod random;
mod rule;
mod search;
mod snapshot;
mod trace;
mod value;

pub use agent::{Agent, Event, Outcome, Status};
pub use compiled_task::CompiledTask;
pub use definition::{Definition, Fact, Kind, Task};
pub use domain::Domain;
pub use error::Error;
pub use explain::Explanation;
pub use facts::FactId;
pub use trace::{Branch, Verdict};
pub use value::Value;
