extends "rigged.gd"


func _init() -> void:
	super("m2m_spider/spider-animations.glb")
