extends "../support/vehicle_suite.gd"
# run with: godot_physics
# run with: jolt

const Tanks := preload("../support/tank_variants.gd")
const TURNS := [Vector3(0, 2.2, 0), Vector3(-PI / 2.0, 0, 0), Vector3(0.4, -1.0, 2.0)]


func test_the_real_tank_as_it_comes():
	if _has_real():
		var tank := await _try("real", Tanks.real(), "bones")
		below(absf(tank.track_gauge - 7.97), 0.05, "the gauge's error")


func test_the_real_tank_turned_rescaled_and_renamed():
	for index in 3 if _has_real() else 0:
		var axes := Basis.from_euler(TURNS[index]).scaled(Vector3.ONE * [0.4, 0.02, 3.0][index])
		await _try("real %d" % index, Tanks.turned(Tanks.renamed(Tanks.real()), axes), "bones")


func test_the_real_tank_without_bones():
	if _has_real():
		await _try("boneless", Tanks.merged(Tanks.real(), str), "skinned")
		expect_error("no turret is a node or a bone")
		await _try(
			"one mesh", Tanks.merged(Tanks.real(), func(_part): return "All"), "skinned", false
		)


func test_ours_turned_rescaled_and_renamed():
	var tank := await _try("ours", Tanks.ours(), "scroll")
	below(absf(tank.track_gauge - GAUGE), 0.01, "the gauge's error")
	below(absf(tank.track_length - 3.4), 0.5, "the length's error")
	for index in 3:
		var axes := Basis.from_euler(TURNS[index]).scaled(Vector3.ONE * [0.1, 2.0, 1.0][index])
		await _try("ours %d" % index, Tanks.turned(Tanks.renamed(Tanks.ours()), axes), "scroll")


func test_treads_with_uneven_atlas_or_shared_uvs():
	var uneven := func(uv): return Vector2(uv.x, uv.y + 2.0 * sin(0.3 * uv.y))
	var atlas := func(uv): return uv * Vector2(0.25, 0.004)
	var both := func(part): return "Treads" if part.begins_with("Tread") else part
	await _try("uneven", Tanks.merged(Tanks.ours(), str, uneven), "skinned")
	await _try("atlas", Tanks.merged(Tanks.ours(), str, atlas), "skinned")
	await _try("both sides", Tanks.merged(Tanks.ours(), both), "skinned")


func test_wheels_merged_into_the_hull_and_a_gun_into_the_turret():
	var group := func(part): return "Top" if part in [&"Turret", &"Gun"] else "Rest"
	expect_error("no gun is a node or a bone")
	await _try("two parts", Tanks.merged(Tanks.ours(), group), "skinned")


func test_link_bones_with_no_wheels_can_be_set_up_by_hand():
	if not _has_real():
		return
	var hull: Node3D = add(Node3D.new())
	var model: Node3D = add(Tanks.real(), hull)
	model.rotation.y = -PI / 2.0
	for side in ["L", "R"]:
		var track := TrackAnimator3D.new()
		track.tread_mode = TrackAnimator3D.TREAD_MODE_BONES
		track.skeleton = model.find_child("Skeleton3D").get_path()
		track.link_bones = ["TankTrack*." + side]
		add(track, hull)
	hull.rotation.y = 0.3
	get_tree().physics_frame.connect(hull.translate.bind(Vector3.FORWARD * 0.05))
	await frames(9)
	below(await _slip(hull, 12.0), 0.01, "the slip")


func test_a_rigged_tank_is_saved_whole():
	ground()
	var tank := SkitterRigger.rig_vehicle(
		Tanks.merged(Tanks.ours(), str, func(uv): return uv * 0.001)
	)
	var scene := PackedScene.new()
	scene.pack(tank)
	tank.free()
	tank = add(scene.instantiate())
	steer(tank, 0.4)
	await seconds(2.0)
	below(await _slip(tank, 3.4), 0.01, "the slip")


