extends Node3D
## Looks over a trooper's shoulder. The mouse or a stick turns it.
##
## A ball is swept from the trooper's eyes out to the shoulder, and from there back. The lens goes
## where that stops, so it is never in a wall or another trooper. If the shoulder is against a wall,
## the lens goes round over the head instead of in toward it.

const Trooper := preload("trooper.gd")
## Radians for each pixel, and for each second of a full stick.
const MOUSE := 0.0028
const STICK := 2.6
const STEEPEST := 1.0
## In metres: from the eyes to the shoulder, the least that may be, and from the shoulder back.
const SHOULDER := 0.62
const LEAST_SHOULDER := 0.45
const BOOM := 2.3
## The ball's radius, in metres. It holds the near plane.
const CLEARANCE := 0.15
## Where round the head the shoulder may be, best first, in radians up from the right.
const SIDES: Array[float] = [0.2, 0.9, 1.57, 2.25, 2.95]
## The seconds in which it closes half of any gap.
const HALF_LIFE := 0.07

@export var trooper: Trooper

var _eye_height := NAN
var _side := SIDES[0]
var _boom := BOOM
## Where the lens was in the last two ticks.
var _places: Array[Vector3] = []
var _sweep := PhysicsShapeQueryParameters3D.new()

@onready var lens: Camera3D = $Lens


func _ready() -> void:
	# It follows the trooper, who moves at 100.
	process_physics_priority = 101
	var ball := SphereShape3D.new()
	ball.radius = CLEARANCE
	_sweep.shape = ball
	_sweep.collision_mask = Trooper.WORLD | Trooper.TROOPERS
	_sweep.exclude = [trooper.get_rid()]


func _physics_process(delta: float) -> void:
	var weight := 1.0 - pow(0.5, delta / HALF_LIFE)
	var eyes := trooper.eyes()
	# Stairs and crouching move the eyes in steps.
	_eye_height = eyes.y if is_nan(_eye_height) else lerpf(_eye_height, eyes.y, weight)
	var pivot := _reach(eyes, Vector3.UP * (_eye_height - eyes.y))

	var best_side := _best_side(pivot)
	_side = lerpf(_side, best_side, weight)
	if _shoulder(pivot, _side).distance_to(pivot) < LEAST_SHOULDER:
		_side = best_side
	var shoulder := _shoulder(pivot, _side)
	var room := _reach(shoulder, basis.z * BOOM).distance_to(shoulder)
	_boom = minf(lerpf(_boom, BOOM, weight), room)
	# The way back from the shoulder may lead over a wall, or round a corner, that hides the trooper.
	while _boom > CLEARANCE and trooper.cast(eyes, shoulder + basis.z * (_boom + CLEARANCE)):
		_boom -= CLEARANCE
	var place := shoulder + basis.z * _boom
	_places = [_places[1] if _places else place, place]


func _process(delta: float) -> void:
	_turn(Input.get_vector("look_left", "look_right", "look_up", "look_down") * STICK * delta)
	if _places:
		position = _places[0].lerp(_places[1], Engine.get_physics_interpolation_fraction())


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_turn((event as InputEventMouseMotion).screen_relative * MOUSE)


func _exit_tree() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _turn(by: Vector2) -> void:
	rotation = Vector3(clampf(rotation.x - by.y, -STEEPEST, STEEPEST), rotation.y - by.x, 0.0)


## The first side that is clear, or else the one with the most room.
func _best_side(pivot: Vector3) -> float:
	var best := SIDES[0]
	var most := 0.0
	for side in SIDES:
		var room := _shoulder(pivot, side).distance_to(pivot)
		if room > most + 0.01:
			best = side
			most = room
		if most > SHOULDER - 0.01:
			break
	return best


func _shoulder(pivot: Vector3, side: float) -> Vector3:
	return _reach(pivot, basis * Vector3(cos(side), sin(side), 0) * SHOULDER)


## Where the ball stops.
func _reach(from: Vector3, motion: Vector3) -> Vector3:
	_sweep.transform = Transform3D(Basis(), from)
	_sweep.motion = motion
	return from + motion * get_world_3d().direct_space_state.cast_motion(_sweep)[0]
