//! The modifier that poses legs.

mod binding;
mod description;
mod leg;
mod posing;
mod removal;
mod scene_legs;
mod settings;
mod sketch;
mod source;

#[cfg(feature = "editor-docs")]
pub use settings::LEG_FIELDS;

use crate::bridge::bones::present_pose;
use crate::bridge::direct::{self, DirectModifier, Outcome, Work};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::{children_of, instance_footprint, parent_of};
use crate::bridge::number::Number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::shared_skeleton::{OverrideSlot, SharedSkeleton, SkeletonWatch};
use crate::bridge::skeleton::NO_SKELETON;
use crate::bridge::ticking::is_editor;
use crate::bridge::turn::{StackSeat, Turn, begin_turn};
use description::describe;
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use leg::BoundLeg;
use settings::{LegSettings, RemovedLeg};
use skitter_motion::base::prefetch::{footprint_of, prefetch};
use skitter_motion::pose::Fade;
use skitter_motion::rig::{MAX_LEGS, Rig};
use skitter_motion::solve::leg::LegLimits;
use source::FootSource;
use std::sync::Arc;

/// What to say about a modifier of the body for which [`is_after_legs`] holds.
pub(super) const AFTER_LEGS: &str =
    "it comes after a SpiderLegIK3D, so it drags the feet with it. Move it above that node.";

