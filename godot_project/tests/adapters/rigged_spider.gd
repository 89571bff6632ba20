extends "rigged.gd"


func _init() -> void:
	super("quat_spider/Spider.glb")
