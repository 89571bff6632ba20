//! Modifiers that aim a character and plant its feet, on top of its clips.

mod binding;
mod foot_grounder;
mod legs;
mod look_at;
mod node_tracker;
mod order;
mod owner;
mod playback;
mod root_turner;
mod stride;
mod transitions;
mod two_bone_ik;
mod weapon_aim;
mod weapon_holder;

pub use binding::{BoundRig, RigBinding, skeleton_of};
pub use foot_grounder::FootGrounder;
pub use node_tracker::{NodeTracker, drawn_transform};
pub use owner::character_of;
pub use stride::SkitterStride;
pub use weapon_aim::WeaponAim;
pub use weapon_holder::SkitterWeaponHolder;
