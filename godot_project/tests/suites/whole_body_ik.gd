extends "../support/whole_body_suite.gd"
# run with: godot_physics
# run with: jolt fps=144

## Places for a person's right hand, in the lengths of its arm from its shoulder.
const REACHABLE := [
	Vector3(0, -1.2, 1.3), Vector3(0.1, -2.0, 0.8), Vector3(-1.2, 0, 0.2), Vector3(0.9, -0.3, 0.8)
]


func test_a_person_leans_and_crouches_to_reach_with_feet_still():
	await each(PEOPLE, _reach_about)


func test_an_animal_reaches_with_its_head_or_a_leg():
	await each(ANIMALS, _nose_about)


func test_the_pose_is_continuous_wherever_the_target_goes():
	await each(["soldier", "rogue", "horse", "quat_raptor", "m2m_spider"], _sweep)


func test_at_weight_zero_it_is_the_clip_and_a_small_weight_moves_little():
	await each(["soldier", "rogue"], _weigh)


func test_a_timed_reach_goes_holds_and_returns():
	await each(["soldier"], _timed)


func test_two_hands_and_a_foot_take_places_and_rotations():
	await each(["soldier", "ual_rigify"], _crate)


func test_limits_and_pull_hold_the_body_back():
	await each(["soldier"], _limited)


func test_a_borrowed_leg_leaves_the_gait_and_returns_without_a_pop():
	await each(["spider_bot", "m2m_spider"], _strike)


func test_effectors_and_limits_are_saved():
	var ik := SkitterFullBodyIK.new()
	ik.add_effector("Hand", ^"../Target")
	ik.set("effectors/0/pull", 0.25)
	ik.set("limits/Elbow", 1.5)
	var scene := PackedScene.new()
	scene.pack(ik)
	var copy := scene.instantiate()
	for property in ["effectors/0/bone", "effectors/0/target", "effectors/0/pull", "limits/Elbow"]:
		same(copy.get(property), ik.get(property), property)
	ik.free()
	copy.free()


func test_bad_effectors_get_one_message_each():
	ground()
	var who := await subject("soldier")
	var target := mark(Vector3(0, 1, 0.5))
	expect_error('`effectors/0/bone` is "Paw", which is not in the skeleton')
	who.ik.add_effector("Paw", target)
	who.ik.add_effector(who.hand, target)
	expect_error("an earlier effector has another bone of that limb")
	who.ik.add_effector("mixamorig_RightForeArm", target)
	expect_error("`add_effector` was given a target that is no Node3D")
	same(who.ik.add_effector(who.hand, 3), -1, "the index")
	expect_error("`limits/Paw` is for a bone that is not one of its joints")
	who.ik.set("limits/Paw", 1.0)
	await seconds(0.5)
	who.ik.remove_effector(2)
	who.ik.remove_effector(0)
	expect_error("`effectors/1/pull` is NaN")
	who.ik.set("effectors/1/pull", NAN)
	await frames(2)
	expect_error("in effector 1, `target` does not lead to a Node3D")
	target.free()
	below(await roughness(who, 0.6) / get_process_delta_time(), 6.0, "its speed as it fades out")


func test_an_index_stays_good_while_another_effector_is_removed():
	ground()
	var who := await subject("soldier")
	var marks := [mark(Vector3(-0.3, 1.3, 0.4)), mark(Vector3(0.3, 1.3, 0.4))]
	var right := who.ik.add_effector("mixamorig_RightHand", marks[0])
	var left := who.ik.add_effector("mixamorig_LeftHand", marks[1])
	await seconds(1.0)
	who.ik.remove_effector(right)
	below(await roughness(who, 0.6) / get_process_delta_time(), 6.0, "its speed as one fades out")
	check(who.ik.is_reached(left), "the other still reaches")
	same(who.ik.add_effector("mixamorig_RightHand", marks[0]), right, "the index that is used next")
	[right, left].map(who.ik.remove_effector)
	same(who.ik.effector_count, 0, "the count")


