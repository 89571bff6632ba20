extends "../support/creature_suite.gd"
# run with: godot_physics
# run with: jolt

var _moving: Array[Node3D] = []
var _time := 0.0


func _physics_process(delta):
	if _moving:
		_time += delta
	for platform in _moving:
		if is_instance_valid(platform):
			var movement := Transform3D(
				Basis(Vector3.UP, 0.6 * _time), Vector3(2.0 * _time, sin(2.0 * _time), 0)
			)
			platform.transform = movement * platform.get_meta("rest")


func test_carried_on_any_kind_of_body():
	for kind in [AnimatableBody3D, StaticBody3D, CharacterBody3D]:
		var platform = block(Vector3(-9, -1, -9), Vector3(9, 0, 9), kind.new())
		var robot := spawn()
		await _ride(robot, [platform])
		var bones := Bones.new(robot)
		robot.drive(Vector3.FORWARD, 0.0)
		var judge := func():
			var heights := bones.feet().map(func(foot): return platform.to_local(foot).y - 0.5)
			above(heights.min(), -0.002, "the lowest foot")
			above(heights.filter(func(height): return height < 0.002).size(), 1, "feet down")
		await seconds(3.0, judge)
		below(
			platform.to_local(robot.position).distance_to(Vector3(0, 0.5, -2.88)),
			0.05,
			"the walk's error"
		)
		robot.free()
		platform.free()


func test_a_lift_that_comes_down_does_not_press_it_through_the_floor():
	ground()
	var lift = block(Vector3(-2, 1, -2), Vector3(2, 1.12, 2), AnimatableBody3D.new())
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var crowd := []
	for i in 40:
		var axes := Basis(Vector3.UP, random.randf() * TAU) * Basis(Vector3.BACK, PI)
		var place := Vector3(random.randf_range(-1.5, 1.5), 1.0, random.randf_range(-1.5, 1.5))
		var size := Vector3.ONE * random.randf_range(0.3, 1.0)
		var insect := spawn(["hexapod", "octopod"][i % 2], Transform3D(axes.scaled(size), place))
		crowd.append({"node": insect, "bones": Bones.new(insect), "starts": random.randi() % 120})
	var lowest := INF
	for tick in 600:
		if lift.position.y > 0.07:
			lift.position += Vector3(0.006, -0.003, 0.0)
		for member in crowd:
			if tick == 200 + member.starts:
				member.node.drive(Vector3.FORWARD * 1.2, 0.0)
		await frames()
		for member in crowd:
			lowest = minf(lowest, member.bones.at("Body").y)
	above(lowest, 0.0, "the lowest body")
	for member in crowd:
		above(member.node.basis.y.y, 0.0, "the up of one that has left the lift")


func test_as_the_platforms_child_it_is_carried_once():
	var platform = block(Vector3(-9, -1, -9), Vector3(9, 0, 9), AnimatableBody3D.new())
	await _ride(add(build("hexapod", Transform3D(Basis(), Vector3.UP * 0.5)), platform), [platform])


func test_straddling_two_and_then_one_is_freed():
	var left = block(Vector3(-9, -1, -9), Vector3(0.1, 0, 9), AnimatableBody3D.new())
	var right = block(Vector3(0.1, -1, -9), Vector3(9, 0, 9), AnimatableBody3D.new())
	var robot := spawn()
	var bones := Bones.new(robot)
	await _ride(robot, [right, left])
	left.free()
	await seconds(2.0)
	check(bones.is_finite() and robot.is_on_surface(), "it holds on to the other")
	above(
		gait_of(robot).get_children().filter(func(home): return home.is_planted()).size(),
		2,
		"feet planted"
	)


func test_a_jump_keeps_the_platforms_velocity():
	var platform = block(Vector3(-9, -1, -9), Vector3(9, 0, 9), StaticBody3D.new())
	var robot := spawn()
	var carry := func(): platform.position.x += 3.0 / 60.0
	await seconds(0.5, carry)
	var start: Vector3 = platform.to_local(robot.position)
	robot.jump(Vector3.UP * 4.0)
	await seconds(1.5, carry)
	below(platform.to_local(robot.position).distance_to(start), 0.11, "the landing's offset")


func test_ground_that_it_picks_up_is_ground_no_more():
	ground()
	var crate = block(Vector3(-1, 0, -1), Vector3(1, 0.3, 1))
	var robot := spawn("spider_bot", Transform3D(Basis(), Vector3.UP * 0.3))
	await seconds(0.3)
	crate.reparent(robot)
	robot.drive(Vector3.FORWARD, 0.0)
	await seconds(3.0)
	check(
		absf(robot.position.y) < 0.001 and absf(robot.position.z + 2.5) < 0.5,
		"it walks on the floor"
	)


func _ride(creature: Node3D, platforms: Array):
	var bones := Bones.new(creature)
	_moving.clear()
	_time = 0.0
	await seconds(0.5)
	var steps := steps_of(creature)
	var feet := bones.feet().map(platforms[0].to_local)
	for platform in platforms:
		platform.set_meta("rest", platform.transform)
	_moving.assign(platforms)
	await seconds(
		5.0, func(): below(farthest(bones.feet().map(platforms[0].to_local), feet), 0.001, "drift")
	)
	same(steps, [], "steps while carried")
	above(creature.global_position.x, 9.0, "the ride")
