extends Node
## Switches the robot's schedule and its debug overlay.

const Hud := preload("../common/hud.gd")
const SCHEDULES: PackedStringArray = ["Patterns, by speed", "Diagonal pairs", "One foot at a time"]

@export var gait: LegGaitController
@export var hud: Hud


func _ready() -> void:
	_show()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("next"):
		gait.schedule = (gait.schedule + 1) % SCHEDULES.size()
		_show()
	elif event.is_action_pressed("overlay"):
		gait.debug_draw = not gait.debug_draw


func _show() -> void:
	hud.status = "Schedule: " + SCHEDULES[gait.schedule]
