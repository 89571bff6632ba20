extends RefCounted
## A striped theropod, 3.7 m long. It faces +Z, so its left is +X.

const Clay := preload("clay.gd")
const MeshKit := preload("mesh_kit.gd")
const HIDE := Color("4f7a52")
const BELLY := Color("dfd3a2")
const STRIPE := Color("23382f")
const CREST := Color("d9622b")

var _kit := MeshKit.new()
var _clay := Clay.new(0.024)
var _claw := MeshKit.paint("Claw", Color("e8e0cb"), 0.4)
var _eye := MeshKit.paint("Eye", Color("f2b21d"), 0.15)
var _pupil := MeshKit.paint("Pupil", Color("0b0908"), 0.15)


func save() -> Array[Error]:
	_clay.colour = HIDE
	var spine := _trunk()
	for side: String in ["Left", "Right"]:
		var mirror := Vector3(1 if side == "Left" else -1, 1, 1)
		_leg(side, mirror, spine[0])
		_arm(side, mirror, spine[2])
		_face(mirror, spine[-1])
	_clay.markings = _markings
	_clay.fire(_kit, "Hide", 0.7)
	return [_kit.save("Dinosaur", "res://demos/models/dinosaur.glb")]


func _trunk() -> Array[int]:
	var at := MeshKit.profile(
		0.0, [1.08, -0.05, 1.07, 0.2, 1.07, 0.46, 1.14, 0.7, 1.3, 0.84, 1.46, 0.9, 1.56, 1.0]
	)
	var on := _kit.chain(
		["Pelvis", "Back", "Chest", "Neck1", "Neck2", "Neck3", "Head"], -1, at, Vector3.RIGHT
	)
	var radii: PackedFloat32Array = [0.2, 0.235, 0.215, 0.14, 0.1, 0.088, 0.09]
	_clay.melt = 0.06
	for i in 6:
		var sag := Vector3.DOWN * (0.04 if i < 3 else 0.0)
		_clay.rod(
			on[i],
			at[i] + sag,
			at[i + 1] + sag,
			Vector2(radii[i], radii[i + 1]) - Vector2.ONE * 0.01,
			0.8
		)
	_clay.melt = 0.03
	_clay.rod(on[6], Vector3(0, 1.59, 1.04), Vector3(0, 1.55, 1.4), Vector2(0.11, 0.055), 0.8)
	_clay.rod(on[6], Vector3(0, 1.5, 1.04), Vector3(0, 1.45, 1.35), Vector2(0.065, 0.025), 1.0)
	var tail := MeshKit.profile(
		0.0,
		[1.08, -0.25, 1.1, -0.55, 1.13, -0.88, 1.15, -1.22, 1.16, -1.56, 1.15, -1.9, 1.12, -2.25]
	)
	var tapers: PackedFloat32Array = [0.175, 0.135, 0.1, 0.075, 0.055, 0.038, 0.02]
	var links := _kit.chain(
		["Tail1", "Tail2", "Tail3", "Tail4", "Tail5", "Tail6"],
		on[0],
		tail.slice(0, 6),
		Vector3.RIGHT
	)
	_clay.melt = 0.045
	for i in 6:
		_clay.rod(links[i], tail[i], tail[i + 1], Vector2(tapers[i], tapers[i + 1]), 0.8)
	return on


func _leg(side: String, mirror: Vector3, pelvis: int) -> void:
	var at := MeshKit.profile(0.17 * mirror.x, [1.02, 0.0, 0.68, 0.22, 0.34, -0.06, 0.07, 0.05])
	var on := _kit.chain(
		MeshKit.sided(side, ["Thigh", "Shin", "Cannon", "Foot"]), pelvis, at, Vector3.RIGHT
	)
	_clay.melt = 0.05
	_clay.rod(on[0], at[0], at[1], Vector2(0.185, 0.095), 0.58)
	_clay.melt = 0.035
	_clay.rod(on[1], at[1] + Vector3(0, -0.02, -0.03), at[2], Vector2(0.095, 0.042), 0.75)
	_clay.rod(on[2], at[2], at[3], Vector2(0.042, 0.038))
	_clay.melt = 0.02
	for spread: float in [-0.075, 0.0, 0.075]:
		var tip := Vector3(at[3].x + spread, 0.022, at[3].z + 0.21 - 0.5 * absf(spread))
		_clay.rod(on[3], at[3] + Vector3.DOWN * 0.03, tip, Vector2(0.04, 0.024))
		_kit.rod(on[3], _claw, tip, tip + Vector3(0.3 * spread, -0.012, 0.065), [0.018, 0.003])


func _arm(side: String, mirror: Vector3, chest: int) -> void:
	var at := MeshKit.profile(0.165 * mirror.x, [1.0, 0.58, 0.82, 0.53, 0.79, 0.73])
	var on := _kit.chain(MeshKit.sided(side, ["Arm", "Forearm", "Hand"]), chest, at, Vector3.RIGHT)
	_clay.melt = 0.025
	_clay.rod(on[0], at[0], at[1], Vector2(0.058, 0.038), 0.85)
	_clay.rod(on[1], at[1], at[2], Vector2(0.038, 0.028))
	var knuckle := at[2] + Vector3(0, -0.05, 0.06)
	_clay.rod(on[2], at[2], knuckle, Vector2(0.028, 0.028))
	for spread: float in [-0.018, 0.0, 0.018]:
		_kit.rod(
			on[2],
			_claw,
			knuckle + Vector3.RIGHT * spread,
			knuckle + Vector3(1.5 * spread, -0.085, 0.01),
			[0.012, 0.002]
		)


func _face(mirror: Vector3, head: int) -> void:
	_clay.colour = CREST
	_clay.melt = 0.02
	_clay.rod(
		head,
		mirror * Vector3(0.05, 1.68, 1.08),
		mirror * Vector3(0.025, 1.63, 1.3),
		Vector2(0.036, 0.018),
		0.7
	)
	_clay.colour = HIDE
	_kit.blob(head, _eye, mirror * Vector3(0.074, 1.625, 1.12), Vector3(0.014, 0.022, 0.024))
	_kit.blob(head, _pupil, mirror * Vector3(0.083, 1.625, 1.123), Vector3(0.007, 0.017, 0.007))
	for tooth in 5:
		var gum := mirror * Vector3(0.052 - 0.005 * tooth, 1.515, 1.22 + 0.04 * tooth)
		_kit.rod(head, _claw, gum, gum + Vector3.DOWN * 0.04, [0.008, 0.002])


## Dark bars across the back, and a pale underside.
func _markings(point: Vector3, normal: Vector3, plain: Color) -> Color:
	var bars := (
		smoothstep(0.1, 0.6, sin(point.z * 24.0 + point.y * 9.0)) * smoothstep(-0.1, 0.5, normal.y)
	)
	var under := smoothstep(-0.25, -0.7, normal.y) * smoothstep(0.6, 0.75, point.y)
	return plain.lerp(STRIPE, bars * float(point.z < 0.95 and point.y > 0.7)).lerp(BELLY, under)
