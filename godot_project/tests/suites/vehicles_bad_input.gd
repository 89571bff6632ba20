extends "../support/vehicle_suite.gd"


func test_each_bad_number_is_reported_once_and_it_recovers():
	ground()
	for kind in KINDS:
		for path in [".", "TrackLeft", "TurretAim3D"]:
			var tank := make_tank(kind)
			var node := tank.get_node(path)
			var names := (
				ClassDB
				. class_get_property_list(node.get_class(), true)
				. filter(func(it): return it.type == TYPE_FLOAT)
				. map(func(it): return it.name)
			)
			var unused := ["link_length", "link_sag"] if kind == "tank" else ["scroll_length"]
			tank.free()
			for name in names.filter(func(it): return it not in unused):
				await _survives(kind, path, name, NAN if kind == "tank" else -1e30, "`%s`" % name)


func test_each_bad_part_is_reported_once_and_it_recovers():
	ground()
	var many: Array[NodePath] = []
	many.resize(100000)
	for case in [
		["tank", "TrackLeft", "wheel_nodes", many, "over 32 wheels"],
		[
			"linked_tank",
			"TrackLeft",
			"wheel_nodes",
			[^"Gone", ^"Lost"] as Array[NodePath],
			"`wheel_nodes[0]` does not lead"
		],
		["linked_tank", "TrackLeft", "wheel_nodes", [^".."] as Array[NodePath], "one above it"],
		[
			"linked_tank",
			"TrackLeft",
			"wheel_nodes",
			[^"../Shape"] as Array[NodePath],
			"no mesh to measure"
		],
		[
			"linked_tank",
			"TrackLeft",
			"wheel_nodes",
			[^"../Model/Left/LeftIdler"] as Array[NodePath],
			"two wheels or more"
		],
		["linked_tank", "TrackLeft", "link_mesh", null, "`link_mesh` is empty"],
		["linked_tank", "TrackLeft", "link_length", 0.001, "over 512"],
		["linked_tank", "TrackLeft", "wheel_axle", Vector3.UP, "does not lie across"],
		["linked_tank", "TrackLeft", "wheel_radii", PackedFloat32Array([INF]), "`wheel_radii`"],
		[
			"tank",
			"TrackLeft",
			"suspension_wheels",
			PackedInt32Array([1, 99]),
			"`suspension_wheels`"
		],
		["tank", "TrackLeft", "scroll_mesh", ^"../Shape", "does not lead to a MeshInstance3D"],
		["tank", "TrackLeft", "scroll_surface", 1 << 40, "no such surface"],
		[
			"tank",
			"TrackLeft",
			"scroll_axis",
			TrackAnimator3D.SCROLL_AXIS_PLUS_U,
			"do not run along"
		],
		["tank", "TrackLeft", "scroll_bones", PackedStringArray(["Tail*"]), "not in the skeleton"],
		["tank", "TrackLeft", "tread_mode", TrackAnimator3D.TREAD_MODE_BONES, "fewer than three"],
		["tank", "TurretAim3D", "turret", ^"", "`turret` does not lead"],
		["tank", "TurretAim3D", "gun", ^"../Model", "hangs from the gun"],
		["tank", "TurretAim3D", "muzzle", ^"../Shape", "does not move with the gun"],
		["tank", "TurretAim3D", "target", ^"Nowhere", "`target` does not lead"],
		["tank", "TurretAim3D", "skeleton", ^"../Treads/Skeleton3D", "`turret_bone` is empty"],
		["tank", ".", "track_center", Vector3.INF, "`track_center`"],
		["tank", ".", "velocity", Vector3.INF, "`velocity`"],
	]:
		await _survives(case[0], case[1], case[2], case[3], case[4])


func test_extreme_settings_in_range_stay_finite():
	ground()
	block(Vector3(-9, 0, -9), Vector3(9, 2, -8))
	var random := RandomNumberGenerator.new()
	random.seed = 7
	var ends := {
		"track_gauge": [0.01, 1e3],
		"track_length": [0.01, 1e3],
		"max_speed": [0.0, 1e3],
		"acceleration": [0.01, 1e6],
		"max_turn_rate": [0.0, 100.0],
		"turn_acceleration": [0.01, 1e6],
		"suspension_travel": [0.001, 100.0],
		"max_step_height": [0.0, 100.0],
		"rocking": [0.0, 100.0],
		"gravity_scale": [0.0, 1e3],
		"floor_max_angle": [0.01, PI],
		"throttle": [-1.0, 1.0],
		"brake_left": [0.0, 1.0],
		"velocity": [Vector3.ONE * -1e9, Vector3.ONE * 1e9]
	}
	for trial in 40:
		var tank := spawn(KINDS[trial % 2])
		tank.throttle = 1.0
		for name in ends.keys().filter(func(_name): return random.randf() < 0.5):
			tank.set(name, ends[name][random.randi() % 2])
		await frames(20)
		check(everything_in(tank).all(func(it): return it.is_finite()), "finite: trial %d" % trial)
		tank.free()


