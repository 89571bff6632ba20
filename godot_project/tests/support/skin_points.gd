@tool
extends RefCounted
## Where a model's visible vertices are, worked out from its final bones.


static func space_within(node: Node3D, top: Node3D) -> Transform3D:
	return Transform3D() if node == top else space_within(node.get_parent(), top) * node.transform


## `bones` is a Bones. The points are global.
static func of(model: Node, bones) -> PackedVector3Array:
	var points := PackedVector3Array()
	for mesh: MeshInstance3D in model.find_children("*", "MeshInstance3D", true, false):
		var binds := []
		for bind in mesh.skin.get_bind_count() if mesh.skin else 0:
			var bone = String(mesh.skin.get_bind_name(bind))
			binds.append(
				(
					bones.pose(bone if bone else mesh.skin.get_bind_bone(bind))
					* mesh.skin.get_bind_pose(bind)
				)
			)
		for surface in mesh.mesh.get_surface_count():
			var arrays := mesh.mesh.surface_get_arrays(surface)
			var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
			points.append_array(
				_skinned(arrays, binds) if binds else mesh.global_transform * vertices
			)
	return points


static func _skinned(arrays: Array, binds: Array) -> PackedVector3Array:
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var weights: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	var each := indices.size() / points.size()
	for vertex in points.size():
		var sum := Vector3.ZERO
		var total := 0.0
		for slot in range(vertex * each, (vertex + 1) * each):
			if weights[slot]:
				sum += binds[indices[slot]] * points[vertex] * weights[slot]
				total += weights[slot]
		points[vertex] = sum / total
	return points
