//! The node that moves a creature over any surface.

mod tick;

use super::rider::dismount_all;
use super::roles::{SavesCreature, Steered, ancestors, as_controller, child_controller};
use super::state::{CrawlerLink, SharedState, WalkerSize};
use super::wander::CrawlerWander;
use crate::bridge::checks;
use crate::bridge::choice::chosen;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::node_ref::children_of;
use crate::bridge::number::{Number, number};
use crate::bridge::physics::Probe;
use crate::bridge::registry::{Seat, Tick, Ticked};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{
    CRAWLER_PRIORITY, UpdateMode, advance_and_emit, can_query, is_editor,
};
use crate::bridge::tint::Tint;
use crate::creature::rider::throw_off;
use crate::navigation::{MapUser, Needs};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{AnimatableBody3D, PhysicsBody3D};
use godot::global::Error;
use godot::prelude::*;
use skitter_motion::SurfaceId;
use skitter_motion::creature::Build;
use skitter_motion::locomote::crawl::{
    BodyShape, COARSE_PROBE_INTERVAL, CrawlSettings, Crawler, Drive,
};
use std::f32::consts::PI;
use std::ops::RangeInclusive;

/// Metres. A `ride_height` of no more than this counts as 0, which has it measured.
const MIN_RIDE_HEIGHT: f32 = 1e-5;
/// Metres. A restored crawler that is this near its node is taken to be at the node.
const RESTORE_TOLERANCE: f32 = 1e-3;
/// The lengths that the gizmo's handles can be dragged to, in metres.
const HANDLE_RANGE: RangeInclusive<f32> = 0.001..=1e4;
/// The fastest that it can be asked to go, in m/s, and to turn, in rad/s.
pub const FASTEST: f32 = 1e5;

/// Moves a creature over floors, walls and ceilings, round any edge, and through the air.
///
/// Its origin stands on the surface, with +Y away from it. It rides moving platforms and cannot tunnel. It is not a physics body: to have the game see it, give it a body or an area as a child, which it carries along and never climbs. Setting its transform moves it; it goes on from there.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct SurfaceCrawler3D {
    /// When the crawler moves. See the [code]UPDATE_MODE_*[/code] constants.
    #[export]
    #[var(set)]
    #[init(val = UpdateMode::physics_at(CRAWLER_PRIORITY, &base))]
    update_mode: UpdateMode,
    /// From the ground to the creature's centre, scaled with the node. At 0 it is measured from the legs of a child [LegGaitController], or is 0.4 m without one.
    #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e4))]
    ride_height: Number,
    /// The radius of the curve that inner corners are taken on, scaled with the node. Cracks and steps smaller than this are smoothed over. At 0 it is 2.2 ride heights; the least is 1.25.
    #[export(range = (0.0, 5.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e5))]
    corner_radius: Number,
    /// The time in which the velocity closes half the gap to the one given to [method drive].
    #[export(range = (0.0, 1.0, 0.001, suffix = "s"))]
    #[init(val = Number::new(CrawlSettings::new(1.0).acceleration_half_life, 0.0..=60.0))]
    acceleration_half_life: Number,
    /// Multiplies how hard an animal can speed up, brake and turn, and how quickly it gathers itself for a jump. At 1 it is as a real one of its size. An animal is a creature on the Natural schedule that has [member stay_upright] on.
    #[export(range = (0.1, 10.0, 0.01, or_greater, exp))]
    #[init(val = Number::new(1.0, 0.01..=1e3))]
    agility: Number,
    /// Multiplies gravity, which is the world's or that of the [Area3D]s around it.
    #[export(range = (-8.0, 8.0, 0.001, or_less, or_greater))]
    #[init(val = Number::new(1.0, -1e3..=1e3))]
    gravity_scale: Number,

    /// The tallest thing that [method jump_to] and [member auto_jump] can clear, scaled with the node. It limits the length of a jump too. At 0 it is the height of a quadruped's hips, seven tenths of a biped's, or five ride heights for any other creature.
    #[export_group(name = "Jumps")]
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e4))]
    jump_height: Number,
    /// If [code]true[/code], an animal that is driven at a fence, a ledge or a gap jumps it, if it can and if there is ground to land on. Its paths then cross fences and ledges too.
    #[export]
    auto_jump: bool,
    /// If [code]true[/code], a creature with sprawling legs crosses level ground in hops, as a frog does. Its mean speed is the one given to [method drive]. It still crawls when it is slow, on walls, and where there is nowhere to land.
    #[export]
    hops: bool,

    /// The steepest ground that it walks on. It stops at steeper walls and ledges. 180° allows ceilings.
    #[export_group(name = "Surfaces")]
    #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(PI, 0.0..=PI + 1e-3))]
    max_slope: Number,
    /// If [code]true[/code], its +Y stays against gravity on a slope, as a standing animal's does. It then keeps to slopes under 74°, or under [member max_slope] if that is less, takes steps up to [member ride_height], and stops at least [member corner_radius] from a wall.
    #[export]
    stay_upright: bool,
    /// The physics layers that are solid.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: i64,
    /// The physics layers that it may walk on. Other solids are obstacles.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX.into())]
    climb_mask: i64,
    /// The time between probes of the surroundings, to make small creatures cheap. It still moves in every tick, and probes at least every half ride height, so it cannot miss an edge.
    #[export(range = (0.0, 1.0, 0.001, suffix = "s"))]
    #[init(val = Number::new(0.0, 0.0..=60.0))]
    probe_interval: Number,

    pub(super) state: SharedState,
    seat: Seat<Self>,
    last_transform: Option<KnownTransform>,
    wander: Option<Gd<CrawlerWander>>,
    children_changed: bool,
    /// The addresses of the nodes under it. They are only ever hints to the cache, so they may dangle.
    descendants: Vec<usize>,
    /// Counts its ticks, and wraps.
    ticks: u8,
    /// The last surface that it rode.
    #[init(val = SurfaceId::FIXED)]
    pub(super) last_ground: SurfaceId,
    /// The colour that a swarm has given it.
    pub(super) tint: Tint,
    probe: Option<Probe>,
    reporter: Reporter,
    base: Base<Node3D>,
}

