@tool
extends Node3D
## A small course: a ramp up to a landing, stairs down from it, rubble and a wall.

const STAIRS := 8
const STAIR := Vector2(0.36, 0.17)
const WIDTH := 4.0
const LANDING := 4.0

@export var floor_material: Material
@export var block_material: Material


func _ready() -> void:
	_box(Vector3(80, 1, 80), Vector3.DOWN * 0.5).material = floor_material
	var height := STAIRS * STAIR.y
	var ramp := Vector3(0.0, height, -4.0)
	var slope := Basis.looking_at(ramp)
	_box(Vector3(WIDTH, 0.4, ramp.length()), Vector3(0, 0, -4) + 0.5 * ramp - 0.2 * slope.y, slope)
	_box(Vector3(WIDTH, height, LANDING), Vector3(0.0, 0.5 * height, -8.0 - 0.5 * LANDING))
	for stair in range(1, STAIRS):
		var size := Vector3(WIDTH, height - stair * STAIR.y, STAIR.x)
		_box(size, Vector3(0.0, 0.5 * size.y, -8.0 - LANDING - (stair - 0.5) * STAIR.x))
	_box(Vector3(0.6, 4.0, 10.0), Vector3(-9.0, 2.0, -9.0))
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for _stone in 50:
		var at := Vector3(random.randf_range(5.0, 10.0), -0.12, random.randf_range(-13.0, -5.0))
		var turn := Vector3(random.randfn(0.0, 0.2), random.randf() * TAU, random.randfn(0.0, 0.2))
		_box(Vector3(0.8, 0.5, 0.7), at, Basis.from_euler(turn))


func _box(size: Vector3, centre: Vector3, turn := Basis()) -> CSGBox3D:
	var box := CSGBox3D.new()
	box.size = size
	box.transform = Transform3D(turn, centre)
	box.material = block_material
	box.use_collision = true
	add_child(box)
	return box
