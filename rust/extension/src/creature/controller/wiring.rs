//! Finds the other nodes of a creature, links them to its shared state, and makes its build from them.

use super::legs::{MeasuredLegs, first_served};
use super::patterns::PatternWatch;
use crate::bridge::node_ref::{parent_of, space_between};
use crate::bridge::rig_resource::saved_record;
use crate::creature::crawler::carrier_mask;
use crate::creature::foot_link::{FootLink, FootSlot};
use crate::creature::roles::child_controller;
use crate::creature::state::{Shared, SharedState, WalkerSize};
use crate::creature::{BodyAligner, SkitterBody, SurfaceCrawler3D};
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::creature::{BodyParams, Creature, Mounting, legless_rig};
use skitter_motion::locomote::gait::Foot;
use std::sync::Arc;

/// What a controller found when it last looked at its creature's nodes.
#[derive(Default)]
pub(super) struct Wiring {
    /// The controller's global scale.
    pub scale: Vec3,
    /// The layers that its carrier walked on.
    pub carrier_mask: u32,
    /// Whether the legs made a usable rig.
    pub can_walk: bool,
    /// Whether a natural gait was asked for.
    pub is_natural: bool,
    /// The node whose properties are the trunk's settings.
    pub aligner: Option<Gd<BodyAligner>>,
    /// The node whose properties are the settings of the rest of the body.
    pub body: Option<Gd<SkitterBody>>,
    /// The state of the parent crawler. The first controller under a crawler shares that state.
    pub crawler_state: Option<SharedState>,
    pub patterns: PatternWatch,
    /// What is wrong with the nodes, until it has been reported.
    pub problems: Vec<String>,
    /// One for each ray.
    pub feet: Vec<Shared<FootLink>>,
    /// Each leg's home, in the creature's space.
    pub homes: Vec<Vec3>,
}

impl Wiring {
    /// Links the nodes around `controller`, whose global scale is `scale`, to its creature. Under a
    /// crawler, `shared_state` may be replaced by the crawler's.
    pub fn connect(
        &mut self,
        controller: &Gd<Node3D>,
        shared_state: &mut SharedState,
        scale: Vec3,
        is_natural: bool,
    ) {
        self.scale = scale.map(round_scale);
        self.is_natural = is_natural;
        self.patterns = PatternWatch::default();
        self.carrier_mask = carrier_mask(controller);
        self.adopt_crawler(controller, shared_state);

        let mut aligner = first_served::<BodyAligner>(controller);
        let mut body = first_served::<SkitterBody>(controller);
        let lift = aligner.as_mut().map_or(0.0, |it| it.bind_mut().checked_lift()) * self.scale.y;
        let legs = MeasuredLegs::of(controller, self.scale, lift);
        if let Some(aligner) = &mut aligner {
            let mounting = self.mounting_of(aligner, controller, lift);
            aligner.bind_mut().join(shared_state, mounting);
        }
        let body_skeleton = body.as_ref().and_then(|body| body.get_parent());
        let mounts = legs.mounts(body_skeleton.map(|skeleton| skeleton.instance_id()));
        let mut body_rig = None;
        if let Some(body) = &mut body {
            let mounting = self.mounting_of(body, controller, lift);
            body_rig = body.bind_mut().join(shared_state, mounting, &mounts, &legs.layouts);
        }
        self.aligner = aligner;
        self.body = if body_rig.is_some() { body } else { None };
        let upright = if is_natural { legs.upright(self.scale.y, lift) } else { Vec::new() };
        let skeleton = self.body.as_ref().and_then(|body| parent_of::<Skeleton3D>(body));
        let record = skeleton.filter(|_| !upright.is_empty()).and_then(|it| saved_record(&it));
        let old_indices = self.assign_feet(&legs, shared_state);

        let mut state = shared_state.lock();
        let build = &mut state.creature.build;
        let outcome = match legless_rig(body_rig.as_ref()) {
            Some(legless) if legs.rays.is_empty() => {
                build.rig = legless;
                Ok(())
            }
            _ => build.rig.set_legs(&legs.layouts),
        };
        self.can_walk = outcome.is_ok();
        build.body_params =
            BodyParams::new(&build.rig, body_rig, mounts, &upright).filter(|_| self.can_walk);
        if let Some((body_params, record)) = build.body_params.as_mut().zip(record) {
            body_params.take_record(&record);
        }
        build.has_soles = legs.has_soles();
        let size = self.can_walk.then(|| WalkerSize::of(build));
        reorder_feet(&mut state.creature, &old_indices);
        state.is_stale = false;
        state.start_generation();
        drop(state);

        if let Some(crawler_state) = &self.crawler_state {
            crawler_state.lock().crawler_link.size = size;
        }
        self.homes = legs.layouts.iter().map(|leg| leg.home).collect();
        self.problems = legs.problems(controller, outcome, is_natural);
    }