/// The node's global transform, as it was last read or written.
#[derive(Clone, Copy)]
struct KnownTransform {
    global: Transform3D,
    /// The same as a pose and a scale.
    placement: Placement,
}

#[godot_api]
impl INode3D for SurfaceCrawler3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.keep_time(what, self.update_mode == UpdateMode::Physics);
        match what {
            Node3DNotification::ENTER_TREE => self.state.lock().crawler_link.time_to_land = None,
            Node3DNotification::EXIT_TREE => self.probe = None,
            Node3DNotification::PREDELETE if self.base().is_inside_tree() && !is_editor() => {
                let node = self.base().clone();
                let _reentrant = self.base_mut();
                dismount_all(&node);
            }
            Node3DNotification::CHILD_ORDER_CHANGED => self.children_changed = true,
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let blind = checks::blind_mask(&self.base().clone().upcast(), self.collision_mask as u32);
        report::warnings(self.problems().into_iter().chain(blind))
    }
}

#[godot_api]
impl SurfaceCrawler3D {
    /// Moves in every physics tick, after nodes of the default priority.
    #[constant]
    const UPDATE_MODE_PHYSICS: i64 = UpdateMode::Physics as i64;
    /// Moves only in [method advance]. A replica whose transform comes over a network uses this, and never calls it.
    #[constant]
    const UPDATE_MODE_MANUAL: i64 = UpdateMode::Manual as i64;

    /// Emitted when it jumps, lets go or loses its ground.
    #[signal]
    fn left_surface();

    /// Emitted when it comes down on something. [param speed] is how fast it met the surface, in m/s.
    #[signal]
    fn landed(position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>, speed: f32);

    /// Emitted when the creature is all the way in the posture that [method set_posture] asked for, or stands again.
    #[signal]
    fn posture_reached(posture: StringName);

    /// Emitted once for each [method play_action], when its clip ends, is stopped or is replaced.
    #[signal]
    fn action_finished(clip: StringName);

    /// Sets how to move, until the next call. [param velocity] is in its own axes, in m/s, with -Z forward and Y ignored. [param turn_rate] is about its own +Y, in rad/s. An animal takes its time to get there, by its [member agility]. One that was asked to stand still, and has taken a posture, gets up first.
    #[func]
    fn drive(&mut self, velocity: Vector3, turn_rate: f32) {
        if self.reporter.finite("drive", velocity.is_finite() && turn_rate.is_finite()) {
            let drive = Drive {
                velocity: bounded(velocity),
                turn_rate: turn_rate.clamp(-FASTEST, FASTEST),
            };
            self.state.lock().creature.drive(drive);
        }
        flush!(self);
    }

    /// Leaves the surface, adding [param velocity], in its own axes, to the one that it has. That is in the next tick, unless an animal jumps up: it crouches first, and [signal left_surface] tells when it is off. Does nothing in the air.
    #[func]
    fn jump(&mut self, velocity: Vector3) {
        if self.reporter.finite("jump", velocity.is_finite()) {
            self.state.lock().creature.locomotion.crawler.jump(bounded(velocity));
        }
        flush!(self);
    }

