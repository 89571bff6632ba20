//! Finds the other nodes of a creature, and makes its build from them.

use super::{LegGaitController, patterns};
use crate::bridge::checks;
use crate::bridge::convert::{Placement, invert};
use crate::bridge::node_ref::{children_of, descendants_of, parent_of, space_between};
use crate::creature::cell::{Cell, FootLink, Limb, Shared};
use crate::creature::{BodyAligner, SkitterBody, SpiderLegIK3D, StepTargetRay, SurfaceCrawler3D};
use glam::{Affine3A, Vec3};
use godot::classes::SkeletonModifier3D;
use godot::prelude::*;
use skitter_motion::creature::Physique;
use skitter_motion::gait::{Foot, LegLayout, RigError, WalkerRig};
use skitter_motion::rig::{LEGLESS_LENGTH, MAX_UPRIGHT_LEGS};
use skitter_motion::solve::body::BodyRig;
use skitter_motion::solve::leg::UprightLeg;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Wiring {
    /// The controller's global scale when the legs were measured.
    pub scale: Vec3,
    /// False while the legs cannot walk.
    pub is_sound: bool,
    /// Whether a natural gait was asked for then.
    pub is_natural: bool,
    /// The aligner and the body.
    pub modifiers: [Option<Gd<SkeletonModifier3D>>; 2],
    /// The crawler's creature. The first controller under it has that for its own.
    pub crawler: Option<Cell>,
    pub patterns: patterns::Seen,
    pub problems: Vec<String>,
    pub feet: Vec<Shared<FootLink>>,
    /// Each leg's home, in the creature's space.
    pub homes: Vec<Vec3>,
}

/// A controller's legs, in its space but in metres.
struct Legs {
    rays: Vec<Gd<StepTargetRay>>,
    layouts: Vec<LegLayout>,
    limbs: Vec<Option<Limb>>,
}

fn root_of(controller: &Gd<Node3D>) -> Gd<Node> {
    controller.get_parent().unwrap_or_else(|| controller.clone().upcast())
}

/// The first node of a class that `controller` serves.
fn served<T: Inherits<Node>>(controller: &Gd<Node3D>) -> Option<Gd<T>> {
    let is_ours = |node: &Gd<T>| {
        LegGaitController::serving(node.upcast_ref())
            .is_some_and(|found| found.instance_id() == controller.instance_id())
    };
    descendants_of::<T>(&root_of(controller)).into_iter().find(is_ours)
}

impl Legs {
    /// `lift` is how far the body is held over its rest, in metres.
    fn of(controller: &Gd<Node3D>, scale: Vec3, lift: f32) -> Self {
        descendants_of::<SpiderLegIK3D>(&root_of(controller))
            .iter_mut()
            .for_each(|solver| solver.bind_mut().bind());
        let mut rays = children_of::<StepTargetRay>(controller);
        let limbs: Vec<_> = rays.iter().map(|ray| ray.bind().link.lock().limb.clone()).collect();
        let mut layouts: Vec<_> = rays.iter_mut().map(|ray| ray.bind_mut().layout(scale)).collect();
        layouts
            .iter_mut()
            .zip(&limbs)
            .filter(|it| it.1.is_some())
            .for_each(|(layout, _)| layout.hip.y += lift);
        Self { rays, layouts, limbs }
    }

    /// All of them as upright legs at this scale, or none if any is not one.
    fn upright(&self, scale: f32, lift: f32) -> Vec<UprightLeg> {
        let placed = |limb: &Option<Limb>| {
            Some(limb.as_ref()?.upright.clone()?.placed(scale, Vec3::Y * lift))
        };
        self.limbs.iter().map(placed).collect::<Option<_>>().unwrap_or_default()
    }

