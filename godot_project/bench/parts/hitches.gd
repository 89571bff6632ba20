extends "../part.gd"
## Single events that might stall a frame, in milliseconds. Each is timed after a first of its kind.

const Rooms := preload("../rooms.gd")
const SwarmCrowd := preload("../swarm_crowd.gd")
const TankCrowd := preload("../tank_crowd.gd")
const ROBOT := preload("res://demos/creatures/spider_bot.tscn")
const HORSE := preload("res://demos/models/horse.glb")
## Rooms along a side of the level, which is then 152 m across.
const ROOMS_ACROSS := 19
## The same for the level that is hunted through, which is 320 m across.
const HUNT_ROOMS_ACROSS := 40
const ROUNDS := 5
const FRAME_USEC := 16_667


func speed() -> Dictionary:
	var figures := {"rigging_again_ms": _rigging_again_ms()}
	figures.merge(await _pausing())
	figures.merge(_unreachable())
	figures.merge(await _stored_map())
	figures.merge(await _hunters())
	figures.merge(await first_frames())
	return figures


## What the slowest of a new crowd's first frames takes beyond a usual one.
func first_frames() -> Dictionary:
	var figures := {}
	var crowds: Dictionary[String, Callable] = {
		"tanks": TankCrowd.new.bind(20, TankCrowd.Kind.SCROLL),
		"linked_tanks": TankCrowd.new.bind(20, TankCrowd.Kind.LINKS),
		"swarm": _new_swarm,
	}
	for kind in crowds:
		var extra := PackedFloat64Array()
		for _round in ROUNDS + 1:
			var crowd: Node = crowds[kind].call()
			var start := Time.get_ticks_usec()
			add_child(crowd)
			figures["adding_%s_ms" % kind] = (Time.get_ticks_usec() - start) / 1000.0
			var times := await _frame_times(90)
			var first := _slowest(times.slice(0, 60))
			extra.append(first - _slowest(times.slice(60)))
			crowd.free()
		extra.remove_at(0)
		extra.sort()
		figures["first_frames_of_%s_ms" % kind] = extra[ROUNDS >> 1]
	return figures


## The level is there before the swarm is, and the swarm is asked nothing.
func _new_swarm() -> Node:
	if not has_node("Hills"):
		var hills := SwarmCrowd.Hills.new(220)
		hills.name = "Hills"
		add_child(hills)
	var swarm := CrawlerSwarm3D.new()
	swarm.creature = ROBOT
	swarm.count = 10_000
	swarm.spawn_extents = Vector3(210.0, 3.0, 210.0)
	return swarm


func _frame_times(count: int) -> PackedFloat64Array:
	var times := PackedFloat64Array()
	for _frame in count:
		var start := Time.get_ticks_usec()
		await frames(1)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
		# Work in the background has the rest of the frame, as in a game.
		OS.delay_usec(maxi(FRAME_USEC - (Time.get_ticks_usec() - start), 0))
	return times


func _slowest(times: PackedFloat64Array) -> float:
	return Array(times).max()


## A roof gives the map drops. Each step is followed by a query across the level.
func _stored_map() -> Dictionary:
	var level := Rooms.new(ROOMS_ACROSS, true)
	var map := SkitterSurfaceMap3D.new()
	level.add_child(map)
	add_child(level)
	map.bake()
	var stored := SkitterSurfaceMapData.new()
	var start := Time.get_ticks_usec()
	stored.bytes = map.data.bytes
	var figures := {"map_saving_and_loading_ms": (Time.get_ticks_usec() - start) / 1000.0}
	var query := func() -> void: map.find_path(Vector3(2, 0, 2), Vector3(74, 0, 74))
	var first_query := func() -> void:
		var copy := SkitterSurfaceMap3D.new()
		copy.data = stored
		level.add_child(copy)
		copy.find_path(Vector3(2, 0, 2), Vector3(74, 0, 74))
	var change_drop := func() -> void:
		map.max_drop = 4.0 - map.max_drop
		query.call()
	var shut_door := func() -> void:
		map.set_volume_cost("door", AABB(Vector3.RIGHT * randf() * 99.0, Vector3.ONE * 3.0), 9.0)
		query.call()
	figures["stored_map_first_query_ms"] = _median_ms(first_query)
	figures["changing_max_drop_ms"] = _median_ms(change_drop)
	figures["changing_a_volume_ms"] = _median_ms(shut_door)
	map.bake(true)
	await frames(2)
	start = Time.get_ticks_usec()
	map.free()
	figures["freeing_a_baking_map_ms"] = (Time.get_ticks_usec() - start) / 1000.0
	level.free()
	return figures


