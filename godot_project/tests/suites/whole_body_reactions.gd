extends "../support/whole_body_suite.gd"
# run with: godot_physics
# run with: jolt fps=144 physics_thread


func test_a_blow_moves_what_it_hits_and_dies_away():
	await each(PEOPLE + ANIMALS, _flinch)


func test_a_heavier_body_flinches_less():
	await each(["soldier"], _masses)


func test_it_shows_through_aiming_with_both_hands_on_the_rifle():
	var who := figure("soldier")
	var reaction: SkitterReaction = modifier(who, SkitterReaction.new())
	weapon_aim(who)
	var order := who.skeleton.get_children()
	await seconds(1.0)
	reaction.hit(who.bones.at("mixamorig_Spine2"), Vector3(10, 0, -20))
	var misses := []
	var watch := func():
		misses.append(who.miss())
		check_grip(who)
	await seconds(2.0, watch)
	above(misses.max(), 3.0, "how far the rifle is thrown")
	below(misses[-1], 0.1, "the miss afterwards")
	same(who.skeleton.get_children(), order, "the order of the modifiers")


func test_the_muzzle_of_a_corpse_is_where_its_rifle_lies():
	ground()
	var who := figure("soldier")
	var aim := weapon_aim(who)
	# A barrel that dips into the floor would have its muzzle drawn back.
	aim.wall_mask = 0
	SkitterRigger.rig_whole_body(who.model)
	await seconds(0.5)
	who.skeleton.get_node("SkitterRagdoll").go_limp()
	await seconds(3.0)
	var muzzle: Node3D = aim.get_node(aim.muzzle)
	below(aim.get_muzzle_transform().origin.distance_to(muzzle.global_position), 0.02, "the gap")


func test_a_shove_is_taken_with_steps():
	await each(["soldier", "ual_rigify", "horse", "quat_raptor", "m2m_spider"], _shove)


func test_a_hurt_leg_limps_and_slows():
	await each(["horse", "quat_raptor"], _limp)


func test_a_hurt_person_lurches_over_that_leg():
	await each(["soldier"], _lurch)


func test_a_spider_with_no_left_legs_sags_and_drags():
	await each(["spider_bot", "m2m_spider"], _one_sided)


func test_a_severed_leg_leaves_the_skin_and_drops():
	await each(["soldier", "m2m_horse", "quat_raptor"], _sever)


func test_bad_blows_and_wounds_get_one_message_each():
	ground()
	var who := await subject("soldier")
	expect_error("`hit` was given NaN")
	expect_error("`mass` is -1")
	expect_error('"mixamorig_Head" is not on a leg')
	expect_error('"mixamorig_Hips" carries the whole body')
	expect_error('`bone_name` is "Paw"')
	who.reaction.mass = -1.0
	for _again in 2:
		who.reaction.hit(Vector3.ZERO, Vector3(NAN, 0, 0))
		who.reaction.hit(Vector3(9e9, 0, 0), Vector3(1e30, 0, 0))
		who.reaction.hurt_leg("mixamorig_Head", 1.0)
		who.reaction.sever("mixamorig_Hips")
		who.reaction.sever("Paw")
		await seconds(0.3)
	check(who.bones.is_finite(), "the pose is finite")
	below(who.root.position.length(), 3.0, "how far it was thrown")


func _flinch(who: Subject):
	# An animal that stands moves its head and its tail.
	var watched := func(): return who.bones.all() if who.player else who.hips.map(who.bones.at)
	var rest: Array = watched.call()
	var feet := who.footing()
	var point := who.bones.at(who.head)
	var moves := []
	var watch := func():
		moves.append((who.bones.at(who.head) - point).x)
		below(farthest(feet, who.footing()), 0.002, "the feet's move of " + who.kind)
	who.reaction.hit(point, Vector3(0.25, 0, 0) * who.reaction.get_body_mass())
	await seconds(2.0, watch)
	above(moves.max(), 0.01 * who.size, "how far %s gives" % who.kind)
	below(-moves.min(), 0.5 * moves.max(), "and swings back")
	below(farthest(rest, watched.call()), 0.005, "what is left of it on " + who.kind)


func _masses(who: Subject):
	var point := who.bones.at(who.head)
	var peaks := []
	for mass in [50.0, 200.0]:
		var moves := []
		who.reaction.mass = mass
		who.reaction.hit(point, Vector3(5, 0, 0))
		await seconds(2.0, func(): moves.append(who.bones.at(who.head).distance_to(point)))
		peaks.append(moves.max())
	above(peaks[0] / peaks[1], 3.0, "the light one's flinch against the heavy one's")


