extends "../chaos/chaos_suite.gd"
# run with: godot_physics
# run with: godot_physics release


func test_hostile_values_in_every_property():
	await for_each_class(_set_each_property)


func test_hostile_values_in_every_argument():
	await for_each_class(_call_each_method)


func _set_each_property(type: String, _root: Node, object: Object):
	for property in Api.properties(type):
		var sane := _settings_of(type, object)
		for value in Hostile.values(property, strangers):
			var what := "%s.%s = %s" % [type, property.name, str(value).left(30).replace(":", "")]
			print(what)
			forget_messages()
			object.set(property.name, value)
			await endure(what, 3)
		for setting in sane:
			object.set(setting, sane[setting])


func _call_each_method(type: String, root: Node, object: Object):
	var sane := _settings_of(type, object)
	for method in methods_of(type):
		for index in maxi(method.args.size(), 1):
			for value in Hostile.values(method.args[index], strangers) if method.args else [null]:
				var arguments := hostile_arguments(method)
				if arguments:
					arguments[index] = value
				var what := (
					"%s.%s%s" % [type, method.name, str(arguments).left(70).replace(":", "")]
				)
				print(what)
				forget_messages()
				invoke(type, object, method.name, arguments)
				await endure(what)
	for setting in sane:
		object.set(setting, sane[setting])
	if root is SurfaceCrawler3D:
		root.scale = Vector3.ONE


func _settings_of(type: String, object: Object) -> Dictionary:
	var settings := {}
	var own := Api.properties(type).map(func(it): return it.name)
	for it in object.get_property_list() if object else []:
		if it.name in own or it.name.get_slice("/", 0) in ["legs", "effectors"]:
			settings[it.name] = object.get(it.name)
	return settings
