extends StaticBody3D
## Rolling hills, as a square height map about the origin.

## Metres between the vertices.
const CELL := 2.0

var _cells: int


func _init(cells: int) -> void:
	_cells = cells
	var heights := PackedFloat32Array()
	for z in cells + 1:
		for x in cells + 1:
			heights.append(_height(x, z) / CELL)
	var shape := HeightMapShape3D.new()
	shape.map_width = cells + 1
	shape.map_depth = cells + 1
	shape.map_data = heights
	var collision := CollisionShape3D.new()
	collision.shape = shape
	collision.scale = Vector3.ONE * CELL
	add_child(collision)


func height_under(point: Vector3) -> float:
	return _height(point.x / CELL + _cells / 2.0, point.z / CELL + _cells / 2.0)


static func _height(x: float, z: float) -> float:
	return 1.2 * sin(0.31 * x) * cos(0.27 * z) + 0.25 * sin(0.9 * x + 0.7 * z)
