//! The node that moves a creature over any surface.

use super::CrawlerWander;
use super::cell::{Cell, Ride};
use super::snapshot;
use crate::bridge::checks;
use crate::bridge::choice::chosen;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::{children_of, node_footprint};
use crate::bridge::number::Number;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, collider};
use crate::bridge::registry::{Footprint, Seat, Tick, Ticked, footprint_of};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{
    CRAWLER_PRIORITY, Emission, UpdateMode, can_advance, is_on_main_thread,
};
use glam::Vec3;
use godot::classes::AnimatableBody3D;
use godot::classes::notify::Node3DNotification;
use godot::global::Error;
use godot::prelude::*;
use skitter_motion::crawl::{COARSE_PROBE_INTERVAL, CrawlEvent, CrawlSettings, Crawler, Drive};
use std::f32::consts::PI;

/// The ride height and L of a crawler that has no legs to measure, in metres.
const LEGLESS_SIZE: (f32, f32) = (0.4, 1.0);
/// A crawler that stays upright looks at gravity once in this many ticks, while it is on the ground.
const GRAVITY_TICKS: u8 = 32;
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
    /// Multiplies gravity, which is the world's or that of the [Area3D]s around it.
    #[export(range = (-8.0, 8.0, 0.001, or_less, or_greater))]
    #[init(val = Number::new(1.0, -1e3..=1e3))]
    gravity_scale: Number,

    /// The steepest ground that it walks on. It stops at steeper walls and ledges. 180° allows ceilings.
    #[export_group(name = "Surfaces")]
    #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(PI, 0.0..=PI + 1e-3))]
    max_slope: Number,
    /// If [code]true[/code], its +Y stays against gravity on a slope, as a standing animal's does. It then keeps to slopes under 74°, or under [member max_slope] if that is less, takes steps up to [member ride_height], and stops [member corner_radius] from a wall.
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

    pub(super) cell: Cell,
    seat: Seat<Self>,
    /// The global transform as it was last seen or set, and the same taken apart.
    placed: Option<(Transform3D, Placement)>,
    wander: Option<Gd<CrawlerWander>>,
    children_changed: bool,
    ticks: u8,
    probe: Option<Probe>,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SurfaceCrawler3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.keep_time(what, self.update_mode == UpdateMode::Physics);
        match what {
            Node3DNotification::ENTER_TREE => self.cell.lock().ride.time_to_land = None,
            Node3DNotification::EXIT_TREE => self.probe = None,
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

    /// Sets how to move, until the next call. [param velocity] is in its own axes, in m/s, with -Z forward and Y ignored. [param turn_rate] is about its own +Y, in rad/s.
    #[func]
    pub(super) fn drive(&mut self, velocity: Vector3, turn_rate: f32) {
        if self.reporter.finite("drive", velocity.is_finite() && turn_rate.is_finite()) {
            self.cell.lock().creature.crawler.drive(Drive {
                velocity: bounded(velocity),
                turn_rate: turn_rate.clamp(-FASTEST, FASTEST),
            });
        }
        flush!(self);
    }

    /// Leaves the surface in the next tick, adding [param velocity], in its own axes, to the one that it has. Does nothing in the air.
    #[func]
    fn jump(&mut self, velocity: Vector3) {
        if self.reporter.finite("jump", velocity.is_finite()) {
            self.cell.lock().creature.crawler.jump(bounded(velocity));
        }
        flush!(self);
    }

    /// Drops off the surface in the next tick.
    #[func]
    fn let_go(&mut self) {
        self.cell.lock().creature.crawler.jump(Vec3::ZERO);
    }

    /// Puts the creature at the global transform [param to], at rest, with its feet at their homes. Its scale is kept.
    #[func]
    fn teleport(&mut self, to: Transform3D) {
        match (Placement::of(to), self.base().is_inside_tree()) {
            (Some(to), true) => {
                self.cell.lock().creature.crawler.teleport(to.pose);
                self.jump_to_pose();
                self.cell.lock().ride.teleported = true;
            }
            (None, _) => self.reporter.problem("`teleport` was given a transform that is not finite or has a scale of zero, and did nothing. Pass a rigid one."),
            (_, false) => self.reporter.problem("`teleport` was called outside the scene tree. Set `transform` instead."),
        }
        flush!(self);
    }

    /// Moves on by [param delta] seconds. Use it with [constant UPDATE_MODE_MANUAL], before [method LegGaitController.advance].
    #[func(gd_self)]
    fn advance(mut this: Gd<Self>, delta: f32) {
        let node = this.clone().upcast::<Node>();
        let emissions = {
            let mut this = this.bind_mut();
            let emissions = if can_advance(delta, &node, &mut this.reporter) {
                this.step(delta, true)
            } else {
                Vec::new()
            };
            flush!(this);
            emissions
        };
        Emission::emit_all(emissions, node);
    }

    /// Returns [code]true[/code] while it holds on to something.
    #[func]
    fn is_on_surface(&self) -> bool {
        self.cell.lock().creature.crawler.surface_normal().is_some()
    }

    /// Returns the global normal of the ground, with corners rounded, or zero in the air.
    #[func]
    fn get_surface_normal(&self) -> Vector3 {
        self.cell.lock().creature.crawler.surface_normal().unwrap_or_default().engine()
    }

    /// Returns the ride height that is in use, in metres: [member ride_height], or else what its legs measure, scaled with the node. It must be in the tree.
    #[func(gd_self)]
    fn get_effective_ride_height(mut this: Gd<Self>) -> f32 {
        let controller = children_of::<super::LegGaitController>(&this).into_iter().next();
        controller.into_iter().for_each(|mut it| _ = it.bind_mut().get_leg_length());
        let mut this = this.bind_mut();
        let placed = this.base().is_inside_tree().then(|| this.locate()).flatten();
        let ride = Ride { size: this.cell.lock().ride.size, ..Ride::default() };
        let height = this.settings(&ride, placed.map_or(1.0, |it| it.scale.y)).0.ride_height;
        flush!(this);
        height
    }

    /// Returns its global velocity in the last tick, with that of any platform included.
    #[func]
    fn get_velocity(&self) -> Vector3 {
        self.cell.lock().creature.crawler.velocity().engine()
    }

    /// Returns the whole creature's state, with that of a child [LegGaitController] and [CrawlerWander], as a versioned snapshot of a kilobyte or two. Settings are not included.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> PackedByteArray {
        snapshot::save(&this.clone().upcast(), Some(this.upcast()))
    }

    /// Restores what [method save_state] returned, on this creature or another of the same build. Surfaces are found again by their node paths. Returns [constant OK], or logs why not and changes nothing.
    #[func(gd_self)]
    fn restore_state(this: Gd<Self>, state: PackedByteArray) -> Error {
        snapshot::restore(&this.clone().upcast(), Some(this.upcast()), &state)
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        let Some(mode): Option<UpdateMode> = chosen(&self.base(), "update_mode", mode) else {
            return;
        };
        self.update_mode = mode;
        self.cell.lock().ride.time_to_land = None;
        self.restart(mode == UpdateMode::Physics);
    }
}

