extends "../support/humanoid_suite.gd"
## Each feature does the same at 30, 60 and 144 ticks and frames a second. The engine's time scale
## stretches both.

## Seconds. It is a whole number of frames at every rate.
const BEAT := 1.0 / 6.0

const ROBOT := preload("res://demos/creatures/spider_bot.tscn")


func test_a_sprawling_walker_that_sets_off_turns_and_is_pushed():
	ground()
	await _compare(0.04, _walk.bind(_spider, 1.5))


func test_a_horse_and_a_person():
	ground()
	await _compare(0.08, _walk.bind(_rigged.bind("horse"), 3.5))
	await _compare(0.06, _walk.bind(_rigged.bind("soldier"), 1.4))


func test_a_snake():
	ground()
	await _compare(0.05, _walk.bind(_rigged.bind("snake"), 1.0))


func test_a_jump():
	ground()
	await _compare(0.03, _jump)


func test_a_swarm():
	ground()
	await _compare(0.04, _swarm)


func test_a_tank_and_its_hull():
	ground()
	await _compare(0.03, _tank)


func test_aim_and_recoil():
	await _compare(0.02, _aim)


func test_a_look():
	await _compare(0.02, _look)


func test_feet_settle_on_uneven_ground():
	block(Vector3(0, -1, -2), Vector3(2, 0, 2))
	block(Vector3(-2, -1, -2), Vector3(0, -0.25, 2))
	await _compare(0.01, _grounding)


## `trace` returns points, which must agree to within `tolerance` metres.
func _compare(tolerance: float, trace: Callable):
	var traces := {}
	for rate in [30, 60, 144]:
		var kept := get_children()
		Engine.time_scale = 60.0 / rate
		await frames(2)
		traces[rate] = await trace.call()
		get_children().filter(func(it): return it not in kept).map(func(it): it.free())
	Engine.time_scale = 1.0
	above(
		farthest(traces[60], traces[60].map(func(_it): return traces[60][0])), 0.05, "its movement"
	)
	for rate in [30, 144]:
		below(farthest(traces[rate], traces[60]), tolerance, "the gap at %d" % rate)


func _trace(beats: int, point: Callable) -> Array:
	var points := []
	for beat in beats:
		await seconds(BEAT)
		points.append(point.call())
	return points


func _spider() -> Node3D:
	return ROBOT.instantiate()


func _rigged(model: String) -> Node3D:
	return SkitterRigger.rig_walker(load("res://demos/models/%s.glb" % model).instantiate())


## The root's path, and the mean place of every bone on the move and then at rest.
func _walk(make: Callable, speed: float) -> Array:
	var creature: SurfaceCrawler3D = add(make.call())
	var bones := Bones.new(creature)
	await seconds(3.0 * BEAT)
	creature.drive(Vector3.FORWARD * speed, 0.4)
	var points := await _trace(12, creature.get_position)
	var sums := bones.all().map(func(_it): return Vector3.ZERO)
	var count := roundi(4.0 / get_process_delta_time())
	for frame in count:
		await frames()
		for bone in sums.size():
			sums[bone] += creature.to_local(bones.at(bone)) / count
	creature.drive(Vector3.ZERO, 0.0)
	await seconds(3.0)
	for aligner in creature.find_children("*", "BodyAligner", true, false):
		aligner.apply_impulse(Vector3.DOWN * aligner.mass)
	return points + sums + await _trace(4, func(): return creature.to_local(bones.at(0)))


func _jump() -> Array:
	var creature: SurfaceCrawler3D = add(_spider())
	await seconds(BEAT)
	creature.jump(Vector3(0, 5, -1))
	return await _trace(5, creature.get_position)


func _swarm() -> Array:
	var swarm := CrawlerSwarm3D.new()
	swarm.creature = ROBOT
	swarm.count = 0
	add(swarm).drive(swarm.spawn(Transform3D()), Vector3.FORWARD * 1.5, 0.4)
	return await _trace(12, func(): return swarm.get_positions()[0])


func _tank() -> Array:
	var tank: TrackedVehicle3D = add(load("res://demos/tank/tank.tscn").instantiate())
	await seconds(1.0)
	tank.throttle = 1.0
	tank.brake_left = 0.3
	return await _trace(12, func(): return tank.to_global(Vector3(0, 1, -2)))


func _aim() -> Array:
	var who := figure("soldier")
	who.player.pause()
	var aim := weapon_aim(who)
	var muzzle := func(): return who.on_rifle("Muzzle").origin
	await seconds(1.0)
	who.target.position = bearing(50.0, 20.0, 5.0)
	var points := await _trace(4, muzzle)
	aim.apply_recoil(3.0)
	points += await _trace(2, muzzle)
	aim.aiming = false
	return points + await _trace(3, muzzle)


func _look() -> Array:
	var who := figure("soldier")
	who.player.pause()
	modifier(who, LookAt.new(), {"bone": "mixamorig_Head", "target": who.target})
	await seconds(1.0)
	who.target.position = bearing(60.0, 20.0, 5.0)
	return await _trace(5, func(): return who.bones.pose("mixamorig_Head") * Vector3.BACK)


func _grounding() -> Array:
	var who := figure("soldier")
	who.player.pause()
	var grounder = modifier(who, FootGrounder.new())
	await seconds(1.0)
	grounder.airborne = true
	var points := await _trace(4, who.bones.at.bind(0))
	grounder.airborne = false
	return points + await _trace(4, who.bones.at.bind(0))
