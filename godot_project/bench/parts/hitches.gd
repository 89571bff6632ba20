extends "../part.gd"
## Single events that might stall a frame, in milliseconds. Each is timed after a first of its kind.

const Rooms := preload("../rooms.gd")
const HORSE := preload("res://demos/models/horse.glb")
## Rooms along a side of the level, which is then 152 m across.
const ROOMS_ACROSS := 19
const ROUNDS := 5


func speed() -> Dictionary:
	var figures := {"rigging_again_ms": _rigging_again_ms()}
	figures.merge(await _pausing())
	figures.merge(_unreachable())
	return figures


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
