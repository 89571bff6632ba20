//! The node that maps a level's surfaces: its properties, methods and signals.

mod bakes;
mod fitting;
mod settings;

use super::baked_map::BakedMap;
use super::baking::BackgroundBake;
use super::data::SkitterSurfaceMapData;
use super::search::with_search;
use super::variant::MapVariant;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::node_ref::world_transform;
use crate::bridge::number::Number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::is_editor;
use crate::bridge::workers;
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::world::Bounds;
use skitter_motion::world::nav::{CostVolume, IMPASSABLE, Path, Waypoint};

/// The most volumes that `set_volume_cost` keeps.
const MAX_VOLUMES: usize = 256;
/// Metres from the origin. Points are clamped to this, so that squared distances fit a float.
const FARTHEST: f32 = 1e9;

/// How the editor draws the map: as a line along the normal of each node.
struct GizmoStyle {
    /// The most nodes that are drawn.
    max_nodes: usize,
    /// In radii.
    line_length: f32,
    /// A node is drawn as part of a wall if the Y of its normal is nearer to zero than this.
    wall_normal_y: f32,
}

const GIZMO: GizmoStyle = GizmoStyle { max_nodes: 30_000, line_length: 0.4, wall_normal_y: 0.5 };

struct NamedVolume {
    name: StringName,
    volume: CostVolume,
}

/// Maps the static collision under its parent, and finds paths over its floors, walls and ceilings.
///
/// Press Bake in the inspector, or call [method bake]. Then give it to a [CrawlerWander] or a [CrawlerSwarm3D] as their [code]surface_map[/code]. The map is kept in this node's own axes, with -Y down, and moves with it. It has up to 4,194,304 nodes, one for each cell of surface.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct SkitterSurfaceMap3D {
    /// What has been baked. Each bake replaces it with a new resource.
    #[export]
    data: Option<Gd<SkitterSurfaceMapData>>,

    /// The room that a creature's body needs on every side. At 0 each creature gets a map that fits it, with 1.25 times its [method SurfaceCrawler3D.get_effective_ride_height]. Any other value is used for all, from the next whole bake.
    #[export_group(name = "Baking")]
    #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e3))]
    agent_radius: Number,
    /// The side of a cell, from a quarter of the radius to all of it. At 0 it is three quarters. A gap is sure to be found if it is two radii and a cell wide.
    #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e3))]
    cell_size: Number,
    /// The physics layers that are mapped. With none, each creature gets a map of its own [member SurfaceCrawler3D.collision_mask].
    #[export(flags_3d_physics)]
    collision_mask: i64,
    /// If this has a volume, only the surfaces within it are mapped. It is in this node's axes, in metres.
    #[export]
    bounds: Aabb,

    /// What a metre of floor costs. All costs that apply to a place are multiplied, and one of [constant IMPASSABLE] closes it.
    #[export_group(name = "Costs")]
    #[export(range = (0.01, 1000.0, 0.01, exp))]
    #[init(val = Number::new(1.0, 1e-3..=f32::INFINITY))]
    floor_cost: Number,
    /// What a metre of wall costs. A slope becomes a wall between 45° and 70°.
    #[export(range = (0.01, 1000.0, 0.01, exp))]
    #[init(val = Number::new(1.0, 1e-3..=f32::INFINITY))]
    wall_cost: Number,
    /// What a metre of ceiling costs.
    #[export(range = (0.01, 1000.0, 0.01, exp))]
    #[init(val = Number::new(1.0, 1e-3..=f32::INFINITY))]
    ceiling_cost: Number,
    /// The cost of the surfaces on each physics layer, from the first. Layers past the end cost 1.
    #[export]
    layer_costs: PackedFloat32Array,

    /// The farthest that a creature lets itself fall from a ceiling, or below where it jumps from.
    #[export_group(name = "Leaps")]
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e4))]
    max_drop: Number,
    /// The speed with which it can jump from a ledge, at 45° and under the project's default gravity. At 0 it does not jump.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = Number::new(0.0, 0.0..=1e3))]
    jump_speed: Number,

    volumes: Vec<NamedVolume>,
    /// The searchable form of `data`.
    baked: Option<BakedMap>,
    variants: Vec<MapVariant>,
    running_bake: Option<BackgroundBake>,
    /// Whether the next frame will check on the running bake.
    is_poll_scheduled: bool,
    /// What has changed since the running bake copied the level, in the map's space.
    changed: Option<Bounds>,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SkitterSurfaceMap3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        // Whatever its own settings take is done as the level loads, and not in the first query.
        if what == Node3DNotification::READY
            && !is_editor()
            && let Some(map) = self.current_map()
        {
            map.prepare(&workers::all());
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let hint = "it has not been baked. Press Bake, or call `bake` when the level is ready.";
        report::warnings(self.data.is_none().then(|| hint.to_owned()))
    }
}

