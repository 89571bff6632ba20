//! What a creature is made of: its [`Skeleton`], and the [`Rig`] that the analyser finds in that.

pub mod analyse;
pub mod articulation;
mod limbs;
mod names;
mod parts;
mod record;
mod skeleton;
mod skin;
mod stored;
mod stored_style;
mod style;
mod whole;

pub use articulation::Articulation;
pub(crate) use limbs::STRAIGHT;
pub use limbs::{
    BodyBones, BodyType, LEGLESS_LENGTH, Leg, LimbId, MAX_LEGS, MAX_SEGMENTS, MAX_UPRIGHT_LEGS,
    MIN_LEGS, UprightBones,
};
pub use names::Words;
pub use parts::{AimRig, Arm, GroundRig, GroundedLeg, Limb, LookJoint, LookRig, StrideRig, Toe};
pub use record::RigRecord;
pub use skeleton::{ArmBones, Bone, Skeleton};
pub use skin::{BonePoint, BoneWeight, Skin, SkinVertex};
pub(crate) use stored_style::storable;
pub(crate) use style::loop_frames;
pub use style::{BodyLoop, ClipStyle, GaitStyle, LegBends, LegSample, LegStyle, STYLE_GAITS};
pub use whole::{Overrides, Rig};
