@tool
extends "../support/leg_suite.gd"
# run with: editor


func test_the_solver_runs_in_the_editor():
	check(Engine.is_editor_hint(), "this is the editor")
	make_leg()
	await miss(Vector3(0.4, -0.4, 0.2))
	below(await miss(Vector3(0.4, -0.4, 0.2)), 0.001, "the miss")


func test_a_creature_stays_put_and_its_legs_follow_their_homes():
	var robot := spawn("spider_bot", Transform3D(Basis(), Vector3.UP * 3.0))
	bones = Bones.new(robot)
	var home: StepTargetRay = gait_of(robot).get_child(0)
	home.position += Vector3(0.1, 0.2, -0.1)
	await frames(20)
	same(robot.position, Vector3.UP * 3.0, "its place")
	below(bones.feet()[0].distance_to(home.global_position), 0.001, "the foot's miss")


func test_bones_are_offered_and_legs_are_an_array():
	var properties := {}
	for property in part(spawn(), "SpiderLegIK3D").get_property_list():
		properties[property.name] = property
	check("ShinBackLeft" in properties["legs/0/tip_bone"].hint_string, "the bones")
	check(properties.leg_count.usage & PROPERTY_USAGE_ARRAY, "the array")
	check(
		properties["legs/0/limits/joint_2_max"].usage & PROPERTY_USAGE_EDITOR,
		"a joint that exists is shown"
	)
	check(not properties["legs/0/limits/joint_3_max"].usage & PROPERTY_USAGE_EDITOR, "and no other")
