@tool
extends "../support/editor_suite.gd"
# run with: editor

const Guns := preload("../support/guns.gd")
const HEXAPOD := "res://demos/models/hexapod.glb"
const SOLDIER := "res://demos/models/soldier.glb"


func test_rigging_is_one_undo_step_and_survives_reopening_and_reimporting():
	var model := await open_with(HEXAPOD)
	model.position = Vector3(1, 0, 2)
	await _one_step(model, "RigWalker", "SpiderLegIK3D")
	check(scene().get_child(0) is SurfaceCrawler3D, "the crawler has taken its place")
	await select(scene().get_child(0))
	check(control("Found").text.begins_with("6 legs"), "what was found is shown")
	EditorInterface.get_resource_filesystem().reimport_files([HEXAPOD])
	await frames(10)
	await reopen()
	var creature: Node3D = scene().get_child(0)
	same(creature.position, Vector3(1, 0, 2), "its place")
	var home: Node3D = creature.get_node("LegGaitController/FrontLeft")
	var bones := Bones.new(creature)
	home.position.y += 0.05
	await frames(3)
	below(bones.feet().map(home.global_position.distance_to).min(), 0.001, "the nearest foot")
	for node in [creature] + creature.find_children("*", "Node3D"):
		same(await warnings_of(node) if node.owner == scene() else "", "", "the warnings")


func test_moving_a_character_while_a_clip_previews_keeps_its_bodies_offsets():
	var model := await open_with(SOLDIER)
	var player: AnimationPlayer = add(AnimationPlayer.new(), model)
	player.add_animation_library("", load("res://demos/models/soldier_clips.res"))
	SkitterRigger.rig_whole_body(model)
	await frames(5)
	var bodies := model.find_children("*", "PhysicalBone3D", true, false)
	var offsets := bodies.map(func(body): return body.body_offset)
	player.play("run")
	player.seek(0.2, true)
	player.pause()
	await frames(5)
	model.position.x += 1.0
	await frames(5)
	above(bodies.size(), 10, "the bodies")
	for index in bodies.size():
		var change: Transform3D = offsets[index].affine_inverse() * bodies[index].body_offset
		below(change.origin.length(), 0.001, "a body's shift")
		below(change.basis.get_rotation_quaternion().get_angle(), 0.01, "a body's rotation")


func test_rigging_a_vehicle():
	expect_error("no tread could be told from the hull")
	await _one_step(await open_with("res://demos/models/tank.glb"), "RigVehicle", "TurretAim3D")
	await reopen()
	check(scene().get_child(0) is TrackedVehicle3D, "the vehicle has taken its place")
	for node in scene().find_children("*", "Node3D"):
		same(await warnings_of(node) if node.owner == scene() else "", "", "the warnings")


func test_baking_a_surface_map_is_one_undo_step():
	await open_with(HEXAPOD)
	for node in [CSGBox3D.new(), SkitterSurfaceMap3D.new()]:
		add(node, scene()).owner = scene()
	scene().get_child(1).use_collision = true
	var map: SkitterSurfaceMap3D = scene().get_child(2)
	await select(map)
	await press("Bake")
	while map.is_baking():
		await frames()
	await frames(5)
	await undo()
	same(map.data, null, "the data once it is undone")
	await redo()
	await reopen()
	check(scene().get_child(2).query_path(Vector3.UP, Vector3.DOWN).reachable, "it is saved")


func test_rigging_with_options():
	await select(await open_with("res://demos/models/horse.glb"))
	control("Legs").value = 40
	await press("RigWalker")
	check("the option `legs`" in control("Message").text, "a wrong number is refused")
	control("Legs").value = 4
	control("Carrier").select(1)
	control("LegBones").about_to_popup.emit()
	above(control("LegBones").item_count, 3, "the limbs on offer")
	await press("RigWalker")
	check(scene().get_child(0) is CharacterBody3D, "a character body carries it")
	await reopen()
	same(scene().find_children("*", "CollisionShape3D").size(), 2, "its colliders")
	var body: SkitterBody = scene().find_child("SkitterBody")
	var lists := body.get_property_list().filter(func(it): return it.name.ends_with("_bones"))
	check(lists.all(func(it): return "Pelvis" in it.hint_string), "bone lists have pickers")
	same(await warnings_of(body), "", "the body's warnings")


func test_adding_a_wander():
	await select(await open_with(HEXAPOD))
	await press("RigWalker")
	await _one_step(scene().get_child(0), "AddWander", "CrawlerWander")


func test_rigging_a_character():
	await _one_step(await open_with(SOLDIER), "RigCharacter", "SkitterStride")


