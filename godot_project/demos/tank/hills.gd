@tool
extends StaticBody3D
## Rolling ground, level in the middle, with a rim too steep to climb.

## Points along each side, a metre apart.
const SIDE := 129
const HALF := (SIDE - 1) / 2.0

@export var material: Material


static func height(x: float, z: float) -> float:
	var out := Vector2(x, z).length()
	var hills := 1.7 * sin(x * 0.17 + 1.0) * cos(z * 0.14) + 0.5 * sin(x * 0.23 + z * 0.36)
	var bumps := 0.07 * sin(x * 1.1) * sin(z * 1.3)
	return (hills + bumps) * smoothstep(11.0, 24.0, out) + 11.0 * smoothstep(52.0, 63.0, out)


func _ready() -> void:
	var shape := HeightMapShape3D.new()
	var heights := PackedFloat32Array()
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for row in SIDE:
		for column in SIDE:
			heights.append(_height_at(column - HALF, row - HALF))
			surface.add_vertex(Vector3(column - HALF, heights[-1], row - HALF))
			if row > 0 and column > 0:
				# Each square is split the way that the height map splits it.
				for back: int in [SIDE + 1, SIDE, 1, SIDE, 0, 1]:
					surface.add_index(row * SIDE + column - back)
	surface.generate_normals()
	shape.map_width = SIDE
	shape.map_depth = SIDE
	shape.map_data = heights
	shape_owner_add_shape(create_shape_owner(self), shape)
	var view := MeshInstance3D.new()
	view.mesh = surface.commit()
	view.material_override = material
	add_child(view)


func _height_at(x: float, z: float) -> float:
	return height(x, z)
