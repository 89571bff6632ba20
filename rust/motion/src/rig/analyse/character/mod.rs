//! Reads a character that stands as its model does, and finds in its rig the parts that looking,
//! aiming, grounding and the whole-body solvers need.
//!
//! All of this is methods of [`Rig`](crate::rig::Rig). Points are at rest, in the skeleton's space.

mod bones;
mod feet;
mod fitting;
mod joints;
mod limb_bones;
mod links;
mod roles;
mod standing;
mod upper_body;

pub use upper_body::AimBones;
