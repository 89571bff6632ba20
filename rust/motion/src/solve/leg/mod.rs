//! Exact, stateless inverse kinematics for legs of 2 to 6 segments.
//!
//! For a sprawling leg, one number scales the leg's rest bends until it spans the distance to the target. The whole leg
//! then swings about the hip. Everything is in the space of the hip bone's parent.

mod chain;
mod fold;
mod sole;
mod solve;
mod table;
mod upright;
mod upright_rig;

pub use chain::{BendLimit, ChainError, LegChain, LegRest};
pub use sole::Sole;
pub(crate) use solve::soften;
pub use solve::{LegGoal, LegSolution, REACHED};
pub(crate) use table::LegTables;
pub use table::MountedLeg;
pub use upright::{FootRoll, UprightLeg};
pub use upright_rig::UprightRig;

use crate::rig::MAX_SEGMENTS;
