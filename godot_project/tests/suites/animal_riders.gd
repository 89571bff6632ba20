extends "../support/living_suite.gd"
# run with: godot_physics
# run with: jolt
## People on mounts.


func test_a_rider_keeps_the_seat_the_stirrups_and_the_reins_through_a_gallop_and_a_jump():
	ground()
	block(Vector3(-9, 0.8, -25), Vector3(9, 0.9, -24.9))
	var horse := beast("horse")
	var person := unrigged("soldier")
	var bones := Bones.new(person)
	var rider := SkitterRider.seat(person, horse.root)
	var landings := heard(horse.root.landed)
	horse.root.auto_jump = true
	await seconds(1.0)
	horse.go(3.5)
	var leans := []
	var watch := func():
		var seat := rider.get_seat_transform().affine_inverse()
		var at := func(bone): return seat * bones.at("mixamorig_" + bone)
		below(at.call("Hips").length(), 0.45, "the hips' distance from the seat")
		above(at.call("Hips").y, 0.05, "their height over it")
		for side in [["Left", -1.0], ["Right", 1.0]]:
			var foot: Vector3 = at.call(side[0] + "Foot")
			below(absf(foot.x * side[1] - 0.35) + absf(foot.y + 0.55), 0.2, "a foot's place")
			below(at.call(side[0] + "Hand").z, -0.2, "a hand's place ahead")
		leans.append(degrees(bones.at("mixamorig_Head") - bones.at("mixamorig_Hips"), Vector3.UP))
	await seconds(6.0, watch)
	same(landings.size(), 1, "the jumps")
	below(leans[0], 12.0, "the lean at a standstill")
	above(leans[-1], 20.0, "the lean at a gallop")


func test_any_person_sits_on_any_mount():
	ground()
	var people := downloads(["ual_rigify", "quat_woman", "quat_zombie", "mannequiny"]).values()
	var mounts := downloads(["m2m_horse", "quat_cow", "quat_raptor", "bear_a"]).values()
	for i in people.size():
		var mount := beast(mounts[i])
		var person := unrigged(people[i])
		var skin := Hide.new(person)
		var rider := SkitterRider.seat(person, mount.root)
		mount.go(1.0)
		await seconds(3.0)
		var box := Hide.bounds(rider.get_seat_transform().affine_inverse() * skin.posed())
		check(box.has_point(Vector3.ZERO), "the person is astride")
		below(absf(box.get_center().x), 0.15, "the person's offset to the side")
		below(box.size.x, 1.3, "the person's width")
		above(box.end.y, 0.6, "the head's height over the seat")
		person.free()
		mount.root.free()


func test_a_walker_rides_is_saved_gets_off_and_walks_on():
	ground()
	var horse := beast("horse")
	var person := beast("soldier")
	var rider := SkitterRider.seat(person.root, horse.root)
	horse.go(1.0)
	await seconds(2.0)
	var saved := person.root.save_state()
	horse.go(0.0)
	await seconds(2.5)
	rider.dismount()
	person.go(0.2)
	await seconds(3.0)
	check(not is_instance_valid(rider), "the rider node has gone")
	same(person.root.get_parent(), self, "the person's parent")
	below(absf(person.depth_under()), 0.03, "the feet's depth")
	below(person.root.position.z, horse.root.position.z - 2.0, "the walk")
	person.root.restore_state(saved)
	await seconds(0.2)
	same(person.root.get_parent(), horse.root, "the restored parent")
	above(person.skin.height_of("mixamorig_Hips"), 1.4, "the restored hips")


