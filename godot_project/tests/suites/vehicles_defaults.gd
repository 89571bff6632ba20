extends "../support/vehicle_suite.gd"
## Walls, guns and meshes, with nothing set.
# run with: godot_physics
# run with: jolt

const Variants := preload("../support/tank_variants.gd")


func test_no_heap_of_crates_pushes_it_through_a_wall():
	ground()
	block(Vector3(-50, 0, -12.5), Vector3(50, 5, -11.5))
	var alone := spawn("tank", Transform3D(Basis(), Vector3.BACK * 10.0))
	steer(alone, 1.0)
	await seconds(6.0)
	var at_wall := alone.position.z - 0.05
	alone.free()
	for count in [54, 108]:
		var heap: Node3D = add(Node3D.new())
		var tank := spawn("tank", Transform3D(Basis(), Vector3.BACK * 10.0), heap)
		for index in count:
			var cell := Vector3(floori(index / 3.0) % 6, index % 3, floori(index / 18.0))
			var at := Vector3(-1.2, 0.2, -11.25) + cell * Vector3(0.45, 0.4, 0.45)
			solid(box_shape(Vector3.ONE * 0.4), Transform3D(Basis(), at), RigidBody3D.new(), heap)
		steer(tank, 1.0)
		await seconds(6.0, func(): above(tank.position.z, at_wall, "its place behind %d" % count))
		below(tank.position.z, -7.0, "how far it has come")
		heap.free()


func test_a_door_that_shuts_on_it_does_not_push_it_through_the_floor():
	block(Vector3(-20, -0.2, -20), Vector3(20, 0, 20))
	var door = block(Vector3(-3, 3, -1.2), Vector3(3, 6, -0.9), AnimatableBody3D.new())
	var tank := spawn()
	for tick in 150:
		await get_tree().physics_frame
		door.position.y -= 0.02
		above(tank.position.y, -0.1, "its height")
	steer(tank, -1.0)
	await seconds(3.0)
	above(tank.position.z, 3.0, "how far it has backed out")
	steer(tank, 1.0)
	await seconds(5.0)
	above(tank.position.z, 0.0, "its place before the shut door")


func test_a_teleport_throws_nothing_that_it_arrives_beside():
	ground()
	var tank := spawn("tank", Transform3D(Basis(), Vector3.BACK * 30.0))
	await seconds(0.3)
	for step in 8:
		var at := Transform3D(Basis(), Vector3(0, 0.5, -1.6 - 0.2 * step))
		var crate: RigidBody3D = solid(box_shape(Vector3.ONE), at, RigidBody3D.new())
		tank.teleport(Transform3D())
		await seconds(0.2, func(): below(crate.linear_velocity.length(), 30.0, "the crate's speed"))
		crate.free()
		tank.teleport(Transform3D(Basis(), Vector3.BACK * 30.0))
		await frames(3)


func test_a_rigged_gun_stays_on_its_mount_and_clear_of_its_deck():
	ground()
	for model in [Variants.ours(), third_party("quat_tank4/Tank4.glb")]:
		if not model:
			continue
		var tank: TrackedVehicle3D = SkitterRigger.rig_vehicle_with_report(add(model)).vehicle
		var aim: TurretAim3D = tank.get_node("TurretAim3D")
		var gun: Node3D = aim.get_node(aim.gun)
		var muzzle: Node3D = aim.get_node(aim.muzzle)
		var target: Node3D = add(Node3D.new())
		await seconds(0.5)
		var mount := gun.global_position
		aim.target = target.get_path()
		aim.elevation_min = -0.6
		target.position = Vector3(0, 50, -100)
		await seconds(2.0)
		below(gun.global_position.distance_to(mount), 0.01, "the trunnion's shift")
		var hull := _hull_faces(tank, [gun, aim.get_node(aim.turret)])
		var lowest := 0.0
		for frame in 600:
			target.position = Vector3(0, -60, -100).rotated(Vector3.UP, frame * TAU / 600.0)
			await frames()
			lowest = minf(lowest, aim.get_angles().y)
			var middle := gun.global_position.lerp(muzzle.global_position, 0.4)
			check(hull.intersect_segment(middle, muzzle.global_position).is_empty(), "it is clear")
		below(lowest, -0.1, "its lowest elevation")
		tank.free()


func test_a_mesh_that_is_cut_keeps_levels_of_detail():
	var model := Variants.merged(Variants.ours(), func(_part): return "all")
	var tank: TrackedVehicle3D = SkitterRigger.rig_vehicle_with_report(add(model)).vehicle
	var surfaces := []
	for instance in Variants.meshes(tank):
		surfaces.append_array(instance.mesh.get("_surfaces"))
	above(surfaces.size(), 2, "the surfaces that it is cut into")
	check(surfaces.any(func(it): return it.has("lods")), "there are levels of detail")


func _hull_faces(tank: Node3D, moving: Array) -> TriangleMesh:
	var faces := PackedVector3Array()
	for instance in Variants.meshes(tank):
		var moves := moving.any(func(it): return it == instance or it.is_ancestor_of(instance))
		if not moves and not instance.skin:
			faces.append_array(instance.global_transform * instance.mesh.get_faces())
	var mesh := TriangleMesh.new()
	mesh.create_from_faces(faces if faces else BoxMesh.new().get_faces())
	return mesh
