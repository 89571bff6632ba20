//! The modifier that puts a hand or a foot on a target.

use super::binding::{RigBinding, skeleton_of};
use super::node_tracker::NodeTracker;
use super::order;
use crate::bridge::checks;
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::skeleton::{find_bone, offer_bones, optional_bone};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::bridge::turn::{BAD_BONE, StackSeat, Turn, begin_turn};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::Pose;
use skitter_motion::rig::Limb;
use skitter_motion::solve::leg::REACHED;
use skitter_motion::solve::{LimbGoal, PoleFollower, TargetBlend};

const DEFAULT_SOFTNESS: f32 = 0.02;
/// The most times that a limb is solved again under an uneven scale.
const MAX_REFINEMENTS: usize = 12;
/// Those stop once the error is this fraction of the one that counts as reached.
const REFINED_FRACTION: f32 = 0.1;

/// The last solution, for the gizmo. It is in the skeleton's space.
#[derive(Clone, Copy)]
struct SolvedLimb {
    joints: [Vec3; 3],
    pole: Option<Vec3>,
}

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
    #[init(val = Number::new(DEFAULT_SOFTNESS, 0.0..=0.5))]
    softness: Number,
    /// The time that the limb takes to go to a new [member target], and back to the clip when that is cleared.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.25, 0.0..=60.0))]
    fade_time: Number,

    target_blend: TargetBlend,
    /// Whether the tip met its goal in the last frame.
    reached: bool,
    /// Present only in the editor.
    solved: Option<SolvedLimb>,
    binding: RigBinding<Limb>,
    target_tracker: NodeTracker,
    pole_tracker: NodeTracker,
    pole_follower: PoleFollower,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for TwoBoneIK {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let _timer = Stage::Aim.time();
        if self.binding.is_stale() {
            self.target_tracker = NodeTracker::default();
            self.pole_tracker = NodeTracker::default();
            self.binding = RigBinding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            for problem in self.placement_problems() {
                self.reporter.problem(&problem);
            }
        }
        let outcome = self.pose(&turn, delta as f32);
        if let Err(problem) = &outcome {
            self.reporter.problem(problem);
        }
        self.reached = outcome.unwrap_or(false);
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
        report::warnings(unbound.into_iter().chain(self.placement_problems()))
    }
}

#[godot_api]
impl TwoBoneIK {
    /// Returns [code]true[/code] if the tip was within 0.001 of the limb's length of its target when it was last solved, at full influence.
    #[func]
    fn is_reached(&self) -> bool {
        self.reached
            && self.target_blend.is_settled()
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
            self.target_blend.start();
        }
        self.target = target;
        self.target_tracker = NodeTracker::default();
    }

    /// Sets [member pole].
    #[func]
    fn set_pole(&mut self, pole: NodePath) {
        self.pole = pole;
        self.pole_tracker = NodeTracker::default();
        self.pole_follower = PoleFollower::default();
    }
}

impl TwoBoneIK {
    /// Returns whether the target was reached.
    fn pose(&mut self, turn: &Turn, delta: f32) -> Result<bool, String> {
        let softness = number!(self.softness);
        let modifier = self.base().clone();
        let fade_time = if is_editor() { 0.0 } else { number!(self.fade_time) };
        let bound = self.binding.bound()?;
        let limb = bound.part;
        let target = self.target_tracker.pose(&modifier, "target", &self.target, &bound, turn)?;
        let Some((target, weight)) = self.target_blend.follow(target, fade_time, delta) else {
            return Ok(false);
        };
        if self.target_tracker.moves_with(limb.joints[0], bound.skeleton) {
            return Err("`target` hangs from the very limb that should reach it. Attach it to another bone.".into());
        }
        let pole = self.pole_tracker.pose(&modifier, "pole", &self.pole, &bound, turn);
        if let Err(problem) = &pole {
            self.reporter.problem(problem);
        }
        let mut goal = LimbGoal {
            rotation: self.match_rotation.then_some(target.rotation),
            softness,
            weight,
            ..LimbGoal::new(target.position)
        };
        let is_reached = bound.solve(turn, |pose| {
            let root = pose.transform(limb.joints[0]).position;
            if let Ok(Some(pole)) = pole {
                goal.pole =
                    Some(self.pole_follower.follow(root, goal.target, pole.position, delta));
            }
            let is_reached = reach_exactly(limb, &goal, pose);
            if is_editor() {
                self.solved =
                    Some(SolvedLimb { joints: joint_positions(limb, pose), pole: goal.pole });
            }
            is_reached
        })?;
        is_reached.ok_or_else(|| BAD_BONE.into())
    }

