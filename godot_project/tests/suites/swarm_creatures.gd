extends "../support/swarm_suite.gd"
# run with: godot_physics
# run with: jolt physics_thread


func test_a_count_is_scattered_over_a_room_in_many_sizes_and_colors():
	var clearance := room(12.0)
	var ramp := Gradient.new()
	ramp.colors = [Color.RED, Color.BLUE]
	var settings := {"count": 300, "scale_min": 0.3, "scale_max": 0.6, "color_ramp": ramp}
	var swarm := swarm_of("spider_bot", settings)
	swarm.position.y = 6.0
	swarm.spawn_extents = Vector3.ONE * 6.1
	await seconds(3.0)
	var picture := Picture.new(swarm)
	same([picture.count(), swarm.get_child_count()], [300, 0], "creatures drawn, and nodes")
	var sizes := range(300).map(func(i): return picture.pose(i).basis.y.length())
	var reds := range(300).map(func(i): return picture.color(i).r)
	check(sizes.min() > 0.299 and sizes.min() < 0.32 and sizes.max() > 0.58, "the sizes")
	check(reds.min() < 0.1 and reds.max() > 0.9, "the colors")
	above(
		range(300).filter(func(i): return picture.pose(i).basis.y.y < -0.25).size(), 30, "overhead"
	)
	var box := Picture.levels(swarm)[0].multimesh.custom_aabb
	var planted := 0
	for i in 300:
		for toe in toes(picture, i):
			above(clearance.call(toe), -0.005, "a toe's clearance")
			check(box.has_point(toe), "the bounds hold it")
			planted += int(clearance.call(toe) < 0.002)
	above(planted, 600, "planted feet")


func test_ids_last_through_spawns_removals_and_changes_of_count():
	ground()
	var swarm := swarm_of(
		"spider_bot", {"count": 5, "speed": 0.0, "turn_rate": 0.0, "separation": 0.0}
	)
	var at := Transform3D(Basis(Vector3.UP, 1.0).scaled(Vector3.ONE * 2.0), Vector3(20, 0, 3))
	var id := swarm.spawn(at, Color.GREEN)
	same([swarm.count, swarm.get_ids().size()], [6, 6], "the count")
	var doomed := swarm.get_ids()[2]
	check(swarm.remove(doomed) and not swarm.remove(doomed), "it is removed once")
	check(not swarm.has_creature(doomed) and swarm.has_creature(id), "who is left")
	swarm.count = 900
	await frames(5)
	same(Picture.new(swarm).count(), 900, "drawn after growing")
	swarm.count = 3
	swarm.set_creature_color(id, Color.ORANGE)
	await frames(2)
	var index := swarm.get_ids().find(id)
	check(swarm.get_creature_transform(id).is_equal_approx(at), "its transform")
	check(swarm.get_transforms()[index].is_equal_approx(at), "the same in bulk")
	check(swarm.get_positions()[index].is_equal_approx(at.origin), "its position")
	var picture := Picture.new(swarm)
	same([picture.count(), picture.color(index)], [3, Color.ORANGE], "drawn after shrinking")
	same(swarm.get_creature_color(id), Color.ORANGE, "its color")
	swarm.creature = load("res://demos/creatures/hexapod.tscn")
	await frames(2)
	check(Picture.new(swarm).count() == 3 and not swarm.has_creature(id), "a new creature")
	swarm.count = 0
	await frames(2)
	same(Picture.new(swarm).count(), 0, "drawn at the end")


func test_they_seek_and_flee_and_keep_apart():
	ground()
	var lure: Node3D = add(Marker3D.new())
	lure.position = Vector3(12, 0, 0)
	var swarm := swarm_of("spider_bot", {"count": 30, "speed": 3.0})
	swarm.target = swarm.get_path_to(lure)
	swarm.mode = CrawlerSwarm3D.MODE_SEEK
	await seconds(10.0)
	var places := Array(swarm.get_positions())
	below(places.map(lure.position.distance_to).max(), 7.0, "the farthest seeker")
	for place in places:
		same(places.filter(func(other): return other.distance_to(place) < 0.9).size(), 1, "apart")
	swarm.mode = CrawlerSwarm3D.MODE_FLEE
	swarm.flee_distance = 50.0
	await seconds(8.0)
	above(Array(swarm.get_positions()).map(lure.position.distance_to).min(), 12.0, "the nearest")


