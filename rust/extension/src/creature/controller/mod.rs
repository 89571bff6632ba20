//! The node that decides who steps, when and where: its properties, methods and signals.

mod air;
mod conduct;
mod detail;
mod legs;
mod overlay;
mod patterns;
mod preview;
mod tick;
mod treadmill;
mod wiring;

use super::gait_pattern::GaitPattern;
use super::roles::{GaitController, SavesCreature, ancestors, creature_root};
use super::state::SharedState;
use super::step_target_ray::StepTargetRay;
use crate::bridge::cameras::Cameras;
use crate::bridge::checks;
use crate::bridge::choice::{choice, chosen};
use crate::bridge::convert::Placement;
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::list::List;
use crate::bridge::node_ref::children_of;
use crate::bridge::number::Number;
use crate::bridge::physics::Probe;
use crate::bridge::registry::{Seat, Tick, Ticked};
use crate::bridge::report::{self, Reporter};
use crate::bridge::ticking::{
    Emission, GAIT_PRIORITY, UpdateMode, advance_and_emit, is_physics_threaded,
};
use air::AirDetector;
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::global::Error;
use godot::prelude::*;
use overlay::Overlay;
use skitter_motion::creature::snapshot::Snapshot;
use skitter_motion::creature::{Build, HoldTimer};
use skitter_motion::locomote::gait::{FootEvent, GaitSettings};
use skitter_motion::{Hit, World};
use treadmill::TreadmillState;
use wiring::Wiring;

/// The right half of the gizmo's arrow, from its tail to its point, in the creature's radii.
const ARROW_OUTLINE: [Vec3; 4] = [
    Vec3::new(0.05, 0.0, -0.55),
    Vec3::new(0.05, 0.0, -0.9),
    Vec3::new(0.14, 0.0, -0.9),
    Vec3::new(0.0, 0.0, -1.15),
];

#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum Schedule {
    #[default]
    Pattern,
    Diagonal,
    FarthestFirst,
    Natural,
}
choice!(Schedule);

#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum FastGait {
    #[default]
    Gallop,
    Trot,
    Pace,
    Bound,
    Hop,
    Leap,
}
choice!(FastGait);

