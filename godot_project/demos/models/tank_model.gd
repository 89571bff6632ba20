extends RefCounted
## A light tank, 5.6 m long on a gauge of 2.4 m, with wheels of four sizes. It faces -Z.

const MeshKit := preload("mesh_kit.gd")
const TankKit := preload("tank_kit.gd")
const TankTreads := preload("tank_treads.gd")
const GAUGE := 2.4
## Each wheel's z, y and radius, in the order that the tread meets them.
const WHEELS: Dictionary[String, Vector3] = {
	"Road1": Vector3(-1.7, 0.42, 0.36),
	"Road2": Vector3(-0.85, 0.42, 0.36),
	"Road3": Vector3(0.0, 0.42, 0.36),
	"Road4": Vector3(0.85, 0.42, 0.36),
	"Road5": Vector3(1.7, 0.42, 0.36),
	"Idler": Vector3(2.45, 0.95, 0.25),
	"Roller2": Vector3(0.9, 1.08, 0.12),
	"Roller1": Vector3(-0.9, 1.08, 0.12),
	"Sprocket": Vector3(-2.45, 0.89, 0.31),
}

var _paint := MeshKit.paint("Paint", Color("a08650"), 0.75)
var _trim := MeshKit.paint("Trim", Color("7d6c45"), 0.8)
var _rubber := MeshKit.paint("Rubber", Color("26262a"), 0.9)
var _steel := MeshKit.paint("Steel", Color("8d9298"), 0.4, 0.5)
var _lamp := MeshKit.glow("Lamp", Color("ffe9b0"))


func save() -> Array[Error]:
	var tank := Node3D.new()
	_part(tank, "Hull", _hull(), Vector3.ZERO)
	var turret := _part(tank, "Turret", _turret(), Vector3(0, 1.72, -0.15))
	_part(_part(turret, "Gun", _gun(), Vector3(0, 0.36, -0.8)), "Muzzle", null, Vector3(0, 0, -2.5))
	var meshes: Dictionary[float, Mesh] = {}
	for side: String in ["Left", "Right"]:
		var wheels := _part(
			tank, side, null, Vector3(GAUGE * (-0.5 if side == "Left" else 0.5), 0, 0)
		)
		for name in WHEELS:
			var wheel := WHEELS[name]
			if not meshes.has(wheel.z):
				meshes[wheel.z] = _wheel(wheel.z, name.begins_with("Ro"), name == "Sprocket")
			_part(wheels, side + name, meshes[wheel.z], Vector3(0, wheel.y, wheel.x))
	var treads := Node3D.new()
	treads.add_child(TankTreads.bands(WHEELS.values(), 5, GAUGE))
	return [
		_export(tank, "Tank", "res://demos/models/tank.glb"),
		_export(treads, "Treads", "res://demos/models/tank_treads.glb"),
		ResourceSaver.save(TankTreads.link(), "res://demos/models/tank_link.res")
	]


func _hull() -> Mesh:
	var kit := TankKit.new()
	var tub: PackedVector2Array = [
		Vector2(-2.0, 0.48),
		Vector2(2.2, 0.48),
		Vector2(2.65, 0.95),
		Vector2(2.6, 1.36),
		Vector2(-2.3, 1.36),
		Vector2(-2.78, 0.95)
	]
	kit.slab(_trim, tub, 0.94)
	kit.loft(_paint, _deck(1.3, -2.3, 2.6, 1.36), _deck(1.05, -1.45, 2.35, 1.72))
	for side: float in [-1.0, 1.0]:
		var x := side * GAUGE / 2.0
		kit.box(_paint, Vector3(x, 1.345, 0), Vector3(0.56, 0.03, 5.2))
		for end: float in [-1.0, 1.0]:
			var flap := Basis(Vector3.RIGHT, end * 0.55)
			kit.box(_paint, Vector3(x, 1.26, end * 2.73), Vector3(0.56, 0.03, 0.34), flap)
		kit.tube(_trim, Vector3(x, 1.46, -2.3), Vector3(x, 1.46, -2.48), 0.07, 0.1)
		kit.tube(_lamp, Vector3(x, 1.46, -2.48), Vector3(x, 1.46, -2.49), 0.08)
		kit.tube(_rubber, Vector3(side * 0.2, 1.2, 2.72), Vector3(side * 0.8, 1.2, 2.72), 0.1)
		for slat in 6:
			kit.box(
				_rubber, Vector3(side * 0.48, 1.725, 1.45 + slat * 0.14), Vector3(0.7, 0.03, 0.07)
			)
	var glacis := Basis(Vector3.RIGHT, -0.4)
	kit.box(_trim, Vector3(-0.45, 1.6, -1.8), Vector3(0.55, 0.08, 0.45), glacis)
	kit.tube(_rubber, Vector3(0.5, 1.56, -1.8), Vector3(0.5, 1.58, -2.3), 0.05, 0.025)
	return kit.mesh()


