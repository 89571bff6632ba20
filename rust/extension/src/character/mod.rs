//! Modifiers that aim a character and plant its feet, on top of its clips.

mod binding;
mod foot_grounder;
mod legs;
mod look_at;
mod marker;
mod order;
mod plan;
mod playback;
mod posing;
mod stride;
mod turning;
mod two_bone_ik;
mod weapon_aim;

pub use binding::{Binding, Found, skeleton_of};
pub use foot_grounder::FootGrounder;
pub use legs::character_of;
pub use marker::{Marker, drawn};
pub use plan::plan_of;
pub use playback::time_scales;
pub use posing::Posing;
pub use stride::SkitterStride;
pub use weapon_aim::WeaponAim;