/// Steps a creature's feet, from nothing but the way that it is seen to move.
///
/// Make it a child of the node that moves, with +Y up and -Z forward, and give it a [StepTargetRay] child for each of 2 to 100 legs, or none for a snake. Anything may move the parent: a [SurfaceCrawler3D], a character body, an animation or a network. Planted feet never slide; one that would overstretch lifts out of turn. Lengths in L are shares of a leg's length.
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
    /// With [constant SCHEDULE_NATURAL], what the creature does above a walk. See the [code]FAST_GAIT_*[/code] constants.
    #[export]
    #[var(set)]
    fast_gait: FastGait,
    /// With [constant SCHEDULE_PATTERN], the gaits to blend between by speed. If empty, they are chosen by the number of legs.
    #[export]
    patterns: List<Option<Gd<GaitPattern>>>,
    /// With [constant SCHEDULE_FARTHEST_FIRST], how far past its home a foot lands, in step lengths.
    #[export(range = (0.0, 0.7, 0.01))]
    #[init(val = Number::new(GaitSettings::default().overshoot, 0.0..=1.0))]
    overshoot: Number,
    /// If [code]true[/code], the legs tuck up while the creature is off the ground, and reach for the landing. Under a [SurfaceCrawler3D] they always do.
    #[export]
    #[init(val = true)]
    detect_air: bool,

    /// How far the body travels over a planted foot, if the legs have room for that.
    #[export_group(name = "Step", prefix = "step_")]
    #[export(range = (0.05, 1.5, 0.01, suffix = "L"))]
    #[init(val = Number::new(GaitSettings::default().step_length, 0.01..=2.0))]
    step_length: Number,
    /// How high a foot lifts on level ground. It lifts higher to clear what is in its way. A natural gait chooses its own height.
    #[export(range = (0.0, 0.6, 0.01, suffix = "L"))]
    #[init(val = Number::new(GaitSettings::default().step_height, 0.0..=1.0))]
    step_height: Number,
    /// The longest that a foot is in the air. Steps quicken with speed.
    #[export(range = (0.02, 2.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = Number::new(GaitSettings::default().step_duration, 0.01..=60.0))]
    step_duration: Number,

    /// How far out of date the creature's limbs may be, as any camera sees them. While it is far or unseen they move less often, and its root as ever. It has no effect with no camera, on [method advance], or while anything else poses or watches the skeleton. Foot signals keep their timing. At 0 it is posed in every frame.
    #[export_group(name = "Detail")]
    #[export(range = (0.0, 8.0, 0.1, or_greater, suffix = "px"))]
    #[init(val = Number::new(1.0, 0.0..=1e4))]
    detail_error: Number,
    /// Beyond this distance from every camera, swings do not look out for obstacles and the crawler probes less often. At 0 they do so at any distance.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e9))]
    detail_distance: Number,
    /// If [code]true[/code], the legs do no work and emit no signals while the creature is hidden or outside every camera's view. It still moves.
    #[export]
    sleep_when_unseen: bool,
    /// If [code]true[/code], draws homes (blue), planted feet (green), next footholds (yellow) and recent rays (red if they hit, else purple) in the running game.
    #[export]
    debug_draw: bool,

    pub(super) state: SharedState,
    seat: Seat<Self>,
    wiring: Wiring,
    air: AirDetector,
    cameras: Cameras,
    hold_timer: HoldTimer,
    /// Whether anything listened to its foot signals as its pose began to be held.
    are_steps_heard: bool,
    /// The feet that have lifted or landed in this tick.
    events: Vec<FootEvent>,
    /// Those for postures and actions, which its crawler emits too.
    conduct_signals: Vec<Emission>,
    signal_names: SignalNames,
    probe: Option<Probe>,
    overlay: Option<Overlay>,
    /// Present during the editor's preview, and while a walk is baked.
    treadmill: Option<Box<TreadmillState>>,
    reporter: Reporter,
    base: Base<Node3D>,
}

/// Made once, since making a name takes a global lock.
struct SignalNames {
    foot_lifted: StringName,
    foot_planted: StringName,
}

impl Default for SignalNames {
    fn default() -> Self {
        Self { foot_lifted: "foot_lifted".into(), foot_planted: "foot_planted".into() }
    }
}

