extends "../support/striders.gd"
# run with: godot_physics
# run with: jolt
## Clips that a tree blends stay in step, and only those that travel are retimed.


func test_walk_and_run_stay_in_step_on_a_blend_space():
	ground()
	var everyone := people()
	for who in everyone:
		give_tree(who, speed_line(who))
		rig_up(who)
	for share in [0.25, 0.5, 0.75]:
		var tick := func(who):
			var speed := lerpf(who.walk_speed, who.run_speed, share)
			who.tree["parameters/blend_position"] = speed
			move(who, Vector3.BACK * speed)
		for who in everyone:
			who.root.position.z = -50.0
		await play(everyone, 1.5, tick)
		forget(everyone)
		await play(everyone, 5.0, tick, func(who): above(who.stride.get_rate(), 0.5, "the rate"))
		for who in everyone:
			check_steps(who, "%.0f%% run" % (100.0 * share))
			below(who.judge.thigh_turn, 25.0, "a thigh's turn in a frame of " + who.rig)
			_check_cadence(who, 5.0)


func test_strafes_stay_in_step_on_a_2d_blend_space():
	ground()
	var who := person("rogue")
	if not who:
		return
	var plane := AnimationNodeBlendSpace2D.new()
	var points := {
		"Idle": Vector2.ZERO,
		"Running_A": Vector2(0, 1),
		"Walking_Backwards": Vector2(0, -1),
		"Running_Strafe_Left": Vector2(1, 0),
		"Running_Strafe_Right": Vector2(-1, 0),
	}
	for clip in points:
		who.player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
		plane.add_blend_point(clip_node(clip), points[clip])
	give_tree(who, plane)
	rig_up(who)
	for heading in range(0, 360, 45):
		var direction := Vector3.BACK.rotated(Vector3.UP, deg_to_rad(heading))
		who.tree["parameters/blend_position"] = Vector2(direction.x, direction.z)
		var tick := func(_who): move(who, direction * who.stride.get_clip_speed())
		await play([who], 1.0, tick)
		forget([who])
		await play([who], 3.0, tick)
		check_steps(who, "at %d°" % heading)
		above(who.judge.slides.size(), 4, "the steps at %d°" % heading)


func test_the_same_foot_is_down_after_a_change_of_gait():
	ground()
	for kind in ["player", "machine", "fading machine"]:
		var everyone := people()
		for who in everyone:
			if kind != "player":
				give_tree(who, state_machine([who.walk, who.run], 0.25 * float(kind != "machine")))
			rig_up(who)
		await frames(2)
		# The legs take turns to lead. A stumble would have one lead twice, or for a moment.
		var leads := {}
		var watch := func(who):
			var ankles: Array = who.judge.ankles()
			var runs: Array = leads.get_or_add(who, [[true, 0]])
			if runs[-1][0] != (ankles[0].z > ankles[1].z):
				runs.append([not runs[-1][0], 0])
			runs[-1][1] += 1
		for change in 9:
			for who in everyone:
				_switch(who, who.run if change % 2 else who.walk)
			var tick := func(who): move(who, Vector3.BACK * (who.walk_speed + who.run_speed) * 0.4)
			await play(everyone, 0.7 + 0.07 * change, tick, watch if change else Callable())
			if change == 0:
				forget(everyone)
		for who in everyone:
			check_steps(who, "on a " + kind)
			var shortest: int = leads[who].slice(2, -1).map(func(run): return run[1]).min()
			above(shortest, 7, "the frames of the shortest step of %s on a %s" % [who.rig, kind])
			who.root.free()


func test_a_clip_that_does_not_travel_takes_its_own_time_after_backing_away():
	ground()
	var everyone := people()
	everyone.map(rig_up)
	for index in 4:
		var actors := everyone.filter(func(who): return index < who.actions.size())
		var ticks := {}
		for who in actors:
			who.player.play(who.walk)
		await play(actors, 1.5, func(who): move(who, Vector3.FORWARD * 1.5 * who.walk_speed))
		var start := Engine.get_process_frames()
		for who in actors:
			same(who.player.speed_scale, 1.0, "the game's rate for " + who.rig)
			var finish := func(_clip): ticks[who] = Engine.get_process_frames() - start
			who.player.animation_finished.connect(finish, CONNECT_ONE_SHOT)
			who.player.play(who.actions[index])
		await seconds(3.0, func(): return ticks.size() == actors.size())
		for who in actors:
			var length: float = who.player.get_animation(who.actions[index]).length
			var what := "the error in the time of %s of %s" % [who.actions[index], who.rig]
			below(absf(ticks.get(who, INF) / 60.0 - length), 0.04, what)


func test_a_one_shot_and_a_state_take_their_own_time_over_a_retimed_walk():
	ground()
	var who := person("soldier")
	var graph := AnimationNodeBlendTree.new()
	var shot := AnimationNodeOneShot.new()
	shot.filter_enabled = true
	shot.set_filter_path(^"Skeleton3D:mixamorig_LeftArm", true)
	graph.add_node("states", state_machine([who.walk, "reload"], 0.0))
	graph.add_node("reload", clip_node("reload"))
	graph.add_node("shot", shot)
	graph.connect_node("shot", 0, "states")
	graph.connect_node("shot", 1, "reload")
	graph.connect_node("output", 0, "shot")
	give_tree(who, graph)
	rig_up(who)
	await frames(2)
	var states: AnimationNodeStateMachinePlayback = who.tree["parameters/states/playback"]
	states.start(who.walk)
	var tick := func(_who): move(who, Vector3.FORWARD * 2.0)
	var ends := []
	who.tree.animation_finished.connect(func(_clip): ends.append(Engine.get_process_frames()))
	var fire := who.tree.set.bind("parameters/shot/request", 1)
	for begin in [fire, states.travel.bind("reload")]:
		await play([who], 1.0, tick)
		below(who.stride.get_rate(), -1.3, "the walk's rate")
		ends.clear()
		var start := Engine.get_process_frames()
		begin.call()
		await play([who], 2.2, tick)
		if same(ends.size(), 1, "the ends"):
			below(absf((ends[0] - start) / 60.0 - 1.8), 0.05, "the error in the reload's time")


