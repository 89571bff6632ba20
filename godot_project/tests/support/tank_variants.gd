extends RefCounted
## Tanks as people might have saved them, and their skin as it is drawn.

const SkinPoints := preload("skin_points.gd")


## Our own, with its treads in one scene.
static func ours() -> Node3D:
	var model: Node3D = load("res://demos/models/tank.glb").instantiate()
	model.add_child(load("res://demos/models/tank_treads.glb").instantiate())
	return model


static func real() -> Node3D:
	var document := FBXDocument.new()
	var state := FBXState.new()
	var file := OS.get_environment("SKITTER_RIGS").path_join("quat_tank/Tank.fbx")
	document.append_from_file(file, state)
	return document.generate_scene(state)


static func meshes(root: Node) -> Array:
	return root.find_children("*", "MeshInstance3D", true, false)


## The model inside another node, with other axes or another scale.
static func turned(model: Node3D, axes: Basis) -> Node3D:
	var root := Node3D.new()
	model.transform = Transform3D(axes, axes * Vector3(3, 1, -2))
	root.add_child(model)
	return root


static func renamed(model: Node3D) -> Node3D:
	for index in meshes(model).size():
		meshes(model)[index].name = "Object%d" % index
	for skeleton: Skeleton3D in model.find_children("*", "Skeleton3D", true, false):
		var names := {}
		for bone in skeleton.get_bone_count():
			names[skeleton.get_bone_name(bone)] = "Bone%d" % bone
			skeleton.set_bone_name(bone, "Bone%d" % bone)
		for instance in meshes(skeleton):
			instance.skin = instance.skin.duplicate()
			for bind in instance.skin.get_bind_count():
				instance.skin.set_bind_name(bind, names.get(instance.skin.get_bind_name(bind), ""))
	return model


## A flat model with no bones, and every origin at the same place. Meshes for which `group` gives
## one name are joined into one surface. `remap` changes UVs.
static func merged(model: Node3D, group: Callable, remap := func(uv): return uv) -> Node3D:
	var tools := {}
	for instance in meshes(model):
		var key: String = group.call(instance.name)
		if not tools.has(key):
			tools[key] = SurfaceTool.new()
			tools[key].begin(Mesh.PRIMITIVE_TRIANGLES)
			tools[key].set_material(instance.get_active_material(0))
		for surface in instance.mesh.get_surface_count():
			var arrays: Array = instance.mesh.surface_get_arrays(surface)
			var points := skin(instance, surface, model, true)
			for index in arrays[Mesh.ARRAY_INDEX]:
				var uvs = arrays[Mesh.ARRAY_TEX_UV]
				tools[key].set_uv(remap.call(uvs[index]) if uvs else Vector2.ZERO)
				tools[key].set_smooth_group(-1)
				tools[key].add_vertex(points[index])
	model.free()
	var root := Node3D.new()
	for key in tools:
		var instance := MeshInstance3D.new()
		tools[key].generate_normals()
		instance.name = key
		instance.mesh = tools[key].commit()
		root.add_child(instance)
	return root


## A surface's vertices as they are posed, or at rest, in the space of a node above it.
static func skin(
	instance: MeshInstance3D, surface: int, space: Node, at_rest := false
) -> PackedVector3Array:
	var arrays := instance.mesh.surface_get_arrays(surface)
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	if not instance.skin:
		return SkinPoints.space_within(instance, space) * points
	var skeleton: Skeleton3D = instance.get_node(instance.skeleton)
	var poses := []
	for bind in instance.skin.get_bind_count():
		var bone_name := instance.skin.get_bind_name(bind)
		var bone := (
			skeleton.find_bone(bone_name) if bone_name else instance.skin.get_bind_bone(bind)
		)
		var pose := (
			skeleton.get_bone_global_rest(bone) if at_rest else skeleton.get_bone_global_pose(bone)
		)
		poses.append(pose * instance.skin.get_bind_pose(bind))
	var bones: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var weights: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	for index in points.size():
		var point := Vector3.ZERO
		var total := 0.0
		for slot in range(4 * index, 4 * index + 4):
			if weights[slot] > 0.0:
				point += poses[bones[slot]] * points[index] * weights[slot]
				total += weights[slot]
		points[index] = point / total
	return SkinPoints.space_within(skeleton, space) * points


## Every vertex that a triangle uses, in the space of a node above them all.
static func drawn(root: Node3D, space: Node) -> PackedVector3Array:
	var all := PackedVector3Array()
	for instance in meshes(root):
		for surface in instance.mesh.get_surface_count():
			var points := skin(instance, surface, space)
			var indices = instance.mesh.surface_get_arrays(surface)[Mesh.ARRAY_INDEX]
			var used := {}
			for index in indices if indices else range(points.size()):
				used[index] = points[index]
			all.append_array(used.values() if used.size() > 1 else [])
	return all
