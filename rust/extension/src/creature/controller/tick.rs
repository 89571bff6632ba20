//! One tick of the controller: observe, step, publish, and only then signal.

use super::detail::{self, Detail};
use super::overlay::Overlay;
use super::{FastGait, LegGaitController, Schedule, patterns};
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::node_footprint;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::registry::{Footprint, Seat, Tick, Ticked, footprint_of};
use crate::bridge::report::{self, flush};
use crate::bridge::ticking::{Emission, is_on_main_thread};
use crate::creature::cell::{Ride, State};
use godot::prelude::*;
use skitter_motion::gait::{self, BodyInput, FootEvent};
use skitter_motion::locomote::gait::natural;
use skitter_motion::{Pose, World};
use std::sync::Arc;

impl Ticked for LegGaitController {
    const STAGE: Stage = Stage::Gait;

    fn tick(&mut self, tick: &Tick) {
        for emission in self.step(tick) {
            emission.defer(&mut self.base().clone());
        }
    }

    fn footprint(&self) -> Footprint {
        let state = self.cell.lock();
        let (address, _) = footprint_of(&*state);
        let head = (address, footprint_of(&state.creature.crawler).0.saturating_sub(address));
        [
            footprint_of(self),
            head,
            footprint_of(state.feet.as_slice()),
            state.build.rig.footprint(),
            node_footprint(&self.base()),
        ]
    }

    fn seat(&mut self) -> &mut Seat<Self> {
        &mut self.seat
    }
}

impl State {
    /// Moves the legs and the body, and leaves them for the modifiers.
    #[inline]
    pub(super) fn walk(
        &mut self,
        input: &BodyInput,
        tick: &Tick,
        world: &mut impl World,
        report: impl FnMut(FootEvent),
    ) {
        let Self { creature, feet, build, shown, .. } = self;
        shown.begin(tick.frame);
        creature.walk(feet, build, input, tick.delta, world, report, |buffer| {
            shown.current.bones.clear();
            shown.current.bones.extend(buffer.changes());
        });
        shown.publish(creature, feet, build, tick.delta);
    }
}

impl LegGaitController {
    pub(super) fn step(&mut self, tick: &Tick) -> Vec<Emission> {
        self.walk(tick);
        flush!(self);
        if self.events.is_empty() { Vec::new() } else { self.take_emissions() }
    }

    /// Where the controller is. Finds and measures the creature's nodes first, if they have changed.
    pub(super) fn measure(&mut self) -> Option<Placement> {
        self.base().is_inside_tree().then(|| self.locate())?
    }

    #[inline]
    fn locate(&mut self) -> Option<Placement> {
        let frame = Placement::of(self.base().get_global_transform())?;
        if frame.is_rescaled_from(self.wiring.scale) || self.cell.lock().is_stale {
            self.connect(frame.scale);
        }
        Some(frame)
    }

    #[cold]
    pub(super) fn connect(&mut self, scale: glam::Vec3) {
        let node = self.base().clone();
        self.wiring.connect(&node, &mut self.cell, scale, self.schedule == Schedule::Natural);
        self.air.find_body(&node);
    }

    /// Hands the rig the patterns if they have changed. Returns what is wrong with them.
    pub(super) fn refresh_patterns(&mut self) -> Vec<String> {
        if !self.wiring.patterns.take_change(&self.patterns) {
            return Vec::new();
        }
        let (fitted, problems) = patterns::fitted(&self.patterns, self.wiring.feet.len());
        self.cell.lock().build.rig.set_patterns(&fitted);
        problems
    }

