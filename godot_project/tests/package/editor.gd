@tool
extends Node3D
## Opened in the editor, it selects a model and prints where the Rig Walker button's icon is from.


func _ready():
	await get_tree().create_timer(0.5).timeout
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	var model: Node = load("res://hexapod.glb").instantiate()
	add_child(model)
	model.owner = self
	EditorInterface.edit_node(model)
	for _frame in 4:
		await get_tree().process_frame
	var button: Button = EditorInterface.get_inspector().find_child("RigWalker", true, false)
	print("The icon is ", button.icon.resource_path if button and button.icon else "missing")
	get_tree().quit()