func test_a_rider_ducks_under_a_beam_and_the_mount_stops_at_a_lower_one():
	ground()
	for height in [2.25, 1.8]:
		var beam: Node3D = block(Vector3(-9, height, -9), Vector3(9, 4, -8.5))
		var horse := beast("horse")
		var person := unrigged("soldier")
		var skin := Hide.new(person)
		SkitterRider.seat(person, horse.root)
		horse.go(0.3)
		var is_in_beam := func(at): return at.y > height + 0.04 and absf(at.z + 8.75) < 0.21
		var watch := func(): check(not Array(skin.posed()).any(is_in_beam), "the rider is clear")
		await seconds(8.0, watch)
		same(horse.root.position.z < -10.0, height > 2.0, "whether it passes at %s m" % height)
		for node in [person, horse.root, beam]:
			node.free()


func test_a_person_gets_off_where_there_is_room():
	for obstruction in ["wall", "drop"]:
		var level := [
			block(Vector3(-0.6 if obstruction == "drop" else -9.0, -4, -9), Vector3(9, 0, 9))
		]
		if obstruction == "wall":
			level.append(block(Vector3(-1.0, 0, -9), Vector3(-0.7, 3, 9)))
		var horse := beast("horse")
		var person := unrigged("soldier")
		var rider := SkitterRider.seat(person, horse.root)
		await seconds(1.0)
		same(SkitterRider.of(person), rider, "the person's rider")
		rider.dismount()
		same(SkitterRider.of(person), null, "the rider of a person on foot")
		above(person.position.x, 0.6, "the place beside a " + obstruction)
		for node in level + [person, horse.root]:
			node.free()


func test_a_walker_rises_smoothly_into_the_saddle():
	ground()
	var horse := beast("horse")
	var person := beast("soldier")
	person.root.teleport(Transform3D(Basis(), Vector3.LEFT * 1.2))
	await seconds(0.5)
	var last := [person.bones.at("mixamorig_Head")]
	SkitterRider.seat(person.root, horse.root)
	var watch := func():
		below(person.bones.at("mixamorig_Head").distance_to(last[0]), 0.12, "the head's jump")
		last[0] = person.bones.at("mixamorig_Head")
	await seconds(1.0, watch)


func test_a_fall_or_a_teleport_ends_the_ride():
	ground()
	for cause in ["the rider falls", "the mount falls", "the rider is teleported"]:
		var horse := beast("horse")
		var person := beast("soldier")
		var faller := person if cause == "the rider falls" else horse
		SkitterRigger.rig_whole_body(faller.root)
		SkitterRider.seat(person.root, horse.root)
		horse.go(1.0)
		await seconds(2.0)
		if cause == "the rider is teleported":
			person.root.teleport(Transform3D(Basis(), Vector3.RIGHT * 9.0))
		else:
			part(faller.root, "SkitterRagdoll").go_limp()
		await seconds(2.5)
		part(faller.root, "SkitterRagdoll").recover()
		await seconds(3.0)
		same(person.root.get_parent(), self, "the parent after " + cause)
		var hips := person.bones.at("mixamorig_Hips") - person.root.position
		below(hips.distance_to(Vector3.UP), 0.15, "the hips over the root after " + cause)
		if cause == "the rider is teleported":
			below(person.root.position.distance_to(Vector3.RIGHT * 9.0), 0.01, "the respawn's miss")
		person.root.free()
		horse.root.free()


func test_a_limp_rider_slides_off_and_the_mount_goes_on():
	ground()
	for froude in [0.0, 0.3, 3.0]:
		var horse := beast("horse")
		var person := unrigged("soldier")
		var bones := Bones.new(person)
		SkitterRigger.rig_whole_body(person)
		var rider := SkitterRider.seat(person, horse.root)
		horse.go(froude)
		await seconds(3.0)
		var seat := horse.root.to_local(rider.get_seat_transform().origin)
		part(person, "SkitterRagdoll").go_limp()
		for frame in 10:
			var last := bones.all()
			await frames()
			var speed := 60.0 * farthest(last, bones.all()) - horse.speed_at(froude)
			below(speed, 5.0, "how fast he is flung at %s" % froude)
		# The spine is taken to be at rest, though a galloping one rises and falls.
		var watch := func():
			for bone in ["Hips", "Spine2", "Head"]:
				var at := horse.root.to_local(bones.at("mixamorig_" + bone)) - seat
				var from_spine := at.distance_to(Vector3(0, -0.3, clampf(at.z, -0.3, 0.3)))
				above(from_spine, 0.2, "how far the %s stay out at %s" % [bone, froude])
			var speed := horse.root.get_velocity().length()
			below(absf(speed - horse.speed_at(froude)), 0.1, "the mount's change of speed")
		await seconds(3.5, watch)
		below(bones.at("mixamorig_Hips").y, 0.4, "the hips after a fall at %s" % froude)
		await seconds(2.0)
		same(horse.root.find_children("SkitterMountBody", "", true, false), [], "what is left")
		person.free()
		horse.root.free()


