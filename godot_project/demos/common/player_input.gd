extends Node
## Drives a crawler from the keyboard or a gamepad.

@export var crawler: SurfaceCrawler3D
## In leg lengths per second, so that any creature feels the same.
@export var walk_speed := 1.8
@export var run_speed := 4.5
## In radians per second.
@export var turn_rate := 2.4
## In leg lengths.
@export var jump_height := 1.6


func _physics_process(_delta: float) -> void:
	if not crawler:
		return
	var stick := Input.get_vector("strafe_left", "strafe_right", "move_forward", "move_back")
	var pace := lerpf(walk_speed, run_speed, Input.get_action_strength("run"))
	var turn := Input.get_axis("turn_right", "turn_left") * turn_rate
	crawler.drive(Vector3(stick.x, 0.0, stick.y) * pace * _leg_length(), turn)


func _unhandled_input(event: InputEvent) -> void:
	if crawler and event.is_action_pressed("jump"):
		var gravity: float = ProjectSettings.get_setting("physics/3d/default_gravity")
		crawler.jump(Vector3.UP * sqrt(2.0 * gravity * jump_height * _leg_length()))
	elif crawler and event.is_action_pressed("let_go"):
		crawler.let_go()


func _leg_length() -> float:
	return (crawler.get_node("LegGaitController") as LegGaitController).get_leg_length()
