//! The modifier that poses legs.

mod bones;
mod leg;
mod settings;
mod sketch;
mod survey;

use super::links::Moment;
use crate::convert::{ToGlam, invert};
use crate::node_ref::parent_of;
use crate::prefetch::prefetch;
use crate::report::{self, Reporter, flush};
use crate::skeleton::{NO_SKELETON, SkeletonWatch};
use glam::Affine3A;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use leg::{Leg, Skipped};
use settings::LegSettings;

const MAX_LEGS: usize = 64;
const SOFTNESS: f32 = 0.02;

/// Poses legs of 2 to 6 segments so that their tips reach targets, exactly and in one frame.
///
/// Each leg has the properties that are listed here for [code]legs/0[/code]. Segment lengths come from the rest pose, so a clip that moves or scales the leg's own bones shifts the tip.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SpiderLegIK3D {
    /// The last share of a leg's reach, over which it eases into being straight instead of snapping.
    #[export(range = (0.0, 0.3, 0.001))]
    #[var(set)]
    #[init(val = SOFTNESS)]
    softness: f32,
    /// The number of legs, up to 64.
    #[export]
    #[var(get, set)]
    leg_count: PhantomVar<i64>,

    settings: Vec<LegSettings>,
    /// One for each of `settings`, once bound. A leg that is set up wrongly is left alone.
    legs: Vec<Result<Leg, String>>,
    /// `None` until the legs are bound.
    watch: Option<SkeletonWatch>,
    /// The skeleton's global scale, squared, when the legs were last measured for a gait.
    measured_scale: f32,
    /// The `softness` in use.
    soft: f32,
    /// Frames until legs that could not be bound are tried again.
    retry_in: u32,
    /// Each leg's joints as it was last solved, in the editor only.
    solved: Vec<Vec<glam::Vec3>>,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SpiderLegIK3D {
    fn process_modification_with_delta(&mut self, _delta: f64) {
        prefetch(self.legs.as_slice());
        if self.watch.as_mut().is_some_and(SkeletonWatch::take_change) || self.retry_in == 1 {
            self.unbind();
        }
        self.retry_in = self.retry_in.saturating_sub(1);
        self.bind();
        self.pose_legs();
        if !Engine::singleton().is_editor_hint() {
            flush!(self);
        } else if let Some(SkeletonWatch { skeleton, .. }) = &self.watch {
            self.reporter.discard();
            let joints = |leg: &Result<Leg, _>| {
                leg.as_ref().map(|leg| leg.bones.joints(skeleton)).unwrap_or_default()
            };
            self.solved = self.legs.iter().map(joints).collect();
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::EXIT_TREE | Node3DNotification::POST_ENTER_TREE => self.unbind(),
            Node3DNotification::READY
                if !Engine::singleton().is_editor_hint() && self.skeleton().is_none() =>
            {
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
            Some(true) => self.settings_changed(name.ends_with("bone") || name == "knee_target" || name == "tip_offset"),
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
                bones::LegBones::find(skeleton, index, leg, glam::Vec3::Y, None).ok()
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
    /// Adds a leg and returns its index, or -1 if there are 64 already. [param target] is relative to this node.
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
        }
    }

    /// Returns [code]true[/code] if the leg's tip was within 0.001 of a leg length of its target when it was last solved.
    #[func]
    fn is_reached(&mut self, leg: i64) -> bool {
        self.index("is_reached", leg)
            .and_then(|index| self.legs.get(index)?.as_ref().ok())
            .is_some_and(|leg| leg.reached)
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
        self.softness = softness;
        self.settings_changed(false);
    }
}

impl SpiderLegIK3D {
    /// Finds bones and targets if that has not been done, and tells each foot about its leg.
    pub(super) fn bind(&mut self) {
        if self.watch.is_some() {
            return;
        }
        let Some(skeleton) = self.skeleton().filter(|skeleton| skeleton.is_inside_tree()) else {
            return;
        };
        self.legs = self.bind_all(&skeleton);
        self.soft = self.reporter.number("softness", self.softness, 0.0..=0.5, SOFTNESS);
        self.measured_scale = skeleton.get_global_transform().glam().x_axis.length_squared();
        for leg in self.legs.iter().flatten() {
            if let Some(foot) = &leg.foot {
                let limb = Some(leg.bones.limb(&skeleton, self.soft));
                let mut foot = foot.lock();
                (foot.limb, foot.changed) = (limb, true);
                foot.normals = leg.bones.sole.as_ref().map(|_| foot.normals.unwrap_or_default());
            }
        }
        self.retry_in = if self.legs.iter().any(Result::is_err) { 30 } else { 0 };
        self.watch = Some(SkeletonWatch::new(skeleton));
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
        self.legs.iter().flatten().map(|leg| leg.bones.parent).collect()
    }

    fn bind_all(&self, skeleton: &Gd<Skeleton3D>) -> Vec<Result<Leg, String>> {
        self.settings
            .iter()
            .enumerate()
            .map(|(index, leg)| Leg::bind(&self.base(), skeleton, index, leg))
            .collect()
    }

    fn unbind(&mut self) {
        self.watch = None;
        for foot in self.legs.drain(..).flatten().filter_map(|leg| leg.foot) {
            let mut foot = foot.lock();
            (foot.limb, foot.changed) = (None, true);
        }
    }

    fn pose_legs(&mut self) {
        let Some(SkeletonWatch { skeleton, .. }) = &mut self.watch else { return };
        self.legs.iter().flatten().flat_map(|leg| &leg.foot).for_each(|foot| prefetch(&**foot));
        let moment = Moment::of(skeleton);
        let drawn = if moment.is_some() {
            skeleton.get_global_transform_interpolated()
        } else {
            skeleton.get_global_transform()
        }
        .glam();
        let mut is_stale = (drawn.x_axis.length_squared() - self.measured_scale).abs()
            > 0.004 * self.measured_scale;
        let mut space: Option<(i32, Option<Affine3A>)> = None;
        for (index, leg) in self.legs.iter_mut().enumerate() {
            let leg = match leg {
                Ok(leg) => leg,
                Err(problem) => {
                    self.reporter.problem(problem);
                    continue;
                }
            };
            leg.reached = false;
            let posed = leg.target(moment).and_then(|target| {
                // Legs mostly hang from one bone, which is then read once.
                let parent = leg.bones.parent;
                let (_, into_parent) =
                    *space.insert(space.filter(|space| space.0 == parent).unwrap_or_else(|| {
                        (
                            parent,
                            invert(&if parent < 0 {
                                drawn
                            } else {
                                drawn * skeleton.get_bone_global_pose(parent).glam()
                            }),
                        )
                    }));
                let Some(into_parent) = into_parent else {
                    self.reporter.problem(report::BAD_TRANSFORM);
                    return Ok(());
                };
                leg.reach(target, &into_parent, self.soft, moment, skeleton)
            });
            match posed {
                Ok(()) | Err(Skipped::Asleep) => {}
                Err(Skipped::Lost) => is_stale = true,
                Err(Skipped::NotFinite) => self.reporter.problem(&format!("leg {index}'s target is not at a finite position, so the leg is left alone. Give it a finite one.")),
            }
        }
        if is_stale {
            self.unbind();
            self.bind();
        }
    }

    fn settings_changed(&mut self, changes_list: bool) {
        self.unbind();
        if Engine::singleton().is_editor_hint() {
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
