//! The node that decides who steps, when and where: its properties, methods and signals.

mod detail;
mod overlay;
mod rehearsal;
mod tick;
mod wiring;

use super::gait_pattern::GaitPattern;
use super::step_target_ray::StepTargetRay;
use crate::checks;
use crate::choice::{choice, chosen};
use crate::convert::Placement;
use crate::gizmo::{Ink, Sketch, Sketched};
use crate::list::List;
use crate::node_ref::children_of;
use crate::physics::Probe;
use crate::prefetch::prefetch;
use crate::report::{self, Reporter, flush};
use crate::snapshot;
use crate::ticking::{Emission, GAIT_PRIORITY, UpdateMode, can_advance, change_update_mode};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::global::Error;
use godot::prelude::*;
use overlay::Overlay;
use skitter_motion::gait::{FootEvent, GaitSettings, Pattern, Walker};
use wiring::Wiring;

#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum Schedule {
    #[default]
    Pattern,
    Diagonal,
    FarthestFirst,
}
choice!(Schedule);

/// Steps a creature's feet, from nothing but the way that it is seen to move.
///
/// Make it a child of the node that moves, with +Y up and -Z forward, and give it a [StepTargetRay] child for each of 2 to 32 legs. Anything may move the parent: a [SurfaceCrawler3D], a character body, an animation or a network. Planted feet never slide; one that would overstretch lifts out of turn. Lengths in L are shares of a leg's length.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LegGaitController {
    /// When the gait advances. See the [code]UPDATE_MODE_*[/code] constants.
    #[export]
    #[var(set)]
    #[init(val = UpdateMode::physics_at(GAIT_PRIORITY, &base))]
    update_mode: UpdateMode,
    /// The rule for which foot steps next. See the [code]SCHEDULE_*[/code] constants.
    #[export]
    #[var(set)]
    schedule: Schedule,
    /// With [constant SCHEDULE_PATTERN], the gaits to blend between by speed. If empty, they are chosen by the number of legs.
    #[export]
    patterns: List<Option<Gd<GaitPattern>>>,
    /// With [constant SCHEDULE_FARTHEST_FIRST], how far past its home a foot lands, in step lengths.
    #[export(range = (0.0, 0.7, 0.01))]
    #[init(val = GaitSettings::default().overshoot)]
    overshoot: f32,

    /// How far the body travels over a planted foot, if the legs have room for that.
    #[export_group(name = "Step", prefix = "step_")]
    #[export(range = (0.05, 1.5, 0.01, suffix = "L"))]
    #[init(val = GaitSettings::default().step_length)]
    step_length: f32,
    /// How high a foot lifts on level ground. It lifts higher to clear what is in its way.
    #[export(range = (0.0, 0.6, 0.01, suffix = "L"))]
    #[init(val = GaitSettings::default().step_height)]
    step_height: f32,
    /// The longest that a foot is in the air. Steps quicken with speed.
    #[export(range = (0.02, 2.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = GaitSettings::default().step_duration)]
    step_duration: f32,

    /// Beyond this distance from the camera, swings do not look out for obstacles and the crawler probes less often. At 0 there is full detail at any distance.
    #[export_group(name = "Detail")]
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m"))]
    detail_distance: f32,
    /// If [code]true[/code], the legs do no work and emit no signals while the creature is hidden or outside the camera's view. It still moves.
    #[export]
    sleep_when_unseen: bool,
    /// If [code]true[/code], draws homes (blue), planted feet (green), next footholds (yellow) and recent rays (red if they hit, else purple) in the running game.
    #[export]
    debug_draw: bool,

    walker: Walker,
    wiring: Wiring,
    /// False when the creature's nodes must be found and measured again.
    is_wired: bool,
    events: Vec<FootEvent>,
    /// Made once, since making a name takes a global lock.
    #[init(val = ["foot_lifted", "foot_planted"].map(StringName::from))]
    signal_names: [StringName; 2],
    probe: Option<Probe>,
    overlay: Option<Overlay>,
    rehearsal: Option<Box<rehearsal::Rehearsal>>,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LegGaitController {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                prefetch(self);
                let delta = self.base().get_physics_process_delta_time() as f32;
                for emission in self.tick(delta) {
                    emission.defer(&mut self.base().clone());
                }
            }
            Node3DNotification::ENTER_TREE => {
                self.set_update_mode(self.update_mode as i64);

                self.rewire();
            }
            // A crawler ticks first, and needs to know the size of its legs by then.
            Node3DNotification::READY => {
                self.measure();
                self.rewire();
            }
            Node3DNotification::CHILD_ORDER_CHANGED => self.rewire(),
            Node3DNotification::EXIT_TREE => {
                self.probe = None;
                self.wiring.withdraw(false);
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let node = self.base().clone();
        let Some(frame) =
            node.is_inside_tree().then(|| Placement::of(node.get_global_transform())).flatten()
        else {
            return PackedStringArray::new();
        };
        let mut wiring = Wiring::default();
        wiring.connect(&node, &frame);
        let patterns = wiring.refresh_patterns(&self.patterns);
        let mask = children_of::<StepTargetRay>(&node)
            .iter()
            .fold(0, |mask, ray| mask | ray.bind().mask());
        let blind = checks::blind_mask(&self.creature(), mask).filter(|_| mask != 0);
        report::warnings(wiring.problems.into_iter().chain(patterns).chain(blind.map(on_rays)))
    }
}

