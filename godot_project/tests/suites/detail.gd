extends "../support/animal_suite.gd"
## Far and unseen creatures work less, and nothing that a game relies on changes.
# run with: godot_physics
# run with: jolt

const Picture := preload("../support/swarm_picture.gd")
const FAR := Vector3(0, 30, 400)
const NEAR := Vector3(0, 2, 8)


func test_a_creature_is_updated_by_how_the_nearest_camera_sees_it():
	ground()
	var robot := await _walking_robot()
	same(await _updates(robot), 60, "with no camera")
	var first := _camera(FAR)
	below(await _updates(robot), 16, "far away")
	var second := _camera(NEAR)
	same(await _updates(robot), 60, "with a second, near camera")
	second.get_parent().render_target_update_mode = SubViewport.UPDATE_DISABLED
	await frames(20)
	below(await _updates(robot), 16, "with that one switched off")
	second.get_parent().render_target_update_mode = SubViewport.UPDATE_ALWAYS
	second.rotate_y(PI)
	second.position.z = 40.0
	below(await _updates(robot), 16, "behind that one")
	first.fov = 1.0
	first.look_at(robot.position)
	same(await _updates(robot), 60, "through a telescope")
	first.projection = Camera3D.PROJECTION_ORTHOGONAL
	first.size = 20.0
	same(await _updates(robot), 60, "in a close orthogonal view")
	first.size = 900.0
	below(await _updates(robot), 16, "in a wide one")
	gait_of(robot).detail_error = 0.0
	same(await _updates(robot), 60, "with no error allowed")


func test_a_camera_in_another_world_does_not_count():
	ground()
	var robot := await _walking_robot()
	_camera(FAR).get_parent().own_world_3d = true
	same(await _updates(robot), 60, "the updates")


func test_its_root_and_its_steps_are_as_at_full_detail():
	var runs := []
	for is_far in [false, true]:
		await frames()
		var floor: Node = ground()
		var camera := _camera(FAR if is_far else NEAR)
		var horse: SurfaceCrawler3D = animal("horse")
		var quiet: SurfaceCrawler3D = spawn("spider_bot", Transform3D(Basis(), Vector3.RIGHT * 4))
		var events := []
		var start := Engine.get_physics_frames()
		gait_of(horse).foot_planted.connect(
			func(leg, at, _normal, _on):
				events.append([Engine.get_physics_frames() - start, leg, at])
		)
		horse.drive(Vector3.FORWARD * 2.0, 0.5)
		quiet.drive(Vector3.FORWARD, -0.5)
		await seconds(4.0, func(): events.append([horse.transform, quiet.transform]))
		runs.append(events)
		for node in [floor, camera.get_parent(), horse, quiet]:
			node.free()
	above(runs[0].size(), 250, "the events")
	check(runs[0] == runs[1], "they are the same")


func test_an_attachment_and_manual_update_keep_full_detail():
	ground()
	_camera(FAR)
	var robot := await _walking_robot()
	below(await _updates(robot), 16, "at first")
	var attachment := BoneAttachment3D.new()
	attachment.bone_idx = 4
	add(attachment, part(robot, "Skeleton3D"))
	await frames()
	same(await _updates(robot), 60, "with an attachment")
	await seconds(1.0)
	check(not part(robot, "Skeleton3D").is_processing_internal(), "it is drawn directly")
	same(await _updates(robot), 60, "with an attachment, drawn directly")
	attachment.free()
	gait_of(robot).update_mode = LegGaitController.UPDATE_MODE_MANUAL
	var advance := func(): gait_of(robot).advance(1.0 / 60.0)
	await seconds(2.0, advance)
	same(await _updates(robot, advance), 60, "under manual update")


func test_the_attachments_that_an_importer_makes_do_not():
	ground()
	_camera(FAR)
	var keys := third_party_keys()
	if not keys:
		return
	var deer: SurfaceCrawler3D = SkitterRigger.rig_walker(life_size(keys.quat_deer))
	deer.drive(Vector3.FORWARD, 1.0)
	await seconds(1.5)
	below(await _updates(deer), 20, "its updates")
	add(Area3D.new(), part(deer, "BoneAttachment3D"))
	await seconds(1.2)
	same(await _updates(deer), 60, "once one of them holds a hit box")


func test_a_crowd_that_becomes_unseen_together_is_spread_over_the_ticks():
	ground()
	var robots := []
	for i in 60:
		robots.append(spawn("spider_bot", Transform3D(Basis(), Vector3(i % 10, 0, i / 10) * 3.0)))
		robots[-1].drive(Vector3.FORWARD, 0.0)
	await seconds(1.5)
	_camera(FAR * 2.0)
	await frames(15)
	var busiest := 0
	for _tick in 30:
		var before := robots.map(func(robot): return gait_of(robot).get_phase())
		await frames()
		var moved := func(index): return gait_of(robots[index]).get_phase() != before[index]
		busiest = maxi(busiest, range(60).filter(moved).size())
	below(busiest, 24, "the most that are updated in one tick")


