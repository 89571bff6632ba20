extends "rigged.gd"


func _init() -> void:
	super("spider_bot/spider_bot_model.gltf")
