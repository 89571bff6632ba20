extends "../support/humanoid_suite.gd"
# run with: godot_physics
# run with: godot_physics fps=144
# run with: jolt fps=144
## Strides over trees, blends and root motion, with no player, with no grounder, and between ticks.

const ANKLES := ["mixamorig_LeftFoot", "mixamorig_RightFoot"]


func test_each_step_is_signalled_once_with_and_without_a_stride():
	ground()
	for has_stride in [false, true]:
		var who := figure("soldier", WALK)
		SkitterRigger.rig_character(who.model).active = has_stride
		var steps := []
		await _move(who.model, Vector3.BACK * 1.3, 2.3)
		who.skeleton.get_node("FootGrounder").foot_planted.connect(
			func(foot, _at, _up, _on): steps.append(foot)
		)
		await _move(who.model, Vector3.BACK * 1.3, 4.0)
		same(steps.size(), 8, "the steps")
		who.model.free()


func test_feet_stay_down_on_a_lift():
	var lift = block(Vector3(-3, -1, -3), Vector3(3, 0, 3), AnimatableBody3D.new())
	var body = solid(CapsuleShape3D.new(), Transform3D(Basis(), Vector3.UP), CharacterBody3D.new())
	var who := figure("soldier", STAND, body)
	who.model.position.y = -1.0
	SkitterRigger.rig_character(who.model)
	var time := [-0.5]
	var ride := func():
		time[0] += 1.0 / 60.0
		lift.position.y = 1.5 - 2.0 * cos(maxf(time[0], 0.0))
		body.velocity.y -= 9.8 / 60.0
		body.move_and_slide()
	get_tree().physics_frame.connect(ride)
	await seconds(0.5)
	var gap := func(): return absf(who.bones.at(ANKLES[0]).y - lift.position.y - 0.6)
	await seconds(6.0, func(): below(gap.call(), 0.002, "the foot's gap"))
	get_tree().physics_frame.disconnect(ride)


func test_a_tree_that_blends_walk_and_run():
	ground()
	var soldier_scene: Node3D = add(load("res://demos/aiming/soldier.tscn").instantiate())
	var bones := Bones.new(soldier_scene)
	for velocity in [
		Vector3(0, 0, -1), Vector3(-1.6, 0, -1.6), Vector3(2.3, 0, 0), Vector3(0, 0, 3.8)
	]:
		await _move(soldier_scene, velocity, 1.5)
		below(await _slide(soldier_scene, bones, velocity), 0.02, "the slide at %s" % velocity)


func test_with_no_player_no_grounder_or_root_motion_the_rate_is_left_alone():
	ground()
	for lacks in ["player", "grounder", "travel"]:
		var who := figure("soldier", WALK)
		if lacks == "travel":
			who.player.root_motion_track = ^"Skeleton3D:Root"
		var stride := SkitterRigger.rig_character(who.model)
		if lacks == "player":
			stride.animation = ^""
		elif lacks == "grounder":
			who.skeleton.get_node("FootGrounder").free()
		for velocity in [Vector3(0.5, 0, 0.5), Vector3(0, 0, 1.6), Vector3(0, 0, -1)]:
			await _move(who.model, velocity, 1.5)
			var what := "with no %s at %s" % [lacks, velocity]
			below(await _slide(who.model, who.bones, velocity), 0.02, "the slide " + what)
			same(
				is_equal_approx(await _rate(who.player), 1.0),
				lacks != "grounder",
				"the rate " + what
			)
		below(absf(stride.get_clip_speed() - 1.3), 0.08, "the error in the clip's speed")
		who.model.free()


func test_the_games_own_rate_comes_back():
	ground()
	var who := figure("soldier", WALK)
	who.player.speed_scale = 0.8
	var stride := SkitterRigger.rig_character(who.model)
	for stop in [stride.set.bind("active", false), who.player.play.bind("aim"), stride.queue_free]:
		stride.active = true
		who.player.play("walk")
		await _move(who.model, Vector3.BACK * 2.0, 1.5)
		above(await _rate(who.player), 1.3, "the rate on the move")
		below(absf(who.player.speed_scale - 0.8), 1e-6, "the change in the game's own")
		stop.call()
		await seconds(1.0)
		below(absf(await _rate(who.player) - 0.8), 0.01, "the rate afterwards")


func test_bad_set_ups_are_named():
	ground()
	var who := figure("soldier", WALK)
	var stride := SkitterRigger.rig_character(who.model)
	expect_error("it has a SkitterStride already")
	same(SkitterRigger.rig_character(who.model), null, "a second stride")
	expect_error("`animation` does not lead to")
	stride.animation = ^"Nowhere"
	await seconds(1.0)
	expect_error("`time_scale` does not name")
	stride.time_scale = "nothing"
	stride.animation = add(AnimationTree.new()).get_path()
	await seconds(1.0)
	expect_error("its FootGrounder is not the next")
	who.skeleton.move_child(stride, -1)
	await seconds(1.0)
	check(who.bones.is_finite(), "the pose is finite")


## The seconds of its clip that a player gets through in a second, as of the next frame.
func _rate(player: AnimationPlayer) -> float:
	var before := player.current_animation_position
	await frames()
	var half := player.current_animation_length / 2.0
	return wrapf(player.current_animation_position - before, -half, half) / get_process_delta_time()


func _move(node: Node3D, velocity: Vector3, duration: float, each_frame := Callable()):
	var move := func(): node.position += velocity / 60.0
	get_tree().physics_frame.connect(move)
	await seconds(duration, each_frame)
	get_tree().physics_frame.disconnect(move)


## The mean distance in a step that a foot goes while it lies flat on the floor, in two seconds.
func _slide(node: Node3D, bones: Bones, velocity: Vector3) -> float:
	var last := {}
	var total := [0.0, 0]
	var watch := func():
		for ankle in ANKLES:
			var at := bones.at(ankle)
			if absf(at.y - 0.1) < 0.003:
				total[0] += at.distance_to(last.get(ankle, at))
				total[1] += int(not last.has(ankle))
				last[ankle] = at
			else:
				last.erase(ankle)
	await _move(node, velocity, 2.0, watch)
	return total[0] / total[1] if total[1] > 1 else INF
