//! A tail follows through, each bone on a spring behind the one before, and stays out of the ground.

use super::{BodyError, Carriage, Surroundings, chain_carrier};
use crate::base::math::{approach, arc, lerp, rotation_by, turn_of};
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::base::spring::{Spring, SpringStep};
use crate::pose::PoseBuffer;
use crate::rig::{BodyBones, Skeleton};
use crate::{Bones, Pose, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::f32::consts::PI;

/// How long the tip takes to follow the base, in the time unit of a pendulum as long as the tail.
const LAG: f32 = 0.75;
/// The share of a jolt at the base that the tail is left behind by.
const INERTIA: f32 = 0.9;
/// The most that a whole tail bends by following through, in radians.
const MOST_BEND: f32 = 1.7;
/// The share of its droop that a tail keeps at full speed.
const STREAMING: f32 = 0.2;
/// Seconds between the rays of a bone that is clear of the ground.
const PROBE_INTERVAL: f32 = 0.05;
/// Seconds for which ground is kept clear of, once nothing as high is found.
const MEMORY: f32 = 0.1;
/// Where the rays go, from the end of a bone, in its radii.
const PROBES: [Vec3; 3] =
    [Vec3::new(1.2, 0.0, -1.0), Vec3::new(0.0, 0.0, -2.5), Vec3::new(-1.2, 0.0, -1.0)];
/// A tail goes over all that faces up by more than this cosine, and along all else.
const WALL: f32 = 0.2;
/// How far beyond its skin a bone feels for ground, in lengths of the tail.
const FORESIGHT: f32 = 0.12;

/// Seconds. Velocities are smoothed over long enough to even out a root that is moved at a
/// network's rate.
pub(crate) const VELOCITY_HALF_LIFE: f32 = 0.035;

/// How the root is moving, in its own axes.
pub(crate) struct TailDrive {
    pub velocity: Vec3,
    pub spin: Vec3,
    pub gravity: f32,
    /// Radians that the tail hangs by, at rest.
    pub droop: f32,
    /// Scales how far it lags.
    pub looseness: f32,
}

#[derive(Clone, Debug)]
struct Link {
    bone: usize,
    /// From its start to its end, at rest, and the gap that its end keeps from the ground.
    span: Vec3,
    radius: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Tail {
    carrier: usize,
    base: Vec3,
    links: Vec<Link>,
    length: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct LinkState {
    /// Its turn from rest.
    turn: Spring,
    /// The ground last found near its end: a point and a normal, in world space.
    ground: Option<(Vec3, Vec3)>,
    /// Seconds until its next ray, or until that ground is forgotten.
    wait: f32,
    probes: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TailState {
    links: Vec<LinkState>,
    /// Where the base was in the last tick, how fast it moves on the root, and how fast in all.
    base: Vec3,
    own_velocity: Vec3,
    velocity: Vec3,
}

impl Tail {
    pub fn new(skeleton: &Skeleton, body: &BodyBones) -> Result<Option<Self>, BodyError> {
        let Some(&first) = body.tail.first() else { return Ok(None) };
        let ends = body.tail[1..].iter().map(|&bone| skeleton.at(bone)).chain([body.tail_end]);
        let link = |(&bone, end): (&usize, Vec3)| Link {
            bone,
            span: end - skeleton.at(bone),
            // It is never lifted where it stands as it was modelled.
            radius: body.tail_radius.min(end.y).max(0.0),
        };
        let links: Vec<Link> = body.tail.iter().zip(ends).map(link).collect();
        let length = links.iter().map(|link| link.span.length()).sum::<f32>().max(1e-6);
        Ok(Some(Self {
            carrier: chain_carrier(skeleton, &body.tail)?,
            base: skeleton.at(first),
            links,
            length,
        }))
    }

    pub fn pose(
        &self,
        state: &mut TailState,
        carriage: &Carriage,
        drive: &TailDrive,
        around: &mut Surroundings<impl World>,
        buffer: &mut PoseBuffer,
    ) {
        let (pelvis, delta, count) =
            (buffer.movement(self.carrier), around.delta, self.links.len() as f32);
        let is_first = state.links.len() != self.links.len();
        state.links.resize(self.links.len(), LinkState::default());
        let jolt =
            state.jolt(pelvis.point(self.base), drive.velocity, if is_first { 0.0 } else { delta });
        let lag = LAG * drive.looseness * (self.length / drive.gravity).sqrt();
        let step = SpringStep::new(lag / count, delta);
        let droop = drive.droop * lerp(1.0, STREAMING, carriage.exertion.max(carriage.air));
        let mut before = turn_of(pelvis.rotation) + Vec3::Y * carriage.wag;
        for (index, (link, state)) in self.links.iter().zip(&mut state.links).enumerate() {
            // A limp tail bends most at its root.
            let goal = before + Vec3::X * (droop * 0.5f32.powi(index as i32 + 1));
            let turn = &mut state.turn;
            turn.value -= drive.spin * delta;
            turn.velocity += jolt.cross(link.span.normalize_or_zero()) * (INERTIA / self.length);
            turn.advance(goal, PI, &step);
            let most = if is_first { 0.0 } else { MOST_BEND / count.max(3.0) };
            turn.value = goal + (turn.value - goal).clamp_length_max(most);

            buffer.set(link.bone, rotation_by(turn.value));
            state.keep_clear(link, buffer.pose(link.bone).position, self.length, around);
            before = state.turn.value;
            buffer.set(link.bone, rotation_by(before));
            buffer.settle_below(link.bone);
        }
    }
}

impl LinkState {
    /// Turns the bone, which starts at `start`, by the least that takes its end clear of the ground.
    fn keep_clear(
        &mut self,
        link: &Link,
        start: Vec3,
        length: f32,
        around: &mut Surroundings<impl World>,
    ) {
        let rotation = rotation_by(self.turn.value);
        let (way, span) = (rotation * link.span).normalize_and_length();
        self.wait -= around.delta;
        if self.ground.is_some() || self.wait <= 0.0 {
            let (margin, end) = (link.radius + FORESIGHT * length, start + way * span);
            // One ray along the bone tells whether ground is near. If so, rays round its end take turns
            // with that, and the highest find holds for a round.
            self.probes = if self.ground.is_some() {
                (self.probes + 1) % (PROBES.len() as u8 + 1)
            } else {
                0
            };
            let hit = match PROBES.get(usize::from(self.probes).wrapping_sub(1)) {
                Some(aside) => {
                    let at = end + *aside * link.radius;
                    around.cast(at + Vec3::Y * margin, at - Vec3::Y * margin)
                }
                None => around.cast(start, end + way * (0.5 * margin) - Vec3::Y * margin),
            };
            let end = around.root.point(end);
            let gap = |ground: Option<(Vec3, Vec3)>| {
                ground.map_or(f32::MAX, |(point, normal)| (end - point).dot(normal))
            };
            let up = around.root.up();
            let found =
                hit.map(|hit| (hit.point, if hit.normal.dot(up) > WALL { up } else { hit.normal }));
            if self.wait <= 0.0 || gap(found) <= gap(self.ground) {
                (self.ground, self.wait) =
                    (found, if found.is_some() { MEMORY } else { PROBE_INTERVAL });
            }
        }
        let Some((point, normal)) = self.ground.filter(|_| span > 0.0) else { return };
        let (point, normal) =
            (around.root.local_point(point), around.root.rotation.conjugate() * normal);
        let least = ((link.radius - (start - point).dot(normal)) / span).clamp(-1.0, 0.9);
        if way.dot(normal) < least {
            let along = way.reject_from_normalized(normal).try_normalize().unwrap_or(Vec3::Y);
            let clear = along * (1.0 - least * least).sqrt() + normal * least;
            self.turn.value = turn_of(arc(way, clear) * rotation);
            self.turn.velocity = self.turn.velocity.project_onto_normalized(normal);
        }
    }
}

impl TailState {
    /// The change in the base's velocity. Its own part is smoothed as the root's is, so that they
    /// cancel where the root jumps under a steady body.
    fn jolt(&mut self, base: Vec3, root_velocity: Vec3, delta: f32) -> Vec3 {
        let moved = base - std::mem::replace(&mut self.base, base);
        if delta <= 0.0 {
            (self.own_velocity, self.velocity) = (Vec3::ZERO, root_velocity);
            return Vec3::ZERO;
        }
        let share = approach(VELOCITY_HALF_LIFE, delta);
        self.own_velocity = self.own_velocity.lerp(moved / delta, share);
        let velocity = root_velocity + self.own_velocity;
        velocity - std::mem::replace(&mut self.velocity, velocity)
    }

    pub(super) fn carry(&mut self, movement: &Pose) {
        for (point, normal) in self.links.iter_mut().flat_map(|link| &mut link.ground) {
            (*point, *normal) = (movement.point(*point), (movement.rotation * *normal).normalize());
        }
    }
}

impl Plausible for TailState {
    fn is_plausible(&self) -> bool {
        let is_sound = |link: &LinkState| {
            plausible!(link.turn, link.wait)
                && link.ground.is_none_or(|it| it.1 != Vec3::ZERO && plausible!(it.0, Unit(it.1)))
        };
        plausible!(self.base, self.own_velocity, self.velocity) && self.links.iter().all(is_sound)
    }
}
