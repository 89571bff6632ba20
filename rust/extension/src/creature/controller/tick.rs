//! One tick of the controller: observe, step, publish, and only then signal.

use super::detail::Detail;
use super::overlay::Overlay;
use super::{FastGait, LegGaitController, Schedule, conduct, patterns, ray_problem};
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::{instance_footprint, node_footprint};
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::registry::{Footprint, Seat, Tick, Ticked};
use crate::bridge::report::{self, flush};
use crate::bridge::ticking::{Emission, is_on_main_thread};
use crate::creature::crawler::carrier_mask;
use crate::creature::state::{CrawlerLink, CreatureState};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::prefetch::footprint_of;
use skitter_motion::creature::{Creature, Update, Walk};
use skitter_motion::locomote::gait;
use skitter_motion::locomote::gait::{BodyInput, natural};
use std::sync::Arc;

/// A gait that catches up gradually walks for fewer ticks than this at a time.
const MAX_INTERPOLATED_TICKS: f32 = 1.5;

impl Ticked for LegGaitController {
    const STAGE: Stage = Stage::Gait;

    fn tick(&mut self, tick: &Tick) {
        for emission in self.step(tick) {
            emission.defer(&mut self.base().clone());
        }
    }

    fn footprint(&self) -> Footprint {
        let state = self.state.lock();
        // The state is read from its start up to the crawler's part.
        let (start, _) = footprint_of(&*state);
        let (end, _) = footprint_of(&state.creature.locomotion.crawler);
        let mut footprint = Footprint::from_iter([
            footprint_of(self),
            (start, end.saturating_sub(start)),
            footprint_of(state.creature.feet.as_slice()),
            state.creature.build.rig.footprint(),
            node_footprint(&self.base()),
        ]);
        footprint.extend(state.creature.body_footprints());
        if let Some(aligner) = self.wiring.aligner.as_ref().filter(|it| it.is_instance_valid()) {
            footprint.push(instance_footprint(&*aligner.bind()));
        }
        if let Some(body) = self.wiring.body.as_ref().filter(|it| it.is_instance_valid()) {
            footprint.push(instance_footprint(&*body.bind()));
        }
        footprint
    }

    fn seat(&mut self) -> &mut Seat<Self> {
        &mut self.seat
    }
}

/// Tells a crawler whether detail is coarse and how far to tilt with its ground, and takes its report.
#[inline]
fn exchange(link: &mut CrawlerLink, coarse: bool, ground_tilt: f32) -> CrawlerLink {
    link.ground_tilt = ground_tilt;
    link.coarse = coarse;
    let report = *link;
    link.teleported = false;
    report
}

impl LegGaitController {
    /// Moves on by one tick, and returns the signals to emit.
    pub(super) fn step(&mut self, tick: &Tick) -> Vec<Emission> {
        self.walk(tick);
        flush!(self);
        if self.events.is_empty() && self.conduct_signals.is_empty() {
            Vec::new()
        } else {
            self.take_emissions()
        }
    }

    /// Where the controller is. Finds and measures the creature's nodes first, if they have changed.
    pub(in crate::creature) fn measure(&mut self) -> Option<Placement> {
        if self.base().is_inside_tree() { self.locate() } else { None }
    }

    /// The same, for a controller that is in the tree.
    #[inline]
    fn locate(&mut self) -> Option<Placement> {
        let placement = Placement::of(self.base().get_global_transform())?;
        if placement.is_rescaled_from(self.wiring.scale) || self.state.lock().is_stale {
            self.connect(placement.scale);
        }
        Some(placement)
    }

    /// Finds and measures the creature's nodes, at this global scale.
    #[cold]
    pub(super) fn connect(&mut self, scale: Vec3) {
        let node = self.base().clone();
        self.wiring.connect(&node, &mut self.state, scale, self.schedule == Schedule::Natural);
        self.air.find_body(&node);
        self.bind_actions();
    }

    /// Hands the rig the patterns if they have changed. Returns what is wrong with them.
    pub(super) fn refresh_patterns(&mut self) -> Vec<String> {
        if !self.wiring.patterns.take_change(&self.patterns) {
            return Vec::new();
        }
        let (patterns, problems) = patterns::read(&self.patterns, self.wiring.feet.len());
        self.state.lock().creature.build.rig.set_patterns(&patterns);
        problems
    }

