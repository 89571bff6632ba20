@tool
extends "../support/planning_suite.gd"
# run with: editor

const GUARD := "res://demos/gunner/guard.htn.json"
const PATIENCE_MS := 60000


func test_the_editor_knows_a_json_file_as_a_domain():
	same(EditorInterface.get_resource_filesystem().get_file_type(GUARD), "HTNDomain", "its type")


func test_an_agent_does_not_run_in_the_editor():
	var it := actor(a_or_b(), HTNAgent.UPDATE_MODE_PHYSICS)
	await seconds(0.2)
	same(it.agent.get_plan().size(), 0, "its plan")


func test_the_inspector_shows_what_a_tasks_kind_uses():
	for row in [
		[HTNTask.KIND_ACTION, "action"],
		[HTNTask.KIND_RANDOM, "subtasks"],
		[HTNTask.KIND_SLOT, "slot"]
	]:
		var shown := task({"kind": row[0]}).get_property_list().filter(
			func(property):
				return (
					property.usage & PROPERTY_USAGE_EDITOR
					and property.name in ["action", "subtasks", "slot", "referenced_task"]
				)
		)
		same(shown.map(func(property): return property.name), [row[1]], "what is shown")


func test_warnings_follow_edits_and_saving_the_scene_saves_the_json():
	var path := scratch_file("edited.htn.json", FileAccess.get_file_as_string(GUARD), "res://")
	var guard: Node = load("res://demos/gunner/guard.tscn").instantiate()
	guard.get_node("HTNAgent").domain = load(path)
	var scene := PackedScene.new()
	scene.pack(guard)
	guard.free()
	var scene_path := scratch_file("edited.tscn", "[gd_scene format=3]\n", "res://")
	ResourceSaver.save(scene, scene_path)
	EditorInterface.open_scene_from_path(scene_path)
	await _until(func(): return _dock_row() != null, "the scene opens")
	same(_warning(), "", "the warning at first")
	# As the editor does when another program has changed the file.
	var text := FileAccess.get_file_as_string(path).replace("ammo = 12", "ammo = 30")
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
	EditorInterface.get_resource_filesystem().resources_reload.emit(PackedStringArray([path]))
	var reload: HTNTask = load(path).tasks[2]
	same(reload.effects[0], "ammo = 30", "what is reloaded")
	for row in [
		["action", "relod", "no method for `relod`"], ["conditions", ["amo"], "no fact `amo`"]
	]:
		reload.set(row[0], row[1])
		await _until(func(): return row[2] in _warning(), row[2])
	EditorInterface.set_object_edited(reload, true)
	EditorInterface.save_scene_as(scene_path, false)
	check('"if": "amo", "do": "relod"' in FileAccess.get_file_as_string(path), "the file is saved")
	EditorInterface.close_scene()


func test_the_debugger_shows_the_chosen_agent_of_a_running_game():
	var base := EditorInterface.get_base_control()
	var tab: Control = base.find_children("*", "SkitterPlanningTab", true, false)[0]
	var agents: ItemList = tab.find_child("Agents", true, false)
	var summary: Label = tab.find_child("Summary", true, false)
	ProjectSettings.set_setting("editor/run/main_run_args", "--headless --max-fps 30")
	await ProjectSettings.settings_changed
	await frames()
	EditorInterface.play_custom_scene("res://demos/gunner/gunner.tscn")
	var is_listed := func():
		var node: Node = tab
		while node is Control:
			node.show()
			node = node.get_parent()
		return agents.item_count == 3
	if not await _until(is_listed, "three agents are listed"):
		return
	await _until(func(): return summary.text == "Plan: Walk", "the plan is followed")
	check("mood | 'calm'" in _rows(tab, "Facts"), "the facts")
	var rejected := "Flee | rejected | it needs `mood == 'panicked'` (mood = 'calm')"
	check(
		rejected in _rows(tab, "Branches") and "Patrol | running" in _rows(tab, "Branches"), "why"
	)
	tab.find_children("*", "LineEdit", true, false)[0].text = "east"
	await _until(func(): return agents.item_count == 1, "the filter is applied")
	same(agents.get_item_text(0), "East/HTNAgent", "what is left")
	EditorInterface.stop_playing_scene()
	ProjectSettings.set_setting("editor/run/main_run_args", "")


## The game and the editor's own timers run in real time.
func _until(has_happened: Callable, what: String) -> bool:
	var end := Time.get_ticks_msec() + PATIENCE_MS
	while not has_happened.call() and Time.get_ticks_msec() < end:
		await seconds(0.1)
	return check(has_happened.call(), what)


func _rows(tab: Control, table: String) -> String:
	var tree: Tree = tab.find_child(table, true, false)
	var rows := ""
	var item := tree.get_root()
	while item:
		rows += " | ".join(range(tree.columns).map(item.get_text)) + "\n"
		item = item.get_next_in_tree()
	return rows


func _dock_row() -> TreeItem:
	var dock := EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)
	for tree in dock[0].find_children("*", "Tree", true, false):
		var item: TreeItem = tree.get_root()
		while item and item.get_text(0) != "HTNAgent":
			item = item.get_next_in_tree()
		if item:
			return item
	return null


## What the scene dock's warning sign says of the agent.
func _warning() -> String:
	var item := _dock_row()
	var tips := range(item.get_button_count(0)).map(
		func(i): return item.get_button_tooltip_text(0, i)
	)
	return "".join(tips.filter(func(tip): return "warning" in tip)).replace("\n    ", " ")
