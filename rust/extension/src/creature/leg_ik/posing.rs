//! One frame of the solver: finds each leg's foot, and poses the leg.
//!
//! Feet and target nodes are in world space, and legs are solved in the skeleton's. Under physics
//! interpolation all of them are taken at the moment that is drawn, so that planted feet do not slide.

use super::SpiderLegIK3D;
use super::leg::BoundLeg;
use super::source::{FootSource, unshifted_transform};
use crate::bridge::convert::{ToGlam, invert};
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::number;
use crate::bridge::report;
use crate::bridge::ticking::{Moment, is_editor};
use crate::bridge::turn::Turn;
use crate::creature::state::CreatureState;
use glam::{Affine3A, Vec3};
use skitter_motion::creature::{LegRequest, Part};
use skitter_motion::pose::Pose;
use skitter_motion::solve::leg::FootTarget;

/// A change of this fraction in the square of the skeleton's scale has the legs measured again.
const RESCALE_TOLERANCE: f32 = 0.004;

/// What all legs have in common in a frame.
struct PoseContext<'a> {
    /// The creature of the solver's [`FootSource`].
    state: Option<&'a CreatureState>,
    /// The weight of that creature's last tick against the one before.
    alpha: f32,
    /// `None` without physics interpolation.
    moment: Option<Moment>,
    /// From world space to the skeleton's.
    from_world: Affine3A,
    /// The same for that creature's feet. It differs only after an origin shift.
    from_feet: Affine3A,
}

/// Why a leg was not posed.
enum Skipped {
    Asleep,
    /// A node that it follows has been freed, or has left the tree.
    NodeGone,
    /// Its target is not at a finite position.
    NotFinite,
    /// The skeleton's transform has no inverse.
    BadTransform,
}

impl PoseContext<'_> {
    /// Returns whether the leg reaches its foot.
    #[inline]
    fn pose_leg(&self, leg: &BoundLeg, weight: f32, pose: &mut Pose) -> Result<bool, Skipped> {
        let knee = match &leg.knee_target {
            Some(node) => Some(self.position_of(node)?),
            None => None,
        };
        if let Some(foot) = leg.foot_index
            && let Some(state) = self.state
        {
            if state.creature.frames.is_live {
                let request = LegRequest {
                    foot: foot.into(),
                    solver: &leg.solver,
                    into_skeleton: &self.from_feet,
                    knee,
                    weight,
                };
                return Ok(state.creature.pose(self.alpha, Part::Leg(request), pose));
            }
            if state.is_asleep {
                return Err(Skipped::Asleep);
            }
        }
        let foot = match self.foreign_foot(leg) {
            Some(foot) => foot.transformed(&self.from_world),
            None => {
                FootTarget { position: self.position_of(&leg.target)?, ..FootTarget::default() }
            }
        };
        if !foot.position.is_finite() {
            return Err(Skipped::NotFinite);
        }
        Ok(leg.solver.pose(&foot, knee, weight, pose))
    }

    /// The leg's foot, if that is another creature's. This creature's lock is held, so the others are
    /// only tried. A foot that has only just joined this creature is found in the next frame.
    fn foreign_foot(&self, leg: &BoundLeg) -> Option<FootTarget> {
        if leg.foot_index.is_some() {
            return None;
        }
        let link = leg.link.as_ref()?.try_lock()?;
        let slot = link.slot.as_ref()?;
        let state = slot.state.try_lock()?;
        state.creature.frames.foot(slot.index, Moment::fraction(self.moment, state.frame))
    }

    /// Where a node is drawn, in the skeleton's space.
    #[inline]
    fn position_of(&self, node: &NodeRef) -> Result<Vec3, Skipped> {
        let node = node.get().ok_or(Skipped::NodeGone)?;
        let position = match self.moment {
            Some(_) => node.clone().get_global_transform_interpolated().origin,
            None => node.get_global_position(),
        };
        Ok(self.from_world.transform_point3(position.glam()))
    }
}

impl SpiderLegIK3D {
    /// Finds the creature again if its feet have been given to other rays.
    #[inline]
    fn refresh_source(&mut self) {
        if self.has_rays && !self.source.as_ref().is_some_and(FootSource::is_current) {
            for leg in self.legs.iter_mut().flatten() {
                leg.foot_index = None;
            }
            self.source = FootSource::find(&mut self.legs);
        }
    }

