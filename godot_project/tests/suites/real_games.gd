extends "../support/creature_suite.gd"
# run with: godot_physics
# run with: jolt
## What whole games do to a creature: crowds, imported levels, floating origins, swapped terrain.

const Kit := preload("../support/rig_kit.gd")


func test_crawlers_with_hitboxes_heap_up_and_never_launch_each_other():
	for count in [2, 8, 20]:
		ground()
		var target: Node3D = add(Node3D.new())
		var all := range(count).map(_seeker.bind(target))
		var before := all.map(_centre)
		var worst := Vector2.ZERO
		for _tick in 900:
			await frames()
			for i in count:
				var step: Vector3 = _centre(all[i]) - before[i]
				worst = worst.max(Vector2(60.0 * step.length(), all[i].position.y))
				before[i] += step
		print("  %d: %s" % [count, worst])
		below(
			worst.x,
			0.8 + sqrt(2.0 * 9.8 * maxf(worst.y, 0.3)),
			"the fastest, against a walk and a fall"
		)
		below(worst.y, 3.0, "the top of the heap")
		if count > 2:
			above(worst.y, 0.2, "the height that they climb each other to")
		get_children().map(func(child): child.free())


func test_a_crawler_rides_another_without_slowing_it():
	ground()
	var mount := _boxed(Vector3.ZERO, Vector3(2, 0.2, 2))
	var rider := _boxed(Vector3(0, 0.35, 0), Vector3(0.35, 0.2, 0.7))
	await seconds(1.0)
	mount.drive(Vector3.FORWARD, 0.0)
	await seconds(3.0)
	below(mount.position.z, -2.8, "the mount's walk")
	below(absf(mount.position.y), 0.001, "the mount's height")
	below(
		(rider.position - mount.position).distance_to(Vector3(0, 0.3, 0)), 0.03, "the rider's seat"
	)


func test_everything_stands_on_a_fine_mesh_under_a_large_scale():
	for size in [100.0, 1.0]:
		_mesh_floor(0.0, size, 0.25 if size > 1.0 else 0.125)
		var robot := spawn("spider_bot", Transform3D(Basis(), Vector3(0.1, 0.1, 2.07)))
		var bones := Bones.new(robot)
		var tank := _tank(Vector3(-2, 0.3, -1))
		var person: Node3D = add(Kit.model(Kit.person_rows()))
		person.position = Vector3(2.03, -0.1, -2.01)
		add(FootGrounder.new(), person.get_child(0))
		var joints := Bones.new(person)
		robot.drive(Vector3.RIGHT * 0.5, 0.0)
		await seconds(2.0)
		robot.drive(Vector3.ZERO, 0.0)
		await seconds(1.5)
		below(absf(robot.position.y), 0.01, "the crawler's height")
		above(robot.position.x, 0.9, "its walk")
		below(bones.feet().map(func(foot): return absf(foot.y)).max(), 0.002, "its feet")
		below(absf(tank.position.y), 0.1, "the tank's height")
		below(absf(joints.at("LeftFoot").y - 0.08), 0.005, "the person's ankle")
		get_children().map(func(child): child.free())
		await frames(2)


func test_whichever_is_spawned_first_sees_the_other():
	for is_tank_first in [true, false]:
		ground()
		var crawler := SurfaceCrawler3D.new()
		crawler.position.y = 3.0
		if not is_tank_first:
			add(crawler)
			await frames(2)
		_tank(Vector3.ZERO)
		await frames(2)
		if is_tank_first:
			add(crawler)
		await seconds(2.0)
		below(absf(crawler.position.y - 1.5), 0.02, "the crawler's height on the hull")
		get_children().map(func(child): child.free())


func test_a_grounder_in_a_model_that_the_level_owns():
	ground().owner = self
	block(Vector3(0.02, 0, -1), Vector3(2, 0.2, 1))
	var person: Node3D = add(Kit.model(Kit.person_rows()))
	person.owner = self
	person.get_child(0).owner = self
	# Its own hitbox is still no ground.
	solid(
		box_shape(Vector3(1, 0.2, 1)),
		Transform3D(Basis(), Vector3(0, 0.3, 0)),
		AnimatableBody3D.new(),
		person
	)
	position = Vector3(0, -5, 0)
	get_children().map(func(child): child.position.y += 5.0)
	add(FootGrounder.new(), person.get_child(0))
	var bones := Bones.new(person)
	await seconds(2.0)
	below(absf(bones.at("LeftFoot").y - 0.28), 0.005, "the ankle on the step")
	below(absf(bones.at("RightFoot").y - 0.08), 0.005, "the ankle on the floor")


