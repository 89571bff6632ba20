extends "../support/whole_body_suite.gd"
# run with: godot_physics
# run with: jolt
# run with: jolt fps=144 physics_thread


func test_it_falls_lies_still_and_gets_up_where_it_lay():
	await each(PEOPLE + ANIMALS, _fall)


func test_it_tells_which_way_up_it_lies():
	await each(["soldier"], _topple.bind(1.0))
	await each(["soldier"], _topple.bind(-1.0))


func test_a_person_gets_up_by_way_of_a_squat():
	for way in [1.0, -1.0]:
		await each(["soldier", "ual_rigify"], _squat.bind(way))


func test_it_keeps_the_speed_that_it_had():
	await each(["soldier", "horse"], _run)


func test_one_arm_goes_limp_and_comes_back():
	await each(["soldier", "ual_rigify"], _arm)


func test_powered_it_follows_the_clip_until_its_strength_fades():
	await each(["soldier", "ual_rigify", "horse"], _powered)


func test_a_dead_spider_curls_and_drops_off_the_ceiling():
	await each(["spider_bot", "m2m_spider"], _ceiling)


func test_it_passes_through_its_own_body_and_can_be_freed_while_limp():
	ground()
	var falls := []
	for is_solid in [true, false]:
		await frames(3)
		var body: CharacterBody3D = solid(
			CapsuleShape3D.new(), Transform3D(), CharacterBody3D.new()
		)
		body.get_child(0).position.y = 1.0
		body.get_child(0).disabled = not is_solid
		var who := figure("soldier", STAND, body)
		var ragdoll: SkitterRagdoll = modifier(who, SkitterRagdoll.new())
		ragdoll.go_limp()
		# Once it hits the floor, no two falls are alike.
		await seconds(0.25)
		falls.append(who.bones.all())
		await seconds(2.25)
		below(who.bones.at("mixamorig_Hips").y, 0.3, "the height of its hips")
		body.free()
	await frames(3)
	below(farthest(falls[0], falls[1]), 0.03, "what its capsule changes in its fall")


func test_bad_calls_get_one_message_each():
	ground()
	var who := await subject("soldier")
	expect_error('`bones` is "Paw"')
	expect_error("no part is limp")
	expect_error("`time` is negative")
	for _again in 2:
		who.ragdoll.go_limp(["Paw"])
		who.ragdoll.hit(Vector3.ZERO, Vector3.ONE)
		who.ragdoll.recover(-2.0)
	who.ragdoll.go_limp()
	await frames(9)
	expect_error("one of its bodies was removed")
	who.root.find_children("*", "PhysicalBone3D", true, false)[3].free()
	await frames(9)
	check(not who.ragdoll.is_limp(), "it has stopped")


func _fall(who: Subject):
	var skin := SkinOf.new(who.root)
	var has_skin: bool = skin.rest.size() > 0 and who.kind != "soldier_cm"
	await frames()
	var standing := who.middle().y
	var spread := func(): return who.footing().map(who.middle().distance_to).max()
	var sprawl: float = spread.call()
	var pairs := range(who.hips.size()).map(func(leg): return who.bones.at(who.hips[leg]))
	var span: float = pairs[0].distance_to(pairs[1])
	who.ragdoll.go_limp()
	who.reaction.hit(who.bones.at(who.head), Vector3(1, 0, -1) * who.reaction.get_body_mass())
	var fastest := await roughness(who, 6.0) * minf(1.0 / get_process_delta_time(), 60.0)
	below(fastest, 15.0, "the fastest bone of " + who.kind)
	below(await roughness(who, 0.5), 0.002, "the jitter of " + who.kind)
	if "spider" in who.kind:
		# It curls into a ball, which may come to rest on any side.
		var heights := Array(who.bones.all()).map(func(it): return it.y)
		below(heights.min(), 0.1, "the lowest joint of " + who.kind)
		below(spread.call(), 0.7 * sprawl, "the spread of the legs of " + who.kind)
	else:
		below(who.middle().y, maxf(0.7 * standing, 0.6), "the hips' height of " + who.kind)
	var now := who.bones.at(who.hips[0]).distance_to(who.bones.at(who.hips[1]))
	below(absf(now - span), 0.02, "the change between the hips of " + who.kind)
	if has_skin:
		var worst := skin.depth_and_stretch()
		print("  %s: sunk %.3f m, stretched %.3f m" % [who.kind, worst.x, worst.y])
		# Ears have no bodies.
		below(
			worst.x,
			0.15 if who.kind == "m2m_horse" else 0.06,
			"how deep the skin of %s is" % who.kind
		)
	var lay := who.middle()
	var done := []
	who.ragdoll.recovered.connect(func(): done.append(true))
	who.ragdoll.recover(1.0)
	fastest = await roughness(who, 1.3) / get_process_delta_time()
	below(fastest, 12.0, "the fastest bone as %s gets up" % who.kind)
	same(done.size(), 1, "the signals")
	below((who.middle() - lay).slide(Vector3.UP).length(), 0.15, "the shift of " + who.kind)
	below(absf(who.middle().y - standing), 0.03, "the standing height of " + who.kind)


