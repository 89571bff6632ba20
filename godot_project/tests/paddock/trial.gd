extends Node
## Rigs a model with one call, runs it at each gait and judges its skin. See README.md.

const SkinOf := preload("skin.gd")
const Figures := preload("figures.gd")
const FROUDE := {"walk": 0.2, "run": 1.2, "trot": 1.0, "gallop": 3.5}
const STRIDES := 8.0
## Whether the model is rigged soundly, at any gait.
const SOUND := {
	"under": [0, 0.05], "stretch": [0, 0.25], "slide": [0, 0.02], "hover": [-0.03, 0.03]
}
const ANY_GAIT := {
	"stride": [0.7, 1.4],
	"lift": [0.03, 0.7],
	"head_pitch": [0, 20],
	"tail": [0.01, 2],
	"arm_out": [0, 50],
}
const BANDS := {
	"walk":
	{
		"duty": [0.55, 0.75],
		"flight": [0, 0],
		"hind_pair": [0.45, 0.5],
		"fore_phase": [0.1, 0.35],
		"bob": [0.01, 0.07],
		"vault": [0.5, 1],
		"arm_swing": [20, 75],
		"arm_opposed": [0.6, 1],
	},
	"run":
	{
		"duty": [0.25, 0.48],
		"hind_pair": [0.45, 0.5],
		"bob": [0.05, 0.16],
		"vault": [-1, -0.5],
		"arm_swing": [40, 100],
		"arm_opposed": [0.3, 1],
	},
	"trot":
	{
		"duty": [0.28, 0.5],
		"hind_pair": [0.45, 0.5],
		"fore_phase": [0.4, 0.56],
		"bob": [0.04, 0.14],
		"vault": [-1, -0.5],
		"trunk_pitch": [0, 10],
	},
	"gallop":
	{
		"duty": [0.18, 0.4],
		"flight": [0.03, 0.6],
		"hind_pair": [0.05, 0.27],
		"bob": [0.08, 0.32],
		"trunk_pitch": [8, 35],
		"spine_bend": [8, 60],
	},
}

## Times life size.
var size := 1.0
## Whether the rigger sees the model's clips, and whether those are judged in its place.
var keeps_clips := false
var plays_clips := false
## The body's `clip_style`.
var clip_style := 1.0


## The models in a key file, with their files as full paths.
static func keys_in(path: String) -> Dictionary:
	var keys: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(path))
	for key in keys.values():
		key.file = path.get_base_dir().path_join(key.file).simplify_path()
	return keys


## `key` describes a model, as an entry of paddock.json does. Its `file` is a full path.
func judge(label: String, key: Dictionary) -> Dictionary:
	var result := {"unsound": [], "unnatural": [], "gaits": {}}
	key = key.merged({"hip_height": key.hip_height * size}, true)
	for gait in key.gaits:
		if plays_clips and not key.gaits[gait]:
			continue
		var world := _floor(key.hip_height)
		var model := load_model(key, world)
		var figures := Figures.new(SkinOf.new(model), key)
		var got: Dictionary
		if plays_clips:
			got = await _play(model, figures, key.gaits[gait])
		else:
			got = await _drive(model, figures, key.hip_height, FROUDE[gait])
		world.free()
		var legs := 4 if key.has("shoulder") else 2
		var natural: Dictionary = ANY_GAIT.merged(BANDS[gait])
		if legs == 4 and gait == "walk":
			natural.erase("vault")
		var sound := SOUND.merged({"stepping": [legs, legs], "turned": [0, 5]})
		sound.merge(key.get("limits", {}), true)
		var unsound := _misses(got, sound, gait)
		var unnatural := _misses(got, natural, gait)
		result.unsound += unsound
		result.unnatural += unnatural
		result.gaits[gait] = got
		print("%-16s %-6s %s" % [label, gait, _line(got, unsound + unnatural, gait)])
	return result


func _drive(model: Node3D, figures: Figures, height: float, froude: float) -> Dictionary:
	var creature: Node3D = SkitterRigger.rig_walker(model)
	if not creature:
		return {"stepping": 0}
	creature.global_transform = Transform3D.IDENTITY
	for body in creature.find_children("*", "SkitterBody", true, false):
		body.clip_style = clip_style
	var basis := model.global_basis.orthonormalized()
	var turned := rad_to_deg(basis.get_rotation_quaternion().angle_to(Quaternion(Vector3.UP, PI)))
	var speed := sqrt(froude * Figures.GRAVITY * height)
	var period := 2.3 * pow(froude, 0.3) * height / speed
	creature.drive(Vector3.FORWARD * speed, 0.0)
	await _record(figures, 2.0 + 3.0 * period)
	await _record(figures, STRIDES * period)
	return figures.work_out(speed, _delta()).merged({"turned": turned})


func _play(model: Node3D, figures: Figures, clip: String) -> Dictionary:
	var player: AnimationPlayer = model.find_children("*", "AnimationPlayer", true, false)[0]
	var animation := player.get_animation(clip)
	animation.loop_mode = Animation.LOOP_LINEAR
	player.play(clip)
	await _record(figures, 0.2)
	await _record(figures, 2.0 * animation.length)
	var speed := figures.treadmill_speed(_delta())
	var move := func(): model.position.z += speed * _delta()
	get_tree().physics_frame.connect(move)
	await _record(figures, 0.2)
	await _record(figures, STRIDES * animation.length)
	get_tree().physics_frame.disconnect(move)
	return figures.work_out(speed, _delta())


func _record(figures: Figures, seconds: float) -> void:
	figures.clear()
	for frame in ceili(seconds / _delta()):
		await get_tree().process_frame
		figures.record()


## The model at life size, standing on y = 0.
func load_model(key: Dictionary, world: Node) -> Node3D:
	var path: String = ProjectSettings.globalize_path(key.file)
	var fbx := path.get_extension().to_lower() == "fbx"
	var document: GLTFDocument = FBXDocument.new() if fbx else GLTFDocument.new()
	var state: GLTFState = FBXState.new() if fbx else GLTFState.new()
	state.create_animations = plays_clips or keeps_clips
	document.append_from_file(path, state)
	var model: Node3D = document.generate_scene(state)
	world.add_child(model)
	var skin := SkinOf.new(model)
	var low: float = Array(skin.rest).map(func(point): return point.y).min()
	var factor: float = (
		key.hip_height / (skin.bones[skin.skeleton.find_bone(key.hip)].origin.y - low)
	)
	model.scale *= factor
	model.position.y = -low * factor
	return model


func _floor(height: float) -> Node3D:
	var ground := StaticBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = Vector3(20 * height, 2, 400 * height + 40)
	shape.position.y = -1.0
	ground.add_child(shape)
	var world := Node3D.new()
	world.add_child(ground)
	add_child(world)
	return world


func _delta() -> float:
	return 1.0 / Engine.physics_ticks_per_second


static func _misses(got: Dictionary, bands: Dictionary, gait: String) -> Array:
	var misses := []
	for name in bands:
		if got.has(name) and not (got[name] >= bands[name][0] and got[name] <= bands[name][1]):
			misses.append(gait + "/" + name)
	return misses


static func _line(got: Dictionary, misses: Array, gait: String) -> String:
	var words := []
	for name in got:
		words.append("%s=%.2f%s" % [name, got[name], "!" if misses.has(gait + "/" + name) else ""])
	return " ".join(words)
