extends "../support/vehicle_suite.gd"
# run with: godot_physics
# run with: jolt

const MASS := 20000.0


func test_a_light_crate_is_thrown_aside_whether_its_mass_is_given_or_estimated():
	ground()
	var tanks := [_heavy(), spawn("tank", Transform3D(Basis(), Vector3(20, 0, 40)))]
	tanks[1].mass = 0.0
	var crates := [_crate(1.0, Vector3(0, 0.6, 10), 1.2), _crate(1.0, Vector3(20, 0.6, 10), 1.2)]
	var slowest := [INF, INF]
	tanks.map(steer.bind(1.0))
	await seconds(3.0)
	var watch := func():
		for index in 2:
			slowest[index] = minf(slowest[index], -tanks[index].velocity.z)
	await seconds(3.0, watch)
	above(slowest[0], 7.9, "the speed with a mass")
	above(slowest[1], 7.9, "the speed with an estimated one")
	below(absf(tanks[1].get_effective_mass() - 30000.0), 15000.0, "the error in that")
	below(crates[0].position.z, 5.0, "where the crate is")
	below(crates[0].linear_velocity.length(), 20.0, "its speed")


func test_heavier_bodies_slow_it_more_and_the_heaviest_stop_it():
	var speeds := []
	for share in [0.1, 0.5, 3.0]:
		ground()
		var tank := _heavy()
		var crate := _crate(share * MASS, Vector3(0, 1.25, 33), 2.5)
		steer(tank, 1.0)
		await seconds(6.0)
		speeds.append(-tank.velocity.z)
		above(tank.position.z - crate.position.z, 3.8, "the gap to a crate of %s" % share)
		if share > 1.0:
			above(crate.position.z, 32.5, "where the heaviest is")
		get_children().map(func(child): child.free())
	above(speeds[0], 6.0, "its speed against the lightest")
	check(speeds[1] > 2.0 and speeds[1] < 5.0, "its speed against the next is %s" % speeds[1])
	below(speeds[2], 0.1, "its speed against the heaviest")


func test_what_cannot_get_away_is_crushed_if_it_is_light():
	ground()
	block(Vector3(-9, 0, 28), Vector3(9, 3, 29))
	var tank := _heavy()
	var crushed := []
	var crates := [
		_crate(20.0, Vector3(1.2, 0.15, 36), 0.3), _crate(50.0, Vector3(0, 0.6, 31), 1.2)
	]
	tank.crushed.connect(func(body): crushed.append(body))
	steer(tank, 0.3)
	await seconds(6.0, func(): below(tank.position.y, 0.03, "how high it rides on them"))
	same(crushed, crates, "what is crushed")
	below(tank.position.z, 32.0, "how near the wall it gets")
	crates.map(func(crate): crate.free())
	await frames(3)


func test_treads_spin_against_a_wall_and_leave_marks():
	ground()
	block(Vector3(-9, 0, 28), Vector3(9, 3, 29))
	var tank := _heavy()
	var track: TrackAnimator3D = tank.get_node("TrackLeft")
	var marks := []
	track.mark_spacing = 0.5
	track.tread_marked.connect(func(place, _on): marks.append(place.origin))
	steer(tank, 0.5)
	await seconds(4.0)
	for mark in 15:
		below(marks[mark].distance_to(Vector3(-1.2, 0, 39.5 - 0.5 * mark)), 0.2, "a mark's place")
	var spin := spin_of(tank.find_child("LeftRoad1"), tank)
	var start := tank.position
	await seconds(1.0, func(): spin.call())
	above(spin.call(), 3.0, "the wheel's turn")
	below(tank.position.distance_to(start), 0.01, "the hull's move")
	steer(tank, 0.0)
	await seconds(1.0)
	spin = spin_of(tank.find_child("LeftRoad1"), tank)
	await frames(9)
	below(absf(spin.call()), 0.001, "its turn with the throttle shut")


func test_it_tips_off_a_ledge_and_drives_on():
	block(Vector3(-9, -1, 36), Vector3(9, 0, 50))
	block(Vector3(-60, -3, -60), Vector3(60, -2, 60))
	var tank := _heavy()
	var steepest := [0.0]
	steer(tank, 0.12)
	await seconds(12.0, func(): steepest[0] = maxf(steepest[0], tank.basis.z.y))
	above(rad_to_deg(asin(steepest[0])), 20.0, "how far it has tipped")
	check(tank.basis.y.y > 0.99 and absf(tank.position.y + 2.0) < 0.02, "it is level below")


func test_a_snapshot_replays_exactly():
	slope(8.0)
	block(Vector3(-3, 0, -6), Vector3(-0.5, 0.95, -5.5))
	var tank := spawn()
	tank.update_mode = TrackedVehicle3D.UPDATE_MODE_MANUAL
	await frames(2)
	var run := func(ticks):
		for tick in ticks:
			steer(tank, 0.8, 0.3 if tick > 40 else 0.0)
			tank.advance(1.0 / 60.0)
		return [tank.transform, tank.velocity]
	run.call(50)
	var state := tank.save_state()
	var later: Array = run.call(90)
	same(tank.restore_state(state), OK, "the result")
	same(tank.save_state(), state, "the state")
	same(run.call(90), later, "the replay")
	state[9] ^= 1
	expect_error("damaged")
	same(tank.restore_state(state), ERR_INVALID_DATA, "the result for damaged data")


func test_a_parked_one_falls_when_its_ground_goes():
	var floor_body: Node = ground()
	var tank := _heavy()
	await seconds(3.0)
	floor_body.free()
	await seconds(0.2)
	below(tank.position.y, -0.1, "its height")


func test_a_shell_meets_a_moving_target():
	ground()
	var aim: TurretAim3D = _heavy().get_node("TurretAim3D")
	var target: Node3D = add(Node3D.new())
	var velocity := Vector3(6, 0, 2)
	target.position = Vector3(-30, 1, -60)
	aim.target = target.get_path()
	aim.shell_speed = 50.0
	await seconds(3.0, func(): target.position += velocity * get_process_delta_time())
	check(aim.is_on_target(), "it is on target")
	var muzzle: Transform3D = aim.get_node(aim.muzzle).global_transform
	var miss := func(step):
		var time: float = step / 1000.0
		var shell := muzzle * (Vector3.FORWARD * 50.0 * time) + Vector3.DOWN * 4.9 * time * time
		return shell.distance_to(target.position + velocity * time)
	below(range(4000).map(miss).min(), 0.2, "the miss")
	aim.shell_speed = 20.0
	await seconds(2.0)
	check(not aim.is_on_target(), "it is not, out of range")


func _heavy() -> TrackedVehicle3D:
	var tank := spawn("tank", Transform3D(Basis(), Vector3(0, 0, 40)))
	tank.mass = MASS
	return tank


func _crate(mass: float, at: Vector3, size: float) -> RigidBody3D:
	var crate := RigidBody3D.new()
	crate.mass = mass
	crate.collision_mask = 3
	return solid(box_shape(Vector3.ONE * size), Transform3D(Basis(), at), crate)
