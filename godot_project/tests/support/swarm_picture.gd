extends RefCounted
## What a swarm has handed to the renderer, decoded as its vertex shader does.

var _transforms: Array[Transform3D] = []
var _rows: Array[PackedColorArray] = []  ## Each creature's texels.


func _init(swarm: CrawlerSwarm3D):
	for level in levels(swarm):
		var material: ShaderMaterial = level.multimesh.mesh.surface_get_material(0)
		var stride: int = material.get_shader_parameter("skitter_stride")
		var image: Image = material.get_shader_parameter("skitter_poses").get_meta("image")
		var numbers := level.multimesh.buffer
		var per_row := floori(image.get_width() / float(stride))
		for index in level.multimesh.visible_instance_count:
			var n := numbers.slice(12 * index, 12 * index + 12)
			var axes := [0, 1, 2, 3].map(func(at): return Vector3(n[at], n[at + 4], n[at + 8]))
			_transforms.append(
				level.global_transform * Transform3D(axes[0], axes[1], axes[2], axes[3])
			)
			var texels := PackedColorArray()
			for texel in stride:
				var row := floori(index / float(per_row))
				texels.append(image.get_pixel(index % per_row * stride + texel, row))
			_rows.append(texels)


static func levels(swarm: CrawlerSwarm3D) -> Array[MultiMeshInstance3D]:
	var found: Array[MultiMeshInstance3D] = []
	found.assign(
		swarm.get_children(true).filter(
			func(child): return child is MultiMeshInstance3D and not child.is_queued_for_deletion()
		)
	)
	return found


func count() -> int:
	return _transforms.size()


func color(creature: int) -> Color:
	return _rows[creature][0]


## From the mesh's rest space to the world. Part 0 is the body.
func pose(creature: int, part := 0) -> Transform3D:
	if part == 0:
		return _transforms[creature]
	var q := _rows[creature][2 * part - 1]
	var offset := _rows[creature][2 * part]
	var axis := Vector3(q.r, q.g, q.b)
	var turn := func(v: Vector3): return v + 2.0 * axis.cross(axis.cross(v) + q.a * v)
	var axes := [Vector3.RIGHT, Vector3.UP, Vector3.BACK].map(turn)
	var origin := Vector3(offset.r, offset.g, offset.b)
	return _transforms[creature] * Transform3D(axes[0], axes[1], axes[2], origin)


## Every `step`th vertex of one surface of a level's mesh, where it is drawn.
func vertices(creature: int, arrays: Array, step := 1) -> Array:
	var poses := range((_rows[creature].size() + 1) >> 1).map(
		func(part): return pose(creature, part)
	)
	var drawn := []
	for index in range(0, arrays[Mesh.ARRAY_VERTEX].size(), step):
		var rest: Vector3 = arrays[Mesh.ARRAY_VERTEX][index]
		var point := Vector3.ZERO
		for binding in arrays[Mesh.ARRAY_CUSTOM0].slice(4 * index, 4 * index + 4):
			point += (poses[int(binding)] * rest - poses[0].origin) * 2.0 * fmod(binding, 1.0)
		drawn.append(point + poses[0].origin)
	return drawn


func is_finite() -> bool:
	for creature in count():
		for part in (_rows[creature].size() + 1) >> 1:
			if not pose(creature, part).is_finite():
				return false
	return true
