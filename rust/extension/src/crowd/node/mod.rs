//! The node that runs a swarm: its properties and methods.

mod handover;
mod population;
mod tick;

use super::look::Look;
use super::species;
use super::view::View;
use crate::bridge::choice::chosen;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::list::List;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::Number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::is_editor;
use crate::bridge::ticking::{CRAWLER_PRIORITY, UpdateMode, can_advance, change_update_mode};
use crate::creature::{FASTEST, WanderMode, bounded};
use crate::navigation::MapRef;
use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Gradient, PhysicsBody3D};
use godot::global::Error;
use godot::prelude::*;
use population::{MAX_COUNT, NO_ROOT};
use skitter_motion::Pose;
use skitter_motion::crawl::{Drive, WanderSettings};
use skitter_motion::swarm::{Scatter, Swarm, Workers};
use std::sync::Arc;

/// Metres. Points that are given are brought within this of the origin, so that squares stay finite.
const FARTHEST: f32 = 1e9;
const UNINDEXED_QUERIES: u8 = 4;

/// Runs thousands of copies of a walker, with every foot planted and no node for any of them.
///
/// Give it a [member creature] and a [member count]. The creatures are scattered over the surfaces within [member spawn_extents], and walk over floors, walls and ceilings with the same gait, crawling and leg IK as the single walker, on worker threads. They are drawn with the creature's own meshes and materials, in one draw call for each material and level of detail.
///
/// They see static collision as it was when it was baked, and bodies that move only with [member see_moving_bodies]. They are not physics bodies, so find them with [method intersect_ray] and [method intersect_sphere]. They live in global space, and do not follow this node when it moves. Each has an id, which it keeps until it is removed. L is the length of a creature's own leg.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct CrawlerSwarm3D {
    /// A scene that walks on its own: a [SurfaceCrawler3D] with a [LegGaitController], a [SpiderLegIK3D] and optionally a [BodyAligner]. Their settings and its meshes are copied once. Its scripts, clips and other nodes are not used. Setting it replaces all creatures with new ones.
    #[export]
    #[var(set)]
    creature: Option<Gd<PackedScene>>,
    /// The number of creatures, up to [constant MAX_COUNT]. Raising it scatters more, and lowering it removes the last ones. [method spawn] and [method remove] change it too.
    #[export(range = (0.0, 131072.0, 1.0, exp))]
    #[var(get, set)]
    count: PhantomVar<i64>,
    /// The creatures walk on the [StaticBody3D]s, CSG shapes and [GridMap]s at or under this node. Those are baked when they are first needed, and again after [method rebuild_collision].
    #[export]
    #[var(set)]
    #[init(val = NodePath::from(".."))]
    collision_root: NodePath,
    /// If [code]true[/code], they also climb and ride up to 32 other bodies under [member collision_root] that are on their layers, such as doors, lifts and the player. Those are found when the rest is baked.
    #[export]
    #[var(set)]
    see_moving_bodies: bool,
    /// When the creatures move. See the [code]UPDATE_MODE_*[/code] constants.
    #[export]
    #[var(set)]
    #[init(val = UpdateMode::physics_at(CRAWLER_PRIORITY, &base))]
    update_mode: UpdateMode,

    /// Half the size of the box about this node whose surfaces [member count] scatters creatures over. They are spread evenly by area, wherever there is headroom.
    #[export_group(name = "Spawning")]
    #[export(range = (0.01, 100.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Vector3::splat(5.0))]
    spawn_extents: Vector3,
    /// If [code]true[/code], creatures start only on faces that are turned toward this node's position: the top of a floor and the inside of a room, and not what is under or behind them.
    #[export]
    spawn_facing_only: bool,
    /// The smallest scale that a scattered creature is given, from 0.001 to 1000.
    #[export(range = (0.01, 4.0, 0.001, or_greater))]
    #[init(val = Number::new(1.0, population::SCALES))]
    scale_min: Number,
    /// The largest scale that a scattered creature is given, from 0.001 to 1000.
    #[export(range = (0.01, 4.0, 0.001, or_greater))]
    #[init(val = Number::new(1.0, population::SCALES))]
    scale_max: Number,
    /// Each scattered creature's albedo is multiplied by a color from a random place along this. If empty, it is left as it is.
    #[export]
    color_ramp: Option<Gd<Gradient>>,
    /// The same seed makes the same places and choices. At 0 it is taken from the node's path, so that copies differ.
    #[export]
    #[var(set)]
    seed: i64,

    /// Where the creatures go. See the [code]MODE_*[/code] constants.
    #[export_group(name = "Steering")]
    #[export]
    #[var(set)]
    mode: WanderMode,
    /// The fastest that they walk, in leg lengths per second, up to 100.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "L/s"))]
    #[init(val = Number::new(1.2, 0.0..=100.0))]
    speed: Number,
    /// The fastest that they turn, in radians per second.
    #[export(range = (0.0, 720.0, 0.1, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(WanderSettings::new(0.0).turn_rate, 0.0..=1e3))]
    turn_rate: Number,
    /// When roaming, the mean time between changes of course.
    #[export(range = (0.1, 10.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = Number::new(WanderSettings::new(0.0).turn_interval, 0.01..=1e6))]
    turn_interval: Number,
    /// When roaming, the chance that a change of course is a pause instead.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(WanderSettings::new(0.0).pause_chance, 0.0..=1.0))]
    pause_chance: Number,
    /// Creatures that are nearer to each other than this slow down, turn and step aside. At 0 they pass through each other.
    #[export(range = (0.0, 5.0, 0.01, suffix = "L"))]
    #[init(val = Number::new(1.6, 0.0..=20.0))]
    separation: Number,
    /// The node to seek or to flee.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    target: NodePath,
    /// Up to 15 more. Each creature minds the nearest of all.
    #[export]
    more_targets: List<NodePath>,
    /// A [SkitterSurfaceMap3D]. With one, all creatures follow one flow field through it.
    #[export(node_path = ("SkitterSurfaceMap3D"))]
    #[var(set)]
    surface_map: NodePath,
    /// When seeking, they stop this near the target.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.5, 0.0..=1e9))]
    seek_distance: Number,
    /// When fleeing, they roam again this far from the target.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(8.0, 0.0..=1e9))]
    flee_distance: Number,

    /// Beyond this distance from the camera, creatures are drawn with a simplified mesh, probe less often, and do not look out for obstacles as they swing a leg. At 0 there is full detail at any distance.
    #[export_group(name = "Detail")]
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e9))]
    detail_distance: Number,
    /// If [code]true[/code], regions of the swarm that are outside the view of this viewport's camera are neither solved nor drawn. They then cast no shadows, and no other camera sees them.
    #[export]
    cull_regions: bool,
    /// If [code]true[/code], the creatures cast shadows.
    #[export]
    #[init(val = true)]
    cast_shadow: bool,
    /// If [code]true[/code], they are drawn between the last two physics ticks, whether or not the project uses physics interpolation. Otherwise they are drawn as of the last tick.
    #[export]
    #[init(val = true)]
    interpolate: bool,
    /// The number of threads that share the work, up to 64. At 0 there is one for each processor, or in a browser at most two. It makes no difference to the result.
    #[export(range = (0.0, 64.0, 1.0))]
    thread_count: i64,

    /// `None` until `creature` has been measured, and while it cannot be.
    herd: Option<(Swarm, Look)>,
    is_measured: bool,
    is_baked: bool,
    /// Creatures that are counted and have yet to be scattered.
    #[init(val = 100)]
    waiting: usize,
    /// The box in which there was no room, so that it is not searched in every tick.
    barren: Option<(Affine3A, Option<Vec3>)>,
    scatter: Option<Scatter>,
    next_id: u32,
    /// Since the last tick.
    queries: u8,
    found_target: NodeRef,
    found_map: MapRef,
    /// Where the targets are in this tick.
    targets: Vec<Vec3>,
    /// One for each of the swarm's movers.
    moving: Vec<Gd<PhysicsBody3D>>,
    /// The pool, and the `thread_count` that it is for.
    workers: Option<(usize, Arc<Workers>)>,
    /// Near and far.
    views: [Option<View>; 2],
    /// The physics frame of the last tick, if it was in one.
    ticked_in: Option<u64>,
    /// What was last drawn, or `None` if the creatures have changed since.
    drawn: Option<tick::Drawn>,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for CrawlerSwarm3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                let delta = self.base().get_physics_process_delta_time() as f32;
                self.tick(delta);
                flush!(self);
            }
            Node3DNotification::INTERNAL_PROCESS => {
                self.draw();
                flush!(self);
            }
            Node3DNotification::ENTER_TREE => {
                self.set_update_mode(self.update_mode as i64);
                self.base_mut().set_process_internal(!is_editor());
                self.rebuild_collision();
            }
            // So that its threads can be ended, by another swarm or as the library is unloaded.
            Node3DNotification::EXIT_TREE => self.workers = None,
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut problems = match species::measure(self.creature.clone()) {
            Ok((_, look)) => look.problems,
            Err(problem) => vec![problem],
        };
        problems.extend(self.find_collision_root().is_none().then(|| NO_ROOT.to_owned()));
        report::warnings(problems)
    }
}

