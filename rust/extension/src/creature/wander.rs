//! The node that steers a crawler.

use super::roles::Steered;
use super::state::Shared;
use crate::bridge::choice::{choice, chosen};
use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::{Number, number};
use crate::bridge::registry::Tick;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{Emission, is_editor};
use crate::navigation::{Guide, MapRef, Needs, may_plan, note_wait, with_search};
use glam::Vec3;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use skitter_motion::creature::Locomotion;
use skitter_motion::locomote::route::{Errand, Outcome, Route};
use skitter_motion::locomote::steer::{Steering, Wander, WanderSettings};

const NO_CRAWLER: &str =
    "its parent is not a SurfaceCrawler3D, so it steers nothing. Move it under one.";

#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum Mode {
    #[default]
    Roam,
    Seek,
    Flee,
}
choice!(Mode);

/// Steers its parent [SurfaceCrawler3D] at random, or toward or away from a target.
///
/// With a [member surface_map] it seeks and flees by paths. Without one it makes straight for its goal and climbs over what is in the way, and it never turns in the middle of a corner.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct CrawlerWander {
    /// Turning this off stops the crawler, and leaves it to [method SurfaceCrawler3D.drive].
    #[export]
    #[var(set)]
    #[init(val = true)]
    active: bool,
    /// Where it goes. See the [code]MODE_*[/code] constants.
    #[export]
    #[var(set)]
    mode: Mode,
    /// The fastest that it walks, in leg lengths per second.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "L/s"))]
    #[init(val = Number::new(1.2, 0.0..=1e3))]
    speed: Number,
    /// The fastest that it turns, in radians per second.
    #[export(range = (0.0, 720.0, 0.1, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(WanderSettings::new(0.0).turn_rate, 0.0..=1e3))]
    turn_rate: Number,

    /// The same seed makes the same choices. At 0 it is taken from the node's path, so that copies differ.
    #[export_group(name = "Roaming")]
    #[export]
    #[var(set)]
    seed: i64,
    /// The mean time between changes of course.
    #[export(range = (0.1, 10.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = Number::new(WanderSettings::new(0.0).turn_interval, 0.01..=1e6))]
    turn_interval: Number,
    /// The chance that a change of course is a pause instead.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(WanderSettings::new(0.0).pause_chance, 0.0..=1.0))]
    pause_chance: Number,

    /// The node to seek or to flee.
    #[export_group(name = "Target")]
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    target: NodePath,
    /// When seeking, it stops this near the target.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.5, 0.0..=1e9))]
    seek_distance: Number,
    /// When fleeing, it roams again this far from the target.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(8.0, 0.0..=1e9))]
    flee_distance: Number,
    /// A [SkitterSurfaceMap3D] to find paths in. It then follows a target that moves, drops and jumps where the map has it, and works itself free if it is stuck.
    #[export(node_path = ("SkitterSurfaceMap3D"))]
    #[var(set)]
    surface_map: NodePath,

    found_map: MapRef,
    pub(super) route: Shared<Route>,
    /// The seed in use, or `None` until the choices are started from it.
    pub(super) active_seed: Option<u64>,
    found_target: NodeRef,
    reporter: Reporter,
    base: Base<Node>,
}

#[godot_api]
impl INode for CrawlerWander {
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::READY && !is_editor() && self.crawler().is_none() {
            self.reporter.problem(NO_CRAWLER);
            flush!(self);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(self.crawler().is_none().then(|| NO_CRAWLER.to_owned()))
    }
}

#[godot_api]
impl CrawlerWander {
    /// Makes random turns and pauses.
    #[constant]
    const MODE_ROAM: i64 = Mode::Roam as i64;
    /// Walks to [member target].
    #[constant]
    const MODE_SEEK: i64 = Mode::Seek as i64;
    /// Walks away from [member target].
    #[constant]
    const MODE_FLEE: i64 = Mode::Flee as i64;

    /// With a [member surface_map], emitted when it has come to its target, or has fled as far as it meant to.
    #[signal]
    fn arrived();

    /// With a [member surface_map], emitted when it has come as near as it can to a target that no path leads to, or has given up on getting free. It tries again once the target has moved.
    #[signal]
    fn path_failed();

    /// Sets [member surface_map].
    #[func]
    fn set_surface_map(&mut self, map: NodePath) {
        self.surface_map = map;
        self.found_map = MapRef::default();
        self.route = Shared::default();
    }

    /// Sets [member mode].
    #[func]
    fn set_mode(&mut self, mode: i64) {
        let mode = chosen(&self.base(), "mode", mode).unwrap_or(self.mode);
        if self.mode != mode {
            self.mode = mode;
            self.route = Shared::default();
        }
    }

    /// Sets [member active].
    #[func]
    fn set_active(&mut self, active: bool) {
        let is_turned_off = self.active && !active;
        self.active = active;
        if is_turned_off && let Some(mut crawler) = self.crawler() {
            crawler.dyn_bind_mut().stop();
        }
    }

    /// Sets [member seed], and starts its choices from the beginning.
    #[func]
    fn set_seed(&mut self, seed: i64) {
        self.seed = seed;
        self.active_seed = None;
    }

    /// Sets [member target].
    #[func]
    fn set_target(&mut self, target: NodePath) {
        if self.target != target {
            self.route = Shared::default();
        }
        self.target = target;
        self.found_target = NodeRef::default();
    }
}

