extends RefCounted
## Sculpts one smooth, skinned surface from tapered rods that melt into each other.
## Positions are in the model's space, in metres. The surface is found by surface nets.

const MeshKit := preload("mesh_kit.gd")
const FAR := 1000.0
const CORNERS: Array[Vector3i] = [
	Vector3i(0, 0, 0),
	Vector3i(1, 0, 0),
	Vector3i(0, 1, 0),
	Vector3i(1, 1, 0),
	Vector3i(0, 0, 1),
	Vector3i(1, 0, 1),
	Vector3i(0, 1, 1),
	Vector3i(1, 1, 1)
]


class Rod:
	var bone: int
	var from: Vector3
	var span: Vector3
	var radii: Vector2
	var colour: Color
	## Its size along X, against that across.
	var width: float
	## The distance over which it melts into those before it.
	var melt: float

	func distance(point: Vector3) -> float:
		var share := clampf((point - from).dot(span) / maxf(span.length_squared(), 1e-9), 0.0, 1.0)
		var offset := point - from - span * share
		offset.x /= width
		return (offset.length() - lerpf(radii.x, radii.y, share)) * minf(width, 1.0)

	func bounds(margin: float) -> AABB:
		return AABB(from, span).abs().grow(
			maxf(radii.x, radii.y) * maxf(width, 1.0) + melt + margin
		)


## The colour of the rods that are added next, and how they melt.
var colour := Color.WHITE
var melt := 0.05
## Takes a point, its normal and its colour, and returns the colour to use.
var markings := func(_point: Vector3, _normal: Vector3, plain: Color) -> Color: return plain

var _rods: Array[Rod] = []
var _cell: float
var _origin: Vector3
var _size: Vector3i
var _field := PackedFloat32Array()


func _init(cell: float) -> void:
	_cell = cell


func rod(bone: int, from: Vector3, to: Vector3, radii: Vector2, width := 1.0) -> void:
	var made := Rod.new()
	made.bone = bone
	made.from = from
	made.span = to - from
	made.radii = radii
	made.colour = colour
	made.width = width
	made.melt = melt
	_rods.append(made)


## Adds the surface to `kit`. Nothing is left below y = 0.
func fire(kit: MeshKit, name: String, roughness: float) -> void:
	_fill()
	var material := MeshKit.paint(name, Color.WHITE, roughness) as StandardMaterial3D
	material.vertex_color_use_as_albedo = true
	var surface := kit.surface_for(material)
	var vertices: Dictionary[Vector3i, int] = {}
	for index in _field.size():
		var at := Vector3i(index % _size.x, index / _size.x % _size.y, index / _size.x / _size.y)
		if absf(_field[index]) > 2.0 * _cell:
			continue
		for axis in 3:
			var step := CORNERS[1 << axis]
			if (_field[index] < 0.0) == (_value(at + step) < 0.0):
				continue
			var u := CORNERS[1 << (axis + 1) % 3]
			var v := CORNERS[1 << (axis + 2) % 3]
			var quad: Array[int] = []
			for cube: Vector3i in [at, at - u, at - u - v, at - v]:
				if not vertices.has(cube):
					vertices[cube] = vertices.size()
					_add_vertex(surface, cube)
				quad.append(vertices[cube])
			for corner: int in [0, 2, 1, 0, 3, 2] if _field[index] < 0.0 else [0, 1, 2, 0, 2, 3]:
				surface.add_index(quad[corner])


func _fill() -> void:
	var box := _rods[0].bounds(0.0)
	for each in _rods:
		box = box.merge(each.bounds(4.0 * _cell))
	_origin = (box.position / _cell).floor() * _cell
	_size = Vector3i((box.size / _cell).ceil()) + Vector3i.ONE * 2
	_field.resize(_size.x * _size.y * _size.z)
	_field.fill(FAR)
	for each in _rods:
		var low := Vector3i((each.bounds(2.0 * _cell).position - _origin) / _cell)
		var high := Vector3i((each.bounds(2.0 * _cell).end - _origin) / _cell)
		for z in range(low.z, high.z + 1):
			for y in range(low.y, high.y + 1):
				for x in range(low.x, high.x + 1):
					var index := x + _size.x * (y + _size.y * z)
					var own := each.distance(_origin + Vector3(x, y, z) * _cell)
					var overlap := maxf(each.melt - absf(own - _field[index]), 0.0)
					_field[index] = minf(own, _field[index]) - overlap * overlap / (4.0 * each.melt)


func _value(at: Vector3i) -> float:
	return _field[at.x + _size.x * (at.y + _size.y * at.z)]


## At the mean of the places where the surface crosses the cube's edges.
func _add_vertex(surface: SurfaceTool, cube: Vector3i) -> void:
	var sum := Vector4.ZERO
	var normal := Vector3.ZERO
	for corner in 8:
		var here := _value(cube + CORNERS[corner])
		normal += (Vector3(CORNERS[corner]) - Vector3.ONE * 0.5) * minf(here, 3.0 * _cell)
		for bit: int in [1, 2, 4]:
			var there := _value(cube + CORNERS[corner | bit])
			if (here < 0.0) != (there < 0.0):
				var at := Vector3(CORNERS[corner]) + Vector3(CORNERS[bit]) * here / (here - there)
				sum += Vector4(at.x, at.y, at.z, 1.0)
	var point := _origin + (Vector3(cube) + Vector3(sum.x, sum.y, sum.z) / sum.w) * _cell
	var shares: Dictionary[int, float] = {}
	var tint := Color(0, 0, 0, 0)
	for each in _rods:
		var gap := each.distance(point)
		if gap < 3.0 * each.melt + _cell:
			shares[each.bone] = maxf(shares.get(each.bone, 0.0), exp(-2.2 * gap / each.melt))
			tint += each.colour * exp(-1.5 * gap / _cell)
	var bones: Array[int] = shares.keys()
	bones.sort_custom(func(a: int, b: int) -> bool: return shares[a] > shares[b])
	var weights := Vector4.ZERO
	for slot in mini(bones.size(), 4):
		weights[slot] = shares[bones[slot]]
	weights /= weights.x + weights.y + weights.z + weights.w
	bones.resize(4)
	surface.set_bones(bones)
	surface.set_weights([weights.x, weights.y, weights.z, weights.w])
	surface.set_color(
		(markings.call(point, normal.normalized(), tint / tint.a) as Color).srgb_to_linear()
	)
	surface.add_vertex(Vector3(point.x, maxf(point.y, 0.0), point.z))
