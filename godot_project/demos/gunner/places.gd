extends Node
## What a guard knows of the level: which cover shields it, and where to run. It writes the facts
## about cover.

const Trooper := preload("trooper.gd")
const Senses := preload("senses.gd")
## In metres: the farthest that it runs for cover, and the nearest that cover may be to the threat.
const COVER_RANGE := 12.0
const TOO_CLOSE := 3.0

@export var agent: HTNAgent
@export var senses: Senses

## The marker that it has claimed, which no other guard takes.
var cover: Node3D

@onready var _guard: Trooper = get_parent()


func _physics_process(_delta: float) -> void:
	if senses.disposition.mood() != &"alarmed" or (cover and not _shields(cover)):
		cover = null
	if not cover or _guard.global_position.distance_to(cover.global_position) > 1.0:
		agent.set_fact("covered", false)
	agent.set_fact("cover_holds", cover != null)
	var is_needed: bool = senses.disposition.mood() != &"calm" and not agent.get_fact("covered")
	var spots := get_tree().get_nodes_in_group("cover")
	agent.set_fact("cover_nearby", is_needed and spots.any(_is_usable))


## By the length of the way there. Null if there is none.
func nearest_cover() -> Node3D:
	var best: Node3D = null
	var least := INF
	for spot: Node3D in get_tree().get_nodes_in_group("cover").filter(_is_usable):
		var length := _way_to(spot.global_position)
		if length < least:
			best = spot
			least = length
	return best


## Far from the threat, and not by way of it.
func refuge() -> Vector3:
	var best := _guard.global_position
	var most := -INF
	for spot: Node3D in get_tree().get_nodes_in_group("refuges"):
		var at := spot.global_position
		var score := at.distance_to(senses.lead) - 0.7 * at.distance_to(_guard.global_position)
		if score > most:
			best = at
			most = score
	return best


## In metres.
func _way_to(place: Vector3) -> float:
	var map := _guard.get_world_3d().navigation_map
	var path := NavigationServer3D.map_get_path(map, _guard.global_position, place, true)
	var length := 0.0
	for i in range(1, path.size()):
		length += path[i].distance_to(path[i - 1])
	return length


func _is_usable(spot: Node3D) -> bool:
	for other in get_tree().get_nodes_in_group("places"):
		if other != self and other.get("cover") == spot:
			return false
	return _guard.global_position.distance_to(spot.global_position) < COVER_RANGE and _shields(spot)


## Whether something solid stands close by, between a crouching chest there and the threat.
func _shields(spot: Node3D) -> bool:
	var chest := spot.global_position + Vector3.UP * 0.8
	var toward := (senses.lead - spot.global_position).slide(Vector3.UP)
	return toward.length() > TOO_CLOSE and _guard.cast(chest, chest + toward.limit_length(2.0))
