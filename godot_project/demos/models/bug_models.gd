extends RefCounted
## A six-legged ant and an eight-legged spider. Both face -Z.

const MeshKit := preload("mesh_kit.gd")

var _kit: MeshKit


func save() -> Array[Error]:
	return [
		_hexapod().save("Hexapod", "res://demos/models/hexapod.glb"),
		_octopod().save("Octopod", "res://demos/models/octopod.glb"),
	]


func _hexapod() -> MeshKit:
	_kit = MeshKit.new()
	var shell := MeshKit.paint("Shell", Color("b5401c"), 0.3)
	var dark := MeshKit.paint("Dark", Color("3d1710"), 0.25)
	var eye := MeshKit.paint("Eye", Color("0b0b10"), 0.1)
	var body := _kit.bone("Body", -1, Transform3D(Basis(), Vector3(0, 0.23, 0)))
	_kit.blob(body, shell, Vector3(0, 0.26, -0.045), Vector3(0.066, 0.066, 0.095))
	_kit.blob(body, shell, Vector3(0, 0.25, 0.055), Vector3(0.056, 0.055, 0.08))
	_kit.blob(body, dark, Vector3(0, 0.27, 0.135), Vector3(0.026, 0.034, 0.03))
	var droop := Basis(Vector3.RIGHT, -0.2)
	_kit.blob(body, dark, Vector3(0, 0.305, 0.245), Vector3(0.088, 0.082, 0.12), 1.0, droop)
	for band in 3:
		var girth: float = [0.083, 0.091, 0.083][band]
		var at := Vector3(0, 0.305, 0.245) + droop.z * (band - 1) * 0.048
		_kit.blob(body, shell, at, Vector3(girth, girth * 0.94, 0.02), 1.0, droop)
	_kit.blob(body, shell, Vector3(0, 0.285, -0.19), Vector3(0.068, 0.056, 0.075), 0.9)
	for side: float in [-1.0, 1.0]:
		var mirror := Vector3(side, 1, 1)
		_kit.blob(body, eye, mirror * Vector3(0.053, 0.3, -0.215), Vector3(0.021, 0.024, 0.027))
		_strand(
			body,
			dark,
			mirror,
			[
				Vector3(0.03, 0.265, -0.245),
				Vector3(0.042, 0.255, -0.285),
				Vector3(0.008, 0.25, -0.315)
			],
			0.014
		)
		_strand(
			body,
			dark,
			mirror,
			[Vector3(0.022, 0.325, -0.225), Vector3(0.07, 0.42, -0.25), Vector3(0.12, 0.41, -0.35)],
			0.007
		)
	var shape: Array[Vector2] = [
		Vector2(0, 0.23), Vector2(0.06, 0.225), Vector2(0.23, 0.35), Vector2(0.37, 0)
	]
	_legs(
		body,
		[shell, shell, dark],
		shape,
		0.017,
		[Vector3(0.045, 48, -0.085), Vector3(0.05, 0, 0), Vector3(0.042, -48, 0.085)]
	)
	return _kit


func _octopod() -> MeshKit:
	_kit = MeshKit.new()
	var hide := MeshKit.paint("Hide", Color("2a2f55"), 0.55)
	var band := MeshKit.paint("Band", Color("35c2b0"), 0.45)
	var eye := MeshKit.glow("Eye", Color("ffb547"))
	var body := _kit.bone("Body", -1, Transform3D(Basis(), Vector3(0, 0.3, 0)))
	_kit.blob(body, hide, Vector3(0, 0.32, -0.02), Vector3(0.125, 0.075, 0.18), 0.9)
	_kit.blob(body, hide, Vector3(0, 0.355, -0.13), Vector3(0.078, 0.062, 0.08))
	var lift := Basis(Vector3.RIGHT, -0.45)
	var abdomen := Vector3(0, 0.43, 0.24)
	_kit.blob(body, hide, abdomen, Vector3(0.135, 0.12, 0.17), 1.0, lift)
	for mark in 4:
		var slope := lift * Basis(Vector3.RIGHT, (mark - 1.2) * 0.3)
		var at := (
			abdomen
			+ (
				lift
				* (
					Vector3(0, 0.114, 0.162) * (lift.inverse() * slope.y)
					+ Vector3(0, 0, (mark - 1.2) * 0.004)
				)
			)
		)
		_kit.blob(body, band, at, Vector3(0.062 - mark * 0.012, 0.011, 0.017), 1.0, slope)
	for side: float in [-1.0, 1.0]:
		var mirror := Vector3(side, 1, 1)
		_kit.blob(body, eye, mirror * Vector3(0.022, 0.372, -0.198), Vector3.ONE * 0.016)
		_kit.blob(body, eye, mirror * Vector3(0.052, 0.378, -0.178), Vector3.ONE * 0.01)
		_kit.blob(body, eye, mirror * Vector3(0.036, 0.398, -0.172), Vector3.ONE * 0.007)
		_strand(
			body,
			band,
			mirror,
			[
				Vector3(0.025, 0.325, -0.19),
				Vector3(0.028, 0.3, -0.235),
				Vector3(0.015, 0.245, -0.23)
			],
			0.021
		)
	var shape: Array[Vector2] = [
		Vector2(0, 0.3),
		Vector2(0.07, 0.31),
		Vector2(0.27, 0.52),
		Vector2(0.49, 0.32),
		Vector2(0.57, 0)
	]
	_legs(
		body,
		[hide, hide, band, hide],
		shape,
		0.023,
		[
			Vector3(0.07, 58, -0.13),
			Vector3(0.1, 19, -0.055),
			Vector3(0.1, -19, 0.03),
			Vector3(0.07, -58, 0.105)
		]
	)
	return _kit


## `shape` is each joint's distance out from the hip, and its height. Each of `rows` is a pair of
## legs: the hip's X, the degrees that the leg points forward, and the hip's Z.
func _legs(
	body: int, materials: Array[Material], shape: Array[Vector2], girth: float, rows: Array[Vector3]
) -> void:
	for row in rows.size():
		for side: float in [-1.0, 1.0]:
			var mirror := Vector3(side, 1, 1)
			var out := Vector3.RIGHT.rotated(Vector3.UP, deg_to_rad(rows[row].y)) * mirror
			var hinge := Vector3.UP.cross(out)
			var joints: Array[Vector3] = []
			var names := PackedStringArray()
			for joint in shape:
				names.append("%s%d_%d" % ["Left" if side < 0 else "Right", row + 1, joints.size()])
				joints.append(Vector3(rows[row].x, joint.y, rows[row].z) * mirror + out * joint.x)
			var bones := _kit.chain(names, body, joints, hinge)
			for i in materials.size():
				var top := girth * (1.15 - 0.15 * i)
				var end := top * (0.2 if i == materials.size() - 1 else 0.7)
				_kit.blob(bones[i], materials[-1], joints[i], Vector3.ONE * top * 1.1)
				_kit.rod(
					bones[i],
					materials[i],
					joints[i],
					joints[i + 1],
					[top * 0.8, top * 1.1, lerpf(top, end, 0.5), end],
					hinge
				)


## A tapering line of rods, for jaws and feelers.
func _strand(
	body: int, material: Material, mirror: Vector3, points: Array[Vector3], girth: float
) -> void:
	for i in points.size() - 1:
		var radii := PackedFloat32Array([girth * (1.0 - 0.3 * i), girth * (0.7 - 0.45 * i)])
		_kit.blob(body, material, points[i] * mirror, Vector3.ONE * radii[0])
		_kit.rod(body, material, points[i] * mirror, points[i + 1] * mirror, radii, Vector3.UP)
