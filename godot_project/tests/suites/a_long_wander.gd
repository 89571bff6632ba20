extends "../support/creature_suite.gd"
## The longest suite, named so that it starts first.

const ROOM := AABB(Vector3(-5, 0, -4.5), Vector3(10, 4.5, 9))
## Seconds in which a wanderer must get a leg length away from where it was.
const PATIENCE := 30


func test_a_hundred_wanderers_for_ten_minutes():
	add(load("res://demos/insects/parlour.tscn").instantiate())
	await frames(2)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var crowd := []
	for i in 100:
		var axes := Basis(Vector3.UP, random.randf() * TAU).scaled(
			Vector3.ONE * random.randf_range(0.3, 1.1)
		)
		var insect := spawn(
			["hexapod", "octopod"][i % 2],
			Transform3D(
				axes, Vector3(random.randf_range(-3, 1.5), 0.02, random.randf_range(1, 3.5))
			)
		)
		var wander: CrawlerWander = add(CrawlerWander.new(), insect)
		wander.seed = random.randi() + 1
		wander.speed = random.randf_range(0.8, 4.0)
		insect.probe_interval = 0.2 if i % 5 == 0 else 0.0
		# Bones are posed only when they are looked at, once a second.
		var bones := Bones.new(insect)
		bones.skeleton.modifier_callback_mode_process = (
			Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_MANUAL
		)
		crowd.append(
			{"node": insect, "bones": bones, "mark": insect.position, "since": 0, "highest": 0.0}
		)
	for second in 600:
		await frames(59)
		for member in crowd:
			member.bones.skeleton.advance(0.0)
		await frames()
		for member in crowd:
			var insect: SurfaceCrawler3D = member.node
			check(member.bones.is_finite(), "a pose is finite")
			check(
				ROOM.has_point(member.bones.at("Body")),
				"inside: %s at %d s" % [insect.position, second]
			)
			if not ROOM.has_point(member.bones.at("Body")):
				return
			if insect.position.distance_to(member.mark) > gait_of(insect).get_leg_length():
				member.mark = insect.position
				member.since = second
			check(
				second - member.since < PATIENCE,
				"on the move: %s at %d s, scale %s" % [insect.position, second, insect.scale.x]
			)
			member.highest = maxf(member.highest, insect.position.y)
	above(
		crowd.filter(func(member): return member.highest > 4.4).size(),
		90,
		"wanderers that reached the ceiling"
	)
