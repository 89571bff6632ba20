@tool
extends "../tank/hills.gd"
## Low hills with a round track over them, fences across that, and grass and trees about.

## The radius of the track, in metres.
const TRACK := 30.0
const FENCE_HEIGHT := 0.9
const FENCE_WIDTH := 4.4
## Where the fences stand on the track, in radians to the left from +X.
const FENCES: Array[float] = [0.0, 1.4, 3.3]
const TUFTS := 9000
const TREES := 70


static func ground_at(x: float, z: float) -> float:
	var hills := 1.3 * sin(x * 0.11 + 1.0) * cos(z * 0.1) + 0.35 * sin(x * 0.2 + z * 0.17)
	var from_fence := Vector2(x - TRACK, z).length()
	return (
		hills * smoothstep(5.0, 22.0, from_fence)
		+ 9.0 * smoothstep(42.0, 64.0, Vector2(x, z).length())
	)


func _ready() -> void:
	super()
	for angle in FENCES:
		_build_fence(angle)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var blades := _paint(PrismMesh.new(), Color(0.33, 0.48, 0.2))
	_scatter(blades, TUFTS, Vector3(0.05, 0.3, 0.03), 0.1, 2.6, random)
	var bloom := _paint(_ball(), Color(0.98, 0.92, 0.6))
	_scatter(bloom, TUFTS / 10, Vector3.ONE * 0.07, 0.12, 2.8, random)
	var trunk := _paint(CylinderMesh.new(), Color(0.33, 0.23, 0.16))
	var crown := _paint(_ball(), Color(0.2, 0.37, 0.17))
	for part: Array in [[trunk, Vector3(0.4, 1.6, 0.4), 1.4], [crown, Vector3(3.6, 4.2, 3.6), 4.4]]:
		random.seed = 2
		_scatter(part[0], TREES, part[1], part[2], 13.0, random)


func _height_at(x: float, z: float) -> float:
	return ground_at(x, z)


func _build_fence(angle: float) -> void:
	var place := Transform3D(Basis(), Vector3.RIGHT * TRACK).rotated(Vector3.UP, angle)
	place.origin.y = ground_at(place.origin.x, place.origin.z)
	var paint := StandardMaterial3D.new()
	paint.albedo_color = Color(0.93, 0.9, 0.84)
	var boards: Array[AABB] = []
	for side: float in [-0.5, 0.5]:
		# A post goes as far into the ground as it stands out, so that it suits a slope.
		var post := Vector3(0.16, 2.0 * (FENCE_HEIGHT + 0.4), 0.16)
		boards.append(AABB(Vector3.RIGHT * side * FENCE_WIDTH, post))
	for rail: float in [0.35, 0.65, 0.95]:
		boards.append(AABB(Vector3.UP * rail * FENCE_HEIGHT, Vector3(FENCE_WIDTH, 0.1, 0.07)))
	for board in boards:
		var box := CSGBox3D.new()
		box.size = board.size
		box.transform = place.translated_local(board.position)
		box.material = paint
		box.use_collision = true
		add_child(box)


## Puts copies of a mesh on the ground, at least `margin` from the middle of the track.
func _scatter(
	mesh: Mesh,
	count: int,
	size: Vector3,
	raised: float,
	margin: float,
	random: RandomNumberGenerator
) -> void:
	var copies := MultiMesh.new()
	copies.transform_format = MultiMesh.TRANSFORM_3D
	copies.mesh = mesh
	copies.instance_count = count
	for index in count:
		var aside := (margin + 14.0 * random.randf() ** 2.0) * (1.0 if index % 2 else -1.0)
		var at := Vector3.RIGHT.rotated(Vector3.UP, random.randf() * TAU) * (TRACK - 1.5 + aside)
		var grown := random.randf_range(0.7, 1.3)
		at.y = ground_at(at.x, at.z) + raised * grown
		var turn := Basis.from_euler(Vector3(random.randfn(0.0, 0.04 / size.y), at.x * 9.0, 0.0))
		copies.set_instance_transform(index, Transform3D(turn.scaled_local(size * grown), at))
	var view := MultiMeshInstance3D.new()
	view.multimesh = copies
	add_child(view)


static func _ball() -> SphereMesh:
	var ball := SphereMesh.new()
	ball.radial_segments = 8
	ball.rings = 4
	return ball


static func _paint(mesh: PrimitiveMesh, colour: Color) -> Mesh:
	var paint := StandardMaterial3D.new()
	paint.albedo_color = colour
	mesh.material = paint
	return mesh
