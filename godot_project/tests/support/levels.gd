extends RefCounted
## Other people's levels, as collision triangles. They are in the folder `levels` beside the rigs.

const SkinPoints := preload("skin_points.gd")
## Metres along a side of the modular pieces.
const TILE := 4.0


## Returns pairs of triangles and where they go.
static func parts(level: String) -> Array:
	if level == "kaykit_dungeon":
		return _dungeon()
	return [[_obj(level) if level.ends_with(".obj") else _glb(level), Transform3D()]]


static func _path(file: String) -> String:
	return OS.get_environment("SKITTER_RIGS").path_join("../levels").path_join(file)


static func _obj(file: String) -> PackedVector3Array:
	var points := []
	var faces := PackedVector3Array()
	for line in FileAccess.get_file_as_string(_path(file)).split("\n"):
		var words := line.strip_edges().split(" ", false)
		if line.begins_with("v "):
			points.append(Vector3(float(words[1]), float(words[2]), float(words[3])))
		elif line.begins_with("f "):
			for corner in range(3, words.size()):
				for word in [words[1], words[corner], words[corner - 1]]:
					faces.append(points[int(word.get_slice("/", 0)) - 1])
	return faces


## Door leaves are left out.
static func _glb(file: String) -> PackedVector3Array:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	state.handle_binary_image_mode = GLTFState.HANDLE_BINARY_IMAGE_MODE_DISCARD_TEXTURES
	document.append_from_file(_path(file), state)
	var scene := document.generate_scene(state)
	var faces := PackedVector3Array()
	for part in scene.find_children("*", "MeshInstance3D", true, false):
		if not part.name.ends_with("_door"):
			faces.append_array(SkinPoints.space_within(part, scene) * part.mesh.get_faces())
	scene.free()
	return faces


## Four rooms of three tiles square, with doorways, windows, stairs and furniture.
static func _dungeon() -> Array:
	var pieces := {}
	var placed := []
	var put := func(piece: String, x: float, z: float, quarters := 0):
		if not pieces.has(piece):
			var suffix := ".glb" if piece == "wall_doorway" else ".gltf.glb"
			pieces[piece] = _glb("kaykit_dungeon/" + piece + suffix)
		var turn := Basis(Vector3.UP, quarters * PI / 2.0)
		placed.append([pieces[piece], Transform3D(turn, Vector3(x, 0, z) * TILE)])
	for along in 6:
		for row in 6:
			put.call("floor_tile_large", along + 0.5, row + 0.5)
		for line in [0, 3, 6]:
			var opening := "wall_doorway" if line == 3 else "wall_archedwindow_open"
			put.call(opening if along % 3 == 1 else "wall", along + 0.5, line)
			put.call(opening if along % 3 == 1 else "wall", line, along + 0.5, 1)
	var bedrock := BoxMesh.new()
	bedrock.size = Vector3(7.0 * TILE, 1.0, 7.0 * TILE)
	placed.append(
		[bedrock.get_faces(), Transform3D(Basis(), Vector3(3.0 * TILE, -0.6, 3.0 * TILE))]
	)
	put.call("pillar", 1.5, 1.5)
	put.call("table_long", 4.5, 1.5)
	put.call("barrel_large", 0.7, 5.0)
	put.call("wall_corner", 1.8, 4.5)
	put.call("stairs", 5.0, 4.4)
	return placed
