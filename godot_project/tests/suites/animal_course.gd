extends "../support/animal_suite.gd"
# run with: godot_physics
# run with: jolt
## Two- and four-legged models over the course's ground stages, with the skin watched too.

const Rigged := preload("../adapters/rigged.gd")
const Stage := preload("../course/stage.gd")
const Trial := preload("../course/trial.gd")
const STAGES := ["flat", "turn", "ramp", "stairs", "rubble"]
## The skin is looked at in one of this many frames, at so many low vertices and as many others.
const GLANCES := 7
const WATCHED := 150


class SkinWatcher:
	extends Node

	var trial: Trial
	## In leg lengths.
	var deepest := 0.0
	var _skin: SkinOf
	var _watched := []
	var _time := 0.0

	func _process(delta):
		var terrain = trial.stage.terrain
		if not _skin:
			_skin = SkinOf.new(trial)
			var order := range(_skin.rest.size())
			order.sort_custom(func(a, b): return _skin.rest[a].y < _skin.rest[b].y)
			for some in [order, order.filter(func(i): return _skin.rest[i].y < 0.2 * terrain.leg)]:
				_watched += some.slice(0, some.size(), ceili(some.size() / float(WATCHED)))
		_time += delta
		if _time > Trial.WARM_UP and Engine.get_process_frames() % GLANCES == 0:
			for point in _skin.posed(_watched):
				deepest = maxf(deepest, -terrain.distance(terrain.to_stage(point)))


func test_our_own_models():
	await _run(own_keys())


func test_third_party_models():
	var keys := third_party_keys()
	if keys:
		var file := OS.get_environment("SKITTER_RIGS").path_join("kaykit_rogue/Rogue.glb")
		keys.rogue = {"file": file, "hip": "upperleg.l", "hip_height": 0.5}
	await _run(keys)


func _run(keys: Dictionary):
	for model in keys:
		var original := life_size(keys[model])
		remove_child(original)
		for stage in STAGES:
			await get_tree().physics_frame
			await _lap(
				original.duplicate, stage, keys[model].hip_height, "%s on %s" % [model, stage]
			)
		original.free()


func _lap(source: Callable, stage: String, height: float, what: String):
	var trial := Trial.new()
	trial.adapter = Rigged.new(source)
	trial.stage = Stage.new(stage, trial.adapter.leg_length(), 0)
	var watcher := SkinWatcher.new()
	watcher.trial = trial
	trial.add_child(watcher)
	var result: Dictionary = await add(trial).run(1.5)
	var under: float = watcher.deepest * trial.stage.terrain.leg / height
	var figures := [what, result.slide_pct, result.penetration_l, under]
	print("  %s: slide %.2f%%, foot %.3f L, skin %.3f h" % figures)
	check(result.completed, "%s is completed, not %s" % [what, result.faults])
	below(result.slide_pct, 1.0, "the slide of " + what)
	below(under, 0.05, "the deepest skin of " + what)
	trial.queue_free()
