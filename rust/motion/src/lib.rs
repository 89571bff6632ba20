//! Procedural animation with no engine attached: IK, gaits, crawling, aiming, tracks and swarms.
//!
//! Units are metres, seconds and radians. A creature's own +Y is up and its −Z is forward.
//! L is the length of one leg. Geometry is seen only through [`World`].
//! Once a creature is set up, stepping it allocates nothing.

// The crate's own layout, which the Godot extension uses. It is hidden because any release may
// change it. Each folder imports only from those above it.
#[doc(hidden)]
pub mod base;

#[doc(hidden)]
pub mod world;

#[doc(hidden)]
pub mod rig;

#[doc(hidden)]
pub mod pose;

#[doc(hidden)]
pub mod solve;

#[doc(hidden)]
pub mod locomote;

#[doc(hidden)]
pub mod creature;

#[doc(hidden)]
pub mod crowd;

pub mod tracks;

// What is released, at the paths that it was released at. A trait must have no hidden path as well,
// or cargo-semver-checks takes it for sealed.
pub use base::transform::Pose;
/// The version of glam whose types this crate takes.
pub use glam;
pub use pose::bones::Bones;
pub use world::geometry::World;
pub use world::hit::{Hit, SurfaceId};

/// Turns bones toward targets on top of a clip. Everything is in the skeleton's space.
pub mod aim {
    pub use crate::rig::{AimRig, LookRig};
    pub use crate::solve::aim::{Aim, AimInput, AimSettings, Look, LookSettings};
}

/// Finds a creature's legs, its facing and a stance to walk in, from its skeleton and its skin.
pub mod anatomy {
    pub use crate::rig::analyse::{Anatomy, AnatomyError, FoundLeg, MAX_BONES, Specimen};
}

/// What can be told about a humanoid or an animal from its skeleton's rest pose and bone names.
pub mod body_plan {
    pub use crate::rig::Bone;
    pub use crate::rig::analyse::{AimBones, BodyPlan};
}

/// Moves a creature over any geometry, and through the air between.
pub mod crawl {
    pub use crate::locomote::crawl::{
        COARSE_PROBE_INTERVAL, CrawlEvent, CrawlSettings, Crawler, Drive,
    };
    pub use crate::locomote::steer::{Steering, Wander, WanderSettings};
}

/// Decides who steps, when and where, from nothing but the way that the body is seen to move.
pub mod gait {
    pub use crate::locomote::gait::{
        BodyInput, Foot, FootEvent, Footfall, FootholdQuery, GaitSettings, LegLayout, Pattern,
        PostureSettings, RigError, Schedule, Search, Walker, WalkerRig,
    };
    pub use crate::rig::{MAX_LEGS, MIN_LEGS};
}

/// Fits a clip's feet to the ground, which the clip takes to be a plane through the model's origin.
pub mod grounding {
    pub use crate::rig::{GroundRig, GroundedLeg};
    pub use crate::solve::grounding::{GroundSettings, Grounder, MAX_FEET, Stand};
}

/// Exact, stateless inverse kinematics for arms, and for legs of 2 to 6 segments.
pub mod ik {
    pub use crate::rig::{Limb, MAX_SEGMENTS};
    pub use crate::solve::leg::{
        BendLimit, ChainError, LegChain, LegGoal, LegRest, LegSolution, MountedLeg, Sole,
    };
    pub use crate::solve::{LimbGoal, PoleFollower};
}

/// Starts loading state into the cache before its turn comes.
pub mod prefetch {
    pub use crate::base::prefetch::{prefetch, prefetch_bytes};
}

/// A creature's state as bytes, for saved games and rollback.
pub mod snapshot {
    pub use crate::creature::snapshot::{MAX_BYTES, Snapshot, SnapshotError};
}

/// Thousands of creatures of one build, on ground that does not move.
pub mod swarm {
    pub use crate::crowd::{
        Breed, Canvas, CreatureHit, Detail, Scatter, Swarm, SwarmSettings, Workers,
    };
    pub use crate::world::baked::{Ground, GroundBuilder, GroundError, MAX_TRIANGLES, Solid};
}
