extends "../support/creature_suite.gd"
## Creatures tick in shared loops, and still keep the engine's rules. Their time shows in monitors.


class Witness:
	extends Node

	var creature: Node3D
	var seen: Vector3

	func _physics_process(_delta):
		seen = creature.position


func test_priority_orders_a_creature_among_scripts_and_can_be_changed():
	ground()
	var creature := _walking()
	var witness := Witness.new()
	witness.creature = creature
	witness.process_physics_priority = 150
	add(witness)
	await seconds(0.5)
	same(witness.seen, creature.position, "what a later script sees")
	creature.process_physics_priority = 160
	await frames(4)
	below(absf(witness.seen.z - creature.position.z - 1.0 / 60.0), 0.002, "an earlier one's lag")


func test_each_creature_ticks_once_unless_it_is_paused_disabled_or_manual():
	ground()
	var creatures := range(4).map(func(i): return _walking(3.0 * i))
	await seconds(1.0)
	same(await _steps(creatures), [1, 1, 1, 1], "the ticks")
	creatures[1].process_mode = PROCESS_MODE_DISABLED
	creatures[2].update_mode = SurfaceCrawler3D.UPDATE_MODE_MANUAL
	creatures[3].process_mode = PROCESS_MODE_ALWAYS
	same(await _steps(creatures), [1, 0, 0, 1], "the ticks of those that are switched off")
	get_tree().paused = true
	same(await _steps(creatures), [0, 0, 0, 1], "the ticks in a pause")
	get_tree().paused = false
	creatures[1].process_mode = PROCESS_MODE_INHERIT
	creatures[2].update_mode = SurfaceCrawler3D.UPDATE_MODE_PHYSICS
	creatures[0].reparent(add(Node3D.new()))
	same(await _steps(creatures), [1, 1, 1, 1], "the ticks afterwards")


func test_monitors_time_only_the_stages_that_run():
	ground()
	_walking()
	var read := func(stage): return Performance.get_custom_monitor("Skitter/%s_ms" % stage)
	var stages := ["crawl", "gait", "body", "legs", "aim", "swarm", "vehicles"]
	await frames(5)
	same(stages.map(read).max(), 0.0, "the most that was timed with nobody looking")
	await frames(5)
	same(stages.filter(func(it): return read.call(it) > 0.0), stages.slice(0, 4), "those timed")


func _walking(x := 0.0) -> SurfaceCrawler3D:
	var creature := spawn("spider_bot", Transform3D(Basis(), Vector3.RIGHT * x))
	creature.drive(Vector3.FORWARD, 0.0)
	return creature


## How many times each has moved in a frame, on average.
func _steps(creatures: Array) -> Array:
	var starts := creatures.map(func(it): return it.position.z)
	await frames(20)
	var steps := func(i): return snappedf((starts[i] - creatures[i].position.z) * 3.0, 0.02)
	return range(creatures.size()).map(steps).map(func(it): return int(it) if it == int(it) else it)