func test_shifting_the_origin_moves_nothing_against_the_ground():
	var level: Node3D = ground()
	var tank := _tank(Vector3.ZERO)
	var robot := spawn("spider_bot", Transform3D(Basis(), Vector3(0, 0, 9)))
	var bones := Bones.new(robot)
	await seconds(2.0)
	var steps := steps_of(robot)
	for shift in [Vector3(-1000, 0, 0), Vector3(1000, 200, 0), Vector3(0, 0, 3)]:
		var places := func():
			return ([tank.position, robot.position] + bones.feet()).map(level.to_local)
		var before: Array = places.call()
		for node in [level, tank, robot]:
			node.position += shift
		for _tick in 30:
			await frames()
			below(tank.velocity.length() + robot.get_velocity().length(), 0.5, "their speeds")
			below(farthest(before, places.call()), 0.02, "their move over the ground")
	same(steps.size(), 0, "the steps")


func test_shifting_the_origin_between_ticks_leaves_a_walker_as_it_stands():
	var level: Node3D = ground()
	var robot := spawn("spider_bot")
	var bones := Bones.new(robot)
	await seconds(2.0)
	var before := bones.feet().map(level.to_local)
	await get_tree().process_frame
	for node in [level, robot]:
		node.position += Vector3(-1000, 0, 0)
	for _frame in 10:
		await get_tree().process_frame
		below(farthest(before, bones.feet().map(level.to_local)), 0.02, "the move of its feet")


func test_feet_find_ground_that_has_been_swapped():
	for is_same_body in [true, false]:
		for rise in [0.15, 0.03, -0.03, -0.15]:
			var level := _mesh_floor(0.0)
			var robot := spawn("spider_bot", Transform3D(Basis(), Vector3(0.1, 0, 0.07)))
			var bones := Bones.new(robot)
			await seconds(1.0)
			var swapped := _mesh_floor(rise)
			if is_same_body:
				level.get_child(0).shape = swapped.get_child(0).shape
			(swapped if is_same_body else level).free()
			await seconds(2.0)
			var miss: float = bones.feet().map(func(foot): return absf(foot.y - rise)).max()
			below(miss, 0.003, "the feet after a rise of %s m" % rise)
			below(absf(robot.position.y - rise), 0.01, "the root after a rise of %s m" % rise)
			get_children().map(func(child): child.free())


func _boxed(at: Vector3, size: Vector3) -> SurfaceCrawler3D:
	var crawler := SurfaceCrawler3D.new()
	crawler.ride_height = 0.22
	crawler.position = at
	var hitbox := Transform3D(Basis(), Vector3(0, 0.2, 0))
	solid(box_shape(size), hitbox, CharacterBody3D.new(), crawler)
	return add(crawler)


func _centre(crawler: Node3D) -> Vector3:
	return crawler.position + crawler.basis.y * 0.22


func _seeker(index: int, target: Node3D) -> SurfaceCrawler3D:
	var at := Vector3(cos(index), 0, sin(index)) * (2.0 + 0.15 * index)
	var crawler := _boxed(at, Vector3(0.35, 0.2, 0.7))
	var wander: CrawlerWander = add(CrawlerWander.new(), crawler)
	wander.mode = CrawlerWander.MODE_SEEK
	wander.speed = 0.8
	wander.seed = index + 1
	wander.target = target.get_path()
	return crawler


func _tank(at: Vector3) -> TrackedVehicle3D:
	var tank: TrackedVehicle3D = solid(
		box_shape(Vector3(2.6, 1, 4)), Transform3D(Basis(), at), TrackedVehicle3D.new()
	)
	tank.get_child(0).position.y = 1.0
	return tank


## 8 m of triangles with sides of `cell` metres, under a node of scale `size`.
func _mesh_floor(height: float, size := 1.0, cell := 1.0) -> StaticBody3D:
	var faces := PackedVector3Array()
	var half := roundi(4.0 / cell)
	for x in range(-half, half):
		for z in range(-half, half):
			for corner in [[0, 0], [1, 0], [0, 1], [1, 0], [1, 1], [0, 1]]:
				faces.append(Vector3((x + corner[0]) * cell, height, (z + corner[1]) * cell) / size)
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	return solid(shape, Transform3D(Basis.from_scale(Vector3.ONE * size)))
