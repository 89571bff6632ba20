extends RefCounted
## Builds a stage's solids and answers signed-distance queries about them without the physics
## engine. All arguments and results are in leg lengths, in the stage's own frame.

enum Kind { BOX, SPHERE, CYLINDER }


class Solid:
	var kind: Kind
	var half: Vector3
	var inverse: Transform3D
	var centre: Vector3
	var radius: float  ## Of a sphere around the solid.

	func distance(point: Vector3) -> float:
		var p := inverse * point
		if kind == Kind.SPHERE:
			return p.length() - half.x
		if kind == Kind.CYLINDER:
			var c := Vector2(Vector2(p.x, p.z).length() - half.x, absf(p.y) - half.y)
			return c.maxf(0.0).length() + minf(maxf(c.x, c.y), 0.0)
		var q := p.abs() - half
		return q.maxf(0.0).length() + minf(q[q.max_axis_index()], 0.0)


var node: StaticBody3D  ## Carries every solid, so its transform is the stage's frame.
var leg: float  ## Metres per leg length.
var _solids: Array[Solid] = []


func _init(leg_length: float, moving: bool) -> void:
	leg = leg_length
	node = AnimatableBody3D.new() if moving else StaticBody3D.new()


func box(centre: Vector3, size: Vector3, basis := Basis.IDENTITY) -> void:
	var shape := BoxShape3D.new()
	shape.size = size * leg
	_add(Kind.BOX, size / 2.0, Transform3D(basis, centre), shape, BoxMesh.new())


func sphere(centre: Vector3, radius: float) -> void:
	var shape := SphereShape3D.new()
	shape.radius = radius * leg
	_add(
		Kind.SPHERE,
		Vector3.ONE * radius,
		Transform3D(Basis.IDENTITY, centre),
		shape,
		SphereMesh.new()
	)


## A cylinder whose axis is the stage's X axis.
func cylinder(centre: Vector3, radius: float, length: float) -> void:
	var shape := CylinderShape3D.new()
	shape.radius = radius * leg
	shape.height = length * leg
	var pose := Transform3D(Basis(Vector3.BACK, PI / 2.0), centre)
	_add(Kind.CYLINDER, Vector3(radius, length / 2.0, radius), pose, shape, CylinderMesh.new())


func to_stage(world_point: Vector3) -> Vector3:
	return node.to_local(world_point) / leg


## Negative inside a solid, and at most `nearest`.
func distance(point: Vector3, nearest := INF) -> float:
	for solid in _solids:
		if point.distance_to(solid.centre) - solid.radius < nearest:
			nearest = minf(nearest, solid.distance(point))
	return nearest


func normal(point: Vector3) -> Vector3:
	var gradient := Vector3.ZERO
	for corner: Vector3 in [
		Vector3(1, -1, -1), Vector3(-1, -1, 1), Vector3(-1, 1, -1), Vector3.ONE
	]:
		gradient += corner * distance(point + corner * 0.001)
	return gradient.normalized()


func _add(kind: Kind, half: Vector3, pose: Transform3D, shape: Shape3D, mesh: Mesh) -> void:
	var solid := Solid.new()
	solid.kind = kind
	solid.half = half
	solid.inverse = pose.inverse()
	solid.centre = pose.origin
	solid.radius = half.length()
	_solids.append(solid)
	var collider := CollisionShape3D.new()
	var visual := MeshInstance3D.new()
	collider.shape = shape
	collider.transform = Transform3D(pose.basis, pose.origin * leg)
	visual.mesh = mesh
	visual.scale = half * 2.0 * leg / mesh.get_aabb().size
	collider.add_child(visual)
	node.add_child(collider)
