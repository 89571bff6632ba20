extends "../support/striders.gd"
# run with: godot_physics
# run with: jolt
## What happens between clips: cuts, reversals, stairs, leans and jumps.


func test_a_reversed_strafe_neither_crosses_the_legs_nor_drags_a_foot():
	ground()
	var everyone := people()
	for who in everyone:
		rig_up(who)
		who.player.play(who.walk)
	var speed_of := func(who): return 1.5 * who.judge.length
	var ahead := func(who): move(who, Vector3.BACK * speed_of.call(who))
	await play(everyone, 1.0, ahead)
	forget(everyone)
	await play(everyone, 2.0, ahead)
	var straight := everyone.map(func(who): return who.judge.widest)
	for period in [12, 24, 45]:
		forget(everyone)
		for tap in 240 / period:
			var way := Vector3.RIGHT if tap % 2 else Vector3.LEFT
			await play(everyone, period / 60.0, func(who): move(who, way * speed_of.call(who)))
		for index in everyone.size():
			var who := everyone[index]
			check_steps(who, "reversing every %d ticks" % period)
			below(who.judge.widest, 1.25 * straight[index], "the splits of " + who.rig)


func test_a_cut_has_no_pop_and_leaves_the_feet_planted():
	ground()
	for has_tree in [false, true]:
		var everyone := people()
		for who in everyone:
			if has_tree:
				give_tree(who, state_machine([who.idle, who.walk, who.run], 0.0))
			rig_up(who)
		await frames(2)
		for who in everyone if has_tree else []:
			who.tree["parameters/playback"].start(who.idle)
		await play(everyone, 0.5)
		forget(everyone)
		for gait in ["walk", "idle", "run", "walk", "idle", "walk", "run", "idle"]:
			var before := {}
			for who in everyone:
				before[who] = who.bones.locals.duplicate()
			var last := before.duplicate()
			await frames()
			for who in everyone:
				last[who] = who.bones.locals.duplicate()
				who.judge.look()
				if has_tree:
					who.tree["parameters/playback"].travel(who.get(gait))
				else:
					who.player.play(who.get(gait))
			var speed_of := func(who): return 0.0 if gait == "idle" else who.get(gait + "_speed")
			await play(everyone, 1.0 / 60.0)
			for who in everyone:
				var what := "the pop of %s into %s" % [who.rig, gait]
				below(_arm_jump(who, before[who], last[who]), 8.0, what)
			var speeds := {}
			var tick := func(who):
				var now: float = speeds.get(who, who.root.get_meta("speed", 0.0))
				speeds[who] = move_toward(now, speed_of.call(who), 20.0 / 60.0)
				who.root.set_meta("speed", speeds[who])
				move(who, Vector3.BACK * speeds[who])
			await play(everyone, 1.23, tick)
		for who in everyone:
			check_steps(who, "through cuts")
			who.root.free()


func test_stairs_are_climbed_at_a_persons_cadence():
	ground()
	for step in 40:
		block(Vector3(-2, 0, 2.0 + 0.29 * step), Vector3(20, 0.17 * (step + 1), 20))
	for speed in [0.8, 1.2, 1.7, 2.5]:
		var everyone := people()
		for who in everyone:
			give_body(who)
			give_tree(who, speed_line(who)).set("parameters/blend_position", speed)
			rig_up(who)
		for way in [Vector3.BACK, Vector3.FORWARD]:
			for who in everyone:
				who.root.rotation.y = atan2(way.x, way.z)
				who.stride.animation = who.stride.animation
				who.bones.skeleton.get_node("FootGrounder").reset()
			var tick := func(who): move(who, way * speed)
			await play(everyone, (4.0 if way.z > 0.0 else 1.5) / speed, tick)
			forget(everyone)
			await play(everyone, 6.0 / speed, tick)
			for who in everyone:
				var what := "%s stairs at %.1f m/s" % ["up" if way.z > 0.0 else "down", speed]
				_check_stairs(who, what, speed, who.judge.slides.size() * speed / 6.0)
		everyone.map(func(who): who.root.free())


