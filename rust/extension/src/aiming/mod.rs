//! Modifiers that aim a character and plant its feet, on top of its clips.

mod binding;
mod foot_grounder;
mod look_at;
mod marker;
mod posing;
mod two_bone_ik;
mod weapon_aim;
