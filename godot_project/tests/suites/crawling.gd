extends "../support/creature_suite.gd"
# run with: godot_physics
# run with: jolt


func test_any_speed_at_any_tick_rate():
	var distance := room(8.0)
	for hertz in [30, 60, 144]:
		Engine.physics_ticks_per_second = hertz
		for pace in [0.5, 3.0, 10.0]:
			var robot := spawn("spider_bot", Transform3D(Basis(), Vector3.FORWARD * 2.0))
			var bones := Bones.new(robot)
			var length := gait_of(robot).get_leg_length()
			var what := "%s L/s at %d Hz" % [pace, hertz]
			robot.drive(Vector3.FORWARD * pace * length, 0.0)
			var judge := func():
				above(distance.call(bones.at("Body")) / length, 0.2, what + " sinks")
				above(
					bones.pose("Body").basis.y.dot(
						(Vector3.UP * 4.0 - robot.position).normalized()
					),
					0.5,
					what + " flips"
				)
				for foot in bones.feet():
					above(distance.call(foot) / length, -0.05, what + " has a foot under")
					below(foot.distance_to(bones.at("Body")) / length, 1.3, what + " trails")
			await seconds(maxf(4.0 / pace, 2.0), judge)
			above(robot.position.distance_to(Vector3.FORWARD * 2.0), 2.0, what + " travels")
			robot.free()


func test_forward_held_into_leaning_walls():
	ground()
	for angle in [70.0, 90.0, 110.0]:
		var lean := Basis(Vector3.RIGHT, deg_to_rad(angle))
		var wall = solid(
			box_shape(Vector3(40, 1, 40)),
			Transform3D(lean, Vector3.FORWARD * 3.0 + lean * Vector3(0, -0.5, -20))
		)
		var robot := spawn()
		var bones := Bones.new(robot)
		robot.drive(Vector3.FORWARD * 1.5, 0.0)
		await seconds(5.0)
		below(degrees(bones.pose("Body").basis.y, lean.y), 5.0, "up on a %d° wall" % angle)
		above(robot.position.y, 4.0, "the climb")
		robot.free()
		wall.free()


func test_stopped_on_an_edge():
	block(Vector3(-9, -9, -2), Vector3(9, 0, 9))
	var robot := spawn()
	var bones := Bones.new(robot)
	robot.drive(Vector3.FORWARD * 0.5, 0.0)
	await seconds(9.0, func(): return degrees(robot.basis.y, Vector3.UP) > 35.0)
	robot.drive(Vector3.ZERO, 0.0)
	await seconds(1.5)
	var body := bones.pose("Body")
	await seconds(10.0)
	check(
		robot.is_on_surface() and robot.position.distance_to(Vector3.FORWARD * 2.0) < 0.2,
		"it is on the edge"
	)
	below(
		rad_to_deg(Quaternion(body.basis).angle_to(Quaternion(bones.pose("Body").basis))),
		0.2,
		"its turn"
	)


func test_round_a_triangle_mesh():
	var mesh := BoxMesh.new()
	mesh.size = Vector3.ONE * 4.0
	mesh.subdivide_depth = 5
	solid(mesh.create_trimesh_shape(), Transform3D(Basis(), Vector3.DOWN * 2.0))
	await _lap_of_cube()


func test_round_csg():
	var cube: CSGBox3D = add(CSGBox3D.new())
	cube.size = Vector3.ONE * 4.0
	cube.position.y = -2.0
	cube.use_collision = true
	await _lap_of_cube()


func test_round_a_grid_map():
	var grid: GridMap = add(GridMap.new())
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [box_shape(Vector3.ONE), Transform3D()])
	grid.cell_size = Vector3.ONE
	for cell in 64:
		grid.set_cell_item(Vector3i((cell & 3) - 2, (cell >> 2 & 3) - 4, (cell >> 4) - 2), 0)
	await _lap_of_cube()


func test_over_a_height_map():
	var hills := HeightMapShape3D.new()
	hills.map_width = 41
	hills.map_depth = 41
	var height := func(x: float, z: float): return 0.9 * sin(0.7 * x) * sin(0.6 * z)
	hills.map_data = PackedFloat32Array(
		range(41 * 41).map(func(i): return height.call(i % 41 - 20, floorf(i / 41.0) - 20))
	)
	solid(hills)
	var robot := spawn("hexapod", Transform3D(Basis(Vector3.UP, 0.5)))
	var bones := Bones.new(robot)
	await frames(2)
	robot.drive(Vector3.FORWARD * 1.5, 0.0)
	var judge := func():
		var body := bones.at("Body")
		check(robot.is_on_surface(), "it holds on")
		below(absf(body.y - height.call(body.x, body.z) - 0.25), 0.22, "the height's error")
	await seconds(10.0, judge)
	above(robot.position.length(), 11.0, "the distance")


