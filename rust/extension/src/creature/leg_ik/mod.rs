//! The modifier that poses legs.

mod chain;
mod leg;
mod posing;
mod settings;
mod sketch;
mod sprawling;
mod survey;
mod upright;

#[cfg(feature = "editor-docs")]
pub use settings::LEG_FIELDS;

use crate::bridge::convert::ToGlam;
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::parent_of;
use crate::bridge::number::Number;
use crate::bridge::number::number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{NO_SKELETON, SkeletonWatch};
use crate::bridge::ticking::is_editor;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use leg::Leg;
use settings::LegSettings;
use skitter_motion::prefetch::prefetch;
use skitter_motion::rig::MAX_LEGS;

const SOFTNESS: f32 = 0.02;
const RETRY_FRAMES: u32 = 30;

/// Poses legs of 2 to 6 segments so that their tips reach targets, exactly and in one frame.
///
/// Each leg has the properties that are listed here for [code]legs/0[/code]. Segment lengths come from the rest pose, so a clip that moves or scales the leg's own bones shifts the tip.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SpiderLegIK3D {
    /// The last share of a leg's reach, over which it eases into being straight instead of snapping.
    #[export(range = (0.0, 0.3, 0.001))]
    #[var(set)]
    #[init(val = Number::new(SOFTNESS, 0.0..=0.5))]
    softness: Number,
    /// The time in which a leg goes all the way to a clip or back, once its own influence is changed.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.2, 0.0..=60.0))]
    fade_time: Number,
    /// The number of legs, up to 100.
    #[export]
    #[var(get, set)]
    leg_count: PhantomVar<i64>,

    settings: Vec<LegSettings>,
    /// One for each of `settings`, once bound. A leg that is set up wrongly is left alone.
    legs: Vec<Result<Leg, String>>,
    source: Option<posing::Source>,
    /// Whether any leg follows a `StepTargetRay`, and whether the last frame was interpolated.
    has_rays: bool,
    may_interpolate: bool,
    /// `None` until the legs are bound.
    watch: Option<SkeletonWatch>,
    /// The skeleton's global scale, squared, when the legs were last measured for a gait.
    measured_scale: f32,
    /// The `softness` in use.
    soft: f32,
    /// Frames until legs that could not be bound are tried again.
    retry_in: u32,
    /// How far each leg had faded, while they are not bound.
    fades: Vec<crate::bridge::bones::Fade>,
    /// Each leg's joints as it was last solved, in the editor only.
    solved: Vec<Vec<glam::Vec3>>,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SpiderLegIK3D {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let _timer = Stage::Legs.time();
        self.source.iter().for_each(posing::Source::prefetch);
        prefetch(self.legs.as_slice());
        if self.watch.as_mut().is_some_and(|watch| watch.take_change(self.retry_in > 0))
            || self.retry_in == 1
        {
            self.unbind();
        }
        self.retry_in = self.retry_in.saturating_sub(1);
        self.bind();
        self.pose_legs(delta as f32);
        if !is_editor() {
            flush!(self);
        } else if let Some(SkeletonWatch { skeleton, .. }) = &self.watch {
            self.reporter.discard();
            let joints = |leg: &Result<Leg, _>| {
                leg.as_ref().map(|leg| leg.joints(skeleton)).unwrap_or_default()
            };
            self.solved = self.legs.iter().map(joints).collect();
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::EXIT_TREE | Node3DNotification::POST_ENTER_TREE => self.unbind(),
            Node3DNotification::READY if !is_editor() && self.skeleton().is_none() => {
                self.reporter.problem(NO_SKELETON);
                flush!(self);
            }
            _ => {}
        }
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        let (leg, field) = settings::parse(&property)?;
        Some(self.settings.get(leg)?.clone().field(&field)?.read())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Some((leg, name)) = settings::parse(&property) else { return false };
        match self.settings.get_mut(leg).and_then(|leg| leg.field(&name)).map(|field| field.write(&value)) {
            Some(true) if name == "influence" => self.pass_influence(leg),
            Some(true) => self.settings_changed(name.ends_with("bone") || name == "upright" || name == "knee_target" || name == "tip_offset"),
            Some(false) => self.reporter.problem(&format!("`{property}` was given a value of the wrong type, and is unchanged. See the class reference.")),
            None => self.reporter.problem(&format!("there is no `{property}`. Check the name, and set `leg_count` first.")),
        }
        flush!(self);
        true
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        Some(LegSettings::default().field(&settings::parse(&property)?.1)?.read())
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let skeleton = self.skeleton();
        let bones = skeleton
            .as_ref()
            .map(|skeleton| GString::from(&skeleton.get_concatenated_bone_names()))
            .unwrap_or_default();
        let mut list = Vec::new();
        for (index, leg) in self.settings.iter().enumerate() {
            let found = skeleton.as_ref().and_then(|skeleton| {
                sprawling::Sprawling::find(skeleton, index, leg, glam::Vec3::Y, None).ok()
            });
            leg.describe(index, found.map_or(0, |found| found.bones.len() - 1), &bones, &mut list);
        }
        list
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "leg_count" {
            property.usage |= PropertyUsageFlags::ARRAY;
            property.class_name = "Legs,legs/".into();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let Some(skeleton) = self.skeleton().filter(|skeleton| skeleton.is_inside_tree()) else {
            return PackedStringArray::new();
        };
        report::warnings(self.bind_all(&skeleton).into_iter().filter_map(Result::err))
    }
}

