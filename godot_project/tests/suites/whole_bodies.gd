extends "../support/animal_suite.gd"
# run with: godot_physics
# run with: jolt fps=144
## Long bodies and tails, and whole bodies with clips, snapshots and baking.

const RigKit := preload("../support/rig_kit.gd")


func test_a_snake_keeps_to_its_heads_track_over_a_block():
	ground()
	block(Vector3(-20, 0, -5), Vector3(20, 1.5, -3))
	for model in [
		load("res://demos/models/snake.glb").instantiate(),
		third_party("m2m_snake/snake-animations.glb")
	]:
		if model:
			await _slither(SkitterRigger.rig_walker(model))


func test_a_hundred_legs_pass_waves_round_corners():
	var distance := room(60.0)
	var creature: SurfaceCrawler3D = SkitterRigger.rig_walker(
		RigKit.model(RigKit.centipede_rows(50))
	)
	creature.transform = Transform3D(Basis(), Vector3(0, 0, -24))
	add(creature)
	same(gait_of(creature).get_child_count(), 100, "its legs")
	var bones := Bones.new(creature)
	var steps := steps_of(creature)
	creature.drive(Vector3.FORWARD * 2.0, 0.0)
	await seconds(1.0)
	await seconds(6.0, func(): above(bones.all().map(distance).min(), -0.05, "the deepest joint"))
	var heights := bones.all().map(func(it): return it.y)
	above(heights.max(), 5.0, "its front, on the wall")
	below(heights.min(), 0.05, "its rear, on the floor")
	above(
		bones.feet().map(distance).filter(func(it): return it < 0.02).size(),
		40,
		"the feet that are down"
	)
	var order := (
		steps
		. filter(func(it): return it[0] and it[1] in [40, 42, 44])
		. map(func(it): return it[1])
		. slice(6, 15)
	)
	same(order.slice(0, 6), order.slice(3), "the wave along one side")


func test_an_abdomen_stays_out_of_an_inner_corner():
	var distance := room(12.0)
	var model := third_party("m2m_spider/spider-animations.glb")
	if not model:
		return
	var spider := SkitterRigger.rig_walker(add(model))
	spider.transform = Transform3D()
	var bones := Bones.new(spider)
	var tail: Array = part(spider, "SkitterBody").tail_bones
	spider.drive(Vector3.FORWARD * 2.0, 0.0)
	await seconds(
		6.0, func(): above(tail.map(bones.at).map(distance).min(), 0.05, "its abdomen's gap")
	)
	above(spider.position.y, 4.0, "its climb")


func test_a_clip_fades_into_the_forelegs_and_the_neck_while_the_rest_walk():
	ground()
	var horse := animal("horse")
	var bones := Bones.new(horse)
	var legs: SpiderLegIK3D = part(horse, "SpiderLegIK3D")
	var taken := [legs.get("legs/0/root_bone"), part(horse, "SkitterBody").neck_bones[0]].map(
		bones.skeleton.find_bone
	)
	var hind := bones.skeleton.find_bone(legs.get("legs/2/root_bone"))
	for bone in taken + [hind]:
		bones.skeleton.set_bone_pose_rotation(
			bone, bones.skeleton.get_bone_pose_rotation(bone) * Quaternion(Vector3.RIGHT, 1.3)
		)
	var from_clip := func(bone):
		return bones.locals[bone].basis.get_rotation_quaternion().angle_to(
			bones.skeleton.get_bone_pose_rotation(bone)
		)
	horse.drive(Vector3.FORWARD * 1.5, 0.0)
	await seconds(1.0)
	for influence in [0.0, 1.0]:
		var last := {"gaps": taken.map(from_clip)}
		legs.set("legs/0/influence", influence)
		part(horse, "SkitterBody").neck_influence = influence
		var watch := func():
			var gaps := taken.map(from_clip)
			for index in gaps.size():
				below(
					absf(gaps[index] - last.gaps[index]) / get_process_delta_time(),
					20.0,
					"a turn in rad/s"
				)
			last.gaps = gaps
		await seconds(0.5, watch)
		check(
			last.gaps.all(func(gap): return (gap > 0.4) if influence else (gap < 0.002)),
			"the clip's share"
		)
		above(from_clip.call(hind), 0.4, "a hind leg's turn from the clip")


func test_look_at_turns_the_head_of_a_walking_body():
	ground()
	var horse := animal("horse")
	var bones := Bones.new(horse)
	var ahead := bones.pose("Head").basis.inverse() * Vector3.FORWARD
	var target: Node3D = add(Node3D.new(), horse)
	var look := LookAt.new()
	look.bone = "Head"
	target.position = Vector3(-6, 2.5, -12)
	bones.skeleton.add_child(look)
	look.target = look.get_path_to(target)
	horse.drive(Vector3.FORWARD * 3.0, 0.0)
	await seconds(2.0)
	var miss := func():
		return degrees(bones.pose("Head").basis * ahead, target.global_position - bones.at("Head"))
	await seconds(1.0, func(): below(miss.call(), 3.0, "the gaze's miss"))


