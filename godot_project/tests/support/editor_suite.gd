@tool
extends "suite.gd"
## Works the editor as a user does: through the inspector's buttons, the scene dock and the history.

const FOLDER := "res://made_by_tests"

static var _scenes := 0


## Opens a new scene with an instance of `file` in it, and returns that instance.
func open_with(file: String, child_name := "Model") -> Node3D:
	var root := Node3D.new()
	root.name = "Level"
	var model: Node = load(file).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
	model.name = child_name
	add(model, root).owner = root
	var packed := PackedScene.new()
	packed.pack(root)
	root.free()
	_scenes += 1
	DirAccess.make_dir_recursive_absolute(FOLDER)
	var path := FOLDER.path_join("level_%d.tscn" % _scenes)
	ResourceSaver.save(packed, path)
	EditorInterface.open_scene_from_path(path)
	await frames(3)
	return scene().get_node(child_name)


func scene() -> Node:
	return EditorInterface.get_edited_scene_root()


func select(node: Node):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)
	await frames(4)


## One of the controls in our panel.
func control(control_name: String):
	var panel := EditorInterface.get_inspector().find_child("SkitterPanel", true, false)
	return panel.find_child(control_name, true, false) if panel else null


func press(button: String):
	if check(control(button) != null, "there is a button " + button):
		control(button).pressed.emit()
		await frames(5)


func history() -> UndoRedo:
	var manager := EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(scene()))


func undo():
	await _shortcut(false)


func redo():
	await _shortcut(true)


## Saves the scene, and returns the file's text without the ids that differ from save to save.
func saved() -> String:
	EditorInterface.save_scene_as(scene().scene_file_path, false)
	await frames(2)
	var text := FileAccess.get_file_as_string(scene().scene_file_path)
	return RegEx.create_from_string(' (unique_id=\\d+|uid="[^"]*")').sub(text, "", true)


## Fails with the lines that differ, unless the scene saves as `text`.
func saves_as(text: String, what: String):
	var lines := Array((await saved()).split("\n"))
	var wanted := Array(text.split("\n"))
	for index in mini(lines.size(), wanted.size()):
		if _is_same_transform(lines[index], wanted[index]):
			lines[index] = wanted[index]
	var odd := lines.filter(func(line): return line not in wanted)
	check(
		lines == wanted,
		"%s: %s" % [what, odd + wanted.filter(func(line): return line not in lines)]
	)


func reopen():
	await saved()
	EditorInterface.reload_scene_from_path(scene().scene_file_path)
	await frames(5)


## What the scene dock's warning sign says of a node.
func warnings_of(node: Node) -> String:
	node.update_configuration_warnings()
	await seconds(0.7)
	var dock := (
		EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)[0]
	)
	for tree: Tree in dock.find_children("*", "Tree", true, false):
		var item := tree.get_root()
		while item:
			if item.get_metadata(0) is NodePath and item.get_metadata(0) == node.get_path():
				var tips := range(item.get_button_count(0)).map(
					func(i): return item.get_button_tooltip_text(0, i)
				)
				var said := "".join(tips.filter(func(tip): return "configuration warning" in tip))
				return RegEx.create_from_string("\\s+").sub(said, " ", true)
			item = item.get_next_in_tree()
	return "it is not in the dock"


func _shortcut(with_shift: bool):
	var event := InputEventKey.new()
	event.keycode = KEY_Z
	event.command_or_control_autoremap = true
	event.shift_pressed = with_shift
	event.pressed = true
	get_tree().root.push_input(event)
	await frames(5)


## The editor works a physical bone's offsets out again, with rounding, whenever it enters the tree.
func _is_same_transform(line: String, other: String) -> bool:
	var values := [line, other].map(func(it): return it.get_slice(" = Transform3D", 1))
	if line.get_slice(" = ", 0) != other.get_slice(" = ", 0) or not " = Transform3D(" in line:
		return false
	var transforms := values.map(func(it): return str_to_var("Transform3D" + it))
	return transforms[1] is Transform3D and transforms[0].is_equal_approx(transforms[1])
