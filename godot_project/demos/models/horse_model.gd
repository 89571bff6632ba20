extends RefCounted
## A bay horse, 1.55 m at the withers. It faces +Z, so its left is +X.

const Clay := preload("clay.gd")
const MeshKit := preload("mesh_kit.gd")
const COAT := Color("8a4a24")
const POINTS := Color("201714")
const WHITE := Color("eee6d8")

var _kit := MeshKit.new()
var _clay := Clay.new(0.024)
var _horn := MeshKit.paint("Horn", Color("3b3430"), 0.45)
var _eye := MeshKit.paint("Eye", Color("0b0908"), 0.15)


func save() -> Array[Error]:
	var spine := _trunk()
	_tail(spine[0])
	for side: String in ["Left", "Right"]:
		var mirror := Vector3(1 if side == "Left" else -1, 1, 1)
		_foreleg(side, mirror, spine[3])
		_hind_leg(side, mirror, spine[0])
		_face(mirror, spine[-1])
	_clay.markings = _markings
	_clay.fire(_kit, "Coat", 0.55)
	return [_kit.save("Horse", "res://demos/models/horse.glb")]


func _trunk() -> Array[int]:
	var at := MeshKit.profile(
		0.0,
		[
			1.36,
			-0.55,
			1.34,
			-0.25,
			1.3,
			0.05,
			1.3,
			0.33,
			1.36,
			0.58,
			1.57,
			0.78,
			1.76,
			0.92,
			1.87,
			1.03
		]
	)
	var names: PackedStringArray = [
		"Pelvis", "Loin", "Back", "Chest", "Neck1", "Neck2", "Neck3", "Head"
	]
	var on := _kit.chain(names, -1, at, Vector3.RIGHT)
	_clay.colour = COAT
	_clay.melt = 0.09
	_clay.rod(on[0], Vector3(0, 1.27, -0.57), Vector3(0, 1.29, -0.42), Vector2(0.22, 0.23), 1.0)
	_clay.rod(on[1], Vector3(0, 1.26, -0.25), Vector3(0, 1.19, -0.05), Vector2(0.21, 0.265), 0.95)
	_clay.rod(on[2], Vector3(0, 1.17, 0.05), Vector3(0, 1.16, 0.22), Vector2(0.28, 0.295), 0.92)
	_clay.rod(on[3], Vector3(0, 1.16, 0.36), Vector3(0, 1.17, 0.54), Vector2(0.28, 0.21), 0.72)
	_clay.rod(on[3], Vector3(0, 1.4, 0.25), Vector3(0, 1.46, 0.42), Vector2(0.07, 0.09), 0.7)
	_clay.melt = 0.07
	_clay.rod(on[4], Vector3(0, 1.33, 0.57), Vector3(0, 1.52, 0.74), Vector2(0.22, 0.175), 0.58)
	_clay.rod(on[5], Vector3(0, 1.57, 0.77), Vector3(0, 1.72, 0.9), Vector2(0.16, 0.125), 0.58)
	_clay.rod(on[6], Vector3(0, 1.76, 0.93), Vector3(0, 1.84, 1.03), Vector2(0.115, 0.095), 0.68)
	_clay.melt = 0.04
	_clay.rod(on[7], Vector3(0, 1.86, 1.11), Vector3(0, 1.6, 1.39), Vector2(0.095, 0.056), 0.92)
	_clay.rod(on[7], Vector3(0, 1.75, 1.12), Vector3(0, 1.59, 1.31), Vector2(0.1, 0.045), 0.72)
	_clay.colour = POINTS.lerp(COAT, 0.2)
	_clay.rod(on[7], Vector3(0, 1.57, 1.4), Vector3(0, 1.53, 1.37), Vector2(0.056, 0.045))
	_clay.colour = POINTS
	_clay.melt = 0.025
	var crest := MeshKit.profile(0.0, [1.57, 0.38, 1.69, 0.6, 1.86, 0.8, 1.96, 1.0, 1.95, 1.17])
	for i in 4:
		_clay.rod(
			on[4 + i],
			crest[i],
			crest[i + 1],
			Vector2(0.04 if i == 0 else 0.062, 0.062 if i < 3 else 0.03),
			0.55
		)
	return on


func _tail(pelvis: int) -> void:
	var at := MeshKit.profile(
		0.0, [1.42, -0.74, 1.38, -0.88, 1.22, -0.98, 1.02, -1.02, 0.82, -1.03, 0.6, -1.01]
	)
	var radii: PackedFloat32Array = [0.04, 0.045, 0.068, 0.08, 0.07, 0.022]
	var on := _kit.chain(
		["Tail1", "Tail2", "Tail3", "Tail4", "Tail5"], pelvis, at.slice(0, 5), Vector3.RIGHT
	)
	_clay.colour = POINTS
	_clay.melt = 0.04
	for i in 5:
		_clay.rod(on[i], at[i], at[i + 1], Vector2(radii[i], radii[i + 1]), 0.8)


