//! A ragdoll's frame and its tick: notes where the animation has each link, shows the bodies, and drives them.

use super::simulation::{Simulation, Start};
use super::{SkitterRagdoll, bodies, rising};
use crate::bridge::convert::{ToEngine, ToGlam, pose_of};
use crate::bridge::number::number;
use crate::bridge::ticking::Emission;
use crate::character::Binding;
use crate::creature::Walker;
use crate::whole_body::figure::{Figure, Space, root_of};
use glam::{Quat, Vec3};
use godot::classes::{Engine, PhysicalBone3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::base::math::smoothstep;
use skitter_motion::solve::whole::{self, FALLS_BELOW, Lying, Moving, Socket};
use skitter_motion::{Bones, Pose};

/// A link that moves this many leg lengths in a tick has been teleported.
const TELEPORT: f32 = 3.0;
/// Seconds in which legs curl, and the tension that holds them so.
const CURLING: (f32, f32) = (0.7, 0.8);
/// A bone that has shrunk to this share of its size has been severed.
const SHRUNK: f32 = 0.01;
/// The last share of a recovery, in which the ground stops holding the body up.
const LAST_SHARE: f32 = 0.2;
/// A person gets up by way of a squat: the share of a recovery that it takes to gather into one, and
/// the last share, in which to stand up from it. They overlap, so that there is no pause.
const BY_A_SQUAT: (f32, f32) = (0.62, 0.55);

#[derive(Default)]
pub(super) struct State {
    pub is_face_up: bool,
    simulation: Option<Simulation>,
    is_to_fall: bool,
    /// The seconds that a recovery is to take, until the next tick starts it.
    is_to_rise: Option<f32>,
    /// Each link's bone as the animation has it, in world space, as of this physics frame.
    goals: Vec<Moving>,
    goals_at: u64,
    /// Each limp link's bone in the skeleton's space, and the share of the pose that they have.
    fallen: Vec<Option<Pose>>,
    share: f32,
    /// The seconds that the recovery takes, and the ground under it in the skeleton's space.
    rising: Option<(f32, Option<Pose>)>,
    /// Every bone's local pose as the whole body went limp, so that fingers stop with the rest.
    frozen: Vec<(Quat, Vec3)>,
    curled: f32,
    holds_crawler: bool,
}

impl State {
    pub fn ask_to_fall(&mut self) {
        (self.is_to_fall, self.is_to_rise) = (true, None);
    }

    pub fn ask_to_rise(&mut self, time: f32) {
        (self.is_to_fall, self.is_to_rise) = (false, Some(time));
    }

    /// Velocities are taken between ticks, since a root may move only in those.
    fn note_goals(&mut self, figure: &Figure, space: &Space, tick: f32, bones: &impl Bones) {
        let now = Engine::singleton().get_physics_frames();
        let span = now.wrapping_sub(std::mem::replace(&mut self.goals_at, now)) as f32 * tick;
        let poses = figure.body.bones().map(|bone| space.outward(bones.pose(bone)));
        if self.goals.len() != figure.body.links.len() {
            return self.goals = poses.map(|pose| Moving { pose, ..Moving::default() }).collect();
        }
        for (goal, pose) in self.goals.iter_mut().zip(poses).filter(|_| span > 0.0) {
            let is_near = pose.position.distance(goal.pose.position)
                < TELEPORT * figure.body.size * space.scale;
            *goal = if is_near {
                goal.reaching(pose, span)
            } else {
                Moving { pose, ..Moving::default() }
            };
        }
    }

    fn hold_crawler(&mut self, skeleton: &Gd<Skeleton3D>, holds: bool) {
        if std::mem::replace(&mut self.holds_crawler, holds) != holds {
            Walker::of(skeleton).map(|walker| walker.tell_crawler(|ride| ride.is_held = holds));
        }
    }
}

impl SkitterRagdoll {
    pub(super) fn pose(&mut self, delta: f32) -> Result<(), String> {
        let is_changed = self.binding.is_stale();
        if is_changed && self.state.simulation.is_some() {
            return Err("its skeleton was changed while it was limp, so it has stopped. Call `go_limp` again.".into());
        } else if self.state.simulation.as_ref().is_some_and(|it| !it.is_intact()) {
            return Err("one of its bodies was removed while it was limp, so it has stopped. Call `recover` first.".into());
        } else if is_changed || self.state.is_to_fall {
            self.binding =
                Binding::new(&self.base(), |it| Figure::find(it, (true, &self.limits), &[]));
        }
        let (strength, curl) = (number!(self.strength), number!(self.curl));
        let (mut node, is_whole) = (self.base().clone(), self.is_wholly_limp());
        let (mut bound, state) = (self.binding.bound()?, &mut self.state);
        let (figure, space) = (bound.rig, Space::of(bound.skeleton)?);
        let (body, tick) = (&figure.body, node.get_physics_process_delta_time() as f32);
        let curls =
            body.is_sprawling && is_whole && strength < FALLS_BELOW && state.simulation.is_some();
        state.curled = if curls { (state.curled + delta / CURLING.0).min(curl) } else { 0.0 };
        bound.read(|bones| {
            if state.curled > 0.0 {
                whole::curl(body, state.curled, bones);
            }
            state.note_goals(figure, &space, tick, bones);
        })?;
        if let Some(simulation) = &state.simulation {
            let drawn = Space::drawn(bound.skeleton)?;
            simulation
                .fallen(true)
                .for_each(|(link, it)| state.fallen[link] = Some(drawn.inward(it.pose)));
            let up = -simulation.gravity().normalize_or(Vec3::NEG_Y);
            let turn = state.fallen[0].map(|it| {
                drawn.pose.rotation * it.rotation * body.links[0].rest.rotation.conjugate()
            });
            state.is_face_up = turn.is_some_and(|turn| Lying::of(body, turn, up).is_face_up);
        } else if let Some((time, _)) = state.rising {
            state.share = if time > 0.0 { (state.share - delta / time).max(0.0) } else { 0.0 };
            if state.rising.take_if(|_| state.share == 0.0).is_some() {
                Emission("recovered".into(), Vec::new()).defer(&mut node);
            }
        }
        if state.share > 0.0 && state.fallen.len() == body.links.len() {
            let floor = state.rising.and_then(|rising| rising.1);
            let eased = |from: f32, to: f32| smoothstep(from, to, state.share);
            let (down, squat) = if floor.is_some() && body.is_erect {
                (eased(1.0 - BY_A_SQUAT.0, 1.0), eased(0.0, BY_A_SQUAT.1))
            } else {
                (eased(0.0, 1.0), 0.0)
            };
            freeze(bound.skeleton, &state.frozen, down * (1.0 - strength));
            bound.run(|bones| {
                if squat > 0.0 {
                    whole::rise(body, &state.fallen, (down, squat), bones);
                } else {
                    whole::show(body, &state.fallen, down, bones);
                }
                if let Some(floor) = &floor {
                    let share = (eased(0.0, 1.0) / LAST_SHARE).min(1.0);
                    whole::keep_above(body, floor, share, bones);
                }
            })?;
        }
        if std::mem::take(&mut state.is_to_fall) { self.take_over(&space) } else { Ok(()) }
    }

    /// Starts physics from the pose that the skeleton has now.
    fn take_over(&mut self, space: &Space) -> Result<(), String> {
        let mut node = self.base().clone();
        let (mut bound, state) = (self.binding.bound()?, &mut self.state);
        let (figure, skeleton, tops) =
            (bound.rig, bound.skeleton.clone(), self.limp.as_deref().unwrap_or_default());
        self.limits
            .problems(&skeleton, &figure.body)
            .iter()
            .for_each(|it| self.reporter.problem(it));
        let simulator =
            bodies::simulator_of(&skeleton).ok_or("its bodies have gone. Call `build`.")?;
        let found = bodies::find_bodies(&simulator, figure, space.scale);
        found[0]
            .as_ref()
            .ok_or("its first body has gone. Delete the others too, and call `build`.")?;
        let mut moving = state.goals.clone();
        state
            .simulation
            .take()
            .iter()
            .flat_map(|it| it.fallen(false))
            .for_each(|(link, it)| moving[link] = it);
        let starts = bound.read(|bones| {
            let start = |(index, body): (usize, Option<Gd<PhysicalBone3D>>)| {
                let (mut body, link) = (body?, &figure.body.links[index]);
                let [posed, rest] = [
                    skeleton.get_bone_global_pose(link.bone as i32),
                    skeleton.get_bone_global_rest(link.bone as i32),
                ]
                .map(ToGlam::glam);
                (posed.x_axis.length() > SHRUNK * rest.x_axis.length()).then_some(())?;
                let pose = space.outward(bones.pose(link.bone));
                let offset =
                    pose.inverse() * space.outward(pose_of(posed * body.get_body_offset().glam())?);
                body.set_collision_layer(self.collision_layer as u32);
                body.set_collision_mask(self.collision_mask as u32);
                let is_under = |&top: &usize| {
                    figure
                        .body
                        .owner(top)
                        .is_some_and(|it| (it..figure.body.links[it].end).contains(&index))
                };
                Some(Start {
                    link: index,
                    body,
                    bone: Moving { pose, ..moving[index] },
                    offset,
                    socket: Socket::of(&figure.body, index, bones)
                        .map(|it| it.placed(|pose| space.outward(pose))),
                    is_limp: tops.is_empty() || tops.iter().any(is_under),
                })
            };
            found.into_iter().enumerate().filter_map(start).collect::<Vec<_>>()
        })?;
        let is_whole = starts
            .first()
            .filter(|it| it.link == 0)
            .ok_or("its first bone has been shrunk to nothing. Check the modifiers before it.")?
            .is_limp;
        let local = |bone: i32| {
            (
                skeleton.get_bone_pose_rotation(bone).glam(),
                skeleton.get_bone_pose_position(bone).glam(),
            )
        };
        state.frozen =
            (0..if is_whole { skeleton.get_bone_count() } else { 0 }).map(local).collect();
        state.simulation =
            Some(Simulation::start(simulator, (figure, space.scale), starts, &root_of(&skeleton)));
        (state.fallen, state.share, state.rising) =
            (vec![None; figure.body.links.len()], 1.0, None);
        node.set_physics_process_internal(true);
        Ok(())
    }

    pub(super) fn tick(&mut self) {
        let (strength, delta) =
            (self.strength.usable(), self.base().get_physics_process_delta_time() as f32);
        if let Some(time) = self.state.is_to_rise.take() {
            return self.start_rising(time);
        }
        let (Some(skeleton), is_whole) = (self.binding.skeleton(), self.is_wholly_limp()) else {
            return;
        };
        let state = &mut self.state;
        state.hold_crawler(skeleton, is_whole && strength < FALLS_BELOW);
        if let Some(simulation) = state.simulation.as_mut().filter(|it| it.is_intact()) {
            simulation.drive(
                &state.goals,
                (strength.max(CURLING.1 * state.curled), strength),
                delta,
            );
            self.hits.drain(..).for_each(|(point, impulse)| simulation.hit(point, impulse));
        }
    }

    fn start_rising(&mut self, time: f32) {
        self.base_mut().set_physics_process_internal(false);
        self.hits.clear();
        let simulation = self.state.simulation.take().filter(Simulation::is_intact);
        self.state.rising = Some((time, None));
        let Some((skeleton, figure)) = self.binding.rig() else { return };
        let (skeleton, state) = (skeleton.clone(), &mut self.state);
        state.hold_crawler(&skeleton, false);
        let Some(simulation) = simulation else { return };
        let fallen: Vec<_> = simulation.fallen(false).collect();
        let pelvis = fallen.first().filter(|it| it.0 == 0).map(|it| it.1.pose);
        let place = pelvis.and_then(|it| {
            rising::Place::find(&skeleton, figure, &simulation, (it, self.collision_mask as u32))
        });
        drop(simulation);
        if let Some(place) = &place {
            let _reentrant = self.base_mut();
            place.put(&skeleton);
        }
        let (Some(space), state) = (
            skeleton.is_instance_valid().then(|| Space::of(&skeleton).ok()).flatten(),
            &mut self.state,
        ) else {
            return;
        };
        state.goals.clear();
        for (link, moving) in
            fallen.into_iter().filter(|it| it.0 < state.fallen.len()).collect::<Vec<_>>()
        {
            state.fallen[link] = Some(space.inward(moving.pose));
        }
        state.rising = Some((time, place.and_then(|it| it.floor).map(|floor| space.inward(floor))));
    }

    /// Gives everything back to the animation at once.
    pub(super) fn stop(&mut self) {
        self.binding.skeleton().into_iter().for_each(|it| self.state.hold_crawler(it, false));
        (self.state, self.limp) = (State::default(), None);
        self.hits.clear();
        self.base_mut().set_physics_process_internal(false);
    }
}

/// Takes every bone a share of the way to a local pose.
fn freeze(skeleton: &mut Skeleton3D, frozen: &[(Quat, Vec3)], share: f32) {
    for (bone, &(mut rotation, mut position)) in
        (0..skeleton.get_bone_count()).zip(frozen).filter(|_| share > 0.0)
    {
        if share < 1.0 {
            rotation = skeleton.get_bone_pose_rotation(bone).glam().slerp(rotation, share);
            position = skeleton.get_bone_pose_position(bone).glam().lerp(position, share);
        }
        skeleton.set_bone_pose_rotation(bone, rotation.engine());
        skeleton.set_bone_pose_position(bone, position.engine());
    }
}