func test_a_walker_takes_a_corpse_for_neither_ground_nor_wall():
	ground()
	var corpse := beast("horse")
	corpse.root.teleport(Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3.FORWARD * 6.0))
	SkitterRigger.rig_whole_body(corpse.root)
	await frames(2)
	part(corpse.root, "SkitterRagdoll").go_limp()
	await seconds(2.0)
	var horse := beast("horse")
	horse.go(0.3)
	await seconds(1.5)
	var watch := func():
		below(absf(horse.root.position.y), 0.01, "the walker's height")
		above(horse.root.get_velocity().length(), 0.95 * horse.speed_at(0.3), "its speed")
	await seconds(4.0, watch)
	below(horse.root.position.z, -8.0, "its way")


func test_a_person_who_gets_off_at_speed_runs_it_off():
	ground()
	for kind in ["walker", "body", "model"]:
		var horse := beast("horse")
		var person: Node3D = beast("soldier").root if kind == "walker" else unrigged("soldier")
		if kind == "body":
			var body: CharacterBody3D = solid(
				CapsuleShape3D.new(), Transform3D(), CharacterBody3D.new()
			)
			body.get_child(0).position.y = 1.0
			person.reparent(body)
			person = body
		if kind != "walker":
			SkitterRigger.rig_character(person)
		var rider := SkitterRider.seat(person, horse.root)
		horse.go(2.0)
		await seconds(4.0)
		rider.dismount()
		await frames(2)
		var speeds := [horse.speed_at(2.0)]
		for frame in 180:
			var before := person.global_position
			await frames()
			speeds.append(60.0 * (before.z - person.global_position.z))
			below(absf(speeds[-1] - speeds[-2]), 0.6, "the change in a tick of a %s's speed" % kind)
		below(absf(speeds[-1]), 0.05, "the last speed of a " + kind)
		check(not is_instance_valid(rider), "the rider node has gone")
		person.free()
		horse.root.free()


func test_a_rider_outlives_its_mount():
	ground()
	var horse := beast("horse")
	var person := unrigged("soldier")
	var skin := Hide.new(person)
	SkitterRider.seat(person, horse.root)
	horse.go(1.0)
	await seconds(1.0)
	horse.root.queue_free()
	await seconds(1.0)
	same(person.get_parent(), self, "the person's parent")
	below(absf(Hide.bounds(skin.posed()).position.y), 0.03, "the feet's height")


func test_bad_arguments_get_one_message_each():
	ground()
	var horse := beast("horse")
	var person := beast("soldier")
	var other := unrigged("horse")
	expect_error("does not walk")
	same(SkitterRider.seat(person.root, add(Node3D.new())), null, "a plain node as a mount")
	expect_error("two legs")
	same(SkitterRider.seat(other, horse.root), null, "a horse as a rider")
	expect_error("SkitterRider")
	same(SkitterRider.seat(null, horse.root), null, "nobody")
	expect_error("the mount is the person")
	same(SkitterRider.seat(person.root, person.root), null, "itself")
	same([person.root.get_parent(), other.get_parent()], [self, self], "their parents")