func test_one_is_driven_thrown_and_released():
	ground()
	var swarm := swarm_of("spider_bot", {"speed": 0.0})
	var id := swarm.spawn(Transform3D(Basis.from_scale(Vector3.ONE * 0.5)))
	swarm.drive(id, Vector3.FORWARD * 2.0, 0.0)
	await seconds(2.0)
	below(absf(swarm.get_creature_transform(id).origin.z + 3.77), 0.1, "its walk")
	swarm.release(id)
	swarm.jump(id, Vector3.UP * 4.9)
	await seconds(0.5)
	below(absf(swarm.get_creature_transform(id).origin.y - 1.225), 0.05, "the top of its jump")
	await seconds(1.5)
	var rest := swarm.get_creature_transform(id).origin
	await seconds(0.5)
	check(absf(rest.y) < 0.01 and rest == swarm.get_creature_transform(id).origin, "it stands")


func test_rays_and_spheres_find_the_bodies_that_are_drawn():
	ground()
	block(Vector3(5, 0, -5), Vector3(6, 3, 5))
	var swarm := swarm_of("spider_bot", {"speed": 0.0})
	var ids := [0.0, 3.0, 9.0].map(
		func(x): return swarm.spawn(Transform3D(Basis(), Vector3(x, 0, 0)))
	)
	await frames(5)
	var hit := swarm.intersect_ray(Vector3(-5, 0.5, 0), Vector3(20, 0.5, 0))
	check(hit.id == ids[0] and hit.normal.dot(Vector3.LEFT) > 0.99, "the first one")
	below(absf(hit.position.x + 0.2), 0.02, "at the side of its hull")
	same(swarm.intersect_ray(Vector3(4, 0.5, 0), Vector3(20, 0.5, 0)), {}, "behind a wall")
	same(swarm.intersect_ray(Vector3(3, 5, 0.7), Vector3(3, 0, 0.7)), {}, "a miss")
	same(swarm.intersect_ray(Vector3(3, 5, 0.7), Vector3(3, 0, 0.7), 0.5).id, ids[1], "a margin")
	same(Array(swarm.intersect_sphere(Vector3(6, 0.5, 0), 2.9)), ids.slice(1), "a blast")


func test_threads_and_manual_steps_give_the_same_walk():
	room(20.0)
	var swarms := [1, 3].map(
		func(threads): return swarm_of("hexapod", {"count": 400, "thread_count": threads})
	)
	swarms[1].update_mode = CrawlerSwarm3D.UPDATE_MODE_MANUAL
	for _tick in 60:
		await get_tree().physics_frame
		swarms[1].advance(1.0 / 60.0)
	await frames()
	check(swarms[0].get_transforms() == swarms[1].get_transforms(), "the same bits")
	var before: Array = swarms[1].get_transforms()
	await frames(3)
	check(before == swarms[1].get_transforms() and before != swarms[0].get_transforms(), "it waits")


func test_all_swarms_share_one_pool_of_threads():
	if OS.get_name() != "Linux":
		skip("it lists threads in /proc")
		return
	var count := func():
		var tasks := Array(DirAccess.get_directories_at("/proc/self/task"))
		var files := tasks.map(
			func(task): return FileAccess.open("/proc/self/task/%s/comm" % task, 1)
		)
		return files.filter(func(file): return file and "skitter" in file.get_line()).size()
	ground()
	var swarms := range(2).map(
		func(_i): return swarm_of("hexapod", {"count": 5, "thread_count": 3})
	)
	await frames(2)
	OS.delay_msec(200)
	var pool: int = count.call()
	check(
		pool in range(1, OS.get_processor_count() + 1), "%d is at most a thread a processor" % pool
	)
	swarms.map(remove_child)
	OS.delay_msec(50)
	same(count.call(), pool, "threads, kept for the next swarm")
	for swarm in swarms:
		swarm.thread_count = 7
		add(swarm)
	await frames(2)
	OS.delay_msec(50)
	same(count.call(), pool, "threads, once another number is asked for")
	same(Picture.new(swarms[0]).count(), 5, "drawn on its return")


func test_creatures_can_start_only_on_faces_that_are_turned_toward_the_swarm():
	ground()
	for is_facing in [false, true]:
		var swarm := swarm_of("spider_bot", {"count": 200, "spawn_facing_only": is_facing})
		await frames(2)
		var under := swarm.get_transforms().filter(func(it): return it.origin.y < -0.5).size()
		same(swarm.get_transforms().size(), 200, "the creatures")
		check(under == 0 if is_facing else under > 60, "%d are under the floor" % under)
		swarm.free()
