//! Makes a tail follow through, and keeps it out of the ground.
//!
//! Each bone's rotation is on a spring toward that of the bone before it. The springs are in the
//! creature's space, so the root's spin and the jolts at the tail's base are fed in to leave it behind.
//! Each bone casts at most one ray a tick, and remembers the ground that it found as a plane.

use super::carriage::Carriage;
use super::error::{BodyError, chain_carrier};
use super::probe::BodyProbe;
use super::targets::BodyTargets;
use crate::base::math::{approach, arc, lerp, rotation_by, scaled_axis_of};
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::base::spring::{Spring, SpringStep};
use crate::pose::Pose;
use crate::rig::{BodyBones, Skeleton};
use crate::{Hit, Transform, World};
use glam::Vec3;
use std::f32::consts::PI;

struct Tuning {
    /// How long the tip takes to follow the base, in √(length/g).
    lag: f32,
    /// The fraction of a jolt at the base that the tail is left behind by.
    inertia: f32,
    /// The fraction of that in a stride that is a clip's.
    styled_inertia: f32,
    /// The most that a whole tail bends by following through, in radians.
    max_bend: f32,
    /// That bend is divided among at least this many bones.
    min_bend_bones: f32,
    /// The fraction of its droop that a tail keeps at full speed and in the air.
    moving_droop: f32,
    /// Seconds between the rays of a bone that is clear of the ground.
    ray_interval: f32,
    /// Seconds for which ground is remembered, once nothing as high is found.
    ground_memory: f32,
    /// How far beyond its skin a bone looks for ground, in lengths of the tail.
    ray_margin: f32,
    /// A tail goes over a surface that faces up by more than this cosine, and along any other.
    max_wall_cosine: f32,
    /// The sine of the steepest angle at which a bone is lifted off its ground.
    max_lift_sine: f32,
}

const TUNING: Tuning = Tuning {
    lag: 0.75,
    inertia: 0.9,
    styled_inertia: 0.1,
    max_bend: 1.7,
    min_bend_bones: 3.0,
    moving_droop: 0.2,
    ray_interval: 0.05,
    ground_memory: 0.1,
    ray_margin: 0.12,
    max_wall_cosine: 0.2,
    max_lift_sine: 0.9,
};

/// Where the vertical rays round the end of a bone go, in its radii from there.
const END_RAYS: [Vec3; 3] =
    [Vec3::new(1.2, 0.0, -1.0), Vec3::new(0.0, 0.0, -2.5), Vec3::new(-1.2, 0.0, -1.0)];

/// Seconds. Velocities are smoothed over long enough to even out a root that is moved at a
/// network's rate.
pub(crate) const VELOCITY_HALF_LIFE: f32 = 0.035;

/// What moves a tail in one tick.
pub(crate) struct TailDrive {
    /// The root's velocity, in its own axes.
    pub velocity: Vec3,
    /// The root's angular velocity, in its own axes.
    pub spin: Vec3,
    /// In m/s².
    pub gravity: f32,
    /// Radians that the tail hangs by, at rest.
    pub droop: f32,
    /// Scales how far it lags.
    pub looseness: f32,
}

