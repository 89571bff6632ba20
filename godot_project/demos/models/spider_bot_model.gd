extends RefCounted
## A four-legged robot, about 1.4 m across its feet. It faces -Z.

const MeshKit := preload("mesh_kit.gd")
## Each joint's distance out from the hip, and its height.
const LEG: Array[Vector2] = [
	Vector2(0, 0.42), Vector2(0.13, 0.43), Vector2(0.47, 0.62), Vector2(0.64, 0)
]

var _kit := MeshKit.new()
var _shell := MeshKit.paint("Shell", Color("f2a01d"), 0.4)
var _plate := MeshKit.paint("Plate", Color("e9e6df"), 0.45)
var _frame := MeshKit.paint("Frame", Color("2b3038"), 0.5, 0.4)
var _steel := MeshKit.paint("Steel", Color("aab2bb"), 0.3, 0.6)
var _lamp := MeshKit.glow("Lamp", Color("3ad6ff"))


func save() -> Array[Error]:
	var body := _kit.bone("Body", -1, Transform3D(Basis(), Vector3(0, 0.42, 0)))
	_hull(body)
	for leg: String in ["FrontLeft", "FrontRight", "BackLeft", "BackRight"]:
		var corner := Vector3(-1 if "Left" in leg else 1, 0, -1 if "Front" in leg else 1)
		_leg(
			leg, body, corner * Vector3(0.19, 0, 0.22), (corner * Vector3(0.8, 0, 0.6)).normalized()
		)
	return [_kit.save("SpiderBot", "res://demos/models/spider_bot.glb")]


func _hull(body: int) -> void:
	_kit.blob(body, _frame, Vector3(0, 0.41, 0), Vector3(0.19, 0.075, 0.26), 0.45)
	_kit.blob(body, _shell, Vector3(0, 0.52, 0.02), Vector3(0.2, 0.085, 0.27), 0.55)
	_kit.blob(body, _plate, Vector3(0, 0.585, 0.03), Vector3(0.085, 0.03, 0.21), 0.4)
	_kit.blob(body, _plate, Vector3(0, 0.48, -0.27), Vector3(0.125, 0.085, 0.085), 0.6)
	_kit.blob(body, _frame, Vector3(0, 0.48, -0.32), Vector3(0.1, 0.055, 0.042), 0.5)
	_kit.rod(body, _steel, Vector3(0, 0.48, -0.34), Vector3(0, 0.48, -0.375), [0.043, 0.04])
	_kit.blob(body, _lamp, Vector3(0, 0.48, -0.372), Vector3(0.03, 0.03, 0.014))
	for side: float in [-1.0, 1.0]:
		_kit.blob(body, _lamp, Vector3(side * 0.068, 0.48, -0.357), Vector3.ONE * 0.012)
		_kit.blob(body, _lamp, Vector3(side * 0.197, 0.52, 0.02), Vector3(0.006, 0.01, 0.08), 0.4)
		var vent := Vector3(side * 0.075, 0.5, 0.25)
		_kit.rod(body, _frame, vent, vent + Vector3(0, 0, 0.075), [0.042, 0.042, 0.034])
		_kit.blob(body, _lamp, vent + Vector3(0, 0, 0.074), Vector3(0.02, 0.02, 0.005))
	_kit.rod(body, _steel, Vector3(0.12, 0.58, 0.18), Vector3(0.13, 0.76, 0.24), [0.007, 0.004])
	_kit.blob(body, _lamp, Vector3(0.13, 0.76, 0.24), Vector3.ONE * 0.012)


func _leg(name: String, body: int, hip: Vector3, out: Vector3) -> void:
	var hinge := Vector3.UP.cross(out)
	var at: Array[Vector3] = []
	for joint in LEG:
		at.append(hip + out * joint.x + Vector3.UP * joint.y)
	var bones := _kit.chain(
		["Hip" + name, "Thigh" + name, "Shin" + name, "Foot" + name], body, at, hinge
	)
	_kit.blob(bones[0], _steel, at[0], Vector3.ONE * 0.062)
	_kit.rod(bones[0], _frame, at[0], at[1], [0.042, 0.038], hinge, 1.0, 0.6)
	_kit.rod(bones[1], _frame, at[1], at[2], [0.028, 0.026], hinge, 0.9, 0.6)
	_kit.rod(
		bones[1],
		_plate,
		at[1].lerp(at[2], 0.17),
		at[1].lerp(at[2], 0.83),
		[0.04, 0.048, 0.044, 0.036],
		hinge,
		0.9,
		0.5
	)
	for joint: int in [1, 2]:
		_kit.rod(
			bones[joint],
			_frame,
			at[joint] - hinge * 0.05,
			at[joint] + hinge * 0.05,
			[0.052, 0.052],
			out
		)
		_kit.rod(
			bones[joint],
			_steel,
			at[joint] - hinge * 0.058,
			at[joint] + hinge * 0.058,
			[0.024, 0.024],
			out
		)
	_kit.rod(
		bones[2],
		_shell,
		at[2].lerp(at[3], 0.06),
		at[2].lerp(at[3], 0.62),
		[0.044, 0.06, 0.054, 0.042, 0.028],
		hinge,
		0.75,
		0.55
	)
	_kit.rod(
		bones[2], _steel, at[2].lerp(at[3], 0.6), at[2].lerp(at[3], 0.88), [0.017, 0.015], hinge
	)
	_kit.rod(bones[2], _frame, at[2].lerp(at[3], 0.85), at[3], [0.024, 0.026, 0.019, 0.01], hinge)
