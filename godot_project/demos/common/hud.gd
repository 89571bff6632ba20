extends CanvasLayer
## Shows a demo's controls and one line of status, and leads back to the menu.

@export_multiline var controls := ""

var status := "":
	set(value):
		status = value
		($Panel/Column/Status as Label).text = value


func _ready() -> void:
	var table := "[table=3]"
	for row in controls.split("\n"):
		for cell in row.split("|"):
			table += "[cell padding=0,0,18,0]%s[/cell]" % cell.strip_edges()
	($Panel/Column/Controls as RichTextLabel).text = table + "[/table]"


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("menu"):
		get_tree().change_scene_to_file("res://demos/menu.tscn")
