extends RefCounted
## A sample of a model's skin, posed on the CPU. Meshes on bone attachments count too.

const READ_EDGES := 15000
const KEPT_EDGES := 600

## The sampled vertices in the world at rest. Each two in a row share an edge.
var rest := PackedVector3Array()

var _skeleton: Skeleton3D
var _bones: Array[Transform3D] = []
## For each vertex, rows of [bone, place in that bone's space, weight].
var _vertices := []


func _init(model: Node) -> void:
	for skeleton: Skeleton3D in model.find_children("*", "Skeleton3D", true, false):
		if not _skeleton or skeleton.get_bone_count() > _skeleton.get_bone_count():
			_skeleton = skeleton
	var meshes := _skeleton.find_children("*", "MeshInstance3D", true, false)
	var triangles := 0
	for mesh: MeshInstance3D in meshes:
		triangles += mesh.mesh.get_faces().size() / 3
	for mesh: MeshInstance3D in meshes:
		for surface in mesh.mesh.get_surface_count():
			_read(mesh, mesh.mesh.surface_get_arrays(surface), maxi(1, triangles / READ_EDGES))
	_thin()
	measure_rest()
	_skeleton.skeleton_updated.connect(_capture)


## Call again after moving or scaling the model.
func measure_rest() -> void:
	_bones.clear()
	for bone in _skeleton.get_bone_count():
		_bones.append(_skeleton.global_transform * _skeleton.get_bone_global_rest(bone))
	rest = posed()


func posed() -> PackedVector3Array:
	var points := PackedVector3Array()
	for rows: Array in _vertices:
		var point := Vector3.ZERO
		var total := 0.0
		for row: Array in rows:
			point += _bones[row[0]] * row[1] * row[2]
			total += row[2]
		points.append(point / total)
	return points


## The most that a sampled edge has grown, in metres.
func stretch(now: PackedVector3Array) -> float:
	var worst := 0.0
	for i in range(0, now.size(), 2):
		worst = maxf(worst, now[i].distance_to(now[i + 1]) - rest[i].distance_to(rest[i + 1]))
	return worst


func height_of(bone: String) -> float:
	return _bones[_skeleton.find_bone(bone)].origin.y


## Whether the bone that moves a vertex most is one of these, or hangs from one.
func follows(vertex: int, names: Array) -> bool:
	var bone: int = _heaviest(vertex)[0]
	while bone >= 0 and _skeleton.get_bone_name(bone) not in names:
		bone = _skeleton.get_bone_parent(bone)
	return bone >= 0


static func bounds(points: PackedVector3Array) -> AABB:
	var box := AABB(points[0], Vector3.ZERO)
	for point in points:
		box = box.expand(point)
	return box


## Keeps edges evenly, and for each bone the farthest along its axes, such as a leg's tip.
func _thin() -> void:
	var kept := {}
	for edge in range(0, _vertices.size() / 2, maxi(1, _vertices.size() / 2 / KEPT_EDGES)):
		kept[edge] = true
	var farthest := {}
	for vertex in _vertices.size():
		var row := _heaviest(vertex)
		for side in 6:
			var reach: float = row[1][side % 3] * (1.0 if side < 3 else -1.0)
			if reach > farthest.get([row[0], side], [-INF])[0]:
				farthest[[row[0], side]] = [reach, vertex / 2]
	for best: Array in farthest.values():
		kept[best[1]] = true
	var all := _vertices
	_vertices = []
	for edge: int in kept:
		_vertices.append_array(all.slice(2 * edge, 2 * edge + 2))


func _heaviest(vertex: int) -> Array:
	return _vertices[vertex].reduce(func(a, b): return a if a[2] > b[2] else b)


func _capture() -> void:
	for bone in _bones.size():
		_bones[bone] = _skeleton.global_transform * _skeleton.get_bone_global_pose(bone)


func _read(mesh: MeshInstance3D, arrays: Array, every: int) -> void:
	var holder: Node = mesh
	var offset := Transform3D()
	while holder != _skeleton and not holder is BoneAttachment3D:
		offset = holder.transform * offset
		holder = holder.get_parent()
	var skinned: bool = mesh.skin != null and arrays[Mesh.ARRAY_BONES] != null
	if not skinned and holder == _skeleton:
		return
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var corners = arrays[Mesh.ARRAY_INDEX] if arrays[Mesh.ARRAY_INDEX] else range(points.size())
	for triangle in range(0, corners.size() / 3, every):
		var edge := []
		for end in 2:
			var i: int = corners[triangle * 3 + (triangle + end) % 3]
			if skinned:
				edge.append(_weights(mesh.skin, arrays, i))
			else:
				edge.append([[_skeleton.find_bone(holder.bone_name), offset * points[i], 1.0]])
		# A vertex with no weights follows no bone, so no rig can move it.
		if [] not in edge:
			_vertices.append_array(edge)


func _weights(skin: Skin, arrays: Array, i: int) -> Array:
	var point: Vector3 = arrays[Mesh.ARRAY_VERTEX][i]
	var width: int = arrays[Mesh.ARRAY_BONES].size() / arrays[Mesh.ARRAY_VERTEX].size()
	var rows := []
	for slot in range(i * width, (i + 1) * width):
		var weight: float = arrays[Mesh.ARRAY_WEIGHTS][slot]
		var bind: int = arrays[Mesh.ARRAY_BONES][slot]
		if weight > 0.0:
			var bone := maxi(
				_skeleton.find_bone(skin.get_bind_name(bind)), skin.get_bind_bone(bind)
			)
			rows.append([bone, skin.get_bind_pose(bind) * point, weight])
	return rows
