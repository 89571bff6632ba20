extends "../support/twins.gd"
## A creature that skips its Skeleton3D looks the same as one that does not, through every switch.
# run with: godot_physics renderer=gl_compatibility
# run with: jolt renderer=forward_plus

## In leg lengths.
const ROUNDING := 2e-3


func test_a_robot_and_a_horse_look_the_same():
	for make in [func(view): return add(build("spider_bot"), view), _horse]:
		await _start(make)
		await _compare(60, "walking")
		check(is_direct(), "it stays direct")


func test_so_they_do_between_ticks():
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 25
	await _start(_horse)
	await _compare(60, "interpolated")


func test_a_clip_takes_it_back_in_the_frame_that_it_starts():
	await _start(_horse)
	await _switch(_play_clip, "a clip")
	both(func(creature, _skeleton): creature.get_node("Player").pause())
	await _switch_back("a paused clip")


func test_so_does_a_write_to_a_bone():
	await _start(_horse)
	var hide := func(_creature, skeleton):
		skeleton.set_bone_pose_scale(skeleton.find_bone("Head"), Vector3.ONE * 1.5)
	await _switch(hide, "a write", 1)
	await _switch_back("after a write")


func test_so_does_a_foreign_modifier():
	await _start(_horse)
	var look := func(creature, skeleton):
		var modifier: LookAtModifier3D = add(LookAtModifier3D.new(), skeleton)
		modifier.name = "Look"
		modifier.bone_name = "Head"
		modifier.target_node = creature.get_node("../Camera").get_path()
	await _switch(look, "a foreign modifier")
	both(func(_creature, skeleton): skeleton.get_node("Look").active = false)
	await _switch_back("an inactive one")
	await _switch(func(_creature, skeleton): skeleton.get_node("Look").active = true, "again")


func test_so_does_a_partial_influence():
	await _start(_horse)
	await _switch(func(it, _skeleton): part(it, "SpiderLegIK3D").influence = 0.4, "influence")
	both(func(it, _skeleton): part(it, "SpiderLegIK3D").influence = 1.0)
	await _switch_back("full influence")


func test_so_does_a_listener():
	await _start(_horse)
	for heard in [
		skeletons[1].skeleton_updated, part(creatures[1], "SkitterBody").modification_processed
	]:
		var calls := []
		var listener := func(): calls.append(true)
		heard.connect(listener)
		await _switch(func(_it, _skeleton): pass, "a listener")
		same(calls.size(), 12, "its calls")
		heard.disconnect(listener)
		await _switch_back("no listener")


func test_an_attachment_follows_its_bone():
	await _start(_horse)
	var attach := func(_creature, skeleton):
		var attachment := BoneAttachment3D.new()
		attachment.name = "Hat"
		attachment.bone_name = "Head"
		add(MeshInstance3D.new(), add(attachment, skeleton)).mesh = BoxMesh.new()
	await _switch(attach, "an attachment")
	await _switch_back("with an attachment")
	var move := func(_creature, skeleton): skeleton.get_node("Hat").bone_idx = 2
	await _switch(move, "on another bone")
	await _switch_back("on another bone")
	get_tree().paused = true
	await _switch(func(_it, skeleton): add(Node3D.new(), skeleton), "a new child in a pause", 3)
	get_tree().paused = false
	await _switch_back("after the pause")
	await get_tree().physics_frame
	await _switch(func(it, _skeleton): it.reparent(add(Node3D.new(), it.get_parent())), "moved", 1)
	await _switch_back("under a new parent")
	var calls := []
	skeletons[1].skeleton_updated.connect(func(): calls.append(true), CONNECT_ONE_SHOT)
	await _switch(func(_it, _skeleton): pass, "a listener beside it")
	same(calls.size(), 1, "its calls")
	await _switch_back("after the listener")
	await _switch(func(_creature, skeleton): skeleton.get_node("Hat").free(), "freed", 1)


func test_a_blow_and_a_ragdoll_take_it_back():
	var whole := func(view):
		var horse := _horse(view)
		SkitterRigger.rig_whole_body(horse)
		return horse
	await _start(whole)
	var strike := func(it, _skeleton):
		part(it, "SkitterReaction").hit(it.global_position + Vector3.UP, Vector3.LEFT * 40.0)
	await _switch(strike, "a blow")
	await seconds(3.0)
	await _switch_back("after the blow")
	await _switch(func(it, _skeleton): part(it, "SkitterRagdoll").go_limp(), "a ragdoll", 3)


