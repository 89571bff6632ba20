@tool
extends "../support/editor_suite.gd"
# run with: editor


func test_each_way_of_breaking_a_walker_is_named_and_clears_when_mended():
	var creature := await open_with("res://demos/creatures/spider_bot.tscn")
	scene().set_editable_instance(creature, true)
	scene().set_editable_instance(creature.get_node("Model"), true)
	var legs := creature.find_child("SpiderLegIK3D")
	var gait := creature.get_node("LegGaitController")
	var aligner := creature.find_child("BodyAligner")
	var floor_body = ground()
	floor_body.reparent(scene())
	await _breaking(legs, "legs/0/tip_bone", "Nose", legs, "Choose one of its bones")
	await _breaking(legs, "legs/0/tip_bone", "FootBackLeft", legs, "Choose two bones of one chain")
	await _breaking(legs, "legs/0/target", ^"Nowhere", legs, "where there is no Node3D")
	await _breaking(aligner, "body_bone", "Nose", aligner, "Choose one of its bones")
	await _breaking(creature, "scale", Vector3(1, 2, 1), gait, "one positive scale")
	await _breaking(creature, "collision_mask", 0, creature, "Tick the layers")
	await _breaking(floor_body, "collision_layer", 2, creature, "such as 2")
	await _breaking(floor_body, "collision_layer", 2, gait, "such as 2")
	await _breaking(gait.get_child(0), "position", Vector3(9, 0, 0), gait, "nearer to the hip")
	legs.get_parent().move_child(aligner, -1)
	check("Move it above" in await warnings_of(aligner), "modifiers out of order")
	var ray := gait.get_child(0)
	ray.reparent(creature)
	check("Move it under one" in await warnings_of(ray), "the wrong parent")


func test_each_way_of_breaking_a_soldier_is_named():
	var soldier := await _open("res://demos/aiming/classic_soldier.tscn")
	var find := func(node): return soldier.find_child(node)
	await _breaking(
		find.call("HeadLook"), "bone", "Nose", find.call("HeadLook"), "one of its bones"
	)
	await _breaking(
		find.call("WeaponAim"), "muzzle", ^"", find.call("WeaponAim"), "BoneAttachment3D"
	)
	var grounder = find.call("FootGrounder")
	await _breaking(grounder, "collision_mask", 0, grounder, "Tick the layers")
	await _breaking(soldier, "scale", Vector3(2, 1, 1), grounder, "one positive scale")
	var grip = find.call("GripIK")
	grip.get_parent().move_child(grip, find.call("HandLook").get_index())
	check('before "HandLook"' in await warnings_of(grip), "a grip before the hand")
	grip.get_parent().move_child(grounder, -1)
	check('before "FootGrounder"' in await warnings_of(find.call("HeadLook")), "feet last")


func _open(file: String) -> Node:
	EditorInterface.open_scene_from_path(file)
	await frames(5)
	return scene()


func _breaking(node: Node, property: String, value, warned: Node, fix: String):
	var before = node.get(property)
	node.set(property, value)
	var said := await warnings_of(warned)
	check(fix in said, "%s = %s gives '%s'" % [property, value, said])
	node.set(property, before)
	same(await warnings_of(warned), "", "the warning once %s is mended" % property)