#[godot_api]
impl CrawlerSwarm3D {
    /// The most creatures that one swarm holds.
    #[constant]
    const MAX_COUNT: i64 = MAX_COUNT as i64;
    /// Moves in every physics tick, after nodes of the default priority.
    #[constant]
    const UPDATE_MODE_PHYSICS: i64 = UpdateMode::Physics as i64;
    /// Moves only in [method advance].
    #[constant]
    const UPDATE_MODE_MANUAL: i64 = UpdateMode::Manual as i64;
    /// They make random turns and pauses.
    #[constant]
    const MODE_ROAM: i64 = WanderMode::Roam as i64;
    /// They walk to [member target]. Without a [member surface_map] they make straight for it, and climb over what is in the way.
    #[constant]
    const MODE_SEEK: i64 = WanderMode::Seek as i64;
    /// They walk away from [member target].
    #[constant]
    const MODE_FLEE: i64 = WanderMode::Flee as i64;

    /// Emitted after a tick in which seeking creatures have come within [member seek_distance] of a target.
    #[signal]
    fn creatures_arrived(ids: PackedInt32Array);

    /// Emitted after a tick in which creatures have come down on something.
    #[signal]
    fn creatures_landed(ids: PackedInt32Array);

    /// Emitted after a tick in which creatures have fallen below all baked collision. They fall on until they are removed.
    #[signal]
    fn creatures_fell(ids: PackedInt32Array);

