//! A character's legs, as grounding and striding both find them.

use super::binding::Found;
use super::marker::drawn;
use super::plan_of;
use super::posing::Posing;
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::report;
use crate::bridge::skeleton::{bone_list, model_in, model_of};
use godot::classes::{CharacterBody3D, RigidBody3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::grounding::{GroundRig, MAX_FEET, Stand};
use skitter_motion::rig::StrideRig;

pub(super) struct Legs {
    pub ground: GroundRig,
    /// Present if their stride is warped.
    pub stride: Option<StrideRig>,
    /// The model's origin, in the skeleton's space.
    pub model: Pose,
    /// The node that is the whole character, and the same if it is a character body.
    pub character: Gd<Node>,
    body: Option<Gd<CharacterBody3D>>,
}

impl Legs {
    /// With no `foot_bones`, the ankles are found.
    pub fn find(
        skeleton: &Gd<Skeleton3D>,
        foot_bones: &PackedStringArray,
        strides: bool,
    ) -> Found<Self> {
        let (plan, model) = (plan_of(skeleton), model_in(skeleton));
        let mut ankles = bone_list(skeleton, "foot_bones", foot_bones, MAX_FEET)?;
        if ankles.is_empty() {
            ankles = plan.ankles(model.position);
        }
        let ground = plan.ground(&ankles, model.position).filter(|rig| rig.legs.len() <= MAX_FEET);
        let ground = ground.ok_or(
            "it cannot find 1 to 8 legs that hang from one bone. List the ankles in a FootGrounder's `foot_bones`.",
        )?;
        let stride = strides.then(|| plan.stride(&ground));
        let spine = stride.iter().flat_map(|stride| stride.spine.iter().copied());
        let posing = Posing::new(plan.skeleton(), ground.bones().chain(spine))?;
        let character = character_of(skeleton);
        let body = character.clone().try_cast().ok();
        Ok((Self { ground, stride, model, character, body }, posing))
    }

    /// Where the character is drawn.
    pub fn stand(&self, skeleton: &mut Skeleton3D, is_airborne: bool) -> Result<Stand, String> {
        let placed = Placement::of(drawn(skeleton).engine()).ok_or(report::BAD_TRANSFORM)?;
        let scale = placed.scale.y;
        Ok(Stand {
            skeleton: placed.pose,
            scale,
            model: placed.pose * Pose { position: self.model.position * scale, ..self.model },
            is_airborne: is_airborne || self.body.as_ref().is_some_and(|body| !body.is_on_floor()),
        })
    }
}

/// The body that a skeleton is in, or else its model. Rays pass through all that is under it.
pub fn character_of(skeleton: &Gd<Skeleton3D>) -> Gd<Node> {
    let mut above = std::iter::successors(skeleton.get_parent(), |node| node.get_parent());
    let body = above.find(|node| {
        node.clone().try_cast::<CharacterBody3D>().is_ok()
            || node.clone().try_cast::<RigidBody3D>().is_ok()
    });
    body.unwrap_or_else(|| model_of(skeleton).upcast())
}
