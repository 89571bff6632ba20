extends "../support/shooter_suite.gd"
## Retargeting, and telling clips apart.

## The speeds at which our soldier's clips were made, in m/s.
const WALK_SPEED := 1.3
const RUN_SPEED := 2.3 / 0.7
## Each rig's shoulder, elbow and wrist.
const ARMS := {
	"soldier": ["mixamorig_%sArm", "mixamorig_%sForeArm", "mixamorig_%sHand"],
	"ual_rigify": ["DEF-upper_arm.%s", "DEF-forearm.%s", "DEF-hand.%s"],
	"mannequiny": ["upperarm.%s", "lowerarm.%s", "hand.%s"],
	"rogue": ["upperarm.%s", "lowerarm.%s", "hand.%s"],
	"quat_woman": ["UpperArm.%s", "LowerArm.%s", "Hand.%s"],
}


func test_a_retargeted_clip_points_the_limbs_alike_and_keeps_the_feet_on_the_floor():
	var source := figure("soldier_cm")
	for rig in HEROES:
		var model: Node3D = (
			third_party(HEROES[rig][0]) if HEROES[rig][0] else load(SOLDIER).instantiate()
		)
		if not model:
			continue
		var bones := Bones.new(add(model))
		var rest_heights: Array = leg_bones(rig)[0].slice(2).map(func(it): return bones.at(it).y)
		var player: AnimationPlayer = add(AnimationPlayer.new(), model)
		player.add_animation_library("", SkitterRigger.retarget_clips(model, source.model))
		for clip in ["walk", "run", "reload", "crouch"]:
			var lowest := INF
			for sample in 12:
				for each: AnimationPlayer in [source.player, player]:
					each.play(clip)
					each.seek(sample / 12.0 * each.current_animation_length, true)
					each.pause()
				await frames()
				_compare_limbs(source.bones, bones, rig, "%s in %s" % [rig, clip])
				var foot: Array = leg_bones(rig)[0].slice(2)
				for i in 2:
					lowest = minf(lowest, bones.at(foot[i]).y - rest_heights[i])
			below(absf(lowest), 0.025, "the lowest that the foot of %s gets in %s" % [rig, clip])
		model.free()


func test_downloads_with_one_name_and_no_loop_are_told_apart_by_their_motion():
	for travels in [false, true]:
		var files := {
			"a": _download("run", RUN_SPEED if travels else 0.0),
			"b": _download("reload"),
			"c": _download("walk", -WALK_SPEED if travels else 0.0, true),
			"d": _download("crouch"),
			"e": _download("walk", WALK_SPEED if travels else 0.0),
			"f": _download("aim"),
		}
		var model: Node3D = load(SOLDIER).instantiate()
		var report := SkitterRigger.rig_shooter_with_report(model, null, {"clips": files})
		files.values().map(func(file): file.free())
		same([report.problem, report.idle, report.crouch], ["", "f", "d"], "what stands")
		same(Array(report.others), ["b"], "what is left")
		same(report.gaits.keys(), ["e", "a", "c"], "the gaits")
		for gait in [["e", -WALK_SPEED], ["a", -RUN_SPEED], ["c", WALK_SPEED]]:
			var velocity: Vector3 = report.gaits.get(gait[0], Vector3.ZERO)
			below(velocity.distance_to(Vector3.BACK * gait[1]), 0.05, "the velocity of " + gait[0])
		await _runs_in_place(add(report.shooter))
		clear()


func test_a_loop_that_lacks_its_last_frame_is_mended():
	for is_held in [false, true]:
		var file := _download("run", RUN_SPEED)
		var clip: Animation = file.get_child(-1).get_animation("mixamo_com")
		for track in clip.get_track_count():
			clip.track_remove_key(track, clip.track_get_key_count(track) - 1)
		clip.length -= 0.0 if is_held else 1.0 / 30.0
		var model: Node3D = load(SOLDIER).instantiate()
		var report := SkitterRigger.rig_shooter_with_report(model, null, {"clips": {"x": file}})
		file.free()
		below(absf(report.gaits.get("x", Vector3.ZERO).z + RUN_SPEED), 0.03, "its speed")
		var tree: AnimationTree = add(report.shooter).get_node("AnimationTree")
		below(absf(tree.get_animation("shooter/x").length - 0.7), 0.001, "its length")


func test_a_file_names_its_clip_and_a_folder_gives_all_of_its_own():
	var folder := "user://downloads"
	DirAccess.make_dir_recursive_absolute(folder)
	for entry in [["Walking", "walk"], ["Rifle Idle", "aim"]]:
		var file := _download(entry[1], 0.0, false, true)
		var document := GLTFDocument.new()
		var state := GLTFState.new()
		document.append_from_scene(file, state)
		document.write_to_filesystem(state, folder.path_join(entry[0] + ".glb"))
		file.free()
	var hero := SkitterRigger.rig_shooter_with_report(
		add(load(SOLDIER).instantiate()), null, {"clips": folder}
	)
	same(hero.idle, "Rifle Idle", "the idle")
	same(hero.gaits.keys(), ["Walking", "natural_run"], "the gaits")
	for file in DirAccess.get_files_at(folder):
		DirAccess.remove_absolute(folder.path_join(file))


