extends "../support/path_suite.gd"
## Work that is spread over frames, or left out, to spare the main thread ends as it would have.
# run with: godot_physics
# run with: jolt

const Rooms := preload("../../bench/rooms.gd")
const TANK := preload("res://demos/tank/linked_tank.tscn")


func test_a_large_swarm_starts_in_the_background_as_it_would_at_once():
	ground()
	var runs := []
	for is_asked in [true, false]:
		await frames()
		var swarm := swarm_of("spider_bot", {"count": 3000, "spawn_extents": Vector3(50, 3, 50)})
		swarm.color_ramp = Gradient.new()
		if is_asked:
			same(swarm.get_positions().size(), 3000, "the creatures, at once")
		else:
			await frames(2)
			same(Picture.levels(swarm).size(), 0, "what is drawn meanwhile")
			same(swarm.count, 3000, "its count meanwhile")
			await frames()
		await frames(10)
		runs.append([swarm.get_positions(), swarm.get_ids(), Picture.new(swarm).color(7)])
		swarm.free()
	check(runs[0] == runs[1], "they are the same")


func test_a_swarm_can_be_changed_while_it_starts():
	ground()
	var changes := {
		5: func(swarm): swarm.count = 5,
		3500: func(swarm): swarm.count = 3500,
		3001: func(swarm): swarm.spawn(Transform3D()),
		3000: func(swarm): swarm.creature = load("res://demos/creatures/hexapod.tscn"),
		0: func(swarm): swarm.count = 0,
	}
	for count in changes:
		var swarm := swarm_of("spider_bot", {"count": 3000, "spawn_extents": Vector3(50, 3, 50)})
		await frames(2)
		changes[count].call(swarm)
		await frames(8)
		same(swarm.get_positions().size(), count, "the creatures")
		swarm.free()
	swarm_of("spider_bot", {"count": 9000})
	await frames(2)


func test_every_one_of_many_hunters_crosses_a_large_level():
	add(Rooms.new(11, true))
	var map := map_of()
	var prey := marker(Vector3(86, 0, 82))
	var wanders := []
	for i in 22:
		var at := Vector3(2.0 + 8.0 * (i % 2), 0, 2.0 + 8.0 * (i / 2 % 4))
		var hunter := build("spider_bot", Transform3D(Basis(), at))
		hunter.get_node("LegGaitController").update_mode = LegGaitController.UPDATE_MODE_MANUAL
		wanders.append(send(hunter, map, prey))
		wanders[-1].speed = 4.0
		add(hunter).set_meta("start", at)
	await seconds(3.0)
	for wander in wanders:
		var hunter: Node3D = wander.get_parent()
		above(hunter.position.distance_to(hunter.get_meta("start")), 1.0, "how far one has set out")
	await seconds(70.0, func(): return wanders.all(func(it): return it.get_meta("news")))
	for wander in wanders:
		same(wander.get_meta("news"), ["arrived"], "the news")


func test_a_long_flight_is_planned_in_parts_and_ends():
	ground()
	var map := map_of()
	var runner := build("spider_bot", Transform3D(Basis(), Vector3(-38, 0, -38)))
	var threat := marker(Vector3(-40, 0, -40))
	var wander := send(runner, map, threat)
	wander.mode = CrawlerWander.MODE_FLEE
	wander.flee_distance = 70.0
	wander.speed = 5.0
	add(runner)
	await seconds(40.0, func(): return not wander.get_meta("news").is_empty())
	same(wander.get_meta("news"), ["arrived"], "the news")
	below(
		absf(runner.position.distance_to(threat.position) - 84.0), 3.0, "the error of its distance"
	)


func test_an_army_of_tanks_soon_has_all_its_tracks():
	ground()
	var tanks := range(40).map(func(_index): return TANK.instantiate())
	for i in tanks.size():
		tanks[i].position = Vector3(i % 8 - 4, 0, i / 8 - 2) * 12.0
		add(tanks[i])
	await frames(20)
	for track in find_children("*", "TrackAnimator3D", true, false):
		var links: MultiMeshInstance3D = track.get_link_instance()
		check(links and links.multimesh.instance_count > 10, "a track has its links")


func test_a_paused_creature_stops_and_goes_on():
	ground()
	var robots := [spawn(), spawn()]
	robots[1].process_mode = Node.PROCESS_MODE_ALWAYS
	for robot in robots:
		robot.drive(Vector3.FORWARD, 0.0)
	await seconds(1.0)
	get_tree().paused = true
	var place: Vector3 = robots[0].position
	await frames(30)
	same(robots[0].position, place, "its place in a pause")
	above(robots[1].position.distance_to(place), 0.4, "how far the other has gone")
	robots[0].process_mode = Node.PROCESS_MODE_ALWAYS
	await frames(30)
	above(robots[0].position.distance_to(place), 0.4, "how far it goes once it ignores the pause")
	robots[0].process_mode = Node.PROCESS_MODE_INHERIT
	place = robots[0].position
	await frames(5)
	same(robots[0].position, place, "its place once it heeds it again")
	get_tree().paused = false
	await frames(30)
	above(robots[0].position.distance_to(place), 0.4, "how far it goes after the pause")


func test_idle_bodies_are_left_out_of_physics_until_they_are_used():
	var soldier: Node3D = add(load("res://demos/models/soldier.glb").instantiate())
	var ragdoll: SkitterRagdoll = add(SkitterRagdoll.new(), part(soldier, "Skeleton3D"))
	ragdoll.build()
	await frames(2)
	var body: PhysicalBone3D = part(soldier, "PhysicalBone3D")
	var gap := func():
		var held = PhysicsServer3D.body_get_state(
			body.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM
		)
		return held.origin.distance_to(body.global_position)
	soldier.position.x = 30.0
	await frames(2)
	above(gap.call(), 29.0, "how far physics has it from its node")
	body.get_parent().active = true
	await frames(3)
	below(gap.call(), 0.01, "the same once the game uses the bodies")