func test_rigging_a_shooter():
	var model := await open_with(SOLDIER)
	await select(model)
	var before := await saved()
	control("Weapon").edited_resource = load("res://demos/aiming/rifle.tscn")
	control("ClipsDialog").files_selected.emit(["res://demos/models/soldier_clips.res"])
	await press("RigShooter")
	check(scene().get_child(0) is SkitterShooter, "a body carries it")
	await undo()
	await saves_as(before, "undoing it")
	await redo()
	await reopen()
	var hero: SkitterShooter = scene().get_child(0)
	same(await warnings_of(hero), "", "its warnings")
	check(hero.get_node("AnimationTree").has_animation("shooter/walk"), "it has the clips")
	var bones := Bones.new(hero)
	await seconds(0.5)
	var rifle: Node3D = hero.find_child("Rifle")
	below(
		bones.at("mixamorig_RightHand").distance_to(rifle.global_position), 0.2, "the gun's place"
	)
	above(bones.at("mixamorig_LeftHand").z, 0.2, "the off hand, in front")
	above(bones.at("mixamorig_LeftFoot").z, 0.1, "the left foot, as the idle has it")


func test_rigging_a_whole_body():
	await _one_step(await open_with(SOLDIER), "RigWholeBody", "SkitterRagdoll")
	above(scene().find_children("*", "PhysicalBone3D").size(), 12, "the bodies that were saved")


func test_adding_weapon_aim():
	await _one_step(await open_with(SOLDIER), "AddWeaponAim", "WeaponAim")
	var aim: WeaponAim = scene().find_child("WeaponAim")
	var target: Node3D = aim.get_node(aim.aim_target)
	var gun := Guns.make("rifle", Transform3D(Basis(Vector3.UP, PI / 2.0) * 100.0))
	scene().find_child("SkitterWeaponHolder").add_child(gun)
	for node in [gun] + gun.get_children():
		node.owner = scene()
	target.position = Vector3(1, 2, 4)
	await frames(5)
	await reopen()
	var bones := Bones.new(scene())
	await frames(5)
	gun = scene().find_child("Rifle")
	var muzzle := Guns.muzzle(gun)
	below(degrees(-muzzle.basis.z, Vector3(1, 2, 4) - muzzle.origin), 0.1, "the miss")
	above(muzzle.basis.y.y, 0.95, "how upright it is")
	for hold in [["Right", "Handle"], ["Left", "Handguard"]]:
		var finger := bones.at("mixamorig_%sHandMiddle2" % hold[0])
		below(Guns.distance(gun, finger, hold[1]), 0.025, "the gap at the " + hold[1])
	check("GripPoint" in await saved(), "the markers are saved")


func test_adding_foot_grounding_puts_it_first():
	var model := await open_with(SOLDIER)
	await select(model)
	await press("AddWeaponAim")
	await _one_step(model, "AddFootGrounding", "FootGrounder")
	var grounder: FootGrounder = scene().find_child("FootGrounder")
	same(grounder.get_feet().size(), 2, "the feet")
	below(grounder.get_index(), scene().find_child("WeaponAim").get_index(), "its place")


func test_a_refusal_is_shown_and_changes_nothing():
	var model := await open_with(HEXAPOD)
	var before := await saved()
	await select(model)
	await press("AddWeaponAim")
	check("no bones named as a left and a right hand" in control("Message").text, "the reason")
	await saves_as(before, "the scene")
	check(not history().has_undo(), "there is nothing to undo")


func test_what_was_found_can_be_corrected():
	await select(await open_with(HEXAPOD))
	await press("RigWalker")
	var rigged := await saved()
	var legs: SpiderLegIK3D = scene().find_child("SpiderLegIK3D")
	var hip: String = legs.get("legs/1/root_bone")
	var home: Vector3 = legs.get_node(legs.get("legs/1/target")).position
	await press("RemoveLeg1")
	same(
		[legs.leg_count, scene().find_child("LegGaitController").get_child_count()], [5, 5], "legs"
	)
	await press("TurnLeft")
	var menu: MenuButton = control("AddLeg")
	menu.about_to_popup.emit()
	var limbs := range(menu.item_count).map(menu.get_popup().get_item_text)
	menu.get_popup().index_pressed.emit(limbs.find(hip))
	await frames(5)
	same(legs.get("legs/5/root_bone"), hip, "the leg that was added")
	var added: Node3D = legs.get_node(legs.get("legs/5/target"))
	below(added.position.distance_to(home.rotated(Vector3.UP, PI / 2.0)), 0.02, "its home, turned")
	for _step in 3:
		await undo()
	await saves_as(rigged, "the scene, with the corrections undone")