func test_jumping_and_letting_go():
	room(5.0)
	var robot := spawn()
	var bones := Bones.new(robot)
	var events := []
	robot.left_surface.connect(func(): events.append("left"))
	robot.landed.connect(
		func(_at, normal, collider, speed):
			events.append([normal.round(), collider is StaticBody3D, roundf(speed)])
	)
	await seconds(0.3)
	robot.jump(Vector3.UP * 5.0)
	await seconds(0.5)
	check(
		(
			not robot.is_on_surface()
			and bones.feet().all(func(foot): return foot.y > robot.position.y + 0.15)
		),
		"legs are tucked"
	)
	await seconds(1.5)
	robot.jump(Vector3.UP * 500.0)
	await seconds(1.0)
	below(degrees(bones.pose("Body").basis.y, Vector3.DOWN), 2.0, "up on the ceiling")
	robot.let_go()
	await seconds(2.5)
	same(
		events,
		[
			"left",
			[Vector3.UP, true, 5.0],
			"left",
			[Vector3.DOWN, true, 500.0],
			"left",
			[Vector3.UP, true, 9.0]
		],
		"signals"
	)
	check(bones.feet().all(func(foot): return absf(foot.y) < 0.002), "it stands")


func test_it_falls_by_the_areas_gravity():
	room(8.0)
	var area: Area3D = solid(box_shape(Vector3.ONE * 30.0), Transform3D(), Area3D.new())
	area.gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE
	area.gravity_direction = Vector3.RIGHT
	await frames(2)
	var robot := spawn("spider_bot", Transform3D(Basis(), Vector3.UP * 4.0))
	await seconds(2.0)
	below(robot.position.distance_to(Vector3(4, 4.42, 0)), 0.02, "the landing's error")


func test_a_slope_limit_and_a_mask_keep_it_off_a_wall():
	ground()
	block(Vector3(-9, 0, -4), Vector3(9, 9, -3)).collision_layer = 2
	for limit in [{"max_slope": deg_to_rad(50)}, {"climb_mask": 1}]:
		var robot := spawn()
		robot.collision_mask = 3
		robot.set(limit.keys()[0], limit.values()[0])
		robot.drive(Vector3.FORWARD * 2.0, 0.0)
		await seconds(4.0)
		check(
			absf(robot.position.y) < 0.001 and absf(robot.position.z + 2.1) < 0.1,
			"%s: it is at %s" % [limit, robot.position]
		)


func test_the_game_sees_a_shape_that_it_carries():
	room(6.0)
	var robot := spawn()
	var hull = solid(
		box_shape(Vector3.ONE * 0.4),
		Transform3D(Basis(), Vector3.UP * 0.9),
		CharacterBody3D.new(),
		robot
	)
	robot.drive(Vector3.FORWARD * 1.5, 0.0)
	await seconds(4.0)
	await get_tree().physics_frame
	var ray := PhysicsRayQueryParameters3D.create(
		robot.position + Vector3.BACK * 3.0, robot.position
	)
	check(
		(
			get_world_3d().direct_space_state.intersect_ray(ray).get("collider") == hull
			and robot.position.y > 3.0
		),
		"the hit"
	)


func test_teleports_and_nudges():
	ground()
	var robot := spawn()
	var bones := Bones.new(robot)
	await seconds(0.3)
	var steps := steps_of(robot)
	var feet := bones.feet()
	robot.teleport(Transform3D(Basis(), Vector3.RIGHT))
	await frames()
	below(
		farthest(bones.feet(), feet.map(func(foot): return foot + Vector3.RIGHT)),
		0.001,
		"feet after a teleport"
	)
	same(steps, [], "steps")
	await seconds(1.0, func(): robot.rotate_y(0.02))
	below(absf(robot.rotation.y - 1.2), 0.001, "a script's turn is kept")


func test_wanderers_seek_flee_and_stop():
	ground()
	var ant := spawn("hexapod")
	var wander: CrawlerWander = add(CrawlerWander.new(), ant)
	var target: Node3D = add(Node3D.new())
	target.position = Vector3(3, 0, 2)
	wander.target = target.get_path()
	wander.mode = CrawlerWander.MODE_SEEK
	await seconds(12.0)
	below(ant.position.distance_to(target.position), 0.55, "after seeking")
	wander.mode = CrawlerWander.MODE_FLEE
	await seconds(8.0)
	above(ant.position.distance_to(target.position), 4.0, "after fleeing")
	wander.active = false
	await seconds(1.0)
	below(ant.get_velocity().length(), 0.001, "its speed once off")


## The cube is 4 m wide, with the middle of its top at the origin.
func _lap_of_cube():
	await frames(2)
	var robot := spawn("spider_bot", Transform3D(Basis(Vector3.UP, 0.03)))
	var bones := Bones.new(robot)
	var ups := [Vector3.FORWARD, Vector3.DOWN, Vector3.BACK, Vector3.UP]
	robot.drive(Vector3.FORWARD * 2.0, 0.0)
	var judge := func():
		check(robot.is_on_surface(), "it holds on")
		for foot in bones.feet():
			var out: Vector3 = (foot + Vector3.UP * 2.0).abs()
			above(out[out.max_axis_index()], 1.98, "a foot's distance from the middle")
		if degrees(bones.pose("Body").basis.y, ups[0]) < 5.0:
			ups.pop_front()
		return ups.is_empty()
	await seconds(12.0, judge)
	same(ups, [], "the faces not visited")
