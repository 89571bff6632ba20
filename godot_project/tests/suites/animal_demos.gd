extends "../support/creature_suite.gd"


func test_each_animal_of_the_meadow_keeps_to_the_track_and_the_fast_ones_jump_the_fence():
	var demo = add(load("res://demos/meadow/meadow.tscn").instantiate())
	var rider = demo.get_node("Rider")
	var next := InputEventAction.new()
	next.action = "next"
	next.pressed = true
	rider.pace.value = 0.9
	for model in ["Horse", "Dinosaur", "Snake", "Centipede"]:
		var animal: SurfaceCrawler3D = rider.animal
		var bones := Bones.new(animal)
		same(animal.name, model + "Walker", "the animal")
		var watch := func():
			below(absf(animal.position.length() - 28.5), 3.0, "its distance from the track")
			for joint in bones.all().filter(func(it): return absf(it.z) < 0.1 and it.x > 27.8):
				above(joint.y, 0.9, "a joint of the %s over the fence" % model)
		await seconds(6.0, watch)
		if model in ["Horse", "Dinosaur"]:
			below(animal.position.z, -5.0, "the %s's place past the fence" % model)
			check(rider.footfalls.rows.all(func(row): return row.size() > 4), "its footfalls show")
		rider._unhandled_input(next)
		await frames(2)


func test_a_dropped_model_is_rigged_or_the_reason_shown():
	var demo = add(load("res://demos/your_model/your_model.tscn").instantiate())
	var loader = demo.get_node("Loader")
	var drop := func(path): get_window().files_dropped.emit([ProjectSettings.globalize_path(path)])
	drop.call("res://demos/models/horse.glb")
	check("on 4 legs" in loader.report.text and "sound" in loader.report.text, loader.report.text)
	var refused := {"res://project.godot": "is not a .glb", "res://gone.GLB": "cannot read"}
	var box := Node3D.new()
	add(MeshInstance3D.new(), box).mesh = BoxMesh.new()
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_scene(box, state)
	document.write_to_filesystem(state, "user://box.glb")
	box.free()
	refused["user://box.glb"] = "cannot be rigged"
	for path in refused:
		drop.call(path)
		check(refused[path] in loader.report.text, loader.report.text)
	Input.action_press("move_forward")
	await seconds(5.0)
	Input.action_release("move_forward")
	above(loader.creature.position.y, 1.3, "the horse's climb")
	drop.call("res://demos/models/tank.glb")
	check("A tank with 18 wheels" in loader.report.text, loader.report.text)
	Input.action_press("move_forward")
	await seconds(3.0)
	Input.action_release("move_forward")
	above(loader.creature.position.y, 1.0, "the tank's climb")
