extends "../support/animal_suite.gd"
# run with: godot_physics
# run with: jolt
## Two- and four-legged models over the course's ground stages, with the skin watched too.

const Rigged := preload("../adapters/rigged.gd")
const Stage := preload("../course/stage.gd")
const Trial := preload("../course/trial.gd")
const STAGES := ["flat", "turn", "ramp", "stairs", "rubble"]
## The skin is looked at in one of this many frames, at so many of its lowest vertices and of the rest.
const GLANCES := 7
const WATCHED := 150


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
		if OS.get_environment("ONLY") and OS.get_environment("ONLY") != model:
			continue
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
	var deepest := [0.0]
	_watch_skin.call_deferred(trial, deepest)
	var result: Dictionary = await add(trial).run(1.5)
	var under: float = deepest[0] * trial.stage.terrain.leg / height
	print(
		(
			"  %s: slide %.2f%%, foot %.3f L, skin %.3f h %s"
			% [what, result.slide_pct, result.penetration_l, under, deepest.slice(1)]
		)
	)
	check(result.completed, "%s is completed, not %s" % [what, result.faults])
	below(result.slide_pct, 1.0, "the slide of " + what)
	below(under, 0.05, "the deepest skin of " + what)
	trial.queue_free()


func _watch_skin(trial: Trial, deepest: Array):
	var skin := SkinOf.new(trial)
	var order := range(skin.rest.size())
	order.sort_custom(func(a, b): return skin.rest[a].y < skin.rest[b].y)
	var low := order.filter(func(i): return skin.rest[i].y < 0.2 * trial.stage.terrain.leg)
	var watched := low.slice(0, low.size(), ceili(low.size() / float(WATCHED)))
	watched += order.slice(0, order.size(), ceili(order.size() / float(WATCHED)))
	await seconds(Trial.WARM_UP)
	while is_instance_valid(trial) and not trial.is_queued_for_deletion():
		var terrain = trial.stage.terrain
		var points := skin.posed(watched)
		for index in points.size():
			var depth: float = -terrain.distance(terrain.to_stage(points[index]))
			if depth > deepest[0]:
				deepest.assign(
					[
						depth,
						skin.skeleton.get_bone_name(
							skin._binds[skin._vertices[watched[index]][1][0][0]][0]
						)
					]
				)
		await frames(GLANCES)
