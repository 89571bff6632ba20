extends "../support/animal_suite.gd"
## Gaits, their changes, and the dials of a body. The paddock judges each gait by itself.

const HORSE_HIPS := 1.28


func test_gaits_follow_speed_with_hysteresis_and_no_hitch():
	block(Vector3(-5, -1, -400), Vector3(5, 0, 5))
	var horse := animal("horse")
	var bones := Bones.new(horse)
	var changes := []
	var last := {"gait": &"stand", "pose": [], "moved": []}
	await frames(3)
	for tick in 2400:
		var speed := 9.0 * (1.0 - absf(tick / 1200.0 - 1.0))
		horse.drive(Vector3.FORWARD * speed, 0.0)
		await frames()
		if gait_of(horse).get_gait() != last.gait:
			last.gait = gait_of(horse).get_gait()
			changes.append([last.gait, speed])
		var pose := ["Pelvis", "Chest", "Head"].map(bones.at)
		var moved := range(last.pose.size()).map(func(it): return pose[it] - last.pose[it])
		if last.moved:
			below(farthest(moved, last.moved) * 3600.0, 12.0 * 9.8, "the trunk's jolt in m/s²")
		last.merge({"pose": pose, "moved": moved}, true)
	var order := changes.map(func(it): return String(it[0]))
	same(
		order.slice(0, 7),
		"walk trot canter gallop canter trot walk".split(" ") as Array,
		"the gaits"
	)
	above(changes[1][1] - changes[6][1], 0.15, "the gap between taking up a trot and leaving it")


func test_the_inside_leg_leads():
	ground()
	for turn in [-0.6, 0.6]:
		var horse := animal("horse")
		horse.drive(Vector3.FORWARD * speed_at(4.0, HORSE_HIPS), turn)
		await seconds(2.0)
		var landings := await _landings(horse)
		# The leading foreleg lands just after the other.
		var left_after := wrapf(landings[0] - landings[1], -0.5, 0.5)
		above(left_after * signf(turn), 0.05, "the lead in a turn of %s" % turn)
		horse.free()


func test_a_fast_gait_can_be_chosen():
	ground()
	# The legs are front left, front right, back left and back right.
	var together := {"trot": [0, 3], "pace": [0, 2], "bound": [2, 3], "hop": [0, 3]}
	for gait in together:
		var horse := animal("horse")
		gait_of(horse).fast_gait = ClassDB.class_get_integer_constant(
			"LegGaitController", "FAST_GAIT_" + gait.to_upper()
		)
		horse.drive(Vector3.FORWARD * speed_at(3.0, HORSE_HIPS), 0.0)
		await seconds(2.0)
		same(gait_of(horse).get_gait(), gait, "the gait")
		var landings := await _landings(horse)
		var apart := wrapf(landings[together[gait][0]] - landings[together[gait][1]], -0.5, 0.5)
		below(absf(apart), 0.06, "the gap between the partners of a " + gait)
		horse.free()


func test_every_manoeuvre_takes_real_steps_and_ends_at_home():
	ground()
	for model in ["horse", "soldier", "dinosaur"]:
		var creature := animal(model)
		await seconds(0.5)
		var skin := SkinOf.new(creature)
		var steps := steps_of(creature)
		for order in [[Vector3.BACK, 0.0], [0.6 * Vector3.RIGHT, 0.0], [Vector3.ZERO, 1.5]]:
			var what := "%s at %s" % [model, order]
			steps.clear()
			creature.drive(order[0], order[1])
			await seconds(2.0)
			below(skin.depth_and_stretch().x, 0.03, "the deepest skin of " + what)
			creature.drive(Vector3.ZERO, 0.0)
			await seconds(2.5)
			above(steps.size(), 8, "the steps of " + what)
			same(gait_of(creature).get_gait(), &"stand", "the gait of " + what)
			for step in steps.filter(func(it): return it[0]).slice(-1):
				var home: Node3D = gait_of(creature).get_child(step[1])
				below(home.global_position.distance_to(step[2]), 0.2, "the last step of " + what)
		creature.free()


