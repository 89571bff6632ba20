extends "../support/suite.gd"
## Spawns and frees each demo creature a thousand times.

const BenchPart := preload("res://bench/part.gd")
const SCENES := [
	"creatures/spider_bot",
	"creatures/hexapod",
	"creatures/octopod",
	"aiming/soldier",
	"aiming/classic_soldier",
	"tank/tank",
	"tank/linked_tank",
]
## The most that the process may grow over the last 800 lives. A leak of 1.3 KB a life fails.
const MOST_KB := 1024


func test_walkers_soldiers_and_tanks():
	ground()
	for scene in SCENES:
		await _live_and_die(scene, load("res://demos/%s.tscn" % scene).instantiate)


func test_guards():
	var demo: Node = add(load("res://demos/gunner/gunner.tscn").instantiate())
	var guards := demo.find_children("*", "HTNAgent", true, false).map(
		func(it): return it.get_parent()
	)
	var needs := [guards[0].route, guards[0].player]
	guards.map(func(guard): guard.free())
	var scene: PackedScene = load("res://demos/gunner/guard.tscn")
	var make := func():
		var guard := scene.instantiate()
		guard.route = needs[0]
		guard.player = needs[1]
		return guard
	await _live_and_die("guard", make)


func test_swarms():
	ground()
	var scene := load("res://demos/creatures/spider_bot.tscn")
	var make := func():
		var swarm := CrawlerSwarm3D.new()
		swarm.creature = scene
		swarm.count = 4
		return swarm
	await _live_and_die("swarm", make)


func test_rigged_animals_and_characters():
	ground()
	var horse := SkitterRigger.rig_walker(load("res://demos/models/horse.glb").instantiate())
	var soldier: Node3D = load("res://demos/aiming/soldier.tscn").instantiate()
	for model in [horse, soldier]:
		SkitterRigger.rig_whole_body(add(model))
		remove_child(model)
		await _live_and_die(model.name, model.duplicate.bind(DUPLICATE_SCRIPTS))
		model.free()


func test_maps_that_are_freed_as_they_bake():
	block(Vector3.ZERO, Vector3.ONE)
	var make := func():
		var map := SkitterSurfaceMap3D.new()
		map.ready.connect(map.bake.bind(true))
		return map
	await _live_and_die("map", make)


func _live_and_die(what: String, make: Callable):
	var counts := []
	for life in 1000:
		var creature: Node = add(make.call())
		await frames(2)
		creature.free()
		if life in [199, 999]:
			await frames(3)
			counts.append([Performance.get_monitor(Performance.OBJECT_COUNT), _resident_kb()])
	print("  %s: %+d KB" % [what, counts[1][1] - counts[0][1]])
	same(counts[1][0], counts[0][0], "the objects after lives of " + what)
	below(counts[1][1] - counts[0][1], MOST_KB, "the growth in KB over lives of " + what)


## The whole process's on Linux, which counts Rust's share. Elsewhere, the engine's own.
func _resident_kb() -> float:
	var resident := BenchPart.resident_kb()
	return resident if resident else OS.get_static_memory_usage() / 1024.0
