extends "../support/gunner_suite.gd"
## The player's controls.
# run with: godot_physics
# run with: jolt physics_thread


func test_the_crosshair_aims_and_a_guard_falls_after_enough_hits():
	await open(Vector3(4, 0, 0))
	guard.rotation.y = 0.0
	guard.agent.process_mode = PROCESS_MODE_DISABLED
	put_player(Vector3(-1, 0, 5))
	var key := InputEventKey.new()
	key.keycode = KEY_F9
	key.pressed = true
	get_viewport().push_input(key)
	var camera: Node3D = demo.get_node("Camera")
	var look := func(): camera.basis = Basis.looking_at(guard.chest() - camera.lens.global_position)
	await seconds(1.0, look)
	await _hold(["fire"], 1.6)
	check(guard.find_children("*", "SkitterRagdoll", true, false)[0].is_limp(), "it has fallen")
	same(demo.get_node("Hud").status, "The yard is yours", "the score")


func test_it_strafes_while_firing_and_an_empty_magazine_is_reloaded():
	await open()
	put_player(Vector3(-4, 0, 9.5))
	demo.get_node("Camera").rotation = Vector3(0, PI / 2.0, 0)
	var ends := []
	player.fired.connect(func(_muzzle, end): ends.append(end))
	await seconds(1.0)
	await _hold(["turn_right", "fire"], 1.5)
	await _hold(["move_back", "turn_right", "fire"], 0.2)
	await _hold(["turn_left", "fire"], 1.0)
	below(player.position.z, 9.0, "how far it strafed")
	above((-player.basis.z).dot(Vector3.LEFT), 0.95, "its facing")
	await _hold(["fire"], 0.5)
	check(ends.size() == 12 and ends.all(func(end): return end.x < -10.0), "its shots go ahead")
	await _hold(["fire"], 2.5)
	above(ends.size(), 12, "its shots after reloading")


func test_it_climbs_the_stairs_and_a_guard_does_too():
	await open(null, "East")
	demo.get_node("Camera").rotation = Vector3(0, -PI / 2.0, 0)
	await _hold(["move_forward"], 4.8)
	above(player.position.y, 0.95, "the player's height")
	put_player(HIDDEN)
	await until(15.0, func(): return guard.position.y > 0.95, "the guard is on the walkway")


func test_crouching_behind_sandbags_hides_the_player():
	await open(Vector3(-6, 0, -2))
	Input.action_press("strafe_left")
	await seconds(0.4)
	put_player(Vector3(-6, 0, 4))
	await _hold(["strafe_left"], 0.9)
	check(guard.get_node("Label").text.begins_with("CALM"), "crouching, it is not seen")
	await until(1.5, func(): return guard.get_node("Label").text.begins_with("AL"), "standing")


func test_the_camera_keeps_out_of_walls_and_helmets():
	await open()
	guard.agent.process_mode = PROCESS_MODE_DISABLED
	var camera: Node3D = demo.get_node("Camera")
	var heads := [Bones.new(player), bones]
	# In two corners, against a wall, on the stairs, and with a guard just behind.
	for place in [
		Vector3(-13.7, 0, -10.7),
		Vector3(13.7, 1, -10.7),
		Vector3(0, 0, 7.8),
		Vector3(7, 0.6, -10.7),
		guard.position + Vector3(0.3, 0, 0.9)
	]:
		put_player(place)
		await seconds(0.4)
		for frame in 240:
			camera.rotation = Vector3(sin(frame * 0.09), frame * 0.08, 0)
			await get_tree().physics_frame
			var lens: Vector3 = camera.lens.global_position
			check(not player.cast(player.eyes(), lens), "it sees the player at %v" % place)
			for axis in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
				for end in [lens + axis * 0.08, lens - axis * 0.08]:
					check(not player.cast(lens, end), "it is clear of walls at %v" % place)
			for who in heads:
				var helmet: Vector3 = who.at("mixamorig_Head") + Vector3.UP * 0.1
				above(lens.distance_to(helmet), 0.28, "its distance from a helmet at %v" % place)


func _hold(actions: Array, duration: float):
	actions.map(func(action): Input.action_press(action))
	await seconds(duration)
	actions.map(func(action): Input.action_release(action))