/// What a `CrawlerWander` asks of its creature in one tick. It is carried out once the node is no
/// longer borrowed.
pub(super) struct SteeringRequest {
    steering: Steering,
    /// With the speed in L/s.
    settings: WanderSettings,
    seed: u64,
    /// Whether the random choices are to start again from `seed`.
    is_restarted: bool,
    /// Present if it is to go by paths.
    navigation: Option<Navigation>,
}

/// A map, and the route through it.
struct Navigation {
    guide: Guide,
    route: Shared<Route>,
}

impl SteeringRequest {
    /// Drives the crawler. Returns the signal that the `CrawlerWander` is to emit, if any.
    pub fn steer(
        mut self,
        locomotion: &mut Locomotion,
        leg_length: f32,
        tick: &Tick,
    ) -> Option<Emission> {
        let delta = tick.delta;
        self.settings.speed *= leg_length;
        if self.is_restarted {
            locomotion.wander = None;
        }
        let wander = locomotion.wander.get_or_insert_with(|| Wander::new(self.seed));
        let crawler = &mut locomotion.crawler;
        if let Some(Navigation { guide, route }) = &self.navigation
            && let Steering::Seek(target, distance) | Steering::Flee(target, distance) =
                self.steering
        {
            let mut route = route.lock();
            let flees = matches!(self.steering, Steering::Flee(..));
            // One that has fled far enough roams again.
            let needs_route = !flees
                || route.is_under_way()
                || crawler.pose().position.distance(target) < distance;
            if needs_route {
                let may_plan = !tick.is_automatic || may_plan(tick.serial, route.waited_ticks());
                let errand = Errand {
                    map: &guide.map,
                    frame: guide.frame,
                    target,
                    distance,
                    flees,
                    may_plan,
                };
                let outcome = with_search(|search| {
                    route.steer(crawler, (&errand, &self.settings), search, delta)
                });
                note_wait(route.waited_ticks());
                let outcome = outcome?;
                if outcome == Outcome::Failed && guide.is_provisional {
                    route.forget_outcome();
                    return None;
                }
                let signal = if outcome == Outcome::Arrived { "arrived" } else { "path_failed" };
                return Some(Emission(signal.into(), Vec::new()));
            }
            *route = Route::default();
        }
        let drive = wander.steer(crawler, self.steering, &self.settings, delta);
        crawler.drive(drive);
        None
    }
}

impl CrawlerWander {
    /// Called by the crawler as it ticks, so that a replay steers the same. `None` while inactive.
    pub(super) fn steering_request(
        &mut self,
        needs: &Needs,
        delta: f32,
    ) -> Option<SteeringRequest> {
        if !self.active {
            return None;
        }
        let steering = self.steering();
        let mut settings = WanderSettings::new(number!(self.speed));
        settings.turn_rate = number!(self.turn_rate);
        settings.turn_interval = number!(self.turn_interval);
        settings.pause_chance = number!(self.pause_chance);
        let uses_map = steering != Steering::Roam && !self.surface_map.is_empty();
        let navigation = if uses_map { self.navigation(needs, delta) } else { None };
        flush!(self);
        let is_restarted = self.active_seed.is_none();
        let seed = self.ensure_seeded();
        Some(SteeringRequest { steering, settings, seed, is_restarted, navigation })
    }

    /// The node that `surface_map` leads to.
    pub(super) fn map(&self) -> Option<Gd<Node>> {
        let is_reachable = self.base().is_inside_tree() || !self.surface_map.is_absolute();
        if is_reachable { self.base().get_node_or_null(&self.surface_map) } else { None }
    }

    /// Settles the seed that its choices are made from, if that has not been done, and returns it.
    pub(super) fn ensure_seeded(&mut self) -> u64 {
        let seed = match self.active_seed {
            Some(seed) => seed,
            None if self.seed == 0 => self.seed_from_path(),
            None => self.seed as u64,
        };
        self.active_seed = Some(seed);
        seed
    }

    /// `None` until there is a map for a crawler with these needs.
    fn navigation(&mut self, needs: &Needs, delta: f32) -> Option<Navigation> {
        let node = self.base().clone();
        let guide =
            self.found_map.get(&node, &self.surface_map, needs, delta, &mut self.reporter)?;
        Some(Navigation { guide, route: self.route.clone() })
    }

    /// What `mode` asks for. Without a target it roams.
    fn steering(&mut self) -> Steering {
        let target = if self.mode == Mode::Roam { None } else { self.target_position() };
        match (self.mode, target) {
            (Mode::Seek, Some(target)) => Steering::Seek(target, number!(self.seek_distance)),
            (Mode::Flee, Some(target)) => Steering::Flee(target, number!(self.flee_distance)),
            _ => Steering::Roam,
        }
    }

    fn target_position(&mut self) -> Option<Vec3> {
        if self.found_target.get().is_none() {
            self.found_target = NodeRef::find(&self.base(), &self.target);
        }
        let position = self
            .found_target
            .get()
            .map(|node| node.get_global_position().glam())
            .filter(|position| position.is_finite());
        if position.is_none() {
            self.reporter.problem("`target` does not lead to a Node3D at a finite position, so it roams. Set `target`, or set `mode` to Roam.");
        }
        position
    }

    fn seed_from_path(&self) -> u64 {
        u64::from(GString::from(&self.base().get_path()).hash_u32())
    }

    fn crawler(&self) -> Option<DynGd<Node, dyn Steered>> {
        self.base().get_parent()?.try_dynify().ok()
    }
}