func test_the_phase_keeps_an_animation_tree_in_step():
	ground()
	var horse := animal("horse")
	var dial: Node3D = add(Node3D.new())
	var tree := _tree_that_moves(dial)
	var seen := []
	var on_footfall := func(leg, _at, _normal, _on):
		if leg == 2:
			below(absf(wrapf(dial.position.x, -0.5, 0.5)), 0.05, "the clip as the left hind lands")
	horse.drive(Vector3.FORWARD * 1.5, 0.0)
	await seconds(2.0)
	for frame in 4 * roundi(1.0 / get_process_delta_time()):
		tree.set("parameters/Seek/seek_request", gait_of(horse).get_phase())
		await frames()
		seen.append(dial.position.x)
		if frame == 0:
			gait_of(horse).foot_planted.connect(on_footfall)
	above(seen.max() - seen.min(), 0.9, "the share of the clip that has played")


func test_a_snapshot_replays_the_whole_body():
	ground()
	block(Vector3(-20, 0, -9), Vector3(20, 0.2, -6))
	for model in ["horse", "soldier", "snake", "centipede"]:
		var runs := []
		var state := PackedByteArray()
		for run in 2:
			var creature := animal(model)
			var bones := Bones.new(creature)
			var tick := func(count: int):
				for _tick in count:
					creature.advance(1.0 / 60.0)
					gait_of(creature).advance(1.0 / 60.0)
			creature.update_mode = SurfaceCrawler3D.UPDATE_MODE_MANUAL
			gait_of(creature).update_mode = LegGaitController.UPDATE_MODE_MANUAL
			await frames(3)
			await get_tree().physics_frame
			if run == 0:
				creature.drive(Vector3.FORWARD * 3.0, 0.3)
				tick.call(100)
				state = creature.save_state()
			else:
				same(creature.restore_state(state), OK, "restoring the " + model)
			tick.call(40)
			await frames(8)
			runs.append(bones.all())
			creature.free()
		below(farthest(runs[0], runs[1]), 0.0001, "the replay's miss for the " + model)


func test_a_baked_gait_has_the_whole_body_and_loops():
	for case in [["horse", 1.5], ["horse", 8.0], ["soldier", 4.0], ["snake", 1.0]]:
		var creature := animal(case[0])
		var clip := SkitterRigger.bake_walk(creature, case[1])
		var body: SkitterBody = part(creature, "SkitterBody")
		for chain in [body.spine_bones, body.neck_bones, body.tail_bones].filter(
			func(it): return it
		):
			var tracks := range(clip.get_track_count()).filter(
				func(it):
					return (
						clip.track_get_type(it) == Animation.TYPE_ROTATION_3D
						and clip.track_get_path(it).get_concatenated_subnames() in chain
					)
			)
			var moves := 0.0
			for track in tracks:
				var turn := func(from, to):
					return clip.rotation_track_interpolate(track, from).angle_to(
						clip.rotation_track_interpolate(track, to)
					)
				moves = maxf(
					moves,
					maxf(turn.call(0.0, 0.25 * clip.length), turn.call(0.0, 0.4 * clip.length))
				)
				var last := clip.track_get_key_time(track, clip.track_get_key_count(track) - 1)
				below(turn.call(last, 0.0), 0.1, "the jump as %s loops" % [case])
			above(moves, 0.01, "the movement of %s in %s" % [chain[0], case])
		creature.free()


func _slither(snake: SurfaceCrawler3D):
	snake.transform = Transform3D()
	var bones := Bones.new(add(snake))
	var spine: Array = part(snake, "SkitterBody").spine_bones
	await seconds(0.2)
	var length := 0.0
	for joint in spine.size() - 1:
		length += bones.at(spine[joint]).distance_to(bones.at(spine[joint + 1]))
	var track := Curve3D.new()
	track.up_vector_enabled = false
	track.bake_interval = 0.005 * length
	track.add_point(bones.at(spine[0]))
	var follow := func():
		if bones.at(spine[0]).distance_to(track.get_point_position(track.point_count - 1)) > 0.001:
			track.add_point(bones.at(spine[0]))
	snake.drive(Vector3.FORWARD * 1.5, 0.05)
	for lap in 9:
		await seconds(1.0, follow)
		for joint in spine if track.get_baked_length() > 1.1 * length else []:
			var gap := track.get_closest_point(bones.at(joint)).distance_to(bones.at(joint))
			below(gap / length, 0.02, "a joint's distance from the head's track")
	below(snake.position.z, -6.0, "how far it has come")
	snake.free()


## An AnimationTree with a one-second loop that takes `dial` from x = 0 to 1, behind a seek node.
func _tree_that_moves(dial: Node3D) -> AnimationTree:
	var clip := Animation.new()
	clip.add_track(Animation.TYPE_POSITION_3D)
	clip.track_set_path(0, ^".")
	for time in [0.0, 1.0]:
		clip.position_track_insert_key(0, time, Vector3.RIGHT * time)
	var tree := AnimationTree.new()
	tree.add_animation_library("", AnimationLibrary.new())
	tree.get_animation_library("").add_animation("walk", clip)
	var graph := AnimationNodeBlendTree.new()
	graph.add_node("Walk", AnimationNodeAnimation.new())
	graph.get_node("Walk").animation = "walk"
	graph.add_node("Seek", AnimationNodeTimeSeek.new())
	graph.connect_node("Seek", 0, "Walk")
	graph.connect_node("output", 0, "Seek")
	tree.tree_root = graph
	return add(tree, dial)
