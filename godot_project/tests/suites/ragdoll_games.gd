extends "../support/whole_body_suite.gd"
## What games do to the dead: respawns, pools, hit-stop, origin shifts and vehicles.
# run with: godot_physics
# run with: jolt

const TANK := "res://demos/tank/tank.tscn"
const SPAWN := Vector3(20, 0, 5)


func test_a_respawn_ends_where_the_game_put_it_in_any_order():
	for order in ["move recover", "recover move", "move wait recover", "recover wait move"]:
		await each(["soldier", "horse", "spider_bot"], _respawn.bind(order))


func test_a_checkpoint_is_restored_on_a_corpse():
	await each(["horse", "spider_bot"], _checkpoint)


func test_a_rider_gets_up_without_moving_his_tank():
	ground()
	var tank: TrackedVehicle3D = add(load(TANK).instantiate())
	var rider := figure("soldier", STAND, tank)
	rider.model.position = Vector3(1.2, 1.7, 2.0)
	var ragdoll: SkitterRagdoll = modifier(rider, SkitterRagdoll.new())
	await seconds(1.0)
	var parked := tank.global_transform
	ragdoll.go_limp()
	ragdoll.hit(rider.bones.at("mixamorig_Spine"), Vector3(300, 60, 0))
	await seconds(3.0)
	ragdoll.recover()
	await seconds(2.5)
	below(tank.global_position.distance_to(parked.origin), 0.01, "the tank's shift")
	above(rider.bones.at("mixamorig_Head").y, 1.3, "his head")


func test_a_runner_keeps_his_speed_if_the_game_stops_moving_him_as_he_dies():
	ground()
	var who := await subject("soldier")
	for _tick in 30:
		await get_tree().physics_frame
		who.root.position.z += 5.0 / 60.0
	await get_tree().physics_frame
	who.ragdoll.go_limp()
	var start := who.middle()
	await seconds(1.5)
	above(who.middle().z - start.z, 1.5, "how far he goes on")


func test_a_man_with_no_shins_stands_on_his_stumps():
	ground()
	var who := await subject("soldier")
	for side in ["Left", "Right"]:
		who.reaction.sever("mixamorig_%sLeg" % side)
	await seconds(2.0)
	var knee := who.bones.at("mixamorig_LeftLeg")
	below(absf(knee.y), 0.1, "his knee's gap from the floor")


func test_a_pooled_corpse_stands_again_and_leaves_nothing_solid():
	await each(["soldier", "horse"], _pool)


func test_a_corpse_stays_whole_when_it_is_reparented_or_disabled():
	await each(["soldier", "horse"], _disturb)


func test_a_tiny_creature_gets_up_on_the_floor_that_it_has_sunk_into():
	ground()
	for attempt in 8:
		var model: Node3D = add(load("res://demos/models/octopod.glb").instantiate())
		model.scale *= 0.03
		var spider := SkitterRigger.rig_walker(model)
		SkitterRigger.rig_whole_body(spider)
		var ragdoll: SkitterRagdoll = spider.find_child("SkitterRagdoll", true, false)
		spider.drive(Vector3.FORWARD * 0.05, 0.3)
		await frames(40 + 7 * attempt)
		ragdoll.go_limp()
		await seconds(2.5)
		ragdoll.recover()
		await seconds(2.0)
		below(absf(spider.position.y), 0.01, "its height")
		spider.free()


func test_a_corpse_and_its_severed_arm_go_along_with_the_origin():
	var level: Node3D = add(Node3D.new())
	ground().reparent(level)
	var who := await subject("soldier")
	who.root.reparent(level)
	var parts := []
	who.reaction.part_dropped.connect(func(_bone, body): parts.append(body))
	await _kill(who)
	var arm := who.bones.at("mixamorig_LeftForeArm")
	who.reaction.sever("mixamorig_LeftForeArm", true)
	await seconds(1.5)
	below(parts[0].global_position.distance_to(arm), 0.6, "how far from the corpse the arm drops")
	var before := [who.middle(), parts[0].global_position]
	level.position.x -= 1000.0
	await seconds(1.0)
	var after := [who.middle(), parts[0].global_position].map(level.to_local)
	below(farthest(before, after), 0.15, "their shift on the level")


func test_a_severed_leg_leaves_nothing_solid_on_a_corpse():
	await each(["soldier"], _sever)


func test_a_severed_part_lands_on_the_ragdolls_layers():
	var level = ground()
	var who := await subject("soldier")
	level.collision_layer = 2
	who.ragdoll.collision_mask = 2
	who.root.find_children("*", "FootGrounder", true, false)[0].free()
	var parts := []
	who.reaction.part_dropped.connect(func(_bone, body): parts.append(body))
	who.reaction.sever("mixamorig_LeftForeArm", true)
	await seconds(0.1)
	await _slow(0.0, 6)
	await seconds(2.0)
	below(absf(parts[0].global_position.y), 0.2, "the arm's height")


