@tool
extends RefCounted
## Measures how far a demo tank's treads slide along the ground, from what is drawn.
##
## It follows marks on each tread's outer face: links, or repeats of the texture. While a mark
## touches the ground, its slide along the track is added up, and so is its side's travel.

## Metres from the ground within which a mark touches it.
const TOUCH := 0.004
const HALF_THICKNESS := 0.03

## The worst height of any mark under the ground, and how often a mark was seen touching it.
var sunk := 0.0
var touches := 0

var _tank: Node3D
var _gap: Callable
var _space: Node3D
var _slid := 0.0
var _travelled := 0.0
## For each side: its marks on the ground, its middle, its texture's offset, and its mesh.
var _down := {"Left": {}, "Right": {}}
var _middles := {}
var _offsets := {}
var _outlines := {}


## `gap` gives a point's height over the ground. Points are in `space`, if the ground moves.
func _init(tank: Node3D, gap: Callable, space: Node3D = null):
	_tank = tank
	_gap = gap
	_space = space


static func links_of(instance: MultiMeshInstance3D) -> Array:
	var rows := instance.multimesh.buffer
	var links := []
	for i in range(0, rows.size(), 12):
		var column := func(c): return Vector3(rows[i + c], rows[i + 4 + c], rows[i + 8 + c])
		links.append(Transform3D(column.call(0), column.call(1), column.call(2), column.call(3)))
	return links


## Call after every frame.
func look():
	var hull := _drawn(_tank)
	for side in _down:
		var middle := hull * Vector3(-1.2 if side == "Left" else 1.2, 0, 0)
		var step := absf((middle - _middles.get(side, middle)).dot(hull.basis.z))
		_middles[side] = middle
		var marks := _marks(side)
		var down: Dictionary = _down[side]
		for id in marks:
			var gap: float = _gap.call(marks[id])
			sunk = maxf(sunk, -gap)
			if gap > TOUCH:
				marks[id] = null
			elif down.has(id):
				down[id].slide += (marks[id] - down[id].at).dot(hull.basis.z)
				down[id].at = marks[id]
				_travelled += step
				touches += 1
			else:
				down[id] = {"at": marks[id], "slide": 0.0}
		for id in down.keys():
			if marks.get(id) == null:
				_slid += absf(down[id].slide)
				down.erase(id)


## Each mark's slide from touching down to lifting off, as a share of the travel meanwhile.
func slip() -> float:
	var slid := _slid
	for mark in _down.Left.values() + _down.Right.values():
		slid += absf(mark.slide)
	return slid / _travelled if touches > 200 else INF


func _drawn(node: Node3D) -> Transform3D:
	var space := _space.get_global_transform_interpolated() if _space else Transform3D()
	return space.affine_inverse() * node.get_global_transform_interpolated()


func _marks(side: String) -> Dictionary:
	var instance: MultiMeshInstance3D = _tank.get_node("Track" + side).get_link_instance()
	if not instance:
		return _texture_marks(side)
	var marks := {}
	var links := links_of(instance)
	var drawn := _drawn(instance)
	for i in links.size():
		if links[i].basis.y.y > 0.9:
			marks[i] = drawn * links[i] * (Vector3.DOWN * HALF_THICKNESS)
	return marks


## Where V, with the material's offset, is a whole number on the skinned underside.
func _texture_marks(side: String) -> Dictionary:
	var tread: MeshInstance3D = _tank.find_child("Tread" + side)
	var skeleton: Skeleton3D = tread.get_parent()
	var offset: float = tread.get_active_material(0).uv1_offset.y
	offset += roundf(_offsets.get(side, offset) - offset)
	_offsets[side] = offset
	if not _outlines.has(side):
		_outlines[side] = _underside(tread)
	var marks := {}
	var last := []
	for vertex in _outlines[side]:
		var bone := skeleton.find_bone(tread.skin.get_bind_name(vertex.bind))
		var pose := skeleton.get_bone_global_pose(bone) * tread.skin.get_bind_pose(vertex.bind)
		var next := [vertex.v + offset, _drawn(skeleton) * pose * vertex.at]
		for mark in range(ceili(last[0]), ceili(next[0])) if last else []:
			marks[mark] = last[1].lerp(next[1], inverse_lerp(last[0], next[0], mark))
		last = next
	return marks


func _underside(tread: MeshInstance3D) -> Array:
	var arrays := tread.mesh.surface_get_arrays(0)
	var by_v := {}
	for i in arrays[Mesh.ARRAY_VERTEX].size():
		var at: Vector3 = arrays[Mesh.ARRAY_VERTEX][i]
		var v: float = arrays[Mesh.ARRAY_TEX_UV][i].y
		if at.y < 0.001:
			at.x = tread.get_aabb().get_center().x
			by_v[v] = {"at": at, "v": v, "bind": arrays[Mesh.ARRAY_BONES][4 * i]}
	by_v.sort()
	return by_v.values()
