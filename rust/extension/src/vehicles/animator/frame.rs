//! When a track does what: rays in physics ticks, and what is seen once for each drawn frame.

use super::{Rig, TrackAnimator3D};
use crate::bridge::convert::{Placement, ToGlam};
use crate::bridge::monitors::Stage;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::report::flush;
use crate::bridge::ticking::is_editor;
use crate::bridge::ticking::is_on_main_thread;
use crate::vehicles::{OUT_OF_RANGE, locate};
use glam::Vec3;
use godot::classes::{CharacterBody3D, Engine, RigidBody3D};
use godot::prelude::*;
use skitter_motion::tracks::{Frame, GearSettings};
use skitter_motion::{Pose, SurfaceId};
use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The least and the most frames between tries at a rig that has problems.
const RETRY: (u32, u32) = (2, 128);
/// Frames between fittings in the editor, while the node is selected.
const PREVIEW_INTERVAL: u32 = 20;

/// A track that stands still does its work in one tick or frame of so many.
const DOZE: u32 = 16;

/// For how many ticks and frames a track has been where it is.
#[derive(Default)]
pub(super) struct Idle {
    at: Transform3D,
    ticks: u32,
    frames: u32,
}

/// A track that moves in ticks, and is not interpolated, is posed in the tick. The engine then hands
/// each wheel's transform to the renderer once, and not after both the hull's move and its own.
#[derive(Default)]
pub(super) struct Posing {
    /// Where the track was when it was last posed, and whether that was in a tick.
    at: Transform3D,
    is_from_tick: bool,
    /// The ticks since the last frame, and in that frame. With several, the frame does the posing.
    ticks: [u32; 2],
}

/// Decides when the rig is found again.
#[derive(Default)]
pub(super) struct Fitting {
    /// Of the settings that the rig was found with.
    fingerprint: u64,
    /// Frames since then, and how many to wait if it had problems.
    age: u32,
    retry: Option<u32>,
    /// Whether the rig has yet to be posed.
    is_fresh: bool,
    pub is_watched: Cell<bool>,
}

/// What a track stands on, as it was last drawn.
pub(super) struct Ground {
    surface: SurfaceId,
    node: Gd<Node3D>,
    transform: Transform3D,
}

impl TrackAnimator3D {
    pub(super) fn tick(&mut self) {
        let _timer = Stage::Vehicles.time();
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        if self.rig.is_none() {
            self.fit();
        }
        let transform = self.base().get_global_transform();
        if std::mem::replace(&mut self.idle.at, transform) != transform || !self.gear.is_still() {
            (self.idle.ticks, self.idle.frames) = (0, 0);
        }
        self.idle.ticks = self.idle.ticks.wrapping_add(1);
        self.posing.ticks[0] = self.posing.ticks[0].saturating_add(1);
        self.posing.is_from_tick = false;
        if self.idle.ticks > DOZE && !self.idle.ticks.is_multiple_of(DOZE) {
            return flush!(self);
        }
        if !Probe::is_ready(&self.probe) {
            let vehicle = self.vehicle();
            let probe = Probe::new(&mut self.base_mut(), vehicle);
            self.probe = Some(probe);
        }
        let settings = self.settings();
        let delta = self.base().get_physics_process_delta_time() as f32;
        if let Some(probe) = self.probe.as_mut().filter(|_| locate(transform).is_some()) {
            self.gear.follow_ground(&transform.glam(), &settings, delta, probe.begin_tick());
            self.leave_mark(&transform.glam());
        }
        if transform != self.posing.at
            && self.posing.ticks.iter().all(|&count| count <= 1)
            && !self.base().is_physics_interpolated_and_enabled()
        {
            (self.posing.at, self.posing.is_from_tick) = (transform, true);
            self.pose(delta);
        }
        flush!(self);
    }

    pub(super) fn draw(&mut self) {
        let _timer = Stage::Vehicles.time();
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let transform = self.base().get_global_transform();
        self.posing.ticks = [0, self.posing.ticks[0]];
        self.posing.is_from_tick &= std::mem::replace(&mut self.posing.at, transform) == transform;
        if self.posing.is_from_tick && self.rig.is_some() {
            return;
        }
        if self.idle.ticks > DOZE && self.rig.is_some() && transform == self.idle.at {
            self.idle.frames = self.idle.frames.wrapping_add(1);
            if !self.idle.frames.is_multiple_of(DOZE) {
                return;
            }
        }
        let delta = self.base().get_process_delta_time() as f32;
        self.pose(delta);
        flush!(self);
    }

    fn pose(&mut self, delta: f32) {
        if self.needs_fitting() {
            self.fit();
        }
        let is_fresh = std::mem::take(&mut self.fitting.is_fresh);
        let has_moved = !is_editor() && self.roll(delta);
        if let Some(rig) = self.rig.as_mut().filter(|_| has_moved || is_fresh) {
            rig.show(&self.gear);
        }
    }

    /// `speed` gives how much faster than the ground a tread runs, from its global place.
    pub(in crate::vehicles) fn spin(&mut self, speed: impl FnOnce(Vec3) -> f32) {
        let at = self.base().get_global_transform().glam().transform_point3(self.gear.contact());
        self.gear.set_spin(speed(at));
    }

