extends "../support/creature_suite.gd"
## Whole creatures round the inside of a room, judged from their bones.
# run with: godot_physics
# run with: jolt
# run with: godot_physics physics_thread
# run with: jolt physics_thread


func test_the_engine_is_the_one_asked_for():
	await get_tree().physics_frame
	same("Jolt" in get_world_3d().direct_space_state.get_class(), OS.has_feature("jolt"), "Jolt")
	same(
		ProjectSettings.get_setting_with_override("physics/3d/run_on_separate_thread"),
		OS.has_feature("physics_thread"),
		"the thread"
	)


func test_the_demo_robot_under_each_schedule():
	var distance := room(6.0)
	for schedule in 3:
		var robot := spawn()
		gait_of(robot).schedule = schedule
		var bones := Bones.new(robot)
		await _tour(robot, distance, bones.feet, 1.2)
		robot.free()


func test_the_same_walk_under_every_engine():
	ground()
	block(Vector3(-9, 0, -4), Vector3(9, 20, -3))
	var robot := spawn()
	robot.drive(Vector3.FORWARD * 1.5, 0.0)
	await seconds(5.0)
	# 7.5 m, less the start, with the corner cut by a quarter circle of 1.2 ride heights.
	var height := 0.42
	var lag := 1.5 * robot.acceleration_half_life / log(2.0)
	var climbed := 7.5 - lag - (3.0 - 2.2 * height) - PI / 2.0 * 1.2 * height + 2.2 * height
	below(
		robot.position.distance_to(Vector3(0, climbed, -3.0)),
		0.03,
		"the distance from the exact path"
	)


func test_the_third_party_robot():
	var model := third_party("spider_bot/spider_bot_model.gltf")
	if not model:
		return
	var robot := SurfaceCrawler3D.new()
	var gait: LegGaitController = add(LegGaitController.new(), robot)
	gait.name = "LegGaitController"
	var skeleton: Skeleton3D = part(add(model, robot), "Skeleton3D")
	model.position.y = 2.3
	add(BodyAligner.new(), skeleton)
	var solver: SpiderLegIK3D = add(SpiderLegIK3D.new(), skeleton)
	var tips := []
	for leg in ["FrontLeft", "FrontRight", "BackLeft", "BackRight"]:
		var home: StepTargetRay = add(StepTargetRay.new(), gait)
		home.position = Vector3(-3.3 if "Left" in leg else 3.3, 0, -3.0 if "Front" in leg else 3.0)
		solver.add_leg("leg0" + leg, "Foot IK" + leg, solver.get_path_to(home))
		tips.append("Foot IK" + leg)
	var bones := Bones.new(add(robot))
	await _tour(robot, room(36.0), func(): return tips.map(bones.at), 1.5)
	for leg in ["FrontLeft", "BackRight"]:
		above(bones.at("leg2" + leg).y, bones.at("leg0" + leg).y, "a knee, arched above the hip")


## Floor, wall, ceiling, the other wall and the floor again.
func _tour(robot: SurfaceCrawler3D, distance: Callable, feet: Callable, pace: float):
	var bones := Bones.new(robot)
	var length := gait_of(robot).get_leg_length()
	var ups := [Vector3.BACK, Vector3.DOWN, Vector3.FORWARD, Vector3.UP]
	var tally := {"frames": 0, "supported": 0, "slide": 0.0, "last": []}
	await seconds(0.3)
	robot.drive(Vector3.FORWARD * pace * length, 0.0)
	var judge := func():
		var tips: Array = feet.call()
		var down := 0
		for i in tips.size():
			above(distance.call(tips[i]) / length, -0.02, "a foot's height")
			if absf(distance.call(tips[i])) < 0.002 * length:
				down += 1
				if tally.last and absf(distance.call(tally.last[i])) < 0.002 * length:
					tally.slide += tips[i].distance_to(tally.last[i]) / length
		tally.last = tips
		tally.frames += 1
		tally.supported += int(down >= 2)
		above(distance.call(bones.at(0)) / length, 0.2, "the body's height")
		if degrees(bones.pose(0).basis.y, ups[0]) < 5.0:
			ups.pop_front()
		return ups.is_empty()
	await seconds(30.0, judge)
	same(ups, [], "the surfaces not visited")
	below(tally.slide, 0.02, "all sliding, in leg lengths")
	above(float(tally.supported) / tally.frames, 0.9, "the share of frames on two feet")