#[godot_api]
impl SkitterSurfaceMap3D {
    /// The cost of a surface that is never crossed.
    #[constant]
    const IMPASSABLE: i64 = IMPASSABLE as i64;

    /// Emitted when a bake is over, whether or not it has succeeded. It comes while the game is paused too.
    #[signal]
    fn bake_finished();

    /// Maps the [StaticBody3D]s, CSG shapes and [GridMap]s under its parent. With [param on_thread] it returns once it has copied them, and the old map stays in use until [signal bake_finished]. On failure it logs why and keeps the old map.
    #[func]
    fn bake(&mut self, #[opt(default = false)] on_thread: bool) {
        self.running_bake = None;
        self.changed = None;
        self.start_bake(None, on_thread);
        flush!(self);
    }

    /// Bakes the global [param region] again on a thread. Call it after a door has shut or a wall has broken there.
    #[func]
    fn bake_region(&mut self, region: Aabb) {
        match self.local_bounds("bake_region", region) {
            Some(region) if self.is_baking() => {
                self.changed = Some(self.changed.unwrap_or(Bounds::EMPTY).merged(region));
            }
            Some(region) => self.start_bake(Some(region), true),
            None if self.is_baking() => {}
            None => self.emit_bake_finished(),
        }
        flush!(self);
    }

    /// Returns [code]true[/code] while a bake runs on a thread.
    #[func]
    pub fn is_baking(&self) -> bool {
        self.running_bake.is_some()
    }

    /// Returns how far the running bake has come, from 0 to 1, or 1 if there is none.
    #[func]
    fn get_bake_progress(&self) -> f32 {
        self.running_bake.as_ref().map_or(1.0, BackgroundBake::fraction)
    }

    /// Returns the global points of the cheapest way from the surface nearest to [param from] to that nearest to [param to]. If there is none, it leads as near as it can: see [method query_path].
    #[func]
    fn find_path(&mut self, from: Vector3, to: Vector3) -> PackedVector3Array {
        let Some((path, pose)) = self.search_path("find_path", from, to) else {
            return PackedVector3Array::new();
        };
        global_points(&path.polyline(), &pose)
    }

    /// Returns what [method find_path] does as [code]points[/code], with their [code]normals[/code]; [code]leaps[/code], the indices of the points from which it drops or jumps; its [code]length[/code]; [code]reachable[/code]; and [code]distance[/code], from its end to [param to]. The dictionary is empty if there is no map.
    #[func]
    fn query_path(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        let Some((path, pose)) = self.search_path("query_path", from, to) else {
            return VarDictionary::new();
        };
        let line = path.polyline();
        let normals: PackedVector3Array =
            line.iter().map(|waypoint| (pose.rotation * waypoint.normal).engine()).collect();
        let leap_indices = (0..line.len()).filter(|&index| line[index].leap.is_some());
        let leaps: PackedInt32Array = leap_indices.map(|index| index as i32).collect();
        let length: f32 = line.windows(2).map(|pair| pair[0].point.distance(pair[1].point)).sum();
        let distance = line.last().map_or(0.0, |end| pose.point(end.point).distance(to.glam()));
        vdict! {
            "points" => &global_points(&line, &pose),
            "normals" => &normals,
            "leaps" => &leaps,
            "length" => length,
            "reachable" => path.is_complete,
            "distance" => distance,
        }
    }

    /// Returns the global [code]position[/code] and [code]normal[/code] of the nearest place to [param point] where a creature can stand, to within a cell, or an empty dictionary.
    #[func]
    fn find_nearest(&mut self, point: Vector3) -> VarDictionary {
        let Some((path, pose)) = self.search_path("find_nearest", point, point) else {
            return VarDictionary::new();
        };
        let Some(nearest) = path.waypoints.last() else { return VarDictionary::new() };
        vdict! {
            "position" => pose.point(nearest.point).engine(),
            "normal" => (pose.rotation * nearest.normal).engine(),
        }
    }

