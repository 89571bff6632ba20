extends "../support/gunner_suite.gd"
## A guard that is not yet fighting.


func test_a_calm_guard_walks_its_round_with_rests_and_its_rifle_down():
	await open()
	await seconds(0.5)
	var route: Array = guard.route.get_children().map(func(point): return point.position)
	for corner in [1, 2, 3, 0]:
		var walk := func():
			below(speed(), 1.3, "its speed")
			below((-on_rifle("Muzzle").basis.z).y, -0.2, "the rifle's rise")
			check(not guard.is_on_wall(), "it bumps into nothing")
			return is_at(route[corner]) and speed() < 0.01
		await until(9.0, walk, "it reaches a waypoint")
		await seconds(1.0)
		check(is_at(route[corner]), "it rests there")
	same(guard.get_node("Label").text, "CALM\nIdle > Next waypoint > Walk", "the label")


func test_its_feet_are_on_the_stairs():
	await open(null, "East")
	var heights := {"flat": [], "stairs": []}
	var measure := func():
		var lowest := INF
		for side in ["Left", "Right"]:
			var toe := bones.at("mixamorig_%sToeBase" % side)
			lowest = minf(lowest, toe.y - clampf(ceilf((toe.x - 6.2) / 0.3), 0.0, 6.0) / 6.0)
		heights["flat" if guard.position.x < 5.4 else "stairs"].append(lowest)
		return guard.position.x > 8.2
	await until(10.0, measure, "it climbs")
	above(guard.position.y, 0.99, "its height")
	above(heights.stairs.min(), heights.flat.min() - 0.025, "the lower toe's least height")
	below(heights.stairs.max(), heights.flat.max() + 0.05, "and its greatest")


func test_it_does_not_see_behind_it_through_a_wall_or_too_far():
	await open()
	for places in [
		[Vector3(4, 0, 0), Vector3(4, 0, -3)],
		[Vector3(0, 0, 4), HIDDEN],
		[Vector3(-12.8, 0, -9), Vector3(-12.8, 0, 9)],
	]:
		guard.transform = Transform3D(Basis(Vector3.UP, PI), places[0])
		put_player(places[1])
		guard.agent.abort_plan()
		await seconds(1.3)
		check(guard.get_node("Label").text.begins_with("CALM"), "it is calm")
		below(speed() + shots.size(), 0.01, "what it does")


func test_a_glimpse_stops_its_walk_but_does_not_make_it_aim():
	await open()
	await until(3.0, func(): return speed() > 1.0, "it walks")
	put_player(Vector3(8, 0, 1))
	await seconds(0.75)
	put_player(HIDDEN)
	var stand := func():
		above(miss(Vector3(8, 1.35, 1)), 10.0, "how far the rifle is off")
		return speed() < 0.01
	await until(0.4, stand, "it stops")
	await until(9.0, is_at.bind(Vector3(8, 0, 1), 2.1), "it goes to see")


func test_it_investigates_a_noise_looks_around_and_calms_down():
	await open(Vector3(-3, 0, 1))
	var noise := Vector3(-3, 0, -4.5)
	put_player(noise)
	await frames(2)
	player.make_noise(8.0)
	put_player(HIDDEN)
	await until(5.0, func(): return speed() > 1.5, "it walks briskly")
	await until(4.0, func(): return is_at(noise, 2.1) and speed() < 0.01, "it gets there")
	var turns := []
	var look := func():
		var head: Vector3 = guard.to_local(bones.pose("mixamorig_Head") * Vector3(0, 0, 100))
		turns.append(rad_to_deg(atan2(head.x, -head.z)))
		below((-on_rifle("Muzzle").basis.z).y, -0.2, "the rifle's rise")
	await seconds(3.5, look)
	check(turns.min() < -30.0 and turns.max() > 30.0, "it looks both ways")
	await until(12.0, func(): return speed() > 1.1, "it patrols again")
	check(guard.get_node("Label").text.begins_with("CALM") and shots.is_empty(), "it is calm")


func test_the_player_is_heard_running_and_not_walking():
	await open(Vector3(0, 0, 5.8))
	for row in [[[], "CALM"], [["run"], "ALERT"]]:
		put_player(Vector3(-1, 0, 8.5))
		var held: Array = ["turn_right"] + row[0]
		held.map(func(action): Input.action_press(action))
		await seconds(0.6)
		held.map(func(action): Input.action_release(action))
		above(player.position.x, -0.8, "how far the player got")
		check(guard.get_node("Label").text.begins_with(row[1]), row[1])


func test_the_players_shot_in_the_back_sends_it_to_cover():
	await open(Vector3(3, 0, -2))
	guard.rotation.y = 0.0
	put_player(Vector3(3, 0, 5))
	await seconds(0.4)
	Input.action_press("fire")
	await seconds(0.1)
	Input.action_release("fire")
	await until(1.0, func(): return speed() > 2.5, "it runs")
	await until(4.0, func(): return speed() < 0.05, "it stops")
	check(is_shielded_from(player.position), "it is in cover")


func test_no_guard_is_ever_stuck_while_the_player_pops_up_all_over_the_yard():
	build()
	await start()
	var random := RandomNumberGenerator.new()
	random.seed = 7
	var guards: Array = demo.get_node("Guards").get_children()
	var blocked := [0, 0, 0]
	var watch := func():
		for i in 3:
			var one = guards[i]
			var is_pushing: bool = one.is_on_wall() and one.get_real_velocity().length() < 0.3
			blocked[i] = blocked[i] + 1 if is_pushing else 0
			below(blocked[i], 45, "ticks blocked: %s at %v" % [one.agent.get_task(), one.position])
	for turn in 20:
		var anywhere := Vector3(random.randf_range(-13, 13), 0, random.randf_range(-10, 10))
		var map := get_world_3d().navigation_map
		put_player(NavigationServer3D.map_get_closest_point(map, anywhere))
		await frames(20)
		player.shoot()
		for _hit in turn % 4:
			guards[turn % 3].take_hit(player.position)
		await seconds(6.0, watch)


func test_a_comrades_fire_brings_the_others_and_no_two_share_cover():
	build()
	player.position = Vector3(2, 0, 5.5)
	var guards: Array = demo.get_node("Guards").get_children()
	guard = guards[0]
	guard.rotation.y = -2.3
	var have_fired := {}
	for one in guards:
		one.fired.connect(func(_muzzle, _end): have_fired[one] = true)
	await start()
	var watch := func():
		for i in 3:
			if guards[i].velocity.length() + guards[i - 1].velocity.length() < 0.01:
				above(guards[i].position.distance_to(guards[i - 1].position), 0.8, "their gap")
		return have_fired.size() == 3
	await until(30.0, watch, "all three fire")
