extends "../support/creature_suite.gd"
# run with: godot_physics
# run with: jolt


func test_a_second_instance_replays_the_same_feet_and_events():
	room(4.0)
	var runs := []
	var saved: PackedByteArray
	for instance in 2:
		var spider := spawn("octopod", Transform3D(Basis(), Vector3.RIGHT * instance))
		add(CrawlerWander.new(), spider).seed = 5 + instance
		var bones := Bones.new(spider)
		await frames(100 if instance == 0 else 7)
		if instance == 0:
			saved = spider.save_state()
		else:
			same(spider.restore_state(saved), OK, "the result")
		var steps := steps_of(spider)
		await frames(100)
		runs.append([steps, bones.feet()])
		spider.free()
	above(runs[0][0].size(), 20, "events")
	check(runs[0][0] == runs[1][0], "the same events")
	below(farthest(runs[0][1], runs[1][1]), 0.000001, "the feet's difference")
	below(saved.size(), 2500, "bytes")


func test_rollback_with_manual_ticks():
	room(5.0)
	var robot := spawn()
	robot.update_mode = SurfaceCrawler3D.UPDATE_MODE_MANUAL
	gait_of(robot).update_mode = LegGaitController.UPDATE_MODE_MANUAL
	await frames(2)
	robot.drive(Vector3.FORWARD * 2.0, 0.2)
	var play := func():
		for tick in 100:
			robot.advance(1.0 / 60.0)
			gait_of(robot).advance(1.0 / 60.0)
		return robot.save_state()
	var first = play.call()
	var second = play.call()
	robot.restore_state(first)
	check(first != second and play.call() == second, "the same state again")


func test_a_platform_is_found_again_by_its_path():
	var platform = ground()
	platform.name = "Deck"
	var robot := spawn()
	await seconds(0.3)
	var saved := robot.save_state()
	robot.free()
	platform.free()
	platform = ground()
	platform.name = "Deck"
	platform.position += Vector3(3, 2, 0)
	robot = spawn()
	var bones := Bones.new(robot)
	robot.restore_state(saved)
	await frames(3)
	below(robot.position.distance_to(Vector3(3, 2, 0)), 0.001, "its place on the deck")
	check(bones.feet().all(func(foot): return absf(foot.y - 2.0) < 0.001), "its feet")


func test_what_cannot_be_restored_changes_nothing():
	ground()
	var robot := spawn()
	var ant := spawn("hexapod", Transform3D(Basis(), Vector3.RIGHT * 4.0))
	await frames(5)
	var before := robot.save_state()
	var huge := PackedByteArray()
	huge.resize(1 << 20)
	var cases := {
		"not a Skitter snapshot": PackedByteArray([1, 2]),
		"cut short": before.slice(0, 60),
		"at most 65536": huge,
		"other nodes or other legs": ant.save_state()
	}
	for message in cases:
		expect_error(message)
		same(robot.restore_state(cases[message]), ERR_INVALID_DATA, "the result")
	check(robot.save_state() == before, "it is unchanged")