func _arm_of(who: Subject) -> Array:
	var skeleton := who.bones.skeleton
	var arm := [skeleton.find_bone(who.hand)]
	for _joint in 3 if who.kind == "rogue" else 2:
		arm.append(skeleton.get_bone_parent(arm[-1]))
	var length := 0.0
	for joint in arm.size() - 1:
		length += who.bones.at(arm[joint]).distance_to(who.bones.at(arm[joint + 1]))
	return [who.bones.at(arm[-1]), length]


func _reach_about(who: Subject):
	var arm := _arm_of(who)
	var feet := who.footing()
	var target := mark(who.bones.at(who.hand))
	var missed := []
	who.ik.target_missed.connect(missed.append)
	who.ik.add_effector(who.hand, target)
	var balance := func():
		var trunk := who.middle().lerp(who.bones.at(who.head), 0.55)
		var legs := who.middle().lerp((feet[0] + feet[1]) / 2.0, 0.4)
		return 0.62 * trunk + 0.33 * legs + 0.05 * who.bones.at(who.hand)
	var standing: Vector3 = balance.call()
	for place in REACHABLE:
		# Most of the rogue's weight is its head, so it cannot lean as far.
		place *= 0.8 if who.kind == "rogue" else 1.0
		target.position = (arm[0] + place * arm[1]).max(Vector3(-9, 0.15, -9))
		await seconds(0.4)
		var what := "%s at %s" % [who.kind, place]
		below(who.bones.at(who.hand).distance_to(target.position), 0.001, "the miss of " + what)
		below(farthest(feet, who.footing()), 0.001, "the feet's move of " + what)
		check(who.ik.is_reached(0), "it says so: " + what)
		var shift: Vector3 = balance.call() - standing
		below(shift.slide(Vector3.UP).length(), 0.2, "the weight's shift of " + what)
	same(missed, [], "the misses")
	target.position = Vector3(0, 1, 9)
	await seconds(0.8)
	check(missed == [0] and not who.ik.is_reached(0), "a target out of reach is reported once")
	below(farthest(feet, who.footing()), 0.001, "the feet's move for that of " + who.kind)


func _nose_about(who: Subject):
	var start := who.bones.at(who.hand)
	var feet := who.footing().slice(1)
	var target := mark(start)
	who.ik.add_effector(who.hand, target)
	var is_leg: bool = who.hand == who.feet[0]
	for place in [Vector3(0.3, -0.3, -0.1), Vector3(-0.3, -0.2, -0.1), Vector3(0, -0.6, 0)]:
		target.position = start + (place * Vector3(1, -1, 1) if is_leg else place) * who.size
		await seconds(0.5)
		var what := "%s at %s" % [who.kind, place]
		below(who.bones.at(who.hand).distance_to(target.position), 0.001, "the miss of " + what)
		below(farthest(feet, who.footing().slice(1)), 0.002, "the feet's move of " + what)


func _sweep(who: Subject):
	var centre := who.middle() + Vector3.UP * 0.4 * who.size
	var target := mark(centre)
	who.ik.add_effector(who.hand, target)
	var path := func(time):
		var way := Vector3(sin(time * 0.7), 0.6 * sin(time * 0.31), cos(time * 0.53))
		target.position = centre + way * 1.3 * sin(time * 0.19) * maxf(who.size, 0.8)
	await seconds(0.5)
	var most := await roughness(who, 30.0, path) / get_process_delta_time()
	print("  %s: %.1f m/s" % [who.kind, most])
	below(most, 9.0, "the fastest bone of %s, for a target at about 1 m/s" % who.kind)
	if who.player:
		below(await roughness(who, 0.3), 0.0001, "the jitter of " + who.kind)


func _weigh(who: Subject):
	var clip := who.bones.all()
	who.ik.add_effector(who.hand, mark(Vector3(1, 0.2, 2)))
	for job in [[0.0, 0.0001], [0.01, 0.05]]:
		who.ik.set("effectors/0/position_weight", job[0])
		await seconds(0.4)
		below(farthest(clip, who.bones.all()), job[1], "the move of %s at %s" % [who.kind, job[0]])


