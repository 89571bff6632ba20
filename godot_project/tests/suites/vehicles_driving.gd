extends "../support/vehicle_suite.gd"
# run with: godot_physics
# run with: jolt


func test_the_braked_track_stays_put_through_a_full_turn():
	ground()
	for rate in [30, 60, 240]:
		for side in [-1.0, 1.0]:
			Engine.physics_ticks_per_second = rate
			var tank := spawn("tank", Transform3D(Basis(Vector3.UP, 0.7), Vector3(20, 0, -30)))
			await seconds(0.2)
			var start := track_at(tank, side)
			var state := {"turned": 0.0, "ahead": tank.basis.z, "moved": 0.0}
			steer(tank, 1.0, maxf(-side, 0.0), maxf(side, 0.0))
			var watch := func():
				state.turned += state.ahead.signed_angle_to(tank.basis.z, Vector3.UP) * -side
				state.ahead = tank.basis.z
				state.moved = maxf(state.moved, track_at(tank, side).distance_to(start))
				return state.turned >= TAU
			await seconds(8.0, watch)
			above(state.turned, TAU, "the turn")
			below(state.moved, 0.001, "the braked track's move at %d Hz" % rate)
			below(tank.get_pivot().distance_to(start), 0.001, "the pivot's miss")
			print("At %d Hz the braked track moved %.4f mm" % [rate, state.moved * 1000.0])
			tank.free()


func test_the_path_does_not_depend_on_the_tick_rate():
	ground()
	var ends := []
	for rate in [30, 60, 240]:
		var tank := spawn()
		await frames(3)
		tank.update_mode = TrackedVehicle3D.UPDATE_MODE_MANUAL
		for levers in [[1, 0, 0], [1, 0.4, 0], [0.6, 0, 1], [-1, 0.2, 0], [0, 0, 0]]:
			steer(tank, levers[0], levers[1], levers[2])
			for tick in 2 * rate:
				tank.advance(1.0 / rate)
		ends.append(tank.position)
		tank.free()
	above(ends[0].length(), 5.0, "the journey")
	below(farthest(ends, [ends[1], ends[2], ends[0]]), 0.001, "the gap between the ends")


func test_half_a_brake_gives_a_wider_arc_and_both_stop_it():
	ground()
	var tank := spawn()
	steer(tank, 0.5, 0.5)
	await seconds(3.0)
	var centre := tank.to_global(Vector3.LEFT * 1.5 * GAUGE)
	await seconds(
		4.0,
		func(): below(absf(tank.position.distance_to(centre) - 1.5 * GAUGE), 0.005, "off the arc")
	)
	check(tank.is_turning(), "it turns")
	steer(tank, 1.0, 1.0, 1.0)
	await seconds(1.0)
	var stopped := tank.position
	await seconds(1.0)
	below(tank.position.distance_to(stopped), 0.0001, "the creep")


func test_it_turns_in_place_only_if_asked_to():
	ground()
	var tank := spawn()
	steer(tank, 0.0, 1.0)
	await seconds(1.0)
	same(tank.transform, Transform3D(), "its place without the option")
	tank.turn_in_place = true
	await seconds(1.5)
	above(tank.rotation.y, 1.0, "the turn")
	below(tank.position.length(), 0.001, "the move")


func test_it_gathers_speed_and_squats_as_it_does():
	ground()
	var tank := spawn()
	tank.throttle = 1.0
	await seconds(1.0)
	below(absf(-tank.position.z - 1.5), 0.06, "the distance off 3 m/s² for a second")
	below(absf(tank.velocity.z + 3.0), 0.06, "the speed's error")
	above(tank.rotation_degrees.x, 0.3, "the nose's rise")


func test_it_pitches_and_rolls_with_a_slope_and_holds_on_it():
	var plane := slope(25.0)
	for heading in [0.0, 1.0, PI / 2.0, PI]:
		var tank := spawn("tank", Transform3D(Basis(Vector3.UP, heading), Vector3.UP * 1.6))
		await seconds(3.0)
		below(degrees(tank.basis.y, plane.normal), 0.2, "the tilt off the slope")
		below(absf(plane.distance_to(tank.position)), 0.005, "the height")
		var parked := tank.position
		await seconds(0.5)
		below(tank.position.distance_to(parked), 0.001, "the slide")
		tank.free()


func test_it_climbs_onto_a_ramp_but_not_one_that_is_too_steep():
	ground()
	for angle in [30.0, 60.0]:
		var axes := Basis(Vector3.RIGHT, deg_to_rad(angle))
		var at := Transform3D(axes, Vector3(0, 0, -6) + axes * Vector3(0, -0.5, -20))
		var ramp = solid(box_shape(Vector3(20, 1, 40)), at)
		var tank := spawn()
		tank.throttle = 1.0
		await seconds(6.0)
		check(
			tank.position.y > 6.0 if angle < 45.0 else tank.position.y < 2.0,
			"%d°: %s" % [angle, tank.position]
		)
		tank.free()
		ramp.free()


func test_one_track_on_a_kerb_rolls_the_hull():
	ground()
	block(Vector3(0.5, 0, -40), Vector3(3, 0.35, -4))
	var tank := spawn()
	tank.throttle = 0.4
	await seconds(6.0)
	below(tank.position.z, -12.0, "how far it got")
	below(absf(track_at(tank, 1.0).y - 0.35), 0.01, "the right track's height")
	below(absf(track_at(tank, -1.0).y), 0.01, "the left track's height")


