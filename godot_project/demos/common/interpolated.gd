extends Node3D
## Turns physics interpolation on for a demo, so that the camera is smooth at any refresh rate.
## A game would use the project setting. Here the tests and benchmarks need it off.


func _enter_tree() -> void:
	get_tree().physics_interpolation = true


func _exit_tree() -> void:
	get_tree().physics_interpolation = false
