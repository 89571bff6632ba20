extends Node3D
## A swarm that roams rolling hills without a pause, keeping apart, in full detail. The hills have
## 9.7 triangles for each creature, so a larger swarm is no more crowded.

const SPEED := 1.5
## Metres between the hills' vertices, and from their rim to the nearest creature.
const CELL := 2.0
const RIM := 6.0

var count: int
var _swarm := CrawlerSwarm3D.new()
var _cells: int
var _starts: PackedVector3Array


func _init(creatures: int, creature: PackedScene, threads := 0, room_for := creatures) -> void:
	count = creatures
	_cells = maxi(ceili(2.2 * sqrt(room_for)), 16)
	_swarm.creature = creature
	_swarm.count = count
	_swarm.seed = 1
	# A roamer that gives way to others averages 0.73 of its speed.
	_swarm.speed = SPEED / 0.73 / _swarm.get_leg_length()
	_swarm.pause_chance = 0.0
	_swarm.thread_count = threads
	_swarm.spawn_extents = Vector3(_cells * CELL / 2.0 - RIM, 3.0, _cells * CELL / 2.0 - RIM)
	_add_hills()
	add_child(_swarm)


func _ready() -> void:
	_starts = _swarm.get_positions()


func verify() -> void:
	var places := _swarm.get_positions()
	var walking := 0
	for i in places.size():
		var cell := Vector2(places[i].x, places[i].z) / CELL + Vector2.ONE * _cells / 2.0
		var is_down := absf(places[i].y - _height(cell.x, cell.y)) < 0.3
		walking += int(is_down and places[i].distance_to(_starts[i]) > 0.5)
	var drawn := (_swarm.get_child(0, true) as MultiMeshInstance3D).multimesh.visible_instance_count
	if walking < 0.9 * count or drawn != count:
		push_error("%d walk and %d are drawn, so the timing means nothing." % [walking, drawn])


func _add_hills() -> void:
	var heights := PackedFloat32Array()
	for z in _cells + 1:
		for x in _cells + 1:
			heights.append(_height(x, z) / CELL)
	var shape := HeightMapShape3D.new()
	shape.map_width = _cells + 1
	shape.map_depth = _cells + 1
	shape.map_data = heights
	var collision := CollisionShape3D.new()
	collision.shape = shape
	collision.scale = Vector3.ONE * CELL
	var body := StaticBody3D.new()
	body.add_child(collision)
	add_child(body)


static func _height(x: float, z: float) -> float:
	return 1.2 * sin(0.31 * x) * cos(0.27 * z) + 0.25 * sin(0.9 * x + 0.7 * z)