## Captured people lean 9° to 13° into a walk, and 5° back as they stop from it. They turn at a
## jog with 4 to 5 m/s² sideways.
func test_people_lean_into_starts_stops_and_turns():
	ground()
	for rig in PEOPLE:
		var pair := people([rig, rig])
		if not pair:
			return
		for who in pair:
			give_tree(who, speed_line(who))
			rig_up(who)
		pair[1].stride.lean = 0.0
		var state := {"speed": 0.0, "goal": 0.0, "turn": 0.0}
		var tick := func(who):
			if who == pair[0]:
				state.speed = move_toward(state.speed, state.goal, 20.0 / 60.0)
			who.tree["parameters/blend_position"] = state.speed
			who.root.rotate_y(state.turn / 60.0)
			move(who, who.root.basis.z.normalized() * state.speed)
		var leans: Array[Vector2] = []
		var watch := func(who):
			if who == pair[1]:
				leans.append(_trunk_angles(pair[0]) - _trunk_angles(pair[1]))
		var lean_in := func(goal: float, turn: float):
			state.merge({"goal": goal, "turn": turn}, true)
			leans.clear()
			await play(pair, 2.5, tick, watch)
		await lean_in.call(0.0, 0.0)
		await lean_in.call(1.25, 0.0)
		var start: float = leans.map(func(it): return it.y).max()
		below(leans[-1].length(), 0.5, "the lean of %s at a steady speed" % rig)
		await lean_in.call(0.0, 0.0)
		var stop: float = -leans.map(func(it): return it.y).min()
		await lean_in.call(2.5, 1.8)
		print("  %s: start %.1f°, stop %.1f°, turn %.1f°" % [rig, start, stop, leans[-1].x])
		below(absf(start - 11.0), 3.0, "the error in the lean of %s into a start" % rig)
		below(absf(stop - 6.0), 3.0, "the error in the lean of %s into a stop" % rig)
		above(leans[-1].x, 9.0, "the lean of %s into a turn" % rig)
		pair.map(func(who): who.root.free())


func test_a_drop_of_three_metres_is_absorbed():
	ground()
	var everyone := await _bodies()
	var standing := everyone.map(func(who): return who.judge.hips().y)
	var lowest := {}
	for who in everyone:
		who.root.position.y = 3.0
	await play(everyone, 0.3, move.bind(Vector3.ZERO))
	forget(everyone)
	var watch := func(who): lowest[who] = minf(lowest.get(who, INF), who.judge.hips().y)
	await play(everyone, 2.0, move.bind(Vector3.ZERO), watch)
	for index in everyone.size():
		var who := everyone[index]
		print("  %s: the hips dip %.0f mm" % [who.rig, 1000.0 * (standing[index] - lowest[who])])
		above(standing[index] - lowest[who], 0.08, "the dip of " + who.rig)
		below(absf(who.judge.hips().y - standing[index]), 0.03, "what is left of it for " + who.rig)
		below(who.judge.sink, 0.02, "the sink of the feet of " + who.rig)
		check_steps(who, "landing")


func test_a_running_jump_tucks_and_reaches_and_does_not_sprint():
	ground()
	var everyone := await _bodies()
	var tick := func(who): move(who, Vector3.BACK * minf(who.run_speed, 4.0))
	var standing := {}
	for who in everyone:
		standing[who] = who.judge.ankles()[0].y
		who.player.play(who.run)
	await play(everyone, 1.5, tick)
	forget(everyone)
	var flights := {}
	var watch := func(who):
		if not who.root.is_on_floor():
			var ankles: Array = who.judge.ankles().map(who.root.to_local)
			flights.get_or_add(who, []).append(ankles)
	for who in everyone:
		who.root.velocity.y = 4.5
	await play(everyone, 1.6, tick, watch)
	for who in everyone:
		var flight: Array = flights[who]
		var lower := func(ankles): return minf(ankles[0].y, ankles[1].y)
		var top: float = lower.call(flight[flight.size() >> 1])
		above(top - standing[who], 0.2 * who.judge.length, "the tuck of " + who.rig)
		above(top - lower.call(flight[-1]), 0.1 * who.judge.length, "the reach of " + who.rig)
		var leads := flight.slice(15).map(func(ankles): return ankles[0].z > ankles[1].z)
		same(leads.count(leads[0]), leads.size(), "the frames with one foot ahead of " + who.rig)
		check_steps(who, "jumping")


