//! The modifier that reaches with the whole body: its properties, methods and signals.

mod effector;
mod frame;
mod slots;

#[cfg(feature = "editor-docs")]
pub use effector::EFFECTOR_FIELDS;

use super::body_rig::{self, WholeBodyRig};
use super::limits::{JointLimits, LimitSource};
use crate::bridge::direct::{DirectModifier, Outcome, Work};
use crate::bridge::entries;
use crate::bridge::monitors::Stage;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::bridge::turn::{StackSeat, Turn, begin_turn};
use crate::character::{NodeTracker, RigBinding, skeleton_of};
use effector::{EffectorSettings, EffectorSlot, PREFIX};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use skitter_motion::solve::whole::{EffectorFade, MAX_EFFECTORS, TrunkHistory};

/// Takes bones to targets with the whole body. It leans, twists, crouches and shifts its weight as far as a limb needs, with its feet still and its centre of mass over them.
///
/// It works on top of clips and gaits, so put it after the modifiers that place the legs. A leg with an effector leaves its gait meanwhile. Each effector has the properties that are listed here for [code]effectors/0[/code].
///
/// Each joint has a property [code]limits/BONE[/code], in radians, which starts out as the rig suggests. For a knee or an elbow it is the most that it bends, and for any other joint the most that it turns from the middle of its range. A clip may exceed it.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterFullBodyIK {
    /// The number of effectors, up to 16.
    #[export]
    #[var(get, set)]
    effector_count: PhantomVar<i64>,

    /// The `count` that have an index, and then those that were removed and still fade out.
    effectors: Vec<EffectorSlot>,
    /// How many have an index.
    count: usize,
    limits: JointLimits,
    trunk_history: TrunkHistory,
    binding: RigBinding<WholeBodyRig>,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterFullBodyIK {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let _timer = Stage::WholeBody.time();
        if self.binding.is_stale() {
            self.bind_bones();
        }
        if let Err(problem) = self.pose(&turn, delta as f32) {
            self.reporter.problem(&problem);
        }
        if is_editor() { self.reporter.discard() } else { flush!(self) }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::INTERNAL_PHYSICS_PROCESS && !self.base().is_active()
            || what == Node3DNotification::EXIT_TREE
        {
            self.return_legs();
        }
        if matches!(what, Node3DNotification::READY | Node3DNotification::EXIT_TREE) {
            let node = self.base().clone().upcast();
            self.binding.notify(what, node);
        }
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        let Some((index, field)) = entries::parse(&property, PREFIX) else {
            return self.limits.get(&property, || self.limit_source());
        };
        self.listed().get(index)?.settings.clone().read(&field)
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let outcome = match entries::parse(&property, PREFIX) {
            Some((index, field)) => {
                self.set_field(index, &field, &value).map_err(|why| format!("`{property}` {why}"))
            }
            None => match self.limits.set(&property, &value) {
                Some(Ok(())) => {
                    self.unbind();
                    Ok(())
                }
                Some(Err(problem)) => Err(problem),
                None => return false,
            },
        };
        if let Err(problem) = outcome {
            self.reporter.problem(&problem);
        }
        flush!(self);
        true
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        match entries::parse(&property, PREFIX) {
            Some((_, field)) => EffectorSettings::default().read(&field),
            None => JointLimits::default_of(&property, || self.limit_source()),
        }
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let mut list = Vec::new();
        let source = self.limit_source();
        let bones = source.skeleton.as_ref().map(|it| it.get_concatenated_bone_names().to_string());
        for (index, effector) in self.listed().iter().enumerate() {
            effector.settings.describe(index, bones.as_deref().unwrap_or_default(), &mut list);
        }
        self.limits.describe(source, &mut list);
        list
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "effector_count" {
            property.usage |= PropertyUsageFlags::ARRAY;
            property.class_name = "Effectors,effectors/".into();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let (_, bone_problems) =
            skeleton_of(&self.base()).map(|it| self.find_bones(&it)).unwrap_or_default();
        report::warnings(body_rig::configuration_problems(&self.base()).chain(bone_problems))
    }
}

#[godot_dyn]
impl DirectModifier for SkitterFullBodyIK {
    fn run_directly(&mut self, _turn: &Turn, _delta: f32) -> Outcome {
        Outcome::Idle
    }

    fn work(&self) -> Work {
        let is_idle =
            self.binding.skeleton().is_some() && self.effectors.iter().all(EffectorSlot::is_idle);
        if is_idle { Work::EveryFrame } else { Work::Engine }
    }
}

#[godot_api]
impl SkitterFullBodyIK {
    /// Emitted when a [method reach] has gone all the way. See [method is_reached].
    #[signal]
    fn reach_arrived(effector: i64);

    /// Emitted when a [method reach] has come back.
    #[signal]
    fn reach_finished(effector: i64);

    /// Emitted when the target of an effector at full weight comes to be out of reach.
    #[signal]
    fn target_missed(effector: i64);

