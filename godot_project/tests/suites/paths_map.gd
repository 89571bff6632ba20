extends "../support/path_suite.gd"

const HERE := Vector3(-3, 0, 5)
const THERE := Vector3(-3, 0, -5)


func test_a_path_goes_through_the_door_and_a_tight_one_is_shut():
	two_rooms()
	var map := map_of()
	var found := map.query_path(HERE, THERE)
	check(found.reachable, "it is reachable")
	same(found.points, map.find_path(HERE, THERE), "the points")
	below(farthest([found.points[0], found.points[-1]], [HERE, THERE]), 0.001, "its ends")
	# Two tangents to the jambs' clearance of 0.5 m, two arcs, and the wall's thickness.
	below(found.length, 1.05 * (2.0 * (5.176 + 0.245) + 0.4), "its length")
	check(Array(found.normals).all(func(it): return it.is_normalized()), "it has normals")
	map.agent_radius = 1.1
	map.bake()
	found = map.query_path(HERE, THERE)
	check(not found.reachable, "a wider body does not fit")
	below(absf(found.distance - 5.2), 0.75 * 1.1, "how near it gets")


func test_buried_faces_and_seams_are_not_seen():
	for x in 6:
		block(Vector3(2.02 * x, -1, -1), Vector3(2.02 * x + 2.0, 0.01 * (x % 2), 1))
	block(Vector3(20, 0, 0), Vector3(28, 8, 8))
	block(Vector3(23, 3, 3), Vector3(25, 5, 5))
	var map := map_of()
	var found := map.query_path(Vector3(1, 0, 0), Vector3(11, 0, 0))
	check(found.reachable, "seams are crossed")
	below(found.length, 1.02 * 10.0, "the length over seams")
	above(map.find_nearest(Vector3(24, 5, 4)).position.y, 7.9, "the nearest to a buried face")


func test_every_kind_of_collision_is_mapped():
	var csg := CSGBox3D.new()
	csg.size = Vector3(4, 1, 4)
	csg.position.y = -0.5
	csg.use_collision = true
	add(csg)
	var grid := GridMap.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [box_shape(Vector3.ONE * 2.0), Transform3D()])
	grid.mesh_library.set_item_mesh(0, BoxMesh.new())
	for cell in 4:
		grid.set_cell_item(Vector3i(1 + (cell >> 1), -1, -(cell & 1)), 0)
	add(grid)
	var hills := HeightMapShape3D.new()
	hills.map_width = 5
	hills.map_depth = 5
	solid(hills, Transform3D(Basis(), Vector3(8, 0, 0)))
	var sheet := PlaneMesh.new()
	sheet.size = Vector2(4, 4)
	mesh_body(sheet.get_faces(), Transform3D(Basis(), Vector3(12, 0, 0)))
	var map := map_of()
	var found := map.query_path(Vector3.ZERO, Vector3(13, 0, 0))
	check(found.reachable and found.length < 13.1, "it leads over all four")
	above(map.find_nearest(Vector3(13, -1, 0)).normal.y, 0.3, "an open mesh has no underside")


func test_costs_choose_the_way():
	two_rooms()
	var map := map_of()
	var ends := [Vector3(-3, 0, 4), Vector3(3, 0, 4)]
	var highest := func(): return Array(map.find_path.callv(ends)).map(func(it): return it.y).max()
	below(highest.call(), 0.01, "at first")
	map.floor_cost = 20.0
	map.wall_cost = 4.0
	above(highest.call(), 3.9, "with cheap ceilings")
	map.floor_cost = 1.0
	map.set_volume_cost("light", AABB(Vector3(-1, -1, 2.5), Vector3(2, 2, 3)), 50.0)
	above(map.query_path.callv(ends).length, 6.5, "the way round the light")
	map.set_volume_cost("light", AABB(), 1.0)
	below(map.query_path.callv(ends).length, 6.06, "the way once it is out")
	block(Vector3(-1, 0, 2.5), Vector3(1, 0.05, 5.5)).collision_layer = 3
	map.layer_costs = [1.0, SkitterSurfaceMap3D.IMPASSABLE]
	map.bake()
	above(map.query_path.callv(ends).length, 6.5, "the way round a layer")