    /// Jumps so that it lands on the global [param point], which must be on the ground. Returns [code]false[/code], and does nothing, if that is out of the reach that [member jump_height] gives, if something is in the way, or if it is in the air already. An animal turns to face the point as it crouches. Call it from [method Node._physics_process] if physics runs on a thread of its own.
    #[func]
    fn jump_to(&mut self, point: Vector3) -> bool {
        let is_finite = self.reporter.finite("jump_to", point.is_finite());
        let node = self.base().clone();
        let has_jumped = is_finite
            && can_query("jump_to", &node, &mut self.reporter)
            && self.aim_jump(point.glam());
        flush!(self);
        has_jumped
    }

    /// See [method LegGaitController.set_posture]. It comes to a stop first, and stays where it is meanwhile.
    #[func(gd_self)]
    fn set_posture(this: Gd<Self>, posture: StringName) {
        Self::call_controller(this, "set_posture", vslice![posture]);
    }

    /// See [method LegGaitController.get_posture].
    #[func]
    fn get_posture(&self) -> StringName {
        self.state.lock().creature.locomotion.wanted_posture().name().into()
    }

    /// See [method LegGaitController.play_action].
    #[func(gd_self)]
    fn play_action(
        this: Gd<Self>,
        clip: StringName,
        #[opt(default = &PackedStringArray::new())] parts: PackedStringArray,
        #[opt(default = 0.25)] fade_time: f32,
        #[opt(default = false)] hold: bool,
    ) -> bool {
        Self::call_controller(this, "play_action", vslice![clip, parts, fade_time, hold])
            .booleanize()
    }

    /// See [method LegGaitController.stop_action].
    #[func(gd_self)]
    fn stop_action(this: Gd<Self>) {
        Self::call_controller(this, "stop_action", &[]);
    }

    /// Drops off the surface in the next tick.
    #[func]
    fn let_go(&mut self) {
        self.state.lock().creature.locomotion.crawler.jump(Vec3::ZERO);
    }

    /// Puts the creature at the global transform [param to], at rest, with its feet at their homes. Its scale is kept. A rider leaves the mount.
    #[func]
    pub(crate) fn teleport(&mut self, to: Transform3D) {
        match (Placement::of(to), self.base().is_inside_tree()) {
            (Some(to), true) => {
                if self.state.lock().crawler_link.is_riding {
                    throw_off(&self.to_gd().upcast(), Some(to));
                }
                self.state.lock().creature.locomotion.crawler.teleport(to.pose);
                self.jump_to_pose();
                self.state.lock().crawler_link.teleported = true;
            }
            (None, _) => self.reporter.problem("`teleport` was given a transform that is not finite or has a scale of zero, and did nothing. Pass a rigid one."),
            (_, false) => self.reporter.problem("`teleport` was called outside the scene tree. Set `transform` instead."),
        }
        flush!(self);
    }

    /// Moves on by [param delta] seconds. Use it with [constant UPDATE_MODE_MANUAL], before [method LegGaitController.advance].
    #[func(gd_self)]
    fn advance(this: Gd<Self>, delta: f32) {
        let step = |this: &mut Self, node: &Gd<Node>| this.step(&Tick::manual(node, delta));
        advance_and_emit(this, delta, |this| &mut this.reporter, step);
    }

    /// Returns [code]true[/code] while it holds on to something.
    #[func]
    fn is_on_surface(&self) -> bool {
        self.state.lock().creature.locomotion.crawler.surface_normal().is_some()
    }

    /// Returns the global normal of the ground, with corners rounded, or zero in the air.
    #[func]
    fn get_surface_normal(&self) -> Vector3 {
        self.state.lock().creature.locomotion.crawler.surface_normal().unwrap_or_default().engine()
    }

    /// Returns the ride height that is in use, in metres: [member ride_height], or else what its legs measure, scaled with the node. It must be in the tree.
    #[func(gd_self)]
    fn get_effective_ride_height(mut this: Gd<Self>) -> f32 {
        if let Some(mut controller) = child_controller(&this).and_then(as_controller) {
            controller.dyn_bind_mut().measure_legs();
        }
        this.bind_mut().current_settings().ride_height
    }

    /// Returns its global velocity in the last tick, with that of any platform included.
    #[func]
    fn get_velocity(&self) -> Vector3 {
        self.state.lock().creature.locomotion.crawler.velocity().engine()
    }

