extends SceneTree
## Writes the generated files in this folder. Run it with `cargo xtask models`.
##
## Each script named `*_model.gd` or `*_models.gd` has `save() -> Array[Error]`.


func _initialize() -> void:
	var errors: Array[Error] = []
	for file in DirAccess.get_files_at("res://demos/models"):
		if file.ends_with("_model.gd") or file.ends_with("_models.gd"):
			var generator: RefCounted = (load("res://demos/models/" + file) as GDScript).new()
			errors.append_array(generator.call("save"))
	quit(errors.size() - errors.count(OK))
