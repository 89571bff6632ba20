//! One frame of full-body IK: finds the targets, poses the body, and says what came of it.

use super::SkitterFullBodyIK;
use super::effector;
use crate::bridge::checks;
use crate::bridge::convert::ToGlam;
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::ticking::{Emission, is_editor};
use crate::character::{Binding, Marker, plan_of, skeleton_of};
use crate::creature::Walker;
use crate::whole_body::figure::Figure;
use arrayvec::ArrayVec;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::Bones;
use skitter_motion::solve::Switch;
use skitter_motion::solve::leg::REACHED;
use skitter_motion::solve::whole::{self, Cue, MAX_EFFECTORS, Sway};

type Place = Option<(usize, Option<usize>)>;

impl SkitterFullBodyIK {
    /// Each effector's bone and limb, and all that is wrong with them and with the limits.
    pub(super) fn find_bones(&self, skeleton: &Gd<Skeleton3D>) -> (Vec<Place>, Vec<String>) {
        let plan = plan_of(skeleton);
        let Some(body) = plan.articulation(false) else { return Default::default() };
        let found = effector::find_bones(&self.effectors, skeleton, body);
        let problems = found.iter().filter_map(|it| it.clone().err());
        let problems = problems.chain(self.limits.problems(skeleton, body)).collect();
        (found.into_iter().map(Result::ok).collect(), problems)
    }

    pub(super) fn bind_bones(&mut self) {
        self.find_awaited();
        let (found, problems) =
            skeleton_of(&self.base()).map(|it| self.find_bones(&it)).unwrap_or_default();
        let uneven = checks::uneven_scale(&self.base());
        problems.iter().chain(&uneven).for_each(|problem| self.reporter.problem(problem));
        for (index, effector) in self.effectors.iter_mut().enumerate() {
            (effector.found, effector.marker) =
                (found.get(index).copied().flatten(), Marker::default());
        }
        let bones: Vec<usize> = found.iter().flatten().map(|found| found.0).collect();
        self.binding =
            Binding::new(&self.base(), |it| Figure::find(it, (false, &self.limits), &bones));
        self.sway =
            self.binding.rig().map(|(_, figure)| Sway::new(&figure.body)).unwrap_or_default();
    }

    /// Turns targets that were given as nodes into paths, once there are any.
    pub(super) fn find_awaited(&mut self) {
        let node = self.base().clone();
        for effector in self.effectors.iter_mut().filter(|_| node.is_inside_tree()) {
            let Some(id) = effector.awaited else { continue };
            effector.settings.target = match Gd::<Node>::try_from_instance_id(id) {
                Ok(target) if target.is_inside_tree() => node.get_path_to(&target),
                Ok(_) => continue,
                Err(_) => "(freed)".into(),
            };
            (effector.awaited, effector.marker) = (None, Marker::default());
        }
    }

