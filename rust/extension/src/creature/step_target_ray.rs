//! A foot's home.

use super::crawler::carrier_mask;
use super::foot_link::FootLink;
use super::roles::parent_controller;
use super::state::Shared;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::node_ref::space_between;
use crate::bridge::number::{Number, number};
use crate::bridge::physics::{Probe, collider};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{can_query, is_editor};
use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use skitter_motion::Hit;
use skitter_motion::locomote::gait::{FootholdQuery, LegLayout, Search};
use std::ops::RangeInclusive;

/// The proportions of the leg that is assumed for a foot that no leg follows.
struct GuessedLeg {
    /// Its length, as a multiple of the home's horizontal distance from the controller.
    length: f32,
    /// Metres. A length of no more than this is not used.
    min_length: f32,
    /// The farthest that its hip is inward of the home, in L.
    hip_inset: f32,
    /// How far its hip is above the home, in L.
    hip_height: f32,
}

const GUESSED_LEG: GuessedLeg =
    GuessedLeg { length: 1.25, min_length: 1e-4, hip_inset: 0.55, hip_height: 0.4 };

/// The radius of the gizmo's ring round the home, in L.
const HOME_RING_RADIUS: f32 = 0.07;
/// The search distances that the gizmo's handles can be dragged to, in L.
const HANDLE_RANGE: RangeInclusive<f32> = 0.05..=1.0;

const NO_CONTROLLER: &str =
    "its parent is not a LegGaitController, so its foot will never step. Move it under one.";

/// Marks where a foot stands at rest, and says how to search for a foothold around there.
///
/// Put one for each leg under a [LegGaitController], on the ground, and make it the target of a leg in a [SpiderLegIK3D]. The search finds floors, walls ahead and ground round an edge, and ignores the creature's own bodies. The node does no work of its own in a tick. Lengths are in L, the length of the leg.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StepTargetRay {
    /// If [code]false[/code], the leg is held clear of the ground and the others take over.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,
    /// The physics layers that the foot can stand on. With none, they are those that the [SurfaceCrawler3D] or the physics body above it walks on, or else the first.
    #[export(flags_3d_physics)]
    #[var(set)]
    collision_mask: i64,
    /// How far above the wanted spot the search starts, in L.
    #[export(range = (0.05, 1.0, 0.01, suffix = "L"))]
    #[var(set)]
    #[init(val = Number::new(Search::default().above, 0.01..=2.0))]
    search_above: Number,
    /// How far below the wanted spot the search goes, in L.
    #[export(range = (0.05, 1.0, 0.01, suffix = "L"))]
    #[var(set)]
    #[init(val = Number::new(Search::default().below, 0.01..=2.0))]
    search_below: Number,
    /// The leg's length, for a foot that no [SpiderLegIK3D] follows. At 0 it is guessed from how far the home is from the controller.
    #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Number::new(0.0, 0.0..=1e6))]
    leg_length: Number,

    pub(super) link: Shared<FootLink>,
    probe: Option<Probe>,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for StepTargetRay {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.base_mut().set_notify_local_transform(true);
            }
            Node3DNotification::LOCAL_TRANSFORM_CHANGED => self.link.lock().mark_stale(),
            Node3DNotification::READY if !is_editor() && self.lacks_controller() => {
                self.reporter.problem(NO_CONTROLLER);
                flush!(self);
            }
            Node3DNotification::EXIT_TREE => {
                self.probe = None;
                self.leave_creature();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(self.lacks_controller().then(|| NO_CONTROLLER.to_owned()))
    }
}

#[godot_api]
impl StepTargetRay {
    /// Searches around the home now. Returns [code]position[/code], [code]normal[/code] and [code]collider[/code], or an empty dictionary if nothing is in reach.
    #[func]
    fn find_foothold(&mut self) -> VarDictionary {
        let hit = self.search();
        flush!(self);
        foothold_dictionary(hit)
    }

    /// Returns what the foot stands on or is stepping to, in the form of [method find_foothold].
    #[func]
    fn get_foothold(&self) -> VarDictionary {
        foothold_dictionary(self.link.lock().foot().and_then(|foot| foot.foothold()))
    }

    /// Returns the foot's global position at the last physics tick, or the home's if no gait moves it.
    #[func]
    fn get_foot_position(&self) -> Vector3 {
        let home = || {
            if self.base().is_inside_tree() {
                self.base().get_global_position()
            } else {
                self.base().get_position()
            }
        };
        self.link.lock().foot().map_or_else(home, |foot| foot.position().engine())
    }

    /// Returns [code]true[/code] while the foot stands on something.
    #[func]
    fn is_planted(&self) -> bool {
        self.link.lock().foot().is_some_and(|foot| foot.planted_on().is_some())
    }

    /// Sets [member enabled].
    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.link.lock().mark_stale();
    }

    /// Sets [member collision_mask].
    #[func]
    fn set_collision_mask(&mut self, mask: i64) {
        self.collision_mask = mask;
        self.link.lock().mark_stale();
    }

    /// Sets [member search_above].
    #[func]
    fn set_search_above(&mut self, distance: f32) {
        self.search_above.given = distance;
        self.link.lock().mark_stale();
    }

    /// Sets [member search_below].
    #[func]
    fn set_search_below(&mut self, distance: f32) {
        self.search_below.given = distance;
        self.link.lock().mark_stale();
    }

    /// Sets [member leg_length].
    #[func]
    fn set_leg_length(&mut self, length: f32) {
        self.leg_length.given = length;
        self.link.lock().mark_stale();
    }
}

