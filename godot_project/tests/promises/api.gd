@tool
extends RefCounted
## The public Godot API, found by reflection, as lines of text.

## For each class with a list of entries: the property that counts them, and how their names start.
const LISTS := {
	"SpiderLegIK3D": {"count": "leg_count", "prefix": "legs/"},
	"SkitterFullBodyIK": {"count": "effector_count", "prefix": "effectors/"},
}

static var _classes := []


## Every class of the addon that is not marked `internal`.
static func classes() -> Array:
	if _classes.is_empty():
		var is_ours := func(type): return ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
		_classes = Array(ClassDB.get_class_list()).filter(is_ours).filter(_is_public)
	return _classes


## ClassDB does not tell which classes are internal, but a script cannot name one that is.
static func _is_public(type: String) -> bool:
	var script := GDScript.new()
	script.source_code = "var instance: " + type
	Engine.print_error_messages = false
	var outcome := script.reload()
	Engine.print_error_messages = true
	return outcome == OK


## Those of a class's own properties that hold a value. A list's are given for its first entry.
static func properties(type: String) -> Array:
	var listed := ClassDB.class_get_property_list(type, true)
	if type in LISTS:
		var node: Node = ClassDB.instantiate(type)
		node.set(LISTS[type].count, 1)
		var is_entry := func(it): return it.name.begins_with(LISTS[type].prefix)
		listed.append_array(node.get_property_list().filter(is_entry))
		node.free()
	var headings := PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP | PROPERTY_USAGE_CATEGORY
	return listed.filter(func(property): return not property.usage & headings)


static func default_of(type: String, property: String):
	if type in LISTS and property.begins_with(LISTS[type].prefix):
		var node: Node = ClassDB.instantiate(type)
		var value = node.property_get_revert(property)
		node.free()
		return value
	return ClassDB.class_get_property_default_value(type, property)


static func type_name(info: Dictionary) -> String:
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	return (
		info.class_name if info.type == TYPE_OBJECT and info.class_name else type_string(info.type)
	)


static func literal(value) -> String:
	return String.num(value, 5) if value is float else var_to_str(value).replace("\n", "")


## `name(argument: Type = default, …)`
static func signature(method: Dictionary) -> String:
	var arguments := []
	for index in method.args.size():
		var default: int = index - method.args.size() + method.default_args.size()
		var text := "%s: %s" % [method.args[index].name, type_name(method.args[index])]
		arguments.append(
			text + (" = " + literal(method.default_args[default]) if default >= 0 else "")
		)
	return "%s(%s)" % [method.name, ", ".join(arguments)]


static func lines() -> Array:
	var found := []
	for type in classes():
		found.append("%s extends %s" % [type, ClassDB.get_parent_class(type)])
		for it in properties(type):
			found.append(
				(
					"%s.%s: %s = %s"
					% [type, it.name, type_name(it), literal(default_of(type, it.name))]
				)
			)
		for it in ClassDB.class_get_method_list(type, true):
			var prefix := "static " if it.flags & METHOD_FLAG_STATIC else ""
			found.append("%s.%s -> %s%s" % [type, signature(it), prefix, type_name(it.return)])
		for it in ClassDB.class_get_signal_list(type, true):
			found.append("%s.%s signal" % [type, signature(it)])
		for it in ClassDB.class_get_integer_constant_list(type, true):
			found.append("%s.%s = %d" % [type, it, ClassDB.class_get_integer_constant(type, it)])
	found.sort()
	return found


## Whether a line is a released one, or that with more arguments which may all be left out.
static func honours(line: String, released: String) -> bool:
	var halves := released.split(") -> ")
	if line == released or halves.size() != 2:
		return line == released
	var added := line.trim_prefix(halves[0]).trim_suffix(") -> " + halves[1])
	var is_same := added.length() == line.length() - released.length()
	return (
		is_same and RegEx.create_from_string("^((, )?\\w+: \\w+ = [^:]*)+$").search(added) != null
	)
