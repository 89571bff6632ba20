extends "../chaos/chaos_suite.gd"
# run with: godot_physics
# run with: godot_physics release

const SAMPLES := {
	TYPE_PACKED_STRING_ARRAY: ["Body"],
	TYPE_PACKED_FLOAT32_ARRAY: [0.5, 1],
	TYPE_PACKED_INT32_ARRAY: [1, 2],
	TYPE_PACKED_BYTE_ARRAY: [1, 2],
}


func test_every_array_property_and_argument_takes_a_plain_array():
	var counted := [0]
	await for_each_class(_pass_plain_arrays.bind(counted), false)
	above(counted[0], 15, "the arrays that were found")


func test_every_class_works_in_a_sub_thread_group_or_says_once_that_it_cannot():
	for types in SCENES.values():
		ground()
		var root := habitat(types[0])
		root.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
		# The engine's own rays do not work there either.
		root.find_children("*", "RayCast3D", true, false).map(func(ray): ray.enabled = false)
		_ears.take()
		add(root)
		await seconds(1.0)
		var heard := _ears.take()
		for message in heard:
			check("sub-thread process group" in message, "the message names the cause: " + message)
			same(heard.count(message), 1, "the times that it is said")
		if heard.is_empty():
			await prove_it_works(root, "in a sub-thread group")
		remove_child(root)
		root.process_thread_group = Node.PROCESS_THREAD_GROUP_INHERIT
		add(root)
		await prove_it_works(root, "back on the main thread")
		get_children().map(func(child): child.free())


func _pass_plain_arrays(type: String, _root: Node, object: Object, counted: Array):
	for property in Api.properties(type).filter(_is_array):
		var plain := _plain(property)
		object.set(property.name, plain)
		same(object.get(property.name).size(), plain.size(), type + "." + property.name)
		object.set(property.name, [])
		counted[0] += 1
	for method in ClassDB.class_get_method_list(type, true):
		if method.args.any(_is_array):
			var sane := func(it):
				return _plain(it) if _is_array(it) else type_convert(null, it.type)
			invoke(type, object, method.name, method.args.map(sane))
			counted[0] += 1


func _is_array(info: Dictionary) -> bool:
	return info.type >= TYPE_ARRAY


func _plain(info: Dictionary) -> Array:
	if info.type != TYPE_ARRAY:
		return SAMPLES[info.type].duplicate()
	var element: String = info.hint_string.get_slice(":", info.hint_string.count(":"))
	return [ClassDB.instantiate(element)] if ClassDB.class_exists(element) else [^"Wheel", "Wheel"]
