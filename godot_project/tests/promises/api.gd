@tool
extends RefCounted
## The public Godot API, found by reflection, as lines of text.

## Any other class whose name starts so is internal.
const NEW_CLASSES := ["SkitterRigger", "SkitterBody"]


static func classes() -> Array:
	var is_ours := func(type): return ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
	var is_public := func(type): return not type.begins_with("Skitter") or type in NEW_CLASSES
	return Array(ClassDB.get_class_list()).filter(is_ours).filter(is_public)


## Those of a class's own properties that hold a value. A leg's are listed for the first one.
static func properties(type: String) -> Array:
	var listed := ClassDB.class_get_property_list(type, true)
	if type == "SpiderLegIK3D":
		var legs := SpiderLegIK3D.new()
		legs.leg_count = 1
		listed.append_array(legs.get_property_list().filter(func(it): return "legs/" in it.name))
		legs.free()
	var headings := PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP | PROPERTY_USAGE_CATEGORY
	return listed.filter(func(property): return not property.usage & headings)


static func default_of(type: String, property: String):
	if property.begins_with("legs/"):
		var legs := SpiderLegIK3D.new()
		var value = legs.property_get_revert(property)
		legs.free()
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
