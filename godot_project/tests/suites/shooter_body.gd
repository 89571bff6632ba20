extends "../support/shooter_suite.gd"
## A shooter's body on stairs, slopes and platforms, and in the air.
# run with: godot_physics
# run with: jolt


func test_it_takes_stairs_up_and_down_without_leaving_the_floor():
	# Rise, run, whether they are one mesh, whether it runs, and how far it goes sideways.
	for row in [
		[0.17, 0.28, false, false, 0.0],
		[0.17, 0.28, true, true, 0.0],
		[0.22, 0.22, true, false, 0.2],
		[0.33, 0.4, false, true, -0.2],
		[0.06, 0.5, false, false, 0.0],
	]:
		ground()
		var end := staircase(-1.0, row[0], row[1], 5, row[2])
		var hero := shooter()
		await frames(5)
		hero.running = row[3]
		hero.move(Vector3(row[4], 0, -1))
		var seen := {"top": 0.0, "slowest": INF}
		var watch := func():
			check(hero.is_on_floor(), "it keeps to the floor of %s: %v" % [row, hero.position])
			seen.top = maxf(seen.top, hero.position.y)
			if hero.position.z < -0.7:
				seen.slowest = minf(seen.slowest, -hero.get_real_velocity().z)
			return hero.position.z < end - 0.6
		await seconds(12.0, watch)
		below(hero.position.z, end - 0.5, "how far it got on %s" % [row])
		below(absf(seen.top - 5.0 * row[0]), 0.02, "the landing of %s" % [row])
		below(absf(hero.position.y), 0.01, "the floor after %s" % [row])
		var speed := hero.run_speed if row[3] else hero.walk_speed
		above(seen.slowest, 0.45 * speed, "its least speed on %s" % [row])
		clear()


func test_it_climbs_along_a_wall_and_stays_where_it_stops():
	ground()
	staircase(-1.0, 0.18, 0.27, 12)
	block(Vector3(0.4, 0, -9), Vector3(1, 6, 1))
	var hero := shooter()
	for stop in 7:
		hero.move(Vector3(0.5, 0, -1))
		await seconds(0.43)
		hero.move(Vector3.ZERO)
		await seconds(0.3)
		var at := hero.position
		await seconds(0.6, func(): check(hero.is_on_floor(), "it stands on the stairs"))
		below(hero.position.distance_to(at), 0.003, "its creep")
	above(hero.position.y, 0.7, "its height")


func test_a_ledge_over_the_step_height_and_a_steep_slope_stop_it():
	for obstacle in ["ledge", "slope", "low door"]:
		ground()
		var hero := shooter()
		if obstacle == "ledge":
			block(Vector3(-2, 0, -4), Vector3(2, hero.step_height + 0.04, -1))
		elif obstacle == "slope":
			ramp(Vector3(0, 0, -1), 56.0)
		else:
			block(Vector3(-2, 0, -4), Vector3(2, 0.25, -1))
			block(Vector3(-2, 1.9, -4), Vector3(2, 3, -0.5))
		hero.running = true
		hero.move(Vector3.FORWARD)
		await seconds(2.0, func(): below(hero.position.y, 0.12, "its height at a " + obstacle))
		above(hero.position.z, -1.0, "how far it got at a " + obstacle)
		clear()


func test_it_runs_up_and_down_a_slope_and_falls_from_its_top():
	ground()
	ramp(Vector3(0, 0, -1), 35.0)
	var hero := shooter()
	await frames(5)
	hero.running = true
	var keeps_floor := func(): check(hero.is_on_floor(), "it keeps to the slope")
	for direction in [Vector3.FORWARD, Vector3.BACK]:
		hero.move(direction)
		await seconds(1.8, keeps_floor)
		check((hero.position.y > 1.5) == (direction.z < 0.0), "its height: %v" % hero.position)
	hero.move(Vector3.FORWARD)
	await seconds(4.0, func(): return not hero.is_on_floor())
	above(hero.position.y, 6.0 * sin(deg_to_rad(35.0)) - 0.2, "where it leaves the top")
	await seconds(2.0, hero.is_on_floor)
	below(hero.position.y, 0.01, "where it lands")


func test_it_jumps_as_high_as_it_is_told_and_once():
	ground()
	var hero := shooter()
	await frames(5)
	hero.jump_height = 1.0
	hero.jump()
	var heights := []
	var watch := func():
		heights.append(hero.position.y)
		if heights.size() == 20:
			hero.jump()
	await seconds(1.6, watch)
	below(absf(heights.max() - 1.0), 0.02, "the jump's height")
	check(hero.is_on_floor() and heights[-15] < 0.01, "it has landed, and stayed")


func test_it_crouches_under_a_beam_and_stands_only_beyond_it():
	ground()
	block(Vector3(-2, 1.5, -2.5), Vector3(2, 2, -1))
	var hero := shooter()
	var bones := Bones.new(hero)
	hero.crouching = true
	hero.move(Vector3.FORWARD)
	await seconds(5.0, func(): return hero.position.z < -1.5)
	hero.crouching = false
	await seconds(0.5)
	below(bones.at("mixamorig_Head").y, 1.35, "its head under the beam")
	await seconds(2.5)
	above(bones.at("mixamorig_Head").y, 1.45, "its head beyond")


func test_a_platform_carries_it_and_its_feet_keep_still():
	var lift = block(Vector3(-2, -1, -2), Vector3(2, 0, 2), AnimatableBody3D.new())
	var hero := shooter()
	var bones := Bones.new(hero)
	await seconds(0.5)
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(lift, "position", Vector3(6, 1.5, 0), 3.0)
	await seconds(1.0)
	var feet := []
	await seconds(1.5, func(): feet.append(bones.at("mixamorig_LeftFoot") - hero.position))
	below(feet.map(feet[0].distance_to).max(), 0.03, "its foot's movement")
	await seconds(1.0)
	below(hero.position.distance_to(Vector3(6, 2, 0)), 0.1, "where it is carried")


func test_it_faces_its_way_or_its_aim_and_turns_on_the_spot():
	ground()
	var hero := shooter()
	hero.move(Vector3.RIGHT)
	await seconds(1.0)
	below(degrees(-hero.basis.z, Vector3.RIGHT), 2.0, "its facing at ease")
	hero.aim_at(Vector3(0, 1, 500))
	await seconds(1.0)
	below(degrees(-hero.basis.z, Vector3.BACK), 2.0, "its facing while it aims")
	hero.move(Vector3.ZERO)
	hero.aim_at(Vector3(200, 1, 500))
	await seconds(1.0)
	below(degrees(-hero.basis.z, Vector3.BACK), 2.0, "its facing for a target a little aside")
	hero.aim_at(Vector3(0, 1, -500))
	await seconds(1.5)
	below(degrees(-hero.basis.z, Vector3.FORWARD), 4.0, "and for one behind")


func test_a_game_can_move_it_instead():
	ground()
	var hero := shooter()
	var bones := Bones.new(hero)
	hero.set_physics_process(false)
	var strides := []
	var carry := func():
		hero.position.z -= 1.3 / 60.0
		strides.append(bones.at("mixamorig_LeftFoot").z - hero.position.z)
	await seconds(1.5, carry)
	strides.clear()
	await seconds(1.5, carry)
	above(strides.max() - strides.min(), 0.4, "its steps")
