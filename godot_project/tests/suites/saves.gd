extends "../support/path_suite.gd"
## Whatever is saved is restored, and goes on as it did. So does what is promoted and demoted.
# run with: godot_physics
# run with: jolt

const TANK := "res://demos/tank/tank.tscn"


func test_a_swarm_replays_with_its_dead_its_lifts_its_map_and_its_next_id():
	two_rooms()
	var lift = block(Vector3(1, 0, 2), Vector3(3, 0.2, 4), AnimatableBody3D.new())
	lift.sync_to_physics = false
	var prey := marker(Vector3(0, 0, -5))
	var settings := {"count": 60, "scale_min": 0.3, "scale_max": 0.5, "speed": 3.0}
	settings.merge({"mode": CrawlerSwarm3D.MODE_SEEK, "target": prey.get_path()})
	settings.merge({"position": Vector3(0, 2, 4), "spawn_extents": Vector3(3.9, 2.1, 3.5)})
	var swarm := swarm_of("spider_bot", settings)
	swarm.surface_map = map_of().get_path()
	swarm.update_mode = CrawlerSwarm3D.UPDATE_MODE_MANUAL
	var play := func(first: int, last: int):
		for tick in range(first, last):
			prey.position.x = 3.0 * sin(tick * 0.03)
			lift.position.y = 0.1 + tick * 0.005
			swarm.advance(1.0 / 60.0)
			if tick % 20 == 7:
				swarm.kill(swarm.get_ids()[tick % 11], 0.7)
				swarm.count += 1
	await get_tree().physics_frame
	play.call(0, 93)
	var state := swarm.save_state()
	play.call(93, 240)
	var end := swarm.save_state()
	prey.position.x = 3.0 * sin(92 * 0.03)
	lift.position.y = 0.1 + 92 * 0.005
	same(swarm.restore_state(state), OK, "the result")
	check(swarm.save_state() == state, "a restored swarm saves the same bytes")
	play.call(93, 240)
	check(swarm.save_state() == end, "the replay ends in the same bytes")


func test_what_was_saved_returns_to_a_level_that_has_been_shifted():
	var level: Node3D = add(Node3D.new())
	block(Vector3(-20, -1, -20), Vector3(20, 0, 20)).reparent(level)
	block(Vector3(-20, 0, -20), Vector3(-19, 5, 20)).reparent(level)
	var tank: TrackedVehicle3D = add(load(TANK).instantiate(), level)
	var actors := [tank]
	for x in [6, 9, 12]:
		actors.append(add(build("spider_bot", standing(Vector3(x, 0, 0))), level))
	SkitterRigger.rig_whole_body(actors[3])
	await seconds(0.3)
	part(actors[3], "SkitterRagdoll").go_limp()
	await seconds(2.0)
	actors[2].jump(Vector3.UP * 5.0)
	tank.velocity += Vector3.UP * 5.0
	await seconds(0.3)
	var corpse := Bones.new(actors[3])
	await frames()
	var places := actors.map(func(actor): return actor.position)
	var lying := corpse.at(0)
	var states := actors.map(func(actor): return actor.save_state())
	await seconds(2.0)
	level.position.x += 256.0
	await seconds(0.2)
	for index in actors.size():
		same(actors[index].restore_state(states[index]), OK, "the result")
		below(actors[index].position.distance_to(places[index]), 0.01, "its gap at once")
	await seconds(2.0)
	for index in actors.size():
		below(actors[index].position.distance_to(places[index] * Vector3(1, 0, 1)), 0.3, "its gap")
	below(level.to_local(corpse.at(0)).distance_to(lying), 0.2, "the corpse's gap")


func test_a_removed_leg_is_saved_and_comes_back_with_an_earlier_save():
	ground()
	var spider := spawn("octopod")
	var solver: SpiderLegIK3D = part(spider, "SpiderLegIK3D")
	await seconds(0.3)
	var whole := spider.save_state()
	var bone: String = solver.get("legs/2/root_bone")
	solver.remove_leg(2)
	await seconds(0.3)
	var maimed := spider.save_state()
	same(spider.restore_state(whole), OK, "the result")
	await seconds(0.3)
	same(solver.get("legs/2/root_bone"), bone, "the leg that has come back")
	same(part(spider, "SkitterReaction").get_speed_factor(), 1.0, "its speed")
	same(spider.restore_state(maimed), OK, "the result")
	await seconds(0.3)
	same(solver.leg_count, 7, "its legs")
	below(part(spider, "SkitterReaction").get_speed_factor(), 0.9, "its speed without the leg")


func test_a_swarm_with_no_ground_saves_after_hours_of_falling():
	expect_error("there is no static collision")
	var swarm := swarm_of()
	swarm.spawn(Transform3D())
	for _save in 40:
		for _step in 10:
			swarm.advance(10.0)
		same(swarm.restore_state(swarm.save_state()), OK, "the result")
	same(swarm.count, 0, "those that are left")