func test_a_game_may_set_its_speed_scale_and_play_in_every_tick():
	ground()
	var everyone := people()
	everyone.map(rig_up)
	var steps := {}
	for sets in [false, true]:
		var tick := func(who):
			move(who, Vector3.FORWARD * who.walk_speed)
			if sets:
				who.player.speed_scale = 1.0
				who.player.play(who.walk)
		for who in everyone:
			who.player.play(who.walk)
		await play(everyone, 1.5, tick)
		var played := {}
		var last := {}
		var watch := func(who):
			var time: float = who.player.current_animation_position
			var half: float = who.player.current_animation_length / 2.0
			played[who] = played.get(who, 0.0) + wrapf(time - last.get(who, time), -half, half)
			last[who] = time
		await play(everyone, 2.0, tick, watch)
		for who in everyone:
			below(played[who], -2.0, "the seconds played by " + who.rig)
			below(absf(played[who] - steps.get_or_add(who, played[who])), 0.02, "their change")


func test_characters_share_a_tree_and_leave_it_as_it_was():
	ground()
	var everyone := people(["soldier", "soldier", "soldier"])
	var line := speed_line(everyone[0])
	var walk: AnimationNodeAnimation = line.get_blend_point_node(1)
	var stored := var_to_bytes_with_objects(walk)
	for who in everyone:
		give_tree(who, line).set("parameters/blend_position", who.walk_speed)
	everyone.slice(0, 2).map(rig_up)
	var speeds := {everyone[0]: 2.0, everyone[1]: -0.7, everyone[2]: 0.0}
	var tick := func(who): move(who, Vector3.BACK * speeds[who])
	await play(everyone, 1.5, tick)
	forget(everyone)
	await play(everyone, 4.0, tick)
	check_steps(everyone[0], "fast")
	check_steps(everyone[1], "backward")
	same(var_to_bytes_with_objects(walk), stored, "the clip's node")
	var bare: AnimationTree = everyone[2].tree
	below(absf(bare["parameters/1/current_delta"] - 1.0 / 60.0), 1e-5, "the bare tree's rate")


func test_a_clips_method_track_is_called_once_a_stride():
	ground()
	var who := person("soldier")
	var counter: Node = add(Node.new(), who.model)
	counter.name = "Counter"
	var clips := AnimationLibrary.new()
	clips.add_animation("walk", who.player.get_animation("walk").duplicate())
	var clip := clips.get_animation("walk")
	var track := clip.add_track(Animation.TYPE_METHOD)
	clip.track_set_path(track, ^"Counter")
	clip.track_insert_key(track, 0.3, {"method": "emit_signal", "args": ["renamed"]})
	who.player.add_animation_library("own", clips)
	give_tree(who, clip_node("own/walk"))
	rig_up(who)
	var calls := []
	counter.renamed.connect(func(): calls.append(true))
	for speed in [2.2, -1.0]:
		var tick := func(_who): move(who, Vector3.BACK * speed)
		await play([who], 1.0, tick)
		forget([who])
		calls.clear()
		await play([who], 8.0, tick)
		below(absf(calls.size() - who.judge.slides.size() / 2.0), 1.1, "the calls out of step")
		above(calls.size(), 4, "the calls")


func test_the_mixer_plays_on_whatever_becomes_of_the_stride():
	ground()
	for has_tree in [false, true]:
		for fate in ["inactive", "freed", "disabled", "physics", "reshaped"]:
			var who := person("soldier")
			who.player.play(who.walk)
			var mixer: AnimationMixer = who.player
			if has_tree:
				mixer = give_tree(who, clip_node(who.walk))
			rig_up(who)
			var tick := func(_who): move(who, Vector3.BACK * who.walk_speed)
			await play([who], 0.5, tick)
			if fate == "inactive":
				who.stride.active = false
			elif fate == "freed":
				who.stride.free()
			elif fate == "disabled":
				who.stride.process_mode = Node.PROCESS_MODE_DISABLED
			elif fate == "physics":
				mixer.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
			elif has_tree:
				who.tree.tree_root = speed_line(who)
				who.tree["parameters/blend_position"] = who.walk_speed
			await play([who], 1.0, tick)
			var applied := []
			mixer.mixer_applied.connect(func(): applied.append(true))
			forget([who])
			await play([who], 2.0, tick)
			var what := "of a %s whose stride is %s" % [mixer.get_class(), fate]
			same(applied.size(), 120, "the advances " + what)
			below(absf(who.judge.slides.size() - 4), 1.5, "the missing steps " + what)
			who.root.free()


func _switch(who: Person, clip: String):
	if not who.tree:
		who.player.play(clip)
	elif who.tree["parameters/playback"].get_current_node() in [who.walk, who.run]:
		who.tree["parameters/playback"].travel(clip)
	else:
		who.tree["parameters/playback"].start(clip)


## A blend steps about as often as its clips do.
func _check_cadence(who: Person, duration: float):
	var cadence := who.judge.slides.size() / duration
	var slowest := 2.0 / who.player.get_animation(who.walk).length
	var fastest := 2.0 / who.player.get_animation(who.run).length
	above(cadence, 0.8 * slowest, "the steps a second of " + who.rig)
	below(cadence, 1.25 * fastest, "the steps a second of " + who.rig)
