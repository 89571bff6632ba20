//! The modifier that puts a hand or a foot on a target.

use super::binding::{Binding, skeleton_of};
use super::marker::Marker;
use super::order;
use super::plan_of;
use super::posing::{BAD_BONE, Posing};
use crate::bridge::checks;
use crate::bridge::convert::ToGlam;
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::number::Number;
use crate::bridge::number::number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{find_bone, offer_bones, optional_bone};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::Bones;
use skitter_motion::ik::{Limb, LimbGoal, PoleFollower};
use skitter_motion::solve::Switch;
use skitter_motion::solve::leg::REACHED;

const SOFTNESS: f32 = 0.02;
const MOST_TRIES: usize = 12;

/// Bends an arm or a leg so that its tip reaches a target, keeping as much of the clip's pose as it can.
///
/// A target that hangs under a [BoneAttachment3D] of the same skeleton, such as a rifle's foregrip, is taken from the present pose, so it does not lag.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct TwoBoneIK {
    /// The hand or the foot.
    #[export]
    #[var(set)]
    tip_bone: GString,
    /// The forearm or the shin. If empty, it is the nearest bone above the tip that is not a twist or helper bone.
    #[export]
    #[var(set)]
    middle_bone: GString,
    /// The upper arm or the thigh. If empty, it is found from the middle bone in the same way.
    #[export]
    #[var(set)]
    root_bone: GString,
    /// The node to reach. While this is empty, the limb is left to the clip.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    target: NodePath,
    /// If [code]true[/code], the tip bone also takes the target's rotation.
    #[export]
    match_rotation: bool,
    /// A node for the elbow or knee to point toward. The limb rolls toward it at up to 460°/s, so it never flips. Without one, the clip's bend is kept.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    pole: NodePath,
    /// The last share of the limb's reach, over which it eases into being straight instead of snapping.
    #[export(range = (0.0, 0.3, 0.001))]
    #[init(val = Number::new(SOFTNESS, 0.0..=0.5))]
    softness: Number,
    /// The time that the limb takes to go to a new [member target], and back to the clip when that is cleared.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.0, 0.0..=60.0))]
    fade_time: Number,

    switch: Switch,
    reached: bool,
    /// The joints as they were posed, and the pole, in the editor only.
    solved: Option<([Vec3; 3], Option<Vec3>)>,
    binding: Binding<Limb>,
    found_target: Marker,
    found_pole: Marker,
    follower: PoleFollower,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for TwoBoneIK {
    fn process_modification_with_delta(&mut self, delta: f64) {
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let _timer = Stage::Aim.time();
        if self.binding.is_stale() {
            (self.found_target, self.found_pole) = Default::default();
            self.binding = Binding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            self.misplacements().iter().for_each(|problem| self.reporter.problem(problem));
        }
        self.reached = self
            .pose(delta as f32)
            .inspect_err(|problem| self.reporter.problem(problem))
            .unwrap_or(false);
        if !is_editor() {
            flush!(self);
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(what, Node3DNotification::READY | Node3DNotification::EXIT_TREE) {
            let node = self.base().clone().upcast();
            self.binding.notify(what, node);
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        offer_bones(property, &["tip_bone", "middle_bone", "root_bone"], skeleton_of(&self.base()));
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let unbound = skeleton_of(&self.base()).and_then(|skeleton| self.find_rig(&skeleton).err());
        report::warnings(unbound.into_iter().chain(self.misplacements()))
    }
}

#[godot_api]
impl TwoBoneIK {
    /// Returns [code]true[/code] if the tip was within 0.001 of the limb's length of its target when it was last solved, at full influence.
    #[func]
    fn is_reached(&self) -> bool {
        self.reached
            && self.switch.is_settled()
            && self.base().is_active()
            && self.base().get_influence() >= 1.0
    }

    /// Sets [member tip_bone].
    #[func]
    fn set_tip_bone(&mut self, bone: GString) {
        self.tip_bone = bone;
        self.unbind();
    }

    /// Sets [member middle_bone].
    #[func]
    fn set_middle_bone(&mut self, bone: GString) {
        self.middle_bone = bone;
        self.unbind();
    }

    /// Sets [member root_bone].
    #[func]
    fn set_root_bone(&mut self, bone: GString) {
        self.root_bone = bone;
        self.unbind();
    }

    /// Sets [member target].
    #[func]
    fn set_target(&mut self, target: NodePath) {
        if self.target != target {
            self.switch.start();
        }
        (self.target, self.found_target) = (target, Marker::default());
    }

    /// Sets [member pole].
    #[func]
    fn set_pole(&mut self, pole: NodePath) {
        (self.pole, self.found_pole) = (pole, Marker::default());
        self.follower = PoleFollower::default();
    }
}

impl TwoBoneIK {
    /// Returns whether the target was reached.
    fn pose(&mut self, delta: f32) -> Result<bool, String> {
        let (softness, modifier) = (number!(self.softness), self.base().clone());
        let fade_time = if is_editor() { 0.0 } else { number!(self.fade_time) };
        let mut bound = self.binding.bound()?;
        let (skeleton, limb) = (&*bound.skeleton, bound.rig);
        let target = self.found_target.pose(&modifier, "target", &self.target, skeleton)?;
        let Some((target, weight)) = self.switch.follow(target, fade_time, delta) else {
            return Ok(false);
        };
        if self.found_target.moves_with(limb.joints[0], skeleton) {
            return Err("`target` hangs from the very limb that should reach it. Attach it to another bone.".into());
        }
        let pole = self
            .found_pole
            .pose(&modifier, "pole", &self.pole, skeleton)
            .inspect_err(|problem| self.reporter.problem(problem));
        let mut goal = LimbGoal::new(target.position);
        (goal.rotation, goal.softness) = (self.match_rotation.then_some(target.rotation), softness);
        goal.weight = weight;
        let root = skeleton.get_bone_global_pose(limb.joints[0] as i32).origin.glam();
        goal.pole = pole
            .ok()
            .flatten()
            .map(|pole| self.follower.follow(root, goal.target, pole.position, delta));
        let mut joints = [Vec3::ZERO; 3];
        // Under an uneven scale a turn changes a segment's length, so the tip may need several tries.
        for _ in 0..MOST_TRIES {
            let (is_in_reach, planned) = bound
                .run(|bones| (limb.reach(&goal, bones), bones.pose(limb.joints[2]).position))?;
            let is_in_reach = is_in_reach.ok_or(BAD_BONE)?;
            joints = limb
                .joints
                .map(|joint| bound.skeleton.get_bone_global_pose(joint as i32).origin.glam());
            if weight < 1.0
                || joints[2].distance(planned)
                    < 0.1
                        * REACHED
                        * (joints[0].distance(joints[1]) + joints[1].distance(joints[2]))
            {
                self.solved = is_editor().then_some((joints, goal.pole));
                return Ok(is_in_reach);
            }
        }
        self.solved = is_editor().then_some((joints, goal.pole));
        Ok(joints[2].distance(goal.target)
            < REACHED * (joints[0].distance(joints[1]) + joints[1].distance(joints[2])))
    }

    fn find_rig(&self, skeleton: &Gd<Skeleton3D>) -> Result<(Limb, Posing), String> {
        let plan = plan_of(skeleton);
        let above = |below: usize, property: &str, name: &GString| {
            let found =
                optional_bone(skeleton, property, name)?.or_else(|| plan.joint_above(below));
            let found = found.filter(|&bone| bone != below && plan.skeleton().carries(bone, below));
            found.ok_or_else(|| {
                format!(
                    "there is no `{property}` above \"{}\". Choose three bones of one limb.",
                    skeleton.get_bone_name(below as i32)
                )
            })
        };
        let tip = find_bone(skeleton, "tip_bone", &self.tip_bone)? as usize;
        let middle = above(tip, "middle_bone", &self.middle_bone)?;
        let limb = plan.limb([above(middle, "root_bone", &self.root_bone)?, middle, tip]);
        Ok((limb, Posing::new(plan.skeleton(), limb.joints)?))
    }

    /// What is wrong with where it is in the scene.
    fn misplacements(&self) -> Vec<String> {
        let Some(skeleton) = skeleton_of(&self.base()) else { return Vec::new() };
        let mut target = Marker::default();
        let carrier =
            target.pose(&self.base(), "target", &self.target, &skeleton).ok().and(target.bone());
        let bones = [skeleton.find_bone(&self.tip_bone), carrier.unwrap_or(-1)];
        checks::uneven_scale(&self.base())
            .into_iter()
            .chain(order::undone_later(&self.base(), &skeleton, &bones))
            .collect()
    }

    fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}

#[godot_dyn]
impl Sketched for TwoBoneIK {
    /// The limb as solved, its reach, and the way to the pole.
    fn sketch(&self, sketch: &mut Sketch) {
        let Some(([root, middle, tip], pole)) = self.solved else { return };
        let reach = root.distance(middle) + middle.distance(tip);
        sketch.line(Ink::Main, [root, middle, tip]);
        sketch.ball(if self.reached { Ink::Main } else { Ink::Accent }, tip, 0.05 * reach);
        sketch.circle(Ink::Faint, root, (middle - root).cross(tip - root), reach);
        sketch.line(Ink::Faint, [middle].into_iter().chain(pole));
    }
}
