extends Node3D
## A swarm that roams rolling hills without a pause, keeping apart, in full detail. The hills have
## 9.7 triangles for each creature, so a larger swarm is no more crowded.

const Hills := preload("hills.gd")
const SPEED := 1.5
## Metres from the hills' rim to the nearest creature.
const RIM := 6.0

var count: int
var _swarm := CrawlerSwarm3D.new()
var _hills: Hills
var _starts: PackedVector3Array


func _init(creatures: int, creature: PackedScene, threads := 0, room_for := creatures) -> void:
	count = creatures
	var cells := maxi(ceili(2.2 * sqrt(room_for)), 16)
	var reach := cells * Hills.CELL / 2.0 - RIM
	_hills = Hills.new(cells)
	_swarm.creature = creature
	_swarm.count = count
	_swarm.seed = 1
	# A roamer that gives way to others averages 0.73 of its speed.
	_swarm.speed = SPEED / 0.73 / _swarm.get_leg_length()
	_swarm.pause_chance = 0.0
	_swarm.thread_count = threads
	_swarm.spawn_extents = Vector3(reach, 3.0, reach)
	add_child(_hills)
	add_child(_swarm)


func _ready() -> void:
	_starts = _swarm.get_positions()


func hunt(has_map: bool) -> void:
	var prey := Node3D.new()
	add_child(prey)
	create_tween().tween_property(prey, "position:x", 20.0, 4.0)
	_swarm.target = prey.get_path()
	_swarm.mode = CrawlerSwarm3D.MODE_SEEK
	if has_map:
		var map := SkitterSurfaceMap3D.new()
		map.agent_radius = 1.0
		add_child(map)
		map.bake()
		_swarm.surface_map = map.get_path()
		# So that the field has reached them all.
		_swarm.advance(2.0)
		_swarm.advance(2.0)


func verify() -> void:
	var places := _swarm.get_positions()
	var walking := 0
	for i in places.size():
		var is_down := absf(places[i].y - _hills.height_under(places[i])) < 0.3
		walking += int(is_down and places[i].distance_to(_starts[i]) > 0.5)
	var drawn := (_swarm.get_child(0, true) as MultiMeshInstance3D).multimesh.visible_instance_count
	if walking < 0.9 * count or drawn != count:
		push_error("%d walk and %d are drawn, so the timing means nothing." % [walking, drawn])
