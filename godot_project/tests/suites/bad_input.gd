extends "../support/leg_suite.gd"
## Each mistake gets one message, and the node works again once it is put right.

const REACHABLE := Vector3(0.4, -0.4, 0.2)


func test_wrong_bones():
	make_leg()
	var cases := [
		["tip_bone", "Toe", '/Legs": `legs/0/tip_bone` is "Toe", which is not in the skeleton'],
		["root_bone", "", "`legs/0/root_bone` is empty"],
		["root_bone", "B3", "it has 0 segments"],
		["foot_bone", "B1", "`legs/0/foot_bone` is one that the leg"],
		["tip_offset", Vector3.INF, "NaN or infinity in its tip offset"],
		["target", ^"Nowhere", '`legs/0/target` is "Nowhere"'],
	]
	for case in cases:
		var good = solver.get("legs/0/" + case[0])
		expect_error(case[2])
		solver.set("legs/0/" + case[0], case[1])
		await frames(40)
		check(
			bones.is_finite() and solver.get("legs/0/" + case[0]) == case[1], "the setting is kept"
		)
		solver.set("legs/0/" + case[0], good)
		below(await miss(REACHABLE), 0.001, "once mended")


func test_a_freed_target():
	make_leg()
	await frames(2)
	expect_error("where there is no Node3D")
	target.free()
	await frames(70)
	target = Node3D.new()
	target.name = "Again"
	solver.set("legs/0/target", add(target).get_path())
	below(await miss(REACHABLE), 0.001, "with a target again")


func test_a_target_at_nan_and_a_skeleton_at_zero_scale():
	make_leg()
	expect_error("target is not at a finite position")
	await miss(Vector3(NAN, 0, 0))
	await frames(5)
	target.position = REACHABLE
	expect_error("has a scale of zero")
	bones.skeleton.transform = Transform3D(Basis.from_scale(Vector3.ZERO))
	await frames(5)
	check(bones.is_finite(), "the pose")
	bones.skeleton.transform = Transform3D()
	below(await miss(REACHABLE), 0.001, "once mended")


func test_leg_indices_and_counts():
	make_leg()
	expect_error("cannot hold 100000 legs")
	solver.leg_count = 100000
	expect_error("`is_reached` was given leg 7")
	check(
		not solver.is_reached(7) and not solver.is_reached(-1) and solver.leg_count == 1,
		"nothing changes"
	)
	expect_error("there is no `legs/3/target`")
	solver.set("legs/3/target", ^"..")
	expect_error("wrong type")
	solver.set("legs/0/tip_offset", "up")


func test_nodes_in_the_wrong_place():
	expect_error("its parent is not a Skeleton3D")
	add(SpiderLegIK3D.new())
	expect_error("its parent is not a Skeleton3D")
	add(BodyAligner.new())
	expect_error("its parent is not a SurfaceCrawler3D")
	add(CrawlerWander.new())
	expect_error("its parent is not a LegGaitController")
	add(StepTargetRay.new())
	for legs in [1, 101]:
		var gait = add(LegGaitController.new(), add(Node3D.new()))
		for leg in legs:
			add(StepTargetRay.new(), gait).position = Vector3(1, 0, leg)
		expect_error("there are %d legs, and a gait needs 2 to 100" % legs)
	await frames(10)


func test_modifiers_out_of_order_and_a_home_out_of_reach():
	ground()
	var robot := build()
	var aligner: BodyAligner = part(robot, "BodyAligner")
	aligner.get_parent().move_child(aligner, -1)
	gait_of(robot).get_child(0).position.x = -3.0
	expect_error("it comes after a SpiderLegIK3D")
	expect_error('the home "FrontLeft" is out of its leg\'s reach')
	add(robot)
	await frames(30)


func test_every_number_at_nan_and_far_out_of_range():
	room(8.0)
	for value in [NAN, -1e30]:
		var robot := spawn()
		add(CrawlerWander.new(), robot)
		bones = Bones.new(robot)
		for node in [
			robot,
			gait_of(robot),
			gait_of(robot).get_child(0),
			part(robot, "BodyAligner"),
			part(robot, "SpiderLegIK3D"),
			part(robot, "CrawlerWander")
		]:
			for property in ClassDB.class_get_property_list(node.get_class(), true):
				# These are read only in other modes, and a huge lift rightly puts the homes out of reach too.
				if (
					property.type != TYPE_FLOAT
					or property.name in ["mass", "seek_distance", "flee_distance", "leg_length"]
					or (property.name == "lift" and value < 0.0)
				):
					continue
				var good = node.get(property.name)
				expect_error("`%s` is " % property.name)
				node.set(property.name, value)
				await frames(12)
				check(
					bones.is_finite() and not node.get(property.name) >= -1e29,
					"%s is kept, and harmless" % property.name
				)
				node.set(property.name, good)
		check(robot.is_on_surface(), "it still walks")
		robot.free()


func test_arguments_that_are_not_finite():
	ground()
	var robot := spawn()
	await frames(3)
	for method in ["drive", "jump", "advance", "apply_impulse", "teleport"]:
		expect_error("`%s` was given" % method)
	for _twice in 2:
		robot.drive(Vector3.INF, NAN)
		robot.jump(Vector3(NAN, 0, 0))
		robot.advance(INF)
		robot.teleport(Transform3D(Basis(), Vector3.INF))
		part(robot, "BodyAligner").apply_impulse(Vector3.INF)
	await frames(10)
	below(robot.position.length(), 0.001, "its move")


func test_calls_outside_the_tree():
	var robot := build()
	expect_error("`advance` was called outside the scene tree")
	robot.advance(0.1)
	expect_error("`find_foothold` was called outside")
	gait_of(robot).get_child(0).find_foothold()
	expect_error("without a root Node3D in the scene tree")
	check(
		robot.save_state().is_empty() and gait_of(robot).get_leg_length() == 0.0,
		"there are no results"
	)
	robot.free()


func test_a_pattern_with_too_few_phases():
	ground()
	var robot := spawn()
	var pattern := GaitPattern.new()
	pattern.preset = GaitPattern.PRESET_CUSTOM
	gait_of(robot).patterns = [null, pattern]
	expect_error("pattern 1 lacks a finite phase")
	var steps := steps_of(robot)
	robot.drive(Vector3.FORWARD, 0.0)
	await seconds(2.0)
	above(steps.size(), 10, "steps")


func test_loaded_on_a_thread_scripted_duplicated_and_reparented():
	ground()
	var thread := Thread.new()
	thread.start(build)
	var robot: SurfaceCrawler3D = thread.wait_to_finish()
	var script := GDScript.new()
	script.source_code = """extends SurfaceCrawler3D
func _ready() -> void: pass
func _physics_process(_delta: float) -> void: drive(Vector3.FORWARD, 0.0)
"""
	script.reload()
	robot.set_script(script)
	add(robot)
	await seconds(1.0)
	var twin = add(robot.duplicate())
	robot.reparent(add(Node3D.new()))
	for creature in [robot, twin]:
		bones = Bones.new(creature)
		await seconds(1.0)
		below(creature.position.z, -1.7, "its walk")
		var place: Vector3 = creature.position
		var near := bones.feet().filter(func(foot): return foot.distance_to(place) < 1.3)
		above(near.filter(func(foot): return absf(foot.y) < 0.002).size(), 1, "feet down")
	same(get_tree().root.find_children("*", "RayCast3D", true, false).size(), 1, "hidden rays")
