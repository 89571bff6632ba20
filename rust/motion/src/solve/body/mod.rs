//! Poses all of a body but its legs, from its rest pose: spine, neck, tail, arms and wings.
//!
//! In a tick, a [`BodyRig`] first bends the spine, so that the gait can see where the hips are. Once the
//! gait has placed the trunk, it poses what hangs from that. The result is kept as a [`BodyFrame`], which
//! is blended into each pose that is drawn.
//!
//! Everything is in the creature's space, with +Y up and −Z forward. Angles are in radians, and a
//! rotation in a `Vec3` is an axis times an angle.

mod action;
mod arms;
mod bulk;
mod carriage;
mod error;
mod frame;
mod limb_tip;
mod long;
mod neck;
mod part;
mod probe;
mod rig;
mod spine;
pub(crate) mod stored;
mod tail;
mod targets;
mod wings;

pub use action::ActionClip;
pub(crate) use action::ActionLeg;
pub(crate) use arms::{FingerBone, straight_fingers};
pub(crate) use bulk::Bulk;
pub(crate) use carriage::Carriage;
pub use error::{BodyError, MAX_BODY_BONES};
pub use frame::{BodyFrame, BodyWeights};
pub use long::LongSpine;
pub use part::{BodyPart, BodyParts};
pub(crate) use probe::BodyProbe;
pub use rig::BodyRig;
pub(crate) use rig::BodyState;
pub use spine::{Hip, Hips};
pub(crate) use tail::{TailDrive, VELOCITY_HALF_LIFE};
pub(crate) use targets::{BodyTargets, WalkRun};
