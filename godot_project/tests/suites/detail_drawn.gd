extends "../support/twins.gd"
## What is drawn of a far creature is within a pixel of what full detail would draw.
# run with: godot_physics renderer=gl_compatibility

## Speeds in leg lengths a second, and turn rates. Each comes suddenly.
const DRIVES := [
	[0.0, 0.0],
	[0.0, 0.0],
	[0.0, 0.0],
	[0.5, 0.0],
	[2.0, 0.4],
	[0.0, 0.0],
	[0.0, 1.5],
	[5.0, 0.0],
	[1.0, -0.5]
]
const SCREEN := Vector2i(640, 360)


func test_our_creatures_are_within_a_pixel():
	for kind in ["spider_bot", "octopod"]:
		await _trial(kind, func(view): return add(build(kind), view))
	for kind in ["horse", "soldier"]:
		await _trial(kind, func(view): return _under(view, animal(kind)))


func test_downloaded_ones_are():
	var keys := third_party_keys()
	for model in keys:
		await _trial(
			model, func(view): return _under(view, SkitterRigger.rig_walker(life_size(keys[model])))
		)


func test_small_ones_are():
	var keys := menagerie_keys()
	for model in ["cat_a", "chicken_a", "ant_a", "quat_frog"] if keys else []:
		var load := func(): return menagerie().load_model(keys[model], self).model
		await _trial(model, func(view): return _under(view, SkitterRigger.rig_walker(load.call())))


func test_nothing_jumps_after_a_cut():
	for case in ["walking", "heard", "carried", "slow"]:
		for wait in 4:
			get_tree().physics_interpolation = wait % 2 == 1
			make_twins(func(view): return _under(view, animal("horse")), SCREEN)
			both(func(it, _skeleton): it.drive(Vector3.FORWARD * 2.5 * int(case != "carried"), 0.0))
			if case == "heard":
				steps_of(creatures[1])
			if case == "carried":
				for view in views:
					var train: Node3D = part(view, "StaticBody3D")
					var ride := train.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
					ride.tween_property(train, "position:x", 30.0, 10.0)
			watch_from(400.0)
			await until_direct(case)
			await frames(40 + wait)
			RenderingServer.force_draw(false)
			Engine.time_scale = 0.05 if case == "slow" else 1.0
			watch_from(3.0)
			RenderingServer.force_draw(false)
			var jumps := await _largest_jumps(70 if case == "walking" else 12)
			Engine.time_scale = 1.0
			var limit: float = {"carried": 0.01, "slow": 0.02}.get(case, 0.15)
			below(jumps[1], limit, "%s: a bone's jump, in metres" % case)
			if case == "walking":
				below(jumps[1], 1.5 * jumps[0], "its largest against its twin's")


## For each twin, the farthest that a bone moves against its root in any of the next frames.
func _largest_jumps(count: int) -> Array:
	var own := func(twin):
		return drawn_bones(twin).map(func(bone): return creatures[twin].to_local(bone.origin))
	var jumps := [0.0, 0.0]
	for _frame in count:
		var before := [own.call(0), own.call(1)]
		await frames()
		for twin in 2:
			jumps[twin] = maxf(jumps[twin], farthest(before[twin], own.call(twin)))
	return jumps


func _under(view: Node, creature: Node3D) -> Node3D:
	creature.reparent(view)
	return creature


func _trial(what: String, make: Callable):
	make_twins(make, SCREEN)
	# With a listener the two gaits stay in step, so any difference is the held pose's.
	steps_of(creatures[1])
	await until_direct(what)
	var size := gait_of(creatures[0]).get_leg_length()
	var camera: Camera3D = views[1].get_node("Camera")
	var held := 0
	var worst := 0.0
	for drive in DRIVES:
		both(func(it, _skeleton): it.drive(Vector3.FORWARD * drive[0] * size, drive[1]))
		for frame in 90:
			watch_from(6.0 + frame + 20.0 * drive[0])
			await frames()
			var ours := drawn_bones(1)
			var theirs := drawn_bones(0)
			var error := 0.0
			for bone in ours.size():
				var at := camera.unproject_position(ours[bone].origin)
				error = maxf(error, at.distance_to(camera.unproject_position(theirs[bone].origin)))
			held += int(error > 0.01)
			worst = maxf(worst, error)
	above(held, 100, "%s: the frames in which its pose was held" % what)
	below(worst, 1.0, "%s: the error in pixels" % what)
