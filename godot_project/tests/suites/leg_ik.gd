extends "../support/leg_suite.gd"


func test_exact_in_one_frame_for_two_to_six_segments():
	for segments in range(2, 7):
		for bend in [0.0, 2.0]:
			var joints := [Vector3.ZERO]
			for i in segments:
				joints.append(
					(
						joints[-1]
						+ (
							Vector3.RIGHT.rotated(Vector3.BACK, bend * (0.3 - float(i) / segments))
							/ segments
						)
					)
				)
			make_leg(joints, 1.0, segments)
			for i in 20:
				var direction := Vector3(cos(i), sin(2.0 * i), sin(i)).normalized()
				below(
					await miss(direction * (0.2 + 0.04 * i)),
					0.001,
					"%d segments, bent %d" % [segments, bend]
				)
				check(solver.is_reached(0), "it says so")


func test_the_same_pose_at_any_armature_scale():
	var poses := []
	for size in [0.01, 1.0, 100.0]:
		make_leg(ARCH, size)
		below(await miss(Vector3(0.3, -0.4, 0.35)), 0.001, "the miss")
		poses.append(bones.all())
		for local in bones.locals:
			below(local.basis.get_scale().distance_to(Vector3.ONE), 0.0001, "a bone's scale")
	below(
		maxf(farthest(poses[0], poses[1]), farthest(poses[2], poses[1])),
		0.0001,
		"the poses' difference"
	)


func test_no_flip_through_the_pole_or_full_reach():
	for rolls in 3:
		make_leg(ARCH, 1.0, rolls)
		solver.set("legs/0/knee_direction", Vector3.UP)
		var last := []
		for i in 300:
			var error = await miss(
				Vector3.RIGHT.rotated(Vector3.BACK, -1.9 + i * 0.013) * (1.0 + 0.25 * sin(i * 0.03))
			)
			check(
				solver.is_reached(0) == (error < 0.00111) or absf(error - 0.00111) < 0.00005,
				"reached agrees"
			)
			var turns := range(3).map(
				func(bone): return bones.pose(bone).basis.get_rotation_quaternion()
			)
			for bone in last.size():
				below(rad_to_deg(turns[bone].angle_to(last[bone])), 8.0, "a bone's turn in a frame")
			last = turns


func test_it_keeps_no_history():
	make_leg()
	await miss(Vector3(0.5, -0.2, 0.2))
	var first := bones.all()
	for i in 100:
		await miss(Vector3(cos(i), sin(i * 0.7), sin(i)))
	await miss(Vector3(0.5, -0.2, 0.2))
	same(bones.all(), first, "the pose")


func test_the_knee_follows_a_direction_or_a_node():
	make_leg([Vector3.ZERO, Vector3(0.4, 0.3, 0), Vector3(0.8, 0, 0)])
	solver.set("legs/0/knee_direction", Vector3.BACK)
	await frames()
	below(bones.at(1).distance_to(Vector3(0.4, 0, 0.3)), 0.001, "toward the direction")
	var knee: Node3D = add(Node3D.new())
	solver.set("legs/0/knee_target", knee.get_path())
	for side in [Vector3.DOWN, Vector3.FORWARD]:
		knee.position = Vector3(0.4, 0, 0) + side
		await frames()
		below(bones.at(1).distance_to(Vector3(0.4, 0, 0) + side * 0.3), 0.001, "toward the node")


func test_limits_hold_and_misses_are_reported():
	make_leg([Vector3.ZERO, Vector3(0.4, 0.3, 0), Vector3(0.8, 0, 0)])
	solver.set("legs/0/limits/joint_1_min", deg_to_rad(30))
	solver.set("legs/0/limits/joint_1_max", deg_to_rad(110))
	solver.set("legs/0/limits/max_swing", deg_to_rad(50))
	var reached := 0
	for i in 200:
		var error = await miss(Vector3(0.6 + 0.5 * sin(i), 0.6 * sin(i * 1.7), 0.5 * cos(i * 0.6)))
		below(
			absf(degrees(bones.at(1), bones.at(2) - bones.at(1)) - 70.0),
			40.05,
			"the bend from the middle of its range"
		)
		below(degrees(bones.at(1), Vector3(0.4, 0.3, 0)), 50.05, "the swing")
		same(solver.is_reached(0), error <= 0.001, "reached")
		reached += int(error <= 0.001)
	check(reached > 20 and reached < 180, "some are reached and some not")


func test_no_tip_bone_is_needed():
	make_leg()
	var offset := bones.skeleton.get_bone_rest(3).origin
	solver.set("legs/0/tip_bone", "B2")
	solver.set("legs/0/tip_offset", offset)
	await miss(Vector3(0.4, -0.5, 0.2))
	below((bones.pose(2) * offset).distance_to(target.position), 0.001, "the tip's miss")


func test_a_foot_bone_outside_the_chain_is_carried():
	make_leg()
	var skeleton := bones.skeleton
	var foot := skeleton.add_bone("Foot")
	skeleton.set_bone_rest(foot, skeleton.get_bone_global_rest(3))
	skeleton.reset_bone_pose(foot)
	solver.set("legs/0/tip_bone", "B2")
	solver.set("legs/0/foot_bone", "Foot")
	below(await miss(Vector3(0.4, -0.5, 0.2), "Foot"), 0.001, "the foot's miss")
	below(
		degrees(bones.pose("Foot").basis.x, bones.pose("B3").basis.x),
		0.05,
		"its turn against the shin"
	)


func test_a_changed_rest_pose_is_measured_again():
	make_leg()
	await frames(2)
	var rest := bones.skeleton.get_bone_rest(3)
	bones.skeleton.set_bone_rest(3, Transform3D(rest.basis, rest.origin * 2.0))
	bones.skeleton.reset_bone_poses()
	await frames()
	below(await miss(Vector3(1.4, 0, 0.2)), 0.0015, "the longer leg's miss")


func test_influence_and_active_belong_to_the_engine():
	make_leg()
	solver.influence = 0.5
	var half = await miss(Vector3(0.3, -0.3, 0.4))
	check(half > 0.1 and half < 0.4, "half way")
	solver.active = false
	bones.skeleton.set_bone_pose_position(0, Vector3.ZERO)
	await frames(2)
	below(farthest(bones.all(), ARCH), 0.0001, "off")


func test_settings_survive_saving():
	var values := {
		"root_bone": "A",
		"tip_offset": Vector3.ONE,
		"knee_target": ^"../Knee",
		"limits/joint_5_max": 1.5
	}
	var saved := SpiderLegIK3D.new()
	saved.leg_count = 2
	for key in values:
		saved.set("legs/1/" + key, values[key])
	var scene := PackedScene.new()
	scene.pack(saved)
	for copy in [scene.instantiate(), saved.duplicate()]:
		for key in values:
			same(copy.get("legs/1/" + key), values[key], key)
		copy.free()
	saved.free()