func test_a_clicked_bone_is_told_what_it_is_as_one_undo_step():
	await select(await open_with(HEXAPOD))
	await press("RigWalker")
	var rigged := await saved()
	var creature: Node3D = scene().get_child(0)
	var legs: SpiderLegIK3D = scene().find_child("SpiderLegIK3D")
	var menu: PopupMenu = get_tree().root.find_child("SkitterPartMenu", true, false)
	await select(creature)
	await _click_leg(creature)
	if not check(menu.visible, "a click on a leg opens the menu"):
		return
	var bone := menu.get_item_text(0)
	same(SkitterRig.of(creature).get_part(bone), "leg", "the clicked bone's part")
	var choices := range(menu.item_count).map(menu.get_item_text)
	menu.id_pressed.emit(menu.get_item_id(choices.find("Other")))
	menu.hide()
	await frames(5)
	same([legs.leg_count, SkitterRig.of(creature).get_part(bone)], [4, "other"], "what it has now")
	var corrected := await saved()
	await undo()
	await saves_as(rigged, "the scene, undone")
	await redo()
	await saves_as(corrected, "the scene, redone")
	await reopen()
	same(SkitterRig.of(scene().get_child(0)).get_part(bone), "other", "the part after reopening")


func test_a_build_is_chosen_as_one_undo_step():
	await select(await open_with("res://demos/models/horse.glb"))
	await press("RigWalker")
	var rigged := await saved()
	var builds: OptionButton = control("Build")
	builds.item_selected.emit(range(builds.item_count).map(builds.get_item_text).find("Swimming"))
	await frames(5)
	same(SkitterRig.of(scene().get_child(0)).get_build(), "swimming", "its build")
	same(scene().find_child("SpiderLegIK3D"), null, "its legs")
	await undo()
	await saves_as(rigged, "the scene, undone")


func test_previews_step_and_are_never_saved():
	await select(await open_with(HEXAPOD))
	await press("RigWalker")
	var creature: Node3D = scene().get_child(0)
	var bones := Bones.new(creature)
	var attachment := BoneAttachment3D.new()
	attachment.bone_name = bones.skeleton.get_bone_name(3)
	add(attachment, bones.skeleton).owner = scene()
	await frames(3)
	var before := await saved()
	var heights := []
	var note := func(): heights.append(bones.feet()[0].y)
	control("WalkontheSpot").button_pressed = true
	await seconds(1.5, note)
	check(heights.max() > 0.03 and absf(heights.min()) < 0.001, "it walks on the spot")
	await saves_as(before, "the scene, saved in mid-stride")
	control("WalkontheSpot").button_pressed = false

	await frames(2)
	var held := 0
	heights.clear()
	for _frame in 120:
		var foot: Vector3 = bones.feet()[0]
		creature.position.z -= 0.01
		await frames()
		note.call()
		held += int(bones.feet()[0].distance_to(foot) < 0.0001)
	check(held > 30 and heights.max() > 0.03, "dragged, it plants its feet and steps: %d" % held)
	creature.position.z = 0.0
	await saves_as(before, "the scene, saved after a drag")


func test_baking_saves_a_clip():
	await select(await open_with(HEXAPOD))
	await press("RigWalker")
	var before := await saved()
	control("BakeDialog").file_selected.emit(FOLDER.path_join("walk.tres"))
	await frames(5)
	var clip: Animation = load(FOLDER.path_join("walk.tres"))
	above(clip.get_track_count(), 18, "the tracks")
	await saves_as(before, "the scene")


func test_an_fbx_is_rigged_too():
	DirAccess.make_dir_recursive_absolute(FOLDER)
	var file := FOLDER.path_join("crab.fbx")
	FileAccess.open(file, FileAccess.WRITE).store_string(preload("../support/fbx_crab.gd").text())
	EditorInterface.get_resource_filesystem().scan()
	await seconds(
		60.0,
		func():
			return (
				ResourceLoader.exists(file)
				and not EditorInterface.get_resource_filesystem().is_scanning()
			)
	)
	await _one_step(await open_with(file), "RigWalker", "SpiderLegIK3D")
	same(scene().find_child("SpiderLegIK3D").leg_count, 4, "the legs")


## Clicks the middle of the first segment of a leg, in the viewport.
func _click_leg(creature: Node3D):
	EditorInterface.set_main_screen_editor("3D")
	await frames(5)
	var viewport := EditorInterface.get_editor_viewport_3d()
	var surface: Control = viewport.get_parent().get_parent().get_child(1)
	var bones := Bones.new(creature)
	var hip := bones.skeleton.find_bone(scene().find_child("SpiderLegIK3D").get("legs/0/root_bone"))
	var knee: int = bones.skeleton.get_bone_children(hip)[0]
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	click.position = viewport.get_camera_3d().unproject_position(
		bones.at(hip).lerp(bones.at(knee), 0.5)
	)
	surface.gui_input.emit(click)
	await frames(2)


## Presses a button, undoes and redoes it, and reopens the scene. It must add a node of `type`.
func _one_step(model: Node, button: String, type: String):
	var before := await saved()
	await select(model)
	await press(button)
	var after := await saved()
	check('type="%s"' % type in after, "it is saved")
	await undo()
	await saves_as(before, "the scene, undone")
	await redo()
	await saves_as(after, "the scene, redone")
	await reopen()
	same(scene().find_children("*", type).size(), 1, "the nodes after reopening")