    /// Poses every leg. Returns whether they must be bound again.
    pub(super) fn pose_legs(&mut self, turn: &Turn, delta: f32) -> bool {
        let fade_time = if is_editor() { 0.0 } else { number!(self.fade_time) };
        self.refresh_source();
        let Some((watch, rig)) = &mut self.bound else { return false };
        let skeleton = &mut watch.skeleton;
        let follows_gait = self.source.as_ref().is_some_and(|source| source.has_all_feet);
        let (mut guard, last_placement) = match &mut self.source {
            Some(source) => (Some(source.state.lock()), Some(&mut source.last_placement)),
            None => (None, None),
        };
        if let Some(state) = &mut guard {
            state.note_turn(turn);
        }
        let state = guard.as_deref();
        for leg in self.legs.iter_mut().flatten() {
            leg.reached = false;
        }
        if follows_gait && state.is_some_and(|state| state.is_asleep) {
            return false;
        }

        // Asking the engine costs more than a leg does, so it is not asked while nothing is interpolated.
        let is_on_tick = follows_gait
            && (!self.was_interpolated || state.is_some_and(|state| state.has_leapt))
            && state.is_some_and(|state| state.frame.is_none() && state.creature.frames.is_live);
        let moment = if is_on_tick { None } else { Moment::of(skeleton) };
        self.was_interpolated = moment.is_some();
        let drawn = match moment {
            Some(_) => skeleton.get_global_transform_interpolated().glam(),
            None => skeleton.get_global_transform().glam(),
        };
        let alpha = Moment::fraction(moment, state.and_then(|state| state.frame));
        let unshifted = match (state, last_placement) {
            (Some(state), Some(last)) if state.creature.frames.is_live => {
                unshifted_transform(drawn, state, alpha, last)
            }
            _ => drawn,
        };
        let context = invert(&drawn).map(|from_world| {
            let from_feet = if unshifted == drawn { from_world } else { unshifted.inverse() };
            PoseContext { state, alpha, moment, from_world, from_feet }
        });
        let scale_change = (drawn.x_axis.length_squared() - self.measured_scale).abs();
        let mut is_stale = scale_change > RESCALE_TOLERANCE * self.measured_scale;

        turn.with_pose(&rig.skeleton, |pose| {
            pose.take_fault();
            for (index, leg) in self.legs.iter_mut().enumerate() {
                let leg = match leg {
                    Ok(leg) => leg,
                    Err(problem) => {
                        self.reporter.problem(problem);
                        continue;
                    }
                };
                let weight = leg.fade.toward(leg.influence, fade_time, delta);
                if weight <= 0.0 {
                    continue;
                }
                let outcome = match &context {
                    Some(context) => context.pose_leg(leg, weight, pose),
                    None => Err(Skipped::BadTransform),
                };
                match outcome {
                    Ok(has_reached) => leg.reached = has_reached && weight >= 1.0,
                    Err(Skipped::Asleep) => {}
                    Err(Skipped::NodeGone) => is_stale = true,
                    Err(Skipped::BadTransform) => self.reporter.problem(report::BAD_TRANSFORM),
                    Err(Skipped::NotFinite) => self.reporter.problem(&bad_target(index)),
                }
            }
            if pose.take_fault() {
                self.reporter.problem(report::BAD_TRANSFORM);
            }
            if is_editor() {
                self.solved_joints = joint_positions(&self.legs, pose);
            }
        });
        is_stale
    }
}

fn bad_target(index: usize) -> String {
    format!(
        "leg {index}'s target is not at a finite position, so the leg is left alone. Give it a finite one."
    )
}

/// Each leg's joints, in the skeleton's space. A leg that is not bound has none.
fn joint_positions(legs: &[Result<BoundLeg, String>], pose: &mut Pose) -> Vec<Vec<Vec3>> {
    let joints = |leg: &Result<BoundLeg, String>| match leg {
        Ok(leg) => leg.solver.joints(pose),
        Err(_) => Vec::new(),
    };
    legs.iter().map(joints).collect()
}
