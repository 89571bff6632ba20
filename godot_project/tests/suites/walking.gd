extends "../support/creature_suite.gd"
# run with: godot_physics
# run with: jolt


func test_signals_tell_where_the_bones_are():
	var floor_body = ground()
	var robot := spawn()
	var bones := Bones.new(robot)
	var steps := steps_of(robot)
	var down := [true, true, true, true]
	robot.drive(Vector3.FORWARD, 0.4)
	var judge := func():
		for step in steps:
			same(step[0], not down[step[1]], "lifts and landings alternate")
			down[step[1]] = step[0]
			check(
				step[3].is_equal_approx(Vector3.UP) and step[4] == floor_body,
				"the normal and the collider"
			)
			if step[0]:
				below(bones.feet()[step[1]].distance_to(step[2]), 0.001, "the bone's distance")
		steps.clear()
	await seconds(3.0, judge)
	above(checks, 50, "checks made")


func test_any_mover_will_do_and_a_stop_is_still():
	ground()
	var robot := spawn_without_crawler()
	var bones := Bones.new(robot)
	var steps := steps_of(robot)
	await seconds(
		2.0,
		func():
			robot.transform = (
				robot
				. transform
				. translated_local(Vector3(0.01, 0, -0.02))
				. rotated_local(Vector3.UP, 0.01)
			)
	)
	await seconds(1.5)
	above(steps.size(), 16, "steps")
	below(
		farthest(
			bones.feet(), gait_of(robot).get_children().map(func(home): return home.global_position)
		),
		0.04,
		"from home"
	)
	var feet := bones.feet()
	steps.clear()
	await seconds(3.0, func(): below(farthest(bones.feet(), feet), 0.001, "drift"))
	same(steps, [], "steps at rest")


func test_manual_advance_and_reset():
	ground()
	var robot := spawn_without_crawler()
	var gait := gait_of(robot)
	gait.update_mode = LegGaitController.UPDATE_MODE_MANUAL
	var bones := Bones.new(robot)
	var steps := steps_of(robot)
	await frames(2)
	gait.advance(0.0)
	await frames()
	var feet := bones.feet()
	robot.position.z -= 0.2
	await seconds(0.5)
	below(farthest(bones.feet(), feet), 0.001, "feet wait for the call")
	for i in 60:
		gait.advance(1.0 / 60.0)
	above(steps.size(), 7, "signals come within the call")
	steps.clear()
	robot.position.x += 1.0
	gait.reset()
	gait.advance(1.0 / 60.0)
	await frames()
	below(
		farthest(bones.feet(), feet.map(func(foot): return foot + robot.position)),
		0.001,
		"feet after a reset"
	)
	same(steps, [], "steps after a reset")


func test_a_home_finds_floors_walls_and_edges_and_keeps_nothing_stale():
	var floor_body = block(Vector3(-5, -5, -5), Vector3(5, 0, 5))
	block(Vector3(-5, -5, 9), Vector3(5, 5, 10))
	var robot := spawn_without_crawler()
	solid(
		box_shape(Vector3(3, 0.1, 3)),
		Transform3D(Basis(), Vector3.UP * 0.2),
		StaticBody3D.new(),
		robot
	)
	var home: StepTargetRay = gait_of(robot).get_child(0)
	await frames(2)
	var found := home.find_foothold()
	check(
		found.collider == floor_body and found.position.distance_to(home.global_position) < 0.001,
		"the floor, through its own body"
	)
	robot.transform = Transform3D(Basis(Vector3.UP, PI), Vector3(0, 0, 8.5))
	await frames(2)
	check(home.find_foothold().normal.is_equal_approx(Vector3.FORWARD), "the wall ahead")
	robot.transform = Transform3D(Basis(), Vector3(0, 0, -5.1))
	await frames(2)
	check(home.find_foothold().normal.is_equal_approx(Vector3.FORWARD), "the face past the edge")
	robot.position = Vector3.ZERO
	home.collision_mask = 2
	await seconds(0.5)
	check(
		(
			home.find_foothold().is_empty()
			and home.get_foothold().is_empty()
			and not home.is_planted()
		),
		"nothing on that layer"
	)
	floor_body.collision_layer = 2
	await seconds(0.5)
	check(
		home.is_planted() and not gait_of(robot).get_child(1).is_planted(),
		"the layer changes hands"
	)


