extends "../support/creature_suite.gd"
## Limbs that were made by mirroring, and limbs that are stretched.

const Kit := preload("../support/rig_kit.gd")
## The right limbs' rest basis, and the scale that a clip gives the top bone of each.
const MIRRORS := [Vector3(-1, 1, 1), Vector3(-1, -1, -1), Vector3(1, 1, -1)]


func test_an_arm_reaches_and_a_hand_points():
	for mirror in MIRRORS:
		for is_keyed in [false, true]:
			var bones := _person(mirror, is_keyed)
			var target := _marker(Vector3(-0.3, 1.2, 0.35))
			var arm := _arm(bones, target)
			var look: LookAt = add(LookAt.new(), bones.skeleton)
			look.bone = "RightHand"
			look.max_yaw = 3.0
			look.target = _marker(Vector3(-1, 1.5, 4)).get_path()
			var fingers := bones.pose("RightHand").basis.inverse() * Vector3.LEFT
			await seconds(1.0)
			var hand := bones.pose("RightHand")
			below(hand.origin.distance_to(target.position), 0.001, "the hand's miss")
			check(arm.is_reached(), "it says that it has reached")
			below(
				degrees(hand.basis * fingers, Vector3(-1, 1.5, 4) - hand.origin), 7.0, "the point"
			)
			get_children().map(func(child): child.free())


func test_a_weapon_in_a_mirrored_hand_is_aimed():
	for mirror in MIRRORS:
		var bones := _person(mirror)
		var hand: BoneAttachment3D = add(BoneAttachment3D.new(), bones.skeleton)
		hand.bone_name = "RightHand"
		var muzzle: Node3D = add(Node3D.new(), hand)
		muzzle.basis = bones.pose("RightHand").basis.inverse() * Basis.looking_at(Vector3.LEFT)
		var aim := WeaponAim.new()
		aim.muzzle = muzzle.get_path()
		aim.aim_target = _marker(Vector3(-4, 2, 6)).get_path()
		add(aim, bones.skeleton)
		await seconds(1.0)
		var posed := bones.pose("RightHand") * muzzle.transform
		below(degrees(-posed.basis.z, Vector3(-4, 2, 6) - posed.origin), 0.1, "the miss")
		get_children().map(func(child): child.free())


func test_a_foot_is_put_on_a_step():
	for mirror in MIRRORS:
		ground()
		block(Vector3(-0.22, 0, -0.3), Vector3(-0.02, 0.15, 0.3))
		var bones := _person(mirror)
		add(FootGrounder.new(), bones.skeleton)
		await seconds(1.0)
		below(bones.at("RightFoot").distance_to(Vector3(-0.1, 0.23, 0)), 0.002, "the ankle")
		below(bones.at("RightToes").distance_to(Vector3(-0.1, 0.17, 0.13)), 0.002, "the toes")
		get_children().map(func(child): child.free())


func test_an_insects_legs_follow_its_feet():
	ground()
	for mirror in MIRRORS:
		var model := Kit.model(Kit.bug_rows(3, Basis.from_scale(mirror)))
		var bug: SurfaceCrawler3D = add(SkitterRigger.rig_walker(model))
		var legs: SpiderLegIK3D = part(bug, "SpiderLegIK3D")
		var bones := Bones.new(bug)
		_key_scales(bones.skeleton, mirror)
		same(legs.leg_count, 6, "the legs")
		bug.drive(Vector3.FORWARD, 0.3)
		for _frame in 90:
			await frames()
			for leg in legs.leg_count:
				var foot: Vector3 = (
					legs.get_node(legs.get("legs/%d/target" % leg)).get_foot_position()
				)
				below(
					foot.distance_to(bones.at(legs.get("legs/%d/tip_bone" % leg))), 0.002, "a tip"
				)
		bug.free()


func test_reached_is_never_true_on_a_miss():
	for stretch in [Vector3(1.3, 1, 1), Vector3(1, 1.5, 0.8), Vector3.ONE * 1.2, Vector3.ONE]:
		for influence in [1.0, 0.5]:
			var bones := _person(Vector3.ONE)
			var targets := [Vector3(-0.3, 1.2, 0.35), Vector3(0.1, 0.3, 0.2)].map(_marker)
			var arm := _arm(bones, targets[0])
			var leg: SpiderLegIK3D = add(SpiderLegIK3D.new(), bones.skeleton)
			leg.add_leg("LeftUpperLeg", "LeftFoot", targets[1].get_path())
			arm.influence = influence
			leg.influence = influence
			for bone in ["RightUpperArm", "LeftUpperLeg"]:
				bones.skeleton.set_bone_pose_scale(bones.skeleton.find_bone(bone), stretch)
			await frames(3)
			var hand := bones.at("RightHand").distance_to(targets[0].position)
			var foot := bones.at("LeftFoot").distance_to(targets[1].position)
			same(arm.is_reached(), hand < 0.001, "the arm's word at %s" % stretch)
			var is_plain: bool = stretch == Vector3.ONE and influence == 1.0
			check(foot < 0.001 or not leg.is_reached(0), "the leg's word at %s" % stretch)
			check(leg.is_reached(0) or not is_plain, "a plain leg reaches")
			if influence == 1.0:
				below(hand, 0.001, "a stretched arm's miss")
			get_children().map(func(child): child.free())


func _person(mirror: Vector3, is_keyed := false) -> Bones:
	var bones := Bones.new(add(Kit.model(Kit.person_rows(Basis.from_scale(mirror)))))
	if is_keyed:
		_key_scales(bones.skeleton, mirror)
	return bones


## Godot splits a mirrored rest into a scale of -1 on all axes. A clip may key it on one instead.
func _key_scales(skeleton: Skeleton3D, mirror: Vector3):
	for bone in skeleton.get_bone_count():
		var rest := skeleton.get_bone_rest(bone).basis
		if rest.determinant() < 0.0:
			skeleton.set_bone_pose_scale(bone, mirror)
			skeleton.set_bone_pose_rotation(
				bone, rest.scaled_local(mirror).get_rotation_quaternion()
			)


func _marker(at: Vector3) -> Node3D:
	var marker: Node3D = add(Node3D.new())
	marker.position = at
	return marker


func _arm(bones: Bones, target: Node3D) -> TwoBoneIK:
	var arm := TwoBoneIK.new()
	arm.tip_bone = "RightHand"
	arm.target = target.get_path()
	return add(arm, bones.skeleton)
