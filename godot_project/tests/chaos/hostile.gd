extends RefCounted
## Values that a property or an argument should never be given.


## `nodes` are in the tree, and are of the wrong kinds.
static func values(info: Dictionary, nodes: Array) -> Array:
	var floats := [NAN, INF, -INF, -1.0, 0.0, 1e30, 1e-30, 1e5]
	var vectors := floats.map(func(value): return Vector3(value, value, -value))
	var paths := (
		[^"", ^"Nowhere", ^".", ^"..", ^"/root"] + nodes.map(func(node): return node.get_path())
	)
	var words := [
		"", "Nonsense", "*", "é\n/:".repeat(300), "Body", "mixamorig_Hips", "mixamorig_Head"
	]
	var lists := [[], [""], words, ["*", "*"]]
	var bytes := [[], [0], "SKTR".to_ascii_buffer(), "SKHT".to_ascii_buffer(), range(70000)]
	var transforms := vectors.map(func(at): return Transform3D(Basis(), at))
	transforms.append_array(vectors.map(func(size): return Transform3D(Basis.from_scale(size))))
	match info.type:
		TYPE_OBJECT:
			return _objects(info.class_name if info.class_name else info.hint_string, nodes)
		TYPE_ARRAY:
			return _arrays(info, paths)
	return {
		TYPE_NIL: [null, NAN, "Nonsense", Vector3.ONE, -1, nodes[0]],
		TYPE_BOOL: [false, true],
		TYPE_INT: [-1, 0, 1, 2, 99, 1 << 31, -(1 << 62)],
		TYPE_FLOAT: floats,
		TYPE_STRING: words,
		TYPE_STRING_NAME: words,
		TYPE_NODE_PATH: paths,
		TYPE_VECTOR2: floats.map(func(value): return Vector2(value, -value)),
		TYPE_VECTOR3: vectors,
		TYPE_COLOR: floats.map(func(value): return Color(value, value, value, value)),
		TYPE_TRANSFORM3D: transforms,
		TYPE_AABB:
		vectors.map(func(size): return AABB(-size, size)) + [AABB(Vector3.ZERO, Vector3.ONE)],
		TYPE_CALLABLE: [Callable(), nodes[0].get_name, Callable(nodes[0], "nonsense")],
		TYPE_DICTIONARY: [{}, {"": null}, {"fact": nodes[0]}],
		TYPE_PACKED_BYTE_ARRAY: bytes.map(func(list): return PackedByteArray(list)),
		TYPE_PACKED_STRING_ARRAY: lists.map(func(list): return PackedStringArray(list)),
		TYPE_PACKED_INT32_ARRAY:
		[PackedInt32Array([-1, 0, 0, 1 << 30]), PackedInt32Array(range(999))],
		TYPE_PACKED_FLOAT32_ARRAY:
		floats.map(func(value): return PackedFloat32Array([value, value])),
	}[info.type]


## An empty one of the right class, or nodes of any.
static func _objects(type: String, nodes: Array) -> Array:
	if type == "Object" or ClassDB.is_parent_class(type, "Node"):
		return [null] + nodes.filter(func(node): return node.is_class(type))
	return [null, ClassDB.instantiate("ArrayMesh" if type == "Mesh" else type)]


static func _arrays(info: Dictionary, paths: Array) -> Array:
	var element: String = info.hint_string.get_slice(":", info.hint_string.count(":"))
	if ClassDB.is_parent_class(element, "Resource") if ClassDB.class_exists(element) else false:
		var blank = ClassDB.instantiate(element)
		var typed := func(list): return Array(list, TYPE_OBJECT, element, null)
		return [[], [null], [blank, blank, null]].map(typed) + [[blank, 1, "a"]]
	if info.hint_string:
		return [[], paths, [paths[3], paths[3]]].map(
			func(list): return Array(list, TYPE_NODE_PATH, "", null)
		)
	return [[], [null], [NAN, [], {}]]