func _shove(who: Subject):
	var heard := []
	who.reaction.staggered.connect(heard.append)
	var feet := who.footing()
	var heights := []
	who.reaction.hit(who.middle(), Vector3(0, 0, -1.5) * who.reaction.get_body_mass())
	await seconds(2.5, func(): heights.append(who.footing()[0].y - feet[0].y))
	same(heard.size(), 1, "the signals of " + who.kind)
	below(who.root.position.z, -0.3, "how far %s went" % who.kind)
	above(heights.max(), 0.03 * who.size, "the lift of a foot of " + who.kind)
	var moved := feet.map(func(foot): return foot + who.root.position)
	below(farthest(moved, who.footing()), 0.25 * who.size, "the last stance of " + who.kind)


func _limp(who: Subject):
	var rays := who.root.find_children("*", "StepTargetRay", true, false)
	var planted := [0, 0]
	var count := func():
		for leg in 2:
			planted[leg] += int(rays[leg].is_planted())
	who.reaction.hurt_leg(who.feet[0], 1.0)
	who.root.drive(Vector3.FORWARD * 1.5, 0.0)
	await seconds(2.0)
	await seconds(6.0, count)
	below(planted[0], 0.8 * planted[1], "the time that %s spends on the hurt leg" % who.kind)
	var factor := who.reaction.get_speed_factor()
	below(factor, 0.9, "its speed factor")
	below(absf(who.root.get_velocity().length() - 1.5 * factor), 0.05, "its speed against that")
	who.reaction.heal()
	await seconds(1.0)
	below(absf(who.root.get_velocity().length() - 1.5), 0.05, "its speed when healed")


func _lurch(who: Subject):
	who.player.get_animation("walk").loop_mode = Animation.LOOP_LINEAR
	who.player.play("walk")
	who.player.speed_scale = 1.0
	SkitterRigger.rig_character(who.root)
	who.reaction.hurt_leg(who.feet[0], 1.0)
	var heights := [[], []]
	var walk := func():
		who.root.position.z += get_process_delta_time()
		var feet := who.footing()
		if absf(feet[0].y - feet[1].y) > 0.05:
			heights[int(feet[0].y > feet[1].y)].append(who.middle().y)
	await seconds(2.0, walk)
	heights.map(func(list): list.clear())
	await seconds(4.0, walk)
	var means := heights.map(func(list): return list.reduce(func(a, b): return a + b) / list.size())
	above(means[1] - means[0], 0.025, "how much lower the hips are over the hurt leg")


func _one_sided(who: Subject):
	var before := who.bones.pose(who.head).basis
	for hip in who.hips.filter(func(hip): return who.bones.at(hip).x > 0.0):
		who.reaction.sever(hip)
	who.root.drive(Vector3.FORWARD, 0.0)
	await seconds(2.0)
	var up := who.bones.pose(who.head).basis * before.inverse() * Vector3.UP
	above(rad_to_deg(atan2(up.x, up.y)), 10.0, "the tilt of %s to its left" % who.kind)
	below(who.root.get_velocity().length(), 0.4, "its speed")
	above(who.root.get_velocity().length(), 0.05, "but it goes on")
	above(who.bones.at(who.head).y, 0.0, "the height of its body")


func _sever(who: Subject):
	var skin := SkinOf.new(who.root)
	await frames()
	var all := range(skin.rest.size())
	var before := skin.posed(all)
	var foot := who.footing()[0] as Vector3
	var sole := all.filter(func(it): return before[it].distance_to(foot) < 0.12 * who.size)
	var parts := []
	who.reaction.part_dropped.connect(func(_bone, body): parts.append(body))
	who.reaction.sever(who.hips[0], true)
	await seconds(3.0)
	var stump := who.bones.at(who.hips[0])
	var left := Array(skin.posed(sole)).map(func(point): return point.distance_to(stump))
	below(left.max(), 0.05, "what is left of the foot of " + who.kind)
	same(parts.size(), 1, "the parts")
	below(
		parts[0].global_position.y, 0.3 * who.size, "the height at which that of %s lies" % who.kind
	)
	above(parts[0].global_position.y, 0.0, "on the floor")
	who.reaction.heal()
	await seconds(2.0)
	below(who.footing()[0].y, foot.y + 0.02, "the foot of %s, healed" % who.kind)
