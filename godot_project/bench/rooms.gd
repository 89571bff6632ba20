extends Node3D
## A square of rooms, each with a pillar and a door to each neighbour, as one triangle mesh.

## Metres.
const ROOM := Vector3(8.0, 3.5, 8.0)
const DOOR := Vector2(2.2, 2.4)
const WALL := 0.4

var faces := PackedVector3Array()


func _init(across: int, has_roof := false) -> void:
	var side := across * ROOM.x
	var random := RandomNumberGenerator.new()
	random.seed = 1
	_box(AABB(Vector3(0.0, -WALL, 0.0), Vector3(side + WALL, WALL, side + WALL)))
	if has_roof:
		_box(AABB(Vector3(0.0, ROOM.y, 0.0), Vector3(side + WALL, WALL, side + WALL)))
	for line in across + 1:
		for room in across:
			var start := room * ROOM.x
			var door := start + random.randf_range(1.0, ROOM.x - DOOR.x - 1.0)
			var is_outer := line in [0, across]
			_wall(line, Rect2(start, 0.0, door - start, ROOM.y))
			_wall(line, Rect2(door + DOOR.x, 0.0, start + ROOM.x - door - DOOR.x, ROOM.y))
			var lintel := 0.0 if is_outer else DOOR.y
			_wall(line, Rect2(door, lintel, DOOR.x, ROOM.y - lintel))
			if line < across:
				_box(AABB(Vector3(line + 0.45, 0.0, room + 0.45) * ROOM, Vector3(1.0, ROOM.y, 1.0)))
	var shape := ConcavePolygonShape3D.new()
	var collision := CollisionShape3D.new()
	shape.set_faces(faces)
	collision.shape = shape
	add_child(StaticBody3D.new())
	get_child(0).add_child(collision)


## One along X, and its mirror image along Z.
func _wall(line: int, part: Rect2) -> void:
	var at := Vector3(part.position.x, part.position.y, line * ROOM.z)
	_box(AABB(at, Vector3(part.size.x, part.size.y, WALL)))
	_box(AABB(Vector3(at.z, at.y, at.x), Vector3(WALL, part.size.y, part.size.x)))


func _box(box: AABB) -> void:
	var place := Transform3D(Basis.from_scale(box.size), box.get_center())
	faces.append_array(place * BoxMesh.new().get_faces())
