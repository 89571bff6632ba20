//! Updates a track. It casts rays in physics ticks, and poses its parts once for each drawn frame.
//!
//! A track that stands still skips most of both, so that parked vehicles cost little.

use super::rig::TrackRig;
use super::state::{FitState, GroundBody};
use super::{TrackAnimator3D, fit_queue};
use crate::bridge::convert::{Placement, ToGlam};
use crate::bridge::monitors::Stage;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::report::flush;
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::vehicles::placement::{OUT_OF_RANGE, checked_placement};
use glam::Vec3;
use godot::classes::{CharacterBody3D, Engine, RigidBody3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::tracks::{GearFrame, GearSettings};
use std::hash::{DefaultHasher, Hash, Hasher};

struct Tuning {
    /// Frames before a rig that has problems is first found again. The wait doubles with each try.
    min_retry_frames: u32,
    /// The longest that wait becomes, in frames.
    max_retry_frames: u32,
    /// Frames between fittings in the editor, while the node is selected.
    preview_interval: u32,
    /// A track that has stood still for this many ticks works in one tick or frame of so many.
    idle_interval: u32,
}

const TUNING: Tuning =
    Tuning { min_retry_frames: 2, max_retry_frames: 128, preview_interval: 20, idle_interval: 16 };

/// The most entries of `wheel_radii` that are hashed. It is more than a track has wheels.
const MAX_HASHED_RADII: usize = 64;

impl TrackAnimator3D {
    /// Follows the ground, once in each physics tick.
    pub(super) fn tick(&mut self) {
        let _timer = Stage::Vehicles.time();
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        if self.waits_for_rig() {
            return;
        }
        let transform = self.base().get_global_transform();
        if transform != self.idle.transform || !self.gear.is_still() {
            self.idle.ticks = 0;
            self.idle.frames = 0;
        }
        self.idle.transform = transform;
        self.idle.ticks = self.idle.ticks.wrapping_add(1);
        self.timing.ticks_this_frame = self.timing.ticks_this_frame.saturating_add(1);
        self.timing.is_posed_in_tick = false;
        if self.idle.ticks > TUNING.idle_interval
            && !self.idle.ticks.is_multiple_of(TUNING.idle_interval)
        {
            return flush!(self);
        }
        if !Probe::is_ready(&self.probe) {
            let vehicle = self.vehicle();
            let probe = Probe::new(&mut self.base_mut(), vehicle);
            self.probe = Some(probe);
        }
        let settings = self.settings();
        let delta = self.base().get_physics_process_delta_time() as f32;
        if let Some(probe) = &mut self.probe
            && checked_placement(transform).is_some()
        {
            self.gear.follow_ground(&transform.glam(), &settings, delta, probe.begin_tick());
            self.leave_mark(&transform.glam());
        }
        if transform != self.timing.transform
            && self.timing.ticks_this_frame <= 1
            && self.timing.ticks_last_frame <= 1
            && !self.base().is_physics_interpolated_and_enabled()
        {
            self.timing.transform = transform;
            self.timing.is_posed_in_tick = true;
            self.pose(delta);
        }
        flush!(self);
    }

    /// Poses the parts for a drawn frame, unless the last tick has.
    pub(super) fn draw(&mut self) {
        let _timer = Stage::Vehicles.time();
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        if self.waits_for_rig() {
            return;
        }
        let transform = self.base().get_global_transform();
        self.timing.ticks_last_frame = self.timing.ticks_this_frame;
        self.timing.ticks_this_frame = 0;
        self.timing.is_posed_in_tick &= transform == self.timing.transform;
        self.timing.transform = transform;
        if self.timing.is_posed_in_tick {
            return;
        }
        if self.idle.ticks > TUNING.idle_interval
            && !self.fit_state.needs_first_pose
            && transform == self.idle.transform
        {
            self.idle.frames = self.idle.frames.wrapping_add(1);
            if !self.idle.frames.is_multiple_of(TUNING.idle_interval) {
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
        let is_first_pose = std::mem::take(&mut self.fit_state.needs_first_pose);
        let has_moved = !is_editor() && self.roll(delta);
        if let Some(rig) = &mut self.rig
            && (has_moved || is_first_pose)
        {
            rig.show(&self.gear);
        }
    }

    /// Makes the tread run faster than the ground. `speed_at` gives that slip in m/s, from the global
    /// point where the track meets the ground.
    pub(in crate::vehicles) fn set_spin(&mut self, speed_at: impl FnOnce(Vec3) -> f32) {
        let to_world = self.base().get_global_transform().glam();
        let contact = to_world.transform_point3(self.gear.contact());
        self.gear.set_spin(speed_at(contact));
    }

    /// Runs the gear by the track's travel since the last frame. Returns whether anything has moved.
    fn roll(&mut self, delta: f32) -> bool {
        let mut node = self.base().clone();
        let Some(Placement { pose, scale }) =
            checked_placement(node.get_global_transform_interpolated())
        else {
            self.reporter.problem(OUT_OF_RANGE);
            self.reset();
            return false;
        };
        let tick_fraction = node
            .is_physics_interpolated_and_enabled()
            .then(|| Engine::singleton().get_physics_interpolation_fraction() as f32);
        let carry = self.ground_motion();
        self.update_ground_body();
        if carry.is_some() {
            self.idle.ticks = 0;
        }
        let settings = self.settings();
        self.gear.roll(&GearFrame { pose, scale, carry, tick_fraction, delta }, &settings)
    }

    /// How the ground has moved since the last frame, if it has.
    fn ground_motion(&mut self) -> Option<Transform> {
        self.ground.take_if(|it| !it.node.is_instance_valid() || !it.node.is_inside_tree());
        let ground = self.ground.as_mut()?;
        let before = ground.transform;
        let now = ground.node.get_global_transform_interpolated();
        ground.transform = now;
        if now == before {
            return None;
        }
        Some(checked_placement(now)?.pose.since(&checked_placement(before)?.pose))
    }

    /// Looks up the node of the surface that the gear stands on, if that has changed.
    fn update_ground_body(&mut self) {
        if self.gear.ground() == self.ground.as_ref().map(|ground| ground.surface) {
            return;
        }
        self.ground = self.gear.ground().and_then(|surface| {
            let mut node = collider(surface).filter(|node| node.is_inside_tree())?;
            Some(GroundBody { surface, transform: node.get_global_transform_interpolated(), node })
        });
    }

    /// Finds a rig that it lacks, unless it must wait for its turn.
    #[inline]
    fn waits_for_rig(&mut self) -> bool {
        if self.rig.is_none() && fit_queue::take_turn(&mut self.fit_state.waiting_since) {
            self.fit();
            self.timing.is_posed_in_tick = false;
        }
        self.rig.is_none()
    }

    /// Ages the rig by a frame, and returns whether it must be found again.
    fn needs_fitting(&mut self) -> bool {
        let settings_hash = self.settings_hash();
        let state = &mut self.fit_state;
        state.age = state.age.saturating_add(1);
        if state.settings_hash != settings_hash {
            state.retry_age = None;
            return true;
        }
        state.retry_age.is_some_and(|retry_age| state.age >= retry_age)
            || (state.age >= TUNING.preview_interval && state.is_selected.take())
            || self.rig.as_mut().is_none_or(|rig| !rig.is_intact())
    }

    /// Finds and measures the rig.
    fn fit(&mut self) {
        // Dropping the last rig puts the model back as it was made.
        self.rig = None;
        let (mut rig, mut gear, problems) = TrackRig::find(&self.setup());
        gear.resume(&self.gear);
        let retry_age = match self.fit_state.retry_age {
            _ if problems.is_empty() => None,
            Some(last) => Some((2 * last).min(TUNING.max_retry_frames)),
            None => Some(TUNING.min_retry_frames),
        };
        let settings_hash = self.settings_hash();
        let are_warnings_stale = settings_hash != self.fit_state.settings_hash
            || retry_age.is_some() != self.fit_state.retry_age.is_some();
        self.fit_state =
            FitState { settings_hash, retry_age, needs_first_pose: true, ..Default::default() };
        let mut instance = self.get_link_instance();
        rig.place_links(&mut instance, &mut self.base_mut());
        self.link_instance = instance;
        if !is_editor() {
            rig.claim();
            for problem in &problems {
                self.reporter.problem(problem);
            }
        } else if are_warnings_stale {
            self.base_mut().update_configuration_warnings();
        }
        self.rig = Some(rig);
        self.gear = gear;
    }

    /// Hashes the properties that the rig is found from.
    ///
    /// Scripts can change a list in place, which no setter would hear of.
    fn settings_hash(&self) -> u64 {
        let mut state = DefaultHasher::new();
        let Vector3 { x, y, z } = self.wheel_axle;
        let numbers =
            [x, y, z, self.tread_thickness, self.scroll_length, self.link_length, self.link_sag];
        numbers.map(f32::to_bits).hash(&mut state);
        for radius in self.wheel_radii.as_slice().iter().take(MAX_HASHED_RADII) {
            radius.to_bits().hash(&mut state);
        }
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
