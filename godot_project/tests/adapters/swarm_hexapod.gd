extends "swarm_member.gd"


func _init() -> void:
	super(preload("res://demos/creatures/hexapod.tscn"))
