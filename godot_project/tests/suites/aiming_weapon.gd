extends "../support/humanoid_suite.gd"


func test_the_soldier():
	await _put_through_its_paces("soldier")


func test_the_soldier_in_centimetres_and_on_its_back():
	await _put_through_its_paces("soldier_cm")


func test_mannequiny():
	await _put_through_its_paces("mannequiny")


func test_ual_rigify():
	await _put_through_its_paces("ual_rigify")


func test_the_muzzle_points_however_the_rifle_is_mounted():
	for askew in [Vector3(15, 0, 0), Vector3(0, -15, 0), Vector3(-30, 25, 90)]:
		var who := figure("soldier")
		weapon_aim(who, Basis.from_euler(askew * PI / 180.0))
		for yaw in [-60, 60]:
			who.target.position = bearing(yaw, yaw * 0.75, 2.0)
			await seconds(1.0)
			below(who.miss(), 0.1, "the miss")
			check_grip(who)
		who.model.free()


func test_a_left_hander_and_godots_own_bone_names():
	var who := figure("soldier")
	who.player.free()
	who.skeleton.get_child(0).free()
	var names := {"UpLeg": "UpperLeg", "ForeArm": "LowerArm", "Spine1": "Chest"}
	names.merge({"Spine2": "UpperChest", "tArm": "tUpperArm", "mixamorig_": ""})
	for bone in who.skeleton.get_bone_count():
		var renamed := who.skeleton.get_bone_name(bone)
		for old in names:
			renamed = renamed.replace(old, names[old])
		who.skeleton.set_bone_name(bone, renamed)
	who.hands = ["LeftHand", "RightHand"]
	weapon_aim(who)
	who.target.position = bearing(40, 20, 4)
	await frames(2)
	below(who.miss(), 0.1, "the miss")
	check_grip(who)


func test_the_stance_survives():
	var who := figure("soldier")
	who.player.pause()
	await frames()
	var chest := who.bones.pose("mixamorig_Spine2")
	var wrist := who.bones.locals[who.skeleton.find_bone(who.hands[0])]
	var foot := who.bones.at("mixamorig_LeftFoot")
	weapon_aim(who)
	await frames(2)
	below(degrees_between(chest.basis, who.bones.pose("mixamorig_Spine2").basis), 2.0, "side-on")
	who.target.position = bearing(-60, 0, 10)
	await seconds(1.0)
	var turn := degrees_between(chest.basis, who.bones.pose("mixamorig_Spine2").basis)
	check(turn > 35.0 and turn < 55.0, "the chest takes most of the turn: %f" % turn)
	var now := who.bones.locals[who.skeleton.find_bone(who.hands[0])]
	below(degrees_between(wrist.basis, now.basis), 10.0, "the wrist's bend")
	below(foot.distance_to(who.bones.at("mixamorig_LeftFoot")), 0.0001, "the foot's move")


func test_aim_look_and_grip_fade_separately():
	var who := figure("soldier")
	var aim := weapon_aim(who)
	var elsewhere: Node3D = add(Marker3D.new())
	elsewhere.position = bearing(-20, 10, 6)
	aim.look_target = elsewhere.get_path()
	who.rifle.get_node("Foregrip").position.z += 0.08
	var stay := func(_time): return bearing(30, 0, 6)
	var gaze := func():
		var head := who.bones.pose("mixamorig_Head")
		return degrees(head.basis.z, elsewhere.position - head.origin)
	await frames(2)
	await follow(who, 1.0, stay)
	below(who.miss(), 0.1, "the miss")
	below(gaze.call(), 0.1, "the gaze while aiming")
	aim.aiming = false
	await follow(who, 0.6, stay, check_grip.bind(who))
	above(who.miss(), 25.0, "the miss when not aiming")
	below(gaze.call(), 0.1, "the gaze when not aiming")
	aim.aiming = true
	aim.gripping = false
	aim.looking = false
	await follow(who, 1.0, stay)
	below(who.miss(), 0.1, "the miss with one hand")
	above(gaze.call(), 20.0, "the gaze when not looking")
	above(who.bones.at(who.hands[1]).distance_to(who.on_rifle("Foregrip").origin), 0.03, "let go")
	aim.gripping = true
	await follow(who, 0.5, stay)
	check_grip(who)


