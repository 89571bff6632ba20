//! One tick of the controller: observe, step, publish, and only then signal.

use super::detail::{self, Detail};
use super::overlay::Overlay;
use super::{LegGaitController, Schedule};
use crate::convert::{Placement, ToEngine};
use crate::physics::{Probe, collider};
use crate::prefetch::prefetch;
use crate::report::{self, flush};
use crate::ticking::Emission;
use crate::ticking::is_on_main_thread;
use crate::walking::links::Published;
use godot::classes::Engine;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::gait::{self, BodyInput, GaitSettings};
use skitter_motion::ik::Sole;

impl LegGaitController {
    pub(super) fn tick(&mut self, delta: f32) -> Vec<Emission> {
        prefetch(self.walker.feet());
        self.wiring.feet.iter().for_each(|foot| prefetch(&**foot));
        self.wiring.body.iter().for_each(|(_, body)| prefetch(&**body));
        self.step(delta);
        flush!(self);
        if self.events.is_empty() { Vec::new() } else { self.take_emissions() }
    }

    /// Where the controller is. Finds and measures the creature's nodes first, if they have changed.
    pub(super) fn measure(&mut self) -> Option<Placement> {
        let frame = Placement::of(
            self.base().is_inside_tree().then(|| self.base().get_global_transform())?,
        )?;
        let is_current = self.is_wired
            && !frame.is_rescaled_from(self.wiring.scale)
            && !self.wiring.feet.iter().any(|foot| foot.lock().changed);
        if !is_current {
            let had = self.wiring.feet.len();
            let origins = self.wiring.connect(&self.base().clone(), &frame);
            if had > 0 {
                self.walker.rearrange(&origins);
            }
            self.is_wired = true;
        }
        Some(frame)
    }

    fn step(&mut self, delta: f32) {
        if !is_on_main_thread(&mut self.reporter) {
            return;
        }
        if !Probe::is_ready(&self.probe) {
            let creature = self.creature();
            let probe = Probe::new(&mut self.base_mut(), creature);
            self.probe = Some(probe);
        }
        let Some(frame) = self.measure() else {
            self.reporter.problem(report::BAD_TRANSFORM);
            return self.stand_down(false);
        };
        let pattern_problems = self.wiring.refresh_patterns(&self.patterns);
        for problem in self.wiring.problems.drain(..).chain(pattern_problems) {
            self.reporter.problem(&problem);
        }
        if !self.wiring.is_sound {
            return self.stand_down(false);
        }

        let settings = self.settings();
        let moves_root = settings.posture.is_some_and(|posture| posture.moves_root);
        let distance =
            self.reporter.number("detail_distance", self.detail_distance, 0.0..=1e9, 0.0);
        let may_sleep = self.sleep_when_unseen && !moves_root;
        let radius = if may_sleep { self.wiring.rig.radius() } else { 0.0 };
        let detail = detail::choose(&self.base(), frame.pose.position, radius, distance, may_sleep);
        let mut input = BodyInput::new(frame.pose);
        input.coarse = detail != Detail::Full;
        if let Some(crawler) = &self.wiring.crawler {
            let mut crawler = crawler.lock();
            (input.time_to_land, crawler.coarse) = (crawler.time_to_land, input.coarse);
            if std::mem::take(&mut crawler.teleported) {
                self.walker.reset();
                self.wiring.withdraw(false);
            }
        }
        if detail == Detail::Asleep {
            return self.stand_down(true);
        }

        let Some(probe) = &mut self.probe else { return };
        probe.log = self.debug_draw.then(|| probe.log.take().unwrap_or_default());
        let events = &mut self.events;
        self.walker.advance(
            &self.wiring.rig,
            &settings,
            &input,
            delta,
            probe.begin_tick(),
            |event| events.push(event),
        );
        if let Some(problem) = probe.blindness() {
            self.reporter.problem(&super::on_rays(problem));
        }
        if moves_root && self.walker.root() != frame.pose {
            self.move_root(self.walker.root().since(&frame.pose));
        }
        self.publish(delta);
        if self.debug_draw || self.overlay.is_some() {
            self.draw_overlay(delta);
        }
    }