func test_an_unseen_animal_is_on_its_feet_whenever_it_is_looked_at():
	for step in 40:
		block(
			Vector3(-9, -1, -step - 1.0), Vector3(9, 0.1 * (step % 4), -step + 9.0 * int(step == 0))
		)
	_camera(FAR)
	var horse: SurfaceCrawler3D = animal("horse")
	horse.drive(Vector3.FORWARD * 2.0, 0.0)
	await seconds(2.0)
	var size := gait_of(horse).get_leg_length()
	for _look in 8:
		await seconds(1.3)
		var state := horse.save_state()
		same(horse.restore_state(state), OK, "restoring")
		var place := horse.position
		await frames(8)
		below(absf(horse.position.distance_to(place) - 8.0 * 2.0 / 60.0), 0.1, "its change of pace")
		same(gait_of(horse).get_gait() in [&"walk", &"trot"], true, "its gait")
		for ray in horse.find_children("*", "StepTargetRay", true, false):
			below(ray.get_foot_position().distance_to(ray.global_position), size, "a foot's lag")


func test_a_far_corpse_is_thrown_no_harder_than_a_near_one():
	ground()
	_camera(FAR)
	var fastest := [0.0, 0.0]
	for trial in 16:
		var horse: SurfaceCrawler3D = animal("horse")
		SkitterRigger.rig_whole_body(horse)
		gait_of(horse).detail_error = trial % 2
		horse.drive(Vector3.FORWARD * 2.0, 0.0)
		await frames(90 + 2 * trial)
		same(await _updates(horse) < 20, trial % 2 == 1, "whether its pose is held")
		part(horse, "SkitterRagdoll").go_limp()
		var bodies := horse.find_children("*", "PhysicalBone3D", true, false)
		for _tick in 12:
			await frames()
			for body in bodies:
				fastest[trial % 2] = maxf(fastest[trial % 2], body.linear_velocity.length())
				below(body.global_position.distance_to(horse.position), 4.0, "a body's distance")
		horse.free()
	below(fastest[1], 1.3 * fastest[0], "a body's speed")


func test_a_far_swarm_goes_the_same_way_with_its_feet_under_it():
	var runs := []
	var floor: Node = ground()
	for place in [null, FAR]:
		await frames()
		if place:
			_camera(place)
		var swarm := CrawlerSwarm3D.new()
		swarm.creature = load("res://demos/creatures/spider_bot.tscn")
		swarm.collision_root = floor.get_path()
		# They keep apart by their bodies, which bob with their steps.
		swarm.separation = 0.0
		swarm.seed = 4
		swarm.count = 40
		swarm.interpolate = false
		swarm.pause_chance = 0.0
		add(swarm)
		await seconds(2.0)
		var changes := 0
		for _tick in 30:
			var before := Picture.new(swarm).pose(0).inverse() * Picture.new(swarm).pose(0, 2)
			await frames()
			var picture := Picture.new(swarm)
			var after := picture.pose(0).inverse() * picture.pose(0, 2)
			changes += int(before.origin.distance_to(after.origin) > 2e-4)
		runs.append([swarm.get_positions(), changes])
		same(swarm.restore_state(swarm.save_state()), OK, "restoring")
		swarm.free()
	check(runs[0][0] == runs[1][0], "their roots are the same")
	same(runs[0][1], 30, "the changes of a leg with no camera")
	check(runs[1][1] in range(4, 12), "the changes of a far leg: %d" % runs[1][1])


## In a viewport of its own, looking at the origin.
func _camera(at: Vector3) -> Camera3D:
	var view: SubViewport = add(SubViewport.new())
	view.size = Vector2i(1280, 720)
	var camera: Camera3D = add(Camera3D.new(), view)
	camera.look_at_from_position(at, Vector3.ZERO)
	return camera


## It walks in a small circle about the origin.
func _walking_robot() -> SurfaceCrawler3D:
	var robot := spawn()
	robot.drive(Vector3.FORWARD, 1.0)
	await seconds(1.5)
	return robot


## The ticks of the next second in which its gait moves on.
func _updates(creature: Node3D, each_frame := func(): pass) -> int:
	var count := 0
	for frame in 70:
		var before := gait_of(creature).get_phase()
		each_frame.call()
		await frames()
		count += int(frame >= 10 and gait_of(creature).get_phase() != before)
	return count