    pub(super) fn pose(&mut self, delta: f32) -> Result<(), String> {
        if self.effectors.iter().any(|effector| effector.awaited.is_some()) {
            self.find_awaited();
        }
        let mut modifier = self.base().clone();
        let mut bound = self.binding.bound()?;
        let (body, mut goals) = (&bound.rig.body, ArrayVec::<_, MAX_EFFECTORS>::new());
        let mut signals = ArrayVec::<_, { 2 * MAX_EFFECTORS }>::new();
        let mut has_traded = false;
        for (index, effector) in self.effectors.iter_mut().enumerate() {
            let [position, rotation, pull, time] =
                effector.settings.numbers(index, &mut self.reporter);
            let time = if is_editor() { 0.0 } else { time };
            let (path, is_on) = (&effector.settings.target, effector.settings.enabled);
            let wants_target = is_on || effector.timing.is_busy();
            let target = wants_target
                .then(|| effector.marker.pose(&modifier, "target", path, bound.skeleton));
            let target = target.and_then(|found| {
                let complain =
                    |why: &String| self.reporter.problem(&format!("in effector {index}, {why}"));
                found.inspect_err(complain).ok().flatten()
            });
            if effector.timing.weight() == 0.0 {
                (effector.switch, effector.goal) = (Switch::default(), None);
            }
            let eased = target.and_then(|it| effector.switch.follow(Some(it), time, delta));
            effector.goal = eased.map(|it| it.0).or(effector.goal);
            signals.extend(effector.timing.advance(is_on && target.is_some(), time, delta).map(
                |cue| (if cue == Cue::Arrived { "reach_arrived" } else { "reach_finished" }, index),
            ));
            let weight = effector.timing.weight();
            let found =
                effector.found.zip(effector.goal).filter(|_| weight * (position + rotation) > 0.0);
            effector.is_full = found.is_some()
                && target.is_some()
                && weight * position >= 1.0
                && effector.switch.is_settled();
            effector.posed = found.map(|_| Vec3::ZERO);
            goals.extend(found.map(|((bone, _), target)| whole::Effector {
                bone,
                target,
                position_weight: weight * position,
                rotation_weight: weight * rotation,
                pull,
            }));
            let chain = found.filter(|_| position > 0.0 && !is_editor()).and_then(|it| it.0.1);
            let leg = chain.map(|chain| &body.chains[chain]).filter(|chain| chain.is_leg);
            let hip = leg.map(|leg| body.links[leg.segments[0]].rest.position);
            if hip != effector.borrowed {
                lend(bound.skeleton, std::mem::replace(&mut effector.borrowed, hip), false);
                has_traded = true;
            }
        }
        if has_traded {
            // Another effector may still have a leg that one has given back.
            self.effectors.iter().for_each(|it| lend(bound.skeleton, it.borrowed, true));
            // The tick gives them back if this is made inactive.
            modifier.set_physics_process_internal(
                self.effectors.iter().any(|it| it.borrowed.is_some()),
            );
        }
        if goals.is_empty() || is_editor() {
            self.sway.forget();
        }
        let mut is_settled = true;
        if !goals.is_empty() {
            bound.run(|bones| {
                is_settled = whole::reach(body, &goals, (&mut self.sway, delta), bones);
                let posed = self.effectors.iter_mut().filter_map(|it| it.posed.as_mut());
                posed.zip(&goals).for_each(|(at, goal)| *at = bones.pose(goal.bone).position);
            })?;
        }
        for (index, effector) in self.effectors.iter_mut().enumerate() {
            let miss =
                effector.posed.zip(effector.goal).map(|(at, goal)| at.distance(goal.position));
            let is_short = miss.is_some_and(|miss| miss > REACHED * body.size);
            if is_short && !is_settled {
                effector.is_full = false;
                continue;
            }
            let is_missing = effector.is_full && is_short;
            if !std::mem::replace(&mut effector.is_missing, is_missing) && is_missing {
                _ = signals.try_push(("target_missed", index));
            }
        }
        for (name, index) in signals.into_iter().filter(|_| !is_editor()) {
            Emission(name.into(), vec![(index as i64).to_variant()]).defer(&mut modifier);
        }
        Ok(())
    }

    /// Gives every leg back to its gait.
    pub(super) fn return_legs(&mut self) {
        let skeleton = skeleton_of(&self.base());
        for hip in self.effectors.iter_mut().map(|effector| effector.borrowed.take()) {
            skeleton.iter().for_each(|skeleton| lend(skeleton, hip, false));
        }
        self.base_mut().set_physics_process_internal(false);
    }
}

fn lend(skeleton: &Gd<Skeleton3D>, hip: Option<Vec3>, is_borrowed: bool) {
    if let Some((hip, walker)) = hip.and_then(|hip| Some((hip, Walker::of(skeleton)?))) {
        walker.impair(hip, |leg| leg.is_borrowed = is_borrowed);
    }
}

#[godot_dyn]
impl Sketched for SkitterFullBodyIK {
    /// Each effector's bone and the way to its target, and where the clip has it.
    fn sketch(&self, sketch: &mut Sketch) {
        let Some((skeleton, Figure { body, .. })) = self.binding.rig() else { return };
        for effector in &self.effectors {
            let Some(((bone, _), (at, goal))) =
                effector.found.zip(effector.posed.zip(effector.goal))
            else {
                continue;
            };
            sketch.ball(
                if effector.is_missing { Ink::Accent } else { Ink::Main },
                at,
                0.04 * body.size,
            );
            sketch.line(Ink::Accent, [at, goal.position]);
            let from = skeleton.get_bone_global_pose(bone as i32).origin.glam();
            sketch.line(Ink::Faint, [from, at]);
        }
    }
}