func test_each_rigs_own_clips_are_sorted():
	var wanted := {
		"ual_rigify": ["Pistol_Idle_Loop", "Jump_Loop", "Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop"],
		"rogue": ["Idle", "Jump_Idle", "Walking_A", "Running_Strafe_Left", "Walking_Backwards"],
		# Its own run leaves the right thigh at rest, and that foot goes through the floor.
		"mannequiny": ["idle_root_001", "", "natural_walk", "natural_run"],
		"quat_woman": ["natural_idle", "", "natural_walk", "natural_run"],
	}
	for rig in wanted:
		var model := model_of(rig)
		if model:
			var report := SkitterRigger.rig_shooter_with_report(add(model), null)
			same([report.idle, report.air], wanted[rig].slice(0, 2), "the loops of " + rig)
			check(report.gaits.has_all(wanted[rig].slice(2)), "%s: %s" % [rig, report.gaits])
			for gait: String in report.gaits:
				var is_gait := RegEx.create_from_string("(?i)walk|jog|run|sprint").search(gait)
				check(is_gait != null, "%s walks with %s" % [rig, gait])


func test_a_choice_of_clips_is_obeyed():
	var options := {"idle": "aim", "crouch": "reload", "air": "crouch", "gaits": ["run"]}
	var report := SkitterRigger.rig_shooter_with_report(add(soldier()), null, options)
	same([report.idle, report.crouch, report.air], ["aim", "reload", "crouch"], "the loops")
	same(report.gaits.keys(), ["natural_walk", "run"], "the gaits")


func test_bad_input_is_refused_and_nothing_changes():
	var looped := []
	looped.append(looped)
	var model: Node3D = add(soldier())
	var gun: Node3D = add(load(RIFLE).instantiate())
	for row in [
		[{"clip": []}, "there is no option `clip`"],
		[{"clips": 3}, "`clips` has 3 in it"],
		[{"clips": "res://nothing.fbx"}, "cannot be loaded"],
		[{"clips": "res://demos/common"}, "has no clips"],
		[{"clips": RIFLE}, "holds no clips"],
		[{"clips": looped}, "holds itself"],
		[{"idle": "sleep"}, 'names the clip "sleep"'],
		[{"idle": 1}, "the name of a clip"],
		[{"gaits": ["reload"]}, "do not take turns"],
	]:
		var report := SkitterRigger.rig_shooter_with_report(model, gun, row[0])
		check(not report.shooter and row[1] in report.problem, "%s: %s" % [row[1], report.problem])
	looped.clear()
	expect_error("the weapon is the model")
	same(SkitterRigger.rig_shooter(model, model), null, "a model for a gun")
	expect_error("does not stand on two legs")
	var horse: Node3D = add(load("res://demos/models/horse.glb").instantiate())
	same(SkitterRigger.rig_shooter(horse, gun), null, "a horse")
	same(get_children(), [model, gun, horse], "the scene")
	check(SkitterRigger.rig_shooter(model, gun) != null, "it can still be rigged")
	expect_error("has a SkitterStride already")
	same(SkitterRigger.rig_shooter(model, null), null, "a second time")


func test_clips_for_unknown_bones_are_left_out_and_the_rest_is_rigged():
	var clip := Animation.new()
	clip.track_set_path(clip.add_track(Animation.TYPE_ROTATION_3D), "Skeleton3D:Tentacle")
	clip.rotation_track_insert_key(0, 0.0, Quaternion())
	expect_error('the clip "wave" is left out')
	check(shooter("soldier", {"clips": {"wave": clip}}) != null, "it is rigged")


func _compare_limbs(source: Bones, bones: Bones, rig: String, what: String):
	for side in 2:
		var names := func(of: String, bone: String): return bone % HEROES[of][1][side]
		var theirs: Array = ARMS.soldier.map(func(it): return source.at(names.call("soldier", it)))
		var own: Array = ARMS[rig].map(func(it): return bones.at(names.call(rig, it)))
		for i in 2:
			var miss := degrees(own[i + 1] - own[i], theirs[i + 1] - theirs[i])
			below(miss, 2.0, "the arm of " + what)
		theirs = leg_bones("soldier")[side].map(source.at)
		own = leg_bones(rig)[side].map(bones.at)
		below(degrees(own[2] - own[0], theirs[2] - theirs[0]), 15.0, "the leg of " + what)


## One of our soldier's clips as Mixamo would give it: alone, in centimetres, with no skin, not
## looping, and carried along at `speed`.
func _download(clip_name: String, speed := 0.0, is_reversed := false, has_skin := false) -> Node3D:
	var file := soldier(not has_skin)
	var player: AnimationPlayer = file.get_child(-1)
	var original := player.get_animation(clip_name)
	var skeleton: Skeleton3D = file.get_node("Skeleton3D")
	if not has_skin:
		skeleton.get_children().map(func(mesh): mesh.free())
	var clip := Animation.new()
	clip.length = original.length
	for track in original.get_track_count():
		clip.track_set_path(
			clip.add_track(original.track_get_type(track)), original.track_get_path(track)
		)
		for key in roundi(clip.length * 30.0) + 1:
			var time := key / 30.0
			var from := clip.length - time if is_reversed else time
			if original.track_get_type(track) == Animation.TYPE_ROTATION_3D:
				clip.track_insert_key(track, time, original.rotation_track_interpolate(track, from))
			else:
				var carried := skeleton.basis.inverse() * Vector3.BACK * speed * time
				var place := original.position_track_interpolate(track, from)
				clip.track_insert_key(track, time, place + carried)
	var library := AnimationLibrary.new()
	library.add_animation("mixamo_com", clip)
	player.remove_animation_library("")
	player.add_animation_library("", library)
	return file


func _runs_in_place(hero: SkitterShooter):
	ground()
	var bones := Bones.new(hero)
	hero.running = true
	hero.move(Vector3.BACK)
	await seconds(1.0)
	var strides := []
	var watch := func():
		var hips := bones.at("mixamorig_Hips") - hero.position
		below(hips.slide(Vector3.UP).length(), 0.15, "the hips' distance from the body")
		strides.append(bones.at("mixamorig_LeftFoot").z - hero.position.z)
	await seconds(2.0, watch)
	above(strides.slice(60).max() - strides.slice(60).min(), 0.6, "its steps")
