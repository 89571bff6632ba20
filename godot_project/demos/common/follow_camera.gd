extends Node3D
## Follows a creature from behind. It takes on the creature's up, so that left stays left on a
## ceiling, but slowly, and not for mere bumps. A SpringArm3D keeps the camera out of walls.

const LOOK_SPEED := 2.5
## A tilt under this many radians is followed only once it has held for this many seconds.
const BUMP := 0.6
const STEADY_TIME := 0.3

@export var target: Node3D
@export var arm: SpringArm3D
## The camera's distance, and the height of what it looks at, for a target of scale 1.
@export var distance := 3.2
@export var height := 0.6
## Seconds in which the camera closes half the gap to the target's place, and to its turn.
@export var move_half_life := 0.08
@export var turn_half_life := 0.3
## Yaw and pitch against the target, in radians.
@export var orbit := Vector2(0.0, -0.4)

## The up that the camera is turning to, and the target's own with how long it has held.
var _up := Vector3.UP
var _held_up := Vector3.UP
var _held_for := 0.0


func _ready() -> void:
	_follow(1.0, 1.0)


func _process(delta: float) -> void:
	var look := Input.get_vector("look_left", "look_right", "look_up", "look_down")
	_turn(look * LOOK_SPEED * delta)
	_held_for += delta
	_follow(1.0 - pow(0.5, delta / move_half_life), 1.0 - pow(0.5, delta / turn_half_life))


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	var button := event as InputEventMouseButton
	if motion and motion.button_mask:
		_turn(motion.screen_relative * 0.005)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_WHEEL_UP:
		distance = maxf(distance * 0.9, 1.0)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_WHEEL_DOWN:
		distance = minf(distance / 0.9, 10.0)


func _turn(by: Vector2) -> void:
	orbit = Vector2(orbit.x - by.x, clampf(orbit.y - by.y, -1.4, 0.05))


func _follow(move_share: float, turn_share: float) -> void:
	if not target:
		return
	var drawn := target.get_global_transform_interpolated()
	global_position = global_position.lerp(drawn * (Vector3.UP * height), move_share)
	var up := drawn.basis.y.normalized()
	if up.angle_to(_held_up) > 0.08:
		_held_up = up
		_held_for = 0.0
	var tilt := up.angle_to(_up)
	if _held_for > STEADY_TIME or tilt > 2.0 * BUMP:
		_up = up
	elif tilt > BUMP:
		_up = _up.slerp(up, 1.0 - BUMP / tilt).normalized()
	var wanted := Quaternion(up, _up) * drawn.basis.get_rotation_quaternion()
	quaternion = quaternion.slerp(wanted.normalized(), turn_share).normalized()
	arm.rotation = Vector3(orbit.y, orbit.x, 0.0)
	arm.spring_length = lerpf(arm.spring_length, distance * target.scale.y, move_share)
