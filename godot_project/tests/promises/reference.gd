@tool
extends RefCounted
## The class reference in Markdown, from the F1 help and by reflection.

const Api := preload("api.gd")
const HEADING := """# Class reference

The editor's F1 help, written out by `cargo xtask reference`. L is the length of a leg. Angles are
in radians, though the inspector shows degrees. Each property also has a `get_` and a `set_` method.

"""

## Whatever has no help, once `text` has been called.
var undocumented := []
var _help := {}


static func path() -> String:
	return ProjectSettings.globalize_path("res://").path_join("../docs/reference.md")


func text() -> String:
	for page in ClassDB.class_call_static("SkitterHelp", "pages"):
		_read(page)
	var links := Api.classes().map(func(type): return "[%s](#%s)" % [type, type.to_lower()])
	return HEADING + " · ".join(links) + "\n" + "".join(Api.classes().map(_describe))


func _read(page: String):
	var parser := XMLParser.new()
	parser.open_buffer(page.to_utf8_buffer())
	var type := ""
	var key := ""
	while parser.read() == OK:
		if parser.get_node_type() == XMLParser.NODE_TEXT and parser.get_node_data().strip_edges():
			_help[key] = (
				_help.get(key, "") + parser.get_node_data().strip_edges().xml_unescape() + " "
			)
		elif parser.get_node_type() != XMLParser.NODE_ELEMENT:
			continue
		elif parser.get_node_name() == "class":
			type = parser.get_named_attribute_value("name")
			key = type
		elif parser.get_node_name() in ["member", "method", "signal", "constant"]:
			key = type + "." + parser.get_named_attribute_value("name")


func _describe(type: String) -> String:
	var page := (
		"\n## %s\n\nExtends `%s`. %s\n" % [type, ClassDB.get_parent_class(type), _about(type)]
	)
	var row := func(cells: Array, member: String):
		return "| `%s` | %s |\n" % ["` | `".join(cells), _about(type + "." + member)]
	var rows := ["", "", "", ""]
	var accessors := []
	for it in Api.properties(type):
		accessors.append_array(["get_" + it.name, "set_" + it.name])
		if not RegEx.create_from_string("joint_[2-9]").search(it.name):
			var default := Api.literal(Api.default_of(type, it.name))
			default = RegEx.create_from_string("^(Packed|Array|Dictionary).*").sub(default, "empty")
			rows[0] += row.call([it.name, _type_and_unit(it), default], it.name)
	for it in ClassDB.class_get_method_list(type, true):
		if it.name not in accessors:
			var prefix := "static " if it.flags & METHOD_FLAG_STATIC else ""
			rows[1] += row.call([prefix + Api.signature(it), Api.type_name(it.return)], it.name)
	for it in ClassDB.class_get_signal_list(type, true):
		rows[2] += row.call([Api.signature(it)], it.name)
	for it in ClassDB.class_get_integer_constant_list(type, true):
		rows[3] += row.call([it, ClassDB.class_get_integer_constant(type, it)], it)
	var heads := ["Property | Type | Default", "Method | Returns", "Signal", "Constant | Value"]
	for table in 4:
		if rows[table]:
			var rule := "| --- ".repeat(heads[table].count("|") + 2)
			page += "\n| %s | About |\n%s|\n%s" % [heads[table], rule, rows[table]]
	return page


func _type_and_unit(property: Dictionary) -> String:
	var hint: String = property.hint_string
	var unit := hint.get_slice("suffix:", 1).get_slice(",", 0) if "suffix:" in hint else ""
	if "radians_as_degrees" in hint:
		unit = unit.replace("°", "rad") if unit else "rad"
	return Api.type_name(property) + (" (%s)" % unit if unit else "")


func _about(key: String) -> String:
	var about: String = _help.get(key, "")
	if not about:
		undocumented.append(key)
	for swap in [
		["(\\s*\\[br\\]\\s*)+|\\n", " "],
		["\\[(?:member|method|signal|constant|param) ([^\\]]+)\\]|\\[([A-Z]\\w+)\\]", "`$1$2`"],
		["\\[/?(code|codeblock)\\]", "`"],
		["\\|", "\\\\|"],
	]:
		about = RegEx.create_from_string(swap[0]).sub(about, swap[1], true)
	return about.strip_edges()