    fn roll(&mut self, delta: f32) -> bool {
        let mut node = self.base().clone();
        let Some(Placement { pose, scale }) = locate(node.get_global_transform_interpolated())
        else {
            self.reporter.problem(OUT_OF_RANGE);
            self.reset();
            return false;
        };
        let tick_share = node
            .is_physics_interpolated_and_enabled()
            .then(|| Engine::singleton().get_physics_interpolation_fraction() as f32);
        let carry = self.follow_ground();
        self.idle.ticks = if carry.is_some() { 0 } else { self.idle.ticks };
        let settings = self.settings();
        self.gear.roll(&Frame { pose, scale, carry, tick_share, delta }, &settings)
    }

    /// How the ground has moved since the last frame.
    fn follow_ground(&mut self) -> Option<Pose> {
        self.ground.take_if(|it| !it.node.is_instance_valid() || !it.node.is_inside_tree());
        let carry = self.ground.as_mut().and_then(|ground| {
            let now = ground.node.get_global_transform_interpolated();
            let before =
                Some(std::mem::replace(&mut ground.transform, now)).filter(|&it| it != now)?;
            Some(locate(now)?.pose.since(&locate(before)?.pose))
        });
        if self.gear.ground() != self.ground.as_ref().map(|ground| ground.surface) {
            self.ground = self.gear.ground().and_then(|surface| {
                let mut node = collider(surface).filter(|node| node.is_inside_tree())?;
                Some(Ground { surface, transform: node.get_global_transform_interpolated(), node })
            });
        }
        carry
    }

    fn needs_fitting(&mut self) -> bool {
        let fingerprint = self.fingerprint();
        let fitting = &mut self.fitting;
        fitting.age = fitting.age.saturating_add(1);
        if fitting.fingerprint != fingerprint {
            fitting.retry = None;
            return true;
        }
        fitting.retry.is_some_and(|wait| fitting.age >= wait)
            || (fitting.age >= PREVIEW_INTERVAL && fitting.is_watched.take())
            || self.rig.as_mut().is_none_or(|rig| !rig.is_intact())
    }

    fn fit(&mut self) {
        // Dropping the last rig puts the model back as it was made.
        self.rig = None;
        let (mut rig, mut gear, problems) = Rig::find(self);
        gear.resume(&self.gear);
        let wait = self.fitting.retry.map_or(RETRY.0, |last| (2 * last).min(RETRY.1));
        let retry = (!problems.is_empty()).then_some(wait);
        let fingerprint = self.fingerprint();
        let is_news = fingerprint != self.fitting.fingerprint
            || retry.is_some() != self.fitting.retry.is_some();
        self.fitting = Fitting { fingerprint, retry, is_fresh: true, ..Fitting::default() };
        let mut instance = self.get_link_instance();
        rig.place_links(&mut instance, &mut self.base_mut());
        self.link_instance = instance;
        if !is_editor() {
            rig.claim();
            problems.iter().for_each(|problem| self.reporter.problem(problem));
        } else if is_news {
            self.base_mut().update_configuration_warnings();
        }
        (self.rig, self.gear) = (Some(rig), gear);
    }

    /// Scripts can change a list in place, which no setter would hear of.
    fn fingerprint(&self) -> u64 {
        let mut state = DefaultHasher::new();
        let Vector3 { x, y, z } = self.wheel_axle;
        let numbers =
            [x, y, z, self.tread_thickness, self.scroll_length, self.link_length, self.link_sag];
        numbers.map(f32::to_bits).hash(&mut state);
        self.wheel_radii.as_slice().iter().take(64).for_each(|it| it.to_bits().hash(&mut state));
        (self.tread_mode, self.scroll_axis, self.scroll_surface, self.link_keep_loop)
            .hash(&mut state);
        (&self.skeleton, &self.scroll_mesh, &self.scroll_parameter).hash(&mut state);
        (self.wheel_nodes.0.hash_u32(), self.suspension_wheels.as_slice()).hash(&mut state);
        for bones in [&self.wheel_bones, &self.scroll_bones, &self.link_bones] {
            bones.as_slice().hash(&mut state);
        }
        self.link_mesh.as_ref().map(Gd::instance_id_unchecked).hash(&mut state);
        state.finish()
    }

    fn settings(&mut self) -> GearSettings {
        GearSettings {
            suspension_travel: number!(self.suspension_travel),
            spring_half_life: number!(self.suspension_half_life),
            teleport_distance: number!(self.teleport_distance),
            collision_mask: self.collision_mask as u32,
        }
    }

    /// The node at and under which bodies are the vehicle's own.
    fn vehicle(&self) -> Gd<Node> {
        let this: Gd<Node> = self.base().clone().upcast();
        let is_driven = |node: &Gd<Node>| {
            node.clone().try_cast::<CharacterBody3D>().is_ok()
                || node.clone().try_cast::<RigidBody3D>().is_ok()
        };
        let mut above = std::iter::successors(this.get_parent(), |node| node.get_parent());
        above.find(is_driven).or(this.get_parent()).unwrap_or(this)
    }
}
