extends "../support/gunner_suite.gd"
## The player's controls.
# run with: godot_physics
# run with: jolt physics_thread


func test_the_mouse_aims_at_a_guard_and_the_score_counts_the_hit():
	await open(Vector3(4, 0, 0))
	guard.rotation.y = 0.0
	put_player(Vector3(-1, 0, 5))
	await seconds(0.5)
	var motion := InputEventMouseMotion.new()
	motion.position = get_viewport().get_camera_3d().unproject_position(Vector3(4, 0.6, 0))
	get_viewport().push_input(motion, true)
	await seconds(0.6)
	await _hold(["fire"], 0.1)
	same(demo.get_node("Hud").status, "Rounds 11    Hits 1    Hit 0 times", "the score")


func test_firing_behind_stops_a_walk_and_an_empty_magazine_is_reloaded():
	await open()
	var ends := []
	player.fired.connect(func(_muzzle, end): ends.append(end))
	await _hold(["turn_left"], 1.0)
	below(player.position.x, -1.0, "how far it walked")
	var start: Vector3 = player.position
	await _hold(["turn_left", "look_right", "fire"], 4.2)
	below(player.position.distance_to(start), 0.4, "how far it went on")
	check(ends.size() == 12 and ends.all(func(end): return end.x > 10.0), "its shots go right")
	await _hold(["fire"], 1.5)
	above(ends.size(), 12, "its shots after reloading")


func test_crouching_behind_sandbags_hides_the_player():
	await open(Vector3(-6, 0, -2))
	Input.action_press("strafe_left")
	await seconds(0.4)
	put_player(Vector3(-6, 0, 4))
	await _hold(["strafe_left"], 0.9)
	check(guard.get_node("Label").text.begins_with("CALM"), "crouching, it is not seen")
	await until(1.5, func(): return guard.get_node("Label").text.begins_with("AL"), "standing")


func _hold(actions: Array, duration: float):
	actions.map(func(action): Input.action_press(action))
	await seconds(duration)
	actions.map(func(action): Input.action_release(action))
