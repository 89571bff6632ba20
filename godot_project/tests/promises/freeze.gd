extends SceneTree
## `cargo xtask freeze`: records this version's API, and files as its users would store them.

const Api := preload("api.gd")
const Suite := preload("../support/creature_suite.gd")

var _folder := "res://tests/promises/".path_join(OS.get_cmdline_user_args()[0])


func _initialize():
	if DirAccess.dir_exists_absolute(_folder):
		printerr("%s exists, and a release's files never change. Raise the version." % _folder)
		quit(1)
		return
	DirAccess.make_dir_absolute(_folder)
	_write("api.txt", "\n".join(Api.lines()) + "\n")
	await process_frame
	_store_settings()
	_store_planner()
	await _store_walker()
	await _store_world()
	quit()


## A scene with every class, in which no property has its default, and a list of those values.
func _store_settings():
	var scene := Node.new()
	var values := {}
	scene.name = "Settings"
	for type in Api.classes().filter(ClassDB.can_instantiate):
		var object = ClassDB.instantiate(type)
		for property in Api.properties(type):
			var value = _unusual(property, Api.default_of(type, property.name))
			if value != null:
				object.set(property.name, value)
				values["%s:%s" % [type, property.name]] = object.get(property.name)
		if object is Node:
			object.name = type
			scene.add_child(object)
			object.owner = scene
		else:
			scene.set_meta(type, object)
	_pack(scene, "settings.tscn")
	_write("settings.txt", var_to_str(values) + "\n")
	scene.free()


func _unusual(property: Dictionary, default):
	if property.type == TYPE_ARRAY and default.get_typed_builtin() == TYPE_NODE_PATH:
		return Array([^"Some/Node"], TYPE_NODE_PATH, "", null)
	match property.type:
		TYPE_BOOL:
			return not default
		TYPE_INT:
			return 0 if default == 1 else 1
		TYPE_FLOAT:
			return 0.375
	return (
		{
			TYPE_STRING: "Née",
			TYPE_STRING_NAME: &"some_name",
			TYPE_NODE_PATH: ^"Some/Node",
			TYPE_VECTOR3: Vector3(1, 2, 3),
			TYPE_PACKED_STRING_ARRAY: PackedStringArray(["one", "two"]),
			TYPE_PACKED_INT32_ARRAY: PackedInt32Array([1, 2]),
			TYPE_PACKED_FLOAT32_ARRAY: PackedFloat32Array([0.25, 0.5]),
		}
		. get(property.type)
	)


func _store_planner():
	var json := FileAccess.get_file_as_string("res://demos/gunner/guard.htn.json")
	var agent := HTNAgent.new()
	_write("domain.htn.json", json)
	agent.domain = HTNDomain.new()
	agent.domain.parse_json(json)
	ResourceSaver.save(agent.domain, _folder.path_join("domain.tres"))
	agent.update_mode = HTNAgent.UPDATE_MODE_MANUAL
	for action in RegEx.create_from_string('"do": "(\\w+)"').search_all(json):
		agent.bind_action(action.get_string(1), func(..._arguments): return HTNAgent.RUNNING)
	root.add_child(agent)
	agent.set_fact("mood", &"alarmed")
	agent.set_fact("cover_nearby", true)
	agent.advance(0.25)
	_write("agent.state", agent.save_state())
	_write(
		"agent.txt", var_to_str([agent.get_plan(), agent.get_fact("mood"), agent.get_task_time()])
	)
	agent.free()


## A walker with its skeleton in the file, and its state in mid-stride.
func _store_walker():
	var stage := Suite.new()
	root.add_child(stage)
	stage.ground()
	var creature := stage.spawn()
	stage.add(CrawlerWander.new(), creature).name = "CrawlerWander"
	stage.part(creature, "MeshInstance3D").free()
	for node in creature.find_children("*", "", true, false):
		node.scene_file_path = ""
		node.owner = creature
	_pack(creature, "walker.tscn")
	await stage.seconds(1.4)
	_write("walker.state", creature.save_state())
	var feet := stage.gait_of(creature).get_children().map(
		func(ray): return ray.get_foot_position()
	)
	_write("walker.txt", var_to_str([creature.position] + feet))
	stage.free()


## A small map, and the states of a tank and a swarm that are under way.
func _store_world():
	var stage := Suite.new()
	root.add_child(stage)
	var box: Node = stage.block(Vector3.ZERO, Vector3.ONE * 2.0)
	var map: SkitterSurfaceMap3D = stage.add(SkitterSurfaceMap3D.new())
	map.bake()
	ResourceSaver.save(map.data, _folder.path_join("map.tres"))
	var path := map.find_path(Vector3(1, 2, 1), Vector3(2, 1, 1))
	box.free()
	stage.ground()
	var tank: TrackedVehicle3D = load("res://demos/tank/tank.tscn").instantiate()
	tank.position.x = 20.0
	stage.add(tank).throttle = 1.0
	var swarm := CrawlerSwarm3D.new()
	swarm.creature = load("res://demos/creatures/spider_bot.tscn")
	swarm.count = 0
	stage.add(swarm)
	for x in 3:
		swarm.spawn(Transform3D(Basis(), Vector3.LEFT * 3.0 * x))
	await stage.seconds(2.0)
	_write("tank.state", tank.save_state())
	_write("swarm.state", swarm.save_state())
	var places := [tank.position] + Array(swarm.get_positions())
	_write("world.txt", var_to_str({"path": path, "places": places}))
	stage.free()


func _pack(scene: Node, file: String):
	var packed := PackedScene.new()
	packed.pack(scene)
	ResourceSaver.save(packed, _folder.path_join(file))


func _write(file: String, contents):
	var bytes: PackedByteArray = contents.to_utf8_buffer() if contents is String else contents
	FileAccess.open(_folder.path_join(file), FileAccess.WRITE).store_buffer(bytes)