#[godot_api]
impl INode3D for LegGaitController {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.keep_time(what, self.update_mode == UpdateMode::Physics);
        match what {
            Node3DNotification::ENTER_TREE => self.mark_stale(),
            Node3DNotification::ENTER_WORLD => self.cameras = Cameras::default(),
            Node3DNotification::RESET_PHYSICS_INTERPOLATION => {
                self.state.lock().creature.frames.is_cut = true
            }
            // A crawler ticks first, and needs to know the size of its legs by then.
            Node3DNotification::READY => {
                self.measure();
                self.mark_stale();
            }
            Node3DNotification::CHILD_ORDER_CHANGED => self.mark_stale(),
            Node3DNotification::EXIT_TREE => {
                self.probe = None;
                let mut state = self.state.lock();
                state.creature.frames.is_live = false;
                state.is_asleep = false;
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let node = self.base().clone();
        let placement =
            if node.is_inside_tree() { Placement::of(node.get_global_transform()) } else { None };
        let Some(placement) = placement else { return PackedStringArray::new() };
        let mut problems =
            legs::setup_problems(&node, &placement, self.schedule == Schedule::Natural);
        let rays = children_of::<StepTargetRay>(&node);
        let (_, pattern_problems) = patterns::read(&self.patterns, rays.len());
        problems.extend(pattern_problems);
        let mask = rays.iter().fold(0, |mask, ray| mask | ray.bind().mask());
        if mask != 0
            && let Some(problem) = checks::blind_mask(&self.creature_root(), mask)
        {
            problems.push(ray_problem(&problem));
        }
        report::warnings(problems)
    }
}

impl LegGaitController {
    /// Casts a ray as its feet do. It hits nothing before the first tick, or while physics runs on its own thread.
    pub(super) fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        let mask = self.state.lock().creature.build.mask();
        let has_space =
            godot::classes::Engine::singleton().is_in_physics_frame() || !is_physics_threaded();
        let is_ready = has_space && Probe::is_ready(&self.probe);
        self.probe.as_mut().filter(|_| is_ready)?.begin_tick().cast_ray(from, to, mask)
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
    /// The gait, the stride and the cadence follow from speed, hip height and gravity, as an animal's do. It needs 2 to 8 legs that are [code]upright[/code] in the [SpiderLegIK3D], and does not use the Step settings.
    #[constant]
    const SCHEDULE_NATURAL: i64 = Schedule::Natural as i64;
    /// Four legs trot, canter and gallop. Two run.
    #[constant]
    const FAST_GAIT_GALLOP: i64 = FastGait::Gallop as i64;
    /// Four legs trot at any speed, as a very heavy animal's do.
    #[constant]
    const FAST_GAIT_TROT: i64 = FastGait::Trot as i64;
    /// The legs of one side step together, as a camel's do.
    #[constant]
    const FAST_GAIT_PACE: i64 = FastGait::Pace as i64;
    /// The hind legs leap together, and then the forelegs, as a squirrel's do.
    #[constant]
    const FAST_GAIT_BOUND: i64 = FastGait::Bound as i64;
    /// All feet leap together, as a sparrow's do.
    #[constant]
    const FAST_GAIT_HOP: i64 = FastGait::Hop as i64;
    /// It bounds even at a walking pace, as a rabbit or a frog does. Two legs hop.
    #[constant]
    const FAST_GAIT_LEAP: i64 = FastGait::Leap as i64;

    /// Emitted when a foot leaves the ground. [param leg] counts the [StepTargetRay] children. [param collider] is [code]null[/code] if it has been freed.
    #[signal]
    fn foot_lifted(leg: i32, position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>);

    /// Emitted when a foot lands. [param leg] counts the [StepTargetRay] children.
    #[signal]
    fn foot_planted(leg: i32, position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>);

    /// Emitted when the creature is all the way in the posture that [method set_posture] asked for, or stands again.
    #[signal]
    fn posture_reached(posture: StringName);

    /// Emitted once for each [method play_action], when its clip ends, is stopped or is replaced.
    #[signal]
    fn action_finished(clip: StringName);

    /// Has a creature on the Natural schedule [code]"sit"[/code], [code]"lie"[/code], [code]"sleep"[/code], [code]"graze"[/code], [code]"rear"[/code] or [code]"stand"[/code]. It needs no clips. It starts once the creature stands still, and the creature gets up by itself if it is moved.
    #[func]
    fn set_posture(&mut self, posture: StringName) {
        self.take_posture(&posture);
    }

    /// Returns the posture that the creature is in, or on its way to.
    #[func]
    fn get_posture(&self) -> StringName {
        self.state.lock().creature.locomotion.wanted_posture().name().into()
    }

    /// Plays one of the model's own clips, fitted to the ground, in place of any that is playing. [param parts] lists any of [code]"legs"[/code], [code]"spine"[/code], [code]"neck"[/code], [code]"tail"[/code], [code]"arms"[/code] and [code]"wings"[/code], and is all of them if it is empty. While the creature walks, the gait keeps the legs and what carries them. The clip fades in over [param fade_time], and out again after its end, unless it loops or [param hold] keeps its last pose. Only its bones are played, and not its other tracks. Returns [code]false[/code] after logging why, if it cannot be played.
    #[func]
    fn play_action(
        &mut self,
        clip: StringName,
        #[opt(default = &PackedStringArray::new())] parts: PackedStringArray,
        #[opt(default = 0.25)] fade_time: f32,
        #[opt(default = false)] hold: bool,
    ) -> bool {
        self.start_action(&clip, &parts, fade_time, hold)
    }

