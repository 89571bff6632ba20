extends "rigged.gd"


func _init() -> void:
	super("mjolnir_hexapod/spider.glb")
