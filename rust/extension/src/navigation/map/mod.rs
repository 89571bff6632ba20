//! The node that maps a level's surfaces: its properties, methods and signals.

mod upkeep;

use super::baking::{Baked, Job};
use super::data::SkitterSurfaceMapData;
use super::with_search;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::number::Number;
use crate::bridge::report::{self, Reporter, flush};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::world::nav::{IMPASSABLE, Path, Waypoint};

/// The most nodes that the editor draws.
const MOST_DRAWN: usize = 30_000;
const MAX_VOLUMES: usize = 256;

/// Maps the static collision under its parent, and finds paths over its floors, walls and ceilings.
///
/// Press Bake in the inspector, or call [method bake]. Then give it to a [CrawlerWander] or a [CrawlerSwarm3D] as their [code]surface_map[/code]. The map is kept in this node's own axes, with -Y down, and moves with it. It has up to 4,194,304 nodes, one for each cell of surface.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct SkitterSurfaceMap3D {
    /// What has been baked. Each bake replaces it with a new resource.
    #[export]
    data: Option<Gd<SkitterSurfaceMapData>>,

    /// The room that a creature's body needs on every side. For a crawler, take 1.25 times [method SurfaceCrawler3D.get_effective_ride_height]. It takes effect in the next whole bake.
    #[export_group(name = "Baking")]
    #[export(range = (0.01, 2.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.5, 1e-3..=1e3))]
    agent_radius: Number,
    /// The side of a cell, from a quarter of [member agent_radius] to all of it. At 0 it is three quarters. A gap is sure to be found if it is two radii and a cell wide.
    #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e3))]
    cell_size: Number,
    /// The physics layers that are mapped.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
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

    /// Names, and boxes in the map's space with their costs.
    volumes: Vec<(StringName, ([Vec3; 2], f32))>,
    baked: Option<Baked>,
    job: Option<Job>,
    /// What has changed since the running bake copied the level, in the map's space.
    changed: Option<[Vec3; 2]>,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SkitterSurfaceMap3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::INTERNAL_PROCESS {
            self.look_in_on_job();
            flush!(self);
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

    /// Emitted when a bake is over, whether or not it has succeeded.
    #[signal]
    fn bake_finished();

    /// Maps the [StaticBody3D]s, CSG shapes and [GridMap]s under its parent. With [param on_thread] it returns once it has copied them, and the old map stays in use until [signal bake_finished]. On failure it logs why and keeps the old map.
    #[func]
    fn bake(&mut self, #[opt(default = false)] on_thread: bool) {
        (self.job, self.changed) = (None, None);
        self.start(None, on_thread);
        flush!(self);
    }

    /// Bakes the global [param region] again on a thread. Call it after a door has shut or a wall has broken there.
    #[func]
    fn bake_region(&mut self, region: Aabb) {
        if let Some([low, high]) = self.local_box("bake_region", region) {
            let all =
                self.changed.take().map_or([low, high], |old| [old[0].min(low), old[1].max(high)]);
            if self.job.is_some() { self.changed = Some(all) } else { self.start(Some(all), true) }
        }
        flush!(self);
    }

    /// Returns [code]true[/code] while a bake runs on a thread.
    #[func]
    pub fn is_baking(&self) -> bool {
        self.job.is_some()
    }

    /// Returns how far the running bake has come, from 0 to 1, or 1 if there is none.
    #[func]
    fn get_bake_progress(&self) -> f32 {
        self.job.as_ref().map_or(1.0, |job| job.progress.share())
    }

    /// Returns the global points of the cheapest way from the surface nearest to [param from] to that nearest to [param to]. If there is none, it leads as near as it can: see [method query_path].
    #[func]
    fn find_path(&mut self, from: Vector3, to: Vector3) -> PackedVector3Array {
        let found = self.path("find_path", from, to);
        found
            .iter()
            .flat_map(|(path, frame)| {
                path.polyline().into_iter().map(|it| frame.point(it.point).engine())
            })
            .collect()
    }

    /// Returns what [method find_path] does as [code]points[/code], with their [code]normals[/code]; [code]leaps[/code], the indices of the points from which it drops or jumps; its [code]length[/code]; [code]reachable[/code]; and [code]distance[/code], from its end to [param to]. The dictionary is empty if there is no map.
    #[func]
    fn query_path(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        let Some((path, frame)) = self.path("query_path", from, to) else {
            return VarDictionary::new();
        };
        let line = path.polyline();
        let all = |of: &dyn Fn(&Waypoint) -> Vec3| {
            line.iter().map(|it| of(it).engine()).collect::<PackedVector3Array>()
        };
        let leaps: PackedInt32Array =
            (0..).zip(&line).filter(|it| it.1.leap.is_some()).map(|it| it.0).collect();
        vdict! {
            "points" => &all(&|it| frame.point(it.point)),
            "normals" => &all(&|it| frame.rotation * it.normal),
            "leaps" => &leaps,
            "length" => line.windows(2).map(|pair| pair[0].point.distance(pair[1].point)).sum::<f32>(),
            "reachable" => path.is_complete,
            "distance" => line.last().map_or(0.0, |end| frame.point(end.point).distance(to.glam())),
        }
    }

    /// Returns the global [code]position[/code] and [code]normal[/code] of the nearest place to [param point] where a creature can stand, to within a cell, or an empty dictionary.
    #[func]
    fn find_nearest(&mut self, point: Vector3) -> VarDictionary {
        let found = self.path("find_nearest", point, point);
        let found = found.and_then(|(path, frame)| Some((*path.waypoints.last()?, frame)));
        found.map_or_else(VarDictionary::new, |(it, frame)| {
            vdict! { "position" => frame.point(it.point).engine(), "normal" => (frame.rotation * it.normal).engine() }
        })
    }

    /// Gives the surfaces in the global box [param region] a [param cost], such as round a light. It replaces any volume of that [param name], and a cost of 1 removes it. There can be 256.
    #[func]
    fn set_volume_cost(&mut self, name: StringName, region: Aabb, cost: f32) {
        if cost.is_nan()
            || cost <= 0.0
            || self.volumes.len() >= MAX_VOLUMES && self.volumes.iter().all(|it| it.0 != name)
        {
            self.reporter.problem(
                "`set_volume_cost` did nothing. Pass a cost above 0, and keep to 256 volumes.",
            );
        } else if let Some(region) = self.local_box("set_volume_cost", region) {
            self.volumes.retain(|volume| volume.0 != name);
            self.volumes.extend((cost != 1.0).then_some((name, (region, cost))));
        }
        flush!(self);
    }
}