    /// Fades out the clip that [method play_action] has started.
    #[func]
    fn stop_action(&mut self) {
        if let Some(conduct) = &mut self.state.lock().creature.locomotion.conduct {
            conduct.stop();
        }
    }

    /// Returns the name of the clip that is playing or held, or nothing.
    #[func]
    fn get_action(&self) -> StringName {
        let state = self.state.lock();
        state.creature.locomotion.conduct.as_ref().and_then(|it| it.action()).unwrap_or("").into()
    }

    /// Returns the name of each clip that the rigger has learnt a gait from, with that clip's own speed in m/s. At that speed, the creature moves as the clip does.
    #[func]
    fn get_clip_speeds(&mut self) -> VarDictionary {
        self.measure();
        let mut speeds = VarDictionary::new();
        let state = self.state.lock();
        let natural = state.creature.build.body_params.as_ref().and_then(|it| it.natural.as_ref());
        for (name, speed) in natural.iter().flat_map(|natural| natural.clip_speeds()) {
            speeds.set(name, speed);
        }
        speeds
    }

    /// Moves the gait on by [param delta] seconds. Use it with [constant UPDATE_MODE_MANUAL].
    #[func(gd_self)]
    fn advance(this: Gd<Self>, delta: f32) {
        let step = |this: &mut Self, node: &Gd<Node>| this.step(&Tick::manual(node, delta));
        advance_and_emit(this, delta, |this| &mut this.reporter, step);
    }

    /// Measures the legs again and puts every foot straight at its home in the next tick, with no steps or signals. Call it after a teleport; one of over two leg lengths is noticed without.
    #[func]
    fn reset(&mut self) {
        self.state.lock().stop_walking(false);
        self.mark_stale();
    }

    /// Returns L, the mean reach of the legs in metres, or 0 if they cannot be measured.
    #[func]
    pub(crate) fn get_leg_length(&mut self) -> f32 {
        if self.measure().is_some() && self.wiring.can_walk {
            self.state.lock().creature.build.rig.leg_length()
        } else {
            0.0
        }
    }

    /// Returns the share of the stride that has passed, from 0 to 1. In a natural gait it starts as the left hind foot lands. Seek a clip to it to keep the clip in step.
    #[func]
    fn get_phase(&self) -> f32 {
        self.state.lock().creature.locomotion.phase()
    }

    /// Returns the strides that a natural gait takes in a second, or 0 while it stands and under any other schedule.
    #[func]
    fn get_cadence(&self) -> f32 {
        self.state.lock().creature.locomotion.natural_gait().map_or(0.0, |(_, cadence)| cadence)
    }

    /// Returns the natural gait: [code]&"stand"[/code], [code]&"walk"[/code], [code]&"run"[/code], [code]&"trot"[/code], [code]&"canter"[/code], [code]&"gallop"[/code], [code]&"pace"[/code], [code]&"bound"[/code] or [code]&"hop"[/code]. It is empty under any other schedule.
    #[func]
    fn get_gait(&self) -> StringName {
        let gait = self.state.lock().creature.locomotion.natural_gait();
        let name = gait.map(|(kind, _)| format!("{kind:?}").to_lowercase());
        StringName::from(&name.unwrap_or_default())
    }

    /// Returns the state of the whole creature, with the transform of this node's parent. See [method SurfaceCrawler3D.save_state].
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> PackedByteArray {
        Self::save_creature(this)
    }