func test_hit_stop_and_slow_motion_throw_nobody():
	for time_scale in [0.0, 0.1]:
		await each(["soldier", "horse", "m2m_horse", "spider_bot"], _bend_time.bind(time_scale))


func test_a_powered_ragdoll_stands_through_hit_stop():
	ground()
	var who := await subject("soldier")
	who.ragdoll.strength = 1.0
	who.ragdoll.go_limp()
	await seconds(0.5)
	await _slow(0.0, 60)
	await seconds(0.5)
	above(who.bones.at(who.head).y, 1.3, "his head")


func test_a_moving_snake_lies_where_it_fell():
	ground()
	for speed in [1.0, 6.0]:
		var model := third_party("m2m_snake/snake-animations.glb")
		if not model:
			return
		var snake := SkitterRigger.rig_walker(add(model))
		var bones := Bones.new(snake)
		SkitterRigger.rig_whole_body(snake)
		snake.drive(Vector3.FORWARD * speed, 0.0)
		await seconds(2.0)
		var before := bones.all()
		bones.skeleton.get_node("SkitterRagdoll").go_limp()
		await seconds(3.0)
		below(farthest(before, bones.all()), 1.0 + speed, "its slide from %s m/s" % speed)
		snake.free()


func test_a_player_gets_up_where_his_capsule_has_room():
	ground()
	block(Vector3(-1, 0.7, -2.2), Vector3(1, 0.8, -0.5))
	var player := _player(Vector3.ZERO)
	var ragdoll: SkitterRagdoll = player.find_child("SkitterRagdoll", true, false)
	await seconds(0.5)
	ragdoll.go_limp()
	await seconds(0.3)
	check(_solids_at(Vector3.UP * 1.7, 0.05).is_empty(), "his capsule is not left standing")
	player.position.z = -1.3
	await seconds(2.0)
	ragdoll.go_limp()
	player.position.z = 0.0
	await seconds(0.1)
	ragdoll.hit(Vector3(0, 0.2, 0), Vector3(0, 0, -250))
	await seconds(2.0)
	ragdoll.recover()
	await seconds(2.5)
	check(not player.test_move(player.transform, Vector3.UP * 0.05), "he is inside nothing")
	same(player.collision_layer, 1, "his layer")


func test_getting_up_in_the_air_keeps_the_fall():
	ground()
	var player := _player(Vector3.UP * 40.0)
	var ragdoll: SkitterRagdoll = player.find_child("SkitterRagdoll", true, false)
	await seconds(0.2)
	ragdoll.go_limp()
	await seconds(1.5)
	ragdoll.recover()
	await frames(2)
	below(player.velocity.y, -10.0, "his velocity")


func test_a_corpse_stops_neither_a_player_nor_a_tank():
	ground()
	var who := await subject("horse")
	await _kill(who)
	var lies := who.middle().slide(Vector3.UP)
	var player := _player(lies + Vector3(0, 0.01, 4))
	var walk := func():
		player.velocity = Vector3.FORWARD * 4.0
		player.move_and_slide()
	await seconds(2.0, walk)
	below(player.position.z - lies.z, -3.5, "the player's way")
	player.free()
	var tank: TrackedVehicle3D = load(TANK).instantiate()
	tank.position = lies + Vector3.BACK * 12.0
	add(tank).throttle = 1.0
	await seconds(5.0)
	below(tank.position.z - lies.z, -12.0, "the tank's way")


func test_a_rigged_instance_keeps_its_rig_when_it_is_duplicated():
	var model: Node3D = add(load("res://demos/models/soldier.glb").instantiate())
	SkitterRigger.rig_character(model)
	SkitterRigger.rig_whole_body(model)
	check(model.find_child("SkitterRagdoll") != null, "`find_child` sees the rig")
	var copy: Node3D = add(model.duplicate())
	for type in ["SkeletonModifier3D", "PhysicalBone3D"]:
		var count := func(top): return top.find_children("*", type, true, false).size()
		same(count.call(copy), count.call(model), "the copy's count of " + type)


func _kill(who: Subject):
	who.ragdoll.go_limp()
	who.reaction.hit(who.middle(), Vector3(3, 1, 0) * who.reaction.get_body_mass())
	await seconds(3.0)