    /// Returns the whole creature's state as a versioned snapshot of a kilobyte or two. It includes that of a child [LegGaitController] and [CrawlerWander], a [SkitterReaction]'s wounds and a [SkitterRagdoll]'s bodies. Settings are not included.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> PackedByteArray {
        Self::save_creature(this)
    }

    /// Restores what [method save_state] returned, on this creature or another of the same build. Surfaces are found again by their node paths. Returns [constant OK], or logs why not and changes nothing.
    #[func(gd_self)]
    fn restore_state(this: Gd<Self>, state: PackedByteArray) -> Error {
        Self::restore_creature(this, &state)
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        let Some(mode): Option<UpdateMode> = chosen(&self.base(), "update_mode", mode) else {
            return;
        };
        self.update_mode = mode;
        self.state.lock().crawler_link.time_to_land = None;
        self.state.lock().crawler_link.has_ticked = false;
        self.restart(mode == UpdateMode::Physics);
    }
}

impl SurfaceCrawler3D {
    /// Calls a method of its controller, which may have to bind this crawler to measure its legs.
    fn call_controller(mut this: Gd<Self>, method: &str, arguments: &[Variant]) -> Variant {
        if let Some(mut controller) = child_controller(&this) {
            return controller.call(method, arguments);
        }
        let mut this = this.bind_mut();
        this.reporter.problem(&format!("`{method}` needs legs, and did nothing. Give it a LegGaitController child, as Rig Walker does."));
        flush!(this);
        Variant::nil()
    }

    /// Has it fly on with this global velocity.
    pub(crate) fn throw(&mut self, velocity: Vec3) {
        let mut state = self.state.lock();
        state.creature.locomotion.crawler.throw(bounded(velocity.engine()));
        let state = &mut *state;
        state.crawler_link.report(&state.creature.locomotion.crawler);
    }

    /// Takes over a restored state. The node is already where that was saved.
    pub(super) fn restore_crawl(&mut self, crawler: Crawler) {
        let is_at_node = self.locate().is_some_and(|placement| {
            placement.pose.position.abs_diff_eq(crawler.pose().position, RESTORE_TOLERANCE)
        });
        let mut state = self.state.lock();
        state.crawler_link.report(&crawler);
        state.crawler_link.teleported = false;
        state.creature.locomotion.crawler = crawler;
        drop(state);
        if is_at_node {
            self.jump_to_pose();
        }
    }

    /// The settings for a build that a swarm has measured.
    pub(crate) fn settings_for(&mut self, build: &Build, scale: f32) -> CrawlSettings {
        let size = Some(WalkerSize::of(build));
        self.settings(&CrawlerLink { size, ..CrawlerLink::default() }, scale)
    }

    /// The settings for its legs as they were last measured, in full detail and with no wounds.
    fn current_settings(&mut self) -> CrawlSettings {
        let placement = if self.base().is_inside_tree() { self.locate() } else { None };
        let scale = placement.map_or(1.0, |placement| placement.scale.y);
        let size = self.state.lock().crawler_link.size;
        let settings = self.settings(&CrawlerLink { size, ..CrawlerLink::default() }, scale);
        flush!(self);
        settings
    }

    /// The core's settings, from its properties and from what its other nodes have told it.
    #[inline]
    fn settings(&mut self, link: &CrawlerLink, scale: f32) -> CrawlSettings {
        let WalkerSize { ride_height: measured, shape, .. } = link.size_at(scale);
        let given = number!(self.ride_height) * scale;
        let mut settings =
            CrawlSettings::new(if given > MIN_RIDE_HEIGHT { given } else { measured });
        let radius = number!(self.corner_radius) * scale;
        if radius > 0.0 {
            settings.corner_radius = radius;
        }
        settings.shape = shape.map(|shape| BodyShape { front: shape.front.max(radius), ..shape });
        if let Some((shape, rider)) = settings.shape.as_mut().zip(link.rider_heights) {
            shape.height = shape.height.max(rider.upright);
            shape.ducked_height = shape.ducked_height.max(rider.ducked);
        }
        settings.agility = number!(self.agility);
        settings.jump_height =
            Some(number!(self.jump_height) * scale).filter(|&height| height > 0.0);
        settings.jumps_barriers = self.auto_jump;
        settings.hops = self.hops;
        settings.ground_tilt = link.ground_tilt;
        settings.acceleration_half_life = number!(self.acceleration_half_life);
        settings.gravity_scale = number!(self.gravity_scale);
        settings.max_slope = number!(self.max_slope);
        let interval = number!(self.probe_interval);
        settings.probe_interval =
            if link.coarse { interval.max(COARSE_PROBE_INTERVAL) } else { interval };
        settings.collision_mask = self.collision_mask as u32;
        settings.climb_mask = self.climb_mask as u32;
        settings.stays_upright = self.stay_upright;
        settings.pace = 1.0 - link.slowing;
        settings.drift = link.drift;
        settings
    }

