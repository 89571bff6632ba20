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


func test_a_rider_outlives_its_mount():
	ground()
	var horse := beast("horse")
	var person := unrigged("soldier")
	var skin := Hide.new(person)
	SkitterRider.seat(person, horse.root)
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
	expect_error("ride")
	same(SkitterRider.seat(person.root, person.root), null, "itself")
	same([person.root.get_parent(), other.get_parent()], [self, self], "their parents")
