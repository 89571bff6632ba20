extends "../chaos/chaos_suite.gd"
# run with: godot_physics
# run with: jolt physics_thread
# run with: godot_physics release

const USER_SCRIPT := """extends %s
var calls := 0
func _ready() -> void:
	calls += 1
func _process(_delta: float) -> void:
	calls += 1
func _physics_process(_delta: float) -> void:
	calls += 1
"""


func test_nodes_that_are_moved_copied_paused_and_put_back():
	await for_each_class(_shuffle)


func test_a_users_script_replaces_nothing():
	await for_each_class(_attach_script)


func test_handlers_that_call_back_in():
	await for_each_class(_call_back, false)


func test_bones_that_change_while_it_runs():
	await for_each_class(_change_bones)


func test_skeletons_that_are_emptied_renamed_and_rebuilt():
	await for_each_class(_rebuild_skeleton)


func test_anything_may_be_freed_in_any_order():
	for _round in 3:
		await for_each_class(_free_at_random, false)


func test_a_seeded_storm_of_everything_at_once():
	await for_each_class(_storm, false)


func test_scenes_loaded_and_instantiated_on_a_thread():
	ground()
	for types in SCENES.values():
		var thread := Thread.new()
		thread.start(habitat.bind(types[0]))
		while thread.is_alive():
			await frames()
		var root: Node3D = add(thread.wait_to_finish())
		await prove_it_works(root, "from a thread")
		root.free()
	for file in ["gunner/gunner", "tank/tank_demo", "swarm/swarm", "insects/insects"]:
		var path := "res://demos/%s.tscn" % file
		ResourceLoader.load_threaded_request(path)
		# Godot itself can leak an object if a load is collected before it has finished.
		while (
			ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS
		):
			await frames()
		await frames(2)
		var thread := Thread.new()
		var scene: PackedScene = ResourceLoader.load_threaded_get(path)
		thread.start(scene.instantiate)
		var demo: Node = add(thread.wait_to_finish())
		await endure(file)
		demo.free()


func _shuffle(type: String, root: Node, object: Object):
	for node: Node in [root, object] if object is Node else [root]:
		var place := [node.get_parent(), node.get_index()]
		node.process_mode = Node.PROCESS_MODE_DISABLED
		await endure(type + " paused")
		node.process_mode = Node.PROCESS_MODE_INHERIT
		for parent in [strangers[0], strangers[2], null, place[0]]:
			forget_messages()
			node.owner = null
			if node.get_parent():
				node.get_parent().remove_child(node)
			if parent:
				parent.add_child(node)
			await endure(type + " moved", 3)
		place[0].move_child(node, place[1])
		var copy := node.duplicate()
		place[0].add_child(copy)
		await endure(type + " copied", 3)
		copy.free()
	get_tree().paused = true
	await endure(type + " with the tree paused")
	get_tree().paused = false


func _attach_script(type: String, _root: Node, object: Object):
	if object is Node:
		var script := GDScript.new()
		script.source_code = USER_SCRIPT % type
		script.reload()
		object.set_script(script)
		var place := [object.get_parent(), object.get_index()]
		place[0].remove_child(object)
		object.request_ready()
		place[0].add_child(object)
		place[0].move_child(object, place[1])
		await endure(type + " with a script")
		above(object.calls, 2, "the script's own calls")


func _call_back(type: String, root: Node, object: Object):
	await seconds(0.3)
	var depth := [0, 0]
	var handler := func(..._arguments):
		depth[0] += 1
		depth[1] += 1
		for method in methods_of(type) if depth[0] < 3 and depth[1] < 9 else []:
			var sane: Array = method.args.map(
				func(it): return 0.01 if it.type == TYPE_FLOAT else type_convert(null, it.type)
			)
			object.callv(method.name, sane)
		if depth[1] == 9:
			root.queue_free()
		depth[0] -= 1
	var signals := ClassDB.class_get_signal_list(type, true)
	for it in signals:
		object.connect(it.name, handler)
	if signals:
		# A drop and a target to one side give each class something to announce.
		var target: Node3D = (
			root.get_node("AimTarget") if root.has_node("AimTarget") else strangers[1]
		)
		target.position = Vector3(9, 1, 1)
		root.position.y += 2.0
		if object is TurretAim3D:
			object.target = target.get_path()
		elif object is SkitterSurfaceMap3D:
			object.bake()
		elif object is CrawlerSwarm3D:
			object.spawn(Transform3D(Basis(), Vector3.UP * 3.0))
		elif object is CrawlerWander:
			var map := SkitterSurfaceMap3D.new()
			map.bounds = AABB(-Vector3.ONE * 4.0, Vector3.ONE * 8.0)
			add(map).bake()
			target.position = Vector3(1, 0, 1)
			object.surface_map = map.get_path()
			object.target = target.get_path()
			object.mode = CrawlerWander.MODE_SEEK
		elif object is TrackAnimator3D:
			object.mark_spacing = 0.1
			root.throttle = 1.0
		elif object is SkitterShooter:
			object.aim_at(target.position)
			await seconds(0.6)
			await get_tree().physics_frame
			object.fire()
		elif object is HTNAgent:
			object.abort_plan()
		elif object is SkitterFullBodyIK:
			object.reach(0)
		elif object is SkitterWeaponHolder:
			object.holster()
		elif object is SkitterReaction:
			object.hit(Vector3.UP, Vector3(2000, 0, 0))
		elif object is SkitterRagdoll:
			object.go_limp()
			get_tree().create_timer(0.5).timeout.connect(object.recover)
		await seconds(3.0)
		above(depth[1], 0, "the signals of " + type)


