extends "../support/path_suite.gd"
# run with: godot_physics
# run with: jolt

const SMALL := {"scale_min": 0.4, "scale_max": 0.5, "speed": 5.0, "turn_rate": 5.0}


func test_they_squeeze_through_the_door_to_the_nearest_target():
	two_rooms(1.0, 1.5)
	var targets := [marker(Vector3(-2, 0, -6)), marker(Vector3(3, 4, -6))]
	var swarm := _hunters(targets, 150)
	var arrived := {}
	var note := func(ids):
		for id in ids:
			var at := swarm.get_creature_transform(id).origin
			arrived[id] = int(
				at.distance_to(targets[1].position) < at.distance_to(targets[0].position)
			)
			below(at.distance_to(targets[arrived[id]].position), 1.3, "how far one arrives from it")
			swarm.remove(id)
	swarm.creatures_arrived.connect(note)
	await seconds(50.0, func(): return swarm.count == 0)
	same(arrived.size(), 150, "those that arrive")
	targets[0].position = Vector3(-3, 0, 6)
	var near := [swarm.spawn(_small(Vector3(0, 0, 5))), swarm.spawn(_small(Vector3(2, 0, -5)))]
	await seconds(8.0)
	same(near.map(func(id): return arrived.get(id)), [0, 1], "the targets that two more choose")


func test_they_ride_a_lift_and_climb_a_door_that_has_shut():
	ground()
	var lift: AnimatableBody3D = block(
		Vector3(-2, 0, -2), Vector3(2, 0.5, 2), AnimatableBody3D.new()
	)
	var door: AnimatableBody3D = block(
		Vector3(8, 9, -3), Vector3(12, 15, -2), AnimatableBody3D.new()
	)
	var swarm := swarm_of("spider_bot", {"see_moving_bodies": true})
	var rider := swarm.spawn(standing(Vector3(0, 0.5, 0)))
	var climber := swarm.spawn(standing(Vector3(10, 0, 1)))
	swarm.drive(rider, Vector3.ZERO, 0.0)
	swarm.drive(climber, Vector3.FORWARD * 1.5, 0.0)
	await seconds(0.5)
	var before: Array = toes(Picture.new(swarm)).map(lift.to_local)
	var move := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).set_parallel()
	move.tween_property(
		lift, "transform", Transform3D(Basis(Vector3.UP, 1.0), Vector3(-3, 4, 0)), 2.0
	)
	move.tween_property(door, "position:y", 3.0, 0.5)
	await seconds(3.0)
	below(farthest(before, toes(Picture.new(swarm)).map(lift.to_local)), 0.01, "the toes' slide")
	above(swarm.get_creature_transform(climber).origin.y, 1.0, "the climber's height")
	lift.free()
	await seconds(2.0)
	below(absf(swarm.get_creature_transform(rider).origin.y), 0.01, "its height with the lift gone")


func test_landings_and_falls_are_signalled_in_batches():
	block(Vector3(-5, -1, -5), Vector3(5, 0, 5))
	var swarm := swarm_of("spider_bot", {"speed": 0.0})
	var spawn_at := func(x, z): return swarm.spawn(standing(Vector3(x, 3, z)))
	var ids := [
		spawn_at.call(0, 0), spawn_at.call(3, 0), spawn_at.call(20, 0), spawn_at.call(20, 5)
	]
	var news := []
	swarm.creatures_landed.connect(func(batch): news.append(["landed", Array(batch)]))
	swarm.creatures_fell.connect(func(batch): news.append(["fell", Array(batch)]))
	await seconds(4.0)
	same(news, [["landed", ids.slice(0, 2)], ["fell", ids.slice(2)]], "the news")


func test_a_dead_one_drops_curls_and_goes():
	room(4.0)
	var swarm := swarm_of("spider_bot", {"speed": 0.0})
	var id := swarm.spawn(standing(Vector3(0, 4, 0), Vector3.DOWN))
	await seconds(0.5)
	var span: float = toes(Picture.new(swarm))[0].distance_to(toes(Picture.new(swarm))[3])
	check(swarm.kill(id, 3.0) and not swarm.kill(id), "it dies once")
	same(swarm.intersect_sphere(Vector3.ZERO, 9.0).size(), 0, "what queries find")
	await seconds(2.5)
	var picture := Picture.new(swarm)
	below(picture.pose(0).basis.y.y, -0.9, "it is on its back")
	below(toes(picture)[0].distance_to(toes(picture)[3]), 0.6 * span, "the span of its legs")
	below(swarm.get_creature_transform(id).origin.y, 0.01, "its height")
	await seconds(1.0)
	same(swarm.count, 0, "the count")