func test_what_is_no_tank_is_refused_and_solid_treads_are_reported():
	for kind in ["horse", "octopod", "soldier"]:
		var model: Node3D = add(load("res://demos/models/%s.glb" % kind).instantiate())
		expect_error("does not stand on two tracks")
		same(SkitterRigger.rig_vehicle(model), null, "the vehicle from a " + kind)
		same(model.get_parent(), self, "its parent")
	var toy: Node3D = add(Node3D.new())
	for part in [[-1, 0.4, 0.5], [1, 0.4, 0.5], [0, 0.7, 1.5]]:
		var box := BoxMesh.new()
		box.size = Vector3(part[2], 0.8, 4)
		mesh_node(box, Transform3D(Basis(), Vector3(part[0], part[1], 0)), toy)
	expect_error("its treads are solid")
	below(absf(SkitterRigger.rig_vehicle(toy).track_gauge - 2.0), 0.001, "the gauge's error")


func _has_real() -> bool:
	if OS.get_environment("SKITTER_RIGS").is_empty():
		skip("it needs the third-party rig quat_tank. Set SKITTER_RIGS to their folder")
	return not OS.get_environment("SKITTER_RIGS").is_empty()


func _try(what: String, model: Node3D, tread: String, aims := true) -> TrackedVehicle3D:
	get_children().map(func(child): child.free())
	block(Vector3(-300, -1, -300), Vector3(300, 0, 300))
	var report := SkitterRigger.rig_vehicle_with_report(add(model))
	var tank: TrackedVehicle3D = report.vehicle
	if not check(tank != null, "%s is rigged: %s" % [what, report.problem]):
		return null
	if report.problem:
		push_error(report.problem)
	tank.position = Vector3.ZERO
	var length := tank.track_length
	same(report.tread, tread, "the tread of " + what)
	above(report.wheels, 9, "the wheels of " + what)
	var skin := Array(Tanks.drawn(tank, self))
	var front: Vector3 = skin.reduce(func(most, it): return it if it.z < most.z else most)
	check(absf(front.x) < 0.06 * length and front.y > 0.25 * length, what + " has its gun in front")
	steer(tank, 0.4)
	await seconds(2.5 * sqrt(length / 3.4))
	var lowest: float = Array(Tanks.drawn(tank, self)).map(func(it): return it.y).min()
	below(absf(lowest), 0.008 * length, "the height of the tread of " + what)
	if tread != "scroll":
		below(await _slip(tank, length), 0.01, "the slip of " + what)
	steer(tank, 0.0, 1.0, 1.0)
	if aims:
		await _aim(what, tank, front.y)
	return tank


## The slide of vertices that stay on the ground for some frames, as a share of the hull's travel.
func _slip(hull: Node3D, length: float) -> float:
	var before := Tanks.drawn(hull, self)
	var start := hull.position
	await seconds(0.2)
	var after := Tanks.drawn(hull, self)
	var floor_height: float = Array(before).map(func(it): return it.y).min() + 0.001 * length
	var slides := []
	for index in before.size():
		var is_under := absf(hull.to_local(after[index]).z) < 0.25 * length
		if is_under and maxf(before[index].y, after[index].y) < floor_height:
			slides.append(before[index].distance_to(after[index]))
	return slides.max() / start.distance_to(hull.position) if slides.size() > 10 else INF


func _aim(what: String, tank: TrackedVehicle3D, gun_height: float):
	var aim: TurretAim3D = tank.get_node("TurretAim3D")
	var length := tank.track_length
	await seconds(3.0 * sqrt(length / 3.4))
	var target: Node3D = add(Node3D.new())
	target.position = tank.position + Vector3(20.0 * length, gun_height, 0)
	aim.target = target.get_path()
	await seconds(3.0, aim.is_on_target)
	check(aim.is_on_target(), what + " is on target")
	var skin := Array(Tanks.drawn(tank, self))
	var tip: Vector3 = skin.reduce(func(most, it): return it if it.x > most.x else most)
	var muzzle: Node3D = aim.get_node(aim.muzzle)
	below(tip.distance_to(muzzle.global_position), 0.06 * length, "the muzzle's gap on " + what)
	below(absf(tank.to_local(tip).z), 0.2 * length, "how far the turret of %s has strayed" % what)