    /// The bone that each hangs from, if that is in `skeleton`.
    fn mounts(&self, skeleton: Option<InstanceId>) -> Vec<Option<usize>> {
        let mount = |limb: &Option<Limb>| {
            limb.as_ref().filter(|limb| Some(limb.skeleton) == skeleton)?.mount
        };
        self.limbs.iter().map(mount).collect()
    }

    fn problems(
        &self,
        controller: &Gd<Node3D>,
        outcome: Result<(), RigError>,
        is_natural: bool,
    ) -> Vec<String> {
        let mut problems = find_problems(outcome, &self.layouts, &self.rays);
        let is_upright =
            |limb: &Option<Limb>| limb.as_ref().is_some_and(|limb| limb.upright.is_some());
        if is_natural
            && outcome.is_ok()
            && (self.limbs.len() > MAX_UPRIGHT_LEGS || !self.limbs.iter().all(is_upright))
        {
            problems.push(format!("`schedule` is Natural, which needs 2 to {MAX_UPRIGHT_LEGS} legs that are all `upright` in a SpiderLegIK3D, so it keeps to patterns. Rig it with Rig Walker, or choose another schedule."));
        }
        problems.extend(checks::uneven_scale(controller));
        if controller.get_parent_node_3d().is_none() {
            problems.push("its parent is not a Node3D, so it has no creature to follow. Make it a child of the node that moves.".into());
        }
        problems
    }
}

/// What is wrong with a creature's nodes, found without changing it.
pub(super) fn problems(
    controller: &Gd<Node3D>,
    frame: &Placement,
    is_natural: bool,
) -> Vec<String> {
    let lift = served::<BodyAligner>(controller).map_or(0.0, |mut it| it.bind_mut().checked_lift());
    let legs = Legs::of(controller, frame.scale, lift * frame.scale.y);
    let is_snake = legs.rays.is_empty()
        && served::<SkitterBody>(controller).is_some_and(|it| it.get("long_body").booleanize());
    legs.problems(
        controller,
        if is_snake { Ok(()) } else { WalkerRig::new(&legs.layouts).map(drop) },
        is_natural,
    )
}

