extends RefCounted
## A soldier with Mixamo's 65 bones, names and axes, in a T-pose. It faces +Z, so its left is +X.

const MeshKit := preload("mesh_kit.gd")
const SoldierClips := preload("soldier_clips.gd")
const PREFIX := "mixamorig_"
## Each finger's knuckle, out from the wrist and forward of it, and the length of a segment.
const FINGERS: Dictionary[String, Vector3] = {
	"Index": Vector3(0.092, 0.031, 0.028),
	"Middle": Vector3(0.095, 0.01, 0.031),
	"Ring": Vector3(0.091, -0.011, 0.028),
	"Pinky": Vector3(0.084, -0.031, 0.023),
}

var _kit := MeshKit.new()
var _cloth := MeshKit.paint("Cloth", Color("4d5a48"), 0.9)
var _armour := MeshKit.paint("Armour", Color("a89c78"), 0.55)
var _webbing := MeshKit.paint("Webbing", Color("262b2b"), 0.75)
var _trim := MeshKit.paint("Trim", Color("e0762a"), 0.5)
var _visor := MeshKit.paint("Visor", Color("12384d"), 0.15, 0.5)


func save() -> Array[Error]:
	var hips := _trunk()
	for side: String in ["Left", "Right"]:
		var mirror := Vector3(1 if side == "Left" else -1, 1, 1)
		_arm(side, mirror)
		_leg(side, mirror, hips)
	var clips := SoldierClips.new(_kit.skeleton()).library()
	return [
		ResourceSaver.save(
			clips, "res://demos/models/soldier_clips.res", ResourceSaver.FLAG_COMPRESS
		),
		_kit.save("Soldier", "res://demos/models/soldier.glb"),
	]


func _trunk() -> int:
	var joints: Array[Vector3] = []
	joints.assign(
		[1.0, 1.1, 1.22, 1.35, 1.51, 1.6, 1.8].map(func(y: float) -> Vector3: return Vector3.UP * y)
	)
	var names: PackedStringArray = ["Hips", "Spine", "Spine1", "Spine2", "Neck", "Head"]
	var on := _chain("", names + PackedStringArray(["HeadTop_End"]), -1, joints, Vector3.RIGHT)
	_kit.blob(on[0], _cloth, Vector3(0, 0.97, -0.005), Vector3(0.165, 0.115, 0.115), 0.85)
	_kit.blob(on[0], _webbing, Vector3(0, 1.045, 0), Vector3(0.165, 0.028, 0.12), 0.7)
	_kit.blob(on[0], _armour, Vector3(0, 1.045, 0.118), Vector3(0.032, 0.022, 0.01), 0.35)
	_kit.blob(on[0], _armour, Vector3(0, 1.02, -0.135), Vector3(0.085, 0.045, 0.035), 0.35)
	_kit.blob(on[1], _cloth, Vector3(0, 1.14, 0), Vector3(0.145, 0.13, 0.105), 0.85)
	_kit.blob(on[2], _webbing, Vector3(0, 1.24, 0), Vector3(0.158, 0.12, 0.118), 0.65)
	_kit.blob(on[3], _webbing, Vector3(0, 1.38, -0.005), Vector3(0.172, 0.13, 0.118), 0.7)
	_kit.blob(on[3], _armour, Vector3(0, 1.365, 0.085), Vector3(0.13, 0.095, 0.05), 0.5)
	_kit.blob(on[3], _trim, Vector3(0.07, 1.41, 0.13), Vector3(0.03, 0.01, 0.005), 0.3)
	_kit.blob(on[3], _armour, Vector3(0, 1.33, -0.155), Vector3(0.125, 0.155, 0.07), 0.45)
	_kit.blob(on[3], _trim, Vector3(0, 1.4, -0.222), Vector3(0.08, 0.014, 0.006), 0.3)
	_kit.rod(on[3], _webbing, Vector3(0.1, 1.45, -0.18), Vector3(0.11, 1.72, -0.21), [0.007, 0.003])
	for x: float in [-0.078, 0.0, 0.078]:
		_kit.blob(on[2], _armour, Vector3(x, 1.195, 0.122), Vector3(0.034, 0.055, 0.025), 0.35)
	_kit.rod(on[4], _webbing, Vector3(0, 1.48, -0.005), Vector3(0, 1.63, 0), [0.072, 0.06, 0.058])
	_kit.blob(on[4], _cloth, Vector3(0, 1.53, -0.005), Vector3(0.098, 0.045, 0.095), 0.9)
	_kit.blob(on[5], _webbing, Vector3(0, 1.66, 0.015), Vector3(0.08, 0.095, 0.092), 0.85)
	_kit.blob(on[5], _armour, Vector3(0, 1.725, 0), Vector3(0.103, 0.085, 0.118), 0.9)
	_kit.blob(on[5], _trim, Vector3(0, 1.735, -0.003), Vector3(0.016, 0.079, 0.117))
	_kit.blob(on[5], _visor, Vector3(0, 1.683, 0.062), Vector3(0.082, 0.032, 0.062), 0.65)
	_kit.blob(on[5], _armour, Vector3(0, 1.615, 0.07), Vector3(0.05, 0.034, 0.045), 0.6)
	for x: float in [-0.09, 0.09]:
		_kit.blob(on[5], _webbing, Vector3(x, 1.67, 0), Vector3(0.02, 0.04, 0.04), 0.7)
	return on[0]


