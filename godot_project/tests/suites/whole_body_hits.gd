extends "../support/victim_suite.gd"
# run with: godot_physics
# run with: jolt fps=144 physics_thread
## Shots at people and animals, and how they flinch.


func test_a_shot_meets_the_skin_that_is_shown_standing_and_fallen():
	await each(_cover)


func test_it_names_the_part():
	await each(_name_parts)


func test_it_follows_our_modifiers_a_partial_influence_and_the_engines_own():
	ground()
	var who := await victim("soldier")
	var hand := "mixamorig_RightHand"
	var target: Node3D = add(Node3D.new())
	target.position = Vector3(-0.5, 1.9, 0.1)
	var ik: SkitterFullBodyIK = who.bones.skeleton.get_node("SkitterFullBodyIK")
	ik.add_effector(hand, target)
	for influence in [1.0, 0.5]:
		ik.influence = influence
		await seconds(1.0)
		await _check_on_hand(who, hand, "an influence of %s" % influence)
	ik.active = false
	var pointer := LookAtModifier3D.new()
	add(pointer, who.bones.skeleton)
	pointer.bone_name = "mixamorig_RightArm"
	pointer.forward_axis = SkeletonModifier3D.BONE_AXIS_PLUS_Y
	pointer.primary_rotation_axis = Vector3.AXIS_X
	pointer.target_node = target.get_path()
	var before := who.bones.at(hand)
	await seconds(0.2)
	above(who.bones.at(hand).distance_to(before), 0.2, "how far the engine's modifier moves it")
	await _check_on_hand(who, hand, "the engine's modifier")


func test_it_follows_a_runner_who_leans_and_changes_clips():
	ground()
	var who := await victim("soldier")
	var player: AnimationPlayer = who.model.find_children("*", "AnimationPlayer", true, false)[0]
	player.speed_scale = 1.0
	for frame in 90:
		player.play("run" if frame > 30 else "walk")
		await get_tree().physics_frame
		for bone in ["mixamorig_LeftFoot", "mixamorig_RightHand"]:
			var inside := who.bones.pose(bone) * Vector3(0, 0.05, 0)
			var hit := SkitterHit.cast_ray(get_world_3d(), inside, inside + Vector3.UP * 0.01, null)
			check(hit and hit.victim, "a shot is inside " + bone)
		who.model.position.z += 0.03 if frame < 30 else 0.07


func test_walls_stop_it_and_capsules_and_the_shooter_do_not():
	ground()
	var bodies := [0.0, -2.0].map(func(z): return capsule(Vector3(0, 0, z)))
	var near := await victim("soldier", bodies[0])
	var far := await victim("soldier", bodies[1])
	var from := near.chest() + Vector3.BACK * 3.0
	var to := far.chest() + Vector3.FORWARD * 3.0
	var hit := await _shoot(from, to)
	same([hit.victim, hit.ragdoll, hit.collider], [bodies[0], near.ragdoll, null], "the first")
	below(hit.position.distance_to(near.chest()), 0.25, "the point's distance from his chest")
	above(hit.normal.z, 0.7, "the normal toward the gun")
	same((await _shoot(from, to, bodies[0])).victim, bodies[1], "the victim behind the shooter")
	var past_ear := near.head() + Vector3.RIGHT * 0.3
	same(await _shoot(past_ear + Vector3.BACK, past_ear + Vector3.FORWARD * 5.0), null, "a miss")
	same((await _shoot(near.chest(), to)).position, near.chest(), "a shot from inside")
	var wall: Node3D = block(Vector3(-1, 0, 1), Vector3(1, 3, 1.1))
	await seconds(0.05)
	hit = await _shoot(from, to)
	same([hit.victim, hit.collider, hit.part], [null, wall, SkitterHit.PART_NONE], "the wall")
	same((await _shoot(from, to, null, 2)).victim, bodies[0], "the victim with no walls masked")
	wall.free()
	same(hit.collider, null, "a freed collider")
	bodies[0].hide()
	bodies[0].collision_layer = 0
	same((await _shoot(from, to)).victim, bodies[1], "the victim behind a hidden one")


func test_severed_parts_are_gone_and_edited_shapes_count():
	ground()
	var who := await victim("soldier")
	var shin: Vector3 = who.pair("foot")[0] + Vector3.UP * 0.2
	var over_head := who.head() + Vector3.UP * 0.45
	check(await _shoot_through(shin) != null, "the shin is hit")
	same(await _shoot_through(over_head), null, "a shot over his head")
	var ball := SphereShape3D.new()
	ball.radius = 0.5
	who.bones.skeleton.get_node("SkitterBones/mixamorig_Head/Shape").shape = ball
	same((await _shoot_through(over_head)).part, SkitterHit.PART_HEAD, "the part with a helmet")
	who.reaction.sever("mixamorig_Head")
	await seconds(0.1)
	same(await _shoot_through(over_head), null, "a shot where his head was")