impl Ticked for SurfaceCrawler3D {
    const STAGE: Stage = Stage::Crawl;

    fn tick(&mut self, tick: &Tick) {
        for emission in self.step(tick.delta, tick.is_audit) {
            emission.defer(&mut self.base().clone());
        }
        flush!(self);
    }

    fn footprint(&self) -> Footprint {
        let state = self.cell.lock();
        let surfaces = self.probe.as_ref().map(Probe::footprint).unwrap_or_default();
        [
            footprint_of(self),
            footprint_of(&state.ride),
            footprint_of(&state.creature.crawler),
            node_footprint(&self.base()),
            surfaces,
        ]
    }

    fn seat(&mut self) -> &mut Seat<Self> {
        &mut self.seat
    }
}

impl SurfaceCrawler3D {
    /// Takes over a restored state. The node is already where that was saved.
    pub(super) fn set_crawler(&mut self, crawler: Crawler) {
        let is_here = self
            .locate()
            .is_some_and(|placed| placed.pose.position.abs_diff_eq(crawler.pose().position, 1e-3));
        let mut state = self.cell.lock();
        (state.ride.time_to_land, state.ride.teleported) = (crawler.time_to_land(), false);
        state.creature.crawler = crawler;
        drop(state);
        if is_here {
            self.jump_to_pose();
        }
    }

    fn step(&mut self, delta: f32, may_be_threaded: bool) -> Vec<Emission> {
        if may_be_threaded && !is_on_main_thread(&mut self.reporter) {
            return Vec::new();
        }
        if !Probe::is_ready(&self.probe) {
            let creature = self.base().clone().upcast();
            let probe = Probe::new(&mut self.base_mut(), creature);
            self.probe = Some(probe);
        }
        if std::mem::take(&mut self.children_changed) {
            self.wander = children_of(&self.base()).into_iter().next();
            self.problems().iter().for_each(|problem| self.reporter.problem(problem));
        }
        let Some(placed) = self.locate() else {
            self.reporter.problem(report::BAD_TRANSFORM);
            return Vec::new();
        };
        let orders = self.wander.as_mut().and_then(|wander| wander.bind_mut().orders());
        let (cell, mut emissions) = (self.cell.clone(), Vec::new());
        let mut guard = cell.lock();
        if guard.ride.is_held {
            return emissions;
        }
        let (state, (settings, leg_length)) = {
            let settings = self.settings(&guard.ride, placed.scale.y);
            (&mut *guard, settings)
        };
        let news = orders.and_then(|orders| orders.steer(&mut state.creature, leg_length, delta));
        news.into_iter().zip(&mut self.wander).for_each(|(news, wander)| news.defer(wander));
        let Some(probe) = &mut self.probe else { return emissions };
        self.ticks = self.ticks.wrapping_add(1);
        probe.keeps_gravity = self.stay_upright
            && state.ride.time_to_land.is_none()
            && !self.ticks.is_multiple_of(GRAVITY_TICKS);
        state.creature.crawl(placed.pose, &settings, delta, probe.begin_tick(), |event| {
            emissions.extend(signal_for(event))
        });
        let crawler = &state.creature.crawler;
        probe.announce(crawler, settings.ride_height);
        state.ride.time_to_land = crawler.time_to_land();
        let pose = crawler.pose();
        drop(guard);
        probe.blindness().iter().for_each(|problem| self.reporter.problem(problem));
        if delta > 0.0 && pose != placed.pose {
            self.write_pose(Placement { pose, ..placed });
        }
        emissions
    }