func _foreleg(side: String, mirror: Vector3, chest: int) -> void:
	var at := MeshKit.profile(
		0.135 * mirror.x, [1.46, 0.42, 1.15, 0.64, 0.93, 0.47, 0.5, 0.49, 0.165, 0.48]
	)
	at[0].x *= 0.55
	var on := _kit.chain(
		MeshKit.sided(side, ["Scapula", "Humerus", "Forearm", "ForeCannon", "ForePastern"]),
		chest,
		at,
		Vector3.RIGHT
	)
	_clay.colour = COAT
	_clay.melt = 0.07
	_clay.rod(
		on[0],
		at[0] + Vector3(0, -0.08, 0.03),
		at[1] + Vector3(0, 0.02, -0.05),
		Vector2(0.08, 0.125),
		0.6
	)
	_clay.rod(on[1], at[1], at[2] + Vector3(0, 0.05, 0), Vector2(0.1, 0.105), 0.7)
	_clay.melt = 0.04
	_clay.rod(
		on[2],
		at[2] + Vector3(0, -0.03, 0.02),
		at[3] + Vector3(0, 0.07, 0),
		Vector2(0.085, 0.041),
		0.8
	)
	_lower_leg(on.slice(3), at[3], at[4])


func _hind_leg(side: String, mirror: Vector3, pelvis: int) -> void:
	var at := MeshKit.profile(
		0.145 * mirror.x, [1.26, -0.56, 0.93, -0.38, 0.56, -0.68, 0.17, -0.64]
	)
	var on := _kit.chain(
		MeshKit.sided(side, ["Thigh", "Gaskin", "HindCannon", "HindPastern"]),
		pelvis,
		at,
		Vector3.RIGHT
	)
	_clay.colour = COAT
	_clay.melt = 0.07
	_clay.rod(
		on[0],
		at[0] + Vector3(0, -0.03, -0.02),
		at[1] + Vector3(0, 0.05, -0.12),
		Vector2(0.21, 0.155),
		0.55
	)
	_clay.melt = 0.045
	_clay.rod(
		on[1],
		at[1] + Vector3(0, -0.02, -0.12),
		at[2] + Vector3(0, 0.04, 0.02),
		Vector2(0.125, 0.05),
		0.62
	)
	_clay.colour = POINTS
	_clay.rod(on[2], at[2], at[2] + Vector3(0, 0.06, -0.055), Vector2(0.04, 0.026), 0.8)
	_lower_leg(on.slice(2), at[2], at[3])


## A cannon, and a pastern with its hoof.
func _lower_leg(on: Array[int], joint: Vector3, fetlock: Vector3) -> void:
	var coronet := fetlock + Vector3(0, -0.095, 0.045)
	_clay.colour = POINTS
	_clay.melt = 0.03
	_clay.rod(on[0], joint, joint + Vector3.DOWN * 0.03, Vector2(0.048, 0.046), 0.9)
	_clay.rod(on[0], joint, fetlock, Vector2(0.036, 0.033), 0.85)
	_clay.rod(on[1], fetlock, fetlock + Vector3(0, -0.005, -0.005), Vector2(0.044, 0.044))
	_clay.rod(on[1], fetlock, coronet + Vector3.UP * 0.01, Vector2(0.033, 0.043))
	var sole := Vector3(coronet.x, 0.0, coronet.z + 0.012)
	_kit.rod(on[1], _horn, sole, sole + Vector3.UP * 0.075, [0.066, 0.05])


func _face(mirror: Vector3, head: int) -> void:
	_clay.colour = COAT.darkened(0.25)
	_clay.melt = 0.02
	_clay.rod(
		head,
		mirror * Vector3(0.058, 1.95, 1.07),
		mirror * Vector3(0.075, 2.07, 1.1),
		Vector2(0.034, 0.016),
		0.85
	)
	_kit.blob(head, _eye, mirror * Vector3(0.074, 1.83, 1.19), Vector3(0.014, 0.017, 0.021))


## A blaze, white hind socks, dark lower legs and a paler belly.
func _markings(point: Vector3, normal: Vector3, plain: Color) -> Color:
	var blaze := (
		smoothstep(0.035, 0.018, absf(point.x))
		* smoothstep(1.2, 1.24, point.z)
		* smoothstep(0.2, 0.4, normal.y)
	)
	var socks := smoothstep(0.33, 0.29, point.y) * float(point.z < 0.0)
	var shaded := plain.lerp(POINTS, smoothstep(0.78, 0.5, point.y)).darkened(
		0.2 * maxf(normal.y, 0.0)
	)
	return shaded.lerp(WHITE, maxf(blaze, socks))