func test_the_body_bone_tilts_to_the_feet_and_keeps_its_height():
	var slope := Basis(Vector3(1, 0, 1).normalized(), 0.3)
	solid(box_shape(Vector3(20, 1, 20)), Transform3D(slope, slope.y * -0.5))
	var robot := spawn_without_crawler()
	part(robot, "BodyAligner").height = 0.5
	var bones := Bones.new(robot)
	await seconds(2.0)
	below(degrees(bones.pose("Body").basis.y, slope.y), 1.0, "the tilt's error")
	below(absf(bones.at("Body").dot(slope.y) - 0.5), 0.03, "the height's error")
	same(robot.transform, Transform3D(), "the root")


func test_in_root_mode_a_plain_script_climbs():
	var distance := room(6.0)
	var robot := spawn_without_crawler()
	part(robot, "BodyAligner").mode = BodyAligner.MODE_ROOT
	var bones := Bones.new(robot)
	var walk := func():
		robot.translate_object_local(Vector3.FORWARD * 1.2 / 60.0)
		above(distance.call(bones.at("Body")), 0.2, "the body's height")
		return degrees(robot.basis.y, Vector3.DOWN) < 3.0
	await seconds(12.0, walk)
	above(robot.position.y, 5.8, "on the ceiling")


func test_an_impulse_jolts_the_body_and_not_the_feet():
	ground()
	var robot := spawn()
	var bones := Bones.new(robot)
	await seconds(0.5)
	var feet := bones.feet()
	part(robot, "BodyAligner").mass = 10.0
	part(robot, "BodyAligner").apply_impulse(Vector3.RIGHT * 20.0)
	await seconds(0.1)
	above(bones.at("Body").x, 0.04, "the jolt")
	below(farthest(bones.feet(), feet), 0.001, "the feet's move")
	await seconds(1.5)
	below(absf(bones.at("Body").x), 0.002, "what is left")


func test_a_shared_pattern_holds_no_state_and_can_change():
	ground()
	var pattern := GaitPattern.new()
	var walker := spawn()
	var stander := spawn("spider_bot", Transform3D(Basis(), Vector3.RIGHT * 5.0))
	gait_of(walker).patterns = [pattern]
	gait_of(stander).patterns.append(pattern)
	var bones := Bones.new(stander)
	var walking := Bones.new(walker)
	await seconds(0.2)
	var feet := bones.feet()
	var most := [0]
	var count := func():
		most[0] = maxi(most[0], walking.feet().filter(func(foot): return foot.y > 0.01).size())
	walker.drive(Vector3.FORWARD * 0.5, 0.0)
	await seconds(3.0, count)
	same(most[0], 2, "feet up in a trot")
	pattern.preset = GaitPattern.PRESET_WAVE
	await seconds(4.0)
	most[0] = 0
	await seconds(3.0, count)
	same(most[0], 1, "feet up in a wave")
	below(farthest(bones.feet(), feet), 0.001, "the other's feet")


func test_removed_legs_make_it_sag_as_severed_ones_do_until_they_are_added_again():
	ground()
	var spiders := [spawn("octopod"), spawn("octopod")]
	SkitterRigger.rig_whole_body(spiders[1])
	var bones := spiders.map(Bones.new)
	var solver = part(spiders[0], "SpiderLegIK3D")
	await seconds(0.5)
	var field := func(leg, what): return solver.get("legs/%d/%s" % [leg, what])
	var is_left := func(leg): return bones[0].at(field.call(leg, "tip_bone")).x < 0.0
	var lost := range(7, -1, -1).filter(is_left)
	var legs := lost.map(
		func(leg):
			return ["root_bone", "tip_bone", "target"].map(func(it): return field.call(leg, it))
	)
	var hips := func(which): return legs.map(func(leg): return bones[which].at(leg[0]))
	var stood: Array = hips.call(0)
	lost.map(solver.remove_leg)
	legs.map(func(leg): part(spiders[1], "SkitterReaction").sever(leg[0]))
	await seconds(2.0)
	above(stood[0].y - hips.call(0)[0].y, 0.05, "how far a hip has come down")
	below(farthest(hips.call(0), hips.call(1)), 0.02, "the difference from severing")
	legs.map(func(leg): solver.callv("add_leg", leg))
	await seconds(2.0)
	below(farthest(hips.call(0), stood), 0.03, "the difference once they are back")


