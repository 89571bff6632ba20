//! Exact, stateless inverse kinematics for legs of 2 to 6 segments.
//!
//! One number scales the leg's rest bends until it spans the distance to the target. The whole leg
//! then swings about the hip. Everything is in the space of the hip bone's parent.

mod chain;
mod fold;
mod limb;
mod pole;
mod sole;
mod solve;
mod table;

pub(crate) use chain::STRAIGHT;
pub use chain::{BendLimit, ChainError, LegChain, LegRest};
pub use limb::{Limb, LimbGoal};
pub use pole::PoleFollower;
pub use sole::Sole;
pub use solve::{LegGoal, LegSolution};
pub(crate) use table::LegTables;
pub use table::MountedLeg;

/// The most segments that a leg can have.
pub const MAX_SEGMENTS: usize = 6;
