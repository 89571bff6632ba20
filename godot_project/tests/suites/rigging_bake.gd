extends "../support/creature_suite.gd"


func test_a_baked_walk_plays_on_the_bare_model_as_the_live_one_goes():
	for case in [["spider_bot", 1.0], ["spider_bot", 0.37], ["hexapod", 1.5], ["octopod", 2.2]]:
		var floor_body = ground()
		var creature := spawn(case[0])
		var length := gait_of(creature).get_leg_length()
		var clip := SkitterRigger.bake_walk(creature, case[1] * length)
		same(clip.loop_mode, Animation.LOOP_LINEAR, "the loop")
		var live := Bones.new(creature)
		var record := []
		creature.drive(Vector3.FORWARD * case[1] * length, 0.0)
		await seconds(4.0)
		await seconds(1.5 * clip.length + 1.0, func(): record.append(live.feet().map(creature.to_local)))
		var miss := _best_miss(case[0], clip, record) / length
		print("  %s: a loop of %.2f s, feet within %.5f L" % [case, clip.length, miss])
		below(miss, 0.001, "the feet's distance from the live run")
		creature.free()
		floor_body.free()


func test_baking_leaves_a_live_creature_as_it_was():
	ground()
	var creature := spawn()
	creature.drive(Vector3.FORWARD, 0.3)
	await seconds(1.0)
	var before := creature.save_state()
	check(SkitterRigger.bake_walk(creature, 2.0) != null, "it bakes")
	same(creature.save_state(), before, "its state")


func test_what_cannot_be_baked_is_refused():
	expect_error("the speed is NaN")
	same(SkitterRigger.bake_walk(spawn(), NAN), null, "the result")
	expect_error("lacks a LegGaitController")
	same(SkitterRigger.bake_walk(self, 1.0), null, "the result")


## The farthest that a foot strays from `record`, with the clip started at the best moment.
func _best_miss(model_name: String, clip: Animation, record: Array) -> float:
	var model: Node3D = add(load("res://demos/models/%s.glb" % model_name).instantiate())
	var player: AnimationPlayer = add(AnimationPlayer.new(), model)
	var library := AnimationLibrary.new()
	library.add_animation("walk", clip)
	player.add_animation_library("", library)
	player.play("walk")
	var skeleton: Skeleton3D = model.get_node("Skeleton3D")
	var tips := range(skeleton.get_bone_count()).filter(func(bone): return skeleton.get_bone_children(bone).is_empty())
	var miss_from := func(start: float, frame_count: int):
		var miss := 0.0
		for frame in frame_count:
			player.seek(fposmod(start + frame / 60.0, clip.length), true)
			miss = maxf(miss, farthest(record[frame], tips.map(func(bone): return skeleton.get_bone_global_pose(bone).origin)))
		return miss
	var starts := range(ceili(clip.length * 60.0)).map(func(tick): return [miss_from.call(tick / 60.0, 12), tick / 60.0])
	starts.sort()
	var best: float = starts[0][1]
	for step in [4e-3, 2e-3, 1e-3, 5e-4, 2e-4, 1e-4, 5e-5]:
		var tried := [-step, 0.0, step].map(func(by): return [miss_from.call(best + by, 60), best + by])
		tried.sort()
		best = tried[0][1]
	var miss: float = miss_from.call(best, record.size())
	model.free()
	return miss