impl Wiring {
    /// Links the nodes around `controller`, whose global scale is `scale`, to the creature in `cell`.
    pub fn connect(
        &mut self,
        controller: &Gd<Node3D>,
        cell: &mut Cell,
        scale: Vec3,
        is_natural: bool,
    ) {
        // Rounding in the global basis differs with the heading, and would make replays differ.
        self.scale = scale.map(|scale| f32::from_bits((scale.to_bits() + 0x80) & !0xFF));
        (self.is_natural, self.patterns) = (is_natural, patterns::Seen::default());
        self.adopt_crawler(controller, cell);
        let (mut aligner, mut body) =
            (served::<BodyAligner>(controller), served::<SkitterBody>(controller));
        let lift = aligner.as_mut().map_or(0.0, |it| it.bind_mut().checked_lift()) * self.scale.y;
        let legs = Legs::of(controller, self.scale, lift);
        let spaces = |modifier: &Node| {
            let skeleton =
                parent_of::<Node3D>(modifier).and_then(|it| space_between(&it, controller));
            let into_creature = Affine3A::from_scale(self.scale) * skeleton.unwrap_or_default();
            invert(&into_creature).map_or_else(Default::default, |back| {
                (Affine3A::from_translation(Vec3::Y * lift) * into_creature, back)
            })
        };
        if let Some(aligner) = &mut aligner {
            let spaces = spaces(aligner);
            aligner.bind_mut().join(cell, spaces);
        }
        let skeleton = body.as_ref().and_then(|body| body.get_parent()).map(|it| it.instance_id());
        let mounts = legs.mounts(skeleton);
        let hips: Vec<_> = mounts
            .iter()
            .zip(&legs.layouts)
            .filter_map(|(mount, layout)| Some(((*mount)?, layout.hip)))
            .collect();
        let (rig, style) = body
            .as_mut()
            .and_then(|body| {
                let spaces = spaces(body);
                body.bind_mut().join(cell, spaces, self.scale.y, &hips)
            })
            .unzip();
        self.modifiers = [aligner.map(Gd::upcast), body.filter(|_| rig.is_some()).map(Gd::upcast)];

        let upright = if is_natural { legs.upright(self.scale.y, lift) } else { Vec::new() };
        let origins = self.seat_feet(&legs, cell);
        let mut guard = cell.lock();
        let state = &mut *guard;
        let outcome = match rig
            .as_ref()
            .and_then(|rig: &BodyRig| rig.long.as_ref())
            .filter(|_| legs.rays.is_empty())
        {
            Some(spine) => {
                state.build.rig = WalkerRig::legless(LEGLESS_LENGTH * spine.length, spine.front);
                Ok(())
            }
            None => state.build.rig.set_legs(&legs.layouts),
        };
        self.is_sound = outcome.is_ok();
        state.build.physique =
            Physique::new(&state.build.rig, rig, mounts, &upright).filter(|_| self.is_sound);
        state
            .build
            .physique
            .iter_mut()
            .for_each(|physique| physique.style = style.unwrap_or_default());
        state.shown.current.bones.clear();
        state.shown.has_soles = legs.limbs.iter().flatten().any(|limb| limb.has_sole);
        // Feet that remain are not disturbed. With a new one, all start afresh.
        let kept: Option<Vec<Foot>> =
            origins.iter().map(|origin| state.feet.get((*origin)?).copied()).collect();
        if kept.is_none() {
            state.creature.reset();
        }
        state.feet = kept.unwrap_or_else(|| vec![Foot::UNPLACED; origins.len()]);
        state.shown.rearrange(&origins);
        (state.is_stale, state.generation) = (false, state.generation.wrapping_add(1));
        let size =
            self.is_sound.then(|| (state.build.rig.ride_height(), state.build.rig.leg_length()));
        drop(guard);
        self.crawler.iter().for_each(|crawler| crawler.lock().ride.size = size);
        self.homes = legs.layouts.iter().map(|leg| leg.home).collect();
        self.problems = legs.problems(controller, outcome, is_natural);
    }

    fn adopt_crawler(&mut self, controller: &Gd<Node3D>, cell: &mut Cell) {
        let crawler = parent_of::<SurfaceCrawler3D>(controller);
        let is_first = |crawler: &&Gd<SurfaceCrawler3D>| {
            children_of::<LegGaitController>(crawler)
                .first()
                .is_some_and(|first| first.instance_id() == controller.instance_id())
        };
        let wanted = crawler.as_ref().filter(is_first).map(|crawler| crawler.bind().cell.clone());
        let was_shared = self.crawler.as_ref().is_some_and(|old| Arc::ptr_eq(old, cell));
        self.crawler = crawler.map(|crawler| crawler.bind().cell.clone());
        let new =
            wanted.or_else(|| was_shared.then(Cell::default)).filter(|new| !Arc::ptr_eq(new, cell));
        if let Some(old) = new.map(|new| std::mem::replace(cell, new)) {
            let (old, new) = (&mut *old.lock(), &mut *cell.lock());
            new.creature.swap_walk(&mut old.creature);
            std::mem::swap(&mut new.feet, &mut old.feet);
            old.stand_down(false);
            old.generation = old.generation.wrapping_add(1);
        }
    }

    /// Tells each ray which foot is its own. Returns each one's index before, if it had one.
    fn seat_feet(&mut self, legs: &Legs, cell: &Cell) -> Vec<Option<usize>> {
        let feet: Vec<_> = legs.rays.iter().map(|ray| ray.bind().link.clone()).collect();
        feet.iter()
            .enumerate()
            .for_each(|(index, foot)| foot.lock().seat = Some((cell.clone(), index)));
        let before = std::mem::replace(&mut self.feet, feet);
        self.feet.iter().map(|foot| before.iter().position(|old| Arc::ptr_eq(old, foot))).collect()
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
