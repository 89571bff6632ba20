extends "../support/living_suite.gd"
# run with: godot_physics
# run with: jolt
## Jumps: their shape, their aim, and those that an animal makes by itself.


func test_a_horse_crouches_leaves_hind_feet_last_and_lands_on_its_forefeet():
	ground()
	var horse := beast("horse")
	await seconds(0.5)
	var standing := horse.skin.height_of("LeftThigh")
	var steps := steps_of(horse.root)
	var lowest := {"before": INF, "after": INF}
	var pitches := []
	var landings := heard(horse.root.landed)
	check(horse.root.jump_to(Vector3(0, 0, -3)), "it can jump there")
	var watch := func():
		var trunk := horse.bones.at("LeftHumerus") - horse.bones.at("LeftThigh")
		var when := "after" if landings else "before"
		lowest[when] = minf(lowest[when], horse.skin.height_of("LeftThigh"))
		pitches.append(rad_to_deg(atan2(trunk.y, -trunk.z)))
	await seconds(3.0, watch)
	below(lowest.before, standing - 0.1, "the crouch")
	below(lowest.after, standing - 0.05, "the landing's dip")
	above(pitches.max() - pitches[0], 20.0, "the nose's rise")
	below(pitches.min() - pitches[0], -15.0, "the nose's fall")
	var lifts := steps.filter(func(step): return not step[0])
	var plants := steps.filter(func(step): return step[0])
	below(lifts[0][2].z, 0.0, "the place of the first foot to leave")
	above(lifts[3][2].z, 0.0, "the place of the last foot to leave")
	below(plants[0][2].z, -3.0, "the place of the first foot to land")
	below(absf(horse.skin.height_of("LeftThigh") - standing), 0.03, "its height afterwards")


func test_jump_to_lands_on_its_point():
	ground()
	block(Vector3(-4, 0, -6), Vector3(-0.6, 0.5, 6))
	for model in ["horse", "soldier", "dinosaur"]:
		for point in [Vector3(0.2, 0, -1.8), Vector3(1.5, 0, 1.0), Vector3(-1.5, 0.5, 0.0)]:
			var it := beast(model)
			it.root.teleport(Transform3D(Basis(), Vector3.RIGHT * 0.2))
			await seconds(0.3)
			var landings := heard(it.root.landed)
			check(it.root.jump_to(point), "the %s can jump to %s" % [model, point])
			await seconds(5.0)
			same(landings.size(), 1, "the landings")
			below(it.root.position.distance_to(point), 0.1 * it.height, "the %s's miss" % model)
			it.root.free()


func test_jump_to_refuses_what_is_too_far_too_high_or_behind_a_wall():
	ground()
	block(Vector3(1, 0, -4), Vector3(1.2, 5, 4))
	block(Vector3(-6, 0, -2), Vector3(-2, 3, 2))
	var horse := beast("horse")
	await seconds(0.3)
	for point in [Vector3(0, 0, -30), Vector3(-3, 3, 0), Vector3(2.5, 0, 0)]:
		check(not horse.root.jump_to(point), "it refuses %s" % point)
	expect_error("jump_to")
	check(not horse.root.jump_to(Vector3(NAN, 0, 0)), "it refuses NaN")
	await seconds(1.0)
	below(horse.root.position.length(), 0.001, "its movement")


func test_it_clears_a_fence_by_itself_at_any_speed():
	ground()
	for trial in [["horse", 1.0], ["soldier", 0.5]]:
		var box := AABB(Vector3(-9, trial[1] - 0.1, -12), Vector3(18, 0.1, 0.08))
		var rail := obstacle(box)
		for froude in [0.2, 1.0, 3.5]:
			var it := beast(trial[0])
			var what := "the %s at a Froude number of %s" % [trial[0], froude]
			it.root.auto_jump = true
			it.go(froude)
			await seconds(0.5)
			var standing := it.hips()
			var is_past := func():
				if absf(it.root.position.z + 12.0) < 2.5:
					below(it.depth_in(box), 0.02, "the skin in the rail, of " + what)
				above(it.hips() / standing, 0.5, "the hips of " + what)
				return it.root.position.z < -19.0
			await seconds(20.0, is_past)
			below(it.root.position.z, -19.0, "the place of " + what)
			it.root.free()
		rail.free()


func test_it_takes_a_ledge_a_drop_and_a_gap_but_not_a_high_wall():
	block(Vector3(-9, -5, -30), Vector3(9, 0, 9))
	block(Vector3(-9, 0, -19), Vector3(9, 1.1, -10))
	block(Vector3(-9, -5, -60), Vector3(9, 0, -32.5))
	block(Vector3(-9, 0, -46), Vector3(9, 2.2, -45))
	var horse := beast("horse")
	var landings := heard(horse.root.landed)
	horse.root.auto_jump = true
	horse.go(1.5)
	await seconds(18.0)
	same(landings.map(func(at): return snappedf(at.y, 0.1)), [1.1, 0.0, 0.0], "where it lands")
	below(absf(horse.root.position.z + 43.3), 0.7, "its place before the wall")


func test_it_keeps_its_speed_through_a_jump():
	ground()
	block(Vector3(-9, 0, -20), Vector3(9, 0.8, -19.9))
	for speed in [1.5, 3.0, 4.0, 5.0]:
		var horse := beast("horse")
		horse.root.auto_jump = true
		horse.root.drive(Vector3.FORWARD * speed, 0.0)
		await seconds(2.0)
		var is_past := func():
			above(-horse.root.get_velocity().z, 0.7 * speed, "its speed, driven at %s m/s" % speed)
			return horse.root.position.z < -26.0
		await seconds(20.0, is_past)
		horse.root.free()