func test_saved_state_replays():
	room(8.0)
	var swarm := swarm_of(
		"octopod", {"count": 40, "position": Vector3.UP * 4, "scale_min": 0.5, "separation": 0.0}
	)
	await seconds(1.0)
	var state := swarm.save_state()
	await seconds(1.0)
	var later := [swarm.get_ids(), swarm.get_positions()]
	swarm.count = 3
	same(swarm.restore_state(state), OK, "the result")
	await seconds(1.0)
	same(swarm.get_ids(), later[0], "the ids")
	below(farthest(swarm.get_positions(), later[1]), 0.001, "the replay's difference")
	state[40] ^= 1
	expect_error("damaged")
	same(swarm.restore_state(state), ERR_INVALID_DATA, "the result for damaged data")
	same(swarm.count, 40, "the count after that")


func test_one_becomes_a_node_and_goes_back_in_mid_step():
	room(8.0)
	var swarm := swarm_of("spider_bot", {"interpolate": false})
	var ids := [0, 1].map(func(_index): return swarm.spawn(_small(Vector3(0, 0, -2))))
	swarm.separation = 0.0
	ids.map(func(id): swarm.drive(id, Vector3.FORWARD, 0.0))
	await seconds(1.6)
	var node := swarm.promote(ids[1])
	var bones := Bones.new(node)
	for _frame in 20:
		await frames()
		var twin := toes(Picture.new(swarm))
		for foot in bones.feet():
			below(twin.map(foot.distance_to).min(), 0.01, "a node's foot from its twin's")
	swarm.drive(swarm.demote(node), Vector3.FORWARD, 0.0)
	for _frame in 20:
		await frames()
		var picture := Picture.new(swarm)
		below(farthest(toes(picture, 0), toes(picture, 1)), 0.01, "the feet when it is back")
	check(not is_instance_valid(node), "the node has gone")


func test_the_index_finds_the_same_and_regions_are_culled():
	ground()
	var swarm := swarm_of("spider_bot", {"count": 2000, "spawn_extents": Vector3(50, 0.5, 50)})
	var camera: Camera3D = add(Camera3D.new())
	camera.position.y = 2.0
	await frames(3)
	var first := Array(swarm.intersect_sphere(Vector3(9, 0, 9), 12.0))
	var from := Vector3(-50, 0.4, 3)
	var hit := swarm.intersect_ray(from, -from, 0.2)
	for _again in 9:
		var again := Array(swarm.intersect_sphere(Vector3(9, 0, 9), 12.0))
		check(first.size() == again.size() and first.all(again.has), "the same are in a sphere")
		same(swarm.intersect_ray(from, -from, 0.2), hit, "the hit")
	swarm.cull_regions = true
	await frames(2)
	var picture := Picture.new(swarm)
	var drawn := range(picture.count()).map(func(index): return picture.pose(index).origin)
	var seen := Array(swarm.get_positions()).filter(camera.is_position_in_frustum).size()
	below(drawn.size(), 1100, "those that are drawn")
	above(drawn.filter(camera.is_position_in_frustum).size(), 0.98 * seen, "those in view")


func test_they_walk_on_a_height_map_of_4097_squared():
	var image := Image.create_empty(2, 2, false, Image.FORMAT_RF)
	image.set_pixel(1, 0, Color.WHITE)
	image.set_pixel(1, 1, Color.WHITE)
	image.resize(4097, 4097, Image.INTERPOLATE_NEAREST)
	var shape := HeightMapShape3D.new()
	shape.update_map_data_from_image(image, 0.0, 2.0)
	# Only the swarm is to read it.
	process_mode = Node.PROCESS_MODE_DISABLED
	solid(shape)
	var swarm := swarm_of("spider_bot", {"count": 50, "position": Vector3(1900, 2, 1900)})
	swarm.process_mode = Node.PROCESS_MODE_ALWAYS
	await seconds(2.0)
	same(swarm.count, 50, "the count")
	for at in swarm.get_positions():
		below(absf(at.y - 2.0), 0.01, "the height")
	get_children().map(func(child): child.free())
	process_mode = Node.PROCESS_MODE_INHERIT


func _small(at: Vector3) -> Transform3D:
	return standing(at).scaled_local(Vector3.ONE * 0.5)


func _hunters(targets: Array, count: int) -> CrawlerSwarm3D:
	var properties := {
		"surface_map": map_of({"agent_radius": 0.25}).get_path(),
		"mode": CrawlerSwarm3D.MODE_SEEK,
		"target": targets[0].get_path(),
		"more_targets": [targets[1].get_path()],
		"position": Vector3(0, 2, 4.2),
		"spawn_extents": Vector3(4.1, 2.1, 3.9),
		"count": count,
	}
	return swarm_of("octopod", properties.merged(SMALL))
