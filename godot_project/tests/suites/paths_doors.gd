extends "../support/path_suite.gd"
# run with: godot_physics
# run with: jolt


func test_a_real_spider_goes_through_any_door_that_its_body_fits():
	var spider := real_spider()
	if spider:
		await _try_doors(spider)


func test_so_does_ours():
	var creature := spawn("octopod")
	creature.scale *= RIDE_HEIGHT / creature.get_effective_ride_height()
	remove_child(creature)
	await _try_doors(packed(creature))


func test_it_still_climbs_a_wall_that_it_is_driven_at():
	two_rooms()
	var creature := spawn("octopod", standing(Vector3(2.5, 0, 3)))
	creature.drive(Vector3.FORWARD * 1.5, 0.0)
	await seconds(3.0)
	above(creature.position.y, 1.2, "its height")
	above(creature.basis.y.z, 0.95, "how far it has turned onto the wall")


func _try_doors(spider: PackedScene):
	for door in [Vector3(2.0, 2.4, 0.4), Vector3(1.2, 2.0, 0.2), Vector3(1.0, 1.2, 2.0)]:
		two_rooms(door.x, door.y, door.z)
		var creature := place(spider, standing(Vector3(0, 0, 4)))
		var bones := Bones.new(creature)
		var seen := {"height": 0.0, "feet": 0.0}
		var watch := func():
			seen.height = maxf(seen.height, creature.position.y)
			for leg in gait_of(creature).get_children():
				var foot: Vector3 = leg.get_foot_position()
				var depth := minf(absf(foot.x) - door.x / 2.0, door.z / 2.0 - absf(foot.z))
				seen.feet = maxf(seen.feet, depth)
		creature.drive(Vector3.FORWARD * 1.5, 0.0)
		await seconds(5.5, watch)
		below(creature.position.z, -3.5, "its way through %s" % door)
		below(seen.height, 0.05, "how high it climbs in %s" % door)
		below(seen.feet, 0.02, "how deep a foot is in a jamb of %s" % door)
		check(bones.is_finite(), "its pose is finite")
		get_children().map(func(child): child.free())