#[godot_api]
impl LegGaitController {
    /// Advances in every physics tick, after the game and the crawler have moved the creature.
    #[constant]
    const UPDATE_MODE_PHYSICS: i64 = UpdateMode::Physics as i64;
    /// Advances only in [method advance].
    #[constant]
    const UPDATE_MODE_MANUAL: i64 = UpdateMode::Manual as i64;
    /// Feet keep the rhythm of [member patterns].
    #[constant]
    const SCHEDULE_PATTERN: i64 = Schedule::Pattern as i64;
    /// A foot steps when it is too far from home, with its diagonal partners, and never while an adjacent leg is stepping.
    #[constant]
    const SCHEDULE_DIAGONAL: i64 = Schedule::Diagonal as i64;
    /// One foot steps at a time, the farthest from home first, and lands past it by [member overshoot].
    #[constant]
    const SCHEDULE_FARTHEST_FIRST: i64 = Schedule::FarthestFirst as i64;

    /// Emitted when a foot leaves the ground. [param leg] counts the [StepTargetRay] children. [param collider] is [code]null[/code] if it has been freed.
    #[signal]
    fn foot_lifted(leg: i32, position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>);

    /// Emitted when a foot lands. [param leg] counts the [StepTargetRay] children.
    #[signal]
    fn foot_planted(leg: i32, position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>);

    /// Moves the gait on by [param delta] seconds. Use it with [constant UPDATE_MODE_MANUAL].
    #[func(gd_self)]
    fn advance(mut this: Gd<Self>, delta: f32) {
        let node = this.clone().upcast::<Node>();
        let emissions = {
            let mut this = this.bind_mut();
            let emissions = if can_advance(delta, &node, &mut this.reporter) {
                this.tick(delta)
            } else {
                Vec::new()
            };
            flush!(this);
            emissions
        };
        Emission::emit_all(emissions, node);
    }

    /// Measures the legs again and puts every foot straight at its home in the next tick, with no steps or signals. Call it after a teleport; one of over two leg lengths is noticed without.
    #[func]
    fn reset(&mut self) {
        self.walker.reset();
        self.wiring.withdraw(false);
        self.rewire();
    }

    /// Returns L, the mean reach of the legs in metres, or 0 if they cannot be measured.
    #[func]
    pub(crate) fn get_leg_length(&mut self) -> f32 {
        if self.measure().is_some() && self.wiring.is_sound {
            self.wiring.rig.leg_length()
        } else {
            0.0
        }
    }

    /// Returns the state of the whole creature, with the transform of this node's parent. See [method SurfaceCrawler3D.save_state].
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> PackedByteArray {
        snapshot::save(&this.clone().upcast(), this.get_parent_node_3d())
    }

    /// Restores what [method save_state] returned. See [method SurfaceCrawler3D.restore_state].
    #[func(gd_self)]
    fn restore_state(this: Gd<Self>, state: PackedByteArray) -> Error {
        snapshot::restore(&this.clone().upcast(), this.get_parent_node_3d(), &state)
    }

    /// Sets [member schedule].
    #[func]
    fn set_schedule(&mut self, schedule: i64) {
        self.schedule = chosen(&self.base(), "schedule", schedule).unwrap_or(self.schedule);
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        change_update_mode!(self, mode);
    }
}

impl LegGaitController {
    /// The controller of the creature that `node` is part of: the nearest that is an ancestor's child.
    pub(crate) fn serving(node: &Node) -> Option<Gd<Self>> {
        std::iter::successors(node.get_parent(), |node| node.get_parent())
            .find_map(|ancestor| children_of(&ancestor).into_iter().next())
    }

    /// Has the creature's nodes found and measured again before the next tick.
    pub(crate) fn rewire(&mut self) {
        self.is_wired = false;
    }

    pub(super) fn push(&mut self, velocity: Vec3, offset: Vec3) {
        if self.wiring.is_sound {
            self.walker.push(&self.wiring.rig, velocity, offset);
        }
    }

    /// The gaits in `patterns`, or the first thing that is wrong with them for this many legs.
    pub(super) fn fitted_patterns(&self, legs: usize) -> Result<Vec<Pattern>, String> {
        let slots = self.patterns.entries().map(Option::flatten).enumerate();
        let fitted = slots.filter_map(|(index, slot)| {
            let resource = slot?;
            let problem = resource.bind().problem(legs);
            let pattern = resource.bind().pattern();
            Some(problem.map_or(Ok(pattern), |problem| Err(format!("pattern {index} {problem}"))))
        });
        fitted.collect()
    }

    pub(crate) fn walker(&self) -> &Walker {
        &self.walker
    }

    /// The number of legs that a restored walker must have.
    pub(crate) fn leg_count(&mut self) -> usize {
        self.measure();
        self.wiring.feet.len()
    }

    pub(crate) fn set_walker(&mut self, walker: Walker) {
        self.walker = walker;
        self.wiring.withdraw(false);
        self.publish(f32::MAX);
    }

    /// The node under which all bodies are the creature's own.
    fn creature(&self) -> Gd<Node> {
        self.base().get_parent().unwrap_or_else(|| self.base().clone().upcast())
    }
}

fn on_rays(problem: String) -> String {
    format!("in its StepTargetRay children, {problem}")
}

#[godot_dyn]
impl Sketched for LegGaitController {
    /// An arrow on the ground, which points forward.
    fn sketch(&self, sketch: &mut Sketch) {
        let size = self.wiring.rig.radius() / self.wiring.scale.y.max(1e-9);
        let half = [(0.05, 0.55), (0.05, 0.9), (0.14, 0.9), (0.0, 1.15)];
        for side in [-1.0, 1.0] {
            sketch.line(Ink::Accent, half.map(|(x, z)| Vec3::new(side * x, 0.0, -z) * size));
        }
    }
}