#[derive(Clone, Debug)]
struct TailLink {
    bone: usize,
    /// From its start to its end, at rest.
    span: Vec3,
    /// The gap that its end keeps from the ground.
    radius: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Tail {
    /// The bone that it hangs from.
    carrier: usize,
    /// Where it starts, at rest.
    base: Vec3,
    links: Vec<TailLink>,
    length: f32,
}

/// A plane that a bone stays clear of, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TailGround {
    pub point: Vec3,
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct TailLinkState {
    /// Its rotation from rest.
    pub rotation: Spring,
    /// The ground last found near its end.
    pub ground: Option<TailGround>,
    /// Seconds until its next ray, or until that ground is forgotten.
    pub wait: f32,
    /// The ray that it cast last: 0 for the one along the bone, and from 1 up for the [`END_RAYS`].
    pub ray: u8,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct TailState {
    pub links: Vec<TailLinkState>,
    /// Where the base was in the last tick.
    pub base: Vec3,
    /// How fast the base moves on the root.
    pub own_velocity: Vec3,
    /// That plus the root's velocity.
    pub velocity: Vec3,
}

impl Tail {
    /// `None` if the body has no tail.
    pub fn new(skeleton: &Skeleton, body: &BodyBones) -> Result<Option<Self>, BodyError> {
        let Some(&first) = body.tail.first() else { return Ok(None) };
        let mut links = Vec::new();
        for (index, &bone) in body.tail.iter().enumerate() {
            let end = body.tail.get(index + 1).map_or(body.tail_end, |&next| skeleton.at(next));
            // A tail that was modelled low is not lifted off level ground.
            let radius = body.tail_radius.min(end.y).max(0.0);
            links.push(TailLink { bone, span: end - skeleton.at(bone), radius });
        }
        let length = links.iter().map(|link| link.span.length()).sum::<f32>().max(1e-6);
        let carrier = chain_carrier(skeleton, &body.tail)?;
        Ok(Some(Self { carrier, base: skeleton.at(first), links, length }))
    }

    /// Advances `state` by one tick, and poses the tail.
    pub fn pose(
        &self,
        state: &mut TailState,
        targets: &BodyTargets,
        carriage: Option<&Carriage>,
        drive: &TailDrive,
        probe: &mut BodyProbe<impl World>,
        pose: &mut Pose,
    ) {
        let pelvis = pose.movement(self.carrier);
        let delta = probe.delta;
        let count = self.links.len() as f32;
        let is_first = state.links.len() != self.links.len();
        state.links.resize(self.links.len(), TailLinkState::default());
        let elapsed = if is_first { 0.0 } else { delta };
        let jolt = state.follow_base(pelvis.point(self.base), drive.velocity, elapsed);

        let lag = TUNING.lag * drive.looseness * (self.length / drive.gravity).sqrt();
        let step = SpringStep::new(lag / count, delta);
        let droop = drive.droop
            * lerp(1.0, TUNING.moving_droop, targets.exertion.max(targets.air))
            * carriage.map_or(1.0, |carriage| 1.0 - carriage.weight);
        let inertia = TUNING.inertia * lerp(1.0, TUNING.styled_inertia, targets.styled);
        let max_lag =
            if is_first { 0.0 } else { TUNING.max_bend / count.max(TUNING.min_bend_bones) };
        // The springs have what the tail does besides its carriage.
        let own = pelvis.rotation * Carriage::turn_of(carriage, self.carrier).conjugate();
        let mut previous = scaled_axis_of(own) + Vec3::new(-targets.whip, targets.wag, 0.0);
        for (index, (link, state)) in self.links.iter().zip(&mut state.links).enumerate() {
            let carried = Carriage::turn_of(carriage, link.bone);
            let link = &TailLink { span: carried * link.span, ..*link };
            // A limp tail bends most at its root, and each bone half as much as the one before.
            let goal = previous + Vec3::X * (droop * 0.5f32.powi(index as i32 + 1));
            let spring = &mut state.rotation;
            spring.value -= drive.spin * delta;
            spring.velocity += jolt.cross(link.span.normalize_or_zero()) * (inertia / self.length);
            spring.advance(goal, PI, &step);
            spring.value = goal + (spring.value - goal).clamp_length_max(max_lag);

            pose.set_rotation_from_rest(link.bone, rotation_by(spring.value) * carried);
            // A body that sits down brings its tail to the ground sooner than the next ray would tell.
            if targets.is_resting && state.ground.is_none() {
                state.wait = 0.0;
            }
            state.keep_clear(link, pose.transform(link.bone).position, self.length, probe);
            previous = state.rotation.value;
            pose.set_rotation_from_rest(link.bone, rotation_by(previous) * carried);
        }
    }
}

impl TailLinkState {
    /// Rotates the bone, which starts at `start`, by the least that takes its end clear of the ground.
    fn keep_clear(
        &mut self,
        link: &TailLink,
        start: Vec3,
        tail_length: f32,
        probe: &mut BodyProbe<impl World>,
    ) {
        let rotation = rotation_by(self.rotation.value);
        let (direction, length) = (rotation * link.span).normalize_and_length();
        self.wait -= probe.delta;
        if self.ground.is_some() || self.wait <= 0.0 {
            let end = start + direction * length;
            let margin = link.radius + TUNING.ray_margin * tail_length;
            let hit = match self.next_ray() {
                Some(offset) => {
                    let beside = end + offset * link.radius;
                    probe.cast(beside + Vec3::Y * margin, beside - Vec3::Y * margin)
                }
                None => probe.cast(start, end + direction * (0.5 * margin) - Vec3::Y * margin),
            };
            self.remember_ground(hit, probe.root.point(end), probe.root.up());
        }

        if let Some(ground) = self.ground
            && length > 0.0
        {
            let point = probe.root.local_point(ground.point);
            let normal = probe.root.rotation.conjugate() * ground.normal;
            let needed_rise = link.radius - (start - point).dot(normal);
            let min_sine = (needed_rise / length).clamp(-1.0, TUNING.max_lift_sine);
            if direction.dot(normal) < min_sine {
                let along = direction.reject_from_normalized(normal).try_normalize();
                let along = along.unwrap_or(Vec3::Y);
                let clear = along * (1.0 - min_sine * min_sine).sqrt() + normal * min_sine;
                self.rotation.value = scaled_axis_of(arc(direction, clear) * rotation);
                self.rotation.velocity = self.rotation.velocity.project_onto_normalized(normal);
            }
        }
    }

    /// The next of the [`END_RAYS`], or `None` for the ray along the bone. That one tells whether ground
    /// is near. While it is, they are all cast in turn.
    fn next_ray(&mut self) -> Option<Vec3> {
        let ray_count = END_RAYS.len() as u8 + 1;
        self.ray = if self.ground.is_some() { self.ray.wrapping_add(1) % ray_count } else { 0 };
        let index = self.ray.checked_sub(1)?;
        Some(END_RAYS[usize::from(index)])
    }

    /// Keeps what a ray has hit if it is no farther from the bone's `end` than the remembered ground, or
    /// if that has expired. All is in world space.
    fn remember_ground(&mut self, hit: Option<Hit>, end: Vec3, up: Vec3) {
        let found = hit.map(|hit| {
            let is_floor = hit.normal.dot(up) > TUNING.max_wall_cosine;
            TailGround { point: hit.point, normal: if is_floor { up } else { hit.normal } }
        });
        let gap_to = |ground: Option<TailGround>| {
            ground.map_or(f32::MAX, |ground| (end - ground.point).dot(ground.normal))
        };
        if self.wait <= 0.0 || gap_to(found) <= gap_to(self.ground) {
            self.ground = found;
            self.wait = if found.is_some() { TUNING.ground_memory } else { TUNING.ray_interval };
        }
    }
}

impl TailState {
    /// Returns the change in the base's velocity. Its own part is smoothed as the root's is, so that
    /// they cancel where the root jumps under a steady body.
    fn follow_base(&mut self, base: Vec3, root_velocity: Vec3, delta: f32) -> Vec3 {
        let moved = base - self.base;
        self.base = base;
        if delta <= 0.0 {
            self.own_velocity = Vec3::ZERO;
            self.velocity = root_velocity;
            return Vec3::ZERO;
        }
        let blend = approach(VELOCITY_HALF_LIFE, delta);
        self.own_velocity = self.own_velocity.lerp(moved / delta, blend);
        let last_velocity = self.velocity;
        self.velocity = root_velocity + self.own_velocity;
        self.velocity - last_velocity
    }

    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        for link in &mut self.links {
            if let Some(ground) = &mut link.ground {
                ground.point = movement.point(ground.point);
                ground.normal = (movement.rotation * ground.normal).normalize();
            }
        }
    }
}

impl Plausible for TailGround {
    fn is_plausible(&self) -> bool {
        self.normal != Vec3::ZERO && plausible!(self.point, Unit(self.normal))
    }
}

impl Plausible for TailLinkState {
    fn is_plausible(&self) -> bool {
        plausible!(self.rotation, self.wait, self.ground)
    }
}

impl Plausible for TailState {
    fn is_plausible(&self) -> bool {
        plausible!(self.base, self.own_velocity, self.velocity, self.links[..])
    }
}