func _deck(half_width: float, front: float, back: float, height: float) -> PackedVector3Array:
	return [
		Vector3(-half_width, height, front),
		Vector3(half_width, height, front),
		Vector3(half_width, height, back),
		Vector3(-half_width, height, back)
	]


func _turret() -> Mesh:
	var kit := TankKit.new()
	var plan: Array[Vector2] = [
		Vector2(0.45, -0.95), Vector2(0.92, -0.35), Vector2(0.92, 0.45), Vector2(0.55, 1.25)
	]
	var base := PackedVector3Array()
	for i in 8:
		var point := plan[i] if i < 4 else plan[7 - i] * Vector2(-1, 1)
		base.append(Vector3(point.x, 0.07, point.y))
	kit.tube(_rubber, Vector3.ZERO, Vector3(0, 0.08, 0), 0.78)
	kit.loft(
		_paint, base, Transform3D(Basis.from_scale(Vector3(0.78, 1, 0.82)), Vector3.UP * 0.6) * base
	)
	kit.tube(_trim, Vector3(0.28, 0.66, 0.35), Vector3(0.28, 0.84, 0.35), 0.3)
	kit.tube(_paint, Vector3(0.28, 0.84, 0.35), Vector3(0.28, 0.9, 0.35), 0.32, 0.2)
	kit.box(_trim, Vector3(-0.33, 0.68, 0.1), Vector3(0.42, 0.05, 0.55))
	kit.tube(_rubber, Vector3(-0.35, 0.66, 0.85), Vector3(-0.37, 1.7, 0.95), 0.012, 0.006)
	return kit.mesh()


func _gun() -> Mesh:
	var kit := TankKit.new()
	kit.tube(_trim, Vector3(-0.34, 0, 0), Vector3(0.34, 0, 0), 0.26)
	kit.tube(_paint, Vector3(0, 0, -0.2), Vector3(0, 0, -0.7), 0.14, 0.1)
	kit.tube(_paint, Vector3(0, 0, -0.7), Vector3(0, 0, -2.3), 0.075, 0.06)
	kit.tube(_rubber, Vector3(0, 0, -2.25), Vector3(0, 0, -2.5), 0.095)
	return kit.mesh()


## Two discs, between which the links' horns run. Holes and bolts show it turning.
func _wheel(radius: float, has_tyre: bool, has_teeth: bool) -> Mesh:
	var kit := TankKit.new()
	var rim := radius - (0.05 if has_teeth else 0.0)
	kit.tube(_steel, Vector3.LEFT * 0.23, Vector3.RIGHT * 0.23, 0.2 * radius)
	for side: Vector3 in [Vector3.LEFT, Vector3.RIGHT]:
		kit.tube(_rubber if has_tyre else _steel, side * 0.03, side * 0.18, rim)
		kit.tube(_paint, side * 0.18, side * 0.195, 0.84 * rim, 0.78 * rim)
		var holes := 5 if radius > 0.15 else 3
		for hole in holes:
			var at := Vector3.UP.rotated(side, TAU * hole / holes) * 0.52 * rim
			kit.tube(_rubber, at + side * 0.19, at + side * 0.198, 0.16 * rim)
		for tooth in 12 if has_teeth else 0:
			var turn := Basis(side, TAU * tooth / 12.0)
			kit.box(
				_steel, turn.y * (radius - 0.031) + side * 0.14, Vector3(0.07, 0.06, 0.05), turn
			)
	return kit.mesh()


func _part(parent: Node, name: String, mesh: Mesh, at: Vector3) -> Node3D:
	var node := MeshInstance3D.new() if mesh else Node3D.new()
	node.name = name
	node.position = at
	if mesh:
		(node as MeshInstance3D).mesh = mesh
	parent.add_child(node)
	return node


func _export(root: Node3D, name: String, path: String) -> Error:
	root.name = name
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	var error := document.append_from_scene(root, state)
	error = error if error else document.write_to_filesystem(state, path)
	root.free()
	return error
