extends "../support/living_suite.gd"
# run with: godot_physics
# run with: jolt
## Starts and stops, in bands round captures of people, and a body that stays out of solids.


func test_a_person_starts_and_stops_as_the_captures_do():
	ground()
	var person := beast("soldier")
	# The speed, and the least and the most seconds of a start and metres of a stop.
	for take in [[1.25, 0.6, 1.5, 0.45, 1.4], [4.7, 0.9, 1.8, 2.2, 3.6]]:
		await seconds(1.0)
		var took := [0.0]
		person.root.drive(Vector3.FORWARD * take[0], 0.0)
		var is_up_to_speed := func():
			took[0] += get_process_delta_time()
			return person.root.get_velocity().length() > 0.95 * take[0]
		await seconds(5.0, is_up_to_speed)
		check(took[0] > take[1] and took[0] < take[2], "a start takes %.2f s" % took[0])
		await seconds(1.5)
		var from := person.root.position
		var steps := heard(person.gait.foot_planted)
		person.go(0.0)
		await seconds(3.0)
		var distance := from.distance_to(person.root.position)
		check(distance > take[3] and distance < take[4], "a stop takes %.2f m" % distance)
		check(steps.size() >= 2 and steps.size() <= 6, "a stop takes %d steps" % steps.size())


func test_a_person_slows_for_a_right_angle_and_turns_back_as_the_captures_do():
	ground()
	# The speed, and the most sideways acceleration in the captures.
	for take in [[1.25, 3.0], [3.0, 5.5]]:
		var person := beast("soldier")
		var speeds := []
		person.root.drive(Vector3.FORWARD * take[0], 0.0)
		await seconds(2.5)
		var heading := [0.0]
		var has_turned := func():
			var rate: float = (person.root.rotation.y - heading[0]) / get_process_delta_time()
			heading[0] = person.root.rotation.y
			speeds.append(person.root.get_velocity().length())
			below(rate * speeds[-1], 1.1 * take[1], "the sideways acceleration")
			below(rad_to_deg(rate), 210.0, "the rate of the turn")
			return heading[0] > PI / 2.0
		person.root.drive(Vector3.FORWARD * take[0], 3.0)
		await seconds(1.2, has_turned)
		above(heading[0], PI / 2.0, "the turn")
		check(speeds.min() > 0.45 * take[0] and speeds.min() < 0.8 * take[0], str(speeds.min()))
		person.root.free()


func test_agility_shortens_a_stop():
	ground()
	var distances := []
	for agility in [1.0, 4.0]:
		var horse := beast("horse")
		horse.root.agility = agility
		horse.go(2.0)
		await seconds(2.5)
		var from := horse.root.position
		horse.go(0.0)
		await seconds(4.0)
		distances.append(from.distance_to(horse.root.position))
		horse.root.free()
	below(distances[1], 0.5 * distances[0], "the agile stop")


func test_a_root_that_the_game_jerks_about_does_not_drop_the_body():
	ground()
	for model in ["horse", "soldier", "dinosaur"]:
		var it := beast(model)
		it.root.update_mode = SurfaceCrawler3D.UPDATE_MODE_MANUAL
		await seconds(0.5)
		var standing := it.hips()
		for froude in [4.0, 0.0, -1.0, 3.0, 0.0]:
			var speed := it.speed_at(absf(froude)) * signf(froude)
			var move := func():
				it.root.position.z -= speed * get_process_delta_time()
				above(it.hips() / standing, 0.7, "the hips of the " + model)
			await seconds(1.0, move)
		it.root.free()


func test_it_stops_before_a_wall_and_before_rails_of_any_height():
	ground()
	for model in ["horse", "soldier"]:
		for top in [3.0, 1.1, 0.55]:
			var box := AABB(
				Vector3(-9, 0.0 if top > 2.0 else top - 0.08, -12), Vector3(18, 0, 0.06)
			)
			box.end.y = top
			var wall := obstacle(box)
			var it := beast(model)
			var what := "the %s at %s m" % [model, top]
			it.go(2.0)
			await seconds(6.0)
			var front: float = Hide.bounds(it.skin.posed()).position.z
			above(front, box.end.z - 0.02, "the nose of " + what)
			below(front, box.end.z + 0.6, "the gap before " + what)
			it.root.free()
			wall.free()


func test_it_slides_past_a_tree_and_does_not_jump_at_it():
	ground()
	var trunk := CylinderShape3D.new()
	trunk.radius = 0.3
	trunk.height = 8.0
	solid(trunk, Transform3D(Basis(), Vector3(0.25, 0, -6)))
	var horse := beast("horse")
	horse.root.auto_jump = true
	horse.go(0.3)
	var keeps_out := func():
		var distances := Array(horse.skin.posed()).map(
			func(point): return Vector2(point.x - 0.25, point.z + 6.0).length()
		)
		above(distances.min(), 0.26, "the skin's distance from the tree's middle")
	await seconds(9.0, keeps_out)
	below(horse.root.position.z, -9.0, "its place past the tree")