func test_an_animal_that_nothing_watches_is_hit_as_it_lies():
	ground()
	var horse := SkitterRigger.rig_walker(add(load("res://demos/models/horse.glb").instantiate()))
	SkitterRigger.rig_whole_body(horse)
	await seconds(1.0)
	var heights := []
	for posture in [&"stand", &"lie"]:
		horse.set_posture(posture)
		await seconds(4.0)
		var hit := await _shoot(Vector3(0, 5, 0.2), Vector3(0, -1, 0.2))
		same([hit.victim, hit.part], [horse, SkitterHit.PART_TRUNK], "what is hit")
		heights.append(hit.position.y)
	above(heights[0] - heights[1], 0.5, "how much lower its back is")


func test_a_bullet_makes_anyone_of_any_size_flinch():
	await each(_flinch)


func test_people_weigh_what_people_do():
	var weigh := func(who):
		above(who.reaction.get_body_mass(), 40.0, "the mass of " + who.kind)
		below(who.reaction.get_body_mass(), 110.0, "the mass of " + who.kind)
	await each(weigh)


func test_a_strike_pushes_a_corpse_and_a_crate():
	ground()
	var who := await victim("soldier")
	var crate: RigidBody3D = block(Vector3(3, 0, 0), Vector3(4, 1, 1), RigidBody3D.new())
	who.ragdoll.go_limp()
	(await _shoot_through(who.chest())).strike(150.0)
	(await _shoot_through(crate.position)).strike(5.0)
	await seconds(1.5)
	below(who.hips().z, -0.5, "where he lies")
	below(crate.position.z, 0.0, "where the crate is")


func test_the_manuals_gun_kills_with_a_shot_to_the_head():
	ground()
	var who := await victim("soldier")
	var gun: Node3D = add(preload("../support/manual.gd").scripts("whole-body")[0].new())
	for place in [who.chest(), who.head() + Vector3.UP * 0.1]:
		check(not who.ragdoll.is_limp(), "he is alive")
		await get_tree().physics_frame
		gun.fire(place + Vector3.BACK, place + Vector3.FORWARD)
	check(who.ragdoll.is_limp(), "he is dead")


func test_bad_calls_get_one_message_each():
	expect_error("was given no world")
	expect_error("`cast_ray` was given NaN")
	expect_error("`strike` was given NaN")
	for _again in 2:
		same(SkitterHit.cast_ray(null, Vector3.ZERO, Vector3.ONE, null), null, "a hit in no world")
		same(await _shoot(Vector3.ZERO, Vector3.INF), null, "a hit at infinity")
		SkitterHit.new().strike(NAN)


func _shoot(from: Vector3, to: Vector3, shooter: Node = null, mask := 1) -> SkitterHit:
	await get_tree().physics_frame
	return SkitterHit.cast_ray(get_world_3d(), from, to, shooter, mask)


## From in front.
func _shoot_through(point: Vector3) -> SkitterHit:
	return await _shoot(point + Vector3.BACK * 2.0, point + Vector3.FORWARD * 2.0)


func _check_on_hand(who: Victim, hand: String, what: String):
	var palm := who.bones.pose(hand) * Vector3(0, 0.05, 0)
	var hit := await _shoot(palm + Vector3.LEFT * 0.2, palm)
	same(hit.bone_name if hit else "", hand, "the bone with " + what)


func _cover(who: Victim):
	for state in ["standing", "fallen"]:
		await get_tree().physics_frame
		var points := who.skin.posed()
		var gaps := []
		var hit_count := 0
		var from := who.hips() + Vector3(20, 25, 30)
		for index in range(0, points.size(), 16):
			var beyond := from.lerp(points[index], 1.1)
			var hit := SkitterHit.cast_ray(get_world_3d(), from, beyond, null, 0)
			if hit:
				hit_count += 1
				gaps.append(Array(points).map(hit.position.distance_to).min())
		var what := "%s, %s" % [who.kind, state]
		above(hit_count * 16.0 / points.size(), 0.85, "the share of skin that is hit on " + what)
		# The gaps are to a sample of the vertices, which is sparse on the rogue's large head.
		gaps.sort()
		below(gaps[gaps.size() / 2], 0.08, "the usual gap between hit and skin on " + what)
		who.ragdoll.go_limp()
		await seconds(2.5 if state == "standing" else 0.0)
	same(await _shoot_through(Vector3.UP * 1.5), null, "a shot where %s stood" % who.kind)


func _name_parts(who: Victim):
	var knee: Vector3 = who.pair("hip")[0].lerp(who.pair("foot")[0], 0.6)
	var places := {
		SkitterHit.PART_HEAD: who.head() + Vector3.UP * 0.1,
		SkitterHit.PART_TRUNK: who.chest(),
		SkitterHit.PART_LEG: knee,
	}
	for part in places:
		var hit := await _shoot_through(places[part])
		same(hit.part if hit else SkitterHit.PART_NONE, part, "the part of " + who.kind)


func _flinch(who: Victim):
	for size in [1.0, 0.2, 4.0]:
		who.model.scale = Vector3.ONE * size
		await seconds(1.5)
		var start := who.head()
		var moves := []
		var chest := who.chest()
		(await _shoot(chest + Vector3.BACK * size, chest)).strike(18.0)
		await seconds(0.6, func(): moves.append(who.head().distance_to(start) / size))
		above(moves.max(), 0.03, "the flinch of %s at a scale of %s" % [who.kind, size])
