//! One tick of a crawler: reads the node, steers, crawls and writes the new transform.

use super::SurfaceCrawler3D;
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::{
    children_of, descendant_addresses, node_footprint, prefetch_transform,
};
use crate::bridge::physics::{Probe, collider};
use crate::bridge::registry::{Footprint, Seat, Tick, Ticked};
use crate::bridge::report::{self, flush};
use crate::bridge::ticking::{Emission, is_on_main_thread};
use crate::navigation::Needs;
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::base::prefetch::footprint_of;
use skitter_motion::creature::Locomotion;
use skitter_motion::locomote::crawl::{CrawlEvent, CrawlSettings};

/// A crawler that stays upright looks at gravity once in this many ticks, while it is on the ground.
const GRAVITY_TICKS: u8 = 32;

impl Ticked for SurfaceCrawler3D {
    const STAGE: Stage = Stage::Crawl;

    fn tick(&mut self, tick: &Tick) {
        for emission in self.step(tick) {
            emission.defer(&mut self.base().clone());
        }
        flush!(self);
    }

    fn footprint(&self) -> Footprint {
        let state = self.state.lock();
        let surfaces = self.probe.as_ref().map(Probe::footprint).unwrap_or_default();
        let mut footprint = Footprint::from_iter([
            footprint_of(self),
            footprint_of(&state.crawler_link),
            footprint_of(&state.creature.locomotion.crawler),
            state.creature.locomotion.crawler.animal_footprint(),
            node_footprint(&self.base()),
            surfaces,
        ]);
        footprint.push(footprint_of(self.descendants.as_slice()));
        footprint
    }

    fn seat(&mut self) -> &mut Seat<Self> {
        &mut self.seat
    }
}

impl SurfaceCrawler3D {
    /// Moves on by one tick, and returns the signals to emit.
    pub(super) fn step(&mut self, tick: &Tick) -> Vec<Emission> {
        let delta = tick.delta;
        if tick.is_audit && !is_on_main_thread(&mut self.reporter) {
            return Vec::new();
        }
        self.prepare_probe();
        // Moving the root marks every node under it, and each of those would be a wait for memory.
        for &node in &self.descendants {
            prefetch_transform(node);
        }
        if self.children_changed {
            self.read_children();
        }
        let Some(placement) = self.locate() else {
            self.reporter.problem(report::BAD_TRANSFORM);
            return Vec::new();
        };

        let shared_state = self.state.clone();
        let mut guard = shared_state.lock();
        let state = &mut *guard;
        let link = &mut state.crawler_link;
        let locomotion = &mut state.creature.locomotion;
        link.has_ticked = true;
        if link.is_held || link.is_riding {
            return Vec::new();
        }
        let mut settings = self.settings(link, placement.scale.y);
        settings.is_resting = locomotion.is_resting();
        if !settings.is_resting {
            self.steer(locomotion, &settings, link.size_at(placement.scale.y).leg_length, tick);
        }

        let Some(probe) = &mut self.probe else { return Vec::new() };
        self.ticks = self.ticks.wrapping_add(1);
        probe.keeps_gravity = self.stay_upright
            && link.time_to_land.is_none()
            && !self.ticks.is_multiple_of(GRAVITY_TICKS);
        let mut emissions = Vec::new();
        locomotion.crawl(placement.pose, &settings, delta, probe.begin_tick(), |event| {
            emissions.push(signal_for(event));
        });
        let crawler = &locomotion.crawler;
        probe.announce(crawler, settings.ride_height);
        link.report(crawler);
        if crawler.time_to_land().is_none() {
            self.last_ground = crawler.carrier();
        }
        let pose = crawler.pose();
        drop(guard);

        if let Some(problem) = probe.blindness() {
            self.reporter.problem(&problem);
        }
        if delta > 0.0 && pose != placement.pose {
            self.write_pose(Placement { pose, ..placement });
        }
        emissions
    }

    /// Starts a jump to a global point. Returns false if it cannot be made.
    pub(super) fn aim_jump(&mut self, target: Vec3) -> bool {
        self.prepare_probe();
        let settings = self.current_settings();
        let Some(placement) = self.locate() else { return false };
        let Some(probe) = &mut self.probe else { return false };
        let state = &mut *self.state.lock();
        let crawler = &mut state.creature.locomotion.crawler;
        // It may have been moved by hand since its last tick.
        if crawler.pose().position.distance(placement.pose.position) > settings.ride_height {
            crawler.teleport(placement.pose);
        }
        let is_free = !state.crawler_link.is_held && !state.crawler_link.is_riding;
        is_free && crawler.jump_to(target, &settings, probe.begin_tick())
    }

    #[inline]
    fn prepare_probe(&mut self) {
        if !Probe::is_ready(&self.probe) {
            let creature = self.base().clone().upcast();
            let probe = Probe::new(&mut self.base_mut(), creature);
            self.probe = Some(probe);
        }
    }

    /// Finds its `CrawlerWander`, and reports any child that is set up wrongly.
    fn read_children(&mut self) {
        self.children_changed = false;
        self.descendants = descendant_addresses(&self.base());
        self.wander = children_of(&self.base()).into_iter().next();
        for problem in self.problems() {
            self.reporter.problem(&problem);
        }
    }

    /// Lets its `CrawlerWander` drive, if it has one that is active.
    #[inline]
    fn steer(
        &mut self,
        locomotion: &mut Locomotion,
        settings: &CrawlSettings,
        leg_length: f32,
        tick: &Tick,
    ) {
        let Some(wander) = &mut self.wander else { return };
        let request = wander.bind_mut().steering_request(&Needs::of(settings, 1.0), tick.delta);
        if let Some(request) = request
            && let Some(emission) = request.steer(locomotion, leg_length, tick)
        {
            emission.defer(wander);
        }
    }
}

fn signal_for(event: CrawlEvent) -> Emission {
    match event {
        CrawlEvent::Landed { on, speed } => {
            let arguments =
                vslice![on.point.engine(), on.normal.engine(), collider(on.surface), speed];
            Emission("landed".into(), arguments.to_vec())
        }
        CrawlEvent::Left => Emission("left_surface".into(), Vec::new()),
    }
}