func _respawn(who: Subject, order: String):
	var offset := who.middle() - who.root.position
	await _kill(who)
	for step in order.split(" "):
		if step == "wait":
			await frames(3)
		elif step == "recover":
			who.ragdoll.recover(0.0)
		elif who.root is SurfaceCrawler3D:
			who.root.teleport(Transform3D(who.root.basis, SPAWN))
		else:
			who.root.position = SPAWN
	await seconds(1.0)
	below(who.root.position.distance_to(SPAWN), 0.02, "%s's miss by %s" % [who.kind, order])
	below((who.middle() - SPAWN).length() - offset.length(), 0.1, "the miss of its body")


func _checkpoint(who: Subject):
	var state: PackedByteArray = who.root.save_state()
	var stood := who.bones.all()
	await _kill(who)
	var dead: PackedByteArray = who.root.save_state()
	var lay := who.middle()
	same(who.root.restore_state(state), OK, "the result")
	await seconds(0.5)
	check(not who.ragdoll.is_limp(), "it lives")
	below(farthest(stood, who.bones.all()), 0.15, "the change in " + who.kind)
	same(who.root.restore_state(dead), OK, "the result for a corpse")
	await seconds(0.5)
	check(who.ragdoll.is_limp(), "it is dead again")
	below(who.middle().distance_to(lay), 0.15, "the shift of the corpse of " + who.kind)


func _pool(who: Subject):
	var height := who.middle().y
	await _kill(who)
	var lay := who.middle()
	remove_child(who.root)
	await frames(5)
	who.root.position = SPAWN
	add_child(who.root)
	who.ragdoll.recover(0.0)
	await seconds(1.0)
	below(absf(who.middle().y - height), 0.05, "the height of " + who.kind)
	below(who.root.position.distance_to(SPAWN), 0.02, "the miss of " + who.kind)
	for place in [lay, who.middle()]:
		same(_solids_at(place, 1.0).filter(_is_bone), [], "the bodies that are left")


func _disturb(who: Subject):
	await _kill(who)
	var lay := who.bones.all()
	var holder: Node3D = add(Node3D.new())
	holder.position = Vector3(5, 1, 5)
	who.root.reparent(holder)
	await seconds(0.5)
	below(farthest(lay, who.bones.all()), 0.2, "the shift of %s, reparented" % who.kind)
	holder.process_mode = Node.PROCESS_MODE_DISABLED
	await seconds(0.5)
	holder.process_mode = Node.PROCESS_MODE_INHERIT
	await seconds(0.2)
	who.reaction.hit(who.middle(), Vector3(1, 2, 0) * who.reaction.get_body_mass())
	await seconds(2.0)
	for body in who.root.find_children("*", "PhysicalBone3D", true, false):
		var joint: Vector3 = (body.global_transform * body.body_offset.affine_inverse()).origin
		var gap := joint.distance_to(who.bones.at(body.get_bone_id()))
		below(gap, 0.15, "the gap between a body of %s and its bone" % who.kind)


func _sever(who: Subject):
	await _kill(who)
	var foot := who.bones.at(who.feet[0])
	var is_of_leg := func(body): return _is_bone(body) and "LeftFoot" in body.bone_name
	check(_solids_at(foot, 0.3).any(is_of_leg), "the foot is solid")
	who.reaction.sever(who.hips[0])
	await seconds(0.2)
	check(not _solids_at(foot, 2.0).any(is_of_leg), "it is not once it has gone")


func _bend_time(who: Subject, time_scale: float):
	var stood := who.middle()
	who.ragdoll.go_limp()
	who.reaction.hit(who.middle(), Vector3.RIGHT * who.reaction.get_body_mass())
	await _slow(time_scale, 10)
	await seconds(0.6)
	await _slow(time_scale, 60)
	var fastest := await roughness(who, 3.0) / get_process_delta_time()
	check(who.bones.is_finite(), who.kind + " is finite")
	below(fastest, 15.0, "the fastest bone of %s at %s" % [who.kind, time_scale])
	below((who.middle() - stood).slide(Vector3.UP).length(), 2.5, "the throw of " + who.kind)


func _slow(time_scale: float, count: int):
	Engine.time_scale = time_scale
	for _frame in count:
		await get_tree().process_frame
	Engine.time_scale = 1.0
	await frames(2)


func _player(at: Vector3) -> CharacterBody3D:
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.3
	capsule.height = 1.8
	var body: CharacterBody3D = solid(capsule, Transform3D(Basis(), at), CharacterBody3D.new())
	body.get_child(0).position.y = 0.9
	SkitterRigger.rig_whole_body(figure("soldier", STAND, body).model)
	return body


func _solids_at(point: Vector3, radius: float) -> Array:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = SphereShape3D.new()
	query.shape.radius = radius
	query.transform.origin = point
	var hits := get_world_3d().direct_space_state.intersect_shape(query, 64)
	return hits.map(func(hit): return hit.collider)


func _is_bone(body: Object) -> bool:
	return body is PhysicalBone3D