## Their prey is fenced off in the far corner of the level, and moves so that they plan again.
func _hunters() -> Dictionary:
	var level := Rooms.new(HUNT_ROOMS_ACROSS)
	var map := SkitterSurfaceMap3D.new()
	var prey := Node3D.new()
	map.agent_radius = 0.7
	level.add_child(map)
	level.add_child(prey)
	add_child(level)
	map.bake()
	var corner := Vector3(1.0, 0.0, 1.0) * Rooms.ROOM.x * HUNT_ROOMS_ACROSS
	var fence := AABB(corner - Vector3(66.0, 9.0, 66.0), Vector3(99.0, 20.0, 2.0))
	map.set_volume_cost("south", fence, SkitterSurfaceMap3D.IMPASSABLE)
	fence.size = Vector3(2.0, 20.0, 99.0)
	map.set_volume_cost("west", fence, SkitterSurfaceMap3D.IMPASSABLE)
	var times := PackedFloat64Array()
	var hunters: Array[Node3D] = []
	for index in 10:
		var wander := CrawlerWander.new()
		wander.mode = CrawlerWander.MODE_SEEK
		wander.target = prey.get_path()
		wander.surface_map = map.get_path()
		hunters.append(ROBOT.instantiate())
		hunters[-1].position = Vector3(2.0 + 8.0 * index, 0.0, 2.0)
		hunters[-1].add_child(wander)
		level.add_child(hunters[-1])
	for move in ROUNDS + 1:
		prey.position = corner - Vector3(6.0 + 48.0 * (move % 2), 0.0, 6.0 + 48.0 * (move % 2))
		times.append(_slowest(await _frame_times(45)))
	if hunters[-1].position.distance_to(Vector3(74.0, 0.0, 2.0)) < 1.0:
		push_error("A hunter did not set out, so the timing means nothing.")
	level.free()
	times.remove_at(0)
	times.sort()
	return {"far_hunters_slowest_frame_ms": times[ROUNDS >> 1]}


func _rigging_again_ms() -> float:
	var models: Array[Node3D] = []
	for _round in ROUNDS + 1:
		models.append(HORSE.instantiate())
	var creatures: Array[Node3D] = []
	var rig := func() -> void: creatures.append(SkitterRigger.rig_walker(models.pop_back()))
	var time := _median_ms(rig)
	for creature in creatures:
		creature.free()
	return time


## The baseline is as many plain nodes, which the engine also tells of a pause.
func _pausing() -> Dictionary:
	var times: Array[float] = []
	for make: Callable in [_bare_crawler, _plain_node]:
		var crowd := Node3D.new()
		for _member in 20_000:
			crowd.add_child(make.call())
		add_child(crowd)
		await frames(3)
		var start := Time.get_ticks_usec()
		get_tree().paused = true
		times.append((Time.get_ticks_usec() - start) / 1000.0)
		get_tree().paused = false
		crowd.free()
	return {"pausing_20000_ms": times[0], "pausing_20000_baseline_ms": times[1]}


func _plain_node() -> Node3D:
	return Node3D.new()


func _bare_crawler() -> Node3D:
	var crawler := SurfaceCrawler3D.new()
	crawler.gravity_scale = 0.0
	return crawler


## The goal is in the middle of a floor that is closed all round it, two rooms from the start.
func _unreachable() -> Dictionary:
	var level := Rooms.new(ROOMS_ACROSS)
	var map := SkitterSurfaceMap3D.new()
	level.add_child(map)
	add_child(level)
	map.bake()
	var goal := Vector3(74.0, 0.0, 74.0)
	for side in 4:
		var turned := Transform3D(Basis(Vector3.UP, side * PI / 2.0), goal)
		var fence := turned * AABB(Vector3(-2.0, -2.0, 1.0), Vector3(4.0, 8.0, 1.0))
		map.set_volume_cost(str(side), fence, SkitterSurfaceMap3D.IMPASSABLE)
	var query := func() -> void:
		if map.query_path(goal + Vector3(16.0, 0.0, 0.0), goal).reachable:
			push_error("The goal was reached, so the timing means nothing.")
	var time := _median_ms(query)
	level.free()
	return {"unreachable_goal_ms": time}


func _median_ms(event: Callable) -> float:
	event.call()
	var times := PackedFloat64Array()
	for _round in ROUNDS:
		var start := Time.get_ticks_usec()
		event.call()
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	times.sort()
	return times[ROUNDS >> 1]
