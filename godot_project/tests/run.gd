@tool
extends Node
## Runs one suite's `test_` methods, each on a fresh instance. `cargo xtask test` reads the log.
## Arguments: the suite's path, and optionally part of a test's name.


func _ready():
	var arguments := OS.get_cmdline_user_args()
	if arguments.is_empty():
		return
	# Tests change scenes, which frees this one, so a copy does the work beside it.
	if scene_file_path:
		get_tree().root.add_child.call_deferred(get_script().new())
		return
	var tree := get_tree()
	var script: Script = load(arguments[0])
	if not script or not script.can_instantiate():
		tree.quit(1)
		return
	# The first frames have uneven deltas, even with --fixed-fps.
	await tree.create_timer(0.5).timeout
	if Engine.is_editor_hint():
		# By name, since an export has no such class.
		while Engine.get_singleton("EditorInterface").get_resource_filesystem().is_scanning():
			await tree.process_frame
	for method in script.get_script_method_list():
		if (
			not method.name.begins_with("test_")
			or (arguments.size() > 1 and arguments[1] not in method.name)
		):
			continue
		print("@begin ", method.name)
		var suite = script.new()
		suite.name = "Suite"
		tree.root.add_child(suite)
		await suite.call(method.name)
		if suite.checks == 0:
			print("@fail it checked nothing")
		suite.queue_free()
		await tree.process_frame
		await tree.process_frame
		Engine.time_scale = 1.0
		Engine.physics_ticks_per_second = 60
		tree.physics_interpolation = false
		print("@end")
	print("@done")
	tree.quit()