func test_a_leg_switched_off_and_a_leg_lost():
	ground()
	var spider := spawn("octopod")
	var bones := Bones.new(spider)
	spider.drive(Vector3.FORWARD, 0.0)
	await seconds(1.0)
	gait_of(spider).get_child(0).enabled = false
	part(spider, "SpiderLegIK3D").remove_leg(7)
	gait_of(spider).get_child(7).free()
	await seconds(1.0)
	var steps := steps_of(spider)
	var judge := func():
		above(bones.feet()[0].y, 0.1, "the idle foot's height")
		above(
			bones.feet().slice(1, 7).filter(func(foot): return absf(foot.y) < 0.002).size(),
			2,
			"feet down"
		)
	await seconds(3.0, judge)
	for leg in 8:
		same(steps.any(func(step): return step[1] == leg), leg in range(1, 7), "leg %d steps" % leg)


func test_tiny_and_huge_creatures_walk_untuned():
	for size in [0.02, 20.0]:
		var stage = [
			block(Vector3(-9, -1, -9) * size, Vector3(9, 0, 9) * size),
			block(Vector3(-9, 0, -4) * size, Vector3(9, 20, -3) * size)
		]
		var robot := spawn("spider_bot", Transform3D(Basis.from_scale(Vector3.ONE * size)))
		var bones := Bones.new(robot)
		robot.drive(Vector3.FORWARD * 1.5 * size, 0.0)
		await seconds(4.0)
		above(robot.position.y / size, 3.0, "the climb at scale %s" % size)
		above(
			bones.feet().filter(func(foot): return absf(foot.z / size + 3.0) < 0.003).size(),
			1,
			"feet on the wall"
		)
		below(robot.scale.distance_to(Vector3.ONE * size) / size, 0.0001, "the scale's change")
		for node in stage + [robot]:
			node.free()


func test_nothing_advances_while_time_stands_still():
	ground()
	var robot := spawn()
	var bones := Bones.new(robot)
	check(bones.is_finite(), "the first pose")
	robot.drive(Vector3.FORWARD, 1.0)
	await seconds(0.7)
	Engine.time_scale = 0.0
	await frames(3)
	var pose := bones.all()
	for i in 10:
		bones.skeleton.advance(0.0)
		await frames()
		same(bones.all(), pose, "the pose")


func test_handlers_may_call_back_and_free_the_creature():
	ground()
	var robot := spawn()
	var gait := gait_of(robot)
	var calls := [0]
	var meddle := func(_leg, _at, _normal, _on):
		calls[0] += 1
		gait.step_height = 0.2
		robot.drive(Vector3.FORWARD * gait.get_leg_length(), 0.0)
		robot.restore_state(robot.save_state())
		if calls[0] == 5:
			robot.queue_free()
	gait.foot_planted.connect(meddle)
	robot.drive(Vector3.FORWARD, 0.0)
	await seconds(3.0)
	check(not is_instance_valid(robot), "it was freed")


func test_unseen_creatures_sleep_and_far_ones_still_walk():
	ground()
	var camera: Camera3D = add(Camera3D.new())
	camera.position = Vector3(0, 1, -40)
	var robot := spawn()
	var bones := Bones.new(robot)
	var steps := steps_of(robot)
	gait_of(robot).sleep_when_unseen = true
	gait_of(robot).detail_distance = 10.0
	robot.drive(Vector3.FORWARD * 1.5, 0.0)
	await seconds(2.0)
	check(steps.is_empty() and robot.position.z < -2.5, "it moves without stepping")
	camera.rotate_y(PI)
	await frames()
	var judge := func():
		var down := bones.feet().filter(func(foot): return absf(foot.y) < 0.002)
		above(down.size(), 1, "feet down")
	await seconds(2.0, judge)
	for leg in 4:
		above(steps.filter(func(step): return step[1] == leg).size(), 3, "a leg's signals in view")
