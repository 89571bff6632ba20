extends "../part.gd"

const Rooms := preload("../rooms.gd")
const SwarmCrowd := preload("../swarm_crowd.gd")
const ROBOT := preload("res://demos/creatures/spider_bot.tscn")
## Rooms along a side. The second level has ten times the area.
const SIZES := Vector2i(6, 19)
const CELL := 0.375
const ROUTES := 200


func speed() -> Dictionary:
	var level := _level(SIZES.x)
	var map: SkitterSurfaceMap3D = level.get_child(1)
	var mesh := NavigationMesh.new()
	var bakes: Array[float] = [_median_ms(map.bake), _median_ms(_bake_mesh.bind(mesh, level))]
	var queries := await _queries(map, mesh, SIZES.x)
	var start := Time.get_ticks_usec()
	map.bake_region(AABB(Vector3(20, 0, 20), Vector3(2, 2, 2)))
	var hitch := (Time.get_ticks_usec() - start) / 1000.0
	level.free()
	var large := _level(SIZES.y)
	var large_map: SkitterSurfaceMap3D = large.get_child(1)
	var large_ms := _median_ms(large_map.bake)
	var large_mesh := NavigationMesh.new()
	_bake_mesh(large_mesh, large)
	var large_queries := await _queries(large_map, large_mesh, SIZES.y)
	large.free()
	var swarms := await compare([_swarm.bind(false), _swarm.bind(true)], 5)
	return {
		"map_bake_ms": bakes[0],
		"map_bake_baseline_ms": bakes[1],
		"map_bake_cost": bakes[0] / bakes[1],
		"map_bake_scaling": large_ms / bakes[0],
		"map_region_main_thread_ms": hitch,
		"map_query_us": queries[0],
		"map_query_baseline_us": queries[1],
		"map_query_cost": queries[0] / queries[1],
		"map_query_large_us": large_queries[0],
		"map_query_large_baseline_us": large_queries[1],
		"map_query_cost_large": large_queries[0] / large_queries[1],
		"flow_field_cost": swarms[1] / swarms[0],
	}


func memory() -> Dictionary:
	var grown := PackedFloat64Array()
	for across: int in [1, SIZES.x, SIZES.y]:
		var map: SkitterSurfaceMap3D = _level(across).get_child(1)
		var before := resident_kb()
		map.bake()
		grown.append(resident_kb() - before)
	return {"map_memory_kb": grown[1], "map_memory_scaling": grown[2] / grown[1]}


func _level(across: int) -> Rooms:
	var level := Rooms.new(across)
	level.add_child(SkitterSurfaceMap3D.new())
	add_child(level)
	return level


func _bake_mesh(mesh: NavigationMesh, level: Rooms) -> void:
	var source := NavigationMeshSourceGeometryData3D.new()
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	mesh.cell_size = CELL
	mesh.cell_height = CELL
	mesh.agent_radius = CELL
	mesh.agent_max_climb = CELL
	NavigationServer3D.parse_source_geometry_data(mesh, source, level)
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)


## The mean microseconds for a route between two random places on the floor: ours, and the engine's.
func _queries(map: SkitterSurfaceMap3D, mesh: NavigationMesh, across: int) -> Array[float]:
	var world := map.get_world_3d().navigation_map
	var region := NavigationRegion3D.new()
	NavigationServer3D.map_set_use_async_iterations(world, false)
	NavigationServer3D.region_set_use_async_iterations(region.get_rid(), false)
	NavigationServer3D.map_set_cell_size(world, CELL)
	NavigationServer3D.map_set_cell_height(world, CELL)
	region.navigation_mesh = mesh
	map.add_child(region)
	await frames(10)
	seed(1)
	var ends := PackedVector3Array()
	for _end in ROUTES + 1:
		var room := Vector3(randi() % across, 0.0, randi() % across) * Rooms.ROOM
		ends.append(room + Vector3(randf_range(1.5, 7.0), 0.0, randf_range(1.5, 2.5)))
	var query := NavigationPathQueryParameters3D.new()
	var result := NavigationPathQueryResult3D.new()
	query.map = world
	query.metadata_flags = NavigationPathQueryParameters3D.PATH_METADATA_INCLUDE_NONE
	# By default it gives up on long routes.
	query.path_search_max_polygons = 0
	var theirs := func(from: Vector3, to: Vector3) -> PackedVector3Array:
		query.start_position = from
		query.target_position = to
		NavigationServer3D.query_path(query, result)
		return result.path
	var times: Array[float] = []
	for find: Callable in [map.find_path, theirs]:
		times.append(_median_ms(_route.bind(find, ends)) * 1000.0 / ROUTES)
	return times


func _route(find: Callable, ends: PackedVector3Array) -> void:
	for route in ROUTES:
		var path: PackedVector3Array = find.call(ends[route], ends[route + 1])
		if path.is_empty() or path[-1].distance_to(ends[route + 1]) > 1.0:
			push_error("A route was not found, so the timing means nothing.")


func _median_ms(work: Callable) -> float:
	var times := PackedFloat64Array()
	for _round in 5:
		var start := Time.get_ticks_usec()
		work.call()
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	times.sort()
	return times[2]


## Both make for a target that keeps moving, so the field is always being worked out.
func _swarm(has_map: bool) -> Node:
	var crowd := SwarmCrowd.new(10_000, ROBOT)
	crowd.ready.connect(crowd.hunt.bind(has_map))
	return crowd
