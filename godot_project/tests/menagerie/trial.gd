extends Node
## Rigs a model with one call, and judges the reading and the skin. See README.md.

const SkinOf := preload("skin.gd")
const GRAVITY := 9.8
const WALK_FROUDE := 0.2
const SPRINT_FROUDE := 4.0
const YAWS := {"+Z": 0.0, "+X": 90.0, "-Z": 180.0, "-X": 270.0}
## A vertex touches the floor within this share of the model's size.
const TOUCH := 0.02
const SOUND := {
	"turned": [0, 15],
	"under": [0, 0.06],
	"stretch": [0, 0.3],
	"dragged": [0, 0],
	"support": [0.6, 1]
}
const AGILE := {"hips": [0.7, 2], "under_in_play": [0, 0.06]}
## Seconds, speed as a share of a sprint, and radians a second.
const PLAY := [
	[2.0, 1.0, 0.0], [1.5, 0.0, 0.0], [1.5, 0.7, 0.7], [1.5, -0.2, 0.0], [1.5, 0.0, -2.0]
]

## Whether the rigger sees the model's clips.
var keeps_clips := true
## Whether a sound creature is also tried for being agile.
var plays := true


## Some downloads have lost their textures, of which Godot would log errors.
class Untextured:
	extends GLTFDocumentExtension

	func _import_preflight(state, _extensions):
		var json: Dictionary = state.json
		json.erase("images")
		json.erase("textures")
		json.materials = json.get("materials", []).map(func(_material): return {})
		state.json = json
		return OK


## `key` is an entry of menagerie.json, with a full path for its `file`.
func judge(key: Dictionary, options := {}) -> Dictionary:
	var world := Node3D.new()
	add_child(world)
	var result := await _judge_in(world, key, options)
	world.free()
	return result


## Puts a model in `world` at life size, on y = 0. Returns the `model`, its `skin` and its `size`.
func load_model(key: Dictionary, world: Node) -> Dictionary:
	var model := _read_file(key.file)
	world.add_child(model)
	var skin := SkinOf.new(model)
	var box := SkinOf.bounds(skin.rest)
	var factor: float = key.height / box.size.y
	model.scale *= factor
	model.position.y = (model.position.y - box.position.y) * factor
	skin.measure_rest()
	var size := maxf(key.height, 0.3 * box.get_longest_axis_size() * factor)
	return {"model": model, "skin": skin, "size": size}


## The way that a model faces as it is loaded, in the world.
static func facing(key: Dictionary) -> Vector3:
	var faces = key.get("faces", "+Z")
	return Vector3.BACK.rotated(Vector3.UP, deg_to_rad(YAWS.get(faces, faces)))


func _judge_in(world: Node3D, key: Dictionary, options: Dictionary) -> Dictionary:
	var loaded := load_model(key, world)
	var model: Node3D = loaded.model
	var skin: SkinOf = loaded.skin
	var size: float = loaded.size
	var ahead := model.global_basis.inverse() * facing(key)
	_floor(world, size)
	var report := SkitterRigger.rig_walker_with_report(model, options)
	if not report.creature:
		return {"verdict": "refused", "misses": [report.problem]}
	var misses := _misread(report, key)
	var clumsy := []
	if not misses and key.legs > 0:
		report.creature.global_transform = Transform3D.IDENTITY
		var turned := rad_to_deg((model.global_basis * ahead).angle_to(Vector3.FORWARD))
		misses = _misses((await _walk(report, skin, size)).merged({"turned": turned}), SOUND)
		if not misses and plays and key.build == "upright":
			clumsy = _misses(await _play(report, skin, size), AGILE)
	if misses:
		return {"verdict": "warned" if report.problem else "silent", "misses": misses}
	return {"verdict": "sound" if clumsy or not plays else "agile", "misses": clumsy}


func _misread(report: Dictionary, key: Dictionary) -> Array:
	var misses := []
	if report.build not in key.build.split("|"):
		misses.append("build=" + report.build)
	if key.legs >= 0 and report.legs.size() != key.legs:
		misses.append("legs=%d" % report.legs.size())
	if key.get("wings", false) and report.wings.size() < 2:
		misses.append("wings=%d" % report.wings.size())
	return misses


func _walk(report: Dictionary, skin: SkinOf, size: float) -> Dictionary:
	var speed := sqrt(WALK_FROUDE * GRAVITY * report.size)
	var stride: float = 1.5 * report.size / speed
	report.creature.drive(Vector3.FORWARD * speed, 0.0)
	await _wait(1.5 + 2.0 * stride)
	var got := {"under": 0.0, "stretch": 0.0, "support": 0.0}
	var dragged := range(skin.rest.size()).filter(func(i): return not skin.follows(i, report.tail))
	var samples := 40
	for sample in samples:
		await _wait(2.7 * stride / samples)
		var before := skin.posed()
		await get_tree().process_frame
		var now := skin.posed()
		var touches := func(i): return now[i].y < TOUCH * size
		var is_still := func(i): return now[i].distance_to(before[i]) < 0.35 * speed * _delta()
		got.under = maxf(got.under, -SkinOf.bounds(now).position.y / size)
		got.stretch = maxf(got.stretch, skin.stretch(now) / size)
		got.support += float(range(now.size()).filter(touches).any(is_still))
		dragged = dragged.filter(func(i): return touches.call(i) and not is_still.call(i))
	return got.merged({"support": got.support / samples, "dragged": dragged.size()}, true)


## Starts, stops, turns and backs, each asked for at once, as a key press does.
func _play(report: Dictionary, skin: SkinOf, size: float) -> Dictionary:
	var sprint := sqrt(SPRINT_FROUDE * GRAVITY * report.size)
	report.creature.drive(Vector3.ZERO, 0.0)
	await _wait(3.0)
	var standing: Array = Array(report.legs).map(skin.height_of)
	var got := {"hips": 1.0, "under_in_play": 0.0}
	for move: Array in PLAY:
		report.creature.drive(Vector3.FORWARD * sprint * move[1], move[2])
		for sample in roundi(move[0] * 20):
			await _wait(0.05)
			for leg in standing.size():
				got.hips = minf(got.hips, skin.height_of(report.legs[leg]) / standing[leg])
			got.under_in_play = maxf(
				got.under_in_play, -SkinOf.bounds(skin.posed()).position.y / size
			)
	return got


func _read_file(path: String) -> Node3D:
	var fbx := path.get_extension().to_lower() == "fbx"
	var document: GLTFDocument = FBXDocument.new() if fbx else GLTFDocument.new()
	var state: GLTFState = FBXState.new() if fbx else GLTFState.new()

	state.create_animations = keeps_clips
	var untextured := Untextured.new()
	GLTFDocument.register_gltf_document_extension(untextured)
	document.append_from_file(path, state)
	GLTFDocument.unregister_gltf_document_extension(untextured)
	return document.generate_scene(state)


func _floor(world: Node3D, size: float) -> void:
	var ground := StaticBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = Vector3(100 * size + 100, 2, 100 * size + 100)
	shape.position.y = -1.0
	ground.add_child(shape)
	world.add_child(ground)


func _wait(seconds: float) -> void:
	for frame in maxi(1, roundi(seconds / _delta())):
		await get_tree().process_frame


func _delta() -> float:
	return 1.0 / Engine.physics_ticks_per_second


static func _misses(got: Dictionary, bands: Dictionary) -> Array:
	var outside := func(name):
		return not (got[name] >= bands[name][0] and got[name] <= bands[name][1])
	return bands.keys().filter(outside).map(func(name): return "%s=%.2f" % [name, got[name]])
