extends "../support/creature_suite.gd"


func test_every_script_and_scene_loads():
	var folders := ["res://demos", "res://bench"]
	for folder in folders:
		folders.append_array(
			Array(DirAccess.get_directories_at(folder)).map(
				func(child): return folder.path_join(child)
			)
		)
		for file in DirAccess.get_files_at(folder):
			if file.get_extension() in ["gd", "tscn", "glb"]:
				check(load(folder.path_join(file)) != null, file)


func test_the_menu_opens_each_demo_and_each_leads_back():
	var tree := get_tree()
	tree.change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	await frames(2)
	for button in tree.current_scene.buttons.get_children().map(
		func(node): return String(node.name)
	):
		tree.current_scene.buttons.get_node(button).pressed.emit()
		await frames(5)
		same(String(tree.current_scene.name), button + "Demo", "the scene")
		await _tap(KEY_ESCAPE)
	same(tree.current_scene.name, &"Menu", "the scene at the end")
	tree.unload_current_scene()


func test_the_keyboard_drives_the_robot_round_the_room():
	var demo = add(load("res://demos/spider_bot/spider_bot.tscn").instantiate())
	var robot: SurfaceCrawler3D = demo.get_node("SpiderBot")
	var camera := get_viewport().get_camera_3d()
	await _tap(KEY_TAB)
	await _tap(KEY_O)
	check(
		(
			gait_of(robot).schedule == LegGaitController.SCHEDULE_DIAGONAL
			and gait_of(robot).debug_draw
		),
		"the switches"
	)
	_key(KEY_W, true)
	var last := {"turn": camera.global_basis.get_rotation_quaternion()}
	var judge := func():
		var turn := camera.global_basis.get_rotation_quaternion()
		below(rad_to_deg(turn.angle_to(last.turn)), 2.5, "the camera's turn in a frame")
		last.turn = turn
		check(
			AABB(Vector3(-9, 0, -10), Vector3(18, 7, 20)).has_point(camera.global_position),
			"the camera is in the room"
		)
		check(camera.is_position_in_frustum(robot.position), "the robot is in view")
		return robot.position.y > 6.9 and camera.global_basis.y.y < -0.8
	await seconds(25.0, judge)
	_key(KEY_W, false)
	above(robot.position.y, 6.9, "on the ceiling")


func test_a_gamepad_takes_over_an_insect_and_jumps():
	var demo = add(load("res://demos/insects/insects.tscn").instantiate())
	var insect: SurfaceCrawler3D = demo.get_node("Insects").get_child(0)
	await seconds(0.2)
	await _press(JOY_BUTTON_X)
	await seconds(1.0)
	var start := insect.position
	await seconds(1.0)
	below(insect.position.distance_to(start), 0.001, "it waits for the player")
	_stick(1.0)
	await seconds(0.5)
	_stick(0.0)
	above(insect.position.distance_to(start), 0.5, "its walk")
	await _press(JOY_BUTTON_A)
	check(not insect.is_on_surface(), "it jumps")


func test_the_mouse_aims_the_soldiers_and_the_patrol_climbs():
	var demo = add(load("res://demos/aiming/aiming.tscn").instantiate())
	var aims: Array = demo.find_children("*", "WeaponAim", true, false)
	var event := InputEventMouseMotion.new()
	event.position = get_viewport().get_visible_rect().size * Vector2(0.4, 0.3)
	get_viewport().push_input(event, true)
	var heights := []
	await seconds(
		12.0, func(): heights.append(aims.map(func(aim): return aim.global_position.y).max())
	)
	above(heights.max(), 0.5, "the patrol's climb")
	var pointer := get_viewport().get_camera_3d().project_position(event.position, 3.2)
	var is_on_target := func(muzzle):
		return degrees(-muzzle.global_basis.z, pointer - muzzle.global_position) < 0.1
	above(
		demo.find_children("Muzzle", "", true, false).filter(is_on_target).size(),
		1,
		"rifles on target"
	)


func test_the_playground_drags_and_knocks_down():
	var demo = add(load("res://demos/playground/playground.tscn").instantiate())
	await seconds(0.5)
	var toy = demo.toys[0]
	var hand: Vector3 = toy.joints["mixamorig_LeftHand"]
	var pointer := get_viewport().get_camera_3d().unproject_position(hand)
	_mouse(pointer)
	_mouse(pointer, MOUSE_BUTTON_LEFT, true)
	_mouse(pointer + Vector2(30, -50))
	await seconds(0.6)
	above(toy.joints["mixamorig_LeftHand"].y, hand.y + 0.15, "the hand that is dragged")
	_mouse(pointer, MOUSE_BUTTON_LEFT, false)
	await seconds(0.5)
	_mouse(pointer)
	_mouse(pointer, MOUSE_BUTTON_RIGHT, true)
	await seconds(2.5)
	below(toy.joints["mixamorig_Head"].y, 0.6, "the head, after a heavy ball")
	await seconds(2.5)
	above(toy.joints["mixamorig_Head"].y, 1.4, "and once it is up")


## With Shift held.
func _mouse(at: Vector2, button := MOUSE_BUTTON_NONE, pressed := false):
	var event: InputEventMouse = (
		InputEventMouseButton.new() if button else InputEventMouseMotion.new()
	)
	event.position = at
	event.shift_pressed = true
	event.set("button_index", button)
	event.set("pressed", pressed)
	get_viewport().push_input(event, true)


func _key(key: Key, pressed: bool):
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = pressed
	Input.parse_input_event(event)


func _tap(key: Key):
	for pressed in [true, false]:
		_key(key, pressed)
		await frames(3)


func _press(button: JoyButton):
	for pressed in [true, false]:
		var event := InputEventJoypadButton.new()
		event.button_index = button
		event.pressed = pressed
		Input.parse_input_event(event)
		await frames(3)


func _stick(down: float):
	var event := InputEventJoypadMotion.new()
	event.axis = JOY_AXIS_LEFT_Y
	event.axis_value = down
	Input.parse_input_event(event)
