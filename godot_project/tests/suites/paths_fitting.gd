extends "../support/path_suite.gd"
## A map with default settings fits whoever uses it, and bakes whenever it is asked.
# run with: godot_physics
# run with: jolt


func test_a_small_creature_finds_a_gap_that_a_large_one_is_kept_from():
	two_rooms(0.6, 0.6)
	var large := spawn("spider_bot", standing(Vector3(2, 0, 5)))
	var map := map_of()
	var small := spawn("spider_bot", standing(Vector3(-2, 0, 3)).scaled_local(Vector3.ONE * 0.25))
	var prey := marker(Vector3(-2, 0, -2))
	var news := [small, large].map(func(it): return send(it, map, prey).get_meta("news"))
	await seconds(25.0)
	same(news, [["arrived"], ["path_failed"]], "their news")


func test_a_level_on_another_layer_is_mapped_and_walked():
	two_rooms()
	for body in get_children():
		body.collision_layer = 4
	var spider := build("spider_bot", standing(Vector3(3, 0, 5)))
	spider.collision_mask = 4
	var map := _bake_with(spider)
	var news: Array = send(spider, map, marker(Vector3(3, 0, -5))).get_meta("news")
	await seconds(12.0)
	same(news, ["arrived"], "its news")
	below(absf(Bones.new(spider).feet().map(func(foot): return foot.y).min()), 0.05, "its feet")


func test_a_horse_goes_round_a_wall_and_over_a_kerb_and_a_ramp():
	for height in [0.2, 1.6, 4.0]:
		block(Vector3(-25, -1, -25), Vector3(25, 0, 12))
		block(Vector3(-9, 0, -7), Vector3(9, height, -6))
		var horse := _horse()
		var news: Array = send(horse, map_of(), marker(Vector3(0, 0, -13))).get_meta("news")
		var widest := [0.0]
		var watch := func():
			widest[0] = maxf(widest[0], absf(horse.position.x))
			return not news.is_empty()
		await seconds(40.0, watch)
		same(news, ["arrived"], "its news at %s m" % height)
		same(widest[0] > 9.0, height > 1.0, "whether it goes round %s m" % height)
		get_children().map(func(child): child.free())


func test_a_horse_takes_a_ramp_or_stairs_onto_a_terrace():
	for steps in [0, 16]:
		block(Vector3(-25, -1, -25), Vector3(25, 0, 12))
		block(Vector3(-25, 0, -25), Vector3(25, 3, -8))
		if steps == 0:
			var tilt := Basis(Vector3.RIGHT, atan2(3.0, 7.0))
			var middle := Vector3(12, 1.5, -4.5) - tilt.y * 0.5
			solid(box_shape(Vector3(6, 1, Vector2(3, 7).length())), Transform3D(tilt, middle))
		for step in steps:
			block(Vector3(9, 0, -8), Vector3(15, 3.0 * (steps - step) / steps, -7.6 + 0.4 * step))
		var horse := _horse()
		var news: Array = send(horse, map_of(), marker(Vector3(0, 3, -14))).get_meta("news")
		await seconds(40.0, func(): return not news.is_empty())
		same(news, ["arrived"], "its news with %d steps" % steps)
		get_children().map(func(child): child.free())


func test_a_spider_goes_round_what_it_may_not_climb():
	block(Vector3(-15, -1, -15), Vector3(15, 0, 15))
	block(Vector3(-7, 0, -3.5), Vector3(7, 1, -3)).collision_layer = 2
	var spider := build()
	spider.collision_mask = 3
	spider.climb_mask = 1
	var map := _bake_with(spider)
	var news: Array = send(spider, map, marker(Vector3(0, 0, -7))).get_meta("news")
	await seconds(20.0, func(): below(spider.position.y, 0.1, "its height"))
	same(news, ["arrived"], "its news")


func test_an_endless_floor_is_crossed_from_far_away_to_far_away():
	solid(WorldBoundaryShape3D.new())
	block(Vector3(-4, 0, -1), Vector3(4, 2, 1))
	var spider := spawn("spider_bot", standing(Vector3(0, 0, 30)))
	spider.max_slope = 0.8
	var map := map_of()
	var prey := marker(Vector3(0, 0, -30))
	var news: Array = send(spider, map, prey).get_meta("news")
	await seconds(60.0, func(): return not news.is_empty())
	same(news, ["arrived"], "its news")
	below(spider.position.distance_to(prey.position), 1.0, "its miss")
	var far := map.query_path(Vector3(100, 0, 0), Vector3(100, 0, 50))
	below(absf(far.length - 50.0), 0.01, "the detour of a way that is all off the map")


func test_bake_finished_comes_while_paused_outside_the_tree_and_after_a_failure():
	var level := Node3D.new()
	solid(box_shape(Vector3(10, 1, 10)), standing(Vector3.DOWN * 3.5), null, level)
	var map: SkitterSurfaceMap3D = add(SkitterSurfaceMap3D.new(), level)
	map.bake(true)
	check(await _finishes(map), "it comes outside the tree")
	add(level)
	below(absf(map.find_nearest(Vector3.ZERO).position.y + 3.0), 0.001, "the floor's error")
	get_tree().paused = true
	map.bake(true)
	check(await _finishes(map), "it comes in a pause")
	get_tree().paused = false
	expect_error("bake_region")
	map.bake_region(AABB(Vector3.INF, Vector3.ONE))
	check(await _finishes(map), "it comes for a box that is not finite")
	level.remove_child(map)
	expect_error("the node has no parent")
	map.bake()
	check(await _finishes(map), "it comes with no level")
	map.free()


func test_an_oversized_cell_gets_a_message():
	block(Vector3(-5, -1, -5), Vector3(5, 0, 5))
	expect_error("`cell_size` is 3 m")
	check(map_of({"cell_size": 3.0}).data != null, "it bakes all the same")


func _bake_with(creature: Node) -> SkitterSurfaceMap3D:
	add(creature)
	return map_of()


func _horse() -> SurfaceCrawler3D:
	var horse := SkitterRigger.rig_walker(add(load("res://demos/models/horse.glb").instantiate()))
	horse.transform = Transform3D()
	return horse


func _finishes(map: SkitterSurfaceMap3D) -> bool:
	var heard := []
	map.bake_finished.connect(func(): heard.append(true), CONNECT_ONE_SHOT)
	for _frame in 5000:
		await get_tree().process_frame
		if heard:
			return true
		OS.delay_msec(2)
	return false
