extends "rigged.gd"


func _init() -> void:
	super("fox/Fox.glb")