func test_it_does_not_pass_a_wall_that_stands_close_behind_a_fence():
	ground()
	block(Vector3(-30, 0, -25), Vector3(30, 0.9, -24.9))
	for gap in [2.5, 3.5, 4.0, 4.5, 5.0, 6.0]:
		var box := AABB(Vector3(-30, 0, -25.1 - gap), Vector3(60, 3, 0.1))
		var wall := obstacle(box)
		for speed in [8.0, 10.0]:
			var horse := beast("horse")
			horse.root.auto_jump = true
			horse.root.drive(Vector3.FORWARD * speed, 0.0)
			await seconds(7.0)
			var nose: float = Hide.bounds(horse.skin.posed()).position.z
			above(nose, box.end.z - 0.05, "its nose, with a gap of %s m at %s m/s" % [gap, speed])
			horse.root.free()
		wall.free()


func test_it_slows_before_a_fence_that_has_little_room_behind_it():
	ground()
	block(Vector3(-30, 0, -20), Vector3(30, 0.8, -19.9))
	for gap in [4.5, 6.0, 8.0, 10.0]:
		var wall: Node3D = block(Vector3(-30, 0, -20.1 - gap), Vector3(30, 3, -20.0 - gap))
		var horse := beast("horse")
		var landings := heard(horse.root.landed)
		var speeds := []
		horse.root.auto_jump = true
		horse.root.drive(Vector3.FORWARD * 8.0, 0.0)
		var watch := func():
			if landings:
				speeds.append(horse.root.get_velocity().length())
		await seconds(10.0, watch)
		same(landings.size(), 1, "its jumps, with a gap of %s m" % gap)
		for frame in range(3, speeds.size()):
			below(speeds[frame - 1] - speeds[frame], 0.6, "a frame's braking in %s m" % gap)
		horse.root.free()
		wall.free()


func test_a_runner_hops_over_a_pole_without_being_told_to():
	ground()
	for top in [0.2, 0.3, 0.45]:
		var box := AABB(Vector3(-9, top - 0.08, -20), Vector3(18, 0.08, 0.08))
		var pole := obstacle(box)
		for froude in [1.0, 4.0]:
			var horse := beast("horse")
			horse.go(froude)
			var is_past := func():
				if absf(horse.root.position.z + 20.0) < 1.5:
					below(horse.depth_in(box), 0.01, "its skin in a pole at %s m" % top)
				return horse.root.position.z < -24.0
			await seconds(9.0, is_past)
			below(horse.root.position.z, -24.0, "its place")
			horse.root.free()
		pole.free()


func test_a_path_leads_over_a_fence_only_if_it_jumps_or_the_fence_is_low():
	block(Vector3(-6, -1, -20), Vector3(6, 0, 6))
	for x in [-6.0, 5.0]:
		block(Vector3(x, 0, -20), Vector3(x + 1.0, 4, 6))
	var goal: Node3D = add(Node3D.new())
	goal.position.z = -15.0
	for trial in [[1.0, true, true], [1.0, false, false], [0.55, false, true]]:
		var fence: Node3D = block(Vector3(-6, 0, -8), Vector3(6, trial[0], -7.9))
		var horse := beast("horse")
		horse.root.auto_jump = trial[1]
		var map: SkitterSurfaceMap3D = add(SkitterSurfaceMap3D.new())
		var wander := CrawlerWander.new()
		wander.mode = CrawlerWander.MODE_SEEK
		wander.target = goal.get_path()
		wander.surface_map = map.get_path()
		wander.speed = 3.0
		var arrivals := heard(wander.arrived)
		add(wander, horse.root)
		map.bake()
		await seconds(25.0, func(): return not arrivals.is_empty())
		same(horse.root.position.z < -10.0, trial[2], "whether it is across, for %s" % [trial])
		for node in [horse.root, map, fence]:
			node.free()


func test_a_jump_replays_from_a_snapshot():
	ground()
	block(Vector3(-9, 0.8, -9), Vector3(9, 0.9, -8.9))
	var horse := beast("horse")
	horse.root.auto_jump = true
	horse.go(1.5)
	for wait in [1.6, 0.3, 0.3, 0.3]:
		await seconds(wait)
		var saved := horse.root.save_state()
		await seconds(1.5)
		var expected := horse.bones.all()
		horse.root.restore_state(saved)
		await seconds(1.5)
		below(farthest(horse.bones.all(), expected), 0.001, "the replay's difference")
		horse.root.restore_state(saved)


func test_a_frog_and_a_rabbit_hop_at_the_speed_that_is_asked_for():
	var keys := downloads(["quat_frog", "rabbit_a"])
	ground()
	for model in keys:
		var it := beast(keys[model])
		var steps := steps_of(it.root)
		var hind_lifts := {}
		it.go(0.4)
		await seconds(1.0)
		var from := it.root.position.z
		var watch := func():
			for step in steps.filter(func(step): return not step[0]):
				if it.root.to_local(step[2]).z > 0.0:
					hind_lifts.get_or_add(step[1], []).append(Engine.get_physics_frames())
			steps.clear()
		await seconds(20.0, watch)
		below(absf((from - it.root.position.z) / 20.0 / it.speed_at(0.4) - 1.0), 0.1, "its lag")
		var pair := hind_lifts.values()
		pair.sort_custom(func(a, b): return a.size() > b.size())
		var has_partner := func(tick):
			return pair[1].any(func(other): return absi(other - tick) < 4)
		above(pair[0].filter(has_partner).size(), 0.8 * pair[0].size(), model + "'s paired pushes")
		it.root.free()
