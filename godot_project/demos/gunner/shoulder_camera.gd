extends Node3D
## Looks over a trooper's shoulder. The mouse or a stick turns it, and walls push it in.

const Trooper := preload("trooper.gd")
## Radians for each pixel, and for each second of a full stick.
const MOUSE := 0.0028
const STICK := 2.6
const STEEPEST := 1.0
## From the trooper's eyes to the camera, in metres.
const BOOM := Vector3(0.6, 0.12, 2.3)
## The gap that it keeps from walls, and the seconds in which it closes half of any other.
const CLEARANCE := 0.25
const HALF_LIFE := 0.07

@export var trooper: Trooper

var _height := 1.6
var _share := 1.0
var _free_share := 1.0

@onready var lens: Camera3D = $Lens


func _physics_process(_delta: float) -> void:
	var boom := basis * BOOM
	var hit := trooper.cast(position, position + boom * (1.0 + CLEARANCE / boom.length()))
	_free_share = (position.distance_to(hit.position) - CLEARANCE) / boom.length() if hit else 1.0


func _process(delta: float) -> void:
	_turn(Input.get_vector("look_left", "look_right", "look_up", "look_down") * STICK * delta)
	var share := 1.0 - pow(0.5, delta / HALF_LIFE)
	_height = lerpf(_height, trooper.eyes().y - trooper.global_position.y, share)
	position = trooper.get_global_transform_interpolated().origin + Vector3.UP * _height
	_share = clampf(lerpf(_share, 1.0, share), 0.0, maxf(_free_share, 0.15))
	lens.position = BOOM * Vector3(maxf(_share, 0.5), 1.0, _share)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_turn((event as InputEventMouseMotion).screen_relative * MOUSE)


func _exit_tree() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _turn(by: Vector2) -> void:
	rotation = Vector3(clampf(rotation.x - by.y, -STEEPEST, STEEPEST), rotation.y - by.x, 0.0)
