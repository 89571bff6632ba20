//! Finds the other nodes of a creature, and measures its legs.

use super::LegGaitController;
use crate::checks;
use crate::convert::{Placement, invert};
use crate::crawling::SurfaceCrawler3D;
use crate::list::List;
use crate::node_ref::{children_of, descendants_of, parent_of, space_between};
use crate::walking::body_aligner::BodyAligner;
use crate::walking::gait_pattern::GaitPattern;
use crate::walking::leg_ik::SpiderLegIK3D;
use crate::walking::links::{BodyLink, CrawlerLink, FootLink, Shared};
use crate::walking::step_target_ray::StepTargetRay;
use glam::{Affine3A, Vec3};
use godot::classes::SkeletonModifier3D;
use godot::prelude::*;
use skitter_motion::gait::{LegLayout, RigError, WalkerRig};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Wiring {
    pub feet: Vec<Shared<FootLink>>,
    pub body: Option<(Gd<SkeletonModifier3D>, Shared<BodyLink>)>,
    pub crawler: Option<Shared<CrawlerLink>>,
    pub rig: WalkerRig,
    /// The controller's global scale when the legs were measured.
    pub scale: Vec3,
    /// Each leg's home, in the creature's space.
    pub homes: Vec<Vec3>,
    /// False while the legs cannot walk.
    pub is_sound: bool,
    pub problems: Vec<String>,
    /// One for each slot of the controller's list, or `None` until they are next read.
    patterns: Option<Vec<Option<SeenPattern>>>,
}

struct SeenPattern {
    id: InstanceId,
    counter: Shared<u32>,
    /// What the counter stood at when the pattern was read.
    revision: u32,
}

impl Wiring {
    /// Links the nodes around `controller`. Returns each leg's index before, if it had one.
    pub fn connect(&mut self, controller: &Gd<Node3D>, frame: &Placement) -> Vec<Option<usize>> {
        let root = controller.get_parent().unwrap_or_else(|| controller.clone().upcast());
        let is_ours = |node: &Node| {
            LegGaitController::serving(node)
                .is_some_and(|found| found.instance_id() == controller.instance_id())
        };
        for mut solver in descendants_of::<SpiderLegIK3D>(&root) {
            solver.bind_mut().bind();
        }

        // Rounding in the global basis differs with the heading, and would make replays differ.
        self.scale = frame.scale.map(|scale| f32::from_bits((scale.to_bits() + 0x80) & !0xFF));
        let mut rays = children_of::<StepTargetRay>(controller);
        let feet: Vec<_> = rays.iter().map(|ray| ray.bind().link.clone()).collect();
        let origins = feet
            .iter()
            .map(|foot| self.feet.iter().position(|old| Arc::ptr_eq(old, foot)))
            .collect();
        self.feet = feet;
        self.feet.iter().for_each(|foot| foot.lock().changed = false);
        let legs: Vec<LegLayout> =
            rays.iter_mut().map(|ray| ray.bind_mut().layout(self.scale)).collect();
        let outcome = self.rig.set_legs(&legs);
        self.is_sound = outcome.is_ok();
        self.problems = find_problems(outcome, &legs, &rays);
        self.problems.extend(checks::uneven_scale(controller));
        if controller.get_parent_node_3d().is_none() {
            self.problems.push("its parent is not a Node3D, so it has no creature to follow. Make it a child of the node that moves.".into());
        }
        self.homes = legs.iter().map(|leg| leg.home).collect();
        self.patterns = None;

        let aligner =
            descendants_of::<BodyAligner>(&root).into_iter().find(|aligner| is_ours(aligner));
        self.body = aligner.map(|mut aligner| {
            let link = aligner.bind_mut().link();
            let skeleton = aligner
                .get_parent_node_3d()
                .and_then(|skeleton| space_between(&skeleton, controller));
            let into_creature = Affine3A::from_scale(self.scale) * skeleton.unwrap_or_default();
            link.lock().spaces =
                invert(&into_creature).map_or_else(Default::default, |back| (into_creature, back));
            (aligner.upcast(), link)
        });
        self.crawler =
            parent_of::<SurfaceCrawler3D>(controller).map(|crawler| crawler.bind().link());
        if let Some(crawler) = &self.crawler {
            crawler.lock().size =
                self.is_sound.then(|| (self.rig.ride_height(), self.rig.leg_length()));
        }
        origins
    }

    /// Hands the rig the patterns if they have changed. Returns what is wrong with them.
    pub fn refresh_patterns(&mut self, patterns: &List<Option<Gd<GaitPattern>>>) -> Vec<String> {
        let is_current = |seen: &Vec<Option<SeenPattern>>| {
            seen.len() == patterns.0.len()
                && seen.iter().zip(patterns.entries()).all(|(seen, pattern)| {
                    let unchanged =
                        seen.as_ref().filter(|seen| *seen.counter.lock() == seen.revision);
                    pattern.flatten().map(|pattern| pattern.instance_id())
                        == unchanged.map(|seen| seen.id)
                })
        };
        if self.patterns.as_ref().is_some_and(is_current) {
            return Vec::new();
        }
        let (mut fitted, mut problems) = (Vec::new(), Vec::new());
        let seen = patterns.entries().enumerate().map(|(index, slot)| {
            problems
                .extend(slot.is_none().then(|| {
                    format!("pattern {index} is not a GaitPattern. Replace it with one.")
                }));
            let resource = slot??;
            let pattern = resource.bind();
            fitted.push(pattern.pattern());
            problems.extend(
                pattern
                    .problem(self.feet.len())
                    .map(|problem| format!("pattern {index} {problem}")),
            );
            let revision = *pattern.revision.lock();
            Some(SeenPattern {
                id: resource.instance_id(),
                counter: pattern.revision.clone(),
                revision,
            })
        });
        self.patterns = Some(seen.collect());
        self.rig.set_patterns(&fitted);
        problems
    }

    /// Leaves the legs and the body with nothing to follow.
    pub fn withdraw(&self, asleep: bool) {
        self.feet.iter().for_each(|foot| foot.lock().clear(asleep));
        if let Some((_, body)) = &self.body {
            body.lock().posture = None;
        }
    }
}

fn find_problems(
    outcome: Result<(), RigError>,
    legs: &[LegLayout],
    rays: &[Gd<StepTargetRay>],
) -> Vec<String> {
    match outcome {
        Err(RigError::BadLeg(leg)) => {
            vec![format!(
                "the leg of \"{}\" has no length or no finite position. Check its transform and the skeleton's scale.",
                rays[leg].get_name()
            )]
        }
        Err(error) => vec![format!("{error}. Give it one StepTargetRay child for each leg.")],
        Ok(()) => {
            let too_far = legs
                .iter()
                .zip(rays)
                .filter(|(leg, _)| leg.home.distance(leg.hip) > 1.05 * leg.reach);
            too_far
                .map(|(_, ray)| {
                    format!(
                        "the home \"{}\" is out of its leg's reach. Move it nearer to the hip.",
                        ray.get_name()
                    )
                })
                .collect()
        }
    }
}