    /// Gives the surfaces in the global box [param region] a [param cost], such as round a light. It replaces any volume of that [param name], and a cost of 1 removes it. There can be 256.
    #[func]
    fn set_volume_cost(&mut self, name: StringName, region: Aabb, cost: f32) {
        let is_full = self.volumes.len() >= MAX_VOLUMES
            && self.volumes.iter().all(|named| named.name != name);
        if cost.is_nan() || cost <= 0.0 || is_full {
            self.reporter.problem(
                "`set_volume_cost` did nothing. Pass a cost above 0, and keep to 256 volumes.",
            );
        } else if let Some(bounds) = self.local_bounds("set_volume_cost", region) {
            self.volumes.retain(|named| named.name != name);
            if cost != 1.0 {
                self.volumes.push(NamedVolume { name, volume: CostVolume { bounds, cost } });
            }
        }
        flush!(self);
    }
}

impl Drop for SkitterSurfaceMap3D {
    fn drop(&mut self) {
        // The resource goes first, so that the last holder of the surfaces is the background.
        self.data = None;
        let variants: Vec<_> = self.variants.drain(..).map(|variant| variant.baked).collect();
        workers::drop_later((self.baked.take(), variants));
    }
}

// These report bad input under the name of the `method` that the script has called.
impl SkitterSurfaceMap3D {
    /// The map's place in the world.
    fn map_pose(&mut self, method: &str) -> Option<Transform> {
        let placement = Placement::of(world_transform(&self.base()));
        if placement.is_none() {
            self.reporter.problem(&format!("`{method}` did nothing, as {}", report::BAD_TRANSFORM));
        }
        Some(placement?.pose)
    }

    /// A box in the map's space that holds a global one.
    fn local_bounds(&mut self, method: &str, region: Aabb) -> Option<Bounds> {
        if !self.reporter.finite(method, region.position.is_finite() && region.end().is_finite()) {
            return None;
        }
        let pose = self.map_pose(method)?;
        let mut bounds = Bounds::EMPTY;
        for index in 0..8 {
            let corner = pose.local_point(clamp_to_range(region.get_corner(index)));
            bounds = bounds.merged(Bounds { low: corner, high: corner });
        }
        Some(bounds)
    }

    /// The path between two global points, in the map's space, and the map's place in the world.
    fn search_path(
        &mut self,
        method: &str,
        from: Vector3,
        to: Vector3,
    ) -> Option<(Path, Transform)> {
        let is_finite = self.reporter.finite(method, from.is_finite() && to.is_finite());
        let pose = self.map_pose(method);
        let map = self.current_map();
        if map.is_none() && !self.is_baking() {
            self.reporter
                .problem("it has not been baked, so no path is found. Press Bake, or call `bake`.");
        }
        flush!(self);
        if !is_finite {
            return None;
        }
        let pose = pose?;
        let map = map?;
        let from = pose.local_point(clamp_to_range(from));
        let to = pose.local_point(clamp_to_range(to));
        let path = with_search(|search| search.path(&map, from, Vec3::ZERO, to))?;
        Some((path, pose))
    }
}

fn global_points(waypoints: &[Waypoint], map_pose: &Transform) -> PackedVector3Array {
    waypoints.iter().map(|waypoint| map_pose.point(waypoint.point).engine()).collect()
}

fn clamp_to_range(point: Vector3) -> Vec3 {
    point.glam().clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST))
}

#[godot_dyn]
impl Sketched for SkitterSurfaceMap3D {
    fn sketch(&self, sketch: &mut Sketch) {
        let Some(surfaces) = self.saved_surfaces() else { return };
        // The map ignores the node's scale, which the gizmo does not.
        let inverse_scale = self.base().get_global_transform().glam().y_axis.length().recip();
        for (point, normal) in surfaces.samples(GIZMO.max_nodes) {
            let ink = if normal.y.abs() < GIZMO.wall_normal_y { Ink::Accent } else { Ink::Main };
            let tip = point + normal * (GIZMO.line_length * surfaces.radius);
            sketch.line(ink, [point * inverse_scale, tip * inverse_scale]);
        }
    }
}
