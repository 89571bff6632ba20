//! Exact, stateless inverse kinematics for legs of 2 to 6 segments. [`LegSolver`] is the job.
//!
//! For a sprawling leg, one number scales the leg's rest bends until it spans the distance to the
//! target (`fold`). The whole leg then swings about the hip (`swing`), in the space of the bone that it
//! hangs from. A swarm looks the same answers up in tables (`table`). A leg that stands under its body
//! has a solver of its own (`upright`).
//!
//! L is the length of a leg: the sum of its segments. Angles are in radians.

mod chain;
mod flesh;
mod fold;
mod foot_roll;
mod guide;
mod lying;
mod sagittal;
mod segment_groups;
mod sole;
mod solver;
mod swing;
mod table;
mod upright;
mod upright_solve;

pub use chain::{ChainError, LegChain, LegRest};
pub(crate) use flesh::LegFlesh;
pub use fold::BendLimit;
pub use foot_roll::FootRoll;
pub use guide::LegGuide;
pub(crate) use guide::LegReading;
pub(crate) use lying::FoldRequest;
pub use sole::Sole;
pub use solver::{FootTarget, LegLimits, LegReach, LegShape, LegSolver, SprawlingSolver};
pub(crate) use swing::soften;
pub use swing::{LegGoal, LegSolution, REACHED};
pub(crate) use table::LegTables;
pub use table::MountedLeg;
pub use upright::UprightLeg;
