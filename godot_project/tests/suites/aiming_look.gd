extends "../support/humanoid_suite.gd"

const HEAD := "mixamorig_Head"


func test_it_finds_the_forward_axis_of_any_head():
	var heads := {"soldier_cm": HEAD, "mannequiny": "head", "ual_rigify": "DEF-head"}
	for rig in heads:
		var who := figure(rig)
		if not who:
			return
		var head := who.skeleton.find_bone(heads[rig])
		var rest := who.skeleton.global_transform * who.skeleton.get_bone_global_rest(head)
		var nose := rest.basis.inverse() * Vector3.BACK
		modifier(who, LookAt.new(), {"bone": heads[rig], "target": who.target})
		who.target.position = bearing(35, 25, 3)
		await frames(2)
		var pose := who.bones.pose(head)
		below(degrees(pose.basis * nose, who.target.position - pose.origin), 0.1, rig)
		await torment(who)
		who.model.free()


func test_limits_hold_and_the_roll_is_kept():
	var who := figure("soldier")
	who.player.pause()
	await frames()
	var clip := who.bones.pose(HEAD).basis.get_euler()
	var limits := {"bone": HEAD, "target": who.target, "max_yaw": 0.5, "max_pitch": 0.3}
	modifier(who, LookAt.new(), limits)
	for side in [-1.0, 1.0]:
		who.target.position = bearing(100 * side, 60 * side, 5)
		await seconds(1.0)
		var turn := who.bones.pose(HEAD).basis.get_euler() - clip
		below(turn.distance_to(Vector3(-0.3, 0.5, 0) * side), 0.002, "the turn from the clip")


func test_a_chain_shares_the_turn_and_an_offset_stands_it_side_on():
	var who := figure("soldier")
	who.player.stop()
	who.skeleton.reset_bone_poses()
	var settings := {
		"bone": "mixamorig_Spine2", "target": who.target, "yaw_offset": deg_to_rad(-40)
	}
	settings.chain_bones = PackedStringArray(["mixamorig_Spine1", "mixamorig_Spine"])
	settings.chain_weights = PackedFloat32Array([0.5, 0.1])
	modifier(who, LookAt.new(), settings)
	who.target.position = bearing(-20, 0, 100)
	await frames(2)
	var wanted := {"Spine": -6.0, "Spine1": -36.0, "Spine2": -60.0}
	for bone in wanted:
		var yaw := rad_to_deg(who.bones.pose("mixamorig_" + bone).basis.get_euler().y)
		below(absf(yaw - wanted[bone]), 0.1, bone)


func test_the_origin_is_what_points():
	var who := figure("soldier")
	arm(who, Basis(Vector3.RIGHT, deg_to_rad(15)))
	var muzzle := who.rifle.get_node("Muzzle")
	modifier(who, LookAt.new(), {"bone": who.hands[0], "target": who.target, "origin": muzzle})
	who.target.position = bearing(25, -10, 2)
	await seconds(1.0, func(): return not below(who.miss(), 0.1, "the miss"))


func test_smoothing_halves_the_gap_and_speed_is_limited():
	var who := figure("soldier")
	who.player.stop()
	who.skeleton.reset_bone_poses()
	var look = modifier(who, LookAt.new(), {"bone": HEAD, "target": who.target, "half_life": 0.2})
	var yaw := func(): return rad_to_deg(who.bones.pose(HEAD).basis.get_euler().y)
	await frames(2)
	who.target.position = bearing(60, 0, 10)
	await frames(12)
	below(absf(yaw.call() - 30.0), 0.5, "the yaw after a half-life")
	look.reset()
	look.half_life = 0.0
	look.max_speed = deg_to_rad(90)
	await frames(2)
	who.target.position = bearing(-60, 0, 10)
	await frames(30)
	below(absf(yaw.call() - 15.0), 0.5, "the yaw after half a second")


func test_a_target_is_switched_and_cleared_smoothly():
	var who := figure("soldier")
	var look = modifier(who, LookAt.new(), {"bone": HEAD, "target": who.target})
	var other: Node3D = add(Marker3D.new())
	other.position = bearing(-70, 20, 3)
	var stay := func(_time): return bearing(70, 0, 3)
	await frames(2)
	await follow(who, 0.5, stay)
	look.target = other.get_path()
	await follow(who, 1.0, stay)
	below(
		degrees(who.bones.pose(HEAD).basis.z, other.position - who.bones.at(HEAD)), 0.1, "switched"
	)
	look.target = ^""
	await follow(who, 1.0, stay)
	below(degrees(who.bones.pose(HEAD).basis.z, Vector3.BACK), 6.0, "back with the clip")


func test_it_stacks_with_the_engines_modifiers():
	var who := figure("soldier")
	var aside: Node3D = add(Marker3D.new())
	aside.position = bearing(-30, 0, 4)
	var chest := {"bone_name": "mixamorig_Spine2", "target_node": aside}
	modifier(who, LookAtModifier3D.new(), chest)
	var look = modifier(who, LookAt.new(), {"bone": HEAD, "target": who.target})
	await frames(3)
	var miss := func():
		return degrees(who.bones.pose(HEAD).basis.z, who.target.position - who.bones.at(HEAD))
	below(miss.call(), 0.1, "the miss")
	look.influence = 0.0
	await frames(2)
	var whole: float = miss.call()
	look.influence = 0.5
	await frames(2)
	below(absf(miss.call() - whole / 2.0), 1.0, "the miss at half influence")
