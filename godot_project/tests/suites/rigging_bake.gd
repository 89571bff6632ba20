extends "../support/creature_suite.gd"


func test_a_baked_walk_plays_on_the_bare_model_as_the_live_one_goes():
	ground()
	for case in [["spider_bot", 1.0], ["spider_bot", 0.37], ["hexapod", 1.5], ["octopod", 2.2]]:
		var creature := spawn_without_crawler(case[0])
		var length := gait_of(creature).get_leg_length()
		var clip := SkitterRigger.bake_walk(creature, case[1] * length)
		same(clip.loop_mode, Animation.LOOP_LINEAR, "the loop")
		var bones := Bones.new(creature)
		var live := []
		await frames(2)
		for tick in 18 * 60:
			creature.position.z = -(tick + 1) * case[1] * length / 60.0
			await frames()
			live.append(bones.feet().map(creature.to_local))
		var baked := _play(case[0], clip)
		var miss := _best_miss(baked, live) / length
		print("  %s: a loop of %.2f s, feet within %.5f L" % [case, clip.length, miss])
		below(miss, 0.001, "the feet's distance from the live run")
		creature.free()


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


## The feet in each frame of one loop and into the next, with no node of ours.
func _play(model_name: String, clip: Animation) -> Array:
	var model: Node3D = add(load("res://demos/models/%s.glb" % model_name).instantiate())
	var player: AnimationPlayer = add(AnimationPlayer.new(), model)
	var library := AnimationLibrary.new()
	library.add_animation("walk", clip)
	player.add_animation_library("", library)
	player.play("walk")
	var feet := []
	for frame in roundi(clip.length * 60.0) + 2:
		player.advance(1.0 / 60.0 if frame else 0.0)
		feet.append(Bones.new(model).feet())
	model.free()
	return feet


## The farthest that a foot strays, with `baked` laid over the stretch of `live` that it fits best.
func _best_miss(baked: Array, live: Array) -> float:
	var best := INF
	for start in live.size() - baked.size():
		var miss := 0.0
		for frame in baked.size():
			miss = maxf(miss, farthest(baked[frame], live[start + frame]))
			if miss > best:
				break
		best = minf(best, miss)
	return best