    fn find_rig(&self, skeleton: &Gd<Skeleton3D>) -> Result<Limb, String> {
        let rig = rig_of(skeleton);
        let joint_above = |below: usize, property: &str, name: &GString| {
            let found = optional_bone(skeleton, property, name)?
                .or_else(|| rig.skeleton.joint_above(below));
            let found = found.filter(|&bone| bone != below && rig.skeleton.carries(bone, below));
            found.ok_or_else(|| {
                format!(
                    "there is no `{property}` above \"{}\". Choose three bones of one limb.",
                    skeleton.get_bone_name(below as i32)
                )
            })
        };
        let tip = find_bone(skeleton, "tip_bone", &self.tip_bone)? as usize;
        let middle = joint_above(tip, "middle_bone", &self.middle_bone)?;
        let root = joint_above(middle, "root_bone", &self.root_bone)?;
        Ok(rig.limb([root, middle, tip]))
    }

    /// What is wrong with where it is in the scene.
    fn placement_problems(&self) -> Vec<String> {
        let Some(skeleton) = skeleton_of(&self.base()) else { return Vec::new() };
        let carrier = NodeTracker::carrier_of(&self.base(), "target", &self.target, &skeleton)
            .unwrap_or(None);
        let bones = [skeleton.find_bone(&self.tip_bone), carrier.unwrap_or(-1)];
        let scale = checks::uneven_scale(&self.base());
        let order = order::conflict_with_later(&self.base(), &skeleton, &bones);
        scale.into_iter().chain(order).collect()
    }

    /// Has the rig found again in the next frame.
    fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}

/// Returns whether the target was reached, or `None` if the limb has no length. Under an uneven scale
/// a rotation changes a segment's length, so the tip may need several tries.
fn reach_exactly(limb: &Limb, goal: &LimbGoal, pose: &mut Pose) -> Option<bool> {
    let is_in_reach = limb.reach(goal, pose)?;
    if goal.weight < 1.0 || !pose.has_uneven_scale() {
        return Some(is_in_reach);
    }
    for _ in 0..MAX_REFINEMENTS {
        let [root, middle, tip] = joint_positions(limb, pose);
        let tolerance = REACHED * (root.distance(middle) + middle.distance(tip));
        if tip.distance(goal.target) < REFINED_FRACTION * tolerance {
            return Some(true);
        }
        limb.reach(goal, pose)?;
    }
    let [root, middle, tip] = joint_positions(limb, pose);
    Some(tip.distance(goal.target) < REACHED * (root.distance(middle) + middle.distance(tip)))
}

fn joint_positions(limb: &Limb, pose: &Pose) -> [Vec3; 3] {
    limb.joints.map(|joint| pose.transform(joint).position)
}

#[godot_dyn]
impl Sketched for TwoBoneIK {
    /// The limb as solved, its reach, and a line to the pole.
    fn sketch(&self, sketch: &mut Sketch) {
        /// The radius of the ball on the tip, as a fraction of the limb's length.
        const TIP_RADIUS: f32 = 0.05;

        let Some(SolvedLimb { joints: [root, middle, tip], pole }) = self.solved else { return };
        let reach = root.distance(middle) + middle.distance(tip);
        sketch.line(Ink::Main, [root, middle, tip]);
        sketch.ball(if self.reached { Ink::Main } else { Ink::Accent }, tip, TIP_RADIUS * reach);
        sketch.circle(Ink::Faint, root, (middle - root).cross(tip - root), reach);
        sketch.line(Ink::Faint, [middle].into_iter().chain(pole));
    }
}
