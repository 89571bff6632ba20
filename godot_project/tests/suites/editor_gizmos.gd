@tool
extends "../support/editor_suite.gd"
# run with: editor


func test_dragging_a_home_moves_it_over_the_ground_and_can_be_undone():
	await select(await open_with("res://demos/models/hexapod.glb"))
	await press("RigWalker")
	var home: Node3D = scene().find_child("BackLeft")
	var before := home.position
	await _drag(home.global_position, home.global_position + Vector3(-0.1, 0, -0.2))
	below(home.position.distance_to(before + Vector3(-0.1, 0, -0.2)), 0.002, "the home's miss")
	await undo()
	same(home.position, before, "the home, undone")


func test_dragging_a_search_range():
	await select(await open_with("res://demos/models/hexapod.glb"))
	await press("RigWalker")
	var home: StepTargetRay = scene().find_child("FrontRight")
	var length: float = home.get_parent().get_leg_length()
	await select(home)
	await _drag(
		home.position + Vector3.DOWN * 0.5 * length, home.position + Vector3.DOWN * 0.8 * length
	)
	below(absf(home.search_below - 0.8), 0.06, "the range's miss")


func test_dragging_a_limit():
	await select(await open_with("res://demos/models/soldier.glb"))
	await press("AddWeaponAim")
	var aim: WeaponAim = scene().find_child("WeaponAim")
	await select(aim)
	var skeleton := aim.get_skeleton()
	var chest := skeleton.get_bone_global_rest(skeleton.find_bone("mixamorig_Spine2")).origin
	var box := AABB()
	for bone in skeleton.get_bone_count():
		var at := skeleton.get_bone_global_rest(bone).origin
		box = box.expand(at) if bone else AABB(at, Vector3.ZERO)
	var edge := func(angle):
		return chest + Vector3.BACK.rotated(Vector3.UP, angle) * 0.5 * box.get_longest_axis_size()
	await _drag(edge.call(aim.max_yaw), edge.call(0.5))
	below(absf(aim.max_yaw - 0.5), 0.01, "the limit's miss")
	await undo()
	below(absf(aim.max_yaw - deg_to_rad(80)), 0.0001, "the limit, undone")


## Drags with the mouse in the 3D view, between two points of the scene.
func _drag(from: Vector3, to: Vector3):
	EditorInterface.set_main_screen_editor("3D")
	await frames(5)
	var view := EditorInterface.get_editor_viewport_3d()
	var surface: Control = view.get_parent().get_parent().get_child(1)
	var points := [from, from.lerp(to, 0.5), to, to].map(view.get_camera_3d().unproject_position)
	for step in 4:
		var event: InputEventMouse = (
			InputEventMouseMotion.new() if step in [1, 2] else InputEventMouseButton.new()
		)
		event.position = points[step]
		event.button_mask = MOUSE_BUTTON_MASK_LEFT if step < 3 else 0
		if event is InputEventMouseButton:
			event.button_index = MOUSE_BUTTON_LEFT
			event.pressed = step == 0
		surface.gui_input.emit(event)
		await frames(2)
