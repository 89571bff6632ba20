extends "trooper.gd"
## A guard's actions. Which one runs, and what interrupts it, is all in guard.htn.json.

const Senses := preload("senses.gd")
const Places := preload("places.gd")
const COLOURS: Dictionary[StringName, Color] = {
	&"calm": Color(0.7, 1.0, 0.7),
	&"alert": Color(1.0, 0.9, 0.35),
	&"alarmed": Color(1.0, 0.68, 0.6),
	&"panicked": Color(1.0, 0.6, 1.0),
}
## It keeps this many rounds for when it has got to cover.
const SPARE_ROUNDS := 6
## How gently it stops, in m/s².
const BRAKING := 4.5

## Its children are the waypoints.
@export var route: Node3D
@export var player: CharacterBody3D

var _waypoint := 0
var _shots := 0
var _heading := Vector3.ZERO

@onready var agent: HTNAgent = $HTNAgent
@onready var senses: Senses = $Senses
@onready var _places: Places = $Places
@onready var _navigator: NavigationAgent3D = $NavigationAgent3D
@onready var _label: Label3D = $Label


func _ready() -> void:
	super()
	senses.player = player


func _physics_process(delta: float) -> void:
	super(delta)
	# It moves only for as long as an action asks it to.
	move(_heading)
	_heading = Vector3.ZERO


func _process(_delta: float) -> void:
	var mood: StringName = agent.get_fact("mood")
	_label.modulate = COLOURS[mood]
	# There is no plan between one's last tick and the next one's first.
	if agent.get_plan():
		_label.text = "%s\n%s" % [mood.to_upper(), " > ".join(agent.get_plan())]


## Leaves the fight for good.
func fall() -> void:
	for node: Node in [agent, senses, _places]:
		node.process_mode = PROCESS_MODE_DISABLED
	_places.cover = null
	set_process(false)
	set_physics_process(false)
	_shape.set_deferred("disabled", true)
	_label.hide()
	get_weapon_holder().drop().collision_layer = 0
	get_ragdoll().go_limp()


func idle(_delta: float, seconds: float) -> int:
	_relax()
	return _after(seconds)


func find_waypoint(_delta: float) -> bool:
	var waypoint: Node3D = route.get_child(_waypoint)
	if global_position.distance_to(waypoint.global_position) < 1.0:
		_waypoint = (_waypoint + 1) % route.get_child_count()
		waypoint = route.get_child(_waypoint)
	_navigator.target_position = waypoint.global_position
	return true


func find_cover(_delta: float) -> bool:
	_places.cover = _places.nearest_cover()
	if _places.cover:
		_navigator.target_position = _places.cover.global_position
	return _places.cover != null


func find_refuge(_delta: float) -> bool:
	_navigator.target_position = _places.refuge()
	return true


## Goes to the place that was last found. It covers its own way to cover, sideways or backward.
func go(_delta: float, speed: float) -> int:
	if _places.cover and agent.get_fact("sees_player"):
		_attend(senses.focus, true)
		if agent.get_fact("ammo") > SPARE_ROUNDS and fmod(agent.get_task_time(), 0.9) > 0.6:
			_try_shot()
	else:
		_relax()
	return _travel(speed)


func observe(_delta: float, seconds: float) -> int:
	_attend(senses.focus, false)
	return _after(seconds)


func follow_lead(_delta: float, speed: float) -> int:
	_attend(senses.focus, false)
	return _approach(speed, 2.0)


func look_around(_delta: float, seconds: float) -> int:
	# Left, right, and then over the shoulder, which turns the body for the next look.
	var share := agent.get_task_time() / seconds
	var yaw := 0.9 * sin(TAU * share / 0.8) if share < 0.8 else 1.1 * float(share < 0.88)
	_attend(eyes() - global_basis.z.rotated(Vector3.UP, yaw) * 6.0, false)
	return _after(seconds)


func hold(_delta: float, seconds: float) -> int:
	_attend(senses.focus, true)
	return _after(seconds)


func duck(_delta: float, seconds: float) -> int:
	_attend(senses.focus, false)
	crouching = true
	return _after(seconds)


func fire_burst(_delta: float, shots: int) -> int:
	_attend(senses.focus, true)
	_try_shot()
	return HTNAgent.SUCCESS if _shots >= shots else HTNAgent.RUNNING


func advance(_delta: float, speed: float) -> int:
	_attend(senses.focus, true)
	# In bursts, so that the magazine lasts the way.
	if fmod(agent.get_task_time(), 1.4) > 0.95:
		_try_shot()
	return _approach(speed, Senses.NEAR - 1.0)


func reload(_delta: float) -> int:
	crouching = agent.get_fact("covered")
	return HTNAgent.RUNNING if is_reloading() else HTNAgent.SUCCESS


func _start_fire_burst(_count: int) -> void:
	_shots = 0


func _start_reload() -> void:
	start_reloading()


func _after(seconds: float) -> int:
	return HTNAgent.SUCCESS if agent.get_task_time() >= seconds else HTNAgent.RUNNING


func _relax() -> void:
	crouching = false
	relax()


func _attend(point: Vector3, is_aiming: bool) -> void:
	crouching = false
	if is_aiming:
		aim_at(point)
	else:
		watch(point)


## Fires if the rifle is on target, with neither cover nor a comrade in the way.
func _try_shot() -> void:
	if not can_shoot(0.04):
		return
	var hit := cast(muzzle().origin, senses.focus, WORLD | TROOPERS)
	if hit.get("collider", player) == player:
		shoot()
		_shots += 1
		agent.set_fact("ammo", agent.get_fact("ammo") - 1)


## Follows the lead as it moves, until it is within `distance` metres.
func _approach(speed: float, distance: float) -> int:
	if _navigator.target_position.distance_to(senses.lead) > 0.5:
		_navigator.target_position = senses.lead
	var is_there := global_position.distance_to(senses.lead) < distance
	return HTNAgent.SUCCESS if is_there else _travel(speed)


func _travel(speed: float) -> int:
	var next := _navigator.get_next_path_position()
	if _navigator.is_navigation_finished():
		return HTNAgent.SUCCESS
	# It slows as it arrives, so as to stop on the spot.
	var left := global_position.distance_to(_navigator.get_final_position())
	_heading = (next - global_position).slide(Vector3.UP).normalized()
	# The map knows nothing of other troopers, so it steps round whoever it has bumped into.
	var bump := get_last_slide_collision()
	if bump and bump.get_collider() is SkitterShooter and _heading.dot(bump.get_normal()) < 0.0:
		var aside := bump.get_normal().cross(Vector3.UP).normalized()
		_heading = aside if aside.dot(_heading) >= 0.0 else -aside
	walk_speed = minf(speed, sqrt(2.0 * BRAKING * left))
	return HTNAgent.RUNNING
