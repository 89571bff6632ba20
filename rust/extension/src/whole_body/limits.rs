//! The `limits/BONE` properties, which show the rig's own limits and keep those that were changed.

use crate::bridge::entries::{self, ANGLE};
use crate::character::plan_of;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use skitter_motion::rig::Articulation;
use std::collections::BTreeMap;
use std::f32::consts::PI;

const PREFIX: &str = "limits/";
/// A cone of half a turn would have no side on which a limb could not flip.
const WIDEST: f32 = 0.95 * PI;

/// Radians, by the name of the bone.
#[derive(Default)]
pub(super) struct Limits(BTreeMap<String, f32>);

/// The skeleton, and whether it is the links for physics that count.
pub(super) type Source = (Option<Gd<Skeleton3D>>, bool);

fn bone_in(property: &StringName) -> Option<String> {
    property.to_string().strip_prefix(PREFIX).map(str::to_owned)
}

fn usual((skeleton, is_for_physics): Source) -> Vec<(String, f32)> {
    let Some(plan) = skeleton.as_ref().map(plan_of) else { return Vec::new() };
    let links =
        plan.articulation(is_for_physics).iter().flat_map(|body| &body.links).collect::<Vec<_>>();
    let links = links.into_iter().skip(usize::from(is_for_physics));
    links.map(|link| (plan.skeleton().name(link.bone).into(), link.joint.limit)).collect()
}

impl Limits {
    pub fn default_of(property: &StringName, source: impl FnOnce() -> Source) -> Option<Variant> {
        let bone = bone_in(property)?;
        usual(source()).into_iter().find(|it| it.0 == bone).map(|it| it.1.to_variant())
    }

    pub fn get(&self, property: &StringName, source: impl FnOnce() -> Source) -> Option<Variant> {
        let own = self.0.get(&bone_in(property)?).map(f32::to_variant);
        own.or_else(|| Self::default_of(property, source))
    }

    /// `None` if it is no limit.
    pub fn set(&mut self, property: &StringName, value: &Variant) -> Option<Result<(), String>> {
        let bone = bone_in(property)?;
        let angle = value.try_to_relaxed::<f32>().ok().filter(|it| (0.0..=PI + 1e-3).contains(it));
        Some(angle.map(|angle| _ = self.0.insert(bone, angle)).ok_or_else(|| {
            format!("`{property}` was given no angle, and is unchanged. Give it 0 to π radians.")
        }))
    }

    pub fn describe(&self, source: Source, list: &mut Vec<PropertyInfo>) {
        let usual = usual(source);
        let strays = self.0.keys().filter(|&bone| usual.iter().all(|it| it.0 != *bone));
        let strays: Vec<_> = strays.map(|bone| (bone.clone(), -1.0)).collect();
        for (bone, default) in usual.iter().chain(&strays) {
            let values = [self.0.get(bone).unwrap_or(default), default].map(f32::to_variant);
            let hint = PropertyHintInfo { hint: PropertyHint::RANGE, hint_string: ANGLE.into() };
            list.push(entries::describe(
                &format!("{PREFIX}{bone}"),
                (&values[0], &values[1]),
                hint,
                true,
            ));
        }
    }

    pub fn apply(&self, skeleton: &Skeleton3D, body: &mut Articulation) {
        for (bone, &angle) in &self.0 {
            if let Some(link) = link_named(skeleton, body, bone) {
                body.set_limit(link, angle.min(WIDEST));
            }
        }
    }

    pub fn problems(&self, skeleton: &Skeleton3D, body: &Articulation) -> Vec<String> {
        let strays = self.0.keys().filter(|bone| link_named(skeleton, body, bone).is_none());
        strays.map(|bone| format!("`{PREFIX}{bone}` is for a bone that is not one of its joints, so it does nothing. Set one of those that the inspector lists.")).collect()
    }
}

fn link_named(skeleton: &Skeleton3D, body: &Articulation, name: &str) -> Option<usize> {
    body.link_at(usize::try_from(skeleton.find_bone(name)).ok()?)
}
