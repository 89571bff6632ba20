//! The node that runs a swarm: its properties and methods.

mod access;
mod drawing;
mod gizmo;
mod handover;
mod limits;
mod population;
mod scattering;
mod starting;
mod state;
mod tick;

use super::areas::AreaTracker;
use super::level::LevelTracker;
use super::measure::measure_scene;
use super::renderer::LodRenderer;
use crate::bridge::choice::chosen;
use crate::bridge::convert::{Placement, ToEngine, affine_of};
use crate::bridge::list::List;
use crate::bridge::node_ref::NodeRef;
use crate::bridge::number::Number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{
    CRAWLER_PRIORITY, UpdateMode, can_advance, change_update_mode, is_editor,
};
use crate::creature::{FASTEST, WanderMode, bounded};
use crate::navigation::MapRef;
use drawing::DrawInputs;
use glam::Vec3;
use godot::classes::Gradient;
use godot::classes::notify::Node3DNotification;
use godot::global::Error;
use godot::prelude::*;
use limits::{MAX_COORDINATE, MAX_COUNT, SCALES, clamp_point};
use population::{LoadedSwarm, NO_ROOT};
use scattering::SpawnRegion;
use skitter_motion::Transform;
use skitter_motion::crowd::{Scatter, Swarm, SwarmExtras};
use skitter_motion::locomote::crawl::Drive;
use skitter_motion::locomote::steer::WanderSettings;
use starting::BackgroundStart;