    fn walk(&mut self, tick: &Tick) {
        if tick.is_audit && !is_on_main_thread(&mut self.reporter) {
            return;
        }
        if !Probe::is_ready(&self.probe) {
            let creature = self.creature();
            let probe = Probe::new(&mut self.base_mut(), creature);
            self.probe = Some(probe);
        }
        let Some(frame) = self.locate() else {
            self.reporter.problem(report::BAD_TRANSFORM);
            return self.cell.lock().stand_down(false);
        };
        if tick.is_audit || !self.wiring.patterns.is_empty() {
            let pattern_problems = self.refresh_patterns();
            for problem in self.wiring.problems.drain(..).chain(pattern_problems) {
                self.reporter.problem(&problem);
            }
        }
        let cell = self.cell.clone();
        let mut guard = cell.lock();
        let state = &mut *guard;
        if !self.wiring.is_sound {
            return state.stand_down(false);
        }
        self.configure(state);
        let moves_root = state.build.gait.posture.is_some_and(|posture| posture.moves_root);
        let distance = number!(self.detail_distance);
        let may_sleep = self.sleep_when_unseen && !moves_root;
        let radius = if may_sleep { state.build.radius() } else { 0.0 };
        let detail = detail::choose(&self.base(), frame.pose.position, radius, distance, may_sleep);
        let mut input = BodyInput::new(frame.pose);
        input.coarse = detail != Detail::Full;
        let mut exchange = |ride: &mut Ride| {
            (input.time_to_land, ride.coarse) = (ride.time_to_land, input.coarse);
            std::mem::take(&mut ride.teleported)
        };
        let is_teleported = self.wiring.crawler.as_ref().is_some_and(|crawler| {
            if Arc::ptr_eq(crawler, &cell) {
                exchange(&mut state.ride)
            } else {
                exchange(&mut crawler.lock().ride)
            }
        });
        if is_teleported || detail == Detail::Asleep {
            state.stand_down(detail == Detail::Asleep);
        }
        let Some(probe) = self.probe.as_mut().filter(|_| detail != Detail::Asleep) else { return };
        probe.log = self.debug_draw.then(|| probe.log.take().unwrap_or_default());
        probe.begin_tick();
        if self.detect_air && self.wiring.crawler.is_none() {
            input.time_to_land =
                self.air.time_to_land(&frame.pose, &state.build, tick.delta, probe);
        }
        state.walk(&input, tick, probe, |event| self.events.push(event));
        let root = state.creature.root();
        drop(guard);

        if let Some(problem) = probe.blindness() {
            self.reporter.problem(&super::on_rays(problem));
        }
        if moves_root && root != frame.pose {
            self.move_root(root.since(&frame.pose));
        }
        if self.debug_draw || self.overlay.is_some() {
            self.draw_overlay(tick.delta);
        }
    }

    /// Hands the creature this node's settings, and those of the modifiers that are active.
    #[inline]
    pub(super) fn configure(&mut self, state: &mut State) {
        let settings = &mut state.build.gait;
        settings.schedule = match self.schedule {
            Schedule::Pattern | Schedule::Natural => gait::Schedule::Pattern,
            Schedule::Diagonal => gait::Schedule::Diagonal,
            Schedule::FarthestFirst => gait::Schedule::FarthestFirst,
        };
        settings.overshoot = number!(self.overshoot);
        settings.step_length = number!(self.step_length);
        settings.step_height = number!(self.step_height);
        settings.step_duration = number!(self.step_duration);
        let has_run = std::mem::take(&mut state.has_run);
        let [has_aligner, has_body] = [0, 1].map(|which| {
            self.wiring.modifiers[which]
                .as_ref()
                .is_some_and(|it| has_run[which] || (it.is_instance_valid() && it.is_active()))
        });
        settings.posture = has_aligner.then_some(state.posture);
        if let Some(height) = settings.posture.as_mut().and_then(|posture| posture.height.as_mut())
        {
            *height *= self.wiring.scale.y;
        }
        if let Some(physique) = &mut state.build.physique {
            physique.influence = if has_body { physique.influence } else { 0.0 };
            physique.style.fast_gait = match self.fast_gait {
                FastGait::Gallop => natural::FastGait::Gallop,
                FastGait::Trot => natural::FastGait::Trot,
                FastGait::Pace => natural::FastGait::Pace,
                FastGait::Bound => natural::FastGait::Bound,
                FastGait::Hop => natural::FastGait::Hop,
            };
        }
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
        overlay.draw(&self.cell.lock(), &self.wiring.homes, rays, delta);
        self.overlay = Some(overlay);
    }

    /// The signals for this tick's events, leaving out those that nobody listens to.
    fn take_emissions(&mut self) -> Vec<Emission> {
        let node = self.base().clone();
        let mut is_heard = [None; 2];
        let emissions = self.events.drain(..).filter_map(|event| {
            let which = usize::from(event.planted);
            let name = &self.signal_names[which];
            is_heard[which].get_or_insert_with(|| node.has_connections(name)).then(|| {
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
