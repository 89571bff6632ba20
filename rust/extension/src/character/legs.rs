//! A character's legs, as grounding and striding both find them.

use super::node_tracker::drawn_transform;
use super::owner::character_of;
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::report;
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::skeleton::{bone_list, model_in};
use godot::classes::{CharacterBody3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::rig::{GroundRig, StrideRig};
use skitter_motion::solve::grounding::{CharacterPlacement, MAX_FEET};

/// The rigs for grounding and striding, and the nodes that place them in the world.
pub(super) struct CharacterLegs {
    pub ground: GroundRig,
    pub stride: StrideRig,
    /// The model's origin, in the skeleton's space.
    pub model: Transform,
    /// The node that is the whole character.
    pub character: Gd<Node>,
    /// The same node, if it is a character body.
    body: Option<Gd<CharacterBody3D>>,
}

impl CharacterLegs {
    /// With no `foot_bones`, the ankles are found.
    pub fn find(skeleton: &Gd<Skeleton3D>, foot_bones: &PackedStringArray) -> Result<Self, String> {
        let rig = rig_of(skeleton);
        let model = model_in(skeleton);
        let mut ankles = bone_list(skeleton, "foot_bones", foot_bones, MAX_FEET)?;
        if ankles.is_empty() {
            ankles = rig.ankles(model.position);
        }
        let ground = rig.ground(&ankles, model.position).filter(|rig| rig.legs.len() <= MAX_FEET);
        let ground = ground.ok_or(
            "it cannot find 1 to 8 legs that hang from one bone. List the ankles in a FootGrounder's `foot_bones`.",
        )?;
        let stride = rig.stride(&ground);
        let character = character_of(skeleton).upcast::<Node>();
        let body = character.clone().try_cast().ok();
        Ok(Self { ground, stride, model, character, body })
    }

    /// Where the character is drawn.
    pub fn placement(
        &self,
        skeleton: &Gd<Skeleton3D>,
        is_airborne: bool,
    ) -> Result<CharacterPlacement, String> {
        let transform = drawn_transform(&mut skeleton.clone());
        let placed = Placement::of(transform.engine()).ok_or(report::BAD_TRANSFORM)?;
        let scale = placed.scale.y;
        Ok(CharacterPlacement {
            skeleton: placed.pose,
            scale,
            model: placed.pose * Transform { position: self.model.position * scale, ..self.model },
            is_airborne: is_airborne || self.body.as_ref().is_some_and(|body| !body.is_on_floor()),
        })
    }
}