#[godot_api]
impl SpiderLegIK3D {
    /// Adds a leg and returns its index, or -1 if there are 100 already. [param target] is relative to this node.
    #[func]
    fn add_leg(&mut self, root_bone: GString, tip_bone: GString, target: NodePath) -> i64 {
        let index = self.settings.len();
        self.set_leg_count(index as i64 + 1);
        let Some(leg) = self.settings.get_mut(index) else { return -1 };
        *leg = LegSettings { root_bone, tip_bone, target, ..LegSettings::default() };
        self.settings_changed(true);
        index as i64
    }

    /// Removes a leg. Later legs move up.
    #[func]
    fn remove_leg(&mut self, leg: i64) {
        if let Some(index) = self.index("remove_leg", leg) {
            self.settings.remove(index);
            self.settings_changed(true);
            self.fades.clear();
        }
    }

    /// Returns [code]true[/code] if the leg's tip was within 0.001 of a leg length of its target when it was last solved, at full influence. It is [code]false[/code] while a clip moves or scales the leg's own bones.
    #[func]
    fn is_reached(&mut self, leg: i64) -> bool {
        let leg =
            self.index("is_reached", leg).and_then(|index| self.legs.get(index)?.as_ref().ok());
        let is_whole = self.base().is_active() && self.base().get_influence() >= 1.0;
        leg.zip(self.watch.as_ref()).is_some_and(|(leg, watch)| {
            is_whole && leg.reached && leg.is_at_rest_length(&watch.skeleton)
        })
    }

    /// Returns [member leg_count].
    #[func]
    fn get_leg_count(&self) -> i64 {
        self.settings.len() as i64
    }

    /// Sets [member leg_count].
    #[func]
    fn set_leg_count(&mut self, count: i64) {
        match usize::try_from(count) {
            Ok(count @ 0..=MAX_LEGS) => {
                self.settings.resize_with(count, LegSettings::default);
                self.settings_changed(true);
            }
            _ => self.reporter.problem_with("leg_count", || {
                format!("it cannot hold {count} legs. Give it 0 to {MAX_LEGS}.")
            }),
        }
        flush!(self);
    }

    /// Sets [member softness].
    #[func]
    fn set_softness(&mut self, softness: f32) {
        self.softness.given = softness;
        self.settings_changed(false);
    }
}

impl SpiderLegIK3D {
    /// Finds bones and targets if that has not been done, and tells each foot about its leg.
    pub(super) fn bind(&mut self) {
        if self.watch.is_some() {
            return;
        }
        let Some(skeleton) = self.skeleton() else { return };
        self.legs = self.bind_all(&skeleton);
        self.soft = number!(self.softness);
        let placed = skeleton.is_inside_tree().then(|| skeleton.get_global_transform().glam());
        self.measured_scale = placed.unwrap_or_default().x_axis.length_squared();
        (0..self.legs.len()).for_each(|leg| self.pass_influence(leg));
        for (leg, fade) in self.legs.iter_mut().zip(std::mem::take(&mut self.fades)) {
            leg.iter_mut().for_each(|leg| leg.fade = fade);
        }
        for leg in self.legs.iter().flatten() {
            if let Some(foot) = &leg.foot {
                let mut foot = foot.lock();
                foot.limb = Some(leg.limb(&skeleton, self.soft));
                foot.touch();
            }
        }
        self.has_rays = self.legs.iter().flatten().any(|leg| leg.foot.is_some());
        self.retry_in = if self.legs.iter().any(Result::is_err) { RETRY_FRAMES } else { 0 };
        self.watch = Some(SkeletonWatch::new(skeleton));
    }

    /// A leg's influence is animated, so a change to it does not have the legs bound again.
    fn pass_influence(&mut self, index: usize) {
        let influence = self.reporter.number(
            &format!("legs/{index}/influence"),
            self.settings[index].influence,
            0.0..=1.0,
            1.0,
        );
        if let Some(Ok(leg)) = self.legs.get_mut(index) {
            leg.influence = influence;
        }
    }

    /// What follows `legs/N/` in the names of a leg's properties.
    pub(crate) fn leg_fields() -> Vec<String> {
        let mut list = Vec::new();
        LegSettings::default().describe(0, 0, &GString::new(), &mut list);
        list.iter()
            .filter_map(|property| Some(settings::parse(&property.property_name)?.1))
            .collect()
    }

    /// The bones that the legs hang from.
    pub(super) fn hip_parents(&mut self) -> Vec<i32> {
        self.bind();
        self.legs.iter().flatten().map(|leg| leg.parent).collect()
    }

    fn bind_all(&self, skeleton: &Gd<Skeleton3D>) -> Vec<Result<Leg, String>> {
        self.settings
            .iter()
            .enumerate()
            .map(|(index, leg)| Leg::bind(&self.base(), skeleton, index, leg))
            .collect()
    }

    fn unbind(&mut self) {
        (self.watch, self.source) = (None, None);
        for leg in self.legs.drain(..) {
            self.fades.push(leg.as_ref().map(|leg| leg.fade).unwrap_or_default());
            if let Some(foot) = leg.ok().and_then(|leg| leg.foot) {
                let mut foot = foot.lock();
                foot.limb = None;
                foot.touch();
            }
        }
    }

    fn settings_changed(&mut self, changes_list: bool) {
        self.unbind();
        if is_editor() {
            let mut base = self.base_mut();
            base.update_configuration_warnings();
            if changes_list {
                base.notify_property_list_changed();
            }
        }
    }

    fn index(&mut self, method: &str, leg: i64) -> Option<usize> {
        let count = self.settings.len();
        let index = usize::try_from(leg).ok().filter(|&index| index < count);
        if index.is_none() {
            self.reporter.problem_with(method, || format!("`{method}` was given leg {leg}, and there are {count}. Pass an index below `leg_count`."));
            flush!(self);
        }
        index
    }

    fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        parent_of(&self.base())
    }
}