    /// Has a creature drop, roll over and curl its legs, and removes it after [param time] seconds. Queries miss it from now on. Returns [code]false[/code], and logs nothing, if no living one has this id.
    #[func]
    fn kill(&mut self, id: i64, #[opt(default = 3.0)] time: f32) -> bool {
        self.accepts("kill", &[time])
            && self
                .populated()
                .zip(u32::try_from(id).ok())
                .is_some_and(|(swarm, id)| swarm.kill(id, time))
    }

    /// Replaces a creature with an instance of [member creature] beside this node, which goes on in mid-step, and returns that. Its root must be a [SurfaceCrawler3D]. It is not tinted. On failure it logs why and returns [code]null[/code].
    #[func(gd_self)]
    fn promote(this: Gd<Self>, id: i64) -> Option<Gd<Node3D>> {
        handover::promote(this, id)
    }

    /// Does the reverse of [method promote]: frees [param node], and returns the id of the creature that goes on in its place, or -1. [param color] multiplies its albedo.
    #[func]
    fn demote(
        &mut self,
        node: Option<Gd<Node3D>>,
        #[opt(default = Color::WHITE)] color: Color,
    ) -> i64 {
        let id = self
            .take_in(node, color)
            .inspect_err(|why| self.reporter.problem(&format!("`demote` did nothing: {why}")));
        flush!(self);
        id.map_or(-1, i64::from)
    }

