extends "../support/creature_suite.gd"

const SkinPoints := preload("../support/skin_points.gd")
## A file, the way that it faces, and a pattern that its hip bones and no others match.
const RIGS := {
	"robot": ["spider_bot/spider_bot_model.gltf", Vector3.FORWARD, "^leg0"],
	"mjolnir": ["mjolnir_hexapod/spider.glb", Vector3.LEFT, "^leg_.*_1$"],
	"spider": ["quat_spider/Spider.glb", Vector3.BACK, "Leg\\.[LR]$"],
	"fox": ["fox/Fox.glb", Vector3.BACK, "UpperArm|Leg01"],
	"mannequiny": ["mannequiny/mannequiny.glb", Vector3.BACK, "^thigh"],
	"ual_rigify": ["ual_rigify/AnimationLibrary_Godot_Standard.gltf", Vector3.BACK, "^DEF-thigh"],
}


func test_third_party_rigs_are_understood_and_their_meshes_touch_the_ground():
	block(Vector3(-900, -1, -900), Vector3(900, 0, 900))
	for rig in RIGS:
		var model := third_party(RIGS[rig][0])
		if not model:
			return
		var creature := _rigged(model, RIGS[rig][1], _matching(model, RIGS[rig][2]))
		await _walk_and_judge_the_mesh(add(creature), rig)
		creature.free()


func test_third_party_rigs_with_no_names_and_turned_inside_their_files():
	for rig in RIGS:
		var model := third_party(RIGS[rig][0])
		if not model:
			return
		var hips := _matching(model, RIGS[rig][2])
		_forget_names(model)
		var turn := Basis.from_euler(Vector3(0.3, 2.0, -0.25))
		for part in model.get_children().filter(func(child): return child is Node3D):
			part.transform = (
				Transform3D(turn.scaled(Vector3.ONE * 0.003), Vector3.ONE) * part.transform
			)
		_rigged(model, turn * RIGS[rig][1], hips).free()


func test_our_own_models_at_any_size():
	block(Vector3(-900, -1, -900), Vector3(900, 0, 900))
	for case in [["spider_bot", 0.01], ["hexapod", 1.0], ["octopod", 40.0]]:
		var model := _model(case[0])
		model.scale *= case[1]
		var creature := _rigged(
			model, Vector3.FORWARD, Array(_skeleton(model).get_bone_children(0))
		)
		await _walk_and_judge_the_mesh(add(creature), case[0])
		creature.free()


func test_the_crawler_takes_the_models_place_and_can_be_packed():
	var level: Node3D = add(Node3D.new())
	var model: Node3D = add(_model("hexapod"), level)
	add(Node.new(), level)
	model.owner = level
	model.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(3, 0, 2))
	var before := model.transform
	var creature := SkitterRigger.rig_walker(model)
	check(level.get_child(0) == creature and model.get_parent() == creature, "the nodes")
	below(creature.position.distance_to(before.origin), 0.0001, "its place")
	below(degrees(model.global_basis.z, before.basis.z), 0.1, "the model's turn")
	var packed := PackedScene.new()
	packed.pack(level)
	level.free()
	ground()
	await _walk_and_judge_the_mesh(add(packed.instantiate()).get_child(0), "the copy")


func test_what_it_cannot_rig_is_left_as_it_was():
	expect_error("`rig_walker` was given null")
	same(SkitterRigger.rig_walker(null), null, "the result")
	var pole := Skeleton3D.new()
	pole.add_bone("Pole")
	var sheared := _model("hexapod")
	sheared.scale.y = 2.0
	var cases := {
		"it has no Skeleton3D": Node3D.new(),
		"fewer than 2 limbs": pole,
		"not the same on all axes": sheared,
		"it has a SpiderLegIK3D already": load("res://demos/creatures/hexapod.tscn").instantiate(),
	}
	for why in cases:
		var model: Node3D = add(cases[why])
		var before := [model.transform, get_tree_string()]
		expect_error(why)
		same(SkitterRigger.rig_walker(model), null, "the result")
		same([model.transform, get_tree_string()], before, "the scene")
		model.free()