func _arm(side: String, mirror: Vector3) -> void:
	var at: Array[Vector3] = []
	for x: float in [0.06, 0.19, 0.465, 0.735]:
		at.append(mirror * Vector3(x, 1.45, -0.01))
	var hinge := Vector3(0, 0, -mirror.x)
	var chest := _kit.skeleton().find_bone(PREFIX + "Spine2")
	var on := _chain(side, ["Shoulder", "Arm", "ForeArm", "Hand"], chest, at, hinge)
	var out := Vector3(mirror.x, 0, 0)
	_kit.rod(on[0], _webbing, at[0], at[1], [0.06, 0.055], hinge)
	_kit.blob(on[1], _cloth, at[1], Vector3.ONE * 0.064)
	_kit.rod(on[1], _cloth, at[1], at[2], [0.058, 0.058, 0.053, 0.046], hinge)
	_kit.blob(
		on[1], _armour, at[1] + out * 0.04 + Vector3.UP * 0.02, Vector3(0.09, 0.055, 0.07), 0.8
	)
	_kit.blob(on[2], _webbing, at[2], Vector3.ONE * 0.05)
	_kit.rod(on[2], _cloth, at[2], at[3], [0.046, 0.046, 0.037, 0.029], hinge)
	_kit.rod(on[2], _armour, at[2].lerp(at[3], 0.3), at[2].lerp(at[3], 0.82), [0.052, 0.041], hinge)
	_kit.blob(on[3], _webbing, at[3], Vector3.ONE * 0.031)
	_kit.blob(on[3], _webbing, at[3] + out * 0.052, Vector3(0.05, 0.018, 0.044), 0.55)
	var thumb := mirror * Vector3(0.75, -0.35, 0.56)
	_finger(side + "HandThumb", on[3], at[3] + thumb * 0.04, thumb * 0.032, hinge)
	for finger in FINGERS:
		var size := FINGERS[finger]
		var knuckle := at[3] + out * size.x + Vector3.BACK * size.y
		_finger(side + "Hand" + finger, on[3], knuckle, out * size.z, hinge)


func _finger(name: String, hand: int, knuckle: Vector3, segment: Vector3, hinge: Vector3) -> void:
	var at: Array[Vector3] = [
		knuckle, knuckle + segment, knuckle + segment * 2.0, knuckle + segment * 2.8
	]
	var on := _chain(name, ["1", "2", "3", "4"], hand, at, hinge)
	for i in 3:
		_kit.rod(on[i], _webbing, at[i] - segment * 0.2, at[i + 1], [0.011, 0.01], hinge)


func _leg(side: String, mirror: Vector3, hips: int) -> void:
	var at: Array[Vector3] = []
	for joint: Vector2 in [
		Vector2(0.94, 0),
		Vector2(0.52, 0.01),
		Vector2(0.1, -0.02),
		Vector2(0.02, 0.11),
		Vector2(0.02, 0.19)
	]:
		at.append(mirror * Vector3(0.095, joint.x, joint.y))
	var on := _chain(side, ["UpLeg", "Leg", "Foot", "ToeBase", "Toe_End"], hips, at, Vector3.LEFT)
	var x := at[0].x
	_kit.blob(on[0], _cloth, at[0], Vector3.ONE * 0.088)
	_kit.rod(on[0], _cloth, at[0], at[1], [0.088, 0.089, 0.078, 0.062])
	_kit.blob(on[0], _armour, mirror * Vector3(0.17, 0.76, 0), Vector3(0.028, 0.075, 0.055), 0.4)
	_kit.blob(on[1], _cloth, at[1], Vector3.ONE * 0.064)
	_kit.blob(on[1], _armour, at[1] + Vector3(0, -0.01, 0.04), Vector3(0.052, 0.065, 0.036), 0.7)
	_kit.rod(on[1], _cloth, at[1], at[1].lerp(at[2], 0.7), [0.061, 0.066, 0.062, 0.052])
	_kit.rod(on[1], _webbing, at[1].lerp(at[2], 0.62), at[2], [0.057, 0.05, 0.046])
	_kit.blob(on[2], _webbing, at[2], Vector3.ONE * 0.05)
	_kit.blob(on[2], _webbing, Vector3(x, 0.055, 0.02), Vector3(0.05, 0.048, 0.1), 0.6)
	_kit.blob(on[2], _armour, Vector3(x, 0.012, 0.018), Vector3(0.052, 0.012, 0.1), 0.4)
	_kit.blob(on[3], _webbing, Vector3(x, 0.038, 0.135), Vector3(0.049, 0.03, 0.058), 0.65)
	_kit.blob(on[3], _armour, Vector3(x, 0.012, 0.14), Vector3(0.052, 0.012, 0.056), 0.5)


func _chain(
	stem: String, names: PackedStringArray, parent: int, at: Array[Vector3], hinge: Vector3
) -> Array[int]:
	var full := PackedStringArray()
	for name in names:
		full.append(PREFIX + stem + name)
	return _kit.chain(full, parent, at, hinge)
