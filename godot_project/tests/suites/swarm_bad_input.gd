extends "../support/swarm_suite.gd"

const ODD := [NAN, INF, -INF, -1.0, 0.0, 1e-30, 1e30]


func test_a_count_beyond_the_most_is_refused():
	ground()
	var swarm := swarm_of("spider_bot", {"count": 4})
	expect_error("cannot hold 131073 creatures")
	for count in [CrawlerSwarm3D.MAX_COUNT + 1, -1, 1 << 40]:
		swarm.count = count
	same(swarm.count, 4, "the count")
	swarm.count = CrawlerSwarm3D.MAX_COUNT
	expect_error("holds at most 131072")
	same([swarm.spawn(Transform3D()), swarm.spawn(Transform3D())], [-1, -1], "spawns when full")
	swarm.count = 0


func test_scenes_that_are_no_walkers_are_named():
	ground()
	var headless := build()
	part(headless, "MeshInstance3D").visible = false
	var lame := build()
	part(lame, "SpiderLegIK3D").set("legs/2/tip_bone", "Tail")
	var squashed := build()
	squashed.scale.y = 0.5
	var cases := {
		"`creature` is empty": null,
		"root is not a Node3D": packed(Node.new()),
		"no LegGaitController": load("res://demos/models/hexapod.glb"),
		"no visible mesh": packed(headless),
		'"Tail", which is not in the skeleton': packed(lame),
		"uneven or extreme scale": packed(squashed),
	}
	var swarm := swarm_of(null, {"count": 3})
	for problem in cases:
		expect_error(problem)
		swarm.creature = cases[problem]
		await frames(3)
		same([swarm.spawn(Transform3D()), swarm.get_ids().size()], [-1, 0], "creatures")
	swarm.creature = load("res://demos/creatures/hexapod.tscn")
	await frames(2)
	same(Picture.new(swarm).count(), 3, "drawn once it is sound")


func test_missing_ground_and_room_are_reported_and_recovered_from():
	var swarm := swarm_of("spider_bot", {"count": 3, "collision_root": ^"Nowhere"})
	expect_error("`collision_root` leads to no node")
	await frames(3)
	swarm.collision_root = ^".."
	expect_error("no static collision")
	await frames(3)
	ground()
	solid(box_shape(Vector3.ONE), Transform3D(Basis(), Vector3.UP * 1e10))
	swarm.rebuild_collision()
	swarm.position.y = 50.0
	expect_error("is left out")
	expect_error("no surface with room")
	await frames(3)
	same([swarm.count, swarm.get_ids().size()], [3, 0], "they wait")
	swarm.position.y = 0.0
	await frames(2)
	same(Picture.new(swarm).count(), 3, "drawn at last")


func test_materials_that_cannot_be_kept_are_named():
	ground()
	var creature := build()
	var stone := StandardMaterial3D.new()
	stone.resource_name = "Stone"
	stone.uv1_triplanar = true
	part(creature, "MeshInstance3D").set_surface_override_material(0, stone)
	expect_error('"Stone" is drawn without its `uv1_triplanar`')
	var swarm := swarm_of(packed(creature), {"count": 1})
	await frames(3)
	same(Picture.new(swarm).count(), 1, "it is drawn anyway")


func test_any_number_in_any_property_is_reported_once():
	room(10.0)
	add(Camera3D.new())
	var swarm := swarm_of("spider_bot", {"count": 6, "target": ^".."})
	for property in [
		"speed",
		"turn_rate",
		"turn_interval",
		"pause_chance",
		"separation",
		"seek_distance",
		"flee_distance",
		"detail_distance",
		"scale_min",
		"scale_max",
		"spawn_extents"
	]:
		var sane = swarm.get(property)
		swarm.mode = ["seek_distance", "flee_distance"].find(property) + 1
		expect_error("`%s` is" % property)
		if property == "scale_min":
			expect_error("no surface with room")
		for value in ODD:
			swarm.set(property, Vector3.ONE * value if sane is Vector3 else value)
			swarm.count = 5
			swarm.count = 6
			await frames(3)
			check(Picture.new(swarm).is_finite(), "a finite pose with an odd " + property)
		swarm.set(property, sane)
	expect_error("`thread_count` is")
	swarm.thread_count = -5
	await frames(2)
	same(Picture.new(swarm).count(), 6, "drawn at the end")


func test_any_number_in_any_argument_is_reported_once():
	ground()
	var swarm := swarm_of("spider_bot", {"count": 3, "mode": CrawlerSwarm3D.MODE_SEEK})
	var lure: Node3D = add(Marker3D.new())
	swarm.target = swarm.get_path_to(lure)
	for method in [
		"drive", "jump", "intersect_ray", "intersect_sphere", "set_creature_color", "advance"
	]:
		expect_error("`%s` was given NaN" % method)
	for text in ["`spawn` was given", "negative time", "`delta` is", "`target` does not lead"]:
		expect_error(text)
	for value in ODD:
		var id := swarm.get_ids()[0]
		var vector: Vector3 = Vector3.ONE * value
		swarm.drive(id, vector, value)
		swarm.jump(swarm.get_ids()[1], vector)
		swarm.intersect_ray(Vector3.ONE, vector, value)
		swarm.intersect_ray(vector, vector)
		swarm.intersect_sphere(vector, value)
		swarm.set_creature_color(id, Color(value, value, value))
		swarm.spawn(Transform3D(Basis(), vector))
		swarm.spawn(Transform3D(Basis.from_scale(vector)))
		swarm.advance(value)
		lure.position = vector
		await frames(3)
		check(Picture.new(swarm).is_finite(), "a finite pose")
	for call in [
		["drive", Vector3.ZERO, 0.0],
		["jump", Vector3.ZERO],
		["release"],
		["get_creature_transform"]
	]:
		expect_error("`%s` was given the id" % call[0])
		for id in [-1, 999, 1 << 40]:
			swarm.callv(call[0], [id] + call.slice(1))


func test_it_survives_copies_moves_scripts_and_the_loss_of_its_meshes():
	ground()
	var swarm := swarm_of("spider_bot", {"count": 4})
	var script := GDScript.new()
	script.source_code = "extends CrawlerSwarm3D\nfunc _process(_d: float) -> void: pass\n"
	script.source_code += "func _physics_process(_d: float) -> void: get_ids()\n"
	script.reload()
	swarm.set_script(script)
	swarm.child_entered_tree.connect(func(_child): swarm.count = 5)
	await frames(3)
	var copy: CrawlerSwarm3D = add(swarm.duplicate())
	swarm.reparent(add(Node3D.new()))
	swarm.collision_root = swarm.get_path_to(self)
	Picture.levels(swarm)[0].free()
	var before := swarm.get_positions()
	Engine.time_scale = 0.0
	await frames(3)
	Engine.time_scale = 1.0
	await frames(20)
	same([Picture.new(swarm).count(), Picture.new(copy).count()], [5, 5], "drawn")
	check(before != swarm.get_positions(), "they walk on")


func test_it_is_instantiated_on_a_thread():
	ground()
	var scene := packed(swarm_of("spider_bot", {"count": 4}))
	var thread := Thread.new()
	thread.start(scene.instantiate)
	var swarm: CrawlerSwarm3D = add(thread.wait_to_finish())
	await frames(3)
	same(Picture.new(swarm).count(), 4, "drawn")