func test_a_mesh_anywhere_in_the_tree_keeps_moving():
	await _start(_horse)
	var dress := func(creature, skeleton):
		var coat: MeshInstance3D = part(creature, "MeshInstance3D").duplicate()
		coat.skin = coat.skin.duplicate()
		coat.skeleton = skeleton.get_path()
		add(coat, creature.get_parent())
	await _switch(dress, "a new skin", 1)
	await _switch_back("with the new skin")


func test_it_pauses_and_changes_its_parent_as_the_engine_does():
	await _start(_horse)
	both(func(it, _skeleton): it.process_mode = Node.PROCESS_MODE_DISABLED)
	await _compare(5, "disabled")
	both(func(it, _skeleton): it.process_mode = Node.PROCESS_MODE_INHERIT)
	await _compare(5, "enabled")
	await _switch(func(it, _skeleton): it.reparent(add(Node3D.new(), it.get_parent())), "moved", 1)
	await _switch_back("under a new parent")
	var manual := Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_MANUAL
	both(func(_it, skeleton): skeleton.modifier_callback_mode_process = manual)
	await _compare(5, "in manual mode")


func test_a_snake_is_restored_as_the_engine_shows_it():
	var make := func(view):
		var snake := animal("snake")
		snake.reparent(view)
		return snake
	await _start(make)
	await frames(30)
	await get_tree().process_frame
	both(func(it, _skeleton): it.restore_state(it.save_state()))
	await _compare(3, "restored")


func test_nothing_of_it_is_saved():
	await _start(_horse)
	var copy: Node3D = add(creatures[1].duplicate())
	check(part(copy, "Skeleton3D").is_processing_internal(), "a copy starts with the engine")
	for bone in skeletons[0].get_bone_count():
		same(skeletons[1].get_bone_pose(bone), skeletons[0].get_bone_pose(bone), "a stored pose")


func test_downloaded_models_look_the_same():
	var keys := third_party_keys()
	keys.merge(menagerie_keys())
	for model in keys:
		if not _always_walks(keys[model]):
			continue
		var rig := func(view):
			var loader = menagerie() if keys[model].has("height") else null
			var loaded: Node3D = (
				loader.load_model(keys[model], self).model if loader else life_size(keys[model])
			)
			var creature := SkitterRigger.rig_walker(loaded)
			creature.reparent(view)
			return creature
		await _start(rig, model)
		await frames(10)
		below(bone_gap(), ROUNDING, "%s: the gap between the bones" % model)


func _always_walks(key: Dictionary) -> bool:
	return not key.has("height") or (key.build in ["upright", "sprawling"] and key.legs > 0)


func _horse(view: Node) -> Node3D:
	var horse := animal("horse")
	horse.reparent(view)
	return horse


func _start(make: Callable, what := "at first"):
	make_twins(make)
	var speed := 1.5 * gait_of(creatures[0]).get_leg_length()
	both(func(it, _skeleton): it.drive(Vector3.FORWARD * speed, 0.3))
	gait_of(creatures[1]).detail_error = 0.0
	await until_direct(what)


func _play_clip(creature: Node3D, skeleton: Skeleton3D):
	var clip := Animation.new()
	var track := clip.add_track(Animation.TYPE_SCALE_3D)
	clip.track_set_path(track, "%s:Head" % creature.get_path_to(skeleton))
	clip.scale_track_insert_key(track, 0.0, Vector3.ONE * 1.3)
	clip.scale_track_insert_key(track, 0.5, Vector3.ONE * 2.0)
	var player: AnimationPlayer = add(AnimationPlayer.new(), creature)
	player.name = "Player"
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("swell", clip)
	player.play("swell")


## Compares the bones in each frame, and the pictures in the first and the last.
func _compare(count: int, what: String):
	for frame in count:
		await frames()
		below(bone_gap(), ROUNDING, "%s: the gap between the bones in frame %d" % [what, frame])
		if frame == 0 or frame == count - 1:
			watch_from(2.5)
			both(func(it, _skeleton): it.get_viewport().get_camera_3d().force_update_transform())
			check_pictures(what)


## Makes a change that needs the engine, which then keeps the skeleton for `count` frames at least.
func _switch(change: Callable, what: String, count := 12):
	both(change)
	await _compare(1, what)
	check(not is_direct(), "%s: the engine has it back at once" % what)
	await _compare(count - 1, what)


func _switch_back(what: String):
	for _frame in 180:
		await frames()
		below(bone_gap(), ROUNDING, "%s: the gap between the bones" % what)
		if is_direct():
			break
	check(is_direct(), "%s: it is drawn directly again" % what)
	await _compare(5, what)
