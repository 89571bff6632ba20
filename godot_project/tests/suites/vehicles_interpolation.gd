extends "../support/vehicle_suite.gd"
# run with: godot_physics fps=144
# run with: jolt physics_thread fps=144


func _enter_tree():
	Engine.physics_ticks_per_second = 20
	get_tree().physics_interpolation = true


func test_treads_and_wheels_keep_pace_as_drawn_between_slow_ticks():
	var plane := slope(0.0)
	for kind in KINDS:
		var tank := spawn(kind)
		steer(tank, 0.5, 0.3)
		await seconds(2.5)
		var judge := TreadJudge.new(tank, plane.distance_to)
		var wheel: Node3D = tank.find_child("RightRoad3")
		var rim := func(): return wheel.get_global_transform_interpolated()
		var last := {"rim": rim.call()}
		var watch := func():
			judge.look()
			# The point of the rim that is lowest halfway through the frame stands still.
			var lowest: Vector3 = (
				last.rim.interpolate_with(rim.call(), 0.5).basis.inverse() * Vector3.DOWN * 0.36
			)
			below(
				(rim.call() * lowest).distance_to(last.rim * lowest) * 144.0,
				0.04,
				"the rim's speed"
			)
			last.rim = rim.call()
		await seconds(1.5, watch)
		below(judge.slip(), 0.01, "%s's slip" % kind)
		tank.free()


func test_treads_hold_on_a_moving_deck():
	var deck = ground(AnimatableBody3D.new())
	deck.sync_to_physics = false
	var tank := spawn("linked_tank")
	var sail := func():
		deck.transform = deck.transform.rotated(Vector3.UP, 0.01).translated(Vector3(0, 0, 0.1))
	get_tree().physics_frame.connect(sail)
	tank.throttle = 0.3
	await seconds(1.5)
	var judge := TreadJudge.new(tank, Plane(Vector3.UP, 0.5).distance_to, deck)
	await seconds(1.5, judge.look)
	below(judge.slip(), 0.01, "the slip")
	get_tree().physics_frame.disconnect(sail)


func test_a_teleport_that_is_smeared_over_frames_turns_nothing():
	ground()
	var tank := spawn()
	await seconds(0.3)
	await get_tree().physics_frame
	tank.position.z -= 6.0
	await seconds(0.3)
	below(absf(tank.get_node("TrackLeft").get_travel()), 0.0001, "the travel")


func test_a_turret_of_bones_turns_evenly():
	var skeleton: Skeleton3D = add(Skeleton3D.new())
	skeleton.add_bone("Turret")
	var aim := TurretAim3D.new()
	var target: Node3D = add(Node3D.new())
	target.position = Vector3(-10, 0, 5)
	aim.skeleton = skeleton.get_path()
	aim.turret_bone = "Turret"
	aim.target = target.get_path()
	add(aim)
	var bones := Bones.new(skeleton)
	await seconds(0.3)
	var last := {"ahead": bones.pose(0).basis.z}
	var watch := func():
		below(
			absf(degrees(bones.pose(0).basis.z, last.ahead) * 144.0 - 45.0), 1.0, "the rate's error"
		)
		last.ahead = bones.pose(0).basis.z
	await seconds(1.0, watch)
