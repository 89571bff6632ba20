extends "../support/creature_suite.gd"

const MEADOW := preload("res://demos/meadow/meadow.tscn")


func test_each_animal_of_the_meadow_keeps_to_the_track_and_the_horse_jumps_the_fences():
	var demo = add(MEADOW.instantiate())
	var rider = demo.get_node("Rider")
	rider.pace.value = 0.9
	for model in ["Horse", "Dinosaur", "Snake", "Centipede"]:
		var animal: SurfaceCrawler3D = rider.animal
		var bones := Bones.new(animal)
		var landings := []
		animal.landed.connect(func(..._arguments): landings.append(animal.position))
		same(animal.name, model + "Walker", "the animal")
		var watch := func():
			var lane := 30.0 if model == "Horse" else 26.6
			below(absf(animal.position.length() - lane), 2.0, "its distance from its lane")
			for joint in bones.all().filter(func(it): return absf(it.z) < 0.1 and it.x > 27.8):
				above(joint.y, 0.9, "a joint of the %s over the fence" % model)
		await seconds(18.0 if model == "Horse" else 7.0, watch)
		if model in ["Horse", "Dinosaur"]:
			same(landings.size(), 3 if model == "Horse" else 0, "the %s's jumps" % model)
			check(part(animal, "SkitterRider").get_parent() != null, "it is ridden")
			check(rider.footfalls.rows.all(func(row): return row.size() > 4), "its footfalls show")
		rider._unhandled_input(_pressed("next"))
		await frames(2)


func test_the_meadows_horse_is_steered_and_rests():
	var rider = add(MEADOW.instantiate()).get_node("Rider")
	rider.pace.value = 0.2
	Input.action_press("turn_left")
	await seconds(1.5)
	Input.action_release("turn_left")
	await seconds(3.0)
	below(rider.animal.position.length(), 25.0, "its place inside the track")
	var reached := []
	rider.animal.posture_reached.connect(reached.append)
	rider._unhandled_input(_pressed("strafe_right"))
	await seconds(4.0)
	rider.pace.value = 0.2
	await seconds(3.0)
	same(reached, [&"rear", &"stand"], "its postures")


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


func _pressed(action: String) -> InputEventAction:
	var event := InputEventAction.new()
	event.action = action
	event.pressed = true
	return event