    /// Brings the probe, the wiring and the patterns up to date. Returns where the controller is, or
    /// `None` if it cannot tick.
    #[inline]
    fn prepare(&mut self, tick: &Tick) -> Option<Transform> {
        if tick.is_audit && !is_on_main_thread(&mut self.reporter) {
            return None;
        }
        if !Probe::is_ready(&self.probe) {
            let creature = self.creature_root();
            let probe = Probe::new(&mut self.base_mut(), creature);
            self.probe = Some(probe);
        }
        if tick.is_audit && carrier_mask(&self.base()) != self.wiring.carrier_mask {
            self.state.lock().is_stale = true;
        }
        let Some(placement) = self.locate() else {
            self.reporter.problem(report::BAD_TRANSFORM);
            self.state.lock().stop_walking(false);
            return None;
        };
        if tick.is_audit || !self.wiring.patterns.is_empty() {
            let pattern_problems = self.refresh_patterns();
            for problem in self.wiring.problems.drain(..).chain(pattern_problems) {
                self.reporter.problem(&problem);
            }
        }
        Some(placement.pose)
    }

    fn walk(&mut self, tick: &Tick) {
        let Some(pose) = self.prepare(tick) else { return };
        let shared_state = self.state.clone();
        let mut guard = shared_state.lock();
        let state = &mut *guard;
        if !self.wiring.can_walk {
            state.stop_walking(false);
            return;
        }
        let update = self.choose_update(state, &pose, tick);
        let Creature { locomotion, build, .. } = &mut state.creature;
        if update == Update::Hold {
            return locomotion.skip_walk(tick.delta);
        }
        let Walk { root: pose, delta } =
            locomotion.take_walk(pose, tick.delta, update == Update::Eased, build);
        state.has_leapt = delta > MAX_INTERPOLATED_TICKS * tick.delta;
        let tick = &Tick { delta, frame: tick.frame.filter(|_| !state.has_leapt), ..*tick };
        self.configure(state);

        let moves_root =
            state.creature.build.gait.posture.is_some_and(|posture| posture.moves_root);
        let detail = self.choose_detail(state, &pose, tick);
        let coarse = detail != Detail::Full;
        let ground_tilt = self.ground_tilt(state);
        let crawler = match &self.wiring.crawler_state {
            // That state is this one, which is locked already.
            Some(other) if Arc::ptr_eq(other, &shared_state) => {
                exchange(&mut state.crawler_link, coarse, ground_tilt)
            }
            Some(other) => exchange(&mut other.lock().crawler_link, coarse, ground_tilt),
            None => {
                CrawlerLink { is_riding: state.crawler_link.is_riding, ..CrawlerLink::default() }
            }
        };
        if detail == Detail::Asleep {
            state.stop_walking(true);
            return;
        }
        if crawler.teleported {
            state.stop_walking(false);
        }

        let Some(probe) = &mut self.probe else { return };
        probe.log = if self.debug_draw { Some(probe.log.take().unwrap_or_default()) } else { None };
        probe.begin_tick();
        let time_to_land = if crawler.is_riding {
            Some(f32::INFINITY)
        } else if self.detect_air && !crawler.has_ticked {
            self.air.time_to_land(&pose, &state.creature.build, tick.delta, probe)
        } else {
            crawler.time_to_land
        };
        let CrawlerLink { gather, headroom, walking_velocity, .. } = crawler;
        let input =
            BodyInput { root: pose, time_to_land, coarse, gather, headroom, walking_velocity };
        state.walk(&input, tick, probe, |event| self.events.push(event));
        if let Some(conduct) = &mut state.creature.locomotion.conduct {
            conduct.take_events(|event| self.conduct_signals.push(conduct::signal_for(event)));
        }
        let root = state.creature.locomotion.root();
        drop(guard);

        if let Some(problem) = probe.blindness() {
            self.reporter.problem(&ray_problem(&problem));
        }
        if moves_root && root != pose {
            self.move_root(root.since(&pose));
        }
        if self.debug_draw {
            self.draw_overlay(tick.delta);
        } else if let Some(overlay) = self.overlay.take() {
            overlay.remove();
        }
    }