/// Poses legs of 2 to 6 segments so that their tips reach targets, exactly and in one frame.
///
/// Each leg has the properties that are listed here for [code]legs/0[/code]. Segment lengths come from the rest pose, so a clip that moves or scales the leg's own bones shifts the tip.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SpiderLegIK3D {
    /// The last share of a leg's reach, over which it eases into being straight instead of snapping.
    #[export(range = (0.0, 0.3, 0.001))]
    #[var(set)]
    #[init(val = Number::new(LegLimits::default().softness, 0.0..=0.5))]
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
    legs: Vec<Result<BoundLeg, String>>,
    source: Option<FootSource>,
    /// In the order of their removal.
    removed: Vec<RemovedLeg>,
    /// Whether any leg follows a `StepTargetRay`.
    has_rays: bool,
    /// Whether the last frame was drawn between two physics ticks.
    was_interpolated: bool,
    /// `None` until the legs are bound.
    bound: Option<(SkeletonWatch, Arc<Rig>)>,
    overrides: Option<OverrideSlot>,
    seat: StackSeat,
    /// The skeleton's global scale, squared, when the legs were last measured for a gait.
    measured_scale: f32,

    /// Frames until legs that could not be bound are tried again.
    retry_in: u32,
    /// How far each leg had faded, while they are not bound.
    fades: Vec<Fade>,
    /// Each leg's joints as it was last solved, in the editor only.
    solved_joints: Vec<Vec<Vec3>>,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SpiderLegIK3D {
    fn process_modification_with_delta(&mut self, delta: f64) {
        self.prefetch();
        let Some(turn) = begin_turn!(self) else { return };
        direct::offer(&turn);
        self.run(&turn, delta as f32);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::EXIT_TREE | Node3DNotification::POST_ENTER_TREE => {
                self.unbind_legs()
            }
            Node3DNotification::UNPARENTED => {
                self.unbind_legs();
                self.overrides = None;
            }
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
        self.set_leg_field(&property, leg, &name, &value);
        flush!(self);
        true
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        let (_, field) = settings::parse(&property)?;
        Some(LegSettings::default().field(&field)?.read())
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let skeleton = self.skeleton();
        let bones = skeleton
            .as_ref()
            .map(|skeleton| GString::from(&skeleton.get_concatenated_bone_names()))
            .unwrap_or_default();
        let mut list = Vec::new();
        for (index, leg) in self.settings.iter().enumerate() {
            let chain = skeleton.as_ref().and_then(|skeleton| describe(skeleton, index, leg).ok());
            leg.list_properties(
                index,
                chain.map_or(0, |chain| chain.joint_count),
                &bones,
                &mut list,
            );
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
        let rig = SharedSkeleton::of(&skeleton).rig().overridden(&self.find_overrides(&skeleton));
        report::warnings(self.make_legs(&skeleton, &rig).into_iter().filter_map(Result::err))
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

    /// Removes a leg. Later legs move up. In a game, a walker loses the leg as to [method SkitterReaction.sever]: it vanishes, and the body sags and slows. A [SkitterReaction] is added for that if there is none. [method add_leg] gives the leg back.
    #[func]
    fn remove_leg(&mut self, leg: i64) {
        if let Some(index) = self.checked_index("remove_leg", leg) {
            self.record_removal(index);
            self.settings.remove(index);
            self.settings_changed(true);
            self.fades.clear();
        }
    }

    /// Returns [code]true[/code] if the leg's tip was within 0.001 of a leg length of its target when it was last solved, at full influence. It is [code]false[/code] while a clip moves or scales the leg's own bones.
    #[func]
    fn is_reached(&mut self, leg: i64) -> bool {
        let Some(index) = self.checked_index("is_reached", leg) else { return false };
        let Some(Ok(leg)) = self.legs.get(index) else { return false };
        let Some((watch, rig)) = &self.bound else { return false };
        let has_full_influence = self.base().is_active() && self.base().get_influence() >= 1.0;
        let has_all_bones = watch.skeleton.get_bone_count() as usize >= rig.skeleton.len();
        has_full_influence
            && leg.reached
            && has_all_bones
            && leg.solver.is_at_rest_length(&present_pose(&watch.skeleton, &rig.skeleton))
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

#[godot_dyn]
impl DirectModifier for SpiderLegIK3D {
    fn run_directly(&mut self, turn: &Turn, delta: f32) -> Outcome {
        self.run(turn, delta);
        match &self.source {
            Some(source) if self.work() == Work::Gait => source.state.lock().outcome(),
            _ => Outcome::Posed,
        }
    }

    fn work(&self) -> Work {
        let follows_only_feet = self.source.as_ref().is_some_and(|source| source.has_all_feet)
            && self.legs.iter().flatten().all(|leg| leg.knee_target.is_none());
        if follows_only_feet { Work::Gait } else { Work::EveryFrame }
    }

    fn footprint(&self) -> Vec<(usize, usize)> {
        let mut footprint = vec![instance_footprint(self), footprint_of(self.legs.as_slice())];
        footprint.extend(self.source.iter().flat_map(FootSource::footprint));
        footprint
    }
}

impl SpiderLegIK3D {
    /// Starts loading what a frame reads into the cache.
    #[inline]
    fn prefetch(&self) {
        if let Some(source) = &self.source {
            source.prefetch();
        }
        prefetch(self.legs.as_slice());
    }

    /// One frame.
    #[inline]
    fn run(&mut self, turn: &Turn, delta: f32) {
        let _timer = Stage::Legs.time();
        let is_waiting = self.retry_in > 0;
        let has_changed =
            self.bound.as_mut().is_some_and(|(watch, _)| watch.take_change(is_waiting));
        if has_changed || self.retry_in == 1 {
            self.unbind_legs();
        }
        self.retry_in = self.retry_in.saturating_sub(1);
        self.bind_legs();
        let is_stale = self.pose_legs(turn, delta);
        if is_stale {
            self.unbind_legs();
            self.bind_legs();
        }
        if is_editor() { self.reporter.discard() } else { flush!(self) }
    }

    /// What follows `legs/N/` in the names of a leg's properties.
    pub(crate) fn leg_fields() -> Vec<String> {
        let mut list = Vec::new();
        LegSettings::default().list_properties(0, 0, &GString::new(), &mut list);
        let parsed = list.iter().filter_map(|property| settings::parse(&property.property_name));
        parsed.map(|(_, field)| field).collect()
    }

    /// Sets the field of a leg that `property` names, or reports why not.
    fn set_leg_field(&mut self, property: &StringName, leg: usize, name: &str, value: &Variant) {
        let Some(field) = self.settings.get_mut(leg).and_then(|leg| leg.field(name)) else {
            self.reporter.problem(&format!(
                "there is no `{property}`. Check the name, and set `leg_count` first."
            ));
            return;
        };
        if !field.write(value) {
            self.reporter.problem(&format!("`{property}` was given a value of the wrong type, and is unchanged. See the class reference."));
        } else if name == "influence" {
            self.update_influence(leg);
        } else {
            self.settings_changed(settings::affects_property_list(name));
        }
    }

    /// Has the legs bound again. `changes_list` says whether the inspector is to show other properties.
    fn settings_changed(&mut self, changes_list: bool) {
        self.unbind_legs();
        self.regain_legs();
        if is_editor() {
            let mut base = self.base_mut();
            base.update_configuration_warnings();
            if changes_list {
                base.notify_property_list_changed();
            }
        }
    }

    /// The index of the leg that a script has given to `method`. If there is none, that is logged.
    fn checked_index(&mut self, method: &str, leg: i64) -> Option<usize> {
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

/// Whether `modifier` comes after a leg solver among the children of `skeleton`.
pub(super) fn is_after_legs(modifier: &Node, skeleton: &Gd<Skeleton3D>) -> bool {
    let solvers = children_of::<SpiderLegIK3D>(skeleton);
    solvers.iter().any(|solver| solver.get_index() < modifier.get_index())
}
