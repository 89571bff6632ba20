@tool
extends "humanoid_suite.gd"
## Rigs shooters, and builds what they walk on.

const SOLDIER := "res://demos/models/soldier.glb"
const CLIPS := "res://demos/models/soldier_clips.res"
## A file in SKITTER_RIGS, its sides, and its hip, knee, ankle and toe with % for the side.
const HEROES := {
	"soldier":
	[
		"",
		["Left", "Right"],
		["mixamorig_%sUpLeg", "mixamorig_%sLeg", "mixamorig_%sFoot", "mixamorig_%sToeBase"]
	],
	"ual_rigify":
	[
		"ual_rigify/AnimationLibrary_Godot_Standard.gltf",
		["L", "R"],
		["DEF-thigh.%s", "DEF-shin.%s", "DEF-foot.%s", "DEF-toe.%s"]
	],
	"mannequiny":
	["mannequiny/mannequiny.glb", ["l", "r"], ["thigh.%s", "calf.%s", "foot.%s", "ball.%s"]],
	"rogue":
	["kaykit_rogue/Rogue.glb", ["l", "r"], ["upperleg.%s", "lowerleg.%s", "foot.%s", "toes.%s"]],
	"quat_woman":
	["quat_woman/Soldier.glb", ["L", "R"], ["UpperLeg.%s", "LowerLeg.%s", "Foot.%s", "Foot.%s"]],
}


## Null if the test has been skipped. Our soldier has its clips.
func model_of(rig: String) -> Node3D:
	var folder := OS.get_environment("SKITTER_RIGS")
	if HEROES[rig][0].is_empty():
		return soldier()
	if folder.is_empty():
		return third_party(HEROES[rig][0])
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	check(document.append_from_file(folder.path_join(HEROES[rig][0]), state) == OK, "it loads")
	# As the importer does, this keeps a track that holds a bone still.
	return document.generate_scene(state, 30.0, false, false)


## It faces -Z.
func shooter(rig := "soldier", options := {}, at := Vector3.ZERO) -> SkitterShooter:
	var model := model_of(rig)
	if not model:
		return null
	var made := SkitterRigger.rig_shooter(model, load(RIFLE).instantiate(), options)
	made.transform = Transform3D(Basis(), at)
	return add(made)


## The names of hip, knee, ankle and toe of each leg, the left first.
func leg_bones(rig: String) -> Array:
	return HEROES[rig][1].map(func(side): return HEROES[rig][2].map(func(bone): return bone % side))


## Steps that rise toward -Z from `start`, to a landing 3 m long, and fall again.
## Returns the z at which they end.
func staircase(start: float, rise: float, run: float, count: int, as_mesh := false) -> float:
	var length := 2.0 * count * run + 3.0
	var faces := PackedVector3Array()
	for step in count:
		var low := Vector3(-2, step * rise, start - length + step * run)
		var high := Vector3(2, (step + 1) * rise, start - step * run)
		if as_mesh:
			var box := BoxMesh.new()
			box.size = high - low
			faces.append_array(Transform3D(Basis(), (low + high) / 2.0) * box.get_faces())
		else:
			block(low, high)
	if as_mesh:
		var shape := ConcavePolygonShape3D.new()
		shape.set_faces(faces)
		solid(shape)
	return start - length


## A slab that rises toward -Z from `start`.
func ramp(start: Vector3, slope_degrees: float, length := 6.0):
	var tilt := Basis(Vector3.RIGHT, deg_to_rad(slope_degrees))
	var middle := start + tilt * Vector3(0, -0.5, -length / 2.0)
	return solid(box_shape(Vector3(4, 1, length)), Transform3D(tilt, middle))


func clear():
	for child in get_children():
		child.free()


## Calls a function in a physics tick, and returns what it does.
func in_tick(work: Callable):
	await get_tree().physics_frame
	return work.call()