func _topple(who: Subject, way: float):
	who.ragdoll.strength = 0.2
	who.ragdoll.go_limp()
	who.ragdoll.hit(who.bones.at("mixamorig_Spine2"), Vector3(0, 0, 150.0 * way))
	await seconds(3.0)
	same(who.ragdoll.is_face_up(), way < 0.0, "face up, pushed along %d" % way)
	who.ragdoll.recover()
	await seconds(1.0)
	above(who.root.basis.z.z, 0.5, "it gets up facing as it did")
	above(who.root.position.z * way, 0.4, "where it fell")


func _squat(who: Subject, way: float):
	await frames()
	var standing := who.middle().y
	who.ragdoll.go_limp()
	who.ragdoll.hit(who.bones.at(who.head), Vector3(0, 0, way * who.reaction.get_body_mass()))
	await seconds(3.0)
	who.ragdoll.recover(1.5)
	await seconds(0.85)
	below(who.middle().y, 0.7 * standing, "the hips of " + who.kind)
	above(who.bones.at(who.head).y - who.middle().y, 0.3, "its head over its hips")
	for foot in who.footing():
		below((foot - who.middle()).slide(Vector3.UP).length(), 0.5, "how far out a foot is")


func _run(who: Subject):
	var move := func(): who.root.position.z += 4.0 / 60.0
	if who.player:
		get_tree().physics_frame.connect(move)
	else:
		who.root.drive(Vector3.FORWARD * 4.0, 0.0)
	await seconds(1.0)
	who.ragdoll.go_limp()
	await frames(3)
	if who.player:
		get_tree().physics_frame.disconnect(move)
	var start := who.middle()
	await seconds(0.15)
	above((who.middle() - start).z / 0.15, 3.0, "the speed of " + who.kind)


func _arm(who: Subject):
	var skeleton := who.bones.skeleton
	var shoulder := skeleton.get_bone_parent(skeleton.get_bone_parent(skeleton.find_bone(who.hand)))
	who.player.play(RIGS[who.kind][STAND], 0.0)
	await seconds(0.3)
	var clip := who.bones.all()
	var head := who.bones.at(who.head)
	who.ragdoll.go_limp([skeleton.get_bone_name(shoulder)])
	await seconds(3.0)
	below(who.bones.at(who.hand).y, who.bones.at(shoulder).y - 0.35, "the hand of " + who.kind)
	below(who.bones.at(who.head).distance_to(head), 0.001, "the head's move")
	who.ragdoll.recover(0.5)
	await seconds(0.7)
	below(farthest(clip, who.bones.all()), 0.001, "what is left")


func _powered(who: Subject):
	var clip := who.bones.all()
	who.ragdoll.strength = 1.0
	who.ragdoll.go_limp()
	await seconds(1.5)
	below(farthest(clip, who.bones.all()), 0.08, "how far %s is from its pose" % who.kind)
	who.ragdoll.hit(who.bones.at(who.head), Vector3(1.5, 0, 0) * who.reaction.get_body_mass())
	above(await roughness(who, 0.2), 0.005, "the jolt of a blow")
	await seconds(2.0)
	below(farthest(clip, who.bones.all()), 0.08, "how far %s is from it afterwards" % who.kind)
	var standing := who.middle().y
	create_tween().tween_property(who.ragdoll, "strength", 0.0, 1.0)
	await seconds(4.0)
	below(who.middle().y, 0.6 * standing, "the hips of %s with no strength" % who.kind)


func _ceiling(who: Subject):
	block(Vector3(-9, 3, -9), Vector3(9, 4, 9))
	var spread := func(): return who.footing().map(who.middle().distance_to).max()
	var standing: float = spread.call()
	await frames(3)
	who.root.teleport(Transform3D(Basis(Vector3.FORWARD, PI), Vector3(0, 3, 0)))
	await seconds(0.5)
	above(who.middle().y, 2.0, "it hangs")
	who.ragdoll.go_limp()
	await seconds(4.0)
	below(who.middle().y, 0.8, "the height of " + who.kind)
	above(who.middle().y, 0.0, "on the floor")
	below(spread.call(), 0.7 * standing, "the spread of the legs of " + who.kind)
	who.ragdoll.recover()
	await seconds(1.5)
	check(who.root.is_on_surface() and who.root.basis.y.y > 0.99, "it stands on the floor")