func test_it_goes_through_a_wood_without_slowing_or_turning():
	ground()
	var trunks := []
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for index in 36:
		var place := Vector2(index % 6 - 2.5 + 0.5 * (index / 6 % 2), -4.0 - index / 6) * 2.8
		place.x += random.randf_range(-0.5, 0.5) if index != 8 else 0.0
		trunks.append(AABB(Vector3(place.x - 0.2, 0, place.y - 0.2), Vector3(0.4, 8, 0.4)))
		obstacle(trunks[-1])
	for trial in [["horse", 0.2], ["horse", 1.5], ["soldier", 0.2], ["soldier", 1.5]]:
		var it := beast(trial[0])
		it.go(trial[1])
		var is_through := func():
			for trunk in trunks:
				if (trunk.position - it.root.position).length() < 1.8 * it.height:
					below(it.depth_in(trunk), 0.03, "the skin in a trunk, for %s" % [trial])
			return it.root.position.z < -28.0
		await seconds(1.0 + 1.3 * 28.0 / it.speed_at(trial[1]), is_through)
		below(it.root.position.z, -28.0, "the place of %s" % [trial])
		below(absf(it.root.rotation.y), 0.001, "its change of heading")
		it.root.free()


func test_it_ducks_under_a_roof():
	ground()
	for trial in [["horse", 1.75], ["soldier", 1.65]]:
		var box := AABB(Vector3(-9, trial[1], -9), Vector3(18, 2, 3))
		var roof := obstacle(box)
		var it := beast(trial[0])
		it.go(0.25)
		await seconds(8.0, func(): below(it.depth_in(box), 0.04, "its skin in the roof"))
		below(it.root.position.z, -10.5, "the %s's place past the roof" % trial[0])
		it.root.free()
		roof.free()


func test_it_stops_at_a_drop_with_every_foot_down():
	block(Vector3(-20, -9, -14), Vector3(20, 0, 20))
	for froude in [0.2, 3.0]:
		var horse := beast("horse")
		var steps := steps_of(horse.root)
		horse.go(froude)
		await seconds(12.0)
		for leg in 4:
			var last: Array = steps.filter(func(step): return step[1] == leg).back()
			check(last[0] and last[2].z > -14.0 and absf(last[2].y) < 0.01, "a foot is down")
		below(horse.root.position.z, -12.5, "its place near the rim")
		horse.root.free()


func test_it_stands_on_a_step_as_high_as_its_ride_height():
	ground()
	var horse := beast("horse")
	var box := AABB(Vector3(-9, 0, -40), Vector3(18, 0.97 * horse.root.ride_height, 36))
	obstacle(box)
	horse.go(0.2)
	await seconds(7.0)
	above(horse.root.position.y, 0.5, "its climb")
	below(horse.depth_in(box), 0.03, "its skin in the step")


func test_wanderers_stay_in_a_pen_of_rails():
	ground()
	var pens := []
	for pen in 8:
		var middle := Vector3.RIGHT * (12.0 * pen - 45.0)
		for height in [0.45, 1.0]:
			for side in [-4.0, 4.0]:
				obstacle(AABB(middle + Vector3(-4, height, side), Vector3(8, 0.1, 0.05)))
				obstacle(AABB(middle + Vector3(side, height, -4), Vector3(0.05, 0.1, 8)))
		var horse := beast("horse")
		horse.root.teleport(Transform3D(Basis(), middle))
		add(CrawlerWander.new(), horse.root).seed = pen + 1
		pens.append([middle, horse.bones])
	for second in 60:
		await seconds(1.0)
		for pen in pens:
			var offset: Vector3 = (pen[1].at("Head") - pen[0]).abs()
			below(maxf(offset.x, offset.z), 4.05, "a head's distance from the middle of its pen")


func test_every_upright_download_climbs_stairs():
	var keys := menagerie_keys()
	for model in keys.keys().filter(func(it): return keys[it].build == "upright"):
		if keys[model].legs <= 0:
			continue
		var it := beast(keys[model])
		var level := [obstacle(AABB(Vector3(-50, -1, -50), Vector3(100, 1, 100)))]
		for step in 7:
			var corner := Vector3(-9, -1, -23.0 - 0.4 * step)
			var stair := AABB(corner * it.height, Vector3(18, 1.25 + 0.25 * step, 20) * it.height)
			level.append(obstacle(stair))
		it.go(0.2)
		await seconds(9.0 * it.height / it.speed_at(0.2) + 1.0)
		above(it.root.position.y / it.height, 1.7, "the climb of " + model)
		for node in level + [it.root]:
			node.free()