    /// Adds an effector, which fades in, and returns its index, or -1 on failure. [param target] is a [Node3D], or a path from this node. One limb can have several effectors only on the same bone.
    #[func]
    fn add_effector(&mut self, bone_name: GString, target: Variant) -> i64 {
        let node = target.try_to::<Gd<Node3D>>().ok();
        let path = target.try_to_relaxed::<NodePath>().ok().filter(|_| !target.is_nil());
        if node.is_none() && path.is_none() {
            self.reporter.problem("`add_effector` was given a target that is no Node3D and no path, and did nothing. Pass one of those.");
            flush!(self);
            return -1;
        }
        let index = self.listed().iter().position(|it| it.is_vacant).unwrap_or(self.count);
        self.set_effector_count(self.count.max(index + 1) as i64);
        if index >= self.count {
            return -1;
        }
        let mut effector = EffectorSlot {
            needs_path: node.is_some(),
            target_node: node.map(|node| node.instance_id()),
            fade: EffectorFade::OUT,
            ..EffectorSlot::default()
        };
        effector.settings.bone = bone_name;
        effector.settings.target = path.unwrap_or_default();
        self.effectors[index] = effector;
        self.resolve_target_paths();
        index as i64
    }

    /// Removes an effector. Its limb finishes a [method reach] or fades out, with no more signals. The other effectors keep their indices, and [method add_effector] fills the gap. Removing a gap closes it.
    #[func]
    fn remove_effector(&mut self, effector: i64) {
        if let Some(index) = self.checked_index("remove_effector", effector) {
            self.vacate(index);
            self.list_changed();
        }
    }

    /// Has an effector go to its target, hold and come back, in these seconds. It is left disabled.
    #[func]
    fn reach(
        &mut self,
        effector: i64,
        #[opt(default = 0.4)] go_time: f32,
        #[opt(default = 0.2)] hold_time: f32,
        #[opt(default = 0.4)] return_time: f32,
    ) {
        let times = [go_time, hold_time, return_time];
        if !times.iter().all(|time| (0.0..=f32::MAX).contains(time)) {
            self.reporter.problem("`reach` was given a time that is negative or not finite, and did nothing. Pass 0 or more.");
            flush!(self);
        } else if let Some(index) = self.checked_index("reach", effector) {
            self.effectors[index].settings.enabled = false;
            self.effectors[index].fade.start(go_time, hold_time, return_time);
        }
    }

    /// Returns [code]true[/code] if the effector's bone was within 0.001 of a leg's length of its target when it was last solved, at full weight and influence.
    #[func]
    fn is_reached(&mut self, effector: i64) -> bool {
        let effector =
            self.checked_index("is_reached", effector).map(|index| &self.effectors[index]);
        effector.is_some_and(|it| it.is_at_full_weight && !it.is_missing)
            && self.base().is_active()
            && self.base().get_influence() >= 1.0
    }

    /// Returns [member effector_count].
    #[func]
    fn get_effector_count(&self) -> i64 {
        self.count as i64
    }

    /// Sets [member effector_count].
    #[func]
    fn set_effector_count(&mut self, count: i64) {
        match usize::try_from(count) {
            Ok(count @ 0..=MAX_EFFECTORS) => {
                self.resize(count);
                self.list_changed();
            }
            _ => self.reporter.problem_with("effector_count", || {
                format!("it cannot hold {count} effectors. Give it 0 to {MAX_EFFECTORS}.")
            }),
        }
        flush!(self);
    }
}

impl SkitterFullBodyIK {
    /// Sets one of an effector's properties. An error continues a sentence that starts with its name.
    fn set_field(&mut self, index: usize, name: &str, value: &Variant) -> Result<(), &'static str> {
        const NO_SUCH_PROPERTY: &str =
            "does not exist. Check the name, and set `effector_count` first.";
        let effector = self.effectors[..self.count].get_mut(index).ok_or(NO_SUCH_PROPERTY)?;
        let field = effector.settings.field(name).ok_or(NO_SUCH_PROPERTY)?;
        let before = field.read();
        if !field.write(value) {
            return Err(
                "was given a value of the wrong type, and is unchanged. See the class reference.",
            );
        }
        effector.is_vacant = false;
        match name {
            "enabled" => effector.fade.cancel(),
            _ if field.read() == before => {}
            "target" => {
                effector.target_blend.start();
                effector.target_tracker = NodeTracker::default();
                effector.target_node = None;
                effector.needs_path = false;
            }
            "bone" => self.unbind(),
            _ => {}
        }
        Ok(())
    }

    /// The index that a script has passed to `method`. One that is out of range is reported.
    fn checked_index(&mut self, method: &str, effector: i64) -> Option<usize> {
        let count = self.count;
        let index = usize::try_from(effector).ok().filter(|&index| index < count);
        if index.is_none() {
            self.reporter.problem_with(method, || format!("`{method}` was given effector {effector}, and there are {count}. Pass an index below `effector_count`."));
            flush!(self);
        }
        index
    }

    fn limit_source(&self) -> LimitSource {
        LimitSource { skeleton: skeleton_of(&self.base()), is_for_physics: false }
    }

    fn list_changed(&mut self) {
        self.unbind();
        if is_editor() {
            self.base_mut().notify_property_list_changed();
        }
    }

    /// Has the bones found again in the next frame.
    fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}