impl SkitterSurfaceMap3D {
    fn frame(&mut self, method: &str) -> Option<Pose> {
        let placed =
            self.base().is_inside_tree().then(|| Placement::of(self.base().get_global_transform()));
        if placed.flatten().is_none() {
            self.reporter.problem(&format!("`{method}` did nothing, as the node is outside the tree or has a scale of zero. Add it to the level first."));
        }
        Some(placed??.pose)
    }

    /// A box in the map's space that holds a global one.
    fn local_box(&mut self, method: &str, region: Aabb) -> Option<[Vec3; 2]> {
        self.reporter
            .finite(method, region.position.is_finite() && region.end().is_finite())
            .then_some(())?;
        let frame = self.frame(method)?;
        let corners = (0..8).map(|corner| frame.local_point(near(region.get_corner(corner))));
        Some(corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], it| [low.min(it), high.max(it)]))
    }

    fn path(&mut self, method: &str, from: Vector3, to: Vector3) -> Option<(Path, Pose)> {
        let is_finite = self.reporter.finite(method, from.is_finite() && to.is_finite());
        let (frame, map) = (self.frame(method).filter(|_| is_finite), self.current());
        if map.is_none() && !self.is_baking() {
            self.reporter
                .problem("it has not been baked, so no path is found. Press Bake, or call `bake`.");
        }
        flush!(self);
        let (frame, map) = frame.zip(map)?;
        let [from, to] = [from, to].map(|point| frame.local_point(near(point)));
        Some((with_search(|search| search.path(&map, (from, Vec3::ZERO), to))?, frame))
    }
}

/// Within a distance whose square a float holds.
fn near(point: Vector3) -> Vec3 {
    point.glam().clamp(Vec3::splat(-1e9), Vec3::splat(1e9))
}

#[godot_dyn]
impl Sketched for SkitterSurfaceMap3D {
    /// A bristle on each node, or on some if there are very many.
    fn sketch(&self, sketch: &mut Sketch) {
        let Some(surfaces) = self.data.as_ref().and_then(|data| data.bind().surfaces()) else {
            return;
        };
        let shrink = self.base().get_global_transform().glam().y_axis.length().recip();
        for (point, normal) in surfaces.samples(MOST_DRAWN) {
            let ink = if normal.y.abs() < 0.5 { Ink::Accent } else { Ink::Main };
            sketch.line(ink, [point * shrink, (point + normal * (0.4 * surfaces.radius)) * shrink]);
        }
    }
}
