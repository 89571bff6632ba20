extends "../support/swarm_suite.gd"

const Manual := preload("../support/manual.gd")
const DEMO := preload("res://demos/swarm/swarm.tscn")


func test_spiders_pour_over_the_cellar_toward_the_lantern():
	# The demo picks its nests at random.
	seed(1)
	var demo = add(DEMO.instantiate())
	var swarm: CrawlerSwarm3D = demo.get_node("Swarm")
	var slider: HSlider = demo.find_child("Count")
	same(slider.value, float(swarm.count), "the slider at the start")
	slider.value = 300
	await frames(2)
	var first := swarm.get_ids()
	await seconds(15.0)
	same(Picture.new(swarm).count(), swarm.count, "spiders drawn")
	same(swarm.intersect_sphere(Vector3.ZERO, 99.0).size(), 300, "spiders alive")
	check(" spiders" in demo.get_node("Hud").status, "the count is shown")
	check("ms a frame" in demo.get_node("Hud").status, "the frame time is shown")
	below(Array(first).filter(swarm.has_creature).size(), 200, "those that have not reached it")
	var ups := swarm.get_transforms().map(func(at): return roundi(at.basis.y.normalized().y))
	for up in [-1, 0, 1]:
		above(ups.count(up), 10, "spiders on the ceiling, the walls and the floor")
	for place in swarm.get_positions():
		check(AABB(Vector3(-17, 0, -20), Vector3(34, 5, 31)).grow(0.1).has_point(place), "indoors")
	var strangers := Array(swarm.get_ids()).filter(func(id): return id not in first)
	var is_in_hall := func(id): return swarm.get_creature_transform(id).origin.length() < 7.0
	above(strangers.filter(is_in_hall).size(), 10, "those that have come from the other rooms")


func test_the_player_walks_blasts_and_switches_mode():
	var demo = add(DEMO.instantiate())
	var swarm: CrawlerSwarm3D = demo.get_node("Swarm")
	demo.find_child("Count").value = 0
	var id := swarm.spawn(Transform3D(Basis(Vector3.RIGHT, PI / 2.0), Vector3(0, 1.8, -20)))
	swarm.drive(id, Vector3.ZERO, 0.0)
	await frames(5)
	await _hold("jump", 0.3)
	above(swarm.get_creature_transform(id).origin.z, -19.5, "it is thrown off the wall")
	await _hold("next", 0.1)
	same(swarm.mode, CrawlerSwarm3D.MODE_FLEE, "the mode")
	await _hold("move_forward", 0.5)
	below(demo.get_node("Player").position.z, 1.2, "the player's walk")


func test_the_manuals_scripts_run():
	ground()
	var swarm := swarm_of("spider_bot", {"speed": 0.0})
	var nodes := Manual.scripts("swarm").map(func(script): return script.new())
	for node in nodes:
		node.swarm = swarm
	var gun: Node3D = add(nodes[0])
	gun.position = Vector3(0, 0.5, 5)
	var id := swarm.spawn(Transform3D())
	gun.fire()
	same(swarm.get_creature_color(id), Color.RED, "after one hit")
	gun.fire()
	await seconds(3.2)
	same(swarm.count, 0, "after two")
	add(nodes[1]).most = 8
	await seconds(1.5)
	same(Picture.new(swarm).count(), 8, "hatched")


func _hold(action: String, duration: float):
	for pressed in [true, false]:
		var event := InputEventAction.new()
		event.action = action
		event.pressed = pressed
		Input.parse_input_event(event)
		await seconds(duration if pressed else 0.05)