func _timed(who: Subject):
	var clip := who.bones.all()
	var target := mark(Vector3(-0.2, 0.7, 0.7))
	var heard := []
	var note := func(_effector): heard.append(who.bones.at(who.hand).distance_to(target.position))
	who.ik.reach_arrived.connect(note)
	who.ik.reach_finished.connect(note)
	who.ik.reach(who.ik.add_effector(who.hand, target), 0.5, 0.3, 0.5)
	below(await roughness(who, 0.75) / get_process_delta_time(), 7.0, "the speed on the way")
	check(heard.size() == 1 and heard[0] < 0.005 and who.ik.is_reached(0), "it holds: %s" % [heard])
	await seconds(0.7)
	same(heard.size(), 2, "the signals")
	below(farthest(clip, who.bones.all()), 0.0001, "what is left")


func _crate(who: Subject):
	var hands: Array = RIGS[who.kind].slice(1, 3)
	var places := [Vector3(-0.2, 0.55, 0.5), Vector3(0.2, 0.55, 0.5)]
	var targets := places.map(mark)
	var foot := who.bones.pose(who.feet[0])
	targets.append(mark(foot.origin + Vector3(0, 0.05, 0.2)))
	for index in 3:
		who.ik.add_effector((hands + who.feet)[index], targets[index])
	await seconds(0.5)
	for index in 3:
		var bone: String = (hands + who.feet)[index]
		targets[index].basis = who.bones.pose(bone).basis.orthonormalized().rotated(Vector3.UP, 0.4)
		who.ik.set("effectors/%d/rotation_weight" % index, 1.0)
		await frames(2)
		var pose := who.bones.pose(bone)
		below(pose.origin.distance_to(targets[index].position), 0.001, "the miss of " + bone)
		below(degrees_between(pose.basis, targets[index].basis), 0.5, "the angle of " + bone)


func _limited(who: Subject):
	var head := who.bones.at(who.head)
	who.ik.add_effector(who.hand, mark(Vector3(-0.2, 0.7, 0.8)))
	who.ik.set("effectors/0/pull", 0.0)
	await seconds(0.5)
	below(who.bones.at(who.head).distance_to(head), 0.01, "the head's move with no pull")
	who.ik.set("effectors/0/pull", 1.0)
	who.ik.set("limits/mixamorig_Hips", 0.0)
	var hips := who.bones.pose("mixamorig_Hips").basis
	await frames(2)
	above(who.bones.at(who.head).distance_to(head), 0.2, "the head's move with all of it")
	below(degrees_between(hips, who.bones.pose("mixamorig_Hips").basis), 0.1, "the locked hips")


func _strike(who: Subject):
	var ray: StepTargetRay = who.root.find_children("*", "StepTargetRay", true, false)[0]
	var target: Node3D = add(Marker3D.new(), who.root)
	target.global_position = who.bones.at(who.hand) + Vector3(0, 0.5, 0.1) * who.size
	who.root.drive(Vector3.FORWARD * who.size, 0.0)
	await seconds(1.0)
	var path := []
	var note := func(): path.append(who.bones.at(who.hand) - who.root.position)
	var fastest := func():
		var moves := range(1, path.size()).map(func(it): return path[it].distance_to(path[it - 1]))
		return moves.max()
	await seconds(2.0, note)
	var walking: float = fastest.call()
	who.ik.reach(who.ik.add_effector(who.hand, target), 0.5, 0.3, 0.5)
	await seconds(0.7, note)
	check(not ray.is_planted() and who.ik.is_reached(0), "the leg of %s is away" % who.kind)
	await seconds(1.2, note)
	below(fastest.call(), 2.0 * walking, "the foot's largest move in a frame, of " + who.kind)
	await seconds(1.0, ray.is_planted)
	check(ray.is_planted(), "it walks again")