    /// Restores what [method save_state] returned. See [method SurfaceCrawler3D.restore_state].
    #[func(gd_self)]
    fn restore_state(this: Gd<Self>, state: PackedByteArray) -> Error {
        Self::restore_creature(this, &state)
    }

    /// Sets [member schedule].
    #[func]
    fn set_schedule(&mut self, schedule: i64) {
        self.schedule = chosen(&self.base(), "schedule", schedule).unwrap_or(self.schedule);
        if (self.schedule == Schedule::Natural) != self.wiring.is_natural {
            self.mark_stale();
        }
    }

    /// Sets [member fast_gait].
    #[func]
    fn set_fast_gait(&mut self, gait: i64) {
        self.fast_gait = chosen(&self.base(), "fast_gait", gait).unwrap_or(self.fast_gait);
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        self.update_mode = chosen(&self.base(), "update_mode", mode).unwrap_or(self.update_mode);
        self.restart(self.update_mode == UpdateMode::Physics);
    }
}

#[godot_dyn]
impl GaitController for LegGaitController {
    fn shared_state(&self) -> SharedState {
        self.state.clone()
    }

    fn mark_stale(&mut self) {
        self.state.lock().is_stale = true;
    }

    fn measure_legs(&mut self) {
        self.measure();
    }

    fn push(&mut self, velocity: Vec3, offset: Vec3) {
        if self.wiring.can_walk {
            self.hold_timer = HoldTimer::default();
            let state = &mut *self.state.lock();
            state.creature.locomotion.push(&state.creature.build, velocity, offset);
        }
    }
}

impl LegGaitController {
    /// The controller of the creature that `node` is part of: the nearest that is an ancestor's child.
    /// It is the typed form of `roles::serving_controller`.
    pub(crate) fn serving(node: &Node) -> Option<Gd<Self>> {
        ancestors(node).find_map(|ancestor| children_of(&ancestor).into_iter().next())
    }

    /// Measures a creature that is outside the tree, in the axes of this node, scaled by `scale`.
    pub(super) fn measure_outside_tree(&mut self, scale: Vec3) -> Result<Build, String> {
        self.connect(scale);
        let pattern_problems = self.refresh_patterns();
        let shared_state = self.state.clone();
        let state = &mut *shared_state.lock();
        self.configure(state);
        let leg_problem = if self.wiring.can_walk { None } else { self.wiring.problems.first() };
        match leg_problem.or(pattern_problems.first()) {
            Some(problem) => Err(problem.clone()),
            None => Ok(state.creature.build.clone()),
        }
    }

    /// The number of legs that a restored walk must have.
    pub(super) fn leg_count(&mut self) -> usize {
        self.measure();
        self.wiring.feet.len()
    }

    /// Takes the feet and the gait out of a snapshot.
    pub(super) fn restore_walk(&mut self, snapshot: &mut Snapshot) {
        let shared_state = self.state.clone();
        let mut guard = shared_state.lock();
        let state = &mut *guard;
        state.creature.locomotion.restore_walk(&mut state.creature.feet, snapshot);
        state.is_asleep = false;
        state.set_held(false);
        self.hold_timer = HoldTimer::default();
        state.creature.frames.current.body.clear();
        state.creature.show_afresh();
        drop(guard);
        self.bind_actions();
    }

    fn creature_root(&self) -> Gd<Node> {
        creature_root(&self.base())
    }
}

/// Words a problem with the rays' masks as the controller's own.
fn ray_problem(problem: &str) -> String {
    format!("in its StepTargetRay children, {problem}")
}

#[godot_dyn]
impl Sketched for LegGaitController {
    /// An arrow on the ground, which points forward.
    fn sketch(&self, sketch: &mut Sketch) {
        let size = self.state.lock().creature.build.rig.radius() / self.wiring.scale.y.max(1e-9);
        for side in [-1.0, 1.0] {
            sketch
                .line(Ink::Accent, ARROW_OUTLINE.map(|point| point.with_x(side * point.x) * size));
        }
    }
}
