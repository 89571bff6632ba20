extends "../support/animal_suite.gd"
# run with: godot_physics
# run with: jolt
## The rigger's options, its carriers and its check of its own work.


func test_options_overrule_what_it_would_find():
	var backward := _report("horse", {"forward": Vector3.FORWARD})
	above(backward.creature.global_basis.z.z, 0.99, "its root's back, along +Z")
	same(_report("hexapod", {"legs": 4.0}).legs.size(), 4, "the legs that were counted")
	var some: Array = Array(_report("octopod").legs).slice(2)
	same(Array(_report("octopod", {"leg_bones": some}).legs), some, "the legs that were named")


func test_a_wrong_option_is_named_and_nothing_changes():
	var wrongs := {
		"no option `leg`": {"leg": 4},
		"option `legs` is 1": {"legs": 1},
		"option `legs` asks for": {"legs": 12},
		"option `forward` is": {"forward": Vector3.ZERO},
		"up or down": {"forward": Vector3.UP},
		"Flipper": {"leg_bones": ["Flipper"]},
		"option `carrier` is": {"carrier": "horse"},
	}
	for words in wrongs:
		var model := _model("horse")
		expect_error(words)
		same(SkitterRigger.rig_walker(model, wrongs[words]), null, "the result")
		check(
			model.get_parent() == self and not model.find_child("SpiderLegIK3D"), "it is as it was"
		)


func test_a_rig_whose_skin_drags_or_tears_is_not_silent():
	var two := _report("horse")
	var hind: Array = Array(two.legs).slice(2)
	expect_error("in a trial walk on 2 legs")
	check(SkitterRigger.rig_walker(_model("horse"), {"leg_bones": hind}) != null, "it is kept")


func test_a_character_body_carries_it_and_it_tucks_in_the_air():
	ground()
	var body: CharacterBody3D = animal("horse", {"carrier": "character_body"})
	var skin := SkinOf.new(body)
	var hooves := _lowest(skin)
	var tick := func():
		body.velocity = Vector3(0.0, body.velocity.y - 9.8 / 60.0, -2.0)
		body.move_and_slide()
	get_tree().physics_frame.connect(tick)
	await seconds(1.5)
	below(absf(body.position.y), 0.01, "the root's height")
	below(skin.depth_and_stretch().x, 0.03, "the deepest skin")
	var steps := steps_of(body)
	body.velocity.y = 5.0
	await seconds(0.5)
	above(_height_of(skin, hooves) - body.position.y, 0.25, "the hooves over the root, at the top")
	same(steps.filter(func(step): return step[0]).size(), 0, "the landings in the air")
	await seconds(0.48)
	below(_height_of(skin, hooves) - body.position.y, 0.12, "the same, as it comes down")
	await seconds(1.0, func(): below(-_height_of(skin, hooves), 0.05, "the depth of its landing"))
	above(steps.filter(func(step): return step[0]).size(), 3, "the landings after")
	get_tree().physics_frame.disconnect(tick)


func test_the_users_own_node_carries_it():
	ground()
	var own: Node3D = add(Node3D.new())
	var model := _model("dinosaur")
	model.reparent(own)
	same(
		SkitterRigger.rig_walker_with_report(model, {"carrier": own}).creature, own, "the creature"
	)
	var steps := steps_of(own)
	await seconds(2.0, func(): own.position.z += 0.02)
	above(steps.size(), 4, "its steps")
	same(gait_of(own).get_gait(), &"walk", "its gait")


func test_a_biped_leans_into_a_ramp_and_stops_at_a_wall():
	ground()
	var slope := Basis(Vector3.RIGHT, deg_to_rad(25.0))
	solid(box_shape(Vector3(8, 1, 20)), Transform3D(slope, Vector3(0, 0, -2) - 0.5 * slope.y))
	block(Vector3(-4, 0, -9), Vector3(4, 12, -8))
	var person := animal("soldier")
	var bones := Bones.new(person)
	var spine: PackedStringArray = part(person, "SkitterBody").spine_bones
	person.drive(Vector3.FORWARD * 1.2, 0.0)
	await seconds(4.5)
	above(person.position.y, 1.0, "its climb")
	var trunk := bones.at(spine[-1]) - bones.at(spine[0])
	check(trunk.z < 0.0 and degrees(trunk, Vector3.UP) < 20.0, "it leans a little into the hill")
	await seconds(6.0)
	below(person.position.y, 3.0, "its height at the wall")
	above(person.position.z, -8.0, "its place at the wall")


func test_at_no_influence_the_models_own_clips_play_on_the_floor():
	ground()
	var keys := third_party_keys()
	for model in ["m2m_horse", "quat_husky", "quat_trex"] if keys else []:
		var key: Dictionary = keys[model]
		var depths := []
		for is_rigged in [false, true]:
			var root := life_size(key, true)
			var skin := SkinOf.new(root)
			root = SkitterRigger.rig_walker(root) if is_rigged else root
			for modifier in root.find_children("*", "SkeletonModifier3D", true, false):
				modifier.influence = 0.0
			part(root, "AnimationPlayer").play(key.gaits.walk)
			await seconds(0.5)
			depths.append(_height_of(skin, _lowest(skin)))
			root.free()
		below(absf(depths[1] - depths[0]), 0.002 * key.hip_height, "the change for " + model)


func test_a_grounder_finds_every_models_feet_and_brings_loose_hooves_along():
	var keys := third_party_keys().merged(own_keys())
	ground()
	for model in keys:
		var height: float = keys[model].hip_height
		var root := life_size(keys[model])
		var skin := SkinOf.new(root)
		var step: Node = block(Vector3(0, 0, -20), Vector3(20, 0.12 * height, 20))
		skin.skeleton.add_child(FootGrounder.new())
		await seconds(1.0)
		var on_step := _lowest(skin).filter(func(it): return skin.rest[it].x > 0.03 * height)
		below(absf(_height_of(skin, on_step) / height - 0.12), 0.03, "the soles of " + model)
		below(skin.depth_and_stretch().y / height, 0.25, "the stretch of " + model)
		root.free()
		step.free()


func _model(model: String) -> Node3D:
	return add(load("res://demos/models/%s.glb" % model).instantiate())


func _report(model: String, options := {}) -> Dictionary:
	return SkitterRigger.rig_walker_with_report(_model(model), options)


## The vertices of the soles.
func _lowest(skin: SkinOf) -> Array:
	var heights: Array = Array(skin.rest).map(func(point): return point.y)
	var limit: float = lerpf(heights.min(), heights.max(), 0.015)
	return range(heights.size()).filter(func(index): return heights[index] < limit)


func _height_of(skin: SkinOf, vertices: Array) -> float:
	return Array(skin.posed(vertices)).map(func(point): return point.y).min()
