extends CharacterBody3D
## Walks round the cellars, with a lantern held out in front.

const SPEED := 3.5
const TURN_RATE := 2.2

@export var camera: Camera3D

## Radians of yaw and pitch that the mouse has asked for since the last tick.
var _dragged := Vector2.ZERO


func _physics_process(delta: float) -> void:
	var look := Input.get_vector("look_left", "look_right", "look_up", "look_down")
	look.x += Input.get_axis("turn_left", "turn_right")
	look = look * TURN_RATE * delta + _dragged
	_dragged = Vector2.ZERO
	rotate_y(-look.x)
	camera.rotation.x = clampf(camera.rotation.x - look.y, -1.4, 1.4)
	var stick := Input.get_vector("strafe_left", "strafe_right", "move_forward", "move_back")
	var fall := velocity.y + get_gravity().y * delta
	velocity = basis * Vector3(stick.x * SPEED, fall, stick.y * SPEED)
	move_and_slide()


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and motion.button_mask:
		_dragged += motion.screen_relative * 0.004
