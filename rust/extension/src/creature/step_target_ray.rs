//! A foot's home.

use super::LegGaitController;
use super::cell::{FootLink, Shared};
use crate::bridge::checks;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::node_ref::{parent_of, space_between};
use crate::bridge::number::Number;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::can_query;
use crate::bridge::ticking::is_editor;
use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use skitter_motion::Hit;
use skitter_motion::gait::{FootholdQuery, LegLayout, Search};

const STRAY: &str =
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
    /// The physics layers that the foot can stand on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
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
            Node3DNotification::LOCAL_TRANSFORM_CHANGED => self.link.lock().touch(),
            Node3DNotification::READY if !is_editor() && self.is_stray() => {
                self.reporter.problem(STRAY);
                flush!(self);
            }
            Node3DNotification::EXIT_TREE => {
                self.probe = None;
                self.unseat();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let blind =
            (self.collision_mask == 0).then(|| checks::blind_mask(&self.creature(), 0)).flatten();
        report::warnings(self.is_stray().then(|| STRAY.to_owned()).into_iter().chain(blind))
    }
}

#[godot_api]
impl StepTargetRay {
    /// Searches around the home now. Returns [code]position[/code], [code]normal[/code] and [code]collider[/code], or an empty dictionary if nothing is in reach.
    #[func]
    fn find_foothold(&mut self) -> VarDictionary {
        let hit = self.search();
        flush!(self);
        describe(hit)
    }

    /// Returns what the foot stands on or is stepping to, in the form of [method find_foothold].
    #[func]
    fn get_foothold(&self) -> VarDictionary {
        describe(self.link.lock().foot().and_then(|foot| foot.foothold()))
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
        self.link.lock().touch();
    }

    /// Sets [member collision_mask].
    #[func]
    fn set_collision_mask(&mut self, mask: i64) {
        self.collision_mask = mask;
        self.link.lock().touch();
    }

    /// Sets [member search_above].
    #[func]
    fn set_search_above(&mut self, distance: f32) {
        self.search_above.given = distance;
        self.link.lock().touch();
    }

    /// Sets [member search_below].
    #[func]
    fn set_search_below(&mut self, distance: f32) {
        self.search_below.given = distance;
        self.link.lock().touch();
    }

    /// Sets [member leg_length].
    #[func]
    fn set_leg_length(&mut self, length: f32) {
        self.leg_length.given = length;
        self.link.lock().touch();
    }
}

impl StepTargetRay {
    /// Measures the leg in the axes of the ray's parent, whose global scale is `scale`, in metres.
    pub(super) fn layout(&mut self, scale: Vec3) -> LegLayout {
        let home = scale * self.base().get_position().glam();
        let limb = self.link.lock().limb.clone();
        let measured = limb.and_then(|limb| {
            let skeleton =
                space_between(&limb.skeleton()?.upcast(), &self.base().get_parent_node_3d()?)?;
            let skeleton = Affine3A::from_scale(scale) * skeleton;
            let size = skeleton.matrix3.determinant().abs().cbrt();
            let mut layout =
                LegLayout::new(skeleton.transform_point3(limb.hip), home, limb.reach.1 * size);
            layout.min_reach = limb.reach.0 * size;
            Some(layout)
        });
        let mut layout = measured.unwrap_or_else(|| {
            let given = number!(self.leg_length) * scale.y;
            let outward = home.with_y(0.0);
            let length = [given, 1.25 * outward.length()]
                .into_iter()
                .find(|&length| length > 1e-4)
                .unwrap_or(scale.y);
            LegLayout::new(
                home - outward.clamp_length_max(0.55 * length) + Vec3::Y * (0.4 * length),
                home,
                length,
            )
        });
        layout.search.above = number!(self.search_above);
        layout.search.below = number!(self.search_below);
        layout.search.mask = self.collision_mask as u32;
        let impairment = self.link.lock().impairment;
        layout.enabled = self.enabled && !impairment.is_borrowed && !impairment.is_lost;
        layout.lameness = impairment.lameness;
        layout.is_borrowed = impairment.is_borrowed && !impairment.is_lost;
        flush!(self);
        layout
    }

    /// Leaves its creature, whose legs then look for their feet again.
    fn unseat(&mut self) {
        if let Some((cell, _)) = self.link.lock().seat.take() {
            let mut state = cell.lock();
            (state.is_stale, state.generation) = (true, state.generation.wrapping_add(1));
        }
    }

    pub(super) fn mask(&self) -> u32 {
        self.collision_mask as u32
    }

    fn search(&mut self) -> Option<Hit> {
        let node = self.base().clone();
        can_query("find_foothold", &node, &mut self.reporter).then_some(())?;
        let frame = node.get_parent_node_3d().map_or(Some(Placement::IDENTITY), |parent| {
            Placement::of(parent.get_global_transform())
        });
        let Some(frame) = frame.filter(|_| node.get_position().is_finite()) else {
            self.reporter.problem(report::BAD_TRANSFORM);
            return None;
        };
        if !Probe::is_ready(&self.probe) {
            let creature = self.creature();
            let probe = Probe::new(&mut self.base_mut(), creature);
            self.probe = Some(probe);
        }
        let layout = self.layout(frame.scale);
        FootholdQuery::at_home(&layout, &frame.pose).find(self.probe.as_mut()?.begin_tick())
    }

    fn is_stray(&self) -> bool {
        parent_of::<LegGaitController>(&self.base()).is_none()
    }

    /// The node under which all bodies are the creature's own.
    fn creature(&self) -> Gd<Node> {
        let controller = parent_of::<LegGaitController>(&self.base());
        controller
            .and_then(|controller| controller.get_parent())
            .unwrap_or_else(|| self.base().clone().upcast())
    }
}

#[godot_dyn]
impl Sketched for StepTargetRay {
    /// The home, and how far the search goes above and below it.
    fn sketch(&self, sketch: &mut Sketch) {
        let (node, limb) = (self.base().clone(), self.link.lock().limb.clone());
        let measured = limb.and_then(|limb| {
            Some(
                space_between(&limb.skeleton()?.upcast(), &node)?.matrix3.x_axis.length()
                    * limb.reach.1,
            )
        });
        let guessed = if self.leg_length.given > 0.0 {
            self.leg_length.given
        } else {
            node.get_position().length()
        };
        let unit = Vec3::Y * measured.unwrap_or(guessed);
        sketch.circle(Ink::Accent, Vec3::ZERO, Vec3::Y, 0.07 * unit.y);
        sketch.line(Ink::Faint, [unit * self.search_above.given, -unit * self.search_below.given]);
        for (property, unit, distance) in [
            ("search_above", unit, self.search_above.given),
            ("search_below", -unit, self.search_below.given),
        ] {
            sketch.handle(
                property,
                unit * distance,
                Drag::Along { origin: Vec3::ZERO, unit, range: 0.05..=1.0 },
            );
        }
        sketch.handle(
            "position",
            Vec3::ZERO,
            Drag::Across { normal: Vec3::Y, into_value: node.get_transform().glam() },
        );
    }
}

fn describe(hit: Option<Hit>) -> VarDictionary {
    let mut described = VarDictionary::new();
    if let Some(hit) = hit {
        described.set("position", hit.point.engine());
        described.set("normal", hit.normal.engine());
        described.set("collider", &collider(hit.surface).to_variant());
    }
    described
}
