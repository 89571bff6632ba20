extends "demo_creature.gd"


func _init() -> void:
	super(preload("res://demos/creatures/octopod.tscn"))
