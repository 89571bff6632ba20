extends "../support/swarm_suite.gd"
## A swarm with default settings, in a level that changes.
# run with: godot_physics
# run with: jolt physics_thread

const STILL := {"speed": 0.0, "turn_rate": 0.0}


func test_they_start_on_top_of_the_floor_wherever_the_node_is_left():
	ground()
	for height in [2.0, 0.0, -0.3]:
		var swarm := swarm_of("spider_bot", {"count": 100, "position": Vector3.UP * height})
		var heights := Array(swarm.get_positions()).map(func(at): return absf(at.y))
		same(heights.size(), 100, "the count")
		below(heights.max(), 0.001, "the farthest from the top, from %s m" % height)
		swarm.free()


func test_a_paused_game_shows_what_it_has_loaded():
	ground()
	var swarm := swarm_of("spider_bot", STILL)
	swarm.process_mode = Node.PROCESS_MODE_PAUSABLE
	swarm.spawn(_at(Vector3.ZERO))
	await seconds(0.2)
	var state := swarm.save_state()
	swarm.spawn(_at(Vector3.RIGHT * 5.0))
	await seconds(0.2)
	var view: MultiMeshInstance3D = swarm.get_child(0, true)
	same(view.multimesh.visible_instance_count, 2, "those drawn")
	get_tree().paused = true
	await frames(2)
	swarm.restore_state(state)
	await frames(2)
	same(view.multimesh.visible_instance_count, 1, "those drawn after the load")
	get_tree().paused = false


func test_they_start_all_round_a_planet_that_holds_the_node():
	var ball := SphereShape3D.new()
	ball.radius = 4.0
	solid(ball)
	var places := Array(swarm_of("spider_bot", {"count": 100}).get_positions())
	above(places.filter(func(at): return at.y < 0.0).size(), 30, "those on the lower half")


func test_ground_that_goes_in_any_way_lets_them_fall():
	ground()
	var ways := {
		"freed": func(shelf): shelf.free(),
		"removed": func(shelf): shelf.reparent(get_parent()),
		"shape disabled": func(shelf): shelf.get_child(0).disabled = true,
		"shape freed": func(shelf): shelf.get_child(0).free(),
		"shape shrunk": func(shelf): shelf.get_child(0).shape.size = Vector3.ONE * 0.01,
		"off its layer": func(shelf): shelf.collision_layer = 2,
		"disabled": func(shelf): shelf.process_mode = Node.PROCESS_MODE_DISABLED,
	}
	for way in ways:
		var shelf = block(Vector3(-3, 2, -3), Vector3(3, 3, 3))
		var swarm := swarm_of("spider_bot", STILL)
		var id := swarm.spawn(_at(Vector3(2, 3, 2)))
		await seconds(0.2)
		above(_place(swarm, id).y, 2.99, "its height on the shelf")
		ways[way].call(shelf)
		await seconds(1.5)
		below(absf(_place(swarm, id).y), 0.01, "its height with the shelf " + way)
		swarm.free()
		if is_instance_valid(shelf):
			shelf.free()


func test_an_edited_grid_map_and_csg_shape_are_seen():
	ground()
	var csg: CSGBox3D = add(CSGBox3D.new())
	csg.use_collision = true
	csg.size = Vector3(4, 4, 4)
	var grid: GridMap = add(GridMap.new())
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [box_shape(Vector3.ONE * 2.0), Transform3D()])
	grid.set_cell_item(Vector3i(5, 0, 0), 0)
	var swarm := swarm_of("spider_bot", STILL)
	swarm.spawn(_at(Vector3(0, 2, 0)))
	swarm.spawn(_at(Vector3(11, 2, 1)))
	await seconds(0.5)
	check(Array(swarm.get_positions()).all(func(at): return at.y > 1.99), "both are held up")
	csg.size.y = 2.0
	grid.set_cell_item(Vector3i(5, 0, 0), GridMap.INVALID_CELL_ITEM)
	await seconds(1.5)
	below(farthest(swarm.get_positions(), [Vector3.UP, Vector3(11, 0, 1)]), 0.05, "their miss")


func test_a_door_that_comes_later_stops_them_and_their_hunters_shots():
	ground()
	for door in [StaticBody3D.new(), AnimatableBody3D.new()]:
		var swarm := swarm_of()
		var id := swarm.spawn(Transform3D())
		await seconds(0.2)
		block(Vector3(-9, 0, -3.3), Vector3(9, 30, -3), door)
		await frames(2)
		var height := Vector3.UP * 0.4
		check(swarm.intersect_ray(height + Vector3.FORWARD * 9.0, height).is_empty(), "a shield")
		swarm.drive(id, Vector3.FORWARD * 1.5, 0.0)
		await seconds(4.0)
		above(_place(swarm, id).z, -3.01, "its way at a " + door.get_class())
		swarm.free()
		door.free()