func test_a_wall_stops_it_and_it_can_turn_away():
	ground()
	var wall = block(Vector3(-30, 0, -12.2), Vector3(30, 3, -12))
	var tank := spawn()
	var hits := []
	tank.collided.connect(
		func(_at, normal, collider, speed): hits.append([normal, collider, speed])
	)
	tank.throttle = 1.0
	var points: PackedVector3Array = tank.get_node("Shape").shape.points
	var stays_out := func():
		for point in points:
			above(tank.to_global(point).z, -12.08, "the hull in the wall")
	await seconds(4.0, stays_out)
	below(absf(tank.position.z + 12.0 - 2.85), 0.02, "the gap to the wall")
	if same(hits.size(), 1, "collisions"):
		check(hits[0][0].z > 0.99 and hits[0][1] == wall and hits[0][2] > 6.0, str(hits))
	tank.brake_left = 1.0
	await seconds(2.8, stays_out)
	tank.brake_left = 0.0
	await seconds(2.0, stays_out)
	above(tank.position.z, -6.0, "how far it got away")


func test_two_tanks_do_not_drive_through_each_other():
	ground()
	var tanks := [
		spawn(), spawn("linked_tank", Transform3D(Basis(Vector3.UP, PI), Vector3(0.5, 0, -15)))
	]
	for tank in tanks:
		tank.throttle = 1.0
	await seconds(4.0)
	above(tanks[0].position.distance_to(tanks[1].position), 5.5, "the distance between them")
	above(tanks[0].position.z, tanks[1].position.z, "their order")
	below(absf(tanks[0].position.y) + absf(tanks[1].position.y), 0.02, "their heights")


func test_it_falls_off_a_ledge_and_lands():
	ground()
	block(Vector3(-5, 0, -10), Vector3(5, 4, 5))
	var tank := spawn("tank", Transform3D(Basis(), Vector3.UP * 4.0))
	var seen := {"air": 0, "dip": 0.0, "landings": []}
	var note := func(at, normal, on, speed):
		seen.landings.append(speed)
		check(absf(at.y) < 0.05 and normal.y > 0.99 and on is StaticBody3D, "where it landed")
	tank.landed.connect(note)
	tank.throttle = 1.0
	var watch := func():
		seen.air += int(not tank.is_on_ground())
		seen.dip = minf(seen.dip, tank.rotation_degrees.x)
		above(tank.position.y, -0.16, "the hull under the ground")
	await seconds(6.0, watch)
	above(seen.air, 20, "frames in the air")
	below(seen.dip, -10.0, "the nose's dip")
	check(seen.landings and seen.landings[0] > 4.0, "landings: %s" % [seen.landings])
	below(
		absf(tank.position.y) + degrees(tank.basis.y, Vector3.UP), 0.1, "how far it is from level"
	)
	below(degrees(tank.get_ground_normal(), Vector3.UP), 0.1, "the normal's error")


func test_a_platform_carries_it_as_a_passenger_or_a_child():
	var deck = block(Vector3(-9, -1, -9), Vector3(9, 0, 9), AnimatableBody3D.new())
	deck.sync_to_physics = false
	var tanks := [
		spawn("tank", Transform3D(Basis(), Vector3.LEFT * 4.0)),
		spawn("tank", Transform3D(Basis(), Vector3(4, 0.5, 0)), deck)
	]
	await seconds(0.3)
	var places := func(): return tanks.map(func(tank): return deck.to_local(tank.global_position))
	var start = places.call()
	for tick in 120:
		await get_tree().physics_frame
		deck.position += Vector3(0.03, 0.01, 0)
		deck.rotate_y(0.005)
	await frames()
	below(farthest(places.call(), start), 0.001, "the drift")
	for tank in tanks:
		below(absf(tank.get_node("TrackLeft").get_travel()), 0.001, "the travel")
		below(absf(tank.find_child("LeftRoad1").position.y - 0.42), 0.001, "a wheel's lift")


func test_scripts_can_rotate_shove_and_teleport_it():
	ground()
	var tank := spawn()
	await frames(3)
	tank.rotate_around(Vector3(-5, 7, 0), PI / 2.0)
	await frames(3)
	below(tank.position.distance_to(Vector3(-5, 0, -5)), 0.001, "the miss")
	below(degrees(-tank.basis.z, Vector3.LEFT), 0.01, "the heading's error")
	tank.velocity += Vector3(0, 0, 3)
	await seconds(2.0)
	below(absf(tank.position.z + 5.0 - 0.51), 0.03, "the skid's error")
	tank.throttle = 1.0
	await seconds(1.0)
	tank.throttle = 0.0
	var travel: float = tank.get_node("TrackLeft").get_travel()
	var to := Transform3D(
		Basis(Vector3.UP, PI / 2.0), tank.position * Vector3(1, 0, 1) + Vector3.LEFT
	)
	tank.teleport(to)
	await seconds(0.5)
	below(tank.position.distance_to(to.origin), 0.001, "the move after a teleport")
	below(absf(tank.get_node("TrackLeft").get_travel() - travel), 0.0001, "the travel it added")


func test_a_scaled_hull_with_its_origin_elsewhere_pivots_on_its_track():
	ground()
	var tank := TrackedVehicle3D.new()
	tank.track_center = Vector3(0.3, -1, 0.5)
	solid(
		box_shape(Vector3(2.5, 1, 4)),
		Transform3D(Basis.from_scale(Vector3.ONE * 0.1), Vector3.UP * 0.1),
		tank
	)
	await seconds(0.5)
	var left := func(): return tank.to_global(tank.track_center + Vector3.LEFT * GAUGE / 2.0)
	var start: Vector3 = left.call()
	steer(tank, 1.0, 1.0)
	await seconds(
		2.0, func(): below(left.call().distance_to(start), 0.0001, "the braked track's move")
	)
	below(absf(start.y), 0.001, "its height")
	above(tank.rotation.y, 1.5, "the turn")
	check(tank.scale.is_equal_approx(Vector3.ONE * 0.1), "the scale")
