@tool
extends "swarm_suite.gd"
## Rooms, maps, and spiders that are sent through them.

## Metres. The spiders' bodies are 0.8 m across.
const RIDE_HEIGHT := 0.4


## Baked, with these properties.
func map_of(properties := {}) -> SkitterSurfaceMap3D:
	var map := SkitterSurfaceMap3D.new()
	for property in properties:
		map.set(property, properties[property])
	add(map).bake()
	return map


## Two rooms of 8 by 4 by 8 m, on either side of z = 0, with a door between them at x = 0.
func two_rooms(width := 2.0, height := 2.4, thickness := 0.4):
	var inside := AABB(Vector3(-4, 0, -8), Vector3(8, 4, 16))
	for axis in 3:
		for end in 2:
			var wall := inside.grow(0.5)
			wall.position[axis] += end * (inside.size[axis] + 0.5)
			wall.size[axis] = 0.5
			block(wall.position, wall.end)
	var half := Vector3(width / 2.0, height, thickness / 2.0)
	block(Vector3(-4, 0, -half.z), Vector3(-half.x, 4, half.z))
	block(Vector3(half.x, 0, -half.z), Vector3(4, 4, half.z))
	block(Vector3(-half.x, height, -half.z), Vector3(half.x, 4, half.z))


func marker(at: Vector3) -> Node3D:
	var node := Node3D.new()
	node.position = at
	return add(node)


## On a surface that faces `up`.
func standing(at: Vector3, up := Vector3.UP) -> Transform3D:
	return Transform3D(Basis(Quaternion(Vector3.UP, up.normalized())), at)


## Gives a creature a wanderer that seeks. Its signals' names are noted in its meta `news`.
func send(creature: SurfaceCrawler3D, map: Node, target: Node3D) -> CrawlerWander:
	var wander := CrawlerWander.new()
	var news := []
	wander.mode = CrawlerWander.MODE_SEEK
	wander.target = target.get_path()
	wander.surface_map = map.get_path()
	wander.speed = 2.5
	wander.turn_rate = 4.0
	wander.set_meta("news", news)
	for what in ["arrived", "path_failed"]:
		wander.connect(what, func(): news.append(what))
	return add(wander, creature)


## The real spider, rigged, with this ride height. Null after skipping the test.
func real_spider(ride_height := RIDE_HEIGHT) -> PackedScene:
	var model := third_party("quat_spider/Spider.glb")
	if not model:
		return null
	var creature: SurfaceCrawler3D = add(SkitterRigger.rig_walker(model))
	creature.scale *= ride_height / creature.get_effective_ride_height()
	remove_child(creature)
	return packed(creature)


func place(scene: PackedScene, at: Transform3D) -> SurfaceCrawler3D:
	var creature: SurfaceCrawler3D = scene.instantiate()
	creature.transform = at.scaled_local(creature.scale)
	return add(creature)


func mesh_body(faces: PackedVector3Array, at := Transform3D()):
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	return solid(shape, at)
