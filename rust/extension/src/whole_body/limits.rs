//! The `limits/BONE` properties, which show the rig's own limits and keep those that were changed.

use crate::bridge::entries::{self, ANGLE};
use crate::bridge::shared_skeleton::rig_of;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use skitter_motion::rig::Articulation;
use skitter_motion::rig::articulation::Link;
use std::collections::BTreeMap;
use std::f32::consts::PI;

const PREFIX: &str = "limits/";
/// The largest limit that is applied, in radians. In a cone of half a turn, a limb could flip anywhere.
const MAX_LIMIT: f32 = 0.95 * PI;
/// The default that is shown for a bone that is no joint. No limit equals it, so the property is saved.
const NO_DEFAULT: f32 = -1.0;

/// The limits that the user has set on one modifier.
#[derive(Default)]
pub(super) struct JointLimits {
    /// Radians, by the name of the bone.
    overrides: BTreeMap<String, f32>,
}

/// Where a modifier's default limits come from.
pub(super) struct LimitSource {
    pub skeleton: Option<Gd<Skeleton3D>>,
    /// Whether the links for physics count, or those for posing.
    pub is_for_physics: bool,
}

struct DefaultLimit {
    bone: String,
    /// In radians.
    angle: f32,
}

impl LimitSource {
    /// The rig's own limit for each joint.
    fn defaults(&self) -> Vec<DefaultLimit> {
        let Some(rig) = self.skeleton.as_ref().map(rig_of) else { return Vec::new() };
        let Some(body) = rig.links(self.is_for_physics) else { return Vec::new() };
        // A ragdoll's first link hangs from nothing, so it has no joint.
        let first_joint = if self.is_for_physics { 1 } else { 0 };
        let limit_of = |link: &Link| DefaultLimit {
            bone: rig.skeleton.name(link.bone).into(),
            angle: link.joint.limit,
        };
        body.links.iter().skip(first_joint).map(limit_of).collect()
    }
}

/// The bone that a property names, if it is a limit.
fn bone_in(property: &StringName) -> Option<String> {
    property.to_string().strip_prefix(PREFIX).map(str::to_owned)
}

impl JointLimits {
    /// The value that a property reverts to. `source` is called only if it is a limit.
    pub fn default_of(
        property: &StringName,
        source: impl FnOnce() -> LimitSource,
    ) -> Option<Variant> {
        let bone = bone_in(property)?;
        let default = source().defaults().into_iter().find(|limit| limit.bone == bone)?;
        Some(default.angle.to_variant())
    }

    /// The value of a property, if it is a limit.
    pub fn get(
        &self,
        property: &StringName,
        source: impl FnOnce() -> LimitSource,
    ) -> Option<Variant> {
        match self.overrides.get(&bone_in(property)?) {
            Some(angle) => Some(angle.to_variant()),
            None => Self::default_of(property, source),
        }
    }

    /// Sets a property, or says why not. `None` if it is no limit.
    pub fn set(&mut self, property: &StringName, value: &Variant) -> Option<Result<(), String>> {
        let bone = bone_in(property)?;
        match value.try_to_relaxed::<f32>() {
            Ok(angle) if (0.0..=PI + 1e-3).contains(&angle) => {
                self.overrides.insert(bone, angle);
                Some(Ok(()))
            }
            _ => Some(Err(format!(
                "`{property}` was given no angle, and is unchanged. Give it 0 to π radians."
            ))),
        }
    }

    /// Lists a property for each joint, and for each other bone that has been given a limit.
    pub fn describe(&self, source: LimitSource, list: &mut Vec<PropertyInfo>) {
        let mut defaults = source.defaults();
        for bone in self.overrides.keys() {
            if defaults.iter().all(|limit| limit.bone != *bone) {
                defaults.push(DefaultLimit { bone: bone.clone(), angle: NO_DEFAULT });
            }
        }
        for DefaultLimit { bone, angle: default } in &defaults {
            let name = format!("{PREFIX}{bone}");
            let value = self.overrides.get(bone).unwrap_or(default).to_variant();
            let hint = PropertyHintInfo { hint: PropertyHint::RANGE, hint_string: ANGLE.into() };
            list.push(entries::describe(&name, (&value, &default.to_variant()), hint, true));
        }
    }

    /// Gives `body` the limits that have been set.
    pub fn apply(&self, skeleton: &Skeleton3D, body: &mut Articulation) {
        for (bone, &angle) in &self.overrides {
            if let Some(link) = link_named(skeleton, body, bone) {
                body.set_limit(link, angle.min(MAX_LIMIT));
            }
        }
    }

    /// A message for each limit on a bone that is no joint.
    pub fn problems(&self, skeleton: &Skeleton3D, body: &Articulation) -> Vec<String> {
        let unused =
            self.overrides.keys().filter(|bone| link_named(skeleton, body, bone).is_none());
        unused.map(|bone| format!("`{PREFIX}{bone}` is for a bone that is not one of its joints, so it does nothing. Set one of those that the inspector lists.")).collect()
    }
}

fn link_named(skeleton: &Skeleton3D, body: &Articulation, name: &str) -> Option<usize> {
    body.link_at(usize::try_from(skeleton.find_bone(name)).ok()?)
}