impl StepTargetRay {
    /// Measures the leg in metres, in the axes of the ray's parent, whose global scale is `scale`.
    pub(super) fn layout(&mut self, scale: Vec3) -> LegLayout {
        let home = scale * self.base().get_position().glam();
        let mut layout =
            self.measured_layout(home, scale).unwrap_or_else(|| self.guessed_layout(home, scale));
        layout.search.above = number!(self.search_above);
        layout.search.below = number!(self.search_below);
        layout.search.mask = self.mask();
        let impairment = self.link.lock().impairment;
        let is_gone = impairment.is_lost || impairment.is_removed;
        layout.enabled = self.enabled && !impairment.is_borrowed && !is_gone;
        layout.lameness = impairment.lameness;
        layout.is_borrowed = impairment.is_borrowed && !is_gone;
        flush!(self);
        layout
    }

    /// The physics layers that the foot can stand on.
    pub(super) fn mask(&self) -> u32 {
        if self.collision_mask == 0 {
            carrier_mask(&self.base())
        } else {
            self.collision_mask as u32
        }
    }

    /// The layout of the leg that follows this foot, if one does.
    fn measured_layout(&self, home: Vec3, scale: Vec3) -> Option<LegLayout> {
        let bones = self.link.lock().bones.clone()?;
        let into_parent =
            space_between(&bones.skeleton()?.upcast(), &self.base().get_parent_node_3d()?)?;
        Some(bones.reach.layout(&(Affine3A::from_scale(scale) * into_parent), home))
    }

    fn guessed_layout(&mut self, home: Vec3, scale: Vec3) -> LegLayout {
        let given = number!(self.leg_length) * scale.y;
        let outward = home.with_y(0.0);
        let guessed = GUESSED_LEG.length * outward.length();
        let is_usable = |length: &f32| *length > GUESSED_LEG.min_length;
        let length = [given, guessed].into_iter().find(is_usable).unwrap_or(scale.y);
        let inset = outward.clamp_length_max(GUESSED_LEG.hip_inset * length);
        let hip = home - inset + Vec3::Y * (GUESSED_LEG.hip_height * length);
        LegLayout::new(hip, home, length)
    }

    /// Gives up its foot. The creature's legs then look for their feet again.
    fn leave_creature(&mut self) {
        if let Some(slot) = self.link.lock().slot.take() {
            let mut state = slot.state.lock();
            state.is_stale = true;
            state.start_generation();
        }
    }

    /// Looks for a foothold around the home.
    fn search(&mut self) -> Option<Hit> {
        let node = self.base().clone();
        if !can_query("find_foothold", &node, &mut self.reporter) {
            return None;
        }
        let parent = match node.get_parent_node_3d() {
            Some(parent) => Placement::of(parent.get_global_transform()),
            None => Some(Placement::IDENTITY),
        };
        let Some(parent) = parent.filter(|_| node.get_position().is_finite()) else {
            self.reporter.problem(report::BAD_TRANSFORM);
            return None;
        };
        if !Probe::is_ready(&self.probe) {
            let creature = self.creature_root();
            let probe = Probe::new(&mut self.base_mut(), creature);
            self.probe = Some(probe);
        }
        let layout = self.layout(parent.scale);
        FootholdQuery::at_home(&layout, &parent.pose).find(self.probe.as_mut()?.begin_tick())
    }

    fn lacks_controller(&self) -> bool {
        parent_controller(&self.base()).is_none()
    }

    /// The node under which all physics bodies are the creature's own.
    fn creature_root(&self) -> Gd<Node> {
        let root = parent_controller(&self.base()).and_then(|controller| controller.get_parent());
        root.unwrap_or_else(|| self.base().clone().upcast())
    }

    /// The reach of the leg that follows this foot, in this node's units.
    fn local_reach(&self) -> Option<f32> {
        let bones = self.link.lock().bones.clone()?;
        let into_ray = space_between(&bones.skeleton()?.upcast(), &self.base().clone())?;
        Some(into_ray.matrix3.x_axis.length() * bones.reach.farthest)
    }
}

#[godot_dyn]
impl Sketched for StepTargetRay {
    /// The home, and how far the search goes above and below it.
    fn sketch(&self, sketch: &mut Sketch) {
        let node = self.base().clone();
        let given = self.leg_length.given;
        let guessed = if given > 0.0 { given } else { node.get_position().length() };
        let up = Vec3::Y * self.local_reach().unwrap_or(guessed);
        let above = up * self.search_above.given;
        let below = -up * self.search_below.given;
        sketch.circle(Ink::Accent, Vec3::ZERO, Vec3::Y, HOME_RING_RADIUS * up.y);
        sketch.line(Ink::Faint, [above, below]);
        let along = |unit: Vec3| Drag::Along { origin: Vec3::ZERO, unit, range: HANDLE_RANGE };
        sketch.handle("search_above", above, along(up));
        sketch.handle("search_below", below, along(-up));
        let across = Drag::Across { normal: Vec3::Y, into_value: node.get_transform().glam() };
        sketch.handle("position", Vec3::ZERO, across);
    }
}

/// A foothold as scripts are given it.
fn foothold_dictionary(hit: Option<Hit>) -> VarDictionary {
    let mut dictionary = VarDictionary::new();
    if let Some(hit) = hit {
        dictionary.set("position", hit.point.engine());
        dictionary.set("normal", hit.normal.engine());
        dictionary.set("collider", &collider(hit.surface).to_variant());
    }
    dictionary
}
