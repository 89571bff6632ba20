@tool
extends "../support/vehicle_suite.gd"
# run with: editor


func test_links_are_previewed_and_nothing_else_is_touched_or_saved():
	for kind in KINDS:
		var tank := make_tank(kind)
		tank.throttle = 1.0
		tank.get_node("TurretAim3D").target = ^"../Shape"
		var before := _saved(tank)
		add(tank)
		await frames(5)
		tank.position.z = -0.5
		await frames(5)
		tank.position.z = 0.0
		check(_saved(tank) == before, "%s is saved as it was" % kind)
		var links: MultiMeshInstance3D = tank.get_node("TrackLeft").get_link_instance()
		same(
			links != null and links.multimesh.instance_count > 60,
			kind == "linked_tank",
			"the preview"
		)


func test_only_settings_that_matter_are_shown():
	var tank := spawn("linked_tank")
	var track := tank.get_node("TrackLeft")
	check(_shows(track, "link_mesh") and not _shows(track, "scroll_mesh"), "links")
	track.tread_mode = TrackAnimator3D.TREAD_MODE_SCROLL
	check(_shows(track, "scroll_mesh") and not _shows(track, "link_mesh"), "scrolling")
	check(_shows(tank, "floor_max_angle") and not _shows(tank, "max_slides"), "the body")
	var aim := tank.get_node("TurretAim3D")
	check(
		_shows(aim, "gun") and not _shows(aim, "gun_bone") and not _shows(aim, "traverse_min"),
		"the turret"
	)
	await frames(3)


func _shows(node: Node, name: String) -> bool:
	return node.get_property_list().any(
		func(it): return it.name == name and it.usage & PROPERTY_USAGE_EDITOR
	)


## What a save would write for each node, those inside instances included.
func _saved(root: Node) -> Array:
	var values := []
	for node in [root] + root.find_children("*"):
		for property in node.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE:
				values.append([node.name, property.name, node.get(property.name)])
	return values
