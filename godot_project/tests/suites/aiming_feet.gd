extends "../support/humanoid_suite.gd"
# run with: godot_physics
# run with: jolt physics_thread

const FootJudge := preload("../support/foot_judge.gd")


func test_the_soldier():
	await _climb("soldier")


func test_the_soldier_in_centimetres_and_on_its_back():
	await _climb("soldier_cm")


func test_mannequiny():
	await _climb("mannequiny")


func test_ual_rigify():
	await _climb("ual_rigify")


func test_the_fox():
	await _climb("fox")


func test_soles_lie_on_a_ramp_at_any_heading():
	var slope := Basis(Vector3.RIGHT, deg_to_rad(-30))
	solid(box_shape(Vector3(20, 1, 20)), Transform3D(slope, -slope.y * 0.5))
	var who := figure("soldier")
	modifier(who, FootGrounder.new())
	for heading in range(0, 360, 45):
		who.model.rotation.y = deg_to_rad(heading)
		await seconds(0.7)
		for side in ["Left", "Right"]:
			var foot := who.skeleton.find_bone("mixamorig_%sFoot" % side)
			var up := who.skeleton.get_bone_global_rest(foot).basis.inverse() * Vector3.UP
			below(degrees(who.bones.pose(foot).basis * up, slope.y), 2.0, "the sole's angle")
			below(absf(who.bones.at(foot).dot(slope.y) - 0.1), 0.005, "the ankle's height")


func test_the_pelvis_drops_for_the_lower_foot_and_not_while_airborne():
	block(Vector3(0, -1, -2), Vector3(2, 0, 2))
	block(Vector3(-2, -1, -2), Vector3(0, -0.25, 2))
	var who := figure("soldier")
	who.player.pause()
	await frames()
	var clip := who.bones.all()
	var grounder = modifier(who, FootGrounder.new())
	same(grounder.get_feet().size(), 2, "the feet")
	await seconds(1.0)
	below(absf(who.bones.at("mixamorig_RightFoot").y + 0.15), 0.003, "the lower ankle")
	below(absf(who.bones.at("mixamorig_LeftFoot").y - 0.1), 0.003, "the upper ankle")
	below(absf(who.bones.at(0).y - clip[0].y + 0.25), 0.01, "the pelvis")
	grounder.airborne = true
	await seconds(1.0)
	below(farthest(clip, who.bones.all()), 0.0001, "the change from the clip")


func test_feet_ride_a_platform_and_outlive_it():
	var platform = block(Vector3(-3, -1, -3), Vector3(3, 0, 3), AnimatableBody3D.new())
	platform.sync_to_physics = false
	var who := figure("soldier", STAND, platform)
	who.model.position = Vector3(1, 0.5, 0)
	var steps := []
	var grounder = modifier(who, FootGrounder.new())
	await seconds(0.5)
	grounder.foot_lifted.connect(func(foot, _at, _normal, _on): steps.append(foot))
	var start: Vector3 = platform.to_local(who.bones.at("mixamorig_LeftFoot"))
	var move := func():
		platform.position += Vector3(0.02, 0.01, 0)
		platform.rotate_y(0.01)
	get_tree().physics_frame.connect(move)
	for _frame in 120:
		await frames()
		below(
			platform.to_local(who.bones.at("mixamorig_LeftFoot")).distance_to(start), 0.001, "drift"
		)
	get_tree().physics_frame.disconnect(move)
	same(steps, [], "the steps")
	who.model.reparent(self)
	platform.free()
	await seconds(0.3)
	check(who.bones.is_finite(), "the pose is finite")


func test_each_step_is_signalled_once():
	var floor_body = ground()
	var who := figure("soldier", WALK)
	var grounder = modifier(who, FootGrounder.new())
	var walk := func(): who.model.position.z += 1.3 / 60.0
	await seconds(0.8, walk)
	var steps := []
	var note := func(foot, at, normal, on):
		steps.append(foot)
		check(absf(at.y) < 0.001 and normal.y > 0.999 and on == floor_body, "where it landed")
	grounder.foot_planted.connect(note)
	await seconds(3.0, walk)
	same(steps, [0, 1, 0, 1, 0, 1], "the steps")


func _climb(rig: String):
	for terrain in ["stairs", "ramp"]:
		var who := figure(rig, WALK)
		if not who:
			return
		if rig == "fox":
			who.model.scale *= 0.01
		var judge := FootJudge.new(who, legs_of(rig))
		await judge.study_clip(self)
		var height := judge.build(self, terrain)
		modifier(who, FootGrounder.new())
		await judge.walk(self, height)
		print("  ", terrain, " ", judge.summary())
		above(judge.planted_share(), 0.05, "the share of time planted on the " + terrain)
		below(judge.slide / judge.walked, 0.01, "the slide on the " + terrain)
		below(judge.sink / judge.length, 0.01, "the sink on the " + terrain)
		below(judge.hover / judge.length, 0.03, "the hover on the " + terrain)
		below(judge.jolt / judge.length, 0.04, "the pelvis's jolt on the " + terrain)
		get_children().map(func(child): child.free())