    /// Where the node is. Its scale is remembered, so that rounding cannot make it creep.
    fn locate(&mut self) -> Option<Placement> {
        let global = self.base().get_global_transform();
        if let Some(last) = &self.last_transform
            && last.global == global
        {
            return Some(last.placement);
        }
        let mut placement = Placement::of(global)?;
        if let Some(last) = &self.last_transform
            && !placement.is_rescaled_from(last.placement.scale)
        {
            placement.scale = last.placement.scale;
        }
        self.last_transform = Some(KnownTransform { global, placement });
        Some(placement)
    }

    fn write_pose(&mut self, placement: Placement) {
        let global = placement.affine().engine();
        self.last_transform = Some(KnownTransform { global, placement });
        self.base_mut().set_global_transform(global);
    }

    /// Puts the node where the core's crawler is, with no interpolation.
    fn jump_to_pose(&mut self) {
        let placement = self.locate().or(self.last_transform.map(|last| last.placement));
        let scale = placement.map_or(Vec3::ONE, |placement| placement.scale);
        let pose = self.state.lock().creature.locomotion.crawler.pose();
        self.write_pose(Placement { pose, scale });
        self.base_mut().reset_physics_interpolation();
    }

    fn walkable_layers(&self) -> u32 {
        (self.collision_mask & self.climb_mask) as u32
    }

    /// What is wrong with its children.
    fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for body in children_of::<AnimatableBody3D>(&self.base()) {
            if body.is_sync_to_physics_enabled() {
                problems.push(format!("its child \"{}\" has `sync_to_physics` on, so its collision is left behind. Turn that off.", body.get_name()));
            }
        }
        problems
    }
}

#[godot_dyn]
impl Steered for SurfaceCrawler3D {
    fn stop(&mut self) {
        self.drive(Vector3::ZERO, 0.0);
    }
}

#[godot_dyn]
impl MapUser for SurfaceCrawler3D {
    fn needs(&mut self) -> Option<Needs> {
        let controller = child_controller(&self.base()).filter(|node| node.is_inside_tree());
        if let Some(mut controller) = controller.and_then(as_controller) {
            // The controller binds this crawler as it measures.
            let _reentrant = self.base_mut();
            controller.dyn_bind_mut().measure_legs();
        }
        Some(Needs::of(&self.current_settings(), 1.0))
    }

    fn map(&self) -> Option<Gd<Node>> {
        children_of::<CrawlerWander>(&self.base()).first()?.bind().map()
    }
}

#[godot_dyn]
impl Sketched for SurfaceCrawler3D {
    /// The ball that it rolls through corners on, and its centre.
    fn sketch(&self, sketch: &mut Sketch) {
        let scale = self.base().get_global_transform().glam().y_axis.length();
        let size = self.state.lock().crawler_link.size;
        let measured =
            size.map_or(WalkerSize::LEGLESS.ride_height, |size| size.ride_height / scale);
        let height = if self.ride_height.given > 0.0 { self.ride_height.given } else { measured };
        let usual = CrawlSettings::new(height).corner_radius;
        let radius = if self.corner_radius.given > 0.0 { self.corner_radius.given } else { usual };
        sketch.circle(Ink::Faint, Vec3::Y * radius, Vec3::X, radius);
        sketch.line(Ink::Accent, [Vec3::ZERO, Vec3::Y * height]);
        let along = |unit: Vec3| Drag::Along { origin: Vec3::ZERO, unit, range: HANDLE_RANGE };
        sketch.handle("ride_height", Vec3::Y * height, along(Vec3::Y));
        sketch.handle("corner_radius", Vec3::Y * 2.0 * radius, along(Vec3::Y * 2.0));
    }
}

/// A velocity with each component clamped to [`FASTEST`].
pub fn bounded(velocity: Vector3) -> Vec3 {
    velocity.glam().clamp(Vec3::splat(-FASTEST), Vec3::splat(FASTEST))
}

/// The layers that the nearest crawler or physics body above `node` walks on, or else the first.
pub(super) fn carrier_mask(node: &Node) -> u32 {
    let mask_of = |node: Gd<Node>| {
        match_class! { node,
            crawler @ SurfaceCrawler3D => Some(crawler.bind().walkable_layers()),
            body @ PhysicsBody3D => Some(body.get_collision_mask()),
            _ => None,
        }
    };
    ancestors(node).find_map(mask_of).filter(|&mask| mask != 0).unwrap_or(1)
}
