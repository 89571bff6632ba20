//! One frame of full-body IK: finds the targets, poses the body, and emits the signals.

use super::SkitterFullBodyIK;
use super::effector::{self, EffectorBone};
use crate::bridge::bones::present_pose;
use crate::bridge::checks;
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::ticking::{Emission, is_editor};
use crate::bridge::turn::Turn;
use crate::character::{NodeTracker, RigBinding, skeleton_of};
use crate::creature::WalkerHandle;
use crate::whole_body::body_rig::WholeBodyRig;
use arrayvec::ArrayVec;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::rig::LimbId;
use skitter_motion::solve::leg::REACHED;
use skitter_motion::solve::whole::{self, MAX_EFFECTORS, ReachEvent, TrunkHistory};

/// A signal to emit at the end of the frame.
struct EffectorSignal {
    name: &'static str,
    /// The index of the effector that it is about.
    index: usize,
}

/// Each effector has at most one event of a reach and one miss in a frame.
type FrameSignals = ArrayVec<EffectorSignal, { 2 * MAX_EFFECTORS }>;

impl SkitterFullBodyIK {
    /// Each effector's bone, and all that is wrong with those and with the limits.
    pub(super) fn find_bones(
        &self,
        skeleton: &Gd<Skeleton3D>,
    ) -> (Vec<Option<EffectorBone>>, Vec<String>) {
        let rig = rig_of(skeleton);
        let Some(body) = rig.links(false) else { return Default::default() };
        let found = effector::find_bones(&self.effectors, skeleton, body);
        let mut problems = Vec::new();
        for (effector, bone) in self.listed().iter().zip(&found) {
            // A game may add blank effectors, and fill them in later.
            if let Err(problem) = bone
                && (is_editor() || !effector.settings.is_blank())
            {
                problems.push(problem.clone());
            }
        }
        problems.extend(self.limits.problems(skeleton, body));
        (found.into_iter().map(Result::ok).collect(), problems)
    }

    /// Finds the body, the effectors' bones and their targets again.
    pub(super) fn bind_bones(&mut self) {
        // The modifier may have been given another parent, which changes the paths to its targets.
        for effector in &mut self.effectors {
            effector.needs_path |= effector.target_node.is_some_and(InstanceId::lookup_validity);
        }
        self.resolve_target_paths();
        let (found, problems) =
            skeleton_of(&self.base()).map(|it| self.find_bones(&it)).unwrap_or_default();
        let scale_problem = checks::uneven_scale(&self.base());
        for problem in problems.iter().chain(&scale_problem) {
            self.reporter.problem(problem);
        }
        for (index, effector) in self.effectors.iter_mut().enumerate() {
            effector.found = found.get(index).copied().flatten();
            effector.target_tracker = NodeTracker::default();
        }
        self.binding =
            RigBinding::new(&self.base(), |it| WholeBodyRig::for_posing(it, &self.limits));
        self.trunk_history = match self.binding.bound() {
            Ok(bound) => TrunkHistory::new(&bound.part.body),
            Err(_) => TrunkHistory::default(),
        };
    }

    /// Finds a path to each target that was given as a node, once both are in the tree.
    pub(super) fn resolve_target_paths(&mut self) {
        let modifier = self.base().clone();
        if !modifier.is_inside_tree() {
            return;
        }
        for effector in self.effectors.iter_mut().filter(|effector| effector.needs_path) {
            let Some(id) = effector.target_node else { continue };
            effector.settings.target = match Gd::<Node>::try_from_instance_id(id) {
                Ok(target) if target.is_inside_tree() => modifier.get_path_to(&target),
                Ok(_) => continue,
                Err(_) => "(freed)".into(),
            };
            effector.needs_path = false;
            effector.target_tracker = NodeTracker::default();
        }
    }

    pub(super) fn pose(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        if self.effectors.iter().any(|effector| effector.needs_path) {
            self.resolve_target_paths();
        }
        let mut signals = FrameSignals::new();
        let mut goals = ArrayVec::new();
        self.advance_effectors(turn, delta, &mut goals, &mut signals)?;
        if goals.is_empty() || is_editor() {
            self.trunk_history.forget();
        }

        let bound = self.binding.bound()?;
        let body = &bound.part.body;
        let mut is_settled = true;
        if !goals.is_empty() {
            bound.solve(turn, |pose| {
                is_settled = whole::reach(body, &goals, &mut self.trunk_history, delta, pose);
                let positions = self.effectors.iter_mut().filter_map(|it| it.posed.as_mut());
                for (position, goal) in positions.zip(&goals) {
                    *position = pose.transform(goal.bone).position;
                }
            })?;
        }
        let tolerance = REACHED * body.size;
        self.note_misses(tolerance, is_settled, &mut signals);

        for EffectorSignal { name, index } in signals {
            // An effector that has been removed, and only fades out, emits nothing.
            if index < self.count && !is_editor() {
                let arguments = vec![(index as i64).to_variant()];
                Emission(name.into(), arguments).defer(&mut self.base().clone());
            }
        }
        self.drop_faded();
        Ok(())
    }