    /// The settings for legs with this ride height and L, as a swarm measures them.
    pub(crate) fn settings_for(&mut self, size: (f32, f32), scale: f32) -> CrawlSettings {
        self.settings(&Ride { size: Some(size), ..Ride::default() }, scale).0
    }

    /// The settings, and L.
    #[inline]
    fn settings(&mut self, ride: &Ride, scale: f32) -> (CrawlSettings, f32) {
        let (measured, leg_length) =
            ride.size.unwrap_or((LEGLESS_SIZE.0 * scale, LEGLESS_SIZE.1 * scale));
        let height = number!(self.ride_height) * scale;
        let mut settings = CrawlSettings::new(if height > 1e-5 { height } else { measured });
        let radius = number!(self.corner_radius) * scale;
        if radius > 0.0 {
            settings.corner_radius = radius;
        }
        settings.acceleration_half_life = number!(self.acceleration_half_life);
        settings.gravity_scale = number!(self.gravity_scale);
        settings.max_slope = number!(self.max_slope);
        let interval = number!(self.probe_interval);
        settings.probe_interval =
            if ride.coarse { interval.max(COARSE_PROBE_INTERVAL) } else { interval };
        (settings.collision_mask, settings.climb_mask) =
            (self.collision_mask as u32, self.climb_mask as u32);
        settings.stays_upright = self.stay_upright;
        (settings.pace, settings.drift) = (1.0 - ride.slowing, ride.drift);
        (settings, leg_length)
    }

    /// Where the node is. Its scale is remembered, so that rounding cannot make it creep.
    fn locate(&mut self) -> Option<Placement> {
        let transform = self.base().get_global_transform();
        if self.placed.is_none_or(|(known, _)| known != transform) {
            let mut placement = Placement::of(transform)?;
            if let Some((_, last)) =
                self.placed.filter(|(_, last)| !placement.is_rescaled_from(last.scale))
            {
                placement.scale = last.scale;
            }
            self.placed = Some((transform, placement));
        }
        self.placed.map(|(_, placement)| placement)
    }

    fn write_pose(&mut self, placement: Placement) {
        let transform = placement.affine().engine();
        self.placed = Some((transform, placement));
        self.base_mut().set_global_transform(transform);
    }

    fn jump_to_pose(&mut self) {
        let scale = self
            .locate()
            .or(self.placed.map(|(_, last)| last))
            .map_or(Vec3::ONE, |placed| placed.scale);
        let pose = self.cell.lock().creature.crawler.pose();
        self.write_pose(Placement { pose, scale });
        self.base_mut().reset_physics_interpolation();
    }

    fn problems(&self) -> Vec<String> {
        let held_back = children_of::<AnimatableBody3D>(&self.base())
            .into_iter()
            .filter(|body| body.is_sync_to_physics_enabled());
        held_back.map(|body| format!("its child \"{}\" has `sync_to_physics` on, so its collision is left behind. Turn that off.", body.get_name())).collect()
    }
}

#[godot_dyn]
impl Sketched for SurfaceCrawler3D {
    /// The ball that it rolls through corners on, and its centre.
    fn sketch(&self, sketch: &mut Sketch) {
        let scale = self.base().get_global_transform().glam().y_axis.length();
        let measured = self.cell.lock().ride.size.map_or(LEGLESS_SIZE.0, |size| size.0 / scale);
        let height = if self.ride_height.given > 0.0 { self.ride_height.given } else { measured };
        let usual = CrawlSettings::new(height).corner_radius;
        let radius = if self.corner_radius.given > 0.0 { self.corner_radius.given } else { usual };
        sketch.circle(Ink::Faint, Vec3::Y * radius, Vec3::X, radius);
        sketch.line(Ink::Accent, [Vec3::ZERO, Vec3::Y * height]);
        let along = |unit: Vec3| Drag::Along { origin: Vec3::ZERO, unit, range: 0.001..=1e4 };
        sketch.handle("ride_height", Vec3::Y * height, along(Vec3::Y));
        sketch.handle("corner_radius", Vec3::Y * 2.0 * radius, along(Vec3::Y * 2.0));
    }
}

pub fn bounded(velocity: Vector3) -> Vec3 {
    velocity.glam().clamp(Vec3::splat(-FASTEST), Vec3::splat(FASTEST))
}

fn signal_for(event: CrawlEvent) -> Option<Emission> {
    match event {
        CrawlEvent::Landed { on, speed } => {
            let arguments =
                vslice![on.point.engine(), on.normal.engine(), collider(on.surface), speed];
            Some(Emission("landed".into(), arguments.to_vec()))
        }
        CrawlEvent::Left => Some(Emission("left_surface".into(), Vec::new())),
        _ => None,
    }
}
