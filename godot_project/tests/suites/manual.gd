extends "../support/humanoid_suite.gd"

const HORSE := preload("res://demos/models/horse.glb")
const Manual := preload("../support/manual.gd")
## How many scripts each page has. Those that are not run here are run by their feature's suites.
const SCRIPTS := {
	"setup": 2,
	"animals": 1,
	"animal-life": 1,
	"aiming": 1,
	"shooter": 2,
	"whole-body": 1,
	"planning": 3,
	"vehicles": 2,
	"swarm": 2,
	"paths": 1
}


func test_no_script_is_left_untested_and_no_link_is_broken():
	for file in Array(DirAccess.get_files_at(Manual.folder())) + ["../README.md"]:
		var page: String = file.trim_suffix(".md")
		same(Manual.blocks(page).size(), SCRIPTS.get(page, 0), "the scripts in " + file)
		for link in RegEx.create_from_string("\\]\\((?!https?:)([^)#]+)").search_all(
			Manual.page(page)
		):
			var path := Manual.folder().path_join(file).get_base_dir().path_join(link.get_string(1))
			check(FileAccess.file_exists(path), "%s links to %s" % [file, link.get_string(1)])


func test_steering_a_rigged_model():
	ground()
	var creature := SkitterRigger.rig_walker(load("res://demos/models/hexapod.glb").instantiate())
	creature.set_script(Manual.scripts("setup")[0])
	add(creature)
	Input.action_press("ui_up")
	await seconds(1.0)
	Input.action_release("ui_up")
	below(creature.position.z, -0.7, "its walk")


func test_steering_a_horse():
	ground()
	var horse := SkitterRigger.rig_walker(HORSE.instantiate())
	horse.set_script(Manual.scripts("animals")[0])
	var gait: LegGaitController = add(horse).get_node("LegGaitController")
	var gaits := {}
	Input.action_press("ui_up")
	await seconds(5.0, func(): gaits[gait.get_gait()] = true)
	Input.action_release("ui_up")
	above(gaits.size(), 2.5, "how many gaits it takes")
	above(-horse.basis.z.dot(horse.position), 25.0, "its ride")


func test_riding_over_a_fence():
	ground()
	block(Vector3(-9, 0.7, -15), Vector3(9, 0.8, -14.9))
	var horse := SkitterRigger.rig_walker(HORSE.instantiate())
	horse.set_script(Manual.scripts("animal-life")[0])
	horse.transform = Transform3D()
	var bones := Bones.new(add(horse))
	var person: Node3D = add(load("res://demos/models/soldier.glb").instantiate())
	await seconds(3.0)
	below(bones.at("Head").y, 0.8, "its grazing head")
	horse.get_on(person)
	await seconds(6.0)
	horse.get_off(person)
	below(person.global_position.z, -18.0, "the ride")
	below(absf(person.global_position.y), 0.05, "the person's height over the ground")


func test_rigging_at_run_time():
	ground()
	var level: Node3D = Manual.scripts("setup")[1].new()
	level.model = load("res://demos/models/octopod.glb")
	add(level)
	await seconds(1.0)
	below(level.get_child(0).position.z, -0.7, "its walk")


func test_turning_and_firing():
	var character: Node3D = Manual.scripts("aiming")[0].new()
	var soldier_scene: Node3D = add(
		load("res://demos/aiming/soldier.tscn").instantiate(), character
	)
	character.aim = soldier_scene.find_child("WeaponAim")
	var crate = block(Vector3(5, 1, 2), Vector3(5.2, 1.2, 2.2))
	add(character)
	character.aim_at(crate.position)
	await seconds(2.0)
	same(character.fire().get("collider"), crate, "what it hit")


func test_pressing_a_button_and_taking_a_blow():
	ground()
	var who := figure("soldier")
	var character: Node3D = add(Manual.scripts("whole-body")[0].new())
	character.ik = SkitterRigger.rig_whole_body(who.model)
	character.reaction = who.skeleton.get_node("SkitterReaction")
	character.ragdoll = who.skeleton.get_node("SkitterRagdoll")
	who.target.position = Vector3(-0.2, 0.9, 0.7)
	character.press(who.target)
	await seconds(0.55)
	below(who.bones.at(who.hands[0]).distance_to(who.target.position), 0.001, "the hand's miss")
	await seconds(0.6)
	character.take_blow(Vector3(0, 1.3, 0), Vector3(0, 0, -300))
	await seconds(2.5)
	below(who.bones.at("mixamorig_Head").y, 0.5, "the head, when it is down")
	await seconds(2.5)
	above(who.bones.at("mixamorig_Head").y, 1.3, "and up again")