func test_recoil_kicks_and_settles_and_the_muzzle_is_reported():
	var who := figure("soldier")
	var aim := weapon_aim(who)
	who.player.pause()
	await frames(2)
	var before := who.on_rifle("Muzzle")
	var most := {"miss": 0.0, "back": 0.0}
	var watch := func():
		var muzzle := who.on_rifle("Muzzle")
		most.miss = maxf(most.miss, who.miss())
		most.back = maxf(most.back, before.origin.z - muzzle.origin.z)
		below(aim.get_muzzle_transform().origin.distance_to(muzzle.origin), 0.0001, "its position")
		below(degrees_between(aim.get_muzzle_transform().basis, muzzle.basis), 0.02, "its rotation")
		check_grip(who)
	aim.apply_recoil()
	await seconds(1.0, watch)
	check(most.miss > 3.0 and most.miss < 5.0, "the muzzle's rise: %f" % most.miss)
	check(most.back > 0.03 and most.back < 0.08, "the kick back: %f" % most.back)
	below(who.miss(), 0.1, "the miss afterwards")


func test_it_asks_once_for_the_body_to_turn():
	var who := figure("soldier")
	var turns := []
	weapon_aim(who).turn_needed.connect(func(yaw): turns.append(yaw))
	who.target.position = bearing(50, 0, 20)
	await seconds(0.3)
	same(turns.size(), 0, "requests within reach")
	who.target.position = bearing(130, 0, 20)
	await seconds(0.5)
	same(turns.size(), 1, "requests beyond it")
	who.model.rotate_y(turns[0])
	await seconds(1.0)
	below(degrees(who.model.basis.z, who.target.position.slide(Vector3.UP)), 1.0, "its facing")
	below(who.miss(), 0.1, "the miss")


func test_the_classic_stack():
	var scene: Node3D = add(load("res://demos/aiming/classic_soldier.tscn").instantiate())
	scene.rotate_y(PI)
	var who := Figure.new()
	who.bones = Bones.new(scene)
	who.skeleton = scene.skeleton
	who.hands = RIGS.soldier.slice(1, 3)
	who.rifle = scene.rifle
	who.target = scene.aim_target
	who.target.top_level = true
	await _hit_everything(who)
	await torment(who, check_grip.bind(who))


func test_nothing_advances_at_time_scale_zero():
	var who := figure("soldier")
	modifier(who, FootGrounder.new())
	var aim := weapon_aim(who)
	modifier(who, LookAt.new(), {"bone": "mixamorig_Head", "target": who.target})
	ground()
	await seconds(0.1)
	who.target.position = bearing(60, 30, 3)
	aim.apply_recoil()
	await frames(2)
	Engine.time_scale = 0.0
	await frames(2)
	var held := who.bones.all()
	for _repeat in 10:
		who.skeleton.advance(0.0)
		await frames()
		below(farthest(held, who.bones.all()), 0.00001, "the drift")


func _put_through_its_paces(rig: String):
	var who := figure(rig)
	if not who:
		return
	weapon_aim(who)
	await frames(2)
	below(who.miss(), 0.1, "the miss at the start")
	await _hit_everything(who)
	await torment(who, check_grip.bind(who))
	who.player.get_animation(RIGS[rig][RUN]).loop_mode = Animation.LOOP_LINEAR
	who.player.play(RIGS[rig][RUN], 0.2)
	for frame in 120:
		who.target.position = bearing(pingpong(frame * 6.0, 120.0) - 60.0, 0.0, 5.0)
		await frames()
		check_grip(who)
	await seconds(1.0)
	await seconds(1.0, func(): return not below(who.miss(), 0.1, "the miss while running"))


func _hit_everything(who: Figure):
	for distance in [2.0, 100.0]:
		for yaw in [-60, 0, 60]:
			for pitch in [-45, 0, 45]:
				who.target.position = bearing(yaw, pitch, distance)
				await seconds(1.0)
				below(who.miss(), 0.1, "the miss at %s" % Vector3(yaw, pitch, distance))
				check_grip(who)