func _change_bones(type: String, root: Node, _object: Object):
	for skeleton: Skeleton3D in root.find_children("*", "Skeleton3D", true, false):
		for _round in 6:
			var bone := random.randi_range(1, mini(skeleton.get_bone_count() - 1, 12))
			var was := [
				skeleton.get_bone_name(bone),
				skeleton.get_bone_rest(bone),
				skeleton.get_bone_parent(bone)
			]
			forget_messages()
			skeleton.set_bone_rest(bone, Transform3D())
			skeleton.set_bone_parent(bone, -1)
			await endure(type + " with a bone cut loose")
			skeleton.set_bone_rest(bone, was[1])
			skeleton.set_bone_parent(bone, was[2])
			await endure(type + " with the bone back")
			skeleton.reset_bone_poses()


func _rebuild_skeleton(type: String, root: Node, _object: Object):
	for skeleton: Skeleton3D in root.find_children("*", "Skeleton3D", true, false):
		var describe := func(bone):
			return [
				skeleton.get_bone_name(bone),
				skeleton.get_bone_parent(bone),
				skeleton.get_bone_rest(bone)
			]
		var whole := range(skeleton.get_bone_count()).map(describe)
		var renamed := whole.map(func(it): return ["Other" + it[0], it[1], it[2]])
		var flat := whole.map(func(it): return [it[0], -1, it[2]])
		var longer := whole + [["Extra", 0, Transform3D(Basis(), Vector3.ONE)]]
		# The engine's own nodes complain of bones that have gone.
		var users := skeleton.get_children().filter(func(it): return not it is SkeletonModifier3D)
		var players := root.find_children("*", "AnimationMixer", true, false)
		var were_active := players.map(func(player): return player.active)
		players.map(func(player): player.active = false)
		users.map(skeleton.remove_child)
		for bones in [[], whole.slice(0, 2), renamed, flat, longer, whole]:
			forget_messages()
			skeleton.clear_bones()
			for bone in bones:
				skeleton.set_bone_rest(skeleton.add_bone(bone[0]), bone[2])
			for bone in bones.size():
				skeleton.set_bone_parent(bone, bones[bone][1])
			skeleton.reset_bone_poses()
			await endure(type + " with another skeleton", 3)
		users.map(skeleton.add_child)
		for index in players.size():
			players[index].active = were_active[index]


func _free_at_random(type: String, root: Node, _object: Object):
	var doomed := root.find_children("*", "", true, false) + get_children()
	while doomed:
		var node = doomed.pop_at(random.randi() % doomed.size())
		if is_instance_valid(node):
			print(type, " frees ", node.name)
			node.free()
			await endure(type + " with a node freed", 1)


func _storm(type: String, root: Node, object: Object):
	var properties := Api.properties(type)
	var methods := methods_of(type)
	# Jolt complains of any body that is scaled a millionfold, which rounding makes uneven.
	var scales := [1e-2, 1.0, 1e2] if OS.has_feature("jolt") else [1e-3, 1.0, 1e3]
	for _step in 60:
		forget_messages()
		if properties and random.randf() < 0.7:
			var property: Dictionary = pick(properties)
			var value = pick(Hostile.values(property, strangers))
			print(type, ".", property.name, " = ", str(value).left(30))
			object.set(property.name, value)
		elif methods:
			var method: Dictionary = pick(methods)
			print(type, ".", method.name)
			invoke(type, object, method.name, hostile_arguments(method))
		if random.randf() < 0.1:
			root.transform = Transform3D(Basis.from_scale(Vector3.ONE * pick(scales)))
		await endure(type + " in a storm", 1)
		# A rider frees itself once it has dismounted.
		if type == "SkitterRider" and not is_instance_valid(object):
			return
