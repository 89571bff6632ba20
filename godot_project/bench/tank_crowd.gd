extends Node3D
## The demo's tanks, each driving in a circle of its own on level ground and training its turret.

enum Kind { SCROLL, LINKS, RECIPE_SCROLL, RECIPE_LINKS, PARKED }

const Recipe := preload("recipe/tank.gd")
const SCENES: Array[PackedScene] = [
	preload("res://demos/tank/tank.tscn"), preload("res://demos/tank/linked_tank.tscn")
]
const SPACING := 20.0

var count: int
var _driving: Array[Node3D] = []


func _init(tanks: int, kind: Kind) -> void:
	count = tanks
	var side := ceili(sqrt(count))
	var box := BoxShape3D.new()
	box.size = Vector3(2.0 * SPACING * (side + 1), 1.0, 2.0 * SPACING * (side + 1))
	var ground := StaticBody3D.new()
	ground.shape_owner_add_shape(ground.create_shape_owner(ground), box)
	ground.position.y = -0.5
	ground.name = "Ground"
	add_child(ground)
	for i in count:
		var tank: Node3D
		if kind in [Kind.SCROLL, Kind.LINKS]:
			tank = SCENES[kind].instantiate()
			tank.set("throttle", 0.5)
			tank.set("brake_left", 0.5)
			tank.get_node("TurretAim3D").set("target", ^"../../Ground")
		elif kind == Kind.PARKED:
			tank = SCENES[Kind.LINKS].instantiate()
		else:
			tank = Recipe.new(kind == Kind.RECIPE_LINKS, ground)
		tank.position = Vector3(i % side + 0.5, 0.0, floorf(float(i) / side)) * SPACING
		if kind != Kind.PARKED:
			_driving.append(tank)
		add_child(tank)


func verify() -> void:
	for tank in _driving:
		var wheel: Node3D = tank.find_child("LeftRoad1", true, false)
		var turret: Node3D = tank.find_child("Turret", true, false)
		if tank.rotation.y < 0.5 or wheel.basis == Basis() or turret.basis == Basis():
			push_error("A tank did not drive, so the timing means nothing.")
			return