/// Runs thousands of copies of a walker, with every foot planted and no node for any of them.
///
/// Give it a [member creature] and a [member count]. The creatures are scattered over the surfaces within [member spawn_extents], and walk over floors, walls and ceilings with the same gait, crawling and leg IK as the single walker, on worker threads. They are drawn with the creature's own meshes and materials, in one draw call for each material and level of detail.
///
/// They follow the level as it changes: doors, lifts, freed ground, gravity areas and a shifted origin. They are not physics bodies, so find them with [method intersect_ray] and [method intersect_sphere]. They stay on the level when this node alone moves. Each has an id, which it keeps until it is removed. L is the length of a creature's own leg.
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
    /// The creatures walk on the [StaticBody3D]s, CSG shapes and [GridMap]s at or under this node. Those are baked when they are first needed, and later changes to them are followed.
    #[export]
    #[var(set)]
    #[init(val = NodePath::from(".."))]
    collision_root: NodePath,
    /// If [code]true[/code], they also climb and ride up to 4,096 other bodies under [member collision_root] that are on their layers, such as doors, lifts and the player.
    #[export]
    #[var(set)]
    #[init(val = true)]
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
    /// If [code]true[/code], creatures start only on faces that are turned toward this node's position: the top of a floor and the inside of a room, and not what is under or behind them. A node that is on the floor or in it counts as just above it.
    #[export]
    #[init(val = true)]
    spawn_facing_only: bool,
    /// The smallest scale that a scattered creature is given, from 0.001 to 1000.
    #[export(range = (0.01, 4.0, 0.001, or_greater))]
    #[init(val = Number::new(1.0, SCALES))]
    scale_min: Number,
    /// The largest scale that a scattered creature is given, from 0.001 to 1000.
    #[export(range = (0.01, 4.0, 0.001, or_greater))]
    #[init(val = Number::new(1.0, SCALES))]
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

    /// How far out of date a creature's limbs may be, as any camera sees them. Far and unseen creatures move their limbs less often, and their roots as ever. It has no effect with no camera, nor on [method advance]. At 0 all are posed in every tick.
    #[export_group(name = "Detail")]
    #[export(range = (0.0, 8.0, 0.1, or_greater, suffix = "px"))]
    #[init(val = Number::new(1.0, 0.0..=1e4))]
    detail_error: Number,
    /// Beyond this distance from every camera, creatures are drawn with a simplified mesh, probe less often, and do not look out for obstacles as they swing a leg. At 0 they do all that at any distance.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e9))]
    detail_distance: Number,
    /// If [code]true[/code], regions of the swarm that are outside the view of every camera are neither solved nor drawn. They then cast no shadows.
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
    loaded: Option<LoadedSwarm>,
    /// Whether measuring `creature` has been tried.
    is_measured: bool,
    /// Cleared to have the level baked again.
    is_baked: bool,
    /// Present while its ground is baked and its creatures are scattered in the background.
    start: Option<BackgroundStart>,
    /// Creatures that are counted and have yet to be scattered.
    #[init(val = 100)]
    waiting: usize,
    /// Where there was no room for a creature, so that it is not searched in every tick.
    region_without_room: Option<SpawnRegion>,
    scatter: Option<Scatter>,
    next_id: u32,
    /// The ray and sphere queries since the last tick.
    query_count: u8,
    found_target: NodeRef,
    found_map: MapRef,
    /// Where the targets are in this tick, in the swarm's space.
    targets: Vec<Vec3>,
    level: Option<LevelTracker>,
    areas: Option<AreaTracker>,
    /// From the swarm's space to the world's, while there is no level to tell.
    fallback_to_world: Transform,
    /// From the swarm's space to the world's in the last two ticks, the older first.
    ticked_to_world: [Transform; 2],
    /// What came with restored creatures that have yet to be put on the level.
    restored: Option<SwarmExtras>,
    /// One for each level of detail, the nearer first.
    renderers: [Option<LodRenderer>; 2],
    /// Whether it has asked the tree for the next frame, as it does while it is paused.
    awaits_frame: bool,
    /// Whether it is to look at the cameras again just before the next frame is drawn.
    awaits_drawing: bool,
    /// The physics frame of the last tick, if it was in one.
    ticked_in: Option<u64>,
    /// What was last drawn, or `None` if the creatures have changed since.
    drawn: Option<DrawInputs>,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for CrawlerSwarm3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                let delta = self.base().get_physics_process_delta_time() as f32;
                self.tick(delta, UpdateMode::Physics);
                flush!(self);
            }
            Node3DNotification::INTERNAL_PROCESS => {
                self.draw();
                flush!(self);
            }
            Node3DNotification::PAUSED => self.draw_while_paused(),
            Node3DNotification::ENTER_TREE => {
                self.draw_while_paused();
                self.set_update_mode(self.update_mode as i64);
                self.base_mut().set_process_internal(!is_editor());
                self.rebuild_collision();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut problems = match measure_scene(self.creature.clone()) {
            Ok((_, meshes)) => meshes.problems,
            Err(problem) => vec![problem],
        };
        if self.node_at(&self.collision_root).is_none() {
            problems.push(NO_ROOT.to_owned());
        }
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

    /// Emitted after a tick in which creatures have fallen out of the level. They are removed as the next tick starts.
    #[signal]
    fn creatures_fell(ids: PackedInt32Array);

    /// Has a creature drop, roll over and curl its legs, and removes it after [param time] seconds. Queries miss it from now on. Returns [code]false[/code], and logs nothing, if no living one has this id.
    #[func]
    fn kill(&mut self, id: i64, #[opt(default = 3.0)] time: f32) -> bool {
        self.check_finite("kill", &[time])
            && self.swarm_and_id(id).is_some_and(|(swarm, id)| swarm.kill(id, time))
    }

    /// Replaces a creature with an instance of [member creature] beside this node, which goes on in mid-step, and returns that. Its root must be a [SurfaceCrawler3D]. It keeps its tint. If this node's parent is not ready yet, the instance is added at the end of the frame. For a creature that has been killed it returns [code]null[/code], and on any other failure it also logs why.
    #[func(gd_self)]
    fn promote(this: Gd<Self>, id: i64) -> Option<Gd<Node3D>> {
        handover::promote(this, id)
    }

    /// Does the reverse of [method promote]: frees [param node], and returns the id of the creature that goes on in its place, or -1. It keeps the tint that it was promoted with, unless [param color] is given. A node that is limp or wounded is refused.
    #[func]
    fn demote(
        &mut self,
        node: Option<Gd<Node3D>>,
        #[opt(default = Color::WHITE)] color: Color,
    ) -> i64 {
        let id = self.absorb_node(node, color);
        if let Err(why) = &id {
            self.reporter.problem(&format!("`demote` did nothing: {why}"));
        }
        flush!(self);
        id.map_or(-1, i64::from)
    }

    /// Returns the state of all creatures, in a versioned format of about a kilobyte for each. Settings are not included.
    #[func]
    fn save_state(&mut self) -> PackedByteArray {
        self.save().unwrap_or_default().into()
    }

    /// Replaces all creatures with those that [method save_state] returned. Returns [constant OK], or logs why not and changes nothing.
    #[func]
    fn restore_state(&mut self, state: PackedByteArray) -> Error {
        let outcome = self.restore(state.as_slice());
        if let Some(Err(error)) = &outcome {
            let fix = "Pass what `save_state` returned, unchanged.";
            report::log(
                &self.base().clone().upcast(),
                &format!("{error}, so nothing was restored. {fix}"),
            );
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
        self.surface_map = map;
        self.found_map = MapRef::default();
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
        self.drawn = None;
        self.query_count = 0;
        self.swarm_and_id(id).is_some_and(|(swarm, id)| swarm.remove(id))
    }

    /// Returns [code]true[/code] if there is a creature with this id.
    #[func]
    fn has_creature(&mut self, id: i64) -> bool {
        self.swarm_and_id(id).is_some_and(|(swarm, id)| swarm.placement(id).is_some())
    }

    /// Returns [code]true[/code] if there is a creature with this id that has not been killed.
    #[func]
    fn is_alive(&mut self, id: i64) -> bool {
        self.swarm_and_id(id).is_some_and(|(swarm, id)| swarm.is_alive(id))
    }

    /// Returns the id of every creature. Their order changes only when one is removed.
    #[func]
    fn get_ids(&mut self) -> PackedInt32Array {
        self.populated().iter().flat_map(|swarm| swarm.ids()).map(|&id| id as i32).collect()
    }

    /// Returns the global transform of every creature at the last tick, in the order of [method get_ids]. Each stands on the surface, with the creature's scale.
    #[func]
    fn get_transforms(&mut self) -> Array<Transform3D> {
        self.populated();
        let to_world = self.swarm_to_world();
        let placements = self.swarm().into_iter().flat_map(Swarm::placements);
        placements.map(|(pose, size)| global_transform(to_world, pose, size)).collect()
    }

    /// Returns only the origins of [method get_transforms], which is quicker.
    #[func]
    fn get_positions(&mut self) -> PackedVector3Array {
        self.populated();
        let to_world = affine_of(&self.swarm_to_world());
        let placements = self.swarm().into_iter().flat_map(Swarm::placements);
        placements.map(|(pose, _)| to_world.transform_point3(pose.position).engine()).collect()
    }

    /// Returns one creature's global transform at the last tick.
    #[func]
    fn get_creature_transform(&mut self, id: i64) -> Transform3D {
        let found =
            self.with_creature("get_creature_transform", id, |swarm, id| swarm.placement(id));
        let Some((pose, size)) = found else { return Transform3D::IDENTITY };
        global_transform(self.swarm_to_world(), pose, size)
    }

    /// Returns the color that multiplies a creature's albedo.
    #[func]
    fn get_creature_color(&mut self, id: i64) -> Color {
        let found =
            self.with_creature("get_creature_color", id, |swarm, id| swarm.colour_mut(id).copied());
        found.map_or(Color::WHITE, |[r, g, b, a]| Color { r, g, b, a })
    }

    /// Sets the color that multiplies a creature's albedo. Its alpha has no effect.
    #[func]
    fn set_creature_color(&mut self, id: i64, color: Color) {
        let colour = [color.r, color.g, color.b, color.a];
        if self.check_finite("set_creature_color", &colour) {
            self.drawn = None;
            self.with_creature("set_creature_color", id, |swarm, id| {
                *swarm.colour_mut(id)? = colour;
                Some(())
            });
        }
    }

    /// Takes a creature out of the swarm's steering, and sets how it moves until the next call or [method release]. [param velocity] is in its own axes, in m/s, with -Z forward and Y ignored. [param turn_rate] is about its own +Y, in rad/s. The others still give way to it.
    #[func]
    fn drive(&mut self, id: i64, velocity: Vector3, turn_rate: f32) {
        if self.check_finite("drive", &[velocity.x, velocity.y, velocity.z, turn_rate]) {
            let velocity = bounded(velocity);
            let turn_rate = turn_rate.clamp(-FASTEST, FASTEST);
            let drive = Some(Drive { velocity, turn_rate });
            self.with_creature("drive", id, |swarm, id| swarm.drive(id, drive).then_some(()));
        }
    }

    /// Hands a creature back to the swarm's steering, after [method drive].
    #[func]
    fn release(&mut self, id: i64) {
        self.with_creature("release", id, |swarm, id| swarm.drive(id, None).then_some(()));
    }

    /// Has a creature leave its surface in the next tick, adding [param velocity], in its own axes, to the one that it has. Zero lets go. Does nothing in the air.
    #[func]
    fn jump(&mut self, id: i64, velocity: Vector3) {
        if self.check_finite("jump", &velocity.to_array()) {
            self.with_creature("jump", id, |swarm, id| {
                swarm.jump(id, bounded(velocity)).then_some(())
            });
        }
    }

    /// Returns the [code]id[/code], [code]position[/code] and [code]normal[/code] of the first creature between two global points, or an empty dictionary if there is none before a wall or a door. A creature is the box around its body, without its legs, widened by [param margin] metres.
    #[func]
    fn intersect_ray(
        &mut self,
        from: Vector3,
        to: Vector3,
        #[opt(default = 0.0)] margin: f32,
    ) -> VarDictionary {
        let mut described = VarDictionary::new();
        if !self.check_finite("intersect_ray", &[from.x, from.y, from.z, to.x, to.y, to.z, margin])
        {
            return described;
        }
        let Some((swarm, to_world)) = self.swarm_for_query() else { return described };
        let from = to_world.local_point(clamp_point(from));
        let to = to_world.local_point(clamp_point(to));
        if let Some(hit) = swarm.cast_ray(from, to, margin.clamp(0.0, MAX_COORDINATE)) {
            described.set("id", hit.id);
            described.set("position", to_world.point(hit.point).engine());
            described.set("normal", (to_world.rotation * hit.normal).engine());
        }
        described
    }

    /// Returns the ids of the creatures whose bodies a sphere touches, whatever lies between. [param center] is global.
    #[func]
    fn intersect_sphere(&mut self, center: Vector3, radius: f32) -> PackedInt32Array {
        let is_finite =
            self.check_finite("intersect_sphere", &[center.x, center.y, center.z, radius]);
        let Some((swarm, to_world)) = self.swarm_for_query().filter(|_| is_finite) else {
            return PackedInt32Array::new();
        };
        let center = to_world.local_point(clamp_point(center));
        swarm.within(center, radius).map(|id| id as i32).collect()
    }

    /// Has the collision under [member collision_root] baked again before it is next used. Changes are noticed without it, but in a level of thousands of bodies one that is only moved or switched off can take a second or more.
    #[func]
    fn rebuild_collision(&mut self) {
        self.cancel_start();
        self.is_baked = false;
        self.region_without_room = None;
    }

    /// Moves the creatures on by [param delta] seconds, up to 10. Use it with [constant UPDATE_MODE_MANUAL].
    #[func]
    fn advance(&mut self, delta: f32) {
        let node = self.base().clone().upcast::<Node>();
        if can_advance(delta, &node, &mut self.reporter) {
            self.tick(delta, UpdateMode::Manual);
        }
        flush!(self);
    }

    /// Returns L of a creature of scale 1, in metres, or 0 if [member creature] cannot be used.
    #[func]
    fn get_leg_length(&mut self) -> f32 {
        let length = self.measured().map_or(0.0, |swarm| swarm.build().leg_length());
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
        self.creature = creature;
        self.cancel_start();
        self.loaded = None;
        self.renderers = Default::default();
        self.is_measured = false;
        self.drawn = None;
        self.level = None;
        self.areas = None;
        self.restored = None;
        self.fallback_to_world = Transform::IDENTITY;
        self.rebuild_collision();
        self.update_warnings();
    }

    /// Returns [member count].
    #[func]
    fn get_count(&self) -> i64 {
        (self.waiting + self.swarm().map_or(0, Swarm::len)) as i64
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
        self.seed = seed;
        self.cancel_start();
        self.scatter = None;
    }

    /// Sets [member target].
    #[func]
    fn set_target(&mut self, target: NodePath) {
        self.target = target;
        self.found_target = NodeRef::default();
    }

    /// Sets [member update_mode].
    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        change_update_mode!(self, mode);
    }
}

impl CrawlerSwarm3D {
    fn update_warnings(&mut self) {
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }
}

/// The global transform of a creature with this pose in the swarm's space, and this scale.
fn global_transform(to_world: Transform, pose: Transform, size: f32) -> Transform3D {
    Placement { pose: to_world * pose, scale: Vec3::splat(size) }.affine().engine()
}
