extends "../support/menagerie_suite.gd"
## Set-ups of downloaded models that the menagerie does not have.


func test_the_thighs_of_a_farm_animal_name_its_legs():
	var thighs := ["FrontUpLeg.L", "FrontUpLeg.R", "BackUpLeg.L", "BackUpLeg.R"]
	var keys := menagerie_keys()
	for model in ["farm_horse", "farm_cow"] if keys else []:
		check_sound(model, await menagerie().judge(keys[model], {"leg_bones": thighs}))


func test_the_skeleton_that_is_seen_is_rigged_under_a_retarget_modifier():
	ground()
	var limp := _retargeted()
	var bones := Bones.new(limp.find_child("Seen", true, false))
	SkitterRigger.rig_whole_body(limp)
	await seconds(0.5)
	part(limp, "SkitterRagdoll").go_limp()
	await seconds(4.0)
	below(bones.at("mixamorig_Hips").y, 0.4, "its hips, when limp")
	limp.free()

	var walker := SkitterRigger.rig_walker(_retargeted())
	bones = Bones.new(walker.find_child("Seen", true, false))
	walker.drive(Vector3.FORWARD * 1.2, 0.0)
	await seconds(1.0)
	var reach := []
	await seconds(2.0, func(): reach.append(walker.to_local(bones.at("mixamorig_LeftFoot")).z))
	above(reach.max() - reach.min(), 0.3, "a foot's swing")


func test_arms_with_no_hands_hang_and_reach():
	ground()
	for job in ["limp", "reach"]:
		var robot := third_party("godot_player/player.glb")
		if not robot:
			return
		var walker := SkitterRigger.rig_walker(add(robot))
		var bones := Bones.new(walker)
		var ik := SkitterRigger.rig_whole_body(walker)
		await seconds(0.5)
		var arm := func():
			return bones.pose("chest").basis.inverse() * (bones.at("l-forearm") - bones.at("l-arm"))
		var before: Vector3 = arm.call()
		if job == "limp":
			part(walker, "SkitterRagdoll").go_limp()
		else:
			var target: Node3D = add(Node3D.new())
			target.position = bones.at("l-arm") + Vector3.BACK * 0.27
			ik.add_effector("l-forearm", ik.get_path_to(target))
		var angles := []
		await seconds(3.0, func(): angles.append(degrees(before, arm.call())))
		above(angles.max(), 5.0, "the upper arm's turn, to " + job)
		walker.free()


func test_a_swimmer_is_carried_unchanged_and_says_so_until_its_build_is_stated():
	var keys := menagerie_keys()
	if not keys:
		return
	var shark: Node3D = menagerie().load_model(keys.shark_a, self).model
	var report := SkitterRigger.rig_walker_with_report(shark)
	check("swimming" in report.problem, "the problem: " + report.problem)
	above(report.fins.size(), 1, "its fins")
	same(part(shark, "Skeleton3D").find_children("*", "SkitterBody", false, false), [], "its body")
	same(report.creature.find_child("LegGaitController"), null, "its gait")
	same(SkitterRigger.correct(shark, {"build": "swimming"}).problem, "", "the problem, once told")


## As the importer's Use Retarget Modifier leaves it: a bare skeleton drives the one with the skin.
func _retargeted() -> Node3D:
	var model: Node3D = add(load("res://demos/models/soldier.glb").instantiate())
	var seen: Skeleton3D = part(model, "Skeleton3D")
	var bare := Skeleton3D.new()
	var copier := RetargetModifier3D.new()
	var profile := SkeletonProfile.new()
	profile.bone_size = seen.get_bone_count()
	for bone in seen.get_bone_count():
		profile.set_bone_name(bone, seen.get_bone_name(bone))
		bare.add_bone(seen.get_bone_name(bone))
		bare.set_bone_parent(bone, seen.get_bone_parent(bone))
		bare.set_bone_rest(bone, seen.get_bone_rest(bone))
	# The humanoid profile has bones that a model lacks, so the bare skeleton is the larger.
	bare.set_bone_parent(bare.add_bone("Jaw"), bare.find_bone("mixamorig_Head"))
	bare.reset_bone_poses()
	copier.profile = profile
	seen.name = "Seen"
	seen.add_sibling(bare)
	bare.add_child(copier)
	seen.owner = null
	seen.reparent(copier)
	return model
