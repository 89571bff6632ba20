//! One tick of a turret: finds the target, runs the core in the hull's space and poses the parts.

use super::TurretAim3D;
use super::rig::TurretRig;
use crate::bridge::convert::{ToEngine, ToGlam, invert};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::number;
use crate::bridge::report::flush;
use crate::bridge::ticking::{Emission, UpdateMode, is_editor};
use crate::vehicles::placement::{OUT_OF_RANGE, checked_placement};
use glam::{Vec2, Vec3};
use godot::classes::Engine;
use godot::prelude::*;
use skitter_motion::tracks::{Deck, Turret, TurretSettings, TurretState};
use std::f32::consts::FRAC_PI_2;

/// Radians per second, at which any angle is reached within a tick.
const INSTANT_RATE: f32 = 1e9;
/// Metres from the world's origin. A target that is farther off is refused.
const MAX_TARGET_DISTANCE: f32 = 1e12;

impl TurretAim3D {
    /// What a vehicle's snapshot keeps of it. The vehicle fills in the name.
    pub(in crate::vehicles) fn state(&self) -> TurretState {
        TurretState {
            name: String::new(),
            angles: self.angles,
            is_on_target: self.is_on_target,
            target_position: self.lead.last_position,
            target_velocity: self.lead.velocity,
        }
    }

    /// Takes on what [`Self::state`] returned.
    pub(in crate::vehicles) fn restore(&mut self, state: &TurretState) {
        self.angles = state.angles;
        self.is_on_target = state.is_on_target;
        self.lead.last_position = state.target_position;
        self.lead.velocity = state.target_velocity;
        if let Some(rig) = self.ensure_rig() {
            let rest = Turret::new(*rig.turret.mount());
            rig.jump_to(state.angles.unwrap_or(Vec2::new(rest.traverse, rest.elevation)));
        }
        flush!(self);
    }

    /// Returns the signal to emit, if it has acquired or lost its target.
    pub(super) fn tick(&mut self, delta: f32) -> Option<Emission> {
        let _timer = Stage::Vehicles.time();
        let is_on_target = self.aim(delta).unwrap_or(false);
        if is_on_target == self.is_on_target {
            return None;
        }
        self.is_on_target = is_on_target;
        let signal = if is_on_target { "target_acquired" } else { "target_lost" };
        Some(Emission(signal.into(), Vec::new()))
    }

    /// Returns whether it is on target, or `None` if it has no target or cannot aim.
    fn aim(&mut self, delta: f32) -> Option<bool> {
        let to_world = self.ensure_rig()?.parts.space_at(0);
        let Some(to_hull) = checked_placement(to_world.engine()).and(invert(&to_world)) else {
            self.reporter.problem(OUT_OF_RANGE);
            return None;
        };
        let (muzzle, _) = self.rig.as_ref()?.turret.line_of_fire();
        let muzzle = to_world.transform_point3(muzzle);
        let shell_speed = number!(self.shell_speed);
        let gravity_scale = number!(self.shell_gravity_scale);
        let mut target = None;
        let mut is_in_range = false;
        if let Some(position) = self.target_position() {
            let solution = self.lead.aim_point(muzzle, position, shell_speed, gravity_scale, delta);
            let (Ok(point) | Err(point)) = solution;
            target = Some(to_hull.transform_point3(point));
            is_in_range = solution.is_ok();
        }

        let tolerance = number!(self.tolerance);
        let mut settings = self.settings();
        let node = self.base().clone();
        let rig = self.rig.as_mut()?;
        if target.is_some() || rig.turret.traverse != 0.0 {
            rig.measure_deck(&node);
        }
        if !rig.has_gun {
            // Nothing shows the elevation, so it must not keep the turret from being on target.
            settings.elevation_rate = INSTANT_RATE;
            settings.elevation_limits = (-FRAC_PI_2, FRAC_PI_2);
        }
        rig.previous = rig.turret;
        let delta = if self.active { delta } else { 0.0 };
        let deck = rig.deck.as_ref().unwrap_or(&Deck::NONE);
        let has_caught_up = rig.turret.advance(deck, target, &settings, delta);
        rig.show(rig.turret);
        let Turret { traverse, elevation, .. } = rig.turret;
        self.angles = Some(Vec2::new(traverse, elevation));
        let is_aligned = rig.turret.error(target?) <= tolerance;
        Some(is_aligned && is_in_range && (has_caught_up || self.is_on_target))
    }

    /// The engine interpolates nodes, but not bones.
    pub(super) fn draw_between_ticks(&mut self) {
        if self.update_mode == UpdateMode::Physics
            && self.base().is_physics_interpolated_and_enabled()
            && let Some(rig) = &mut self.rig
            && rig.parts.is_intact()
        {
            let fraction = Engine::singleton().get_physics_interpolation_fraction() as f32;
            rig.show(rig.turret.interpolated_from(&rig.previous, fraction));
        }
    }

    /// The rig, found again if it has changed. The editor gets none, so nothing there is moved.
    pub(super) fn ensure_rig(&mut self) -> Option<&mut TurretRig> {
        if self.rig.as_mut().is_none_or(|rig| !rig.parts.is_intact()) {
            self.rig = None;
            if is_editor() {
                return None;
            }
            let found = TurretRig::find(&self.setup());
            let mut rig = found.inspect_err(|problem| self.reporter.problem(problem)).ok()?;
            rig.parts.claim(false);
            if let Some(angles) = self.angles {
                rig.jump_to(angles);
            }
            let has_bones = !self.skeleton.is_empty();
            self.base_mut().set_process_internal(has_bones);
            self.rig = Some(rig);
        }
        self.rig.as_mut()
    }

    fn target_position(&mut self) -> Option<Vec3> {
        if self.found_target.get().is_none() {
            if self.target.is_empty() {
                return None;
            }
            self.found_target = NodeRef::find(&self.base(), &self.target);
        }
        let point = self.found_target.get().map(|node| node.get_global_position().glam());
        let point = point.filter(|point| point.length() < MAX_TARGET_DISTANCE);
        if point.is_none() {
            self.reporter.problem("`target` does not lead to a Node3D with a finite position. Point it at one, or clear it.");
        }
        point
    }

    fn settings(&mut self) -> TurretSettings {
        TurretSettings {
            traverse_rate: number!(self.traverse_speed),
            elevation_rate: number!(self.elevation_speed),
            traverse_limits: self
                .traverse_limits()
                .map(|limits| limits.checked(&mut self.reporter)),
            elevation_limits: self.elevation_limits().checked(&mut self.reporter),
        }
    }
}
