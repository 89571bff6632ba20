extends "../support/humanoid_suite.gd"


func test_missing_bones():
	var who := figure("soldier")
	expect_error('`foot_bones` is "Paw"')
	modifier(who, FootGrounder.new(), {"foot_bones": PackedStringArray(["Paw"])})
	expect_error('LookAt "/root/Suite/Soldier/Skeleton3D/LookAt": `bone` is "Nose", which is not')
	var look = modifier(who, LookAt.new(), {"bone": "Nose", "target": who.target})
	expect_error("`tip_bone` is empty")
	modifier(who, TwoBoneIK.new(), {"target": who.target})
	expect_error("`muzzle` is not a node that a hand carries")
	modifier(who, WeaponAim.new(), {"aim_target": who.target, "muzzle": who.target})
	await frames(10)
	same(look.bone, "Nose", "the setting")
	look.bone = "mixamorig_Head"
	who.target.position = bearing(40, 0, 100)
	await frames(2)
	below(degrees(who.bones.pose(look.bone).basis.z, who.target.position), 1.0, "mended")


func test_bones_that_make_no_limb():
	var who := figure("soldier")
	expect_error("there is no `middle_bone` above")
	modifier(who, TwoBoneIK.new(), {"tip_bone": "mixamorig_Hips", "target": who.target})
	expect_error("is not above `bone`")
	var chain := PackedStringArray(["mixamorig_LeftLeg"])
	modifier(who, LookAt.new(), {"bone": "mixamorig_Head", "chain_bones": chain})
	await frames(5)


func test_no_skeleton():
	for node in [LookAt.new(), TwoBoneIK.new(), WeaponAim.new(), FootGrounder.new()]:
		node.name = node.get_class()
		expect_error('/%s": its parent is not a Skeleton3D' % node.name)
		add(node)
	await frames(5)


func test_a_freed_target_fades_out_and_a_freed_rifle_is_replaced():
	var who := figure("soldier")
	var aim := weapon_aim(who)
	var doomed: Node3D = add(Marker3D.new())
	doomed.position = bearing(50, 20, 4)
	aim.aim_target = doomed.get_path()
	await seconds(0.2)
	expect_error("`aim_target` does not lead to a Node3D")
	doomed.free()
	await follow(who, 0.6, func(_time): return bearing(0, 0, 50))
	below(who.miss(), 2.0, "back with the clip")
	expect_error("`muzzle` does not lead to a Node3D")
	var spare := who.rifle.duplicate()
	var hand := who.rifle.get_parent()
	who.rifle.free()
	await frames(5)
	who.rifle = add(spare, hand)
	aim.aim_target = who.target.get_path()
	who.target.position = bearing(-40, 10, 5)
	await seconds(1.0)
	below(who.miss(), 0.1, "the miss with a new rifle")


func test_numbers_that_are_not_finite():
	var who := figure("soldier")
	ground()
	expect_error("`max_step_height` is -1")
	modifier(who, FootGrounder.new(), {"max_step_height": -1.0})
	var aim := weapon_aim(who)
	expect_error("`half_life` is NaN")
	aim.half_life = NAN
	expect_error("`apply_recoil` was given NaN")
	aim.apply_recoil(INF)
	await seconds(0.5)
	check(who.bones.is_finite() and is_nan(aim.half_life), "a finite pose, and the setting kept")
	below(who.miss(), 0.1, "the miss")


func test_a_target_on_the_limb_itself_and_an_origin_off_it():
	var who := figure("soldier")
	arm(who)
	var muzzle := who.rifle.get_node("Muzzle")
	expect_error("`target` hangs from the very limb")
	modifier(who, TwoBoneIK.new(), {"tip_bone": who.hands[0], "target": muzzle})
	expect_error("`origin` does not move with `bone`")
	modifier(who, LookAt.new(), {"bone": "mixamorig_Head", "target": who.target, "origin": muzzle})
	await frames(5)