    /// Moves each effector on by `delta` seconds, and adds those that have any weight to `goals`. It
    /// takes their legs from the gait, and gives the others' back.
    fn advance_effectors(
        &mut self,
        turn: &Turn,
        delta: f32,
        goals: &mut ArrayVec<whole::Effector, MAX_EFFECTORS>,
        signals: &mut FrameSignals,
    ) -> Result<(), String> {
        let mut modifier = self.base().clone();
        let bound = self.binding.bound()?;
        let mut have_legs_changed = false;
        for (index, effector) in self.effectors.iter_mut().enumerate() {
            let numbers = effector.settings.numbers(index, &mut self.reporter);
            let fade_time = if is_editor() { 0.0 } else { numbers.fade_time };
            let mut target = None;
            if effector.settings.enabled || effector.fade.is_busy() {
                let path = &effector.settings.target;
                match effector.target_tracker.pose(&modifier, "target", path, &bound, turn) {
                    Ok(found) => target = found,
                    Err(why) if index < self.count => {
                        self.reporter.problem(&format!("in effector {index}, {why}"));
                    }
                    Err(_) => {}
                }
            }
            if let Some(event) = effector.advance(target, fade_time, delta) {
                let name = match event {
                    ReachEvent::Arrived => "reach_arrived",
                    ReachEvent::Returned => "reach_finished",
                };
                signals.push(EffectorSignal { name, index });
            }

            let goal = effector.to_solve(&numbers);
            effector.is_at_full_weight = goal.is_some_and(|goal| goal.position_weight >= 1.0)
                && target.is_some()
                && effector.target_blend.is_settled();
            // The position is filled in once the body has been solved.
            effector.posed = goal.map(|_| Vec3::ZERO);
            goals.extend(goal);

            let moves_bone = goal.is_some() && numbers.position_weight > 0.0 && !is_editor();
            let leg = if moves_bone { effector.leg(&bound.part.body) } else { None };
            if leg != effector.borrowed_leg {
                set_borrowed(bound.skeleton, effector.borrowed_leg, false);
                effector.borrowed_leg = leg;
                have_legs_changed = true;
            }
        }
        if have_legs_changed {
            // Another effector may still have a leg that one has given back.
            for effector in &self.effectors {
                set_borrowed(bound.skeleton, effector.borrowed_leg, true);
            }
            // The tick gives them back if the modifier is made inactive.
            let has_legs = self.effectors.iter().any(|effector| effector.borrowed_leg.is_some());
            modifier.set_physics_process_internal(has_legs);
        }
        Ok(())
    }

    /// Notes which bones are farther than `tolerance` from their goals. Until the trunk `is_settled`,
    /// such an effector has neither reached nor missed.
    fn note_misses(&mut self, tolerance: f32, is_settled: bool, signals: &mut FrameSignals) {
        for (index, effector) in self.effectors.iter_mut().enumerate() {
            let solved = effector.posed.zip(effector.goal);
            let is_short =
                solved.is_some_and(|(posed, goal)| posed.distance(goal.position) > tolerance);
            if is_short && !is_settled {
                effector.is_at_full_weight = false;
                continue;
            }
            let was_missing = effector.is_missing;
            effector.is_missing = effector.is_at_full_weight && is_short;
            if effector.is_missing && !was_missing {
                _ = signals.try_push(EffectorSignal { name: "target_missed", index });
            }
        }
    }

    /// Gives every leg back to its gait.
    pub(super) fn return_legs(&mut self) {
        let skeleton = skeleton_of(&self.base());
        for effector in &mut self.effectors {
            let leg = effector.borrowed_leg.take();
            if let Some(skeleton) = &skeleton {
                set_borrowed(skeleton, leg, false);
            }
        }
        self.base_mut().set_physics_process_internal(false);
    }
}

/// Takes a leg from the skeleton's gait, if it has one, or gives it back.
fn set_borrowed(skeleton: &Gd<Skeleton3D>, leg: Option<LimbId>, is_borrowed: bool) {
    if let Some(leg) = leg
        && let Some(walker) = WalkerHandle::of(skeleton)
    {
        walker.impair(leg, |leg| leg.is_borrowed = is_borrowed);
    }
}

#[godot_dyn]
impl Sketched for SkitterFullBodyIK {
    /// Each effector's bone, with lines to its target and to where the clip has it.
    fn sketch(&self, sketch: &mut Sketch) {
        /// The radius of the ball on a bone, in leg lengths.
        const BALL_RADIUS: f32 = 0.04;

        let Ok(bound) = self.binding.bound() else { return };
        let radius = BALL_RADIUS * bound.part.body.size;
        let pose = present_pose(bound.skeleton, &bound.rig.skeleton);
        for effector in &self.effectors {
            let Some(found) = effector.found else { continue };
            let Some((posed, goal)) = effector.posed.zip(effector.goal) else { continue };
            let ink = if effector.is_missing { Ink::Accent } else { Ink::Main };
            sketch.ball(ink, posed, radius);
            sketch.line(Ink::Accent, [posed, goal.position]);
            sketch.line(Ink::Faint, [pose.transform(found.bone).position, posed]);
        }
    }
}