    /// Hands the creature this node's settings, and those of the modifiers that are active.
    #[inline]
    pub(super) fn configure(&mut self, state: &mut CreatureState) {
        let settings = &mut state.creature.build.gait;
        settings.schedule = match self.schedule {
            Schedule::Pattern | Schedule::Natural => gait::Schedule::Pattern,
            Schedule::Diagonal => gait::Schedule::Diagonal,
            Schedule::FarthestFirst => gait::Schedule::FarthestFirst,
        };
        settings.overshoot = number!(self.overshoot);
        settings.step_length = number!(self.step_length);
        settings.step_height = number!(self.step_height);
        settings.step_duration = number!(self.step_duration);
        let aligner = self.wiring.aligner.as_mut().filter(|it| it.is_instance_valid());
        settings.posture = aligner.and_then(|it| it.bind_mut().settings(self.wiring.scale.y));
        if let Some(body_params) = &mut state.creature.build.body_params {
            body_params.influence = 0.0;
            if let Some(body) = self.wiring.body.as_mut().filter(|it| it.is_instance_valid()) {
                let settings = body.bind_mut().settings();
                body_params.style = settings.style;
                body_params.influence = settings.influence;
            }
            body_params.style.fast_gait = match self.fast_gait {
                FastGait::Gallop => natural::FastGait::Gallop,
                FastGait::Trot => natural::FastGait::Trot,
                FastGait::Pace => natural::FastGait::Pace,
                FastGait::Bound => natural::FastGait::Bound,
                FastGait::Hop => natural::FastGait::Hop,
                FastGait::Leap => natural::FastGait::Leap,
            };
        }
    }

    /// How far the root has to tilt with its ground, since the modifiers that would fit the body to that
    /// are faded out for a clip. A person stays upright.
    #[inline]
    fn ground_tilt(&self, state: &CreatureState) -> f32 {
        let build = &state.creature.build;
        let is_fitted = self.wiring.aligner.is_some() || self.wiring.body.is_some();
        let is_level = build
            .body_params
            .as_ref()
            .and_then(|it| it.natural.as_ref())
            .is_some_and(|it| !it.is_biped());
        if is_fitted && is_level { 1.0 - build.posture_influence() } else { 0.0 }
    }

    /// Applies a `movement` in world space to the controller's parent.
    fn move_root(&mut self, movement: Transform) {
        let parent = self.base().get_parent_node_3d();
        let Some(mut root) = parent.filter(|_| self.wiring.crawler_state.is_none()) else {
            self.reporter.problem("its BodyAligner is set to move the root, which must be a Node3D and not a SurfaceCrawler3D. Set the aligner's `mode` to Body Bone.");
            return;
        };
        if let Some(placement) = Placement::of(root.get_global_transform()) {
            let moved = Placement { pose: movement * placement.pose, ..placement };
            // Moving the parent notifies this node.
            let _reentrant = self.base_mut();
            root.set_global_transform(moved.affine().engine());
        }
    }

    fn draw_overlay(&mut self, delta: f32) {
        let mut overlay = self.overlay.take().unwrap_or_else(|| Overlay::new(&mut self.base_mut()));
        let log = self.probe.as_mut().and_then(|probe| probe.log.as_mut());
        let rays = log.into_iter().flat_map(|log| log.drain(..));
        overlay.draw(&self.state.lock(), &self.wiring.homes, rays, delta);
        self.overlay = Some(overlay);
    }

    /// The signals for this tick's events, leaving out those that nobody listens to.
    fn take_emissions(&mut self) -> Vec<Emission> {
        let node = self.base().clone();
        // The engine is asked about each signal at most once.
        let mut is_lift_heard = None;
        let mut is_plant_heard = None;
        let mut emissions = Vec::new();
        for event in self.events.drain(..) {
            let (name, is_heard) = if event.planted {
                (&self.signal_names.foot_planted, &mut is_plant_heard)
            } else {
                (&self.signal_names.foot_lifted, &mut is_lift_heard)
            };
            if *is_heard.get_or_insert_with(|| node.has_connections(name)) {
                let hit = event.at;
                let arguments = vslice![
                    event.leg as i32,
                    hit.point.engine(),
                    hit.normal.engine(),
                    collider(hit.surface)
                ];
                emissions.push(Emission(name.clone(), arguments.to_vec()));
            }
        }
        let mut crawler = node.get_parent().filter(|_| self.wiring.crawler_state.is_some());
        for emission in self.conduct_signals.drain(..) {
            if let Some(crawler) = &mut crawler {
                Emission(emission.0.clone(), emission.1.clone()).defer(crawler);
            }
            emissions.push(emission);
        }
        emissions
    }
}