    /// Returns the state of all living creatures, in a versioned format of about a kilobyte for each. Settings are not included.
    #[func]
    fn save_state(&mut self) -> PackedByteArray {
        self.populated().map(|swarm| swarm.to_bytes().into()).unwrap_or_default()
    }

    /// Replaces all creatures with those that [method save_state] returned. Returns [constant OK], or logs why not and changes nothing.
    #[func]
    fn restore_state(&mut self, state: PackedByteArray) -> Error {
        let outcome = self.measured().map(|swarm| swarm.restore(state.as_slice(), MAX_COUNT));
        match &outcome {
            Some(Ok(())) => (self.waiting, self.drawn) = (0, None),
            Some(Err(error)) => report::log(
                &self.base().clone().upcast(),
                &format!(
                    "{error}, so nothing was restored. Pass what `save_state` returned, unchanged."
                ),
            ),
            None => {}
        }
        flush!(self);
        if outcome == Some(Ok(())) { Error::OK } else { Error::ERR_INVALID_DATA }
    }

    /// Sets [member see_moving_bodies].
    #[func]
    fn set_see_moving_bodies(&mut self, sees: bool) {
        self.see_moving_bodies = sees;
        self.rebuild_collision();
    }

    /// Sets [member surface_map].
    #[func]
    fn set_surface_map(&mut self, map: NodePath) {
        (self.surface_map, self.found_map) = (map, MapRef::default());
    }

    /// Adds a creature and returns its id, or logs why not and returns -1. [param transform] is global, with +Y away from the surface, and its scale is the creature's. With no surface beneath it, the creature falls. [param color] multiplies its albedo.
    #[func]
    fn spawn(
        &mut self,
        transform: Transform3D,
        #[opt(default = Color::WHITE)] color: Color,
    ) -> i64 {
        let id = self.spawn_at(transform, color);
        flush!(self);
        id.map_or(-1, i64::from)
    }

    /// Removes a creature. Returns [code]false[/code], and logs nothing, if there is none with this id.
    #[func]
    fn remove(&mut self, id: i64) -> bool {
        (self.drawn, self.queries) = (None, 0);
        self.populated().zip(u32::try_from(id).ok()).is_some_and(|(swarm, id)| swarm.remove(id))
    }

    /// Returns [code]true[/code] if there is a creature with this id.
    #[func]
    fn has_creature(&mut self, id: i64) -> bool {
        let found = self.populated().zip(u32::try_from(id).ok());
        found.is_some_and(|(swarm, id)| swarm.placement(id).is_some())
    }

    /// Returns the id of every creature. Their order changes only when one is removed.
    #[func]
    fn get_ids(&mut self) -> PackedInt32Array {
        self.populated().iter().flat_map(|swarm| swarm.ids()).map(|&id| id as i32).collect()
    }

    /// Returns the global transform of every creature at the last tick, in the order of [method get_ids]. Each stands on the surface, with the creature's scale.
    #[func]
    fn get_transforms(&mut self) -> Array<Transform3D> {
        self.populated().iter().flat_map(|swarm| swarm.placements()).map(transform_of).collect()
    }

    /// Returns only the origins of [method get_transforms], which is quicker.
    #[func]
    fn get_positions(&mut self) -> PackedVector3Array {
        let swarm = self.populated();
        swarm
            .iter()
            .flat_map(|it| it.placements())
            .map(|(root, _)| root.position.engine())
            .collect()
    }

    /// Returns one creature's global transform at the last tick.
    #[func]
    fn get_creature_transform(&mut self, id: i64) -> Transform3D {
        let found =
            self.with_creature("get_creature_transform", id, |swarm, id| swarm.placement(id));
        found.map_or(Transform3D::IDENTITY, transform_of)
    }