func test_a_walker_and_a_tank_save_after_hours_of_falling():
	block(Vector3(50, 0, 50), Vector3(51, 1, 51))
	var tank: TrackedVehicle3D = add(load(TANK).instantiate())
	var walker := spawn()
	await seconds(0.2)
	await get_tree().physics_frame
	for actor in [tank, walker]:
		for _save in 20:
			for _step in 10:
				actor.advance(10.0)
			same(actor.restore_state(actor.save_state()), OK, "the result")
		below(actor.position.y, -1e6, "the depth of " + actor.get_class())


func test_a_wanderer_replays_its_path():
	two_rooms()
	var spider := spawn("spider_bot", standing(Vector3(3, 0, 6)))
	var prey := marker(Vector3(-3, 0, -6))
	send(spider, map_of(), prey)
	await seconds(1.3)
	var state := spider.save_state()
	await seconds(3.0)
	var end := spider.position
	same(spider.restore_state(state), OK, "the result")
	await seconds(3.0)
	below(spider.position.distance_to(end), 0.0001, "the drift")


func test_wounds_are_saved_and_another_build_is_refused():
	ground()
	var spiders := [spawn("octopod"), spawn("octopod")]
	spiders.map(SkitterRigger.rig_whole_body)
	await frames(3)
	var sound: PackedByteArray = spiders[1].save_state()
	var legs = part(spiders[0], "SpiderLegIK3D")
	part(spiders[0], "SkitterReaction").sever(legs.get("legs/0/root_bone"))
	part(spiders[0], "SkitterReaction").hurt_leg(legs.get("legs/1/root_bone"), 0.8)
	var pace := func(spider): return part(spider, "SkitterReaction").get_speed_factor()
	same(spiders[1].restore_state(spiders[0].save_state()), OK, "the result")
	below(pace.call(spiders[1]), 0.9, "its pace")
	same(pace.call(spiders[1]), pace.call(spiders[0]), "that against the first one's")
	spiders[1].restore_state(sound)
	same(pace.call(spiders[1]), 1.0, "its pace from before")
	var horse := SkitterRigger.rig_walker(add(load("res://demos/models/horse.glb").instantiate()))
	var robot := spawn()
	await frames(3)
	expect_error("other nodes or other legs")
	same(robot.restore_state(horse.save_state()), ERR_INVALID_DATA, "a horse's on a robot")
	expect_error("`demote` did nothing")
	same(swarm_of().demote(horse), -1, "its id among robots")


func test_a_tank_replays_with_its_turret():
	ground()
	var target := marker(Vector3(-30, 9, 20))
	var tanks := range(2).map(func(_index): return load(TANK).instantiate())
	var ends := []
	var state: PackedByteArray
	for tank in tanks:
		var aim: TurretAim3D = part(add(tank), "TurretAim3D")
		aim.target = target.get_path()
		tank.throttle = 1.0
		if state:
			same(tank.restore_state(state), OK, "the result")
		else:
			await seconds(1.0)
			state = tank.save_state()
		await seconds(1.0)
		ends.append([tank.position, aim.get_angles()])
		tank.free()
	same(ends[1], ends[0], "where it ends")


func test_a_promoted_creature_keeps_its_tint_and_its_size():
	ground()
	var swarm := swarm_of()
	var id := swarm.spawn(Transform3D().scaled(Vector3.ONE * 0.4), Color.RED)
	for _round in 30:
		await frames(2)
		var node := swarm.promote(id)
		var material = part(node, "MeshInstance3D").get_active_material(0)
		same(material.albedo_color.g, 0.0, "the green in its paint")
		await frames(2)
		id = swarm.demote(node)
	same(swarm.get_creature_color(id), Color.RED, "its colour")
	below(absf(swarm.get_creature_transform(id).basis.y.length() - 0.4), 1e-5, "its growth")


func test_the_dead_stay_dead_and_nobody_is_doubled():
	ground()
	var swarm := swarm_of()
	var ids := range(3).map(func(x): return swarm.spawn(standing(Vector3.RIGHT * 4.0 * x)))
	await frames(5)
	swarm.kill(ids[0])
	same(swarm.is_alive(ids[0]), false, "the killed one's life")
	same(swarm.promote(ids[0]), null, "its node")
	var corpse := swarm.promote(ids[1])
	SkitterRigger.rig_whole_body(corpse)
	part(corpse, "SkitterRagdoll").go_limp()
	var node := swarm.promote(ids[2])
	await frames(5)
	expect_error("the node is limp or wounded")
	same(swarm.demote(corpse), -1, "a corpse's id")
	expect_error("has been demoted or freed already")
	same([swarm.demote(node) >= 0, swarm.demote(node) >= 0], [true, false], "two demotions")


func test_a_creature_is_promoted_while_its_level_gets_ready():
	ground()
	var level := Node3D.new()
	var swarm := swarm_of("spider_bot", {"collision_root": get_path()})
	swarm.reparent(level, false)
	var made := []
	var promote := func(): made.append(swarm.promote(swarm.spawn(standing(Vector3.RIGHT * 5.0))))
	add(Node.new(), level).ready.connect(promote)
	add(level)
	await frames(3)
	below(made[0].global_position.distance_to(Vector3.RIGHT * 5.0), 0.1, "its miss")
