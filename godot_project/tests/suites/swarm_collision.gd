extends "../support/swarm_suite.gd"
# run with: godot_physics
# run with: jolt

const ASKEW := Transform3D(Basis(Vector3(0.6, 0.8, 0.0), 0.5), Vector3(1, 0, -1))


func test_primitives_and_hulls():
	var hull := ConvexPolygonShape3D.new()
	hull.points = [Vector3(-3, 0, -2), Vector3(3, 0, -2), Vector3(0, 0, 3), Vector3(0, 4, 0)]
	var shapes := [SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new()]
	for shape in shapes:
		shape.set("height", 5.0)
		shape.radius = 1.5
	for shape in shapes + [box_shape(Vector3(3, 2, 4)), hull]:
		shape.margin = 0.001
		await _walk_on(solid(shape, ASKEW))


func test_meshes_height_maps_and_endless_planes():
	var torus := TorusMesh.new()
	torus.outer_radius = 4.0
	await _walk_on(solid(torus.create_trimesh_shape(), ASKEW))
	var hills := HeightMapShape3D.new()
	hills.map_width = 19
	hills.map_depth = 23
	hills.map_data = range(19 * 23).map(func(i): return 0.3 * sin(i * 0.7) + 0.1 * cos(i * 2.0))
	await _walk_on(solid(hills, ASKEW))
	await _walk_on(solid(WorldBoundaryShape3D.new(), ASKEW))


func test_csg_that_was_only_just_made():
	var slab := CSGBox3D.new()
	var hole := CSGCylinder3D.new()
	slab.size = Vector3(6, 1.5, 6)
	slab.use_collision = true
	slab.transform = ASKEW
	hole.radius = 2.0
	hole.operation = CSGShape3D.OPERATION_SUBTRACTION
	slab.add_child(hole)
	await _walk_on(add(slab))


func test_a_grid_map_with_turned_cells():
	var map := GridMap.new()
	map.mesh_library = MeshLibrary.new()
	map.mesh_library.create_item(3)
	var offset := Transform3D(Basis(), Vector3(0.2, 0.3, 0))
	map.mesh_library.set_item_shapes(3, [box_shape(Vector3(2, 1, 1.5)), offset])
	map.cell_scale = 1.2
	map.transform = ASKEW
	for i in 4:
		map.set_cell_item(Vector3i(i - 2, 0, i % 2), 3, [0, 10, 16, 5][i])
	await _walk_on(add(map))


func test_only_bodies_under_the_root_and_on_its_layers_count():
	var level: Node3D = add(Node3D.new())
	var slab := box_shape(Vector3(9, 0.2, 9))
	var at := func(height): return Transform3D(Basis(), Vector3.UP * (height - 0.1))
	solid(slab, at.call(0), null, level)
	solid(slab, at.call(1))
	solid(slab, at.call(2), AnimatableBody3D.new(), level)
	solid(slab, at.call(3), RigidBody3D.new(), level).freeze = true
	solid(slab, at.call(4), null, level).collision_layer = 2
	solid(slab, at.call(5), null, level).get_child(0).disabled = true
	var swarm := swarm_of("spider_bot", {"speed": 0.0, "turn_rate": 0.0})
	swarm.collision_root = swarm.get_path_to(level)
	solid(slab, at.call(6), null, level).process_mode = Node.PROCESS_MODE_DISABLED
	swarm.spawn(at.call(8))
	await seconds(2.5)
	below(absf(swarm.get_positions()[0].y - 3.0), 0.01, "where it came down")
	swarm.see_moving_bodies = false
	await seconds(2.5)
	below(absf(swarm.get_positions()[0].y), 0.01, "where it is if it sees no moving bodies")


func test_a_changed_level_is_seen_after_a_rebuild():
	ground()
	var shelf = block(Vector3(-3, 2, -3), Vector3(3, 3, 3))
	var swarm := swarm_of("spider_bot", {"speed": 0.0, "turn_rate": 0.0})
	swarm.spawn(Transform3D(Basis(), Vector3.UP * 3.0))
	await frames(5)
	below(absf(swarm.get_positions()[0].y - 3.0), 0.01, "on the baked shelf")
	shelf.queue_free()
	swarm.rebuild_collision()
	await seconds(2.0)
	for toe in toes(Picture.new(swarm)):
		below(absf(toe.y), 0.001, "a toe's height on the floor")


func test_the_creature_keeps_to_its_own_slopes_and_layers():
	room(8.0)
	block(Vector3(-1, -1, -1), Vector3(1, 0.3, 1)).collision_layer = 2
	var creature := build()
	creature.max_slope = deg_to_rad(45.0)
	creature.collision_mask = 3
	creature.climb_mask = 1
	var settings := {"count": 20, "scale_min": 0.4, "scale_max": 0.4, "speed": 3.0}
	var swarm := swarm_of(
		packed(creature), settings.merged({"spawn_extents": Vector3(3.5, 9, 3.5)})
	)
	swarm.position.y = 1.0
	swarm.spawn_extents.y = 7.5
	var judge := func():
		for place in swarm.get_positions():
			below(place.y, 0.15, "a creature's height")
	await seconds(8.0, judge)


## Small robots walk over `what`, and the engine's own rays say whether their feet are on it.
func _walk_on(what: Node):
	var settings := {"count": 40, "scale_min": 0.3, "scale_max": 0.3, "speed": 2.0}
	settings.spawn_facing_only = false
	var swarm := swarm_of("spider_bot", settings)
	var starts := swarm.get_positions()
	same(starts.size(), 40, "creatures scattered")
	await seconds(2.0)
	var picture := Picture.new(swarm)
	var space := get_world_3d().direct_space_state
	var planted := 0
	var travel := 0.0
	for i in picture.count():
		travel += starts[i].distance_to(picture.pose(i).origin)
		var centre := picture.pose(i) * Vector3(0, 0.42, 0)
		for toe in toes(picture, i):
			var beyond: Vector3 = toe + (toe - centre).normalized() * 0.1
			var hit := space.intersect_ray(PhysicsRayQueryParameters3D.create(centre, beyond))
			planted += int(hit and hit.position.distance_to(toe) < 0.004)
	var name: String = (what.get_child(0).shape if what is StaticBody3D else what).get_class()
	above(planted, 70, "feet of 160 planted on a " + name)
	above(travel / 40.0, 0.5, "their walk on a " + name)
	swarm.free()
	what.free()