    /// Returns the color that multiplies a creature's albedo.
    #[func]
    fn get_creature_color(&mut self, id: i64) -> Color {
        let found =
            self.with_creature("get_creature_color", id, |it, id| it.colour_mut(id).copied());
        found.map_or(Color::WHITE, |[r, g, b, a]| Color { r, g, b, a })
    }

    /// Sets the color that multiplies a creature's albedo. Its alpha has no effect.
    #[func]
    fn set_creature_color(&mut self, id: i64, color: Color) {
        let colour = [color.r, color.g, color.b, color.a];
        if self.accepts("set_creature_color", &colour) {
            self.drawn = None;
            self.with_creature("set_creature_color", id, |swarm, id| {
                swarm.colour_mut(id).map(|slot| *slot = colour)
            });
        }
    }

    /// Takes a creature out of the swarm's steering, and sets how it moves until the next call or [method release]. [param velocity] is in its own axes, in m/s, with -Z forward and Y ignored. [param turn_rate] is about its own +Y, in rad/s. The others still give way to it.
    #[func]
    fn drive(&mut self, id: i64, velocity: Vector3, turn_rate: f32) {
        if self.accepts("drive", &[velocity.x, velocity.y, velocity.z, turn_rate]) {
            let (velocity, turn_rate) = (bounded(velocity), turn_rate.clamp(-FASTEST, FASTEST));
            let drive = Some(Drive { velocity, turn_rate });
            self.with_creature("drive", id, |swarm, id| swarm.drive(id, drive).then_some(()));
        }
    }

    /// Hands a creature back to the swarm's steering, after [method drive].
    #[func]
    fn release(&mut self, id: i64) {
        self.with_creature("release", id, |swarm, id| swarm.drive(id, None).then_some(()));
    }

    /// Has a creature leave its surface in the next tick, adding [param velocity], in its own axes, to the one that it has. Zero lets go. It falls under the gravity at this node's position. Does nothing in the air.
    #[func]
    fn jump(&mut self, id: i64, velocity: Vector3) {
        if self.accepts("jump", &velocity.to_array()) {
            self.with_creature("jump", id, |swarm, id| {
                swarm.jump(id, bounded(velocity)).then_some(())
            });
        }
    }

    /// Returns the [code]id[/code], [code]position[/code] and [code]normal[/code] of the first creature between two global points, or an empty dictionary if there is none before the baked collision. A creature is the box around its body, without its legs, widened by [param margin] metres.
    #[func]
    fn intersect_ray(
        &mut self,
        from: Vector3,
        to: Vector3,
        #[opt(default = 0.0)] margin: f32,
    ) -> VarDictionary {
        let mut described = VarDictionary::new();
        if self.accepts("intersect_ray", &[from.x, from.y, from.z, to.x, to.y, to.z, margin])
            && let Some(swarm) = self.indexed()
            && let Some(hit) = swarm.cast_ray(near(from), near(to), margin.clamp(0.0, FARTHEST))
        {
            described.set("id", hit.id);
            described.set("position", hit.point.engine());
            described.set("normal", hit.normal.engine());
        }
        described
    }

    /// Returns the ids of the creatures whose bodies a sphere touches, whatever lies between. [param center] is global.
    #[func]
    fn intersect_sphere(&mut self, center: Vector3, radius: f32) -> PackedInt32Array {
        let is_sound = self.accepts("intersect_sphere", &[center.x, center.y, center.z, radius]);
        let swarm = self.indexed().filter(|_| is_sound);
        swarm
            .iter()
            .flat_map(|swarm| swarm.within(near(center), radius))
            .map(|id| id as i32)
            .collect()
    }

    /// Has the collision under [member collision_root] baked again before it is next used. Call it after changing the level. Creatures that are left with no ground fall.
    #[func]
    fn rebuild_collision(&mut self) {
        (self.is_baked, self.barren) = (false, None);
    }

    /// Moves the creatures on by [param delta] seconds, up to 10. Use it with [constant UPDATE_MODE_MANUAL].
    #[func]
    fn advance(&mut self, delta: f32) {
        let node = self.base().clone().upcast::<Node>();
        if can_advance(delta, &node, &mut self.reporter) {
            self.tick(delta);
        }
        flush!(self);
    }