    pub(in crate::walking) fn settings(&mut self) -> GaitSettings {
        let mut settings = GaitSettings::default();
        settings.schedule = match self.schedule {
            Schedule::Pattern => gait::Schedule::Pattern,
            Schedule::Diagonal => gait::Schedule::Diagonal,
            Schedule::FarthestFirst => gait::Schedule::FarthestFirst,
        };
        let check = &mut self.reporter;
        settings.overshoot =
            check.number("overshoot", self.overshoot, 0.0..=1.0, settings.overshoot);
        settings.step_length =
            check.number("step_length", self.step_length, 0.01..=2.0, settings.step_length);
        settings.step_height =
            check.number("step_height", self.step_height, 0.0..=1.0, settings.step_height);
        settings.step_duration =
            check.number("step_duration", self.step_duration, 0.01..=60.0, settings.step_duration);
        let body = self
            .wiring
            .body
            .as_ref()
            .filter(|(aligner, _)| aligner.is_instance_valid() && aligner.is_active());
        settings.posture = body.map(|(_, link)| link.lock().settings);
        if let Some(height) = settings.posture.as_mut().and_then(|posture| posture.height.as_mut())
        {
            *height *= self.wiring.scale.y;
        }
        settings
    }

    /// Hands the feet and the posture to the modifiers.
    pub(super) fn publish(&mut self, delta: f32) {
        let engine = self.base().is_physics_interpolated_and_enabled().then(Engine::singleton);
        let frame = engine
            .filter(|engine| engine.is_in_physics_frame())
            .map(|engine| engine.get_physics_frames());
        self.publish_as_of(frame, delta);
    }

    /// `frame` is the physics frame to interpolate toward, if any.
    pub(super) fn publish_as_of(&mut self, frame: Option<u64>, delta: f32) {
        for (link, foot) in self.wiring.feet.iter().zip(self.walker.feet()) {
            let mut link = link.lock();
            Published::update(&mut link.position, foot.position(), frame);
            if let Some(normals) = &mut link.normals {
                let now = foot.normal().unwrap_or_else(|| self.walker.root().up());
                *normals = [normals[1], Sole::normal_after(normals[1], now, delta)];
            }
            (link.foothold, link.planted, link.asleep) =
                (foot.foothold(), foot.planted_on().is_some(), false);
        }
        if let Some((_, link)) = &self.wiring.body {
            Published::update(
                &mut link.lock().posture,
                self.walker.posture(&self.wiring.rig),
                frame,
            );
        }
    }

    pub(super) fn stand_down(&mut self, asleep: bool) {
        self.walker.reset();
        self.wiring.withdraw(asleep);
    }

    fn move_root(&mut self, movement: Pose) {
        let Some(mut root) =
            self.base().get_parent_node_3d().filter(|_| self.wiring.crawler.is_none())
        else {
            return self.reporter.problem("its BodyAligner is set to move the root, which must be a Node3D and not a SurfaceCrawler3D. Set the aligner's `mode` to Body Bone.");
        };
        if let Some(placement) = Placement::of(root.get_global_transform()) {
            let moved =
                Placement { pose: movement * placement.pose, ..placement }.affine().engine();
            let _reentrant = self.base_mut();
            root.set_global_transform(moved);
        }
    }

    fn draw_overlay(&mut self, delta: f32) {
        if !self.debug_draw {
            return self.overlay.take().into_iter().for_each(Overlay::remove);
        }
        let mut overlay = self.overlay.take().unwrap_or_else(|| Overlay::new(&mut self.base_mut()));
        let rays =
            self.probe.iter_mut().flat_map(|probe| &mut probe.log).flat_map(|log| log.drain(..));
        overlay.draw(&self.walker, &self.wiring.homes, self.wiring.rig.leg_length(), rays, delta);
        self.overlay = Some(overlay);
    }

    /// The signals for this tick's events, leaving out those that nobody listens to.
    fn take_emissions(&mut self) -> Vec<Emission> {
        let node = self.base().clone();
        let emissions = self.events.drain(..).filter_map(|event| {
            let name = &self.signal_names[usize::from(event.planted)];
            node.has_connections(name).then(|| {
                let (leg, at) = (event.leg as i32, event.at);
                Emission(
                    name.clone(),
                    vslice![leg, at.point.engine(), at.normal.engine(), collider(at.surface)]
                        .to_vec(),
                )
            })
        });
        emissions.collect()
    }
}
