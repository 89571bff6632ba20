extends RefCounted
## A banded snake and a centipede of 40 legs. They face +Z, so their left is +X.

const Clay := preload("clay.gd")
const MeshKit := preload("mesh_kit.gd")
const VERTEBRAE := 32
const SNAKE_LENGTH := 2.8
const BANDS: Array[Color] = [
	Color("c4361f"),
	Color("c4361f"),
	Color("c4361f"),
	Color("17130f"),
	Color("f0dc9a"),
	Color("17130f")
]
const SEGMENTS := 20
const SEGMENT_LENGTH := 0.11

var _eye := MeshKit.paint("Eye", Color("0b0908"), 0.15)


func save() -> Array[Error]:
	return [_snake(), _centipede()]


func _snake() -> Error:
	var kit := MeshKit.new()
	var clay := Clay.new(0.013)
	var step := SNAKE_LENGTH / VERTEBRAE
	var radius := func(joint: int) -> float:
		var share := float(joint) / VERTEBRAE
		return (
			lerpf(0.034, 0.055, smoothstep(0.0, 0.3, share))
			* lerpf(1.0, 0.25, smoothstep(0.55, 1.0, share))
		)
	var at: Array[Vector3] = []
	var names := PackedStringArray()
	for joint in VERTEBRAE + 1:
		at.append(Vector3(0.0, radius.call(joint), -step * joint))
		names.append("Spine%d" % joint)
	var head := kit.bone("Head", -1, Transform3D(Basis(), at[0] + Vector3.BACK * 0.03))
	var on := kit.chain(names.slice(0, -1), head, at.slice(0, -1), Vector3.RIGHT)
	clay.melt = 0.012
	clay.rod(head, Vector3(0, 0.04, 0.06), Vector3(0, 0.03, 0.15), Vector2(0.036, 0.021), 1.35)
	for joint in VERTEBRAE:
		clay.rod(
			on[joint],
			at[joint],
			at[joint + 1],
			Vector2(radius.call(joint), radius.call(joint + 1)),
			1.1
		)
	for x: float in [-0.033, 0.033]:
		kit.blob(head, _eye, Vector3(x, 0.05, 0.115), Vector3.ONE * 0.009)
	clay.markings = func(point: Vector3, _normal: Vector3, _plain: Color) -> Color:
		return BANDS[3 if point.z > 0.07 else posmod(floori(4.6 - point.z / 0.045), BANDS.size())]
	clay.fire(kit, "Scales", 0.35)
	return kit.save("Snake", "res://demos/models/snake.glb")


func _centipede() -> Error:
	var kit := MeshKit.new()
	var shell := MeshKit.paint("Shell", Color("5a2216"), 0.3)
	var rim := MeshKit.paint("Rim", Color("1d100c"), 0.4)
	var limb := MeshKit.paint("Limb", Color("e89a2b"), 0.45)
	var carrier := kit.bone("Head", -1, Transform3D(Basis(), Vector3(0, 0.09, 0.1)))
	kit.blob(
		carrier,
		MeshKit.paint("Face", Color("b8401c"), 0.3),
		Vector3(0, 0.09, 0.12),
		Vector3(0.07, 0.036, 0.075),
		0.8
	)
	for x: float in [-1.0, 1.0]:
		kit.blob(carrier, _eye, Vector3(0.052 * x, 0.108, 0.16), Vector3.ONE * 0.011)
		kit.rod(
			carrier,
			limb,
			Vector3(0.03 * x, 0.1, 0.18),
			Vector3(0.12 * x, 0.16, 0.3),
			[0.009, 0.006]
		)
		kit.rod(
			carrier,
			limb,
			Vector3(0.12 * x, 0.16, 0.3),
			Vector3(0.24 * x, 0.15, 0.38),
			[0.006, 0.002]
		)
	for segment in SEGMENTS:
		var centre := Vector3(0, 0.09, -SEGMENT_LENGTH * segment)
		carrier = kit.bone("Segment%d" % segment, carrier, Transform3D(Basis(), centre))
		kit.blob(carrier, shell, centre + Vector3.FORWARD * 0.03, Vector3(0.07, 0.032, 0.062), 0.65)
		kit.blob(carrier, rim, centre + Vector3.FORWARD * 0.085, Vector3(0.06, 0.028, 0.035), 0.8)
		for side: String in ["Left", "Right"]:
			var out := Vector3(1 if side == "Left" else -1, 0, 0)
			var hip := centre + out * 0.06 + Vector3(0, -0.01, -0.02)
			var at: Array[Vector3] = [
				hip, hip + out * 0.085 + Vector3.UP * 0.04, hip + out * 0.15 + Vector3.DOWN * 0.08
			]
			var names := MeshKit.sided(side + str(segment), ["Femur", "Tibia", "Tip"])
			var on := kit.chain(names, carrier, at, Vector3.BACK)
			kit.rod(on[0], limb, at[0], at[1], [0.012, 0.009], Vector3.BACK)
			kit.rod(on[1], limb, at[1], at[2], [0.009, 0.002], Vector3.BACK)
	return kit.save("Centipede", "res://demos/models/centipede.glb")