    /// Returns L of a creature of scale 1, in metres, or 0 if [member creature] cannot be used.
    #[func]
    fn get_leg_length(&mut self) -> f32 {
        let length = self.measured().map_or(0.0, |swarm| swarm.breed().leg_length());
        flush!(self);
        length
    }

    /// Sets [member mode].
    #[func]
    fn set_mode(&mut self, mode: i64) {
        self.mode = chosen(&self.base(), "mode", mode).unwrap_or(self.mode);
    }

    /// Sets [member creature].
    #[func]
    fn set_creature(&mut self, creature: Option<Gd<PackedScene>>) {
        self.waiting = self.get_count() as usize;
        (self.creature, self.herd, self.views) = (creature, None, Default::default());
        (self.is_measured, self.drawn) = (false, None);
        self.rebuild_collision();
        self.update_warnings();
    }

    /// Returns [member count].
    #[func]
    fn get_count(&self) -> i64 {
        (self.waiting + self.herd.as_ref().map_or(0, |(swarm, _)| swarm.len())) as i64
    }

    /// Sets [member count].
    #[func]
    fn set_count(&mut self, count: i64) {
        self.resize(count);
        flush!(self);
    }

    /// Sets [member collision_root].
    #[func]
    fn set_collision_root(&mut self, root: NodePath) {
        self.collision_root = root;
        self.rebuild_collision();
        self.update_warnings();
    }

    /// Sets [member seed], for the creatures that are added from now on.
    #[func]
    fn set_seed(&mut self, seed: i64) {
        (self.seed, self.scatter) = (seed, None);
    }

    /// Sets [member target].
    #[func]
    fn set_target(&mut self, target: NodePath) {
        (self.target, self.found_target) = (target, NodeRef::default());
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        change_update_mode!(self, mode);
    }
}

impl CrawlerSwarm3D {
    /// The swarm, ready for a query. The first few in a tick cost less than sorting it would.
    fn indexed(&mut self) -> Option<&mut Swarm> {
        self.queries = self.queries.saturating_add(1);
        let is_worth = self.queries > UNINDEXED_QUERIES;
        let swarm = self.populated()?;
        is_worth.then(|| swarm.index_regions());
        Some(swarm)
    }

    /// Whether a method's arguments are finite. If not, that is logged.
    fn accepts(&mut self, method: &str, numbers: &[f32]) -> bool {
        let is_finite = self.reporter.finite(method, numbers.iter().all(|it| it.is_finite()));
        flush!(self);
        is_finite
    }

    /// `act` returns `None` if there is no such creature, which is logged.
    fn with_creature<R>(
        &mut self,
        method: &str,
        id: i64,
        act: impl FnOnce(&mut Swarm, u32) -> Option<R>,
    ) -> Option<R> {
        let found = self.populated().zip(u32::try_from(id).ok());
        let result = found.and_then(|(swarm, id)| act(swarm, id));
        if result.is_none() {
            self.reporter.problem_with(method, || {
                format!("`{method}` was given the id {id}, which no creature has. Check with `has_creature`.")
            });
            flush!(self);
        }
        result
    }

    fn update_warnings(&mut self) {
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }
}

#[godot_dyn]
impl Sketched for CrawlerSwarm3D {
    fn sketch(&self, sketch: &mut Sketch) {
        let extents = self.spawn_extents.glam();
        for axis in 0..3 {
            let [along, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * extents);
            for corner in [u + v, u - v, v - u, -u - v] {
                sketch.line(Ink::Accent, [corner - along, corner + along]);
            }
        }
        if extents.is_finite() {
            sketch.handle("spawn_extents", extents, Drag::Free { into_value: Affine3A::IDENTITY });
        }
    }
}

fn near(point: Vector3) -> Vec3 {
    point.glam().clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST))
}

fn transform_of((pose, size): (Pose, f32)) -> Transform3D {
    Placement { pose, scale: Vec3::splat(size) }.affine().engine()
}