func test_they_ride_any_of_many_lifts():
	ground()
	var lifts := []
	var swarm := swarm_of("spider_bot", STILL)
	for index in 100:
		var at := Vector3(index % 10 * 5.0 - 25.0, 0, floori(index / 10.0) * 5.0 - 25.0)
		var body: StaticBody3D = AnimatableBody3D.new() if index % 2 else StaticBody3D.new()
		lifts.append(block(at - Vector3(1.5, 0, 1.5), at + Vector3(1.5, 0.2, 1.5), body))
		swarm.spawn(_at(at + Vector3.UP * 0.2))
	await seconds(0.2)
	for _tick in 200:
		await get_tree().physics_frame
		for index in 60:
			lifts[index].position.y += 0.01
	await frames(3)
	for index in 100:
		var top: float = lifts[index].position.y + 0.1
		below(absf(swarm.get_positions()[index].y - top), 0.03, "a rider's gap")


func test_they_go_along_with_the_level_and_are_drawn_and_found_there():
	var level: Node3D = add(Node3D.new())
	ground().reparent(level)
	block(Vector3(2, 0, 2), Vector3(3, 1, 3)).reparent(level)
	var swarm := swarm_of("spider_bot", STILL.merged({"count": 20, "separation": 0.0}))
	swarm.reparent(level)
	await seconds(0.5)
	var places := Array(swarm.get_positions())
	var state := swarm.save_state()
	for step in ["shift", "turn", "rebuild", "restore"]:
		match step:
			"shift":
				level.position.x -= 1000.0
			"turn":
				level.rotate_y(1.0)
			"rebuild":
				swarm.rebuild_collision()
			"restore":
				same(swarm.restore_state(state), OK, "the result")
		await seconds(0.5)
		var now := Array(swarm.get_positions())
		below(farthest(now.map(level.to_local), places), 0.02, "their drift after a " + step)
		below(Picture.new(swarm).pose(0).origin.distance_to(now[0]), 0.3, "the picture's")
		check(swarm.get_ids()[0] in swarm.intersect_sphere(now[0], 1.0), "a query finds one")
	level.position.z += 500.0
	var spot := level.to_global(Vector3(-8, 0, -8))
	var id := swarm.spawn(_at(spot))
	await seconds(0.5)
	below(_place(swarm, id).distance_to(spot), 0.01, "the miss of one that hatches after a shift")


func test_each_falls_by_the_gravity_where_it_is():
	ground()
	var swarm := swarm_of("spider_bot", STILL)
	var ids := [0, 30].map(func(x): return swarm.spawn(_at(Vector3.RIGHT * x)))
	await seconds(0.2)
	var area: Area3D = block(Vector3(25, -1, -5), Vector3(35, 90, 5), Area3D.new())
	area.gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE
	area.gravity_direction = Vector3.UP
	ids.map(func(id): swarm.jump(id, Vector3.UP))
	await seconds(3.0)
	below(_place(swarm, ids[0]).y, 0.01, "the height outside the area")
	above(_place(swarm, ids[1]).y, 30.0, "the height in it")
	area.free()
	await seconds(12.0)
	below(_place(swarm, ids[1]).y, 0.01, "the height once that has gone")


func test_one_that_falls_out_of_the_level_is_reported_and_removed():
	ground()
	var swarm := swarm_of("spider_bot", STILL)
	var fallen := []
	swarm.creatures_fell.connect(func(ids): fallen.append([ids[0], _place(swarm, ids[0]).y < -5]))
	swarm.spawn(_at(Vector3.UP * 300.0))
	var lost := swarm.spawn(_at(Vector3.RIGHT * 100.0))
	await seconds(10.0)
	same(fallen, [[lost, true]], "the news")
	same(swarm.count, 1, "the count")


func test_an_endless_floor_is_where_physics_has_it_and_catches_any_fall():
	var floor_shape := WorldBoundaryShape3D.new()
	floor_shape.plane = Plane(Vector3.UP, 2.0)
	solid(floor_shape, _at(Vector3.DOWN * 100.0))
	block(Vector3(5, 0, 5), Vector3(6, 1, 6))
	var swarm := swarm_of("spider_bot", STILL)
	var id := swarm.spawn(Transform3D())
	await seconds(6.0)
	await get_tree().physics_frame
	var ray := PhysicsRayQueryParameters3D.create(Vector3.ZERO, Vector3.DOWN * 200.0)
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	below(_place(swarm, id).distance_to(hit.position), 0.01, "its gap")


func test_too_many_targets_get_a_message():
	ground()
	var target := add(Node3D.new()).get_path() as NodePath
	var settings := {"mode": CrawlerSwarm3D.MODE_SEEK, "target": target, "count": 1}
	swarm_of("spider_bot", settings).more_targets = range(16).map(func(_index): return target)
	expect_error("`more_targets` has over 15")
	await frames(5)


func _at(point: Vector3) -> Transform3D:
	return Transform3D(Basis(), point)


func _place(swarm: CrawlerSwarm3D, id: int) -> Vector3:
	return swarm.get_creature_transform(id).origin
