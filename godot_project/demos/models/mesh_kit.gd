extends RefCounted
## Builds a skeleton and a skinned mesh from rounded shapes, each fixed to one bone.
## Positions are in the model's space, in metres.

const SIDES := 12

var _skeleton := Skeleton3D.new()
var _surfaces: Dictionary[Material, SurfaceTool] = {}
var _vertex_counts: Dictionary[Material, int] = {}


static func paint(name: String, colour: Color, roughness: float, metal := 0.0) -> Material:
	var material := StandardMaterial3D.new()
	material.resource_name = name
	material.albedo_color = colour
	material.roughness = roughness
	material.metallic = metal
	return material


static func glow(name: String, colour: Color) -> Material:
	var material := paint(name, colour, 0.3) as StandardMaterial3D
	material.emission_enabled = true
	material.emission = colour
	material.emission_energy_multiplier = 2.0
	return material


## Axes with +Y along `direction` and +X as near to `hinge` as can be.
static func along(direction: Vector3, hinge: Vector3) -> Basis:
	var y := direction.normalized()
	var x := hinge.slide(y).normalized()
	return Basis(x, y, x.cross(y))


## Points at one `x`, from a flat list of each one's y and z.
static func profile(x: float, numbers: PackedFloat32Array) -> Array[Vector3]:
	var points: Array[Vector3] = []
	for index in range(0, numbers.size(), 2):
		points.append(Vector3(x, numbers[index], numbers[index + 1]))
	return points


static func sided(side: String, names: PackedStringArray) -> PackedStringArray:
	return Array(names).map(func(name: String) -> String: return side + name)


func surface_for(material: Material) -> SurfaceTool:
	if not _surfaces.has(material):
		_surfaces[material] = SurfaceTool.new()
		_surfaces[material].begin(Mesh.PRIMITIVE_TRIANGLES)
		_surfaces[material].set_material(material)
	return _surfaces[material]


func skeleton() -> Skeleton3D:
	return _skeleton


func bone(name: String, parent: int, pose: Transform3D) -> int:
	var index := _skeleton.add_bone(name)
	if parent >= 0:
		_skeleton.set_bone_parent(index, parent)
		pose = _skeleton.get_bone_global_rest(parent).affine_inverse() * pose
	_skeleton.set_bone_rest(index, pose)
	_skeleton.reset_bone_pose(index)
	return index


## One bone from each joint to the next, and one at the tip. Returns them, hip first.
func chain(
	names: PackedStringArray, parent: int, joints: Array[Vector3], hinge: Vector3
) -> Array[int]:
	var bones: Array[int] = []
	for i in joints.size():
		var span := mini(i, joints.size() - 2)
		var axes := along(joints[span + 1] - joints[span], hinge)
		parent = bone(names[i], parent, Transform3D(axes, joints[i]))
		bones.append(parent)
	return bones


## An ellipsoid. As `roundness` goes from 1 toward 0 it becomes a box with rounded edges.
func blob(
	on: int, material: Material, at: Vector3, radii: Vector3, roundness := 1.0, axes := Basis()
) -> void:
	var fine := 2 if radii.length() > 0.12 else 1
	var outline := PackedVector2Array()
	for ring in 8 * fine + 1:
		outline.append(_rounded(PI * (ring / (8.0 * fine) - 0.5), roundness))
	var pose := Transform3D(axes * Basis.from_scale(radii), at)
	_lathe(on, material, pose, outline, roundness, SIDES * fine)


## A closed rod whose radii are spread evenly along it, `width` times as wide along `hinge`.
func rod(
	on: int,
	material: Material,
	from: Vector3,
	to: Vector3,
	radii: PackedFloat32Array,
	hinge := Vector3.RIGHT,
	width := 1.0,
	roundness := 1.0
) -> void:
	var length := from.distance_to(to)
	var bevel := minf(0.1 * length, 0.006)
	var outline := PackedVector2Array([Vector2.ZERO, Vector2(maxf(radii[0] - bevel, 0.001), 0.0)])
	for i in radii.size():
		outline.append(Vector2(radii[i], lerpf(bevel, length - bevel, i / (radii.size() - 1.0))))
	outline.append_array([Vector2(maxf(radii[-1] - bevel, 0.001), length), Vector2(0.0, length)])
	var axes := along(to - from, hinge) * Basis.from_scale(Vector3(width, 1.0, 1.0))
	_lathe(on, material, Transform3D(axes, from), outline, roundness, SIDES)


func save(name: String, path: String) -> Error:
	var mesh := ArrayMesh.new()
	for material in _surfaces:
		_surfaces[material].generate_normals()
		_surfaces[material].commit(mesh)
	var root := Node3D.new()
	var instance := MeshInstance3D.new()
	root.name = name
	_skeleton.name = "Skeleton3D"
	instance.name = "Mesh"
	instance.mesh = mesh
	instance.skin = _skeleton.create_skin_from_rest_transforms()
	instance.skeleton = ^".."
	root.add_child(_skeleton)
	_skeleton.add_child(instance)
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	var error := document.append_from_scene(root, state)
	error = error if error else document.write_to_filesystem(state, path)
	root.free()
	return error


## Turns `outline`, pairs of radius and height, about the +Y of `pose`.
func _lathe(
	on: int,
	material: Material,
	pose: Transform3D,
	outline: PackedVector2Array,
	roundness: float,
	sides: int
) -> void:
	var surface := surface_for(material)
	var first: int = _vertex_counts.get(material, 0)
	_vertex_counts[material] = first + outline.size() * sides
	surface.set_bones([on, 0, 0, 0])
	surface.set_weights([1.0, 0.0, 0.0, 0.0])
	for ring in outline:
		for side in sides:
			var across := _rounded(TAU * side / sides, roundness) * ring.x
			surface.add_vertex(pose * Vector3(across.x, ring.y, across.y))
	for ring in outline.size() - 1:
		for side in sides:
			var a := first + ring * sides + side
			var b := first + ring * sides + (side + 1) % sides
			for index: int in [a, b, a + sides, b, b + sides, a + sides]:
				surface.add_index(index)


## A point on a circle that `roundness` squares off.
static func _rounded(angle: float, roundness: float) -> Vector2:
	var point := Vector2.from_angle(angle).snappedf(0.000001)
	return point.sign() * Vector2(pow(absf(point.x), roundness), pow(absf(point.y), roundness))
