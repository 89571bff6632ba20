extends "../support/vehicle_suite.gd"

const Manual := preload("../support/manual.gd")
const DEMO := preload("res://demos/tank/tank_demo.tscn")


func test_the_keys_steer_and_the_mouse_aims():
	var demo = add(DEMO.instantiate())
	var tank: TrackedVehicle3D = demo.get_node("LinkedTank")
	await frames(5)
	var left := track_at(tank, -1.0)
	_key(KEY_W, true)
	_key(KEY_A, true)
	await seconds(1.5)
	above(tank.rotation.y, 1.0, "the turn")
	check(demo.get_node("Pivot").visible, "the marker shows")
	below(demo.get_node("Pivot").position.distance_to(left), 0.001, "the marker's miss")
	_key(KEY_W, false)
	_key(KEY_A, false)
	var motion := InputEventMouseMotion.new()
	motion.position = get_viewport().get_visible_rect().size * Vector2(0.8, 0.15)
	get_viewport().push_input(motion, true)
	await seconds(3.0)
	var muzzle: Node3D = tank.find_child("Muzzle")
	var target: Vector3 = demo.get_node("Target").position
	below(degrees(-muzzle.global_basis.z, target - muzzle.global_position), 0.1, "the gun's miss")
	below(
		get_viewport().get_camera_3d().unproject_position(target).distance_to(motion.position),
		2.0,
		"pixels off"
	)
	var click := InputEventAction.new()
	click.action = "fire"
	click.pressed = true
	get_viewport().push_input(click)
	await frames(2)
	above(tank.velocity.dot(muzzle.global_basis.z), 0.5, "the recoil")
	_key(KEY_TAB, true)
	_key(KEY_TAB, false)
	await seconds(0.5)
	same(demo.get_node("FollowCamera").target, demo.get_node("Tank"), "the tank that is followed")


func test_the_patrol_keeps_going_round_the_hills():
	var demo = add(DEMO.instantiate())
	var tank: TrackedVehicle3D = demo.get_node("Tank")
	await seconds(60.0, func(): above(tank.basis.y.y, 0.8, "how upright it is"))
	above(tank.get_node("TrackRight").get_travel(), 200.0, "the travel")
	below(absf(tank.position.length() - 28.0), 4.0, "the gap to its round")


func test_the_manuals_scripts_run():
	ground()
	var scripts := Manual.scripts("vehicles")
	var tank := make_tank()
	var aim: TurretAim3D = tank.get_node("TurretAim3D")
	tank.set_script(scripts[0])
	aim.set_script(scripts[1])
	aim.enemy = add(Node3D.new())
	aim.enemy.position = Vector3(-30, 2, -30)
	add(tank)
	await seconds(2.0)
	above(tank.position.z, 0.01, "the recoil")
	_key(KEY_UP, true)
	_key(KEY_RIGHT, true)
	await seconds(1.0)
	below(tank.rotation.y, -0.5, "the turn")
	_key(KEY_UP, false)
	_key(KEY_RIGHT, false)


func _key(key: Key, pressed: bool):
	var event := InputEventKey.new()
	event.keycode = key
	event.physical_keycode = key
	event.pressed = pressed
	Input.parse_input_event(event)


func test_it_knocks_the_posts_over_and_leaves_marks():
	var demo = add(DEMO.instantiate())
	var is_standing := func(body): return body is RigidBody3D and absf(body.position.y - 1.1) < 0.05
	await seconds(0.5)
	same(demo.get_node("Clutter").get_children().filter(is_standing).size(), 6, "the posts")
	_key(KEY_W, true)
	await seconds(5.0)
	_key(KEY_W, false)
	below(demo.get_node("Clutter").get_children().filter(is_standing).size(), 5, "those left")
	below(demo.get_node("LinkedTank").position.z, -14.0, "how far it has got")
	above(demo.get_node("TreadMarks").multimesh.visible_instance_count, 100, "the marks")
