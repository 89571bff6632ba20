extends "../support/humanoid_suite.gd"

const ARM := ["mixamorig_LeftArm", "mixamorig_LeftForeArm", "mixamorig_LeftHand"]


func test_one_rig_at_three_scales_takes_one_pose():
	var poses := []
	for scale in [0.01, 1.0, 100.0]:
		var who := _limb(scale, 0)
		modifier(who, TwoBoneIK.new(), {"tip_bone": "hand", "target": who.target})
		who.target.position = Vector3(0.3, -0.2, 0.3)
		await frames(2)
		poses.append(who.bones.all())
		below(who.bones.at("hand").distance_to(who.target.position), 0.0001, "the miss")
		below(farthest(poses[0], poses[-1]), 0.0001, "the difference")
		for pose in who.bones.locals:
			check(pose.basis.get_scale().is_equal_approx(Vector3.ONE), "bone scales are untouched")


func test_a_sweep_through_the_pole_and_full_reach_never_flips():
	for roll_seed in 4:
		var who := _limb(1.0, roll_seed)
		var pole: Node3D = add(Marker3D.new())
		pole.position = Vector3(0, 0, -1)
		var settings := {"tip_bone": "hand", "target": who.target, "pole": pole}
		var ik = modifier(who, TwoBoneIK.new(), settings)
		var sweep := func(time):
			return Vector3.RIGHT.rotated(Vector3.UP, time * 0.6) * (0.5 + 0.25 * sin(time * 1.5))
		var judge := func():
			var miss := who.bones.at("hand").distance_to(who.target.position)
			if absf(miss - 0.0007) > 0.00005:
				same(ik.is_reached(), miss < 0.0007, "reached")
		who.target.position = sweep.call(0.0)
		await frames(2)
		await follow(who, 4.0, sweep, judge)
		who.skeleton.free()


func test_the_elbow_points_at_the_pole():
	var who := figure("soldier_cm")
	var pole: Node3D = add(Marker3D.new())
	modifier(who, TwoBoneIK.new(), {"tip_bone": ARM[2], "target": who.target, "pole": pole})
	who.target.position = Vector3(0.15, 1.45, 0.55)
	for side in [Vector3.DOWN, Vector3.RIGHT, Vector3.UP, Vector3.LEFT]:
		pole.position = who.target.position + side
		await seconds(0.4)
		var at := ARM.map(who.bones.at)
		var line: Vector3 = (at[2] - at[0]).normalized()
		below(degrees((at[1] - at[0]).slide(line), (pole.position - at[0]).slide(line)), 1.0, "off")


func test_without_a_pole_the_clips_bend_is_kept():
	var who := figure("soldier")
	who.player.pause()
	await frames()
	var clip := who.bones.all()
	var settings := {"tip_bone": ARM[2], "target": who.target, "match_rotation": true}
	who.target.transform = who.bones.pose(ARM[2])
	modifier(who, TwoBoneIK.new(), settings)
	await frames(2)
	below(farthest(clip, who.bones.all()), 0.0001, "the change with the target on the hand")
	who.target.translate(Vector3(0.03, -0.03, 0))
	who.target.rotate_x(0.6)
	await frames(2)
	below(who.bones.at(ARM[1]).distance_to(clip[who.skeleton.find_bone(ARM[1])]), 0.05, "the elbow")
	below(degrees_between(who.bones.pose(ARM[2]).basis, who.target.basis), 0.01, "the hand's angle")


func test_softness_eases_the_elbow_straight():
	var sharpest := []
	for softness in [0.0, 0.1]:
		var who := _limb(1.0, 1)
		var settings := {"tip_bone": "hand", "target": who.target, "softness": softness}
		modifier(who, TwoBoneIK.new(), settings)
		sharpest.append(0.0)
		for step in 60:
			var last := who.bones.locals[2].basis
			who.target.position = Vector3.RIGHT * (0.5 + step * 0.005)
			await frames()
			if step > 1:
				sharpest[-1] = maxf(sharpest[-1], degrees_between(last, who.bones.locals[2].basis))
	below(sharpest[1], sharpest[0] / 3.0, "the sharpest turn")


## An arm of 0.7 m along +X, with random bone rolls and a twist bone in each segment.
func _limb(scale: float, roll_seed: int) -> Figure:
	var who := Figure.new()
	var random := RandomNumberGenerator.new()
	random.seed = roll_seed
	who.skeleton = Skeleton3D.new()
	who.skeleton.scale = Vector3.ONE * scale
	var above := Transform3D()
	var joints := {"upper": 0.0, "upper_twist": 0.2, "lower": 0.4, "lower_twist": 0.55, "hand": 0.7}
	for joint in joints:
		var bone := who.skeleton.add_bone(joint)
		var axes := Basis.from_euler(Vector3(random.randf(), random.randf(), random.randf()) * TAU)
		var rest := Transform3D(axes, Vector3.RIGHT * joints[joint] / scale)
		who.skeleton.set_bone_parent(bone, bone - 1)
		who.skeleton.set_bone_rest(bone, above.affine_inverse() * rest)
		above = rest
	who.skeleton.reset_bone_poses()
	who.bones = Bones.new(add(who.skeleton))
	who.target = add(Marker3D.new())
	return who
