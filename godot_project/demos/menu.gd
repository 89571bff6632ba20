extends Control
## Opens the demo that a button is named after.

@export var buttons: Container


func _ready() -> void:
	for button: Button in buttons.find_children("*", "Button"):
		var demo := button.name.to_snake_case()
		var scene := "res://demos/%s/%s_demo.tscn" % [demo, demo]
		if not ResourceLoader.exists(scene):
			scene = scene.replace("_demo.", ".")
		button.pressed.connect(_open.bind(scene))
	(buttons.get_child(0) as Button).grab_focus()


func _open(scene: String) -> void:
	get_tree().change_scene_to_file(scene)
