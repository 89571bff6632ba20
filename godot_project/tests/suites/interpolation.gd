extends "../support/creature_suite.gd"
# run with: godot_physics fps=144
# run with: jolt fps=144


func test_planted_feet_hold_as_drawn_between_slow_ticks():
	Engine.physics_ticks_per_second = 20
	get_tree().physics_interpolation = true
	var distance := room(6.0)
	var robot := spawn()
	var bones := Bones.new(robot)
	robot.drive(Vector3.FORWARD * 1.5, 0.1)
	await seconds(0.5)
	var last := {"body": bones.at("Body"), "down": {}, "frames": 0, "held": 0}
	var judge := func():
		var feet := bones.feet()
		for leg in 4:
			# The drawn foot is a tick behind, so it is down once the tick after the landing has come.
			if not gait_of(robot).get_child(leg).is_planted():
				last.down.erase(leg)
			elif (
				Engine.get_physics_frames()
				> last.down.get_or_add(leg, {"tick": Engine.get_physics_frames()}).tick
			):
				below(
					feet[leg].distance_to(last.down[leg].get_or_add("at", feet[leg])),
					0.001,
					"a planted foot's move"
				)
				below(absf(distance.call(feet[leg])), 0.001, "its height")
				last.held += 1
		below(
			absf(bones.at("Body").distance_to(last.body) * 144.0 / 1.5 - 1.0),
			0.6,
			"the body's unevenness"
		)
		last.body = bones.at("Body")
		last.frames += 1
	await seconds(5.0, judge)
	above(last.held, 1.3 * last.frames, "feet held")
	above(robot.position.y, 3.0, "the climb")
