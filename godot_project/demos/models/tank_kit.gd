extends RefCounted
## Builds one rigid mesh from plates and cylinders, with hard edges.

var _surfaces: Dictionary[Material, SurfaceTool] = {}
var _smooth_group := 0


## A convex solid between two outlines with the same number of points.
func loft(
	material: Material, from: PackedVector3Array, to: PackedVector3Array, smooth := false
) -> void:
	if not _surfaces.has(material):
		_surfaces[material] = SurfaceTool.new()
		_surfaces[material].begin(Mesh.PRIMITIVE_TRIANGLES)
		_surfaces[material].set_material(material)
	var surface := _surfaces[material]
	var middle := Vector3.ZERO
	for point in from + to:
		middle += point / (2.0 * from.size())
	_smooth_group += 1
	surface.set_smooth_group(_smooth_group if smooth else -1)
	for i in from.size():
		_face(surface, [from[i - 1], from[i], to[i], to[i - 1]], middle)
	surface.set_smooth_group(-1)
	_face(surface, from, middle)
	_face(surface, to, middle)


func box(material: Material, at: Vector3, size: Vector3, axes := Basis()) -> void:
	var bottom := PackedVector3Array()
	for corner: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]:
		bottom.append(at + axes * (Vector3(corner.x, -1, corner.y) * size / 2.0))
	loft(material, bottom, Transform3D(Basis(), axes.y * size.y) * bottom)


## A cylinder, or a cone if `end_radius` is given.
func tube(material: Material, from: Vector3, to: Vector3, radius: float, end_radius := 0.0) -> void:
	var axis := from.direction_to(to)
	var spoke := axis.cross(Vector3.BACK if absf(axis.z) < 0.9 else Vector3.UP).normalized()
	var sides := 24 if radius > 0.15 else 12 if radius > 0.04 else 6
	var rings: Array[PackedVector3Array] = [PackedVector3Array(), PackedVector3Array()]
	for side in sides:
		var out := spoke.rotated(axis, TAU * side / sides)
		rings[0].append(from + out * radius)
		rings[1].append(to + out * (end_radius if end_radius else radius))
	loft(material, rings[0], rings[1], true)


## An outline of (z, y) points, `half_width` to either side of `x`.
func slab(material: Material, outline: PackedVector2Array, half_width: float, x := 0.0) -> void:
	var left := PackedVector3Array()
	for point in outline:
		left.append(Vector3(x - half_width, point.y, point.x))
	loft(material, left, Transform3D(Basis(), Vector3.RIGHT * 2.0 * half_width) * left)


func mesh() -> ArrayMesh:
	var result := ArrayMesh.new()
	for material in _surfaces:
		_surfaces[material].generate_normals()
		_surfaces[material].index()
		_surfaces[material].commit(result)
	return result


## The engine's front faces are clockwise.
func _face(surface: SurfaceTool, points: PackedVector3Array, inside: Vector3) -> void:
	var is_outward := not Plane(points[0], points[1], points[2]).is_point_over(inside)
	for i in range(1, points.size() - 1):
		for corner: int in [0, i, i + 1] if is_outward else [0, i + 1, i]:
			surface.add_vertex(points[corner])