func test_it_gathers_when_it_is_told_of_a_jump():
	ground()
	var everyone := await _bodies()
	var standing := everyone.map(func(who): return who.judge.hips().y)
	for who in everyone:
		who.stride.gather(0.3)
	await play(everyone, 0.25, move.bind(Vector3.ZERO))
	for index in everyone.size():
		var dip: float = standing[index] - everyone[index].judge.hips().y
		above(dip, 0.12 * everyone[index].judge.length, "the crouch of " + everyone[index].rig)
	await play(everyone, 0.7, move.bind(Vector3.ZERO))
	for index in everyone.size():
		below(standing[index] - everyone[index].judge.hips().y, 0.03, "the crouch with no jump")


func test_it_stands_aside_for_the_games_own_jump():
	ground()
	var clips := {
		"ual_rigify": ["Jump_Loop", "Jump_Land"],
		"rogue": ["Jump_Idle", "Jump_Land"],
		"soldier": ["reload", "reload"]
	}
	for rig in clips:
		var pair := await _bodies([rig, rig])
		if not pair:
			return
		pair[1].stride.jump_pose = 0.0
		for who in pair:
			if rig != "soldier":
				who.player.get_animation(clips[rig][0]).loop_mode = Animation.LOOP_LINEAR
			who.player.play(clips[rig][0])
			who.root.velocity.y = 4.5
		var tick := func(who):
			move(who, Vector3.ZERO)
			if who.root.is_on_floor():
				who.player.play(clips[rig][1])
		var compare := func(_who):
			var places := pair.map(func(who): return who.bones.all().map(who.root.to_local))
			below(farthest(places[0], places[1]), 0.01, "what is added to the jump of " + rig)
		await play(pair, 0.35, tick)
		await play(pair, 1.0, tick, compare)
		pair.map(func(who): who.root.free())


func test_a_body_that_flies_level_is_not_posed_as_falling():
	var who := person("soldier")
	give_body(who)
	rig_up(who)
	await frames(2)
	var standing: Array = who.judge.ankles().map(who.root.to_local)
	await play([who], 1.5, func(_who): who.root.position += Vector3(0, 1, 2) / 60.0)
	below(farthest(who.judge.ankles().map(who.root.to_local), standing), 0.02, "the feet's move")


## Steps are not yet clean at a run, nor for the rogue, to whom a riser is nearly half a leg.
func _check_stairs(who: Person, what: String, speed: float, cadence: float):
	var is_toy := who.rig == "rogue"
	var is_running := speed > 2.0
	var about := "%s %s" % [who.rig, what]
	print("  %s: %s" % [about, who.judge.summary()])
	above(who.judge.nearest_legs, 0.03, "the gap between the legs of " + about)
	if not (is_toy or is_running):
		below(who.judge.worst_slide(), 0.03, "the slide of a step of " + about)
		below(who.judge.joint_jump, 60.0, "the jump of a joint of " + about)
	if not (is_toy and is_running):
		# Shorter legs step faster, as a shorter pendulum swings.
		below(cadence * sqrt(who.judge.length), 3.7, "the cadence of %s %s" % [who.rig, what])


## People in bodies, who have settled on the floor.
func _bodies(rigs := PEOPLE) -> Array[Person]:
	var everyone := people(rigs)
	for who in everyone:
		give_body(who)
		rig_up(who)
	await play(everyone, 1.0, move.bind(Vector3.ZERO))
	return everyone


## In degrees, the most that a bone has left the course that it was on. Legs have their own judge.
func _arm_jump(who: Person, before: Array, last: Array) -> float:
	var jump := 0.0
	var legs := RegEx.create_from_string("(?i)leg|thigh|shin|foot|toe|IK|roll")
	for bone in before.size():
		if not legs.search(who.bones.skeleton.get_bone_name(bone)):
			var expected: Basis = last[bone].basis * before[bone].basis.inverse() * last[bone].basis
			jump = maxf(jump, degrees_between(expected, who.bones.locals[bone].basis))
	return jump


## The degrees by which the line from the hips to the head leans to the left, and forward.
func _trunk_angles(who: Person) -> Vector2:
	var skeleton := who.bones.skeleton
	var heads := range(skeleton.get_bone_count()).filter(
		func(bone): return skeleton.get_bone_name(bone).to_lower().ends_with("head")
	)
	var trunk: Vector3 = who.root.basis.inverse() * (who.bones.at(heads[0]) - who.judge.hips())
	return Vector2(rad_to_deg(atan2(trunk.x, trunk.y)), rad_to_deg(atan2(trunk.z, trunk.y)))