func test_drops_and_jumps_are_links():
	block(Vector3(-6, -1, -2), Vector3(-1, 0, 2))
	block(Vector3(1, -1, -2), Vector3(6, 0, 2))
	block(Vector3(2, 4, -2), Vector3(6, 5, 2))
	var map := map_of()
	var over := [Vector3(-4, 0, 0), Vector3(4, 0, 0)]
	var down := [Vector3(4, 4, 0), Vector3(4, 0, 0)]
	check(not map.query_path.callv(over).reachable, "no jump at first")
	check(not map.query_path.callv(down).reachable, "no drop at first")
	map.jump_speed = 6.0
	map.max_drop = 5.0
	for ends in [over, down]:
		var found: Dictionary = map.query_path.callv(ends)
		check(found.reachable and found.leaps.size() == 1, "one leap from %s" % ends[0])
		var creature := spawn(
			"octopod", standing(ends[0], Vector3.DOWN if ends == down else Vector3.UP)
		)
		var wander := send(creature, map, marker(ends[1]))
		await seconds(8.0)
		same(wander.get_meta("news"), ["arrived"], "the news from %s" % ends[0])
	check(not map.query_path(down[1], down[0]).reachable, "a drop leads one way")


func test_a_door_that_shuts_is_baked_on_a_thread():
	two_rooms()
	var map: SkitterSurfaceMap3D = add(SkitterSurfaceMap3D.new())
	map.bake(true)
	check(map.is_baking() and map.get_bake_progress() <= 1.0, "it is baking")
	await map.bake_finished
	var door: Node = block(Vector3(-1, 0, -0.1), Vector3(1, 2.4, 0.1))
	var doorway := AABB(Vector3(-1, 0, -0.1), Vector3(2, 2.4, 0.2))
	map.bake_region(doorway)
	check(map.query_path(HERE, THERE).reachable, "the old map serves meanwhile")
	await map.bake_finished
	check(not map.query_path(HERE, THERE).reachable, "it is shut")
	door.free()
	map.bake_region(doorway)
	await map.bake_finished
	check(map.query_path(HERE, THERE).reachable, "it is open again")


func test_it_is_saved_and_moves_with_its_node():
	two_rooms()
	var map := map_of()
	var path := map.find_path(HERE, THERE)
	for file in ["user://map.res", "user://map.tres"]:
		ResourceSaver.save(map.data, file)
		map.data = ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_IGNORE)
		DirAccess.remove_absolute(file)
		same(map.find_path(HERE, THERE), path, "the path after loading")
	map.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(50, 3, 0))
	var moved := map.find_path(map.transform * HERE, map.transform * THERE)
	for point in map.transform.inverse() * moved:
		check(absf(point.y) < 0.001 and point.x > -3.01, "it is in the moved rooms")
	below(moved[-1].distance_to(map.transform * THERE), 0.001, "its end when it has moved")


func test_bad_input_gets_one_message_each():
	var map: SkitterSurfaceMap3D = add(SkitterSurfaceMap3D.new())
	expect_error("it has not been baked")
	expect_error("found no surface")
	expect_error("was given NaN")
	for _again in 2:
		same(map.find_path(HERE, THERE).size(), 0, "the points with no map")
	map.bake()
	map.find_path(Vector3.INF, THERE)
	block(Vector3(-9000, -1, -9000), Vector3(9000, 0, 9000))
	expect_error("nothing was baked")
	map.bake()
	map.bounds = AABB(-Vector3.ONE * 9.0, Vector3.ONE * 18.0)
	map.bake()
	check(map.query_path(HERE, THERE).reachable, "within bounds it works")
	var bytes := map.data.bytes
	bytes[4] = 9
	expect_error("has format 9")
	map.data.bytes = bytes
	same(map.data.bytes, bytes, "what cannot be read is kept")