    /// Where a modifier's skeleton is in the creature.
    fn mounting_of(&self, modifier: &Node, controller: &Gd<Node3D>, lift: f32) -> Mounting {
        let skeleton = parent_of::<Node3D>(modifier);
        let into_controller = skeleton.and_then(|skeleton| space_between(&skeleton, controller));
        let placement = Affine3A::from_scale(self.scale) * into_controller.unwrap_or_default();
        Mounting::new(&placement, lift)
    }

    /// Takes the state of the parent crawler, if `controller` is the first under it. A controller that
    /// no longer is gets a state of its own. Its walk goes along in either case.
    fn adopt_crawler(&mut self, controller: &Gd<Node3D>, shared_state: &mut SharedState) {
        let crawler = parent_of::<SurfaceCrawler3D>(controller);
        let is_first = crawler
            .as_ref()
            .is_some_and(|crawler| child_controller(crawler).as_ref() == Some(controller));
        let was_shared =
            self.crawler_state.as_ref().is_some_and(|it| Arc::ptr_eq(it, shared_state));
        self.crawler_state = crawler.map(|crawler| crawler.bind().state.clone());
        let wanted = match &self.crawler_state {
            Some(crawler_state) if is_first => crawler_state.clone(),
            _ if was_shared => SharedState::default(),
            _ => return,
        };
        if Arc::ptr_eq(&wanted, shared_state) {
            return;
        }
        let previous = std::mem::replace(shared_state, wanted);
        let old = &mut *previous.lock();
        let new = &mut *shared_state.lock();
        new.creature.locomotion.swap_walk(&mut old.creature.locomotion);
        std::mem::swap(&mut new.creature.feet, &mut old.creature.feet);
        old.stop_walking(false);
        old.start_generation();
    }

    /// Tells each ray which foot is its own. Returns the index that each had before, if it had one.
    fn assign_feet(&mut self, legs: &MeasuredLegs, state: &SharedState) -> Vec<Option<usize>> {
        let links: Vec<_> = legs.rays.iter().map(|ray| ray.bind().link.clone()).collect();
        let mut old_indices = Vec::with_capacity(links.len());
        for (index, link) in links.iter().enumerate() {
            link.lock().slot = Some(FootSlot { state: state.clone(), index });
            old_indices.push(self.feet.iter().position(|old| Arc::ptr_eq(old, link)));
        }
        self.feet = links;
        old_indices
    }
}

/// Rounds off the last eight bits. Those of a global scale differ with the heading, and would make
/// replays differ.
fn round_scale(scale: f32) -> f32 {
    f32::from_bits((scale.to_bits() + 0x80) & !0xFF)
}

/// Gives each ray the foot that it had before. If any ray is new, all feet start afresh.
fn reorder_feet(creature: &mut Creature, old_indices: &[Option<usize>]) {
    let kept: Option<Vec<Foot>> =
        old_indices.iter().map(|&index| creature.feet.get(index?).copied()).collect();
    match kept {
        Some(feet) => creature.feet = feet,
        None => {
            creature.locomotion.reset();
            creature.feet = vec![Foot::UNPLACED; old_indices.len()];
        }
    }
    let is_in_order = old_indices.iter().enumerate().all(|(index, &old)| old == Some(index));
    let frames = &mut creature.frames;
    frames.is_live &= is_in_order && old_indices.len() == frames.current.feet.len();
    frames.current.body.clear();
}