func test_it_banks_into_a_turn_and_its_head_leads():
	ground()
	var horse := animal("horse")
	var bones := Bones.new(horse)
	horse.drive(Vector3.FORWARD * 6.0, 0.6)
	await seconds(3.0)
	var chest := horse.to_local(bones.at("Chest"))
	above(rad_to_deg(atan2(-chest.x, chest.y)), 8.0, "its lean to the left")
	below(horse.to_local(bones.at("Head")).x, chest.x - 0.1, "its head's place")


func test_the_dials():
	ground()
	var plain := await _figures({})
	below((await _figures({"crouch": 1.0})).hips, 0.8 * plain.hips, "crouching hips")
	above(
		(await _figures({"stride": 0.7})).cadence,
		1.2 * plain.cadence,
		"the cadence of short strides"
	)
	above((await _figures({"energy": 2.0})).lift, 1.15 * plain.lift, "a lively foot's lift")
	below((await _figures({"weight": 2.0})).hips, plain.hips - 0.005, "heavy hips")


func test_a_standing_creature_breathes_and_shifts_its_weight_over_still_feet():
	ground()
	var horse := animal("horse")
	var bones := Bones.new(horse)
	await seconds(1.0)
	var chest := AABB(bones.at("Chest"), Vector3.ZERO)
	var hoof := _tip_of(horse, 0)
	var start := bones.at(hoof)
	for frame in 600:
		await frames()
		chest = chest.expand(bones.at("Chest"))
		below(bones.at(hoof).distance_to(start), 0.001, "the hoof's slide")
	above(minf(chest.size.x, chest.size.y), 0.002, "the chest's least movement")


func _tip_of(creature: Node, leg: int) -> String:
	return part(creature, "SpiderLegIK3D").get("legs/%d/tip_bone" % leg)


## The phase at which each leg last landed, in two more seconds.
func _landings(creature: Node) -> Dictionary:
	var phases := {}
	var gait := gait_of(creature)
	gait.foot_planted.connect(func(leg, _at, _normal, _on): phases[leg] = gait.get_phase())
	await seconds(2.0)
	return phases


func _figures(dials: Dictionary) -> Dictionary:
	var horse := animal("horse")
	var bones := Bones.new(horse)
	for dial in dials:
		part(horse, "SkitterBody").set(dial, dials[dial])
	horse.drive(Vector3.FORWARD * 1.6, 0.0)
	await seconds(2.0)
	var figures := {"hips": 0.0, "lift": 0.0, "cadence": gait_of(horse).get_cadence()}
	for frame in 150:
		await frames()
		figures.hips += bones.at("Pelvis").y / 150.0
		figures.lift = maxf(figures.lift, bones.at(_tip_of(horse, 0)).y)
	horse.free()
	return figures


func test_a_horse_keeps_its_gait_without_a_leg_that_is_removed():
	ground()
	var horse: SurfaceCrawler3D = animal("horse")
	horse.drive(Vector3.FORWARD, 0.0)
	await seconds(1.0)
	part(horse, "SpiderLegIK3D").remove_leg(0)
	var steps := steps_of(horse)
	await seconds(4.0)
	check(gait_of(horse).get_gait() != &"", "it has a natural gait")
	above(steps.size(), 6, "the steps of its other legs")
	check(steps.all(func(step): return step[1] != 0 or not step[0]), "the lost foot never lands")


func test_a_horse_that_is_restored_in_a_pause_is_drawn_as_it_was_saved():
	ground()
	var horse: SurfaceCrawler3D = animal("horse")
	var bones := Bones.new(horse)
	await seconds(1.0)
	var state := horse.save_state()
	var standing := bones.all()
	horse.drive(Vector3.FORWARD * 8.0, 0.0)
	await seconds(2.0)
	get_tree().paused = true
	horse.restore_state(state)
	await frames(2)
	below(farthest(standing, bones.all()), 0.25, "a bone's distance from where it stood")
	get_tree().paused = false