func test_wrong_set_ups_are_reported_once_at_run_time():
	ground().collision_layer = 4
	expect_error('SurfaceCrawler3D "/root/Suite/SpiderBot": no solid in the scene is on a layer')
	var lost := build()
	gait_of(lost).get_children().map(func(ray): ray.collision_mask = 4)
	add(lost)
	await seconds(4.0)
	lost.free()
	expect_error("differs between axes")
	expect_error("in its StepTargetRay children, no solid in the scene is on a layer")
	var sheared := spawn()
	sheared.collision_mask = 4
	gait_of(sheared).get_children().map(func(ray): ray.collision_mask = 1)
	sheared.scale.x = 1.2
	await seconds(4.0)


func _model(model_name: String) -> Node3D:
	return load("res://demos/models/%s.glb" % model_name).instantiate()


func _skeleton(model: Node) -> Skeleton3D:
	return model.find_children("*", "Skeleton3D", true, false)[0]


func _matching(model: Node, pattern: String) -> Array:
	var skeleton := _skeleton(model)
	var matches := func(bone):
		return RegEx.create_from_string(pattern).search(skeleton.get_bone_name(bone))
	return range(skeleton.get_bone_count()).filter(matches)


func _forget_names(model: Node):
	var skeleton := _skeleton(model)
	for mesh in model.find_children("*", "MeshInstance3D", true, false):
		for bind in mesh.skin.get_bind_count() if mesh.skin else 0:
			if mesh.skin.get_bind_name(bind):
				mesh.skin.set_bind_bone(bind, skeleton.find_bone(mesh.skin.get_bind_name(bind)))
				mesh.skin.set_bind_name(bind, "")
	var attachments := model.find_children("*", "BoneAttachment3D", true, false)
	var carriers := attachments.map(func(node): return skeleton.find_bone(node.bone_name))
	for bone in skeleton.get_bone_count():
		skeleton.set_bone_name(bone, "Bone%d" % bone)
	for index in attachments.size():
		attachments[index].bone_name = "Bone%d" % carriers[index]


func _rigged(model: Node3D, facing: Vector3, hips: Array) -> SurfaceCrawler3D:
	var creature := SkitterRigger.rig_walker(model)
	var legs: SpiderLegIK3D = part(creature, "SpiderLegIK3D")
	var hip_of := func(leg): return _skeleton(model).find_bone(legs.get("legs/%d/root_bone" % leg))
	var found := range(legs.leg_count).map(hip_of)
	found.sort()
	same(found, hips, "the hips of " + model.name)
	same(gait_of(creature).get_child_count(), hips.size(), "the homes of " + model.name)
	var ahead := model.basis * facing
	below(degrees(ahead.slide(Vector3.UP), Vector3.FORWARD), 3.0, "the facing of " + model.name)
	below(degrees(ahead.slide(Vector3.UP), ahead), 5.0, "the pitch of " + model.name)
	creature.transform = Transform3D()
	return creature


## Under every foot that is down, the mesh's lowest point must be on the ground.
func _walk_and_judge_the_mesh(creature: SurfaceCrawler3D, what: String):
	var bones := Bones.new(creature)
	var length := gait_of(creature).get_leg_length()
	var start := creature.position
	# The fox is 50 m long as it is downloaded, and would take long to get going.
	creature.agility = 20.0
	var worst := Vector2.ZERO
	for sample in 6:
		await seconds(0.37)
		creature.drive(Vector3.FORWARD * length, 0.2)
		var points := Array(SkinPoints.of(creature, bones))
		worst.x = maxf(worst.x, -points.map(func(point): return point.y).min())
		for ray in gait_of(creature).get_children().filter(func(ray): return ray.is_planted()):
			var foot: Vector3 = ray.get_foot_position()
			# This takes in the heel of a foot that has landed with its toe up.
			var near := points.filter(func(point): return point.distance_to(foot) < 0.3 * length)
			worst.y = maxf(worst.y, near.map(func(point): return point.y).min() if near else INF)
	print("  %s: mesh sinks %.3f L, hovers %.3f L" % [what, worst.x / length, worst.y / length])
	below(worst.x / length, 0.04, "the mesh's depth in the ground, for " + what)
	below(worst.y / length, 0.02, "the mesh's height over the ground, for " + what)
	above(creature.position.distance_to(start) / length, 1.5, "the walk of " + what)