func test_bad_calls_change_nothing():
	ground()
	var tank := make_tank()
	for method in [
		"`teleport` was called outside",
		"`rotate_around` was called outside",
		"`advance` was called outside"
	]:
		expect_error(method)
	tank.teleport(Transform3D())
	tank.rotate_around(Vector3.ONE, 1.0)
	tank.advance(1.0)
	add(tank)
	await frames(2)
	for text in [
		"`teleport` was given",
		"`rotate_around` was given",
		"`rotate_around` would put",
		"`advance` was given NaN",
		"`set_angles` was given"
	]:
		expect_error(text)
	for _again in 2:
		tank.teleport(Transform3D(Basis(), Vector3.INF))
		tank.rotate_around(Vector3.ZERO, NAN)
		tank.rotate_around(Vector3.ONE * 1e30, 1.0)
		tank.advance(INF)
		tank.get_node("TurretAim3D").set_angles(Vector2.INF)
	same(tank.transform, Transform3D(), "its place")


func test_a_lost_wheel_leaves_the_rest_running_and_stays_where_it_is_put():
	ground()
	var tank := spawn("linked_tank")
	tank.throttle = 0.3
	await seconds(0.5)
	expect_error("`wheel_nodes[2]` does not lead")
	expect_error("`wheel_nodes[4]` does not lead")
	tank.find_child("LeftRoad2").free()
	var loose: Node3D = tank.find_child("RightRoad4")
	loose.reparent(self)
	var left_at := loose.transform
	await seconds(1.0)
	same(loose.transform, left_at, "the loose wheel")
	var judge := TreadJudge.new(tank, Plane(Vector3.UP).distance_to)
	await seconds(1.0, judge.look)
	below(judge.slip(), 0.01, "the slip")


func test_freed_ground_parts_and_changed_bones_are_survived():
	var floor_body = ground()
	var tank := spawn()
	tank.throttle = 0.3
	await seconds(0.5)
	var skeleton: Skeleton3D = tank.find_child("Skeleton3D")
	skeleton.add_bone("Extra")
	await frames(3)
	floor_body.free()
	tank.get_node("TrackRight").free()
	expect_error("`scroll_mesh` does not lead")
	expect_error("`turret` does not lead")
	skeleton.free()
	tank.get_node("TurretAim3D").gun = ^""
	tank.find_child("Turret").free()
	await seconds(0.5)
	check(not tank.is_on_ground() and tank.position.y < -0.5, "it falls")


func test_handlers_can_call_back_and_free_and_scripts_can_have_their_own_callbacks():
	ground()
	var script := GDScript.new()
	script.source_code = "extends Node3D\n"
	for callback in ["_ready()", "_process(_delta: float)", "_physics_process(_delta: float)"]:
		script.source_code += "func %s -> void: pass\n" % callback
	script.reload()
	var thread := Thread.new()
	var scene := load("res://demos/tank/linked_tank.tscn")
	thread.start(scene.instantiate)
	var tank: TrackedVehicle3D = thread.wait_to_finish()
	var aim: TurretAim3D = tank.get_node("TurretAim3D")
	for node in [tank, aim, tank.get_node("TrackLeft")]:
		node.set_script(script)
	var target: Node3D = add(Node3D.new())
	target.position = Vector3(-20, 2, -60)
	aim.target = target.get_path()
	aim.target_acquired.connect(func(): aim.target = ^"")
	aim.target_lost.connect(aim.queue_free)
	tank.landed.connect(func(..._how): tank.teleport(Transform3D()))
	tank.position.y = 1.0
	tank.throttle = 1.0
	add(tank)
	await seconds(2.0)
	check(not is_instance_valid(aim), "the turret's signals came")
	above(tank.get_node("TrackLeft").get_travel(), 2.0, "the travel")


func _survives(kind: String, path: String, name: String, value, message: String):
	var tank := make_tank(kind)
	var node := tank.get_node(path)
	tank.get_node("TurretAim3D").traverse_limited = true
	tank.throttle = 1.0
	add(tank)
	await frames(2)
	var sane = node.get(name)
	expect_error(message)
	node.set(name, value)
	await frames(8)
	check(everything_in(tank).all(func(it): return it.is_finite()), "finite with %s" % name)
	node.set(name, sane)
	await frames(2)
	var spin := spin_of(tank.find_child("LeftRoad1"), tank)
	await frames(10)
	above(spin.call(), 0.05, "the wheel's turn after %s" % name)
	tank.free()
