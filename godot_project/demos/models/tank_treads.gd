extends RefCounted
## A tank's two kinds of tread: a textured band whose ground run is skinned to bones, and a link.

const MeshKit := preload("mesh_kit.gd")
const TankKit := preload("tank_kit.gd")
const WIDTH := 0.46
const THICKNESS := 0.06
const PITCH := 0.17


## `wheels` are (z, y, radius), in the order that the band meets them, going back along the ground.
## The first `sprung` of them are road wheels, with a bone at each and one between each two.
static func bands(wheels: Array[Vector3], sprung: int, gauge: float) -> Skeleton3D:
	var stations: Array[Vector3] = [wheels[0]]
	for i in range(1, sprung):
		stations.append_array([wheels[i - 1].lerp(wheels[i], 0.5), wheels[i]])
	var count := stations.size()
	stations.append_array(wheels.slice(sprung))
	var skeleton := Skeleton3D.new()
	skeleton.name = "Skeleton3D"
	skeleton.add_bone("Hull")
	var material := MeshKit.paint("Tread", Color.WHITE, 0.7) as StandardMaterial3D
	material.albedo_texture = _texture()
	for side: String in ["Left", "Right"]:
		var x := gauge * (-0.5 if side == "Left" else 0.5)
		var bones: Array[int] = []
		for i in stations.size():
			bones.append(skeleton.add_bone("Spring%s%d" % [side, i + 1]) if i < count else 0)
			if bones[i]:
				var at := Vector3(x, stations[i].y, stations[i].x)
				skeleton.set_bone_parent(bones[i], 0)
				skeleton.set_bone_rest(bones[i], Transform3D(Basis(), at))
		var band := MeshInstance3D.new()
		band.name = "Tread" + side
		band.mesh = _band(stations, bones, x, material)
		band.skeleton = ^".."
		skeleton.add_child(band)
	skeleton.reset_bone_poses()
	var skin := skeleton.create_skin_from_rest_transforms()
	for band: MeshInstance3D in skeleton.get_children():
		band.skin = skin
	return skeleton


static func link() -> ArrayMesh:
	var kit := TankKit.new()
	var iron := MeshKit.paint("Link", Color("5d5852"), 0.6, 0.3)
	kit.box(iron, Vector3(0, 0.01, 0), Vector3(WIDTH, 0.04, 0.13))
	kit.box(iron, Vector3(0, -0.02, 0), Vector3(WIDTH - 0.04, 0.02, 0.05))
	kit.slab(iron, [Vector2(-0.04, 0.03), Vector2(0.04, 0.03), Vector2(0, 0.11)], 0.015)
	for x: float in [-0.2, 0.0, 0.2]:
		kit.box(iron, Vector3(x, 0.005, 0), Vector3(0.04, 0.025, PITCH))
	return kit.mesh()


static func _band(wheels: Array[Vector3], bones: Array[int], x: float, material: Material) -> Mesh:
	var pins := PackedVector2Array()
	var normals := PackedVector2Array()
	var owners := PackedInt32Array()
	for i in wheels.size():
		var arriving := _tangent(wheels[i - 1], wheels[i])
		var turn := arriving.angle_to(_tangent(wheels[i], wheels[(i + 1) % wheels.size()]))
		var steps := roundi(turn / 0.2)
		for step in steps + 1:
			normals.append(arriving.rotated(turn * step / maxi(steps, 1)))
			var centre := Vector2(wheels[i].x, wheels[i].y)
			pins.append(centre + normals[-1] * (wheels[i].z + THICKNESS / 2.0))
			owners.append(bones[i])
	var lengths := PackedFloat32Array([0.0])
	for i in pins.size():
		lengths.append(lengths[i] + pins[i].distance_to(pins[(i + 1) % pins.size()]))
	var repeat := lengths[-1] / roundf(lengths[-1] / PITCH)
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_material(material)
	surface.set_weights([1.0, 0.0, 0.0, 0.0])
	# The section's corners: across the band, and out from the pins.
	var corners: Array[Vector2] = [Vector2(-1, 1), Vector2(1, 1), Vector2(1, -1), Vector2(-1, -1)]
	for face in 4:
		var facing := (corners[face - 1] + corners[face]) / 2.0
		for i in pins.size():
			for vertex: int in [0, 2, 1, 1, 2, 3]:
				var corner := corners[face - 1 + (vertex & 1)]
				var ring := (i + (vertex >> 1)) % pins.size()
				var at := pins[ring] + normals[ring] * corner.y * THICKNESS / 2.0
				var out := normals[ring] * facing.y
				surface.set_bones([owners[ring], 0, 0, 0])
				surface.set_normal(Vector3(facing.x, out.y, out.x))
				surface.set_uv(Vector2(0.5 + 0.48 * corner.x, lengths[i + (vertex >> 1)] / repeat))
				surface.add_vertex(Vector3(x + corner.x * WIDTH / 2.0, at.y, at.x))
	surface.index()
	return surface.commit()


## The outward normal of the straight run from one wheel to the next.
static func _tangent(from: Vector3, to: Vector3) -> Vector2:
	var offset := Vector2(to.x - from.x, to.y - from.y)
	return offset.normalized().rotated(-acos((from.z - to.z) / offset.length()))


## One plate, with a worn chevron and the gap to the next.
static func _texture() -> Texture2D:
	var image := Image.create(64, 32, false, Image.FORMAT_RGB8)
	image.fill(Color("57524c"))
	for x in 64:
		image.fill_rect(Rect2i(x, 11 + roundi(absf(x - 31.5) / 4.0), 1, 7), Color("8d877d"))
		image.fill_rect(Rect2i(x, 0, 1, 7), Color("3d3935" if (x + 20) % 24 < 5 else "161514"))
	return ImageTexture.create_from_image(image)
