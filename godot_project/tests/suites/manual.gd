extends "../support/humanoid_suite.gd"

const Manual := preload("../support/manual.gd")
## How many scripts each page has. Those that are not run here are run by their feature's suites.
const SCRIPTS := {"setup": 2, "aiming": 1, "planning": 3, "vehicles": 2, "swarm": 2}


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
	soldier_scene.aim_target.top_level = true
	soldier_scene.aim_target.global_position = crate.position
	await seconds(2.0)
	same(character.fire().get("collider"), crate, "what it hit")


## A stand-in for a download: the same bones, with other proportions.
func test_swapping_the_soldier_for_another_mixamo_character():
	var other := soldier()
	var skeleton: Skeleton3D = other.get_node("Skeleton3D")
	for bone in skeleton.get_bone_count():
		var rest := skeleton.get_bone_rest(bone)
		rest.origin *= 0.95 if "Arm" in skeleton.get_bone_name(bone) else 0.85
		skeleton.set_bone_rest(bone, rest)
	skeleton.reset_bone_poses()
	var packed := PackedScene.new()
	other.get_children().map(func(child): child.owner = other)
	packed.pack(other)
	other.free()
	var folder := DirAccess.create_temp("skitter")
	var model := folder.get_current_dir().path_join("download.tscn")
	ResourceSaver.save(packed, model)
	var text := FileAccess.get_file_as_string("res://demos/aiming/soldier.tscn")
	var scene := folder.get_current_dir().path_join("soldier.tscn")
	FileAccess.open(scene, FileAccess.WRITE).store_string(
		text.replace("res://demos/models/soldier.glb", model)
	)

	ground()
	var swapped: Node3D = add(load(scene).instantiate())
	var who := Figure.new()
	who.bones = Bones.new(swapped)
	who.hands = RIGS.soldier.slice(1, 3)
	who.rifle = swapped.rifle
	who.target = swapped.aim_target
	who.target.position = Vector3(3, 2, -5)
	await seconds(1.0)
	below(who.miss(), 0.1, "the miss")
	check_grip(who)
	below(absf(who.bones.at("mixamorig_LeftFoot").y - 0.085), 0.01, "the ankle's height")
