extends Control
## Opens the demo that a button is named after.

@export var buttons: Container


func _ready() -> void:
	for button: Button in buttons.find_children("*", "Button"):
		var demo := button.name.to_snake_case()
		button.pressed.connect(_open.bind("res://demos/%s/%s.tscn" % [demo, demo]))
	(buttons.get_child(0) as Button).grab_focus()


func _open(scene: String) -> void:
	get_tree().change_scene_to_file(scene)
