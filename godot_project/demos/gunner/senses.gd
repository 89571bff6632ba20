extends Node
## A guard's eyes, ears and nerves. It writes facts, and decides nothing.

const Trooper := preload("trooper.gd")
const Disposition := preload("disposition.gd")
## Half the cone's angle, and the most that the head turns it, in radians.
const CONE := 0.95
const NECK := 1.1
## In metres. A player within touching distance is noticed from any side.
const SIGHT_RANGE := 16.0
const NEAR := 5.0
const TOUCH := 1.2

@export var agent: HTNAgent

var player: Trooper
var disposition := Disposition.new()
## The ground at the last thing seen or heard, and the point above it to look or aim at.
var lead := Vector3.ZERO
var focus := Vector3.ZERO

@onready var _guard: Trooper = get_parent()


func _ready() -> void:
	_guard.hurt.connect(_feel_hit)


func _physics_process(delta: float) -> void:
	var seen := _visible_part()
	if seen.is_finite():
		_note(player.global_position, seen)
		disposition.see(delta)
	disposition.decay(delta)
	agent.set_fact("sees_player", seen.is_finite())
	agent.set_fact("player_near", _guard.global_position.distance_to(lead) < NEAR)
	agent.set_fact("mood", disposition.mood())


## Walls halve how far a sound carries. Another guard's shot draws it to what that guard aims at.
func hear(source: Trooper, loudness: float) -> void:
	var reach := loudness / 2.0 if _guard.cast(_guard.eyes(), source.eyes()) else loudness
	if source == _guard or _guard.global_position.distance_to(source.global_position) > reach:
		return
	disposition.hear()
	if not agent.get_fact("sees_player"):
		var at := source.chest() if source == player else source.get_focus()
		_note(at + Vector3.DOWN * 1.35, at)


func _feel_hit(from: Vector3) -> void:
	disposition.feel_hit()
	_note(from, from + Vector3.UP * 1.35)


func _note(ground: Vector3, point: Vector3) -> void:
	lead = ground
	focus = point
	agent.set_fact("has_lead", true)


## The player's chest or else head, or infinity if it sees neither.
func _visible_part() -> Vector3:
	if not player:
		return Vector3.INF
	var gaze := _guard.bearing(_guard.get_focus())
	gaze = clampf(gaze, -NECK, NECK) if _guard.get_weapon_aim().looking else 0.0
	var distance := _guard.global_position.distance_to(player.global_position)
	var is_in_cone := absf(angle_difference(gaze, _guard.bearing(player.global_position))) < CONE
	if distance < (SIGHT_RANGE if is_in_cone else TOUCH):
		for part: Vector3 in [player.chest(), player.eyes()]:
			if not _guard.cast(_guard.eyes(), part):
				return part
	return Vector3.INF
